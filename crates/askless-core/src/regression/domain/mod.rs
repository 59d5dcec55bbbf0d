//! Where questions come from and where accuracy is wanted, both as scaled sites.

mod constraint;
mod draw;
mod region;
mod rows;
mod sites;
mod sketch;
mod space;

use faer::Mat;
use xxhash_rust::xxh3::xxh3_64;

use constraint::Constraints;
pub use constraint::{Constraint, Relation};
pub use region::{Region, Spread};
use rows::RowEncoding;
pub(crate) use sites::{Axis, Sites};
use sketch::Sketch;
pub use space::{Input, Space};

use super::{Goal, Place, Places};
use crate::learner::check_widths;
use crate::numeric::{Random, sobol};
use crate::{Error, Kind, Pool, Result, RowId, Tile};

/// So many places are looked at to learn about the constraints.
const SAMPLE: usize = 64;
/// The most points of a finite space that are gone through one by one.
pub(crate) const LISTED: usize = 1 << 18;

/// Where questions come from.
#[derive(Clone, Debug)]
pub enum Source {
    /// The rows of a table.
    Pool(Pool),
    /// Any point within some ranges.
    Space(Space),
}

pub(crate) struct Domain {
    pub source: Source,
    pub axes: Vec<Axis>,
    pub goal: Goal,
    pub constraints: Constraints,
    /// For a pool.
    encoding: Option<Encoding>,
}

enum Encoding {
    Columns(RowEncoding),
    Sketch(Sketch),
}

impl Domain {
    /// `reads_rows` says whether the model reads a pool's features itself.
    pub fn new(source: Source, goal: Goal, reads_rows: bool) -> Result<Self> {
        let axis = |input: &Input| match *input {
            Input::Categories(count) => Axis::Category(count),
            _ => Axis::Number { skew: 0.0 },
        };
        let (encoding, axes) = match &source {
            Source::Space(space) => (None, space.inputs().iter().map(axis).collect()),
            Source::Pool(pool) if reads_rows => (Some(Encoding::Sketch(Sketch::new(pool))), vec![Axis::Bulk]),
            Source::Pool(pool) => {
                let (encoding, axes) = RowEncoding::new(pool);
                (Some(Encoding::Columns(encoding)), axes)
            }
        };
        let (sample, discrete): (Vec<Place>, _) = match &source {
            Source::Space(space) => {
                let point = |index: u64| Place::Point(space.quantiles(|input| sobol(0, index, input)));
                ((0..SAMPLE as u64).map(point).collect(), space.size().is_some())
            }
            Source::Pool(pool) => (
                Random::new(0)
                    .sample(pool.rows(), SAMPLE)
                    .into_iter()
                    .map(|row| Place::Row(RowId(row as u32)))
                    .collect(),
                true,
            ),
        };
        let constraints = Constraints::new(&goal.constraints, &sample, discrete);
        let domain = Self { source, axes, goal, constraints, encoding };
        if domain.any_place().is_none() {
            return Err(Error::Unsatisfiable);
        }
        match (&domain.goal.region, domain.space()) {
            (Region::Everywhere, _) => {}
            (Region::Inputs(spreads), Some(space)) => Spread::check(spreads, space)?,
            (Region::Inputs(_), None) => return Err(Error::Shape("a pool's region must be a table".into())),
            (Region::Table(places), _) if places.len() == 0 => {
                return Err(Error::Shape("the region of interest has no rows".into()));
            }
            (Region::Table(places), _) => domain.check_all(places)?,
        }
        Ok(domain)
    }

    /// Whether it is a pool of molecules, texts or images.
    pub fn is_library(&self) -> bool {
        self.pool().is_some_and(|pool| pool.has(Kind::is_content))
    }

    pub fn space(&self) -> Option<&Space> {
        match &self.source {
            Source::Space(space) => Some(space),
            Source::Pool(_) => None,
        }
    }

    pub fn pool(&self) -> Option<&Pool> {
        match &self.source {
            Source::Pool(pool) => Some(pool),
            Source::Space(_) => None,
        }
    }

    /// The number of places, if they can be counted.
    pub fn size(&self) -> Option<usize> {
        match &self.source {
            Source::Space(space) => space.size()?.try_into().ok(),
            Source::Pool(pool) => Some(pool.rows()),
        }
    }

