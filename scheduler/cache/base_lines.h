// Lines as the cache knows them: counted from the first line that their method had in the input, so
// that neither a method nor one that it has inlined depends on where it stands in its file.
#pragma once

#include "formats/dex/leb128.h"
#include "formats/dex/lines.h"
#include "scheduler/work_list.h"

namespace dexmill::scheduler {

class BaseLines {
 public:
  // Of the methods as they are before the first round.
  BaseLines(const dex::Symbols& symbols, const WorkList& work, bool weighs_frames)
      : lines_(symbols.method_count()), weighs_frames_(weighs_frames) {
    for (const MethodTask& task : work.methods) {
      lines_[task.method->input_id()] = dex::first_line(task.input->debug);
    }
  }

  uint32_t of(dex::MethodId input_id) const {
    return input_id.index < lines_.size() ? lines_[input_id] : 0;
  }
  // Whether a rewrite is judged by the size of a table with frames, where 0 stands for "no line".
  bool weighs_frames() const { return weighs_frames_; }

 private:
  IdVector<dex::MethodId, uint32_t> lines_;
  bool weighs_frames_;
};

// These are no places in a file, so they do not move: "no line" in either form, and frames.
inline bool is_fixed_line(uint32_t line) { return line == 0 || line >= dex::kFirstFrameLine; }

inline void append_line(Buffer& out, uint32_t line, uint32_t base) {
  out.push_back(is_fixed_line(line));
  dex::append_sleb(out, int32_t(is_fixed_line(line) ? line - dex::kFirstFrameLine : line - base));
}

inline uint32_t read_line(ByteReader& in, uint32_t base) {
  const uint32_t origin = in.u8() != 0 ? dex::kFirstFrameLine : base;
  return origin + uint32_t(dex::read_sleb(in));
}

}  // namespace dexmill::scheduler
