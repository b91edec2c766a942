name: warpstep-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=18.1
  - clang-18=18.1  # For the compiler's own headers, which clang-tidy needs.
