//! The probability that a row is a hit: of the class that is sought, or else of the rarest so far.

use crate::{Ability, Result, Round, Score, Scorer, Tile};

#[derive(Debug)]
pub(crate) struct Hits;

impl Score for Hits {
    fn needs(&self) -> Vec<Ability> {
        vec![Ability::Probabilities]
    }

    fn reason(&self) -> &str {
        "likely to be a hit"
    }

    fn is_chance(&self) -> bool {
        true
    }

    fn prepare<'a>(&'a self, round: &Round<'a>) -> Result<Box<dyn Scorer + 'a>> {
        let (model, training) = (round.model()?.as_probabilities()?, round.training());
        let wanted = training.wanted.map(|class| class as usize).unwrap_or_else(|| {
            let mut counts = vec![0; training.class_count];
            training.classes.iter().for_each(|&class| counts[class as usize] += 1);
            (0..counts.len()).min_by_key(|&class| counts[class]).unwrap_or(0)
        });
        Ok(Box::new(move |tile: Tile<'_>| Ok(model.probabilities(tile)?.line(wanted).to_vec())))
    }
}
