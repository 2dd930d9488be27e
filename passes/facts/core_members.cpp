// The table of core members. A method is here only if no version of it reads the locale, a
// property, the clock or the stack, takes a lock, or calls anything that an app can override,
// or else with kAnything, for what it promises of its result.
#include "formats/dex/program.h"
#include "passes/facts/core_library.h"

namespace dexmill::passes::linking {
namespace {

constexpr uint32_t kStatic = dex::kAccPublic | dex::kAccStatic;
constexpr uint32_t kFinal = dex::kAccPublic | dex::kAccFinal;  // Or in a final class.
constexpr uint32_t kConstructor = dex::kAccPublic | dex::kAccConstructor;
constexpr uint32_t kSuperConstructor = dex::kAccProtected | dex::kAccConstructor;

constexpr Behaviour kFunction{0};
constexpr Behaviour kPartialFunction{kMayThrow};
constexpr Behaviour kGivesObject{0, kReturnsNonNull};
// Whether two results are one object is not promised.
constexpr Behaviour kMakesObject{kVaries, kReturnsNonNull};
constexpr Behaviour kMayMakeObject{kVaries | kMayThrow, kReturnsNonNull};
constexpr Behaviour kGetter{kReadsHeap};
constexpr Behaviour kInitializes{kWritesReceiver};
constexpr Behaviour kNeverNull{kAnything, kReturnsNonNull};

constexpr CoreMembers kMethods[] = {
    {"java/lang/Object", kConstructor, kFunction, "<init>:()V"},
    {"java/lang/Object", kFinal, kGivesObject, "getClass:()Ljava/lang/Class;"},
    {"java/lang/Number", kConstructor, kFunction, "<init>:()V"},
    {"java/lang/Enum", kSuperConstructor, kInitializes, "<init>:(Ljava/lang/String;I)V"},
    {"java/lang/Enum", kFinal, kGetter, "name:()Ljava/lang/String; ordinal:()I"},
    {"java/lang/Class", kFinal, kMakesObject, "getName:()Ljava/lang/String;"},
    {"java/lang/Class", kFinal, kNeverNull, "getSimpleName:()Ljava/lang/String;"},

    {"java/lang/String", kFinal, kFunction,
     "length:()I hashCode:()I equals:(Ljava/lang/Object;)Z indexOf:(I)I indexOf:(II)I "
     "lastIndexOf:(I)I"},
    {"java/lang/String", kFinal, kFunction, "isEmpty:()Z", 9},
    {"java/lang/String", kFinal, kPartialFunction,
     "charAt:(I)C codePointAt:(I)I compareTo:(Ljava/lang/String;)I indexOf:(Ljava/lang/String;)I "
     "startsWith:(Ljava/lang/String;)Z endsWith:(Ljava/lang/String;)Z"},
    {"java/lang/String",
     kFinal,
     {0, kReturnsNonNull | kReturnsReceiver},
     "toString:()Ljava/lang/String;"},
    {"java/lang/String", kFinal, kMakesObject,
     "trim:()Ljava/lang/String; replace:(CC)Ljava/lang/String; toCharArray:()[C"},
    {"java/lang/String", kFinal, kMayMakeObject,
     "substring:(I)Ljava/lang/String; substring:(II)Ljava/lang/String; "
     "concat:(Ljava/lang/String;)Ljava/lang/String;"},
    // Interning decides what later calls and literals give.
    {"java/lang/String", kFinal, kNeverNull,
     "intern:()Ljava/lang/String; toLowerCase:()Ljava/lang/String; "
     "toUpperCase:()Ljava/lang/String; "
     "toLowerCase:(Ljava/util/Locale;)Ljava/lang/String; "
     "toUpperCase:(Ljava/util/Locale;)Ljava/lang/String; "
     "getBytes:()[B split:(Ljava/lang/String;)[Ljava/lang/String;"},
    {"java/lang/String", kStatic, kMakesObject,
     "valueOf:(Z)Ljava/lang/String; valueOf:(C)Ljava/lang/String; valueOf:(I)Ljava/lang/String; "
     "valueOf:(J)Ljava/lang/String;"},
    {"java/lang/String", kStatic, kNeverNull,
     "format:(Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/String; "
     "format:(Ljava/util/Locale;Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/String;"},

    {"java/lang/StringBuilder", kConstructor, kInitializes, "<init>:()V"},
    {"java/lang/StringBuilder",
     kConstructor,
     {kWritesReceiver | kMayThrow},
     "<init>:(I)V <init>:(Ljava/lang/String;)V"},
    {"java/lang/StringBuilder",
     kFinal,
     {kWritesReceiver | kReadsHeap, kReturnsNonNull | kReturnsReceiver},
     "append:(Z)Ljava/lang/StringBuilder; append:(C)Ljava/lang/StringBuilder; "
     "append:(I)Ljava/lang/StringBuilder; append:(J)Ljava/lang/StringBuilder; "
     "append:(F)Ljava/lang/StringBuilder; append:(D)Ljava/lang/StringBuilder; "
     "append:(Ljava/lang/String;)Ljava/lang/StringBuilder;"},
    {"java/lang/StringBuilder",
     kFinal,
     {kAnything, kReturnsNonNull | kReturnsReceiver},
     "append:(Ljava/lang/Object;)Ljava/lang/StringBuilder; append:([C)Ljava/lang/StringBuilder; "
     "append:(Ljava/lang/CharSequence;)Ljava/lang/StringBuilder; "
     "append:(Ljava/lang/CharSequence;II)Ljava/lang/StringBuilder; "
     "append:([CII)Ljava/lang/StringBuilder;"},
    {"java/lang/StringBuilder", kFinal, kGetter, "length:()I"},
    {"java/lang/StringBuilder",
     kFinal,
     {kReadsHeap | kVaries, kReturnsNonNull},
     "toString:()Ljava/lang/String;"},
    {"java/lang/StringBuffer",
     kFinal,
     {kAnything, kReturnsNonNull | kReturnsReceiver},
     "append:(C)Ljava/lang/StringBuffer; append:(I)Ljava/lang/StringBuffer; "
     "append:(Ljava/lang/String;)Ljava/lang/StringBuffer; "
     "append:(Ljava/lang/Object;)Ljava/lang/StringBuffer;"},

    {"java/lang/Math", kStatic, kFunction,
     "abs:(I)I abs:(J)J abs:(F)F abs:(D)D min:(II)I min:(JJ)J min:(FF)F min:(DD)D max:(II)I "
     "max:(JJ)J "
     "max:(FF)F max:(DD)D ceil:(D)D floor:(D)D rint:(D)D round:(F)I round:(D)J signum:(F)F "
     "signum:(D)D "
     "sqrt:(D)D toDegrees:(D)D toRadians:(D)D"},
    // These may differ in the last bit between interpreted and compiled code.
    {"java/lang/Math",
     kStatic,
     {kVaries},
     "sin:(D)D cos:(D)D tan:(D)D asin:(D)D acos:(D)D atan:(D)D atan2:(DD)D exp:(D)D log:(D)D "
     "log10:(D)D pow:(DD)D hypot:(DD)D cbrt:(D)D"},
    {"java/lang/Math", kStatic, kPartialFunction,
     "floorDiv:(II)I floorDiv:(JJ)J floorMod:(II)I floorMod:(JJ)J addExact:(II)I addExact:(JJ)J "
     "multiplyExact:(II)I multiplyExact:(JJ)J",
     24},

    {"java/lang/Boolean", kStatic, kGivesObject, "valueOf:(Z)Ljava/lang/Boolean;"},
    {"java/lang/Byte", kStatic, kMakesObject, "valueOf:(B)Ljava/lang/Byte;"},
    {"java/lang/Character", kStatic, kMakesObject, "valueOf:(C)Ljava/lang/Character;"},
    {"java/lang/Short", kStatic, kMakesObject, "valueOf:(S)Ljava/lang/Short;"},
    {"java/lang/Integer", kStatic, kMakesObject,
     "valueOf:(I)Ljava/lang/Integer; toString:(I)Ljava/lang/String; "
     "toHexString:(I)Ljava/lang/String;"},
    {"java/lang/Long", kStatic, kMakesObject,
     "valueOf:(J)Ljava/lang/Long; toString:(J)Ljava/lang/String;"},
    {"java/lang/Float", kStatic, kMakesObject, "valueOf:(F)Ljava/lang/Float;"},
    {"java/lang/Double", kStatic, kMakesObject, "valueOf:(D)Ljava/lang/Double;"},
    {"java/lang/Boolean", kFinal, kGetter, "booleanValue:()Z"},
    {"java/lang/Byte", kFinal, kGetter, "byteValue:()B"},
    {"java/lang/Character", kFinal, kGetter, "charValue:()C"},
    {"java/lang/Short", kFinal, kGetter, "shortValue:()S"},
    {"java/lang/Integer", kFinal, kGetter, "intValue:()I longValue:()J hashCode:()I"},
    {"java/lang/Long", kFinal, kGetter, "intValue:()I longValue:()J hashCode:()I"},
    {"java/lang/Float", kFinal, kGetter, "floatValue:()F"},
    {"java/lang/Double", kFinal, kGetter, "doubleValue:()D"},
    {"java/lang/Integer", kStatic, kFunction,
     "bitCount:(I)I highestOneBit:(I)I numberOfLeadingZeros:(I)I numberOfTrailingZeros:(I)I "
     "rotateLeft:(II)I rotateRight:(II)I signum:(I)I"},
    {"java/lang/Long", kStatic, kFunction,
     "bitCount:(J)I numberOfLeadingZeros:(J)I numberOfTrailingZeros:(J)I rotateLeft:(JI)J "
     "rotateRight:(JI)J signum:(J)I"},
    {"java/lang/Float", kStatic, kFunction,
     "compare:(FF)I floatToIntBits:(F)I floatToRawIntBits:(F)I intBitsToFloat:(I)F isInfinite:(F)Z "
     "isNaN:(F)Z"},
    {"java/lang/Double", kStatic, kFunction,
     "compare:(DD)I doubleToLongBits:(D)J doubleToRawLongBits:(D)J longBitsToDouble:(J)D "
     "isInfinite:(D)Z isNaN:(D)Z"},
    {"java/lang/Integer", kStatic, kFunction, "compare:(II)I", 19},
    {"java/lang/Long", kStatic, kFunction, "compare:(JJ)I", 19},
    {"java/lang/Boolean", kStatic, kFunction, "hashCode:(Z)I", 24},
    {"java/lang/Integer", kStatic, kFunction, "hashCode:(I)I", 24},
    {"java/lang/Long", kStatic, kFunction, "hashCode:(J)I", 24},
    {"java/lang/Float", kStatic, kFunction, "hashCode:(F)I", 24},
    {"java/lang/Double", kStatic, kFunction, "hashCode:(D)I", 24},

    {"java/lang/Thread", kStatic, kNeverNull, "currentThread:()Ljava/lang/Thread;"},
    {"java/util/Objects",
     kStatic,
     {kMayThrow, kReturnsNonNull, 0},
     "requireNonNull:(Ljava/lang/Object;)Ljava/lang/Object; "
     "requireNonNull:(Ljava/lang/Object;Ljava/lang/String;)Ljava/lang/Object;",
     19},
    {"java/util/Arrays", kStatic, kMayMakeObject, "asList:([Ljava/lang/Object;)Ljava/util/List;"},
    {"java/util/Arrays", kStatic, kNeverNull,
     "copyOf:([Ljava/lang/Object;I)[Ljava/lang/Object; copyOf:([BI)[B copyOf:([CI)[C "
     "copyOf:([II)[I "
     "copyOf:([JI)[J copyOf:([FI)[F",
     9},
    {"java/util/Collections", kStatic, kGivesObject,
     "emptyList:()Ljava/util/List; emptyMap:()Ljava/util/Map; emptySet:()Ljava/util/Set;"},
    {"java/util/Collections", kStatic, kMakesObject,
     "singleton:(Ljava/lang/Object;)Ljava/util/Set; "
     "singletonList:(Ljava/lang/Object;)Ljava/util/List;"},
    {"java/util/Collections", kStatic, kNeverNull,
     "unmodifiableList:(Ljava/util/List;)Ljava/util/List; "
     "unmodifiableMap:(Ljava/util/Map;)Ljava/util/Map; "
     "unmodifiableSet:(Ljava/util/Set;)Ljava/util/Set;"},
    {"java/util/AbstractCollection", kSuperConstructor, kInitializes, "<init>:()V"},
    {"java/util/AbstractList", kSuperConstructor, kInitializes, "<init>:()V"},
    {"java/util/AbstractMap", kSuperConstructor, kInitializes, "<init>:()V"},
    {"java/util/AbstractSet", kSuperConstructor, kInitializes, "<init>:()V"},
    {"java/util/ArrayList", kConstructor, kInitializes, "<init>:()V"},
    {"java/util/LinkedList", kConstructor, kInitializes, "<init>:()V"},
    {"java/util/HashMap", kConstructor, kInitializes, "<init>:()V"},
    {"java/util/LinkedHashMap", kConstructor, kInitializes, "<init>:()V"},
    {"java/util/HashSet", kConstructor, kInitializes, "<init>:()V"},
    {"java/util/LinkedHashSet", kConstructor, kInitializes, "<init>:()V"},
};

constexpr uint32_t kStaticFinal = kStatic | dex::kAccFinal;
constexpr Behaviour kConstant{0};

constexpr CoreMembers kFields[] = {
    {"android/os/Build$VERSION", kStaticFinal, kConstant, "SDK_INT:I", 4},
    {"java/lang/Boolean", kStaticFinal, kConstant,
     "TRUE:Ljava/lang/Boolean; FALSE:Ljava/lang/Boolean; TYPE:Ljava/lang/Class;"},
    {"java/lang/Byte", kStaticFinal, kConstant, "TYPE:Ljava/lang/Class;"},
    {"java/lang/Character", kStaticFinal, kConstant, "TYPE:Ljava/lang/Class;"},
    {"java/lang/Short", kStaticFinal, kConstant, "TYPE:Ljava/lang/Class;"},
    {"java/lang/Integer", kStaticFinal, kConstant, "TYPE:Ljava/lang/Class;"},
    {"java/lang/Long", kStaticFinal, kConstant, "TYPE:Ljava/lang/Class;"},
    {"java/lang/Float", kStaticFinal, kConstant, "TYPE:Ljava/lang/Class;"},
    {"java/lang/Double", kStaticFinal, kConstant, "TYPE:Ljava/lang/Class;"},
    {"java/lang/Void", kStaticFinal, kConstant, "TYPE:Ljava/lang/Class;"},
    {"java/lang/System",
     kStaticFinal,
     {kReadsOtherStatics},
     "out:Ljava/io/PrintStream; err:Ljava/io/PrintStream;"},
    {"android/graphics/Rect", dex::kAccPublic, {kReadsHeap}, "left:I top:I right:I bottom:I"},
};

}  // namespace

std::span<const CoreMembers> core_methods() { return kMethods; }
std::span<const CoreMembers> core_fields() { return kFields; }

}  // namespace dexmill::passes::linking
