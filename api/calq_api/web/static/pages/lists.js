// The lists of jobs, datasets and models, newest first.

import { get, pause, upload } from "../api.js";
import { action, badge, card, fill, folded, h, heading, notice, row, table } from "../dom.js";
import { count, datasetName, jobName, listing, modelError, modelName, moment } from "../format.js";
import { dropZone } from "../parts/chooser.js";
import { dataLinks } from "../parts/data-links.js";

const REFRESH_SECONDS = 2;

export const isUnfinished = ({ state }) => state === "queued" || state === "running";

const time = (stamp) => h("time", { datetime: stamp }, moment(stamp));

const stateOf = ({ state, progress }) =>
  badge(state, state === "running" ? `running ${Math.floor(100 * progress.fraction)} %` : state);

export const jobColumns = (dataLink) => [
  { title: "Job", cell: (job) => h("a", { href: `#/jobs/${job.id}` }, jobName(job)) },
  { title: "Data", minor: true, cell: (job) => dataLink(job.dataset) },
  { title: "Recipe", minor: true, cell: (job) => job.recipe ?? "–" },
  { title: "Submitted", cell: (job) => time(job.submitted) },
  { title: "By", minor: true, cell: (job) => job.submitted_by },
  {
    title: "State",
    cell: (job) =>
      h("span", { "data-job": job.id, "data-unfinished": isUnfinished(job) }, stateOf(job)),
  },
];

const DATASET_COLUMNS = [
  { title: "Files", cell: (data) => h("a", { href: `#/datasets/${data.id}` }, datasetName(data)) },
  { title: "Spectra", number: true, cell: (data) => count(data.rows) },
  { title: "Points", number: true, minor: true, cell: (data) => count(data.points) },
  {
    title: "Columns",
    minor: true,
    cell: (data) =>
      listing(
        data.columns.map(({ name }) => name),
        4,
      ),
  },
  { title: "Uploaded", cell: (data) => time(data.created) },
];

const modelColumns = (dataLink) => [
  { title: "Predicts", cell: (model) => h("a", { href: `#/models/${model.id}` }, model.target) },
  { title: "Method", cell: modelName },
  { title: "Nested CV error", number: true, cell: modelError },
  { title: "Data", minor: true, cell: (model) => dataLink(model.provenance.dataset) },
  { title: "Saved", minor: true, cell: (model) => time(model.created) },
];

async function paged(collection, columns, signal) {
  let { items, next } = await get(`v1/${collection}`, signal);
  if (!items.length) {
    const start = h("a", { href: "#/" }, "Start with your spectra");
    return card(null, h("p", { class: "muted" }, `There are no ${collection} yet. `, start, "."));
  }
  const rows = table(collection, columns, items);
  const more = action("Show older ones", async () => {
    ({ items, next } = await get(`v1/${collection}?cursor=${next}`, signal));
    const added = items.map((item) => row(columns, item));
    rows.querySelector("tbody").append(...added);
    added[0]?.querySelector("a").focus();
    more.hidden = !next;
  });
  return card(null, rows, next && h("div", { class: "actions" }, more));
}

// Only the states change, so that the focus and the selection stay where they are.
export async function keepStatesFresh(list, signal) {
  while (list.querySelector("[data-unfinished]")) {
    await pause(REFRESH_SECONDS);
    if (signal.aborted) return;
    const limit = Math.min(500, list.querySelectorAll("[data-job]").length + 10);
    const { items } = await get(`v1/jobs?limit=${limit}`, signal).catch(() => ({ items: [] }));
    for (const job of items) {
      const cell = list.querySelector(`[data-job="${job.id}"]`);
      if (cell) fill(cell, stateOf(job)).toggleAttribute("data-unfinished", isUnfinished(job));
    }
  }
}

const newCalibration = () => h("a", { class: "button primary", href: "#/" }, "New calibration");

export async function jobsPage(signal) {
  const list = await paged("jobs", jobColumns(await dataLinks(signal)), signal);
  keepStatesFresh(list, signal);
  return [
    heading("Jobs", "Open one for its progress, its result and its report.", newCalibration()),
    list,
  ];
}

export async function datasetsPage(signal) {
  const list = await paged("datasets", DATASET_COLUMNS, signal);
  return [heading("Data", "Open a dataset to run another job on it.", newCalibration()), list];
}

export async function modelsPage(signal) {
  const status = h("div");
  const zone = dropZone({ title: "Drop a .calq file here", many: false }, async (files) => {
    try {
      location.hash = `#/models/${(await upload("v1/models", files, {}, signal)).id}`;
    } catch (error) {
      fill(status, notice("error", error.message));
    }
  });
  return [
    heading(
      "Models",
      "Open one to predict new spectra. A job's page names the best of its models.",
    ),
    card(null, folded("Add a model from a file", zone, status)),
    await paged("models", modelColumns(await dataLinks(signal)), signal),
  ];
}
