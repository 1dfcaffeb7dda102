// What chromium.py calls in its page. Students' code runs in the worker, which can only send messages.
(() => {
  const PATIENCE = 50; // milliseconds between readings of the processor time
  const clock = new Float64Array(new SharedArrayBuffer(8));
  /** @type {unknown[][]} */
  const waiting = [];
  /** @type {Worker} */
  let worker;
  /** @type {((value?: unknown) => void) | undefined} */
  let wake;

  /** @param {string} base64 */
  function unpacked(base64) {
    const text = atob(base64), bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Response(stream).arrayBuffer();
  }

  /** @param {unknown[]} message */
  function receive(message) {
    waiting.push(message);
    wake?.();
  }

  return {
    /** @param {string} source @param {Record<string, any>} parts @param {string} folder */
    async start(source, parts, folder) {
      for (const name in parts) parts[name] = await unpacked(parts[name]);
      const keepClock =
        `addEventListener("message", ({ data }) => globalThis.clock ??= data.clock);`;
      const script = new Blob([keepClock, source], { type: "text/javascript" });
      worker = new Worker(URL.createObjectURL(script), { type: "module" });
      worker.onmessage = ({ data }) => receive(data);
      worker.onerror = (error) => receive(["crash", error.message]);
      const entry = "course.grading.running.pyodide_worker";
      worker.postMessage({ parts, data: {}, folder, entry, clock }, Object.values(parts));
    },

    /** @param {string} request @param {number} seconds */
    ask(request, seconds) {
      clock[0] = seconds;
      worker.postMessage(request);
    },

    /** @param {number} seconds @param {number} mostCharacters */
    async messages(seconds, mostCharacters) {
      clock[0] = seconds;
      if (!waiting.length) await new Promise((resolve) => setTimeout(wake = resolve, PATIENCE));
      return waiting.splice(0, 100).map((
        [kind, text],
      ) => [String(kind), String(text).slice(0, mostCharacters)]);
    },
  };
});
