//! A project's constraints, costs and value, as the mathematics wants them.

mod binding;

use std::sync::Arc;

use askless_core::regression::{Aim, Constraint, Goal, Place, Reading, Relation};
use askless_data::Table;

use binding::{Binder, Bound, Context};

use crate::formula::Formula;
use crate::names::{FIDELITY, SECONDS};
use crate::project::Measurement;
use crate::wording::listed;
use crate::{Error, Result, Settings};

/// The cost that is the time which each run takes.
const TIME: &str = "time";

/// A formula that must stand so to 0, once multiplied by the sign.
struct Condition {
    formula: Bound,
    sign: f64,
    relation: Relation,
}

impl Condition {
    fn at(&self, context: Context<'_>) -> f64 {
        self.sign * self.formula.at(context).unwrap_or(f64::NAN)
    }
}

/// The mathematics has an output for each of the settings', then one for each constraint on them, and
/// last one for a cost that is learned.
#[derive(Default)]
pub(crate) struct Terms {
    on_inputs: Vec<Arc<Condition>>,
    on_outputs: Vec<Condition>,
    /// For each level, if there are levels.
    level_costs: Vec<Bound>,
    /// Multiplies those.
    cost: Option<Bound>,
    /// The measurement that says what an answer cost, if that is only known afterwards.
    pub reported_cost: Option<String>,
    value: Option<Bound>,
}

impl Terms {
    pub fn new(settings: &Settings, pool: Option<&Table>) -> Result<Arc<Self>> {
        let (mut terms, binder) = (Self::default(), |key| Binder { settings, pool, key });
        if pool.is_some_and(|pool| pool.find(FIDELITY).is_some()) && !settings.fidelity.is_empty() {
            let problem = "the pool has a column of that name; list each candidate once, and tell earlier results with their fidelity";
            return Err(Error::mismatch("fidelity", problem));
        }
        for text in &settings.constraint {
            terms.constrain(&binder("constraint"), text)?;
        }
        terms.level_costs = settings
            .fidelity
            .iter()
            .map(|level| binder("fidelity").price(&level.cost))
            .collect::<Result<_>>()?;
        terms.value = settings.value.as_ref().map(|value| binder("value").function(value)).transpose()?;
        let Some((cost, binder)) = settings.cost.as_ref().zip(Some(binder("cost"))) else {
            return Ok(terms.into());
        };
        let text = cost.to_string();
        let formula = Formula::read(&text).ok().filter(|_| !cost.is_custom() && !cost.is_absent());
        match formula.as_ref().and_then(Formula::only_name) {
            Some(name) if binder.source(name)?.is_none() => {
                let is_time = name == TIME && !settings.outputs().contains(&TIME);
                terms.reported_cost = Some(if is_time { SECONDS } else { name }.into());
            }
            // A column's name needs no backticks when it is the whole cost.
            None if pool.is_some_and(|pool| pool.find(&text).is_some()) => {
                terms.cost = Some(binder.read(&format!("`{text}`"))?)
            }
            _ => terms.cost = Some(binder.function(cost)?),
        }
        Ok(terms.into())
    }

    fn constrain(&mut self, binder: &Binder<'_>, text: &str) -> Result<()> {
        for (formula, sign) in
            Formula::read_comparisons(text).map_err(|problem| binder.fault(text, problem))?
        {
            let formula = binder.formula(text, formula)?;
            let of_outputs = formula.outputs().next().is_some();
            let relation = match sign {
                "<" | ">" => Relation::Below,
                "<=" | ">=" => Relation::AtMost,
                "==" if of_outputs => {
                    return Err(binder.fault(
                        text,
                        "an output is never exactly a value; give a range, as in 4.9 <= y <= 5.1",
                    ));
                }
                "==" => Relation::Equal,
                _ => {
                    return Err(binder.fault(text, "!= is for categories; for numbers, write abs(a - b) > 0"));
                }
            };
            let condition =
                Condition { formula, sign: if sign.starts_with('>') { -1.0 } else { 1.0 }, relation };
            if of_outputs { self.on_outputs.push(condition) } else { self.on_inputs.push(condition.into()) }
        }
        Ok(())
    }

