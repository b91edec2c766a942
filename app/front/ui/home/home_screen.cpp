#include "front/ui/home/home_screen.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/figures/course_layout.h"
#include "core/text/markup.h"
#include "front/ui/kit/overlay.h"

namespace warpstep::ui {

/// A button of the bottom row.
struct Tool {
  enum class Kind : std::uint8_t { open, scratch, errors, folders, tour, reset } kind;
  Action action;
};

namespace {

using course::Standing;
using ChoiceKind = HomeScreen::Choice::Kind;

constexpr float home_gap = 8;
constexpr std::size_t continue_focus = 0;
constexpr std::size_t lesson_focus = 1;
constexpr std::size_t first_tool_focus = 2;

/// The last three have no key.
std::vector<Tool> offered_tools(bool has_lessons) {
  using enum Tool::Kind;
  std::vector<Tool> tools = {
      {open, actions.open},
      {scratch, actions.scratch},
      {errors, actions.error_codes},
      {folders,
       {"Your teacher's lessons that you opened lately, and the folders that you trust", {}, "Lesson folders"}},
      {tour, {"A short tour of the window", {}, "Tour"}},
      {reset, {"Start the course afresh. It asks first, and keeps a backup.", {}, "Reset progress"}}};
  std::erase_if(tools, [&](const Tool& tool) {
    return is_in_browser && (tool.kind == scratch || tool.kind == folders || (tool.kind >= tour && !has_lessons));
  });
  return tools;
}

const char* name_of(Standing standing) {
  return standing == Standing::passed ? "passed" : standing == Standing::begun ? "begun" : "new";
}

Colour colour_of(const Theme& theme, Standing standing) {
  return standing == Standing::passed ? theme.good : standing == Standing::begun ? theme.warning : theme.muted;
}

/// A new lesson has its number; a begun one, half a ring around that; a passed one, a tick.
void draw_badge(const Painter& painter, Point at, std::size_t number, Standing standing) {
  const Theme& theme = painter.theme;
  constexpr float radius = 12;
  if (standing == Standing::passed) {
    painter.dot(at, radius, theme.good);
    painter.path(std::array<Point, 3>{{{at.x - 5.5F, at.y}, {at.x - 1.5F, at.y + 4}, {at.x + 5.5F, at.y - 4}}},
                 theme.panel, 2.2F);
    return;
  }
  painter.dot(at, radius, faded(theme.accent, 0.16F));
  if (standing == Standing::begun) {
    std::array<Point, 17> arc;
    for (std::size_t i = 0; i < arc.size(); ++i) {
      const float angle = std::numbers::pi_v<float> * static_cast<float>(i) / (arc.size() - 1);
      arc[i] = {at.x + radius * std::sin(angle), at.y - radius * std::cos(angle)};
    }
    painter.path(arc, theme.warning, 3);
  }
  painter.text_centred(
      at, std::to_string(number),
      {standing == Standing::begun ? theme.text : theme.accent, number > 99 ? 9.0F : 11.5F, Face::bold});
}

/// One segment for each lesson.
void draw_bar(const Painter& painter, Rect bar, const course::Chapter& chapter, const course::Outline& outline) {
  const float stride = (bar.width + 2) / static_cast<float>(chapter.lessons.size());
  for (const std::size_t lesson : chapter.lessons) {
    const bool is_passed = outline.standings[lesson] == Standing::passed;
    painter.fill(bar.cut_left(std::max(1.0F, stride - 2), stride - std::max(1.0F, stride - 2)),
                 is_passed ? painter.theme.good : painter.theme.border, 2);
  }
}

/// On one line or two, about the middle of `area`.
void draw_two_lines(const Painter& painter, Rect area, std::string_view text, const Style& style) {
  std::size_t end = text.size();
  while (end != std::string_view::npos && end > 0 && painter.width(text.substr(0, end), style) > area.width)
    end = text.rfind(' ', end - 1);
  const float middle = area.centre().y;
  if (end >= text.size() || end == 0) {
    painter.label(area, text, style);
    return;
  }
  painter.text({area.x, middle - style.size * 0.62F}, text.substr(0, end), style);
  painter.text({area.x, middle + style.size * 0.62F}, text.substr(end + 1), style, area.width);
}

void draw_lesson(const Painter& painter, Rect row, const course::Lesson& lesson, std::size_t index, Standing standing) {
  draw_badge(painter, {row.x + 20, row.centre().y}, index + 1, standing);
  painter.record(row, fmt::format("[{} {}]", lesson.id, name_of(standing)));
  row.cut_left(40);
  row.cut_right(6);
  const bool is_wide = row.width > 640;
  Rect names = is_wide ? row.cut_left(300, 16) : row;
  const std::string title = text::plain(lesson.title);
  const Style style{painter.theme.text, 13.5F};
  // The id names the topic, which a title may only hint at.
  if (painter.width(title, style) <= names.width) {
    painter.text({names.x, names.centre().y + 9}, lesson.id, {painter.theme.muted, 11.5F}, names.width);
    names.y -= 8;
  }
  draw_two_lines(painter, names, title, style);
  if (is_wide) draw_two_lines(painter, row, text::plain(lesson.summary), {painter.theme.muted, 13});
}

}  // namespace

struct HomeScreen::Frame {
  const Painter& painter;
  const std::vector<course::Lesson>& lessons;
  course::Progress& progress;
  course::Outline outline;
  bool is_compact = false;
  Choice choice;
  std::vector<Tool> tools = offered_tools(!lessons.empty());
};

void HomeScreen::arrive(Frame& frame) {
  const bool has_arrived = std::exchange(last_frame_, ImGui::GetFrameCount()) + 1 != ImGui::GetFrameCount();
  // Frames are drawn only when something happens, so an idle window does not look.
  if (has_arrived || ImGui::GetTime() > refreshed_at_ + 1) {
    frame.progress.refresh();
    refreshed_at_ = ImGui::GetTime();
  }
  const std::optional<course::NextUp>& next = frame.outline.next;
  if (has_arrived) {
    focus_ = continue_focus;
    selected_folder_.reset();
    is_on_reset_.reset();
  }
  const auto named = next && !next->folder ? std::optional(next->lesson) : std::nullopt;
  if ((std::exchange(followed_, named) != named || has_arrived) && named && focus_ == continue_focus) {
    selected_ = *named;
    must_reveal_ = true;
  }
  if (selected_ >= frame.lessons.size()) selected_ = 0;
  const std::size_t stops = first_tool_focus + frame.tools.size();
  const bool goes_back = pressed(ImGuiMod_Shift | ImGuiKey_Tab);
  if (goes_back || pressed(ImGuiKey_Tab)) focus_ = (focus_ + (goes_back ? stops - 1 : 1)) % stops;
  if (!next && focus_ == continue_focus) focus_ = goes_back ? stops - 1 : lesson_focus;
}

void HomeScreen::draw_heading(Frame& frame, Rect area) const {
  const Painter& painter = frame.painter;
  const course::Outline& outline = frame.outline;
  if (outline.next) draw_continue(frame, area.cut_right(std::min(496.0F, area.width * 0.52F), 16).inset(3, 3));
  area.cut_left(8);
  const bool is_done = !outline.next && !frame.lessons.empty();
  const char* heading = is_done ? "You have passed every lesson" : "See what CUDA does with your memory";
  Style title{painter.theme.text, frame.is_compact ? 21.0F : 27.0F, Face::bold};
  while (title.size > 14 && painter.width(heading, title) > area.width) --title.size;
  const Style below{painter.theme.muted, frame.is_compact ? 13.0F : 14.5F};
  const float middle = area.centre().y;
  painter.text({area.x, middle - title.size * 0.55F}, heading, title, area.width);
  const std::string words =
      is_done                ? "Try a program of your own next."
      : !outline.is_newcomer ? fmt::format("{} of {} passed", outline.passed, frame.lessons.size())
      : area.width < 560     ? "Step through real programs, and fix them."
                             : "Step through real programs, predict what happens next, and then write your own.";
  painter.text({area.x, middle + title.size * 0.75F}, words, below, area.width);
}

void HomeScreen::draw_continue(Frame& frame, Rect area) const {
  const Painter& painter = frame.painter;
  const Theme& theme = painter.theme;
  const course::NextUp& next = *frame.outline.next;
  if (painter.item("continue", area) || (focus_ == continue_focus && pressed(actions.confirm))) {
    frame.choice = next.folder ? Choice{ChoiceKind::folder, 0, next.folder->folder, next.place}
                               : Choice{ChoiceKind::lesson, next.lesson, {}, next.place};
  }
  const bool is_hot = ImGui::IsItemHovered();
  painter.fill(area, theme.panel, 10);
  painter.fill(area, faded(theme.accent, is_hot ? 0.22F : 0.13F), 10);
  if (focus_ == continue_focus) painter.outline(area, theme.accent, 10, 1.6F);
  area = area.inset(16, 0);
  const Rect key = area.cut_right(112, 12).inset(0, (area.height - 36) / 2);
  painter.fill(key, faded(theme.accent, is_hot ? 0.85F : 1), 8);
  painter.text_centred(key.centre(), frame.outline.is_newcomer ? "Start" : "Continue",
                       {theme.on_accent, 15, Face::bold});

  std::string about =
      next.folder ? "From " + next.folder->folder.filename().string() : fmt::format("Lesson {}", next.lesson + 1);
  if (next.place && next.place->program.empty()) {
    about += " · the exercise";
  } else if (next.place && !next.folder) {
    const course::Lesson& lesson = frame.lessons[next.lesson];
    about += fmt::format(" · {}, step {}", lesson.variants[lesson.find_variant(next.place->program)].label,
                         next.place->step);
  } else if (!next.folder && !frame.lessons[next.lesson].chapter.empty()) {
    about += " · " + frame.lessons[next.lesson].chapter;
  }
  const Style title{theme.text, frame.is_compact ? 14.0F : 16.0F, Face::bold};
  const std::string name = text::plain(next.folder ? next.folder->title : frame.lessons[next.lesson].title);
  painter.text({area.x, area.centre().y - 11}, about, {theme.muted, 12.5F}, area.width);
  painter.text({area.x, area.centre().y + 10}, name, title, area.width);
}

float HomeScreen::draw_course(Frame& frame, Rect area) {
  const course::Outline& outline = frame.outline;
  CourseLayout layout(outline.chapters, area.width, area.height);
  if (layout.height > area.height) layout = CourseLayout(outline.chapters, area.width - 14, area.height);
  area.height = std::min(area.height, layout.height + 2);
  const ScrollArea scroll(frame.painter, "course", area);
  const Painter& painter = scroll.painter();
  const Theme& theme = painter.theme;

  const int across = pressed(ImGuiKey_RightArrow) ? 1 : pressed(ImGuiKey_LeftArrow) ? -1 : 0;
  const int down = way_of(actions.scroll_page);
  const bool jumps = pressed(ImGuiKey_Home) || pressed(ImGuiKey_End);
  if (across != 0 && focus_ >= first_tool_focus) {
    focus_ = first_tool_focus + turned(focus_ - first_tool_focus, across, frame.tools.size());
  } else if (across != 0 || down != 0 || jumps) {
    selected_ = !jumps                   ? layout.neighbour(selected_, across, down)
                : pressed(ImGuiKey_Home) ? layout.order.front()
                                         : layout.order.back();
    focus_ = lesson_focus;
    must_reveal_ = true;
  }
  if (std::exchange(must_reveal_, false))
    scroll.reveal(std::max(0.0F, layout.lessons[selected_].y - CourseLayout::heading_height),
                  layout.lessons[selected_].bottom());

  for (std::size_t i = 0; i < outline.chapters.size(); ++i) {
    const course::Chapter& chapter = outline.chapters[i];
    painter.fill(layout.chapters[i], theme.panel, 10);
    Rect heading = layout.chapters[i].inset(14, 0);
    const std::string count = fmt::format("{} of {}", chapter.passed, chapter.lessons.size());
    const float taken = painter.text_right({heading.right(), heading.y + 24}, count, {theme.muted, 12});
    painter.text({heading.x, heading.y + 24}, chapter.name, {theme.text, 15, Face::bold}, heading.width - taken - 8);
    draw_bar(painter, {heading.x, heading.y + 43, heading.width, 4}, chapter, outline);
  }
  for (std::size_t i = 0; i < frame.lessons.size(); ++i) {
    const Rect row = layout.lessons[i];
    const bool has_key = pressed(actions.program_tab, i);
    if (painter.item(fmt::format("lesson {}", i), row) || has_key ||
        (i == selected_ && focus_ == lesson_focus && pressed(actions.confirm)))
      frame.choice = {ChoiceKind::lesson, i};
    if (ImGui::IsItemHovered() && mouse_has_moved()) {
      selected_ = i;
      focus_ = lesson_focus;
    }
    if (row.bottom() < scroll.visible().y || row.y > scroll.visible().bottom()) continue;
    if (i == selected_) painter.fill(row.inset(0, 1), faded(theme.accent, 0.13F), 8);
    if (i == selected_ && focus_ == lesson_focus) painter.outline(row.inset(0, 1), theme.accent, 8, 1.6F);
    draw_lesson(painter, row, frame.lessons[i], i, outline.standings[i]);
  }
  scroll.set_content(0, layout.height);
  return area.height;
}

void HomeScreen::draw_selected(const Frame& frame, Rect area) const {
  const Painter& painter = frame.painter;
  const Theme& theme = painter.theme;
  const course::Lesson& lesson = frame.lessons[selected_];
  const Standing standing = frame.outline.standings[selected_];
  painter.fill(area, theme.panel, 10);
  const Clip clip(painter, area.inset(0, 3));
  area = area.inset(16, frame.is_compact ? 5 : 11);
  Rect heading = area.cut_top(24, frame.is_compact ? 0 : 3);
  const float middle = heading.centre().y;

  const course::LessonProgress done = frame.progress.of(lesson);
  const auto finished = std::ranges::count_if(
      lesson.variants, [&](const course::Variant& variant) { return done.finished.contains(variant.id); });
  std::string facts =
      fmt::format("{} {}", lesson.variants.size(), lesson.variants.size() == 1 ? "program" : "programs");
  if (standing != Standing::fresh) facts = fmt::format("{} of {} run to the end", finished, facts);
  if (lesson.exercise) {
    facts += standing == Standing::fresh ? " and an exercise"
             : done.has_passed           ? " · exercise passed"
                                         : " · exercise to do";
  }
  heading.cut_right(painter.text_right({heading.right(), middle}, facts, {theme.muted, 12.5F}), 12);
  const std::string name = fmt::format("{}. {}", selected_ + 1, text::plain(lesson.title));
  heading.cut_left(painter.text({heading.x, middle}, name, {theme.text, 16, Face::bold}, heading.width - 66), 10);
  chip(painter, {heading.x, middle}, name_of(standing), colour_of(theme, standing));

  const float size = frame.is_compact ? 12.5F : 14;
  Column column{painter, area};
  if (!lesson.summary.empty()) column.add(lesson.summary, {theme.muted, size}, 2);
  if (!lesson.goal.empty()) column.add("**Goal:** " + lesson.goal, {theme.text, size});
}

void HomeScreen::draw_tools(Frame& frame, Rect area) {
  const Painter& painter = frame.painter;
  area = area.inset(3, 3);
  const bool shows_keys = area.width > 900;
  std::vector<std::string> labels;
  float needed = 0;
  for (const auto& [tool, action] : frame.tools) {
    labels.push_back(shows_keys && action.keys[0] != 0 ? with_key(action.label, action) : action.label);
    needed += button_width(painter, labels.back()) + home_gap;
  }
  const float squeeze = std::min(1.0F, area.width / needed);
  for (std::size_t i = 0; i < frame.tools.size(); ++i) {
    const auto& [tool, action] = frame.tools[i];
    const float width = button_width(painter, labels[i]) * squeeze;
    const Rect place = tool == Tool::Kind::reset ? area.cut_right(width) : area.cut_left(width, home_gap * squeeze);
    const bool is_enabled =
        tool == Tool::Kind::reset ? !frame.outline.is_newcomer : tool != Tool::Kind::tour || !frame.lessons.empty();
    const Button look{labels[i], action.meaning, Icon::none, false, is_enabled};
    const bool is_clicked = button(painter, place, action.keys[0] != 0 ? look_of(action, look) : look);
    const bool has_focus = focus_ == first_tool_focus + i;
    if (has_focus) draw_focus(painter, place);
    const bool is_keyed = !selected_folder_ && !is_on_reset_.has_value() && pressed(action);
    if (!is_enabled || !(is_clicked || is_keyed || (has_focus && pressed(actions.confirm)))) continue;
    switch (tool) {
      case Tool::Kind::open: frame.choice = {ChoiceKind::open_dialog}; break;
      case Tool::Kind::scratch: frame.choice = {ChoiceKind::scratch}; break;
      case Tool::Kind::errors: frame.choice = {ChoiceKind::error_codes}; break;
      case Tool::Kind::folders: selected_folder_ = 0; break;
      case Tool::Kind::tour:
        frame.choice = {
            ChoiceKind::tour, followed_.value_or(0), {}, followed_ ? frame.outline.next->place : std::nullopt};
        break;
      case Tool::Kind::reset: is_on_reset_ = false; break;
    }
  }
}

void HomeScreen::draw_reset(const Frame& frame, Rect area) {
  const Painter painter = frame.painter.named("dialog");
  const Overlay overlay(painter, "reset");
  const float width = std::min(420.0F, area.width - 60);
  const Prose prose(painter,
                    "Every lesson will be new again. Warpstep first saves a backup, and tells you where it is. The "
                    "programs that you have edited are kept.",
                    {painter.theme.text, 14}, width);
  Rect card = overlay.card(area, width, prose.height() + 82, "Reset your progress?");
  prose.draw({card.x, card.y});
  const std::optional<bool> answer = overlay.confirm(card.cut_bottom(30), "Reset", *is_on_reset_);
  if (!answer.has_value()) return;
  if (*answer) frame.progress.reset();
  is_on_reset_.reset();
  focus_ = continue_focus;
}

HomeScreen::Choice HomeScreen::draw(const Painter& painter, Rect area, const std::vector<course::Lesson>& lessons,
                                    course::Progress& progress) {
  Frame frame{painter, lessons, progress, course::outline_of(lessons, progress), area.height < 560};
  arrive(frame);
  Rect rest = area.inset(std::max(6.0F, (area.width - 1400) / 2), std::max(0.0F, (area.height - 740) / 2));
  draw_heading(frame, rest.cut_top(frame.is_compact ? 62 : 84, frame.is_compact ? 4 : home_gap));
  Rect tool_row = rest.cut_bottom(36, 4);
  if (lessons.empty()) {
    placeholder(painter, rest,
                is_in_browser ? "Drop a recording here. `warpstep run FILE.cu --record FILE.warpstep` makes one."
                              : "No lessons are installed. You can still open a program of your own.");
  } else {
    Rect selected = rest.cut_bottom(frame.is_compact ? 88 : 96, home_gap);
    const float unused = rest.height - draw_course(frame, rest);
    selected.y -= unused;
    tool_row.y -= unused;
    draw_selected(frame, selected);
  }
  draw_tools(frame, tool_row);
  if (is_on_reset_.has_value()) draw_reset(frame, area);
  if (const auto folder = draw_folders(painter.named("dialog"), area, progress))
    frame.choice = {ChoiceKind::folder, 0, *folder};
  return frame.choice;
}

}  // namespace warpstep::ui
