// What the tests of the reader and of the writer share.
#pragma once

#include <gmock/gmock.h>
#include <libdeflate.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "formats/dex/assembler.h"
#include "formats/dex/layout.h"
#include "formats/dex/reader.h"
#include "formats/dex/writer.h"
#include "support/temporary_file.h"
#include "tests/fixtures/smali.h"

namespace dexmill::dex {

using fixtures::load_dex;
using fixtures::load_smali;
using fixtures::LoadedProgram;
using testing::ElementsAre;
using testing::HasSubstr;

inline std::string read_text(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

inline Buffer sample_dex() {
  return fixtures::assemble_smali(read_text(TEST_DATA "/sample.smali"), 28);
}

template <class T>
T record_at(const Buffer& file, size_t offset) {
  T record;
  std::memcpy(&record, &file.at(offset), sizeof(record));
  return record;
}

// Also repairs the checksum, as a tool that wrote a faulty file would have.
template <class T>
void overwrite(Buffer& file, size_t offset, const T& record) {
  std::memcpy(&file.at(offset), &record, sizeof(record));
  const uint32_t sum = libdeflate_adler32(1, &file[kChecksumStart], file.size() - kChecksumStart);
  std::memcpy(&file[offsetof(Header, checksum)], &sum, sizeof(sum));
}

inline std::vector<Buffer> write_all(const Program& program, uint32_t min_sdk = 21) {
  Result<WrittenProgram> written = write_program(program, min_sdk, serial_for);
  if (!written) throw std::runtime_error(written.error().message);
  std::vector<Buffer> files;
  files.reserve(written->files.size());
  for (WrittenFile& file : written->files) files.push_back(std::move(file.bytes));
  return files;
}

inline LoadedProgram rewritten(const Program& program, uint32_t min_sdk = 21) {
  return load_dex(write_all(program, min_sdk));
}

// Runs a tool with the file's path as its last argument.
inline std::string run_on(const Buffer& file, std::vector<std::string> command) {
  Result<TemporaryFile> saved = TemporaryFile::create(std::filesystem::temp_directory_path());
  EXPECT_TRUE(saved->append(file));
  command.push_back(saved->path());
  return fixtures::run_tool(command);
}

// dexdump runs ART's checks of a DEX file's structure.
inline void expect_art_accepts(const Buffer& file) {
  EXPECT_THAT(run_on(file, {"dexdump", "-c"}), HasSubstr("Checksum verified"));
}

inline std::vector<Instruction> instructions_of(const Code& code) {
  std::vector<Instruction> all;
  for (uint32_t pc = 0; pc < code.units.size(); pc += length_at(code.units, pc)) {
    all.push_back(decode(code, pc));
  }
  return all;
}

using Lines = std::vector<std::pair<uint32_t, uint32_t>>;  // Address and line.

inline Lines lines_of(const Code& code) {
  std::vector<LineEntry> entries;
  decode_lines(code, entries);
  Lines lines;
  for (const LineEntry& entry : entries) lines.emplace_back(entry.pc, entry.line);
  return lines;
}

}  // namespace dexmill::dex
