#include "passes/lines/class_numbering.h"

#include <algorithm>

#include "formats/mapping/java_names.h"
#include "formats/mapping/writing.h"

namespace dexmill::passes::lines {
namespace {

// Tables that start alike are more often equal, and then shared.
constexpr uint32_t kLineAlignment = 16;

bool has_frames(const dex::Method* method) {
  return method->code != nullptr && !method->code->frames.empty();
}

}  // namespace

void ClassNumbering::number(const dex::Class& owner, const mapping::MappedClass* mapped,
                            std::string& out) {
  const dex::Symbols& symbols = setting_.symbols;
  const bool renumbers = setting_.address_tables != nullptr;
  const auto is_touched = [](const dex::Method* method) {
    return has_frames(method) || method->renamed_from;
  };
  methods_.clear();
  for (dex::Method& method : owner.methods) {
    if (method.is_outline) entries_.add_outline(method, out);
    if (!method.is_outline) methods_.push_back(&method);
  }
  if (!renumbers && std::ranges::none_of(methods_, is_touched)) return;
  owner_ = owner.type;
  input_methods_.clear();

  const mapping::ClassLines* old =
      mapped != nullptr ? &setting_.classes.lines_of(*mapped) : nullptr;
  if (renumbers && old != nullptr) {
    for (const mapping::Member& member : old->members()) {
      if (!member.is_method) mapping::append_lines(out, member.text);
    }
  }
  const auto name_of = [&](const dex::Method* method) { return symbols.method(method->id).name; };
  std::ranges::stable_sort(methods_, {}, name_of);
  for (Overloads rest = methods_; !rest.empty();) {
    const dex::StringId name = name_of(rest[0]);
    const Overloads methods(rest.begin(), std::ranges::upper_bound(rest, name, {}, name_of));
    rest = rest.subspan(methods.size());
    const mapping::NameLines listed =
        old != nullptr ? old->named(mapping::utf8(symbols.text(name))) : mapping::NameLines();
    if (renumbers && may_renumber(methods, listed)) {
      renumber(methods, out);
      continue;
    }
    for (const mapping::Entry& entry : renumbers ? listed.entries() : listed.entries().first(0)) {
      for (const mapping::Member& member : entry.stack) mapping::append_lines(out, member.text);
    }
    if (std::ranges::any_of(methods, is_touched)) number_frames(methods, listed, out);
  }
}

// The callers of one of R8's outlines know it by its lines.
bool ClassNumbering::may_renumber(Overloads methods, const mapping::NameLines& listed) {
  const auto is_plain = [&](const dex::Method* method) {
    const dex::Code* code = method->code;
    return code == nullptr || !code->debug_has_names || tables_.read(*code, setting_.min_sdk);
  };
  return std::ranges::none_of(listed.entries(), &mapping::Entry::is_outline) &&
         std::ranges::all_of(methods, is_plain);
}

// The longest method that can goes by addresses, which costs nothing.
void ClassNumbering::renumber(Overloads methods, std::string& out) {
  dex::Method* longest = nullptr;
  Bytes item;
  for (dex::Method* method : methods) {
    if (method->code == nullptr) continue;
    const size_t units = method->code->units.size();
    const auto shared = setting_.address_tables->item_for(parameter_count(*method), units);
    if (!shared || (longest != nullptr && longest->code->units.size() >= units)) continue;
    longest = method;
    item = *shared;
  }
  next_line_ = 1;
  if (longest != nullptr) number_by_address(*longest, item, out);
  for (dex::Method* method : methods) {
    if (method->code != nullptr) {
      if (method != longest) number_in_sequence(*method, out);
    } else if (setting_.classes.mapping() != nullptr || method->renamed_from) {
      entries_.add_signature(*method, out);
    }
  }
}

void ClassNumbering::read_positions(const dex::Code& code) {
  tables_.read(code, setting_.min_sdk);
  find_throwers(code, tables_.input_lines(), tables_.lines_are_offsets(), positions_);
  if (positions_.empty() || positions_[0].pc != 0) {
    const uint32_t line = tables_.input_line(0);
    if (line != dex::kNoLine || positions_.empty())
      positions_.insert(positions_.begin(), {0, line});
  }
}

void ClassNumbering::number_by_address(dex::Method& method, Bytes item, std::string& out) {
  read_positions(*method.code);
  const uint32_t first = setting_.address_tables->first_line();
  next_line_ = first + method.code->units.size();
  spans_.clear();
  for (const auto [pc, line] : positions_) {
    if (!spans_.empty() && spans_.back().line == line) {
      spans_.back().throws_once = false;
      continue;
    }
    if (!spans_.empty()) spans_.back().shown.last = first + pc - 1;
    spans_.push_back({{first + pc, next_line_ - 1}, line});
  }
  entries_.add_method(method, spans_, next_line_, out);
  set_table(method, item, true);
}

void ClassNumbering::number_in_sequence(dex::Method& method, std::string& out) {
  read_positions(*method.code);
  const auto repeats = std::ranges::unique(positions_, {}, &dex::LineEntry::line);
  positions_.erase(repeats.begin(), repeats.end());
  positions_[0].pc = 0;  // An address without a line would be taken for an overload's.
  if (next_line_ > 1) next_line_ = (next_line_ / kLineAlignment + 1) * kLineAlignment;
  spans_.clear();
  for (dex::LineEntry& position : positions_) {
    spans_.push_back({{next_line_, next_line_}, position.line});
    position.line = next_line_++;
  }
  entries_.add_method(method, spans_, next_line_, out);
  dex::encode_lines(positions_, parameter_count(method), item_);
  set_table(method, arena_.copy(item_), false);
}

void ClassNumbering::number_frames(Overloads methods, const mapping::NameLines& listed,
                                   std::string& out) {
  next_line_ = highest_input_line(setting_.symbols.method(methods[0]->id).name, listed) + 1;
  for (dex::Method* method : methods) {
    if (listed.entries().empty() || method->renamed_from) entries_.add_signature(*method, out);
    if (has_frames(method)) number_frames(*method, out);
  }
}

void ClassNumbering::number_frames(dex::Method& method, std::string& out) {
  dex::decode_lines(*method.code, positions_);
  frame_numbers_.assign(method.code->frames.size(), 0);
  spans_.clear();
  for (dex::LineEntry& position : positions_) {
    if (!dex::is_frame_line(position.line)) continue;
    uint32_t& number = frame_numbers_[position.line - dex::kFirstFrameLine];
    if (number == 0) {
      number = next_line_++;
      spans_.push_back({{number, number}, position.line});
    }
    position.line = number;
  }
  entries_.add_method(method, spans_, next_line_, out);
  dex::encode_lines(positions_, parameter_count(method), item_);
  set_table(method, arena_.copy(item_), false);
}

uint32_t ClassNumbering::highest_input_line(dex::StringId name, const mapping::NameLines& listed) {
  uint32_t highest = 0;
  const auto add = [&](uint32_t line) {
    if (line < dex::kFirstFrameLine) highest = std::max(highest, line);
  };
  for (const mapping::Entry& entry : listed.entries()) {
    add(entry.outermost().range.value_or(mapping::LineRange()).last);
  }
  if (input_methods_.empty()) input_methods_ = setting_.sources.methods_of(owner_);
  for (const InputMethod& method : methods_named(input_methods_, name)) {
    if (method.code == nullptr) continue;
    dex::decode_lines(*method.code, positions_);
    // Where it finds no line, ART shows the address.
    if (positions_.empty() || positions_[0].pc > 0) add(method.code->units.size());
    for (const dex::LineEntry& position : positions_) add(position.line);
  }
  return highest;
}

void ClassNumbering::set_table(dex::Method& method, Bytes item, bool is_shared) {
  dex::Code code = *method.code;
  code.debug = item;
  code.debug_shared = is_shared;
  code.debug_has_names = false;
  code.frames = {};
  method.code = arena_.make(code);
}

size_t ClassNumbering::parameter_count(const dex::Method& method) const {
  return setting_.symbols.proto(setting_.symbols.method(method.id).proto).parameters.size();
}

}  // namespace dexmill::passes::lines
