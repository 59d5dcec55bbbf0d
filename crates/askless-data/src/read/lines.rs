//! Files with one text or one molecule on each line.

use askless_content::{is_molecule, word_count};

use super::text::filled_lines;
use super::windows::{Taken, Window};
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

/// One column of this name. A first line that says just that is a header, and gives its letter case.
pub(super) fn texts(source: &str, window: Window<'_>, name: &mut String) -> Result<Taken> {
    let mut lines = numbered(window).peekable();
    if let Some((_, header)) = lines.next_if(|(_, line)| window.line == 1 && line.eq_ignore_ascii_case(name))
    {
        header.clone_into(name);
    }
    let (numbers, cells): (Vec<_>, Vec<_>) = lines.map(|(number, line)| (number, Some(line))).unzip();
    Ok(window.giving(
        Table::from_lines(source, vec![(name.clone(), text_column(cells))], numbers)?,
        window.text.len(),
    ))
}

/// Daylight's format: SMILES, then perhaps a space and a name.
pub(super) fn molecules(source: &str, window: Window<'_>) -> Result<Taken> {
    let mut lines = numbered(window).peekable();
    lines.next_if(|(_, line)| {
        window.line == 1 && !is_molecule(line) && line.to_lowercase().contains("smiles")
    });
    let (mut numbers, mut structures, mut names) = (Vec::new(), Vec::new(), Vec::new());
    for (number, line) in lines {
        let parts = line.split_once(char::is_whitespace);
        numbers.push(number);
        structures.push(Some(parts.map_or(line, |(structure, _)| structure)));
        names.push(parts.map(|(_, name)| name.trim()));
    }
    let mut columns = vec![("smiles".into(), text_column(structures))];
    columns.extend(names.iter().any(Option::is_some).then(|| ("name".into(), text_column(names))));
    Ok(window.giving(Table::from_lines(source, columns, numbers)?, window.text.len()))
}

fn numbered(window: Window<'_>) -> impl Iterator<Item = (usize, &str)> {
    filled_lines(window.text).map(move |(number, line)| (window.line - 1 + number, line))
}
