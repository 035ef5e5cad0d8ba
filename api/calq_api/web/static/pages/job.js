// One job: its progress while it runs, then its result.

import { download, get, pause, post } from "../api.js";
import { action, badge, card, facts, fill, folded, h, heading, notice } from "../dom.js";
import { duration, jobName, moment, titled } from "../format.js";
import { dataLinks } from "../parts/data-links.js";
import { deleteButton } from "../parts/deleting.js";
import { targetResult } from "../parts/results.js";
import { isUnfinished } from "./lists.js";

export async function jobPage(signal, id) {
  const [job, dataLink] = await Promise.all([get(`v1/jobs/${id}`, signal), dataLinks(signal)]);
  const top = heading(jobName(job), `Submitted ${moment(job.submitted)} by ${job.submitted_by}`);
  const actions = top.querySelector(".actions");
  const announcer = h("p", { class: "unseen", role: "status" });
  const body = h("div", { class: "page" });

  async function showEnd(ended) {
    const hadFocus = actions.contains(document.activeElement);
    const found = ended.state === "succeeded" ? await outcome(ended, signal) : noOutcome(ended);
    fill(body, found, card("This job", about(ended, dataLink)));
    fill(
      actions,
      ended.state === "succeeded" &&
        h("a", { class: "button primary", href: `#/jobs/${id}/report` }, "Open the report"),
      deleteButton(
        "jobs",
        id,
        "Delete this job with its result and report? Its data and models stay.",
      ),
    );
    if (hadFocus) top.querySelector("h1").focus();
  }

  async function followToEnd() {
    const progress = progressCard();
    fill(body, progress.element, card("This job", about(job, dataLink)));
    fill(
      actions,
      action("Cancel the job", () => post(`v1/jobs/${id}/cancel`), "danger"),
    );
    const ended = await follow(job, progress.show, signal);
    await showEnd(ended);
    fill(announcer, `The job has ended: ${ended.state}.`);
  }

  if (isUnfinished(job)) followToEnd().catch((error) => fill(body, notice("error", error.message)));
  else await showEnd(job);
  return [top, announcer, body];
}

// Goes on through a restart of the server.
async function follow(job, show, signal) {
  let trouble = null;
  while (isUnfinished(job)) {
    show(job, trouble);
    try {
      job = await get(`v1/jobs/${job.id}?wait=1`, signal);
      trouble = null;
    } catch (error) {
      if (!error.passing) throw error;
      show(job, (trouble = error));
      await pause(2);
    }
  }
  return job;
}

function progressCard() {
  const [stage, left, warning] = [h("strong"), h("span", { class: "muted" }), h("div")];
  const bar = h("progress", { max: 1, "aria-label": "Progress" });

  function show({ state, progress, delayed }, trouble) {
    const { fraction, seconds_left: seconds } = progress;
    const running = state === "running";
    const estimate =
      seconds === null ? "estimating the time left" : `about ${duration(seconds)} left`;
    fill(stage, running ? titled(progress.stage || "starting") : "Waiting for a worker");
    fill(left, running && `${Math.floor(100 * fraction)} % · ${estimate}`);
    fill(
      warning,
      trouble
        ? notice("warning", `${trouble.message} Still trying.`)
        : delayed && notice("warning", delayed),
    );
    bar.value = fraction;
  }

  const reassurance = h("p", { class: "muted small" }, "The job goes on if you close this page.");
  return {
    element: card(null, h("div", { class: "heading" }, stage, left), bar, warning, reassurance),
    show,
  };
}

function noOutcome({ state, error, dataset }) {
  return card(
    null,
    state === "failed"
      ? notice("error", `The job failed. ${error}`)
      : notice("info", "The job was cancelled."),
    h("p", {}, h("a", { href: `#/datasets/${dataset}` }, "Set up another job on the same data")),
  );
}

async function outcome({ id }, signal) {
  const [result, artifacts] = await Promise.all([
    get(`v1/jobs/${id}/result`, signal),
    get(`v1/jobs/${id}/artifacts`, signal),
  ]);
  const names = artifacts.items.map(({ name }) => name);
  const saver = (name, path = `artifacts/${encodeURIComponent(name)}`) =>
    action(name, () => download(`v1/jobs/${id}/${path}`, name), "file");
  const savers = (ending) => names.filter((name) => ending.test(name)).map((name) => saver(name));
  const plots = savers(/\.(svg|png)$/);
  return [
    Object.entries(result.targets).map(([name, target]) => targetResult(name, target, result.spec)),
    card(
      "Downloads",
      h(
        "div",
        { class: "actions" },
        savers(/\.(html|xlsx)$/),
        savers(/\.csv$/),
        saver("result.json", "result"),
      ),
      plots.length > 0 && folded("Plots, as SVG and PNG", h("div", { class: "actions" }, plots)),
    ),
  ];
}

function about({ id, state, recipe, dataset, submitted, ended }, dataLink) {
  const data = dataLink(dataset);
  return [
    facts([
      [
        "State",
        ended && [
          badge(state, state),
          ` after ${duration((new Date(ended) - new Date(submitted)) / 1000)}`,
        ],
      ],
      ["Recipe", recipe],
      ["Data", data],
      ["Id", h("code", {}, id)],
    ]),
    state === "succeeded" &&
      data.hash &&
      h("p", {}, h("a", { href: `${data.hash}/like/${id}` }, "Change the spec and run it again")),
  ];
}
