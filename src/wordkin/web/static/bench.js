// The review bench: one page of the file's pairs, and what is left to do. A decision redraws none of it.

import { FILTERS, NO_SELECTION, ONE_LIST, go, link, onBench } from "./address.js";
import { decisionButtons, learn, readDecisions, readReview } from "./decisions.js";
import { bar, byId, count, fill, h, isWide, options, percent, plural, score, term } from "./dom.js";
import { isOutgoing, panel } from "./panel.js";
import { focusRow, pairRow, selectedRow } from "./rows.js";
import { pairTitle, revealWhy } from "./why.js";

const ROWS = 100;
const PLACE = "wordkin-place";
const STATES = { undecided: "To do", accept: "Accepted", reject: "Rejected", all: "All" };
const ORDERS = [
  ["", "best first"],
  ["word", "by word"],
  ["latest", "last row first"],
];
const NOWHERE = { word: null, ...NO_SELECTION };

const form = byId("filters");
const [finder, relations, orders] = form.elements;

fill(orders, options(ORDERS));

let page; // the server's answer, with the `filters` that it is for

const pick = (names, now) => Object.fromEntries(names.map((name) => [name, now[name] ?? null]));
const toPair = ({ word, neighbor }) => ({ ...NO_SELECTION, word, neighbor });
const rowAt = ({ word, neighbor }) =>
  page?.rows.find((row) => row.word === word && row.neighbor === neighbor);

const isListed = (filters) => JSON.stringify(filters) === JSON.stringify(page?.filters);

// What is left to do

const tabs = Object.entries(STATES).map(([name, label], n) =>
  link(h("a", { "aria-keyshortcuts": n + 1, title: `${label} (${n + 1})` }, label, " ", h("small")), {
    show: n ? name : null,
  }),
);
const [done, summary] = [h("progress", { "aria-label": "Decided" }), h("p.note")];
fill(byId("tally"), summary, done, h("nav.tabs", { "aria-label": "Pairs to show" }, tabs));

/** Only the server counts, since a decision can also settle the reverse pair, join it or part from it. */
function showTally(pairs) {
  const counts = { ...pairs, all: pairs.undecided + pairs.accept + pairs.reject };
  Object.keys(STATES).forEach((name, n) => (tabs[n].lastChild.textContent = count(counts[name])));
  Object.assign(done, { max: counts.all || 1, value: counts.all - counts.undecided });
  fill(summary, `${count(counts.undecided)} of ${plural(counts.all, "pair")} left in `, h("code", page.file));
}

// The list

function row(entry) {
  const { word, neighbor, both, relation, confidence } = entry;
  const cells = [
    h("span.name", term(word), h("span.arrow", both || entry.reverse ? " ⇄ " : " → "), term(neighbor)),
    h("span.relation", relation),
    Number.isFinite(confidence) && [bar(confidence), h("span.score", percent(confidence))],
  ];
  const buttons = decisionButtons(word, neighbor, { both });
  return pairRow({ picks: toPair(entry), opens: word, title: `${word}, ${neighbor}`, buttons }, cells);
}

function nothing({ total, filters }) {
  if (!total) return "Nothing yet. Propose some pairs, or decide on a word's page with ✓ and ✕.";
  return Object.values(filters).some(Boolean) ? "No pair matches." : "Nothing is left to do.";
}

const showList = panel("worklist", async ({ filters, at }) => {
  const found = await readReview("worklist", { ...filters, ...at, k: ROWS });
  const { rows, start, matches, earlier, later } = found;
  const turn = (label, pair) => pair && link(h("a.button", label), toPair(pair));
  const range = `${count(start + 1)} to ${count(start + rows.length)} of ${count(matches)}`;
  const list = rows.length
    ? h(
        "div.list",
        h("ol", rows.map(row)),
        h("p.pages", h("span.note", range), turn("Earlier", earlier), turn("Later", later)),
      )
    : h("p.note", nothing({ ...found, filters }));
  learn(rows);
  return Object.assign(list, { page: { ...found, filters } });
});

export function turnPage(step) {
  const pair = step > 0 ? page?.later : page?.earlier;
  if (!pair) return;
  document.activeElement.blur(); // or the next key would decide the same row again
  go(toPair(pair), { replace: true });
}

// The selected row's own columns

const LABELS = { queries: "queries touched", documents: "documents added", reverse: "weight in reverse" };
const SHOWN_ELSEWHERE = ["word", "neighbor", "decision", "implied", "both", "unknown"];

