//! Class names: their numbers, their order, and which spellings mean the same class.

use std::collections::{HashMap, HashSet};

use askless_core::ClassId;
use askless_data::composed;

/// What the answers were before they became text, so that a typed front end can give them back alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ClassType {
    /// Whole numbers.
    Integer,
    /// Floating-point numbers.
    Real,
    /// `true` and `false`.
    Boolean,
}

impl ClassType {
    /// The type's name in the log.
    pub fn name(self) -> &'static str {
        match self {
            Self::Integer => "integer",
            Self::Real => "real",
            Self::Boolean => "boolean",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        [Self::Integer, Self::Real, Self::Boolean].into_iter().find(|kind| kind.name() == name)
    }
}

/// Numbers classes in the order in which they are first seen, so that a late class moves no other.
#[derive(Debug, Default)]
pub(crate) struct ClassTable {
    names: Vec<String>,
    numbers: HashMap<String, ClassId>,
}

impl ClassTable {
    pub fn number(&mut self, name: &str) -> ClassId {
        if let Some(&class) = self.numbers.get(name) {
            return class;
        }
        let class = ClassId(self.names.len() as u32);
        self.names.push(name.into());
        self.numbers.insert(name.into(), class);
        class
    }

    pub fn has(&self, name: &str) -> bool {
        self.numbers.contains_key(name)
    }

    pub fn name(&self, class: ClassId) -> &str {
        &self.names[class.0 as usize]
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }
}

/// Every class, in the order in which people see them: the declared ones as declared, then the others
/// sorted, numbers by their value.
pub(crate) fn in_order<'a>(declared: &'a [String], answered: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let listed: HashSet<&str> = declared.iter().map(String::as_str).collect();
    let mut others: Vec<&str> = answered.filter(|name| !listed.contains(name)).collect();
    let value =
        |name: &str| name.parse::<f64>().ok().filter(|value| value.is_finite()).unwrap_or(f64::INFINITY);
    others.sort_by(|a, b| value(a).total_cmp(&value(b)).then(a.cmp(b)));
    declared.iter().map(String::as_str).chain(others).collect()
}

/// Finds the class that an answer means.
///
/// An exact match always wins. Failing that, `Cat` means `cat`, and `1.0` means `1`, which is what a
/// data frame makes of whole numbers once a cell is blank. `007` never means `7`.
pub(crate) struct Speller<'a> {
    known: HashMap<String, Vec<&'a str>>,
}

impl<'a> Speller<'a> {
    /// A speller for which only these classes exist.
    pub fn new(classes: impl IntoIterator<Item = &'a str>) -> Self {
        let mut known = HashMap::<_, Vec<_>>::new();
        for class in classes {
            known.entry(fold(class)).or_default().push(class);
        }
        Self { known }
    }

    /// Admits the classes that are new among `answers`, each in its commonest spelling.
    ///
    /// Codes such as `AA`, `Aa` and `aa` stay apart if each is common, whether or not one is known already:
    /// a class that was split can be corrected, but one that was merged is lost.
    pub fn admit(&mut self, answers: impl Iterator<Item = &'a str>) {
        let mut spellings = HashMap::<&str, (usize, usize)>::new();
        for (position, answer) in answers.enumerate() {
            spellings.entry(answer).or_insert((0, position)).0 += 1;
        }
        let counts: HashMap<_, _> =
            spellings.iter().map(|(&spelling, &(count, _))| (spelling, count)).collect();
        let mut spellings: Vec<_> = spellings.into_iter().collect();
        spellings.sort_unstable_by_key(|&(_, (count, first))| (std::cmp::Reverse(count), first));
        let mut commonest = HashMap::new();
        for (spelling, (count, _)) in spellings {
            let folded = fold(spelling);
            let is_code = spelling.chars().count() <= 2 && !["y", "n", "no", "ok"].contains(&folded.as_str());
            let most = *commonest.entry(folded.clone()).or_insert(count);
            let classes = self.known.entry(folded).or_default();
            let is_common =
                |spelling| counts.get(spelling).is_some_and(|&count| count > 2 && 20 * count > most);
            let is_apart = is_code
                && is_common(spelling)
                && classes.iter().any(|class| is_common(class))
                && classes.iter().all(|class| composed(class) != composed(spelling));
            if classes.is_empty() || is_apart {
                classes.push(spelling);
            }
        }
    }

    /// The class that `answer` means, unless that is none, or could be either of two.
    pub fn class(&self, answer: &str) -> Option<&'a str> {
        match self.known.get(&fold(answer))?.as_slice() {
            [only] => Some(only),
            several => several.iter().copied().find(|class| composed(class) == composed(answer)),
        }
    }
}

fn fold(name: &str) -> String {
    match name.split_once('.') {
        Some((whole, zeros)) if whole.parse::<i64>().is_ok() && zeros == "0" => whole.into(),
        _ => composed(name).to_lowercase(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_commonest_spelling_names_a_new_class() {
        let mut speller = Speller::new(["1"]);
        speller.admit(["Cat", "cat", "cat", "1.0", "01", "1.10", "1.1"].into_iter());
        let read = ["CAT", "1.0", "01", "1.10", "1.1", "dog"].map(|answer| speller.class(answer));
        assert_eq!(read, [Some("cat"), Some("1"), Some("01"), Some("1.10"), Some("1.1"), None]);
    }

    #[test]
    fn common_codes_that_differ_in_case_stay_apart() {
        let mut speller = Speller::new([]);
        speller.admit(["AA", "Aa", "aa", "Y", "y", "B"].repeat(3).into_iter().chain(["b"]));
        let read = ["AA", "Aa", "aa", "y", "b"].map(|answer| speller.class(answer));
        assert_eq!(read, ["AA", "Aa", "aa", "Y", "B"].map(Some));
    }

    #[test]
    fn a_later_file_is_read_as_a_first_one_would_be() {
        let mut speller = Speller::new(["AA", "B", "é"]);
        speller.admit(["AA", "Aa", "b", "é", "e\u{301}"].repeat(3).into_iter());
        let read = ["AA", "Aa", "b", "e\u{301}"].map(|answer| speller.class(answer));
        assert_eq!(read, ["AA", "Aa", "B", "é"].map(Some));
    }

    #[test]
    fn declared_classes_that_differ_in_case_stay_apart() {
        let speller = Speller::new(["AA", "Aa"]);
        assert_eq!(["AA", "Aa", "aa"].map(|answer| speller.class(answer)), [Some("AA"), Some("Aa"), None]);
    }

    #[test]
    fn numbers_are_ordered_by_value() {
        let declared = ["z".to_string()];
        assert_eq!(in_order(&declared, ["b", "10", "z", "9", "a"].into_iter()), ["z", "9", "10", "a", "b"]);
    }
}
