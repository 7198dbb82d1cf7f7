"use strict";

const { identity, unit } = document.body.dataset;
const population = Number(document.body.dataset.population);
const rows = Number(document.body.dataset.rows);
const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const passages = all("article");
const words = all(".after span");
const boxes = all("input[type=checkbox]");
const isRead = (passage) => passage.querySelector("input").checked;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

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
  if (!read) {
    const interval = "Read the sample from the top, and mark what was missed.";
    return { rate: "Not measured yet", interval, reach: "", status: `No ${unit} read yet` };
  }
  const isCensus = read === population;
  const low = 1 - highestRate(read - leaks, read);
  const high = highestRate(leaks, read);
  const range = `${percent(low, Math.floor)} to ${percent(high, Math.ceil)}`;
  const certainty = isCensus ? `Every ${unit} was read` : `95% interval: ${range}`;
  // Each row that leaks has a passage that leaks, so this bounds the rows too.
  const most = Math.min(rows, Math.ceil(high * population), population - read + leaks);
  return {
    rate: `${percent(leaks / read)} of ${unit}s leak`,
    interval: `Misses in ${leaks} of the ${counted(read, unit)} read. ${certainty}.`,
    reach: `In the whole dataset, up to ${most.toLocaleString("en")} of ${counted(rows, "row")} may leak.`,
    status: `${read} read · ${percent(leaks / read)} leak${isCensus ? "" : ` (${range})`}`,
  };
}

// The deny list

// Marked words make one phrase across a space or the punctuation inside a name or an address.
function gapWithinPhrase(first, second) {
  if (first.closest(".after") !== second.closest(".after")) return null;
  const between = new Range();
  between.setStartAfter(first);
  between.setEndBefore(second);
  const gap = between.toString();
  const isInitial = gap === ". " && first.textContent.length === 1;
  return isInitial || /^(?:[ \u00a0]*|[-.@_'’+/])$/.test(gap) ? gap : null;
}

function deniedPhrases() {
  const phrases = [];
  all(".miss").forEach((word, index, misses) => {
    const gap = index ? gapWithinPhrase(misses[index - 1], word) : null;
    phrases.push((gap === null ? "" : phrases.pop() + gap) + word.textContent);
  });
  const ticked = all("#leftovers input:checked").map((box) => box.nextElementSibling.textContent);
  return [...new Set([...phrases, ...ticked])];
}

// The page

function refresh() {
  let leaks = 0;
  for (const passage of passages) {
    const misses = passage.getElementsByClassName("miss").length;
    const box = passage.querySelector("input");
    // A miss settles its passage. Leaving it out as unread would flatter the rate.
    box.checked ||= misses > 0;
    box.disabled = misses > 0;
    leaks += misses > 0;
    passage.className = misses ? "leaks" : box.checked ? "read" : "";
    passage.querySelector(".verdict").textContent = misses ? `${counted(misses, "word")} missed` : "";
  }
  const read = passages.filter(isRead).length;
  for (const [id, text] of Object.entries(describe(leaks, read))) byId(id).textContent = text;
  byId("skipped").hidden = passages.slice(0, read).every(isRead);
  byId("deny").value = deniedPhrases().join("\n");
  byId("download").disabled = !byId("deny").value;
  save();
}

function mark(word, isMiss) {
  word.classList.toggle("miss", isMiss);
  word.setAttribute("role", "button");
  word.setAttribute("aria-pressed", isMiss);
}

function focusOn(word) {
  if (!word) return;
  mark(word, word.classList.contains("miss"));
  word.tabIndex = -1;
  word.focus();
}

function toggle(word) {
  mark(word, !word.classList.contains("miss"));
  focusOn(word);
  refresh();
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
  const text = event.target.closest(".after");
  if (!text || event.ctrlKey || event.altKey || event.metaKey) return;
  const own = all("span", text);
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

// Only positions are saved, never words. A browser may refuse storage to a local file.
function save() {
  const positions = (items, test) => items.flatMap((item, at) => (test(item) ? [at] : []));
  const misses = positions(words, (word) => word.classList.contains("miss"));
  const ticks = positions(boxes, (box) => box.checked);
  try {
    localStorage.setItem(`fairveil-review-v1-${identity}`, JSON.stringify({ misses, ticks }));
  } catch {}
}

function load() {
  try {
    const { misses, ticks } = JSON.parse(localStorage.getItem(`fairveil-review-v1-${identity}`));
    for (const at of misses) mark(words[at], true);
    for (const at of ticks) boxes[at].checked = true;
  } catch {}
}

byId("sample").addEventListener("click", ({ target }) => {
  if (target.matches(".after span")) toggle(target);
});
byId("sample").addEventListener("keydown", onKey);
document.addEventListener("change", refresh);
byId("print").addEventListener("click", () => print());
byId("clear").addEventListener("click", () => {
  if (!confirm("Clear every mark and tick?")) return;
  for (const word of all(".miss")) mark(word, false);
  for (const box of boxes) box.checked = false;
  refresh();
});
byId("download").addEventListener("click", () => {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([`${byId("deny").value}\n`], { type: "text/plain" }));
  link.download = "deny.txt";
  link.click();
});
load();
refresh();
