// The flags that a program turns out to need, read from what the tools said about it.
#include "live/toolchain/flags.h"

#include <algorithm>
#include <array>
#include <utility>

namespace warpstep::toolchain {
namespace {

/// How nvcc, ptxas and nvlink say that device code refers to something outside its own file.
constexpr std::array signs_of_relocation = {"requires separate compilation mode", "Unresolved extern function",
                                            "is treated as a static definition", "(\"-rdc=false\")"};

/// By the start of their functions' names. The first that fits is taken.
constexpr std::array<std::pair<std::string_view, const char*>, 11> libraries = {{{"cublasLt", "cublasLt"},
                                                                                 {"cublas", "cublas"},
                                                                                 {"curand", "curand"},
                                                                                 {"cufft", "cufft"},
                                                                                 {"cusparse", "cusparse"},
                                                                                 {"cusolver", "cusolver"},
                                                                                 {"cudnn", "cudnn"},
                                                                                 {"nccl", "nccl"},
                                                                                 {"nvrtc", "nvrtc"},
                                                                                 {"nvtx", "nvToolsExt"},
                                                                                 {"cu", "cuda"}}};

const char* library_for(std::string_view symbol) {
  for (const auto& [start, library] : libraries) {
    if (symbol.starts_with(start) && symbol.size() > start.size() &&
        std::isupper(static_cast<unsigned char>(symbol[start.size()])) != 0)
      return library;
  }
  return nullptr;
}

}  // namespace

bool meet_compile_needs(std::string_view output, const std::vector<std::string>& headers, const Toolkit& toolkit,
                        Flags& flags, Folders& folders) {
  const auto says = [&](std::string_view words) { return output.find(words) != std::string_view::npos; };
  bool has_changed = false;
  if (!flags.is_relocatable && std::ranges::any_of(signs_of_relocation, says))
    has_changed = flags.is_relocatable = true;
  if (!flags.uses_openmp &&
      std::ranges::any_of(headers, [](const std::string& header) { return header.ends_with("/omp.h"); }))
    has_changed = flags.uses_openmp = true;
  constexpr const char* lambda_flag = "--extended-lambda";
  if (says("extended-lambda") && std::ranges::count(flags.compile, lambda_flag) == 0) {
    flags.compile.emplace_back(lambda_flag);
    has_changed = true;
  }

  const std::filesystem::path nvtx = toolkit.include_directory() / "nvtx3";
  if (says("fatal error: nvToolsExt") && exists(nvtx)) {
    const std::string flag = "-isystem=" + folders.add(nvtx, Folders::Owner::system);
    if (std::ranges::count(flags.compile, flag) != 0) return has_changed;
    flags.compile.push_back(flag);
    flags.notes.push_back({Severity::warning,
                           {},
                           "this toolkit has NVTX's headers only under nvtx3/, where a plain nvcc would not look",
                           "Write `#include <nvtx3/nvToolsExt.h>`."});
    has_changed = true;
  }
  return has_changed;
}

bool meet_link_needs(std::string_view output, const Toolkit& toolkit, Flags& flags) {
  // Many builds name the driver's library without calling it, and NVIDIA's wheels have no stub of it.
  const bool lacks_driver = output.find("cannot find -lcuda:") != std::string_view::npos ||
                            output.find("cannot find -lcuda\n") != std::string_view::npos;
  if (lacks_driver && !toolkit.has_library("cuda") && std::erase(flags.libraries, "cuda") != 0) return true;

  constexpr std::string_view mark = "undefined reference to `";
  const std::size_t before = flags.libraries.size();
  for (std::size_t at = 0; (at = output.find(mark, at)) != std::string_view::npos;) {
    at += mark.size();
    const char* library = library_for(output.substr(at));
    if (library != nullptr && toolkit.has_library(library) && std::ranges::count(flags.libraries, library) == 0)
      flags.libraries.emplace_back(library);
  }
  return flags.libraries.size() > before;
}

}  // namespace warpstep::toolchain
