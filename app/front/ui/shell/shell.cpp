#include "front/ui/shell/shell.h"

#include <algorithm>

#include "front/ui/kit/typing.h"
#include "front/ui/shell/help_screen.h"

namespace warpstep::ui {
namespace {

namespace fs = std::filesystem;

}  // namespace

Shell::Shell(session::Player& player, session::Comparison& comparison, session::TaskPool& background,
             const WindowRequest& request)
    : player_(player),
      comparison_(comparison),
      lessons_(request.lessons),
      // A screenshot shows a lesson as it was written, and leaves no trace.
      desk_(player, comparison, request.screenshot.empty() ? player.installation().user_data : fs::path(),
            background.on_change),
      is_presenting_(request.is_presenting),
      asks_for_trust_(request.screenshot.empty()),
      program_(player, comparison, background, desk_) {
  notices_.add(request.notices);
  if (request.opening) open_request(request);
}

void Shell::open_request(const WindowRequest& request) {
  const auto open = [this, &request](const SharedLesson& lesson) {
    screen_ = request.tab == LessonTab::diff ? Screen::diff : Screen::program;
    if (request.tab == LessonTab::exercise) return desk_.open_exercise(lesson);
    lesson ? desk_.open_program(lesson, request.variant, request.opening) : desk_.open_files(*request.opening);
    player_.go_to({request.step});
    if (request.compared) comparison_.choose(comparison_.add(*request.compared));
    if (request.launch != 0) program_.enter_launch(request.launch, request.view);
  };
  request.lesson ? with_trust(*request.lesson, open) : open(nullptr);
}

void Shell::with_trust(const course::Lesson& lesson, std::function<void(SharedLesson)> open) {
  auto shared = std::make_shared<const course::Lesson>(lesson);
  if (!asks_for_trust_ || desk_.progress.trusts(lesson)) return open(shared);
  // Two dialogs would close each other in every frame.
  home_ = {};
  untrusted_ = std::move(shared);
  once_trusted_ = std::move(open);
}

void Shell::open_lesson(const course::Lesson& lesson, const course::Bookmark& place) {
  // Its author may have changed it since it was listed.
  with_trust(course::load_lesson(lesson.file.parent_path()), [this, place](const SharedLesson& trusted) {
    screen_ = Screen::program;
    if (!place.lesson.empty() && place.program.empty() && trusted->exercise) return desk_.open_exercise(trusted);
    const auto found = std::ranges::find(trusted->variants, place.program, &course::Variant::id);
    const bool is_found = found != trusted->variants.end();
    desk_.open_program(trusted, is_found ? found - trusted->variants.begin() : 0);
    if (is_found) player_.go_to({place.step});
  });
}

void Shell::reread_lesson() {
  if (!desk_.is_lesson_rewritten()) return;
  const std::optional<std::size_t> variant = desk_.variant();
  try {
    open_lesson(*desk_.lesson(), {desk_.lesson()->id, variant ? desk_.lesson()->variants[*variant].id : ""});
  } catch (const UserError& error) {
    notices_.add({error.what()});
  }
}

void Shell::open_paths(const std::vector<fs::path>& paths) {
  later_ = [this, paths] {
    std::error_code ignored;
    if (paths[0].filename() == "lesson.toml")
      return open_lesson(course::load_lesson(fs::absolute(paths[0]).parent_path()));
    if (fs::is_directory(paths[0], ignored)) return open_folder(paths[0]);
    screen_ = Screen::program;
    desk_.open_files({{paths}});
  };
}

void Shell::open_folder(const fs::path& folder) {
  std::vector<std::string> problems;
  std::vector<course::Lesson> found = course::load_lessons(folder, &problems);
  notices_.add(problems);
  if (found.empty()) return;
  if (found.size() == 1) return open_lesson(found[0]);
  course::put_first(std::move(found), lessons_);
  home_ = {};
  screen_ = Screen::home;
}

std::vector<Shell::Tab> Shell::tabs() const {
  std::vector<Tab> all;
  const SharedLesson& lesson = desk_.lesson();
  if (!lesson) return all;
  for (const course::Variant& variant : lesson->variants)
    all.push_back({Tab::Kind::program, all.size(), variant.label});
  if (lesson->variants.size() > 1) all.push_back({Tab::Kind::diff, 0, "Diff"});
  if (lesson->exercise) all.push_back({Tab::Kind::exercise, 0, "Exercise"});
  return all;
}

std::size_t Shell::current_tab(const std::vector<Tab>& all) const {
  if (screen_ == Screen::diff) return desk_.lesson()->variants.size();
  return desk_.variant().value_or(all.size() - 1);
}

void Shell::open_tab(const Tab& tab) {
  later_ = [this, tab] {
    const bool was_diff =
        std::exchange(screen_, tab.kind == Tab::Kind::diff ? Screen::diff : Screen::program) == Screen::diff;
    if (tab.kind == Tab::Kind::program && !(was_diff && desk_.variant() == tab.variant))
      desk_.open_program(desk_.lesson(), tab.variant);
    if (tab.kind == Tab::Kind::exercise)
      desk_.is_exercise() ? desk_.workbench.set_editing(true) : desk_.open_exercise(desk_.lesson());
  };
}

const course::Lesson* Shell::next_lesson() const {
  const auto found = std::ranges::find(lessons_, desk_.lesson()->file, &course::Lesson::file);
  return lessons_.end() - found > 1 ? &found[1] : nullptr;
}

std::string Shell::onward() const {
  const std::vector<Tab> all = tabs();
  if (all.empty()) return "";
  if (const std::size_t next = current_tab(all) + 1; next < all.size()) return "Next: " + all[next].label;
  return next_lesson() != nullptr ? "Next lesson: " + next_lesson()->title : "Back to the lessons";
}

void Shell::go_on() {
  const std::vector<Tab> all = tabs();
  if (all.empty()) return;
  if (const std::size_t next = current_tab(all) + 1; next < all.size()) return open_tab(all[next]);
  later_ = [this] { next_lesson() != nullptr ? open_lesson(*next_lesson()) : void(screen_ = Screen::home); };
}

void Shell::go_back() {
  const std::vector<Tab> all = tabs();
  if (!all.empty() && current_tab(all) > 0) open_tab(all[current_tab(all) - 1]);
}

void Shell::show(Screen screen) {
  later_ = [this, screen] { screen_ = screen; };
}

void Shell::leave_screen() { show(player_.is_open() ? Screen::program : Screen::home); }

std::string Shell::title() const {
  if (!player_.is_open() || screen_ == Screen::home) return "";
  const SharedLesson& lesson = desk_.lesson() ? desk_.lesson() : player_.state().lesson;
  return lesson ? lesson->title : player_.request().build.sources[0].filename().string();
}

void Shell::follow(const HomeScreen::Wish& wish) {
  using enum HomeScreen::Wish::Kind;
  if (wish.kind == none) return;
  later_ = [this, wish] {
    const course::Bookmark place = wish.place.value_or(course::Bookmark());
    if (wish.kind == lesson || wish.kind == tour) open_lesson(lessons_[wish.lesson], place);
    is_touring_ = wish.kind == tour || (wish.kind == lesson && !desk_.progress.has_seen_tour() && !is_presenting_);
    if (wish.kind == folder) open_lesson(course::load_lesson(wish.folder), place);
    if (wish.kind == open_dialog) open_dialog_.open();
    if (wish.kind == scratch) open_scratch();
    if (wish.kind == error_codes) screen_ = Screen::reference;
  };
}

void Shell::open_scratch() {
  desk_.open_scratch();
  screen_ = Screen::program;
}

void Shell::draw_screen(const Painter& painter, Rect area) {
  if (screen_ == Screen::home) return follow(home_.draw(painter, area, lessons_, desk_.progress));
  if (screen_ == Screen::help) return draw_help_screen(painter, area);
  if (screen_ == Screen::reference) {
    const ReferenceScreen::Wish wish = reference_.draw(painter, area, lessons_);
    if (wish.closes) leave_screen();
    if (!wish.program) return;
    const course::Lesson& lesson = lessons_[wish.program->lesson];
    later_ = [this, &lesson, id = lesson.variants[wish.program->variant].id] { open_lesson(lesson, {.program = id}); };
  } else if (screen_ == Screen::diff) {
    const Button look{onward(), "**Page Down**", Icon::none, true};
    Rect row = area.cut_bottom(28, panel_gap);
    diff_.draw(painter, area, *desk_.lesson(), desk_.variant().value_or(0));
    if (button(painter, row.cut_right(std::max(button_width(painter, look.label), 160.0F)), look) ||
        pressed(ImGuiKey_PageDown))
      go_on();
    if (pressed(ImGuiKey_PageUp)) go_back();
  } else {
    const ProgramScreen::Wish wish = program_.draw(painter, area, is_presenting_, onward());
    if (wish.goes_on) go_on();
    if (wish.goes_back) go_back();
    if (wish.case_to_step) later_ = [this, asked = *wish.case_to_step] { desk_.open_case(asked); };
    if (!wish.code_to_look_up) return;
    reference_.show(*wish.code_to_look_up);
    show(Screen::reference);
  }
}

void Shell::draw_dialogs(const Painter& painter, Rect area) {
  if (const auto path = open_dialog_.draw(painter, area)) open_paths({*path});

  if (untrusted_) {
    const std::optional<bool> is_trusted = trust_.draw(painter, area, *untrusted_);
    if (!is_trusted) return;
    const SharedLesson lesson = std::exchange(untrusted_, nullptr);
    if (!*is_trusted) return;
    desk_.progress.trust(*lesson);
    later_ = [this, lesson] { once_trusted_(lesson); };
  } else if (is_touring_ && screen_ == Screen::program && !later_ && tour_.draw(painter, area, program_.stops())) {
    is_touring_ = false;
    desk_.progress.set_tour_seen();
  }
}

void Shell::draw(const Painter& painter, Rect area, Look& look) {
  // A clicker's third key.
  if (is_presenting_ && take_key(ImGuiKey_Period)) is_blanked_ = !is_blanked_;
  if (!is_presenting_ || (is_blanked_ && take_key(ImGuiKey_Escape))) is_blanked_ = false;
  painter.fill(area, is_blanked_ ? dark_theme().window : painter.theme.window);
  if (is_blanked_) return;

  Rect rest = area.inset(panel_gap, panel_gap);
  const Rect toolbar = rest.cut_top(32, panel_gap);
  const bool may_leave = screen_ != Screen::program || !program_.takes_escape();
  notices_.draw(painter, rest, panel_gap);
  draw_screen(painter, rest);
  draw_toolbar(painter, toolbar, look);
  follow_keys(may_leave);
  draw_dialogs(painter, area);
}

bool Shell::update() {
  const bool has_opened = later_ != nullptr;

  try {
    if (later_) std::exchange(later_, nullptr)();
    if (desk_.lesson() && desk_.is_restarting()) reread_lesson();
    desk_.update();
  } catch (const UserError& error) {
    notices_.add({error.what()});
  }
  program_.exercise().update(desk_);
  const bool has_notice =
      notices_.add(desk_.progress.take_notices()) + notices_.add(desk_.workbench.take_notices()) > 0;
  return has_opened || has_notice || (player_.is_open() && !player_.is_current());
}

}  // namespace warpstep::ui
