//! The audit's promise at its boundary, and the plan's forecast against what audits really take.

use askless_core::RowId;
use askless_core::stop::{Audit, Check, Claim, Finding, Order, Plan};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const ROWS: usize = 1000;
const LABELS: Claim = Claim::Labels { max_error: 0.04 };
const RECALL: Claim = Claim::Recall { recall: 0.9, found: 180, uncovered: 0 };

/// Whoever answers. The careless one skips or changes half of the answers that show an error, and a few others.
#[derive(Clone, Copy)]
enum Oracle {
    Careful,
    Careless,
}

/// Audits a pool whose first `errors` rows are wrong, in batches with some clean-up, until there is a bound or
/// `most` rows have been asked. Gives the rows asked, and whether the bound was false.
fn audit(claim: Claim, errors: usize, oracle: Oracle, most: usize, seed: u64) -> (usize, bool) {
    let (mut random, order) = (Xoshiro256PlusPlus::seed_from_u64(seed), Order::new(seed, 0));
    let (mut audit, mut urn, mut unknown) = (Audit::new(ROWS, 0.95, 0), RowId::range(0..ROWS), 0);
    while audit.checks.len() < most {
        let chosen: Vec<RowId> = match oracle {
            Oracle::Careful => Vec::new(),
            Oracle::Careless => urn.iter().rev().copied().take(random.random_range(0..3)).collect(),
        };
        let batch = order.batch(&urn, &chosen, random.random_range(3..25));
        for &(row, drawn) in &batch {
            let is_wrong = row.index() < errors;
            let lapse =
                matches!(oracle, Oracle::Careless) && random.random_bool(if is_wrong { 0.5 } else { 0.002 });
            let finding = match (lapse, is_wrong) {
                (true, _) if claim == RECALL || random.random_bool(0.3) => Finding::Open,
                (true, _) => Finding::Unknown,
                (false, true) => Finding::Wrong,
                (false, false) => Finding::Right,
            };
            unknown += usize::from(is_wrong && finding == Finding::Open);
            audit.checks.push(Check { drawn, finding });
        }
        urn.retain(|row| batch.iter().all(|(asked, _)| asked != row));
        let allowed = claim.allowed(audit.covered(), audit.count(Finding::Wrong)).unwrap();
        if let Some(bound) = audit.bound(allowed) {
            return (
                audit.checks.len(),
                unknown + urn.iter().filter(|row| row.index() < errors).count() > bound,
            );
        }
    }
    (audit.checks.len(), false)
}

#[test]
fn pools_just_over_the_bound_pass_no_more_often_than_is_allowed() {
    for (claim, errors) in [(LABELS, 41), (RECALL, 24)] {
        for (oracle, least) in [(Oracle::Careful, 30), (Oracle::Careless, 10)] {
            let false_claims = (0..2000).filter(|&seed| audit(claim, errors, oracle, 400, seed).1).count();
            println!("{claim:?}: {false_claims} false claims in 2000");
            // The first audit spends 4%. Far fewer would mean that this test could not see a fault.
            assert!((least..=100).contains(&false_claims), "{claim:?}: {false_claims}");
        }
    }
}

#[test]
fn a_plan_says_how_long_an_audit_takes() {
    for (claim, errors) in [(LABELS, 0), (LABELS, 10), (LABELS, 20), (RECALL, 0), (RECALL, 8)] {
        let plan = Plan::new(&Audit::new(ROWS, 0.95, 0), claim, &[errors as f32 / ROWS as f32; 100], None);
        let taken: usize = (0..100).map(|seed| audit(claim, errors, Oracle::Careful, ROWS, seed).0).sum();
        let ratio = plan.total() as f64 / (taken as f64 / 100.0);
        assert!((0.75..1.3).contains(&ratio), "{claim:?} with {errors}: {plan:?} against {taken}");
    }
}

#[test]
fn a_plan_cleans_up_the_risky_rows_or_else_asks_them_all() {
    let audit = Audit::new(ROWS, 0.95, 0);
    let risks: Vec<f32> = (0..ROWS).map(|row| if row < 100 { 0.5 } else { 0.001 }).collect();
    let plan = Plan::new(&audit, LABELS, &risks, None);
    assert!((85..125).contains(&plan.clean_up) && plan.total() < 260, "{plan:?}");
    assert_eq!(Plan::new(&audit, LABELS, &[0.2; ROWS], None), Plan { clean_up: ROWS, draws: 0 });
}

#[test]
fn the_bound_is_the_least_that_the_formula_rules_in() {
    let finding = |at: usize| if at % 90 == 7 { Finding::Wrong } else { Finding::Right };
    let checks: Vec<Check> =
        (0..300).map(|at| Check { drawn: at % 5 != 2 || at == 7, finding: finding(at) }).collect();
    let audit = Audit { checks: checks.clone(), ..Audit::new(ROWS, 0.95, 1) };
    let ruled_out = |total: usize| {
        let (mut found, mut wealths) = (0, [1.0; 4]);
        checks.iter().enumerate().any(|(at, check)| {
            let x = f64::from(check.finding == Finding::Wrong);
            for (wealth, bet) in wealths.iter_mut().zip([0.25, 0.5, 0.75, 1.0]).filter(|_| check.drawn) {
                *wealth *= 1.0 + bet * ((total - found) as f64 / (ROWS - at) as f64 - x);
            }
            found += x as usize;
            wealths.iter().sum::<f64>() / 4.0 >= 1.0 / (0.16 * 0.05)
        })
    };
    let least = (0..ROWS).find(|left| ruled_out(4 + left + 1)).unwrap();
    assert_eq!((audit.bound(ROWS / 2), audit.bound(least - 1)), (Some(least), None));
}

#[test]
fn every_row_is_as_likely_to_be_drawn_first_whatever_is_chosen_beside_it() {
    let (urn, mut firsts) = (RowId::range(0..10), [0; 10]);
    for seed in 0..9000 {
        let batch = Order::new(seed, 0).batch(&urn, &[RowId(3)], 3);
        assert!(
            batch.len() == 3
                && batch[0].0 != batch[1].0
                && batch[1].0 != batch[2].0
                && batch[0].0 != batch[2].0
        );
        firsts[batch[0].0.index()] += usize::from(batch[0].1);
    }
    assert!(firsts.iter().all(|count| (510..690).contains(count)), "{firsts:?}");
}
