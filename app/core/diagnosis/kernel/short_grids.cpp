#include "core/diagnosis/kernel/short_grids.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/diagnosis/calls/sizes.h"
#include "core/diagnosis/kernel/index_typos.h"
#include "core/syntax/source_text.h"

namespace warpstep::diagnosis {
namespace {

struct Count {
  std::string name;
  std::uint64_t value = 0;
};

std::vector<Count> integer_arguments(const Launch& launch) {
  std::vector<Count> counts;
  for (const Argument& argument : launch.arguments) {
    if (argument.bytes.size() != 4 && argument.bytes.size() != 8) continue;
    counts.push_back({argument.name, Contents::from(argument.bytes).read_bits(0, argument.bytes.size()).value_or(0)});
  }
  return counts;
}

/// The number of blocks as it is written, and the definitions behind that.
std::vector<Written> grid_as_written(const Evidence& evidence, const Launch& launch) {
  const std::vector<std::string> configuration = call_arguments(evidence.sources, launch.location, "<<<");
  return configuration.empty() ? std::vector<Written>()
                               : with_definitions(evidence.sources, {configuration[0], launch.location});
}

bool has(const Written& part, std::string_view text) { return part.text.find(text) != std::string::npos; }

/// The division that gives the number of blocks, if it is a plain one.
std::optional<Written> rounding_down(const Evidence& evidence, const Launch& launch) {
  for (const Written& part : grid_as_written(evidence, launch)) {
    const bool is_real = has(part, ".0") || has(part, "float") || has(part, "double");
    if (has(part, "+") || has(part, "%") || (has(part, "ceil") && is_real)) return std::nullopt;
    if (!has(part, "/")) continue;
    // After a folded loop the variables have moved on.
    if (evidence.now().kind == StepKind::loop || !divides_exactly(evidence.sources, evidence.now(), part)) return part;
  }
  return std::nullopt;
}

/// Whether a flat launch was meant to do just so many: its grid is rounded up from a count a little short of the
/// buffer's, or a loop on the host goes on from there.
bool stops_on_purpose(const Evidence& evidence, const Launch& launch, std::uint64_t done, std::uint64_t count) {
  const auto rounds_up = [&](const Written& part) {
    return has(part, "/") && has(part, "+") && (has(part, "-") || has(part, std::to_string(launch.shape.block.x - 1)));
  };
  const auto goes_on = [&](const Written& start) {
    return evaluate(evidence.sources, evidence.now(), start) == static_cast<std::int64_t>(done);
  };
  return (count - done < launch.shape.block.x && std::ranges::any_of(grid_as_written(evidence, launch), rounds_up)) ||
         std::ranges::any_of(loop_starts_below(evidence.sources, launch.location), goes_on);
}

std::uint64_t element_size(const Region& block) { return std::max<std::uint64_t>(block.type->innermost().size, 1); }

/// "`n` is 1,000", when an argument says that there is more to do than the launch's threads did of `block`.
std::optional<std::string> larger_extent(const Launch& launch, const Region& block, std::uint64_t done) {
  const LaunchShape& shape = launch.shape;
  const std::uint64_t count = block.range.size / element_size(block);
  const std::uint64_t across = std::uint64_t{shape.grid.x} * shape.block.x;
  const std::uint64_t down = std::uint64_t{shape.grid.y} * shape.block.y;
  const std::vector<Count> counts = integer_arguments(launch);
  for (const Count& width : counts) {
    if (down == 1 && done == across && width.value > done && width.value <= count &&
        (width.value == count || width.value - done < shape.block.x)) {
      return fmt::format("`{}` is {}", width.name, format_count(width.value));
    }
    for (const Count& height : counts) {
      if (down == 1 || width.value > count || height.value > count || width.value * height.value != count ||
          done != std::min(across, width.value) * std::min(down, height.value)) {
        continue;
      }
      const Count& larger = across < width.value ? width : height;
      return fmt::format("`{}` is {}", larger.name, format_count(larger.value));
    }
  }
  return std::nullopt;
}

/// Whether the launch filled a buffer with about one element from each thread. It then read all that it needed.
bool fills_an_output(const Step& step, const Launch& launch) {
  return std::ranges::any_of(launch.run->coverage, [&](const Coverage& used) {
    const Region* block = step.find(used.region);
    return block != nullptr && used.bytes_written == block->range.size &&
           2 * (block->range.size / element_size(*block)) > launch.shape.grid.count() * launch.shape.block.count();
  });
}

std::optional<Finding> suspect(const Evidence& evidence, const Launch& launch, const Coverage& coverage,
                               const Region& block) {
  const LaunchShape& shape = launch.shape;
  const std::uint64_t size = element_size(block);
  const std::uint64_t threads = shape.grid.count() * shape.block.count();
  const std::uint64_t count = block.range.size / size;
  const bool writes = coverage.bytes_written != 0;
  const std::uint64_t done = (writes ? coverage.bytes_written : coverage.bytes) / size;
  if (done >= count || done > threads || block.is_variable) return std::nullopt;
  const bool has_enough_threads = writes && threads >= count && launch.run->races.empty();
  const bool is_misplaced = has_enough_threads && find_index_typo(evidence, launch);
  if (coverage.first_gap == 0 && !is_misplaced) return std::nullopt;
  auto extent = larger_extent(launch, block, done);
  const bool is_flat = shape.grid.count() == shape.grid.x && shape.block.count() == shape.block.x;
  const bool looks_rounded = done == threads && (!is_flat || count - done < shape.block.x);
  const auto division = extent || looks_rounded ? rounding_down(evidence, launch) : std::nullopt;
  // An argument may be a pitch, or the size of an input of which only some is needed.
  if (is_pitched(block) || (!writes && fills_an_output(evidence.now(), launch))) extent.reset();
  const bool repeats = launch.run->ignores_block && has_enough_threads && done == shape.block.count();
  if (!repeats && !is_misplaced &&
      ((!extent && !division) || (is_flat && stops_on_purpose(evidence, launch, done, count))))
    return std::nullopt;
  const std::string contrast =
      repeats || is_misplaced ? fmt::format("enough for the {} that {} holds. But", holding(block), block_name(block))
                              : fmt::format("one for each element, but {}. So",
                                            extent.value_or(block_name(block) + " holds " + holding(block)));
  Finding finding{
      .kind = "unprocessed-tail",
      .location = launch.location,
      .message = fmt::format("`{}` is launched with {} {} of {} threads, {} {} of {} {} never {}, starting at `{}`.",
                             launch.kernel, format_shape(shape.grid), shape.grid.count() == 1 ? "block" : "blocks",
                             format_shape(shape.block), contrast, counted(count - done, "element"), block_name(block),
                             count - done == 1 ? "is" : "are", writes ? "written" : "read",
                             element_path(block, coverage.first_gap / size)),
      .fix =
          "Round the number of blocks up, as in `(n + threads - 1) / threads`, and guard the kernel with `if (i < n)`.",
      .step = evidence.steps.size() - 1,
      .regions = {block.id},
      .cells = {{block.id, static_cast<std::int64_t>(coverage.first_gap),
                 is_flat ? block.range.size - coverage.first_gap : size}}};
  if (const auto typo = writes ? find_index_typo(evidence, launch) : std::nullopt) {
    finding.location = typo->place.location;
    finding.message += " " + typo->place.note + ".";
    finding.fix = typo->fix;
    if (finding.location != launch.location) finding.related.push_back({launch.location, "it is launched here"});
    return finding;
  }
  if (repeats) {
    finding.message += " The kernel never looks at `blockIdx`, so every block does the same ones.";
    finding.fix = "Find each thread's element with `blockIdx.x * blockDim.x + threadIdx.x`.";
    return finding;
  }
  constexpr const char* check_sides =
      "Check that x spans the columns and y the rows, in the grid and in the kernel alike.";
  if (is_flat && !division)
    finding.fix += " Or keep this grid, and let each thread loop: `i += gridDim.x * blockDim.x`.";
  if (!is_flat) finding.fix = division ? finding.fix + " " + check_sides : check_sides + (" " + finding.fix);
  if (division) finding.related.push_back({division->location, "this division of integers rounds down"});
  return finding;
}

}  // namespace

void Tails::examine(const Evidence& evidence, const Launch& launch) {
  if (!launch.run) return;
  const KernelRun& run = *launch.run;
  if (!run.unchecked.empty()) suspects_.clear();
  if (!run.unchecked.empty() || run.fault != 0 || !run.strays.empty() || !launch.definition.known()) return;
  const std::uint64_t threads = launch.shape.grid.count() * launch.shape.block.count();
  bool strides = false;
  for (const Coverage& used : run.coverage) {
    const auto earlier = suspects_.find(used.region);
    if (earlier != suspects_.end() && (used.bytes_written != 0 || earlier->second.coverage.bytes_written == 0) &&
        used.first_gap != earlier->second.coverage.first_gap) {
      suspects_.erase(earlier);
    }
    const Region* block = evidence.now().find(used.region);
    strides |= block != nullptr && used.bytes / element_size(*block) > threads + threads / 2;
  }
  // Where threads each take many elements of one buffer, one element each of another is a partial result.
  if (strides && launch.shape.grid.y * launch.shape.block.y == 1) return;
  std::vector<Coverage> written_first = run.coverage;
  std::ranges::stable_partition(written_first, [](const Coverage& used) { return used.bytes_written != 0; });
  for (const Coverage& used : written_first) {
    const Region* block = evidence.now().find(used.region);
    if (block == nullptr || (strides && used.bytes_written == 0)) continue;
    if (auto finding = suspect(evidence, launch, used, *block)) {
      suspects_.try_emplace(used.region, used, *std::move(finding));
      return;
    }
  }
}

std::optional<Finding> Tails::convict(RegionId region, AddressRange bytes) {
  const auto found = suspects_.find(region);
  if (found == suspects_.end() || bytes.end() <= found->second.coverage.first_gap) return std::nullopt;
  return std::move(suspects_.extract(found).mapped().finding);
}

std::vector<Finding> Tails::remaining() {
  std::vector<Finding> findings;
  for (auto& [region, suspect] : std::exchange(suspects_, {})) findings.push_back(std::move(suspect.finding));
  return findings;
}

}  // namespace warpstep::diagnosis
