//! The places likeliest to lie past an output's threshold.
//!
//! A pool is scanned by its predictions, which are cheap, and the most promising rows are then ranked by
//! their chance, which also counts how little is known of them.

use super::candidates::Candidates;
use super::{Batcher, Lcmd, Need, Round};
use crate::Result;
use crate::catalogue::Settings;
use crate::numeric::normal_below;
use crate::regression::domain::Sites;

#[derive(Debug)]
pub(crate) struct Hits {
    /// 1 for hits above the threshold, −1 for those below.
    side: f64,
}

impl Hits {
    pub fn new(settings: &mut Settings<'_>) -> Result<Self> {
        Ok(Self { side: settings.choice("side", &[("above", 1.0), ("below", -1.0)])?.unwrap_or(1.0) })
    }
}

impl Batcher for Hits {
    fn need(&self) -> Need {
        Need::Threshold
    }

    fn choose(&self, round: &mut Round<'_>, count: usize) -> Result<()> {
        let crossing =
            round.outputs.iter().find_map(|output| Some((output.surrogate, output.aim.threshold()?)));
        let Some((surrogate, threshold)) = crossing else { return Lcmd.choose(round, count) };
        let promise =
            |sites: &Sites| surrogate.values(sites).into_iter().map(|value| self.side * value).collect();
        let Candidates { places, sites, safety, .. } = Candidates::promising(round, count, &promise)?;
        // In standard deviations, which still rank places whose chances all round to 0 or 1.
        let leads = sites.map_tiles(|sites| {
            let mut leads = vec![0.0; sites.len()];
            for member in &surrogate.members {
                let (outlook, level) = (member.posterior.at(sites), member.warp.apply(threshold));
                for (at, lead) in leads.iter_mut().enumerate() {
                    let deviation = (outlook.variance[at] + outlook.noise[at]).sqrt();
                    *lead += member.weight * self.side * (outlook.mean[at] - level) / deviation;
                }
            }
            leads
        });
        let rated = leads.into_iter().zip(safety).map(|(lead, safety)| (normal_below(lead) * safety, lead));
        let mut ranked: Vec<_> = rated.zip(places).collect();
        ranked.sort_by(|(a, _), (b, _)| b.0.total_cmp(&a.0).then(b.1.total_cmp(&a.1)));
        for ((chance, _), place) in ranked.into_iter().take(count) {
            round.pick(place, "likely to be a hit", Some(chance));
        }
        Ok(())
    }
}
