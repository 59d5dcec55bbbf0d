use askless::{Classifier, Error, Learner};

use crate::*;

#[test]
fn memory_a_folder_and_a_restart_give_the_same_questions() {
    let straight = rounds(&mut Learner::new(&pool(), settings()).unwrap(), 6);
    let folder = tempfile::tempdir().unwrap();
    let before = rounds(&mut Learner::init(folder.path(), &pool(), settings()).unwrap(), 3);
    let after = rounds(&mut Learner::open(folder.path()).unwrap(), 3);
    assert_eq!(straight, [before, after].concat());
}

#[test]
fn an_open_learner_sees_what_another_records() {
    let folder = tempfile::tempdir().unwrap();
    let mut first = Learner::init(folder.path(), &pool(), settings()).unwrap();
    let mut second = Learner::open(folder.path()).unwrap();
    rounds(&mut first, 2);
    assert_eq!(second.status().unwrap().answered, 8);
    first.undo().unwrap();
    assert_eq!(first.add(&pool()).unwrap().positions, ROWS..2 * ROWS);
    second.tell([(2 * ROWS - 1, "low")]).unwrap();
    assert_eq!(second.pending().unwrap(), first.pending().unwrap());
    assert_eq!(second.status().unwrap(), Learner::open(folder.path()).unwrap().status().unwrap());
    assert_eq!((first.counts().unwrap().answered, first.pending().unwrap().len()), (5, 4));
}

#[test]
fn an_interrupted_call_records_nothing() {
    let mut learner = Learner::new(&pool(), settings()).unwrap();
    learner.interrupt().raise();
    assert!(matches!(learner.ask(3), Err(Error::Method(askless::core::Error::Interrupted))));
    learner.interrupt().clear();
    assert_eq!(rounds(&mut learner, 2), rounds(&mut Learner::new(&pool(), settings()).unwrap(), 2));
}

#[test]
fn a_classifier_outlives_its_learner_and_refuses_damaged_bytes() {
    let mut learner = Learner::new(&pool(), settings()).unwrap();
    rounds(&mut learner, 3);
    let mut bytes = learner.classifier().unwrap().to_bytes().unwrap();
    let restored = Classifier::from_bytes(&bytes, None).unwrap();
    assert_eq!(restored.predict(&pool()).unwrap(), learner.predict(&pool()).unwrap());
    bytes[20] ^= 1;
    assert!(matches!(
        Classifier::from_bytes(&bytes, None),
        Err(Error::Method(askless::core::Error::Unreadable))
    ));
}

#[test]
fn rows_that_are_skipped_or_failed_are_not_asked() {
    let mut learner = Learner::new(&pool(), settings()).unwrap();
    assert_eq!((learner.skip(&["0", "1"]).unwrap().skipped, learner.fail(&["2"]).unwrap().failed), (2, 1));
    let asked = learner.ask(ROWS).unwrap();
    assert!(asked.len() == ROWS - 3 && asked.iter().all(|question| question.position > 2));
}
