// Going to what the learner types.
#include "core/session/debug/finder.h"

#include <fmt/format.h>

#include <charconv>

#include "core/model/value.h"
#include "core/session/run_navigator.h"
#include "core/syntax/debug/step_scope.h"

namespace warpstep::session {
namespace {

using syntax::debug::Datum;
using Numbers = std::vector<std::uint64_t>;

constexpr const char* go_to_examples =
    "Type a line number, `thread 37`, `block (3,1)`, `launch 2` or an element such as `c[70]`.";

/// "block (3, 1) thread 5" as its words, each with the numbers after it. Empty when it has anything else.
std::optional<std::map<std::string, Numbers>> read_words(std::string_view text) {
  const auto is_letter = [](unsigned char sign) { return std::isalpha(sign) != 0; };
  std::map<std::string, Numbers> words;
  std::string word = "line";
  const char* const last = text.data() + text.size();
  for (const char* at = text.data(); at != last;) {
    if (std::uint64_t number = 0; std::isdigit(static_cast<unsigned char>(*at)) != 0) {
      const auto [end, error] = std::from_chars(at, last, number);
      words[word].push_back(error == std::errc() ? number : UINT64_MAX);
      at = end;
    } else if (is_letter(*at)) {
      for (word.clear(); at != last && is_letter(*at); ++at) word += static_cast<char>(std::tolower(*at));
      if (word == "of" || word == "in") continue;
      if (std::ranges::count(std::array{"line", "step", "launch", "block", "thread", "warp", "lane"}, word) == 0)
        return std::nullopt;
      words[word];
    } else if (std::string_view(" \t(),:").find(*at++) == std::string_view::npos) {
      return std::nullopt;
    }
  }
  return words;
}

/// One number counts with x running fastest. Empty when it is outside.
std::optional<std::uint64_t> number_within(const Numbers& index, Dim3 shape) {
  if (index.size() == 1) return index[0] < shape.count() ? std::optional(index[0]) : std::nullopt;
  const std::uint64_t z = index.size() > 2 ? index[2] : 0;
  if (index[0] >= shape.x || index[1] >= shape.y || z >= shape.z) return std::nullopt;
  return (z * shape.y + index[1]) * shape.x + index[0];
}

/// A launch's buffers and shared arrays by their names, and the numbers that the followed thread has.
class BufferScope : public syntax::debug::StepScope {
 public:
  BufferScope(const Step& step, const replay::Regions& regions, const OpenLaunch& open)
      : StepScope(step), regions_(regions), open_(open) {}

  std::optional<Datum> local(std::string_view name) override {
    const replay::WarpMoment* moment = open_.warp.moment();
    for (const replay::LaneValues& one :
         moment != nullptr ? std::span(moment->values) : std::span<const replay::LaneValues>()) {
      if (one.name == name && simulator::has_lane(one.known, open_.focus.lane()))
        return Datum{one.type, one.bits[open_.focus.lane()]};
    }
    for (const Region& region : regions_.all()) {
      if (region.name != name && regions_.host_name(region) != name) continue;
      if (region.is_variable) return Datum::at(*region.type, region.range.begin);
      return Datum{
          &pointers_.emplace_back(Type{TypeKind::pointer, region.type->name + "*", sizeof(Address), region.type}),
          region.range.begin};
    }
    return std::nullopt;
  }

