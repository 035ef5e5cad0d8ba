// JSON as a person types it: where each value stands, and where the text goes wrong.
// JSON.parse tells neither.

const TOKEN =
  /\s*("(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*"|[{}[\]:,]|[^\s{}[\]:,"]+|"|$)/y;
const SCALAR = /^(".*"|true|false|null|-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?)$/s;
const DEEPEST = 100;

// Maps each path, such as `models[0].method`, to its line, from 1. An error has `line` too.
export function linesOf(text) {
  const lines = new Map();
  let [end, line, token] = [0, 1, ""];

  function advance() {
    TOKEN.lastIndex = end;
    const found = TOKEN.exec(text);
    token = found[1];
    if (token) line += found[0].split("\n").length - 1;
    end = TOKEN.lastIndex;
  }

  function fail(message) {
    throw Object.assign(new Error(message), { line });
  }

  const expect = (wanted) =>
    fail(`Expected ${wanted}, but found ${token.slice(0, 30) || "the end"}`);

  function value(path, depth) {
    if (depth > DEEPEST) fail("This is nested more deeply than any spec.");
    if (!lines.has(path)) lines.set(path, line);
    if (token === "{") entries("}", () => member(path, depth));
    else if (token === "[") entries("]", (index) => value(`${path}[${index}]`, depth + 1));
    else if (!SCALAR.test(token)) expect("a number, a list, or text in double quotes");
    advance();
  }

  function entries(closing, entry) {
    advance();
    for (let index = 0; token !== closing; index++) {
      if (index > 0) {
        if (token !== ",") expect(`a comma or ${closing}`);
        advance();
      }
      entry(index);
    }
  }

  function member(parent, depth) {
    if (!/^".*"$/s.test(token)) expect("a field's name in double quotes");
    const path = (parent && `${parent}.`) + JSON.parse(token);
    if (lines.has(path)) fail(`${token} is given twice.`);
    lines.set(path, line);
    advance();
    if (token !== ":") expect("a colon");
    advance();
    value(path, depth + 1);
  }

  advance();
  if (token !== "{") expect("{");
  value("", 0);
  if (token) expect("the end");
  return lines;
}

// The line of the field, or else of the nearest value that would hold it.
export function lineOf(lines, path) {
  while (path && !lines.has(path)) path = path.slice(0, Math.max(0, path.search(/[.[][^.[]*$/)));
  return path ? lines.get(path) : null;
}

// A line for each field, and for each entry of a long list.
export function written(spec) {
  const fields = Object.entries(spec).map(([name, value]) => {
    const long = Array.isArray(value) && value.some((each) => typeof each === "object");
    const text = long ? `[\n    ${value.map(inline).join(",\n    ")}\n  ]` : inline(value);
    return `  ${JSON.stringify(name)}: ${text}`;
  });
  return `{\n${fields.join(",\n")}\n}`;
}

function inline(value) {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  return `{${Object.entries(value)
    .map(([k, v]) => `${JSON.stringify(k)}: ${inline(v)}`)
    .join(", ")}}`;
}
