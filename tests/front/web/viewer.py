"""The viewer in a browser, as a learner uses it: by keys and clicks, and by what it draws."""

import base64
import io
import time
from dataclasses import dataclass

from PIL import Image
from selenium.webdriver import ActionChains
from selenium.webdriver.common.actions.action_builder import ActionBuilder

PATIENCE = 60


@dataclass
class Piece:
    """Some text of a frame, with its box in the canvas's pixels."""

    x: float
    y: float
    width: float
    height: float
    panel: str
    text: str


def wait_until(answer, describe=lambda: "it never happened"):
    deadline = time.monotonic() + PATIENCE
    while not (found := answer()):
        assert time.monotonic() < deadline, describe()
        time.sleep(0.05)
    return found


def with_script(page, script):
    """A copy of the page that first runs the script."""
    copy = page.with_stem(page.stem + "-changed")
    copy.write_text(page.read_text().replace("<body>", f"<body><script>{script}</script>", 1))
    return copy


class Viewer:
    def __init__(self, browser, address):
        self.browser = browser
        browser.get("about:blank")
        browser.get(address)

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def message(self):
        """What the page says in place of the window, or None."""
        return self.run("const m = document.getElementById('message'); return m.hidden ? null : m.textContent")

    def pieces(self):
        message = self.message()
        assert message is None or "loading" in message, message
        rows = (line.split(" ", 5) for line in self.run("return window.warpstep?.drawn() ?? ''").splitlines())
        return [Piece(*map(float, row[:4]), *row[4:]) for row in rows if len(row) == 6]

    def text(self, panel=None):
        return " ".join(" ".join(piece.text for piece in self.pieces() if panel in (None, piece.panel)).split())

    def settle(self):
        wait_until(lambda: self.pieces() and not self.run("return warpstep.isBusy()"), self.text)

    def shows(self, text, panel=None):
        """Spaces do not count, since prose and code are drawn word by word."""
        wait_until(
            lambda: text.replace(" ", "") in self.text(panel).replace(" ", ""),
            lambda: f"{text!r} is not in {self.text(panel)!r}",
        )

    def press(self, *chords):
        """A chord is a key, or a tuple of modifiers and a key."""
        for chord in chords:
            self.settle()
            self.strike(chord)
        self.settle()

    def strike(self, chord):
        *held, key = chord if isinstance(chord, tuple) else (chord,)
        actions = ActionChains(self.browser)
        for modifier in held:
            actions.key_down(modifier)
        actions.send_keys(key)
        for modifier in held:
            actions.key_up(modifier)
        actions.perform()

    def find(self, text, panel=None):
        def match():
            return next((one for one in self.pieces() if one.text == text and panel in (None, one.panel)), None)

        return wait_until(match, lambda: f"{text!r} is not in {self.text(panel)!r}")

    def click(self, text, panel=None):
        self.settle()
        piece = self.find(text, panel)
        ratio = self.run("return devicePixelRatio")
        actions = ActionBuilder(self.browser, duration=0)
        actions.pointer_action.move_to_location(
            (piece.x + piece.width / 2) / ratio, (piece.y + piece.height / 2) / ratio
        ).click()
        actions.perform()
        self.settle()

    def drop(self, name, data):
        self.run(
            """const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([Uint8Array.from(atob(arguments[1]), c => c.charCodeAt(0))], arguments[0]));
            const event = new Event("drop", {bubbles: true, cancelable: true});
            document.querySelector("canvas").dispatchEvent(Object.assign(event, {dataTransfer}));""",
            name,
            base64.b64encode(data).decode(),
        )

    def picture(self):
        return Image.open(io.BytesIO(self.browser.get_screenshot_as_png())).convert("RGB")
