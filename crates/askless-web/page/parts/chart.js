// The demonstration's learning curve, beside that of random picks.

import { svg } from "../dom.js";
import { percent } from "../wording.js";

const [WIDTH, HEIGHT] = [320, 200];
const [LEFT, RIGHT, TOP, BOTTOM] = [40, 310, 10, 164];
/** Guessing gets half right, so the scale starts there. */
const FLOOR = 0.5;

/** @param {Score} score */
export function chart({ points, random }) {
  const last = points.at(-1);
  const step = 4 * Math.ceil(Math.max(last?.answers ?? 0, 12) / 16);
  const end = step * Math.ceil(Math.max(last?.answers ?? 0, 12) / step);
  const x = (/** @type {number} */ answers) => LEFT + ((RIGHT - LEFT) * answers) / end;
  const y = (/** @type {number} */ share) =>
    BOTTOM - ((BOTTOM - TOP) * (Math.max(share, FLOOR) - FLOOR)) / (1 - FLOOR);

  const curve = (/** @type {string} */ series, /** @type {Point[]} */ along) => {
    const places = along.map(({ answers, accuracy }) => [x(answers), y(accuracy)]);
    const [cx, cy] = places.at(-1) ?? [];
    return svg(
      "g",
      { class: series },
      svg("polyline", { points: places.join(" ") }),
      cx !== undefined && svg("circle", { cx, cy, r: 3.5 }),
    );
  };
  const levels = [0.5, 0.6, 0.7, 0.8, 0.9, 1].map((share) => [
    svg("line", { x1: LEFT, x2: RIGHT, y1: y(share), y2: y(share) }),
    svg("text", { x: LEFT - 7, y: y(share) + 4, "text-anchor": "end" }, percent(share)),
  ]);
  const ticks = Array.from({ length: end / step + 1 }, (_, at) =>
    svg("text", { x: x(at * step), y: BOTTOM + 16, "text-anchor": "middle" }, at * step),
  );
  return svg(
    "svg",
    {
      class: "chart",
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      role: "img",
      "aria-label": "Accuracy after each answer, for askless and for random picks",
    },
    levels,
    ticks,
    svg("text", { x: (LEFT + RIGHT) / 2, y: HEIGHT - 4, "text-anchor": "middle" }, "answers"),
    curve("random", random.slice(0, last?.answers ?? 0)),
    curve("accuracy", points),
  );
}