 private:
  const replay::Regions& regions_;
  const OpenLaunch& open_;
  TypeStore pointers_;
};

}  // namespace

std::string Finder::go_to(std::string_view typed) {
  std::string_view file;
  if (const std::size_t colon = typed.rfind(':');
      colon != std::string_view::npos && typed.find('.') < colon && typed.find('[') == std::string_view::npos) {
    file = typed.substr(0, colon);
    typed.remove_prefix(colon + 1);
  }
  auto words = read_words(typed);
  if (!words) return file.empty() ? go_to_element(typed) : go_to_examples;
  if (words->empty()) return go_to_examples;
  for (const auto& [word, numbers] : *words) {
    const bool is_index = word == "block" || word == "thread";
    if (numbers.empty() || numbers.size() > (is_index ? 3 : 1))
      return fmt::format("`{}` takes {}.", word, is_index ? "a number, or an index such as `(3,1)`" : "one number");
  }
  if (words->contains("line")) return words->size() == 1 ? go_to_line(file, words->at("line")[0]) : go_to_examples;
  if (run_.step() == nullptr) return "The program has not started.";
  files_.set_editing(false);
  if (!words->contains("step"))
    return go_to_threads(
        {(*words)["launch"], (*words)["block"], (*words)["thread"], (*words)["warp"], (*words)["lane"]});
  const std::uint64_t step = words->at("step")[0];
  navigator_.is_inside() && navigator_.view() == KernelView::warp
      ? navigator_.launch()->warp.go(replay::Seek::By::step, step)
      : (navigator_.leave_launch(), run_.player.go_to({step}));
  return "";
}

std::string Finder::go_to_line(std::string_view file, std::uint64_t line) {
  const auto outside = [&](std::size_t count) { return fmt::format("The file has lines 1 to {}.", count); };
  if (files_.is_editing()) {
    OpenFiles::File& edited = *files_.files()[files_.shown()];
    editing::TextBuffer& buffer = edited.document.buffer();
    if (line - 1 >= buffer.line_count()) return outside(buffer.line_count());
    buffer.go_to_line(line - 1);
    edited.has_jumped = true;
    return "";
  }
  const std::vector<SourceFile>& all = run_.sources().files;
  const auto is_named = [&](const SourceFile& one) {
    return one.name == file || one.name.ends_with("/" + std::string(file));
  };
  const std::ptrdiff_t number =
      file.empty() ? navigator_.debugger.chosen_line().file : std::ranges::find_if(all, is_named) - all.begin();
  if (number >= std::ssize(all)) return fmt::format("The program has no file `{}`.", file);
  if (const std::size_t count = all[number].lines().size(); line - 1 >= count) return outside(count);
  show_line({static_cast<int>(number), static_cast<int>(line)});
  return "";
}

std::string Finder::go_to_threads(const Threads& wanted) {
  if (wanted.launch.empty() && navigator_.is_inside()) return focus_on(wanted);
  if (!wanted.launch.empty() && wanted.launch[0] - 1 >= UINT32_MAX) return "Launches are numbered from 1.";
  navigator_.enter_launch(wanted.launch.empty() ? 0 : wanted.launch[0]);
  wanted_ = wanted;
  return "";
}

void Finder::go_to_launch(const ListedLaunch& launch) {
  files_.set_editing(false);
  run_.player.go_to({launch.step});
  navigator_.enter_launch(launch.number);
}

bool Finder::update() {
  if (!wanted_ || navigator_.is_entering()) return false;
  const Threads wanted = *std::exchange(wanted_, std::nullopt);
  const bool is_open =
      navigator_.is_inside() && (wanted.launch.empty() || navigator_.launch()->launch->number == wanted.launch[0]);
  navigator_.debugger.complain(is_open ? focus_on(wanted)
                               : wanted.launch.empty()
                                   ? "The program launches no kernel."
                                   : fmt::format("The program has no launch {}.", wanted.launch[0]));
  return true;
}

std::string Finder::focus_on(const Threads& wanted) {
  if (wanted.block.empty() && wanted.thread.empty() && wanted.warp.empty() && wanted.lane.empty()) return "";
  OpenLaunch& open = *navigator_.launch();
  if (!open.can_step()) return "This launch did not run or was not kept, so it has no threads to show.";
  const auto [grid, block] = std::pair(open.launch->shape.grid, open.launch->shape.block);
  std::string shape = fmt::format("This launch has {} {} of {} threads, counted from 0.", format_shape(grid),
                                  grid.count() == 1 ? "block" : "blocks", format_shape(block));
  std::optional<std::uint64_t> in_grid = wanted.block.empty() ? open.focus.block : number_within(wanted.block, grid);
  std::optional<std::uint64_t> in_block =
      wanted.thread.empty() ? open.focus.thread : number_within(wanted.thread, block);
  // An index that no block has is one of the whole grid, as `blockIdx * blockDim + threadIdx` is.
  if (!in_block && wanted.block.empty()) {
    Numbers outer = wanted.thread;
    Numbers inner = wanted.thread;
    for (std::size_t i = 0; i < outer.size(); ++i) {
      const std::uint64_t extent = outer.size() == 1 ? block.count() : std::array{block.x, block.y, block.z}[i];
      outer[i] /= extent;
      inner[i] %= extent;
    }
    in_grid = number_within(outer, grid);
    in_block = number_within(inner, block);
  }
  if (!in_grid || !in_block) return shape;
  const std::uint64_t warp = wanted.warp.empty() ? *in_block / simulator::warp_size : wanted.warp[0];
  const std::uint64_t lane = !wanted.lane.empty()  ? wanted.lane[0]
                             : wanted.warp.empty() ? *in_block % simulator::warp_size
                                                   : 0;
  if (lane >= simulator::warp_size) return "A warp has lanes 0 to 31.";
  if (warp >= block.count() || warp * simulator::warp_size + lane >= block.count()) return shape;
  open.focus = {*in_grid, static_cast<std::uint32_t>(warp * simulator::warp_size + lane)};
  navigator_.show(KernelView::warp);
  return "";
}

std::string Finder::go_to_element(std::string_view expression) {
  if (run_.step() == nullptr) return "The program has not started.";
  const OpenLaunch* open = navigator_.is_inside() ? navigator_.launch().get() : nullptr;
  const auto regions = open != nullptr && open->can_step() ? answer_of(open->inspector->regions.ask({})) : nullptr;
  if (open != nullptr && !regions) return "This launch's memory cannot be shown.";
  Step in_launch;
  if (regions) in_launch.regions = (*regions)->all();
  const Step& step = regions ? in_launch : *run_.step();
  const replay::WarpMoment* moment = open != nullptr ? open->warp.moment() : nullptr;
  const SourceLocation line = open == nullptr ? (step.frames.empty() ? step.location : step.frames.back().location)
                              : moment != nullptr && moment->scope().known() ? moment->scope()
                                                                             : open->launch->definition;
  // Its address is enough, so an element that has no value yet can be gone to.
  syntax::debug::Formula formula(run_.sources(), expression, line);
  if (!formula.problem().empty()) return go_to_examples;
  const std::unique_ptr<syntax::debug::StepScope> scope = regions
                                                              ? std::make_unique<BufferScope>(step, **regions, *open)
                                                              : std::make_unique<syntax::debug::StepScope>(step);
  const Datum element = formula.locate(*scope);
  if (!element.is_known()) return element.why + ".";
  const Region* region = element.address ? step.region_at(*element.address) : nullptr;
  if (region == nullptr || (region->is_variable && region->type->kind != TypeKind::array) ||
      element.type->kind == TypeKind::array)
    return fmt::format("`{}` is not an element of an array. {}", expression, go_to_examples);
  const Type* cell = element.type;
  while (!cell->is_number() && !cell->members.empty()) cell = &cell->members[0].type->innermost();
  files_.set_editing(false);
  run_.selection.buffer = region->id;
  run_.selection.cell = {region->id, *element.address - region->range.begin, cell};
  if (open != nullptr && (region->space == Space::shared || navigator_.view() != KernelView::grid))
    navigator_.show(KernelView::warp);
  navigator_.ask_history(*run_.selection.cell, open != nullptr ? region : nullptr);
  return "";
}

}  // namespace warpstep::session
