//! Sorting more hashes than the heap should hold.

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use arrow_buffer::Buffer;
use rayon::prelude::*;

use super::{Spill, Spilled, sealed};
use crate::Result;
use crate::table::runs;

/// Keys that are sorted at a time.
const RUN: usize = 1 << 20;

/// Numbers in ascending order, in memory or mapped. Cloning copies none.
#[derive(Clone, Debug)]
pub struct SortedKeys {
    keys: Buffer,
    spilled: Option<Arc<Spilled>>,
}

impl SortedKeys {
    /// Sorts `count` keys whose high bits are spread evenly, as a hash's are. `keys` gives those at some positions.
    /// Many are kept in a file in the `scratch` folder, if there is one.
    pub fn new<E: From<crate::Error>>(
        count: usize,
        scratch: Option<&Path>,
        mut keys: impl FnMut(std::ops::Range<usize>) -> std::result::Result<Vec<u64>, E>,
    ) -> std::result::Result<Self, E> {
        let mut spill = Spill::new(scratch, 8 * count);
        for positions in runs(count, RUN) {
            let mut run = keys(positions)?;
            run.par_sort_unstable();
            spill.push(&run)?;
        }
        let mut spilled = spill.finish()?;
        if count > RUN {
            spilled = merged(spilled.bytes.typed_data(), scratch)?;
        }
        Ok(Self { keys: spilled.bytes.clone(), spilled: Some(Arc::new(spilled)) })
    }

    /// Saves them in a cache file, for [`load`](Self::load).
    pub fn save(&self, path: &Path, key: &str) -> Result<()> {
        sealed::save(path, key, &[&self.keys], self.spilled.as_deref(), &())
    }

    /// What was saved under this key, unless the file is absent, cut short or damaged.
    pub fn load(path: &Path, key: &str) -> Option<Self> {
        let (mut arrays, ()) = sealed::load(path, key)?;
        Some(Self { keys: arrays.pop()?, spilled: None })
    }
}

impl Deref for SortedKeys {
    type Target = [u64];

    fn deref(&self) -> &[u64] {
        self.keys.typed_data()
    }
}

/// Sorted runs as one. Each step takes one range of values from all of them.
fn merged(keys: &[u64], scratch: Option<&Path>) -> Result<Spilled> {
    let mut spill = Spill::new(scratch, size_of_val(keys));
    let mut rests: Vec<_> = keys.chunks(RUN).collect();
    let steps = rests.len() as u128;
    for step in 1..=steps {
        let mut taken = Vec::new();
        for rest in &mut rests {
            let count = rest.partition_point(|&key| u128::from(key) < (step << 64) / steps);
            taken.extend_from_slice(rest.split_off(..count).unwrap_or_default());
        }
        taken.par_sort_unstable();
        spill.push(&taken)?;
    }
    spill.finish()
}
