// Calls the module for a frame when one is due, and between frames for its background work.
import { nextTask } from "./bytes.js";
import { failWith, isWorking, showWindow } from "./message.js";

const canvas = document.querySelector("canvas");

/** In milliseconds: how long frames follow the learner's input at once, and how far apart they then are during work. */
const [inputLasts, framesApart] = [300, 700];

export class Pace {
  #draw;
  #work;
  #afterFrame;
  #isFrameDue = false;
  #drawing = null;
  #isWorking = false;
  #hasNews = false;
  #inputAt = 0;
  #frameAt = 0;
  #frameTimer = 0;
  #workTimer = 0;

  constructor(module, afterFrame) {
    // Either may pause for another thread, and a frame also for the GPU.
    const pausable = WebAssembly.promising ?? ((call) => call);
    this.#draw = pausable(module._draw_frame);
    this.#work = pausable(module._run_tasks);
    this.#afterFrame = afterFrame;
    new ResizeObserver(() => this.requestFrame()).observe(canvas);
    this.#watchPixelRatio();
  }

  get isFrameDue() {
    return this.#isFrameDue || this.#hasNews || this.#drawing !== null;
  }

  requestFrame() {
    this.#inputAt = performance.now();
    this.#scheduleFrame();
  }

  /** Without a GPU, a frame for each bit of a replay's progress would take most of its time. */
  noteNews() {
    const now = performance.now();
    this.#hasNews = true;
    if (!this.#isWorking || now < this.#inputAt + inputLasts || now > this.#frameAt + framesApart)
      this.#scheduleFrame();
  }

  #scheduleFrame() {
    if (this.#isFrameDue) return;
    this.#isFrameDue = true;
    const request = () => requestAnimationFrame(() => this.#makeFrame().catch(failWith));
    this.#drawing ? this.#drawing.then(request) : request();
  }

  #watchPixelRatio() {
    const changed = () => {
      this.requestFrame();
      this.#watchPixelRatio();
    };
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", changed, { once: true });
  }

  async #makeFrame() {
    this.#isFrameDue = this.#hasNews = false;
    this.#frameAt = performance.now();
    clearTimeout(this.#frameTimer);
    const box = canvas.getBoundingClientRect();
    const [width, height] = [box.width, box.height].map((side) => Math.round(side * devicePixelRatio));
    if (!isWorking() || width < 50 || height < 50) return;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    // The module may ask for another frame as soon as it is called, so that call comes a moment later.
    this.#drawing = Promise.resolve().then(() => this.#draw(width, height, devicePixelRatio));
    const delay = await this.#drawing;
    this.#drawing = null;
    showWindow();
    this.#afterFrame();
    if (delay === 0) this.noteNews();
    if (delay > 0) this.#frameTimer = setTimeout(() => this.#scheduleFrame(), delay);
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
      this.#isWorking = delay === 0;
      if (this.#hasNews) this.noteNews();
    }
    if (delay > 0) this.#workTimer = setTimeout(() => this.#runTasks(), Math.min(delay, 1000));
  }
}
