// A sheet of pictures. An answer goes to those that are selected, or else to the first that has none.

import { fill, h } from "../dom.js";
import { hand } from "../hand.js";
import { chip, pictures } from "./row.js";

export const SHEET = 12;

export function sheet() {
  const grid = h("div", { class: "sheet", role: "group", "aria-label": "Pictures" });
  const tiles = /** @type {Map<string, HTMLButtonElement>} */ (new Map());
  const selected = () => hand.shown.filter((id) => tiles.get(id)?.ariaPressed === "true");
  const chosen = () => (selected().length ? selected() : hand.shown.slice(0, 1));

  const point = () => {
    for (const [id, tile] of tiles) tile.classList.toggle("next", !selected().length && id === hand.shown[0]);
  };

  /** @param {Card} card */
  function add(card) {
    const onclick = () => {
      tile.ariaPressed = String(tile.ariaPressed !== "true");
      point();
    };
    const tile = h(
      "button",
      { type: "button", class: "tile", "aria-pressed": "false", onclick },
      pictures(card),
    );
    tiles.set(card.id, tile);
    hand.shown.push(card.id);
    grid.append(tile);
  }

  const hint = "Press a class for the outlined picture, or select several first.";
  return {
    element: h("div", { class: "question" }, h("header", {}, h("span", {}, hint)), grid),
    chosen,

    /** Fills the sheet. Answered pictures keep their places until all are, so that nothing moves. */
    show() {
      if (!hand.shown.length) {
        tiles.clear();
        fill(grid);
      }
      for (const card of hand.cards) if (tiles.size < SHEET && !tiles.has(card.id)) add(card);
      point();
    },

    /**
     * @param {string[]} ids
     * @param {Verdict} answer
     */
    mark(ids, answer) {
      for (const tile of ids.flatMap((id) => tiles.get(id) ?? [])) {
        Object.assign(tile, { disabled: true, ariaPressed: "false" }).append(chip(answer));
      }
    },
  };
}
