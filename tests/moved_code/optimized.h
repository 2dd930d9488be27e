// A job's output, read back.
#pragma once

#include "formats/dex/instruction.h"
#include "formats/dex/lines.h"
#include "formats/mapping/java_names.h"
#include "formats/mapping/retrace.h"
#include "tests/fixtures/jobs.h"
#include "tests/fixtures/smali.h"

namespace dexmill::fixtures {

struct Optimized {
  Optimized(const std::string& smali, const api::JobOptions& options)
      : output(must(try_job(assemble_smali(smali), {.options = options}))),
        loaded(load_dex({output.bytes})) {}

  struct Place {
    std::string frame;  // As ART would print it.
    std::string named;  // The method or field.
  };

  // The method's instructions that name a member.
  std::vector<Place> places(const std::string& method) {
    const dex::Symbols& symbols = loaded.program.symbols;
    const dex::Method& found = loaded.find_method(method);
    const dex::MethodRef& name = symbols.method(found.id);
    const dex::Code& code = *found.code;
    std::vector<dex::LineEntry> lines;
    dex::decode_lines(code, lines);
    std::vector<Place> all;
    for (uint32_t pc = 0; pc < code.units.size(); pc += dex::length_at(code.units, pc)) {
      const dex::Instruction instruction = dex::decode(code, pc);
      const dex::RefKind kind = dex::info(instruction.opcode).ref;
      if (kind != dex::RefKind::kMethod && kind != dex::RefKind::kField) continue;
      all.push_back(
          {fmt::format("\tat {}.{}(SourceFile:{})\n",
                       mapping::java_type(symbols.descriptor(name.owner)), symbols.text(name.name),
                       code.debug.empty() ? pc : dex::line_at(lines, pc)),
           kind == dex::RefKind::kMethod ? symbols.spell(dex::MethodId(instruction.ref))
                                         : symbols.spell(dex::FieldId(instruction.ref))});
    }
    return all;
  }

  // The frames down to the first use of a member with `part` in its name, through any outline.
  std::string frames_at(const std::string& method, std::string_view part) {
    for (const Place& place : places(method)) {
      if (place.named.find(part) != std::string::npos) return place.frame;
      if (place.named.find("/Outline$") == std::string::npos) continue;
      const std::string inner = frames_at(place.named, part);
      if (!inner.empty()) return inner + place.frame;
    }
    return "";
  }

  std::string retraced(const std::string& trace) const {
    return must(mapping::retrace(must(mapping::Mapping::read(output.result.mapping)), trace));
  }

  Output output;
  LoadedProgram loaded;
};

}  // namespace dexmill::fixtures
