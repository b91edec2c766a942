#include "core/session/link.h"

#include <charconv>

#include "core/session/navigator.h"

namespace warpstep::session {
namespace {

constexpr std::string_view slider_prefix = "set.";

std::string value_in(const Link& link, const std::string& key) { return link.contains(key) ? link.at(key) : ""; }

template <class Number>
std::optional<Number> whole_number(std::string_view text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace

Link link_within_run(const Navigator& navigator) {
  Link link;
  if (navigator.player.cursor() > 0) link["step"] = std::to_string(navigator.player.cursor());
  if (!navigator.in_run.is_inside()) return link;
  link["launch"] = std::to_string(navigator.in_run.launch()->launch->number);
  link["view"] = magic_enum::enum_name(navigator.in_run.view());
  return link;
}

Link link_to(const Navigator& navigator) {
  const OpenProgram& program = navigator.program;
  if (navigator.screen() == Screen::reference) return {{"screen", "errors"}};
  if (navigator.screen() == Screen::home || !navigator.player.is_open()) return {};
  if (!program.lesson()) return link_within_run(navigator);
  if (program.is_exercise()) return {{"lesson", program.lesson()->id}, {"screen", "exercise"}};
  Link link = navigator.screen() == Screen::diff ? Link{{"screen", "diff"}} : link_within_run(navigator);
  link["lesson"] = program.lesson()->id;
  link["program"] = program.lesson()->variants[*program.variant()].id;
  for (const auto& [parameter, value, usual] : program.sliders()) {
    if (value != usual) link[std::string(slider_prefix) + parameter->name] = std::to_string(value);
  }
  return link;
}

void follow_link(const Link& link, Navigator& navigator) {
  const std::string screen = value_in(link, "screen");
  const std::string step = value_in(link, "step");
  if (screen == "errors") return navigator.show(Screen::reference);
  if (link.empty() && !navigator.lessons().empty()) return navigator.show(Screen::home);
  Destination place{.lesson = value_in(link, "lesson"),
                    .program = value_in(link, "program"),
                    .tab = magic_enum::enum_cast<LessonTab::Kind>(screen).value_or(LessonTab::Kind::program),
                    .step = step == "end" ? SIZE_MAX : whole_number<std::size_t>(step).value_or(0),
                    .launch = whole_number<std::uint32_t>(value_in(link, "launch")).value_or(0),
                    .view = kernel_view_named(value_in(link, "view")).value_or(KernelView::grid)};
  for (const auto& [key, text] : link) {
    if (const auto value = whole_number<std::int64_t>(text); value && key.starts_with(slider_prefix))
      place.values[key.substr(slider_prefix.size())] = *value;
  }
  navigator.go_to(std::move(place));
}

}  // namespace warpstep::session
