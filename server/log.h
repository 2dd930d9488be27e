// The server's log: one JSON object on each line.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string_view>
#include <type_traits>
#include <variant>

namespace dexmill::server {

// A handle, which is safe on any thread. A thread of its own does the writing, so a slow reader
// never holds up a request: lines are dropped and counted instead. The last copy writes the rest.
class Log {
 public:
  // A field whose text is empty is left out.
  struct Field {
    Field(std::string_view key, std::string_view text) : key(key), value(text) {}
    template <class Number>
    requires std::is_arithmetic_v<Number> Field(std::string_view key, Number number)
        : key(key), value(static_cast<double>(number)) {}

    std::string_view key;
    std::variant<std::string_view, double> value;
  };
  using Sink = std::function<void(std::string_view lines)>;

  Log() = default;  // Writes nothing.
  explicit Log(Sink sink);
  static Log to_standard_error();

  void write(std::string_view event, std::initializer_list<Field> fields) const;

 private:
  class Writer;
  std::shared_ptr<Writer> writer_;
};

}  // namespace dexmill::server
