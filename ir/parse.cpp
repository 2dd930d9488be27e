#include "ir/parse.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "formats/dex/descriptor.h"
#include "formats/dex/instruction.h"
#include "ir/copies.h"

namespace dexmill::ir {
namespace {

// Ids index arrays, so a slip of the finger must not ask for gigabytes.
constexpr uint32_t kMaxId = 1 << 22;
constexpr std::string_view kBlanks = " \t\r";

template <class T>
std::optional<T> to_number(std::string_view text, int base = 10) {
  T number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

// The words of one line, up to its comment.
class Words {
 public:
  explicit Words(std::string_view line = {}) : rest_(line) { take(); }

  std::string_view peek() const { return next_; }
  std::string_view take() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(kBlanks), rest_.size()));
    if (rest_.starts_with("//")) rest_ = {};
    const size_t quote_end = rest_.starts_with('"') ? rest_.find('"', 1) : 0;
    const std::string_view word = rest_.substr(0, rest_.find_first_of(kBlanks, quote_end));
    rest_.remove_prefix(word.size());
    return std::exchange(next_, word);
  }
  bool accept(std::string_view word) { return next_ == word && !take().empty(); }

 private:
  std::string_view rest_;
  std::string_view next_;
};

Error wanted(std::string_view what, std::string_view found) {
  if (found.empty()) return Error::bad_input("expected {} before the end of the line", what);
  return Error::bad_input("expected {}, not `{}`", what, found);
}

template <class IdType>
Result<IdType> to_id(std::string_view word, char letter, std::string_view what) {
  const auto number = word.starts_with(letter) ? to_number<uint32_t>(word.substr(1)) : std::nullopt;
  if (!number) return wanted(what, word);
  if (*number >= kMaxId) return Error::bad_input("{} is past the limit of {}", word, kMaxId);
  return IdType(*number);
}

Result<InstId> to_value(std::string_view word) {
  return to_id<InstId>(word, 'v', "a value such as v1");
}

Result<std::string> unquoted(std::string_view word) {
  if (word.size() < 2 || word.front() != '"' || word.back() != '"') {
    return wanted("a string in quotes", word);
  }
  std::string text;
  for (size_t at = 1; at + 1 < word.size(); ++at) {
    if (word[at] != '\\') {
      text += word[at];
      continue;
    }
    const std::optional<uint8_t> byte = to_number<uint8_t>(word.substr(at + 1, 2), 16);
    if (!byte) return wanted("two hexadecimal digits after a backslash", word);
    text += char(*byte);
    at += 2;
  }
  return text;
}

Result<Inst> to_operation(std::string_view mnemonic) {
  if (mnemonic == "param") return Inst{.op = Op::kParam};
  if (mnemonic == "phi") return Inst{.op = Op::kPhi, .kind = Kind::kNarrow};
  if (mnemonic == "init-class") return Inst{.op = Op::kInitClass, .opcode = Opcode::kSget};
  if (mnemonic == "switch") return Inst{.op = Op::kSwitch, .opcode = Opcode::kPackedSwitch};
  const auto* const found = std::ranges::find(dex::kOpcodes, mnemonic, &dex::OpcodeInfo::name);
  if (found == dex::kOpcodes.end()) return wanted("an instruction", mnemonic);
  const OpInfo& info = kOpInfo[found - dex::kOpcodes.begin()];
  if (info.op == Op::kRemoved) return wanted("an instruction", mnemonic);
  if (dex::info(info.plain).name != mnemonic) {
    return wanted(fmt::format("the plain form `{}`", dex::info(info.plain).name), mnemonic);
  }
  return Inst{.op = info.op, .opcode = info.plain, .kind = info.result};
}

class Parser {
 public:
  Parser(dex::Symbols& symbols, Arena& arena, Method& method)
      : symbols_(symbols), arena_(arena), method_(method) {}

  Status read(std::string_view text) {
    if (!next_line(text)) return Error::bad_input("there is no method");
    TRY(read_header());
    while (true) {
      if (!next_line(text)) return Error::bad_input("the method has no closing brace");
      if (words_.accept("}")) break;
      TRY(read_line());
      if (!words_.peek().empty()) return wanted("the end of the line", words_.peek());
    }
    if (!words_.peek().empty() || next_line(text)) return wanted("one method", words_.peek());
    if (labels_.empty() || labels_[0] != Method::kEntry) {
      return Error::bad_input("the first block must be b0");
    }
    return build();
  }

