// What dexmill reads of AndroidManifest.xml.
#pragma once

#include <cstdint>
#include <optional>

#include "support/bytes.h"
#include "support/result.h"

namespace dexmill::package {

// Both give the lowest `android:minSdkVersion` of the manifest's `<uses-sdk>` elements, or nothing
// if it has none. They find the attribute as Android does, by resource id, since shrinkers remove
// its name. They fail on a damaged manifest, a codename and a reference to a resource.
Result<std::optional<uint32_t>> min_sdk_of_binary_xml(Bytes manifest);  // As in an APK.
Result<std::optional<uint32_t>> min_sdk_of_proto_xml(Bytes manifest);   // As in a bundle.

}  // namespace dexmill::package
