"use strict";

const { unit } = document.body.dataset;
const { identity, population, rows, kinds, earlier } = JSON.parse(document.body.dataset.review);
const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const passages = all("article");
const words = all(".word");
const boxes = all("input:not([data-found])");
const findings = all("[data-found]");
const treatments = all("#columns select");
const isMarked = (item) => item.checked || item.classList.contains("marked");
const isRead = (passage) => passage.querySelector("input.read").checked;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
// The kinds that the reader chose, by the number of each miss's first word.
let chosenKinds = {};

// The rate

function chanceOfAtMost(leaks, read, rate) {
  let logWays = 0;
  let chance = 0;
  for (let count = 0; count <= leaks; count++) {
    chance += Math.exp(logWays + count * Math.log(rate) + (read - count) * Math.log1p(-rate));
    logWays += Math.log((read - count) / (count + 1));
  }
  return chance;
}

// The upper end of the two-sided 95% interval of Clopper and Pearson.
function highestRate(leaks, read) {
  if (leaks === read) return 1;
  let [low, high] = [0, 1];
  for (let step = 0; step < 40; step++) {
    const middle = (low + high) / 2;
    if (chanceOfAtMost(leaks, read, middle) > 0.025) low = middle;
    else high = middle;
  }
  return high;
}

// An interval's ends are rounded outwards.
const percent = (share, round = Math.round) => `${(round(share * 1000) / 10).toFixed(1)}%`;

function describe(leaks, read) {
  if (!read) return { rate: "Not measured.", interval: "", reach: "", status: "Nothing read yet" };
  const isCensus = read === population;
  const low = 1 - highestRate(read - leaks, read);
  const high = highestRate(leaks, read);
  const range = `${percent(low, Math.floor)} to ${percent(high, Math.ceil)}`;
  const certainty = isCensus ? `Every ${unit} was read` : `95% interval: ${range}`;
  // Each row that leaks has a passage that leaks, so this bounds the rows too.
  const most = Math.min(rows, Math.ceil(high * population), population - read + leaks);
  return {
    rate: `${percent(leaks / read)} of ${unit}s leak.`,
    interval: `Misses in ${leaks} of the ${counted(read, unit)} read. ${certainty}.`,
    reach: `In the whole dataset, up to ${most.toLocaleString("en")} of ${counted(rows, "row")} may leak.`,
    status: `${read} read · ${percent(leaks / read)} leak${isCensus ? "" : ` (${range})`}`,
  };
}

// The corrections

// Marked words make one phrase across a space, or the punctuation inside a name or a number.
const joins = (phrase, gap) => /^[ \u00a0]*$|^ ?[-/()] ?$/.test(gap) || (gap === ". " && /(^| )\S$/.test(phrase));
const likelyKind = (text) => (/\S@\S/.test(text) ? "email" : /\d{3}/.test(text) ? "account" : "person");

// Return an excerpt's original text, its misses, and the detections that were not rejected.
function labelled(excerpt) {
  const [misses, found] = [[], []];
  let text = "";
  for (const node of excerpt.childNodes) {
    const start = text.length;
    text += (node.querySelector?.("del") ?? node).textContent;
    const last = misses.at(-1);
    if (node.matches?.(".found:not(.marked)")) {
      found.push({ start, end: text.length, kind: node.dataset.kind });
    } else if (node.matches?.(".word.marked")) {
      if (last && joins(text.slice(last.start, last.end), text.slice(last.end, start))) last.end = text.length;
      else misses.push({ start, end: text.length, at: words.indexOf(node) });
    }
  }
  for (const miss of misses) {
    miss.phrase = text.slice(miss.start, miss.end);
    miss.kind = chosenKinds[miss.at] ?? likelyKind(miss.phrase);
  }
  return { column: excerpt.previousElementSibling.textContent, text, misses, found };
}

const missesIn = (root) => all("dd", root).flatMap((excerpt) => labelled(excerpt).misses);

