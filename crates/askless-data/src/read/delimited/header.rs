//! Finding the header: below any title, or nowhere if the file has none.

use foldhash::HashSet;

use super::sample::Line;
use crate::cell::is_blank_quantity;
use crate::cell::number::{self, Mark};
use crate::table::names::folded;

/// Which of the first lines is the header. `None` says that the first is already data.
pub(super) fn find(lines: &[Line<'_>], expected: &[String]) -> Option<usize> {
    let expected: HashSet<_> = expected.iter().map(|name| folded(name)).collect();
    let is_expected = |line: &Line<'_>| line.cells.iter().any(|cell| expected.contains(&folded(cell)));
    let is_header =
        |&index: &usize| is_expected(&lines[index]) || names_columns(&lines[index], &lines[index + 1..]);

    let fullest = lines.iter().map(Line::filled).max()?;
    let is_title = |line: &Line<'_>| {
        let remark = line.cell(0).starts_with('#') || line.cell(0).ends_with(':');
        2 * line.filled() <= fullest || remark && line.filled() < fullest
    };
    let below_title = lines.iter().position(|line| !is_title(line) || line.filled() > 1 && is_expected(line));
    below_title.filter(is_header).or_else(|| Some(0).filter(is_header))
}

/// Whether the line under the header gives units: short words over numbers, and nothing over other columns.
pub(super) fn are_units(line: &Line<'_>, below: &[Line<'_>]) -> bool {
    let is_bracketed = |cell: &str| cell.starts_with(['(', '[']) && cell.ends_with([')', ']']);
    let filled: Vec<_> =
        (0..line.cells.len()).filter(|&column| !is_blank_quantity(line.cell(column))).collect();
    let is_unit = |&column: &usize| {
        let cell = line.cell(column);
        // `<0.1` and `12o` are measurements, and a word that comes again, such as `unknown`, is a gap.
        let is_word = !cell
            .trim_start_matches(['<', '>', '~', '-', '('])
            .starts_with(|first: char| first.is_ascii_digit())
            || cell.starts_with("1/");
        let is_alone = below.iter().all(|other| other.cell(column) != cell);
        let is_placed = holds_numbers(below, column)
            || is_bracketed(cell)
            || column == 0 && folded(cell).starts_with("unit");
        is_word && is_alone && is_placed && cell.chars().count() <= 16 && !number::is_number(cell)
    };
    let is_telling =
        |&column: &usize| is_bracketed(line.cell(column)) || line.cell(column).chars().count() <= 5;
    let is_dash = |column: usize| line.cell(column) == "-" && holds_numbers(below, column);
    let dashes = (0..line.cells.len()).filter(|&column| is_dash(column)).count();
    if dashes > 0 && dashes == line.filled() && dashes < line.cells.len() {
        return true;
    }
    let count = filled.iter().filter(|&&column| holds_numbers(below, column)).count();
    line.cells.len() > 1 && filled.iter().all(is_unit) && count > 0 && filled.iter().any(is_telling)
}

/// Whether a line is unlike those below it, as names are unlike values.
fn names_columns(line: &Line<'_>, below: &[Line<'_>]) -> bool {
    let mut columns = (0..line.cells.len()).filter(|&column| !is_blank_quantity(line.cell(column)));
    if below.is_empty() {
        return !columns.any(|column| number::is_number(line.cell(column)));
    }
    let (mut numeric, mut recurs) = (Vec::new(), Vec::new());
    for column in columns {
        match holds_numbers(below, column) {
            true if !number::is_number(line.cell(column)) => return true,
            true => numeric.push(column),
            false => recurs.extend(is_a_level(line, below, column)),
        }
    }
    if numeric.is_empty() {
        recurs.is_empty() || recurs.contains(&false)
    } else {
        !recurs.is_empty() && !recurs.contains(&true) || counts_columns(line, below, &numeric)
    }
}

fn holds_numbers(lines: &[Line<'_>], column: usize) -> bool {
    let filled = lines.iter().map(|line| line.cell(column)).filter(|cell| !is_blank_quantity(cell));
    2 * filled.clone().filter(|cell| number::is_number(cell)).count() > filled.count()
}

/// In a column that repeats a few values, whether the line has one of them.
fn is_a_level(line: &Line<'_>, below: &[Line<'_>], column: usize) -> Option<bool> {
    let levels: HashSet<_> = below.iter().map(|other| other.cell(column)).collect();
    (4 * levels.len() <= below.len()).then(|| levels.contains(line.cell(column)))
}

/// Whether a line's numbers are names: years, wavelengths, or the 0, 1, 2 that pandas writes.
fn counts_columns(line: &Line<'_>, below: &[Line<'_>], numeric: &[usize]) -> bool {
    let numbers = |line: &Line<'_>| -> Vec<f64> {
        numeric.iter().filter_map(|&column| number::parse(line.cell(column), Mark::Point)).collect()
    };
    let rises = |values: &[f64]| values.is_sorted_by(|left, right| left < right);
    let names = numbers(line);
    let below: Vec<_> = below.iter().map(numbers).collect();

    let from_zero = numeric.iter().enumerate().all(|(count, &column)| line.cell(column) == count.to_string());
    let fractions = below.iter().flatten().any(|value| value.fract() != 0.0);
    let even = names.len() >= 3 && names.windows(3).all(|three| three[1] - three[0] == three[2] - three[1]);
    let rows_rise = 2 * below.iter().filter(|values| rises(values)).count() > below.len();
    from_zero && fractions || rises(&names) && (even || names.len() >= 8) && !rows_rise
}
