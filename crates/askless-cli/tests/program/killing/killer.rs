//! Kills aimed at the program's writes.
//!
//! A write lasts a small share of a command's time, so a kill at any moment would seldom meet one. Most kills
//! therefore wait for a trace of a write, SQLite's journal or an unfinished file, and fall at random in the time
//! after it. That time grows when a kill finds the write still open, and shrinks when not.

use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::Child;
use std::time::{Duration, Instant, SystemTime};

use crate::harness::{Ran, Scratch};
use crate::random::{Random, setting};

pub struct Killer {
    pub random: Random,
    name: &'static str,
    wanted: usize,
    starts: usize,
    kills: usize,
    /// The kills that left a write unfinished.
    inside: usize,
    /// How long after a write begins a kill may fall, and how long the last command ran.
    window: Duration,
    life: Duration,
}

impl Killer {
    /// A killer that makes a tenth of `ASKLESS_KILLS`, as there are ten tests.
    pub fn new(name: &'static str) -> Self {
        let (window, life) = (Duration::from_millis(1), Duration::from_millis(20));
        let wanted = setting("ASKLESS_KILLS", 50).div_ceil(10);
        let random = Random::new(name.bytes().map(u64::from).sum());
        Self { random, name, wanted, starts: 0, kills: 0, inside: 0, window, life }
    }

    /// Whether there have been enough kills, with at least one inside a write.
    pub fn is_done(&self) -> bool {
        assert!(self.starts < 500 + 20 * self.wanted, "{self}");
        self.kills >= self.wanted && self.inside > 0
    }

    /// Starts the program and kills it, unless it ends first. The kill may let up to `writes - 1` writes pass.
    pub fn strike(&mut self, scratch: &Scratch, writes: usize, start: impl FnOnce() -> Child) -> Ran {
        self.strike_after(scratch, writes, start, || ())
    }

    /// The same, calling `warn` just before the kill.
    pub fn strike_after(
        &mut self,
        scratch: &Scratch,
        writes: usize,
        start: impl FnOnce() -> Child,
        warn: impl FnOnce(),
    ) -> Ran {
        let earlier = traces(scratch);
        let is_writing = || traces(scratch).iter().any(|trace| !earlier.contains(trace));
        let (is_aimed, mut awaited) = (self.random.below(5) > 0, 1 + self.random.below(writes));
        let (mut child, began, mut was_writing) = (start(), Instant::now(), false);
        while is_aimed && awaited > 0 && child.try_wait().unwrap().is_none() && began.elapsed().as_secs() < 3
        {
            std::thread::sleep(Duration::from_micros(50));
            let writing = is_writing();
            awaited -= usize::from(writing && !was_writing);
            was_writing = writing;
        }
        let span = if is_aimed { self.window } else { self.life };
        std::thread::sleep(span.mul_f64(self.random.share()));
        warn();
        child.kill().unwrap();
        let output = child.wait_with_output().unwrap();

        let is_killed = output.status.signal() == Some(9);
        let is_inside = is_killed && is_writing();
        if is_aimed {
            let window = self.window.mul_f64(if is_inside { 1.15 } else { 0.7 });
            self.window = window.max(Duration::from_micros(50));
            self.life = began.elapsed();
        }
        self.starts += 1;
        self.kills += usize::from(is_killed);
        self.inside += usize::from(is_inside);
        let ran = Ran::from(output);
        assert!(is_killed || ran.status == Some(0), "{}", ran.err);
        ran
    }
}

/// The journals and unfinished files, each with its time, since a kill may have left one of the same name.
fn traces(scratch: &Scratch) -> Vec<(PathBuf, Option<SystemTime>)> {
    let entries =
        ["", "p", "p/pool"].into_iter().flat_map(|folder| scratch.path(folder).read_dir()).flatten();
    let is_trace = |name: &str| name.starts_with(".askless-") || name.ends_with("-journal");
    let traces = entries.flatten().filter(|entry| is_trace(&entry.file_name().to_string_lossy()));
    traces.map(|entry| (entry.path(), entry.metadata().and_then(|about| about.modified()).ok())).collect()
}

impl std::fmt::Display for Killer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { name, starts, kills, inside, .. } = self;
        write!(formatter, "{name}: {kills} kills, {inside} inside a write, in {starts} starts")
    }
}
