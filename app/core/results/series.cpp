#include "core/results/series.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/model/value.h"

namespace warpstep::results {

const Type* number_type(TypeKind kind, std::uint64_t size) {
  static const std::array<Type, 11> types = {{{TypeKind::floating, "float", 4},
                                              {TypeKind::floating, "double", 8},
                                              {TypeKind::signed_integer, "char", 1},
                                              {TypeKind::signed_integer, "short", 2},
                                              {TypeKind::signed_integer, "int", 4},
                                              {TypeKind::signed_integer, "long", 8},
                                              {TypeKind::unsigned_integer, "unsigned char", 1},
                                              {TypeKind::unsigned_integer, "unsigned short", 2},
                                              {TypeKind::unsigned_integer, "unsigned int", 4},
                                              {TypeKind::unsigned_integer, "unsigned long", 8},
                                              {TypeKind::boolean, "bool", 1}}};
  if (kind == TypeKind::character || kind == TypeKind::enumeration) kind = TypeKind::signed_integer;
  const auto found = std::ranges::find_if(types, [&](const Type& one) { return one.kind == kind && one.size == size; });
  return found == types.end() ? nullptr : &*found;
}

std::uint64_t Series::bits(std::uint64_t index) const {
  std::uint64_t raw = 0;
  std::memcpy(&raw, &bytes[index * type->size], type->size);
  return raw;
}

long double Series::at(std::uint64_t index) const {
  const std::uint64_t raw = bits(index);
  if (is_real()) return real_of(raw, type->size);
  return type->kind == TypeKind::signed_integer ? static_cast<long double>(sign_extend(raw, type->size))
                                                : static_cast<long double>(raw);
}

void Series::set(std::uint64_t index, long double value) {
  if (index >= count() || index >= missing.size()) {
    missing.resize(count(), false);
    missing.resize(std::max(count(), index + 1), true);
    bytes.resize(missing.size() * type->size);
  }
  missing[index] = false;
  const std::uint64_t raw = !is_real()        ? (value < 0 ? static_cast<std::int64_t>(value)  //
                                                           : static_cast<std::uint64_t>(value))
                            : type->size == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                                              : std::bit_cast<std::uint64_t>(static_cast<double>(value));
  std::memcpy(&bytes[index * type->size], &raw, type->size);
}

std::string Series::text(std::uint64_t index, long double other) const {
  if (!has(index)) return "no value";
  const long double gap = std::abs(at(index) - other);
  const long double size = std::abs(at(index));
  const int most = type->size == 4 ? 9 : 17;
  const int needed = gap > 0 && gap < size ? static_cast<int>(std::log10(size / gap)) + 3 : 0;
  return format_number(*type, bits(index), std::clamp(needed, 6, most));
}

std::uint64_t element_offset(const CellGrid& grid, std::uint64_t index) {
  return grid.offset_of(index / grid.channels.count, index % grid.channels.count);
}

Series series_of(const Contents& contents, const CellGrid& grid) {
  const bool is_narrow = grid.narrow != NarrowFloat::none;
  const Type* type = number_type(grid.kind, is_narrow ? sizeof(float) : grid.size);
  Bytes all(contents.recorded_size());
  if (type == nullptr || !contents.fetch(0, all)) return {};
  const std::uint64_t cells = grid.within(all.size()).count();
  const std::uint64_t channels = grid.channels.count;
  Series series{type, Bytes(cells * channels * type->size), std::vector<bool>(cells * channels)};
  for (std::uint64_t i = 0; i < cells * channels; ++i) {
    const std::uint64_t offset = element_offset(grid, i);
    std::memcpy(&series.bytes[i * type->size], &all[offset], grid.size);
    if (is_narrow) series.set(i, widen(grid.narrow, series.bits(i)));
    series.missing[i] = !contents.mask.written(offset);
  }
  return series;
}

Series series_of(const Contents& contents, const Type& number) {
  return series_of(contents, CellGrid::list(number, contents.recorded_size() / number.size, number.size));
}

bool Tolerance::accepts(long double actual, long double expected) const {
  if (!std::isfinite(actual) || !std::isfinite(expected))
    return actual == expected || (std::isnan(actual) && std::isnan(expected));
  return std::abs(actual - expected) <= absolute + relative * std::abs(expected);
}

Tolerance usual_tolerance(const Type& actual, const Type& expected) {
  const auto is_float = [](const Type& type) { return type.kind == TypeKind::floating && type.size == 4; };
  if (actual.kind != TypeKind::floating) return {};
  return is_float(actual) || is_float(expected) ? Tolerance{1e-5, 1e-4} : Tolerance{1e-12, 1e-9};
}

std::uint64_t Mismatches::compared_count() const {
  const auto end =
      expected.missing.begin() + static_cast<std::ptrdiff_t>(std::min(wrong.size(), expected.missing.size()));
  return wrong.size() - std::count(expected.missing.begin(), end, true);
}

void Mismatches::compare(const Tolerance& tolerance) {
  const Type* single = number_type(TypeKind::floating, 4);
  const bool is_rounded = actual.type == single || (expected.type == single && actual.is_real());
  wrong.assign(std::min(actual.count(), expected.count()), false);
  for (std::uint64_t i = 0; i < wrong.size(); ++i) {
    if (!expected.has(i)) continue;
    const long double ours = actual.at(i);
    const long double theirs = expected.at(i);
    const bool is_same = is_rounded && static_cast<float>(ours) == static_cast<float>(theirs) && std::isfinite(ours) &&
                         std::isfinite(theirs);
    wrong[i] = !actual.has(i) || !(is_same || tolerance.accepts(ours, theirs));
  }
}

}  // namespace warpstep::results
