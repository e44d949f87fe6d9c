// The page keeps only what is not saved yet. Texts enter it through textContent alone.

const QUEUE = "queue";
const LONG = 300; // Characters of a pair, from which it is set in smaller type.
const MARKS = { x: "impossible", o: "possible", "?": "left open" };
const PRESSED = { x: "true", o: "false", "?": "mixed" };

const $ = (id) => document.getElementById(id);
const cellButtons = [...$("cells").children];
const spaced = (name) => name.replaceAll("_", " ");
const spoken = (gold) => gold.replaceAll("|", " or ");
const number = (count) => count.toLocaleString("en");

let setup, view, cells;
let opening = false; // The next cell is to be left open.
let turn = Promise.resolve();
let failures = 0;

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function tell(message, kind = "") {
  $("status").replaceChildren(element("span", message, kind));
}

async function call(path, body = {}) {
  const headers = { "X-Token": location.hash.slice(1), "Content-Type": "application/json" };
  const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The server is gone. Start famulus-logic review again, then repeat the key.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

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

// Gold such as "entails|contrary" has no cells of its own, so untouched cells keep their label.
function currentLabel() {
  return (cells === view.pair.cells && view.pair.label) || setup.labels[cells];
}

function notice(headline, advice) {
  $("desk").hidden = true;
  $("notice").hidden = false;
  $("headline").textContent = headline;
  $("advice").textContent = advice;
}

function draw(next) {
  view = next;
  opening = false;
  const { list, index, total, judged, pair } = view;
  for (const tab of $("lists").children) tab.ariaCurrent = String(tab.value === list);
  $("count").textContent = list === QUEUE
    ? `${pair ? `Pair ${number(index + 1)} of ${number(total)} · ` : ""}${number(judged)} judged`
    : `${pair ? `Pair ${number(index + 1)} · ` : ""}${number(judged)} of ${number(total)} drawn`;
  Object.assign($("progress"), { max: total || 1, value: judged });
  if (pair) return drawPair(pair);
  const skipped = judged < total ? `You skipped ${number(total - judged)}; → leads to the first. ` : "";
  notice(list === QUEUE ? "The queue ends here" : "Every pair has been judged",
    `${skipped}Press s for a random sample, or q to finish and score every run again.`);
}

function drawPair(pair) {
  $("desk").hidden = false;
  $("notice").hidden = true;
  for (const id of ["sentence", "probe", "context"]) $(id).lang = pair.language ?? "";
  $("sentence").textContent = pair.sentence;
  $("probe").textContent = pair.probe;
  $("texts").className = pair.sentence.length + pair.probe.length > LONG ? "long" : "";
  $("desk").scrollTop = 0;
  $("note").value = pair.verdict?.note ?? "";
  const reasons = pair.reasons?.length ? pair.reasons : view.list === QUEUE ? [] : ["drawn at random"];
  $("reasons").replaceChildren(...reasons.map((reason) => element("li", reason)));
  if (pair.verdict) $("reasons").append(element("li", `your verdict: ${verdictText(pair.verdict)}`, "judged"));
  $("gold").replaceChildren(...goldText(pair));
  cells = pair.cells;
  drawCells();
  drawAnswers(pair);
  drawContext(pair);
}

function goldText(pair) {
  if (!pair.gold) return ["The gold is hidden until you have judged."];
  const kind = pair.near_miss ? `near miss: ${spaced(pair.near_miss)}` : pair.role === "distractor" ? pair.role : pair.rule;
  const about = [spaced(pair.gold_status.replace(":same_doc", ", same document")), kind !== "none" && kind];
  return ["Gold: ", element("b", spoken(pair.gold)), element("small", about.filter(Boolean).join(" · "))];
}

function verdictText({ label, gold_status }) {
  return gold_status === "rejected" ? "rejected" : spoken(label);
}

function drawCells() {
  cellButtons.forEach((button, n) => {
    button.ariaPressed = PRESSED[cells[n]];
    button.querySelector("b").textContent = MARKS[cells[n]];
  });
  const label = currentLabel(), { gold } = view.pair;
  $("label").textContent = label ? spoken(label) : "no label";
  $("label").className = label?.includes("|") ? "several" : "";
  $("meaning").textContent = label
    ? setup.meanings[label] ?? "Each of these counts as right."
    : cells === "????" ? "Decide at least one cell." : "S or P could then never be true, or never be false. If so, reject the pair.";
  $("result").className = !label ? "none" : gold && label !== gold ? "changed" : "";
  $("saves").textContent = !gold || !label ? "Save" : label === gold ? "Confirm the gold" : "Correct the gold";
  $("save").ariaDisabled = String(!label);
}

function drawAnswers(pair) {
  showAnswers(false);
  const rows = (pair.answers ?? []).flatMap(({ classifier, predicted, detail }) => {
    const answer = element("dd", predicted, pair.gold.split("|").includes(predicted) ? "" : "against");
    answer.append(element("small", detail ?? ""));
    return [element("dt", classifier), answer];
  });
  if (pair.contested) rows.push(element("dt", "verifier"), element("dd", pair.contested, "against"));
  const none = pair.answers ? "No classifier has answered this pair." : "They are hidden until you have judged.";
  $("answers").replaceChildren(...(rows.length ? rows : [element("dd", none, "none")]));
}

function showAnswers(shown) {
  $("answers").hidden = !shown;
  $("reveal").ariaExpanded = String(shown);
  centreSentence();
}

function drawContext({ context, imported, collection, document }) {
  const pages = context?.pages ?? [];
  const numbers = [...new Set(pages.map(({ page }) => page))].filter((page) => page !== null);
  const place = imported ? [collection] : [collection, document, numbers.length && `page ${numbers.join(", ")}`];
  $("source").textContent = place.filter(Boolean).join(" · ");
  $("page").className = context ? "" : "absent";
  $("before").textContent = context?.before
    ?? (imported ? "An imported pair has no page." : "The page has changed, and no longer holds this sentence.");
  $("marked").textContent = context?.text ?? "";
  $("after").textContent = context?.after ?? "";
  $("path").textContent = [...new Set(pages.map(({ path }) => path))].join("\n");
  centreSentence();
}

function centreSentence() {
  const box = $("context"), mark = $("marked");
  box.scrollTop = mark.offsetTop - Math.max(0, box.clientHeight - mark.offsetHeight) / 2;
}

function scrollTexts(pixels) {
  for (const id of ["context", "desk"]) $(id).scrollBy(0, pixels);
}

function toggle(n) {
  if (!view?.pair) return;
  const mark = opening ? "?" : cells[n] === "x" ? "o" : "x";
  cells = cells.slice(0, n) + mark + cells.slice(n + 1);
  if (opening) tell("");
  opening = false;
  drawCells();
}

async function go(place) {
  draw(await call("/show", place));
  tell("");
}

async function judge(label) {
  const { probe_id, sentence_id } = view.pair;
  const judgement = { list: view.list, probe_id, sentence_id, label, note: $("note").value };
  const next = await call("/judge", judgement).catch((error) => {
    throw new Error(`Not saved. ${error.message}`);
  });
  draw(next);
  const { gold, gold_status } = next.saved;
  const was = gold_status === "verified" ? ", as in the gold" : `. The gold was ${spoken(gold)}`;
  tell(`Saved: ${verdictText(next.saved)}${was}.`, "saved");
}

const onPair = (action) => () => view.pair && action();
const KEYS = {
  enter: onPair(() => {
    if (!currentLabel()) throw new Error("Not saved. These cells give no label.");
    return judge(currentLabel());
  }),
  x: onPair(() => judge(null)),
  a: onPair(() => showAnswers($("answers").hidden)),
  o: onPair(() => {
    opening = !opening;
    tell(opening ? "Which cell is to be left open? Press 1 to 4." : "");
  }),
  async u() {
    draw(await call("/undo"));
    tell(`Undone: ${verdictText(view.undone)}.`, "saved");
  },
  arrowleft: () => go({ list: view.list, index: view.index - 1 }),
  arrowright() {
    if (view.list !== QUEUE && view.pair && !view.pair.verdict) {
      throw new Error("A sample cannot skip, or it would not be random. Judge the pair or reject it.");
    }
    return go({ list: view.list, index: view.pair ? view.index + 1 : null });
  },
  arrowup: () => scrollTexts(-80),
  arrowdown: () => scrollTexts(80),
  s: () => go({ list: setup.lists[(setup.lists.indexOf(view.list) + 1) % setup.lists.length] }),
  "?": () => $("help").showModal(),
  async q() {
    await call("/finish");
    notice("Finished", "Every verdict is saved. The terminal shows the new scores.");
    view = null;
    tell("");
  },
};

function press(key) {
  inTurn(() => view && KEYS[key]());
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const key = event.key.toLowerCase();
  // By position, since a French keyboard has its digits on the shift level.
  const digit = /^(?:Digit|Numpad)([1-4])$/.exec(event.code);
  if ($("help").open) {
    if (key === "?") $("help").close();
    return;
  }
  if (event.target === $("note")) {
    if (key === "enter" || key === "escape") $("note").blur();
    if (key === "enter") press(key);
    return;
  }
  if (key === "enter" && event.target.matches("button:focus-visible")) return;
  if (!digit && key !== "n" && !Object.hasOwn(KEYS, key)) return;
  event.preventDefault();
  // A key that is held down must not judge pairs that nobody has seen.
  if (event.repeat && !key.startsWith("arrow")) return;
  if (key === "n") $("note").focus();
  else if (digit) inTurn(() => toggle(digit[1] - 1));
  else press(key);
});

document.addEventListener("click", (event) => {
  if ($("help").open && !event.target.closest("button")) $("help").close();
  const button = event.target.closest("button");
  if (!button) return;
  if (event.detail) button.blur(); // After a mouse click, Enter still saves.
  if (button.dataset.key) press(button.dataset.key);
  else if (button.value) inTurn(() => go({ list: button.value }));
  else inTurn(() => toggle(cellButtons.indexOf(button)));
});

addEventListener("hashchange", () => location.reload());

inTurn(async () => {
  setup = await call("/setup");
  for (const list of setup.lists) {
    const tab = element("button", list === QUEUE ? "Queue" : `Sample: ${list.replace("imported:", "")}`);
    $("lists").append(Object.assign(tab, { type: "button", value: list }));
  }
  await go({ list: setup.first });
});
