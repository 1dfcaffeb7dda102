// Moves a playground's handles, and shows the pictures that Python sends back. It computes nothing else.

/**
 * @typedef {Record<string, any>} State
 * @typedef {{pictures: string[], caption: string}} Reply
 * @typedef {{noun: string, fewest: number, most: number}} Group
 * @typedef {{low: number[], high: number[], groups: Record<string, Group>, controls: string[], start: State}} Layout
 * @typedef {{group: string, index: number}} Handle
 */

const REACH = 22; // pixels within which a pointer takes a handle
const SPACING = 12; // pixels between the points that a stroke adds
const MANY = 15; // more rings than this would hide the picture
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/**
 * Bring a playground to life. Returns a function that draws it again.
 * @param {HTMLElement} figure
 * @param {(state: State) => Promise<Reply>} respond
 */
export function mount(figure, respond) {
  const part = (
    /** @type {string} */ selector,
  ) => /** @type {HTMLElement} */ (figure.querySelector(selector));
  /** @type {Layout} */
  const { low, high, groups, controls, start } = JSON.parse(figure.dataset.layout ?? "");
  const plane = part(".plane"), form = part("form"), status = part(".status");
  let state = structuredClone(start), isBusy = false, isStale = false;

  /** One request is under way at a time, and the next takes the newest state. */
  async function redraw() {
    figure.dispatchEvent(new CustomEvent("moved", { bubbles: true, detail: state }));
    isStale = true;
    if (isBusy) return;
    isBusy = true;
    figure.ariaBusy = "true";
    try {
      while (isStale) {
        isStale = false;
        const { pictures, caption } = await respond(state);
        figure.querySelectorAll(".picture").forEach((picture, i) =>
          picture.innerHTML = pictures[i]
        );
        part(".caption").textContent = caption;
      }
    } catch (error) {
      status.textContent = error instanceof Error ? error.message : String(error);
    }
    isBusy = false;
    figure.ariaBusy = "false";
  }

  /** @returns {Handle[]} */
  const handles = () =>
    Object.keys(groups).flatMap((group) =>
      [...state[group].keys()].map((index) => ({ group, index }))
    );
  const sharesOf = (/** @type {Handle} */ { group, index }) =>
    [0, 1].map((axis) => (state[group][index][axis] - low[axis]) / (high[axis] - low[axis]));
  const pointAt = (/** @type {number[]} */ shares) =>
    shares.map((share, axis) =>
      low[axis] + Math.min(Math.max(share, 0), 1) * (high[axis] - low[axis])
    );
  const numberOf = (/** @type {Handle} */ { group, index }) =>
    handles().findIndex((one) => one.group === group && one.index === index);
  let chosen = 0;

  /** The handles are one stop for the Tab key, however many there are. */
  function placeHandles(isFocused = false) {
    const all = handles();
    chosen = (chosen + all.length) % all.length || 0;
    while (plane.children.length < all.length) plane.append(document.createElement("div"));
    all.forEach((handle, number) => {
      const element = /** @type {HTMLElement} */ (plane.children[number]);
      const [x, y] = sharesOf(handle), rows = state[handle.group];
      const place = rows[handle.index].map((/** @type {number} */ value) => value.toPrecision(3))
        .join(", ");
      element.className = rows.length > MANY ? "handle many" : "handle";
      element.style.cssText = `left:${100 * x}%;top:${100 * (1 - y)}%`;
      element.tabIndex = number === chosen ? 0 : -1;
      element.role = "application";
      element.ariaLabel = `${groups[handle.group].noun} ${
        handle.index + 1
      } of ${rows.length}, at ${place}`;
      if (isFocused && number === chosen) element.focus({ preventScroll: true });
    });
    while (plane.children.length > all.length) plane.lastChild?.remove();
  }

  function changed(note = "") {
    status.textContent = note;
    placeHandles(true);
    redraw();
  }

  function move(/** @type {Handle} */ { group, index }, /** @type {number[]} */ shares) {
    state[group][index] = pointAt(shares);
    changed();
  }

  function add(/** @type {string} */ group, /** @type {number[]} */ shares) {
    if (state[group].length >= groups[group].most) {
      return changed(`The most is ${groups[group].most}.`);
    }
    chosen = numberOf({ group, index: state[group].push(pointAt(shares)) - 1 });
    changed();
  }

  function remove(/** @type {Handle} */ { group, index }) {
    if (state[group].length <= groups[group].fewest) {
      return changed(`The fewest is ${groups[group].fewest}.`);
    }
    state[group].splice(index, 1);
    changed();
  }

  function pointerShares(/** @type {PointerEvent} */ event) {
    const box = plane.getBoundingClientRect();
    return [(event.clientX - box.left) / box.width, (box.bottom - event.clientY) / box.height];
  }

  const pixelsBetween = (/** @type {number[]} */ a, /** @type {number[]} */ b) =>
    Math.hypot(a[0] - b[0], a[1] - b[1]) * plane.offsetWidth;

  /** Handles overlap, so the nearest is taken rather than the topmost. A later group wins a tie. */
  function nearest(/** @type {number[]} */ shares) {
    const distances = handles().map((handle) => pixelsBetween(sharesOf(handle), shares));
    const least = Math.min(...distances);
    return least <= REACH ? handles()[distances.lastIndexOf(least)] : undefined;
  }

  /** What the chosen tool does at each place of a stroke that starts here. */
  function stroke(/** @type {number[]} */ first) {
    const [tool, group] = (plane.dataset.tool ?? "").split(" ");
    const held = nearest(first);
    let last = [Infinity, Infinity];
    if (tool === "move") {
      if (!held) return undefined;
      chosen = numberOf(held);
      const grip = sharesOf(held).map((share, axis) => share - first[axis]);
      return (/** @type {number[]} */ shares) =>
        move(held, shares.map((share, axis) => share + grip[axis]));
    }
    return (/** @type {number[]} */ shares) => {
      if (pixelsBetween(shares, last) < SPACING) return;
      last = shares;
      const touched = nearest(shares);
      if (tool === "add") add(group, shares);
      else if (touched) remove(touched);
    };
  }

  plane.addEventListener("pointerdown", (event) => {
    const act = event.button === 0 && stroke(pointerShares(event));
    if (!act) return;
    event.preventDefault();
    plane.setPointerCapture(event.pointerId);
    plane.onpointermove = (moved) =>
      moved.pointerId === event.pointerId && act(pointerShares(moved));
    plane.onpointerup = plane.onpointercancel = () => plane.onpointermove = null;
    act(pointerShares(event));
  });

  plane.addEventListener("keyup", () => figure.classList.add("by-keyboard"));
  plane.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    chosen = [...plane.children].indexOf(/** @type {Element} */ (event.target));
    const handle = handles()[chosen],
      key = event.key.toLowerCase(),
      size = event.shiftKey ? 0.1 : 0.02;
    const beside = (/** @type {number[]} */ way) =>
      sharesOf(handle).map((share, axis) => share + size * way[axis]);
    if (event.key in ARROWS) move(handle, beside(ARROWS[event.key]));
    else if (key === "a") add(handle.group, beside([2, 0]));
    else if (key === "delete" || key === "backspace") remove(handle);
    else if (key === "n" || key === "p") {
      chosen += key === "n" ? 1 : -1;
      placeHandles(true);
    } else return;
    event.preventDefault();
    event.stopPropagation();
  });

  function readForm() {
    plane.dataset.tool = form.querySelector("[name=tool]:checked")?.getAttribute("value") ?? "move";
    form.querySelectorAll(".control").forEach((control, i) => {
      const input =
        /** @type {HTMLInputElement} */ (control.querySelector("[type=range], :checked"));
      const shown = control.querySelector(".value");
      state[controls[i]] = Number(input.value);
      if (shown) {
        shown.textContent = input.ariaValueText = JSON.parse(
          control.getAttribute("data-names") ?? "",
        )[input.value];
      }
    });
  }

  form.addEventListener("input", () => {
    readForm();
    redraw();
  });
  form.addEventListener("reset", () => {
    setTimeout(() => { // the inputs get their first values only after this event
      state = structuredClone(start);
      status.textContent = "";
      readForm();
      placeHandles();
      redraw();
    });
  });
  // A deck shows the same state in two windows.
  figure.addEventListener("follow", (event) => {
    state = /** @type {CustomEvent} */ (event).detail;
    placeHandles();
    redraw();
  });
  form.querySelectorAll(":disabled").forEach((input) => input.removeAttribute("disabled"));
  readForm();
  placeHandles();
  return redraw;
}

/** The front end that anywidget loads in Jupyter. */
export default {
  /** @param {{model: any, el: HTMLElement}} view */
  render({ model, el }) {
    el.innerHTML = model.get("html");
    el.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes the keys
    const respond = (/** @type {State} */ state) =>
      new Promise((resolve) => {
        const id = Math.random();
        model.on("msg:custom", function receive(/** @type {Reply & {id: number}} */ reply) {
          if (reply.id !== id) return;
          model.off("msg:custom", receive);
          resolve(reply);
        });
        model.send({ id, state });
      });
    mount(/** @type {HTMLElement} */ (el.querySelector(".playground")), respond);
  },
};
