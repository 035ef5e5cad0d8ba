// Jobs and models know their data by id. People know it by the names of its files.

import { get } from "../api.js";
import { h } from "../dom.js";
import { datasetName } from "../format.js";

// Gives a function from an id to a link. Data that is no longer there gets no link.
export async function dataLinks(signal) {
  const { items, next } = await get("v1/datasets?limit=200", signal);
  const names = new Map(items.map((dataset) => [dataset.id, datasetName(dataset)]));
  return (id) =>
    names.has(id) || next
      ? h("a", { class: "subtle", href: `#/datasets/${id}` }, names.get(id) ?? "older data")
      : h("span", { class: "muted" }, "not on this server");
}
