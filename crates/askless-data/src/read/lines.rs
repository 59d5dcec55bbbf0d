//! Files with one text or one molecule on each line.

use askless_content::{is_molecule, word_count};

use super::text::filled_lines;
use crate::{Result, Table, text_column};

/// Whether the first lines are sentences, which no separator cuts into like numbers of cells.
pub(super) fn are_texts(text: &str) -> bool {
    let lines: Vec<_> = filled_lines(text).take(60).map(|(_, line)| line).collect();
    let is_regular = |separator: char| {
        let counts: Vec<_> = lines.iter().map(|line| line.matches(separator).count()).collect();
        let is_common =
            |count: &usize| 2 * counts.iter().filter(|other| *other == count).count() > lines.len();
        // A table's header has its separator, whatever the quoted cells below it hold.
        counts.iter().filter(|&&count| count > 0).any(is_common) || counts.iter().all(|&count| count > 0)
    };
    let is_sentence = |line: &&&str| {
        word_count(line) > 2
            && 2 * line.chars().filter(|next| next.is_alphabetic()).count() > line.chars().count()
    };
    2 * lines.iter().filter(is_sentence).count() > lines.len()
        && !['\t', ',', ';', '|'].into_iter().any(is_regular)
}

/// A column `text`. A first line that says just that is a header.
pub(super) fn texts(source: &str, text: &str) -> Result<Table> {
    let mut lines = filled_lines(text).peekable();
    let name = lines.next_if(|(_, line)| line.eq_ignore_ascii_case("text")).map_or("text", |(_, line)| line);
    let (numbers, cells): (Vec<_>, Vec<_>) = lines.map(|(number, line)| (number, Some(line))).unzip();
    Table::from_lines(source, vec![(name.into(), text_column(cells))], numbers)
}

/// Daylight's format: SMILES, then perhaps a space and a name.
pub(super) fn molecules(source: &str, text: &str) -> Result<Table> {
    let mut lines = filled_lines(text).peekable();
    lines.next_if(|(_, line)| !is_molecule(line) && line.to_lowercase().contains("smiles"));
    let (mut numbers, mut structures, mut names) = (Vec::new(), Vec::new(), Vec::new());
    for (number, line) in lines {
        let parts = line.split_once(char::is_whitespace);
        numbers.push(number);
        structures.push(Some(parts.map_or(line, |(structure, _)| structure)));
        names.push(parts.map(|(_, name)| name.trim()));
    }
    let mut columns = vec![("smiles".into(), text_column(structures))];
    columns.extend(names.iter().any(Option::is_some).then(|| ("name".into(), text_column(names))));
    Table::from_lines(source, columns, numbers)
}
