// The boxes for a word and for a second word, and their completions.

import { go, state, toNeighbor, toTypedWord } from "./address.js";
import { get } from "./api.js";
import { byId, count, fill, h, term } from "./dom.js";

const completions = async (prefix) => (await get("complete", { prefix, model: state().model })).words;

export const startsWord = async (letters) => (await completions(letters)).length > 0;

/** Make the form's input a box that completes words, and gives the chosen one to `open`. */
function wordBox(form, open) {
  const input = form.querySelector("input");
  const list = h("ul.completions", {
    id: `${form.id}-list`,
    role: "listbox",
    "aria-label": "Completions",
    hidden: true,
  });
  const attributes = {
    ...{ role: "combobox", "aria-autocomplete": "list", "aria-expanded": false, "aria-controls": list.id },
    ...{ dir: "auto", maxlength: 1000, enterkeyhint: "search" },
    ...{ autocomplete: "off", autocapitalize: "off", spellcheck: false },
  };
  for (const [name, value] of Object.entries(attributes)) input.setAttribute(name, value);
  form.append(list);

  let [words, active, turn] = [[], -1, 0];

  function offer(found) {
    words = found.map(({ word }) => word);
    const option = ({ word, frequency }, n) =>
      h(
        "li",
        { role: "option", id: `${list.id}-${n}`, onclick: () => choose(word) },
        term(word),
        h("small", count(frequency)),
      );
    fill(list, found.map(option)).hidden = !found.length;
    input.ariaExpanded = String(found.length > 0);
    highlight(-1);
  }

  function highlight(n) {
    active = n;
    [...list.children].forEach((option, place) => (option.ariaSelected = String(place === n)));
    if (n < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", `${list.id}-${n}`);
  }

  function close() {
    turn++;
    offer([]);
  }

  function choose(word) {
    input.value = word;
    close();
    open(word);
  }

  input.addEventListener("input", async () => {
    if (!input.value.trim()) return close();
    const own = ++turn;
    highlight(-1);
    const found = await completions(input.value).catch(() => []);
    if (own === turn) offer(found);
  });

  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (event.key === "Escape") return words.length ? close() : input.blur();
    if (!step) return;
    event.preventDefault();
    const places = words.length + 1; // the last is the text as typed
    highlight(((active + 1 + step + places) % places) - 1);
  });

  input.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // or the list would close first

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const word = words[active] ?? input.value.trim();
    if (word) choose(word);
  });
  return input;
}

export const input = wordBox(byId("search"), (word) => {
  input.blur();
  go(toTypedWord(word));
});

const second = wordBox(byId("second"), (word) => go(toNeighbor(word, "")));

/** Go on with a word whose first letters were typed outside the box. */
export function startSearch(letters) {
  input.focus();
  input.value = letters;
  input.dispatchEvent(new Event("input"));
}

/** The box keeps the word as it was typed, so that a slip can be mended in place. */
export function showSearch(now) {
  if (document.activeElement !== input) input.value = now?.word ?? "";
  if (second.value !== now?.neighbor && document.activeElement !== second) second.value = "";
}
