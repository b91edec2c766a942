#include "core/session/open_program.h"

#include "core/course/diff.h"
#include "core/course/outline.h"
#include "core/course/quotes.h"
#include "core/harness/harness.h"
#include "core/session/recording_backend.h"
#include "core/text/encoding.h"

namespace warpstep::session {
namespace {

namespace fs = std::filesystem;

RunRequest request_for(const course::Lesson& lesson, std::size_t index) {
  const course::Variant& variant = lesson.variants[index];
  return {.build = {{variant.source}},
          .profile = variant.profile,
          .needs = variant.needs,
          .lesson_run = course::name_of(lesson, {index})};
}

}  // namespace

std::string text_of(const fs::path& file) {
  try {
    return text::read(file);
  } catch (const UserError&) {
    return "";
  }
}

OpenProgram::OpenProgram(RunView& run, const fs::path& user_data, const fs::path& shipped_lessons)
    : files(run, user_data),
      fixes(run, files),
      progress(user_data, shipped_lessons, run.pool.on_change),
      player_(run.player),
      comparison_(run.comparison) {}

void OpenProgram::take(SharedLesson lesson, std::optional<std::size_t> variant, RunRequest request) {
  if (lesson != lesson_) slid_.clear();
  if (lesson != lesson_ && lesson) lesson_text_ = text_of(lesson->file);
  lesson_ = std::move(lesson);
  variant_ = variant;
  request_ = std::move(request);
  comparison_.offer({});
  if (lesson_ && player_.backend().runs_programs())
    files.take_lesson_file(progress.key_of(*lesson_), request_.build.sources[0]);
  was_editing_ = false;
  run();
}

void OpenProgram::open_files(RunRequest request) {
  if (!request.is_recording() && !player_.backend().runs_programs()) RecordingBackend::refuse();
  request.is_recording() ? files.put_down() : files.take_own_files(request.build.sources);
  if (request.build.project) files.watch_also(request.build.project->build_file);
  take(nullptr, std::nullopt, std::move(request));
}

void OpenProgram::open_scratch() {
  if (!player_.backend().runs_programs()) RecordingBackend::refuse();
  take(nullptr, std::nullopt, {{{files.take_scratch()}}});
}

void OpenProgram::open_harness() {
  if (!lacks_main_) return;
  RunRequest request = request_;
  const fs::path file = request.build.sources[0];
  fs::path& main_file = request.build.sources[0];
  main_file.replace_filename(file.stem().string() + "_main.cu");
  if (std::error_code ignored; !fs::exists(main_file, ignored))
    replace_file(main_file, harness::write_main(examined_->sources, file.filename()));
  open_files(std::move(request));
}

void OpenProgram::open_program(SharedLesson lesson, std::size_t variant, std::optional<RunRequest> request) {
  if (!request) request = request_for(*lesson, variant);
  request->counts_traffic = course::quotes_traffic(lesson->variants[variant]);
  request->needs = lesson->variants[variant].needs;
  take(std::move(lesson), variant, *std::move(request));
  for (std::size_t other = 0; other < lesson_->variants.size(); ++other) {
    if (other != variant) comparison_.add({lesson_->variants[other].label, request_for(*lesson_, other)});
  }
}

void OpenProgram::open_exercise(SharedLesson lesson) {
  RunRequest request{.build = {{lesson->exercise->starter}}, .lesson_run = course::name_of(*lesson, {})};
  take(std::move(lesson), std::nullopt, std::move(request));
  show_task(true);
  progress.set_bookmark(*lesson_, "", 0);
}

void OpenProgram::show_task(bool shows) {
  files.set_editing(shows);
  reads_task_ = shows && !player_.backend().runs_programs();
}

void OpenProgram::open_case(const course::ChosenCase& chosen) {
  const auto& [trial, index, failure] = chosen;
  const BuildRequest build = trial.build_in(new_folder());
  files.set_editing(was_editing_ = false);
  case_failure_ = failure;
  player_.open({.build = build, .arguments = trial.cases[index], .runs_backwards = course::runs_backwards(index)});
  player_.go_to({.line = SourceLocation{0, trial.waiting_line}});
}

void OpenProgram::describe(RunView& run) const {
  // A recording may bring its notes with it.
  const SharedLesson& recorded = player_.state().lesson;
  run.variant = variant_ ? &lesson_->variants[*variant_] : recorded ? recorded->variants.data() : nullptr;
  run.successor = variant_ ? course::successor_of(*lesson_, *variant_) : std::nullopt;
  // A recording does not have its lesson's other programs.
  if (recorded) run.successor.emplace();
  run.is_changed = is_changed_;
  run.lacks_main = lacks_main_;
  run.goal = variant_ == 0U ? lesson_->goal : std::string_view();
  run.first_change = first_change_;
  run.case_failure = case_failure_ ? *case_failure_ : std::string_view();
}

void OpenProgram::apply_sliders(RunRequest& request) {
  course::SliderValues values;
  for (const course::Parameter& parameter : lesson_->parameters) {
    const std::optional<std::int64_t> usual = course::parameter_value(text_, parameter.name);
    if (!usual) continue;
    sliders_.push_back({&parameter, slid_.contains(parameter.name) ? slid_.at(parameter.name) : *usual, *usual});
    if (sliders_.back().value != *usual) values[parameter.name] = sliders_.back().value;
  }
  if (values.empty()) return;
  is_changed_ = true;
  request.lesson_run = course::name_of(*lesson_, {variant_, values});
  if (player_.backend().runs_programs()) course::apply_values(values, *lesson_, new_folder(), request.build);
}

void OpenProgram::run() {
  RunRequest request = request_;
  sliders_.clear();
  case_failure_.reset();
  wants_restart_ = has_slid_ = false;
  if (!request.is_recording()) {
    if (player_.backend().runs_programs()) request.build.sources[0] = files.save();
    text_ = text_of(request.build.sources[0]);
    files.apply_input(request);
  }
  is_changed_ = variant_ && files.is_changed();
  if (variant_) apply_sliders(request);
  const std::string before = variant_ ? lesson_->variants[*variant_].before : "";
  first_change_ = before.empty()
                      ? 0
                      : course::first_change(text_of(lesson_->variants[lesson_->find_variant(before)].source), text_);
  player_.open(std::move(request));
}

void OpenProgram::slide(const Slider& slider, std::int64_t value) {
  if (value == slider.value) return;
  value == slider.usual ? void(slid_.erase(slider.parameter->name)) : void(slid_[slider.parameter->name] = value);
  has_slid_ = true;
}

void OpenProgram::slide(const course::SliderValues& values) {
  for (const Slider& slider : sliders_) {
    const auto found = values.find(slider.parameter->name);
    const bool is_offered = found != values.end() && std::ranges::count(slider.parameter->values, found->second) != 0;
    slide(slider, is_offered ? found->second : slider.usual);
  }
}

void OpenProgram::note_progress() {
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

bool OpenProgram::is_behind_editor() {
  const bool has_left = std::exchange(was_editing_, files.is_editing()) && !files.is_editing();
  return has_left && text_of(files.save()) != text_;
}

void OpenProgram::update() {
  if (!player_.is_open()) return;
  if (player_.is_current()) note_progress();
  const bool has_failed =
      player_.is_current() && player_.state().phase == Phase::failed && !lesson_ && !request_.build.project;
  if (const auto failed = has_failed ? player_.state().program : nullptr; std::exchange(examined_, failed) != failed)
    lacks_main_ = failed && harness::lacks_main(failed->sources);
  // An exercise is the learner's to solve, and a slider's text is in no file.
  fixes.update(!is_exercise() && slid_.empty());
  if (const bool is_asked = files.update(); is_behind_editor() || is_asked || (files.is_editing() && !slid_.empty())) {
    slid_.clear();
    run();
  } else if (std::exchange(wants_restart_, false)) {
    is_case() && !files.is_editing() ? player_.restart() : run();
  } else if (std::exchange(has_slid_, false)) {
    // The same moment under the new value is what the learner wants to compare.
    const bool is_at_end = player_.step() != nullptr && player_.step()->is_last();
    const Goal place = player_.goal().value_or(Goal{is_at_end ? SIZE_MAX : player_.cursor()});
    run();
    player_.go_to(place);
  }
}

}  // namespace warpstep::session
