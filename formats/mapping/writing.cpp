#include "formats/mapping/writing.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "formats/mapping/notes.h"

namespace dexmill::mapping {
namespace {

constexpr std::string_view kMemberNote = "      # {\"id\":\"";
constexpr std::string_view kClassNote = "# {\"id\":\"";

// Grows the text once for a whole line, which is most of the work of writing a mapping.
class Line {
 public:
  Line(std::string& out, size_t text_size) : out_(out) {
    constexpr size_t kNumbersAndMarks = 64;
    const size_t start = out.size();
    out.resize(start + text_size + kNumbersAndMarks);
    at_ = out.data() + start;
  }
  Line(const Line&) = delete;
  Line& operator=(const Line&) = delete;
  ~Line() { out_.resize(at_ - out_.data()); }

  Line& operator<<(std::string_view text) {
    at_ = std::copy(text.begin(), text.end(), at_);
    return *this;
  }
  Line& operator<<(uint32_t number) {
    at_ = std::to_chars(at_, out_.data() + out_.size(), number).ptr;
    return *this;
  }

 private:
  std::string& out_;
  char* at_;
};

template <class... Texts>
void append(std::string& out, const Texts&... texts) {
  (out.append(texts), ...);
}

}  // namespace

void append_lines(std::string& out, std::string_view lines) {
  out += lines;
  if (!lines.empty() && !lines.ends_with('\n')) out += '\n';
}

void append_class(std::string& out, std::string_view original, std::string_view name) {
  append(out, original, " -> ", name, ":\n");
}

void append_method(std::string& out, const Member& method, bool is_caller) {
  const Signature& was = method.original;
  Line line(out, was.type.size() + was.owner.size() + was.name.size() + was.parameters.size() +
                     method.new_name.size());
  line << "    ";
  if (method.range) line << method.range->first << ":" << method.range->last << ":";
  line << was.type << " ";
  if (!was.owner.empty()) line << was.owner << ".";
  line << was.name << "(" << was.parameters << ")";
  if (const std::optional<LineRange>& lines = method.original_range) {
    line << ":" << lines->first;
    if (!is_caller || lines->last != lines->first) line << ":" << lines->last;
  }
  line << " -> " << method.new_name << "\n";
}

void append_source_file(std::string& out, std::string_view file) {
  append(out, kClassNote, kSourceFileNote, R"(","fileName":")", file, "\"}\n");
}

void append_synthesized_class(std::string& out) {
  append(out, kClassNote, kSynthesizedNote, "\"}\n");
}

void append_flag(std::string& out, std::string_view id) { append(out, kMemberNote, id, "\"}\n"); }

void append_hidden_frames(std::string& out, const HiddenFrames& hidden) {
  append(out, kMemberNote, kRewriteFrameNote, R"(","conditions":["throws()", hidden.thrown,
         ")\"],\"actions\":[\"removeInnerFrames(", std::to_string(hidden.count), ")\"]}\n");
}

void append_residual(std::string& out, std::string_view descriptor) {
  append(out, kMemberNote, kResidualNote, R"(","signature":")", descriptor, "\"}\n");
}

void append_outline_call(std::string& out, std::span<const std::pair<uint32_t, uint32_t>> positions,
                         std::string_view outline) {
  append(out, kMemberNote, kOutlineCallNote, R"(","positions":{)");
  std::string_view comma;
  for (const auto& [carried, spare] : positions) {
    Line(out, 0) << std::exchange(comma, ",") << "\"" << carried << "\":" << spare;
  }
  append(out, R"(},"outline":")", outline, "\"}\n");
}

void append_comments_but(std::string& out, std::string_view comments,
                         std::span<const std::string_view> ids) {
  while (!comments.empty()) {
    const char* start = comments.data();
    const std::string_view id = value_of(take_note(comments), "id");
    if (std::ranges::count(ids, id) == 0) append_lines(out, {start, comments.data()});
  }
}

}  // namespace dexmill::mapping
