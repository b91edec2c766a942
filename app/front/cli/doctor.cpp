// warpstep doctor: tries each thing that Warpstep needs, rather than only looking for it.
#include <fmt/format.h>

#include <algorithm>

#include "front/cli/commands.h"
#include "front/gl/opengl.h"
#include "front/window/context.h"
#include "live/local/run.h"
#include "live/os/subprocess.h"
#include "live/os/temporary_folder.h"
#include "live/sandbox/sandbox.h"
#include "live/toolchain/compiler.h"
#include "live/toolchain/toolkit.h"

namespace warpstep::cli {
namespace {

enum class Need : std::uint8_t { required, optional };

/// Prints what `attempt` returns, or the UserError that it throws.
bool check(const char* name, Need need, const std::function<std::string()>& attempt) {
  try {
    fmt::print("ok       {:10}{}\n", name, attempt());
    return true;
  } catch (const UserError& error) {
    fmt::print("{:9}{:10}{}\n", need == Need::required ? "MISSING" : "absent", name, error.what());
    return false;
  }
}

/// The tool's path, and the line of its --version that has `word`.
std::string describe_tool(const std::filesystem::path& tool, std::string_view word) {
  const SourceFile answer{.text = toolchain::run_tool({tool, "--version"}).output};
  for (const std::string_view line : answer.lines()) {
    if (line.find(word) != std::string_view::npos) return fmt::format("{} ({})", tool.string(), line);
  }
  return tool;
}

/// The lessons were compiled ahead, and so prove nothing about the compilers.
Program compile_trial(const toolchain::Installation& installation, const local::DeviceChoice& device) {
  const TemporaryFolder folder;
  write_file(folder.path() / "trial.cu", "__global__ void kernel() {}\nint main() { kernel<<<1, 1>>>(); }\n");
  Program program = toolchain::compile(device.aimed({{folder.path() / "trial.cu"}}), installation);
  if (program.compiled()) return program;
  const auto error = std::ranges::find(program.messages, Severity::error, &CompilerMessage::severity);
  throw UserError(error->fix.empty() ? "a correct program does not compile: " + error->text : error->fix);
}

std::string try_gpu(const local::DeviceChoice& device, const Program& trial) {
  if (const std::string why = device.for_program(trial).why_simulated(Profile::standard); !why.empty())
    throw UserError(why + ". Programs run on the simulator.");
  const gpu::Gpu& gpu = *device.probe();
  return fmt::format("{} (compute capability {}.{}){}{}", gpu.name, gpu.resources.major, gpu.resources.minor,
                     gpu.concurrent_managed_access ? "" : "; the host cannot use managed memory while a kernel runs",
                     gpu.pageable_memory_access ? "; kernels can read the host's ordinary memory" : "");
}

std::string try_interop(const local::DeviceChoice& device) {
  if (device.probe()->is_own_runtime_too_new)
    throw UserError("this Warpstep was built with a newer CUDA than the driver supports, so buffers are uploaded.");
  if (device.probe()->is_exclusive)
    throw UserError("the GPU is in exclusive-process mode, so it is left to the program, and buffers are uploaded.");
  if (gpu::interop_available()) return "device buffers go straight to their textures";
  throw UserError(
      "CUDA cannot share memory with this window, so buffers are uploaded. On a laptop with two GPUs, set "
      "__NV_PRIME_RENDER_OFFLOAD=1 and __GLX_VENDOR_LIBRARY_NAME=nvidia.");
}

std::string try_lesson(const toolchain::Installation& installation, const local::DeviceChoice& device) {
  for (const course::Lesson& lesson : course::load_lessons(installation.share("lessons"))) {
    for (const course::Variant& variant : lesson.variants) {
      if (!variant.findings.empty()) continue;
      const Program program = toolchain::compile(device.aimed({{variant.source}}), installation);
      if (!program.compiled()) throw UserError("a lesson does not compile: " + program.messages.back().text);
      const local::DeviceChoice chosen = device.for_program(program, variant.needs);
      const session::Trace trace = local::run_to_end(program, chosen.record_options(installation, variant.profile), 60);
      if (!trace.findings.empty()) throw UserError("a correct program fails here: " + trace.findings[0].message);
      if (trace.steps.back()->kind != StepKind::exit || trace.steps.back()->exit_code != 0) {
        throw UserError("a correct program does not finish here: " + trace.steps.back()->output +
                        trace.steps.back()->stop_reason);
      }
      return fmt::format("ran a lesson in {} steps on the {}", trace.steps.size(),
                         trace.device.value_or(DeviceInfo()).name);
    }
  }
  throw UserError("no lesson has a correct program to try. Build or install Warpstep again.");
}

}  // namespace

int doctor_command(const toolchain::Installation& installation) {
  const local::DeviceChoice device(local::DeviceRequest::automatic);
  Program trial;
  bool is_ready =
      check("nvcc", Need::required, [] { return describe_tool(toolchain::find_toolkit().nvcc, "release"); });
  if (is_ready) {
    check("g++", Need::required, [] { return describe_tool(toolchain::find_toolkit().host_compiler, ")"); });
    is_ready = check("compiling", Need::required, [&] {
      trial = compile_trial(installation, device);
      return "your own programs compile";
    });
  }
  const bool has_gpu = check("GPU", Need::optional, [&] { return try_gpu(device, trial); });
  is_ready &= check("stepping", Need::required, [&] { return try_lesson(installation, device); });
  if (is_ready) {
    check("sandbox", Need::optional, [&] {
      try {
        return describe_tool(toolchain::Sandbox::find(installation).bubblewrap(), "bubblewrap");
      } catch (const UserError& error) {
        throw UserError(fmt::format("{} Only `warpstep grade` needs it.", error.what()));
      }
    });
  }

  std::optional<ui::Context> context;
  const bool has_window = check("window", Need::optional, [&] {
    context.emplace(64, 64);
    return "OpenGL 3.3 on " + gl::renderer();
  });
  if (has_gpu && has_window) check("interop", Need::optional, [&] { return try_interop(device); });
  return is_ready ? success : failure;
}

}  // namespace warpstep::cli
