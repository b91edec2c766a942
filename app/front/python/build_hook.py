"""Hatchling's hook: builds Warpstep as ./run does, and puts the installed tree into the wheel."""

import os
import platform
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.config import BuilderConfig
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# pip sets these to isolate its build. They would break the Python and the pip that setup.sh installs.
_ISOLATION = ("PYTHON", "PIP_BUILD_TRACKER", "PIP_REQUIRE_VIRTUALENV", "PIP_CONSTRAINT", "DESTDIR")


def _run(*command: str | Path) -> None:
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_ISOLATION)}
    if subprocess.run(command, env=environment, stdin=subprocess.DEVNULL).returncode != 0:
        raise SystemExit("Warpstep could not be built. The cause is above.")


def _cmake_of(build: Path) -> str:
    lines = (build / "CMakeCache.txt").read_text("utf-8").splitlines()
    return next(line.partition("=")[2] for line in lines if line.startswith("CMAKE_COMMAND:"))


class TreeHook(BuildHookInterface[BuilderConfig]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
            raise SystemExit(
                f"Warpstep needs Linux on x86-64, and this is {platform.system()} on {platform.machine()}. On Windows, "
                "install it inside WSL2. On any system, use it in a notebook that runs on Linux, such as Colab's."
            )
        root = Path(self.root)
        build = Path(os.environ.get("WARPSTEP_WHEEL_FROM", root / "build")).absolute()
        if "WARPSTEP_WHEEL_FROM" not in os.environ:
            _run("bash", "-ec", 'source "$0" && build_target product', root / "third_party/setup.sh")

        if version == "editable":
            # The build tree has the layout of an installed one.
            _run(_cmake_of(build), "--build", build, "--target", "viewer")
            link = root / "app/front/python/warpstep/tree"
            link.unlink(missing_ok=True)
            link.symlink_to(build)
            return
        self._tree = tempfile.TemporaryDirectory()
        _run(_cmake_of(build), "--install", build, "--prefix", self._tree.name)
        # Hatchling stores a link as a copy of its file.
        build_data["force_include"][self._tree.name] = "warpstep/tree"
        build_data.update(pure_python=False, tag="py3-none-manylinux_2_28_x86_64")
