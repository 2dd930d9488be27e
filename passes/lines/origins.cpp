#include "passes/lines/origins.h"

#include "formats/dex/lines.h"
#include "formats/mapping/java_names.h"
#include "formats/mapping/notes.h"

namespace dexmill::passes::lines {

ParsedClasses::ParsedClasses(const mapping::Mapping* mapping)
    : mapping_(mapping), slots_(mapping != nullptr ? mapping->classes().size() : 0) {}

const mapping::ClassLines& ParsedClasses::lines_of(const mapping::MappedClass& mapped) const {
  Slot& slot = slots_[&mapped - mapping_->classes().data()];
  std::call_once(slot.once, [&] { slot.lines = std::make_unique<mapping::ClassLines>(mapped); });
  return *slot.lines;
}

std::string_view Origins::original_type(dex::TypeId type) {
  std::string_view& known = types_[type.index];
  if (!known.empty()) return known;
  const std::string_view descriptor = symbols_.descriptor(type);
  const mapping::Mapping* mapping = classes_.mapping();
  return known = texts_.copy_text(mapping::java_type(
             mapping != nullptr ? mapping->original_descriptor(descriptor) : descriptor));
}

const Origins::Named& Origins::named(dex::MethodId id) {
  const auto [slot, is_new] = methods_.try_emplace(id.index);
  Named& named = slot->second;
  if (!is_new) return named;
  const dex::MethodRef& method = symbols_.method(id);
  const dex::Proto& proto = symbols_.proto(method.proto);
  text_.clear();
  for (const dex::TypeId type : proto.parameters) {
    text_.append(text_.empty() ? "" : ",").append(original_type(type));
  }
  named.signature = {original_type(proto.result), original_type(method.owner),
                     texts_.copy_text(mapping::utf8(symbols_.text(method.name))),
                     texts_.copy_text(text_)};
  if (classes_.mapping() != nullptr) take_listed(id, named);
  return named;
}

// Among the methods of its name it is the one with its descriptor, or else the only one.
void Origins::take_listed(dex::MethodId id, Named& named) {
  const dex::MethodRef& method = symbols_.method(id);
  const mapping::MappedClass* mapped =
      classes_.find(mapping::java_type(symbols_.descriptor(method.owner)));
  if (mapped == nullptr) return;
  named.mapped_owner = mapped->original;
  named.lines = classes_.lines_of(*mapped).named(named.signature.name);
  const std::span<const mapping::Entry> entries = named.lines.entries();
  if (entries.empty()) return;
  const mapping::Entry* listed = entries.back().method == 0 ? entries.data() : nullptr;
  const std::string descriptor = mapping::utf8(symbols_.spell(method.proto));
  for (size_t index = 0; index < entries.size() && entries.back().method != 0; ++index) {
    if (entries[index].method != index) continue;
    const mapping::Member& line = entries[index].outermost();
    const std::string_view note = mapping::find_note(line.comments, mapping::kResidualNote);
    const bool is_it = note.empty() ? line.original.parameters == named.signature.parameters &&
                                          line.original.type == named.signature.type
                                    : mapping::value_of(note, "signature") == descriptor;
    if (is_it) listed = &entries[index];
  }
  if (listed == nullptr) return;
  named.signature = listed->outermost().original;
  named.is_synthesized = listed->is_synthesized;
  if (named.signature.owner.empty()) named.signature.owner = mapped->original;
}

void Origins::add_frames(dex::MethodId id, uint32_t line, Origin& origin) {
  const Named& method = named(id);
  if (line == dex::kNoLine) line = 0;
  const mapping::Entry* found = nullptr;
  method.lines.for_each_at(line, [&](const mapping::Entry& entry) {
    const mapping::Signature& outer = entry.outermost().original;
    const bool is_own =
        outer.name == method.signature.name && outer.parameters == method.signature.parameters;
    if (found == nullptr || is_own) found = &entry;
  });
  // A retracer drops a made-up method only where it is the outermost.
  if (origin.is_synthesized) origin.frames.pop_back();
  origin.is_synthesized = found != nullptr ? found->is_synthesized : method.is_synthesized;
  if (found == nullptr) return origin.frames.push_back({method.signature, line});
  if (origin.frames.empty()) {
    origin.hidden = found->hidden;
    if (!found->positions.empty()) origin.old_call = found;
  }
  for (const mapping::Member& member : found->stack) {
    SourceFrame& frame = origin.frames.emplace_back(member.original, member.original_line(line));
    if (frame.method.owner.empty()) frame.method.owner = method.mapped_owner;
  }
}

void Origins::find(const dex::Method& method, uint32_t line, Origin& origin,
                   std::optional<uint32_t> innermost) {
  const std::span<const dex::Frame> frames = method.code->frames;
  origin.frames.clear();
  origin.hidden = {};
  origin.is_synthesized = false;
  origin.old_call = nullptr;
  bool is_null_check = true;
  while (!frames.empty() && dex::is_frame_line(line)) {
    const dex::Frame& frame = frames[line - dex::kFirstFrameLine];
    add_frames(frame.method, std::exchange(innermost, std::nullopt).value_or(frame.line), origin);
    is_null_check &= frame.what == dex::Frame::Is::kNullCheck;
    if (is_null_check) {
      origin.hidden = {mapping::kNullPointer,
                       uint32_t(origin.frames.size() - (origin.is_synthesized ? 1 : 0))};
    }
    line = frame.caller;
  }
  const mapping::HiddenFrames hidden = origin.hidden;
  add_frames(method.input_id(), innermost.value_or(line), origin);
  if (hidden.count > 0) origin.hidden = hidden;
}

}  // namespace dexmill::passes::lines
