"""The viewer in a notebook's outputs: in JupyterLab, and in frames like Colab's."""

import json
import secrets
import subprocess
import sys
from contextlib import contextmanager

import nbformat
import pytest
from selenium.common import JavascriptException, NoSuchFrameException, StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from front.python.notebooks import LOAD, VIEWER, execute, new_notebook, pages, run_cell

LARGE = "65536"


def until(browser, condition):
    passing = (JavascriptException, NoSuchFrameException, StaleElementReferenceException)
    return WebDriverWait(browser, 120, 0.2, passing).until(lambda _: condition())


@contextmanager
def inside(browser, frame):
    browser.switch_to.frame(frame)
    try:
        yield
    finally:
        browser.switch_to.parent_frame()


def drawn(browser):
    """A script gives None if its frame loads again meanwhile."""
    return browser.execute_script("return warpstep.isBusy() ? '' : warpstep.drawn()") or ""


def open_viewer(browser, place):
    """Waits until the viewer in `place` has drawn the cell's source, and returns its frame."""

    def frame_if_drawn():
        browser.execute_script("arguments[0].scrollIntoView({block: 'end'})", place)
        frame = place.find_element(By.TAG_NAME, "iframe")
        with inside(browser, frame):
            return "source cell.cu" in drawn(browser) and frame

    return until(browser, frame_if_drawn)


def wait_for_text(browser, place, text):
    until(browser, lambda: browser.execute_script("arguments[0].scrollIntoView()", place) or text in place.text)


@pytest.fixture
def lab(kernel_environment, tmp_path):
    """The address of a JupyterLab that serves `tmp_path`, with `{}` for a notebook's name."""
    token = secrets.token_hex()
    words = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    words += ["--expose-app-in-browser", "--LabApp.news_url=", "--LabApp.extension_manager=readonly"]
    words += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    runtime = tmp_path / ".runtime"
    environment = kernel_environment | {"JUPYTER_TOKEN": token, "JUPYTER_RUNTIME_DIR": str(runtime)}
    with subprocess.Popen(words, env=environment, cwd=tmp_path, stdin=subprocess.DEVNULL) as server:
        try:
            found = until(None, lambda: "".join(file.read_text() for file in runtime.glob("jpserver-*.json")))
            yield f"{json.loads(found)['url']}doc/tree/{{}}?token={token}"
        finally:
            server.terminate()


def open_notebook(browser, address):
    """Returns its cells, once its kernel is ready."""
    browser.get(address)
    state = "return jupyterapp.shell.currentWidget.sessionContext.session.kernel.status"
    until(browser, lambda: browser.execute_script(state) == "idle")
    count = browser.execute_script("return jupyterapp.shell.currentWidget.model.cells.length")
    cells = (By.CSS_SELECTOR, ".jp-Notebook .jp-Cell")
    until(browser, lambda: len(browser.find_elements(*cells)) == count)
    return browser.find_elements(*cells)


def command(browser, name, cell=0):
    script = """const [name, cell, done] = arguments;
        jupyterapp.shell.currentWidget.content.activeCellIndex = cell;
        jupyterapp.commands.execute(name).then(() => done());"""
    browser.execute_async_script(script, name, cell)


def forget_what_is_stored(browser):
    browser.execute_async_script("indexedDB.deleteDatabase('warpstep-notebooks').onsuccess = () => arguments[0]()")


def test_jupyterlab_steps_a_run_and_shows_it_again_when_reopened(browser, lab, tmp_path):
    file = tmp_path / "lab.ipynb"
    nbformat.write(new_notebook(LOAD, run_cell(LARGE), run_cell("65")), file)
    browser.set_script_timeout(200)
    _, large, small = open_notebook(browser, lab.format(file.name))
    command(browser, "notebook:run-all-cells")
    open_viewer(browser, large)
    frame = open_viewer(browser, small)
    assert "cell.cu:6: error:" in small.text
    assert "done 65 </script><b id=injected>" in small.text
    assert not browser.find_elements(By.ID, "injected")
    assert browser.switch_to.active_element != frame, "it must not take the keys from someone who is typing"
    with inside(browser, frame):
        toolbar = (browser.find_element(By.TAG_NAME, "canvas"), 0, -300)
        ActionChains(browser).move_to_element_with_offset(*toolbar).click().perform()
        for key, step in ((Keys.HOME, "Step 0 of"), (Keys.RIGHT, "Step 1 of")):
            ActionChains(browser).send_keys(key).perform()
            until(browser, lambda step=step: step in drawn(browser))

    command(browser, "docmanager:save")
    assert file.stat().st_size - VIEWER.stat().st_size < 200_000
    _, large, _ = open_notebook(browser, lab.format(file.name))
    open_viewer(browser, large)

    # As in another browser.
    forget_what_is_stored(browser)
    _, large, small = open_notebook(browser, lab.format(file.name))
    open_viewer(browser, small)
    wait_for_text(browser, large, "too large to save in the notebook. Run the cell again")

    command(browser, "notebook:clear-cell-output")
    command(browser, "docmanager:save")
    forget_what_is_stored(browser)
    _, _, small = open_notebook(browser, lab.format(file.name))
    wait_for_text(browser, small, "The viewer is in the output of `%load_ext warpstep`")
    command(browser, "notebook:run-cell")
    open_viewer(browser, small)


@pytest.mark.parametrize("origin", ["", "allow-same-origin"])
def test_outputs_in_frames_of_their_own_share_one_viewer(browser, origin, kernel_environment, tmp_path):
    # Colab's kernel has this function, which runs a script in the cell's frame and saves nothing.
    colab = """import pathlib, sys, types
sys.modules["google.colab.output"] = types.SimpleNamespace(
    eval_js=lambda script, ignore_result: pathlib.Path("unsaved.js").write_text(script))"""
    _, holder, run = execute(new_notebook(colab, LOAD, run_cell(LARGE)), kernel_environment, tmp_path)
    page = tmp_path / "frames.html"
    page.write_text("<!doctype html><title>Frames</title><div></div>")
    browser.get(page.as_uri())

    def add_frame(html):
        # A frame in a shadow tree is not among its parent's frames, so then only their origin joins them.
        script = """const [html, origin, done] = arguments, host = document.querySelector("div");
            const frame = Object.assign(document.createElement("iframe"), {width: 1100, height: 700, srcdoc: html});
            frame.sandbox = "allow-scripts " + origin;
            frame.onload = () => done(frame);
            (origin ? host.shadowRoot ?? host.attachShadow({mode: "open"}) : host).appendChild(frame);"""
        return browser.execute_async_script(script, html, origin)

    frame = add_frame(f"<script>{(tmp_path / 'unsaved.js').read_text()}</script>{pages(run)[0]}")
    with inside(browser, frame):
        wait_for_text(browser, browser.find_element(By.TAG_NAME, "body"), "Scroll to that cell, or run it again")
    add_frame(pages(holder)[0])
    with inside(browser, frame):
        open_viewer(browser, browser.find_element(By.TAG_NAME, "body"))
