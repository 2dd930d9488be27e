// Dense typed ids, and arrays indexed by them.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace dexmill {

// A 32-bit index that cannot be mixed up with one of another kind. The default is "none".
template <class Tag>
struct Id {
  static constexpr uint32_t kNone = UINT32_MAX;
  uint32_t index = kNone;

  constexpr Id() = default;
  constexpr explicit Id(size_t position) : index(static_cast<uint32_t>(position)) {}
  constexpr explicit operator bool() const { return index != kNone; }
  // NOLINTNEXTLINE(modernize-use-nullptr): the check mistakes the defaulted comparison.
  friend constexpr auto operator<=>(Id, Id) = default;
};

template <class Key, class T>
class IdVector : public std::vector<T> {
  using Base = std::vector<T>;

 public:
  using Base::Base;
  T& operator[](Key key) { return Base::operator[](key.index); }
  const T& operator[](Key key) const { return Base::operator[](key.index); }

  Key add(T value) {
    Base::push_back(std::move(value));
    return Key(Base::size() - 1);
  }
};

}  // namespace dexmill
