//! One batch, from the outputs of a model that is trained elsewhere.

use askless_core::{Interrupt, Outputs, RowId};

use crate::{Question, Result, in_threads};

/// How [`select`] chooses.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Selection {
    /// A strategy's name. `auto` makes the best of whichever outputs are given.
    pub strategy: String,
    /// The positions of rows that are answered or pending. They are not chosen, and they steer the rest.
    pub taken: Vec<usize>,
    /// Decides every random choice and every tie.
    pub seed: u64,
    /// A flag by which another thread can end the call.
    pub interrupt: Interrupt,
}

impl Default for Selection {
    fn default() -> Self {
        Self { strategy: "auto".into(), taken: Vec::new(), seed: 0, interrupt: Interrupt::default() }
    }
}

/// Chooses `count` rows, given another model's class probabilities, its embeddings or both. Nothing is
/// fitted or recorded, and a question's id is its row's position.
///
/// ```
/// use askless::core::{Dense, Outputs};
///
/// let probabilities = Dense::new(std::sync::Arc::new(vec![0.9, 0.1, 0.55, 0.45, 0.2, 0.8]), 3, 2)?;
/// let outputs = Outputs { probabilities: vec![probabilities], embeddings: None };
/// assert_eq!(askless::select(&outputs, 1, &Default::default())?[0].position, 1);
/// # Ok::<(), askless::Error>(())
/// ```
pub fn select(outputs: &Outputs, count: usize, selection: &Selection) -> Result<Vec<Question>> {
    let Selection { strategy, taken, seed, interrupt } = selection;
    let mut taken: Vec<RowId> = taken.iter().map(|&row| RowId(row.try_into().unwrap_or(u32::MAX))).collect();
    taken.sort_unstable();
    taken.dedup();
    let questions =
        in_threads(|| Ok(askless_core::select(outputs, strategy, &taken, count, *seed, interrupt)?))?;
    let question = |askless_core::Question { row, reason, score, .. }| Question {
        fidelity: None,
        id: row.0.to_string(),
        position: row.index(),
        reason,
        score,
    };
    Ok(questions.into_iter().map(question).collect())
}
