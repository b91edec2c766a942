"""The fixtures of the tests in Python. ctest runs each file as one test; labels.cmake gives it its labels."""

from contextlib import ExitStack

import pytest

from support import browser as browsers
from support.command import BUILD, Command, private_environment


@pytest.fixture(scope="session")
def warpstep(tmp_path_factory):
    """The built command: `warpstep("run", file, status=1).stderr`."""
    return Command(BUILD / "bin/warpstep", private_environment(tmp_path_factory.mktemp("user")))


@pytest.fixture(scope="session")
def display():
    with browsers.virtual_display() as name:
        yield name


@pytest.fixture(scope="module")
def start_browser(tmp_path_factory, display):
    """`start_browser(webgl=False, pixel_ratio=2)` gives one more browser, which ends with the file's tests."""
    with ExitStack() as started:
        yield lambda **how: started.enter_context(browsers.start(tmp_path_factory.mktemp("browser"), display, **how))


@pytest.fixture(scope="module")
def browser(start_browser):
    """The tests of a file share it, since it takes seconds to start."""
    return start_browser()
