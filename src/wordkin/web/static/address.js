// The address is the page's whole state, so every view has a URL and the back button works.
// The second list's choices have the prefix `b.`. On the review bench, `word` and `neighbor` are the place.

import { update } from "./dom.js";

export const SCORING = [
  ...[
    "measure",
    "weighting",
    "symmetrize",
    "by_relation",
    "shared_only",
    "min_shared",
    "keep_prepositions",
    "pos",
    "wordnet_measure",
    "weights",
  ],
  ...["alpha", "beta", "gamma", "smoothing", "cds", "shift", "min_links", "hso_c", "hso_k"],
];

export const cleared = (names) => Object.fromEntries(names.map((name) => [name, null]));

export const prefixed = (side, values) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [side + name, value]));

export const NO_LINES = cleared(["lines", "context", "view", "tag", "corpus"]);
export const NO_SELECTION = { ...cleared(["neighbor", "side", "contexts"]), ...NO_LINES };
export const ONE_LIST = prefixed("b.", cleared(["model", ...SCORING]));
export const NO_LISTING = { ...cleared(["senses", "k", ...SCORING]), ...ONE_LIST };
export const NO_CHOICES = { ...cleared(["model", "tab", "each"]), ...NO_LISTING };
export const FILTERS = ["show", "relation", "find", "order"];

const changesOf = new WeakMap();

export const state = () => Object.fromEntries(new URLSearchParams(location.search));

export const onBench = (now = state()) => now.page === "review";

/** The prefix of each list that is shown. */
export const sides = (now = state()) => ("b.model" in now ? ["", "b."] : [""]);

/** The prefix of the list that the selected neighbour is in. */
export const selectedSide = (now = state()) => (now.side === "b" ? sides(now).at(-1) : "");

/** One list's model and scoring options, as the API takes them. */
export const scoringOf = (side, now = state()) =>
  Object.fromEntries(["model", ...SCORING].map((name) => [name, now[side + name]]));

export const toWord = (word) => ({
  word,
  ...cleared(["page", "tool", "collocates", "under", "examples", ...FILTERS]),
  ...NO_SELECTION,
});

/** A part of speech that was chosen for one word says nothing about the next one that is typed. */
export const toTypedWord = (word) => ({ ...toWord(word), pos: null, "b.pos": null });

export const toNeighbor = (neighbor, side) => ({ ...NO_LINES, neighbor, side: side ? "b" : null });

/** A list is a repeated parameter. */
export function queryString(values) {
  const given = Object.entries(values)
    .filter(([, value]) => value != null && value !== "")
    .flatMap(([name, value]) => (Array.isArray(value) ? value.map((each) => [name, each]) : [[name, value]]));
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

const hrefFor = (changes, now = state()) => queryString({ ...now, ...changes }) || "./";

export function go(changes, { replace = false } = {}) {
  const href = new URL(hrefFor(changes), location).href;
  history[replace || href === location.href ? "replaceState" : "pushState"](null, "", href);
  dispatchEvent(new Event("popstate"));
}

/** Make `anchor` a link to the present view with `changes`. It stays so as the view moves on. */
export function link(anchor, changes) {
  changesOf.set(anchor, changes);
  refresh(anchor);
  return anchor;
}

function refresh(anchor, now = state()) {
  const changes = changesOf.get(anchor);
  update(anchor, "href", hrefFor(changes, now));
  // A neighbour stays current while lines that were opened from it are shown.
  const names = Object.keys(changes).filter((name) => changes.lines || !(name in NO_LINES));
  update(
    anchor,
    "aria-current",
    names.every((name) => (now[name] ?? "") === String(changes[name] ?? "")),
  );
}

addEventListener("popstate", () => {
  const now = state();
  for (const anchor of document.querySelectorAll("a")) if (changesOf.has(anchor)) refresh(anchor, now);
});

addEventListener("click", (event) => {
  const anchor = event.target.closest("a");
  if (!changesOf.has(anchor) || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(changesOf.get(anchor));
});