  uint32_t line = 0;

 private:
  struct Parsed {
    Inst inst;
    InstId id;
    std::vector<InstId> operands;
    std::vector<BlockId> sources;  // Of a phi's operands.
    uint32_t line = 0;
  };

  bool next_line(std::string_view& text) {
    while (!text.empty()) {
      ++line;
      words_ = Words(take_until(text, '\n'));
      if (!words_.peek().empty()) return true;
    }
    return false;
  }

  Status read_header() {
    if (!words_.accept("method")) return wanted("`method`", words_.peek());
    const uint32_t flags = words_.accept("static") ? uint32_t{dex::kAccStatic} : 0;
    const dex::MethodId id = symbols_.intern_method(words_.peek());
    if (!id) return wanted("a method such as Lp/A;.name:(I)V", words_.peek());
    words_.take();
    if (!words_.accept("{")) return wanted("`{`", words_.peek());
    if (!words_.peek().empty()) return wanted("the end of the line", words_.peek());
    method_.reset(symbols_, id, flags);
    return {};
  }

  Result<BlockId> to_block(std::string_view word) {
    const BlockId block = TRY(to_id<BlockId>(word, 'b', "a block such as b1"));
    while (method_.block_limit() <= block.index) method_.add_block(method_.block_limit());
    mentions_.emplace_back(block, line);
    return block;
  }

  Result<dex::TypeId> take_type() {
    const std::string_view word = words_.take();
    if (!dex::is_descriptor(word)) return wanted("a type such as Lp/A;", word);
    return symbols_.intern_type(word);
  }

  // Hexadecimal gives the bits, which is handy for floats.
  Result<int64_t> take_literal(Kind kind) {
    const std::string_view word = words_.take();
    const bool wide = kind == Kind::kWide;
    if (word.starts_with("#0x")) {
      const std::optional<uint64_t> bits = to_number<uint64_t>(word.substr(3), 16);
      if (bits && (wide || *bits <= UINT32_MAX)) return wide ? int64_t(*bits) : int32_t(*bits);
    } else if (word.starts_with('#')) {
      const std::optional<int64_t> number = to_number<int64_t>(word.substr(1));
      if (number && (wide || *number == int32_t(*number))) return *number;
    }
    return wanted(fmt::format("a number of {} bits such as #1", wide ? 64 : 32), word);
  }

  Result<uint32_t> take_index(size_t count, std::string_view what) {
    const int64_t index = TRY(take_literal(Kind::kNarrow));
    if (size_t(index) >= count) return Error::bad_input("there is no {} #{}", what, index);
    return uint32_t(index);
  }

  Status begin_block(std::string_view name) {
    const BlockId block = TRY(to_block(name));
    is_labelled_.resize(method_.block_limit());
    if (std::exchange(is_labelled_[block], 1) != 0) {
      return Error::bad_input("b{} is defined twice", block.index);
    }
    labels_.push_back(block);
    return {};
  }

  Kind parameter_kind(uint32_t index) const {
    return kind_of(symbols_.letter(method_.parameter_type(index)));
  }

  // A body that starts without a label is b0, with the parameters as v0, v1 and so on.
  Status imply_entry() {
    for (uint32_t index = 0; index < method_.parameter_count(); ++index) {
      const Inst param{
          .op = Op::kParam, .kind = parameter_kind(index), .block = Method::kEntry, .ref = index};
      parsed_.push_back({.inst = param, .id = InstId(index), .line = line});
    }
    return begin_block("b0");
  }

  Status read_line() {
    if (words_.peek().ends_with(':')) {
      const std::string_view label = words_.take();
      return begin_block(label.substr(0, label.size() - 1));
    }
    if (labels_.empty()) TRY(imply_entry());
    if (!words_.accept("catch")) return read_instruction();
    const dex::TypeId type = words_.accept("*") ? dex::TypeId() : TRY(take_type());
    const BlockId handler = TRY(to_block(words_.take()));
    method_[handler].is_handler = true;
    method_.add_catch(labels_.back(), handler, type);
    return {};
  }

