"""Where the program and its files are."""

import os
import sys
from pathlib import Path

PACKAGE = Path(__file__).absolute().parent
PROGRAM = PACKAGE / "tree/bin/warpstep"
LESSONS = PACKAGE / "tree/share/warpstep/lessons"
VIEWER = PACKAGE / "tree/share/warpstep/viewer/viewer.html"


def environment() -> dict[str, str]:
    """Tells the program where NVIDIA's wheels put nvcc. It takes that one only if the machine has none of its own."""
    # The first entry of sys.path may be the working directory, whose files are not to be run.
    folders = [PACKAGE.parent, *(Path(entry) for entry in sys.path if entry.endswith("-packages"))]
    places = [folder / "nvidia/cu13/bin/nvcc" for folder in folders]
    return {**os.environ, "WARPSTEP_PIP_NVCC": str(next(filter(os.path.isfile, places), places[0]))}
