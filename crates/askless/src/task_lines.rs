//! Progress as plain lines, for logs and notebooks.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use askless_data::Task;

use crate::wording::grouped;

/// A listener for [`set_progress`](crate::set_progress) that gives `say` a line once a task has taken two seconds,
/// and then every fifteen.
pub fn in_lines(say: impl Fn(String) + Send + Sync) -> impl Fn(Task<'_>) + Send + Sync {
    let times = Mutex::new((Instant::now(), Duration::ZERO));
    move |task| {
        let mut times = times.lock().unwrap_or_else(PoisonError::into_inner);
        let (start, due) = *times;
        if task.done == 0 {
            *times = (Instant::now(), Duration::from_secs(2));
        } else if task.done < task.total && start.elapsed() > due {
            times.1 = start.elapsed() + Duration::from_secs(15);
            drop(times);
            let left = start.elapsed().as_secs_f64() * (task.total - task.done) as f64 / task.done as f64;
            let left = if left < 120.0 { format!("{left:.0} s") } else { format!("{:.0} min", left / 60.0) };
            say(format!(
                "{}: {} of {}, about {left} left",
                task.title,
                grouped(task.done),
                grouped(task.total)
            ));
        }
    }
}
