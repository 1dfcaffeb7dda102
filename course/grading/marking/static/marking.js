// The marking page. judgements.py describes what it saves, and how that merges.
"use strict";

/**
 * @typedef {{id: string, subject: string, work: string, marker: string, criteria: string[],
 *   shares: number[] | null, adjustment: number, comment: string, replaces: string[]}} Judgement
 * @typedef {{id: string, work: string, heading: string, html: string, code: string,
 *   notes: string[], override: number | null, outputs: number[], evidence: number[],
 *   elsewhere: number[]}} Subject
 * @typedef {{title: string, prompt: string, model: string, most: number, isRegrade: boolean,
 *   rubric: [number, string][], subjects: Subject[]}} Group
 */

const byId = (
  /** @type {string} */ id,
) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/** @type {{format: number, lab: string, marker: string, storage: string | null, groups: Group[],
 *   outputs: string[], judgements: Judgement[]}} */
const data = JSON.parse(byId("data").textContent);
const mathJax = Reflect.get(globalThis, "MathJax");
const MOST_COMMENTS = 8;

let standing = data.judgements;
/** @type {Judgement[]} */
let unsaved = [];
let saving = Promise.resolve();
let group = data.groups[0], place = 0;

// What the judgements come to

/** @param {Judgement[]} judgements */
function takeIn(judgements) {
  const known = new Map([...judgements, ...standing].map((one) => [one.id, one]));
  const replaced = new Set([...known.values()].flatMap((one) => one.replaces));
  standing = [...known.values()].filter((one) => !replaced.has(one.id));
}

const criteriaOf = (/** @type {Group} */ of) => of.rubric.map(([, words]) => words);
const fits = (/** @type {Judgement} */ one, /** @type {Group} */ of) =>
  JSON.stringify(one.criteria) === JSON.stringify(criteriaOf(of));

function stateOf(subject = group.subjects[place], of = group) {
  const all = standing.filter((one) => one.subject === subject.id);
  const current = all.filter((one) => one.work === subject.work && fits(one, of));
  const given = current.filter((one) => one.shares);
  const isConflict = new Set(given.map((one) => `${one.shares} ${one.adjustment}`)).size > 1;
  const agreed = isConflict ? undefined : given.at(0);
  return {
    all,
    isConflict,
    isStale: !current.length,
    isMarked: Boolean(agreed) || subject.override !== null,
    shares: agreed?.shares ?? null,
    adjustment: agreed?.adjustment ?? 0,
    comment: isConflict
      ? ""
      : [...new Set(current.map((one) => one.comment))].filter(Boolean).join("\n"),
  };
}

/** @param {{shares: number[] | null, adjustment: number}} given */
function markText({ shares, adjustment }) {
  if (!shares) return "none yet";
  const sum = shares.reduce((total, share, i) => total + share * group.rubric[i][0], adjustment);
  return `${Number(Math.min(Math.max(sum, 0), group.most).toFixed(2))} of ${group.most}`;
}

// Saving

/** @param {Partial<Judgement>} change */
function judge(change) {
  const subject = group.subjects[place], { all, shares, adjustment, comment } = stateOf();
  const judgement = {
    ...{ shares, adjustment, comment, ...change },
    id: crypto.getRandomValues(new BigUint64Array(1))[0].toString(36),
    subject: subject.id,
    work: subject.work,
    marker: data.marker,
    criteria: criteriaOf(group),
    replaces: all.flatMap((one) => [one.id, ...one.replaces]),
  };
  takeIn([judgement]);
  unsaved.push(judgement);
  byId("saved").textContent = "Saving…";
  saving = saving.then(save);
  showJudging();
}

const fileOf = (/** @type {Judgement[]} */ judgements) =>
  JSON.stringify({ format: data.format, lab: data.lab, judgements });

function takeInStored() {
  if (data.storage) takeIn(JSON.parse(localStorage.getItem(data.storage) ?? "[]"));
}

