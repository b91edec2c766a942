#include "front/ui/host/memory_panel.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/cells/shape.h"
#include "core/diagnosis/evidence.h"
#include "core/figures/diagram.h"

namespace warpstep::ui {
namespace {

constexpr float box_padding = 7;
constexpr float indent = 9;
constexpr float margin = 24;
constexpr float least_zoom = 0.7F;
constexpr float most_zoom = 1.1F;
constexpr float heading_height = 26;
constexpr float max_card_width = 260;

constexpr Style name_style{0, 12, Face::code};
constexpr Style type_style{0, 10};
constexpr Style title_style{0, 12, Face::bold};

Style in(Style style, Colour colour) {
  style.colour = colour;
  return style;
}

/// Every program that frees its memory is left with dangling pointers, so they are red only after such a finding.
bool is_harmless(const RunView& run) {
  return std::ranges::none_of(run.trace().findings, [&](const Finding& finding) {
    return finding.step <= run.player.cursor() && finding.is_about_freed_memory();
  });
}

float value_width(const Painter& painter, const DiagramRow& row) {
  const std::string label = row.pointer_label();
  if (!label.empty()) return chip_width(painter, label) + 6;
  return painter.width(row.text, name_style) + (row.pointer ? 8 : 0);
}

float width_of(const Painter& painter, const DiagramCard& card, float type_room) {
  const std::string life = card.life_label();
  float width = painter.width(card.title, title_style) + 8 +
                (life.empty() ? painter.width(card.detail, type_style) : chip_width(painter, life));
  for (const DiagramRow& row : card.rows) {
    const float label =
        painter.width(row.name, name_style) + 5 + std::min(painter.width(row.type, type_style), type_room);
    width = std::max(
        width, indent * static_cast<float>(row.depth) + (row.name.empty() ? 0 : label + 8) + value_width(painter, row));
  }
  return std::clamp(std::ceil(width) + 2 * box_padding, 96.0F, max_card_width);
}

const char* heading_of(Space space) {
  switch (space) {
    case Space::stack: return "HOST STACK";
    case Space::heap: return "HOST HEAP";
    case Space::managed: return "MANAGED";
    case Space::parameter: return "KERNEL";
    default: return "DEVICE";
  }
}

std::string explain(const RunView& run, const DiagramRow& row) {
  std::string text =
      fmt::format("`{} {}` at `{}`", row.value.type->name, row.name, format_address(row.value.address()));
  if (row.value.region->space == Space::parameter)
    text = fmt::format("`{} {}`: the kernel's own copy", row.value.type->name, row.name);
  if (row.is_unset) return text + "\n\nIt was never given a value.";
  if (const auto bits = row.value.bits(); bits && row.value.type->is_number())
    text += fmt::format("\n\nIt holds `{}`.", format_number(*row.value.type, *bits, 9));
  if (!row.pointer) return text;
  text += fmt::format("\n\nIt holds `{}`", format_address(row.pointer->address));
  const diagnosis::Evidence evidence{run.sources(), run.past(), run.device()};
  const Region* target = row.pointer->target;
  if (row.pointer->state == PointerState::dangling) {
    return text +
           (target != nullptr ? ", which was freed on " + evidence.line(target->ended)
                              : ", in a frame that has ended") +
           ".";
  }
  return text + (target != nullptr ? ", in " + evidence.origin(*target) + "." : ".");
}

void draw_row(const Painter& painter, const RunView& run, const DiagramCard& card, const DiagramRow& row, Rect area) {
  const Theme& theme = painter.theme;
  if (row.is_changed) {
    painter.fill(area.inset(2, 0), faded(theme.changed, 0.22F), 3);
    painter.fill({area.x + 2, area.y + 2, 2, area.height - 4}, theme.changed);
    painter.record(area, "[changed " + row.name + "]");
  }
  if (row.value.region != nullptr && painter.hovers(area) && (card.block == nullptr || !row.name.empty()))
    tooltip(painter, explain(run, row));
  area = area.inset(box_padding, 0);
  area.cut_left(indent * static_cast<float>(row.depth));
  const float middle = area.centre().y;
  const Style value_style = in(name_style, row.is_unset                  ? theme.warning
                                           : row.value.region == nullptr ? theme.muted
                                                                         : theme.text);
  if (row.name.empty() && !row.pointer) {
    painter.text({area.x, middle}, row.is_unset ? "never written" : painter.fit(row.text, value_style, area.width),
                 row.is_unset ? Style{theme.warning, 11} : value_style);
    return;
  }
  const Rect value = area.cut_right(std::min(value_width(painter, row), area.width * 0.7F), 4);
  if (const std::string label = row.pointer_label(); !label.empty()) {
    chip(painter, {value.x + 3, middle}, label,
         row.is_unset                                                   ? theme.warning
         : row.pointer->state == PointerState::null || is_harmless(run) ? theme.muted
                                                                        : theme.error);
    painter.record(area, fmt::format("[{} {}]", row.name, label));
  } else if (row.pointer) {
    painter.text_right({value.right() - 6, middle}, row.text, in(name_style, theme.muted));
    // An arrow, where there is one, covers this.
    if (row.pointer->target == nullptr) painter.ring({value.right() - 2, middle}, 3, theme.muted);
  } else {
    painter.text_right({value.right(), middle}, painter.fit(row.text, value_style, value.width), value_style);
  }
  const Style style = in(name_style, theme.text);
  area.cut_left(painter.text({area.x, middle}, painter.fit(row.name, style, area.width), style), 5);
  if (area.width > 20)
    painter.text({area.x, middle + 0.5F}, painter.fit(row.type, type_style, area.width), in(type_style, theme.muted));
}

bool is_picked(const RunView& run, const Region* region) {
  return region != nullptr && run.picked() != nullptr && run.blame(region->id);
}

void draw_card(const Painter& painter, RunView& run, const DiagramCard& card) {
  const Theme& theme = painter.theme;
  const Life life = card.life();
  const Colour colour = life == Life::freed ? theme.muted : theme.of(card.space);
  const Rect area = card.area;
  Rect title{area.x, area.y, area.width, DiagramCard::title_height};
  painter.fill(area, life == Life::freed ? theme.panel : theme.card, 6);
  painter.fill(title, faded(colour, life == Life::freed ? 0.08F : 0.2F), 6,
               card.rows.empty() ? 0 : ImDrawFlags_RoundCornersTop);
  if (life != Life::live) {
    painter.dashed(std::array<Point, 5>{{{area.x, area.y},
                                         {area.right(), area.y},
                                         {area.right(), area.bottom()},
                                         {area.x, area.bottom()},
                                         {area.x, area.y}}},
                   life == Life::leaked ? theme.warning : theme.muted, life == Life::leaked ? 2 : 1);
  } else {
    painter.outline(area, card.is_new ? theme.changed : faded(colour, 0.55F), 6, card.is_new ? 1.6F : 1);
  }

  if (const auto blame = card.block == nullptr ? std::nullopt : run.blame(card.block->id)) {
    if (life == Life::live) painter.outline(area, theme.of(*blame), 6, 2);
    if (run.picked() != nullptr) painter.outline(area.inset(-3, -3), faded(theme.of(*blame), 0.4F), 8, 4);
    painter.record(area, fmt::format("[lit card from line {}]", card.block->created.line));
  }

  title = title.inset(box_padding, 0);
  const float middle = title.centre().y;
  if (const std::string label = card.life_label(); !label.empty()) {
    chip(painter, {title.cut_right(chip_width(painter, label), 4).x, middle}, label,
         life == Life::leaked ? theme.warning : theme.muted);
  } else {
    title.cut_right(painter.text_right({title.right(), middle}, painter.fit(card.detail, type_style, title.width / 2),
                                       in(type_style, theme.muted)),
                    4);
  }
  const float width =
      painter.text({title.x, middle}, painter.fit(card.title, title_style, title.width), in(title_style, colour));
  if (life == Life::freed) painter.line({title.x, middle}, {title.x + width, middle}, colour);

  for (int i = 0; i < std::ssize(card.rows); ++i) {
    const Rect row{area.x, area.y + DiagramCard::offset_of(i) - DiagramCard::row_height / 2, area.width,
                   DiagramCard::row_height};
    draw_row(painter, run, card, card.rows[i], row);
    const Region* region = card.rows[i].value.region;
    if (card.block == nullptr && card.rows[i].depth == 0 && is_picked(run, region)) {
      painter.outline(row.inset(2, 0), theme.of(run.picked()->severity), 3, 1.6F);
      painter.record(row, "[lit row " + card.rows[i].name + "]");
    }
    if (region != nullptr && is_buffer(*region) && painter.hovers(row) && ImGui::IsMouseClicked(ImGuiMouseButton_Left))
      run.selection.buffer = region->id;
  }
  if (card.block == nullptr || !painter.hovers({area.x, area.y, area.width, DiagramCard::title_height})) return;
  const diagnosis::Evidence evidence{run.sources(), run.past(), run.device()};
  tooltip(painter,
          fmt::format("{}: {} of {} at `{}`", diagnosis::block_name(*card.block), format_bytes(card.block->range.size),
                      evidence.origin(*card.block), format_address(card.block->range.begin)));
  if (is_buffer(*card.block) && ImGui::IsMouseClicked(ImGuiMouseButton_Left)) run.selection.buffer = card.block->id;
}

void draw_arrow(const Painter& painter, const RunView& run, const Diagram& diagram, const DiagramArrow& arrow) {
  const DiagramRow& row = diagram.cards[arrow.from_card].rows[arrow.from_row];
  const Region& target = *row.pointer.value_or(Pointer()).target;
  const bool dangles = target.life == Life::freed;
  const bool is_bad = dangles || (row.crosses_sides(*run.step()) && run.blame(target.id) == Severity::error);
  const Colour colour = !is_bad                       ? painter.theme.of(target.space)
                        : dangles && is_harmless(run) ? painter.theme.muted
                                                      : painter.theme.error;
  const auto shaft = std::span(arrow.path).first(arrow.path.size() - 1);
  if (is_picked(run, &target)) {
    painter.path(shaft, faded(painter.theme.of(run.picked()->severity), 0.45F), 7);
    painter.record({arrow.path.back().x, arrow.path.back().y, 1, 1}, "[lit arrow " + row.name + "]");
  }
  if (dangles) {
    painter.dashed(shaft, colour, 1.6F);
  } else {
    painter.path(shaft, colour, is_bad || row.is_changed ? 2.6F : 1.5F);
  }
  const Point tip = arrow.path.back();
  const float back = tip.x > shaft.back().x ? tip.x - 8 : tip.x + 8;
  painter.triangle(tip, {back, tip.y - 4}, {back, tip.y + 4}, colour);
  painter.dot(arrow.path.front(), 3.6F, colour);
  painter.record({tip.x, tip.y, 1, 1}, fmt::format("[{}arrow {} to {}]", is_bad ? "bad " : "", row.name,
                                                   diagnosis::space_name(target.space)));
}

/// Where room is short, the cards give up their side notes before the text is made small.
Diagram fitted_diagram(const Painter& painter, const RunView& run, float room) {
  const Diagram plain = build_diagram(*run.step(), run.before());
  Diagram diagram = plain;
  // Text is measured at full size, with a little to spare for the rounding of a smaller font.
  lay_out(diagram, [&](const DiagramCard& card) { return width_of(painter, card, 66) + 4; });
  if (diagram.width * 0.9F <= room) return diagram;
  diagram = plain;
  for (DiagramCard& card : diagram.cards) {
    if (card.block != nullptr && !card.block->is_variable) card.detail.clear();
  }
  lay_out(diagram, [&](const DiagramCard& card) { return width_of(painter, card, 34) + 4; });
  return diagram;
}

void draw_headings(const Painter& painter, const Diagram& diagram) {
  for (std::size_t i = 0; i < diagram.columns.size(); ++i) {
    const DiagramColumn& first = diagram.columns[i];
    if (i + 1 < diagram.columns.size() && diagram.columns[i + 1].space == first.space) ++i;
    const Colour colour = painter.theme.of(first.space);
    painter.text({first.x, -heading_height + 8}, heading_of(first.space), {colour, 10.5F, Face::bold});
    painter.fill({first.x, -9, diagram.columns[i].x + diagram.columns[i].width - first.x, 1.5F}, faded(colour, 0.6F));
  }
}

void reveal_news(const ScrollArea& scroll, const RunView& run, const Diagram& diagram, float zoom) {
  for (const DiagramCard& card : diagram.cards) {
    const auto changed = std::ranges::find_if(card.rows, &DiagramRow::is_changed);
    if (changed == card.rows.end()) continue;
    const float middle =
        (heading_height + card.area.y + DiagramCard::offset_of(static_cast<int>(changed - card.rows.begin()))) * zoom;
    scroll.reveal(std::max(0.0F, middle - 30), middle + 12);
  }
  const auto lit =
      std::ranges::find_if(diagram.cards, [&](const DiagramCard& card) { return is_picked(run, card.block); });
  if (lit == diagram.cards.end()) return;
  scroll.reveal(lit->area.y * zoom, (heading_height + lit->area.bottom() + 6) * zoom);
  scroll.reveal_across(lit->area.x * zoom, (margin + lit->area.right() + 6) * zoom);
}

}  // namespace

float memory_panel_height(const Painter& painter, float width, const RunView& run) {
  constexpr float trimmings = 52;
  if (run.step() == nullptr) return 0;
  const Diagram diagram = fitted_diagram(painter, run, width - margin - 14);
  return trimmings +
         (diagram.height + heading_height) * std::clamp(width / (diagram.width + margin), least_zoom, most_zoom);
}

void draw_memory_panel(const Painter& painter, Rect area, RunView& run) {
  const Rect header = panel(painter, area, "Memory");
  if (run.step() == nullptr) {
    placeholder(painter, area,
                "Once the program runs, its variables and allocations appear here, with an arrow for each pointer.");
    return;
  }
  const Diagram diagram = fitted_diagram(painter, run, area.width - margin - 14);
  if (diagram.hidden_blocks > 0) {
    painter.text_right({header.right(), header.centre().y},
                       diagnosis::counted(diagram.hidden_blocks, "more allocation") + " not shown",
                       {painter.theme.muted, 11});
  }

  const ScrollArea scroll(painter, "memory", area);
  scroll.scroll_by_keys(actions.scroll_figure);
  const Rect visible = scroll.visible();
  const float width = diagram.width + margin + 4;
  const float height = diagram.height + heading_height + 6;
  const float zoom =
      std::clamp(std::floor(std::min(visible.width / width, visible.height / height) * 20) / 20, least_zoom, most_zoom);
  const Painter inner = scroll.painter().within({margin * zoom, heading_height * zoom}, zoom);
  draw_headings(inner, diagram);
  for (const DiagramCard& card : diagram.cards) draw_card(inner, run, card);
  for (const DiagramArrow& arrow : diagram.arrows) draw_arrow(inner, run, diagram, arrow);
  if (diagram.columns.size() == 1) {
    Rect rest = visible;
    rest.cut_left(width * zoom);
    placeholder(scroll.painter(), rest,
                "Heap, managed and device memory will appear here as the program allocates them.");
  }
  scroll.set_content(width * zoom, height * zoom);
  if (run.has_moved) reveal_news(scroll, run, diagram, zoom);
}

}  // namespace warpstep::ui
