# For the tests of the wheel, of notebooks and of the viewer in a browser, and for linting their Python.
name: warpstep-python
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - auditwheel=6  # It brings pyelftools, with which a test reads the wheel.
  - firefox
  - geckodriver
  - gtk3  # Firefox needs it, and does not say so.
  - hatchling=1
  - ipykernel=7
  - jupyterlab=4
  - mypy
  - nbclient=0.11
  - pillow=12
  - pip
  - pytest=9
  - ruff
  - selenium=4
