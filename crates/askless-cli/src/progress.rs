//! Showing how far a download or an embedding has come.

use std::io::{IsTerminal, stderr};
use std::sync::{Mutex, PoisonError};

use crate::output::{progress_bar, say};

/// From now on such tasks show a bar in a terminal, and a line now and then elsewhere.
pub fn show_tasks() {
    if !stderr().is_terminal() {
        return askless::set_progress(askless::in_lines(say));
    }
    let shown = Mutex::new(None);
    askless::set_progress(move |task| {
        let mut shown = shown.lock().unwrap_or_else(PoisonError::into_inner);
        let bar = shown.get_or_insert_with(|| {
            progress_bar("{msg} {wide_bar} {human_pos}/{human_len}, {eta} left")
                .with_message(task.title.to_owned())
        });
        bar.set_length(task.total as u64);
        bar.set_position(task.done as u64);
        shown.take_if(|_| task.done == task.total);
    });
}
