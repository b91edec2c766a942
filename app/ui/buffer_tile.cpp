#include "ui/buffer_tile.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "diagnosis/evidence.h"
#include "model/value.h"
#include "ui/prose.h"

namespace warpstep::ui {
namespace {

constexpr double largest_cell = 72;

Colour to_colour(const graphics::Rgb& shade) {
  return ImGui::ColorConvertFloat4ToU32({shade[0], shade[1], shade[2], 1});
}

graphics::Rgb to_rgb(Colour colour) {
  const ImVec4 shade = ImGui::ColorConvertU32ToFloat4(colour);
  return {shade.x, shade.y, shade.z};
}

/// A character is shown by its code, since a picture is of numbers.
std::string cell_text(const Type& element, std::uint64_t bits, int digits) {
  const bool is_named =
      element.kind == TypeKind::character || element.kind == TypeKind::enumeration || element.kind == TypeKind::boolean;
  return format_number(is_named ? Type{.kind = TypeKind::signed_integer, .size = element.size} : element, bits, digits);
}

}  // namespace

void BufferTile::set_columns(std::uint64_t columns) {
  columns_ = std::clamp<std::uint64_t>(columns, 1, count_);
  shape_is_settled_ = true;
  fit();
}

void BufferTile::step_columns(int way) {
  std::uint64_t best = way > 0 ? count_ : 1;
  for (std::uint64_t low = 1; low * low <= count_; ++low) {
    for (const std::uint64_t width : {low, count_ / low}) {
      if (count_ % low == 0 && (way > 0 ? width > columns_ && width < best : width < columns_ && width > best))
        best = width;
    }
  }
  set_columns(best);
}

void BufferTile::reveal(const CellMarks& marks) {
  if (marks.empty()) return;
  const std::uint64_t cell = !marks.inside.empty() ? marks.inside[0].first : marks.after ? count_ - 1 : 0;
  const std::uint64_t row = cell / columns_;
  centre_x_ = static_cast<double>(cell % columns_) + 0.5;
  centre_y_ = static_cast<double>(row) + 0.5;
}

double BufferTile::fitted_cell(Rect picture) const {
  return std::min({picture.width / static_cast<double>(columns_), picture.height / static_cast<double>(rows()),
                   largest_cell * 0.6});
}

void BufferTile::navigate(const Painter& painter, Rect picture, bool takes_keys) {
  const ImGuiIO& io = ImGui::GetIO();
  const double fitted = fitted_cell(picture);
  double factor = 1;
  Point anchor;  // From the picture's centre; the cell there stays put.
  if (ImGui::IsItemHovered() && io.MouseWheel != 0) {
    factor = std::pow(1.4, io.MouseWheel);
    anchor = {painter.mouse().x - picture.centre().x, painter.mouse().y - picture.centre().y};
  }
  Point shift;
  if (ImGui::IsItemActive() && !ImGui::IsItemActivated())
    shift = {-io.MouseDelta.x / painter.scale(), -io.MouseDelta.y / painter.scale()};
  if (takes_keys) {
    if (pressed(ImGuiKey_Z)) factor = 2;
    if (pressed(ImGuiKey_X)) factor = 0.5;
    if (pressed(ImGuiKey_A)) shift.x -= picture.width / 4;
    if (pressed(ImGuiKey_D)) shift.x += picture.width / 4;
    if (pressed(ImGuiKey_W)) shift.y -= picture.height / 4;
    if (pressed(ImGuiKey_S)) shift.y += picture.height / 4;
  }
  const double before = fitted * zoom_;
  zoom_ = std::clamp(zoom_ * factor, 1.0, std::max(1.0, largest_cell / fitted));
  const double cell = fitted * zoom_;
  const auto place = [&](double centre, float moved, float held, double room, std::uint64_t cells) {
    const double half = std::min(room / cell, static_cast<double>(cells)) / 2;
    return std::clamp(centre + moved / cell + held / before - held / cell, half,
                      std::max(half, static_cast<double>(cells) - half));
  };
  centre_x_ = place(centre_x_, shift.x, anchor.x, picture.width, columns_);
  centre_y_ = place(centre_y_, shift.y, anchor.y, picture.height, rows());

  const ImVec2 from = painter.pixel({picture.x, picture.y});
  const ImVec2 to = painter.pixel({picture.right(), picture.bottom()});
  view_.width = std::max(1, static_cast<int>(to.x - from.x));
  view_.height = std::max(1, static_cast<int>(to.y - from.y));
  view_.left = centre_x_ - picture.width / cell / 2;
  view_.top = centre_y_ - picture.height / cell / 2;
  view_.cell_pixels = static_cast<float>(cell) * painter.scale();
  view_.columns = columns_;
}

void BufferTile::draw_numbers(const Painter& painter, Rect picture, const Type& element,
                              const graphics::ColourScale& scale) {
  const float cell = view_.cell_pixels / painter.scale();
  if (cell < 13) return;
  const Clip clip(painter, picture);
  const auto first = [](double edge) { return static_cast<std::uint64_t>(std::max(edge, 0.0)); };
  const std::uint64_t end_row = first(view_.top + picture.height / cell) + 1;
  const std::uint64_t end_column = std::min(columns_, first(view_.left + picture.width / cell) + 1);
  Style style{0, std::clamp(std::floor(cell * 0.36F), 8.5F, 13.0F), Face::code};
  for (std::uint64_t row = first(view_.top); row < end_row; ++row) {
    for (std::uint64_t column = first(view_.left); column < end_column; ++column) {
      const std::uint64_t offset = (row * columns_ + column) * element.size;
      const auto bits = offset < texture_.size() && texture_.contents().mask.written(offset)
                            ? texture_.read_bits(offset, element.size)
                            : std::nullopt;
      if (!bits) continue;
      std::string text = cell_text(element, *bits, 6);
      for (int digits = 5; digits >= 2 && painter.width(text, style) > cell - 2; --digits)
        text = cell_text(element, *bits, digits);
      if (painter.width(text, style) > cell - 2) continue;
      const graphics::Rgb shade =
          scale.at((std::strtof(text.c_str(), nullptr) - view_.least) / (view_.greatest - view_.least));
      style.colour = text != "NaN" && 0.3F * shade[0] + 0.6F * shade[1] + 0.1F * shade[2] > 0.5F ? light_theme().text
                                                                                                 : dark_theme().text;
      painter.text_centred({picture.x + static_cast<float>(static_cast<double>(column) + 0.5 - view_.left) * cell,
                            picture.y + static_cast<float>(static_cast<double>(row) + 0.5 - view_.top) * cell},
                           text, style);
    }
  }
}

void BufferTile::draw_marks(const Painter& painter, Rect picture, const CellMarks& marks) const {
  constexpr float least_size = 7;
  constexpr std::size_t max_boxes = 1000;
  const Colour colour = painter.theme.of(marks.severity);
  const double cell = view_.cell_pixels / painter.scale();
  // Both cells are in it. It is cut short just outside the picture, where a float would lose whole pixels.
  const auto box = [&](std::uint64_t first, std::uint64_t last) {
    const auto edge = [&](std::uint64_t index, double origin, float room) {
      return static_cast<float>(std::clamp((static_cast<double>(index) - origin) * cell, -40.0, room + 40.0));
    };
    const float left = edge(first % columns_, view_.left, picture.width);
    const float top = edge(first / columns_, view_.top, picture.height);
    const Rect exact{picture.x + left, picture.y + top, edge(last % columns_ + 1, view_.left, picture.width) - left,
                     edge(last / columns_ + 1, view_.top, picture.height) - top};
    return exact.inset(std::min(0.0F, (exact.width - least_size) / 2), std::min(0.0F, (exact.height - least_size) / 2));
  };
  const Clip clip(painter, picture.inset(-7, -3));
  std::vector<Rect> boxes;
  for (const CellRun run : marks.inside) {
    // A run is the end of a row, some whole rows, and the start of another.
    for (std::uint64_t from = run.first, to = run.last; from <= to && boxes.size() < max_boxes;) {
      const bool has_whole_rows = from % columns_ == 0 && to - from + 1 >= columns_;
      const std::uint64_t end =
          has_whole_rows ? (to + 1) / columns_ * columns_ - 1 : std::min(to, (from / columns_ + 1) * columns_ - 1);
      const Rect area = box(from, end);
      if (area.bottom() > picture.y && area.y < picture.bottom()) boxes.push_back(area);
      from = end + 1;
    }
  }
  // The rim keeps a mark clear of any colour scale.
  for (const Rect area : boxes) painter.outline(area.inset(-1, -1), painter.theme.window, 0, 4);
  for (const Rect area : boxes) painter.outline(area, colour, 0, 2);
  const auto draw_edge = [&](Rect beside, float way, const char* name) {
    const float x = std::clamp(way > 0 ? beside.right() : beside.x, picture.x - 40, picture.right() + 40);
    const float reach = std::clamp(beside.height / 2, 7.0F, 22.0F);
    const float y = beside.centre().y;
    painter.fill({x - 3, y - reach - 1, 6, 2 * reach + 2}, painter.theme.window);
    painter.fill({x - 2, y - reach, 4, 2 * reach}, colour);
    painter.triangle({x + way, y - 6}, {x + 8 * way, y}, {x + way, y + 6}, colour);
    painter.record({x - 2, y - reach, 4, 2 * reach}, name);
  };
  if (marks.before) draw_edge(box(0, 0), -1, "[before the start]");
  if (marks.after) draw_edge(box(count_ - 1, count_ - 1), 1, "[past the end]");
}

void BufferTile::draw_hover(const Painter& painter, Rect picture, const Region& region) {
  const float cell = view_.cell_pixels / painter.scale();
  const double column = std::floor(view_.left + (painter.mouse().x - picture.x) / cell);
  const double row = std::floor(view_.top + (painter.mouse().y - picture.y) / cell);
  const double place = row * static_cast<double>(columns_) + column;
  if (column < 0 || row < 0 || column >= static_cast<double>(columns_) || place >= static_cast<double>(count_)) return;
  const auto index = static_cast<std::uint64_t>(place);
  const std::uint64_t offset = index * element_->size;
  {
    const Clip clip(painter, picture);
    const float size = std::max(cell, 3.0F);
    painter.outline({picture.x + static_cast<float>(column - view_.left) * cell,
                     picture.y + static_cast<float>(row - view_.top) * cell, size, size},
                    painter.theme.text, 0, 1.5F);
  }
  const auto bits = texture_.read_bits(offset, element_->size);
  const std::string value = !bits ? "was not recorded"
                            : texture_.contents().mask.written(offset)
                                ? fmt::format("= **{}**", cell_text(*element_, *bits, element_->size == 8 ? 15 : 7))
                                : "was **never written**";
  tooltip(painter, fmt::format("`{}`, cell {} {}\n\nRow {}, column {}", region.name, index, value, index / columns_,
                               index % columns_));
}

void BufferTile::draw_legend(const Painter& painter, Rect area, const graphics::ColourScale& scale) const {
  const Theme& theme = painter.theme;
  const Style style{theme.muted, 10.5F};
  const float middle = area.centre().y;
  const std::uint64_t recorded = texture_.size() / element_->size;
  if (summary_.unwritten == recorded) {
    painter.text({area.x, middle}, "never written", {theme.warning, style.size});
    return;
  }
  std::string remark = summary_.unwritten > 0 ? format_count(summary_.unwritten) + " unwritten" : "";
  if (summary_.nans > 0) remark = format_count(summary_.nans) + " NaN";
  if (recorded < count_) remark = "first " + format_bytes(texture_.size());
  if (!remark.empty())
    area.cut_right(painter.text_right({area.right(), middle}, remark, {theme.warning, style.size}), 6);
  if (view_.least == view_.greatest) {
    if (summary_.nans + summary_.unwritten < recorded)
      painter.text({area.x, middle}, fmt::format("{} {:.6g}", remark.empty() ? "all" : "rest", view_.least), style);
    return;
  }
  const std::string least = fmt::format("{:.4g}", view_.least);
  const std::string greatest = fmt::format("{:.4g}", view_.greatest);
  if (painter.width(least + greatest, style) + 20 > area.width) return;
  area.cut_left(painter.text({area.x, middle}, least, style), 4);
  area.cut_right(painter.text_right({area.right(), middle}, greatest, style), 4);
  constexpr int bands = 32;
  for (int i = 0; i < bands; ++i) {
    const float along = static_cast<float>(i) / bands;
    painter.fill({area.x + area.width * along, middle - 3, area.width / bands, 6}, to_colour(scale.at(along)));
  }
}

bool BufferTile::draw(const Painter& painter, Rect area, const Step& step, const Region& region,
                      graphics::CellRenderer& renderer, const Options& options) {
  const Theme& theme = painter.theme;
  const Type& element = region.type->innermost();
  if (texture_.load(region.contents, options.transfer) || element_ != &element) {
    element_ = &element;
    summary_ = renderer.summarise(texture_, element);
    drawn_.reset();
  }
  const bool is_interop = texture_.transfer() == graphics::Transfer::interop;
  fell_back_ = !is_interop && (is_device_only(region.space) || region.contents->device_copy != 0);
  count_ = cell_count(region);
  if (!shape_is_settled_) {
    const ShapeGuess guess = guess_shape(step, region);
    columns_ = guess.columns;
    shape_is_settled_ = guess.is_from_program;
  }

  const Colour colour = region.life == Life::live ? theme.of(region.space) : theme.muted;
  painter.fill(area, theme.card, 6);
  painter.outline(area,
                  options.is_changed    ? theme.changed
                  : options.is_selected ? colour
                                        : theme.border,
                  6, options.is_changed || options.is_selected ? 1.6F : 1);
  area = area.inset(7, 3);
  Rect title = area.cut_top(18);
  const std::string place = region.life == Life::freed    ? "freed"
                            : region.life == Life::leaked ? "leaked"
                            : is_host_only(region.space)  ? "host"
                                                          : diagnosis::space_name(region.space);
  title.cut_right(painter.text_right({title.right(), title.centre().y}, place, {colour, 10.5F, Face::bold}), 4);
  const Style name_style{theme.text, 12, Face::code};
  painter.text({title.x, title.centre().y}, painter.fit(region.name, name_style, title.width), name_style);
  Rect detail = area.cut_top(14, 3);
  const Style detail_style{theme.muted, 10.5F};
  const std::string shape = rows() == 1 ? fmt::format("{} {}", element.name, count_)
                                        : fmt::format("{} {} × {}", element.name, rows(), columns_);
  detail.cut_left(
      painter.text({detail.x, detail.centre().y}, painter.fit(shape, detail_style, detail.width), detail_style), 4);
  if (is_interop && detail.width > painter.width("interop", detail_style))
    painter.text_right({detail.right(), detail.centre().y}, "interop", detail_style);
  if (is_interop) painter.record(detail, "[interop " + region.name + "]");
  const Rect legend = area.cut_bottom(16, 2);
  if (!options.marks.empty()) {
    const Prose caption(painter, describe(options.marks), {theme.of(options.marks.severity), 10.5F, Face::bold},
                        area.width);
    caption.draw({area.x, area.cut_bottom(caption.height(), 4).y});
  }
  if (area.width < 8 || area.height < 8) return false;

  painter.item(fmt::format("tile {}", region.id), area);
  const bool is_clicked = ImGui::IsItemActivated();
  const bool is_hovered = ImGui::IsItemHovered() && !ImGui::IsItemActive();
  navigate(painter, area, options.is_selected);
  const float reach = std::max(std::abs(summary_.least), std::abs(summary_.greatest));
  view_.least = options.scale->is_centred ? -reach : summary_.least;
  view_.greatest = options.scale->is_centred ? reach : summary_.greatest;
  view_.stops = options.scale->stops;
  view_.blank = to_rgb(theme.panel);
  view_.hatch = to_rgb(theme.border);
  if (drawn_ != view_) renderer.draw(texture_, element, drawn_.emplace(view_), picture_);
  painter.image(area, picture_.name());
  painter.record(area, "[picture " + region.name + "]");
  draw_numbers(painter, area, element, *options.scale);
  draw_marks(painter, area, options.marks);
  if (is_hovered) draw_hover(painter, area, region);
  draw_legend(painter, legend, *options.scale);
  return is_clicked;
}

}  // namespace warpstep::ui
