name: warpstep-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=18.1
