// The choices that most jobs need. Recipes and methods come from the server.

import { field, fill, folded, h, select } from "../dom.js";
import { listing, plain, prose, range, titled } from "../format.js";
import { choicesOf, methodsOf } from "../schema.js";

const MOST_VALUES = 12; // A column with more is no mark of a test set or a subset.

export function jobForm(dataset, recipes, all, changed) {
  const properties = all.JobSpec.properties;
  const about = (name) => prose(properties[name].description);
  const { columns, axis } = dataset;
  const along = (share) => plain(axis[Math.floor(share * (axis.length - 1))]);

  const targets = columns.map((column) =>
    choice("checkbox", "targets", column.name, column.name, valuesOf(column)),
  );
  const methods = recipes.map(({ name, description }) =>
    choice("radio", "recipe", name, name, prose(description)),
  );
  methods[0].control.checked = true;

  const budget = select(choicesOf(properties.budget, all).map((name) => [name, name]));
  budget.value = recipes.find((recipe) => recipe.numeric?.budget)?.numeric.budget;
  const factor = select([["", "Choose a column"], ...columns.map(({ name }) => [name, name])]);
  const marks = columns
    .filter(({ classes }) => classes?.length > 1 && classes.length <= MOST_VALUES)
    .flatMap(({ name, classes }) => classes.map((value) => [name, value]));
  const rules = methodsOf(properties.split, all).filter(({ name }) => name !== "column");
  const split = select([
    ["", "As the recipe does"],
    ...rules.map(({ name }) => [JSON.stringify({ method: name }), titled(name)]),
    ...marks.map(([column, value]) => [
      JSON.stringify({ method: "column", column, test: [value] }),
      `Rows where ${column} is ${value}`,
    ]),
  ]);
  const where = select([
    ["", "All"],
    ...marks.map(([column, value]) => [
      JSON.stringify({ [column]: [value] }),
      `Where ${column} is ${value}`,
    ]),
  ]);
  const kind = select([
    ["", "Quantities"],
    ["classification", "Codes of classes"],
  ]);
  const region = h("input", { type: "text", autocomplete: "off" });
  const exclude = h("input", { type: "text", autocomplete: "off" });
  const seed = h("input", { type: "text", inputmode: "numeric", placeholder: "0" });

  // By the field of the spec that each one sets.
  const parts = {
    targets: group("What to predict", "targets", targets),
    recipe: group("Recipe", "recipes", methods),
    budget: field(
      "Search budget",
      budget,
      "A larger budget tries more candidates, and takes longer.",
    ),
    factor: field(
      "External factor",
      factor,
      "The column of temperatures, instruments or the like.",
    ),
    split: field("Test set", split, "Test samples have no part in choosing the model."),
    where: field("Rows to use", where),
    region: field(
      "Region",
      region,
      `One range or more, as in ${along(0)}-${along(0.25)}, ${along(0.5)}-${along(1)}.`,
    ),
    exclude: field("Samples to leave out", exclude, "Their ids, separated by commas."),
    kind: field("Numbers in the target are", kind),
    seed: field("Seed", seed, about("seed")),
  };
  const more = folded(
    "More settings",
    h("div", { class: "fields" }, parts.where, parts.region, parts.exclude, parts.kind, parts.seed),
  );
  const complaint = h("p", { class: "complaint" });

  const chosen = (choices) =>
    choices.filter(({ control }) => control.checked).map(({ control }) => control.value);
  const recipe = () => recipes.find(({ name }) => name === chosen(methods)[0]);

  function showWhatApplies() {
    const ofClasses =
      kind.value || columns.some((c) => c.kind === "class" && chosen(targets).includes(c.name));
    recipes.forEach(
      (each, i) => (methods[i].control.disabled = !each[ofClasses ? "classes" : "numeric"]),
    );
    if (methods.some(({ control }) => control.checked && control.disabled))
      methods[0].control.checked = true;
    parts.budget.hidden = !recipe().numeric?.budget;
    parts.factor.hidden = recipe().numeric?.kind !== "robustness";
  }

  function spec() {
    const fields = {
      targets: chosen(targets),
      recipe: recipe().name,
      kind: kind.value,
      budget: parts.budget.hidden ? "" : budget.value,
      factor: parts.factor.hidden ? "" : factor.value,
      split: split.value && JSON.parse(split.value),
      where: where.value && JSON.parse(where.value),
      region: region.value.trim() && entries(region).map(ends),
      exclude: exclude.value.trim() && entries(exclude),
      seed: /^\d{1,15}$/.test(seed.value.trim()) ? Number(seed.value) : seed.value.trim(),
    };
    return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== ""));
  }

  // Whether the error has a place in the form.
  function showError(error) {
    const part = parts[error?.field?.match(/^\w*/)[0]];
    for (const each of Object.values(parts)) {
      const control = each.querySelector("select, input[type=text]");
      if (control) control.ariaInvalid = each === part ? "true" : null;
    }
    complaint.remove();
    if (!part || part.hidden) return false;
    part.append(fill(complaint, error.message));
    more.open ||= more.contains(part);
    return true;
  }

  const usual = h("div", { class: "fields" }, parts.budget, parts.factor, parts.split);
  const element = h("div", { class: "stack roomy" }, parts.targets, parts.recipe, usual, more);
  element.addEventListener("input", () => {
    showWhatApplies();
    changed();
  });
  showWhatApplies();
  return { element, spec, showError };
}

export function valuesOf({ kind, min, max, classes, class_count: total }) {
  if (kind === "class") return listing(classes, 4, total ?? classes.length);
  return min === null ? "no values" : range(min, max);
}

function choice(type, name, value, title, detail) {
  const control = h("input", { type, name, value });
  const words = h("span", {}, h("strong", {}, title), " ", h("small", {}, detail));
  return { control, label: h("label", { class: "choice" }, control, words) };
}

const group = (legend, kind, choices) =>
  h(
    "fieldset",
    {},
    h("legend", {}, legend),
    h(
      "div",
      { class: `choices ${kind}` },
      choices.map((c) => c.label),
    ),
  );

const entries = (input) =>
  input.value
    .split(",")
    .map((each) => each.trim())
    .filter(Boolean);

function ends(entry) {
  const found = entry.match(/^(-?\d+\.?\d*)\s*(?:[-–:]|to)\s*(-?\d+\.?\d*)$/);
  if (found)
    return found
      .slice(1)
      .map(Number)
      .sort((a, b) => a - b);
  throw Object.assign(new Error(`"${entry}" is not a range such as 1100-1400.`), {
    field: "region",
  });
}
