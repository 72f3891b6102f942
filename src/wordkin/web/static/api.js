// Asking the server. A refusal is thrown as an Error with the server's own message.

import { queryString } from "./address.js";

// The token moves from the address to the storage of this host and port, where new tabs find it.
const TOKEN = "wordkin-token";
const opened = new URL(location);
if (opened.searchParams.has("token")) {
  localStorage.setItem(TOKEN, opened.searchParams.get("token"));
  opened.searchParams.delete("token");
  history.replaceState(null, "", opened);
}

const url = (name, query = {}) => `api/${name}${queryString(query)}`;

/** How many requests have failed through no fault of their own. What was drawn before one may be incomplete. */
export let outages = 0;

function outage(message) {
  outages++;
  return Object.assign(new Error(message), { passing: true });
}

async function request(address, init = {}) {
  const token = encodeURIComponent(localStorage.getItem(TOKEN) ?? "");
  const headers = { ...init.headers, Authorization: `Bearer ${token}` };
  const response = await fetch(address, { ...init, headers }).catch(() => {
    throw outage("The server does not answer. Start it again with wordkin serve.");
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({ error: `The server failed (${response.status}).` }));
  if (response.status === 401 || response.status >= 500) throw outage(body.error);
  throw Object.assign(new Error(body.error), { status: response.status, suggestions: body.suggestions });
}

export const get = async (name, query) => (await request(url(name, query))).json();

export async function post(name, body) {
  const headers = { "Content-Type": "application/json" };
  return (await request(url(name), { method: "POST", headers, body: JSON.stringify(body) })).json();
}

/** An unknown word is null here, for a part of the page that leaves the message to another. */
export const getIfKnown = (name, query) =>
  get(name, query).catch((error) => (error.suggestions ? null : Promise.reject(error)));

/** Download an answer, and return the file's name. A plain link could not send the token. */
export async function download(name, query, saveAs) {
  const response = await request(url(name, query));
  saveAs ??= /filename="(.*)"/.exec(response.headers.get("Content-Disposition"))[1];
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: saveAs }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return saveAs;
}

/** What the server holds: `models`, the export `formats`, and the scoring options to `start` with. */
export const catalogue = {};

let loadedAfter; // so many outages

/** After an outage, the server may be back with other models. */
export const catalogueIsStale = () => loadedAfter !== outages;

export async function loadCatalogue() {
  Object.assign(catalogue, await get("models"));
  loadedAfter = outages;
}

/** The chosen model if it has a corpus, or else the one that the review is about, if that has. */
export const counted = (name) => [name, catalogue.reviewed].map(modelNamed).find((model) => model.corpus);

export const modelNamed = (name) => catalogue.models.find((m) => m.name === name) ?? catalogue.models[0];
