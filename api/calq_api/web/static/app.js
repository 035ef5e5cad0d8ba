// Which page an address shows.

import { description, hasToken, needsToken, setToken } from "./api.js";
import { h, notice } from "./dom.js";
import { datasetPage } from "./pages/dataset.js";
import { jobPage } from "./pages/job.js";
import { datasetsPage, jobsPage, modelsPage } from "./pages/lists.js";
import { modelPage } from "./pages/model.js";
import { reportPage } from "./pages/report.js";
import { signInPage } from "./pages/sign-in.js";
import { startPage } from "./pages/start.js";

// A page gets a signal that aborts when the user leaves it, then the ids in its address.
const ROUTES = [
  [/^\/$/, startPage],
  [/^\/datasets$/, datasetsPage],
  [/^\/datasets\/(\w+)(?:\/like\/(\w+))?$/, datasetPage],
  [/^\/jobs$/, jobsPage],
  [/^\/jobs\/(\w+)$/, jobPage],
  [/^\/jobs\/(\w+)\/report$/, reportPage],
  [/^\/models$/, modelsPage],
  [/^\/models\/(\w+)$/, modelPage],
];

const main = document.querySelector("main");
const signOut = document.querySelector("#sign-out");
let visit = null;

async function pageAt(path, signal, tokenRefused) {
  const { info } = await description();
  document.querySelector("#version").textContent = `calq ${info.version}`;
  if ((await needsToken()) && !hasToken()) return signInPage(tokenRefused, () => show());
  for (const [pattern, page] of ROUTES) {
    const found = path.match(pattern);
    if (found) return page(signal, ...found.slice(1));
  }
  throw new Error("There is no page at this address.");
}

async function show({ tokenRefused = false } = {}) {
  const first = visit === null;
  visit?.abort();
  const { signal } = (visit = new AbortController());
  const path = location.hash.slice(1) || "/";
  markCurrent(path);
  const slow = setTimeout(() => {
    if (!signal.aborted) main.replaceChildren(h("p", { class: "busy", role: "status" }, "Loading"));
  }, 300);
  const content = await pageAt(path, signal, tokenRefused).catch(failure);
  clearTimeout(slow);
  if (signal.aborted) return;

  main.replaceChildren(h("div", { class: "page" }, content));
  signOut.hidden = !hasToken();
  const title = main.querySelector("h1");
  document.title = `${title.textContent} · calq`;
  title.tabIndex = -1;
  scrollTo(0, 0);
  (main.querySelector("[data-focus]") ?? (first ? null : title))?.focus();
}

function failure(error) {
  return [
    h("h1", {}, "This page cannot be shown"),
    notice("error", error.message),
    h("p", {}, h("button", { onclick: () => show() }, "Try again")),
  ];
}

function markCurrent(path) {
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#/${path.split("/")[1]}` ? "page" : null;
  }
}

signOut.addEventListener("click", () => {
  setToken(null);
  location.reload(); // Chosen files and answers leave the page's memory too.
});
addEventListener("hashchange", () => show());
addEventListener("tokenrefused", () => show({ tokenRefused: true }));
// A file dropped beside its target would otherwise replace the page.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => {
    if (event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
}
show();
