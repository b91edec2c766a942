// warpstep errors
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>
#include <sstream>

#include "core/course/outline.h"
#include "core/error_codes/error_codes.h"
#include "front/cli/commands.h"

namespace warpstep::cli {
namespace {

using namespace error_codes;

void print_wrapped(const std::string& lead, const std::string& text) {
  constexpr std::size_t width = 80;
  std::istringstream words(text);
  std::string line = lead;
  for (std::string word; words >> word; line += " " + word) {
    if (line.size() + word.size() < width) continue;
    fmt::print("{}\n", std::exchange(line, std::string(lead.size(), ' ')));
  }
  fmt::print("{}\n", line);
}

void print_list(std::span<const Status> codes) {
  for (const Status status : codes) fmt::print("{:3}  {:37} {}\n", status, error_name(status), error_message(status));
}

void print_entry(const ErrorCode& code, const std::vector<course::Lesson>& lessons) {
  fmt::print("{} {}: \"{}\"\n", code.status, error_name(code.status), error_message(code.status));
  print_wrapped(" ", code.meaning);
  if (code.old_number != 0) print_wrapped(" ", fmt::format("Before CUDA 10.1 its number was {}.", code.old_number));
  if (const std::string meaning = origin_meaning(code.origin); !meaning.empty())
    print_wrapped(" ", fmt::format("[{}] {}", origin_name(code.origin), meaning));
  if (!code.causes.empty()) fmt::print("\nUsual causes\n");
  for (const std::string& cause : code.causes) print_wrapped("  -", cause);
  fmt::print("\nWhat to do\n");
  print_wrapped(" ", code.remedy);
  const auto programs = course::programs_that_provoke(lessons, error_name(code.status));
  if (!programs.empty() || !code.why_no_lesson.empty()) fmt::print("\nSee it happen\n");
  for (const auto& [lesson, variant] : programs)
    fmt::print("  warpstep {} --program {}\n", lessons[lesson].id, lessons[lesson].variants[variant].id);
  if (programs.empty() && !code.why_no_lesson.empty())
    print_wrapped(" ", "No lesson is about it. " + code.why_no_lesson);
}

}  // namespace

int errors_command(const std::vector<std::string>& words, const toolchain::Installation& installation) {
  const std::string query = fmt::format("{}", fmt::join(words, " "));
  const std::vector<Status> found = search_errors(query);
  if (found.empty()) {
    fmt::print(stderr, "warpstep: no error code fits `{}`. Try fewer words, or `warpstep errors` for the list.\n",
               query);
    return failure;
  }
  if (words.empty()) {
    print_list(found);
    return success;
  }
  print_entry(error_code(found[0]), course::load_lessons(installation.share("lessons")));
  if (found.size() > 1) fmt::print("\nThese fit too\n");
  print_list(std::span(found).subspan(1));
  return success;
}

}  // namespace warpstep::cli
