name: warpstep-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - biome=2.4  # For the viewer's and the notebook's JavaScript.
  - clang-tools=22.1  # This clang-tidy does not search system headers, which took most of an older one's time.
  - clang-22=22.1  # For the compiler's own headers, which clang-tidy needs.
  - clang-format-18=18.1  # Later ones lay some of our code out differently.
