# A display for the window tests. It has its own prefix, so that this Mesa never stands in for a real driver.
name: warpstep-display
channels:
  - conda-forge
  - nodefaults
dependencies:
  - xorg-xvfb-server=21.1
  - mesalib=26
  - xdotool=4
