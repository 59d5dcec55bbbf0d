//! Who holds which question. A lease only says whose turn it is: when it expires, the same question
//! passes to someone else, and is never cancelled or drawn again.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use askless_core::RowId;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::project::{Act, Asked, Deed, Entry, Event, Lease, Ledger, Standing};
use crate::{Learner, Result};

const AT_RANDOM: &str = "drawn at random, because the model had no question ready";

/// Milliseconds since 1970.
pub(super) fn now() -> u64 {
    milliseconds(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default())
}

fn milliseconds(time: Duration) -> u64 {
    time.as_millis().try_into().unwrap_or(u64::MAX)
}

/// The questions and their holders at one moment.
pub(super) struct Hands<'a> {
    ledger: &'a Ledger,
    now: u64,
}

impl<'a> Hands<'a> {
    pub fn new(ledger: &'a Ledger, now: u64) -> Self {
        Self { ledger, now }
    }

    fn is_free(&self, row: RowId) -> bool {
        self.ledger.team().leases.get(&row).is_none_or(|lease| lease.until <= self.now)
    }

    /// Their leases, oldest first. One that has expired stays theirs until another takes it.
    pub fn held_by(&self, labeller: &str) -> Vec<(RowId, &'a Lease)> {
        let leases = self.ledger.team().leases.iter().filter(|(_, lease)| lease.labeller == labeller);
        let mut held: Vec<_> = leases.map(|(row, lease)| (*row, lease)).collect();
        held.sort_unstable_by_key(|(_, lease)| lease.turn);
        held
    }

    /// How many of their leases have not expired. The others' questions count as [`free`](Self::free).
    pub fn live(&self, labeller: &str) -> usize {
        self.held_by(labeller).into_iter().filter(|(row, _)| !self.is_free(*row)).count()
    }

    /// The pending questions that nobody holds, oldest first.
    pub fn free(&self) -> Vec<RowId> {
        self.ledger.pending().into_iter().map(|(row, _)| row).filter(|&row| self.is_free(row)).collect()
    }

    /// The rows on which this labeller could give a second opinion.
    pub fn seconds_for(&self, labeller: &str) -> impl Iterator<Item = RowId> {
        let team = self.ledger.team();
        let is_new = move |row: &RowId| !team.voices.get(row).is_some_and(|voices| voices.involves(labeller));
        team.doubled.iter().copied().filter(is_new).filter(|&row| self.is_free(row))
    }

    /// How many questions others hold, and how long it is until the first of those leases expires.
    pub fn with_others(&self, labeller: &str) -> (usize, Option<Duration>) {
        let leases = self.ledger.team().leases.values();
        let live = leases.filter(|lease| lease.labeller != labeller && lease.until > self.now);
        (live.clone().count(), live.map(|lease| Duration::from_millis(lease.until - self.now)).min())
    }
}

impl Learner {
    /// Makes a labeller's hand `size` questions, as far as there are any, and gives them oldest first.
    /// Of the project's questions, those after the first `ready` are not dealt yet.
    pub(super) fn deal(
        &mut self,
        labeller: &str,
        size: usize,
        term: Duration,
        ready: u64,
    ) -> Result<Vec<RowId>> {
        self.project.record(|ledger| {
            let hands = Hands::new(ledger, now());
            let until = hands.now.saturating_add(milliseconds(term));
            let mut held = hands.held_by(labeller);
            let surplus = held.split_off(size.min(held.len()));
            let is_new = |row: &RowId| held.iter().all(|(own, _)| own != row);
            // A question whose holder has gone comes first, since an audit cannot get past it.
            let (lapsed, unheld): (Vec<_>, Vec<_>) =
                hands.free().into_iter().partition(|row| ledger.team().leases.contains_key(row));
            let is_ready = |row: &RowId| matches!(ledger.standing(*row), Some(Standing::Pending { turn, .. }) if *turn <= ready);
            let unheld = unheld.into_iter().take_while(is_ready);
            let offered = lapsed.into_iter().chain(hands.seconds_for(labeller)).chain(unheld);
            let dealt: Vec<RowId> = offered.filter(is_new).take(size - held.len()).collect();

            // A lease is renewed only once it is half spent, which keeps the log short.
            let ageing = held.iter().filter(|(_, lease)| lease.until < until - milliseconds(term) / 2);
            let leased = ageing.map(|(row, _)| row).chain(&dealt).map(|&row| (row, Deed::Leased { until }));
            let deeds = leased.chain(surplus.iter().map(|(row, _)| (*row, Deed::Released)));
            let events: Vec<_> = deeds.map(|(row, deed)| (row, Event::Desk(deed))).collect();
            let entry = (!events.is_empty()).then(|| Entry::by(labeller, Act::Desk, events));
            Ok((entry, held.iter().map(|(row, _)| *row).chain(dealt).collect()))
        })
    }

    /// Asks about rows drawn uniformly, with no model. An audit's questions are not the desk's to choose.
    pub(super) fn ask_at_random(&mut self, count: usize) -> Result<()> {
        let seed = self.settings.seed;
        self.project.record(|ledger| {
            let (left, mut events) = (ledger.candidates(), Vec::<(RowId, Event)>::new());
            let draw = |turn: u64| {
                let hash = xxh3_64_with_seed(&[ledger.asked(), turn].map(u64::to_le_bytes).concat(), seed);
                RowId((hash % ledger.rows() as u64) as u32)
            };
            let mut draws = (0..).map(draw).filter(|&row| ledger.standing(row).is_none());
            for drawn in 0..if ledger.is_frozen() { 0 } else { count.min(left) } {
                let row = draws.find(|row| events.iter().all(|(earlier, _)| earlier != row));
                let asked = Asked { chance: Some(1.0 / (left - drawn) as f64), ..Asked::because(AT_RANDOM) };
                events.extend(row.map(|row| (row, Event::Asked(asked))));
            }
            // It has seen no act, so it ends no round of answers.
            Ok(((!events.is_empty()).then(|| Entry::new(Act::Ask { seen: 0 }, events)), ()))
        })
    }
}
