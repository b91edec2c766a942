#include "core/results/pairs.h"

#include <ranges>

#include "core/cells/shape.h"

namespace warpstep::results {
namespace {

constexpr std::size_t max_candidates = 256;

/// The numbers in its first page.
Series start_of(const Region& buffer) {
  const Field field = fields_of(buffer)[0];
  const Contents page{{buffer.contents->pages[0]}, nullptr, 0, buffer.contents->mask};
  const std::uint64_t count = page.host_size() / field.stride;
  return series_of(page, CellGrid::list(*field.type, count, field.stride, field.offset));
}

bool is_reference(const Region& buffer, const Origins& origins) {
  if (is_device_only(buffer.space) || origins.result_rank(buffer.id) != 0 || origins.is_input(buffer)) return false;
  // One that is only allocated or cleared is still waiting for its values.
  const Series start = start_of(buffer);
  const auto has_value = [&](std::uint64_t i) { return start.has(i) && start.at(i) != 0; };
  return std::ranges::any_of(std::views::iota(std::uint64_t{0}, start.count()), has_value);
}

bool are_alike(const Region& left, const Region& right) {
  const std::vector<Field> ours = fields_of(left);
  const std::vector<Field> theirs = fields_of(right);
  return cell_count(left) == cell_count(right) && ours[0].name == theirs[0].name &&
         (ours[0].type->kind == TypeKind::floating) == (theirs[0].type->kind == TypeKind::floating);
}

std::uint64_t differences_at_start(const Region& actual, const Region& expected) {
  Mismatches start{start_of(actual), start_of(expected)};
  start.compare(usual_tolerance(*start.actual.type, *start.expected.type));
  return start.wrong_count();
}

}  // namespace

std::vector<Candidate> candidates_in(std::span<const std::shared_ptr<const Step>> steps) {
  std::map<RegionId, Candidate> latest;
  for (std::size_t i = steps.size(); i-- > 0 && latest.size() < max_candidates;) {
    for (const Region& region : steps[i]->regions) {
      if (region.space == Space::parameter || latest.contains(region.id) || !is_buffer(region)) continue;
      if (!region.contents->pages.empty() && !fields_of(region).empty()) latest[region.id] = {region, i};
    }
  }
  const auto all = latest | std::views::values;
  return {all.begin(), all.end()};
}

Pair likely_pair(std::span<const Candidate> candidates, const Origins& origins) {
  std::vector<const Candidate*> results;
  std::vector<const Candidate*> references;
  for (const Candidate& one : candidates | std::views::reverse) {
    if (origins.result_rank(one.region.id) != 0) results.push_back(&one);
    if (is_reference(one.region, origins)) references.push_back(&one);
  }
  std::ranges::stable_sort(results, std::greater(),
                           [&](const Candidate* one) { return origins.result_rank(one->region.id); });
  for (const Candidate* result : results) {
    Pair best{result};
    std::uint64_t fewest = UINT64_MAX;
    for (const Candidate* reference : references) {
      if (!are_alike(result->region, reference->region)) continue;
      const std::uint64_t differences = differences_at_start(result->region, reference->region);
      if (differences < fewest) std::tie(fewest, best.expected) = std::pair(differences, reference);
    }
    if (best.expected != nullptr) return best;
  }
  return {results.empty() ? nullptr : results[0]};
}

}  // namespace warpstep::results
