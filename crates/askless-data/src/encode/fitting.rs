//! Learning an [`Encoder`] from a pool that is in pieces, or in one.
//!
//! A sample decides each column's role, spelling and scale. Then a census of all rows gives ranges, blanks and
//! levels. Neither depends on how the pool is divided, and neither holds anything for each row.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::census::{Census, Subject};
use super::columns::{ColumnEncoder, as_it_is};
use super::content::{self, Ready, recognise};
use super::infer::{self, Candidate, Given, Values};
use super::sample::{self, CONTENT_ROWS};
use super::survey::{Found, Wanted};
use super::{EncodeOptions, Encoder, Plan, Request, Role, Survey};
use crate::table::names::Index;
use crate::{Error, Result, Table, values};

/// Fits an encoder in a few rounds. In each, every piece answers the [`request`](Self::request), and their surveys,
/// merged in order, [`advance`](Self::advance) it. The result is that of [`Encoder::fit_with`] on the whole pool.
pub struct Fitting {
    source: String,
    roles: BTreeMap<String, Role>,
    reserved: Vec<String>,
    options: EncodeOptions,
    request: Request,
    /// The sample, and what it shows of each column.
    outline: Option<(Table, Vec<Candidate>)>,
    /// For each content, the counts of the rows that it was learned from, if those are the whole pool.
    pub(super) ready: Vec<Ready>,
}

impl Fitting {
    /// For a pool of so many rows, which messages call `source`. The rest is as for [`Encoder::fit_with`].
    pub fn new(
        source: &str,
        rows: usize,
        roles: &BTreeMap<String, Role>,
        reserved: &[&str],
        options: &EncodeOptions,
    ) -> Self {
        Self {
            source: source.to_owned(),
            roles: roles.clone(),
            reserved: reserved.iter().map(ToString::to_string).collect(),
            options: options.clone(),
            request: Request { rows, wanted: Wanted::FirstFilled },
            outline: None,
            ready: Vec::new(),
        }
    }

    /// What this round needs of each piece.
    pub fn request(&self) -> &Request {
        &self.request
    }

    /// Takes the survey of all rows. After the last round it gives the encoder, and notes to show.
    pub fn advance(&mut self, survey: Survey) -> Result<Option<(Encoder, Vec<String>)>> {
        let rows = self.request.rows;
        if rows == 0 {
            return Err(Error::NoRows { file: self.source.clone() });
        } else if survey.rows != (0..rows) {
            return Err(Error::shape(
                &self.source,
                format!("rows {:?} were surveyed, of {rows}", survey.rows),
            ));
        }
        self.request.wanted = match (survey.found, &self.request.wanted, self.outline.take()) {
            (Found::FirstFilled(filled), Wanted::FirstFilled, _) => {
                let mut chosen = sample::spread(rows, sample::size(survey.width));
                chosen.extend(filled.into_iter().flatten());
                chosen.sort_unstable();
                chosen.dedup();
                Wanted::Sample(chosen)
            }
            (Found::Sample(sample), Wanted::Sample(chosen), _) => {
                let sample = sample.joined(&self.source, chosen.clone())?;
                let candidates = self.candidates(&sample)?;
                let wanted = census_of(&sample, &candidates)?;
                self.outline = Some((sample, candidates));
                wanted
            }
            (Found::Census { census, as_it_is, contents }, _, Some((sample, candidates))) => {
                let joined = |rows_of| {
                    sample::Sample::joined(rows_of, &self.source, sample::spread(rows, CONTENT_ROWS))
                };
                let contents = contents.map(joined).transpose()?;
                let samples = (&sample, contents.as_ref().unwrap_or(&sample));
                return self.finish(samples, candidates, &census, as_it_is).map(Some);
            }
            _ => return Err(Error::shape(&self.source, "the survey is of another round")),
        };
        Ok(None)
    }

