#include "front/ui/buffers/view_menu.h"

#include <fmt/format.h>

#include "front/gl/cell_renderer.h"

namespace warpstep::ui {
namespace {

constexpr std::array form_names = {"Cells", "Line plot", "RGB image", "RGBA image", "Planar RGB image"};
constexpr std::array axis_names = {"z: rows y, columns x", "y: rows z, columns x", "x: rows z, columns y"};

std::size_t turned(auto index, int way, std::size_t count) {
  return (static_cast<std::size_t>(index) + count + way) % count;
}

void add_reading(Menu& menu, const Region& buffer, const Arrangement& shown, Layout& layout) {
  const Field& field = shown.field();
  const std::size_t count = shown.fields.size();
  const int field_way = !field.name.empty()
                            ? menu.add_choice("Member", fmt::format("{} ({})", field.name, field.type->name))
                        : count > 1 ? menu.add_choice("Read as", field.type->name)
                                    : 0;
  if (field_way != 0) layout = reread(buffer, layout, turned(shown.layout.field, field_way, count), layout.form);
  Form form = shown.layout.form;
  if (const int way = menu.add_choice("Show as", form_names[static_cast<std::size_t>(form)])) {
    do {
      form = static_cast<Form>(turned(form, way, form_names.size()));
    } while (!shown.allows(form));
    layout = reread(buffer, layout, layout.field, form);
  }
}

void add_rows(Menu& menu, const Arrangement& shown, Layout& layout) {
  const Layout& now = shown.layout;
  const Menu::NumberEdit columns = menu.add_number("Columns", std::to_string(now.columns));
  layout.columns = columns.way != 0 ? shown.next_columns(columns.way) : columns.typed.value_or(layout.columns);

  const std::uint64_t width = now.columns * shown.volume.columns.stride;
  const Menu::NumberEdit pitch = menu.add_number(
      "Pitch", now.pitch == 0 ? "no padding" : fmt::format("{} bytes, {} unused", now.pitch, now.pitch - width));
  const std::uint64_t next = pitch.way == 0 ? 0 : next_divisor(shown.volume.end, shown.volume.rows.stride, pitch.way);
  layout.pitch = pitch.way == 0 ? pitch.typed.value_or(layout.pitch) : next > width ? next : 0;
}

void add_slices(Menu& menu, const Arrangement& shown, Layout& layout) {
  const Layout& now = shown.layout;
  const Menu::NumberEdit depth =
      menu.add_number("Depth", now.depth == 1 ? "1 (flat)" : fmt::format("{} slices", now.depth));
  layout.depth = depth.way != 0 ? next_divisor(shown.volume.rows.count * now.depth, now.depth, depth.way)
                                : depth.typed.value_or(layout.depth);
  // The rows are there even for a flat buffer, so that none moves from under the pointer.
  const bool is_flat = now.depth == 1;
  if (const int way =
          menu.add_choice("Slice along", is_flat ? "needs a depth" : axis_names[static_cast<std::size_t>(now.axis)]);
      way != 0 && !is_flat)
    layout.axis = static_cast<Axis>(turned(now.axis, way, axis_names.size()));
  const Menu::NumberEdit slice =
      menu.add_number("Slice", is_flat ? "0" : fmt::format("{} (0 to {})", now.slice, shown.slice_count() - 1));
  layout.slice =
      slice.way != 0 ? turned(now.slice, slice.way, shown.slice_count()) : slice.typed.value_or(layout.slice);
}

}  // namespace

void fill_view_menu(Menu& menu, const Theme& theme, const Region& buffer, ViewChoice& choice) {
  const Arrangement shown = arrange(buffer, choice.layout);
  menu.add_text(fmt::format("**View of** `{}`", buffer.name), {theme.text, 13});
  add_reading(menu, buffer, shown, choice.layout);
  add_rows(menu, shown, choice.layout);
  add_slices(menu, shown, choice.layout);
  const auto scales = colour_scales();
  choice.scale = turned(choice.scale, menu.add_choice("Colours", scales[choice.scale].name), scales.size());
  choice.guesses_again = menu.add_button({"Guess again", "Go back to what the program suggests"});
  menu.add_text("Use the **arrows**, or type a number. **Esc** closes.", {theme.muted, 11});
  if (menu.is_entered()) menu.close();
}

}  // namespace warpstep::ui
