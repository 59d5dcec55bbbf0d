//! Where each row of a table stood in its source.

use std::ops::Range;
use std::sync::Arc;

/// A number for each row. Most are one more than the one before, so only the others are held.
#[derive(Clone, Debug, Default)]
pub(crate) struct Positions {
    /// They are lines of a text, rather than rows.
    pub are_lines: bool,
    /// Rows in order, each with its number. Before the first, a row's number is its own.
    jumps: Arc<Vec<(usize, usize)>>,
}

impl Positions {
    pub fn lines(numbers: impl IntoIterator<Item = usize>) -> Self {
        Self::of(true, numbers)
    }

    pub fn rows(numbers: impl IntoIterator<Item = usize>) -> Self {
        Self::of(false, numbers)
    }

    fn of(are_lines: bool, numbers: impl IntoIterator<Item = usize>) -> Self {
        let mut next = 0;
        let jumps = numbers.into_iter().enumerate();
        let jumps = jumps.filter(|&(_, number)| std::mem::replace(&mut next, number + 1) != number);
        Self { are_lines, jumps: Arc::new(jumps.collect()) }
    }

    pub fn get(&self, row: usize) -> usize {
        let jump = self.jumps[..self.up_to(row)].last();
        jump.map_or(row, |&(first, number)| number + row - first)
    }

    pub fn take(&self, rows: &[usize]) -> Self {
        Self::of(self.are_lines, rows.iter().map(|&row| self.get(row)))
    }

    pub fn slice(&self, rows: Range<usize>) -> Self {
        let later = self.jumps[self.up_to(rows.start)..].iter().take_while(|(row, _)| *row < rows.end);
        let later = later.map(|&(row, number)| (row - rows.start, number));
        let jumps = std::iter::once((0, self.get(rows.start))).chain(later).collect();
        Self { are_lines: self.are_lines, jumps: Arc::new(jumps) }
    }

    /// Adds the lines of the rows from `first` on. Rows that have no lines are just counted.
    pub fn append(&mut self, first: usize, more: &Self) {
        if more.are_lines {
            self.are_lines = true;
            Arc::make_mut(&mut self.jumps).extend(more.jumps.iter().map(|&(row, line)| (first + row, line)));
        }
    }

    /// The number of jumps at or before a row.
    fn up_to(&self, row: usize) -> usize {
        self.jumps.partition_point(|&(first, _)| first <= row)
    }
}
