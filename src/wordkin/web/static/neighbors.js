// The lists of neighbours: one, one by sense, or two side by side.

import { link, toWord } from "./address.js";
import { get, modelNamed } from "./api.js";
import { listing } from "./controls.js";
import { bar, contextName, count, h, plural, score, svg, term } from "./dom.js";
import { toLines } from "./lines.js";
import { panel, problem } from "./panel.js";
import { neighborRow } from "./rows.js";

/** A longer bar is always a closer word. Distances have no natural zero for that, so theirs are relative. */
function closeness(kind, neighbors) {
  const finite = neighbors.map((each) => each.score).filter(Number.isFinite);
  const [low, high] = [Math.min(...finite), Math.max(...finite)];
  return (value) => {
    if (!Number.isFinite(value)) return Number((value === "inf") === (kind === "similarity"));
    if (high === low) return 1;
    if (kind === "similarity" && low >= 0) return value / high;
    return 0.15 + (0.85 * (kind === "distance" ? high - value : value - low)) / (high - low);
  };
}

function row(found, entry, side, share) {
  const cells = [
    h("span.rank", entry.rank ?? ""),
    h("span.name", term(entry.neighbor)),
    bar(share(entry.score)),
    h("span.score", score(entry.score)),
    h("span.frequency", count(entry.frequency)),
  ];
  return neighborRow(found, entry, cells, side);
}

const header = ({ kind, measure }, neighbors) =>
  h(
    "div.columns",
    h(
      "span.measure",
      { title: `${measure}: ${kind === "distance" ? "lower" : "higher"} is closer` },
      measure,
    ),
    h("span.score", kind),
    h("span.frequency", neighbors.some((each) => each.frequency != null) && "freq."),
  );

const NONE = "No neighbours: it has nothing in common with any other word.";

function plainList(found, side) {
  if (found instanceof Error) return h("div.list", problem(found));
  const share = closeness(found.kind, found.neighbors);
  const rows = found.neighbors.map((entry) => row(found, entry, side, share));
  return h("div.list", header(found, found.neighbors), rows.length ? h("ol", rows) : h("p.note", NONE));
}

function bySense(found, model) {
  const related = modelNamed(model).relations || found.view != null;
  const all = found.senses.flatMap((sense) => sense.neighbors);
  const share = closeness(found.kind, all);
  const chip = (context) =>
    link(h("a.chip", contextName(context, related)), toLines(model, "word", context, found.view));
  const group = ({ sense, contexts, neighbors }) =>
    h(
      "div.sense",
      { "data-colour": (sense - 1) % 6 },
      h("h3.chips", h("span.number", { title: `Sense ${sense}` }, sense), contexts.slice(0, 5).map(chip)),
      h(
        "ol",
        neighbors.map((entry) => row(found, entry, "", share)),
      ),
    );
  return h("div.list", header(found, all), all.length ? found.senses.map(group) : h("p.note", NONE));
}

/** Says so if the lists are of different words, as when one model has `car` for `cars` and the other a name. */
function mismatch(typed, both, models) {
  const [first, second] = both;
  if (!first.word || !second.word) return null;
  if (first.word === second.word && (first.pos === "PROPN") === (second.pos === "PROPN")) return null;
  const reading = ({ word, pos, frequency }, n) => [
    h("bdi", modelNamed(models[n]).name),
    word === typed ? [" has ", term(word)] : [" reads ", term(typed), " as ", term(word)],
    pos === "PROPN" && " only as a name",
    frequency != null && ` (${plural(frequency, "occurrence")})`,
    ". ",
  ];
  const others = both.map(({ word }) => word).filter((word) => word !== typed);
  const chips = [...new Set(others)].map((word) => link(h("a.chip", term(word)), toWord(word)));
  return h(
    "div.problem",
    h("p", "These lists are not of the same word. ", both.map(reading)),
    chips.length > 0 && h("p.chips", "Compare", chips),
  );
}

/** Two lists, with a thread between the two places of each word that both have. */
function sideBySide(both) {
  const lists = both.map((found, n) => plainList(found, ["", "b."][n]));
  const [first, second] = both.map((found) => (found.neighbors ?? []).map((each) => each.filed_as));
  const shared = first.filter((word) => second.includes(word));
  const rows = Math.max(first.length, second.length, 1);
  const items = lists.flatMap((list) => [...list.querySelectorAll(".neighbor")]);
  const thread = (word) => {
    const [from, to] = [first.indexOf(word) + 0.5, second.indexOf(word) + 0.5];
    const path = svg("path", { d: `M0 ${from} C.5 ${from} .5 ${to} 1 ${to}` });
    for (const end of items.filter((item) => item.dataset.filedAs === word)) {
      end.classList.add("shared");
      end.onpointerenter = end.onpointerleave = ({ type }) =>
        path.classList.toggle("lit", type === "pointerenter");
    }
    return path;
  };
  const threads = svg("svg", { viewBox: `0 0 1 ${rows}`, preserveAspectRatio: "none" }, shared.map(thread));
  return [
    h("div.sides", lists[0], h("div.threads", { "--rows": rows, "aria-hidden": "true" }, threads), lists[1]),
    h("p.note", `The lists have ${plural(shared.length, "word")} in common.`),
  ];
}

async function draw({ word, lists, k, senses }) {
  if (senses) return bySense(await get("senses", { word, k, ...lists[0] }), lists[0].model);
  const found = await Promise.all(
    lists.map((list) => get("similar", { word, k, ...list }).catch((error) => error)),
  );
  if (found.length === 1) return plainList(found[0], "");
  const models = lists.map((list) => list.model);
  return [mismatch(word, found, models), sideBySide(found)];
}

const show = panel("neighbors", draw, "Scoring… The first use of a measure takes a few seconds.");

export const showNeighbors = (now) => show(now && { word: now.word, ...listing(now) });
