import os

import pytest

from support.command import BUILD, ROOT, TOOLS, private_environment


@pytest.fixture(scope="module")
def kernel_environment(tmp_path_factory):
    """With it, Python finds the package, and the package the build tree."""
    folder = tmp_path_factory.mktemp("user")
    package = folder / "packages/warpstep"
    package.mkdir(parents=True)
    (package / "tree").symlink_to(BUILD)
    for file in filter(lambda path: path.is_file(), (ROOT / "app/front/python/warpstep").iterdir()):
        (package / file.name).symlink_to(file)
    # The package does not look in the build's own tools, where nvcc is on a machine that had none.
    return private_environment(folder) | {
        "PATH": f"{os.environ['PATH']}:{TOOLS}",
        "PYTHONPATH": str(package.parent),
        "IPYTHONDIR": str(folder / "ipython"),
        "JUPYTER_CONFIG_DIR": str(folder / "jupyter"),
    }
