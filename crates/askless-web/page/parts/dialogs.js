// Dialogs: the frame, and those that ask for a line of text.

import { Problem, post } from "../api.js";
import { button, fill, h, icon } from "../dom.js";
import { look, state } from "../state.js";
import { sentence } from "../wording.js";

/**
 * Opens a dialog. The signal is raised when it closes.
 * @param {string} title
 * @param {(dialog: HTMLDialogElement, signal: AbortSignal) => Child} content
 * @returns {Promise<void>} Resolves then.
 */
export function show(title, content, style = "") {
  const open = new AbortController();
  const dialog = h("dialog", { class: style, "aria-label": title });
  const close = button("quiet round", () => dialog.close(), icon("cross"));
  close.ariaLabel = "Close";
  fill(dialog, h("header", {}, h("h2", { dir: "auto" }, title), close), content(dialog, open.signal));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      open.abort();
      dialog.remove();
      resolve();
    });
  });
}

/**
 * Asks for some text, and stays open with the reason if `save` fails.
 * @param {object} form
 * @param {string} form.title
 * @param {string} form.label
 * @param {string} form.action
 * @param {(text: string) => unknown} form.save
 * @param {string} [form.value]
 * @param {(text: string) => string} [form.hint] A line below the field, for what has been typed.
 * @param {string[]} [form.offers] Texts to suggest.
 * @param {boolean} [form.long] Whether it may be empty, or have several lines.
 */
export function ask({ title, label, action, save, value = "", hint, offers = [], long }) {
  return show(title, (dialog) => {
    const shared = { autofocus: true, dir: "auto", "aria-describedby": "hint", oninput: () => explain() };
    const line = { required: true, maxlength: 200, pattern: ".*\\S.*", list: "offers", autocomplete: "off" };
    const field = long
      ? h("textarea", { ...shared, rows: 4, maxlength: 10_000 })
      : h("input", { ...shared, ...line });
    const remark = h("p", { id: "hint", class: "hint", "aria-live": "polite" });
    const explain = (problem = "") => {
      remark.classList.toggle("error", Boolean(problem));
      fill(remark, problem || hint?.(field.value.trim()));
    };
    const onsubmit = async (/** @type {Event} */ event) => {
      event.preventDefault();
      try {
        await save(field.value.trim());
        dialog.close();
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        explain(sentence(error.message));
      }
    };
    const onkeydown = (/** @type {KeyboardEvent} */ event) => {
      if (!long || event.target !== field || event.key !== "Enter" || event.shiftKey || event.isComposing)
        return;
      onsubmit(event);
    };
    field.value = value;
    if (!long) field.select();
    explain();
    return h(
      "form",
      { onsubmit, onkeydown },
      h("label", {}, label, field),
      h(
        "datalist",
        { id: "offers" },
        offers.map((offer) => h("option", { value: offer })),
      ),
      remark,
      h("footer", {}, h("button", { class: "primary" }, action)),
    );
  });
}

/** Asks for a class that does not exist yet, and gives it as the project spells it. */
export async function newClass(action = "Add class") {
  let added = "";
  const save = async (/** @type {string} */ name) => {
    added = (await post("classes", { name })).name;
    await look();
  };
  await ask({ title: "New class", label: "Name", action, save });
  return added;
}

/**
 * Lets the labeller write or change their note on a row.
 * @param {Card} card
 */
export function editNote(card) {
  const { labeller } = state;
  const save = async (/** @type {string} */ text) => {
    await post("notes", { labeller, id: card.id, text });
    card.notes = card.notes
      .filter((note) => note.labeller !== labeller)
      .concat(text ? [{ labeller, text }] : []);
    await look();
  };
  const value = card.notes.find((note) => note.labeller === labeller)?.text;
  const hint = () => "It stays with the row, in the history and the export.";
  return ask({
    title: `Note on row ${card.id}`,
    label: "Note",
    action: "Save note",
    save,
    value,
    hint,
    long: true,
  });
}
