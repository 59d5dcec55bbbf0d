//! Several people labelling at once.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use askless::core::{Ability, Estimator, Model as Fitted, Training, agreement};
use askless::data::text_column;
use askless::desk::{Answer, Card, Effect, FieldKind, Filter, Part, Refusal, Sharing, Verdict};
use askless::{Desk, Error, Learner, Model, Settings, Table};

use crate::{ROWS, pool, rounds, settings, truth};

const PATIENCE: Duration = Duration::from_secs(60);

fn sharing(overlap: f64, lease: Duration) -> Sharing {
    let mut sharing = Sharing::default();
    (sharing.overlap, sharing.lease) = (overlap, lease);
    sharing
}

fn open(sharing: Sharing) -> (Learner, Desk) {
    let mut learner = Learner::new(&pool(), settings()).unwrap();
    let desk = learner.desk(sharing).unwrap();
    (learner, desk)
}

fn hand(desk: &Desk, labeller: &str, size: usize) -> Vec<Card> {
    desk.take(labeller, Some(size), PATIENCE).unwrap().cards
}

fn take(desk: &Desk, labeller: &str, size: usize) -> Vec<String> {
    hand(desk, labeller, size).into_iter().map(|card| card.id).collect()
}

fn class(id: &str, class: &str) -> Vec<Answer> {
    vec![Answer { id: id.into(), answer: Verdict::Class(class.into()) }]
}

fn say(desk: &Desk, labeller: &str, id: &str, name: &str) -> Effect {
    desk.answer(labeller, class(id, name)).unwrap()[0]
}

fn exported(learner: &mut Learner, column: &str, id: &str) -> String {
    let table = learner.export().unwrap();
    table.text(table.require(column).unwrap()).unwrap().get(id.parse().unwrap()).into()
}

fn classes(desk: &Desk) -> Vec<(String, Option<char>, usize)> {
    let choices = desk.overview(None, Duration::ZERO).unwrap().classes.unwrap();
    choices.into_iter().map(|choice| (choice.name, choice.key, choice.answered)).collect()
}

#[test]
fn labellers_on_two_desks_answer_every_row_once() {
    let folder = tempfile::tempdir().unwrap();
    let mut quick = settings();
    (quick.model, quick.strategy) = ("logistic".into(), "margin".into());
    let mut learner = Learner::init(folder.path().join("p"), &pool(), quick).unwrap();
    let desks =
        [(); 2].map(|()| Learner::open(folder.path().join("p")).unwrap().desk(Sharing::default()).unwrap());
    let work = |number: usize| {
        let (desk, name, mut seen) = (&desks[number % 2], format!("labeller {number}"), Vec::new());
        while let ids @ [_, ..] = take(desk, &name, 5).as_slice() {
            let answers = ids.iter().flat_map(|id| class(id, truth(id.parse().unwrap()))).collect();
            assert!(desk.answer(&name, answers).unwrap().iter().all(|effect| *effect == Effect::Recorded));
            seen.extend_from_slice(ids);
        }
        seen
    };
    let seen: Vec<String> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..8).map(|number| scope.spawn(move || work(number))).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    assert_eq!((seen.len(), seen.iter().collect::<HashSet<_>>().len()), (ROWS, ROWS));
    assert_eq!(learner.counts().unwrap().answered, ROWS);
}

#[test]
fn an_expired_lease_passes_the_same_question_on_and_a_late_answer_overwrites_nothing() {
    let three = pool().take(&[0, 1, 2]).unwrap();
    let mut learner = Learner::new(&three, settings()).unwrap();
    let brief = learner.desk(sharing(0.0, Duration::from_millis(1))).unwrap();
    let desk = learner.desk(Sharing::default()).unwrap();
    let kept = take(&desk, "stays", 1);
    let left = take(&brief, "walks away", 3);
    assert_eq!(left.len(), 2);
    std::thread::sleep(Duration::from_millis(5));
    assert_eq!(take(&desk, "stays", 3), [kept, left.clone()].concat());
    assert_eq!(brief.take("walks away", None, PATIENCE).unwrap().with_others, 3);

    assert_eq!(say(&desk, "stays", &left[0], "low"), Effect::Recorded);
    assert_eq!(say(&brief, "walks away", &left[0], "high"), Effect::SecondOpinion);
    assert_eq!(exported(&mut learner, "level", &left[0]), "low");
    assert_eq!(learner.counts().unwrap().team.unwrap().disagreements, 1);
}

