"""`warpstep site`, on a teacher's course, from a server and from a folder."""

import functools
import http.server
import json
import shutil
import threading

import pytest
from selenium.webdriver import Keys

from front.web.viewer import Viewer, wait_until

TITLE = "</script> & 二"
LESSON = "week 1 #é"
LINK = "#lesson=week+1+%23%C3%A9"


@pytest.fixture(scope="module")
def course(warpstep, tmp_path_factory):
    folder = tmp_path_factory.mktemp("teacher") / "course"
    warpstep("new", folder / "first")
    lesson = (folder / "first").rename(folder / LESSON)
    settings = lesson / "lesson.toml"
    settings.write_text(settings.read_text().replace('title = "Spare threads"', f'title = "{TITLE}"'))
    (lesson / "marks.csv").write_text("private")
    return folder


@pytest.fixture(scope="module")
def site(warpstep, course):
    folder = course.parent / "public/cuda"
    assert "1 lesson and 7 runs" in warpstep("site", folder, course, "--pip", "warpstep.whl").stdout
    return folder


@pytest.fixture
def address(site):
    """Each test gets another port, and so a storage of its own."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/cuda/"
        server.shutdown()


def test_a_learner_goes_through_a_lesson_and_comes_back(browser, address):
    viewer = Viewer(browser, address)
    viewer.shows("</script> &", "home")
    viewer.click("Start")
    viewer.shows("A real program, paused")
    viewer.press(Keys.ESCAPE, "n")
    viewer.shows("3 blocks make 24 threads, for 20 elements")
    viewer.press(Keys.END, "=")
    viewer.shows("last: 1936", "status")
    viewer.press("i")
    viewer.shows("48 threads")
    for view, text in ("Warp", "threadIdx.x"), ("Speed", "Estimated time"), ("Races", "orders agree"):
        viewer.click(view)
        viewer.shows(text)
    viewer.click("Diff")
    viewer.shows("if (i < n)", "diff")

    viewer.click("Exercise")
    viewer.shows("twice", "starter")
    viewer.click("Hint")
    viewer.shows("Which element belongs to this thread?")
    viewer.click("Get the notebook")
    notebook = browser.downloads / f"{LESSON}.ipynb"
    wait_until(lambda: notebook.exists() and notebook.read_text().rstrip().endswith("}"))
    assert "warpstep.whl" in json.dumps(json.loads(notebook.read_text())["cells"])
    viewer.click("It passed")
    viewer.press(Keys.F2, *"700")
    viewer.shows("cudaErrorIllegalAddress", "reference")

    viewer = Viewer(browser, address + "index.html")
    viewer.shows("You have passed every lesson")


def test_links_lead_to_a_step_and_back_leads_to_the_program_before(browser, site):
    viewer = Viewer(browser, (site / "index.html").as_uri() + LINK + "&program=fixed&set.n=12&step=end")
    viewer.shows("last: 121", "status")
    wait_until(lambda: "step=end" not in browser.current_url)
    end = browser.current_url
    viewer.click("Broken")
    wait_until(lambda: "program=broken" in browser.current_url)
    browser.back()
    viewer.shows("turns the spare threads away")
    assert browser.current_url == end
    viewer.run("location.hash = 'lesson=other'")
    viewer.shows("not in this course", "notice")


def test_missing_files_are_named_and_can_be_tried_again(browser, site, address):
    viewer = Viewer(browser, address)
    viewer.settle()
    (site / "runs").rename(site / "away")
    viewer.run("location.hash = arguments[0]", LINK)
    viewer.shows("could not be fetched")
    (site / "away").rename(site / "runs")
    viewer.press("r")
    viewer.shows("Step 0 of")

    viewer = Viewer(browser, shutil.copyfile(site / "index.html", site.parent / "alone.html").as_uri())
    wait_until(lambda: "must lie beside this page" in viewer.message())


def test_a_site_replaces_its_own_files_and_no_others(warpstep, course, site, tmp_path):
    assert b"marks" not in (site / "index.html").read_bytes().split(b'id="content"')[1].split(b"</script>")[0]
    copy = shutil.copytree(site, tmp_path / "site")
    (copy / "runs/mine.js").write_text("mine")
    lesson = shutil.copytree(course / LESSON, tmp_path / "other")
    settings = lesson / "lesson.toml"
    settings.write_text(settings.read_text().replace("[12, 20, 45]", "[12, 20]"))
    warpstep("site", copy, lesson)
    assert len(list((copy / "runs").iterdir())) == 5 + 1 + 1, "the runs, the lessons' files, and mine"
    assert (copy / "runs/mine.js").read_text() == "mine"

    (tmp_path / "index.html").write_text("my home page")
    assert "did not write" in warpstep("site", tmp_path, lesson, status=2).stderr
    assert (tmp_path / "index.html").read_text() == "my home page"
    before = (copy / "index.html").read_bytes()
    (lesson / "broken.cu").write_text("int main() { oops; }")
    assert "other/broken does not compile" in warpstep("site", copy, lesson, status=2).stderr
    assert (copy / "index.html").read_bytes() == before
