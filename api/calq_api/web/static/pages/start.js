import { get } from "../api.js";
import { card, h, heading, table } from "../dom.js";
import { spectraChooser } from "../parts/chooser.js";
import { dataLinks } from "../parts/data-links.js";
import { readAsDataset } from "./dataset.js";
import { jobColumns, keepStatesFresh } from "./lists.js";

const WORDING = {
  title: "Drop spectra and their reference values here",
  hint: "CSV, text, Excel, JCAMP-DX, OPUS, OMNIC, SPC, MATLAB or Parquet; many files, a folder or a zip",
};

export async function startPage(signal) {
  const [chooser, { items }, dataLink] = await Promise.all([
    spectraChooser(WORDING, readAsDataset(signal)),
    get("v1/jobs?limit=5", signal),
    dataLinks(signal),
  ]);
  const recent = table("Recent jobs", jobColumns(dataLink), items);
  keepStatesFresh(recent, signal);
  return [
    heading(
      "New calibration",
      "See what calq reads from your files, choose what to predict, and get a validated model with its report.",
    ),
    card(null, chooser),
    items.length > 0 &&
      card("Recent jobs", recent, h("p", {}, h("a", { href: "#/jobs" }, "All jobs"))),
  ];
}