function newCorrections() {
  const marked = missesIn(byId("sample")).map(({ phrase, kind }) => [phrase, kind]);
  const ticked = all("#leftovers input[value]:checked").map((box) => [box.value, "person"]);
  const changed = treatments.filter((select) => select.value !== select.dataset.was);
  return {
    misses: new Map([...ticked, ...marked]),
    alarms: new Set(findings.filter(isMarked).map((item) => item.dataset.found)),
    columns: new Map(changed.map((select) => [select.name, select.value])),
  };
}

// The file holds the earlier corrections too, less those that this review reverses.
function correctionsFile() {
  const { misses, alarms, columns } = newCorrections();
  const fold = (phrase) => phrase.toLowerCase();
  const [denied, allowed] = [misses.keys(), alarms].map((phrases) => new Set([...phrases].map(fold)));
  const stillMissed = Object.entries(earlier.misses).filter(([phrase]) => !allowed.has(fold(phrase)));
  // A passage that leaks otherwise has an identifier without a label, which would mislead training.
  const read = passages.filter((passage) => isRead(passage) && !passage.querySelector(".otherwise").checked);
  const examples = read.flatMap((passage) => all("dd", passage)).map(labelled).map((each) => {
    const offset = (at) => [...each.text.slice(0, at)].length;
    const spans = [...each.found, ...each.misses].filter(({ start, end }) => start < end);
    const inCodePoints = ({ start, end, kind }) => ({ start: offset(start), end: offset(end), kind });
    return { column: each.column, text: each.text, spans: spans.map(inCodePoints) };
  });
  const byText = new Map([...earlier.passages, ...examples].map((each) => [`${each.column}\0${each.text}`, each]));
  return {
    format_version: earlier.format_version,
    misses: Object.fromEntries([...stillMissed, ...misses]),
    false_alarms: [...new Set([...earlier.false_alarms, ...alarms])].filter((p) => !denied.has(fold(p))),
    columns: Object.fromEntries([...Object.entries(earlier.columns), ...columns]),
    passages: [...byText.values()],
  };
}

function download(name, content) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content]));
  link.download = name;
  link.click();
}

// The page

function fill(select, choices, value) {
  select.append(...[...new Set([...choices, value])].map((choice) => new Option(choice)));
  select.value = value;
  return select;
}

function kindChooser({ phrase, kind, at }) {
  const label = document.createElement("label");
  label.append(phrase, fill(document.createElement("select"), kinds, kind));
  label.addEventListener("change", ({ target }) => (chosenKinds[at] = target.value));
  return label;
}

function listMisses(passage) {
  passage.querySelector(".misses").replaceChildren(...missesIn(passage).map(kindChooser));
}

function refresh() {
  let leaks = 0;
  for (const passage of passages) {
    const hasLeak = Boolean(passage.querySelector(".word.marked, .otherwise:checked"));
    const box = passage.querySelector("input.read");
    // A miss settles its passage. Leaving it out as unread would flatter the rate.
    box.checked ||= hasLeak;
    box.disabled = hasLeak;
    leaks += hasLeak;
    passage.className = hasLeak ? "leaks" : box.checked ? "read" : "";
  }
  const read = passages.filter(isRead).length;
  const pending = Object.values(newCorrections()).reduce((sum, { size }) => sum + size, 0);
  const texts = {
    ...describe(leaks, read),
    skipped: passages.slice(0, read).every(isRead) ? "" : `Some ${unit}s were passed over, so the interval may not hold.`,
    pending: pending ? `This output lacks ${counted(pending, "correction")} that the reader marked.` : "",
    download: `Save corrections (${pending})`,
  };
  for (const [id, text] of Object.entries(texts)) byId(id).textContent = text;
  save();
}

// A false alarm is kept everywhere, so it is marked everywhere.
function mark(item, isOn) {
  const { found } = item.dataset;
  for (const each of found ? findings.filter((other) => other.dataset.found === found) : [item]) {
    if (each.matches("input")) {
      each.checked = isOn;
    } else {
      each.classList.toggle("marked", isOn);
      each.setAttribute("role", "button");
      each.setAttribute("aria-pressed", isOn);
    }
  }
}

