// A word through the served periods: its frequency as a line, and its neighbours in each.

import { NO_LINES, link, toWord } from "./address.js";
import { catalogue, getIfKnown } from "./api.js";
import { h, score, svg, term } from "./dom.js";
import { READING } from "./lines.js";
import { panel } from "./panel.js";

function plot(rows) {
  const top = 1.05 * Math.max(...rows.flatMap((row) => [row.high ?? 0, row.per_million ?? 0])) || 1;
  const points = (name) => rows.map((row, n) => `${n},${top - (row[name] ?? row.per_million ?? 0)}`);
  const frame = {
    viewBox: `0 0 ${rows.length - 1} ${top}`,
    preserveAspectRatio: "none",
    "aria-hidden": "true",
  };
  const band = svg("polygon", { points: [...points("high"), ...points("low").reverse()].join(" ") });
  return svg("svg", frame, band, svg("polyline", { points: points("per_million").join(" ") }));
}

function period({ period, per_million, change, chance, neighbors }) {
  const words = (neighbors ?? "").split(", ").filter(Boolean);
  const neighbor = (word, n) => [n > 0 && ", ", link(h("a", term(word)), { ...toWord(word), model: period })];
  const title = change != null && `Chance alone gives up to ${score(chance)}`;
  return h(
    "tr",
    h("td", link(h("a", { title: "Open the word in this period" }, period), { model: period, ...NO_LINES })),
    h("td.number", score(per_million)),
    h("td.number", { title }, chance != null && change > chance ? h("mark", score(change)) : score(change)),
    h("td", words.map(neighbor)),
  );
}

const show = panel(
  "trend",
  async (query) => {
    const { rows } = (await getIfKnown("trend", query)) ?? {};
    if (!rows) return null;
    const head = h(
      "tr",
      h("th", "Period"),
      h("th.number", "Per million"),
      h("th.number", "Change"),
      h("th", "Neighbours"),
    );
    return [
      h(
        "header",
        h("h2", "Trend"),
        h("p.note", "The band is the 95% interval. A marked change of use is beyond chance."),
      ),
      plot(rows),
      h("p.ends.note", h("span", rows[0].period), h("span", rows.at(-1).period)),
      h("div.scrolls", h("table", h("thead", head), h("tbody", rows.map(period)))),
    ];
  },
  READING,
);

export const showTrend = (now) => show(now && catalogue.periods.length ? { word: now.word } : null);
