// Dropping or choosing files, and saying how to read them.

import { schemas } from "../api.js";
import { action, field, fill, folded, h, notice, select } from "../dom.js";
import { counted, listing, prose, titled } from "../format.js";
import { choicesOf } from "../schema.js";
import { withFoldersZipped } from "./zip.js";

// Calls `chosen` with a list of { name, file }.
export function dropZone({ title, hint, many = true }, chosen) {
  const pickers = many
    ? { "Choose files": false, "Choose a folder": true }
    : { "Choose a file": false };
  const buttons = Object.entries(pickers).map(([label, webkitdirectory]) => {
    const input = h("input", { type: "file", hidden: true, multiple: many, webkitdirectory });
    input.addEventListener("change", () => {
      offer(
        [...input.files].map((file) => ({ name: file.name, path: file.webkitRelativePath, file })),
      );
      input.value = "";
    });
    return [input, h("button", { type: "button", onclick: () => input.click() }, label)];
  });
  const status = h("div");
  const zone = h(
    "div",
    { class: "drop", role: "group", "aria-label": title },
    h("strong", {}, title),
    hint && h("span", { class: "muted" }, hint),
    h("div", { class: "actions" }, buttons),
    status,
  );
  zone.addEventListener("dragover", () => zone.classList.add("over"));
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", ({ dataTransfer }) => {
    zone.classList.remove("over");
    const items = [...dataTransfer.items].filter((item) => item.kind === "file");
    offer(Promise.all(items.map(dropped)).then((lists) => lists.flat()));
  });

  async function offer(files) {
    fill(status, h("p", { class: "busy" }, "Gathering the files"));
    try {
      const packed = await withFoldersZipped(
        (await files).filter(({ path }) => !path?.includes("/.")),
      );
      fill(status, packed.length === 0 && notice("error", "There is no file in that."));
      if (packed.length) chosen(packed);
    } catch (error) {
      fill(status, notice("error", error.message));
    }
  }
  return zone;
}

function dropped(item) {
  const entry = item.webkitGetAsEntry();
  const file = item.getAsFile();
  return entry?.isDirectory ? filesIn(entry) : [{ name: file.name, file }];
}

async function filesIn(entry) {
  if (entry.isFile) {
    const file = await new Promise((got, failed) => entry.file(got, failed));
    return [{ name: file.name, path: entry.fullPath.slice(1), file }];
  }
  const reader = entry.createReader();
  const nextBatch = () => new Promise((got, failed) => reader.readEntries(got, failed));
  const entries = [];
  for (let batch; (batch = await nextBatch()).length;) entries.push(...batch);
  return (await Promise.all(entries.map(filesIn))).flat();
}

// A drop zone that hands its files to `read(files, options)` at once. If that fails, the user can
// set options and try again. New files replace those of `earlier`'s that have the same name.
export async function spectraChooser(wording, read, earlier = { files: [], options: {} }) {
  let files = earlier.files;
  let attempts = 0;
  const controls = await optionControls(earlier.options);
  const status = h("div", { "aria-live": "polite" });
  const again = action("Read again", attempt);
  const settings = folded(
    "Reading options",
    h("p", { class: "muted" }, "Most files need none. Each overrides one of the reader's guesses."),
    h(
      "div",
      { class: "fields" },
      controls.map(({ name, control, hint }) => field(titled(name), control, hint)),
    ),
    h("div", { class: "actions" }, again),
  );
  again.hidden = !files.length;

  async function attempt() {
    const own = ++attempts;
    const given = controls.filter(({ control }) => control.value !== "");
    const options = Object.fromEntries(given.map(({ name, control }) => [name, control.value]));
    const names =
      files.length > 3 ? counted(files.length, "file") : listing(files.map((f) => f.name));
    fill(status, h("p", { class: "busy" }, `Reading ${names}`));
    again.hidden = false;
    const error = await read(files, options, () => own === attempts).then(
      () => null,
      (e) => e,
    );
    if (own !== attempts) return;
    fill(status, error && notice("error", error.message));
    for (const { name, control } of controls) {
      control.ariaInvalid = name === error?.field ? "true" : null;
      settings.open ||= name === error?.field;
    }
  }

  const zone = dropZone(wording, (chosen) => {
    const names = new Set(chosen.map(({ name }) => name));
    files = [...earlier.files.filter(({ name }) => !names.has(name)), ...chosen];
    attempt();
  });
  return h("div", { class: "stack" }, zone, status, settings);
}

async function optionControls(values) {
  const all = await schemas();
  const { file, ...properties } = all.SpectraFiles.properties;
  return Object.entries(properties).map(([name, schema]) => {
    const choices = choicesOf(schema, all).map((choice) => [choice, choice]);
    let control = h("input", { type: "text", autocomplete: "off", spellcheck: "false" });
    if (choices.length) control = select([["", "automatic"], ...choices]);
    if (schema.type === "boolean")
      control = select([
        ["", "no"],
        ["true", "yes"],
      ]);
    control.value = values[name] ?? "";
    return { name, control, hint: prose(schema.description) };
  });
}
