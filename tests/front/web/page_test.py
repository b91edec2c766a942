"""`warpstep run --html`, opened from a folder."""

import re
import struct

import pytest
from selenium.webdriver import Keys

from front.web.viewer import Viewer, wait_until, with_script
from support.command import BUILD, DATA

HOSTILE = "</script><img src=x onerror=\"document.title='ran'\"><!--"
OCEAN_YELLOW = (240, 225, 100)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("pages")


@pytest.fixture(scope="module")
def race(warpstep, folder):
    """A lesson with a question, buffers and a data race."""
    warpstep("run", "histogram", "--device", "sim", "--html", folder / "race.html", status=1)
    return (folder / "race.html").as_uri()


def count_pixels(picture, colour):
    def is_near(other):
        return max(abs(a - b) for a, b in zip(colour, other, strict=True)) < 30

    return sum(count for count, other in picture.getcolors(1 << 24) if is_near(other))


def test_the_viewer_is_small_and_needs_nothing_else():
    page = (BUILD / "share/warpstep/viewer/viewer.html").read_bytes()
    assert len(page) <= 5_000_000
    assert not re.search(rb"(src|href)=.?(https?:)?//|SharedArrayBuffer", page)


def test_a_lesson_steps_asks_and_opens_each_kernel_view(browser, race):
    viewer = Viewer(browser, race)
    viewer.shows("Step 0 of")
    viewer.press(Keys.RIGHT, Keys.RIGHT, Keys.LEFT)
    viewer.shows("Step 1 of")
    viewer.press("n")
    viewer.shows("What can it hold afterwards?", "step")
    viewer.press((Keys.SHIFT, "b"))
    assert "Skip the question" not in viewer.text()
    viewer.shows("int[3600]", "memory")
    assert count_pixels(viewer.picture(), OCEAN_YELLOW) > 500, "the corners of the image have the greatest value"

    viewer.press(Keys.END)
    viewer.shows("of 3600 pixels", "status")
    viewer.press("i")
    viewer.shows("3,840 threads")
    viewer.click("Warp")
    viewer.press(Keys.RIGHT, Keys.RIGHT)
    viewer.shows("Step 2 of")
    viewer.click("Speed")
    viewer.shows("load from image")
    viewer.shows("Estimated time")
    viewer.click("Races")
    viewer.shows("One kernel, one input, two results")
    wait_until(lambda: "launch=1" in browser.current_url and "view=races" in browser.current_url)

    viewer.press("i", Keys.HOME, (Keys.SHIFT, Keys.F5))
    viewer.shows("Leave", "toolbar")
    viewer.press((Keys.SHIFT, Keys.F5))


def test_a_breakpoint_stops_in_the_thread_that_its_condition_names(browser, race):
    viewer = Viewer(browser, race)
    viewer.press((Keys.CONTROL, "g"), "9", Keys.ENTER, (Keys.SHIFT, Keys.F9), *"i == 777", Keys.ENTER, Keys.F5)
    viewer.shows("Block 3")
    viewer.shows("777")


def test_a_replay_gives_the_numbers_of_the_run_and_text_stays_text(browser, warpstep, folder):
    source = folder / "<b>é & 'ü'.cu"
    source.write_text(f"// {HOSTILE}\n" + (DATA / "programs/float_to_int.cu").read_text())
    page = folder / "cut.html"
    assert warpstep("run", source, "--device", "sim", "--html", page).stdout == "2 2\n"
    assert "onerror" not in page.read_text().split('id="module"')[0]
    viewer = Viewer(browser, page.as_uri() + "#step=end&launch=1&view=warp")
    viewer.shows("<img src=x")
    assert browser.title == "<b>é & 'ü'.warpstep - Warpstep"
    viewer.press(Keys.END, "e")
    viewer.click("[Format before]")
    viewer.click("Save")
    saved = wait_until(lambda: [file for file in browser.downloads.glob("*.npy") if file.stat().st_size > 0])
    assert struct.unpack("<2f", saved[0].read_bytes()[-8:]) == (2, 2)


def test_a_dropped_recording_opens_and_anything_else_is_named(browser, race):
    viewer = Viewer(browser, race)
    viewer.settle()
    whole = (DATA / "formats/recording-1.warpstep").read_bytes()
    viewer.drop("homework.cu", b"int main() {}")
    viewer.shows("homework.cu is not a recording", "notice")
    viewer.drop("cut.warpstep", whole[:-20])
    viewer.shows("cut.warpstep is cut short")
    viewer.drop("old.warpstep", whole)
    viewer.shows("Step 0 of")
    viewer.press(Keys.END, "i")
    viewer.shows("This launch")


def test_the_window_goes_on_while_a_replay_does_not_end(browser, warpstep, folder):
    page = folder / "slow.html"
    warpstep("run", DATA / "programs/slow_in_another_order.cu", "--device", "sim", "--html", page)
    viewer = Viewer(browser, page.as_uri() + "#step=end&launch=1&view=races")
    viewer.shows("Two orders")
    viewer.strike("t")
    viewer.shows("Dark", "toolbar")
    assert viewer.run("return warpstep.isBusy()")
    viewer.strike("i")
    viewer.shows("The end")
    viewer.settle()


def test_an_older_browser_replays_too(browser, race, folder):
    page = with_script(folder / "race.html", "delete WebAssembly.Suspending; delete WebAssembly.promising")
    viewer = Viewer(browser, page.as_uri() + "#step=end&launch=1&view=races")
    viewer.shows("One kernel, one input, two results")
    viewer.click("Grid")
    viewer.press(Keys.SPACE)
    viewer.shows("Play the launch")


def test_it_follows_the_size_and_the_pixel_ratio(start_browser, race):
    browser = start_browser(pixel_ratio=2)
    viewer = Viewer(browser, race)
    for size in (1100, 800), (900, 700):
        browser.set_window_size(*size)
        wait_until(lambda: viewer.run("return document.querySelector('canvas').width == 2 * innerWidth"))
        viewer.settle()
        last = viewer.find("?", "toolbar")
        assert 0 < 2 * viewer.run("return innerWidth") - last.x < 80
        assert last.height > 24
    viewer.click("?")
    viewer.shows("One step on")


def test_a_browser_without_webgl_is_told_so(start_browser, race):
    viewer = Viewer(start_browser(webgl=False), race)
    assert "needs WebGL 2" in viewer.message()


def test_a_page_replaces_only_a_page(warpstep, folder):
    source = folder / "mine.cu"
    source.write_text("int main() {}\n")
    assert "ends in .html" in warpstep("run", source, "--html", source, status=2).stderr
    assert "no folder" in warpstep("run", source, "--html", folder / "missing/a.html", status=2).stderr
    assert source.read_text() == "int main() {}\n"
