// The questions that this labeller holds. The next is already here when a key is pressed, so showing it
// waits for nothing; the answer is saved, and the hand refilled, behind it.

import { Problem, post } from "./api.js";
import { outbox } from "./outbox.js";
import { attempt, toast } from "./parts/messages.js";
import { changed, state } from "./state.js";

/** Rows answered here that a reply already on its way may still list, each with the number of that request. */
const gone = /** @type {Map<string, number>} */ (new Map());
let requests = 0;
let taking = /** @type {AbortController | null} */ (null);
let isStale = false;

export const hand = {
  cards: /** @type {Card[]} */ ([]),
  /** What the server last said. */
  last: /** @type {Hand | null} */ (null),
  /** How many to hold, if not the server's default. */
  size: /** @type {number | undefined} */ (undefined),
  /** The rows on the screen. They are never swapped under the labeller's fingers. */
  shown: /** @type {string[]} */ ([]),
  /** An undo is on its way, and what is shown is about to change. */
  isBusy: false,
};

/** Asks for questions until the hand is full, or the server has no more for now. */
export async function refill() {
  isStale = true;
  if (taking) return;
  const own = new AbortController();
  taking = own;
  try {
    while (isStale || hand.last?.choosing) {
      const [request, wait] = [++requests, !isStale];
      isStale = false;
      const body = { labeller: state.labeller, count: hand.size, wait };
      receive(await post("questions", body, own.signal), request);
    }
  } catch (error) {
    if (error instanceof Problem && !error.passing) toast(error.message, "error");
  } finally {
    if (taking === own) taking = null;
  }
}

/**
 * @param {Hand} reply
 * @param {number} request
 */
function receive(reply, request) {
  for (const [id, last] of gone) if (last < request) gone.delete(id);
  const kept = hand.cards.filter(({ id }) => hand.shown.includes(id));
  const isNew = (/** @type {Card} */ { id }) =>
    !gone.has(id) && !outbox.holds(id) && !hand.shown.includes(id);
  hand.cards = [...kept, ...reply.cards.filter(isNew)];
  hand.last = reply;
  changed();
}

/** Forgets the questions, and any that are on their way. The server gives them again. */
export function drop() {
  taking?.abort();
  taking = null;
  gone.clear();
  Object.assign(hand, { cards: [], shown: [], last: null });
}

/** @param {Answer[]} answers */
export function answer(answers) {
  const isOpen = (/** @type {string} */ id) => answers.every((answer) => answer.id !== id);
  hand.cards = hand.cards.filter(({ id }) => isOpen(id));
  hand.shown = hand.shown.filter(isOpen);
  if (hand.last) hand.last.choosing = true;
  outbox.send(answers);
  changed();
}

outbox.ondone = (answers, refusal) => {
  if (refusal) toast(`That answer was not recorded: ${refusal.message}`, "error");
  for (const { id } of answers) gone.set(id, requests);
  refill();
};

let undoing = Promise.resolve(/** @type {string[] | undefined} */ (undefined));

/** Takes back the labeller's last answers, and gives their ids unless that failed. */
export function undo() {
  const work = async () => {
    if (outbox.trouble) throw new Problem(0, "Undo has to wait until your answers are saved.");
    await outbox.emptied();
    const { ids } = await post("undo", { labeller: state.labeller });
    drop();
    const body = { labeller: state.labeller, count: hand.size, wait: false };
    receive(await post("questions", body), ++requests);
    return /** @type {string[]} */ (ids);
  };
  undoing = undoing.then(async () => {
    hand.isBusy = true;
    const ids = await attempt(work);
    hand.isBusy = false;
    changed();
    return ids;
  });
  return undoing;
}
