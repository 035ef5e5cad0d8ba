// A model's answer for new spectra.

import { badge, h, notice, table } from "../dom.js";
import { count, counted, figure, percent, plain } from "../format.js";

const MOST_SHOWN = 500;

// A row for each sample, with its replicates averaged.
export function predictionsTable({ samples, predictions, target }) {
  const columns = [
    {
      title: "Sample",
      cell: (row) => [row.sample, " ", row.outlier && badge("failed", "outlier")],
    },
    ...("value" in samples[0] ? valueColumns(target, samples[0]) : labelColumns(target)),
  ];
  if (samples.length < predictions.length) {
    columns.push({
      title: "Replicates",
      number: true,
      minor: true,
      cell: (row) => count(row.replicates),
    });
  }
  const many = samples.length > MOST_SHOWN;
  const ordered = many ? samples.toSorted((a, b) => b.outlier - a.outlier) : samples;
  const rows = table("Predictions", columns, ordered.slice(0, MOST_SHOWN));
  rows.classList.add("long");
  rows.tabIndex = 0;
  const outliers = samples.filter((row) => row.outlier).length;
  const flagged = `${outliers ? count(outliers) : "none"} flagged as unlike the calibration`;
  const shown = many ? ` ${MOST_SHOWN} are shown, any outliers first.` : "";
  return [
    h("p", { class: "muted" }, `${counted(samples.length, "sample")}, ${flagged}.${shown}`),
    rows,
  ];
}

// Every value gets the decimals that give the interval's width three figures.
function valueColumns(target, { low, high }) {
  const decimals = Math.max(0, 2 - Math.floor(Math.log10(high - low)));
  const written = decimals <= 8 ? (value) => value.toFixed(decimals) : plain;
  return [
    { title: target, number: true, cell: (row) => h("strong", {}, written(row.value)) },
    {
      title: "95 % interval",
      number: true,
      cell: (row) => `${written(row.low)} to ${written(row.high)}`,
    },
  ];
}

const labelColumns = (target) => [
  { title: target, cell: (row) => h("strong", {}, row.label ?? "none of the classes") },
];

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
