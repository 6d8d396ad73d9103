"use strict";
// Search, filters and paging. All that they show is in the page already; without them it is one long list.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const valueOf = (id) => byId(id)?.value ?? "";
const plural = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const MORE = 100;
const UNFOLDED = 20; // how many of the layers that a search finds in one tree are brought into view

const columns = all("#filters data").map((each) => each.dataset);
const judged = (chip, column) => ({
  verdict: chip.textContent.replace(/ \(\d+\)$/, ""),
  needsAttention: !chip.matches(".ok, .s3"),
  column,
});

// A list shows a page of those of its members that match.
class List {
  constructor(element, members) {
    Object.assign(this, { element, members, matching: members, limit: Number(element.dataset.page) });
    this.button = element.querySelector(":scope > .more");
    this.button.addEventListener("click", () => {
      const next = this.matching[this.limit].element;
      this.limit += MORE;
      this.show();
      if (next.matches("tr")) next.tabIndex = -1;
      (next.querySelector("summary") ?? next).focus();
    });
  }

  filter(matches) {
    this.matching = this.members.filter(matches);
    this.limit = Number(this.element.dataset.page);
    this.show();
    return this.matching.length;
  }

  show() {
    const shown = new Set(this.matching.slice(0, this.limit));
    for (const member of this.members) {
      if (member.element.hidden === shown.has(member)) member.element.hidden = !shown.has(member);
    }
    const rest = this.matching.length - shown.size;
    this.button.hidden = !rest;
    this.button.textContent = rest > MORE ? `Show ${MORE} more of ${rest.toLocaleString("en")}` : `Show ${rest} more`;
  }
}

// The layers of the trees that are in the page as it loads, by entry.
const layersOf = new Map();
function readLayers(entry) {
  const layers = all(".tree code", entry).map((element) => {
    const type = element.nextElementSibling?.matches("i") ? element.nextElementSibling.textContent : "";
    return { element, text: `${element.title} ${type}`.toLowerCase() };
  });
  if (layers.length) layersOf.set(entry, layers);
  return layers;
}

// Opens the folds around an element, and gives those that were closed.
function unfold(element, within) {
  const opened = [];
  for (let fold = element; (fold = fold.parentElement.closest(`${within} details:not([open])`)); ) {
    fold.open = true;
    opened.push(fold);
  }
  return opened;
}

let unfoldedBySearch = [];
function markLayers(words) {
  for (const element of all(".tree .match")) element.classList.remove("match");
  for (const fold of unfoldedBySearch) fold.open = false;
  unfoldedBySearch = [];
  for (const [entry, layers] of layersOf) {
    // Other words of the search may have found the case, and not a layer.
    const own = words.filter((word) => layers.some((layer) => layer.text.includes(word)));
    if (entry.hidden || !own.length) continue;
    const matching = layers.filter((layer) => own.every((word) => layer.text.includes(word)));
    for (const { element } of matching) element.classList.add("match");
    for (const { element } of matching.slice(0, UNFOLDED)) unfoldedBySearch.push(...unfold(element.closest("li"), ".tree"));
    const tree = matching[0]?.element.closest(".tree");
    if (tree) tree.scrollTop += matching[0].element.getBoundingClientRect().top - tree.getBoundingClientRect().top;
  }
}

const textOfEntry = new Map();
const boxes = all("[data-box]").map((box) => {
  const groups = all(".group", box).map((group) => {
    const title = group.querySelector(".title").textContent;
    const entries = all(":scope > details", group).map((element) => {
      const summary = element.firstElementChild;
      const column = columns[element.dataset.c];
      const layers = readLayers(element).map((layer) => layer.text);
      const text = [title, ...[...summary.children].map((each) => each.textContent), ...layers].join(" ").toLowerCase();
      if (column && columns.length > 1) summary.dataset.where = [column.step, column.setting].join(", ");
      textOfEntry.set(`#${element.id}`, text);
      return { element, text, verdicts: [judged(summary.firstElementChild, column)] };
    });
    return new List(group, entries);
  });
  return new List(box, groups);
});

const heads = all("#matrix thead [data-column]");
function rowOf(element, isMatrix) {
  const columnOf = (cell) => columns[isMatrix ? heads[cell.cellIndex - 1]?.dataset.column : cell.dataset.c];
  const chips = all(".v, .ok", element);
  const linked = chips.map((chip) => textOfEntry.get(chip.hash) ?? chip.textContent);
  if (isMatrix && heads.length === 1 && chips.at(-1).hash) {
    element.cells[1].dataset.gist = byId(chips.at(-1).hash.slice(1)).firstElementChild.lastChild.textContent;
  }
  const text = [element.cells[0].textContent, ...linked].join(" ").toLowerCase();
  return { element, text, verdicts: chips.map((chip) => judged(chip, columnOf(chip.parentElement))) };
}
const tables = all("section[data-page]").map(
  (section) => new List(section, all("tbody tr", section).map((row) => rowOf(row, section.id === "matrix"))),
);
const matrix = tables.find((table) => table.element.id === "matrix");
const columnStyle = document.head.appendChild(document.createElement("style"));

