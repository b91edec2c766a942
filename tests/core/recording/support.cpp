#include "core/recording/support.h"

#include <fmt/ranges.h>

#include <ranges>

#include "core/base/watchdog.h"
#include "core/cells/shape.h"
#include "core/course/lesson.h"
#include "core/course/quotes.h"
#include "core/figures/cell_marks.h"
#include "core/figures/diagram.h"
#include "core/figures/stream_layout.h"
#include "core/narration/narration.h"
#include "core/replay/schedules.h"
#include "core/replay/stepping.h"
#include "core/replay/survey.h"
#include "core/session/cell_history.h"
#include "core/simulator/sites.h"
#include "core/speed/verdict.h"

namespace warpstep::testing {
namespace {

std::size_t digest(const Contents& contents) {
  std::string bytes;
  for (const auto& page : contents.pages) bytes.append(reinterpret_cast<const char*>(page->data()), page->size());
  if (contents.device_size > bytes.size()) {
    bytes.resize(contents.device_size);
    EXPECT_TRUE(contents.device_copy->read(0, {reinterpret_cast<std::uint8_t*>(bytes.data()), bytes.size()}));
  }
  bytes.append(contents.mask.bits.begin(), contents.mask.bits.end());
  return std::hash<std::string>()(bytes) + (contents.mask.rest_written ? 1 : 0);
}

std::string tour_of_memory(const recording::Recording& run, const Step& step, const Step& before) {
  std::string text;
  figures::Diagram diagram = figures::build_diagram(step, before);
  figures::lay_out(diagram, [](const figures::DiagramCard&) { return 100.0F; });
  for (const figures::DiagramCard& card : diagram.cards) {
    text += card.title + card.detail;
    for (const figures::DiagramRow& row : card.rows)
      text += fmt::format(" {}={}{}", row.name, row.text, row.is_changed);
  }
  for (const Region& region : step.regions) {
    text += fmt::format("\n{} {} {}", region.name, region.type->name, region.contents ? digest(*region.contents) : 0);
    if (!is_buffer(region)) continue;
    const Arrangement shown = arrange(region, guess_shape(step, region, run.steps));
    text += fmt::format(" {} by {}", shown.volume.columns.count, shown.volume.count());
    for (const Finding& finding : run.findings) text += figures::describe(figures::mark_cells(finding, region));
  }
  return text + "\n";
}

std::string tour_of_launch(const recording::Recording& run, const std::shared_ptr<const Program>& program,
                           const std::shared_ptr<const Launch>& launch, std::size_t step, const std::stop_token& stop) {
  const auto replay = std::make_shared<const replay::Replay>(launch, program);
  const replay::Regions regions(replay, run.steps, step);
  const replay::Survey survey = replay::survey(*replay, stop);
  std::string text =
      fmt::format("{} {} {} {}\n", launch->kernel, survey.totals, survey.outcome.printed, survey.from_gpu.size());
  for (const auto& [id, image] : survey.results) text += fmt::format("{} {}\n", regions.find(id)->name, digest(*image));
  for (const Region& region : regions.all())
    text += replay::cell_name(region, 0) + std::to_string(fields_of(region).size());

  replay::Blocks blocks(replay);
  replay::Seek seek{.number = 4};
  if (launch->run && !launch->run->races.empty() && launch->run->races[0].second.by.location.known()) {
    const ThreadAt& at = launch->run->races[0].second.by;
    seek.block = simulator::number_of(at.block, launch->shape.grid);
    seek.warp = simulator::number_of(at.thread, launch->shape.block) / simulator::warp_size;
  }
  const replay::WarpMoment moment = replay::find_moment(blocks, seek, stop);
  text += fmt::format("\n{} {} {}", moment.function, moment.line.file, moment.line.line);
  for (const replay::LaneValues& values : moment.values) text += fmt::format(" {}={}", values.name, values.bits[1]);
  if (!launch->run) return text;

  speed::Tally tally;
  tally.add(speed::count_traffic(*replay, stop), *launch, run.sources);
  text += fmt::format("\n{} {}", tally.lines.size(), speed::judge(tally, launch->shape).message);
  text += fmt::format("\n{}\n", replay::contrast(*replay, 1, stop).differs());
  for (const CapturedBuffer& buffer : launch->capture->buffers | std::views::take(1)) {
    const session::CellQuestion question{buffer.id, 0, 1, step, launch->number};
    for (const session::CellStory& story : session::CellHistory(program).tell(run.steps, question, stop)) {
      for (const session::CellEvent& event : story.events) text += fmt::format(" {}:{}", event.step, event.line.line);
    }
  }
  return text;
}

}  // namespace

std::string tour_of_steps(const recording::Recording& run) {
  const DeviceInfo device = run.device.value_or(DeviceInfo());
  std::vector<const course::Note*> notes(run.steps.size());
  if (run.lesson) notes = course::place_notes(run.lesson->variants[0], run.sources, run.steps);
  std::string text = device.name;
  for (std::size_t i = 0; i < run.steps.size(); ++i) {
    const Step& step = *run.steps[i];
    const auto past = std::span(run.steps).first(i + 1);
    const narration::Narration told = narration::narrate({run.sources, past, device});
    text += fmt::format("{} {} {}\n{}", told.title, told.sentences, run.sources.line_text(step.next), step.output);
    text += tour_of_memory(run, step, *run.steps[i == 0 ? 0 : i - 1]);
    if (notes[i] != nullptr) text += course::fill_values(*notes[i], {run.sources, past, device}).text;
    for (const auto& launch : step.launches) {
      speed::Tally tally;
      if (launch->traffic) tally.add(*launch->traffic, *launch, run.sources);
      text += speed::judge(tally, launch->shape).message;
    }
  }
  for (const Finding& finding : run.findings) {
    text += fmt::format("{} {} {} {} {}\n", finding.kind, name_of(finding.severity), finding.message, finding.fix,
                        run.steps[finding.step]->function);
    for (const Related& related : finding.related) text += run.sources.name_of(related.location) + related.note;
  }
  const figures::StreamChart chart(run.sources, run.steps);
  for (figures::ItemId id = 0; id < chart.order.items.size(); ++id) {
    const narration::Narration told =
        narration::explain_item({run.sources, run.steps, device}, chart.order, id, chart.order.overlapping(id));
    text += fmt::format("{} {} {}\n", narration::item_label(chart.order, chart.order.items[id]), told.title,
                        told.sentences);
  }
  return text;
}

std::string tour_of_launches(const recording::Recording& run, const std::stop_token& stop) {
  constexpr std::uint32_t most = 6;
  const auto program = std::make_shared<const Program>(Program{run.sources});
  std::string text;
  for (std::size_t step = 0; step < run.steps.size(); ++step) {
    for (const auto& launch : run.steps[step]->launches) {
      if (launch->capture && launch->number <= most) text += tour_of_launch(run, program, launch, step, stop);
    }
  }
  return text;
}

bool replays(const recording::Recording& run) {
  std::stop_source stop;
  const std::jthread watchdog = start_watchdog(1, [&] { stop.request_stop(); });
  try {
    return !tour_of_launches(run, stop.get_token()).empty();
  } catch (const std::exception&) {
    return false;
  }
}

std::vector<recording::Entry> unpack(std::string_view file) {
  std::vector<recording::Entry> entries;
  recording::Unpacker unpacker(file);
  while (auto entry = unpacker.next()) entries.push_back(*std::move(entry));
  return entries;
}

std::string pack(const std::vector<recording::Entry>& entries) {
  recording::Packer packer;
  for (const recording::Entry& entry : entries) packer.add(entry.table, entry.payload);
  return packer.finish();
}

}  // namespace warpstep::testing
