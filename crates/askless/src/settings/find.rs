//! The goal of finding hits: the rows of one class, or past a value.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use askless_core::{Estimator, Kind, Pool};

use super::inputs::{exact, number};
use super::{Model, RANDOM, Settings, Strategy, pair};
use crate::classes::Speller;
use crate::{Error, Result};

/// The random share finds kinds of hit that the model has not met, and shows how many are left.
const EXPLORING: f64 = 0.03;
const RANKER: &str = "ranker";

/// Which rows are hits, as `--find` writes it: `include=yes`, `pIC50>7` or `cost<=18`.
///
/// ```
/// let find: askless::Find = "pIC50 > 7".parse()?;
/// assert!(find.name == "pIC50" && find.wants_value(7.5) && !find.wants_value(7.0));
/// # Ok::<(), askless::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Find {
    /// The answer's column.
    pub name: String,
    /// The answers that are hits.
    pub hit: Hit,
}

/// The answers that count as hits.
#[derive(Debug, Clone, PartialEq)]
pub enum Hit {
    /// One class.
    Class(String),
    /// The numbers past a value.
    Past {
        /// That value.
        value: f64,
        /// Whether the hits lie above it, and not below.
        above: bool,
        /// Whether the value itself is a hit.
        inclusive: bool,
    },
}

impl Find {
    /// Which of `classes` is the one wanted. As in any answer, `Yes` may stand for `yes`, and `1.0` for `1`.
    pub(crate) fn class_among<'a>(&self, classes: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
        let Hit::Class(wanted) = &self.hit else { return None };
        Speller::new(classes).class(wanted)
    }

    /// The strategy that asks for the likeliest hits alone.
    pub(crate) fn strategy(&self) -> &'static str {
        if let Hit::Past { above: false, .. } = self.hit { "hits:side=below" } else { "hits" }
    }

    /// Whether this number is a hit.
    pub fn wants_value(&self, answer: f64) -> bool {
        match self.hit {
            Hit::Class(_) => false,
            Hit::Past { value, inclusive, .. } if answer == value => inclusive,
            Hit::Past { value, above, .. } => (answer > value) == above,
        }
    }
}

impl FromStr for Find {
    type Err = Error;

    /// The first `=`, `<` or `>` ends the name, so a class may be called `>50K`.
    fn from_str(text: &str) -> Result<Self> {
        let refusal = || {
            let forms = "NAME=CLASS, such as include=yes, or NAME>VALUE in quotes, such as 'pIC50>7'";
            Error::setting("find", format!("\"{text}\" is not {forms}"))
        };
        let (name, rest) = text.split_at(text.find(['=', '<', '>']).ok_or_else(refusal)?);
        let (sign, rest) = rest.split_at(1);
        let (inclusive, rest) = rest.strip_prefix('=').map_or((false, rest), |rest| (true, rest));
        let hit = match (sign, rest.trim()) {
            (_, "") => None,
            ("=", class) => Some(Hit::Class(class.into())),
            (_, value) => number(value).map(|value| Hit::Past { value, above: sign == ">", inclusive }),
        };
        Ok(Self { name: name.trim().into(), hit: hit.ok_or_else(refusal)? })
    }
}

impl fmt::Display for Find {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.hit {
            // Reading takes `==` for `=`.
            Hit::Class(ref class) if class.starts_with('=') => write!(formatter, "{}=={class}", self.name),
            Hit::Class(ref class) => write!(formatter, "{}={class}", self.name),
            Hit::Past { value, above, inclusive } => {
                let (sign, or_equal) = (if above { ">" } else { "<" }, if inclusive { "=" } else { "" });
                write!(formatter, "{}{sign}{or_equal}{}", self.name, exact(value))
            }
        }
    }
}

impl Settings {
    /// The goal of finding the hits that `text` names, such as `include=yes`, with every default.
    pub fn find(text: &str) -> Result<Self> {
        let mut settings = Self { find: Some(text.parse()?), ..Self::default() };
        settings.check().map(|()| settings)
    }

    /// What a strategy stands for under this goal: in a search, `auto` asks for hits.
    pub(crate) fn searching(&self, strategy: &Strategy) -> Strategy {
        match &self.find {
            Some(find) if *strategy == Strategy::default() => {
                format!("{}+{RANDOM}@{EXPLORING}", find.strategy()).as_str().into()
            }
            _ => strategy.clone(),
        }
    }

    /// The model of classes for this pool. In a search among texts `auto` is the ranker, if that serves the strategy.
    pub(crate) fn model_for(&self, strategy: &Strategy, pool: &Pool) -> Model {
        let ranks =
            self.find.is_some() && self.model == Model::default() && pool.has(|kind| kind == Kind::Words);
        let ranker = Some(RANKER.into()).filter(|ranker| ranks && pair(ranker, strategy).is_ok());
        ranker.unwrap_or_else(|| self.model.clone())
    }

    /// That model and the strategy as ready objects.
    pub(crate) fn methods(
        &self,
        strategy: &Strategy,
        pool: &Pool,
    ) -> Result<(Arc<dyn Estimator>, askless_core::Strategy)> {
        pair(&self.model_for(strategy, pool), &self.searching(strategy))
    }

    /// A search learns its column as `classify` or `threshold` would, so it fills that goal in.
    pub(super) fn check_find(&mut self) -> Result<()> {
        let Some(find) = self.find.clone() else { return Ok(()) };
        let (classify, threshold) = match find.hit {
            Hit::Class(_) => (Some(find.name.clone()), Vec::new()),
            Hit::Past { value, .. } => (None, vec![(find.name.clone(), value)]),
        };
        if self.outputs().is_empty() {
            (self.classify, self.threshold) = (classify.clone(), threshold.clone());
        }
        let listed = self.classes.iter().map(String::as_str);
        let problem = if (classify, threshold) != (self.classify.clone(), self.threshold.clone())
            || self.outputs().len() > 1
            || !self.regress.is_empty()
        {
            "it goes with no other goal".into()
        } else if !self.inputs.is_empty() {
            "it searches a pool; in a space, use maximize, minimize or threshold".into()
        } else if let Hit::Class(class) = &find.hit
            && !self.classes.is_empty()
            && find.class_among(listed).is_none()
        {
            format!("\"{class}\" is not one of the classes ({})", self.classes.join(", "))
        } else {
            return Ok(());
        };
        Err(Error::setting("find", problem))
    }
}