  Status read_instruction() {
    Parsed parsed{.line = line};
    if (words_.peek().starts_with('v')) {
      parsed.id = TRY(to_value(words_.take()));
      if (!words_.accept("=")) return wanted("`=`", words_.peek());
    }
    Inst& inst = parsed.inst = TRY(to_operation(words_.take()));
    inst.block = labels_.back();
    while (words_.peek().starts_with(inst.op == Op::kPhi ? 'b' : 'v')) {
      std::string_view word = words_.take();
      if (inst.op == Op::kPhi) parsed.sources.push_back(TRY(to_block(take_until(word, ':'))));
      parsed.operands.push_back(TRY(to_value(word)));
    }
    inst.arg_count = parsed.operands.size();
    TRY(dex::info(inst.opcode).ref == dex::RefKind::kNone ? read_numbers(inst) : read_symbol(inst));
    if (inst.op >= Op::kGoto && inst.op <= Op::kSwitch) TRY(read_targets(inst));
    if (words_.peek().starts_with('@')) {
      const std::optional<uint32_t> source_line = to_number<uint32_t>(words_.peek().substr(1));
      if (!source_line) return wanted("a line such as @12", words_.peek());
      inst.line = *source_line;
      words_.take();
    }
    if (parsed.id && inst.kind == Kind::kVoid) {
      return Error::bad_input("v{} names an instruction that has no value", parsed.id.index);
    }
    parsed_.push_back(std::move(parsed));
    return {};
  }

  Status read_numbers(Inst& inst) {
    if (inst.op == Op::kParam) {
      inst.ref = TRY(take_index(method_.parameter_count(), "parameter"));
      inst.kind = parameter_kind(inst.ref);
    } else if (inst.op == Op::kConst || (inst.op == Op::kBinary && inst.arg_count == 1)) {
      inst.literal = TRY(take_literal(inst.kind));
    } else if (inst.op == Op::kFillArrayData) {
      const std::string_view word = words_.take();
      std::vector<uint16_t> units;
      for (std::string_view rest = word; !rest.empty();) {
        const std::optional<uint16_t> unit = to_number<uint16_t>(take_until(rest, ','), 16);
        if (!unit) return wanted("hexadecimal code units", word);
        units.push_back(*unit);
      }
      if (units.size() < 4 || units[0] != dex::kArrayPayload ||
          dex::payload_length(units.data()) != units.size()) {
        return wanted("a whole array payload", word);
      }
      inst.ref = method_.array_data.size();
      method_.array_data.push_back(arena_.copy(std::span<const uint16_t>(units)));
    }
    return {};
  }

  template <class IdType>
  Result<uint32_t> take_spelled(IdType id, std::string_view what) {
    if (!id) return wanted(what, words_.peek());
    words_.take();
    return id.index;
  }

  Result<uint32_t> take_ref(dex::RefKind kind) {
    const std::string_view word = words_.peek();
    switch (kind) {
      case dex::RefKind::kString: return symbols_.intern_string(TRY(unquoted(words_.take()))).index;
      case dex::RefKind::kType: return TRY(take_type()).index;
      case dex::RefKind::kProto:
        return take_spelled(symbols_.intern_proto(word), "a signature such as (I)V");
      case dex::RefKind::kField:
        return take_spelled(symbols_.intern_field(word), "a field such as Lp/A;.name:I");
      case dex::RefKind::kMethod:
        return take_spelled(symbols_.intern_method(word), "a method such as Lp/A;.name:(I)V");
      case dex::RefKind::kMethodHandle: return take_index(symbols_.count(kind), "method handle");
      default: return take_index(symbols_.count(kind), "call site");
    }
  }

  Status read_symbol(Inst& inst) {
    inst.ref = TRY(take_ref(dex::info(inst.opcode).ref));
    if (inst.opcode == Opcode::kInvokePolymorphic) {
      inst.literal = TRY(take_ref(dex::RefKind::kProto));
    }
    if (inst.op == Op::kInvoke) {
      inst.kind = kind_of(symbols_.letter(method_.call_proto(inst).result));
    } else if (inst.op == Op::kInitClass) {
      const Access access = access_of(symbols_.letter(symbols_.field(inst.field()).type));
      inst.opcode = Opcode::kSget + int(access);
      inst.kind = kind_of(access);
    }
    return {};
  }

