//! The names of the columns that askless adds to tables.

/// The id, when the pool has no id column: a row's position, or a point's number, from 0.
pub const ROW_ID: &str = "row_id";
/// Why a question was asked.
pub const REASON: &str = "askless_reason";
/// What the strategy thought a question was worth.
pub const SCORE: &str = "askless_score";
/// In a review: the ids of the nearest rows that disagree, or of the nearest row to an outlier.
pub const NEIGHBOURS: &str = "askless_neighbours";
/// In an answers file: `skipped`, `failed` or empty.
pub const STATUS: &str = "askless_status";
/// In an export: `given`, `machine` or empty.
pub const SOURCE: &str = "askless_source";
/// In an export: who gave the answer, if it was given on the page or at the terminal.
pub const LABELLER: &str = "askless_labeller";
/// In an export: what each labeller said, where more than one did.
pub const OPINIONS: &str = "askless_opinions";
/// In an export: the labellers' notes.
pub const NOTE: &str = "askless_note";

/// Of a pool in shards that has an id: a row's position across them. Only the project's own copy of a row has it.
pub(crate) const POSITION: &str = "askless_row";

/// In a stream's output: whether the row was asked.
pub const ASKED: &str = "askless_asked";

/// With several fidelities: the level at which a question is to be answered.
pub const FIDELITY: &str = "fidelity";
/// Among the best: the chance that the outputs meet the constraints.
pub const FEASIBLE: &str = "askless_p_feasible";
/// Among the likeliest hits: the chance that the row is one.
pub const HIT: &str = "askless_p_hit";
/// On a Pareto front: the chance that no other result on it is truly better in every objective.
pub const UNBEATEN: &str = "askless_p_unbeaten";
/// The measurement of how long a run took, where that is its cost.
pub(crate) const SECONDS: &str = "askless_seconds";

/// The columns that say something about an answer and nothing about the row.
pub(crate) const BOOKKEEPING: [&str; 8] =
    [NEIGHBOURS, REASON, SCORE, STATUS, SOURCE, LABELLER, OPINIONS, NOTE];

/// The reason of every question once an audit has begun, so that none can be told from another.
pub const CHECK: &str = "a check of the rows that are left";

/// The source of an answer that the oracle gave.
pub const GIVEN: &str = "given";
pub(crate) const MACHINE: &str = "machine";

/// The column of predictions for the answer's column `name`.
pub fn predicted(name: &str) -> String {
    format!("{name}_predicted")
}

/// In a review: the column of what the model would have answered.
pub fn suggested(name: &str) -> String {
    format!("{name}_suggested")
}

/// The column of one class's probabilities. For an output with a threshold, the class is `above`.
pub fn probability(name: &str, class: &str) -> String {
    format!("{name}_p_{class}")
}

/// The columns of a predicted number's standard deviation, and of the ends of its 95% interval.
pub fn interval(name: &str) -> [String; 3] {
    ["sd", "low", "high"].map(|part| format!("{name}_{part}"))
}

/// In an answers file: the column that gives the standard deviation of each answer's error.
pub fn noise(name: &str) -> String {
    format!("{name}_noise")
}
