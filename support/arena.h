#pragma once

#include <algorithm>
#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>
#include <type_traits>

namespace dexmill {

// Memory that is released all at once, without running destructors. One thread at a time.
class Arena {
 public:
  template <class T>
  std::span<T> array(size_t count) {
    T* items = allocate<T>(count);
    std::uninitialized_default_construct_n(items, count);
    return {items, count};
  }

  template <class Range>
  auto copy(const Range& range) {
    using T = std::remove_cv_t<typename Range::value_type>;
    T* items = allocate<T>(range.size());
    std::uninitialized_copy(range.begin(), range.end(), items);
    return std::span<T>(items, range.size());
  }

  std::string_view copy_text(std::string_view text) { return {copy(text).data(), text.size()}; }

  template <class T>
  T* make(const T& value) {
    return std::construct_at(allocate<T>(1), value);
  }

 private:
  template <class T>
  T* allocate(size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    if (count == 0) return nullptr;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
    return static_cast<T*>(memory_.allocate(count * sizeof(T), alignof(T)));
  }

  std::pmr::monotonic_buffer_resource memory_;
};

}  // namespace dexmill
