#include "core/session/run_navigator.h"

#include <algorithm>

#include "core/cells/shape.h"
#include "core/syntax/tokens.h"

namespace warpstep::session {

void RunNavigator::close_launch() {
  speed.rest();
  // A task that is reading a library's PTX takes a while to stop.
  if (launch_) run_.pool.dispose(std::move(launch_->inspector));
  launch_.reset();
}

void RunNavigator::open(const std::shared_ptr<const Launch>& launch, std::size_t step) {
  if (launch_ && launch_->launch == launch) return;
  close_launch();
  launch_ = std::make_shared<OpenLaunch>(launch, step);
  if (launch->capture)
    launch_->inspector = std::make_unique<Inspector>(run_.pool, run_.player.shared_state(), launch, step);
  speed.open(launch);
}

bool RunNavigator::open_number(std::uint32_t number) {
  const Steps& steps = run_.trace().steps;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const auto& launches = steps[i]->launches;
    const auto found = std::ranges::lower_bound(launches, number, {}, &Launch::number);
    if (found == launches.end() || (*found)->number != number) continue;
    open(*found, i);
    return true;
  }
  return false;
}

bool RunNavigator::open_current() {
  for (std::size_t i = run_.past().size(); i-- > 0;) {
    const Step& step = *run_.past()[i];
    if (step.kind == StepKind::kernel && !step.finished.empty() && i == run_.player.cursor())
      return open_number(step.finished.back()->number);
    if (step.launches.empty()) continue;
    const auto kept = std::find_if(step.launches.rbegin(), step.launches.rend(),
                                   [](const auto& launch) { return launch->capture != nullptr; });
    open(kept != step.launches.rend() ? *kept : step.launches.back(), i);
    return true;
  }
  return false;
}

void RunNavigator::seek_launch() {
  Player& player = run_.player;
  if (!wanted_launch_) return;
  // A launch that has been made opens even while the host runs on, unless it is the step's own that is wanted.
  const bool is_found = *wanted_launch_ != 0 ? (is_inside_ || !player.is_busy()) && open_number(*wanted_launch_)
                                             : !player.is_busy() && open_current();
  is_inside_ |= is_found;
  if (!is_found && player.is_busy()) return;
  if (!is_found && player.can_go_forward()) return player.go_to({.step = player.cursor() + 1, .needs_launch = true});
  wanted_launch_.reset();
  player.set_playing(false);
  history.close();
}

void RunNavigator::follow_jump(const Jump& jump, KernelView view) {
  is_inside_ = jump.launch != nullptr;
  if (!is_inside_) return run_.player.go_to({history_step_ = jump.step});
  open(jump.launch, jump.step);
  launch_->focus = {jump.seek.block, jump.seek.warp * simulator::warp_size + jump.lane};
  launch_->warp.go_to(jump.seek);
  history.close();
  show(view);
}

void RunNavigator::arrive(std::uint32_t launch, KernelView view) {
  is_inside_ = false;
  is_arriving_ = true;
  wanted_launch_ = launch != 0 ? std::optional(launch) : std::nullopt;
  show(view);
}

void RunNavigator::toggle_launch() {
  history.close();
  if (std::exchange(is_inside_, false)) return;
  program_.files.set_editing(false);
  enter_launch(0);
  if (notes.note() != nullptr && kernel_view_named(notes.note()->view)) open_view_of_note();
}

void RunNavigator::open_view_of_note() {
  viewed_step_ = run_.player.cursor();
  const std::optional<KernelView> view = kernel_view_named(notes.note()->view);
  if (!view) return void(run_.shows_streams = !run_.shows_streams);
  enter_launch(0);
  show(*view);
  is_guided_ = true;
}

void RunNavigator::show(KernelView view) {
  if (std::exchange(view_, view) != view) rest();
  if (view != KernelView::grid && view != KernelView::warp) history.close();
}

void RunNavigator::rest() {
  speed.rest();
  if (launch_) launch_->rest();
}

void RunNavigator::ask_history(const figures::CellRef& cell, const Region* in_launch) {
  CellQuestion question{cell.region, cell.offset, cell.type->size, run_.player.cursor()};
  if (in_launch == nullptr) {
    history_step_ = question.step;
  } else {
    question.step = launch_->step;
    question.last_launch = launch_->launch->number;
  }
  if (in_launch != nullptr && in_launch->space == Space::shared) {
    question.block = launch_->focus.block;
    if (const replay::WarpMoment* moment = launch_->warp.moment()) question.until = moment->block_accesses;
  }
  history.open(run_.player.shared_state(), question, *cell.type);
}

