// Wires each figure's inputs to the frames that Python drew ahead of time. No figure is computed here.
"use strict";

const PREFETCHED_AT_ONCE = 4;

// Loads a figure's frames. One that is wanted now cancels the others, so it has the whole connection.
function frameLoader(folder) {
  const requests = new Map();
  const cancels = new Map(); // of the requests that are under way
  let queue = [];

  // Resolves with the image, or with null if it failed or was cancelled.
  function load(name, fetchPriority) {
    if (requests.has(name)) return requests.get(name);
    const image = Object.assign(new Image(), { fetchPriority, src: folder + name });
    requests.set(name, new Promise((resolve) => {
      function finish(result) {
        image.onload = image.onerror = null;
        cancels.delete(name);
        if (!result) {
          requests.delete(name);
          image.removeAttribute("src");
        }
        resolve(result);
        continuePrefetch();
      }
      image.onload = () => finish(image);
      image.onerror = () => finish(null);
      cancels.set(name, image.onerror);
    }));
    return requests.get(name);
  }

  function continuePrefetch() {
    while (queue.length && cancels.size < PREFETCHED_AT_ONCE) load(queue.shift(), "low");
  }

  return {
    want(name) {
      if (!requests.has(name) || cancels.has(name)) {
        queue = [];
        for (const [other, cancel] of cancels) if (other !== name) cancel();
      }
      return load(name, "high");
    },
    prefetch(names) {
      queue = names;
      continuePrefetch();
    },
  };
}

function wireFigure(figure) {
  const frames = JSON.parse(figure.dataset.frames);
  const controls = [...figure.querySelectorAll(".control")];
  const images = figure.querySelectorAll("img");
  const caption = figure.querySelector("figcaption span");
  const loader = frameLoader(figure.dataset.folder);
  let asked = 0;
  let isLoading = false;

  const setting = () => controls.map((control) => Number(control.querySelector("[type=range], :checked").value));
  const frameAt = (stops) => frames[stops.reduce((at, stop, i) => at * controls[i].dataset.stops + stop, 0)];
  const nameAt = (control, stop) => frameAt(setting().with(controls.indexOf(control), stop))[0];

  // Fetches the frames that one move of this control can reach, nearest first.
  function prefetch(control) {
    if (isLoading) return;
    const now = setting()[controls.indexOf(control)];
    const stops = Array.from({ length: control.dataset.stops }, (_, stop) => stop);
    stops.sort((a, b) => Math.abs(a - now) - Math.abs(b - now) || b - a);
    loader.prefetch(stops.map((stop) => nameAt(control, stop)));
  }

  // The picture and its caption change together. Until they do, the old picture carries a sign.
  async function show(control) {
    const ticket = ++asked;
    const [name, text] = frameAt(setting());
    isLoading = true;
    images[0].parentElement.dataset.sign = "Loading…";
    const image = await loader.want(name);
    if (ticket < asked) return;
    isLoading = false;
    caption.textContent = image ? text : "This frame could not be loaded. Check your connection.";
    images[0].parentElement.dataset.sign = image ? "" : "Not loaded";
    if (!image) return;
    for (const panel of images) panel.src = image.src;
    images[0].alt = text;
    figure.dispatchEvent(new Event("frameshown"));
    prefetch(control);
  }

  for (const control of controls) {
    for (const event of ["pointerenter", "focusin"]) control.addEventListener(event, () => prefetch(control));
    control.addEventListener("input", () => show(control));
    if (control.dataset.names) wireSlider(control);
    // Whether Play may move to a stop, once its frame has come. It leaves the reader's own request alone.
    const isReady = async (stop) => {
      const before = asked;
      if (isLoading) return false;
      await loader.want(nameAt(control, stop));
      return asked === before;
    };
    if (control.querySelector("[data-play]")) wirePlayer(control, caption, isReady);
  }
  figure.querySelector("form").addEventListener("submit", (event) => event.preventDefault());
  for (const input of figure.querySelectorAll(":disabled")) input.disabled = false;
}

function wireSlider(control) {
  const names = JSON.parse(control.dataset.names);
  const slider = control.querySelector("input");
  slider.addEventListener("input", () => {
    control.querySelector(".value").textContent = names[slider.value];
    slider.setAttribute("aria-valuetext", names[slider.value]);
  });
}

function wirePlayer(control, caption, isReady) {
  const slider = control.querySelector("input");
  const play = control.querySelector("[data-play]");
  let timer = null;

  function moveTo(stop) {
    slider.value = stop;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function setPlaying(playing) {
    clearTimeout(timer);
    timer = playing ? setTimeout(advance, play.dataset.play) : null;
    play.textContent = playing ? "Pause" : "Play";
    caption.setAttribute("aria-live", playing ? "off" : "polite");
  }

  // The slider moves only when the frame has come, and each frame then stays for the full time.
  async function advance() {
    const [started, next] = [timer, Math.min(slider.valueAsNumber + 1, slider.max)];
    const mayMove = await isReady(next);
    if (timer !== started) return;
    if (mayMove) moveTo(next);
    setPlaying(slider.value !== slider.max);
  }

  play.addEventListener("click", () => {
    if (timer === null && slider.value === slider.max) moveTo(0);
    setPlaying(timer === null);
  });
  slider.addEventListener("input", (event) => event.isTrusted && setPlaying(false));
  slider.addEventListener("pointerup", () => setPlaying(false)); // page.js replays a tap's input
  for (const button of control.querySelectorAll("[data-step]")) {
    button.addEventListener("click", () => {
      setPlaying(false);
      moveTo(slider.valueAsNumber + Number(button.dataset.step));
    });
  }
}

document.querySelectorAll(".explore").forEach(wireFigure);
