//! One batch from the outputs of a model trained elsewhere.

use crate::{
    Ability, Committee, Dense, Error, Features, Grid, Interrupt, Model, Pool, Probabilities, Progress,
    Question, Result, Round, RowId, Tile, Training, catalogue,
};

/// What another model made of each row of a pool. Give either or both.
#[derive(Clone, Default)]
pub struct Outputs {
    /// Rows × classes: one matrix, or one for each member of an ensemble.
    pub probabilities: Vec<Dense>,
    /// Features in which near rows are alike.
    pub embeddings: Option<Features>,
}

/// Chooses `count` rows that are not `taken` (answered or pending), by the strategy named.
///
/// `auto` is the usual one given both outputs, `margin` given only probabilities, and covers the
/// pool given only embeddings.
pub fn select(
    outputs: &Outputs,
    strategy: &str,
    taken: &[RowId],
    count: usize,
    seed: u64,
    interrupt: &Interrupt,
) -> Result<Vec<Question>> {
    let automatic = strategy.trim() == "auto";
    let chosen =
        catalogue::strategy(if automatic && outputs.embeddings.is_none() { "margin" } else { strategy })?;
    let given = Given::new(&outputs.probabilities)?;
    let abilities = given.as_ref().map_or(Vec::new(), Given::abilities);
    let features = match (&outputs.embeddings, outputs.probabilities.first()) {
        (None, None) => return Err(Error::Shape("give probabilities, embeddings or both".into())),
        (Some(embeddings), Some(first)) if embeddings.rows() != first.rows() => {
            return Err(Error::Shape(format!(
                "{} embeddings do not match {} rows of probabilities",
                embeddings.rows(),
                first.rows()
            )));
        }
        (Some(embeddings), _) => embeddings.clone(),
        (None, _) if chosen.measures_distance() => {
            return Err(Error::Shape(format!("the strategy {strategy} needs embeddings")));
        }
        // Rows with equal probabilities need not be copies, so each is told apart by its position.
        (None, Some(first)) => Features::from_values(
            (0..first.rows()).flat_map(|row| [row >> 16, row & 0xffff].map(|part| part as f32)).collect(),
            2,
        )?,
    };
    if let Some(missing) = chosen.lacks(&abilities).filter(|_| !automatic) {
        return Err(Error::Unable(missing));
    }
    if let Some(row) = taken.iter().find(|row| row.index() >= features.rows()) {
        return Err(Error::UnknownRow { row: row.index(), rows: features.rows() });
    }
    let pool = Pool::of_any_rows(features)?;
    let class_count = outputs.probabilities.first().map_or(0, Dense::columns);
    let training = Training {
        pool: &pool,
        targets: None,
        rows: &[],
        classes: &[],
        class_count,
        wanted: None,
        seed,
        interrupt,
    };
    let progress = Progress { pending: taken.to_vec(), asked: taken.len() as u64, ..Progress::default() };
    let mut round = Round::new(training, given.as_ref().map(|given| given as &dyn Model), &progress);
    chosen.choose(&mut round, count)?;
    Ok(round.into_questions())
}

/// A model that looks its outputs up.
struct Given<'a>(&'a [Dense]);

impl<'a> Given<'a> {
    fn new(members: &'a [Dense]) -> Result<Option<Self>> {
        let Some(first) = members.first() else { return Ok(None) };
        let shape = |member: &Dense| (member.rows(), member.columns());
        if first.columns() < 2 {
            return Err(Error::Shape("probabilities need a column for each of two or more classes".into()));
        }
        if let Some(other) = members.iter().map(shape).find(|&other| other != shape(first)) {
            return Err(Error::Shape(format!(
                "the members' shapes differ: {:?} and {other:?}",
                shape(first)
            )));
        }
        let sound =
            |row: &[f32]| row.iter().all(|&p| p >= 0.0) && (row.iter().sum::<f32>() - 1.0).abs() < 0.02;
        match members
            .iter()
            .find_map(|member| member.values().chunks_exact(first.columns()).position(|row| !sound(row)))
        {
            Some(row) => Err(Error::Shape(format!(
                "the probabilities of row {row} are not from 0 to 1 with a sum of 1; apply softmax to logits"
            ))),
            None => Ok(Some(Self(members))),
        }
    }

    fn abilities(&self) -> Vec<Ability> {
        [Ability::Probabilities].into_iter().chain((self.0.len() > 1).then_some(Ability::Committee)).collect()
    }

    fn member(member: &Dense, tile: Tile<'_>) -> Grid {
        let (values, classes) = (member.values(), member.columns());
        Grid::from_fn(classes, tile.len(), |class, at| values[tile.rows[at].index() * classes + class])
    }
}

impl Model for Given<'_> {
    fn describe(&self) -> String {
        "the probabilities given".into()
    }

    fn as_probabilities(&self) -> Result<&dyn Probabilities> {
        Ok(self)
    }

    fn as_committee(&self) -> Result<&dyn Committee> {
        Ok(self)
    }
}

impl Committee for Given<'_> {
    fn for_each_member(&self, tile: Tile<'_>, visit: &mut dyn FnMut(&Grid)) -> Result<()> {
        self.0.iter().for_each(|member| visit(&Self::member(member, tile)));
        Ok(())
    }
}

impl Probabilities for Given<'_> {
    fn probabilities(&self, tile: Tile<'_>) -> Result<Grid> {
        let mut mean = Grid::zeros(self.0[0].columns(), tile.len());
        self.0
            .iter()
            .for_each(|member| mean.add_scaled(1.0 / self.0.len() as f32, &Self::member(member, tile)));
        Ok(mean)
    }
}
