//! Texts that are nearly right.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::random::{Random, setting};

/// What parsers trip over.
const AWKWARD: [&str; 52] = [
    "=",
    ",",
    ":",
    "..",
    ".",
    "(",
    ")",
    "{",
    "}",
    "[",
    "]",
    "\"",
    "'",
    "`",
    "\\",
    "/",
    "@",
    "+",
    "-",
    "*",
    "^",
    "<",
    ">",
    "%",
    "#",
    "&",
    " ",
    "\n",
    "\r",
    "\t",
    "\0",
    "é",
    "\u{301}",
    "\u{2028}",
    "İ",
    "🦉",
    "0",
    "1",
    "9",
    "-0",
    "e",
    "1e308",
    "-1e308",
    "1e-320",
    "1e-12",
    "1e12",
    "nan",
    "inf",
    "4294967296",
    "18446744073709551615",
    "null",
    "x",
];

/// One of the `examples` with a few changes, some of which bring in pieces of the others.
pub fn mutated(random: &mut Random, examples: &[&str]) -> String {
    let mut text: Vec<char> = random.pick(examples).chars().collect();
    for _ in 0..random.pick(&[1, 1, 1, 2, 2, 4]) {
        let start = random.below(text.len() + 1);
        let end = text.len().min(start + random.pick(&[0, 0, 1, 1, 2, 5, 20]));
        let (span, new): (_, Vec<char>) = match random.below(9) {
            0 => (start..end, Vec::new()),
            1 => (start..end, text[start..end].repeat(random.pick(&[2, 2, 3, 100]))),
            2 | 3 => {
                let other: Vec<char> = random.pick(examples).chars().collect();
                (
                    start..end,
                    other
                        .iter()
                        .skip(random.below(other.len()))
                        .take(1 + random.below(12))
                        .copied()
                        .collect(),
                )
            }
            // A whole number or word, so that the text around it is still read.
            4..7 => {
                let start = (start..text.len()).find(|&at| text[at].is_ascii_digit()).unwrap_or(start);
                let is_part = |at: &usize| text[*at].is_alphanumeric();
                let word = (0..start).rev().take_while(is_part).last().unwrap_or(start)
                    ..(start..text.len()).find(|at| !is_part(at)).unwrap_or(text.len());
                (word, random.pick(&AWKWARD[36..]).chars().collect())
            }
            _ => (start..end, random.pick(&AWKWARD).chars().collect()),
        };
        text.splice(span, new);
    }
    text.into_iter().collect()
}

/// Gives `accepts` the examples, which it must accept, and then `ASKLESS_FUZZ` mutations, on which it must not panic.
pub fn fuzz(examples: &[&str], mut accepts: impl FnMut(&str) -> bool) {
    examples.iter().for_each(|example| assert!(accepts(example), "{example}"));
    let (mut random, count) = (Random::new(examples.concat().len() as u64), setting("ASKLESS_FUZZ", 150));
    let (mut accepted, mut failed) = (0, Vec::new());
    for text in std::iter::repeat_with(|| mutated(&mut random, examples)).take(count) {
        match catch_unwind(AssertUnwindSafe(|| accepts(&text))) {
            Ok(is_accepted) => accepted += usize::from(is_accepted),
            Err(_) => failed.push(text),
        }
    }
    println!("{}: {accepted} of {count} accepted", std::thread::current().name().unwrap_or_default());
    assert!(failed.is_empty(), "{failed:#?}");
}
