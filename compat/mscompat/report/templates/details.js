"use strict";
// The details of findings. On a large page most are compressed, and enter the page only when they are needed.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);

const bundles = []; // each a list of HTML, once it is unpacked
const unpacking = all(".bundle").map(async (element, at) => {
  const text = atob(element.textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  bundles[at] = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
});
const placeOf = (entry) => entry.dataset.p?.split(" ").map(Number) ?? [];

function packedHtml(entry) {
  const [bundle, at] = placeOf(entry);
  return bundles[bundle]?.[at];
}

const provisional = new WeakSet();
function fill(entry) {
  if (entry.children.length > 1 && !provisional.has(entry)) return;
  const body = entry.children[1] ?? entry.appendChild(document.createElement("div"));
  const html = packedHtml(entry);
  if (html === undefined) body.replaceChildren(byId(entry.dataset.p ? "unpacking" : "left-out").content.cloneNode(true));
  else body.innerHTML = html; // from the same escaping template as the other details
  if (html === undefined && entry.dataset.p) provisional.add(entry);
  else provisional.delete(entry);
}

async function filled(entry) {
  await unpacking[placeOf(entry)[0]];
  fill(entry);
}

// To parse thousands of details would take seconds. The template writes no other entities than these.
const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&nbsp;": " ", "&#34;": '"', "&#39;": "'" };
function textOfHtml(html) {
  return html
    .replace(/<code title="([^"]*)">/g, " $1 ")
    .replace(/<\/?(?:mark|code|wbr)>/g, "")
    .replace(/<[^>]*>/g, " ")
    .replace(/&(?:amp|lt|gt|nbsp|#34|#39);/g, (entity) => ENTITIES[entity])
    .toLowerCase();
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

