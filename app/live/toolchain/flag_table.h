// What is done with each of nvcc's flags. One that is not listed is passed on, if it is harmless in a shell.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace warpstep::toolchain {

enum class Treatment : std::uint8_t {
  pass,
  ignore,     ///< Warpstep does the same anyway, or it changes nothing that can be seen.
  leave_out,  ///< With a note, unless its value is FlagRule::harmless_value.
  refuse,
  define,
  include_path,
  system_path,
  pre_include,
  library_path,
  library,
  architecture,
  relocatable,
  language,
  host_options
};

struct FlagRule {
  std::string_view name;
  std::string_view long_name;
  bool has_value = false;
  Treatment treatment = Treatment::pass;
  std::string_view reason;
  std::string_view harmless_value;
};

constexpr std::string_view would_optimise = "optimised code cannot be followed line by line";

inline constexpr auto flag_rules = [] {
  using enum Treatment;
  constexpr std::string_view no_program = "Warpstep compiles and links the whole program itself. Name all its files";
  constexpr std::string_view no_output = "Warpstep keeps what it builds in its cache";
  return std::to_array<FlagRule>({
      {"-D", "--define-macro", true, define},
      {"-U", "--undefine-macro", true},
      {"-I", "--include-path", true, include_path},
      {"-isystem", "--system-include", true, system_path},
      {"-include", "--pre-include", true, pre_include},
      {"-L", "--library-path", true, library_path},
      {"-l", "--library", true, library},
      {"-arch", "--gpu-architecture", true, architecture},
      {"-gencode", "--generate-code", true, architecture},
      {"-code", "--gpu-code", true, ignore},
      {"-rdc", "--relocatable-device-code", true, relocatable},
      {"-dc", "--device-c", false, relocatable},
      {"-x", "--x", true, language},
      {"-Xcompiler", "--compiler-options", true, host_options},

      {"-std", "--std", true},
      {"-default-stream", "--default-stream", true},
      {"-maxrregcount", "--maxrregcount", true},
      {"-ftz", "--ftz", true},
      {"-fmad", "--fmad", true},
      {"-prec-div", "--prec-div", true},
      {"-prec-sqrt", "--prec-sqrt", true},
      {"-Werror", "--Werror", true},
      {"-diag-suppress", "--diag-suppress", true},
      {"-ftemplate-depth", "--ftemplate-depth", true},
      {"-static-global-template-stub", "--static-global-template-stub", true},
      {"-use_fast_math", "--use_fast_math"},
      {"-extended-lambda", "--extended-lambda"},
      {"-expt-extended-lambda", "--expt-extended-lambda"},
      {"-expt-relaxed-constexpr", "--expt-relaxed-constexpr"},
      {"-allow-unsupported-compiler", "--allow-unsupported-compiler"},
      {"-restrict", "--restrict"},
      {"-w", "--disable-warnings"},
      {"-Wno-deprecated-gpu-targets", "--Wno-deprecated-gpu-targets"},
      {"-Wno-deprecated-declarations", "--Wno-deprecated-declarations"},
      {"-Wdefault-stream-launch", "--Wdefault-stream-launch"},
      {"-Wmissing-launch-bounds", "--Wmissing-launch-bounds"},
      {"-Wext-lambda-captures-this", "--Wext-lambda-captures-this"},

      {"-g", "--debug", false, ignore},
      {"-G", "--device-debug", false, ignore},
      {"-lineinfo", "--generate-line-info", false, ignore},
      {"-link", "--link", false, ignore},
      {"-run", "--run", false, ignore},
      {"-m64", "--m64", false, ignore},
      {"-t", "--threads", true, ignore},
      {"-forward-unknown-to-host-compiler", "--forward-unknown-to-host-compiler", false, ignore},
      {"-forward-unknown-to-host-linker", "--forward-unknown-to-host-linker", false, ignore},
      {"-forward-unknown-opts", "--forward-unknown-opts", false, ignore},
      {"-MD", "--generate-dependencies-with-compile", false, ignore},
      {"-MMD", "--generate-nonsystem-dependencies-with-compile", false, ignore},
      {"-MP", "--generate-dependency-targets", false, ignore},
      {"-MF", "--dependency-output", true, ignore},
      {"-MT", "--dependency-target-name", true, ignore},
      {"-compress-mode", "--compress-mode", true, ignore},
      {"-Xfatbin", "--fatbin-options", true, ignore},

      {"-O", "--optimize", true, leave_out, would_optimise, "0"},
      {"-cudart", "--cudart", true, leave_out, "only a shared CUDA runtime lets Warpstep see the calls", "shared"},
      {"-dopt", "--dopt", true, leave_out, would_optimise},
      {"-dlto", "--dlink-time-opt", false, leave_out, would_optimise},
      {"-lto", "--lto", false, leave_out, would_optimise},
      {"-Xptxas", "--ptxas-options", true, leave_out, "it tunes machine code, and Warpstep builds for debugging"},
      {"-res-usage", "--resource-usage", false, leave_out, "the figures of a debug build would mislead"},
      {"-pg", "", false, leave_out, "the times of a watched program mean nothing"},
      {"-o", "--output-file", true, leave_out, no_output},
      {"-odir", "--output-directory", true, leave_out, no_output},
      {"-keep", "--keep", false, leave_out, no_output},
      {"-keep-dir", "--keep-dir", true, leave_out, no_output},
      {"-time", "--time", true, leave_out, no_output},
      {"-v", "--verbose", false, leave_out, "only the compiler's warnings and errors are shown"},
      {"-ccbin", "--compiler-bindir", true, leave_out, "WARPSTEP_HOST_COMPILER chooses the host compiler"},

      {"-c", "--compile", false, refuse, no_program},
      {"-dw", "--device-w", false, refuse, no_program},
      {"-dlink", "--device-link", false, refuse, no_program},
      {"-E", "--preprocess", false, refuse, no_program},
      {"-M", "--generate-dependencies", false, refuse, no_program},
      {"-MM", "--generate-nonsystem-dependencies", false, refuse, no_program},
      {"-ptx", "--ptx", false, refuse, no_program},
      {"-cubin", "--cubin", false, refuse, no_program},
      {"-fatbin", "--fatbin", false, refuse, no_program},
      {"-cuda", "--cuda", false, refuse, no_program},
      {"-lib", "--lib", false, refuse, no_program},
      {"-ltoir", "--ltoir", false, refuse, no_program},
      {"-shared", "--shared", false, refuse, no_program},
      {"-dryrun", "--dryrun", false, refuse, no_program},
      {"-run-args", "--run-args", true, refuse, "Arguments for the program go after --"},
      {"-optf", "--options-file", true, refuse, "Give the flags themselves"},
      {"-Xlinker", "--linker-options", true, refuse,
       "Link a library with -L and -l; it is then also found at run time"},
  });
}();

}  // namespace warpstep::toolchain
