// How long it takes to enter a block and to ask who wrote a cell, from cold.
#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "benchmarks/benchmark.h"
#include "core/replay/stepping.h"
#include "core/replay/survey.h"
#include "core/session/cell_history.h"
#include "live/local/device_choice.h"
#include "live/local/run.h"
#include "live/toolchain/compiler.h"

namespace warpstep::benchmark {
namespace {

void measure_questions(std::string_view name, const std::filesystem::path& file) {
  constexpr int samples = 40;
  const auto report = [&](std::string_view what, int count, const std::function<void(int)>& work) {
    std::vector<double> times(count);
    for (int i = 0; i < count; ++i) times[i] = milliseconds_of([&] { work(i); });
    print_figure(fmt::format("{}: {}, worst", name, what), std::ranges::max(times), "ms", {},
                 fmt::format("median {:.1f} ms", median(times)));
  };
  const local::DeviceChoice device(local::DeviceRequest::automatic);
  const auto installation = toolchain::Installation::current();
  const auto program = std::make_shared<const Program>(toolchain::compile(file, installation));
  const session::Trace record = local::run_to_end(*program, device.record_options(installation, Profile::standard), 0);
  const auto made = std::ranges::find_if(record.steps, [](const auto& step) { return !step->launches.empty(); });
  const std::shared_ptr<const Launch> launch = made == record.steps.end() ? nullptr : (*made)->launches[0];
  if (!launch || !launch->capture || launch->run->written.empty())
    throw UserError(file.string() + " has no launch to open");

  std::mt19937_64 random(1);
  const std::uint64_t blocks = launch->shape.grid.count();
  // Each sample reads the PTX and copies the buffers afresh. The first is the last block, or the last cell.
  const auto open = [&] { return replay::Blocks(std::make_shared<const replay::Replay>(launch, program)); };
  for (const std::uint64_t step : {std::uint64_t{1}, UINT64_MAX}) {
    report(step == 1 ? "enter a block" : "enter a block at its end", samples, [&](int i) {
      replay::Blocks opened = open();
      find_moment(opened, {.block = i == 0 ? blocks - 1 : random() % blocks, .number = step}, {});
    });
  }
  const auto& buffers = launch->capture->buffers;
  const CapturedBuffer& output = *std::ranges::find(buffers, launch->run->written[0], &CapturedBuffer::id);
  const auto pick = [&](const CapturedBuffer& buffer, int i) {
    return 4 * (i == 0 ? buffer.range.size / 4 - 1 : random() % (buffer.range.size / 4));
  };
  report("who wrote a cell", samples, [&](int i) {
    const session::CellQuestion question{output.id, pick(output, i), 4,
                                         static_cast<std::size_t>(made - record.steps.begin()), launch->number};
    if (!session::CellHistory(program).tell(record.steps, question, {}).at(0).events.at(0).launch)
      throw UserError("no thread wrote a cell");
  });
  report("who used an input cell", samples, [&](int i) {
    replay::Blocks opened = open();
    threads_of(opened, {{buffers[0].range.begin + pick(buffers[0], i), 4}}, {});
  });
  report("the map of all threads", 3, [&](int) { replay::survey(replay::Replay(launch, program), {}); });
}

}  // namespace

void measure_inside() {
  measure_questions("add 1024x1024", data_file("cases/square-sum/fixed.cu"));
  measure_questions("matmul 256", data_file("programs/matmul.cu"));
}

}  // namespace warpstep::benchmark
