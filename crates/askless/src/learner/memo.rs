//! What a call has worked out of the model, so that its stop rules and its estimates do not each fit again.

use askless_core::Explanation;
use askless_core::regression::{Assessment, Replayed};

use super::{Accuracy, Learner};
use crate::project::ActId;
use crate::{Result, Trend};

/// It is emptied at the start of each call, and whenever the log moves on.
#[derive(Default)]
pub(super) struct Memo {
    as_of: ActId,
    pub explanation: Option<Option<Explanation>>,
    pub accuracy: Option<Option<Accuracy>>,
    pub trend: Option<Option<Trend>>,
    pub assessments: Option<Vec<Option<Assessment>>>,
    pub replayed: Option<Vec<Replayed>>,
}

impl Learner {
    /// What `slot` holds, after `work` has filled it if it was empty.
    pub(super) fn once<T: Clone>(
        &mut self,
        slot: fn(&mut Memo) -> &mut Option<T>,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let as_of = self.project.ledger().last();
        if self.memo.as_of != as_of {
            self.memo = Memo { as_of, ..Memo::default() };
        }
        let known = slot(&mut self.memo).take().map_or_else(|| work(self), Ok)?;
        Ok(slot(&mut self.memo).insert(known).clone())
    }
}
