// The module's files are in memory. In its working folder, progress is kept in step with the browser's storage, and
// whatever else the window saves becomes a download.
const folder = "/Downloads";
const progressFile = "progress.json";
/** Several courses may share a host. */
const progressKey = `warpstep-progress:${location.pathname.replace(/index\.html$/, "")}`;

export function download(name, bytes) {
  const address = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

export class Files {
  #system;
  #notify;
  #storedProgress = null;
  #opened = null;

  constructor(system, notify) {
    this.#system = system;
    this.#notify = notify;
    system.mkdir(folder);
    system.chdir(folder);
  }

  write(path, bytes) {
    if (path.startsWith("/")) this.#system.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    this.#system.writeFile(path, bytes, { canOwn: true });
  }

  read(path) {
    return this.#system.readFile(path);
  }

  /** In place of the one before. */
  putRecording(name, bytes) {
    if (this.#opened) this.#system.unlink(this.#opened);
    this.#opened = name;
    this.write(name, bytes);
  }

  /** Calls `onChange` when another tab has saved. */
  followProgress(onChange) {
    const load = () => {
      try {
        this.#storedProgress = localStorage.getItem(progressKey);
      } catch {
        return; // The first attempt to save says that storage is blocked.
      }
      if (this.#storedProgress !== null) this.write(progressFile, this.#storedProgress);
    };
    load();
    addEventListener("storage", ({ key }) => {
      if (key !== progressKey) return;
      load();
      onChange();
    });
  }

  /** Call after each frame. */
  passOn() {
    for (const name of this.#system.readdir(folder)) {
      if (name === progressFile) this.#storeProgress();
      if (!/^[^.].*\.(png|csv|npy)$|^progress\..+\.json$/i.test(name)) continue;
      download(name, this.read(name));
      this.#system.unlink(name);
    }
  }

  #storeProgress() {
    const text = this.#system.readFile(progressFile, { encoding: "utf8" });
    if (text === this.#storedProgress) return;
    this.#storedProgress = text;
    try {
      localStorage.setItem(progressKey, text);
    } catch {
      this.#notify("This browser does not let the page store anything, so your progress will be lost when you leave.");
      this.#notify = () => {};
    }
  }
}
