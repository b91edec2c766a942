// A link crosses to the page's script and back as lines of `key=value`.
#pragma once

#include <sstream>

#include "core/session/link.h"

namespace warpstep::web {

inline std::string to_text(const session::Link& link) {
  std::string text;
  for (const auto& [key, value] : link) text.append(key).append("=").append(value).append("\n");
  return text;
}

inline session::Link to_link(const std::string& text) {
  session::Link link;
  std::istringstream lines(text);
  for (std::string key; std::getline(lines, key, '=');) std::getline(lines, link[key]);
  return link;
}

}  // namespace warpstep::web
