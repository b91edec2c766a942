// Reads the command line and hands over to a command.
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "core/base/limits.h"
#include "front/cli/commands.h"
#include "live/local/rerun.h"
#include "live/toolchain/project/stand_ins.h"

namespace warpstep::cli {
namespace {

constexpr const char* examples = R"(Examples:
  warpstep                                  pick a lesson in the window
  warpstep homework.cu                      step through your own program
  warpstep run homework.cu -- 1024          check it without a window, passing it an argument
  warpstep run main.cu kernels.cu -Iinclude -DN=64
  warpstep run lab3 --target scan           a program of the Makefile or CMakeLists.txt in lab3
  warpstep run homework.cu --traffic        see which lines waste memory traffic
  warpstep run device-struct --program fixed --json report.json
  warpstep run homework.cu --record demo.warpstep
  warpstep run homework.cu --html run.html  the run in one file that opens in any browser
  warpstep grade reduction class/*.cu --csv marks.csv
  warpstep errors 700                       explain an error code
  warpstep doctor                           see what works on this machine)";

std::string not_empty(const std::string& name) { return name.empty() ? "it needs a file's name" : ""; }

template <class T>
void add_choice(CLI::App& command, const std::string& name, auto& value, const std::map<std::string, T>& choices,
                const std::string& help) {
  std::vector<std::string> names;
  names.reserve(choices.size());
  for (const auto& choice : choices) names.push_back(choice.first);
  command
      .add_option_function<std::string>(
          name, [&value, choices](const std::string& text) { value = choices.at(text); }, help)
      ->check(CLI::IsMember(names));
}

void add_device(CLI::App& command, local::DeviceRequest& device) {
  using enum local::DeviceRequest;
  add_choice<local::DeviceRequest>(command, "--device", device, {{"auto", automatic}, {"gpu", gpu}, {"sim", simulator}},
                                   "Where kernels run; auto takes a GPU if there is one");
}

void add_limits(CLI::App& command) {
  for (const LimitSetting& setting : limit_settings) {
    const std::string usual = setting.usual != 0 ? std::to_string(setting.usual) : "half of the machine's";
    command
        .add_option_function<std::string>(
            setting.flag, [&setting](const std::string& value) { setenv(setting.variable, value.c_str(), 1); },
            fmt::format("{}; {} by default", setting.meaning, usual))
        ->type_name(setting.is_in_mib ? "MIB" : "N")
        ->group("Limits");
  }
}

void add_timeout(CLI::App& command, double& seconds, const std::string& help, const CLI::Range& range = {0.0, 1e7}) {
  command.add_option("--timeout", seconds, help)->type_name("SECONDS")->check(range)->capture_default_str();
}

void add_target(CLI::App& command, TargetOptions& options) {
  add_limits(command);
  add_device(command, options.device);
  command.add_option("--program", options.program, "Which of a lesson's programs, such as fixed");
  command.add_option("--target", options.project_target, "Which of a project's programs")->type_name("NAME");
  add_choice<Profile>(command, "--profile", options.profile,
                      {{"linux", Profile::standard}, {"windows", Profile::windows}},
                      "windows simulates concurrentManagedAccess = 0");
  // Only for the help: take_nvcc_flags has removed these, whose values CLI11 would take for options.
  command.add_option("--nvcc-flag")
      ->description("Any flag for nvcc. Usual ones, such as -I, -D, -l, -std, -arch and -rdc=true, need no --nvcc-flag")
      ->type_name("FLAG");
  command.add_option("TARGET", options.targets,
                     "The program's .cu, .cpp and .c files, and any objects and libraries; a project's folder, "
                     "Makefile or CMakeLists.txt; a lesson; or a recording");
}

/// A file such as -1.cu, or a lesson's folder, would be taken for an option. In grading, any file's name counts:
/// learners name their files, and `*` could hand over one called --no-sandbox.
void tell_files_from_options(std::vector<std::string>& words) {
  namespace fs = std::filesystem;
  const bool is_grading = !words.empty() && words[0] == "grade";
  for (std::string& word : words) {
    std::error_code ignored;
    const bool is_source = word.find('.') != std::string::npos && fs::is_regular_file(word, ignored);
    const bool is_file = is_grading ? fs::exists(fs::symlink_status(word, ignored)) : is_source;
    if (word.starts_with('-') && (is_file || fs::is_directory(word, ignored))) word.insert(0, "./");
  }
}

CLI::App& add_grade(CLI::App& app, GradeOptions& options) {
  CLI::App& command = *app.add_subcommand("grade", "Check a class's files against a lesson's exercise, in a sandbox");
  command.add_option("lesson", options.lesson, "The lesson's id or folder")->required();
  command.add_option("files", options.files, "One .cu file for each learner");
  command.add_option("--csv", options.csv, "Also write the table as CSV")->type_name("OUT");
  add_timeout(command, options.timeout, "Stop a case after this long", {0.1, 1e5});
  command.add_option("--memory", options.memory, "The most that one file may use, compiling included")
      ->type_name("MIB")
      ->check(CLI::Range(1, 1 << 24))
      ->capture_default_str();
  command.add_option("--jobs", options.jobs, "How many files at once")->type_name("N")->check(CLI::Range(1, 128));
  command.add_option("--seed", options.seed, "Use the inputs of an earlier grading")->type_name("N");
  command.add_flag("--no-sandbox", options.no_sandbox, "Run the files without bubblewrap, with access to all of yours");
  command.footer("Example:\n  warpstep grade reduction class/*.cu --csv marks.csv");
  return command;
}

CLI::App& add_handout(CLI::App& app, HandoutOptions& options) {
  CLI::App& command = *app.add_subcommand("handout", "Run a lesson or a program, and write its steps as one HTML file");
  add_target(command, options);
  command.get_option("TARGET")->description("A lesson's id or folder, or a program's files; and then OUT.html");
  command.add_flag("--solution", options.solution, "Include the exercise's solution");
  add_timeout(command, options.timeout, "Stop a program after this long; 0 for never");
  command.footer("Arguments after -- go to the program.\n\nExample:\n  warpstep handout reduction reduction.html");
  return command;
}

CLI::App& add_site(CLI::App& app, SiteOptions& options) {
  CLI::App& command = *app.add_subcommand("site", "Write a course as a static site, which runs in any browser");
  command.add_option("OUT_DIR", options.folder, "Where to write it")->required()->check(not_empty);
  command.add_option("LESSONS_DIR", options.lessons, "A lesson, or a folder of lessons; Warpstep's own by default");
  command.add_option("--pip", options.requirement, "What the notebooks install Warpstep from, such as a wheel's URL")
      ->type_name("REQUIREMENT");
  add_timeout(command, options.timeout, "Stop a program after this long; 0 for never");
  command.footer("Examples:\n  warpstep site public\n  warpstep site public my-course");
  return command;
}

CLI::App& add_calibrate(CLI::App& app, CalibrateOptions& options) {
  CLI::App& command = *app.add_subcommand("calibrate", "Measure your GPU, so that estimated times are for that GPU");
  CLI::Option* use =
      command.add_option("--use", options.use, "Measure nothing, and take a saved model or the default one")
          ->type_name("FILE|default")
          ->check(not_empty);
  command.add_flag("--show", options.show, "Print the model that is in use, as a file to hand on")->excludes(use);
  command.footer(R"(Examples:
  warpstep calibrate
  warpstep calibrate --show > lab-gpu.toml
  warpstep calibrate --use lab-gpu.toml)");
  return command;
}

int dispatch(std::span<char*> words) {
  // Its words are a compiler's.
  if (words.size() > 1 && words[1] == toolchain::stand_in_subcommand)
    return toolchain::serve_as_stand_in(words.subspan(2));
  CLI::App app("Steps through a CUDA program, draws its memory, and explains what went wrong.", "warpstep");
  app.set_version_flag("--version", "warpstep " WARPSTEP_VERSION);
  app.get_formatter()->enable_footer_formatting(false);
  app.footer(examples);
  app.require_subcommand(0, 1);

  WindowOptions window;
  add_target(app, window);
  app.add_option("--step", window.step, "Open at step N, counting from 0, or at the end")->type_name("N|end");
  app.add_option("--inside", window.inside, "Open inside launch N, counting from 1")->type_name("N");
  app.add_option("--view", window.view, "What to show of that launch")
      ->check(CLI::IsMember({"grid", "warp", "speed", "races"}));
  app.add_option("--compare", window.compare, "Another program to set beside this one")->type_name("FILE.cu");
  app.add_option("--tab", window.tab, "Open a lesson at its diff or its exercise")
      ->check(CLI::IsMember({"diff", "exercise"}));
  app.add_flag("--present", window.present, "Start in presenter mode");
  app.add_option("--screenshot", window.screenshot, "Save the window as a PNG, and exit")->type_name("OUT.png");
  app.add_option("--size", window.size, "The window's size")->type_name("WxH");
  app.add_option("--theme", window.theme, "The colours")->check(CLI::IsMember({"dark", "light"}));

  RunOptions run;
  CLI::App& run_app =
      *app.add_subcommand("run", "Run a program to its end without a window, and report what was found");
  add_target(run_app, run);
  const CLI::Option* json =
      run_app.add_option("--json", run.json, "Also write the report as JSON; with no file, to standard output")
          ->type_name("OUT")
          ->expected(0, 1);
  run_app.add_option("--record", run.record, "Save the run in one file, which opens with no GPU and no nvcc")
      ->type_name("OUT.warpstep")
      ->check(not_empty);
  run_app.add_option("--html", run.html, "Save the run and the viewer in one file, which opens in any browser")
      ->type_name("OUT.html")
      ->check(not_empty);
  run_app.add_flag("--traffic", run.traffic,
                   "Count each line's sectors, bank conflicts and active lanes, and give occupancy");
  run_app.add_flag("--gpu-time", run.time,
                   "As --traffic, and then run an optimised build on the GPU to time each launch");
  run_app.add_flag("--fix", run.fix,
                   "Test fixes on a copy, on the simulator, and print each that passes as a diff. No file is changed");
  add_timeout(run_app, run.timeout, "Stop the program after this long; 0 for never");
  run_app.footer(R"(Arguments after -- go to the program.

Examples:
  warpstep run homework.cu -- 1024
  warpstep run main.cu kernels.cu -Iinclude -DN=64 --json report.json)");

  LessonsOptions lessons;
  CLI::App& lessons_app = *app.add_subcommand("lessons", "List the lessons, or those in a folder");
  lessons_app.add_option("folder", lessons.folder, "A lesson, or a folder of lessons");
  lessons_app.add_flag("--check", lessons.check, "Run each program, and compare it with what its lesson says");
  lessons_app.add_flag("--compile-ahead", lessons.compile)->group("");
  add_device(lessons_app, lessons.device);
  lessons_app.footer("Example:\n  warpstep lessons --check my-course");

  CheckOptions check;
  CLI::App& check_app = *app.add_subcommand("check", "Judge a file as the answer to a lesson's exercise");
  check_app.add_option("lesson", check.lesson, "A lesson's id or folder")->required();
  check_app.add_option("file", check.file, "The answer")->required();
  check_app.footer("Example:\n  warpstep check reduction answer.cu");

  std::vector<std::string> error_words;
  CLI::App& errors_app = *app.add_subcommand("errors", "List CUDA's error codes, or explain one");
  errors_app.add_option("words", error_words, "A number, a name, CUDA's message, or words");
  errors_app.footer("Examples:\n  warpstep errors 700\n  warpstep errors illegal memory access");

  GradeOptions grade;
  const CLI::App& grade_app = add_grade(app, grade);
  const CLI::App& attempt_app = *app.add_subcommand(attempt_subcommand)->group("");
  std::string rerun_folder;
  CLI::App& rerun_app = *app.add_subcommand(local::rerun_subcommand)->group("");
  rerun_app.add_option("folder", rerun_folder)->required();
  HandoutOptions handout;
  const CLI::App& handout_app = add_handout(app, handout);
  SiteOptions site;
  const CLI::App& site_app = add_site(app, site);
  std::string new_folder;
  CLI::App& new_app = *app.add_subcommand("new", "Start a lesson of your own from a small one that works");
  new_app.add_option("folder", new_folder, "Where to put it; its name is the lesson's id")->required();
  new_app.footer("Example:\n  warpstep new my-course/my-lesson");

  std::string harness_file;
  CLI::App& harness_app =
      *app.add_subcommand("harness", "Print a main for a file that has only kernels, or a solve function");
  harness_app.add_option("file", harness_file, "A .cu file with no main")->required();
  harness_app.footer("Example:\n  warpstep harness softmax.cu > softmax_main.cu\n  warpstep run softmax_main.cu");

  CalibrateOptions calibrate;
  const CLI::App& calibrate_app = add_calibrate(app, calibrate);
  CLI::App& doctor_app = *app.add_subcommand("doctor", "Check this machine, and say how to mend what is missing");
  doctor_app.footer("");

  const auto divider = std::ranges::find(words, std::string_view("--"));
  if (divider != words.end()) window.arguments = run.arguments = handout.arguments = {divider + 1, words.end()};
  std::vector<std::string> own(words.begin() + 1, divider);
  tell_files_from_options(own);
  window.nvcc_flags = run.nvcc_flags = handout.nvcc_flags = take_nvcc_flags(own);
  try {
    app.parse(std::vector(own.rbegin(), own.rend()));
    // In `run --json main.cu`, the file is the program.
    if (run.targets.empty() && (run.json.ends_with(".cu") || run.json.ends_with(".warpstep")))
      run.targets = {std::exchange(run.json, {})};
    run.prints_json = json->count() > 0 && run.json.empty();
    if (run_app && run.targets.empty()) throw CLI::RequiredError("target");
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? success : bad_usage;
  }
  for (const CLI::App* command : app.get_subcommands()) {
    if (std::ranges::any_of(app.get_options(), [](const CLI::Option* option) { return option->count() > 0; }))
      throw UserError(fmt::format("put the command first: warpstep {} ...", command->get_name()));
    if (const auto& flags = run.nvcc_flags; !flags.empty() && !run_app && !handout_app)
      throw UserError(fmt::format("`warpstep {}` takes no flags for nvcc, such as {}.", command->get_name(), flags[0]));
  }

  // A limit that is no number is refused now, and not in the middle of a run.
  for (std::size_t i = 0; i < limit_settings.size(); ++i) limit_of(static_cast<Limit>(i));
  const auto installation = toolchain::Installation::current();
  if (errors_app) return errors_command(error_words, installation);
  if (run_app) return run_command(run, installation);
  grade.files.insert(grade.files.end(), run.arguments.begin(), run.arguments.end());
  if (grade_app) return grade_command(grade, installation);
  if (attempt_app) return attempt_command(installation);
  if (rerun_app) return local::serve_rerun(rerun_folder, installation), success;
  if (handout_app) return handout_command(handout, installation);
  if (site_app) return site_command(site, installation);
  if (harness_app) return harness_command(harness_file);
  if (calibrate_app) return calibrate_command(calibrate, installation);
  if (new_app) return new_command(new_folder, installation);
  if (lessons_app) return lessons_command(lessons, installation);
  if (check_app) return check_command(check, installation);
  return doctor_app ? doctor_command(installation) : window_command(window, installation);
}

/// Undoes what a launcher or a batch system may hand down.
void reset_inherited_state() {
  // While it is ignored, a child that ends leaves no status, and a compiler that failed would seem to have worked.
  std::signal(SIGCHLD, SIG_DFL);
  // A file that is opened must not take the place of a standard stream that is closed.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
}

}  // namespace
}  // namespace warpstep::cli

int main(int argc, char** argv) {
  warpstep::cli::reset_inherited_state();
  // An installed tree's libX11 would look for the rules of dead keys where it was built.
  if (access("/usr/share/X11/locale", R_OK) == 0) setenv("XLOCALEDIR", "/usr/share/X11/locale", 0);
  try {
    return warpstep::cli::dispatch({argv, static_cast<std::size_t>(argc)});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpstep: %s\n", error.what());
    return warpstep::cli::bad_usage;
  }
}
