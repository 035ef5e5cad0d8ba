// Calls to the server. Addresses are relative, so the pages also work under a proxy's prefix.

import { h } from "./dom.js";

const TOKEN = "calq token";
const TRY_LATER = [0, 429, 502, 503, 504];

export class Problem extends Error {
  // The status is 0 if the server did not answer.
  constructor(message, status, field) {
    super(message);
    this.status = status;
    this.field = field;
    this.passing = TRY_LATER.includes(status);
  }
}

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;

export function setToken(token) {
  if (token === null) sessionStorage.removeItem(TOKEN);
  else sessionStorage.setItem(TOKEN, token);
}

// The answer's body as "json", "text" or "blob". One that breaks off counts as no answer.
async function send(path, form, { headers = {}, ...request } = {}) {
  function unanswered(error) {
    if (request.signal?.aborted) throw error;
    const files =
      request.body instanceof FormData ? ", or a file has changed since it was chosen" : "";
    throw new Problem(`The server does not answer${files}.`, 0);
  }
  if (hasToken()) headers.Authorization = `Bearer ${sessionStorage.getItem(TOKEN)}`;
  const response = await fetch(path, { headers, ...request }).catch(unanswered);
  if (response.ok) return response[form]().catch(unanswered);
  if (response.status === 401 && hasToken()) {
    setToken(null);
    dispatchEvent(new Event("tokenrefused"));
  }
  const problem = await response.json().catch(() => ({}));
  const message = problem.detail ?? `The server answered ${response.status}.`;
  throw new Problem(message, response.status, problem.field);
}

export const get = (path, signal) => send(path, "json", { signal });
export const getText = (path, signal) => send(path, "text", { signal });
export const remove = (path) => send(path, "text", { method: "DELETE" });

export async function post(path, body = {}, { signal, headers } = {}) {
  headers = { "Content-Type": "application/json", ...headers };
  return send(path, "json", { method: "POST", body: JSON.stringify(body), headers, signal });
}

// Each of `files` is { name, file }.
export async function upload(path, files, options = {}, signal = undefined) {
  const body = new FormData();
  for (const { name, file } of files) body.append("file", file, name);
  for (const [name, value] of Object.entries(options)) body.append(name, value);
  return send(path, "json", { method: "POST", body, signal });
}

// A plain link could not carry the token.
export async function download(path, name) {
  const content = await send(path, "blob");
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const keys = new Map();

// Pressing the button again after a lost answer gets the same job, and not a second one.
export async function submit(spec) {
  const text = JSON.stringify(spec);
  if (!keys.has(text)) keys.set(text, crypto.getRandomValues(new Uint32Array(4)).join("-"));
  const job = await post("v1/jobs", spec, { headers: { "Idempotency-Key": keys.get(text) } });
  keys.delete(text);
  location.hash = `#/jobs/${job.id}`;
}

let described = null;

export async function description() {
  return (described ??= await get("openapi.json"));
}

export const schemas = async () => (await description()).components.schemas;
export const needsToken = async () => "security" in (await description()).paths["/v1/jobs"].get;
export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
