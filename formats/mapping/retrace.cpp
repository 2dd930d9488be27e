#include "formats/mapping/retrace.h"

#include <algorithm>
#include <map>

#include "formats/mapping/class_lines.h"
#include "formats/mapping/java_names.h"
#include "formats/mapping/text.h"
#include "formats/mapping/trace_text.h"

namespace dexmill::mapping {
namespace {

constexpr std::string_view kNative = "Native Method";

// `owner.name(file:line)`, innermost first.
using Calls = std::vector<std::string>;

class Retracer {
 public:
  explicit Retracer(const Mapping& mapping) : mapping_(mapping) {}

  // With its line end, if it has one.
  void add(std::string_view line) {
    const std::optional<FrameText> frame = parse_frame(line);
    const std::optional<std::string_view> margin = frame ? frame->margin : parse_elision(line);
    if (!margin) return waiting_.push_back(line);
    flush(margin);
    if (!frame || !add_frame(*frame)) {
      out_ += line;
      thrown_.clear();
      carried_.reset();
    }
  }

  std::string finish() {
    flush(std::nullopt);
    return std::move(out_);
  }

 private:
  // A line that only starts with a class's name counts as an exception's if frames follow.
  void flush(std::optional<std::string_view> margin) {
    if (waiting_.empty()) return;
    thrown_.clear();
    carried_.reset();
    std::vector<std::string_view> names(waiting_.size());
    std::ranges::transform(waiting_, names.begin(), announced_exception);
    for (size_t index = waiting_.size(); margin && thrown_.empty() && index-- > 0;) {
      std::string_view& name = names[index];
      if (name.empty()) name = leading_exception(waiting_[index], *margin);
      if (mapping_.find(name) != nullptr || name.find('.') != std::string_view::npos) {
        thrown_ = descriptor_of(name);
      }
    }
    for (size_t index = 0; index < waiting_.size(); ++index) {
      std::string_view line = waiting_[index];
      if (const MappedClass* mapped = mapping_.find(names[index])) {
        out_.append(line.begin(), names[index].begin()).append(mapped->original);
        line = {names[index].end(), line.end()};
      }
      out_ += line;
    }
    waiting_.clear();
  }

  bool add_frame(const FrameText& frame) {
    const MappedClass* mapped = mapping_.find(frame.owner);
    if (mapped == nullptr) return false;
    const NameLines lines = classes_.try_emplace(mapped, *mapped).first->second.named(frame.name);
    std::optional<uint32_t> line = frame.line;
    std::vector<const Entry*> entries = entries_at(lines, frame, line);
    for (const Entry* entry : entries) {
      const std::optional<uint32_t> spare = carried_ ? entry->spare_line(*carried_) : std::nullopt;
      if (!spare) continue;
      line = spare;
      entries = entries_at(lines, frame, line);
      break;
    }
    std::vector<Calls> readings;
    for (const Entry* entry : entries) {
      Calls calls = calls_of(*entry, *mapped, frame, line);
      if (std::ranges::count(readings, calls) == 0) readings.push_back(std::move(calls));
    }
    if (readings.empty()) readings.push_back({spell(mapped->original, frame.name, line, frame)});
    print(readings, frame);

    const bool in_outline = !entries.empty() && entries[0]->is_outline;
    carried_ = in_outline ? line : std::nullopt;
    if (!in_outline || !readings[0].empty()) thrown_.clear();
    return true;
  }

  // Without a line, a range that has 0 stands for its whole method.
  static std::vector<const Entry*> entries_at(const NameLines& lines, const FrameText& frame,
                                              std::optional<uint32_t> line) {
    std::vector<const Entry*> entries;
    if (frame.file != kNative) {
      lines.for_each_at(line.value_or(0), [&](const Entry& entry) { entries.push_back(&entry); });
      std::ranges::sort(entries);
    }
    if (line && !entries.empty()) return entries;
    for (const Entry& entry : lines.entries()) {
      const bool starts_method = &entry == &lines.entries()[entry.method];
      const bool may_be_any = !line && frame.file != kNative;
      if (!entry.outermost().range || (may_be_any && starts_method)) entries.push_back(&entry);
    }
    return entries;
  }

  Calls calls_of(const Entry& entry, const MappedClass& mapped, const FrameText& frame,
                 std::optional<uint32_t> line) const {
    Stack stack = entry.stack;
    const bool knows_place = line || stack[0].range.value_or(LineRange{0, kLastLineOfCatchAll}) ==
                                         LineRange{0, kLastLineOfCatchAll};
    if (!knows_place) {
      stack = stack.last(1);
    } else if (entry.hidden.thrown == thrown_ && entry.hidden.count <= stack.size()) {
      stack = stack.subspan(entry.hidden.count);
    }
    if (!stack.empty() && (entry.is_synthesized || entry.is_outline)) {
      stack = stack.first(stack.size() - 1);
    }
    Calls calls;
    for (const Member& member : stack) {
      const Signature& was = member.original;
      calls.push_back(spell(was.owner.empty() ? mapped.original : was.owner, was.name,
                            knows_place ? member.original_line(line.value_or(0)) : 0, frame));
    }
    return calls;
  }

  std::string spell(std::string_view owner, std::string_view name, std::optional<uint32_t> line,
                    const FrameText& frame) const {
    return fmt::format("{}.{}({}{})", owner, name, source_file(owner, frame),
                       line.value_or(0) == 0 ? "" : fmt::format(":{}", *line));
  }

  std::string source_file(std::string_view owner, const FrameText& frame) const {
    if (frame.file == kNative) return std::string(kNative);
    const MappedClass* mapped = mapping_.find_original(owner);
    if (mapped != nullptr && !mapped->source_file().empty()) {
      return std::string(mapped->source_file());
    }
    const bool is_own = mapped != nullptr && mapped->name == frame.owner;
    if (is_own && is_source_file_name(frame.file)) return std::string(frame.file);
    std::string_view name = owner.substr(owner.rfind('.') + 1);
    name = name.substr(0, name.find('$', 1));
    const bool is_kotlin_file = name.size() > 2 && name.ends_with("Kt");
    if (is_kotlin_file) name.remove_suffix(2);
    return fmt::format("{}.{}", name,
                       is_kotlin_file || frame.file.ends_with(".kt") ? "kt" : "java");
  }

  void print(const std::vector<Calls>& readings, const FrameText& frame) {
    bool is_first = true;
    for (const Calls& calls : readings) {
      for (const std::string& call : calls) {
        if (!out_.empty() && !out_.ends_with('\n')) out_ += '\n';
        const bool is_other = &call == calls.data() && !std::exchange(is_first, false);
        out_ += fmt::format("{}{}at {}{}{}", frame.margin, is_other ? "<OR> " : "", frame.module,
                            call, frame.rest);
      }
    }
  }

  const Mapping& mapping_;
  std::map<const MappedClass*, ClassLines> classes_;
  std::vector<std::string_view> waiting_;  // The lines since the last frame.
  std::string thrown_;                     // A descriptor, until the top frame is printed.
  std::optional<uint32_t> carried_;        // The line of the outline in the frame above.
  std::string out_;
};

}  // namespace

Result<std::string> retrace(const Mapping& mapping, std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    return Error::bad_input("it is UTF-16. Save it as UTF-8 text.");
  }
  Retracer retracer(mapping);
  while (!text.empty()) {
    const char* start = text.data();
    take_until(text, '\n');
    retracer.add({start, text.data()});
  }
  return retracer.finish();
}

}  // namespace dexmill::mapping