#[test]
fn a_second_opinion_is_blind_and_a_disagreement_waits_to_be_settled() {
    let (mut learner, desk) = open(sharing(1.0, PATIENCE));
    let ids = take(&desk, "first", 3);
    for (id, name) in ids.iter().zip(["low", "high", "low"]) {
        say(&desk, "first", id, name);
        desk.note("first", id, "it is plainly so").unwrap();
    }
    let again = hand(&desk, "second", 3);
    assert!(again.iter().all(|card| ids.contains(&card.id)));
    assert!(
        again.iter().all(|card| card.answer.is_none() && card.opinions.is_empty() && card.notes.is_empty())
    );
    for (id, name) in ids.iter().zip(["low", "high", "high"]) {
        assert_eq!(say(&desk, "second", id, name), Effect::SecondOpinion);
    }
    let team = learner.counts().unwrap().team.unwrap();
    assert_eq!((team.overlap, team.disagreements, team.awaiting), (3, 1, 0));
    assert!((team.alpha.unwrap() - 4.0 / 9.0).abs() < 1e-12);
    let disputed = desk.history(Filter { disputed: true, ..Filter::default() }, Part::default()).unwrap();
    assert_eq!((disputed.total, &disputed.cards[0].id), (1, &ids[2]));

    assert_eq!(desk.settle("third", class(&ids[2], "high")).unwrap(), [Effect::Corrected]);
    let settled = learner.counts().unwrap().team.unwrap();
    assert_eq!((settled.disagreements, settled.alpha), (0, team.alpha));
    assert_eq!(exported(&mut learner, "level", &ids[2]), "high");
}

#[test]
fn undo_takes_back_only_ones_own_answer_and_returns_its_question_first() {
    let (mut learner, desk) = open(Sharing::default());
    let (own, other) = (take(&desk, "first", 2), take(&desk, "second", 1));
    say(&desk, "first", &own[0], "low");
    assert_eq!(say(&desk, "first", &own[0], "LOW"), Effect::Unchanged);
    take(&desk, "first", 2);
    say(&desk, "second", &other[0], "high");
    assert_eq!(desk.undo("first").unwrap(), own[..1]);
    assert_eq!(take(&desk, "first", 2), own);
    assert_eq!(exported(&mut learner, "level", &other[0]), "high");
    assert!(matches!(desk.undo("first"), Err(Error::NothingToUndo)));
}

#[test]
fn classes_keep_their_keys_and_a_merge_can_be_undone() {
    let (mut learner, desk) = open(Sharing::default());
    for (id, name) in [("0", "wren"), ("1", "7"), ("2", "crow"), ("3", "Wren")] {
        say(&desk, "first", id, name);
    }
    desk.add_class("auk").unwrap();
    let choice = |name: &str, key, answered| (name.to_owned(), Some(key), answered);
    let before = [choice("wren", '1', 2), choice("7", '7', 1), choice("crow", '2', 1), choice("auk", '3', 0)];
    assert_eq!(classes(&desk), before);

    assert_eq!(desk.rename_class("crow", "raven").unwrap(), 1);
    assert_eq!(learner.rename_class("raven", "wren").unwrap(), 1);
    assert_eq!(classes(&desk), [choice("wren", '1', 3), choice("7", '7', 1), choice("auk", '2', 0)]);
    assert_eq!(exported(&mut learner, "level", "2"), "wren");
    (0..2).for_each(|_| drop(learner.undo().unwrap()));
    assert_eq!(classes(&desk), before);
}

#[test]
fn a_bad_answer_records_none_of_its_batch() {
    let mut fixed = settings();
    fixed.classes = vec!["low".into(), "high".into()];
    let mut learner = Learner::new(&pool(), fixed).unwrap();
    let desk = learner.desk(Sharing::default()).unwrap();
    let refusal =
        |second: Vec<Answer>| desk.answer("first", [class("0", "low"), second].concat()).unwrap_err();
    assert!(matches!(refusal(class("1", "middling")), Error::Refused(Refusal::UnknownClass { .. })));
    assert!(matches!(refusal(class("0", "high")), Error::Refused(Refusal::Repeated { .. })));
    assert!(matches!(refusal(class("200", "high")), Error::UnknownId { .. }));
    assert!(matches!(desk.answer(" ", class("0", "low")), Err(Error::Refused(Refusal::BadName { .. }))));
    assert!(matches!(
        desk.rename_class("low", "small"),
        Err(Error::Refused(Refusal::NamedInSettings { .. }))
    ));
    assert_eq!(learner.counts().unwrap().answered, 0);
}

