// The choice between the entry and the neighbours, and of model, measure and weighting for each list.

import {
  NO_LINES,
  NO_LISTING,
  NO_SELECTION,
  ONE_LIST,
  SCORING,
  cleared,
  go,
  link,
  prefixed,
  scoringOf,
  sides,
  state,
} from "./address.js";
import { catalogue, modelNamed } from "./api.js";
import { field, h, options, select } from "./dom.js";
import { panel } from "./panel.js";

export const USUAL_K = 20;

const MODIFIERS = { symmetrize: ["closest", "farthest", "mean"], by_relation: ["mean", "closest"] };
const opened = new Set(); // the lists whose further options are unfolded

/** The record of the chosen measure. A weighting alone means cosine. */
function measureOf(model, chosen) {
  const name = chosen.measure ?? (chosen.weighting && "cosine");
  return model.measures.find((measure) => measure.name === name);
}

function measureGroups(model, chosen) {
  const groups = [
    ["Similarities", (m) => m.family === "corpus" && m.kind === "similarity"],
    ["Distances", (m) => m.family === "corpus" && m.kind === "distance"],
    ["In the wordnet", (m) => m.family === "wordnet"],
  ];
  return groups
    .map(([label, belongs]) => [label, model.measures.filter(belongs).map((measure) => measure.name)])
    .filter(([, names]) => names.length)
    .map(([label, names]) => h("optgroup", { label }, options(names, chosen)));
}

export function scoringControls(side, chosen) {
  const model = modelNamed(chosen.model);
  const measure = measureOf(model, chosen);
  const weighting = model.weightings.find(({ name }) => name === (chosen.weighting ?? measure?.weighting));

  /** The attributes of a control that sets one option, and clears those that depend on it. */
  const sets = (name, dependent = []) => ({
    name: side + name,
    onchange: ({ target }) => {
      const value = target.type === "checkbox" ? (target.checked ? "true" : null) : target.value;
      go({ ...prefixed(side, { ...cleared(dependent), [name]: value }), ...NO_LINES });
    },
  });

  const modifier = (name) =>
    name in MODIFIERS
      ? select(sets(name), [["", "no"], ...MODIFIERS[name]], chosen[name])
      : h("input", { ...sets(name), type: "checkbox", checked: chosen[name] === "true" });
  const further = [
    ...Object.entries({ ...measure?.parameters, ...weighting?.parameters }).map(([name, usual]) =>
      field(
        name,
        h("input", { ...sets(name), type: "number", step: "any", placeholder: usual, value: chosen[name] }),
      ),
    ),
    ...(measure?.modifiers ?? [])
      .filter((name) => name !== "by_relation" || model.relations)
      .map((name) => field(name.replace("_", " "), modifier(name))),
  ];
  if (model.kind === "hybrid") {
    const three = {
      ...sets("weights"),
      placeholder: "corpus, hierarchy, definitions",
      value: chosen.weights,
    };
    further.push(field("weights", h("input", three)));
  }
  if (model.pos.length)
    further.push(field("part of speech", select(sets("pos"), [["", "any"], ...model.pos], chosen.pos)));

  const names = catalogue.models.map(({ name }) => name);
  const toggled = ({ target }) => opened[target.open ? "add" : "delete"](side);
  const inForce = SCORING.filter((name) => chosen[name] && !["measure", "weighting"].includes(name));
  return h(
    "div.scoring",
    { role: "group", "aria-label": side ? "Second list" : "First list" },
    names.length > 1 && field("Model", select(sets("model", SCORING), names, model.name)),
    model.measures.length > 0 &&
      field(
        "Measure",
        h(
          "select",
          {
            ...sets(
              "measure",
              SCORING.filter((name) => !["pos", "weights"].includes(name)),
            ),
            title: measure?.advice,
          },
          options([["", "default"]]),
          measureGroups(model, measure?.name),
        ),
      ),
    model.corpus &&
      measure?.family !== "wordnet" &&
      field(
        "Weighting",
        select(
          { ...sets("weighting", ["cds", "shift"]), title: weighting?.definition },
          measure?.weightings ?? [["", "default"], ...model.weightings.map(({ name }) => name)],
          weighting?.name,
        ),
      ),
    measure?.advice && h("p.advice", measure.advice),
    further.length > 0 &&
      h(
        "details",
        { open: opened.has(side), ontoggle: toggled },
        h(
          "summary",
          "Options",
          inForce.map((name) => h("mark", `${name.replace("_", " ")} ${chosen[name]}`)),
        ),
        h("div.fields", further),
      ),
  );
}

