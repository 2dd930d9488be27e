#include "passes/removal/library_uses.h"

#include <bit>
#include <string>
#include <vector>

#include "passes/facts/core_library.h"

namespace dexmill::passes::removal {
namespace {

using linking::take_word;

// Lists are as in the core table.
struct Row {
  std::string_view owners;
  std::string_view names;  // Empty for all methods.
  Uses uses = 0;
};

constexpr std::string_view kClass = "java/lang/Class";
constexpr std::string_view kLookup = "java/lang/invoke/MethodHandles$Lookup";
constexpr std::string_view kUnsafe = "sun/misc/Unsafe jdk/internal/misc/Unsafe";
constexpr std::string_view kExecutables =
    "java/lang/reflect/Method java/lang/reflect/Constructor java/lang/reflect/Executable";

constexpr Row kRows[] = {
    {kClass, "getField getDeclaredField getFields getDeclaredFields", kFindsField},
    {kClass, "getMethod getDeclaredMethod getMethods getDeclaredMethods", kFindsMethod},
    {kClass, "getConstructor getDeclaredConstructor getConstructors getDeclaredConstructors",
     kFindsConstructor},
    {kClass, "getRecordComponents", kFindsField | kFindsMethod},
    {kLookup,
     "findGetter findSetter findStaticGetter findStaticSetter findVarHandle findStaticVarHandle",
     kFindsField},
    {kLookup, "findVirtual findStatic findSpecial bind", kFindsMethod},
    {kLookup, "findConstructor", kFindsConstructor},
    {"java/util/concurrent/atomic/AtomicIntegerFieldUpdater "
     "java/util/concurrent/atomic/AtomicLongFieldUpdater "
     "java/util/concurrent/atomic/AtomicReferenceFieldUpdater",
     "newUpdater", kFindsField},
    {"jdk/internal/misc/Unsafe", "objectFieldOffset", kFindsField},
    {kClass, "forName", kFindsClass},
    {"java/lang/ClassLoader", "loadClass", kFindsClass},

    {"java/lang/Class java/lang/reflect/Constructor", "newInstance", kMakesObjects},
    {kUnsafe, "allocateInstance", kMakesObjects},
    {"java/io/ObjectInputStream java/io/ObjectInput", "readObject readUnshared", kMakesObjects},
    {"java/lang/reflect/Proxy", "newProxyInstance getProxyClass", kMakesObjects | kMakesProxies},
    {"java/lang/invoke/MethodHandleProxies", "asInterfaceInstance", kMakesObjects | kMakesProxies},
    {"android/animation/ObjectAnimator android/animation/PropertyValuesHolder",
     "ofFloat ofInt ofArgb ofObject ofMultiFloat ofMultiInt ofKeyframe setPropertyName",
     kFindsAccessors},
    {"android/util/Property", "of", kFindsAccessors | kFindsField},
    {kClass, "getInterfaces getGenericInterfaces", kListsInterfaces},

    {"java/io/ObjectInputStream java/io/ObjectOutputStream java/io/ObjectInput "
     "java/io/ObjectOutput java/io/ObjectStreamClass javax/crypto/SealedObject "
     "java/security/SignedObject android/os/Parcel android/os/Bundle android/content/Intent",
     "", kSerializes},
    {"java/lang/ref/Reference java/lang/ref/WeakReference java/lang/ref/SoftReference "
     "java/lang/ref/PhantomReference java/lang/ref/Cleaner java/util/WeakHashMap",
     "", kHoldsWeakly},

    {kClass, "getGenericSuperclass getGenericInterfaces getTypeParameters toGenericString",
     kReadsClassSignatures},
    {"java/lang/reflect/GenericDeclaration", "getTypeParameters", kReadsSignatures},
    {"java/lang/reflect/Field", "getGenericType toGenericString", kReadsFieldSignatures},
    {kExecutables,
     "getGenericReturnType getGenericParameterTypes getGenericExceptionTypes getTypeParameters "
     "toGenericString getParameters",
     kReadsMethodSignatures},
    {kExecutables, "getExceptionTypes getGenericExceptionTypes getParameters toString",
     kReadsMethodDetails},
    {kClass,
     "getSimpleName getCanonicalName getDeclaringClass getEnclosingClass getModifiers "
     "isAnonymousClass isLocalClass isMemberClass isSynthetic",
     kReadsNesting},
    {kClass, "getEnclosingMethod getEnclosingConstructor", kReadsNesting | kReadsEnclosingMethods},
    {kClass, "getClasses getDeclaredClasses", kReadsNesting | kListsMemberClasses},
    {"java/lang/Class java/lang/Package java/lang/reflect/AnnotatedElement "
     "java/lang/reflect/AccessibleObject java/lang/reflect/Field java/lang/reflect/Parameter",
     "getAnnotations getDeclaredAnnotations getAnnotationsByType getDeclaredAnnotationsByType",
     kListsAnnotations},
    {kExecutables,
     "getAnnotations getDeclaredAnnotations getAnnotationsByType getDeclaredAnnotationsByType "
     "getParameterAnnotations",
     kListsAnnotations},
};

}  // namespace

IdVector<dex::MethodId, Uses> find_library_uses(const dex::Symbols& symbols) {
  static_assert(std::size(kRows) <= 32);
  IdVector<dex::TypeId, uint32_t> rows_of(symbols.type_count());  // A bit for each row.
  for (size_t row = 0; row < std::size(kRows); ++row) {
    for (std::string_view owners = kRows[row].owners; !owners.empty();) {
      const dex::TypeId owner = symbols.find_type("L" + std::string(take_word(owners)) + ";");
      if (owner) rows_of[owner] |= 1U << row;
    }
  }
  IdVector<dex::MethodId, Uses> uses(symbols.method_count());
  for (dex::MethodId id(0); id.index < uses.size(); ++id.index) {
    const dex::MethodRef& method = symbols.method(id);
    for (uint32_t rows = rows_of[method.owner]; rows != 0; rows &= rows - 1) {
      const Row& row = kRows[std::countr_zero(rows)];
      if (row.names.empty() || linking::has_word(row.names, symbols.text(method.name))) {
        uses[id] |= row.uses;
      }
    }
  }
  return uses;
}

}  // namespace dexmill::passes::removal