bool RunNavigator::go_on() {
  if (run_.step() == nullptr || run_.player.is_busy()) return true;
  const course::Note* note = notes.note();
  if (run_.is_presenting && notes.is_asking()) {
    notes.reveal();
  } else if (run_.is_presenting && note != nullptr && !note->view.empty() && viewed_step_ != run_.player.cursor()) {
    open_view_of_note();
  } else {
    run_.shows_streams &= !run_.is_presenting;
    is_inside_ = false;
    if (!run_.player.can_go_forward()) return false;
    run_.variant == nullptr ? run_.player.forward() : notes.go_to_next_note();
  }
  return true;
}

bool RunNavigator::go_back() {
  if (std::exchange(is_inside_, false)) return true;
  if (run_.player.cursor() == 0) return false;
  run_.variant != nullptr ? notes.go_to_previous_note() : run_.player.back();
  return true;
}

Enlarged RunNavigator::enlarged_panel() const {
  if (program_.files.is_editing()) return Enlarged::source;
  if (enlarged != Enlarged::automatic) return enlarged;
  const Step* step = run_.step();
  if (step == nullptr || step->kind == StepKind::start) return Enlarged::source;
  const course::Note* note = notes.note();
  // A buffer that was only just allocated has nothing to predict from.
  const bool has_allocated = std::ranges::count(step->calls, CallKind::allocate, &Call::kind) != 0;
  if (note != nullptr && note->question && (note->buffer.empty() || has_allocated)) return Enlarged::source;
  if (note != nullptr && !note->buffer.empty()) return Enlarged::buffers;
  if (step->kind == StepKind::exit) return run_.trace().findings.empty() ? Enlarged::output : Enlarged::source;
  const auto is_filled = [&](const Region& region) {
    const Region* earlier = run_.before().find(region.id);
    return is_buffer(region) && earlier != nullptr && earlier->contents != region.contents;
  };
  if (std::ranges::any_of(step->regions, is_filled)) return Enlarged::buffers;
  if (!step->output.empty()) return Enlarged::output;
  return step->launches.empty() && step->kind != StepKind::kernel ? Enlarged::memory : Enlarged::source;
}

void RunNavigator::start_run() {
  if (!is_arriving_) wanted_launch_.reset();
  jump_.reset();
  is_inside_ = returns_inside_ = false;
  run_.selection = {};
  run_.index = {};
  if (std::exchange(viewed_step_, std::nullopt) || run_.is_presenting) run_.shows_streams = false;
  seeks_fault_ = program_.is_case();
  close_launch();
  if (speed.is_timing()) speed.toggle_timing();
  history.close();
}

bool RunNavigator::update_debugging() {
  if (!run_.player.is_open()) return false;
  const std::vector<OpenFiles::File*>& files = program_.files.files();
  const std::filesystem::path& key =
      files.empty() ? run_.player.request().build.sources[0] : files[0]->document.place().file;
  if (run_.state().program) debugger.marks.follow(key, run_.state().program);
  const bool has_moved = debugger.update();
  const bool has_found = finder.update();
  return (!jump_ && keeper_.update(key)) || has_moved || has_found;
}

bool RunNavigator::update(std::chrono::steady_clock::time_point now) {
  const std::pair place(run_.player.run_number(), run_.step());
  if (place.first != shown_.first) start_run();
  is_arriving_ = false;
  const bool is_new_step = std::exchange(shown_, place) != place;
  run_.has_moved |= is_new_step;
  run_.index.extend(run_.trace().steps);
  program_.describe(run_);
  program_.files.follow();
  if (const State& state = run_.state(); std::exchange(read_, state.program) != state.program)
    run_.lacks_input =
        read_ && !state.is_recording && run_.player.input().empty() && syntax::reads_standard_input(read_->sources);
  notes.follow();
  run_.follow_pick(is_new_step);
  if (is_new_step && !is_inside_ && run_.player.cursor() != history_step_) history.close();

  const auto before = std::tuple(launch_, is_inside_, run_.player.is_busy());
  if (run_.step() != nullptr && !run_.player.is_busy() && std::exchange(seeks_fault_, false) &&
      !run_.trace().findings.empty())
    run_.pick(run_.trace().findings[0]);
  if (const auto wanted = std::exchange(jump_, std::nullopt)) follow_jump(wanted->first, wanted->second);
  seek_launch();
  const bool is_visiting = is_inside_ || returns_inside_;
  returns_inside_ = is_visiting && program_.files.is_editing();
  is_inside_ = is_visiting && !returns_inside_;
  is_guided_ &= is_inside_ || is_entering();
  history.update();
  if (is_inside_) launch_->warp.expressions = debugger.marks.watches();
  is_inside_ ? launch_->update(view_, now) : rest();
  const bool has_timed = is_inside_ && view_ == KernelView::speed && speed.update();
  return update_debugging() || has_timed || before != std::tuple(launch_, is_inside_, run_.player.is_busy());
}

}  // namespace warpstep::session
