// Search, filters and paging. All that they show is in the page already; without them it is one long list.
const valueOf = (id) => byId(id)?.value ?? "";
const thousands = (number) => number.toLocaleString("en");
const plural = (number, noun) => `${thousands(number)} ${noun}${number === 1 ? "" : "s"}`;
const MORE = 100;
const FEW = 10; // so many findings of a search are opened
const UNFOLDED = 20; // how many of the layers that a search finds in one tree are brought into view

const scopes = all("#filters data").map((each) => ({
  ...each.dataset,
  ranges: [...each.children].map((range) => range.textContent),
}));
const judged = (chip, scope) => ({
  verdict: chip.textContent.replace(/ \(\d+\)$/, ""),
  severity: Number(chip.className.match(/s(\d)/)?.[1] ?? 3),
  isListed: chip.matches("a"),
  scope,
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

  // `rankOf` puts the members in another order, the least first.
  filter(matches, rankOf, limit = Number(this.element.dataset.page)) {
    this.matching = this.members.filter(matches);
    if (rankOf) {
      for (const member of this.matching) member.rank = rankOf(member);
      this.matching.sort((one, other) => one.rank - other.rank);
    }
    this.isOrdered ||= Boolean(rankOf);
    this.limit = limit;
    this.show();
    return this.matching.length;
  }

  show() {
    const shown = new Set(this.matching.slice(0, this.limit));
    for (const member of this.members) {
      if (member.element.hidden === shown.has(member)) member.element.hidden = !shown.has(member);
    }
    if (this.isOrdered) {
      let next = this.members[0].element.parentElement.firstElementChild;
      for (const { element } of shown) {
        if (element === next) next = next.nextElementSibling;
        else next.before(element);
      }
    }
    const rest = this.matching.length - shown.size;
    this.button.hidden = !rest;
    this.button.textContent = rest > MORE ? `Show ${MORE} more of ${thousands(rest)}` : `Show ${rest} more`;
  }
}

const entries = new Map(); // by id
const boxes = all("[data-box]").map((box) => {
  const groups = all(".group", box).map((group) => {
    const heading = all(":scope > summary > .title, :scope > .cause", group).map((each) => textOfHtml(each.innerHTML));
    const members = all(":scope > details", group).map((element) => {
      const [summary, body] = element.children;
      const scope = scopes[element.dataset.c];
      if (scope.label && scopes.some((each) => each.label && each.label !== scope.label)) summary.dataset.where = scope.label;
      const outside = [...heading, textOfHtml(summary.innerHTML.replaceAll("</", " </"))].join(" ");
      const texts = [outside, body ? textOfHtml(body.innerHTML) : ""];
      entries.set(element.id, { element, texts, verdicts: [judged(summary.firstElementChild, scope)] });
      return entries.get(element.id);
    });
    return new List(group, members);
  });
  return new List(box, groups);
});

const heads = all("#matrix thead [data-column]");
function rowOf(element, isMatrix) {
  const scopeOf = (cell) => scopes[isMatrix ? heads[cell.cellIndex - 1]?.dataset.column : cell.dataset.c];
  const chips = all(".v, .ok", element);
  const linked = chips.map((chip) => entries.get(chip.hash?.slice(1))).filter(Boolean);
  if (isMatrix && heads.length === 1 && chips.at(-1).hash) {
    element.cells[1].dataset.gist = linked.at(-1).element.querySelector(".gist").textContent;
  }
  const texts = [[...element.cells].map((cell) => cell.textContent).join(" ").toLowerCase()];
  return { element, texts, linked, verdicts: chips.map((chip) => judged(chip, scopeOf(chip.parentElement))) };
}
const tables = all("section[data-page]").map((section) => {
  const rows = all("table:not(.figures) > tbody > tr", section);
  return new List(section, rows.map((row) => rowOf(row, section.id === "matrix")));
});
const matrix = tables.find((table) => table.element.id === "matrix");
const columnStyle = document.head.appendChild(document.createElement("style"));

let openedBySearch = [];
function revealMatches(words, found) {
  for (const element of all(".tree .match")) element.classList.remove("match");
  for (const fold of openedBySearch) fold.open = false;
  openedBySearch = [];
  if (!words.length || found.length > FEW) return;
  for (const { element, texts } of found) {
    const isInside = !words.every((word) => texts[0].includes(word));
    for (const fold of [element.parentElement, ...(isInside ? [element] : [])].filter((each) => !each.open)) {
      fold.open = true;
      openedBySearch.push(fold);
    }
    if (isInside) fill(element);
    markLayers(element, words);
  }
}

function markLayers(entry, words) {
  const layers = all(".tree code", entry).map((element) => {
    const type = element.nextElementSibling?.matches("i") ? element.nextElementSibling.textContent : "";
    return { element, text: `${element.title} ${type}`.toLowerCase() };
  });
  // Other words of the search may have found the case, and not a layer.
  const own = words.filter((word) => layers.some((layer) => layer.text.includes(word)));
  const matching = own.length ? layers.filter((layer) => own.every((word) => layer.text.includes(word))) : [];
  for (const { element } of matching) element.classList.add("match");
  for (const { element } of matching.slice(0, UNFOLDED)) openedBySearch.push(...unfold(element.closest("li"), ".tree"));
  const tree = matching[0]?.element.closest(".tree");
  if (tree) tree.scrollTop += matching[0].element.getBoundingClientRect().top - tree.getBoundingClientRect().top;
}

function showCounts(box) {
  for (const group of box.members) {
    const tally = new Map();
    for (const { verdicts } of group.matching) tally.set(verdicts[0].verdict, (tally.get(verdicts[0].verdict) ?? 0) + 1);
    for (const chip of all(":scope > summary > .v", group.element)) {
      const number = tally.get(chip.dataset.verdict) ?? 0;
      chip.textContent = `${thousands(number)} ${chip.dataset.verdict}`;
      chip.hidden = !number;
    }
  }
  const sum = (list) => thousands(box.members.reduce((total, group) => total + group[list].length, 0));
  const total = box.element.querySelector(".total");
  if (total) total.textContent = sum("matching") === sum("members") ? sum("members") : `${sum("matching")} of ${sum("members")}`;
}

// With `showsAll`, the controls are passed over and nothing is left for a later page.
function applyFilters(showsAll = false) {
  const [search, verdict, range, setting] = ["search", "verdict", "range", "setting"].map((id) => (showsAll ? "" : valueOf(id)));
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const limit = showsAll ? Infinity : undefined;
  // What was found by reading code holds for any device.
  const isChosen = (scope) =>
    !scope || ((!range || scope.ranges.includes(range)) && (!setting || !scope.setting || scope.setting === setting));
  const fits = (each) => isChosen(each.scope) && (!verdict || (verdict === "!" ? each.severity < 3 : each.verdict === verdict));
  const has = (member, word) => member.texts.some((text) => text.includes(word));
  const matches = (member) =>
    member.verdicts.some(fits) &&
    words.every((word) => has(member, word) || member.linked?.some((each) => each.verdicts.some(fits) && has(each, word)));
  // The gravest first, in the columns that are left.
  const gravity = (row) => Math.min(...row.verdicts.filter(fits).map((each) => 2 * each.severity + !each.isListed));

  for (const box of boxes) {
    for (const group of box.members) group.filter(matches, null, limit);
    box.element.hidden = !box.filter((group) => group.matching.length, null, limit);
    showCounts(box);
  }
  const found = boxes.flatMap((box) => box.matching).flatMap((group) => group.matching);
  revealMatches(words, found);
  for (const table of tables) table.filter(matches, range || setting ? gravity : null, limit);
  const unchosen = heads.filter((head) => !isChosen(scopes[head.dataset.column]));
  columnStyle.textContent = unchosen.map((head) => `#matrix tr > :nth-child(${head.cellIndex + 1}) { display: none }`).join("");
  for (const notice of all(".none")) {
    const own = [...boxes, ...tables].filter((list) => notice.parentElement.contains(list.element));
    notice.hidden = own.every((list) => !list.members.length) || own.some((list) => list.matching.length);
  }
  byId("found").value = [matrix && plural(matrix.matching.length, "case"), plural(found.length, "finding")].filter(Boolean).join(", ");
}

function clearFilters() {
  for (const control of all("#filters input, #filters select")) control.value = "";
  applyFilters();
}

// A bundle at a time, so that the page answers meanwhile.
async function indexBundles() {
  const packed = Map.groupBy([...entries.values()].filter((each) => each.element.dataset.p), (each) => placeOf(each.element)[0]);
  for (const [bundle, members] of packed) {
    await unpacking[bundle];
    for (const member of members) member.texts[1] = textOfHtml(packedHtml(member.element));
    await new Promise((resume) => setTimeout(resume));
  }
  if (packed.size && valueOf("search")) applyFilters();
}

const filters = byId("filters");
if (filters) {
  filters.addEventListener("input", () => applyFilters());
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
  filters.ariaBusy = "true";
  indexBundles().then(() => (filters.ariaBusy = "false"));
}

