// A model's answer for new spectra.

import { badge, h, notice, table } from "../dom.js";
import { count, counted, figure, percent } from "../format.js";

const MOST_SHOWN = 500;

// A row for each sample, with its replicates averaged.
export function predictionsTable({ samples, predictions, target }) {
  const numeric = "value" in samples[0];
  const columns = [
    { title: "Sample", cell: (row) => row.sample },
    numeric
      ? { title: target, number: true, cell: (row) => h("strong", {}, figure(row.value)) }
      : { title: target, cell: (row) => h("strong", {}, row.label ?? "none of the classes") },
    numeric && {
      title: "95 % interval",
      number: true,
      cell: (row) => `${figure(row.low)} to ${figure(row.high)}`,
    },
    samples.length < predictions.length && {
      title: "Replicates",
      number: true,
      minor: true,
      cell: (row) => count(row.replicates),
    },
    {
      title: "Spectrum",
      cell: (row) =>
        row.outlier ? badge("failed", "outlier") : h("span", { class: "muted" }, "typical"),
    },
  ];
  const rows = table("Predictions", columns.filter(Boolean), samples.slice(0, MOST_SHOWN));
  rows.classList.add("long");
  rows.tabIndex = 0;
  const more = samples.length > MOST_SHOWN;
  return [
    rows,
    more &&
      h("p", { class: "muted" }, `The first ${MOST_SHOWN} of ${count(samples.length)} samples.`),
  ];
}

export function validationNotice(validation) {
  if (!validation) return null;
  const found =
    "rmsep" in validation
      ? `RMSEP ${figure(validation.rmsep)}, bias ${figure(validation.bias)}; ${percent(validation.coverage)} lie within their intervals`
      : `${percent(validation.error)} misclassified`;
  return notice(
    "info",
    `Against the reference values of ${counted(validation.rows, "row")}: ${found}.`,
  );
}
