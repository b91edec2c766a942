#include "core/model/value.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <charconv>
#include <cmath>

#include "core/model/narrow_float.h"

namespace warpstep {
namespace {

std::string format_float(double number, int digits) {
  if (std::isnan(number)) return "NaN";
  std::array<char, 40> text{};
  return {text.data(),
          std::to_chars(text.data(), text.data() + text.size(), number, std::chars_format::general, digits).ptr};
}

bool visit_pointers(const Value& value, const std::string& path, const PointerVisitor& visit, std::size_t& left) {
  if (value.type->is_pointer_like()) {
    if (left == 0) return false;
    --left;
    visit(value, path);
    return true;
  }
  if (!value.type->holds_pointers()) return true;
  for (std::uint64_t i = 0; value.type->kind == TypeKind::array && i < value.type->count; ++i) {
    if (!visit_pointers(value.element(i), path + "[" + std::to_string(i) + "]", visit, left)) return false;
  }
  return std::ranges::all_of(value.type->members, [&](const Member& member) {
    return visit_pointers(value.member(member), member_path(path, member.name), visit, left);
  });
}

}  // namespace

std::optional<std::uint64_t> Value::bits() const {
  if (!region->contents) return std::nullopt;
  return region->contents->read_bits(offset, type->is_pointer_like() ? sizeof(Address) : type->size);
}

std::optional<std::int64_t> Value::integer() const {
  const auto raw = bits();
  if (!raw || !type->is_number() || type->kind == TypeKind::floating) return std::nullopt;
  return type->kind == TypeKind::unsigned_integer ? static_cast<std::int64_t>(*raw) : sign_extend(*raw, type->size);
}

bool Value::never_set() const {
  if (!region->contents) return false;
  if (type->is_pointer_like()) return !region->contents->mask.written(offset) || is_fill_address(bits().value_or(0));
  // The mask of host memory goes by whole words, which a small local may share with a neighbour.
  if (region->space == Space::stack && type->kind == TypeKind::boolean) return bits() == (stack_fill & 0xFFU);
  return !region->contents->mask.written(offset) && !region->contents->mask.written(offset + type->size - 1);
}

bool Value::changed_since(const Step& before) const {
  const Region* earlier = before.find(region->id);
  if (earlier == nullptr) return !never_set();
  if (earlier->contents == region->contents) return false;
  const Value old{earlier, offset, type};
  return old.bits() != bits() || old.never_set() != never_set();
}

std::int64_t sign_extend(std::uint64_t bits, std::uint64_t size) {
  const std::uint64_t unused = 64 - 8 * std::clamp<std::uint64_t>(size, 1, 8);
  return static_cast<std::int64_t>(bits << unused) >> unused;
}

double real_of(std::uint64_t bits, std::uint64_t size) {
  return size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
}

std::string format_number(const Type& type, std::uint64_t bits, int digits) {
  // Five digits tell any two of them apart.
  if (const NarrowFloat format = narrow_float_of(type); format != NarrowFloat::none)
    return format_float(widen(format, bits), std::min(digits, 5));
  switch (type.kind) {
    case TypeKind::boolean: return bits != 0 ? "true" : "false";
    case TypeKind::unsigned_integer: return std::to_string(bits);
    case TypeKind::floating: return format_float(real_of(bits, type.size), digits);
    case TypeKind::character:
      if (bits < 128 && std::isprint(static_cast<int>(bits)) != 0) return {'\'', static_cast<char>(bits), '\''};
      break;
    case TypeKind::enumeration:
      for (const Enumerator& enumerator : type.enumerators) {
        if (enumerator.value == sign_extend(bits, type.size)) return enumerator.name;
      }
      break;
    default: break;
  }
  return std::to_string(sign_extend(bits, type.size));
}

std::string format_count(std::uint64_t count) {
  std::string text = std::to_string(count);
  for (auto at = static_cast<std::ptrdiff_t>(text.size()) - 3; at > 0; at -= 3) text.insert(at, ",");
  return text;
}

std::string format_bytes(std::uint64_t bytes) {
  if (bytes < 10240) return format_count(bytes) + (bytes == 1 ? " byte" : " bytes");
  auto amount = static_cast<double>(bytes);
  for (const char* unit : {" KiB", " MiB", " GiB", " TiB", " PiB"}) {
    amount /= 1024;
    if (amount < 1024) return format_float(amount, 4) + unit;
  }
  return format_float(amount / 1024, 4) + " EiB";
}

std::string format_address(Address address) {
  std::array<char, 16> text{};
  return "0x" + std::string(text.data(), std::to_chars(text.data(), text.data() + text.size(), address, 16).ptr);
}

std::string format_shape(Dim3 shape) {
  std::string text = std::to_string(shape.x);
  if (shape.y != 1 || shape.z != 1) text += " × " + std::to_string(shape.y);
  if (shape.z != 1) text += " × " + std::to_string(shape.z);
  return text;
}

Pointer classify(const Step& step, Address address) {
  if (address == 0) return {PointerState::null};
  if (is_fill_address(address)) return {PointerState::never_set, address};
  if (const Region* target = step.region_at(address)) {
    return {target->life == Life::freed ? PointerState::dangling : PointerState::valid, address, target};
  }
  return {step.dead_stack.contains(address) ? PointerState::dangling : PointerState::elsewhere, address};
}

Pointer follow(const Step& step, const Value& pointer) {
  const auto address = pointer.bits();
  if (!address) return {};
  return pointer.never_set() ? Pointer{PointerState::never_set, *address} : classify(step, *address);
}

std::string element_path(const Region& region, std::uint64_t index) {
  if (region.is_variable) return region.name;
  return region.count() == 1 ? "*" + region.name : region.name + "[" + std::to_string(index) + "]";
}

std::string member_path(const std::string& object_path, const std::string& member) {
  return object_path.starts_with('*') ? object_path.substr(1) + "->" + member : object_path + "." + member;
}

bool for_each_pointer(const Region& region, const PointerVisitor& visit, std::size_t limit) {
  if (!region.type->holds_pointers()) return true;
  for (std::uint64_t i = 0; i < region.count(); ++i) {
    if (!visit_pointers(Value::of(region, i), element_path(region, i), visit, limit)) return false;
  }
  return true;
}

}  // namespace warpstep