async function save() {
  const sent = unsaved.length;
  if (!sent) return;
  try {
    if (data.storage) {
      takeInStored(); // another tab may have added to them
      localStorage.setItem(data.storage, JSON.stringify(standing));
    } else await post("marks", fileOf(unsaved));
    unsaved = unsaved.slice(sent);
    byId("saved").textContent = unsaved.length ? "Saving…" : "Saved";
    report("");
  } catch (error) {
    byId("saved").textContent = "Not saved";
    report(`Your latest marks are not saved: ${/** @type {Error} */ (error).message}\n`);
    byId("problem").append(
      button("Download marks", download),
      data.storage ? "" : " Then merge that file, once `course mark` is running again.",
    );
  }
}

/** @param {string} address @param {string | Blob} body */
async function post(address, body) {
  const response = await fetch(address, { method: "POST", body });
  if (!response.ok) throw new Error(await response.text());
}

/** @param {string} problem */
function report(problem) {
  byId("problem").textContent = problem;
  byId("problem").hidden = !problem;
}

function download() {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([fileOf(standing)], { type: "application/json" }));
  link.download = `${data.lab}-marks-${data.marker}.json`;
  link.click();
}

/** @param {File[]} files */
async function merge(files) {
  await saving;
  for (const file of files) {
    if (!data.storage) {
      await post("marks", file);
      continue;
    }
    const { format, lab, judgements } = JSON.parse(await file.text());
    if (format !== data.format || lab !== data.lab) {
      throw new Error(`${file.name} has no marks for this lab.`);
    }
    takeIn(judgements);
    unsaved.push(...judgements);
    await save();
  }
  if (data.storage) show();
  else location.reload();
}

async function finish() {
  await (saving = saving.then(save));
  if (unsaved.length) return;
  await post("finish", "");
  const done = "The marks are saved. The terminal shows what is ready to upload.";
  document.body.replaceChildren(element("p", done));
}

// Showing

/** @param {string} tag @param {(string | Node)[]} children */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @param {string | Node} label @param {() => void} onclick */
function button(label, onclick, attributes = {}) {
  return Object.assign(element("button", label), { onclick }, attributes);
}

const notice = (/** @type {(string | Node)[]} */ ...children) =>
  Object.assign(element("p", ...children), { className: "notice" });

/** @param {number} number */
function output(number) {
  const shown = data.outputs[number];
  if (!/^data:image\/[\w+]+;base64,[\w+/=]+$/.test(shown)) return element("pre", shown);
  return Object.assign(new Image(), { src: shown, alt: "A picture from the notebook" });
}

/** @param {string} id @param {string} html made by wording.py, which lets no markup through */
function showMarkdown(id, html) {
  byId(id).innerHTML = html;
  const formulas = byId(id).querySelectorAll(".math");
  mathJax.startup.promise.then(() => {
    for (const formula of formulas) {
      const source = formula.textContent.trim();
      // The first would change other answers' formulas, and the second can make a link.
      if (/\\(DeclareMathOperator|mmlToken)/.test(source)) continue;
      const display = source.startsWith("$$"), dollars = display ? 2 : 1;
      mathJax.texReset();
      formula.replaceChildren(mathJax.tex2svg(source.slice(dollars, -dollars), { display }));
    }
  });
}

function show() {
  const subject = group.subjects[place];
  byId("group").value = String(data.groups.indexOf(group));
  byId("heading").textContent = subject.heading || `Answer ${place + 1}`;
  showMarkdown("answer", subject.html);
  byId("answer").append(
    subject.code && element("pre", subject.code),
    ...subject.outputs.map(output),
    ...subject.notes.map((note) => element("p", element("em", note))),
  );
  showMarkdown("prompt", group.prompt);
  showMarkdown("model", group.model);
  byId("evidence").replaceChildren(...subject.evidence.map(output));
  byId("elsewhere").replaceChildren(...subject.elsewhere.map(output));
  if (!group.isRegrade && !subject.evidence.length) byId("evidence").append("None were saved.");
  for (const id of ["evidence", "elsewhere", "model"]) {
    byId(id).parentElement?.toggleAttribute("hidden", !byId(id).hasChildNodes());
  }
  byId("adjusting").textContent = group.isRegrade ? "New mark" : "Add or take off";
  byId("adjustment").min = String(group.isRegrade ? 0 : -group.most);
  byId("adjustment").max = String(group.most);
  byId("rubric").replaceChildren(...group.rubric.map(([marks, words], i) => {
    const label = element("span", element("kbd", `${i + 1}`), " ", element("b", `+${marks}`));
    label.append(" ", words);
    const half = button("½", () => toggle(i, 0.5), { ariaLabel: `Half of item ${i + 1}` });
    const item = element("div", button(label, () => toggle(i, 1)), half);
    return Object.assign(item, { className: "item" });
  }));
  history.replaceState(null, "", `#${subject.id}`);
  showJudging();
}

