// The address bar names the place in the window, after its `#`.
const toFragment = (lines) =>
  String(new URLSearchParams([...lines.matchAll(/^([^=\n]*)=(.*)$/gm)].map(([, key, value]) => [key, value])));

export const toLines = (link) => [...new URLSearchParams(link)].map((pair) => `${pair.join("=")}\n`).join("");

const addressOf = (fragment) => location.href.split("#")[0] + (fragment && `#${fragment}`);

export class Links {
  #shown = null;
  #timer = 0;
  #page = null;

  /** `follow` is given the lines of a link that the learner has gone to. */
  constructor(follow) {
    addEventListener("hashchange", ({ newURL }) => {
      clearTimeout(this.#timer);
      this.#shown = this.#page = null;
      follow(toLines(new URL(newURL).hash.slice(1)));
    });
  }

  show(lines) {
    const fragment = toFragment(lines);
    // A frame has no address bar, and its history is that of the page around it.
    if (window !== parent || fragment === this.#shown) return;
    this.#shown = fragment;
    // Browsers refuse changes that come as fast as a held key makes steps.
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#change(fragment), 200);
    this.#page ??= Links.#pageOf(fragment);
  }

  /** Back leads to the lesson or the program before, and not to each step. */
  static #pageOf(fragment) {
    const link = new URLSearchParams(fragment);
    return ["lesson", "program", "screen"].map((key) => link.get(key)).join();
  }

  #change(fragment) {
    const page = Links.#pageOf(fragment);
    history[page === this.#page ? "replaceState" : "pushState"](null, "", addressOf(fragment));
    this.#page = page;
  }

  static copy(lines) {
    const address = addressOf(toFragment(lines));
    const ask = () => prompt("Copy this link:", address);
    navigator.clipboard ? navigator.clipboard.writeText(address).catch(ask) : ask();
  }
}