    /// The goal, everywhere.
    pub fn goal(self: &Arc<Self>, settings: &Settings) -> Goal {
        let own = settings.outputs().into_iter().map(|name| settings.aim_of(name));
        let aims = own
            .chain(self.on_outputs.iter().map(|_| Aim::Limit))
            .chain(self.reported_cost.as_ref().map(|_| Aim::Cost));
        let constraint = |condition: &Arc<Condition>| {
            let (relation, condition) = (condition.relation, Arc::clone(condition));
            Constraint { formula: Arc::new(move |place| condition.at(Context::at(place))), relation }
        };
        let mut goal = Goal::new(aims.collect());
        (goal.constraints, goal.fidelities) =
            (self.on_inputs.iter().map(constraint).collect(), self.level_costs.len().max(1));
        let (for_cost, for_value) = (Arc::clone(self), Arc::clone(self));
        if self.cost.is_some() || !self.level_costs.is_empty() {
            goal.cost = Some(Arc::new(move |place, level| for_cost.cost_at(place, level)));
        }
        if self.value.is_some() {
            goal.value = Some(Arc::new(move |place, outputs, best| {
                for_value
                    .value
                    .as_ref()
                    .map_or(Ok(0.0), |value| value.at(Context { outputs, best, ..Context::at(place) }))
            }));
        }
        goal
    }

    pub fn limits_inputs(&self) -> bool {
        !self.on_inputs.is_empty()
    }

    pub fn limits_outputs(&self) -> bool {
        !self.on_outputs.is_empty()
    }

    /// The position of a place's fidelity among the levels.
    pub fn level_of(&self, place: &Place) -> usize {
        if let Place::Rough(level, _) = place { *level } else { self.level_costs.len().saturating_sub(1) }
    }

    /// What the settings say that an answer costs; 1 if they say nothing.
    pub fn stated_cost(&self, place: &Place) -> askless_core::Result<f64> {
        self.cost_at(place, self.level_of(place))
    }

    fn cost_at(&self, place: &Place, level: usize) -> askless_core::Result<f64> {
        let mut factors = self.level_costs.get(level).into_iter().chain(&self.cost);
        let cost = factors.try_fold(1.0, |cost, factor| {
            factor.at(Context { level, ..Context::at(place) }).map(|own| cost * own)
        })?;
        if (0.0..f64::INFINITY).contains(&cost) {
            return Ok(cost);
        }
        let place = match place.bare() {
            Place::Row(row) => format!("the row at position {}", row.0),
            Place::Point(point) => format!("the inputs {}", listed(point)),
            Place::Rough(..) => String::new(),
        };
        let problem = format!("it comes to {cost} for {place}, and must be a number of 0 or more");
        Err(askless_core::Error::External(
            Error::mismatch(if self.cost.is_some() { "cost" } else { "fidelity" }, problem).into(),
        ))
    }

    /// A reading for each output of the mathematics that has been measured.
    pub fn readings<'a>(
        &self,
        settings: &Settings,
        place: &Place,
        measurement: impl Fn(&str) -> Option<&'a Measurement>,
    ) -> Vec<Option<Reading>> {
        let level = settings.fidelity.get(self.level_of(place)).map(|level| level.name.as_str());
        let reading = |name: &str| {
            let noise = |found: &Measurement| found.noise.or(settings.noise.at(name, level));
            measurement(name).map(|found| Reading { value: found.value, noise: noise(found) })
        };
        let mut readings: Vec<Option<Reading>> = settings.outputs().into_iter().map(reading).collect();
        let limits: Vec<_> =
            self.on_outputs.iter().map(|condition| margin(condition, place, &readings)).collect();
        readings.extend(limits);
        readings.extend(self.reported_cost.as_ref().map(|name| {
            let logarithm = (measurement(name)?.value / self.stated_cost(place).ok()?).ln();
            logarithm.is_finite().then(|| logarithm.into())
        }));
        readings
    }
}

/// How far a constraint on the outputs is broken, with the noise that theirs gives it.
fn margin(condition: &Condition, place: &Place, readings: &[Option<Reading>]) -> Option<Reading> {
    condition.formula.outputs().try_for_each(|at| readings[at].map(drop))?;
    let values: Vec<f64> =
        readings.iter().map(|reading| reading.map_or(f64::NAN, |reading| reading.value)).collect();
    let at = |outputs: &[f64]| condition.at(Context { outputs, ..Context::at(place) });
    let value = Some(at(&values)).filter(|value| value.is_finite())?;
    let noise = condition.formula.outputs().try_fold(0.0, |sum: f64, output| {
        let mut moved = values.clone();
        moved[output] += readings[output]?.noise?;
        Some(sum.hypot(at(&moved) - value)).filter(|noise| noise.is_finite())
    });
    Some(Reading {
        value: if condition.relation == Relation::Below { value.next_up() } else { value },
        noise,
    })
}
