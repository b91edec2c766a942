#include "live/local/viewer_page.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/base/files.h"
#include "core/text/base64.h"
#include "core/text/encoding.h"
#include "live/os/subprocess.h"

namespace warpstep::local {
namespace {

/// Each is small enough to be decoded between two frames.
std::vector<std::string> base64_parts(std::string_view bytes) {
  constexpr std::size_t part_size = 3U << 18U;
  std::vector<std::string> parts;
  for (std::size_t at = 0; at < bytes.size(); at += part_size) parts.push_back(base64(bytes.substr(at, part_size)));
  return parts;
}

std::string script_of(const std::vector<std::string>& parts) {
  return "document.currentScript.parts = " + nlohmann::json(parts).dump() + ";\n";
}

/// The script announces each stage after an arrow, and ninja counts its steps in brackets.
void build_viewer(const std::filesystem::path& script, const session::TellProgress& tell, const std::stop_token& stop) {
  std::string line;
  const auto read = [&](std::string_view output) {
    for (const char letter : output) {
      if (letter != '\n') {
        line += letter;
        continue;
      }
      if (line.starts_with("==> ")) tell("Making the viewer for browsers: " + line.substr(4));
      if (line.starts_with("[step ")) tell("Making the viewer for browsers: " + line.substr(1, line.find(']') - 1));
      line.clear();
    }
  };
  const toolchain::ToolResult result = toolchain::run_tool(
      {script}, {.environment = {{"NINJA_STATUS", "[step %f of %t] "}}, .stop = stop, .on_output = read});
  if (result.status == 0) return;
  const std::string_view output(result.output.data(), result.output.find_last_not_of('\n') + 1);
  throw UserError(fmt::format("the viewer for browsers could not be built ({}). {} shows the whole log",
                              output.substr(output.rfind('\n') + 1), std::filesystem::canonical(script).string()));
}

}  // namespace

std::string load_viewer(const toolchain::Installation& installation, const session::TellProgress& tell,
                        const std::stop_token& stop) {
  const std::filesystem::path script = installation.prefix / "lib/warpstep/build-viewer";
  if (std::filesystem::exists(script) && !access_error(installation.prefix, Permission::write))
    build_viewer(script, tell, stop);
  return read_file(installation.share("viewer") / "viewer.html");
}

PageContent with_recording(const std::string& name, std::string bytes, session::Link link) {
  PageContent content{.recording = text::as_utf8(name) + std::string(recording::extension), .link = std::move(link)};
  content.files[content.recording] = std::move(bytes);
  return content;
}

std::string fill_page(std::string viewer, const PageContent& content,
                      const std::function<std::string(const std::string&)>& store) {
  nlohmann::json index = {{"recording", content.recording}, {"link", content.link}};
  if (!content.runs.empty()) index["runs"] = content.runs;
  std::vector<std::string> parts;
  for (const auto& [path, bytes] : content.files) {
    const std::size_t before = parts.size();
    std::ranges::move(base64_parts(bytes), std::back_inserter(parts));
    index["files"].push_back({path, parts.size() - before});
  }
  std::string elements;
  if (store) {
    elements = fmt::format("<script class=\"part\" src=\"{}\"></script>\n", store(script_of(parts)));
  } else {
    for (const std::string& part : parts)
      elements += R"(<script type="application/octet-stream" class="part">)" + part + "</script>\n";
  }
  elements += R"(<script type="application/json" id="content">)";
  // Only a `<` can end the element, and JSON has one only in a string.
  for (const char letter : index.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace))
    elements += letter == '<' ? "\\u003c" : std::string(1, letter);
  constexpr std::string_view place = "<!--content-->";
  const std::size_t at = viewer.find(place);
  if (at == std::string::npos) throw UserError("the viewer for browsers is damaged. Install Warpstep again.");
  return viewer.replace(at, place.size(), elements + "</script>");
}

std::string as_script(std::string_view recording) { return script_of(base64_parts(recording)); }

}  // namespace warpstep::local
