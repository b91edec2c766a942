#include "model/shape.h"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "model/value.h"

namespace warpstep {
namespace {

constexpr std::uint64_t min_cells = 3;
constexpr std::uint64_t max_single_row = 12;

struct Factor {
  std::string name;
  std::uint64_t value = 0;
};

void collect_factors(const Value& value, const std::string& name, std::vector<Factor>& factors) {
  for (const Member& member : value.type->members) collect_factors(value.member(member), member.name, factors);
  const std::int64_t number =
      value.type->size >= 2 && value.type->kind != TypeKind::enumeration ? value.integer().value_or(0) : 0;
  if (number > 1 && !value.never_set()) factors.push_back({name, static_cast<std::uint64_t>(number)});
}

/// 2 for the usual names of a width, 0 for those of a height, and 1 for any other.
int width_likeness(std::string name) {
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
  if (has("col") || has("wid") || name == "w" || name == "nx") return 2;
  return has("row") || has("hei") || name == "h" || name == "ny" ? 0 : 1;
}

std::uint64_t columns_from_variables(const Step& step, std::uint64_t count) {
  std::vector<Factor> factors;
  for (const Region& region : step.regions) {
    if (region.count() == 1 && region.type->name != "dim3") collect_factors(Value::of(region), region.name, factors);
  }
  // A loop's counter passes through many values, so it is no evidence.
  std::erase_if(factors, [&](const Factor& factor) {
    return count % factor.value != 0 || factor.name == "i" || factor.name == "j" || factor.name == "k";
  });
  const Factor* best = nullptr;
  for (const Factor& factor : factors) {
    const bool has_partner = std::ranges::count(factors, count / factor.value, &Factor::value) != 0;
    const bool is_named_width = width_likeness(factor.name) == 2 && factor.value < count;
    // Of equals, the later one wins, as in `rows, n`.
    if ((has_partner || is_named_width) &&
        (best == nullptr || width_likeness(factor.name) >= width_likeness(best->name)))
      best = &factor;
  }
  return best == nullptr ? 0 : best->value;
}

}  // namespace

std::uint64_t cell_count(const Region& buffer) { return buffer.range.size / buffer.type->innermost().size; }

bool is_buffer(const Region& region) {
  const Type& element = region.type->innermost();
  const bool is_shown_as_text = element.kind == TypeKind::character && region.range.size <= 256;
  const bool is_untyped_object = &element == &byte_type() && region.range.size <= 256;
  return region.contents && element.is_number() && element.size > 0 && !is_shown_as_text && !is_untyped_object &&
         cell_count(region) >= min_cells;
}

ShapeGuess guess_shape(const Step& step, const Region& buffer) {
  const std::uint64_t count = cell_count(buffer);
  const Type* row = buffer.type;
  while (row->kind == TypeKind::array && row->target->kind == TypeKind::array) row = row->target;
  if (row->kind == TypeKind::array && row->count > 0 && row->count < count) return {row->count, true};
  if (const std::uint64_t columns = columns_from_variables(step, count)) return {columns, true};
  for (const auto& launch : step.in_flight) {
    const std::uint64_t across = std::uint64_t{launch->shape.grid.x} * launch->shape.block.x;
    const std::uint64_t down = std::uint64_t{launch->shape.grid.y} * launch->shape.block.y;
    if (down > 1 && across * down == count) return {across, true};
  }
  const auto side = static_cast<std::uint64_t>(std::llround(std::sqrt(count)));
  if (count <= max_single_row) return {count};
  if (side * side == count) return {side};
  // A long array is wrapped at a round number, so that an index is easy to read off.
  const std::uint64_t base = count % 10 == 0 ? 10 : 2;
  std::uint64_t columns = base;
  while (columns * base <= 3 * side) columns *= base;
  return {columns};
}

}  // namespace warpstep
