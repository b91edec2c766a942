"""The outputs that show the viewer. outputs.js is their half in the browser.

A notebook holds one copy of the viewer's page, in the output of `%load_ext warpstep`. Each new kernel must run that
cell again, which replaces the copy, so copies do not pile up. A run's output holds its recording if that is small. A
larger one is sent to the browser in a way that the notebook does not save.
"""

import base64
import json
import sys
import time
import uuid
from pathlib import Path
from typing import Literal

from IPython.display import DisplayHandle, publish_display_data

from warpstep import installation
from warpstep.transcript import stored_size

RUN_SIZE = 90_000
"""The most that a run adds to a notebook's file, with what it printed."""
_LARGEST_SENT = 32 << 20


def _call(function: str, **arguments: object) -> str:
    """JavaScript that calls a function of outputs.js, and may stand in a <script>."""
    lines = (line.strip() for line in (installation.PACKAGE / "outputs.js").read_text("utf-8").splitlines())
    code = " ".join(line for line in lines if not line.startswith("//"))
    data = json.dumps(arguments, ensure_ascii=False).replace("<", "\\u003c")
    return f"{code} window.warpstepOutputs.{function}({data});"


def _send_unsaved(script: str) -> None:
    if colab := sys.modules.get("google.colab.output"):
        colab.eval_js(script, ignore_result=True)
        return
    carrier = DisplayHandle()
    try:
        carrier.display({"application/javascript": script, "text/plain": ""}, raw=True)
        time.sleep(0.5)  # A front end that draws only an output's latest state needs time to run it.
    finally:
        carrier.update({"text/plain": ""}, raw=True)


def show_viewer_copy(earlier: DisplayHandle | None) -> DisplayHandle:
    """It takes the place of the earlier copy, which may be in another cell."""
    loaded = {"text/plain": "Warpstep is loaded."}
    if earlier:
        earlier.update(loaded, raw=True)
    note = "Warpstep is loaded. This output holds the viewer for all of the notebook's runs."
    script = _call("keepViewer", page=installation.VIEWER.read_text("utf-8"))
    copy = DisplayHandle()
    copy.display(loaded | {"text/html": f"<p>{note}</p><script>{script}</script>"}, raw=True)
    return copy


def show_recording(file: Path, step: Literal["end", 0], room: int) -> None:
    """The output adds at most `room` bytes to the notebook."""
    size = file.stat().st_size
    if size > _LARGEST_SENT:
        print(
            f"The recording has {size / 1e6:.0f} MB, which is too large to show here. Make the data smaller, or add "
            "`--record run.warpstep` to the cell's first line and open that file in Warpstep's window."
        )
        return
    # The browser sorts keys to find the oldest.
    key = f"warpstep-{time.time_ns()}-{uuid.uuid4().hex[:8]}"
    data = base64.b64encode(file.read_bytes()).decode()

    def page(saved: str | None) -> str:
        script = _call("show", key=key, name=file.name, step=step, data=saved)
        note = "To step through this run here, trust the notebook or run the cell again."
        return f'<div id="{key}"><p>{note}</p></div><script>{script}</script>'

    is_saved = len(data) < room and stored_size(page(data)) <= room
    if not is_saved:
        _send_unsaved(_call("keepRecording", key=key, data=data))
    note = "[Warpstep's viewer, which needs a notebook in a browser]"
    publish_display_data({"text/html": page(data if is_saved else None), "text/plain": note})
