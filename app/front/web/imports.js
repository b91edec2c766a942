// What the C++ calls in JavaScript, as a library for Emscripten. imports.h describes each.
addToLibrary({
  ask_page__sig: "ipp",
  ask_page: (what, text) => Module.page[UTF8ToString(what)](UTF8ToString(text)) ?? 0,

  // By JavaScript Promise Integration, WebAssembly that calls a `Suspending` function sleeps until its promise is kept.
  $threads: "={ paused: new Map(), goBack: null }",
  has_promise_integration: () => "Suspending" in WebAssembly,

  $resumeThread__deps: ["$threads"],
  $resumeThread: (id) =>
    new Promise((goBack, fail) => {
      threads.goBack = goBack;
      threads.fail = fail;
      if (threads.paused.has(id)) return threads.paused.get(id)();
      WebAssembly.promising(_run_thread)(id).then(
        () => {
          threads.paused.delete(id);
          threads.goBack();
        },
        (error) => threads.fail(error),
      );
    }),
  resume_thread__deps: ["$resumeThread"],
  resume_thread: "=WebAssembly.Suspending ? new WebAssembly.Suspending(resumeThread) : abort",

  $pauseThread__deps: ["$threads"],
  $pauseThread: (id) =>
    new Promise((resume) => {
      threads.paused.set(id, resume);
      threads.goBack();
    }),
  pause_thread__deps: ["$pauseThread"],
  pause_thread: "=WebAssembly.Suspending ? new WebAssembly.Suspending(pauseThread) : abort",

  $pauseForGpu: async () => {
    const fence = GLctx.fenceSync(GLctx.SYNC_GPU_COMMANDS_COMPLETE, 0);
    GLctx.flush();
    while (GLctx.clientWaitSync(fence, 0, 0) === GLctx.TIMEOUT_EXPIRED) await new Promise((go) => setTimeout(go, 4));
    GLctx.deleteSync(fence);
  },
  pause_for_gpu__deps: ["$pauseForGpu"],
  pause_for_gpu: "=WebAssembly.Suspending ? new WebAssembly.Suspending(pauseForGpu) : abort",
});
