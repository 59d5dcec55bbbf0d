// Numbers and answers in plain English.

/** @param {number} count */
export const grouped = (count) => Math.round(count).toLocaleString("en");

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${grouped(count)} ${noun}${count === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;
}

/**
 * A share as a percentage, which is never rounded up to certainty.
 * @param {number} share
 */
export function percent(share, digits = (share > 0.99 && share < 1) || (share > 0 && share < 0.01) ? 1 : 0) {
  const most = share < 1 ? 100 - 10 ** -digits : 100;
  return `${Math.min(100 * share, most).toFixed(digits)}%`;
}

/** @param {number} value */
export const rounded = (value) => String(Number(value.toPrecision(3)));

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} text */
export const sentence = (text) => capital(text) + (/[.?!]$/.test(text) ? "" : ".");

/** @param {Verdict} answer */
export function spoken(answer) {
  if (typeof answer === "string") return answer;
  if ("class" in answer) return answer.class;
  const numbers = Object.entries(answer.numbers);
  return numbers.map(([name, value]) => (numbers.length > 1 ? `${name} ${value}` : value)).join(", ");
}

/** @param {number} seconds */
export function span(seconds) {
  return seconds < 90 ? counted(Math.ceil(seconds), "second") : counted(Math.round(seconds / 60), "minute");
}

/** @param {string} time */
export function when(time) {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, isToday ? { timeStyle: "short" } : { dateStyle: "medium" });
}
