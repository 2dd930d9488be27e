// The names under which some version of Android has classes on an app's boot class path.
#include <algorithm>

#include "passes/facts/core_library.h"

namespace dexmill::passes::linking {
namespace {

constexpr std::string_view kPlatform[] = {
    "android/",
    "androidx/window/extensions/",
    "androidx/window/sidecar/",
    "com/android/",
    "com/google/android/collect/",
    "com/google/android/gles_jni/",
    "com/google/android/maps/",
    "com/google/android/mms/",
    "com/google/android/util/",
    "com/sun/",
    "dalvik/",
    "gov/nist/",
    "java/",
    "javax/",
    "jdk/",
    "junit/",
    "libcore/",
    "org/apache/commons/logging/",
    "org/apache/harmony/",
    "org/apache/http/",
    "org/apache/xalan/",
    "org/apache/xml/",
    "org/apache/xpath/",
    "org/ccil/cowan/tagsoup/",
    "org/json/",
    "org/kxml2/",
    "org/w3c/",
    "org/xml/",
    "org/xmlpull/",
    "sun/",
};

// Libraries that apps bring along under one of those prefixes.
constexpr std::string_view kBundled[] = {
    "android/arch/",
    "android/databinding/",
    "android/support/",
    "com/android/billingclient/",
    "com/android/installreferrer/",
    "com/android/tools/",
    "com/android/volley/",
};

// The platform's HTTP client came with these classes of an old Commons Codec, and no others.
constexpr std::string_view kCodecPackage = "org/apache/commons/codec/";
constexpr std::string_view kCodecClasses =
    "BinaryDecoder; BinaryEncoder; Decoder; DecoderException; Encoder; EncoderException; "
    "StringDecoder; StringEncoder; StringEncoderComparator; binary/Base64; binary/BinaryCodec; "
    "binary/Hex; language/DoubleMetaphone; language/DoubleMetaphone$DoubleMetaphoneResult; "
    "language/Metaphone; language/RefinedSoundex; language/Soundex; language/SoundexUtils; "
    "net/BCodec; net/QCodec; net/QuotedPrintableCodec; net/RFC1522Codec; net/StringEncodings; "
    "net/URLCodec;";

}  // namespace

bool platform_may_define(std::string_view descriptor) {
  if (descriptor.size() < 2) return false;
  const std::string_view name = descriptor.substr(1);
  if (name.starts_with(kCodecPackage)) {
    return has_word(kCodecClasses, name.substr(kCodecPackage.size()));
  }
  const auto starts = [&](std::string_view prefix) {
    return name[0] == prefix[0] && name.starts_with(prefix);
  };
  return std::ranges::any_of(kPlatform, starts) && std::ranges::none_of(kBundled, starts);
}

}  // namespace dexmill::passes::linking
