// Errors as values, for bad input and failed I/O. Broken invariants are in check.h.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace dexmill {

// Failed jobs store these by number, so new kinds go at the end.
enum class ErrorKind : uint8_t {
  kBadInput,
  kTooLarge,
  kNotFound,
  kConflict,
  kIo,
  kCancelled,
  kInternal,
  kBusy,
  kUnavailable,  // For now: trying again later may work.
  kDenied,
  kOverBudget,
};

// The message says what went wrong, where, and what to do about it.
struct Error {
  ErrorKind kind = ErrorKind::kInternal;
  std::string message;

  template <class... Args>
  static Error of(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
    return {kind, fmt::format(format, std::forward<Args>(args)...)};
  }
  template <class... Args>
  static Error bad_input(fmt::format_string<Args...> format, Args&&... args) {
    return of(ErrorKind::kBadInput, format, std::forward<Args>(args)...);
  }
  template <class... Args>
  static Error io(fmt::format_string<Args...> format, Args&&... args) {
    return of(ErrorKind::kIo, format, std::forward<Args>(args)...);
  }
};

template <class T>
class [[nodiscard]] Result {
 public:
  Result() = default;
  Result(T value) : state_(std::move(value)) {}
  Result(Error error) : state_(std::move(error)) {}

  bool ok() const { return state_.index() == 0; }
  explicit operator bool() const { return ok(); }

  T& operator*() & { return std::get<0>(state_); }
  const T& operator*() const& { return std::get<0>(state_); }
  T&& operator*() && { return std::get<0>(std::move(state_)); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }

  const Error& error() const& { return std::get<1>(state_); }
  Error&& error() && { return std::get<1>(std::move(state_)); }

  // Puts the place, such as a file name, in front of the error's message.
  Result within(std::string_view place) && {
    if (Error* error = std::get_if<1>(&state_)) {
      error->message = fmt::format("{}: {}", place, error->message);
    }
    return std::move(*this);
  }

 private:
  std::variant<T, Error> state_;
};

// `return {};` is success.
using Status = Result<std::monostate>;

// Gives the Result of `work`, or an internal error if it throws.
template <class Work>
auto catching_exceptions(const Work& work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::exception& error) {
    return Error::of(ErrorKind::kInternal, "internal error: {}", error.what());
  }
}

}  // namespace dexmill

// Gives the value of a Result, or returns its error from the enclosing function.
#define TRY(...)                                        \
  ({                                                    \
    auto tried_ = (__VA_ARGS__);                        \
    if (!tried_.ok()) return std::move(tried_).error(); \
    *std::move(tried_);                                 \
  })
