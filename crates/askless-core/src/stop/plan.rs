//! The fewest answers that should finish an [`Audit`]: first the riskiest rows, then uniform draws.
//!
//! Say that clean-up leaves e errors among R rows, the claim fails at a errors, and a share f is then drawn. The
//! supposed share of errors in the urn, summed over the draws, is (a − e(1 − f)) ln(1/(1 − f)) + ef. That gives
//! each bet's expected log wealth, and the plan is the cheapest pair of clean-up and draws that makes it enough.
//!
//! A plan only decides what is asked. However wrong it is, the bound stays true.

use std::collections::HashMap;

use super::audit::{Audit, BETS, Finding};

/// The amounts of clean-up and of draws that are tried grow by these factors.
const GROWTH: [f64; 2] = [1.2, 1.04];

/// Draws show how good the labels are, which clean-up does not. So labels get the least clean-up that makes the
/// total no more than this many times the lowest.
const SLACK: f64 = 1.06;

/// What is to be shown of the rows that have no answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Claim {
    /// At most this share of their labels are wrong.
    Labels {
        /// ε.
        max_error: f64,
    },
    /// So few of them are hits that this share of all hits has been found.
    Recall {
        /// r.
        recall: f64,
        /// The hits found.
        found: usize,
        /// The rows with no answer that the audit does not cover, which must all be taken for hits.
        uncovered: usize,
    },
}

impl Claim {
    /// The most errors that it allows among so many `covered` rows, once `more` have been found.
    pub fn allowed(self, covered: usize, more: usize) -> Option<usize> {
        // The margin keeps a product that is whole in decimals from rounding down.
        let whole = |value: f64| (value + 1e-9) as usize;
        match self {
            Self::Labels { max_error } => Some(whole(max_error * covered as f64)),
            Self::Recall { recall, found, uncovered } => {
                whole((found + more) as f64 * (1.0 - recall) / recall).checked_sub(uncovered)
            }
        }
    }
}

/// How a model that is not yet frozen gains from clean-up: its errors fall as answers^−`decay`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Learning {
    /// The answers so far.
    pub answers: usize,
    /// The exponent.
    pub decay: f64,
}

/// What is still to be asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plan {
    /// How many of the riskiest rows.
    pub clean_up: usize,
    /// How many uniform draws after those.
    pub draws: usize,
}

impl Plan {
    /// The cheapest plan, which at worst is to ask every row. `risks` are the chances of being wrong of the rows
    /// in the urn, or of a uniform sample of them.
    pub fn new(audit: &Audit, claim: Claim, risks: &[f32], learning: Option<Learning>) -> Self {
        let (urn, tails) = (audit.unasked(), Tails::new(risks, audit.unasked()));
        let mut past = Past { audit, claim, open: audit.count(Finding::Open), wealths: HashMap::new() };
        let slack = if matches!(claim, Claim::Labels { .. }) { SLACK } else { 1.0 };
        let (mut plans, mut lowest) = (Vec::new(), urn);
        for clean_up in amounts(GROWTH[0]) {
            if clean_up >= lowest {
                break;
            }
            let gain = learning.map_or(1.0, |Learning { answers, decay }| {
                (1.0 + clean_up as f64 / answers.max(1) as f64).powf(-decay)
            });
            let (found, left) = (tails.after(0) - tails.after(clean_up), gain * tails.after(clean_up));
            let mut draws = amounts(GROWTH[1]).take_while(|draws| clean_up + draws < lowest);
            if let Some(draws) = draws.find(|&draws| past.suffices(urn - clean_up, found, left, draws)) {
                lowest = clean_up + draws;
                plans.push(Self { clean_up, draws });
            }
        }
        let chosen = plans.into_iter().find(|plan| plan.total() as f64 <= slack * lowest as f64);
        chosen.unwrap_or(Self { clean_up: urn, draws: 0 })
    }

    /// The answers in all.
    pub fn total(self) -> usize {
        self.clean_up + self.draws
    }
}

fn amounts(growth: f64) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(0), move |&amount| Some((amount as f64 * growth) as usize + 1))
}

/// The errors to expect once the riskiest rows are gone.
struct Tails {
    /// The sums of the smallest risks, from none to all.
    sums: Vec<f64>,
    rows: usize,
}

impl Tails {
    fn new(risks: &[f32], rows: usize) -> Self {
        let mut sorted = risks.to_vec();
        sorted.sort_unstable_by(f32::total_cmp);
        let mut sums = vec![0.0];
        sorted.iter().for_each(|&risk| sums.push(sums[sums.len() - 1] + f64::from(risk)));
        Self { sums, rows }
    }

    fn after(&self, gone: usize) -> f64 {
        let sample = self.sums.len() - 1;
        self.sums[(self.rows - gone) * sample / self.rows] * self.rows as f64 / sample.max(1) as f64
    }
}

/// The audit so far, with its wealth under each supposition that has been tried.
struct Past<'a> {
    audit: &'a Audit,
    claim: Claim,
    open: usize,
    wealths: HashMap<usize, [f64; 4]>,
}

impl Past<'_> {
    /// Whether so many `draws` should do, once clean-up has `found` some errors and left `errors` among `rows`.
    fn suffices(&mut self, rows: usize, found: f64, errors: f64, draws: usize) -> bool {
        let share = draws as f64 / rows as f64;
        let (drawn, covered) = (errors * share, rows - draws + self.open);
        let more = (found + drawn).round() as usize;
        let Some(allowed) = self.claim.allowed(covered, more) else { return false };
        if allowed >= covered {
            return true;
        }
        let supposed = (allowed + 1).saturating_sub(self.open) as f64;
        let sum = -(supposed - errors + drawn) * (1.0 - share).ln() + drawn;
        let mean = (sum / draws.max(1) as f64).clamp(1e-12, 1.0);
        // Errors that are yet to be found were in the urn at every draw so far.
        let past = self.wealths.entry(allowed + more).or_insert_with_key(|&most| self.audit.wealth(most).1);
        let growth =
            |bet: f64| (draws as f64 - drawn) * (bet * mean).ln_1p() + drawn * (bet * (mean - 1.0)).ln_1p();
        let wealth: f64 = past.iter().zip(BETS).map(|(past, bet)| (past.ln() + growth(bet)).exp()).sum();
        wealth / BETS.len() as f64 * self.audit.risk >= 1.0
    }
}