const showRow = panel("row", ({ entry, next }) => {
  const value = (name, cell) =>
    name === "confidence" && Number.isFinite(cell)
      ? percent(cell)
      : typeof cell === "number"
        ? score(cell)
        : term(cell);
  const cells = Object.entries(entry).filter(
    ([name, cell]) => cell != null && !SHOWN_ELSEWHERE.includes(name),
  );
  const buttons = decisionButtons(entry.word, entry.neighbor, { both: entry.both, tabindex: 0 });
  return [
    h("header", pairTitle(entry), buttons),
    h(
      "dl",
      cells.map(([name, cell]) => h("div", h("dt", LABELS[name] ?? name), h("dd", value(name, cell)))),
    ),
    h(
      "footer",
      h("button", { name: "back", onclick: () => focusRow(selectedRow()) }, "Back to the list"),
      next && link(h("a.button", { name: "next" }, "Next pair"), toPair(next)),
    ),
  ];
});

// The place

/** The link to the bench leads back to where this tab left it. */
export function linkToBench() {
  const place = JSON.parse(sessionStorage.getItem(PLACE) ?? "{}");
  link(byId("to-review"), {
    ...NOWHERE,
    page: "review",
    ...pick(FILTERS, {}),
    ...place,
    ...ONE_LIST,
    senses: null,
    tab: null,
  });
}

async function load(now, filters) {
  // The selected pair stays in view while it matches. With the same filters, it does even if it is decided by now.
  const at = now.neighbor ? { ...pick(["word", "neighbor"], now), keep: !page || isListed(filters) } : {};
  if (!(await showList({ filters, at }, { again: true }))) return;
  page = byId("worklist").firstChild.page;
  if (!page) return; // the list shows a problem
  showTally(page.pairs);
  fill(relations, options([["", "any relation"], ...page.relations], filters.relation)).hidden =
    !page.relations.length;
  const first = rowAt(at) ?? rowAt({ word: at.neighbor, neighbor: at.word }) ?? page.rows[0];
  if (onBench() && (first || now.neighbor)) go(first ? toPair(first) : NOWHERE, { replace: true });
}

export async function showBench(now) {
  if (!now) {
    page = null;
    return Promise.all([showList(null), showRow(null)]);
  }
  const filters = pick(FILTERS, now);
  sessionStorage.setItem(PLACE, JSON.stringify(pick([...FILTERS, "word", "neighbor"], now)));
  linkToBench();
  if (document.activeElement !== finder) finder.value = filters.find ?? "";
  orders.value = filters.order ?? "";
  // A list that is on its way is for an earlier address, and would lead back there.
  const isShown = isListed(filters) && !isOutgoing(byId("worklist"));
  if (!isShown || (now.neighbor ? !rowAt(now) : page.rows.length)) return load(now, filters);
  const entry = rowAt(now);
  showRow(entry ? { entry, next: page.rows[page.rows.indexOf(entry) + 1] ?? page.later } : null);
  if (document.activeElement.matches("body, .tabs a, #to-review")) focusRow(selectedRow());
}

/** Start at the top of the list as it is now, unless the bench has been left meanwhile. */
export function restartBench(changes) {
  if (!onBench()) return;
  page = null;
  go({ ...NOWHERE, ...changes }, { replace: true });
}

/** Bring the marks and the tally up to date, both from one answer. */
export async function rereadBench() {
  if (!page) return;
  const words = [...new Set(page.rows.map(({ word }) => word))];
  const { pairs } = await (words.length
    ? readDecisions(words, { counts: true })
    : readReview("worklist", { k: 1 }));
  if (page) showTally(pairs);
}

const filter =
  (name) =>
  ({ target }) =>
    go({ [name]: target.value.trim() }, { replace: name === "find" });

finder.addEventListener("input", filter("find"));
finder.addEventListener(
  "keydown",
  ({ key }) => ["ArrowDown", "Escape"].includes(key) && focusRow(selectedRow()),
);
relations.addEventListener("change", filter("relation"));
orders.addEventListener("change", filter("order"));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  focusRow(selectedRow());
});

byId("worklist").addEventListener("click", ({ target }) => {
  if (!isWide() && target.closest(".pick")) setTimeout(revealWhy);
});

addEventListener("undone", ({ detail: { word, neighbor } }) => {
  if (!onBench()) return;
  go(toPair({ word, neighbor }), { replace: true });
  focusRow(selectedRow());
});
