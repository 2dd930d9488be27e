#include "passes/lines/entry_writer.h"

#include "formats/dex/lines.h"
#include "formats/mapping/java_names.h"
#include "formats/mapping/notes.h"
#include "formats/mapping/text.h"
#include "formats/mapping/writing.h"

namespace dexmill::passes::lines {

using mapping::LineRange;

void EntryWriter::begin(const dex::Method& method, std::string& out) {
  const dex::MethodRef& now = symbols_.method(method.id);
  method_ = &method;
  out_ = &out;
  name_ = mapping::utf8(symbols_.text(now.name));
  if (std::exchange(owner_id_, now.owner) != now.owner) {
    owner_ = mapping::java_type(symbols_.descriptor(now.owner));
    if (const mapping::MappedClass* mapped = classes_.find(owner_)) owner_ = mapped->original;
  }
  needs_residual_ = bool(method.renamed_from);
  if (needs_residual_ || classes_.mapping() == nullptr) return;
  const mapping::Signature& was = origins_.signature(method.id);
  std::string descriptor = "(";
  mapping::append_descriptors(descriptor, was.parameters);
  mapping::append_descriptors(descriptor += ')', was.type);
  needs_residual_ = classes_.mapping()->input_descriptor(descriptor) != symbols_.spell(now.proto);
}

void EntryWriter::add_method(const dex::Method& method, std::span<const Span> spans,
                             uint32_t& next_line, std::string& out) {
  begin(method, out);
  for (const Span& span : spans) add_span(span, next_line);
  flush();
}

void EntryWriter::add_signature(const dex::Method& method, std::string& out) {
  begin(method, out);
  write({.frames = {{origins_.signature(method.input_id())}}}, std::nullopt, false);
}

void EntryWriter::add_outline(const dex::Method& method, std::string& out) {
  begin(method, out);
  const LineRange all{0, uint32_t(method.code->units.size())};
  write({.frames = {{origins_.signature(method.id)}}}, all, true);
  mapping::append_flag(out, mapping::kOutlineNote);
}

void EntryWriter::add_span(const Span& span, uint32_t& next_line) {
  const std::span<const dex::Frame> frames = method_->code->frames;
  if (!frames.empty() && dex::is_frame_line(span.line) &&
      frames[span.line - dex::kFirstFrameLine].what == dex::Frame::Is::kOutlineCall) {
    return add_outline_call(span, next_line);
  }
  origins_.find(*method_, span.line, origin_);
  if (origin_.old_call != nullptr) return add_old_outline_call(span, next_line);
  add_origin(span.shown, span.throws_once);
}

// The call itself has the origin of the sequence's start, for an overflow of the stack.
void EntryWriter::add_outline_call(const Span& span, uint32_t& next_line) {
  const auto frames = method_->code->frames.subspan(span.line - dex::kFirstFrameLine);
  const auto inside = frames.subspan(1, frames[0].line);
  flush();
  origins_.find(*method_, frames[0].caller, origin_);
  origin_.hidden = {};
  write(origin_, span.shown, false);
  if (inside.empty()) return;

  positions_.clear();
  for (const dex::Frame& frame : inside) {
    const bool is_same = !positions_.empty() && frame.caller == (&frame)[-1].caller;
    positions_.emplace_back(frame.line, is_same ? next_line - 1 : next_line++);
  }
  const dex::MethodRef& outline = symbols_.method(frames[0].method);
  mapping::append_outline_call(
      *out_, positions_,
      mapping::utf8(fmt::format("{}{}{}", symbols_.descriptor(outline.owner),
                                symbols_.text(outline.name), symbols_.spell(outline.proto))));
  for (size_t index = 0; index < inside.size(); ++index) {
    const uint32_t spare = positions_[index].second;
    if (index > 0 && spare == positions_[index - 1].second) continue;
    origins_.find(*method_, inside[index].caller, origin_);
    add_origin({spare, spare});
  }
}

void EntryWriter::add_old_outline_call(const Span& span, uint32_t& next_line) {
  const mapping::Entry& call = *origin_.old_call;
  flush();
  write(origin_, span.shown, false);
  std::vector<uint32_t> old_spares;
  positions_.clear();
  for (std::string_view rest = call.positions; !rest.empty();) {
    std::string_view key = mapping::take_value(rest);
    std::string_view value = mapping::take_value(rest);
    positions_.emplace_back(mapping::take_number(key).value_or(0), next_line++);
    old_spares.push_back(mapping::take_number(value).value_or(0));
  }
  std::string_view outline;
  for (const mapping::Member& member : call.stack) {
    const std::string_view note = mapping::find_note(member.comments, mapping::kOutlineCallNote);
    if (!note.empty()) outline = mapping::value_of(note, "outline");
  }
  mapping::append_outline_call(*out_, positions_, outline);
  for (size_t index = 0; index < old_spares.size(); ++index) {
    origins_.find(*method_, span.line, origin_, old_spares[index]);
    add_origin({positions_[index].second, positions_[index].second});
  }
}

void EntryWriter::add_origin(LineRange shown, bool throws_once) {
  const std::span<const SourceFrame> last = run_.origin.frames;
  const std::span<const SourceFrame> next = origin_.frames;
  if (!last.empty() && shown.first == run_.shown.last + 1 && last[0].method == next[0].method &&
      run_.origin.hidden == origin_.hidden &&
      std::ranges::equal(last.subspan(1), next.subspan(1))) {
    const bool is_constant = run_.may_be_constant && next[0].line == last[0].line;
    const bool keeps_step = run_.may_keep_step && throws_once &&
                            next[0].line - last[0].line == shown.first - run_.shown.first;
    if (is_constant || keeps_step) {
      run_.shown.last = shown.last;
      run_.may_be_constant = is_constant;
      run_.may_keep_step = keeps_step;
      return;
    }
  }
  flush();
  std::swap(run_.origin, origin_);
  run_.shown = shown;
  run_.may_be_constant = true;
  run_.may_keep_step = throws_once;
}

void EntryWriter::flush() {
  if (!run_.origin.frames.empty()) write(run_.origin, run_.shown, !run_.may_be_constant);
  run_.origin.frames.clear();
}

void EntryWriter::write(const Origin& origin, std::optional<LineRange> shown, bool keeps_step) {
  for (const SourceFrame& frame : origin.frames) {
    const bool is_caller = &frame != origin.frames.data();
    mapping::Member entry{.original = frame.method, .new_name = name_, .range = shown};
    if (entry.original.owner == owner_) entry.original.owner = {};
    if (shown) {
      const uint32_t length = keeps_step && !is_caller ? shown->last - shown->first : 0;
      entry.original_range = {frame.line, frame.line + length};
    }
    mapping::append_method(*out_, entry, is_caller);
  }
  if (origin.hidden.count > 0) mapping::append_hidden_frames(*out_, origin.hidden);
  if (origin.is_synthesized) mapping::append_flag(*out_, mapping::kSynthesizedNote);
  if (std::exchange(needs_residual_, false)) {
    mapping::append_residual(*out_,
                             mapping::utf8(symbols_.spell(symbols_.method(method_->id).proto)));
  }
}

}  // namespace dexmill::passes::lines