function focusOn(item) {
  if (!item) return;
  mark(item, isMarked(item));
  item.tabIndex = -1;
  item.focus();
}

function toggle(item) {
  mark(item, !isMarked(item));
  focusOn(item);
  listMisses(item.closest("article"));
  refresh();
}

function goOn(passage) {
  passage.querySelector("input.read").checked = true;
  refresh();
  (passage.nextElementSibling?.querySelector(".passage") ?? byId("download")).focus();
}

// The word in the next line of `ahead` that lies nearest to straight below or above `word`.
function wordInNextLine(word, ahead) {
  const place = (other) => other.getClientRects()[0];
  const isLevel = (a, b) => Math.abs(place(a).top - place(b).top) < place(a).height / 2;
  const distance = (other) => Math.abs(place(other).left - place(word).left);
  const first = ahead.find((other) => !isLevel(word, other));
  const line = first ? ahead.filter((other) => isLevel(first, other)) : [];
  return line.sort((a, b) => distance(a) - distance(b))[0];
}

function onKey(event) {
  const text = event.target.closest(".passage");
  if (!text || event.ctrlKey || event.altKey || event.metaKey) return;
  if (event.key.toLowerCase() === "n") return goOn(text.parentElement);
  const own = all(".word, .found", text);
  const at = own.indexOf(event.target);
  const actions = {
    ArrowRight: () => focusOn(own[at + 1]),
    ArrowLeft: () => focusOn(own[at - 1]),
    ArrowDown: () => focusOn(wordInNextLine(own[at], own.slice(at + 1))),
    ArrowUp: () => focusOn(wordInNextLine(own[at], own.slice(0, at).reverse())),
    Home: () => focusOn(own[0]),
    End: () => focusOn(own.at(-1)),
    Enter: () => toggle(own[at]),
    " ": () => toggle(own[at]),
  };
  if (!Object.hasOwn(actions, event.key)) return;
  event.preventDefault();
  if (at < 0) focusOn(own[0]);
  else actions[event.key]();
}

// Only positions and kinds are saved, never words. A browser may refuse storage to a local file.
const STORAGE = `fairveil-review-v2-${identity}`;
const markable = [...words, ...findings, ...boxes];

function save() {
  const marks = markable.flatMap((item, at) => (isMarked(item) ? [at] : []));
  const columns = treatments.map((select) => select.value);
  try {
    localStorage.setItem(STORAGE, JSON.stringify({ marks, chosenKinds, columns }));
  } catch {}
}

function show({ marks = [], columns = [], ...rest }) {
  chosenKinds = rest.chosenKinds ?? {};
  for (const item of markable.filter(isMarked)) mark(item, false);
  for (const at of marks) mark(markable[at], true);
  treatments.forEach((select, at) => (select.value = columns[at] ?? select.dataset.was));
  passages.forEach(listMisses);
  refresh();
}

byId("sample").addEventListener("click", ({ target }) => {
  const item = target.closest(".word, .found");
  if (item) toggle(item);
});
byId("sample").addEventListener("keydown", onKey);
document.addEventListener("change", ({ target }) => {
  if (target.dataset.found) mark(target, target.checked);
  refresh();
});
byId("download").addEventListener("click", () => {
  download("corrections.json", `${JSON.stringify(correctionsFile(), null, 1)}\n`);
});
byId("print").addEventListener("click", () => print());
byId("save-page").addEventListener("click", () => {
  const head = `<meta charset="utf-8"><title>De-identification record</title>${all("style")[0].outerHTML}`;
  download("sign-off.html", `<!DOCTYPE html><html lang="en">${head}${byId("sign").outerHTML}</html>\n`);
});
byId("clear").addEventListener("click", () => confirm("Clear every mark and tick?") && show({}));

for (const select of treatments) fill(select, ["text", "keep", "drop", ...kinds], select.dataset.was);
try {
  show(JSON.parse(localStorage.getItem(STORAGE)));
} catch {
  show({});
}
