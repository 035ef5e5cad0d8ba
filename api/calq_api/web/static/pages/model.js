// One model: predicting with it, and carrying it over to another instrument.

import { download, get, submit, upload } from "../api.js";
import { action, card, facts, fill, folded, h, heading, notice } from "../dom.js";
import {
  count,
  counted,
  figure,
  listing,
  modelError,
  modelName,
  moment,
  range,
} from "../format.js";
import { dropZone, spectraChooser } from "../parts/chooser.js";
import { dataLinks } from "../parts/data-links.js";
import { deleteButton } from "../parts/deleting.js";
import { predictionsTable, validationNotice } from "../parts/predictions.js";

export async function modelPage(signal, id) {
  const [model, dataLink] = await Promise.all([
    get(`v1/models/${id}/summary`, signal),
    dataLinks(signal),
  ]);
  const fileName = `${model.target.replace(/[^\p{L}\p{N}]+/gu, "_").replace(/^_|_$/g, "") || "model"}.calq`;
  const answer = h("section", { class: "card", hidden: true });

  async function predict(files, options, isWanted) {
    answer.hidden = true;
    const found = await upload(`v1/models/${id}/predictions`, files, options, signal);
    if (!isWanted()) return;
    async function asJob() {
      const dataset = await upload("v1/datasets", files, options, signal);
      await submit({ kind: "prediction", model: id, dataset: dataset.id });
    }
    const title = h(
      "h2",
      { tabindex: -1 },
      `Predictions for ${listing(
        files.map(({ name }) => name),
        2,
      )}`,
    );
    fill(
      answer,
      h("div", { class: "heading" }, title, action("Save with tables and a report", asJob)),
      found.notes.map((note) => notice("warning", note)),
      validationNotice(found.validation),
      predictionsTable(found),
    );
    answer.hidden = false;
    title.focus();
  }

  const wording = {
    title: "Drop new spectra here",
    hint: `They must cover ${range(...model.range)}.`,
  };
  return [
    heading(
      `Model for ${model.target}`,
      `Saved ${moment(model.created)}`,
      action("Download the model", () => download(`v1/models/${id}`, fileName)),
      deleteButton("models", id, "Delete this model? Files that were downloaded go on working."),
    ),
    h(
      "div",
      { class: "halves" },
      card("Predict", await spectraChooser(wording, predict)),
      card("This model", about(model, dataLink)),
    ),
    answer,
    card(null, folded("Transfer to another instrument", transferForm(id, signal))),
  ];
}

function about(model, dataLink) {
  const { samples, half_width: halfWidth } = model.uncertainty;
  const added = model.transfers.length && halfWidth ? ", with the transfer's added" : "";
  return facts([
    ["Method", modelName(model)],
    ["Classes", listing(model.classes, 20)],
    ["Axis", range(...model.range)],
    ["Variables", `${count(model.variables)} of ${count(model.points)}`],
    [
      "Error",
      `${modelError(model)}, by nested cross-validation on ${counted(samples, "sample")}${added}`,
    ],
    ["95 % interval", halfWidth && `± ${figure(halfWidth)}`],
    ["Data", dataLink(model.provenance.dataset)],
    ["Id", h("code", {}, model.id)],
  ]);
}

function transferForm(model, signal) {
  const sides = ["The model's own instrument", "The new instrument"].map((title) => {
    const side = { files: null, names: h("p", { class: "muted small", role: "status" }) };
    const zone = dropZone({ title }, (files) => {
      side.files = files;
      fill(
        side.names,
        listing(
          files.map(({ name }) => name),
          3,
        ),
      );
    });
    return Object.assign(side, { element: h("div", { class: "stack" }, zone, side.names) });
  });

  async function start() {
    if (sides.some(({ files }) => !files)) throw new Error("Give the spectra of both instruments.");
    const [old, fresh] = await Promise.all(
      sides.map(({ files }) => upload("v1/datasets", files, {}, signal)),
    );
    await submit({ kind: "transfer", model, dataset: fresh.id, source: { dataset: old.id } });
  }

  return [
    h(
      "p",
      { class: "muted" },
      "Measure the same samples on both instruments, under the same ids. The result is a new model.",
    ),
    h(
      "div",
      { class: "fields" },
      sides.map(({ element }) => element),
    ),
    h("div", { class: "actions" }, action("Start the transfer", start, "primary")),
  ];
}
