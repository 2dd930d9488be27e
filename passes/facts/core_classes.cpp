// The table of core classes.
#include <algorithm>
#include <vector>

#include "passes/facts/core_library.h"
#include "support/check.h"

namespace dexmill::passes::linking {
namespace {

using enum CoreClass::Kind;

constexpr CoreClass kClasses[] = {
    {"java/lang/Object", kExtensible, "", 1, "getClass notify notifyAll wait", "clone finalize"},
    {"java/io/Serializable", kInterface, "java/lang/Object"},
    {"java/lang/Cloneable", kInterface, "java/lang/Object"},
    {"java/lang/Comparable", kInterface, "java/lang/Object", 1, "", "compareTo"},
    {"java/lang/Runnable", kInterface, "java/lang/Object", 1, "", "run"},
    {"java/lang/CharSequence", kInterface, "java/lang/Object", 1, "",
     "charAt chars codePoints getChars isEmpty length subSequence toString"},
    {"java/lang/Appendable", kInterface, "java/lang/Object", 1, "", "append"},
    {"java/lang/Readable", kInterface, "java/lang/Object", 1, "", "read"},
    {"java/lang/AutoCloseable", kInterface, "java/lang/Object", 19, "", "close"},
    {"java/lang/Iterable", kInterface, "java/lang/Object", 1, "", "forEach iterator spliterator"},
    {"java/lang/annotation/Annotation", kInterface, "java/lang/Object", 1, "",
     "annotationType equals hashCode toString"},
    {"java/lang/reflect/Type", kInterface, "java/lang/Object", 1, "", "getTypeName"},
    {"java/lang/reflect/InvocationHandler", kInterface, "java/lang/Object", 1, "", "invoke"},
    {"java/io/Closeable", kInterface, "java/lang/Object", 1, "", "close"},
    {"java/io/Flushable", kInterface, "java/lang/Object", 1, "", "flush"},
    {"java/io/Externalizable", kInterface, "java/lang/Object java/io/Serializable", 1, "",
     "readExternal writeExternal"},
    {"java/util/RandomAccess", kInterface, "java/lang/Object"},
    {"java/util/Enumeration", kInterface, "java/lang/Object", 1, "",
     "asIterator hasMoreElements nextElement"},
    {"java/util/Comparator", kInterface, "java/lang/Object", 1, "",
     "compare equals reversed thenComparing thenComparingDouble thenComparingInt "
     "thenComparingLong"},
    {"java/util/Iterator", kInterface, "java/lang/Object", 1, "",
     "forEachRemaining hasNext next remove"},
    {"java/util/ListIterator", kInterface, "java/lang/Object java/util/Iterator", 1, "",
     "add hasPrevious nextIndex previous previousIndex set"},
    {"java/util/Collection", kInterface, "java/lang/Object java/lang/Iterable", 1, "",
     "add addAll clear contains containsAll equals hashCode isEmpty parallelStream remove "
     "removeAll removeIf retainAll size stream toArray"},
    {"java/util/List", kInterface, "java/lang/Object java/util/Collection", 1, "",
     "addFirst addLast get getFirst getLast indexOf lastIndexOf listIterator removeFirst "
     "removeLast replaceAll reversed set sort subList"},
    {"java/util/Set", kInterface, "java/lang/Object java/util/Collection"},
    {"java/util/Queue", kInterface, "java/lang/Object java/util/Collection", 1, "",
     "element offer peek poll"},
    {"java/util/Map", kInterface, "java/lang/Object", 1, "",
     "clear compute computeIfAbsent computeIfPresent containsKey containsValue entrySet equals "
     "forEach get getOrDefault hashCode isEmpty keySet merge put putAll putIfAbsent remove replace "
     "replaceAll size values"},
    {"java/util/Map$Entry", kInterface, "java/lang/Object", 1, "",
     "equals getKey getValue hashCode setValue"},
    {"java/util/concurrent/Callable", kInterface, "java/lang/Object", 1, "", "call"},
    {"java/util/concurrent/Executor", kInterface, "java/lang/Object", 1, "", "execute"},
    {"java/util/concurrent/ThreadFactory", kInterface, "java/lang/Object", 1, "", "newThread"},
    {"java/util/concurrent/ConcurrentMap", kInterface, "java/lang/Object java/util/Map"},
    {"java/util/function/Function", kInterface, "java/lang/Object", 24, "",
     "andThen apply compose"},
    {"java/util/function/Consumer", kInterface, "java/lang/Object", 24, "", "accept andThen"},
    {"java/util/function/Supplier", kInterface, "java/lang/Object", 24, "", "get"},
    {"java/util/function/Predicate", kInterface, "java/lang/Object", 24, "", "and negate or test"},
    {"java/lang/String", kFinal,
     "java/lang/Object java/io/Serializable java/lang/Comparable java/lang/CharSequence"},
    {"java/lang/StringBuilder", kFinal,
     "java/lang/Object java/io/Serializable java/lang/Appendable java/lang/CharSequence"},
    {"java/lang/StringBuffer", kFinal,
     "java/lang/Object java/io/Serializable java/lang/Appendable java/lang/CharSequence"},
    {"java/lang/Class", kFinal, "java/lang/Object java/io/Serializable java/lang/reflect/Type"},
    {"java/lang/Number", kExtensible, "java/lang/Object java/io/Serializable"},
    {"java/lang/Byte", kFinal, "java/lang/Number java/lang/Comparable"},
    {"java/lang/Short", kFinal, "java/lang/Number java/lang/Comparable"},
    {"java/lang/Integer", kFinal, "java/lang/Number java/lang/Comparable"},
    {"java/lang/Long", kFinal, "java/lang/Number java/lang/Comparable"},
    {"java/lang/Float", kFinal, "java/lang/Number java/lang/Comparable"},
    {"java/lang/Double", kFinal, "java/lang/Number java/lang/Comparable"},
    {"java/lang/Boolean", kFinal, "java/lang/Object java/io/Serializable java/lang/Comparable"},
    {"java/lang/Character", kFinal, "java/lang/Object java/io/Serializable java/lang/Comparable"},
    {"java/lang/Void", kFinal, "java/lang/Object"},
    {"java/lang/Math", kFinal, "java/lang/Object"},
    {"java/lang/System", kFinal, "java/lang/Object"},
    {"java/lang/StackTraceElement", kFinal, "java/lang/Object java/io/Serializable"},
    {"java/lang/Enum", kExtensible, "java/lang/Object java/io/Serializable java/lang/Comparable", 1,
     "clone compareTo describeConstable equals finalize getDeclaringClass hashCode name ordinal"},
    {"java/lang/Thread", kOther, "java/lang/Object java/lang/Runnable"},
    {"java/lang/ThreadLocal", kOther, "java/lang/Object"},
    {"java/lang/ClassLoader", kOther, "java/lang/Object"},
    {"java/lang/Throwable", kExtensible, "java/lang/Object java/io/Serializable", 1,
     "addSuppressed getSuppressed"},
    {"java/lang/Exception", kExtensible, "java/lang/Throwable"},
    {"java/lang/Error", kExtensible, "java/lang/Throwable"},
    {"java/lang/RuntimeException", kExtensible, "java/lang/Exception"},
    {"java/lang/InterruptedException", kExtensible, "java/lang/Exception"},
    {"java/lang/ClassNotFoundException", kExtensible, "java/lang/Exception"},
    {"java/lang/CloneNotSupportedException", kExtensible, "java/lang/Exception"},
    {"java/io/IOException", kExtensible, "java/lang/Exception"},
    {"java/lang/ArithmeticException", kExtensible, "java/lang/RuntimeException"},
    {"java/lang/ArrayStoreException", kExtensible, "java/lang/RuntimeException"},
    {"java/lang/ClassCastException", kExtensible, "java/lang/RuntimeException"},
    {"java/lang/IllegalArgumentException", kExtensible, "java/lang/RuntimeException"},
    {"java/lang/IllegalMonitorStateException", kExtensible, "java/lang/RuntimeException"},
    {"java/lang/IllegalStateException", kExtensible, "java/lang/RuntimeException"},
    {"java/lang/IndexOutOfBoundsException", kExtensible, "java/lang/RuntimeException"},
    {"java/lang/NegativeArraySizeException", kExtensible, "java/lang/RuntimeException"},
    {"java/lang/NullPointerException", kExtensible, "java/lang/RuntimeException"},
    {"java/lang/SecurityException", kExtensible, "java/lang/RuntimeException"},
    {"java/lang/UnsupportedOperationException", kExtensible, "java/lang/RuntimeException"},
    {"java/util/ConcurrentModificationException", kExtensible, "java/lang/RuntimeException"},
    {"java/util/NoSuchElementException", kExtensible, "java/lang/RuntimeException"},
    {"java/lang/NumberFormatException", kExtensible, "java/lang/IllegalArgumentException"},
    {"java/util/concurrent/CancellationException", kExtensible, "java/lang/IllegalStateException"},
    {"java/lang/ArrayIndexOutOfBoundsException", kExtensible,
     "java/lang/IndexOutOfBoundsException"},
    {"java/lang/StringIndexOutOfBoundsException", kExtensible,
     "java/lang/IndexOutOfBoundsException"},
    {"java/lang/AssertionError", kExtensible, "java/lang/Error"},
    {"java/lang/LinkageError", kExtensible, "java/lang/Error"},
    {"java/lang/NoClassDefFoundError", kExtensible, "java/lang/LinkageError"},
    {"java/lang/IncompatibleClassChangeError", kExtensible, "java/lang/LinkageError"},
    {"java/lang/NoSuchFieldError", kExtensible, "java/lang/IncompatibleClassChangeError"},
    {"java/lang/ref/Reference", kOther, "java/lang/Object"},
    {"java/lang/ref/WeakReference", kOther, "java/lang/ref/Reference"},
    {"java/lang/reflect/Field", kFinal, "java/lang/Object"},
    {"java/lang/reflect/Method", kFinal, "java/lang/Object"},
    {"java/lang/reflect/Constructor", kFinal, "java/lang/Object"},
    {"java/io/File", kOther, "java/lang/Object java/io/Serializable java/lang/Comparable"},
    {"java/io/InputStream", kExtensible, "java/lang/Object java/io/Closeable"},
    {"java/io/OutputStream", kExtensible, "java/lang/Object java/io/Closeable java/io/Flushable"},
    {"java/io/PrintStream", kOther, "java/io/OutputStream"},
    {"java/io/Reader", kExtensible, "java/lang/Object java/io/Closeable java/lang/Readable"},
    {"java/io/Writer", kExtensible,
     "java/lang/Object java/io/Closeable java/io/Flushable java/lang/Appendable"},
    {"java/nio/ByteBuffer", kOther, "java/lang/Object java/lang/Comparable"},
    {"java/nio/charset/Charset", kOther, "java/lang/Object java/lang/Comparable"},
    {"java/util/AbstractCollection", kExtensible, "java/lang/Object java/util/Collection"},
    {"java/util/AbstractList", kExtensible, "java/util/AbstractCollection java/util/List", 1, "",
     "removeRange"},
    {"java/util/AbstractSet", kExtensible, "java/util/AbstractCollection java/util/Set"},
    {"java/util/AbstractMap", kExtensible, "java/lang/Object java/util/Map"},
    {"java/util/ArrayList", kOther,
     "java/util/AbstractList java/util/RandomAccess java/io/Serializable java/lang/Cloneable"},
    {"java/util/LinkedList", kOther,
     "java/util/AbstractList java/util/Queue java/io/Serializable java/lang/Cloneable"},
    {"java/util/ArrayDeque", kOther,
     "java/util/AbstractCollection java/util/Queue java/io/Serializable java/lang/Cloneable", 9},
    {"java/util/HashMap", kOther, "java/util/AbstractMap java/io/Serializable java/lang/Cloneable"},
    {"java/util/LinkedHashMap", kOther, "java/util/HashMap"},
    {"java/util/TreeMap", kOther, "java/util/AbstractMap java/io/Serializable java/lang/Cloneable"},
    {"java/util/HashSet", kOther, "java/util/AbstractSet java/io/Serializable java/lang/Cloneable"},
    {"java/util/LinkedHashSet", kOther, "java/util/HashSet"},
    {"java/util/Arrays", kOther, "java/lang/Object"},
    {"java/util/Collections", kOther, "java/lang/Object"},
    {"java/util/Objects", kFinal, "java/lang/Object", 19},
    {"java/util/Locale", kFinal, "java/lang/Object java/io/Serializable java/lang/Cloneable"},
    {"java/util/concurrent/ConcurrentHashMap", kOther,
     "java/util/AbstractMap java/util/concurrent/ConcurrentMap java/io/Serializable"},
    {"java/util/concurrent/atomic/AtomicBoolean", kOther, "java/lang/Object java/io/Serializable"},
    {"java/util/concurrent/atomic/AtomicReference", kOther,
     "java/lang/Object java/io/Serializable"},
    {"java/util/concurrent/atomic/AtomicInteger", kOther, "java/lang/Number"},
    {"java/util/concurrent/atomic/AtomicLong", kOther, "java/lang/Number"},
    {"android/os/Parcelable", kInterface, "java/lang/Object", 1, "",
     "CONTENTS_FILE_DESCRIPTOR PARCELABLE_ELIDE_DUPLICATES PARCELABLE_STABILITY_LOCAL "
     "PARCELABLE_STABILITY_VINTF PARCELABLE_WRITE_RETURN_VALUE describeContents getStability "
     "writeToParcel"},
    {"android/os/Parcelable$Creator", kInterface, "java/lang/Object", 1, "",
     "createFromParcel newArray"},
    {"android/os/IInterface", kInterface, "java/lang/Object", 1, "", "asBinder"},
    {"android/view/View$OnClickListener", kInterface, "java/lang/Object", 1, "", "onClick"},
    {"android/content/DialogInterface$OnClickListener", kInterface, "java/lang/Object", 1, "",
     "onClick"},
    {"android/os/Build$VERSION", kOther, "java/lang/Object"},
    {"android/os/Bundle", kFinal, "java/lang/Object android/os/Parcelable"},
    {"android/os/Parcel", kFinal, "java/lang/Object"},
    {"android/os/Handler", kOther, "java/lang/Object"},
    {"android/content/Context", kOther, "java/lang/Object"},
    {"android/content/Intent", kOther, "java/lang/Object android/os/Parcelable"},
    {"android/app/Activity", kOther, "android/content/Context"},
    {"android/graphics/Rect", kFinal, "java/lang/Object android/os/Parcelable"},
    {"android/graphics/drawable/Drawable", kOther, "java/lang/Object"},
    {"android/net/Uri", kOther, "java/lang/Object android/os/Parcelable"},
    {"android/view/View", kOther, "java/lang/Object"},
    {"android/view/ViewGroup", kOther, "android/view/View"},
    {"android/widget/TextView", kOther, "android/view/View"},
    {"android/widget/ImageView", kOther, "android/view/View"},
};
static_assert(std::size(kClasses) <= CoreSet().size());

std::vector<CoreSet> close_supertypes() {
  std::vector<CoreSet> sets(std::size(kClasses));
  for (size_t index = 0; index < sets.size(); ++index) {
    sets[index].set(index);
    for (std::string_view names = kClasses[index].supertypes; !names.empty();) {
      const size_t supertype = core_index(take_word(names));
      DEXMILL_CHECK(supertype < index);
      sets[index] |= sets[supertype];
    }
  }
  return sets;
}

}  // namespace

size_t core_index(std::string_view name) {
  const CoreClass* found = std::ranges::find(kClasses, name, &CoreClass::name);
  DEXMILL_CHECK(found != std::end(kClasses));
  return found - kClasses;
}

const CoreSet& core_supertypes(size_t index) {
  static const std::vector<CoreSet> sets = close_supertypes();
  return sets[index];
}

std::span<const CoreClass> core_classes() { return kClasses; }

bool is_plain_core_class(const CoreClass& core) {
  return has_word(
      "java/lang/Object java/lang/StringBuilder java/lang/StringBuffer java/util/ArrayList "
      "java/util/LinkedList java/util/HashMap java/util/LinkedHashMap java/util/HashSet "
      "java/util/LinkedHashSet",
      core.name);
}

}  // namespace dexmill::passes::linking
