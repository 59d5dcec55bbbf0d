//! The choice of a model and a strategy: by name, or the caller's own.

use std::fmt;
use std::sync::Arc;

use askless_core::{Ability, Estimator, Score, catalogue, regression};

use crate::{Error, Result};

const AUTO: &str = "auto";
pub(crate) const RANDOM: &str = "random";

/// What `askless.toml` says of a model or a score that exists only in the caller's code.
const CUSTOM: &str = "custom";

/// A model: a name from the [`catalogue`] with its settings, such as `"svm:c=1".into()`, or the caller's own.
pub type Model = Method<dyn Estimator>;

/// A strategy: a name from the [`catalogue`], such as `"margin".into()`, or a score of the caller's own.
pub type Strategy = Method<dyn Score>;

/// A [`Model`] or a [`Strategy`]. The default is `auto`.
#[derive(Debug)]
pub struct Method<T: ?Sized> {
    name: String,
    custom: Option<Arc<T>>,
}

impl<T: ?Sized> Method<T> {
    /// The caller's own method; see [`custom`](crate::custom). `name` is what reports call it.
    pub fn custom(name: &str, method: Arc<T>) -> Self {
        Self { name: name.into(), custom: Some(method) }
    }

    pub(crate) fn own(&self) -> Option<Arc<T>> {
        self.custom.clone()
    }

    pub(crate) fn is_custom(&self) -> bool {
        self.custom.is_some()
    }

    /// Whether the project was made with the caller's own method, which has not been given again.
    pub(crate) fn is_absent(&self) -> bool {
        self.custom.is_none() && self.name == CUSTOM
    }

    /// What stands for the method in a file.
    pub(crate) fn stored(&self) -> &str {
        if self.is_custom() { CUSTOM } else { &self.name }
    }
}

impl Model {
    pub(crate) fn is_version_space(&self) -> bool {
        let estimator = self.custom.clone().or_else(|| catalogue::model(&self.name).ok());
        estimator.is_some_and(|estimator| estimator.abilities().contains(&Ability::Survivors))
    }
}

impl<T: ?Sized> Clone for Method<T> {
    fn clone(&self) -> Self {
        Self { name: self.name.clone(), custom: self.custom.clone() }
    }
}

impl<T: ?Sized> PartialEq for Method<T> {
    fn eq(&self, other: &Self) -> bool {
        let address = |method: &Self| method.custom.as_ref().map(|custom| Arc::as_ptr(custom).cast::<()>());
        self.name == other.name && address(self) == address(other)
    }
}

impl<T: ?Sized> Default for Method<T> {
    fn default() -> Self {
        AUTO.into()
    }
}

impl<T: ?Sized> From<&str> for Method<T> {
    fn from(name: &str) -> Self {
        Self { name: name.trim().into(), custom: None }
    }
}

impl<T: ?Sized> fmt::Display for Method<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.name)
    }
}

/// The model and the strategy as ready objects, or the setting that is at fault.
pub(crate) fn pair(
    model: &Model,
    strategy: &Strategy,
) -> Result<(Arc<dyn Estimator>, askless_core::Strategy)> {
    if let Some(key) =
        [("model", model.is_absent()), ("strategy", strategy.is_absent())].iter().find(|pair| pair.1)
    {
        return Err(Error::CustomMethod { key: key.0 });
    }
    if *strategy == Strategy::default() && model.is_version_space() {
        return pair(model, &"halving".into());
    }
    let bad_strategy = |error| Error::setting("strategy", error);
    let estimator = match &model.custom {
        Some(estimator) => Arc::clone(estimator),
        None => catalogue::model(&model.name).map_err(|error| Error::setting("model", error))?,
    };
    let strategy = match &strategy.custom {
        Some(score) => askless_core::Strategy::from_score(Arc::clone(score)),
        None if model.is_custom() => catalogue::strategy(&strategy.name).map_err(bad_strategy)?,
        None => return catalogue::pair(&model.name, &strategy.name).map_err(bad_strategy),
    };
    match strategy.needs().into_iter().find(|need| !estimator.abilities().contains(need)) {
        Some(missing) => Err(bad_strategy(askless_core::Error::Unable(missing))),
        None => Ok((estimator, strategy)),
    }
}

/// The same for a goal of numbers.
pub(crate) fn for_numbers(model: &Model, strategy: &Strategy) -> Result<regression::Method> {
    for (key, name) in [("model", model.stored()), ("strategy", strategy.stored())] {
        if name == CUSTOM {
            return Err(Error::setting(key, format!("a {key} of your own can only classify")));
        }
    }
    catalogue::regression(&model.name, &strategy.name).map_err(|error| {
        let model_is_sound = catalogue::regression(&model.name, RANDOM).is_ok();
        Error::setting(if model_is_sound { "strategy" } else { "model" }, error)
    })
}
