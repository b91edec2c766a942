#include "front/handout/markup.h"

#include "core/figures/shown_lines.h"
#include "core/text/markup.h"
#include "front/report/safe_output.h"

namespace warpstep::cli {
namespace {

using figures::Theme;

constexpr std::array<std::pair<const char*, figures::Colour Theme::*>, 18> colours = {{
    {"text", &Theme::text},
    {"keyword", &Theme::keyword},
    {"cuda", &Theme::cuda_word},
    {"literal", &Theme::literal},
    {"comment", &Theme::comment},
    {"panel", &Theme::panel},
    {"card", &Theme::card},
    {"border", &Theme::border},
    {"muted", &Theme::muted},
    {"accent", &Theme::accent},
    {"good", &Theme::good},
    {"warning", &Theme::warning},
    {"error", &Theme::error},
    {"changed", &Theme::changed},
    {"stack", &Theme::stack},
    {"heap", &Theme::heap},
    {"managed", &Theme::managed},
    {"device", &Theme::device},
}};

/// The first name that the colour has, from `first` on.
const char* name_of_colour(figures::Colour colour, std::string_view first) {
  return std::find_if(std::ranges::find(colours, first, [](const auto& entry) { return entry.first; }), colours.end(),
                      [&](const auto& entry) { return figures::light_theme().*entry.second == colour; })
      ->first;
}

Html spans(const text::Paragraph& paragraph) {
  Html all;
  for (const text::Span& span : paragraph) {
    const Html piece = span.is_code ? html("<code>{}</code>", span.text) : html("{}", span.text);
    all += span.is_bold ? html("<b>{}</b>", piece) : piece;
  }
  return all;
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char byte : printable(text, "\n\t")) {
    switch (byte) {
      case '&': safe += "&amp;"; break;
      case '<': safe += "&lt;"; break;
      case '>': safe += "&gt;"; break;
      case '"': safe += "&quot;"; break;
      case '\'': safe += "&#39;"; break;
      default: safe += byte;
    }
  }
  return safe;
}

Html phrase(std::string_view text) {
  Html all;
  for (const text::Paragraph& paragraph : text::read_markup(text))
    all += html("{}{}", all.empty() ? "" : " ", spans(paragraph));
  return all;
}

Html paragraphs(std::string_view text) {
  Html all;
  for (const text::Paragraph& paragraph : text::read_markup(text)) all += html("<p>{}</p>\n", spans(paragraph));
  return all;
}

Html code_line(const course::CodeLine& line) {
  const Theme& theme = figures::light_theme();
  const std::string_view text = line.text;
  const auto colour_at = [&](std::size_t i) { return colour_of(theme, line.token(line.words[i])); };
  Html all;
  std::size_t done = 0;
  for (std::size_t i = 0; i < line.words.size(); ++i) {
    const course::CodeWord& first = line.words[i];
    const figures::Colour colour = colour_at(i);
    while (i + 1 < line.words.size() && line.words[i + 1].is_changed == first.is_changed &&
           (first.is_changed || colour_at(i + 1) == colour))
      ++i;
    const std::string_view run = text.substr(first.begin, line.words[i].end - first.begin);
    all += html("{}", text.substr(done, first.begin - done));
    all += first.is_changed       ? html("<mark>{}</mark>", run)
           : colour == theme.text ? html("{}", run)
                                  : html(R"(<span class="{}">{}</span>)", name_of_colour(colour, "text"), run);
    done = line.words[i].end;
  }
  return all;
}

Html listing(std::string_view name, std::string_view text) {
  Html rows;
  for (const course::CodeLine& line : course::split_code(text))
    rows += html("<tr><th>{}</th><td>{}</td></tr>\n", line.number, code_line(line));
  return html("<table class=\"code\"><caption>{}</caption>\n{}</table>\n", name, rows);
}

Html colour_variables() {
  Html variables;
  Html classes;
  for (const auto& [name, member] : colours) {
    const figures::Colour colour = figures::light_theme().*member;
    variables += html("--{}: rgb({}, {}, {}); ", name, colour & 0xFFU, colour >> 8U & 0xFFU, colour >> 16U & 0xFFU);
    classes += html(".{0} {{ color: var(--{0}); }}\n", name);
  }
  return html(":root {{ {}}}\n{}", variables, classes);
}

const char* class_of(Space space) { return name_of_colour(figures::light_theme().of(space), "stack"); }

}  // namespace warpstep::cli
