// The API's types, as far as the page uses them. /api/openapi.json describes them in full.

type Verdict = { class: string } | { numbers: Record<string, number> } | "skipped" | "failed";

interface Answer {
  id: string;
  answer: Verdict;
}

interface Field {
  name: string;
  kind: "value" | "text" | "image" | "molecule";
  value: string;
  pieces: { text: string; weight: number }[];
}

interface Guess {
  class: string;
  probability: number;
}

interface Card {
  id: string;
  fields: Field[];
  more_fields: number;
  reason: string | null;
  guesses: Guess[];
  suggestion: Verdict | null;
  answer: Verdict | null;
  labeller: string | null;
  time: string | null;
  opinions: { labeller: string; answer: Verdict }[];
  disputed: boolean;
  notes: { labeller: string; text: string }[];
}

interface Hand {
  cards: Card[];
  choosing: boolean;
  with_others: number;
  first_expiry: number | null;
}

interface Listing {
  total: number;
  cards: Card[];
  remarks: string[];
}

interface Choice {
  name: string;
  key: string | null;
  answered: number;
}

interface Estimate {
  estimate: number;
  low: number;
  high: number;
}

interface Teamwork {
  labellers: { name: string; rows: number }[];
  overlap: number;
  alpha: number | null;
  disagreements: number;
  awaiting: number;
}

interface Status {
  inputs: string[];
  rows: number;
  answered: number;
  skipped: number;
  failed: number;
  done: boolean;
  pending: number;
  stream?: { seen: number } | null;
  auditing: boolean;
  best: { ids: string[]; value: number | null } | null;
  ending: string | null;
  outputs: { name: string; error: (Estimate & { relative: number }) | null }[];
  relies_on: string | null;
  advice: string[];
  team: Teamwork | null;
  accuracy: (Estimate & { classes: (Estimate & { name: string })[] }) | null;
  recall: (Estimate & { found: number }) | null;
  forecast: { total: number; more: number; saves: boolean } | null;
  certificate: { confidence: number; rows: number; at_most: number; sentence: string } | null;
}

interface Overview {
  version: number;
  project: string | null;
  outputs: string[];
  classes: Choice[] | null;
  fixed: boolean;
  finds: boolean;
  hit: string | null;
  optimises: boolean;
  counts: Status;
  status: Status | null;
  failure: string | null;
}

interface Point {
  answers: number;
  accuracy: number;
}

interface Score {
  points: Point[];
  random: Point[];
  wrong: string[];
}

/** What may go inside an element. Text is always text, never markup. */
type Child = Node | string | number | null | undefined | false | Child[];

/** A screen. The signal is raised when it is left. */
type View = (signal: AbortSignal) => HTMLElement;