    /// One of the [`size`](Self::size) places.
    pub fn numbered(&self, index: usize) -> Place {
        match &self.source {
            Source::Space(space) => Place::Point(space.numbered(index as u64)),
            Source::Pool(_) => Place::Row(RowId(index as u32)),
        }
    }

    /// Every place that the constraints allow, unless a space has too many to go through.
    pub fn listed(&self) -> Option<impl Iterator<Item = Place>> {
        let size = self.size().filter(|&size| size <= LISTED || self.space().is_none())?;
        Some((0..size).map(|index| self.numbered(index)).filter(|place| self.allows(place)))
    }

    pub fn allows(&self, place: &Place) -> bool {
        self.constraints.allow(place)
    }

    /// The box that a climb from these coordinates keeps to: categories are held.
    pub fn bounds_from(&self, start: &[f64]) -> (Vec<f64>, Vec<f64>) {
        self.axes
            .iter()
            .zip(start)
            .map(|(axis, &held)| if axis.is_number() { (0.0, 1.0) } else { (held, held) })
            .unzip()
    }

    /// Fails unless the place is of this source. Only checked places may become sites.
    pub fn check(&self, place: &Place) -> Result<()> {
        match (&self.source, place) {
            (_, Place::Rough(level, place)) if *level < self.goal.top() => self.check(place),
            (_, Place::Rough(level, _)) => Err(Error::Shape(format!("there is no cheap fidelity {level}"))),
            (Source::Space(space), Place::Point(point)) => space.check(point),
            (Source::Pool(pool), Place::Row(row)) if row.index() < pool.rows() => Ok(()),
            (Source::Pool(pool), Place::Row(row)) => {
                Err(Error::UnknownRow { row: row.index(), rows: pool.rows() })
            }
            _ => Err(mismatch()),
        }
    }

    pub fn check_all(&self, places: &Places) -> Result<()> {
        match (&self.source, places) {
            (Source::Space(space), Places::Points(points)) => {
                points.iter().try_for_each(|at| space.check(at))
            }
            (Source::Pool(pool), Places::Rows(rows)) => {
                check_widths(rows, pool.features().widths()).and_then(|()| rows.check_finite())
            }
            _ => Err(mismatch()),
        }
    }

    pub fn sites<'a>(&self, places: impl IntoIterator<Item = &'a Place>) -> Sites {
        let (mut rows, mut points) = (Vec::new(), Vec::new());
        for place in places {
            match place.bare() {
                Place::Row(row) => rows.push(*row),
                Place::Point(point) => points.push(point),
                Place::Rough(..) => {}
            }
        }
        match &self.source {
            Source::Pool(pool) => self.row_sites(pool.tile(&rows)),
            Source::Space(_) => self.point_sites(&points),
        }
    }

    /// The sites of the places at these positions.
    pub fn some_sites(&self, places: &Places, positions: impl Iterator<Item = usize>) -> Sites {
        match places {
            Places::Points(points) => self.point_sites(&positions.map(|at| &points[at]).collect::<Vec<_>>()),
            Places::Rows(features) => {
                let rows: Vec<RowId> = positions.map(|row| RowId(row as u32)).collect();
                self.row_sites(Tile { features, rows: &rows })
            }
        }
    }

    pub fn point_sites(&self, points: &[impl AsRef<[f64]>]) -> Sites {
        let inputs = self.space().map_or(&[][..], Space::inputs);
        Sites::new(Mat::from_fn(points.len(), inputs.len(), |row, at| {
            inputs[at].coordinate(points[row].as_ref()[at])
        }))
    }

    pub fn row_sites(&self, tile: Tile<'_>) -> Sites {
        match &self.encoding {
            Some(Encoding::Columns(encoding)) => encoding.sites(tile),
            Some(Encoding::Sketch(sketch)) => sketch.sites(tile),
            None => Sites::new(Mat::new()),
        }
    }

    /// A hash that two places share when a model cannot tell them apart.
    pub fn fingerprint(&self, place: &Place) -> u64 {
        match (&self.source, place.bare()) {
            (Source::Pool(pool), &Place::Row(row)) => pool.features().fingerprint(row),
            (Source::Space(space), Place::Point(point)) => {
                xxh3_64(bytemuck::cast_slice(&space.coordinates(point)))
            }
            _ => 0,
        }
    }
}

fn mismatch() -> Error {
    Error::Shape("a pool takes rows, and a space takes points".into())
}
