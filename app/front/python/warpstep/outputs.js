// Puts the viewer into a notebook's outputs; see outputs.py. Each output carries this script with its lines joined, so
// a comment needs a line of its own. It takes effect once in a window: Jupyter and VS Code have one for all outputs,
// and Colab has a frame for each cell.
window.warpstepOutputs ??= (() => {
  const keptRecordings = 12;
  // A page may have about 16 WebGL contexts.
  const openViewers = 6;
  const noViewer = "The viewer is in the output of `%load_ext warpstep`. Scroll to that cell, or run it again.";
  const noRecording =
    "This recording was too large to save in the notebook. Run the cell again to step through it. " +
    "To keep a copy, add `--html run.html` to the cell's first line.";

  // Blobs by key: the viewer's page, and the recordings that the notebook does not hold.
  const files = new Map();
  const events = new EventTarget();
  const oldest = (keys) =>
    [...keys]
      .filter((key) => key !== "viewer")
      .sort()
      .slice(0, -keptRecordings);
  const decode = (data) => {
    const text = atob(data);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i !== text.length; i++) bytes[i] = text.charCodeAt(i);
    return new Blob([bytes]);
  };

  function arrive(key, blob) {
    files.set(key, blob);
    events.dispatchEvent(new Event(key));
    for (const old of oldest(files.keys())) files.delete(old);
  }

  // The browser also stores them, where it lets us, so that they outlast a cleared output and a reload.
  async function useStore(use) {
    try {
      const opening = indexedDB.open("warpstep-notebooks");
      opening.onupgradeneeded = () => opening.result.createObjectStore("files");
      opening.onsuccess = () => {
        use(opening.result.transaction("files", "readwrite").objectStore("files"));
        opening.result.close();
      };
    } catch {}
  }

  function keep(key, blob) {
    arrive(key, blob);
    useStore((store) => {
      store.put(blob, key);
      store.getAllKeys().onsuccess = ({ target }) => {
        for (const old of oldest(target.result)) store.delete(old);
      };
    });
  }

  // Outputs in frames of their own hear each other by origin, or as siblings. No recording goes this way.
  const channel = window === parent ? null : new BroadcastChannel("warpstep-notebooks");
  function tell(word, page) {
    if (!channel) return;
    const message = { warpstepOutputs: word, page };
    channel.postMessage(message);
    for (let i = 0; i !== parent.length; i++) if (parent[i] !== window) parent[i].postMessage(message, "*");
  }
  function hear({ data }) {
    const word = data?.warpstepOutputs;
    if (word === "wanted" && files.has("viewer")) tell("viewer", files.get("viewer"));
    if (word === "viewer" && !files.has("viewer")) arrive("viewer", data.page);
    if (word === "opened") events.dispatchEvent(new CustomEvent("opened", { detail: data.page }));
  }
  if (channel) {
    channel.onmessage = hear;
    addEventListener("message", (event) => event.source?.parent === parent && hear(event));
  }

  // It waits for as long as it takes, so an output comes to life when what it lacks turns up.
  function obtain(key, onMissing) {
    return (
      files.get(key) ??
      new Promise((resolve) => {
        const timer = setTimeout(onMissing, 1500);
        events.addEventListener(
          key,
          () => {
            clearTimeout(timer);
            resolve(files.get(key));
          },
          { once: true },
        );
        useStore((store) => {
          store.get(key).onsuccess = ({ target }) => target.result && !files.has(key) && arrive(key, target.result);
        });
        if (key === "viewer") tell("wanted");
      })
    );
  }

  function show({ key, name, step, data }) {
    const place = document.querySelector(`#${key}:not([data-started])`);
    if (!place) return;
    place.dataset.started = "";
    const height = "640px";
    const note = place.firstElementChild;
    const frame = document.createElement("iframe");
    // It gets no access to the notebook.
    frame.sandbox = "allow-scripts allow-downloads";
    frame.allow = "fullscreen; clipboard-write";
    frame.title = "Warpstep's viewer";
    frame.style = `width: 100%; min-width: 800px; height: ${height}; border: 0; display: block`;
    place.style = `min-height: ${height}; overflow-x: auto`;
    note.textContent = "Opening the viewer...";
    const say = (text) => () => {
      note.textContent = text;
      place.style.minHeight = "";
    };

    let recording = data && decode(data);
    let isOpen = false;
    let isVisible = false;
    const openedSinceSeen = new Set();
    async function open() {
      isOpen = true;
      recording ||= await obtain(key, say(noRecording));
      frame.srcdoc = await (await obtain("viewer", say(noViewer))).text();
      place.style.minHeight = height;
      place.replaceChildren(frame);
      events.dispatchEvent(new CustomEvent("opened", { detail: key }));
      tell("opened", key);
    }
    events.addEventListener("opened", ({ detail }) => {
      if (isVisible || !frame.parentNode || openedSinceSeen.add(detail).size !== openViewers) return;
      frame.remove();
      frame.srcdoc = "";
      isOpen = false;
    });
    new IntersectionObserver((changes) => {
      isVisible = changes.at(-1).isIntersecting;
      if (isVisible) openedSinceSeen.clear();
      if (isVisible && !isOpen) open();
    }).observe(place);

    // A frame loads again whenever the notebook moves it.
    addEventListener("message", async (event) => {
      if (event.source !== frame.contentWindow || event.data?.warpstep !== "ready") return;
      const theme = getComputedStyle(place).color.match(/[\d.]+/g)[1] > 128 ? "dark" : "light";
      const bytes = new Uint8Array(await recording.arrayBuffer());
      frame.contentWindow?.postMessage({ warpstep: "open", name, bytes, theme, step }, "*");
    });
  }

  return {
    show,
    keepRecording: ({ key, data }) => keep(key, decode(data)),
    keepViewer: ({ page }) => {
      keep("viewer", new Blob([page]));
      tell("viewer", files.get("viewer"));
    },
  };
})();
