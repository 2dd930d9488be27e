// A linked program, and questions to it by name.
#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <stdexcept>
#include <string>

#include "passes/facts/fact_reader.h"
#include "passes/facts/program_facts.h"
#include "tests/fixtures/files.h"
#include "tests/fixtures/smali.h"

namespace dexmill::passes {

inline Buffer assemble_file(const std::string& name) {
  return fixtures::assemble_smali(as_text(fixtures::read_file(TEST_DATA "/" + name)));
}

// Each question links afresh, so a test may change `loaded` and `input` between questions. Answers
// are lists of the words that hold.
struct World {
  explicit World(std::vector<Buffer> files) : loaded(fixtures::load_dex(std::move(files))) {}
  explicit World(const std::string& smali) : World(std::vector<Buffer>{assemble_file(smali)}) {}

  dex::Symbols& symbols() { return loaded.program.symbols; }
  dex::TypeId type(std::string_view descriptor) { return symbols().intern_type(descriptor); }

  // Questions come from the first method of this name in this class, or else from no known class.
  World& from(std::string_view owner, std::string_view method = "", uint32_t file = 0) {
    asker = {std::string(owner), std::string(method), file};
    return *this;
  }

  FactReader& link() {
    reader.reset();
    facts.emplace(ProgramFacts::link(loaded.program, input));
    reader.emplace(*facts, true);
    reader->begin_method(asker.file, {}, {});
    if (asker.owner.empty()) return *reader;
    for (const dex::Class& owner : loaded.program.files[asker.file].classes) {
      if (symbols().descriptor(owner.type) != asker.owner) continue;
      reader->begin_method(asker.file, owner, {});
      for (const dex::Method& method : owner.methods) {
        if (symbols().text(symbols().method(method.id).name) != asker.method) continue;
        reader->begin_method(asker.file, owner, method);
        return *reader;
      }
      if (asker.method.empty()) return *reader;
    }
    throw std::runtime_error("there is no " + asker.owner + asker.method);
  }

  static std::string words(std::initializer_list<std::pair<bool, std::string>> candidates) {
    std::string text;
    for (const auto& [holds, word] : candidates)
      text += holds ? (text.empty() ? "" : " ") + word : "";
    return text;
  }
  static std::string word(ir::Answer answer) {
    return words({{answer == ir::Answer::kYes, "yes"},
                  {answer == ir::Answer::kNo, "no"},
                  {answer == ir::Answer::kUnknown, "unknown"}});
  }

  std::string subtype(std::string_view below, std::string_view above) {
    const dex::TypeId first = type(below), second = type(above);
    return word(link().is_subtype(first, second));
  }

  std::string interface(std::string_view descriptor) {
    const dex::TypeId id = type(descriptor);
    return word(link().is_interface(id));
  }

  std::string of_class(std::string_view descriptor) {
    const dex::TypeId id = type(descriptor);
    const ClassFacts found = link().class_facts(id);
    return words({{found.resolves, "resolves"},
                  {found.is_final, "final"},
                  {found.plainly_instantiable, "plain"}});
  }

  std::string field(std::string_view spelling) {
    const dex::FieldId id = symbols().intern_field(spelling);
    const FieldFacts found = link().field_facts(id);
    return words(
        {{found.resolves, "resolves"},
         {found.writable, "writable"},
         {found.is_static, "static"},
         {found.is_plain, "plain"},
         {found.is_fixed, "fixed"},
         {found.constant.has_value(), "=" + std::to_string(found.constant.value_or(0))},
         {bool(found.declaring_class),
          found.declaring_class ? std::string(symbols().descriptor(found.declaring_class)) : ""}});
  }

  std::string call(dex::Opcode invoke, std::string_view spelling) {
    const dex::MethodId id = symbols().intern_method(spelling);
    const CallFacts found = link().call_facts(invoke, id);
    return words({{found.no_side_effects, "pure"},
                  {found.cannot_throw, "safe"},
                  {found.same_result, "same"},
                  {!found.reads_heap, "heapless"},
                  {found.returns_non_null, "non-null"},
                  {found.returns_receiver, "receiver"},
                  {found.null_checked_argument >= 0,
                   "checks" + std::to_string(found.null_checked_argument)}});
  }
  std::string call_static(std::string_view method) {
    return call(dex::Opcode::kInvokeStatic, method);
  }
  std::string call_virtual(std::string_view method) {
    return call(dex::Opcode::kInvokeVirtual, method);
  }
  std::string call_direct(std::string_view method) {
    return call(dex::Opcode::kInvokeDirect, method);
  }

  std::string init(std::string_view descriptor) {
    const dex::TypeId id = type(descriptor);
    const InitFacts found = link().init_facts(id);
    return words({{found.runs_code, "runs"},
                  {found.has_effects, "effects"},
                  {bool(found.trigger), found.trigger ? symbols().spell(found.trigger) : ""}});
  }

  fixtures::LoadedProgram loaded;
  LinkInput input{.min_sdk = 21};
  struct {
    std::string owner;
    std::string method;
    uint32_t file = 0;
  } asker;
  std::optional<ProgramFacts> facts;
  std::optional<FactReader> reader;
};

}  // namespace dexmill::passes
