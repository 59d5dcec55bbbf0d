//! The first records of a file, under the separator that makes a table of them.

use std::borrow::Cow;
use std::cmp::Reverse;

use super::records::{Dialect, Records, is_empty, line_ends};

const RECORDS: usize = 60;

/// On a tie the earlier wins: `1,5;2,5` is two numbers.
const SEPARATORS: [u8; 4] = *b"\t;,|";

/// A record that has something in it.
pub(super) struct Line<'a> {
    pub cells: Vec<Cow<'a, str>>,
    pub start: Records<'a>,
    pub end: Records<'a>,
}

impl Line<'_> {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.trim())
    }

    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !is_empty(cell)).count()
    }

    /// The number of cells up to the last that is filled.
    pub fn reach(&self) -> usize {
        self.cells.iter().rposition(|cell| !is_empty(cell)).map_or(0, |column| column + 1)
    }
}

/// The separator that cuts the most lines into equally many cells, or `usual` if the text is one column.
pub(super) fn dialect(text: &str, usual: u8) -> Dialect {
    let head = &text.as_bytes()[..line_ends(text.as_bytes()).nth(RECORDS).unwrap_or(text.len())];
    let of =
        |separator| Dialect { separator, quoting: true, spaced: is_spaced(head, separator), is_sheet: false };
    let present = SEPARATORS.into_iter().filter(|&separator| memchr::memchr(separator, head).is_some());
    let scored = present.map(of).filter_map(|dialect| {
        let (lines, faults) = lines(text, dialect);
        let widths: Vec<_> = lines.iter().map(|line| line.cells.len()).collect();
        let wide = widths.iter().filter(|&&width| width > 1);
        let agreeing = wide.map(|width| widths.iter().filter(|other| *other == width).count()).max()?;
        let flawless = faults == 0 && agreeing == widths.len();
        // A title may lack the separator; a column of remarks has it only here and there.
        (widths[0] > 1 || 2 * agreeing >= widths.len())
            .then_some(((flawless, agreeing.saturating_sub(faults)), dialect))
    });
    scored.min_by_key(|&(score, _)| Reverse(score)).map_or_else(|| of(usual), |(_, dialect)| dialect)
}

/// The first records, and how many could not be read. Those are left for the full reading to report.
pub(super) fn lines(text: &str, dialect: Dialect) -> (Vec<Line<'_>>, usize) {
    let mut records = Records { text, dialect, position: 0, line: 1 };
    let (mut lines, mut faults) = (Vec::new(), 0);
    while lines.len() + faults < RECORDS && !records.is_finished() {
        let (start, mut cells) = (records, Vec::new());
        if records.read(&mut cells).is_err() {
            records = start;
            records.skip_line();
            faults += 1;
        } else if !cells.iter().all(|cell| is_empty(cell)) {
            lines.push(Line { cells, start, end: records });
        }
    }
    (lines, faults)
}

fn is_spaced(head: &[u8], separator: u8) -> bool {
    let lines = head.split(|byte| matches!(byte, b'\n' | b'\r')).filter(|line| line.contains(&separator));
    let spaced = |line: &[u8]| line.windows(2).all(|pair| pair[0] != separator || pair[1] == b' ');
    // The first lines, among them the header, must agree, or the spaces are the cells' own.
    lines.clone().take(4).all(spaced) && 2 * lines.clone().filter(|line| spaced(line)).count() > lines.count()
}
