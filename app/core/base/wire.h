// Structs to bytes and back, for messages to the learner's process and for the compile cache. The layout follows the
// structs, so nothing that users keep may be written in it.
// A struct takes part through `void serialize(auto& io) { io(a, b); }`, or by being trivially copyable.
// One that has an enum or a bool needs the first way, which refuses a value that its type does not have.
#pragma once

#include <cstring>
#include <magic_enum/magic_enum.hpp>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "core/base/bytes.h"

namespace warpstep::wire {

/// The part of the format that reading and writing share. `Io` supplies `raw`, and `length` for sequences.
template <class Io>
class Codec {
 public:
  void operator()(auto&... fields) { (field(fields), ...); }

 private:
  Io& self() { return static_cast<Io&>(*this); }

  void field(bool& flag) {
    std::uint8_t byte = flag ? 1 : 0;
    self().raw(&byte, 1);
    flag = byte != 0;
  }
  void field(std::string& text) {
    text.resize(self().length(text.size()));
    self().raw(text.data(), text.size());
  }
  void field(Bytes& bytes) {
    bytes.resize(self().length(bytes.size()));
    self().raw(bytes.data(), bytes.size());
  }
  template <class T>
  void field(std::vector<T>& items) {
    // An item takes more room here than in a message, so none is made before its bytes have come.
    const std::uint64_t count = self().length(items.size());
    for (std::uint64_t i = 0; i < count && self().is_good(); ++i)
      field(i < items.size() ? items[i] : items.emplace_back());
  }
  template <class T>
  void field(std::optional<T>& item) {
    bool present = item.has_value();
    field(present);
    if (present) field(item ? *item : item.emplace());
  }
  template <class... T>
  void field(std::variant<T...>& choice) {
    auto index = static_cast<std::uint8_t>(choice.index());
    field(index);
    if (index >= sizeof...(T)) self().fail();
    std::uint8_t at = 0;
    ((at++ == index ? field(std::holds_alternative<T>(choice) ? std::get<T>(choice) : choice.template emplace<T>())
                    : void()),
     ...);
  }
  template <class T>
  void field(T& item) {
    if constexpr (requires { item.serialize(*this); }) {
      item.serialize(*this);
    } else if constexpr (!std::is_empty_v<T>) {
      static_assert(std::is_trivially_copyable_v<T>);
      self().raw(&item, sizeof item);
      if constexpr (std::is_enum_v<T>) {
        if (!magic_enum::enum_contains(item)) self().fail();
      }
    }
  }
};

class Writer : public Codec<Writer> {
 public:
  void raw(const void* data, std::size_t size) {
    const auto* first = static_cast<const std::uint8_t*>(data);
    bytes_.insert(bytes_.end(), first, first + size);
  }
  std::uint64_t length(std::uint64_t size) {
    raw(&size, sizeof size);
    return size;
  }
  void fail() {}
  static bool is_good() { return true; }
  Bytes take() { return std::move(bytes_); }

 private:
  Bytes bytes_;
};

/// Never reads past its input, and never makes a sequence longer than the input that is left.
class Reader : public Codec<Reader> {
 public:
  explicit Reader(std::span<const std::uint8_t> input) : input_(input) {}

  void raw(void* data, std::size_t size) {
    if (size > input_.size()) fail();
    if (failed_ || size == 0) return;
    std::memcpy(data, input_.data(), size);
    input_ = input_.subspan(size);
  }
  std::uint64_t length(std::uint64_t size) {
    raw(&size, sizeof size);
    if (size > input_.size()) fail();
    return failed_ ? 0 : size;
  }
  void fail() { failed_ = true; }
  bool is_good() const { return !failed_; }
  bool complete() const { return !failed_ && input_.empty(); }

 private:
  std::span<const std::uint8_t> input_;
  bool failed_ = false;
};

template <class T>
Bytes encode(T message) {
  Writer writer;
  writer(message);
  return writer.take();
}

/// Empty unless `input` is exactly one T.
template <class T>
std::optional<T> decode(std::span<const std::uint8_t> input) {
  T message{};
  Reader reader(input);
  reader(message);
  return reader.complete() ? std::optional<T>(std::move(message)) : std::nullopt;
}

}  // namespace warpstep::wire
