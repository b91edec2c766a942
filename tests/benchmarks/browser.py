"""How long the viewer holds up its page. docs/performance.md says how to run it, and has the figures."""

import sys
import tempfile
import time
from pathlib import Path

from front.web.viewer import Viewer, without_pausing
from support import browser as browsers
from support.command import BUILD, DATA, Command, private_environment

PROGRAMS = {
    "512 x 512 matrix product": (DATA / "programs/matmul.cu", "512"),
    "2048 x 2048 add": (DATA / "benchmarks/add.cu", "2048"),
}

# A timer is late by as long as the page was held up, whether by a replay or by a frame.
WATCH = """
window.gaps = [];
let last = performance.now();
clearInterval(window.watch);
window.watch = setInterval(() => gaps.push(-last + (last = performance.now())), 1);
"""


def measure(browser, page):
    """For each view, the seconds until it is complete and the longest pause of the page in that time."""
    viewer = Viewer(browser, page.as_uri())
    viewer.settle()
    for view in "host", "grid", "warp", "speed", "races":
        start = time.monotonic()
        viewer.run(WATCH + "location.hash = arguments[0]", "step=end" + f"&launch=1&view={view}" * (view != "host"))
        time.sleep(0.5)
        while viewer.run("return warpstep.isBusy()"):
            time.sleep(0.2)
        yield view, time.monotonic() - start, viewer.run("return gaps.reduce((a, b) => Math.max(a, b))")


def main(folder, display):
    warpstep = Command(BUILD / "bin/warpstep", private_environment(folder))
    with browsers.start(folder, display) as browser:
        browser.set_script_timeout(600)
        for name, (source, size) in PROGRAMS.items():
            page = folder / "page.html"
            warpstep("run", source, "--device", "sim", "--html", page, "--", size)
            for how in page, *([without_pausing(page)] if "--compare" in sys.argv else []):
                print(name, "" if how == page else "(as in a browser that cannot pause WebAssembly)")
                for view, seconds, gap in measure(browser, how):
                    print(f"  {view:6} done in {seconds:5.1f} s, longest pause {gap:6.0f} ms (target 100)", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, browsers.virtual_display() as screen:
        main(Path(scratch), screen)
