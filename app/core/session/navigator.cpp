#include "core/session/navigator.h"

#include <algorithm>

#include "core/base/build_files.h"
#include "core/session/recording_backend.h"

namespace warpstep::session {

namespace fs = std::filesystem;

Navigator::Navigator(const Backend& backend, TaskPool& pool, const Start& start)
    : player(backend, pool),
      comparison(backend, pool),
      run{.player = player, .comparison = comparison, .pool = pool, .is_presenting = start.is_presenting},
      program(run, start.user_data, start.share / "lessons"),
      project(backend, pool, start.user_data.empty() ? nullptr : &program.progress),
      lessons_(start.lessons),
      asks_for_trust_(!start.user_data.empty()) {
  notify(start.notices);
  if (!start.request) return;
  const auto open = [this, start](const SharedLesson& lesson, const RunRequest& request) {
    if (start.tab.kind == LessonTab::Kind::exercise) {
      program.open_exercise(lesson);
    } else {
      lesson ? program.open_program(lesson, start.tab.variant, request) : program.open_files(request);
      player.go_to({start.step});
      if (start.compared) comparison.choose(comparison.add(*start.compared));
      in_run.arrive(start.launch, start.view);
    }
    screen_ = start.tab.kind == LessonTab::Kind::diff ? Screen::diff : Screen::program;
  };
  if (start.lesson) {
    with_trust(*start.lesson, [open, request = *start.request](const SharedLesson& lesson) { open(lesson, request); });
  } else if (start.request->build.sources.empty()) {
    project.begin(*start.request, std::bind_front(open, nullptr));
  } else {
    open(nullptr, *start.request);
  }
}

std::size_t Navigator::notify(const std::vector<std::string>& texts) {
  for (const std::string& text : texts) {
    if (std::ranges::count(notices, text) == 0) notices.push_back(text);
  }
  return texts.size();
}

void Navigator::with_trust(const course::Lesson& lesson, std::function<void(SharedLesson)> open) {
  auto shared = std::make_shared<const course::Lesson>(lesson);
  if (!asks_for_trust_ || program.progress.trusts(lesson)) return open(shared);
  untrusted_ = std::move(shared);
  once_trusted_ = std::move(open);
}

void Navigator::answer_trust(bool is_trusted) {
  const SharedLesson lesson = std::exchange(untrusted_, nullptr);
  is_touring_ &= is_trusted;
  if (!is_trusted) return;
  program.progress.trust(*lesson);
  later_ = [this, lesson] { once_trusted_(lesson); };
}

void Navigator::load_lesson(const fs::path& folder, const course::Bookmark& place) {
  with_trust(course::load_lesson(folder), [this, place](const SharedLesson& trusted) {
    screen_ = Screen::program;
    if (!place.lesson.empty() && place.program.empty() && trusted->exercise) return program.open_exercise(trusted);
    const auto found = std::ranges::find(trusted->variants, place.program, &course::Variant::id);
    const bool is_found = found != trusted->variants.end();
    program.open_program(trusted, is_found ? found - trusted->variants.begin() : 0);
    if (is_found) player.go_to({place.step});
  });
}

void Navigator::open_lesson(const fs::path& folder, const course::Bookmark& place, bool with_tour) {
  const bool is_newcomer = screen_ == Screen::home && !program.progress.has_seen_tour() && !run.is_presenting;
  later_ = [=, this] {
    // The list of trusted folders has projects too.
    if (const fs::path build_file = find_build_file(folder); !build_file.empty()) return load_project(build_file);
    load_lesson(folder, place);
    is_touring_ = with_tour || is_newcomer;
  };
}

void Navigator::end_tour() {
  is_touring_ = false;
  program.progress.set_tour_seen();
}

void Navigator::open_paths(const std::vector<fs::path>& paths) {
  later_ = [this, paths] {
    if (paths[0].filename() == "lesson.toml") return load_lesson(fs::absolute(paths[0]).parent_path());
    if (const fs::path build_file = find_build_file(paths[0]); !build_file.empty() && !course::holds_lessons(paths[0]))
      return load_project(build_file);
    if (std::error_code ignored; fs::is_directory(paths[0], ignored)) return load_folder(paths[0]);
    program.open_files({{paths}});
    screen_ = Screen::program;
  };
}

void Navigator::load_folder(const fs::path& folder) {
  std::vector<std::string> problems;
  std::vector<course::Lesson> found = course::load_lessons(folder, &problems);
  notify(problems);
  if (found.empty()) return;
  if (found.size() == 1) return load_lesson(found[0].file.parent_path());
  course::put_first(std::move(found), lessons_);
  screen_ = Screen::home;
}

void Navigator::load_project(const fs::path& build_file) {
  if (!player.backend().runs_programs()) RecordingBackend::refuse();
  RunRequest unbuilt;
  unbuilt.build.project = {build_file};
  project.begin(std::move(unbuilt), [this](RunRequest request) {
    program.open_files(std::move(request));
    screen_ = Screen::program;
  });
}

void Navigator::open_scratch() {
  later_ = [this] {
    program.open_scratch();
    screen_ = Screen::program;
  };
}

void Navigator::open_case(std::size_t index) {
  later_ = [this, chosen = exercise.case_of(index)] { program.open_case(chosen); };
}

std::vector<LessonTab> Navigator::tabs() const {
  std::vector<LessonTab> all;
  const SharedLesson& lesson = program.lesson();
  if (!lesson) return all;
  for (const course::Variant& variant : lesson->variants)
    all.push_back({LessonTab::Kind::program, all.size(), variant.label});
  if (lesson->variants.size() > 1) all.push_back({LessonTab::Kind::diff, 0, "Diff"});
  if (lesson->exercise) all.push_back({LessonTab::Kind::exercise, 0, "Exercise"});
  return all;
}

std::size_t Navigator::current_tab() const {
  return screen_ == Screen::diff ? program.lesson()->variants.size() : program.variant().value_or(tabs().size() - 1);
}

void Navigator::open_tab(const LessonTab& tab) {
  later_ = [this, tab] {
    const bool was_diff =
        std::exchange(screen_, tab.kind == LessonTab::Kind::diff ? Screen::diff : Screen::program) == Screen::diff;
    if (tab.kind == LessonTab::Kind::program && !(was_diff && program.variant() == tab.variant))
      program.open_program(program.lesson(), tab.variant);
    if (tab.kind == LessonTab::Kind::exercise)
      program.is_exercise() ? program.show_task(true) : program.open_exercise(program.lesson());
  };
}

const course::Lesson* Navigator::next_lesson() const {
  const auto found = std::ranges::find(lessons_, program.lesson()->file, &course::Lesson::file);
  return lessons_.end() - found > 1 ? &found[1] : nullptr;
}

std::string Navigator::onward() const {
  const std::vector<LessonTab> all = tabs();
  if (all.empty()) return "";
  if (const std::size_t next = current_tab() + 1; next < all.size()) return "Next: " + all[next].label;
  return next_lesson() != nullptr ? "Next lesson: " + next_lesson()->title : "Back to the lessons";
}

void Navigator::next_tab() {
  const std::vector<LessonTab> all = tabs();
  if (all.empty()) return;
  if (const std::size_t next = current_tab() + 1; next < all.size()) return open_tab(all[next]);
  next_lesson() != nullptr ? open_lesson(next_lesson()->file.parent_path()) : show(Screen::home);
}

void Navigator::previous_tab() {
  const std::vector<LessonTab> all = tabs();
  if (!all.empty() && current_tab() > 0) open_tab(all[current_tab() - 1]);
}

void Navigator::go_on() {
  if (program.is_at_task() || !in_run.go_on()) next_tab();
}

void Navigator::go_back() {
  if (program.is_at_task() || !in_run.go_back()) previous_tab();
}

std::string Navigator::title() const {
  if (!player.is_open() || screen_ == Screen::home) return "";
  const SharedLesson& lesson = program.lesson() ? program.lesson() : player.state().lesson;
  return lesson ? lesson->title : player.request().build.sources[0].filename().string();
}

void Navigator::open_destination(const Destination& place) {
  if (!place.lesson.empty()) {
    const auto found = std::ranges::find(lessons_, place.lesson, &course::Lesson::id);
    if (found == lessons_.end()) throw UserError("The link names a lesson that is not in this course.");
    const auto lesson = std::make_shared<const course::Lesson>(*found);
    const std::size_t variant = place.program.empty() ? 0 : lesson->find_variant(place.program);
    screen_ = place.tab == LessonTab::Kind::diff && lesson->variants.size() > 1 ? Screen::diff : Screen::program;
    if (place.tab == LessonTab::Kind::exercise && lesson->exercise) return program.open_exercise(lesson);
    program.open_program(lesson, variant);
    program.slide(place.values);
  } else if (player.is_open()) {
    screen_ = Screen::program;
  }
  player.go_to({place.step});
  in_run.arrive(place.launch, place.view);
}

void Navigator::open_requested() {
  try {
    if (later_) std::exchange(later_, nullptr)();
    if (const auto place = std::exchange(destination_, std::nullopt)) open_destination(*place);
    if (std::exchange(run.wants_restart, false)) program.restart();
    if (std::exchange(run.wants_harness, false)) program.open_harness();
    // Its author restarts to see a change to lesson.toml.
    if (const SharedLesson lesson = program.lesson();
        lesson && program.is_restarting() && program.is_lesson_rewritten())
      load_lesson(lesson->file.parent_path(),
                  {lesson->id, program.variant() ? lesson->variants[*program.variant()].id : ""});
  } catch (const UserError& error) {
    notify({error.what()});
  }
  try {
    program.update();
  } catch (const UserError& error) {
    notify({error.what()});
  }
}

bool Navigator::update(std::chrono::steady_clock::time_point now) {
  const auto shown = [&] {
    return std::tuple(player.shared_state(), player.cursor(), comparison.state(), recorder.task.report().outcome);
  };
  const auto before = shown();
  bool has_news = later_ != nullptr || destination_;
  has_news |= project.update();
  open_requested();
  player.update(now);
  comparison.update();
  has_news |= in_run.update(now);
  exercise.update();
  recorder.update();
  has_news |= notify(program.progress.take_notices()) + notify(program.files.take_notices()) > 0;
  return has_news || before != shown();
}

}  // namespace warpstep::session
