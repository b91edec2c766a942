#include "front/handout/notebook.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "core/base/files.h"
#include "core/course/lesson_files.h"
#include "core/text/base64.h"
#include "core/text/encoding.h"
#include "front/handout/markup.h"

namespace warpstep::cli {
namespace {

namespace fs = std::filesystem;
using Cell = nlohmann::json;

// The second pip names a package that is installed by then, so only NVIDIA's wheels are fetched.
constexpr std::string_view set_up_code = R"(import glob, importlib.util, shutil, subprocess, sys
from IPython.core.error import UsageError

def pip_install(what):
    pip = subprocess.run([sys.executable, "-m", "pip", "install", what], capture_output=True, text=True)
    if pip.returncode != 0:
        raise UsageError(f"pip could not install {what}:\n{pip.stderr}")

if not getattr(importlib.util.find_spec("warpstep"), "origin", None):
    if not requirement:
        wheels = sorted(glob.glob("warpstep-*.whl"))
        if not wheels:
            raise UsageError("Warpstep is not installed. Put its wheel beside this notebook, and run this cell again.")
        requirement = wheels[-1]
    pip_install(requirement)
    if not shutil.which("nvcc"):
        pip_install("warpstep[nvcc]")
    importlib.invalidate_caches()

%load_ext warpstep)";

constexpr std::string_view unpacking_code = R"(folder = pathlib.Path(tempfile.mkdtemp())
for name, contents in files.items():
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(base64.b64decode(contents))
)";

/// JSON's strings are also Python's.
std::string python_string(std::string_view text) { return nlohmann::json(text::as_utf8(text)).dump(); }

/// Markdown leaves a block of HTML as it is, but a notebook typesets what stands between two dollar signs.
Cell prose_cell(const Html& prose) {
  std::string source;
  for (const char byte : prose.source) {
    if (byte == '$') {
      source += "<span>&#36;</span>";
    } else if (byte == '\\') {
      source += "<span>&#92;</span>";
    } else {
      source += byte == '\n' ? ' ' : byte;
    }
  }
  return {{"cell_type", "markdown"}, {"metadata", Cell::object()}, {"source", "<div>" + source + "</div>"}};
}

Cell code_cell(const std::string& source) {
  return {{"cell_type", "code"},
          {"execution_count", nullptr},
          {"metadata", Cell::object()},
          {"outputs", Cell::array()},
          {"source", text::as_utf8(source)}};
}

/// Jupyter and Colab then show only its first line.
Cell folded_cell(std::string_view title, const std::string& source) {
  Cell cell = code_cell(fmt::format("# @title {}\n{}", title, source));
  cell["metadata"] = {{"cellView", "form"}, {"jupyter", {{"source_hidden", true}}}};
  return cell;
}

/// Python that writes the lesson's files to a temporary folder, and sets `lesson`. A lesson may name files above its
/// own folder.
std::string carrying_code(const course::Lesson& lesson) {
  const auto whole = [](const fs::path& file) { return fs::absolute(file).lexically_normal(); };
  std::set<fs::path> files;
  for (const fs::path& file : course::files_of(lesson)) files.insert(whole(file));
  const fs::path folder = whole(lesson.file).parent_path();
  fs::path root = folder.parent_path();
  const auto is_outside = [&](const fs::path& file) { return *file.lexically_relative(root).begin() == ".."; };
  while (std::ranges::any_of(files, is_outside)) root = root.parent_path();

  std::string code = "import base64, pathlib, shlex, tempfile\n\nfiles = {\n";
  for (const fs::path& file : files)
    code += fmt::format("    {}: \"{}\",\n", python_string(file.lexically_relative(root).string()),
                        base64(read_file(file)));
  return fmt::format("{}}}\n{}lesson = shlex.quote(str(folder / {}))", code, unpacking_code,
                     python_string(folder.lexically_relative(root).string()));
}

/// With neither a byte order mark nor carriage returns, which a cell would show.
std::string starter_text(const course::Exercise& exercise) {
  constexpr std::string_view mark = "\uFEFF";
  std::string starter = text::read(exercise.starter);
  std::erase(starter, '\r');
  return starter.starts_with(mark) ? starter.substr(mark.size()) : starter;
}

Html instructions(const std::string& requirement) {
  Html all = paragraphs(
      "Run the set-up first. Then write your answer in the last code cell, and run that cell to check it. To step "
      "through your answer, copy it to a cell that starts with `%%warpstep`.");
  if (requirement.empty()) {
    all += paragraphs(
        "If Warpstep is not installed, get its wheel, the file `warpstep-*.whl`, from your teacher. Put it beside this "
        "notebook, or upload it in Colab's Files panel. The set-up then installs it.");
  }
  return all;
}

}  // namespace

std::string exercise_notebook(const course::Lesson& lesson, bool is_shipped, const std::string& requirement) {
  const course::Exercise& exercise = *lesson.exercise;
  std::vector<Cell> cells = {prose_cell(html("<h1>{}</h1>{}<hr>{}", phrase(lesson.title), paragraphs(exercise.task),
                                             instructions(requirement))),
                             folded_cell("Set-up: install and load Warpstep",
                                         fmt::format("requirement = {}\n{}", python_string(requirement), set_up_code))};
  if (!is_shipped) cells.push_back(folded_cell("Set-up: the lesson's files, for the check", carrying_code(lesson)));
  cells.push_back(
      code_cell(fmt::format("%%warpstep_check {}\n{}", is_shipped ? lesson.id : "{lesson}", starter_text(exercise))));
  Html hints;
  for (std::size_t i = 0; i < exercise.hints.size(); ++i)
    hints += html("<details><summary>Hint {}</summary>{}</details>", i + 1, paragraphs(exercise.hints[i]));
  if (!hints.empty()) cells.push_back(prose_cell(hints));

  for (std::size_t i = 0; i < cells.size(); ++i) cells[i]["id"] = fmt::format("cell-{}", i);
  const Cell kernel = {{"display_name", "Python 3"}, {"language", "python"}, {"name", "python3"}};
  return Cell{{"cells", cells}, {"metadata", {{"kernelspec", kernel}}}, {"nbformat", 4}, {"nbformat_minor", 5}}.dump(
             1) +
         "\n";
}

}  // namespace warpstep::cli
