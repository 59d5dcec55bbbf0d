//! Whether to ask about the row that is passing.
//!
//! Every row earns `share` of a question, and a question may be asked while anything is in hand. So the questions
//! never run ahead of the share, and in any stretch of rows they differ from it by less than [`MOST_SAVED`] + 1.
//! A score is judged beside the latest ones, which lets any score feed any rule whatever its scale.

use serde::{Deserialize, Serialize};

use crate::numeric::mix;

/// The most questions that can be saved up.
const MOST_SAVED: f64 = 8.0;
/// The questions that `auto` likes to have in hand, for a sudden doubt.
const RESERVE: f64 = 4.0;
/// The share of `auto`'s questions that a coin chooses. Only those can show a drift far from the boundary.
const BY_COIN: f64 = 0.2;
/// While a drift is suspected, the surer half of the rows are asked this many times as often as the share.
/// A wrong guess tells most there.
const PROBING: f64 = 8.0;
/// How many scores a new one is judged beside.
const RECENT: usize = 512;

/// How a gate chooses. [`catalogue::gate`](crate::catalogue::gate) makes one from its name.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Rule {
    /// The highest of the recent scores, and some rows by a coin. It spends the whole share.
    Auto,
    /// A coin alone. It spends the whole share.
    Random,
    /// Every score above a threshold.
    Fixed {
        /// In the score's own units.
        threshold: f64,
    },
    /// A threshold that rises after a question and falls after a pass (Žliobaitė et al. 2014).
    Variable {
        /// The fraction by which it moves.
        step: f64,
        /// The share of the rows that go to a coin instead. Above 0, this is their split strategy.
        coin: f64,
    },
    /// A coin with probability b / (b + the score's distance from the highest) (Cesa-Bianchi et al. 2006).
    Selective {
        /// The distance at which that is a half.
        b: f64,
    },
    /// A coin that favours high scores, whose answers weigh the inverse of its probability (Beygelzimer et al. 2009).
    Weighted {
        /// The probability at the lowest score.
        least: f64,
    },
    /// Every row on which a committee disagrees (Cohn et al. 1994).
    Disagreement,
}

impl Rule {
    /// The score that it takes unless another is named, if that is not the margin.
    pub fn usual_score(self) -> Option<&'static str> {
        matches!(self, Self::Weighted { .. } | Self::Disagreement).then_some("vote-entropy")
    }
}

/// A row at the gate.
#[derive(Clone, Copy, Debug)]
pub struct Offer {
    /// The share of the rows that may be asked, from 0 to 1.
    pub share: f64,
    /// What the row is worth, once there is a model to say.
    pub score: Option<f32>,
    /// Whether the latest answers hint at a drift.
    pub in_doubt: bool,
}

/// The decision to ask.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pick {
    /// Why, unless it is for the row's score.
    pub reason: Option<&'static str>,
    /// Whether any row would have had the same chance.
    pub at_random: bool,
    /// How many times its answer should count.
    pub weight: u32,
}

impl Pick {
    const SCORED: Self = Self { reason: None, at_random: false, weight: 1 };
    const DRAWN: Self = Self { reason: Some("drawn at random"), at_random: true, weight: 1 };
    const PROBE: Self = Self { reason: Some("checks whether the stream has changed"), ..Self::SCORED };
}

/// All that a stream's decisions depend on, apart from the model. Store it to carry on later.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gate {
    /// How many rows have passed.
    pub seen: u64,
    /// The questions in hand; above −1.
    credit: f64,
    /// The logarithm of the share of the scores that pass a variable threshold.
    openness: f64,
    /// The place among `recent` of the oldest.
    oldest: usize,
    /// The latest scores. A gate that has lost them only chooses less well for a while.
    pub recent: Vec<f32>,
}

impl Gate {
    /// Lets a row pass that cannot be asked about, and so earns nothing.
    pub fn pass(&mut self) {
        self.seen += 1;
    }

