#include "core/cells/counterpart.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "core/model/value.h"

namespace warpstep {
namespace {

/// The first step and the last at which a buffer held one version.
struct Version {
  std::size_t first = 0;
  std::size_t last = 0;
};

std::vector<Version> versions_of(const Steps& steps, RegionId buffer) {
  std::vector<Version> versions;
  const Contents* held = nullptr;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Region* region = steps[i]->find(buffer);
    if (region == nullptr || !region->contents) continue;
    if (std::exchange(held, region->contents.get()) != region->contents.get()) versions.push_back({i, i});
    if (region->life != Life::freed) versions.back().last = i;
  }
  return versions;
}

std::size_t version_at(const std::vector<Version>& versions, std::size_t step) {
  return std::ranges::count_if(versions, [&](Version version) { return version.first <= step; });
}

/// Those that were refused count too.
std::size_t launches_ended(const Step& step) {
  return step.finished.size() + std::ranges::count_if(step.launches, [](const auto& launch) { return !launch->run; });
}

/// An allocation is named after a pointer to it, so it may have several names in its life. Each is kept by its last
/// part, since `grid.cells` and `grid->cells` are the same to a learner.
struct Named {
  std::set<std::string> names;
  std::set<std::string> stems;
  const Region* last = nullptr;
};

std::map<RegionId, Named> names_in(const Steps& steps) {
  std::map<RegionId, Named> all;
  for (const auto& step : steps) {
    for (const Region& region : step->regions) {
      if (!region.contents || region.space == Space::parameter || region.type->innermost().is_pointer_like()) continue;
      Named& named = all[region.id];
      if (!region.name.empty() && (named.last == nullptr || named.last->name != region.name)) {
        named.names.insert(region.name);
        named.stems.insert(region.name.substr(region.name.find_last_of(".>") + 1));
      }
      named.last = &region;
    }
  }
  return all;
}

/// Above zero when a name is shared. A whole name counts for most, then the side of the bus, then the size.
int likeness(const Named& ours, const Named& other) {
  const auto meet = [](const std::set<std::string>& left, const std::set<std::string>& right) {
    return std::ranges::any_of(left, [&](const std::string& name) { return right.contains(name); });
  };
  if (!meet(ours.stems, other.stems)) return 0;
  return (meet(ours.names, other.names) ? 8 : 1) +
         (is_host_only(ours.last->space) == is_host_only(other.last->space) ? 4 : 0) +
         (ours.last->range.size == other.last->range.size ? 2 : 0);
}

/// In the order in which they were made.
std::vector<RegionId> likest(const Named& buffer, const std::map<RegionId, Named>& all) {
  std::vector<RegionId> best;
  int most = 1;
  for (const auto& [id, named] : all) {
    const int score = likeness(buffer, named);
    if (score > most) best.clear();
    if (score >= most) best.push_back(id);
    most = std::max(most, score);
  }
  return best;
}

}  // namespace

Counterpart before_last_change(const Steps& steps, std::size_t cursor, RegionId buffer) {
  const Region* now = steps[cursor]->find(buffer);
  for (std::size_t i = cursor; now != nullptr && i-- > 0;) {
    const Region* earlier = steps[i]->find(buffer);
    if (earlier != nullptr && earlier->contents && earlier->contents != now->contents) return {earlier, i};
  }
  return {};
}

Counterpart in_other_run(const Steps& ours, std::size_t cursor, RegionId buffer, const Steps& theirs) {
  const std::map<RegionId, Named> our_names = names_in(ours);
  const auto named = our_names.find(buffer);
  if (named == our_names.end()) return {};
  const std::vector<RegionId> matches = likest(named->second, names_in(theirs));
  if (matches.empty()) return {};
  // Our second buffer of a name goes with their second.
  const std::vector<RegionId> namesakes = likest(named->second, our_names);
  const RegionId match =
      matches[std::min<std::size_t>(std::ranges::find(namesakes, buffer) - namesakes.begin(), matches.size() - 1)];

  const std::vector<Version> our_versions = versions_of(ours, buffer);
  const std::vector<Version> versions = versions_of(theirs, match);
  std::size_t version = version_at(our_versions, cursor);
  std::size_t launches = 0;
  for (std::size_t i = 0; i <= cursor; ++i) launches += launches_ended(*ours[i]);
  std::size_t launches_to_come = 0;
  for (std::size_t i = cursor + 1; i < ours.size(); ++i) launches_to_come += launches_ended(*ours[i]);
  // A buffer that a broken launch will fail to change is not yet at its end.
  const bool is_over = ours.back()->is_last() || named->second.last->life == Life::freed;
  if (is_over && version == our_versions.size() && launches_to_come == 0) version = versions.size();
  std::size_t step = 0;
  for (std::size_t ended = 0; step < theirs.size() && (ended += launches_ended(*theirs[step])) < launches;) ++step;
  version = std::clamp<std::size_t>(std::max(version, version_at(versions, step)), 1, versions.size());
  step = versions[version - 1].first;
  // A buffer is typed by the pointers to it, which its first step may not have.
  return {theirs[versions[version - 1].last]->find(match), step, version, versions.size()};
}

std::string mismatch(const Region& ours, const Region& theirs) {
  const Type& our_type = ours.type->innermost();
  const Type& type = theirs.type->innermost();
  const auto is_alike = [](const Field& left, const Field& right) {
    return left.name == right.name && left.offset == right.offset && left.type->kind == right.type->kind &&
           left.type->size == right.type->size && narrow_float_of(*left.type) == narrow_float_of(*right.type);
  };
  if (our_type.size != type.size || !std::ranges::equal(fields_of(ours), fields_of(theirs), is_alike)) {
    return type.name == our_type.name ? "`" + type.name + "` has other members"
                                      : "it holds `" + type.name + "`, not `" + our_type.name + "`";
  }
  if (ours.range.size == theirs.range.size) return "";
  if (ours.range.size / type.size == theirs.range.size / type.size)
    return "it has " + format_count(theirs.range.size) + " bytes, not " + format_count(ours.range.size);
  return "it has " + format_count(theirs.range.size / type.size) + " cells, not " +
         format_count(ours.range.size / type.size);
}

long double number_of(const CellGrid& grid, std::uint64_t bits) {
  if (grid.narrow != NarrowFloat::none) return widen(grid.narrow, bits);
  if (grid.kind == TypeKind::floating) return real_of(bits, grid.size);
  if (grid.kind == TypeKind::unsigned_integer) return static_cast<long double>(bits);
  return static_cast<long double>(sign_extend(bits, grid.size));
}

std::string format_difference(const CellGrid& grid, std::uint64_t ours, std::uint64_t theirs, int digits) {
  const long double left = number_of(grid, ours);
  const long double right = number_of(grid, theirs);
  if (left == right || (std::isnan(left) && std::isnan(right))) return "0";
  const long double gap = left - right;
  if (std::isnan(gap)) return "NaN";
  const std::string sign = gap > 0 ? "+" : "-";
  if (grid.kind != TypeKind::floating) return sign + std::to_string(static_cast<std::uint64_t>(std::abs(gap)));
  std::array<char, 48> text{};
  return sign + std::string(text.data(), std::to_chars(text.data(), text.data() + text.size(), std::abs(gap),
                                                       std::chars_format::general, digits)
                                             .ptr);
}

}  // namespace warpstep
