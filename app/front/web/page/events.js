// The keyboard and the pointer, for input.cpp.
const canvas = document.querySelector("canvas");

/** Dear ImGui's names for keys, by the sign that they make or else by their place on a US keyboard. */
const keyNames = {
  ArrowLeft: "LeftArrow",
  ArrowRight: "RightArrow",
  ArrowUp: "UpArrow",
  ArrowDown: "DownArrow",
  " ": "Space",
  ",": "Comma",
  "-": "Minus",
  ".": "Period",
  "=": "Equal",
  "[": "LeftBracket",
  "\\": "Backslash",
  "]": "RightBracket",
  BracketLeft: "LeftBracket",
  BracketRight: "RightBracket",
  NumpadAdd: "KeypadAdd",
};

function nameOf({ key, code, shiftKey }) {
  if (/^[a-z]$/i.test(key)) return key.toUpperCase();
  if (/^Digit/.test(code)) return code.at(-1);
  if (key === "+" && !shiftKey) return keyNames.NumpadAdd;
  const isNamed = /^[A-Z]\w+$/.test(key) && key !== "Dead";
  return keyNames[key] ?? (isNamed ? key : (keyNames[code] ?? code.replace(/^(Key|Numpad)/, "")));
}

function modifiersOf(event) {
  const typesSign = event.getModifierState("AltGraph");
  return [(event.ctrlKey || event.metaKey) && !typesSign, event.shiftKey, event.altKey && !typesSign];
}

function followKeys(call, on) {
  const held = new Map();
  const release = (code) => {
    if (held.has(code)) call("press_key", held.get(code), false);
    held.delete(code);
  };
  on(window, "keydown", (event) => {
    const [ctrl, shift, alt] = modifiersOf(event);
    const name = nameOf(event);
    call("hold_modifiers", ctrl, shift, alt);
    if (call("takes_key", name, ctrl, shift, alt)) {
      event.preventDefault();
      held.set(event.code, name);
      call("press_key", name, true);
      // macOS reports no release while Command is down.
      if (event.metaKey) release(event.code);
    }
    if ([...event.key].length > 1 || ctrl) return;
    if (!alt) event.preventDefault();
    call("type_text", event.key);
  });
  on(window, "keyup", (event) => {
    release(event.code);
    call("hold_modifiers", ...modifiersOf(event));
  });
  on(window, "paste", (event) => {
    call("hold_modifiers", false, false, false);
    call("type_text", event.clipboardData.getData("text/plain").slice(0, 1000));
  });
  on(window, "focus", () => call("set_focus", true));
  on(window, "blur", () => call("set_focus", false));
}

function followPointer(call, on) {
  const move = (event) => {
    call("hold_modifiers", ...modifiersOf(event));
    call("move_pointer", event.clientX * devicePixelRatio, event.clientY * devicePixelRatio);
  };
  // Dear ImGui counts the right button before the middle one.
  const press = (event, isDown) => {
    move(event);
    if (event.button >= 0 && event.button < 3) call("press_button", [0, 2, 1][event.button], isDown);
  };
  on(canvas, "pointermove", move);
  on(canvas, "pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    canvas.focus();
    press(event, true);
  });
  on(canvas, "pointerup", (event) => press(event, false));
  on(canvas, "pointercancel", () => call("press_button", 0, false));
  on(canvas, "pointerleave", () => call("move_pointer", -3e38, -3e38));
  on(canvas, "contextmenu", (event) => event.preventDefault());
  on(canvas, "wheel", (event) => {
    // With Ctrl it zooms the page. In a notebook it scrolls the notebook, until the viewer is clicked.
    if (event.ctrlKey || (window !== parent && !document.hasFocus())) return;
    event.preventDefault();
    const notch = [100, 3, 1][event.deltaMode];
    call("turn_wheel", -event.deltaX / notch, -event.deltaY / notch);
  });
}

export function followEvents(call, requestFrame) {
  const on = (target, type, handle) => {
    const listener = (event) => {
      handle(event);
      requestFrame();
    };
    target.addEventListener(type, listener, { passive: false });
  };
  followKeys(call, on);
  followPointer(call, on);
}
