// What a job found for one target: the verdict, then the figures behind it.

import { badge, h, notice, table } from "../dom.js";
import { count, counted, figure, fixed, percent } from "../format.js";
import { predictionsTable } from "./predictions.js";

const LEADERS = 6;
const PLAIN = { pls: "plain PLS", pls_da: "plain PLS-DA" };

export function targetResult(name, target, spec) {
  const best = target.designs ? bestDesign(target) : target.best;
  const useless = target.predictive === false;
  const { acceptance } = target;
  return h(
    "section",
    { class: "card" },
    h(
      "div",
      { class: "heading" },
      h(
        "h2",
        {},
        name,
        " ",
        acceptance && (acceptance.passed ? badge("succeeded", "passes") : badge("failed", "fails")),
      ),
      best?.model_id &&
        !useless &&
        h(
          "a",
          { class: "button", href: `#/models/${best.model_id}` },
          "Predict with the best model",
        ),
    ),
    h(
      "p",
      { class: useless || target.fails_on_test ? "verdict useless" : "verdict" },
      target.verdict.replaceAll(" %", "\u00a0%"),
    ),
    FIGURES[spec.kind](target, spec),
    target.notes.map((note) => notice("warning", withCode(note))),
  );
}

// A note marks the spec's fields with backticks.
const withCode = (note) =>
  note.split(/`([a-z_]+)`/).map((part, i) => (i % 2 ? h("code", {}, part) : part));
const bestDesign = ({ designs, best }) => designs.find((each) => each.model_id === best.model_id);
const numbers = (title, value, minor = false) => ({ title, number: true, minor, cell: value });
const remark = (...words) => words.some(Boolean) && h("p", { class: "muted small" }, words);
const linked = (words, id) =>
  id ? h("a", { class: "subtle", href: `#/models/${id}` }, words) : words;

function candidates(target, { repeats }) {
  const { best, baseline } = target;
  const others = target.candidates.filter(
    ({ name }) => name !== best.name && name !== baseline.name,
  );
  const shown = [best, ...(baseline.name === best.name ? [] : [baseline]), ...others].slice(
    0,
    LEADERS,
  );
  if (repeats > 1 && target.candidates.length > 1)
    shown.unshift({ ...target.search, name: "Each split's own winner: the verdict's figure" });
  const name = (each) => [
    each.name === best.name && [badge("succeeded", "best"), " "],
    each.name === baseline.name && [
      badge("queued", PLAIN[baseline.model.method] ?? "baseline"),
      " ",
    ],
    linked(each.name, each.model_id),
  ];
  const figures = target.classes
    ? [
        numbers("Nested CV error", (each) => percent(each.error_nested)),
        numbers("Test error", (each) => percent(each.error_test)),
      ]
    : [
        numbers("Nested RMSECV", (each) => figure(each.rmsecv_nested), best.rmsep !== null),
        numbers("RMSEP", (each) => figure(each.rmsep)),
        numbers("Test R²", (each) => fixed(each.r2p, 4), true),
        numbers("RPD", (each) => fixed(each.rpd, 1), true),
      ];
  const columns = [
    { title: "Candidate", cell: name },
    numbers("Variables", (each) => (each.variables ? count(each.variables.length) : "–"), true),
    numbers("Components", (each) => each.components ?? "–", true),
    ...figures,
  ];
  const choice =
    "Nested cross-validation of the calibration samples chose the best; test samples had no say.";
  return [
    table("The leading candidates", columns, shown),
    remark(
      target.candidates.length > 1 && `${counted(target.search.tried, "candidate")} tried. ${choice} `,
      repeats > 1 && `Figures are means over ${count(repeats)} splits.`,
    ),
  ];
}

function selectors(target) {
  const columns = [
    { title: "Selector", cell: (each) => each.name },
    numbers("Variables kept", (each) => count(each.variables.length)),
    numbers("Own RMSECV", (each) => figure(each.rmsecv)),
  ];
  return table("The selectors", columns, target.candidates.slice(0, LEADERS));
}

function designs(target) {
  const best = bestDesign(target);
  const name = (design) => [
    design === best && [badge("succeeded", "best"), " "],
    linked(
      design.levels.join(", ") + (design.correction === "epo" ? " with EPO" : ""),
      design.model_id,
    ),
  ];
  const columns = [
    { title: `Calibrated at ${target.factor}`, cell: name },
    ...target.levels.map((level) =>
      numbers(`At ${level}`, (design) => figure(design.rmsep[level]), true),
    ),
    numbers("Worst RMSEP", (design) => figure(design.worst)),
  ];
  return [
    table("RMSEP of each design at each level", columns, target.designs),
    remark(
      "RMSEP on unseen samples. The best design has the most levels, then the lowest nested RMSECV: test samples had no say.",
    ),
  ];
}

function transfers(target) {
  const columns = [
    {
      title: "Method",
      cell: ({ name }) => [name === target.best.name && [badge("succeeded", "chosen"), " "], name],
    },
    numbers("Difference on held-out pairs", (each) => figure(each.error)),
  ];
  const shown = target.candidates.slice(0, LEADERS);
  if (target.error_before !== null) shown.push({ name: "No transfer", error: target.error_before });
  return table("The methods of transfer", columns, shown);
}

const FIGURES = {
  calibration: candidates,
  classification: candidates,
  selection: selectors,
  robustness: designs,
  prediction: predictionsTable,
  transfer: transfers,
};
