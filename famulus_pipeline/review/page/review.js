// What the keys and buttons do. The page keeps only what is not saved yet: the cells and the note.

import { call, callOnce } from "./calls.js";
import {
  $, HITS, SIDES, drawCells, drawSetup, drawView, isRejected, notice, showAnswers, spoken, tell,
} from "./drawing.js";
import { showSource, switchScan } from "./source.js";

const GLANCE = 250; // Milliseconds in which nobody has read a new pair.

let setup, view, cells;
let savedAt = -GLANCE;
let saving = null; // The key whose verdict is on its way to the server.
let turn = Promise.resolve();
let failures = 0;

// Keys act in the order typed, each on the pair that the one before has left. After a failure,
// those still waiting were meant for a pair that never came.
function inTurn(action) {
  const seen = failures;
  turn = turn.then(() => seen === failures && action()).catch((error) => {
    failures += 1;
    tell(error.message, "failure");
    if (!view) notice("Nothing to show", error.message);
  });
}

const here = () => ({ list: view.list, key: view.pair?.key ?? "" });
const typedNote = () => $("note").value.trim();
const isOpening = () => $("open").ariaPressed === "true";

// Gold such as "entails|contrary" has no cells of its own, so untouched cells keep their label.
const currentLabel = () => (cells === view.pair.cells && view.pair.label) || setup.labels[cells];

function setCells(next) {
  cells = next;
  $("open").ariaPressed = "false";
  drawCells(view.pair, cells, currentLabel(), setup.meanings);
}

async function saveNote() {
  while (view?.pair && typedNote() !== view.pair.note) {
    const note = typedNote();
    await call("/note", { ...here(), note });
    view.pair.note = note;
  }
}

// A note belongs to the pair in view, so that pair stays until the note is finished and saved.
async function show(next) {
  if (document.activeElement === $("note")) {
    tell("Finish the note with Enter to go on.");
    await new Promise((resolve) => $("note").addEventListener("blur", resolve, { once: true }));
  }
  await saveNote();
  if (next.pair && next.pair.key === view?.pair?.key) next.pair.note = view.pair.note || next.pair.note;
  view = next;
  drawView(view);
  if (!view.pair) return;
  $("note").value = view.pair.note;
  setCells(view.pair.cells);
  showSource(view.list, view.pair);
}

async function go(place) {
  await show(await call("/show", place));
  tell("");
}

async function judge(key, label, name = label && spoken(label)) {
  const { pair } = view, note = typedNote();
  const judgement = { ...here(), seen: pair.version, label, note: note || (pair.note ? "" : null) };
  saving = key;
  try {
    const next = await callOnce("/judge", judgement).catch((error) => {
      throw new Error(`Not saved. ${error.message}`);
    });
    if (!next.conflict) pair.note = note;
    await show(next);
  } finally {
    [saving, savedAt] = [null, performance.now()];
  }
  if (view.conflict) {
    throw new Error("Not saved: this pair was judged meanwhile, in another tab or by someone else. This is how it stands now.");
  }
  const was = !pair.gold ? "" : label === pair.gold ? ", as in the gold" : `. The gold was ${spoken(pair.gold)}`;
  tell(`Saved: ${name ?? "rejected"}${was}.`, "saved");
}

function digit(key) {
  const n = key - 1;
  if (view.list === HITS) {
    const side = Object.keys(SIDES)[n];
    return side && judge(key, setup.labels[side], SIDES[side]);
  }
  if (isOpening()) tell("");
  setCells(cells.slice(0, n) + (isOpening() ? "?" : cells[n] === "x" ? "o" : "x") + cells.slice(n + 1));
}

function scrollTexts(pixels) {
  for (const id of ["context", "texts", "desk"]) $(id).scrollBy(0, pixels);
}

const onPair = (action) => (key) => view.pair && action(key);
const KEYS = {
  1: onPair(digit), 2: onPair(digit), 3: onPair(digit), 4: onPair(digit),
  enter: onPair((key) => {
    if (view.pair.verdict && cells === view.pair.cells) return go({ ...here(), step: 1 });
    if (view.list === HITS) return saveNote();
    if (!currentLabel()) throw new Error("Not saved. These cells give no label.");
    return judge(key, currentLabel());
  }),
  x: onPair((key) => judge(key, isRejected(view.pair) && view.list !== HITS ? currentLabel() ?? view.pair.label : null)),
  a: onPair(() => showAnswers($("answers").hidden)),
  p: onPair(switchScan),
  o: onPair(() => {
    $("open").ariaPressed = String(!isOpening());
    tell(isOpening() ? "Which cell is to be left open? Click it, or press 1 to 4." : "");
  }),
  async u() {
    await show(await callOnce("/undo"));
    tell(view.undone ? `Undone: ${spoken(view.undone)}.` : "Undone.", "saved");
  },
  arrowleft: () => go({ ...here(), step: -1 }),
  async arrowright() {
    if (view.sample && view.pair && !view.pair.gold) {
      await saveNote();
      throw new Error("A sample cannot skip, or it would not be random. Judge the pair or reject it.");
    }
    await go(view.pair ? { ...here(), step: 1 } : { list: view.list });
  },
  arrowup: () => scrollTexts(-80),
  arrowdown: () => scrollTexts(80),
  s: () => go({ list: setup.lists[(setup.lists.indexOf(view.list) + 1) % setup.lists.length] }),
  "?": () => $("help").showModal(),
  async q() {
    await saveNote();
    await call("/finish");
    notice("Finished", "Every verdict is saved. The terminal shows the new scores.");
    view = null;
    tell("");
  },
};

function press(key) {
  // Pressed again because the save is slow, it would judge a pair that nobody has seen.
  if (key !== saving) inTurn(() => view && KEYS[key](key));
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const typed = event.key.toLowerCase();
  if ($("help").open) {
    if (typed === "?") $("help").close();
    return;
  }
  if (event.target === $("note")) {
    if (typed === "enter" && !saving) press(typed);
    if (typed === "enter" || typed === "escape") $("note").blur();
    return;
  }
  // Digits go by position, since a French keyboard has them on the shift level.
  const key = /^(?:Digit|Numpad)([1-4])$/.exec(event.code)?.[1] ?? typed;
  if (key === "enter" && event.target.matches("button:focus-visible")) return;
  if (key !== "n" && !Object.hasOwn(KEYS, key)) return;
  event.preventDefault();
  // A key that is held down must not judge pairs that nobody has seen.
  if (event.repeat && !key.startsWith("arrow")) return;
  if (key === "n") $("note").focus();
  else press(key);
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if ($("help").open && !button) $("help").close();
  if (!button) return;
  $("note").blur(); // Safari leaves the focus where it was.
  if (event.detail) button.blur(); // After a mouse click, Enter still saves.
  const judges = button.closest("#actions, #sides");
  // The second half of a double click or tap must not act on the next pair.
  const again = event.detail > 1 && (judges || button.dataset.key === "u");
  if (again || (judges && (saving || performance.now() - savedAt < GLANCE))) return;
  if (button.dataset.key) press(button.dataset.key);
  else inTurn(() => go({ list: button.value }));
});

addEventListener("hashchange", () => location.reload());
addEventListener("pagehide", () => saveNote().catch(() => {}));

inTurn(async () => {
  setup = await call("/setup");
  drawSetup(setup);
  await go({ list: setup.first });
});
