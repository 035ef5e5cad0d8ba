// Numbers, times and names as people read them. Figures keep the decimal point of the reports.

export const count = (number) => number.toLocaleString("en");

export const counted = (number, one, many = `${one}s`) =>
  `${count(number)} ${number === 1 ? one : many}`;

export function figure(value) {
  if (value === null || value === undefined) return "–";
  return Math.abs(value) >= 99.95 ? value.toFixed(0) : value.toPrecision(3);
}

export const fixed = (value, decimals) => value?.toFixed(decimals) ?? "–";
export const plain = (value) => String(Number(value.toPrecision(6)));
export const range = (low, high) => `${plain(low)} to ${plain(high)}`;
export const percent = (share) => (share === null ? "–" : `${(100 * share).toFixed(1)}\u00a0%`);

export function duration(seconds) {
  if (seconds < 90) return `${Math.max(1, Math.round(seconds))} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export const moment = (stamp) =>
  new Date(stamp).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export function listing(names, most = 6, total = names.length) {
  const more = total > most ? ` and ${count(total - most)} more` : "";
  return names.slice(0, most).join(", ") + more;
}

export const titled = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

// The API's descriptions mark names with backticks, and wrap their lines.
export const prose = (text = "") => text.split("\n\n")[0].replaceAll("`", "").replaceAll("\n", " ");

export function datasetName({ files }) {
  return files.length > 2 ? `${files[0]} and other files` : files.join(", ");
}

export function jobName({ kind, targets }) {
  return titled(kind) + (targets.length ? `: ${listing(targets, 4)}` : "");
}

export function modelName(model) {
  const { candidate, role } = model.provenance.transferred_from ?? model.provenance;
  const name = (candidate ?? model.model.method) + (role ? ` (${role})` : "");
  return name + (model.transfers.length ? ", transferred" : "");
}

export const modelError = ({ classes, uncertainty }) =>
  (classes.length ? percent : figure)(uncertainty.error);
