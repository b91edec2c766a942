// The form in which the learner chooses what is compared, and how closely.
#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "core/base/read_double.h"
#include "core/editing/typed_words.h"
#include "front/ui/buffers/compare_screen.h"

namespace warpstep::ui {
namespace {

/// Shows the option that is chosen. Returns another when the learner turns to it.
const Expectation* add_options(Menu& menu, const std::string& label, std::span<const ResultAnswer::Option> options,
                               const Expectation& chosen) {
  const auto found = std::ranges::find(options, chosen, &ResultAnswer::Option::value);
  const int way = menu.add_choice(label, found == options.end() ? "Nothing yet" : found->label);
  if (way == 0 || options.empty()) return nullptr;
  return &options[found != options.end() ? turned(found - options.begin(), way, options.size())
                  : way > 0              ? 0
                                         : options.size() - 1]
              .value;
}

std::optional<double> tolerance_in(std::string text) {
  std::erase(text, ' ');
  std::ranges::replace(text, ',', '.');
  double value = 0;
  const auto [end, error] = read_double(text.data(), text.data() + text.size(), value);
  const bool is_number = error == std::errc() && end == text.data() + text.size() && std::isfinite(value) && value >= 0;
  return is_number || text.empty() ? std::optional(value) : std::nullopt;
}

}  // namespace

void CompareScreen::open_menu(const ResultAnswer& answer) {
  const auto tolerance = answer.result ? answer.result->tolerance : expected_.choice.tolerance;
  tolerances_ = {};
  if (tolerance) tolerances_ = {fmt::format("{:g}", tolerance->absolute), fmt::format("{:g}", tolerance->relative)};
  Menu::open("compare", menu_);
}

void CompareScreen::add_tolerance_rows(Menu& menu, const Theme& theme, const ResultAnswer& answer) {
  std::optional<results::Tolerance>& chosen = expected_.choice.tolerance;
  if (!chosen && !expected_.is_busy() && answer.result && !ImGui::GetIO().WantTextInput) {
    const auto& usual = answer.result->tolerance;
    tolerances_ = {usual ? fmt::format("{:g}", usual->absolute) : "",
                   usual ? fmt::format("{:g}", usual->relative) : ""};
  }
  bool is_edited = menu.add_field("Absolute", tolerances_[0]);
  is_edited |= menu.add_field("Relative", tolerances_[1]);
  const auto absolute = tolerance_in(tolerances_[0]);
  const auto relative = tolerance_in(tolerances_[1]);
  if (is_edited && absolute && relative) chosen = {*absolute, *relative};
  if (is_edited && tolerances_[0].empty() && tolerances_[1].empty()) chosen.reset();
  if (absolute && relative) {
    menu.add_text("An element may be off by the absolute tolerance plus the relative one times its expected size.",
                  {theme.muted, 11.5F});
  } else {
    menu.add_text("A tolerance is a number from 0 up, such as 0.001 or 1e-5.", {theme.warning, 11.5F});
  }
}

void CompareScreen::draw_menu(const Painter& painter, Point corner, const ResultAnswer& answer) {
  Menu menu(painter, "compare", menu_, corner, 340);
  if (!menu.is_open()) return;
  ResultChoice& choice = expected_.choice;
  // While the answer is on its way, a second key goes on from the first.
  const Expectation actual{Expectation::Kind::buffer,
                           expected_.is_busy() && choice.actual != 0 ? choice.actual : answer.actual};
  const Expectation expected =
      expected_.is_busy() && choice.expected != Expectation() ? choice.expected : answer.expected;
  if (const Expectation* other = add_options(menu, "Actual", answer.buffers, actual)) {
    choice.actual = other->buffer;
    choice.member = choice.columns = 0;
  }
  if (const Expectation* other = add_options(menu, "Expected", answer.expectations, expected)) {
    choice.actual = actual.buffer;
    choice.expected = *other;
  }
  if (!is_in_browser && menu.add_field("File", file_)) has_new_file_ = true;
  if (menu.is_entered() && (std::exchange(has_new_file_, false) || expected.kind == Expectation::Kind::file)) {
    choice.expected = {Expectation::Kind::file};
    choice.file = editing::typed_path(file_, {});
    ++choice.readings;
  }
  add_tolerance_rows(menu, painter.theme, answer);
  if (const std::size_t count = answer.members.size(); count != 0)
    choice.member =
        turned(choice.member % count, menu.add_choice("Member", answer.members[choice.member % count]), count);
  if (answer.detail) {
    const std::uint64_t columns = answer.detail->picture_columns;
    const Menu::NumberEdit edit = menu.add_number("Columns", std::to_string(columns));
    if (edit.way != 0) choice.columns = next_divisor(answer.detail->actual.count(), columns, edit.way);
    if (edit.typed) choice.columns = *edit.typed;
  }
  if (menu.is_entered()) menu.close();
}

}  // namespace warpstep::ui
