// Reads the command line and hands over to a command.
#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "cli/commands.h"

namespace warpstep::cli {
namespace {

constexpr const char* examples = R"(Examples:
  warpstep                                  pick a lesson in the window
  warpstep homework.cu                      step through your own program
  warpstep run homework.cu -- 1024          check it without a window, passing it an argument
  warpstep run device-struct --program fixed --json report.json)";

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

void add_device(CLI::App& command, session::DeviceRequest& device) {
  using enum session::DeviceRequest;
  add_choice<session::DeviceRequest>(command, "--device", device,
                                     {{"auto", automatic}, {"gpu", gpu}, {"sim", simulator}},
                                     "Where kernels run; auto takes a GPU if there is one");
}

CLI::Option* add_target(CLI::App& command, TargetOptions& options) {
  add_device(command, options.device);
  command.add_option("--program", options.program, "Which of a lesson's programs, such as fixed");
  add_choice<Profile>(command, "--profile", options.profile,
                      {{"linux", Profile::standard}, {"windows", Profile::windows}},
                      "windows simulates concurrentManagedAccess = 0");
  return command.add_option("target", options.target, "A .cu file, a lesson's id, or a lesson's folder");
}

int dispatch(std::span<char*> words) {
  CLI::App app("Steps through a CUDA program, draws its memory, and explains what went wrong.", "warpstep");
  app.set_version_flag("--version", "warpstep " WARPSTEP_VERSION);
  app.footer(examples);
  app.require_subcommand(0, 1);

  WindowOptions window;
  add_target(app, window);
  app.add_option("--step", window.step, "Open at step N, counting from 0, or at the end")->type_name("N|end");
  app.add_option("--screenshot", window.screenshot, "Save the window as a PNG, and exit")->type_name("OUT.png");
  app.add_option("--size", window.size, "The window's size")->type_name("WxH");
  app.add_option("--theme", window.theme, "The colours")->check(CLI::IsMember({"dark", "light"}));

  RunOptions run;
  CLI::App& run_app =
      *app.add_subcommand("run", "Run a program to its end without a window, and report what was found");
  add_target(run_app, run)->required();
  run_app.add_option("--json", run.json, "Also write the report as JSON")->type_name("OUT");
  run_app.add_option("--timeout", run.timeout, "Stop the program after this long; 0 for never")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.0, 1e7))
      ->capture_default_str();
  run_app.footer("Arguments after -- go to the program.");

  LessonsOptions lessons;
  CLI::App& lessons_app = *app.add_subcommand("lessons", "List the lessons, or those in a folder");
  lessons_app.add_option("folder", lessons.folder, "A lesson, or a folder of lessons");
  lessons_app.add_flag("--check", lessons.check, "Run each program, and compare it with what its lesson says");
  lessons_app.add_flag("--compile-ahead", lessons.compile)->group("");
  add_device(lessons_app, lessons.device);
  lessons_app.footer("");

  CLI::App& doctor_app = *app.add_subcommand("doctor", "Check this machine, and say how to mend what is missing");
  doctor_app.footer("");

  const auto divider = std::ranges::find(words, std::string_view("--"));
  if (divider != words.end()) window.arguments = run.arguments = {divider + 1, words.end()};
  try {
    app.parse(static_cast<int>(divider - words.begin()), words.data());
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? success : bad_usage;
  }
  if (!app.get_subcommands().empty()) {
    for (const CLI::Option* option : app.get_options()) {
      if (option->count() > 0)
        throw UserError(fmt::format("put the command first: warpstep {} ...", app.get_subcommands()[0]->get_name()));
    }
  }

  const auto installation = toolchain::Installation::current();
  if (run_app) return run_command(run, installation);
  if (lessons_app) return lessons_command(lessons, installation);
  return doctor_app ? doctor_command(installation) : window_command(window, installation);
}

}  // namespace
}  // namespace warpstep::cli

int main(int argc, char** argv) {
  try {
    return warpstep::cli::dispatch({argv, static_cast<std::size_t>(argc)});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpstep: %s\n", error.what());
    return warpstep::cli::bad_usage;
  }
}
