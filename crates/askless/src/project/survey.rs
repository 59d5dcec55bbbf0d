//! A project's log read with suspicion: what is wrong with it, and all that can still be had from it.

use std::collections::HashMap;

use askless_core::RowId;

use super::log::Log;
use super::{Folder, Ledger};
use crate::Result;
use crate::wording::listed;

pub(crate) struct Survey {
    /// Of the acts that can be read.
    pub ledger: Ledger,
    /// What is wrong with the log.
    pub problems: Vec<String>,
    /// `askless.toml` as it was at the last change.
    pub settings: Option<String>,
    /// The ids of answered rows, if the pool has a column of them.
    pub names: HashMap<RowId, String>,
}

impl Survey {
    /// Reads the log, and writes nothing. It fails only if nothing can be read.
    pub fn of(folder: &Folder) -> Result<Self> {
        let mut log = Log::open_remains(&folder.log())?;
        let log = log.read()?;
        let mut problems = Vec::from_iter(log.structural_fault()?);

        let (mut entries, mut unreadable, mut missing, mut expected) =
            (Vec::new(), Vec::new(), Vec::new(), 1);
        for id in log.reachable_acts() {
            missing.extend((id != expected).then_some(expected));
            expected = id.saturating_add(1);
            match log.entries(id..=id) {
                Ok(found) if !found.is_empty() => entries.extend(found),
                _ => unreadable.push(id),
            }
        }
        missing.extend((expected == 1).then_some(1));
        let changed = entries.iter().filter(|logged| !logged.is_intact).map(|logged| logged.id).collect();
        let (ledger, unfit) = Ledger::of_remains(entries);
        let kinds = [
            (missing, "acts are missing, from number"),
            (unreadable, "these acts cannot be read:"),
            (changed, "these acts have changed since they were written:"),
            (unfit, "these acts do not fit those before them:"),
        ];
        let found = kinds.into_iter().filter(|(acts, _)| !acts.is_empty());
        problems.extend(found.map(|(acts, problem)| format!("{problem} {}", listed(acts))));
        let settings = log.settings();
        problems.extend(settings.is_err().then(|| "its copy of the settings cannot be read".into()));
        Ok(Self { ledger, problems, settings: settings.unwrap_or_default(), names: log.names() })
    }
}