  Status read_targets(const Inst& inst) {
    std::vector<Edge> taken;
    if (inst.op == Op::kIf) taken.push_back({TRY(to_block(words_.take()))});
    while (inst.op == Op::kSwitch && words_.peek() != "else") {
      const std::string_view word = words_.take();
      std::string_view target = word;
      const std::optional<int32_t> key = to_number<int32_t>(take_until(target, ':'));
      if (!key) return wanted("a case such as 5:b1, or `else`", word);
      taken.push_back({TRY(to_block(target)), *key});
    }
    if (inst.op != Op::kGoto && !words_.accept("else")) return wanted("`else`", words_.peek());
    method_.add_edge(inst.block, TRY(to_block(words_.take())));
    for (const Edge& edge : taken) method_.add_edge(inst.block, edge.target, edge.key);
    return {};
  }

  // A block's first phi decides the order of its predecessors, so that it prints as it was written.
  Status match_predecessors(Parsed& phi, bool is_first) {
    std::vector<BlockId>& preds = method_[phi.inst.block].preds;
    if (!std::ranges::is_permutation(preds, phi.sources)) {
      return Error::bad_input("the phi needs one operand for each predecessor of b{}",
                              phi.inst.block.index);
    }
    if (is_first) preds = phi.sources;
    const std::vector<InstId> written = phi.operands;
    for (size_t index = 0; index < preds.size(); ++index) {
      phi.operands[method_.pred_index(phi.inst.block, phi.sources[index])] = written[index];
    }
    phi.inst.ref = preds.size();
    return {};
  }

  Status build() {
    is_labelled_.resize(method_.block_limit());
    for (const auto& [block, mentioned_at] : mentions_) {
      line = mentioned_at;
      if (is_labelled_[block] == 0) return Error::bad_input("there is no block b{}", block.index);
    }
    IdVector<InstId, const Parsed*> by_id;
    for (const Parsed& parsed : parsed_) {
      if (!parsed.id) continue;
      line = parsed.line;
      by_id.resize(std::max<size_t>(by_id.size(), parsed.id.index + 1));
      if (std::exchange(by_id[parsed.id], &parsed) != nullptr) {
        return Error::bad_input("v{} is defined twice", parsed.id.index);
      }
    }
    const size_t named = by_id.size();
    BlockId ordered;
    for (Parsed& parsed : parsed_) {
      line = parsed.line;
      for (const InstId operand : parsed.operands) {
        if (operand.index >= named || by_id[operand] == nullptr) {
          return Error::bad_input("there is no value v{}", operand.index);
        }
      }
      if (parsed.inst.op == Op::kPhi) {
        TRY(match_predecessors(parsed,
                               std::exchange(ordered, parsed.inst.block) != parsed.inst.block));
      }
      if (!parsed.id) parsed.id = by_id.add(&parsed);
    }
    const Parsed gap;
    for (const Parsed* parsed : by_id) {
      const Parsed& each = parsed != nullptr ? *parsed : gap;
      method_.make(each.inst, each.operands);
    }
    for (const Parsed& parsed : parsed_) method_.append(parsed.inst.block, parsed.id);
    infer_phi_kinds(method_, labels_);
    return {};
  }

  dex::Symbols& symbols_;
  Arena& arena_;
  Method& method_;
  Words words_;
  std::vector<BlockId> labels_;
  IdVector<BlockId, uint8_t> is_labelled_;
  std::vector<std::pair<BlockId, uint32_t>> mentions_;  // With their lines.
  std::vector<Parsed> parsed_;
};

}  // namespace

Status parse_method(std::string_view text, dex::Symbols& symbols, Arena& arena, Method& method,
                    uint32_t first_line) {
  Parser parser(symbols, arena, method);
  parser.line = first_line - 1;
  Status parsed = parser.read(text);
  return std::move(parsed).within(fmt::format("line {}", std::max(parser.line, first_line)));
}

}  // namespace dexmill::ir
