"""The wheel, in a fresh virtual environment, on a machine that has no toolkit and no checkout."""

import os
import sys
import zipfile
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from front.python.notebooks import PROGRAM
from support.command import BUILD, ROOT, TOOLS, Command

python = Command(Path(sys.executable), dict(os.environ))

LIBRARIES = r"""#include <cstdio>
#include <curand.h>
#include <curand_kernel.h>
#include <thrust/version.h>
int main() {
  curandGenerator_t generator;
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  curandDestroyGenerator(generator);
  printf("Thrust %d\n", THRUST_MAJOR_VERSION);
}
"""
PROJECT = """cmake_minimum_required(VERSION 3.18)
project(lab CUDA)
find_package(CUDAToolkit REQUIRED)
add_executable(lab lab.cu)
target_link_libraries(lab CUDA::cudart CUDA::curand)
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    words = ["-m", "pip", "wheel", "--no-build-isolation", "--wheel-dir", folder, ROOT]
    python(*words, variables={"WARPSTEP_WHEEL_FROM": str(BUILD)})
    return folder / "warpstep-0.1.0-py3-none-manylinux_2_28_x86_64.whl"


@pytest.fixture(scope="module")
def home(tmp_path_factory, wheel):
    """Its folder `my env` is a virtual environment that has the wheel."""
    folder = tmp_path_factory.mktemp("home")
    python("-m", "venv", "--without-pip", folder / "my env")
    install(folder, wheel)
    return folder


def install(home, requirement):
    python("-m", "pip", "--python", home / "my env/bin/python", "install", "--no-compile", requirement)


def bare_machine(home, *shown):
    """Runs a program where the toolkit and the checkout are hidden. A toolkit's files in /usr/local would fill in for
    those that NVIDIA's wheels lack."""
    words = ["--dev-bind", "/", "/", "--tmpfs", "/usr/local", "--tmpfs", ROOT, "--chdir", home]
    for folder in (sys.prefix, *shown):
        words += ["--ro-bind", folder, folder]
    bubblewrap = Command(TOOLS / "bwrap", {"HOME": str(home), "PATH": f"{home}/my env/bin:/usr/bin:/bin"})
    return lambda *arguments, **options: bubblewrap(*words, *arguments, **options)


def test_it_needs_only_glibc_2_28_and_names_no_folder_of_the_build(wheel, home):
    assert wheel.stat().st_size < 100_000_000
    names = zipfile.ZipFile(wheel).namelist()
    assert "warpstep/tree/share/warpstep/viewer/viewer.html" in names
    of_glibc = {"ld-linux-x86-64.so.2", "libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0", "librt.so.1"}
    at_hand = of_glibc | {Path(name).name for name in names}
    tree = next(home.glob("my env/lib/*/site-packages/warpstep/tree"))
    for file in [tree / "bin/warpstep", *tree.glob("lib/**/*.so*"), *tree.glob("share/warpstep/compiled/0*/program")]:
        with file.open("rb") as stream:
            elf = ELFFile(stream)
            tags = list(elf.get_section_by_name(".dynamic").iter_tags())
            assert {tag.needed for tag in tags if hasattr(tag, "needed")} <= at_hand, file
            folders = ":".join(getattr(tag, "rpath", "") + getattr(tag, "runpath", "") for tag in tags).split(":")
            assert all(folder.startswith("$ORIGIN") for folder in folders if folder), file
            for _, versions in elf.get_section_by_name(".gnu.version_r").iter_versions():
                assert all(int(one.name.split(".")[1]) <= 28 for one in versions if one.name.startswith("GLIBC_2")), (
                    file
                )


def test_without_nvcc_it_runs_lessons_and_says_how_to_get_one(home, display):
    if Path("/usr/bin/nvcc").exists():
        pytest.skip("This machine's toolkit is among the system's files, and cannot be hidden.")
    run = bare_machine(home)
    assert "[host-reads-device-memory]" in run("warpstep", "run", "device-struct", status=1).stderr
    assert "first-kernel" in run("python", "-m", "warpstep", "lessons").stdout
    (home / "own.cu").write_text("int main() {}\n")
    assert "pip install 'warpstep[nvcc]'" in run("warpstep", "run", "own.cu", status=2).stderr

    mesa = ROOT / "build/deps/display"
    window = ["warpstep", "first-kernel", "--step", "end", "--screenshot", "window.png"]
    bare_machine(home, mesa)(
        *window, variables={"DISPLAY": display, "LD_LIBRARY_PATH": os.getenv("LD_LIBRARY_PATH", "")}
    )
    assert (home / "window.png").stat().st_size > 20_000


def test_with_its_extra_it_runs_a_students_files(home, wheel):
    if Path("/usr/bin/nvcc").exists() or not Path("/usr/bin/g++").exists():
        pytest.skip("This needs the system's g++, and no toolkit among the system's files.")
    install(home, f"{wheel}[nvcc]")
    run = bare_machine(home)
    assert "my env/lib" in run("warpstep", "doctor").stdout.splitlines()[0]

    (home / "homework.cu").write_text(PROGRAM.replace("atoi(argv[1])", "65"))
    with_tools = bare_machine(home, TOOLS.parent)
    fixed = with_tools(
        "warpstep", "run", "homework.cu", "--fix", status=1, variables={"WARPSTEP_BWRAP": TOOLS / "bwrap"}
    )
    assert "homework.cu:" in fixed.stderr
    assert "+++ " in fixed.stdout + fixed.stderr

    (home / "lab").mkdir()
    (home / "lab/lab.cu").write_text(LIBRARIES)
    (home / "lab/CMakeLists.txt").write_text(PROJECT)
    for tool in ("cmake", "ninja"):
        (home / "my env/bin" / tool).symlink_to(TOOLS / tool)
    assert with_tools("warpstep", "run", "lab", "-lcuda").stdout == "Thrust 3\n"

    no_compiler = run("warpstep", "run", "lab/lab.cu", status=2, variables={"PATH": f"{home}/my env/bin"})
    assert "g++ was not found" in no_compiler.stderr
