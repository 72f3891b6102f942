// Draws the view that the address names, at the start and whenever the address changes.

import {
  NO_CHOICES,
  NO_LINES,
  ONE_LIST,
  SCORING,
  cleared,
  go,
  link,
  onBench,
  state,
  toWord,
} from "./address.js";
import { catalogue, catalogueIsStale, loadCatalogue } from "./api.js";
import { linkToBench, rereadBench, showBench } from "./bench.js";
import { needsList, onEntry, showControls } from "./controls.js";
import { showDecided } from "./decided.js";
import { byId, h } from "./dom.js";
import { showEntry } from "./entry.js";
import { showExamples } from "./examples.js";
import { showFirstPage } from "./first.js";
import "./keys.js";
import { showLines } from "./lines.js";
import { showLost } from "./lost.js";
import { showMap } from "./map.js";
import { showNeighbors } from "./neighbors.js";
import { showProfile } from "./profile.js";
import { input, showSearch } from "./search.js";
import { showSketch } from "./sketch.js";
import { announce, fail, mended } from "./status.js";
import { showTools } from "./tools.js";
import { showTrend } from "./trend.js";
import { showWhy } from "./why.js";

const isWordPage = (now = state()) => Boolean(now.word) && !onBench(now);

/** The address, if it asks for a list of neighbours. */
const withList = (now) => (isWordPage(now) && !onEntry(now) ? now : null);

// What goes from the address along with a model that is no longer served, as in an old bookmark.
const WITH_MODEL = { model: cleared(["model", ...SCORING]), "b.model": ONE_LIST, corpus: NO_LINES };

function leaveGoneModel(now) {
  const isGone = (name) => now[name] && !catalogue.models.some((model) => model.name === now[name]);
  const gone = Object.keys(WITH_MODEL).find(isGone);
  if (!gone) return false;
  announce(
    h("span", h("bdi", now[gone]), " is no longer served. This is ", h("bdi", catalogue.models[0].name), "."),
  );
  go(WITH_MODEL[gone], { replace: true });
  return true;
}

/** Ask what the server holds, at the start and after an outage. Without an answer, the page waits for one. */
async function connect() {
  try {
    await loadCatalogue();
  } catch (error) {
    if (!catalogue.models) fail("server", error.message, () => go({}));
    return;
  }
  mended("server");
  link(document.querySelector(".brand"), { ...toWord(null), ...NO_CHOICES, ...catalogue.start });
  showLost();
}

let last; // the address that was drawn

async function render() {
  const reconnecting = catalogueIsStale();
  if (reconnecting) await connect();
  if (!catalogue.models) return;
  if (!last && !location.search && Object.keys(catalogue.start).length)
    return go(catalogue.start, { replace: true });
  const now = state();
  if (leaveGoneModel(now)) return;
  if (isWordPage(now) && !now.tab && needsList(now)) return go({ tab: "neighbors" }, { replace: true });
  const [word, bench] = [isWordPage(now) ? now : null, onBench(now) ? now : null];
  const subject = bench ? "Review" : [now.word, now.neighbor].filter(Boolean).join(" and ");
  const moved = !last || now.page !== last.page || (word && now.word !== last.word);
  last = now;
  document.title = subject ? `${subject} · wordkin` : "wordkin";
  [byId("word").hidden, byId("lists").hidden, byId("bench").hidden] = [!word && !bench, !word, !bench];
  byId("word").className = "b.model" in now ? "comparing" : bench || onEntry(now) ? "roomy" : "";
  if (moved) for (const pane of document.querySelectorAll("main, .pane")) pane.scrollTo(0, 0);
  showFirstPage(word || bench ? null : now);
  showEntry(word && onEntry(word) ? word : null);
  for (const show of [showNeighbors, showMap]) show(withList(now));
  for (const show of [showControls, showProfile, showTrend, showSearch]) show(word);
  for (const show of [showBench, showTools]) show(bench);
  for (const show of [showWhy, showExamples, showSketch, showLines]) show(word ?? bench ?? {});
  if (moved || reconnecting) rereadReview();
  if (!word && !bench) input.focus();
}

/** The review file may have been changed by this tab, or else by another or in an editor. */
async function rereadReview({ type } = {}) {
  if (!catalogue.models) return;
  const marks = Promise.all([showDecided(isWordPage() ? state() : null), rereadBench()]);
  if (type) showLost();
  try {
    await marks;
    mended("review");
  } catch (error) {
    if (!error.passing) fail("review", error.message);
  }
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
linkToBench();
addEventListener("popstate", render);
addEventListener("reviewed", rereadReview);
addEventListener("focus", rereadReview);
addEventListener("focus", () => catalogueIsStale() && render());
addEventListener("resize", () => last && showMap(withList(last)));
render();
