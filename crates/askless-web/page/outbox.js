// Answers on their way to the server. They go in order, and outlast a reload or a restart of the server;
// sending one twice does no harm.

import { Problem, pause, post, token } from "./api.js";
import { changed, kept, state } from "./state.js";

const RETRY = 700;

const store = kept(`outbox.${token}`, "sessionStorage");

/** @type {{ labeller: string, answers: Answer[] }[]} */
const waiting = JSON.parse(store.get() || "[]");
let sending = Promise.resolve();

export const outbox = {
  /** Why the first answer has not been saved, if an attempt has failed. */
  trouble: "",
  /** How many answers are not saved yet. */
  size: () => waiting.flatMap((each) => each.answers).length,
  /** @param {string} id */
  holds: (id) => waiting.some((each) => each.answers.some((answer) => answer.id === id)),
  /** Called once the server has taken some answers, or has refused them for good. */
  ondone: (/** @type {Answer[]} */ _answers, /** @type {Problem | null} */ _refusal) => {},
  /** Resolves when all that has been sent is done with. */
  emptied: () => sending,

  /** Sends these answers, after any that a reload left. */
  send(/** @type {Answer[]} */ answers = []) {
    if (answers.length) waiting.push({ labeller: state.labeller, answers });
    store.set(JSON.stringify(waiting));
    sending = sending.then(flush);
  },
};

async function flush() {
  for (let first = waiting[0]; first; first = waiting[0]) {
    const problem = await post("answers", first).then(
      () => null,
      (error) => (error instanceof Problem ? error : new Problem(0, String(error))),
    );
    outbox.trouble = problem?.passing ? problem.message : "";
    if (!outbox.trouble) {
      waiting.shift();
      store.set(JSON.stringify(waiting));
      outbox.ondone(first.answers, problem);
    }
    changed();
    if (outbox.trouble) await pause(RETRY);
  }
}

addEventListener("beforeunload", (event) => {
  if (outbox.trouble) event.preventDefault();
});
