// Starts the module, and gives it what the page holds. docs/browser.md describes that, and the messages.
import { decode, decodeParts } from "./bytes.js";
import { followEvents } from "./events.js";
import { download, Files } from "./files.js";
import { Links, toLines } from "./links.js";
import { fail, failWith } from "./message.js";
import { Pace } from "./pace.js";
import { Runs } from "./site.js";

const canvas = document.querySelector("canvas");
const chooser = document.querySelector("input");

/** Its text, which is large, leaves the page. */
function takeText(element) {
  element.remove();
  return element.textContent;
}

async function compileModule() {
  const packed = new Blob([decode(takeText(document.getElementById("module")))]).stream();
  return WebAssembly.compile(await new Response(packed.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
}

function takeRecordings(open) {
  const openFile = async (file) => file && open(file.name, new Uint8Array(await file.arrayBuffer()));
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    openFile(event.dataTransfer.files[0]);
  });
  chooser.addEventListener("change", async () => {
    await openFile(chooser.files[0]);
    chooser.value = "";
  });
}

async function start(compiled) {
  const content = JSON.parse(document.getElementById("content")?.textContent ?? "{}");
  const module = await createViewer({
    instantiateWasm: (imports, take) => WebAssembly.instantiate(compiled, imports).then(take, failWith),
    onAbort: failWith,
  });
  const call = (name, ...values) =>
    module.ccall(
      name,
      "number",
      values.map((value) => typeof value),
      values,
    );
  const tell = (...words) => {
    call(...words);
    pace.requestFrame();
  };
  const files = new Files(module.FS, (text) => tell("show_notice", text));
  const parts = [...document.querySelectorAll("script.part")].flatMap((part) => part.parts ?? takeText(part));
  if (parts.includes("")) return fail("The lessons could not be fetched. The folder `runs` must lie beside this page.");
  for (const [path, count] of content.files ?? []) files.write(path, await decodeParts(parts.splice(0, count)));
  if (content.runs) files.followProgress(() => tell("refresh_progress"));

  const pace = new Pace(module, () => files.passOn());
  const runs = new Runs(content.runs ?? {}, files, () => pace.requestFrame());
  const links = new Links((lines) => tell("open_link", lines));
  module.page = {
    fail: failWith,
    noteNews: () => pace.noteNews(),
    fetchRun: (name) => runs.fetch(name),
    chooseFile: () => chooser.click(),
    downloadNotebook: (id) => download(`${id}.ipynb`, files.read(`/notebooks/${id}.ipynb`)),
    copyLink: Links.copy,
    showLink: (lines) => links.show(lines),
    // Where the browser refuses, presenter mode stays within the page.
    fillScreen: () => void document.documentElement.requestFullscreen?.().catch(() => {}),
    leaveScreen: () => void (document.fullscreenElement && document.exitFullscreen()),
    showCursor: (cursor) => void Object.assign(canvas.style, { cursor }),
    showTitle: (title) => void (document.title !== title && Object.assign(document, { title })),
  };
  call("start_viewer");
  followEvents(call, () => pace.requestFrame());

  const open = (name, bytes) => {
    const plainName = name.replaceAll("/", "_");
    if (plainName.endsWith(".warpstep")) files.putRecording(plainName, bytes);
    tell("open_file", plainName);
  };
  takeRecordings(open);
  if (content.recording) tell("open_file", content.recording);
  tell("open_link", toLines(location.hash.slice(1) || content.link));

  addEventListener("message", ({ source, data }) => {
    if (source !== parent || data?.warpstep !== "open") return;
    call("set_light", data.theme === "light");
    open(String(data.name), new Uint8Array(data.bytes));
    tell("open_link", toLines({ step: data.step ?? 0 }));
  });
  window.warpstep = {
    drawn: () => module.ccall("drawn_text", "string"),
    isBusy: () => pace.isFrameDue || Boolean(call("is_busy")),
  };
  window === parent ? canvas.focus() : parent.postMessage({ warpstep: "ready" }, "*");
}

if (canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false })) {
  canvas.addEventListener("webglcontextlost", () =>
    fail("The browser has taken back the graphics that Warpstep draws with. Load the page again."),
  );
  const refuse = (error) =>
    fail(
      `This browser cannot run Warpstep's WebAssembly. Update it, or try a current Chrome, Edge or Firefox.\n\n${error}`,
    );
  compileModule().then(start, refuse).catch(failWith);
} else {
  fail(
    "Warpstep needs WebGL 2, and this browser does not have it or has turned it off.\n\n" +
      "Turn on hardware acceleration in its settings, or open this page in a current Chrome, Edge, Firefox or Safari.",
  );
}
