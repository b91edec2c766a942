"""Firefox, or Chromium when WARPSTEP_TEST_BROWSER=chromium, driven by Selenium."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver

from support.command import ROOT

# Selenium gets the path of each driver, so its manager has nothing to do. These keep it off the network anyway.
os.environ.update(SE_OFFLINE="true", SE_AVOID_STATS="true")

WINDOW = (1400, 1000)


def find_tool(name, prefix):
    found = shutil.which(name, path=f"{prefix}/bin:{os.environ['PATH']}")
    assert found, f"{name} was not found. ./run-tests installs all but Chromium and its driver."
    return found


@contextmanager
def virtual_display():
    """Yields a value for DISPLAY."""
    xvfb = find_tool("Xvfb", os.environ.get("WARPSTEP_DISPLAY_PREFIX", ROOT / "build/deps/display"))
    arguments = [xvfb, "-displayfd", "1", "-screen", "0", "3000x2200x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield ":" + server.stdout.readline().strip()
        finally:
            server.terminate()


def start_firefox(environment, downloads, webgl, pixel_ratio):
    options = webdriver.FirefoxOptions()
    options.binary_location = str(Path(sys.prefix) / "bin/FirefoxApp/firefox")
    for name, value in {
        "webgl.disabled": not webgl,
        "webgl.force-enabled": webgl,
        "layout.css.devPixelsPerPx": str(pixel_ratio),
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
    }.items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(find_tool("geckodriver", sys.prefix), env=environment))


def start_chromium(environment, downloads, webgl, pixel_ratio):
    options = webdriver.ChromeOptions()
    options.binary_location = find_tool("chromium", sys.prefix)
    options.add_argument("--headless")
    options.add_argument("--enable-unsafe-swiftshader" if webgl else "--disable-3d-apis")
    options.add_argument(f"--force-device-scale-factor={pixel_ratio}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # It does not start as root otherwise.
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    return webdriver.Chrome(options, webdriver.ChromeService(find_tool("chromedriver", sys.prefix), env=environment))


def start(folder, display, webgl=True, pixel_ratio=1):
    """A Selenium driver, whose `downloads` is the folder in which it saves files."""
    starters = {"firefox": start_firefox, "chromium": start_chromium}
    downloads = folder / "downloads"
    downloads.mkdir()
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "WAYLAND_"))}
    environment |= {"DISPLAY": display, "HOME": str(folder)}
    driver = starters[os.environ.get("WARPSTEP_TEST_BROWSER", "firefox")](environment, downloads, webgl, pixel_ratio)
    driver.downloads = downloads
    driver.set_window_size(*WINDOW)
    return driver
