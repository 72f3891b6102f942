// The map of a neighbourhood. The server draws it, and the page makes its words links.

import { link, toNeighbor } from "./address.js";
import { download, get } from "./api.js";
import { listing } from "./controls.js";
import { byId, h, svg } from "./dom.js";
import { panel } from "./panel.js";
import { fail } from "./status.js";

const MOST_WORDS = 200;
const MARGINS = 70; // pixels of the pane that the drawing does not get

async function draw(query) {
  const found = await get("map", query).catch(() => null); // the list beside it gives the reason
  if (!found || found.points.length < 2) return null;
  const drawing = new DOMParser().parseFromString(found.svg, "image/svg+xml").documentElement;
  drawing.querySelector("title").remove();
  drawing.querySelectorAll("text").forEach((text, n) => {
    const { word, sense } = found.points[n];
    if (sense) text.dataset.colour = (sense - 1) % 6;
    if (n === 0) return;
    const anchor = link(svg("a", { tabindex: -1 }), toNeighbor(word, ""));
    text.replaceWith(anchor);
    anchor.append(text);
  });
  const fit = found.fit == null ? "" : ` Distances fit the scores with r = ${found.fit.toFixed(2)}.`;
  const save = () =>
    download("map.svg", query, `${query.word}.svg`).catch((error) => fail("map", error.message));
  return [
    h("header", h("h2", "Map"), h("button", { onclick: save }, "Save as SVG")),
    drawing,
    h("p.note", "A line joins each word to the one that scores closest to it.", fit),
  ];
}

const show = panel("map", draw);

export function showMap(now) {
  if (!now) return show(null);
  const { lists, k, senses } = listing(now);
  const room = byId("map").parentElement.clientWidth - MARGINS;
  const width = Math.min(Math.max(Math.round(room / 40) * 40, 320), 1200);
  return show({ word: now.word, k: Math.min(k, MOST_WORDS), senses, width, ...lists[0] });
}