#[test]
fn numbers_are_answered_in_a_space() {
    let mut settings = Settings::regress("y");
    settings.inputs = vec!["x=0..1".parse().unwrap()];
    let mut learner = Learner::new(None, settings).unwrap();
    let desk = learner.desk(Sharing::default()).unwrap();
    let id = take(&desk, "first", 1).concat();
    let numbers = |name: &str, value| {
        vec![Answer { id: id.clone(), answer: Verdict::Numbers([(name.into(), value)].into()) }]
    };
    for bad in [numbers("z", 1.0), numbers("y", f64::NAN), class(&id, "low")] {
        assert!(matches!(desk.answer("first", bad), Err(Error::Refused(_))));
    }
    assert_eq!(desk.answer("first", numbers("y", 1.5)).unwrap(), [Effect::Recorded]);
    assert_eq!(desk.answer("first", numbers("y", 2.5)).unwrap(), [Effect::Corrected]);
    assert_eq!(exported(&mut learner, "y", &id), "2.5");
}

#[test]
fn a_closed_desk_leaves_pending_only_what_labellers_hold_or_others_asked() {
    let mut learner = Learner::new(&pool(), settings()).unwrap();
    let own = learner.ask(3).unwrap();
    let desk = learner.desk(Sharing::default()).unwrap();
    let held = take(&desk, "first", 5);
    take(&desk, "second", 4);
    desk.leave("second").unwrap();
    assert!(learner.pending().unwrap().len() >= 9);
    drop(desk);
    let pending: HashSet<_> = learner.pending().unwrap().into_iter().map(|question| question.id).collect();
    assert_eq!(pending, own.into_iter().map(|question| question.id).chain(held).collect());
}

/// A model whose fit lasts for as long as the test holds the lock.
#[derive(Debug)]
struct Slow(Arc<Mutex<()>>);

impl Estimator for Slow {
    fn abilities(&self) -> Vec<Ability> {
        Broken.abilities()
    }

    fn fit(&self, training: &Training<'_>) -> askless::core::Result<Box<dyn Fitted>> {
        drop(self.0.lock());
        Broken.fit(training)
    }
}

#[test]
fn labelling_never_waits_for_a_fit() {
    let (mut learner, gate) = (Learner::new(&pool(), settings()).unwrap(), Arc::new(Mutex::new(())));
    rounds(&mut learner, 2);
    learner.use_methods(Model::custom("slow", Arc::new(Slow(Arc::clone(&gate)))), "margin".into()).unwrap();
    let held = gate.lock().unwrap();
    let desk = learner.desk(Sharing::default()).unwrap();
    // Declared after the desk, so that a failure here frees the fit before the desk waits for it.
    let _held = held;
    for _ in 0..3 {
        assert_eq!(say(&desk, "first", &take(&desk, "first", 1)[0], "low"), Effect::Recorded);
    }
}

#[derive(Debug)]
struct Broken;

impl Estimator for Broken {
    fn abilities(&self) -> Vec<Ability> {
        vec![Ability::Probabilities]
    }

    fn fit(&self, _: &Training<'_>) -> askless::core::Result<Box<dyn Fitted>> {
        Err(askless::core::Error::Shape("out of order".into()))
    }
}

#[test]
fn labelling_goes_on_when_the_model_fails_and_the_failure_is_shown() {
    let mut learner = Learner::new(&pool(), settings()).unwrap();
    rounds(&mut learner, 2);
    learner.use_methods(Model::custom("broken", Arc::new(Broken)), "margin".into()).unwrap();
    let desk = learner.desk(Sharing::default()).unwrap();
    while !desk.overview(None, Duration::ZERO).unwrap().failure.is_some_and(|it| it.contains("out of order"))
    {
        std::thread::sleep(Duration::from_millis(10));
    }
    let cards = hand(&desk, "first", 2);
    assert!(cards.len() == 2 && cards[0].reason.as_ref().unwrap().contains("at random"));
    assert_eq!(say(&desk, "first", &cards[0].id, "low"), Effect::Recorded);
}