function showJudging() {
  const state = stateOf(), { override } = group.subjects[place];
  byId("form").disabled = state.isConflict;
  byId("mark").value = state.isConflict ? "in conflict" : markText(state);
  byId("rubric").querySelectorAll("button").forEach((one, i) => {
    one.ariaPressed = String(state.shares?.[i >> 1] === (i % 2 ? 0.5 : 1));
  });
  const isGiven = state.adjustment || (group.isRegrade && state.shares);
  if (document.activeElement !== byId("adjustment")) {
    byId("adjustment").value = isGiven ? String(state.adjustment) : "";
  }
  if (byId("comment").value !== state.comment) byId("comment").value = state.comment;
  byId("others").replaceChildren(
    override === null ? "" : notice(`overrides.csv gives ${override}, which counts instead.`),
    ...(state.isConflict || state.isStale ? state.all.filter((one) => one.shares).map(offer) : []),
  );
  showComments(state.comment);
  showProgress();
}

/** Another's judgement, or one of an earlier answer, for the marker to accept. @param {Judgement} one */
function offer(one) {
  const { marker, shares, adjustment, comment } = one;
  if (!fits(one, group)) return notice(`${marker} marked this by another rubric.\n${comment}`);
  const items = shares?.map((share, i) => `item ${i + 1}: ${share * group.rubric[i][0]}`) ?? [];
  if (adjustment && items.length) items.push(`adjustment: ${adjustment}`);
  const what = one.work === group.subjects[place].work ? "" : "an earlier answer ";
  return notice(
    element("b", `${marker} gave ${what}${markText(one)}`),
    [items.join(", "), comment].filter(Boolean).map((line) => `\n${line}`).join(""),
    button(`Use ${marker}'s mark`, () => judge({ shares, adjustment, comment })),
  );
}

/** Each line of a comment on this question can be used again. Typing narrows the list. @param {string} comment */
function showComments(comment) {
  const others = new Set(group.subjects.filter((_, i) => i !== place).map((one) => one.id));
  const lines = standing.filter((one) => others.has(one.subject))
    .flatMap((one) => one.comment.split("\n")).map((line) => line.trim()).filter(Boolean);
  const own = comment.split("\n"), last = own.at(-1) ?? "";
  const begins = (/** @type {string} */ line) => line.toLowerCase().startsWith(last.toLowerCase());
  const unused = [...Map.groupBy(lines, (line) => line)].filter(([line]) => !own.includes(line))
    .sort((a, b) => b[1].length - a[1].length).map(([line]) => line);
  const completions = lines.includes(last) ? [] : unused.filter(begins);
  const kept = completions.length ? own.slice(0, -1) : own;
  byId("comments").replaceChildren(
    ...(completions.length ? completions : unused).slice(0, MOST_COMMENTS).map((line) =>
      button(line, () => judge({ comment: [...kept, line].filter(Boolean).join("\n") }))
    ),
  );
}

function showProgress() {
  const states = group.subjects.map((subject) => stateOf(subject));
  const marked = states.filter((one) => one.isMarked).length;
  const conflicts = states.filter((one) => one.isConflict).length;
  byId("progress").textContent = `${marked} of ${states.length} ` +
    (group.isRegrade ? "re-marked" : "marked") +
    (conflicts ? `, ${conflicts} in conflict` : "");
  byId("overview").replaceChildren(...states.map(({ isConflict, isMarked }, i) => {
    const className = isConflict ? "conflict" : isMarked ? "marked" : "unmarked";
    const about = { className, title: className, ariaCurrent: String(i === place), tabIndex: -1 };
    return button(`${i + 1}`, () => go(group, i), about);
  }));
}

