// Calls the module for a frame when one is due, and between frames for its background work.
import { nextTask } from "./bytes.js";
import { failWith, isWorking, showWindow } from "./message.js";

const canvas = document.querySelector("canvas");

export class Pace {
  #draw;
  #work;
  #afterFrame;
  #isFrameDue = false;
  #isWorking = false;
  #frameTimer = 0;
  #workTimer = 0;

  constructor(module, afterFrame) {
    // Either may switch to another thread. It has switched back before the browser handles anything else.
    const pausable = WebAssembly.promising ?? ((call) => call);
    this.#draw = pausable(module._draw_frame);
    this.#work = pausable(module._run_tasks);
    this.#afterFrame = afterFrame;
    new ResizeObserver(() => this.requestFrame()).observe(canvas);
    this.#watchPixelRatio();
  }

  get isFrameDue() {
    return this.#isFrameDue;
  }

  requestFrame() {
    if (this.#isFrameDue) return;
    this.#isFrameDue = true;
    requestAnimationFrame(() => this.#makeFrame().catch(failWith));
  }

  #watchPixelRatio() {
    const changed = () => {
      this.requestFrame();
      this.#watchPixelRatio();
    };
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", changed, { once: true });
  }

  async #makeFrame() {
    this.#isFrameDue = false;
    clearTimeout(this.#frameTimer);
    const box = canvas.getBoundingClientRect();
    const [width, height] = [box.width, box.height].map((side) => Math.round(side * devicePixelRatio));
    if (!isWorking() || width < 50 || height < 50) return;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const delay = await this.#draw(width, height, devicePixelRatio);
    showWindow();
    this.#afterFrame();
    if (delay === 0) this.requestFrame();
    if (delay > 0) this.#frameTimer = setTimeout(() => this.requestFrame(), delay);
    this.#runTasks();
  }

  async #runTasks() {
    if (this.#isWorking) return;
    this.#isWorking = true;
    clearTimeout(this.#workTimer);
    let delay = 0;
    while (delay === 0 && isWorking()) {
      await nextTask();
      try {
        delay = await this.#work();
      } catch (error) {
        failWith(error);
      }
    }
    this.#isWorking = false;
    if (delay > 0) this.#workTimer = setTimeout(() => this.#runTasks(), Math.min(delay, 1000));
  }
}
