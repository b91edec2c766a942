// Plain words in place of the window, for when it cannot be drawn.
const message = document.getElementById("message");
let hasFailed = false;

export function fail(text) {
  if (hasFailed) return;
  hasFailed = true;
  message.textContent = text;
  message.hidden = false;
}

export function failWith(error) {
  fail(
    `Warpstep has stopped: ${error?.message ?? error}\n\nLoad the page again. A very large run may need the desktop app.`,
  );
}

export function showWindow() {
  message.hidden = !hasFailed;
}

export const isWorking = () => !hasFailed;