// Acting

/** @param {number} item @param {number} share */
function toggle(item, share) {
  const { shares } = stateOf();
  const toggled = shares?.[item] === share ? 0 : share;
  judge({ shares: group.rubric.map((_, i) => i === item ? toggled : shares?.[i] ?? 0) });
}

/** @param {number} share */
function giveEvery(share) {
  const adjustment = group.isRegrade ? share * group.most : 0;
  judge({ shares: group.rubric.map(() => share), adjustment });
}

function adjust() {
  const input = byId("adjustment"), shares = stateOf().shares ?? group.rubric.map(() => 0);
  if (!input.reportValidity()) return;
  const isRemoved = group.isRegrade && !input.value;
  judge({ shares: isRemoved ? null : shares, adjustment: Number(input.value) });
}

/** @param {Group} to @param {number} index */
function go(to, index) {
  [group, place] = [to, (index + to.subjects.length) % to.subjects.length];
  byId("adjustment").blur();
  show();
}

function goToUnmarked() {
  const all = data.groups.flatMap((of) => of.subjects.map((subject, i) => ({ of, subject, i })));
  const here = all.findIndex(({ subject }) => subject === group.subjects[place]);
  const found = [...all.slice(here + 1), ...all.slice(0, here + 1)].find(({ of, subject }) => {
    const { isConflict, isMarked } = stateOf(subject, of);
    return isConflict || !(isMarked || of.isRegrade);
  });
  if (found) go(found.of, found.i);
  else byId("progress").textContent = "Every written answer has a mark.";
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.key === "Escape") target.blur();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("input, textarea, select")) return;
  // By the key's place, since Shift changes its character.
  const digit = Number(event.code.match(/^(?:Digit|Numpad)(\d)$/)?.[1]);
  const rubric = byId("rubric").querySelectorAll("button");
  /** @type {Record<string, string>} */
  const keys = { arrowleft: "previous", arrowright: "next", n: "unmarked", f: "all", c: "comment" };
  const id = digit === 0 ? "none" : keys[event.key.toLowerCase()];
  const control = digit ? rubric[2 * (digit - 1) + Number(event.shiftKey)] : id && byId(id);
  // A stray key must not re-mark everyone who has a diagnosis.
  if (!control || (group.isRegrade && ["none", "all"].includes(id))) return;
  event.preventDefault();
  if (id === "comment") control.focus();
  else control.click();
}

function start() {
  const reportError = (/** @type {Error} */ error) => report(error.message);
  const actions = {
    previous: () => go(group, place - 1),
    next: () => go(group, place + 1),
    unmarked: goToUnmarked,
    none: () => giveEvery(0),
    all: () => giveEvery(1),
    clear: () => judge({ shares: null, adjustment: 0 }),
    merge: () => byId("files").click(),
    download,
    finish: () => finish().catch(reportError),
  };
  for (const [id, action] of Object.entries(actions)) byId(id)?.addEventListener("click", action);
  byId("files").onchange = () => {
    merge([...byId("files").files ?? []]).catch(reportError);
    byId("files").value = "";
  };
  byId("comment").oninput = () => judge({ comment: byId("comment").value });
  byId("adjustment").onchange = adjust;
  byId("group").append(...data.groups.map(({ title }, i) => new Option(title, String(i))));
  byId("group").onchange = () => {
    byId("group").blur();
    go(data.groups[Number(byId("group").value)], 0);
  };
  addEventListener("keydown", onKey);
  addEventListener("beforeunload", (event) => unsaved.length && event.preventDefault());
  mathJax.startup.promise.then(() => document.head.append(mathJax.svgStylesheet()));
  try {
    takeInStored();
  } catch {
    report("This browser keeps nothing for this page. Download your marks before you close it.");
  }
  const isWanted = (/** @type {Subject} */ one) => `#${one.id}` === location.hash;
  const wanted = data.groups.find((one) => one.subjects.some(isWanted));
  go(wanted ?? group, wanted?.subjects.findIndex(isWanted) ?? 0);
}

if (group) start();
else document.body.replaceChildren(element("p", "There is nothing to mark by hand."));
