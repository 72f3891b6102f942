// Draws the view that the address names, at the start and whenever the address changes.

import { NO_SELECTION, go, link, state } from "./address.js";
import { catalogue, loadCatalogue } from "./api.js";
import { showControls } from "./controls.js";
import { announce, showDecisions, showLost } from "./decisions.js";
import { byId, h } from "./dom.js";
import "./keys.js";
import { showLines } from "./lines.js";
import { showMap } from "./map.js";
import { showNeighbors } from "./neighbors.js";
import { showPage } from "./pages.js";
import { showProfile } from "./profile.js";
import { input } from "./search.js";
import { showWhy } from "./why.js";

const isWordPage = (now) => Boolean(now.word) && now.page !== "review";
let lastWord;

function render() {
  const now = state();
  const onWord = isWordPage(now);
  const subject = onWord
    ? [now.word, now.neighbor].filter(Boolean).join(" and ")
    : now.page === "review" && "Review";
  document.title = subject ? `${subject} · wordkin` : "wordkin";
  byId("word").hidden = !onWord;
  byId("word").classList.toggle("comparing", "b.model" in now);
  showPage(onWord ? null : now);
  if (now.word !== lastWord) for (const pane of document.querySelectorAll("html, .pane")) pane.scrollTo(0, 0);
  lastWord = now.word;
  if (onWord)
    [showNeighbors, showControls, showProfile, showMap, showWhy, showLines].forEach((show) => show(now));
  else if (!subject) input.focus();
}

/** The review file may have been changed by this tab, by another, or in an editor. */
function rereadReview() {
  const now = state();
  showLost();
  if (isWordPage(now)) showDecisions();
  else if (now.page === "review") showPage(now, { again: true });
}

function setUpTheme() {
  const root = document.documentElement;
  root.dataset.theme = localStorage.getItem("wordkin-theme") ?? "";
  byId("theme").addEventListener("click", () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
    root.dataset.theme = next === system ? "" : next;
    localStorage.setItem("wordkin-theme", root.dataset.theme);
  });
}

setUpTheme();
await loadCatalogue().catch((error) => {
  announce(h("span", error.message), { failed: true });
  return new Promise(() => {}); // there is nothing to draw
});
showLost();
link(document.querySelector(".brand"), { word: null, page: null, start: null, ...NO_SELECTION });
link(byId("to-review"), { page: "review", word: null, ...NO_SELECTION });
addEventListener("popstate", render);
addEventListener("reviewed", rereadReview);
addEventListener("focus", rereadReview);
addEventListener("resize", () => isWordPage(state()) && showMap(state()));
go(location.search ? {} : catalogue.start, { replace: true });
