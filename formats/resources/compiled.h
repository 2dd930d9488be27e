// What aapt compiles resources to: binary in an APK, protocol buffers in a bundle.
#pragma once

#include "formats/resources/texts.h"

namespace dexmill::resources {

// Each gives false if the bytes are damaged or of another format.
bool read_binary_xml(Bytes bytes, const OnText& on_text);
bool read_proto_xml(Bytes bytes, const OnText& on_text);
bool read_binary_table(Bytes bytes, const OnText& on_text);
bool read_proto_table(Bytes bytes, const OnText& on_text);

}  // namespace dexmill::resources
