//! What there is to look at in the pool's rows.

use askless_data::Picture;

use super::Learner;
use crate::{Result, in_threads};

impl Learner {
    /// The images, pixels and molecules of the pool's row at this position, as a browser can show them.
    pub fn pictures(&self, position: usize) -> Result<Vec<Picture>> {
        let (pool, roles) = (self.project.pool(), &self.settings.columns);
        let folder = self.settings.images.clone().unwrap_or_default();
        in_threads(|| Ok(pool.pictures(position, roles, &folder)?))
    }
}
