// A job's report. It is fetched with the token, and shown in a frame that can run no script.

import { download, get, getText } from "../api.js";
import { action, fill, h, heading, notice } from "../dom.js";
import { jobName } from "../format.js";

export async function reportPage(signal, id) {
  const job = await get(`v1/jobs/${id}`, signal);
  const path = `v1/jobs/${id}/artifacts/report.html`;
  const status = h("div", { role: "status" }, h("p", { class: "busy" }, "Drawing the report"));
  const frame = h("iframe", {
    class: "report",
    title: "Report",
    hidden: true,
    src: "web/frame.html",
    sandbox: "allow-same-origin allow-modals allow-downloads",
  });
  const loaded = new Promise((resolve) => frame.addEventListener("load", resolve, { once: true }));
  const print = h("button", { hidden: true, onclick: () => frame.contentWindow.print() }, "Print");

  function show([report]) {
    const root = frame.contentDocument.documentElement;
    root.innerHTML = report;
    status.remove();
    frame.hidden = print.hidden = false;
    const sizes = new ResizeObserver(() =>
      requestAnimationFrame(() => (frame.height = Math.ceil(root.getBoundingClientRect().height))),
    );
    sizes.observe(root);
    signal.addEventListener("abort", () => sizes.disconnect());
  }

  Promise.all([getText(path, signal), loaded]).then(show, (error) =>
    fill(status, notice("error", error.message)),
  );
  const save = action("Download", () => download(path, "report.html"), "primary");
  return [
    heading("Report", h("a", { href: `#/jobs/${id}` }, jobName(job)), print, save),
    status,
    frame,
  ];
}