    fn candidates(&self, sample: &Table) -> Result<Vec<Candidate>> {
        let reserved: Vec<_> = self.reserved.iter().filter_map(|name| sample.find(name)).collect();
        let given = self.given(sample, &reserved)?;
        // Every column has a say in the decimal mark, so that it does not depend on the roles.
        let marks = values::marks(sample, &(0..sample.width()).collect::<Vec<_>>())?;
        let thinning = self.request.rows as f64 / sample.rows() as f64;
        let read =
            |column| infer::read((sample, thinning), column, given[column], marks[column], &self.options);
        let read: Vec<_> = (0..sample.width()).into_par_iter().map(read).collect();
        let mut candidates = read.into_iter().collect::<Result<Vec<_>>>()?;
        candidates.retain(|each| !reserved.contains(&each.column) || each.reading.role != Role::Ignored);
        Ok(candidates)
    }

    /// What the user, and the table as a whole, say of each column.
    fn given(&self, sample: &Table, reserved: &[usize]) -> Result<Vec<Given>> {
        let names = sample.names();
        let index = Index::new(&names);
        let of_detail =
            |is_detail| if is_detail { Given::Useless(recognise::DETAIL) } else { Given::Nothing };
        let mut given: Vec<_> = recognise::details(&names).into_iter().map(of_detail).collect();
        for (name, &role) in &self.roles {
            given[index.find(name).ok_or_else(|| sample.lacks(vec![name.clone()]))?] = Given::Role(role);
        }
        for &column in reserved {
            if !matches!(
                given[column],
                Given::Role(Role::Text | Role::Molecule | Role::Image | Role::Ignored)
            ) {
                given[column] = Given::Reserved;
            }
        }
        if !given.contains(&Given::Role(Role::Pixel)) {
            let open: Vec<_> = (0..names.len()).filter(|&column| given[column] == Given::Nothing).collect();
            for column in recognise::pixels(sample, &names, &open, &self.options) {
                given[column] = Given::Role(Role::Pixel);
            }
        }
        Ok(given)
    }

    /// `samples` are that of all columns, and the larger one of texts and molecules.
    fn finish(
        &mut self,
        samples: (&Table, &Table),
        mut candidates: Vec<Candidate>,
        census: &Census,
        as_it_is: bool,
    ) -> Result<(Encoder, Vec<String>)> {
        let rows = self.request.rows;
        let mut plain = ColumnEncoder::fit(&mut candidates, census, rows, as_it_is);
        let (contents, ready): (Vec<_>, _) =
            content::fit(samples, &mut candidates, &self.options)?.into_iter().unzip();
        self.ready = if samples.1.rows() == rows { ready } else { Vec::new() };
        if plain.is_none() && contents.is_empty() {
            for candidate in &mut candidates {
                if let Values::RowNumber(sampled) = std::mem::replace(&mut candidate.values, Values::None) {
                    (candidate.reading.role, candidate.values) = (Role::Number, Values::Quantity(sampled));
                }
            }
            plain = ColumnEncoder::fit(&mut candidates, census, rows, false);
        }
        let (readings, notes): (Vec<_>, Vec<_>) =
            candidates.into_iter().map(|candidate| (candidate.reading, candidate.notes)).unzip();
        if plain.is_none() && contents.is_empty() {
            return Err(Error::NoUsableColumns { file: self.source.clone(), readings });
        }
        let plan = Plan::Columns { pool_names: samples.0.names(), plain, contents };
        Ok((Encoder { readings, plan }, notes.concat()))
    }
}

fn census_of(sample: &Table, candidates: &[Candidate]) -> Result<Wanted> {
    let mut subjects = vec![None; sample.width()];
    candidates.iter().for_each(|candidate| subjects[candidate.column] = Subject::of(candidate));
    let columns = |is: fn(&Candidate) -> bool| -> Vec<_> {
        candidates.iter().filter(|candidate| is(candidate)).map(|candidate| candidate.column).collect()
    };
    let quantities = columns(|candidate| matches!(candidate.values, Values::Quantity(_)));
    let matrix = as_it_is(sample, &quantities)?.map(|_| quantities);
    let contents = columns(|candidate| matches!(candidate.reading.role, Role::Text | Role::Molecule));
    Ok(Wanted::Census { subjects, matrix, contents })
}
