// One entry as a tree of named fields, which is stored as MessagePack. Both classes walk it with `enter` and `leave`.
// What is zero, false or empty is left out, and what is left out reads as that.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/model/contents.h"

namespace warpstep::recording {

class TreeWriter {
 public:
  TreeWriter();
  ~TreeWriter();
  TreeWriter(const TreeWriter&) = delete;
  TreeWriter& operator=(const TreeWriter&) = delete;

  /// A field; or with null, the list's next item.
  void enter(const char* name);
  void leave();
  void put(bool flag);
  void put(std::int64_t number);
  void put(std::uint64_t number);
  void put(std::string_view text);

  Bytes encode() const;

 private:
  struct Open;
  std::vector<Open> path_;
};

/// Everything throws Refusal, naming the field, when the tree holds something else than is asked for.
class TreeReader {
 public:
  /// `name` is the entry's, for messages.
  TreeReader(std::span<const std::uint8_t> bytes, const char* name);
  ~TreeReader();
  TreeReader(const TreeReader&) = delete;
  TreeReader& operator=(const TreeReader&) = delete;

  std::uint64_t nodes() const { return nodes_; }

  void enter(const char* name);
  /// The index is below `length()`.
  void enter_item(std::size_t index);
  void leave() { path_.pop_back(); }
  std::size_t length() const;
  bool flag() const;
  std::int64_t signed_number() const;
  std::uint64_t number() const;
  std::string_view text() const;

  /// `problem` follows the field's name.
  [[noreturn]] void refuse(std::string_view problem) const;

 private:
  std::unique_ptr<nlohmann::json> root_;
  std::uint64_t nodes_ = 0;
  std::vector<std::pair<const char*, const nlohmann::json*>> path_;
};

}  // namespace warpstep::recording
