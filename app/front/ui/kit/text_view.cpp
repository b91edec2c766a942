#include "front/ui/kit/text_view.h"

#include <fmt/format.h>

#include <bit>
#include <utility>

#include "core/figures/shown_lines.h"
#include "core/text/encoding.h"
#include "front/ui/kit/widgets.h"

namespace warpstep::ui {
namespace {

using editing::Anchor;
using editing::Motion;
using editing::TextBuffer;

constexpr float text_line_height = 18;
constexpr float text_size = 12;
constexpr float scroll_bar_size = 9;
constexpr float note_gap = 5;

/// The visible columns of a piece of a line, with tabs as spaces, and `?` for what has no glyph.
struct TextPiece {
  std::size_t column = 0;
  std::string text;
};

/// Moves `column` past `text`, or to `end` at least.
TextPiece visible_piece(std::string_view text, std::size_t& column, std::size_t begin, std::size_t end) {
  TextPiece piece;
  while (!text.empty() && column < end) {
    const std::size_t size = text::character_size(text);
    const std::size_t next = editing::column_after(text[0], column);
    if (next > begin) {
      if (piece.text.empty()) piece.column = column;
      const bool is_control = (text[0] >= 0 && text[0] < ' ') || text[0] == '\x7F';
      piece.text += text[0] == '\t' ? std::string(next - column, ' ')
                    : is_control    ? "?"
                                    : text::as_utf8(text.substr(0, size));
    }
    column = next;
    text.remove_prefix(size);
  }
  return piece;
}

}  // namespace

/// Where things are in one frame. Heights are from the top of the text, whatever shows.
struct TextView::Layout {
  const Painter& painter;
  Rect area;  ///< Without the scroll bar.
  float gutter = 0;
  float advance = 0;
  std::size_t line_count = 0;
  std::map<std::size_t, std::vector<std::pair<Colour, Prose>>> notes;

  float room() const { return area.width - gutter; }
  static float height_of(const Prose& note) { return note.height() + 6 + note_gap; }

  double top_of(std::size_t line) const {
    double top = static_cast<double>(line) * text_line_height;
    for (auto above = notes.begin(); above != notes.lower_bound(line); ++above) {
      for (const auto& [colour, note] : above->second) top += height_of(note);
    }
    return top;
  }

