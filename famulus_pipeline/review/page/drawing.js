// Drawing a view. Texts enter the page through textContent alone.

export const QUEUE = "queue", HITS = "hits";
// The cells of a passage that is for a claim, against it, or neither.
export const SIDES = { "?x??": "for", "x???": "against", "oo??": "neither" };

const TITLES = { [QUEUE]: "Queue", [HITS]: "Hits of ask", disagreements: "Disagreements" };
const LONG = 300; // Characters of a pair, from which it is set in smaller type.
const MARKS = { x: "impossible", o: "possible", "?": "left open" };
const PRESSED = { x: "true", o: "false", "?": "mixed" };

export const $ = (id) => document.getElementById(id);
export const spoken = (gold) => gold.replaceAll("|", " or ");
export const isRejected = (pair) => pair.verdict?.outcome === "rejected";
const spaced = (name) => name.replaceAll("_", " ");
const number = (count) => count.toLocaleString("en");

export function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

export function tell(message, kind = "") {
  $("status").replaceChildren(element("span", message, kind));
}

export function notice(headline, advice) {
  $("desk").hidden = true;
  $("notice").hidden = false;
  $("headline").textContent = headline;
  $("advice").textContent = advice;
}

export function drawSetup({ lists, reviewer }) {
  if (reviewer) $("reviewer").textContent = `review by ${reviewer}`;
  for (const list of lists) {
    const tab = element("button", TITLES[list] ?? `Sample: ${list.replace("imported:", "")}`);
    $("lists").append(Object.assign(tab, { type: "button", value: list }));
  }
}

export function drawView(view) {
  const { list, sample, index, total, judged, pair } = view;
  for (const tab of $("lists").children) tab.ariaCurrent = String(tab.value === list);
  $("count").textContent = sample
    ? `${pair ? `Pair ${number(index + 1)} · ` : ""}${number(judged)} of ${number(total)} drawn`
    : `${pair ? `Pair ${number(index + 1)} of ${number(total)} · ` : ""}${number(judged)} judged`;
  Object.assign($("progress"), { max: total || 1, value: judged });
  if (pair) return drawPair(view);
  const skipped = judged < index ? `You skipped ${number(index - judged)}; → leads to the first. ` : "";
  notice(skipped ? "The list ends here" : "Every pair has been judged",
    `${skipped}Press s for the next list, or q to finish and score every run again.`);
}

function drawPair({ list, sample, pair }) {
  $("notice").hidden = true;
  Object.assign($("desk"), { hidden: false, className: list === HITS ? "hits" : "pairs", scrollTop: 0 });
  for (const id of ["sentence", "probe", "context"]) $(id).lang = pair.language ?? "";
  $("sentence").textContent = pair.sentence;
  $("probe").textContent = pair.probe;
  Object.assign($("texts"), { className: pair.sentence.length + pair.probe.length > LONG ? "long" : "", scrollTop: 0 });
  const said = ({ reviewer, outcome, note }) => `${reviewer ?? "unnamed"}: ${spoken(outcome)}${note ? ` (${note})` : ""}`;
  const reasons = [...(sample ? ["drawn at random"] : pair.reasons ?? []), ...(pair.opinions ?? []).map(said)];
  $("reasons").replaceChildren(...reasons.map((reason) => element("li", reason)));
  if (pair.verdict) {
    const { reviewer, outcome } = pair.verdict;
    const shown = (list === HITS && !isRejected(pair) && SIDES[pair.cells]) || spoken(outcome);
    $("reasons").append(element("li", `${reviewer ? `verdict of ${reviewer}` : "your verdict"}: ${shown}`, "judged"));
  }
  $("gold").replaceChildren(...goldText(pair));
  $("rejects").textContent = isRejected(pair) && list !== HITS ? "Accept again" : "Reject";
  Object.keys(SIDES).forEach((cells, n) => {
    $("sides").children[n].ariaPressed = String(!isRejected(pair) && pair.cells === cells);
  });
  drawAnswers(pair);
}

function goldText(pair) {
  if (!pair.gold) return ["The gold is hidden while you judge."];
  const kind = pair.near_miss ? `near miss: ${spaced(pair.near_miss)}` : pair.role === "distractor" ? pair.role : pair.rule;
  const about = [spaced(pair.gold_status.replace(":same_doc", ", same document")), kind !== "none" && kind];
  return ["Gold: ", element("b", spoken(pair.gold)), element("small", about.filter(Boolean).join(" · "))];
}

export function drawCells(pair, cells, label, meanings) {
  [...$("cells").children].forEach((button, n) => {
    button.ariaPressed = PRESSED[cells[n]];
    button.querySelector("b").textContent = MARKS[cells[n]];
  });
  const { gold } = pair;
  $("label").textContent = label ? spoken(label) : "no label";
  $("label").className = label?.includes("|") ? "several" : "";
  $("meaning").textContent = label
    ? meanings[label] ?? "Each of these counts as right."
    : cells === "????" ? "Decide at least one cell." : "S or P could then never be true, or never be false. If so, reject the pair.";
  $("result").className = !label ? "none" : gold && label !== gold ? "changed" : "";
  $("saves").textContent = pair.verdict && cells === pair.cells ? "Keep the verdict"
    : !gold || !label ? "Save" : label === gold ? "Confirm the gold" : "Correct the gold";
  $("save").ariaDisabled = String(!label);
}

function drawAnswers(pair) {
  showAnswers(false);
  const right = (pair.gold ?? pair.label ?? "").split("|");
  const rows = (pair.answers ?? []).flatMap(({ classifier, predicted, detail }) => {
    const agrees = predicted.split("|").every((label) => right.includes(label));
    const answer = element("dd", spoken(predicted), agrees ? "" : "against");
    answer.append(element("small", detail ?? ""));
    return [element("dt", classifier), answer];
  });
  if (pair.contested) rows.push(element("dt", "verifier"), element("dd", pair.contested, "against"));
  const none = pair.answers ? "No classifier has answered this pair." : "They are hidden while you judge.";
  $("answers").replaceChildren(...(rows.length ? rows : [element("dd", none, "none")]));
}

export function showAnswers(shown) {
  $("answers").hidden = !shown;
  $("reveal").ariaExpanded = String(shown);
}