/** A second list that differs from the first: another model if there is one, else another measure. */
function secondList(first) {
  const own = modelNamed(first.model);
  const other = catalogue.models.find((model) => model !== own);
  if (other) return { "b.model": other.name };
  const measure = own.measures.find(
    ({ name }) => ["jsd", "lin", "wup", "jc"].includes(name) && name !== first.measure,
  );
  return { "b.model": own.name, "b.measure": measure?.name };
}

const tab = (label, key, changes) =>
  link(h("a", { name: `tab ${key}`, "aria-keyshortcuts": key, title: `${label} (${key})` }, label), changes);

const tabs = (...beside) =>
  h(
    "nav.tabs",
    { "aria-label": "What to list" },
    tab("Entry", 1, { tab: null, side: null, ...NO_LISTING }),
    tab("Neighbours", 2, { tab: "neighbors" }),
    beside,
  );

function entryControls({ model, each }) {
  const names = catalogue.models.map(({ name }) => name);
  const sets = (name, label) => ({
    name,
    "aria-label": label,
    onchange: ({ target }) => go({ [name]: target.value, ...NO_LINES }),
  });
  const sizes = [["", "5 each"], ...[10, 20].map((size) => [size, `${size} each`])];
  return tabs(
    names.length > 1 && select(sets("model", "Model"), names, modelNamed(model).name),
    select(sets("each", "Words of each relation"), sizes, each),
  );
}

function listControls({ lists, k, senses }) {
  const comparing = lists.length > 1;
  const toggle = (name, label, pressed, changes) =>
    h("button", { name, "aria-pressed": String(pressed), onclick: () => go(changes) }, label);
  const oneList = { ...ONE_LIST, ...NO_SELECTION };
  const sizes = [...new Set([10, USUAL_K, 30, 50, 100, 200, Number(k) || USUAL_K])].sort((a, b) => a - b);
  return [
    modelNamed(lists[0].model).corpus && tabs(),
    h(
      "div.toolbar",
      modelNamed(lists[0].model).corpus &&
        toggle("senses", "By sense", senses, { senses: senses ? null : 1, ...(comparing && oneList) }),
      toggle(
        "compare",
        "Compare",
        comparing,
        comparing ? oneList : { ...secondList(lists[0]), senses: null },
      ),
      select(
        {
          name: "k",
          "aria-label": "Number of neighbours",
          onchange: ({ target }) => go({ k: target.value }),
        },
        sizes.map((size) => [size, `${size} neighbours`]),
        k,
      ),
    ),
    h(
      "div.sides",
      lists.map((chosen, n) => scoringControls(["", "b."][n], chosen)),
    ),
  ];
}

const show = panel("controls", (request) => (request.lists ? listControls : entryControls)(request));

/** Whether the address has a choice that only the list of neighbours shows. */
export const needsList = (now) => Object.keys(NO_LISTING).some((name) => name in now);

/** A word opens on its entry, if its model has a corpus to make one from. */
export const onEntry = (now) => now.tab !== "neighbors" && modelNamed(now.model).corpus;

/** What the lists show: each one's scoring, their length, and whether they are grouped by sense. */
export function listing(now = state()) {
  const lists = sides(now).map((side) => scoringOf(side, now));
  const senses = Boolean(now.senses) && lists.length === 1 && modelNamed(now.model).corpus;
  return { lists, k: now.k ?? USUAL_K, senses };
}

export const showControls = (now) =>
  show(now && (onEntry(now) ? { model: now.model, each: now.each } : listing(now)));
