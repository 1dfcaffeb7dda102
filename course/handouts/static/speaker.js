// The speaker's window is the same deck with notes, a clock and a preview of the next step.
//
// The projector's state is the true one. The speaker's window sends its changes, and takes a state only once that
// includes them all. They talk by postMessage, which works from file:// too.
"use strict";

const HEARTBEAT = 500; // milliseconds; it finds the projector again after a reload
const deckName = location.pathname.split("/").pop();
const inputsOf = (slide) => [...slide.querySelectorAll("input")];
const playgroundStates = new Map();
let isFollowing = false;

function currentState() {
  const slide = Reveal.getCurrentSlide();
  const playground = slide.querySelector(".playground");
  const { h, f = -1 } = Reveal.getIndices();
  return {
    deck: deckName,
    place: [h, 0, f],
    isBlank: Reveal.isPaused(),
    isOverview: Reveal.isOverview(),
    inputs: inputsOf(slide).map((input) => input.type === "radio" ? input.checked : input.value),
    players: [...slide.querySelectorAll("[data-play]")].map((button) => button.textContent),
    playground: playground && (playgroundStates.get(playground) ?? JSON.parse(playground.dataset.layout).start),
  };
}

function follow(state) {
  const differs = (part) => JSON.stringify(state[part]) !== JSON.stringify(currentState()[part]);
  isFollowing = true;
  if (differs("place")) {
    Reveal.slide(state.place[0]);
    Reveal.navigateFragment(state.place[2]);
  }
  const slide = Reveal.getCurrentSlide();
  Reveal.togglePause(state.isBlank);
  if (differs("isOverview")) Reveal.toggleOverview();
  if (differs("inputs")) inputsOf(slide).forEach((input, i) => setInput(input, state.inputs[i]));
  if (differs("playground")) {
    slide.querySelector(".playground").dispatchEvent(new CustomEvent("follow", { detail: state.playground }));
  }
  isFollowing = false;
}

// Calls `listener` once after each burst of changes that were made in this window.
function onChange(listener) {
  let isDue = false;
  const changed = () => {
    if (isFollowing || isDue) return;
    isDue = true;
    queueMicrotask(() => {
      isDue = false;
      listener();
    });
  };
  for (const event of ["stepped", "input", "moved", "paused", "resumed", "overviewshown", "overviewhidden"]) {
    document.addEventListener(event, changed);
  }
}

// Other windows can send messages too.
function onMessage(isPeer, listener) {
  addEventListener("message", (event) => {
    if (event.origin === window.origin && event.source && isPeer(event.source)) listener(event.data, event.source);
  });
}

function beProjector() {
  let speaker = null;
  let seen = 0;
  const report = () => speaker?.postMessage({ seen, state: currentState() }, "*");
  onMessage((source) => source.opener === window, ({ sent, state, play }, source) => {
    [speaker, seen] = [source, sent];
    if (state?.deck === deckName) {
      stopPlaying();
      follow(state);
    }
    Reveal.getCurrentSlide().querySelectorAll("[data-play]")[play]?.click();
    report();
  });
  onChange(report);
  const labels = new MutationObserver(report);
  for (const button of document.querySelectorAll("[data-play]")) labels.observe(button, { childList: true });
  Reveal.addKeyBinding({ keyCode: 83, key: "S", description: "Speaker's window" }, () => {
    if (!speaker || speaker.closed) speaker = open("?window=speaker", "speaker", "width=1280,height=760");
    if (speaker) speaker.focus();
    else alert("The browser blocked the speaker's window. Allow pop-ups for this page, and press S again.");
  });
}

function beSpeaker() {
  document.body.insertAdjacentHTML("beforeend", `
    <div class="next"><h2>Next</h2><iframe title="The next step" src="?window=preview" inert></iframe></div>
    <div class="clocks"><button title="Start again"></button><time></time><p role="status"></p></div>
    <div class="spoken" tabindex="0" aria-label="Notes"></div>`);
  const [preview, spoken, elapsed, clock, status] = ["iframe", ".spoken", ".clocks button", ".clocks time", ".clocks p"]
    .map((part) => document.querySelector(part));
  let sent = 0;
  let started = Date.now();
  let heard = Date.now();
  let shownNotes;
  const send = (change) => opener?.postMessage({ sent: change ? ++sent : sent, ...change }, "*");

  function showWhatFollows() {
    preview.contentWindow.postMessage(currentState().place, "*");
    const notes = Reveal.getCurrentSlide().querySelector(".notes");
    if (notes === shownNotes) return;
    shownNotes = notes;
    spoken.replaceChildren(...notes?.cloneNode(true).childNodes ?? []);
    spoken.scrollTop = 0;
  }

  function tick() {
    send();
    showWhatFollows();
    elapsed.textContent = new Date(Date.now() - started).toISOString().slice(12, 19);
    clock.textContent = new Date().toLocaleTimeString([], { timeStyle: "short" });
    status.textContent = Date.now() - heard > 6 * HEARTBEAT ? "No projector. Open a deck, and press S there." : "";
  }

  onMessage((source) => source === opener, ({ seen, state }) => {
    heard = Date.now();
    if (state.deck !== deckName) return location.replace(`./${state.deck}?window=speaker`);
    if (seen !== sent) return;
    follow(state);
    Reveal.getCurrentSlide().querySelectorAll("[data-play]").forEach((button, i) => button.textContent = state.players[i]);
  });
  onChange(() => send({ state: currentState() }));
  document.addEventListener("stepped", showWhatFollows);
  // Only the projector plays, so that there is one clock.
  document.addEventListener("click", (event) => {
    if (!event.target.matches("[data-play]")) return;
    event.stopPropagation();
    if (event.isTrusted) send({ play: [...Reveal.getCurrentSlide().querySelectorAll("[data-play]")].indexOf(event.target) });
    else event.target.textContent = "Play"; // from stopPlaying
  }, true);
  elapsed.addEventListener("click", () => started = Date.now());
  setInterval(tick, HEARTBEAT);
  Reveal.layout();
  tick();
}

function bePreview() {
  let shown;
  onMessage((source) => source === parent, (place) => {
    if (shown === String(place)) return;
    shown = String(place);
    Reveal.slide(place[0]);
    Reveal.navigateFragment(place[2]);
    document.body.classList.toggle("has-ended", Reveal.isLastSlide() && !Reveal.availableFragments().next);
    Reveal.next();
  });
}

document.addEventListener("moved", ({ target, detail }) => playgroundStates.set(target, detail), true);
deckReady.then({ projector: beProjector, speaker: beSpeaker, preview: bePreview }[role]);
