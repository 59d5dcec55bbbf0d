//! Which network embeds which content.

use askless_content::{Embedder, Medium};

use crate::{EncodeOptions, Error, Result, Role};

/// The networks that the user chose.
pub(super) struct Models {
    named: Vec<Embedder>,
    defaults: bool,
}

impl Models {
    /// A model that would have nothing to read is a slip, such as one for images named for texts.
    pub fn new(options: &EncodeOptions, roles: impl Iterator<Item = Role> + Clone) -> Result<Self> {
        let is_word = |model: &str, word| model.trim().eq_ignore_ascii_case(word);
        let names = options.embed.iter().filter(|model| !is_word(model, "auto") && !is_word(model, "none"));
        let load = |model: &String| {
            let embedder = Embedder::named(model, &options.interrupt)?;
            let (read, medium) = match embedder.medium() {
                Medium::Text => (&[Role::Text][..], "text"),
                Medium::Images => (&[Role::Image, Role::Pixel][..], "images"),
            };
            match roles.clone().any(|role| read.contains(&role)) {
                true => Ok(embedder),
                false => Err(Error::IdleModel { model: model.clone(), medium }),
            }
        };
        let defaults = !options.embed.iter().any(|model| is_word(model, "none"));
        Ok(Self { named: names.map(load).collect::<Result<_>>()?, defaults })
    }

    pub fn of(&self, medium: Medium) -> Option<Embedder> {
        let named = self.named.iter().rfind(|embedder| embedder.medium() == medium).cloned();
        named.or_else(|| self.defaults.then(|| Embedder::default_for(medium)))
    }
}
