// Why a launch never started.
#include <fmt/format.h>

#include <algorithm>

#include "core/diagnosis/causes.h"
#include "core/error_codes/error_codes.h"

namespace warpstep::diagnosis {
namespace {

/// The same threads in blocks that fit.
std::string suggest_shape(const LaunchShape& shape, std::uint64_t most) {
  Dim3 block = shape.block.z > 1 ? Dim3{8, 8, 8} : shape.block.y > 1 ? Dim3{32, 32} : Dim3{256};
  block = {std::min(block.x, shape.block.x), std::min(block.y, shape.block.y), std::min(block.z, shape.block.z)};
  while (block.count() > std::max<std::uint64_t>(most, 1)) {
    std::uint32_t& largest = block.x >= std::max(block.y, block.z) ? block.x : block.y >= block.z ? block.y : block.z;
    largest /= 2;
  }
  const auto blocks = [&](std::uint32_t Dim3::*axis) {
    const std::uint64_t threads = std::uint64_t{shape.grid.*axis} * shape.block.*axis;
    return static_cast<std::uint32_t>(std::min<std::uint64_t>((threads + block.*axis - 1) / block.*axis, UINT32_MAX));
  };
  return fmt::format(
      "Use smaller blocks and more of them: {} blocks of {} threads cover the same range. Find each thread's place "
      "from `blockIdx` and `threadIdx` together.",
      format_shape({blocks(&Dim3::x), blocks(&Dim3::y), blocks(&Dim3::z)}), format_shape(block));
}

void describe(const Launch& launch, const LimitCheck& limit, Finding& finding) {
  const std::string most = format_count(limit.most);
  finding.detail.clear();
  finding.numbers = sizes(limit.asked, limit.most);
  if (limit.is_zero()) {
    finding.message =
        fmt::format("`{}` is launched with {} = 0, and an empty launch is an error.", launch.kernel, limit.label);
    finding.advise(Advice::round_grid_up,
                   "Round the number of blocks up, as in `(n + threads - 1) / threads`, and skip the launch when there "
                   "is no work.");
  } else if (limit.kind == LimitKind::threads_per_block || limit.kind == LimitKind::launch_bound) {
    const Dim3 block = launch.shape.block;
    finding.message =
        fmt::format("`{}` is launched with {}{} threads in a block, but {} allows at most {}.", launch.kernel,
                    block.count() == block.x ? "" : format_shape(block) + " = ", format_count(limit.asked),
                    limit.kind == LimitKind::launch_bound ? "its `__launch_bounds__`" : "this device", most);
    finding.fix = suggest_shape(launch.shape, limit.most);
  } else {
    finding.message = fmt::format("`{}` is launched with {} = {}, but this device allows at most {}.", launch.kernel,
                                  limit.label, format_count(limit.asked), most);
    finding.fix = limit.kind == LimitKind::shared_memory
                      ? "Use less shared memory in each block. The launch's third argument is in bytes."
                      : "Put the long dimension in x, or let each thread do several elements in a loop.";
  }
}

}  // namespace

Finding explain_refused_launch(const Evidence& evidence, const Launch& launch) {
  Finding finding{.kind = FindingKind::invalid_launch,
                  .location = launch.location,
                  .message = fmt::format("The launch of `{}` was refused.", launch.kernel),
                  .detail = " " + error_codes::error_meaning(launch.status),
                  .fix = error_codes::error_code(launch.status).remedy};
  const std::vector<LimitCheck> limits = check_limits(launch.shape, evidence.device);
  // A zero says more than the product that it spoils.
  auto broken = std::find_if(limits.begin() + 1, limits.end(), std::mem_fn(&LimitCheck::is_zero));
  if (broken == limits.end()) broken = std::ranges::find_if(limits, &LimitCheck::broken);
  if (broken != limits.end()) describe(launch, *broken, finding);
  finding.detail += fmt::format(" The kernel never runs, and error {} waits to be collected.",
                                error_codes::error_label(launch.status));
  finding.fix += " Call `cudaGetLastError()` after each launch.";
  finding.numbers.status = launch.status;
  return finding;
}

}  // namespace warpstep::diagnosis
