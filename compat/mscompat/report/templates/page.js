// Links, copying, printing, the theme, and the heads of tables.
const COPIED_MILLISECONDS = 2000;

// The id of an origin is that of its entry, a hyphen and a number.
async function reveal(id) {
  const entry = entries.get(id.split("-")[0])?.element;
  const group = entry?.parentElement ?? byId(id);
  if (!group?.matches(".group")) return;
  for (const element of [entry ?? group, group, group.parentElement]) element.hidden = false;
  group.closest("section").querySelector(":scope > .none").hidden = true;
  group.open = true;
  if (!entry) return group.scrollIntoView();
  entry.open = true;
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
  clearTimeout(button.timer);
  button.timer = setTimeout(() => (button.textContent = "Copy"), COPIED_MILLISECONDS);
}

document.addEventListener("toggle", ({ target }) => target.open && target.matches(".group > details") && filled(target), true);
document.addEventListener("click", ({ target }) => {
  if (target.matches(".copy")) copy(target);
  const link = target.closest("a[href^='#']");
  if (link) setTimeout(() => reveal(link.hash.slice(1)));
});
addEventListener("hashchange", () => reveal(location.hash.slice(1)));
addEventListener("pageshow", () => {
  if (filters) applyFilters(); // the browser may have put back what was typed
  reveal(location.hash.slice(1));
});

// Paper is what gets signed, so it has every finding, open, whatever the filters hide.
let openedForPrint = [];
addEventListener("beforeprint", () => {
  if (filters) applyFilters(true);
  for (const { element } of entries.values()) fill(element);
  openedForPrint = all(":is(.group, .group > details, .origin details):not([open])");
  for (const fold of openedForPrint) fold.open = true;
});
addEventListener("afterprint", () => {
  for (const fold of openedForPrint) fold.open = false;
  if (filters) applyFilters();
});

const theme = byId("theme");
const system = matchMedia("(prefers-color-scheme: dark)");
const isDark = () => (document.documentElement.dataset.theme ?? (system.matches ? "dark" : "light")) === "dark";
const showTheme = () => theme.setAttribute("aria-pressed", isDark());
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // A browser may refuse it to a file, or to a page in a sandbox. The theme then lasts for this visit.
  }
}
withStorage((storage) => {
  if (["dark", "light"].includes(storage.mscompatTheme)) document.documentElement.dataset.theme = storage.mscompatTheme;
});
system.addEventListener("change", showTheme);
theme.addEventListener("click", () => {
  document.documentElement.dataset.theme = isDark() ? "light" : "dark";
  withStorage((storage) => (storage.mscompatTheme = document.documentElement.dataset.theme));
  showTheme();
});
showTheme();

// The head of a table stays in sight: under the filters if the table fits the page, and else in its own box.
const sizes = new ResizeObserver(() =>
  requestAnimationFrame(() => {
    const isStuck = filters && getComputedStyle(filters).position === "sticky";
    document.documentElement.style.setProperty("--under-filters", `${isStuck ? filters.offsetHeight : 0}px`);
    for (const box of all(".scroll")) box.classList.toggle("fits", box.firstElementChild.offsetWidth <= box.clientWidth);
  }),
);
for (const element of all("main, #filters, .scroll > table")) sizes.observe(element);
