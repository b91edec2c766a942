// C++ types as the learner wrote them, taken from debug information.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

namespace warpstep {

enum class TypeKind : std::uint8_t {
  opaque,  ///< void, functions, and library classes whose insides would only distract.
  boolean,
  character,
  signed_integer,
  unsigned_integer,
  floating,
  enumeration,
  pointer,
  reference,
  array,
  record,
  container,  ///< A library class shown as the pointer that it owns: std::vector, std::string, a smart pointer.
};

struct Type;

struct Member {
  std::string name;
  const Type* type = nullptr;
  std::uint64_t offset = 0;
};

struct Enumerator {
  std::string name;
  std::int64_t value = 0;
};

struct Type {
  TypeKind kind = TypeKind::opaque;
  std::string name;
  std::uint64_t size = 0;
  const Type* target = nullptr;  ///< What a pointer, reference or container points at; an array's element.
  std::uint64_t count = 0;       ///< An array's length.
  std::vector<Member> members;   ///< Those of base classes come first.
  std::vector<Enumerator> enumerators;

  /// Whether the first eight bytes are an address.
  bool is_pointer_like() const {
    return kind == TypeKind::pointer || kind == TypeKind::reference || kind == TypeKind::container;
  }
  bool is_number() const { return kind >= TypeKind::boolean && kind <= TypeKind::enumeration; }
  bool holds_pointers() const {
    if (kind == TypeKind::array) return target->holds_pointers();
    return is_pointer_like() || std::ranges::any_of(members, &Type::holds_pointers, &Member::type);
  }
  /// The element of an array, through all its dimensions; any other type is its own.
  const Type& innermost() const { return kind == TypeKind::array ? target->innermost() : *this; }
};

/// Owns a program's types. It only grows, and a type never changes once a step refers to it, so one thread may add
/// types while another follows pointers to earlier ones.
using TypeStore = std::deque<Type>;

/// The element type of memory that no typed pointer has reached.
inline const Type& byte_type() {
  static const Type type{.kind = TypeKind::unsigned_integer, .name = "byte", .size = 1};
  return type;
}

/// Afterwards each type has the parts and the size that its kind calls for, members lie within their record, and none
/// holds itself or is so deep or so branched that walking it would take long. One that fails becomes opaque.
/// The types may refer only to each other and to `byte_type()`.
void repair_types(TypeStore& types);

}  // namespace warpstep
