//! What stands in for a full scan where the default model cannot afford one.

use std::collections::HashSet;

use askless_core::ClassId;

use crate::data::Table;
use crate::harness::{Method, rows};

#[test]
fn a_sample_grows_until_it_holds_the_few_close_calls() {
    let table = Table::clouds(60_000, 2, 2, 5.0);
    let closest = |strategy: &str| {
        let asked = Method::new("auto", strategy).start(&table).tell(0..200).ask(20);
        asked.iter().filter(|question| question.score.is_some_and(|score| score > 0.5)).count()
    };
    let (sampled, whole) = (closest("auto:sample=1"), closest("auto:sample=60000"));
    assert!(whole >= 5 && sampled == whole, "{sampled} against {whole}");
}

#[test]
fn a_large_batch_takes_distinct_close_calls() {
    let asked = Method::new("auto", "auto").start(&Table::clouds(30_000, 3, 2, 1.0)).tell(0..100).ask(700);
    assert_eq!(rows(&asked).into_iter().collect::<HashSet<_>>().len(), 700);
    assert!(asked.iter().filter(|question| question.score.is_some_and(|score| score > 0.5)).count() > 600);
}

#[test]
fn a_guided_search_finds_the_likeliest_hits_of_the_whole_pool() {
    let mut run = Method::new("auto", "hits").start(&Table::clouds(70_000, 240, 2, 2.0));
    run.progress.wanted = Some(ClassId(0));
    let chances = run.tell(0..1500).predict();
    let mut order: Vec<usize> = (1500..70_000).collect();
    order.sort_by(|&a, &b| chances.probabilities(b)[0].total_cmp(&chances.probabilities(a)[0]));
    let found = rows(&run.ask(100)).iter().filter(|row| order[..100].contains(row)).count();
    assert!(found >= 95, "{found} of the best 100");
}