  std::size_t line_at(double height) const {
    std::size_t line = 0;
    for (std::size_t stride = std::bit_floor(line_count); stride > 0; stride /= 2) {
      if (line + stride < line_count && top_of(line + stride) <= height) line += stride;
    }
    return line;
  }
};

bool TextView::take_motion(TextBuffer& buffer, ImGuiKeyChord chord) {
  const Anchor anchor = (chord & ImGuiMod_Shift) != 0 ? Anchor::stays : Anchor::follows;
  switch (chord & ~ImGuiMod_Shift) {
    case ImGuiKey_LeftArrow: buffer.move(Motion::left, anchor); break;
    case ImGuiKey_RightArrow: buffer.move(Motion::right, anchor); break;
    case ImGuiMod_Ctrl | ImGuiKey_LeftArrow: buffer.move(Motion::word_left, anchor); break;
    case ImGuiMod_Ctrl | ImGuiKey_RightArrow: buffer.move(Motion::word_right, anchor); break;
    case ImGuiKey_Home: buffer.move(Motion::line_start, anchor); break;
    case ImGuiKey_End: buffer.move(Motion::line_end, anchor); break;
    case ImGuiMod_Ctrl | ImGuiKey_Home: buffer.move(Motion::start, anchor); break;
    case ImGuiMod_Ctrl | ImGuiKey_End: buffer.move(Motion::end, anchor); break;
    case ImGuiKey_UpArrow: buffer.move_down(-1, anchor); break;
    case ImGuiKey_DownArrow: buffer.move_down(1, anchor); break;
    case ImGuiKey_PageUp:
    case ImGuiKey_PageDown: {
      const int lines = (chord & ~ImGuiMod_Shift) == ImGuiKey_PageUp ? -page_ : page_;
      buffer.move_down(lines, anchor);
      top_ += lines * static_cast<double>(text_line_height);
      break;
    }
    default: return false;
  }
  return true;
}

void TextView::take_command(TextBuffer& buffer, ImGuiKeyChord chord) const {
  const bool is_code = kind_ == Kind::code;
  const auto copy = [&] {
    const bool is_empty = buffer.anchor() == buffer.cursor();
    const TextBuffer::Range range = is_empty ? buffer.whole_line_at(buffer.cursor()) : buffer.selection();
    ImGui::SetClipboardText(std::string(buffer.part(range)).c_str());
    return range;
  };
  switch (chord) {
    case ImGuiKey_Backspace:
    case ImGuiMod_Shift | ImGuiKey_Backspace: return buffer.erase(Motion::left);
    case ImGuiKey_Delete: return buffer.erase(Motion::right);
    case ImGuiMod_Ctrl | ImGuiKey_Backspace: return buffer.erase(Motion::word_left);
    case ImGuiMod_Ctrl | ImGuiKey_Delete: return buffer.erase(Motion::word_right);
    case ImGuiKey_Enter:
    case ImGuiMod_Shift | ImGuiKey_Enter:
      if (kind_ != Kind::field) is_code ? buffer.break_line() : buffer.paste("\n");
      return;
    case ImGuiKey_Tab: return is_code ? buffer.indent() : void();
    case ImGuiMod_Shift | ImGuiKey_Tab: return is_code ? buffer.unindent() : void();
    case ImGuiMod_Ctrl | ImGuiKey_KeypadDivide:
    case ImGuiMod_Ctrl | ImGuiKey_Slash: return is_code ? buffer.toggle_comment() : void();
    case ImGuiMod_Ctrl | ImGuiKey_A: return buffer.select(0, buffer.text().size());
    case ImGuiMod_Ctrl | ImGuiKey_Z: return void(buffer.undo());
    case ImGuiMod_Ctrl | ImGuiKey_Y:
    case ImGuiMod_Ctrl | ImGuiMod_Shift | ImGuiKey_Z: return void(buffer.redo());
    case ImGuiMod_Ctrl | ImGuiKey_C:
    case ImGuiMod_Ctrl | ImGuiKey_Insert: return void(copy());
    case ImGuiMod_Ctrl | ImGuiKey_X:
    case ImGuiMod_Shift | ImGuiKey_Delete: {
      const auto [begin, end] = copy();
      buffer.select(begin, end);
      return begin != end ? buffer.erase(Motion::right) : void();
    }
    case ImGuiMod_Ctrl | ImGuiKey_V:
    case ImGuiMod_Ctrl | ImGuiMod_Shift | ImGuiKey_V:
    case ImGuiMod_Shift | ImGuiKey_Insert: {
      const char* clipboard = ImGui::GetClipboardText();
      std::string text = clipboard == nullptr ? "" : clipboard;
      if (kind_ == Kind::field) {
        text.erase(text.find_last_not_of("\r\n") + 1);
        std::ranges::replace_if(text, [](char byte) { return byte == '\r' || byte == '\n'; }, ' ');
      }
      return buffer.paste(text);
    }
    default: return;
  }
}

void TextView::take(TextBuffer& buffer, const Stroke& stroke) {
  const auto before = std::pair(buffer.revision(), buffer.cursor());
  if (!stroke.character.empty()) {
    buffer.type(stroke.character);
  } else if (take_motion(buffer, stroke.chord)) {
    reveal_ = Reveal::edge;
  } else {
    take_command(buffer, stroke.chord);
  }
  if (before != std::pair(buffer.revision(), buffer.cursor()) && stroke.chord != (ImGuiMod_Ctrl | ImGuiKey_A))
    reveal_ = Reveal::edge;
}

bool TextView::take_mouse(const Layout& layout, TextBuffer& buffer, const std::string& id) {
  const ImGuiIO& io = ImGui::GetIO();
  const Rect area = layout.area;
  const Point mouse = layout.painter.mouse();
  const bool is_in_gutter = kind_ == Kind::code && mouse.x < area.x + layout.gutter - 4;
  layout.painter.item(id, area);
  if (ImGui::IsItemHovered()) {
    if (!is_in_gutter) ImGui::SetMouseCursor(ImGuiMouseCursor_TextInput);
    top_ -= (io.KeyShift ? 0 : io.MouseWheel) * 3 * text_line_height;
    left_ -= (io.MouseWheelH + (io.KeyShift ? io.MouseWheel : 0)) * 6 * layout.advance;
  }
  is_scrolling_ = false;
  if (!ImGui::IsItemActive() || !ImGui::IsMousePosValid()) return false;

  const std::size_t place = buffer.place_at(layout.line_at(top_ + mouse.y - area.y),
                                            (left_ + mouse.x - area.x - layout.gutter) / layout.advance);
  const bool is_click = ImGui::IsItemActivated();
  if (is_click) {
    const int clicks = ImGui::GetMouseClickedCount(ImGuiMouseButton_Left);
    unit_ = is_in_gutter || clicks > 2 ? Unit::line : clicks == 2 ? Unit::word : Unit::character;
  } else if (!ImGui::IsMouseDragging(ImGuiMouseButton_Left, 2)) {
    return false;
  }
  const TextBuffer::Range under = unit_ == Unit::line   ? buffer.whole_line_at(place)
                                  : unit_ == Unit::word ? buffer.word_at(place)
                                                        : TextBuffer::Range{place, place};
  if (is_click) grabbed_ = io.KeyShift ? TextBuffer::Range{buffer.anchor(), buffer.anchor()} : under;
  if (under.begin < grabbed_.begin) {
    buffer.select(grabbed_.end, under.begin);
  } else {
    buffer.select(grabbed_.begin, std::max(under.end, grabbed_.end));
  }
  if (is_click) return true;
  // The further past an edge, the faster.
  const float down = mouse.y - std::clamp(mouse.y, area.y, area.bottom());
  const float start = area.x + std::min(layout.gutter, area.width);
  const float across = unit_ == Unit::line ? 0 : mouse.x - std::clamp(mouse.x, start, area.right());
  const float rate = 12 * std::min(io.DeltaTime, 0.1F);
  top_ += down * rate;
  left_ += across * rate;
  is_scrolling_ = down != 0 || across != 0;
  return false;
}

void TextView::scroll(const Layout& layout, const TextBuffer& buffer) {
  const double height = layout.area.height;
  if (const Reveal reveal = std::exchange(reveal_, Reveal::no); reveal != Reveal::no) {
    const std::size_t line = buffer.line_at(buffer.cursor());
    const double margin = height < 5 * text_line_height ? 0 : text_line_height;
    const double top = layout.top_of(line) - margin;
    const double bottom = std::min(layout.top_of(line + 1) + margin, top + height);
    if (reveal == Reveal::centre && (top < top_ || bottom > top_ + height)) top_ = (top + bottom - height) / 2;
    top_ = std::min(std::max(top_, bottom - height), top);
    const double x = static_cast<double>(buffer.column_at(buffer.cursor())) * layout.advance;
    const double slack = 3 * layout.advance;
    if (x < left_ + slack) left_ = x < layout.room() - slack ? 0 : x - slack;
    left_ = std::max(left_, x + slack - layout.room());
  }
  const double spare = kind_ == Kind::field ? 0 : text_line_height;
  top_ = std::max(0.0, std::min(top_, layout.top_of(buffer.line_count()) + spare - height));
}

void TextView::draw_line(const Layout& layout, const TextBuffer& buffer, std::size_t line, const Show& show) const {
  const Painter& painter = layout.painter;
  const Theme& theme = painter.theme;
  const Rect row{layout.area.x, layout.area.y + static_cast<float>(layout.top_of(line) - top_), layout.area.width,
                 text_line_height};
  const float middle = row.centre().y;
  const bool has_cursor = show.has_keys && line == buffer.line_at(buffer.cursor());
  const auto [begin, end] = buffer.selection();
  if (const auto notes = layout.notes.find(line); notes != layout.notes.end()) {
    painter.fill(row, faded(notes->second[0].first, 0.2F));
    painter.fill({row.x, row.y, 3, row.height}, notes->second[0].first);
    painter.record(row, fmt::format("[marked {}]", line + 1));
    float y = row.bottom();
    for (const auto& [colour, note] : notes->second) {
      const Rect box{row.x + layout.gutter, y + 2, note.width() + 14, note.height() + 6};
      painter.fill(box, faded(colour, 0.12F), 4);
      note.draw({box.x + 7, box.y + 3});
      y += Layout::height_of(note);
    }
  } else if (has_cursor && begin == end && kind_ == Kind::code) {
    painter.fill(row, faded(theme.muted, 0.12F));
  }
  if (kind_ == Kind::code) {
    painter.text_right({row.x + layout.gutter - 8, middle}, std::to_string(line + 1),
                       {has_cursor ? theme.text : faded(theme.muted, 0.8F), 10.5F, Face::code});
  }

  const Clip clip(painter, {row.x + layout.gutter - 2, row.y, layout.room() + 2, row.height});
  const auto x_of = [&](std::size_t column) {
    const double x = static_cast<double>(column) * layout.advance - left_;
    return row.x + layout.gutter + static_cast<float>(std::clamp<double>(x, -100, row.width + 100));
  };
  if (show.has_keys && begin != end && begin <= buffer.end_of(line) && end > buffer.start_of(line)) {
    const float from = x_of(buffer.column_at(std::max(begin, buffer.start_of(line))));
    const float to = x_of(buffer.column_at(std::min(end, buffer.end_of(line))) + (end > buffer.end_of(line) ? 1 : 0));
    painter.fill({from, row.y, to - from, row.height}, faded(theme.accent, 0.32F));
  }
  const std::string_view text = buffer.line(line);
  const auto first = static_cast<std::size_t>(left_ / layout.advance);
  const std::size_t last = first + static_cast<std::size_t>(std::max(0.0F, layout.room()) / layout.advance) + 2;
  std::size_t column = 0;
  const char* drawn = text.data();
  const auto draw_up_to = [&](const char* stop, Colour colour) {
    const TextPiece piece = visible_piece({std::exchange(drawn, stop), stop}, column, first, last);
    if (piece.text.find_first_not_of(' ') != std::string::npos)
      painter.text({x_of(piece.column), middle}, piece.text, {colour, text_size, Face::code});
  };
  if (kind_ == Kind::code) {
    // It holds a copy of the text, less any byte order mark.
    const auto here = [&](const char* there) {
      return text.data() + text.size() -
             std::min<std::size_t>(std::to_address(code_.line_text(line).end()) - there, text.size());
    };
    for (const Token& token : code_.line(line)) {
      draw_up_to(here(token.text.data()), theme.text);
      draw_up_to(here(token.text.data() + token.text.size()), colour_of(theme, token));
    }
  }
  draw_up_to(text.data() + text.size(), theme.text);
  if (buffer.text().empty()) painter.text({x_of(0) + 3, middle}, show.hint, {faded(theme.muted, 0.8F), 12.5F});
  if (has_cursor)
    painter.fill({x_of(buffer.column_at(buffer.cursor())) - 1, row.y + 1, 2, row.height - 2}, theme.accent);
}

bool TextView::draw(const Painter& painter, Rect area, TextBuffer& buffer, const Show& show) {
  if (area.width < 4 * scroll_bar_size || area.height < 2 * scroll_bar_size) return false;
  const Clip clip(painter, area);
  const float bar = kind_ == Kind::field ? 0 : scroll_bar_size;
  const Rect upright_bar = area.cut_right(bar);
  const Rect flat_bar = area.cut_bottom(bar);
  const float advance = painter.width("0000000000", {0, text_size, Face::code}) / 10;
  const auto digits = static_cast<float>(std::to_string(buffer.line_count()).size());
  Layout layout{painter, area, kind_ == Kind::code ? std::max(40.0F, digits * advance + 12) : 4, advance,
                buffer.line_count()};
  for (const auto& [line, notes] : show.notes) {
    for (const Note& note : notes)
      layout.notes[line].emplace_back(note.colour, Prose(painter, note.text, {note.colour, 11.5F}, layout.room() - 18));
  }
  page_ = std::max(1, static_cast<int>(area.height / text_line_height) - 1);
  if (kind_ == Kind::code && std::exchange(tokenized_revision_, buffer.revision()) != buffer.revision())
    code_.set_text(buffer.text());

  ImGui::PushID(show.id.c_str());
  const bool is_clicked = take_mouse(layout, buffer, "text");
  scroll(layout, buffer);
  const std::size_t first = layout.line_at(top_);
  const std::size_t last = layout.line_at(top_ + area.height);
  std::size_t columns = buffer.column_at(buffer.cursor());
  for (std::size_t line = first; line <= last; ++line)
    columns = std::max(columns, buffer.column_at(buffer.end_of(line)));
  const double width = static_cast<double>(columns + 3) * advance;
  left_ = std::max(0.0, std::min(left_, width - layout.room()));
  {
    const Clip lines(painter, area);
    for (std::size_t line = first; line <= last; ++line) draw_line(layout, buffer, line, show);
  }
  if (kind_ != Kind::field) {
    scroll_bar(painter, "down", upright_bar, top_, area.height, layout.top_of(buffer.line_count()) + text_line_height);
    scroll_bar(painter, "across", {area.x + layout.gutter, flat_bar.y, layout.room(), bar}, left_, layout.room(),
               width);
  }
  ImGui::PopID();
  return is_clicked;
}

}  // namespace warpstep::ui
