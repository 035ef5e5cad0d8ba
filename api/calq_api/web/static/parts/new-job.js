// Setting up a job, by the form or as a spec. The server checks it while the user works.

import { get, post, schemas, submit } from "../api.js";
import { action, fill, h, notice } from "../dom.js";
import { duration } from "../format.js";
import { jobForm } from "./job-form.js";
import { specEditor } from "./spec-editor.js";

const TYPING_PAUSE = 350;

// With `earlier`, the editor starts open on that spec.
export async function newJob(dataset, earlier, signal) {
  const [all, recipes] = await Promise.all([schemas(), get("v1/recipes", signal)]);
  let formChanged = !earlier;
  const form = jobForm(dataset, recipes.items, all, () => {
    formChanged = true;
    checkSoon();
  });
  const editor = specEditor(all, checkSoon);
  const status = h("div", { class: "grow", role: "status" });
  const views = new Map([
    [form, h("button", { type: "button", onclick: () => open(form) }, "Form")],
    [editor, h("button", { type: "button", onclick: () => open(editor) }, "Edit the spec")],
  ]);
  let [view, timer, checks] = [form, null, 0];

  function open(chosen) {
    if (chosen === editor && formChanged) {
      try {
        editor.set(form.spec());
      } catch (error) {
        return complain(error);
      }
      formChanged = false;
    }
    view = chosen;
    for (const [each, button] of views) {
      each.element.hidden = each !== view;
      button.ariaPressed = String(each === view);
    }
    check();
  }

  function spec() {
    const fields = view.spec();
    if (fields.targets?.length === 0) {
      throw Object.assign(new Error("Choose what to predict."), {
        field: "targets",
        unfinished: true,
      });
    }
    return { ...fields, dataset: dataset.id };
  }

  function complain(error) {
    // In place, a message is seen. Here it is also heard.
    if (view.showError(error))
      fill(
        status,
        h(
          "p",
          { class: "complaint" },
          "Mend the marked setting first.",
          h("span", { class: "unseen" }, error.message),
        ),
      );
    else fill(status, notice("error", error.message));
  }

  function checkSoon() {
    checks++;
    clearTimeout(timer);
    timer = setTimeout(check, TYPING_PAUSE);
  }

  async function check() {
    const own = ++checks;
    try {
      const answer = await post("v1/jobs/validate", spec(), { signal });
      if (own !== checks) return;
      view.showError(null);
      const work = `about ${duration(answer.estimate.seconds)} of work for one core`;
      fill(status, h("p", { class: "muted" }, `Ready: a ${answer.spec.kind} job, ${work}.`));
    } catch (error) {
      if (own !== checks || signal.aborted) return;
      if (!error.unfinished) return complain(error);
      view.showError(null);
      fill(status, h("p", { class: "muted" }, error.message));
    }
  }

  async function start() {
    clearTimeout(timer);
    const own = ++checks;
    try {
      await submit(spec());
    } catch (error) {
      if (own !== checks) return;
      complain(error);
      view.element.querySelector(".complaint")?.scrollIntoView({ block: "center" });
    }
  }

  if (earlier) editor.set(earlier);
  open(earlier ? editor : form);
  return h(
    "section",
    { class: "card" },
    h(
      "div",
      { class: "heading" },
      h("h2", {}, "Set up a job"),
      h("div", { class: "switch" }, [...views.values()]),
    ),
    form.element,
    editor.element,
    h("div", { class: "actions closing" }, action("Start the job", start, "primary"), status),
  );
}
