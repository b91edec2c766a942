#include "ui/desk.h"

#include "course/diff.h"
#include "course/parameters.h"
#include "course/quotes.h"
#include "session/recorded.h"
#include "text/encoding.h"

#include "course/outline.h"

namespace warpstep::ui {
namespace {

namespace fs = std::filesystem;

session::Opening opening_of(const course::Variant& variant) { return {{{variant.source}}, variant.profile}; }

}  // namespace

std::string text_of(const fs::path& file) {
  try {
    return text::read(file);
  } catch (const UserError&) {
    return "";
  }
}

Desk::Desk(session::Player& player, session::Comparison& comparison, const fs::path& user_data,
           std::function<void()> on_change)
    : workbench(user_data, on_change),
      progress(user_data, player.installation().share("lessons"), std::move(on_change)),
      player_(player),
      comparison_(comparison) {}

void Desk::take(SharedLesson lesson, std::optional<std::size_t> variant, session::Opening opening) {
  if (lesson != lesson_) slid_.clear();
  if (lesson != lesson_ && lesson) lesson_text_ = text_of(lesson->file);
  lesson_ = std::move(lesson);
  variant_ = variant;
  opening_ = std::move(opening);
  comparison_.offer({});
  if (lesson_) workbench.take_lesson_file(progress.key_of(*lesson_), opening_.build.sources[0]);
  was_editing_ = false;
  run();
}

void Desk::open_files(session::Opening opening) {
  session::is_recording(opening.build) ? workbench.put_down() : workbench.take_own_files(opening.build.sources);
  take(nullptr, std::nullopt, std::move(opening));
}

void Desk::open_scratch() { take(nullptr, std::nullopt, {{{workbench.take_scratch()}}}); }

void Desk::open_program(SharedLesson lesson, std::size_t variant, std::optional<session::Opening> opening) {
  if (!opening) opening = opening_of(lesson->variants[variant]);
  opening->counts_traffic = course::quotes_traffic(lesson->variants[variant]);
  take(std::move(lesson), variant, *std::move(opening));
  for (const course::Variant& other : lesson_->variants) {
    if (&other != &lesson_->variants[variant]) comparison_.add({other.label, opening_of(other)});
  }
}

void Desk::open_exercise(SharedLesson lesson) {
  session::Opening opening{{{lesson->exercise->starter}}};
  take(std::move(lesson), std::nullopt, std::move(opening));
  workbench.set_editing(true);
  progress.set_bookmark(*lesson_, "", 0);
}

void Desk::open_case(const course::ChosenCase& chosen) {
  const auto& [trial, index, failure] = chosen;
  const BuildRequest build = trial.build_in(folder_.emplace().path());
  workbench.set_editing(was_editing_ = false);
  case_failure_ = failure;
  player_.open({.build = build, .arguments = trial.cases[index], .runs_backwards = course::runs_backwards(index)});
  player_.go_to({.line = SourceLocation{0, trial.waiting_line}});
}

const course::Variant* Desk::prose() const {
  if (variant_) return &lesson_->variants[*variant_];
  const SharedLesson& recorded = player_.state().lesson;
  return recorded ? recorded->variants.data() : nullptr;
}

void Desk::apply_sliders(session::Opening& opening) {
  std::string text = text_;
  for (const course::Parameter& parameter : lesson_->parameters) {
    const std::optional<std::int64_t> usual = course::parameter_value(text_, parameter.name);
    if (!usual) continue;
    sliders_.push_back({&parameter, slid_.contains(parameter.name) ? slid_.at(parameter.name) : *usual, *usual});
    if (sliders_.back().value != *usual) text = course::with_parameter(text, parameter.name, sliders_.back().value);
  }
  if (text == text_) return;
  is_changed_ = true;
  // The copy must still find the headers that lie beside its original.
  if (text.find("#include \"") != std::string::npos)
    opening.build.flags.push_back("-I" + fs::absolute(lesson_->file).parent_path().string());
  opening.build.sources[0] = folder_.emplace().path() / opening.build.sources[0].filename();
  write_file(opening.build.sources[0], text);
}

void Desk::run() {
  session::Opening opening = opening_;
  sliders_.clear();
  case_failure_.reset();
  wants_restart_ = false;
  if (!session::is_recording(opening.build)) {
    opening.build.sources[0] = workbench.save();
    text_ = text_of(opening.build.sources[0]);
    workbench.apply_input(opening);
  }
  is_changed_ = variant_ && workbench.is_changed();
  if (variant_) apply_sliders(opening);
  const std::string before = variant_ ? lesson_->variants[*variant_].before : "";
  first_change_ = before.empty()
                      ? 0
                      : course::first_change(text_of(lesson_->variants[lesson_->find_variant(before)].source), text_);
  player_.open(std::move(opening));
}

void Desk::slide(const Slider& slider, std::int64_t value) {
  if (value == slider.value) return;
  value == slider.usual ? void(slid_.erase(slider.parameter->name)) : void(slid_[slider.parameter->name] = value);
  has_slid_ = true;
}

void Desk::note_progress() {
  const std::pair now(player_.run_number(), player_.step());
  if (!variant_ || now.second == nullptr || std::exchange(noted_, now) == now) return;
  const std::string& id = lesson_->variants[*variant_].id;
  progress.set_bookmark(*lesson_, id, player_.cursor());
  if (!now.second->is_last() || now.second->kind == StepKind::stopped) return;
  progress.add(*lesson_, {.finished = {id}});
  // The home screen must know this also of a lesson that it does not list.
  if (!lesson_->exercise && course::standing_of(*lesson_, progress) == course::Standing::passed)
    progress.add(*lesson_, {.has_passed = true});
}

bool Desk::is_behind_editor() {
  const bool has_left = std::exchange(was_editing_, workbench.is_editing()) && !workbench.is_editing();
  return has_left && text_of(workbench.save()) != text_;
}

void Desk::update() {
  if (!player_.is_open()) return;
  if (player_.is_current()) note_progress();
  if (const bool is_asked = workbench.update();
      is_behind_editor() || is_asked || (workbench.is_editing() && !slid_.empty())) {
    slid_.clear();
    run();
  } else if (std::exchange(wants_restart_, false)) {
    is_case() && !workbench.is_editing() ? player_.restart() : run();
  } else if (std::exchange(has_slid_, false)) {
    // The same moment under the new value is what the learner wants to compare.
    const bool is_at_end = player_.step() != nullptr && player_.step()->is_last();
    const session::Goal place = player_.goal().value_or(session::Goal{is_at_end ? SIZE_MAX : player_.cursor()});
    run();
    player_.go_to(place);
  }
}

}  // namespace warpstep::ui
