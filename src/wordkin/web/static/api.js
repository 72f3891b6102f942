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

async function request(address, init = {}) {
  const token = encodeURIComponent(localStorage.getItem(TOKEN) ?? "");
  const headers = { ...init.headers, Authorization: `Bearer ${token}` };
  const response = await fetch(address, { ...init, headers }).catch(() => {
    throw new Error("The server does not answer. Start it again with wordkin serve.");
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({ error: `The server failed (${response.status}).` }));
  throw Object.assign(new Error(body.error), { suggestions: body.suggestions });
}

export const get = async (name, query) => (await request(url(name, query))).json();

export async function post(name, body) {
  const headers = { "Content-Type": "application/json" };
  return (await request(url(name), { method: "POST", headers, body: JSON.stringify(body) })).json();
}

export const file = async (name, query) => (await request(url(name, query))).blob();

/** What the server holds: `models`, and the scoring options to `start` with. */
export const catalogue = {};

export const loadCatalogue = async () => Object.assign(catalogue, await get("models"));

export const modelNamed = (name) => catalogue.models.find((m) => m.name === name) ?? catalogue.models[0];
