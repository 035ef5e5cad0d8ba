// The whole spec as JSON, with its errors on their lines and every method at hand.

import { action, facts, field, fill, folded, h, newId, options } from "../dom.js";
import { prose, titled } from "../format.js";
import { methodsOf } from "../schema.js";
import { lineOf, linesOf, written } from "./json-text.js";

const METHOD_FIELDS = ["preprocessing", "selection", "models", "split", "cv"];

export function specEditor(all, changed) {
  const complaint = h("p", { id: newId(), class: "complaint" });
  const text = h("textarea", {
    "aria-label": "The spec, as JSON",
    "aria-describedby": complaint.id,
    spellcheck: "false",
    autocapitalize: "off",
  });
  // The same lines lie behind the text area: they number it, size it and mark the faulty one.
  const backdrop = h("div", { class: "backdrop", "aria-hidden": "true" });

  function showError(error) {
    const faulty = error && (error.line ?? lineOf(linesOf(text.value), error.field));
    const lines = text.value.split("\n");
    fill(
      backdrop,
      lines.map((line, i) => h("div", { class: i + 1 === faulty && "faulty" }, line)),
    );
    fill(complaint, faulty ? `Line ${faulty}: ` : null, error?.message);
    text.ariaInvalid = error ? "true" : null;
    return Boolean(error);
  }

  function spec() {
    linesOf(text.value);
    return JSON.parse(text.value);
  }

  function set(fields) {
    text.value = written(fields);
    showError(null);
  }

  function add(name, method) {
    const fields = spec();
    const entry = name === "preprocessing" ? [method] : method;
    const listed = !("discriminator" in all.JobSpec.properties[name]);
    set({ ...fields, [name]: listed ? [...[fields[name] ?? []].flat(), entry] : entry });
    changed();
  }

  text.addEventListener("input", () => {
    showError(null);
    changed();
  });
  const element = h(
    "div",
    { class: "halves" },
    h("div", {}, h("div", { class: "editor" }, backdrop, text), complaint),
    h("div", { class: "stack" }, methodPicker(all, add), fieldReference(all)),
  );
  return { element, spec, set, showError };
}

function methodPicker(all, add) {
  const methods = new Map();
  const groups = METHOD_FIELDS.map((name) => {
    const own = methodsOf(all.JobSpec.properties[name], all);
    for (const method of own) methods.set(`${name} ${method.name}`, [name, method]);
    return h("optgroup", { label: name }, options(own.map((m) => [`${name} ${m.name}`, m.name])));
  });
  const picker = h("select", { onchange: describe }, groups);
  const about = h("div", { class: "stack small" });

  function describe() {
    const [, { description, parameters }] = methods.get(picker.value);
    const pairs = Object.entries(parameters).map(([name, schema]) => {
      const fallback =
        (schema.default ?? null) === null ? "" : ` Default: ${JSON.stringify(schema.default)}.`;
      return [h("code", {}, name), prose(schema.description) + fallback];
    });
    fill(about, h("p", {}, prose(description)), pairs.length > 0 && facts(pairs));
  }

  function addChosen() {
    const [name, { name: method, required, parameters }] = methods.get(picker.value);
    const entry = { method };
    for (const [parameter, schema] of Object.entries(parameters)) {
      if (required.includes(parameter)) entry[parameter] = "";
      else if ((schema.default ?? null) !== null) entry[parameter] = schema.default;
    }
    add(name, entry);
  }

  describe();
  const adding = h("div", { class: "actions" }, action("Add to the spec", addChosen));
  return [field(titled("methods"), picker), about, adding];
}

function fieldReference(all) {
  const { dataset, ...properties } = all.JobSpec.properties;
  const pairs = Object.entries(properties).map(([name, s]) => [
    h("code", {}, name),
    prose(s.description),
  ]);
  return folded(
    "Every field of a spec",
    h("div", { class: "small" }, facts(pairs)),
    h(
      "p",
      { class: "small" },
      "Any parameter of a step, selector or model may be ",
      h("code", {}, '{"sweep": [7, 15]}'),
      ".",
    ),
  );
}
