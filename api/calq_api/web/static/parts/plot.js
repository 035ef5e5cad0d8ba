// Spectra as lines, redrawn to the width that they are given.

import { fill, h, svg } from "../dom.js";
import { plain } from "../format.js";

const MARGIN = { left: 54, right: 14, top: 10, bottom: 42 };

export function spectraPlot({ axis, samples, spectra }, signal) {
  const holder = h("div", { class: "plot" });
  const values = spectra.flat();
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  const room = 0.04 * (high - low) || 1;

  function draw({ width, height }) {
    const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
    const x = scale(axis[0], axis.at(-1), MARGIN.left, right);
    const y = scale(low - room, high + room, bottom, MARGIN.top);
    const line = (spectrum) =>
      `M${spectrum.map((value, i) => `${x(axis[i])},${y(value)}`).join("L")}`;
    const label = `${spectra.length} spectra from ${plain(axis[0])} to ${plain(axis.at(-1))}`;
    const picture = svg(
      "svg",
      { width, height, role: "img", "aria-label": label },
      ticks(low - room, high + room, 5).map((tick) => [
        svg("line", { x1: MARGIN.left, x2: right, y1: y(tick), y2: y(tick) }),
        svg("text", { x: MARGIN.left - 8, y: y(tick) + 4, "text-anchor": "end" }, plain(tick)),
      ]),
      ticks(axis[0], axis.at(-1), width / 100).map((tick) => [
        svg("line", { x1: x(tick), x2: x(tick), y1: MARGIN.top, y2: bottom }),
        svg("text", { x: x(tick), y: bottom + 17, "text-anchor": "middle" }, plain(tick)),
      ]),
      svg(
        "text",
        { x: (MARGIN.left + right) / 2, y: height - 5, "text-anchor": "middle" },
        "Wavelength or wavenumber",
      ),
      spectra.map((spectrum, row) =>
        svg("path", { d: line(spectrum) }, svg("title", {}, samples[row])),
      ),
    );
    fill(holder, picture);
  }

  const sizes = new ResizeObserver(([{ contentRect }]) => contentRect.width && draw(contentRect));
  sizes.observe(holder);
  signal.addEventListener("abort", () => sizes.disconnect());
  return holder;
}

const scale = (from, to, start, end) => (value) =>
  Math.round(10 * (start + ((value - from) / (to - from || 1)) * (end - start))) / 10;

// Multiples of 1, 2 or 5 times a power of ten.
function ticks(low, high, wanted) {
  if (!(high > low)) return [low];
  const rough = (high - low) / Math.max(wanted, 3);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => 1.4 * factor * power >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}
