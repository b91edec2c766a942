// warpstep grade
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <random>

#include "core/base/files.h"
#include "core/base/in_parallel.h"
#include "core/base/wire.h"
#include "core/text/encoding.h"
#include "front/cli/commands.h"
#include "front/report/safe_output.h"
#include "live/local/attempt.h"
#include "live/os/descriptor.h"
#include "live/sandbox/confinement.h"
#include "live/sandbox/sandbox.h"

namespace warpstep::cli {
namespace {

namespace fs = std::filesystem;
using toolchain::Sandbox;

constexpr std::size_t max_submission = 1U << 20U;
constexpr std::size_t max_reason = 400;
constexpr std::uint64_t max_reply = std::uint64_t{64} << 20U;

/// All that passes into a sandbox.
struct Request {
  course::Trial trial;
  double timeout = 0;

  void serialize(auto& io) { io(trial, timeout); }
};

struct Row {
  bool passed = false;
  std::size_t cases_passed = 0;
  std::string reason;
};

fs::path shared_folder(const std::vector<std::string>& files) {
  fs::path shared = fs::absolute(files[0]).parent_path();
  for (const std::string& file : files) {
    const fs::path folder = fs::absolute(file).parent_path();
    while (std::ranges::mismatch(shared, folder).in1 != shared.end()) shared = shared.parent_path();
  }
  return shared;
}

/// What lies below `class_folder` came from learners, and a link there could lead to the solution or to a private file.
/// Empty when there is none on the way to `file`.
fs::path link_above(const fs::path& file, const fs::path& class_folder) {
  std::error_code ignored;
  for (fs::path part = fs::absolute(file); part != class_folder && part.has_relative_path();
       part = part.parent_path()) {
    if (fs::is_symlink(part, ignored)) return part;
  }
  return {};
}

std::string read_submission(const fs::path& file, const fs::path& class_folder) {
  if (const fs::path link = link_above(file, class_folder); !link.empty())
    throw UserError(fmt::format("{} is a link, and links are not followed", link.filename().string()));
  std::error_code ignored;
  const auto fail = [] { throw UserError("it cannot be read: " + std::generic_category().message(errno)); };
  if (fs::exists(file, ignored) && !fs::is_regular_file(file, ignored)) throw UserError("it is not a regular file");
  const Descriptor opened(open(file.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  if (opened.get() < 0) fail();
  std::string text(max_submission + 1, '\0');
  std::size_t size = 0;
  for (ssize_t got = 0; (got = read(opened.get(), text.data() + size, text.size() - size)) != 0; size += got) {
    if (got < 0) fail();
  }
  if (size > max_submission) throw UserError(fmt::format("it is larger than {} MiB", max_submission >> 20U));
  text.resize(size);
  if (text.empty()) throw UserError("it is empty");
  return text::decode(std::move(text), "it");
}

class Grader {
 public:
  /// Throws UserError unless the solution passes, in the sandbox as well as outside.
  Grader(const course::Exercise& exercise, Sandbox sandbox, std::uint32_t seed, const GradeOptions& options,
         const toolchain::Installation& installation)
      : exercise_(exercise), sandbox_(std::move(sandbox)), seed_(seed), timeout_(options.timeout) {
    const double running = timeout_ * static_cast<double>(exercise.cases.size());
    limits_ = {default_timeout + running, options.memory << 20U, max_reply};
    local::AttemptOptions bench{installation};
    bench.timeout = std::max(bench.timeout, timeout_);
    auto outside = std::async(std::launch::async, [&] { return local::run_solution(exercise, seed, bench); });
    // Without this, a compiler that cannot work in the sandbox, or too tight a limit, would fail the whole class.
    const auto start = std::chrono::steady_clock::now();
    const toolchain::SandboxOutcome inside = attempt(text::read(exercise.solution));
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    solution_ = outside.get();
    if (const Row row = judge(inside); !row.passed) {
      throw UserError("nothing was graded, because the lesson's own solution fails when it is run as a submission: " +
                      printable(row.reason));
    }
    limits_.seconds = std::max(20.0, 5 * taken.count()) + running;
    limits_.reply_size = inside.reply->size() + (4U << 20U);
  }

  Row grade(const fs::path& file, const fs::path& class_folder) const {
    try {
      return judge(attempt(read_submission(file, class_folder)));
    } catch (const std::exception& error) {
      return {.reason = error.what()};
    }
  }

 private:
  toolchain::SandboxOutcome attempt(std::string_view text) const {
    const Request request{course::make_trial(exercise_, text, seed_), timeout_};
    return sandbox_.ask(attempt_subcommand, wire::encode(request), limits_);
  }

  Row judge(const toolchain::SandboxOutcome& outcome) const {
    if (!outcome.reply) return {.reason = outcome.ending};
    const auto attempt = wire::decode<course::Attempt>(*outcome.reply);
    if (!attempt) return {.reason = "its check gave a result that cannot be read"};
    const course::Verdict verdict = course::judge(exercise_, *attempt, solution_);
    return {verdict.passed(), verdict.cases_passed(), verdict.reason()};
  }

  const course::Exercise& exercise_;
  Sandbox sandbox_;
  std::uint32_t seed_;
  double timeout_;
  toolchain::SandboxLimits limits_;
  course::Attempt solution_;
};

Sandbox choose_sandbox(const GradeOptions& options, const course::Lesson& lesson,
                       const toolchain::Installation& installation) {
  if (options.no_sandbox) {
    fmt::print(stderr, "warpstep: with --no-sandbox, these programs can read and change all of your files.\n");
    return Sandbox::none();
  }
  std::vector<fs::path> secrets = {fs::absolute(lesson.file).parent_path(), lesson.exercise->solution};
  const fs::path class_folder = shared_folder(options.files);
  for (const fs::path file : options.files) {
    // A link's target is its maker's choice, and hiding that could break the sandbox for everyone.
    if (link_above(file, class_folder).empty()) secrets.insert(secrets.end(), {file, fs::absolute(file).parent_path()});
  }
  try {
    return Sandbox::find(installation, secrets);
  } catch (const UserError& error) {
    throw UserError(
        fmt::format("{} Nothing was graded. If you trust the files, --no-sandbox runs them unconfined.", error.what()));
  }
}

std::string shortened(std::string reason) {
  std::ranges::replace(reason, '\n', ' ');
  return reason.size() <= max_reason ? reason : std::string(text::cut(reason, max_reason)) + "…";
}

}  // namespace

int grade_command(const GradeOptions& options, const toolchain::Installation& installation) {
  const course::Lesson lesson = find_lesson_with_exercise(options.lesson, installation);
  if (options.files.empty()) throw UserError("name the files to grade: warpstep grade LESSON FILE.cu...");
  const course::Exercise& exercise = *lesson.exercise;
  if (std::ranges::count(options.files, "") != 0) throw UserError("one of the files' names is empty.");
  std::vector<fs::path> sources = {lesson.file, exercise.solution, exercise.starter};
  sources.insert(sources.end(), options.files.begin(), options.files.end());
  if (!options.csv.empty()) check_output(options.csv, sources);

  const std::uint32_t seed = options.seed.value_or(std::random_device()());
  const Grader grader(exercise, choose_sandbox(options, lesson, installation), seed, options, installation);

  std::size_t width = 4;
  for (const std::string& file : options.files)
    width = std::max(width, std::min<std::size_t>(printable(file).size(), 60));
  const auto print = [&](const std::string& file, const char* result, const std::string& cases,
                         const std::string& why) {
    std::string line = fmt::format("{:{}}  {:6}  {:8}  {}", printable(file), width, result, cases, printable(why));
    fmt::print("{}\n", line.erase(line.find_last_not_of(' ') + 1));
    std::fflush(stdout);
  };
  print("file", "result", "cases", "reason");
  std::string csv = "file,result,cases passed,reason\r\n";
  std::size_t passes = 0;
  const auto add_row = [&](std::size_t i, const Row& row) {
    const std::string& file = options.files[i];
    const char* result = row.passed ? "pass" : "fail";
    const std::string reason = shortened(row.reason);
    print(file, result, fmt::format("{} of {}", row.cases_passed, exercise.cases.size()), reason);
    csv += fmt::format("{},{},{},{}\r\n", csv_cell(file), result, row.cases_passed, csv_cell(reason));
    passes += row.passed ? 1 : 0;
  };
  const fs::path class_folder = shared_folder(options.files);
  in_parallel<Row>(
      options.files.size(), options.jobs != 0 ? options.jobs : cores_up_to(4),
      [&](std::size_t i) { return grader.grade(options.files[i], class_folder); }, add_row);
  fmt::print("\n{} of {} passed. --seed {} gives the same inputs again.\n", passes, options.files.size(), seed);
  std::fflush(stdout);
  if (!options.csv.empty()) replace_file(options.csv, csv);
  return passes == options.files.size() ? success : failure;
}

int attempt_command(const toolchain::Installation& installation) {
  toolchain::serve_confined([&](const Bytes& message) {
    const Request request = wire::decode<Request>(message).value();
    return wire::encode(local::attempt(request.trial, {.installation = installation, .timeout = request.timeout}));
  });
}

}  // namespace warpstep::cli
