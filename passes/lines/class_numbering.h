// Gives one class's methods their final lines, and writes what the mapping says of them.
#pragma once

#include "passes/line_tables.h"
#include "passes/lines/address_tables.h"
#include "passes/lines/entry_writer.h"
#include "passes/lines/input_sources.h"

namespace dexmill::passes::lines {

struct Setting {
  const dex::Symbols& symbols;
  const InputSources& sources;
  const ParsedClasses& classes;
  const AddressTables* address_tables;  // Null unless lines are renumbered.
  uint32_t min_sdk;
};

// One for each thread. A stack trace has no signature, so overloads are numbered together.
class ClassNumbering {
 public:
  ClassNumbering(const Setting& setting, Arena& arena)
      : setting_(setting), arena_(arena), entries_(setting.symbols, setting.classes) {}

  // Appends the class's members to `out`. Without renumbering those are only the additions to the
  // input's mapping.
  void number(const dex::Class& owner, const mapping::MappedClass* mapped, std::string& out);

 private:
  using Overloads = std::span<dex::Method* const>;

  bool may_renumber(Overloads methods, const mapping::NameLines& listed);
  void renumber(Overloads methods, std::string& out);
  void number_by_address(dex::Method& method, Bytes item, std::string& out);
  void number_in_sequence(dex::Method& method, std::string& out);
  void number_frames(Overloads methods, const mapping::NameLines& listed, std::string& out);
  void number_frames(dex::Method& method, std::string& out);
  uint32_t highest_input_line(dex::StringId name, const mapping::NameLines& listed);
  void read_positions(const dex::Code& code);
  void set_table(dex::Method& method, Bytes item, bool is_shared);
  size_t parameter_count(const dex::Method& method) const;

  const Setting& setting_;
  Arena& arena_;
  EntryWriter entries_;
  LineTables tables_;
  dex::TypeId owner_;
  std::vector<InputMethod> input_methods_;  // Empty until needed.
  std::vector<dex::Method*> methods_;
  uint32_t next_line_ = 0;
  std::vector<dex::LineEntry> positions_;  // The places that a trace could show.
  std::vector<Span> spans_;
  std::vector<uint32_t> frame_numbers_;
  Buffer item_;
};

}  // namespace dexmill::passes::lines