function applyFilters() {
  const words = valueOf("search").toLowerCase().split(/\s+/).filter(Boolean);
  const [verdict, step, setting] = ["verdict", "step", "setting"].map(valueOf);
  const isChosen = (column) => (!step || column?.step === step) && (!setting || column?.setting === setting);
  const fits = (each) =>
    isChosen(each.column) && (!verdict || (verdict === "!" ? each.needsAttention : each.verdict === verdict));
  const matches = (member) => words.every((word) => member.text.includes(word)) && member.verdicts.some(fits);

  let findings = 0;
  for (const box of boxes) {
    for (const group of box.members) findings += group.filter(matches);
    box.element.hidden = !box.filter((group) => group.matching.length);
  }
  if (words.length && findings <= 10) {
    for (const group of boxes.flatMap((box) => box.matching)) group.element.open = true;
  }
  markLayers(words);
  for (const table of tables) table.filter(matches);
  const unchosen = heads.filter((head) => !isChosen(columns[head.dataset.column]));
  columnStyle.textContent = unchosen.map((head) => `#matrix tr > :nth-child(${head.cellIndex + 1}) { display: none }`).join("");
  for (const notice of all(".none")) {
    const own = [...boxes, ...tables].filter((list) => notice.parentElement.contains(list.element));
    notice.hidden = own.every((list) => !list.members.length) || own.some((list) => list.matching.length);
  }
  byId("found").value = [matrix && plural(matrix.matching.length, "case"), plural(findings, "finding")].filter(Boolean).join(", ");
}

function clearFilters() {
  for (const control of all("#filters input, #filters select")) control.value = "";
  applyFilters();
}

// On a large page, most details are kept compressed until they are opened.
const bundles = new Map();
const fillings = new Map();
function filled(entry) {
  if (!fillings.has(entry)) fillings.set(entry, fill(entry));
  return fillings.get(entry);
}
async function fill(entry) {
  if (entry.children.length > 1) return;
  const body = entry.appendChild(document.createElement("div"));
  if (!entry.dataset.p) return body.append(byId("left-out").content.cloneNode(true));
  const [bundle, at] = entry.dataset.p.split(" ").map(Number);
  if (!bundles.has(bundle)) {
    const bytes = Uint8Array.from(atob(all(".bundle")[bundle].textContent), (letter) => letter.charCodeAt(0));
    bundles.set(bundle, new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json());
  }
  body.innerHTML = (await bundles.get(bundle))[at]; // from the same escaping template as the other details
}

// The id of an origin is that of its entry, a hyphen and a number.
async function reveal(id) {
  const entry = byId(id.split("-")[0]);
  if (!entry?.matches(".group > details")) return;
  const group = entry.parentElement;
  for (const element of [entry, group, group.parentElement]) element.hidden = false;
  group.parentElement.parentElement.querySelector(":scope > .none").hidden = true;
  entry.open = group.open = true;
  if (id !== entry.id) await filled(entry);
  const origin = id !== entry.id && byId(id);
  if (origin) {
    unfold(origin, ".origins");
    origin.focus({ preventScroll: true });
    return origin.scrollIntoView({ block: "nearest" });
  }
  entry.firstElementChild.focus({ preventScroll: true });
  const isNear = entry.getBoundingClientRect().top - group.getBoundingClientRect().top < innerHeight / 2;
  (isNear ? group : entry).scrollIntoView();
}

async function copy(button) {
  getSelection().selectAllChildren(button.previousElementSibling);
  try {
    await navigator.clipboard.writeText(button.previousElementSibling.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected";
  }
}

document.addEventListener("toggle", ({ target }) => target.open && target.matches(".group > details") && filled(target), true);
document.addEventListener("click", ({ target }) => {
  if (target.matches(".copy")) copy(target);
  if (target.matches("a[href^='#r']")) setTimeout(() => reveal(target.hash.slice(1)));
});
addEventListener("hashchange", () => reveal(location.hash.slice(1)));

// Paper cannot be clicked, so each listed finding that has origins is printed open.
let openedForPrint = [];
addEventListener("beforeprint", () => {
  const parts = all(".group > details:not([hidden]) :is(.origins, .rest > summary)");
  openedForPrint = parts.flatMap((part) => unfold(part, "main"));
});
addEventListener("afterprint", () => openedForPrint.forEach((fold) => (fold.open = false)));

const theme = byId("theme");
const system = matchMedia("(prefers-color-scheme: dark)");
const isDark = () => (document.documentElement.dataset.theme ?? (system.matches ? "dark" : "light")) === "dark";
const showTheme = () => theme.setAttribute("aria-pressed", isDark());
system.addEventListener("change", showTheme);
theme.addEventListener("click", () => {
  document.documentElement.dataset.theme = isDark() ? "light" : "dark";
  showTheme();
});
showTheme();

const filters = byId("filters");
if (filters) {
  filters.addEventListener("input", applyFilters);
  filters.addEventListener("submit", (event) => event.preventDefault());
  filters.addEventListener("reset", clearFilters);
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target.matches("input, select");
    if (event.key === "Escape" && isTyping) clearFilters();
    if (event.key === "/" && !isTyping && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      byId("search").focus();
    }
  });
  applyFilters();
  addEventListener("pageshow", () => {
    applyFilters(); // the browser may have put back what was typed
    reveal(location.hash.slice(1));
  });
}