#[test]
fn the_word_that_decides_the_class_is_marked() {
    let text = |row: usize| {
        format!(
            "Élan {} of the {} évening {}",
            ["walk", "talk", "meal"][row % 3],
            ["lovely", "dreadful"][row % 2],
            row % 7
        )
    };
    let table = Table::from_columns("texts", vec![("text".into(), text_column((0..42).map(text).map(Some)))])
        .unwrap();
    let mut settings = Settings::classify("mood");
    (settings.embed, settings.columns) = (vec!["none".into()], [("text".into(), askless::Role::Text)].into());
    let mut learner = Learner::new(&table, settings).unwrap();
    learner.tell((0..24).map(|row| (row, ["glad", "sad"][row % 2]))).unwrap();
    let desk = learner.desk(Sharing::default()).unwrap();
    let asked = std::iter::repeat_with(|| hand(&desk, "first", 18)).find(|cards| cards.len() == 18).unwrap();
    let marked: Vec<_> =
        asked.iter().map(|card| &card.fields[0]).filter(|text| !text.pieces.is_empty()).collect();
    assert!(!marked.is_empty());
    for text in marked {
        assert_eq!(text.pieces.iter().map(|piece| piece.text.as_str()).collect::<String>(), text.value);
        let strongest = text.pieces.iter().find(|piece| piece.weight == 1.0).unwrap();
        assert!(["lovely", "dreadful"].contains(&strongest.text.as_str()), "{text:?}");
    }
}

#[test]
fn alpha_equals_its_definition_over_all_pairs() {
    let unit = |at: usize| (0..1 + at % 4).map(|coder| ((at * 5 + coder * (at % 3)) % 4) as f64).collect();
    let units: Vec<Vec<f64>> = (0..30).map(unit).collect();
    let slow = |distance: fn(f64, f64) -> f64| {
        let pairs = |values: &[f64]| {
            values.iter().flat_map(|&a| values.iter().map(move |&b| distance(a, b))).sum::<f64>()
        };
        let paired: Vec<Vec<f64>> = units.iter().filter(|unit| unit.len() > 1).cloned().collect();
        let count = paired.concat().len() as f64;
        let observed = paired.iter().map(|unit| pairs(unit) / (unit.len() - 1) as f64).sum::<f64>() / count;
        1.0 - observed / (pairs(&paired.concat()) / (count * (count - 1.0)))
    };
    let classes: Vec<Vec<u8>> =
        units.iter().map(|unit| unit.iter().map(|&value| value as u8).collect()).collect();
    assert!((agreement::of_classes(&classes).unwrap() - slow(|a, b| f64::from(a != b))).abs() < 1e-12);
    assert!((agreement::of_numbers(&units).unwrap() - slow(|a, b| (a - b).powi(2))).abs() < 1e-12);
    assert_eq!((agreement::of_classes(&[vec![1, 1]]), agreement::of_numbers(&[vec![0.1; 3]])), (None, None));
}

#[test]
fn a_labeller_whose_leases_have_expired_still_gets_a_full_hand() {
    let (mut learner, desk) = open(sharing(0.0, Duration::from_nanos(1)));
    learner.ask(2).unwrap();
    assert_eq!(take(&desk, "slow", 3).len(), 3);
}

#[test]
fn the_machines_labels_come_in_parts_with_the_most_doubtful_first() {
    let (mut learner, desk) = open(Sharing::default());
    rounds(&mut learner, 3);
    let predictions = learner.predict(&pool()).unwrap();
    let high = |offset, limit| desk.rest(Some("high".into()), Part { offset, limit }).unwrap();
    let (all, some) = (high(0, 500), high(10, 5));
    assert_eq!((some.total, &some.cards[..]), (all.cards.len(), &all.cards[10..15]));
    assert!(all.cards.is_sorted_by_key(|card| card.guesses[0].probability));
    for card in &all.cards {
        let row: usize = card.id.parse().unwrap();
        assert!(card.answer.is_none() && card.guesses[0].probability == predictions.probabilities()[2 * row]);
    }
}

#[test]
fn a_streams_sentences_are_shown_as_prose() {
    let mut settings = settings();
    (settings.stream, settings.share) = (true, Some(1.0));
    let mut learner = Learner::new(None, settings).unwrap();
    let cells = [("message", "my parcel has not come"), ("town", "New York")];
    let columns = cells.map(|(name, cell)| (name.into(), text_column([Some(cell); 3])));
    learner.offer(&Table::from_columns("the rows", columns.into()).unwrap()).unwrap();
    let card = hand(&learner.desk(Sharing::default()).unwrap(), "first", 1).remove(0);
    assert_eq!(
        Vec::from_iter(card.fields.iter().map(|field| field.kind)),
        [FieldKind::Text, FieldKind::Value]
    );
}
