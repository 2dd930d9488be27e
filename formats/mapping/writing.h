// The lines of a mapping, appended to its text.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "formats/mapping/class_lines.h"

namespace dexmill::mapping {

// Text from another mapping, whose last line may lack its end.
void append_lines(std::string& out, std::string_view lines);

void append_class(std::string& out, std::string_view original, std::string_view name);
// Without its comments. An original range of one line is written short if `is_caller`.
void append_method(std::string& out, const Member& method, bool is_caller);

// Notes, each about the line before it.
void append_source_file(std::string& out, std::string_view file);
void append_synthesized_class(std::string& out);
void append_flag(std::string& out, std::string_view id);
void append_hidden_frames(std::string& out, const HiddenFrames& hidden);
void append_residual(std::string& out, std::string_view descriptor);
// Pairs of the outline's line and the caller's spare one. `outline` is as `La/z;a(II)I`.
void append_outline_call(std::string& out, std::span<const std::pair<uint32_t, uint32_t>> positions,
                         std::string_view outline);

// Those of these comment lines that hold no note with one of the ids.
void append_comments_but(std::string& out, std::string_view comments,
                         std::span<const std::string_view> ids);

}  // namespace dexmill::mapping
