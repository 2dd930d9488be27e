// Between DEX's spelling of names (descriptors, MUTF-8) and a mapping's (Java source, UTF-8).
#pragma once

#include <string>
#include <string_view>

namespace dexmill::mapping {

void append_utf8(std::string& out, std::string_view mutf8);
std::string utf8(std::string_view mutf8);
void append_mutf8(std::string& out, std::string_view utf8);

// `[Lp/A;` as `p.A[]`.
void append_java_type(std::string& out, std::string_view descriptor);
std::string java_type(std::string_view descriptor);

// `p.A[]` as `[Lp/A;`. Several types with commas between them give one descriptor after another.
void append_descriptors(std::string& out, std::string_view java_types);
std::string descriptor_of(std::string_view java_type);

// What R8 puts in place of a source file's name.
inline constexpr std::string_view kNoSourceFile = "SourceFile";

// Such as `Cart.kt`, but not a version that a build put in its place. It needs no escape in JSON.
bool is_source_file_name(std::string_view text);

}  // namespace dexmill::mapping
