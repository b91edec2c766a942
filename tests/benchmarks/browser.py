"""How long the viewer holds up its page. docs/performance.md says how to run it, and has the figures."""

import tempfile
import time
from pathlib import Path

from front.web.viewer import Viewer, with_script
from support import browser as browsers
from support.command import BUILD, DATA, Command, private_environment

ALL_VIEWS = ("host", "grid", "warp", "speed", "races")
PROGRAMS = {
    "512 x 512 matrix product": (DATA / "programs/matmul.cu", "512", ALL_VIEWS[:3]),
    "96 x 96 matrix product": (DATA / "programs/matmul.cu", "96", ALL_VIEWS),
    "2048 x 2048 add": (DATA / "benchmarks/add.cu", "2048", ALL_VIEWS[:4]),
}

# A turn of the replays is the one call of the module with no arguments. A timer is late by as long as the page was held
# up by anything, the browser's own drawing included.
STOPWATCH = """
const note = (kind, start) => (longest[kind] = Math.max(longest[kind] ?? 0, performance.now() - start));
const promising = WebAssembly.promising;
window.longest = {};
WebAssembly.promising = (call) => call.length ? promising(call) : async () => {
  const start = performance.now();
  return promising(call)().finally(() => note("turn", start));
};
let last = performance.now();
setInterval(() => (note("pause", last), (last = performance.now())), 1);
"""


def measure(browser, page, views):
    viewer = Viewer(browser, with_script(page, STOPWATCH).as_uri())
    viewer.settle()
    for view in views:
        start = time.monotonic()
        link = "step=end" + f"&launch=1&view={view}" * (view != "host")
        viewer.run("window.longest = {}; location.hash = arguments[0]", link)
        time.sleep(0.3)
        while viewer.run("return warpstep.isBusy()"):
            time.sleep(0.2)
        seconds, longest = time.monotonic() - start, viewer.run("return window.longest")
        print(
            f"  {view:6} done in {seconds:4.1f} s; longest turn of a replay {longest['turn']:3.0f} ms (target 100); "
            f"longest pause {longest['pause']:3.0f} ms",
            flush=True,
        )


def main(folder, display):
    warpstep = Command(BUILD / "bin/warpstep", private_environment(folder))
    with browsers.start(folder, display) as browser:
        for name, (source, size, views) in PROGRAMS.items():
            warpstep("run", source, "--device", "sim", "--html", folder / "page.html", "--", size)
            print(name)
            measure(browser, folder / "page.html", views)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, browsers.virtual_display() as screen:
        main(Path(scratch), screen)
