// What was read from the files, and a job to run on it.

import { get, upload } from "../api.js";
import { card, facts, folded, h, heading, notice, table } from "../dom.js";
import { count, counted, datasetName, moment, range } from "../format.js";
import { spectraChooser } from "../parts/chooser.js";
import { deleteButton } from "../parts/deleting.js";
import { valuesOf } from "../parts/job-form.js";
import { newJob } from "../parts/new-job.js";
import { spectraPlot } from "../parts/plot.js";

const COLUMNS = [
  { title: "Column", cell: (column) => column.name },
  { title: "Values", cell: valuesOf },
  { title: "Missing", number: true, cell: (column) => count(column.missing) },
];

// The server keeps the data and not the files, so only the last upload can be read again.
let latest = null;

export const readAsDataset = (signal) => async (files, options, isWanted) => {
  const dataset = await upload("v1/datasets", files, options, signal);
  if (!isWanted()) return;
  latest = { dataset, files, options };
  const address = `#/datasets/${dataset.id}`;
  if (location.hash === address) dispatchEvent(new Event("hashchange"));
  else location.hash = address;
};

export async function datasetPage(signal, id, likeJob) {
  const [dataset, preview, result] = await Promise.all([
    get(`v1/datasets/${id}`, signal),
    get(`v1/datasets/${id}/preview`, signal),
    likeJob && get(`v1/jobs/${likeJob}/result`, signal),
  ]);
  const { dataset: _, ...earlier } = result?.spec ?? {};
  const size = `${counted(dataset.rows, "spectrum", "spectra")} of ${counted(dataset.points, "point")}`;
  const shown = preview.spectra.length;
  const question = "Delete this dataset? The results and models made from it stay.";
  return [
    heading(
      datasetName(dataset),
      `${size} · uploaded ${moment(dataset.created)}`,
      deleteButton("datasets", id, question),
    ),
    h(
      "div",
      { class: "halves" },
      card(
        "Spectra",
        spectraPlot(preview, signal),
        h(
          "p",
          { class: "muted small" },
          shown < dataset.rows && `${shown} of the ${count(dataset.rows)} spectra. `,
          "Point at a line for its sample.",
        ),
      ),
      card("What was understood", understood(dataset)),
    ),
    latest?.dataset.id === id && card(null, await rereading(dataset, signal)),
    dataset.columns.length > 0 && (await newJob(dataset, result && earlier, signal)),
  ];
}

function understood(dataset) {
  const { axis, samples, sample_column: column, replicates, columns } = dataset;
  const rows = columns.length > 0 && table("Reference columns", COLUMNS, columns);
  if (rows) rows.classList.add("long", "small");
  return [
    facts([
      ["Layout", dataset.layout],
      ["Axis", `${range(axis[0], axis.at(-1))} ${dataset.unit ?? "(no unit stated)"}`],
      [
        "Samples",
        `${count(samples)}, ${column ? `named by “${column}”` : "with no column of ids"}`,
      ],
      ["Replicates", replicates > 1 ? `up to ${count(replicates)} spectra of a sample` : "none"],
    ]),
    dataset.notes.map((note) => notice("warning", note)),
    rows ||
      notice(
        "warning",
        "There are no reference values to calibrate on. Give their file with the spectra, or ",
        h("a", { href: "#/models" }, "choose a model"),
        " to predict these.",
      ),
  ];
}

async function rereading(dataset, signal) {
  const wording = { title: "Drop more spectra, or a file of reference values" };
  const section = folded(
    "Add files, or read them differently",
    await spectraChooser(wording, readAsDataset(signal), latest),
  );
  section.open = dataset.columns.length === 0;
  return section;
}