    /// Decides about the next row.
    pub fn decide(&mut self, rule: Rule, seed: u64, offer: Offer) -> Option<Pick> {
        let draws = [0, 1].map(|turn| (mix(mix(seed, turn), self.seen) >> 11) as f64 / (1u64 << 53) as f64);
        self.seen += 1;
        self.credit = (self.credit + offer.share).min(MOST_SAVED);
        let score = offer.score.filter(|score| score.is_finite());
        let pick = match score {
            // The margin keeps rounding in the sum of the shares from buying a question.
            _ if self.credit < 1e-9 || offer.share <= 0.0 => None,
            Some(score) => self.choose(rule, offer, score, draws),
            None => (self.seen == 1 || draws[0] < offer.share + self.credit / 2.0).then_some(Pick::DRAWN),
        };
        self.credit -= f64::from(pick.is_some());
        match (score, self.recent.len()) {
            (None, _) => {}
            (Some(score), ..RECENT) => self.recent.push(score),
            (Some(score), _) => {
                self.recent[self.oldest % RECENT] = score;
                self.oldest = (self.oldest + 1) % RECENT;
            }
        }
        pick
    }

    fn choose(&mut self, rule: Rule, offer: Offer, score: f32, [coin, tie]: [f64; 2]) -> Option<Pick> {
        let by_coin = |chance: f64| (coin < chance).then_some(Pick::DRAWN);
        let by_score = |is_asked: bool| is_asked.then_some(Pick::SCORED);
        let rate = self.rate(offer.share);
        match rule {
            Rule::Auto if offer.in_doubt => {
                let is_telling = self.place(score, tie) > 0.5 && coin < PROBING * offer.share;
                (is_telling || rate >= 1.0).then_some(Pick::PROBE)
            }
            Rule::Auto => by_coin(BY_COIN * rate.min(1.0))
                .or_else(|| by_score(self.place(score, tie) < (1.0 - BY_COIN) * rate)),
            Rule::Random => by_coin(rate),
            Rule::Fixed { threshold } => by_score(f64::from(score) >= threshold),
            Rule::Variable { coin: share, .. } if coin < share => by_coin(share * offer.share),
            Rule::Variable { step, .. } => {
                let is_asked = self.place(score, tie) < self.openness.exp();
                self.openness += if is_asked { -step } else { step }.ln_1p();
                by_score(is_asked)
            }
            Rule::Selective { b } => by_score(coin < b / (b + self.range(score).1 - f64::from(score))),
            Rule::Weighted { least } => {
                let (low, high) = self.range(score);
                let chance = least + (1.0 - least) * (f64::from(score) - low) / (high - low).max(1e-30);
                // Rounding at random keeps the mean weight exact.
                (coin < chance).then_some(Pick { weight: (1.0 / chance + tie) as u32, ..Pick::SCORED })
            }
            Rule::Disagreement => by_score(score > 1e-6),
        }
    }

    /// How often to ask so as to spend the share: the more is in hand, the oftener, and always before any is lost.
    fn rate(&self, share: f64) -> f64 {
        // At first each answer teaches so much that none should wait.
        let reserve = (0.5 + share * self.seen as f64 / 16.0).min(RESERVE) * (1.0 - share);
        if self.credit + share > MOST_SAVED { f64::INFINITY } else { share * self.credit / reserve }
    }

    /// The share of the recent scores that are higher. `tie` decides its place among equal ones.
    fn place(&self, score: f32, tie: f64) -> f64 {
        let count = |is: fn(&f32, &f32) -> bool| {
            f64::from(self.recent.iter().map(|other| u32::from(is(other, &score))).sum::<u32>())
        };
        (count(f32::gt) + tie * (count(f32::eq) + 1.0)) / (self.recent.len() + 1) as f64
    }

    /// The lowest and the highest of the recent scores and this one.
    fn range(&self, score: f32) -> (f64, f64) {
        let widen = |(low, high): (f32, f32), &other: &f32| (low.min(other), high.max(other));
        let (low, high) = self.recent.iter().fold((score, score), widen);
        (low.into(), high.into())
    }
}
