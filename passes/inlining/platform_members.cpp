#include "passes/inlining/platform_members.h"

#include <algorithm>
#include <string>

#include "passes/facts/core_library.h"

namespace dexmill::passes {
namespace {

using linking::has_word;

struct Original {
  std::string_view descriptor;
  // A method's name; or, where later versions added overloads, `name/count` for those with that
  // many parameters.
  std::string_view methods;
  uint32_t since = 1;  // The API level of the class and of all those methods.
};

constexpr std::string_view kOfCollection =
    "add addAll clear contains containsAll isEmpty iterator remove removeAll retainAll size "
    "toArray/0";
constexpr std::string_view kOfList =
    "add addAll clear contains containsAll get indexOf isEmpty iterator lastIndexOf listIterator "
    "remove removeAll retainAll set size subList toArray/0";
constexpr std::string_view kOfMap =
    "clear containsKey containsValue entrySet get isEmpty keySet put putAll remove/1 size values";
constexpr std::string_view kOfException = "<init>/0 <init>/1 getMessage toString";
constexpr std::string_view kOfNumber =
    "byteValue doubleValue equals floatValue hashCode/0 intValue longValue shortValue toString "
    "valueOf";

constexpr Original kOriginals[] = {
    {"Ljava/io/Closeable;", ""},
    {"Ljava/io/Serializable;", ""},
    {"Ljava/lang/AssertionError;", kOfException},
    {"Ljava/lang/Boolean;", "booleanValue equals hashCode/0 parseBoolean toString valueOf"},
    {"Ljava/lang/Byte;", kOfNumber},
    {"Ljava/lang/CharSequence;", "charAt length subSequence toString"},
    {"Ljava/lang/Character;",
     "charValue isDigit isLetter isLetterOrDigit isLowerCase isUpperCase isWhitespace toLowerCase "
     "toUpperCase valueOf"},
    {"Ljava/lang/Class;", "cast getComponentType getName getSimpleName isArray isInstance"},
    {"Ljava/lang/ClassCastException;", kOfException},
    {"Ljava/lang/Cloneable;", ""},
    {"Ljava/lang/Comparable;", "compareTo"},
    {"Ljava/lang/Double;",
     "byteValue compare doubleToLongBits doubleToRawLongBits doubleValue equals floatValue "
     "hashCode/0 intValue isInfinite isNaN longBitsToDouble longValue shortValue toString valueOf"},
    {"Ljava/lang/Enum;", "compareTo equals hashCode name ordinal toString"},
    {"Ljava/lang/Exception;", kOfException},
    {"Ljava/lang/Float;",
     "byteValue compare doubleValue equals floatToIntBits floatToRawIntBits floatValue hashCode/0 "
     "intBitsToFloat intValue isInfinite isNaN longValue shortValue toString valueOf"},
    {"Ljava/lang/IllegalArgumentException;", kOfException},
    {"Ljava/lang/IllegalStateException;", kOfException},
    {"Ljava/lang/IndexOutOfBoundsException;", "<init>/0"},
    {"Ljava/lang/Integer;",
     "bitCount byteValue doubleValue equals floatValue hashCode/0 highestOneBit intValue longValue "
     "numberOfLeadingZeros numberOfTrailingZeros rotateLeft rotateRight shortValue signum "
     "toHexString toString valueOf"},
    {"Ljava/lang/Iterable;", "iterator"},
    {"Ljava/lang/Long;",
     "bitCount byteValue doubleValue equals floatValue hashCode/0 intValue longValue "
     "numberOfLeadingZeros numberOfTrailingZeros rotateLeft rotateRight shortValue signum "
     "toHexString toString valueOf"},
    {"Ljava/lang/Math;", "abs ceil cos exp floor log max min pow round signum sin sqrt tan"},
    {"Ljava/lang/NullPointerException;", kOfException},
    {"Ljava/lang/Number;", "byteValue doubleValue floatValue intValue longValue shortValue"},
    {"Ljava/lang/Object;", "<init> equals getClass hashCode notify notifyAll toString wait"},
    {"Ljava/lang/Runnable;", "run"},
    {"Ljava/lang/RuntimeException;", kOfException},
    {"Ljava/lang/Short;", kOfNumber},
    {"Ljava/lang/String;",
     "charAt compareTo concat contains endsWith equals equalsIgnoreCase format hashCode indexOf/1 "
     "indexOf/2 intern lastIndexOf length replace split startsWith substring toCharArray "
     "toLowerCase toString toUpperCase trim valueOf"},
    {"Ljava/lang/StringBuffer;", "<init> append charAt insert length setLength toString"},
    {"Ljava/lang/StringBuilder;", "<init> append charAt insert length setLength toString"},
    {"Ljava/lang/System;", "arraycopy currentTimeMillis identityHashCode nanoTime"},
    {"Ljava/lang/Thread;", "currentThread getName interrupt interrupted isInterrupted"},
    {"Ljava/lang/ThreadLocal;", "get remove set"},
    {"Ljava/lang/Throwable;", "getCause getMessage initCause toString"},
    {"Ljava/lang/UnsupportedOperationException;", kOfException},
    {"Ljava/lang/ref/Reference;", "clear get"},
    {"Ljava/lang/ref/WeakReference;", "<init> clear get"},
    {"Ljava/util/AbstractCollection;", ""},
    {"Ljava/util/AbstractList;", ""},
    {"Ljava/util/AbstractMap;", ""},
    {"Ljava/util/AbstractSet;", ""},
    {"Ljava/util/ArrayList;",
     "<init> add addAll clear contains get indexOf isEmpty iterator remove set size toArray/0"},
    {"Ljava/util/Arrays;", "asList fill hashCode sort toString"},
    {"Ljava/util/Collection;", kOfCollection},
    {"Ljava/util/Collections;",
     "emptyList emptyMap emptySet reverse singleton singletonList singletonMap sort "
     "unmodifiableCollection unmodifiableList unmodifiableMap unmodifiableSet"},
    {"Ljava/util/Comparator;", "compare"},
    {"Ljava/util/ConcurrentModificationException;", "<init>/0"},
    {"Ljava/util/HashMap;",
     "<init> clear containsKey entrySet get isEmpty keySet put putAll remove/1 size values"},
    {"Ljava/util/HashSet;", "<init> add addAll clear contains isEmpty iterator remove size"},
    {"Ljava/util/Iterator;", "hasNext next remove"},
    {"Ljava/util/LinkedHashMap;", "<init> clear containsKey get put remove/1 size"},
    {"Ljava/util/LinkedHashSet;", "<init> add contains remove size"},
    {"Ljava/util/List;", kOfList},
    {"Ljava/util/ListIterator;", "hasNext hasPrevious next nextIndex previous previousIndex"},
    {"Ljava/util/Map$Entry;", "getKey getValue setValue"},
    {"Ljava/util/Map;", kOfMap},
    {"Ljava/util/NoSuchElementException;", "<init>/0"},
    {"Ljava/util/Objects;", "equals hash hashCode requireNonNull/1 toString", 19},
    {"Ljava/util/Queue;", ""},
    {"Ljava/util/RandomAccess;", ""},
    {"Ljava/util/Set;", kOfCollection},
    {"Ljava/util/SortedMap;", ""},
    {"Ljava/util/SortedSet;", ""},
    {"Ljava/util/concurrent/atomic/AtomicBoolean;", "<init> compareAndSet get getAndSet set"},
    {"Ljava/util/concurrent/atomic/AtomicInteger;",
     "<init> addAndGet compareAndSet decrementAndGet get getAndAdd getAndDecrement getAndIncrement "
     "getAndSet incrementAndGet set"},
    {"Ljava/util/concurrent/atomic/AtomicLong;",
     "<init> addAndGet compareAndSet decrementAndGet get getAndAdd getAndDecrement getAndIncrement "
     "getAndSet incrementAndGet set"},
    {"Ljava/util/concurrent/atomic/AtomicReference;", "<init> compareAndSet get getAndSet set"},
    {"Ljava/util/concurrent/atomic/AtomicReferenceArray;",
     "<init> compareAndSet get getAndSet length set"},
};
static_assert(std::ranges::is_sorted(kOriginals, {}, &Original::descriptor));

const Original* find_original(std::string_view descriptor, uint32_t min_sdk) {
  const Original* found =
      std::ranges::lower_bound(kOriginals, descriptor, {}, &Original::descriptor);
  return found != std::end(kOriginals) && found->descriptor == descriptor && found->since <= min_sdk
             ? found
             : nullptr;
}

}  // namespace

bool is_original_class(std::string_view descriptor, uint32_t min_sdk) {
  return find_original(descriptor, min_sdk) != nullptr;
}

bool is_original_method(std::string_view owner, std::string_view name, std::string_view shorty,
                        uint32_t min_sdk) {
  const Original* found = find_original(owner, min_sdk);
  return found != nullptr &&
         (has_word(found->methods, name) ||
          has_word(found->methods, std::string(name) + '/' + std::to_string(shorty.size() - 1)));
}

bool is_caller_sensitive(std::string_view owner, std::string_view name) {
  if (owner == "Ljava/lang/Class;") return !is_original_method(owner, name, "V", 1);
  if (owner == "Ljava/lang/System;" || owner == "Ljava/lang/Runtime;")
    return name.starts_with("load");
  constexpr std::string_view kPrefixes[] = {
      "Ljava/lang/reflect/",      "Ljava/lang/invoke/",        "Ljava/lang/ClassLoader;",
      "Ljava/lang/Package;",      "Ljava/lang/StackWalker",    "Ljava/util/ResourceBundle",
      "Ljava/util/ServiceLoader", "Ljava/util/logging/Logger", "Ljava/io/ObjectInput",
      "Ljava/sql/DriverManager;", "Ldalvik/system/",           "Lsun/"};
  return owner.ends_with("FieldUpdater;") ||
         std::ranges::any_of(kPrefixes,
                             [&](std::string_view each) { return owner.starts_with(each); });
}

}  // namespace dexmill::passes
