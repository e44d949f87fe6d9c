"use strict";
// Texts from pages and models reach the document through textContent only.

const data = JSON.parse(document.getElementById("data").textContent);
const dialog = document.getElementById("pairs");

function choose(button) {
  const card = button.closest(".box");
  for (const other of card.querySelectorAll("[data-choose]")) {
    other.setAttribute("aria-pressed", other === button);
  }
  for (const view of card.querySelectorAll("[data-entry]")) {
    view.classList.toggle("chosen", view.dataset.entry === button.dataset.choose);
  }
}

function save(button) {
  const name = button.dataset.save;
  const text = data.files[name] ?? button.closest("figure").querySelector("svg").outerHTML;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text]));
  link.download = name.replace("/", "-");
  link.click();
}

function unpack(places) {
  return Object.fromEntries(data.fields.map((field, n) => [field, data.texts[places[n]]]));
}

// Every gold that counts in a row: any set of the row's labels that fits one of the classes.
function goldsIn(labels, classes) {
  const subsets = (all) => all.reduce((sets, one) => [...sets, ...sets.map((set) => [...set, one])], [[]]);
  const within = classes.map(([, all]) => all.filter((label) => labels.includes(label)));
  return within.flatMap(subsets).filter((set) => set.length).map((set) => set.join("|"));
}

function query(runs, golds, answers) {
  const list = (values) => values.map((value) => `'${value.replaceAll("'", "''")}'`).join(", ");
  return `SELECT collection, document, sentence, probe, gold, predicted, detail
FROM predictions
WHERE run_id IN (${list(runs)})
  AND gold IN (${list(golds)})
  AND predicted IN (${list(answers)});`;
}

function item(pair) {
  const node = document.getElementById("pair").content.cloneNode(true);
  for (const place of node.querySelectorAll("[data-field]")) {
    place.textContent = pair[place.dataset.field];
  }
  return node;
}

function showPairs(cell) {
  const number = cell.closest("[data-entry]").dataset.entry;
  const entry = data.entries[number];
  const [kind, row, column] = cell.dataset.cell.split(" ");
  const [goldName, labels] = entry[kind][row];
  const [answerName, answers] = entry[kind][column];
  const golds = goldsIn(labels, entry.matrix);
  const pairs = data.pairs[number]
    .map(unpack)
    .filter((pair) => golds.includes(pair.gold) && answers.includes(pair.predicted))
    .slice(0, data.limit);
  const withheld = entry.private ? " Pairs of private collections are never shown." : "";
  dialog.querySelector("h3").textContent = `Gold ${goldName}, answer ${answerName}`;
  dialog.querySelector("#pairs-count").textContent =
    `${entry.name}: ${pairs.length} of ${cell.textContent} pairs.${withheld}`;
  dialog.querySelector("ol").replaceChildren(...pairs.map(item));
  dialog.querySelector("pre").textContent = query(entry.runs, golds, answers);
  dialog.showModal();
  dialog.scrollTop = 0;
}

for (const button of document.querySelectorAll("[data-choose]")) button.onclick = () => choose(button);
for (const button of document.querySelectorAll("[data-save]")) button.onclick = () => save(button);
for (const cell of document.querySelectorAll("[data-cell]")) {
  cell.tabIndex = 0;
  cell.setAttribute("role", "button");
  cell.onclick = () => showPairs(cell);
  cell.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    showPairs(cell);
  };
}
dialog.onclick = (event) => event.target === dialog && dialog.close();
