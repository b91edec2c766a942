// A site's recordings are scripts, since a page that was opened from a folder may load nothing else.
import { decodeParts } from "./bytes.js";

const [notRecorded, failed, fetching] = [-2, -1, 0];

export class Runs {
  #addresses;
  #files;
  #onChange;
  #states = new Map();
  #count = 0;

  constructor(addresses, files, onChange) {
    this.#addresses = new Map(Object.entries(addresses));
    this.#files = files;
    this.#onChange = onChange;
  }

  /** Gives 0 until it is known, and then N for /runs/N.warpstep, or a number below 0. A failure is told once. */
  fetch(name) {
    const address = this.#addresses.get(name);
    if (!address) return notRecorded;
    if (!this.#states.has(address)) {
      this.#states.set(address, fetching);
      const settle = (state) => {
        this.#states.set(address, state);
        this.#onChange();
      };
      this.#load(address).then(settle, () => settle(failed));
    }
    const state = this.#states.get(address);
    if (state === failed) this.#states.delete(address);
    return state;
  }

  async #load(address) {
    const script = Object.assign(document.createElement("script"), { src: address });
    await new Promise((onload, onerror) => document.head.append(Object.assign(script, { onload, onerror })));
    script.remove();
    const bytes = await decodeParts(script.parts);
    this.#files.write(`/runs/${++this.#count}.warpstep`, bytes);
    return this.#count;
  }
}
