// What to do about a compiler's message, where Warpstep knows better than the compiler says.
#include "live/toolchain/messages.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "core/harness/harness.h"
#include "core/syntax/code.h"
#include "core/syntax/lookalikes.h"
#include "core/syntax/tokens.h"
#include "live/toolchain/explanations/complaint.h"
#include "live/toolchain/flags.h"
#include "live/toolchain/pip.h"

namespace warpstep::toolchain {
namespace {

/// A call with a changed signature in the statements that reach `location`.
const Replacement* changed_call(const Sources& sources, SourceLocation location) {
  const auto is_called = [&](const Replacement& row) {
    const auto calls = [&](const syntax::Expression& part) {
      return part.form == syntax::Form::call && part.symbol == row.name;
    };
    return row.change == Change::signature && !syntax::find_at(sources, location, calls).empty();
  };
  const auto found = std::ranges::find_if(replacements(), is_called);
  return found == replacements().end() ? nullptr : &*found;
}

const Replacement* find_replacement(const CompilerMessage& message, const Sources& sources) {
  const std::string_view text = message.text;
  const bool is_member = has(text, "has no member");
  const std::string_view name = is_member ? quoted_after(text, "has no member") : unknown_name(text);
  for (const Replacement& row : replacements()) {
    if (row.name != name) continue;
    if (is_member ? row.change == Change::member && has(text, row.owner) : row.change == Change::name) return &row;
  }
  constexpr std::array about_arguments = {
      "arguments",          "argument of type",  "to convert from",           "could not convert",   "cannot convert",
      "invalid conversion", "incompatible type", "no instance of overloaded", "no matching function"};
  const bool is_about_arguments =
      message.severity == Severity::error &&
      std::ranges::any_of(about_arguments, [&](const char* words) { return has(text, words); });
  return is_about_arguments ? changed_call(sources, message.location) : nullptr;
}

std::string about_architecture(std::string_view name, int cuda_major) {
  const int oldest = oldest_architecture(cuda_major);
  int number = 0;
  std::from_chars(name.begin() + (name.find('_') + 1), name.end(), number);
  if (number >= oldest) return "Leave the flag out, or pick one from `nvcc --list-gpu-code`.";
  return fmt::format("CUDA {} builds for nothing older than sm_{}. Use `-arch=sm_{}`, or leave the flag out.",
                     cuda_major, oldest, oldest);
}

std::string about_missing_header(std::string_view header) {
  for (const std::string_view library : {"cublas", "curand", "cufft", "cusparse", "cusolver"}) {
    if (header.starts_with(library)) {
      return fmt::format(
          "This toolkit lacks that library. Install conda-forge's `lib{}-dev` beside nvcc, or point WARPSTEP_NVCC at a "
          "full toolkit.{}",
          library,
          pip_nvcc().empty()
              ? ""
              : fmt::format(" If nvcc is pip's, run `pip install 'cuda-toolkit[{}]==13.0.*'`.", library));
    }
  }
  if (header == "solve.h")
    return "LeetGPU supplies it, and it only declares `solve`. Make an empty file of that name beside this one.";
  if (header.starts_with("helper_"))
    return "It comes with NVIDIA's samples, not with CUDA. Name their `Common` folder with `-I`.";
  return "If it is in another folder, name that folder with `-I`. If it is a library's, install that library's "
         "development package.";
}

std::string advice_for(const CompilerMessage& message, const Sources& sources, int cuda_major) {
  const std::string_view text = message.text;
  if (const Replacement* row = find_replacement(message, sources); row != nullptr && row->since <= cuda_major)
    return describe(*row);
  if (text.starts_with("expected") && syntax::has_split_chevrons(sources.line_text(message.location)))
    return "A launch's brackets have spaces in them. Type `<<<` and `>>>` without any.";
  if (has(text, "unsupported GNU version")) {
    return "This g++ is too new for this nvcc. Install an older one, such as your system's `g++-12`, and set "
           "WARPSTEP_HOST_COMPILER to its path.";
  }
  if (has(text, "invalid multibyte character"))
    return "This line has a byte that is not UTF-8. Save the file as UTF-8.";
  if (has(text, "without '.sync' is not supported"))
    return "Use the form that ends in `_sync`, and give it the mask of the lanes that take part, such as `0xffffffff`.";
  if (text.starts_with("Unsupported gpu architecture")) return about_architecture(quoted_after(text, ""), cuda_major);
  if (text == "undefined reference to `main'" && harness::lacks_main(sources)) {
    const std::filesystem::path file = sources.files[0].path;
    const std::string main_file = file.parent_path() / (file.stem().string() + "_main.cu");
    return fmt::format(
        "None of these files has a `main`. Name the file that has it too; or have one written, with `warpstep harness "
        "{0} > {1}`, and then use `warpstep run {1}`.",
        file.string(), main_file);
  }
  if (text.starts_with("cannot find -l"))
    return "If the library is in a folder of your own, name that folder with `-L`.";
  if (has(text, ": No such file")) return about_missing_header(unknown_name(text));
  return "";
}

}  // namespace

void explain_messages(Program& program, int cuda_major) {
  // Each reads the source, and the first few are all that anyone acts on.
  constexpr int most_explained = 40;
  int count = 0;
  explain_misplaced_device_code(program);
  for (CompilerMessage& message : program.messages) {
    if (message.fix.empty()) message.fix = advice_for(message, program.sources, cuda_major);
    const bool may_be_explained = message.severity == Severity::error || has(message.text, "format string") ||
                                  has(message.text, "does not apply here");
    if (!message.fix.empty() || !may_be_explained || ++count > most_explained) continue;
    Complaint complaint{program.sources, message, program.messages};
    for (const auto explain : {explain_host_file, explain_link_error, explain_execution_space, explain_built_in,
                               explain_format, explain_device_variable, explain_arguments, explain_spelling}) {
      if (explain(complaint)) break;
    }
  }
  // A template repeats its complaint at each use.
  std::set<std::pair<SourceLocation, std::string>> explained;
  std::erase_if(program.messages, [&](const CompilerMessage& message) {
    return !message.cause.empty() && !explained.emplace(message.location, message.text).second;
  });
  // These only follow from a reference that is undefined.
  if (!program.compiled()) {
    std::erase_if(program.messages, [](const CompilerMessage& message) {
      return message.text.starts_with("relocation against") || message.text.starts_with("creating DT_TEXTREL");
    });
  }
}

void name_lookalikes(Program& program) {
  constexpr std::size_t most = 20;
  std::vector<CompilerMessage> errors;
  std::vector<CompilerMessage> doubts;
  for (int file = 0; file < std::ssize(program.sources.files); ++file) {
    for (const syntax::Lookalike& found : syntax::lookalikes_in_code(program.sources.files[file].lines())) {
      const SourceLocation location{file, found.line};
      // What the compiler says of such a line only follows from the character.
      const bool is_refused = std::ranges::any_of(program.messages, [&](const CompilerMessage& message) {
        return message.location == location && message.severity == Severity::error;
      });
      std::vector<CompilerMessage>& list = is_refused ? errors : doubts;
      if (list.size() == most) continue;
      std::erase_if(program.messages, [&](const CompilerMessage& message) { return message.location == location; });
      list.push_back({is_refused ? Severity::error : Severity::warning, location, found.problem, found.fix});
    }
  }
  errors.insert(errors.end(), doubts.begin(), doubts.end());
  program.messages.insert(program.messages.begin(), errors.begin(), errors.end());
}

}  // namespace warpstep::toolchain
