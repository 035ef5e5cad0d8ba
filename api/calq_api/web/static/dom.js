// Building blocks. Strings only ever become text nodes, so users' text is never markup.

export function h(tag, attributes = {}, ...children) {
  return dressed(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return dressed(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function dressed(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isShown(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

const isShown = (value) => value !== null && value !== undefined && value !== false;

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isShown));
  return element;
}

let ids = 0;
export const newId = () => `id-${++ids}`;

export function heading(title, subtitle = null, ...actions) {
  return h(
    "header",
    { class: "heading" },
    h("div", {}, h("h1", {}, title), subtitle && h("p", { class: "muted" }, subtitle)),
    h("div", { class: "actions" }, actions),
  );
}

export const card = (title, ...content) =>
  h("section", { class: "card" }, title && h("h2", {}, title), content);

export const folded = (title, ...content) =>
  h("details", {}, h("summary", {}, title), h("div", { class: "stack" }, content));

export const notice = (kind, ...words) =>
  h("p", { class: `notice ${kind}`, role: kind === "error" ? "alert" : null }, words);

export const badge = (kind, words) => h("span", { class: `badge ${kind}` }, words);

export function facts(pairs) {
  const known = pairs.filter(([, value]) => isShown(value) && value !== "");
  return h(
    "dl",
    {},
    known.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
  );
}

// Columns are { title, cell(item), number?, minor? }. A narrow screen hides the minor ones.
export function table(label, columns, items) {
  const head = columns.map((c) => h("th", { scope: "col", class: classOf(c) }, c.title));
  const body = h(
    "tbody",
    {},
    items.map((item) => row(columns, item)),
  );
  return h(
    "div",
    { class: "scroll", role: "region", "aria-label": label },
    h("table", {}, h("thead", {}, h("tr", {}, head)), body),
  );
}

export const row = (columns, item) =>
  h(
    "tr",
    {},
    columns.map((column) => h("td", { class: classOf(column) }, column.cell(item))),
  );

const classOf = ({ number, minor }) => `${number ? "number" : ""} ${minor ? "minor" : ""}`.trim();

export function field(label, control, hint = null) {
  control.id ||= newId();
  const hintId = hint && newId();
  if (hint) control.setAttribute("aria-describedby", hintId);
  return h(
    "div",
    { class: "field" },
    h("label", { for: control.id }, label),
    control,
    hint && h("small", { id: hintId }, hint),
  );
}

// Options are [value, label].
export const options = (pairs) => pairs.map(([value, label]) => h("option", { value }, label));
export const select = (pairs, attributes = {}) => h("select", attributes, options(pairs));

// A button whose work takes time and may fail. It keeps the focus meanwhile, as a disabled one would not.
export function action(label, work, kind = "") {
  let complaint = null;
  const button = h("button", { type: "button", class: kind, onclick }, label);
  async function onclick() {
    if (button.ariaBusy) return;
    complaint?.remove();
    button.ariaBusy = "true";
    try {
      await work();
    } catch (error) {
      complaint = notice("error", error.message);
      (button.closest(".heading, .actions, .scroll") ?? button).after(complaint);
    } finally {
      button.ariaBusy = null;
    }
  }
  return button;
}
