#include <algorithm>

#include "core/diagnosis/evidence.h"
#include "core/figures/diagram.h"
#include "core/text/encoding.h"
#include "front/handout/figures.h"

namespace warpstep::cli {
namespace {

using figures::DiagramCard;
using figures::DiagramRow;

// The page's fonts are not known, so all is set in a fixed-width one, whose measures hardly vary.
constexpr float advance = 7.3F;
constexpr float small_advance = 6.1F;
constexpr float padding = 7;
constexpr float indent = 9;
constexpr std::size_t longest_name = 24;
constexpr std::size_t longest_type = 12;

std::string cut(const std::string& text, std::size_t most) {
  return text.size() <= most ? text : std::string(text::cut(text, most - 1)) + "…";
}

float length(const std::string& text) { return static_cast<float>(text::character_count(text)); }

/// Text, and its class.
using Label = std::pair<std::string, const char*>;

Label value_of(const DiagramRow& row, const char* dangling = "") {
  const PointerState state = row.pointer.value_or(Pointer()).state;
  if (const std::string label = row.pointer_label(); !label.empty())
    return {label, state == PointerState::dangling ? dangling : state == PointerState::null ? "muted" : "warning"};
  if (state == PointerState::elsewhere) return {"○", "muted"};
  if (row.is_unset) return {row.name.empty() ? "never written" : "?", "warning"};
  return {cut(row.text, longest_name), row.pointer || row.value.region == nullptr ? "muted" : "text"};
}

Label detail_of(const DiagramCard& card) {
  return {card.life() == Life::live ? cut(card.detail, longest_type) : card.life_label(),
          card.life() == Life::leaked ? "warning" : "muted"};
}

float width_of(const DiagramCard& card) {
  float width = advance * length(cut(card.title, longest_name)) + small_advance * (length(detail_of(card).first) + 1);
  for (const DiagramRow& row : card.rows) {
    const float type = row.name.empty() ? 0 : small_advance * (length(cut(row.type, longest_type)) + 3);
    width = std::max(width, indent * static_cast<float>(row.depth) + type +
                                advance * (length(cut(row.name, longest_name)) + length(value_of(row).first)));
  }
  return std::max(96.0F, width + 2 * padding);
}

Html box(figures::Rect area, std::string_view classes) {
  return html(R"(<rect class="{}" x="{}" y="{}" width="{}" height="{}" rx="5"/>)", classes, area.x, area.y, area.width,
              area.height);
}

Html draw_row(const DiagramCard& card, const DiagramRow& row, float middle, const char* dangling) {
  const figures::Rect area = card.area;
  Html drawn;
  if (row.is_changed) drawn += box({area.x + 2, middle - 9, area.width - 4, 18}, "tint changed");
  const float left = area.x + padding + indent * static_cast<float>(row.depth);
  const auto [value, colour] = value_of(row, dangling);
  if (row.name.empty()) {
    drawn += html(R"(<text class="{}" x="{}" y="{}">{}</text>)", colour, left, middle + 4, value);
    return drawn;
  }
  drawn += html(R"(<text class="text" x="{}" y="{}">{} <tspan class="small muted">{}</tspan></text>)", left, middle + 4,
                cut(row.name, longest_name), cut(row.type, longest_type));
  if (!value.empty())
    drawn += html(R"(<text class="end {}" x="{}" y="{}">{}</text>)", colour, area.right() - padding, middle + 4, value);
  return drawn;
}

Html draw_card(const DiagramCard& card, bool is_blamed, const char* dangling) {
  const figures::Rect area = card.area;
  const auto [detail, detail_colour] = detail_of(card);
  const Life life = card.life();
  Html drawn = box({area.x, area.y, area.width, DiagramCard::title_height}, "tint");
  drawn += box(area, life == Life::leaked  ? "edge dashed warning"
                     : life == Life::freed ? "edge dashed"
                     : is_blamed           ? "edge strong error"
                                           : "edge");
  drawn += html(R"(<text class="bold" x="{}" y="{}">{}</text>)", area.x + padding, area.y + 15,
                cut(card.title, longest_name));
  drawn += html(R"(<text class="small end {}" x="{}" y="{}">{}</text>)", detail_colour, area.right() - padding,
                area.y + 15, detail);
  for (int i = 0; i < std::ssize(card.rows); ++i)
    drawn += draw_row(card, card.rows[i], area.y + DiagramCard::offset_of(i), dangling);
  return html("<g class=\"{}\">{}</g>\n", life == Life::freed ? "muted" : class_of(card.space), drawn);
}

Html draw_arrow(const figures::DiagramArrow& arrow, const Region& target, bool is_faulty, const char* dangling) {
  const bool dangles = target.life == Life::freed;
  Html points;
  for (const figures::Point point : std::span(arrow.path).first(arrow.path.size() - 1))
    points += html("{},{} ", point.x, point.y);
  const figures::Point tip = arrow.path.back();
  const float back = tip.x > arrow.path[arrow.path.size() - 2].x ? -8 : 8;
  return html(R"(<g class="{}"><polyline class="edge {}" points="{}"/><path d="M{} {}l{} -4v8z"/>)"
              "<circle cx=\"{}\" cy=\"{}\" r=\"3.4\"/></g>\n",
              dangles     ? dangling
              : is_faulty ? "error"
                          : class_of(target.space),
              dangles     ? "dashed"
              : is_faulty ? "strong"
                          : "",
              points, tip.x, tip.y, back, arrow.path[0].x, arrow.path[0].y);
}

}  // namespace

Html memory_figure(const Step& step, const Step& before, std::span<const Finding* const> findings,
                   const char* dangling) {
  figures::Diagram diagram = figures::build_diagram(step, before);
  if (std::ranges::all_of(diagram.cards, [](const DiagramCard& card) { return card.rows.empty(); })) return {};
  lay_out(diagram, width_of);
  const auto is_blamed = [&](const Region* region) {
    return region != nullptr && std::ranges::any_of(findings, [&](const Finding* finding) {
             return finding->severity == Severity::error && std::ranges::count(finding->regions, region->id) != 0;
           });
  };
  Html drawn;
  for (std::size_t i = 0; i < diagram.columns.size(); ++i) {
    const Space space = diagram.columns[i].space;
    if (i > 0 && diagram.columns[i - 1].space == space) continue;
    drawn += html(R"(<text class="heading {}" x="{}" y="-9">{}</text>)", class_of(space), diagram.columns[i].x,
                  space == Space::parameter ? "kernel" : diagnosis::space_name(space));
  }
  for (const DiagramCard& card : diagram.cards) drawn += draw_card(card, is_blamed(card.block), dangling);
  for (const figures::DiagramArrow& arrow : diagram.arrows) {
    const DiagramRow& row = diagram.cards[arrow.from_card].rows[arrow.from_row];
    const Region& target = *row.pointer->target;
    drawn += draw_arrow(arrow, target, row.crosses_sides(step) && is_blamed(&target), dangling);
  }
  const Html hidden = diagram.hidden_blocks == 0 ? Html()
                                                 : html("<small>{} not shown</small>",
                                                        diagnosis::counted(diagram.hidden_blocks, "more allocation"));
  return html(
      "<figure class=\"memory\"><svg viewBox=\"-22 -22 {0} {1}\" width=\"{0}\" role=\"img\" "
      "aria-label=\"Variables and pointers\">\n{2}</svg>{3}</figure>\n",
      diagram.width + 26, diagram.height + 26, drawn, hidden);
}

}  // namespace warpstep::cli
