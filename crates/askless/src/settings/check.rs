//! What can be refused before the pool is read.

use std::collections::HashSet;
use std::path::Path;

use super::{Region, Settings, for_numbers, pair, space, spreads};
use crate::names::{self, BOOKKEEPING, ROW_ID};
use crate::terms::Terms;
use crate::{Error, Result};

impl Settings {
    /// Checks all that can be checked without the pool, and drops stray spaces around names.
    pub fn check(&mut self) -> Result<()> {
        self.check_limits()?;
        let crossing = self.threshold.iter_mut().map(|(name, _)| name);
        for name in self
            .classify
            .iter_mut()
            .chain(&mut self.classes)
            .chain(&mut self.regress)
            .chain(crossing)
            .chain(&mut self.output)
        {
            *name = name.trim().into();
        }
        // A project may be opened from any other folder.
        let absolute = |path: &Path| path.canonicalize().ok().filter(|path| path.is_dir());
        self.images = self.images.take().map(|folder| absolute(&folder).unwrap_or(folder));
        for model in self.embed.iter_mut().filter(|model| !["auto", "none"].contains(&model.as_str())) {
            if let Some(folder) = absolute(model.as_ref()) {
                *model = folder.display().to_string();
            }
        }
        self.check_stream()?;
        self.check_find()?;
        self.check_optimum()?;
        self.check_names()?;
        self.noise.check("noise", self)?;
        self.stop.check(self)?;
        if self.classify.is_some() { self.check_classes() } else { self.check_numbers() }
    }

    /// Every column needs a name of its own, even to a reader that pays no heed to letter case.
    fn check_names(&self) -> Result<()> {
        let mut taken: HashSet<String> =
            [ROW_ID, self.id_column()].iter().chain(&BOOKKEEPING).map(|name| name.to_lowercase()).collect();
        taken.extend((!self.fidelity.is_empty()).then(|| names::FIDELITY.into()));
        let own = taken.clone();
        let outputs = self.outputs().into_iter().map(|name| (self.goal_key(name), name));
        for (key, name) in outputs.chain(self.inputs.iter().map(|input| ("input", input.name.as_str()))) {
            let problem = match name.to_lowercase() {
                _ if name.is_empty() => "the column needs a name".into(),
                folded if own.contains(&folded) => {
                    format!("\"{name}\" is the id or one of askless's own columns")
                }
                folded if !taken.insert(folded.clone()) => format!("the name \"{name}\" is already in use"),
                _ => {
                    taken.extend((key != "input").then(|| names::noise(name).to_lowercase()));
                    continue;
                }
            };
            return Err(Error::setting(key, problem));
        }
        Ok(())
    }

    fn check_numbers(&self) -> Result<()> {
        if self.outputs().is_empty() || self.outputs().len() == self.output.len() && self.value.is_none() {
            return Err(Error::setting(
                "classify",
                "a goal is needed: classify, find, regress, minimize, maximize or threshold",
            ));
        }
        if !self.classes.is_empty() {
            return Err(Error::setting(
                "classes",
                "they go with classify, and this project's answers are numbers",
            ));
        }
        let unclear =
            |(name, value): &&(String, f64)| !value.is_finite() || self.threshold_of(name) != Some(*value);
        if let Some((name, _)) = self.threshold.iter().find(unclear) {
            return Err(Error::setting("threshold", format!("{name}: it needs one finite value")));
        }
        self.check_inputs()?;
        if let Region::Inputs(parts) = &self.region {
            spreads(parts, &self.inputs)?;
        }
        if self.stream {
            self.check_gate_for_numbers()
        } else {
            for_numbers(&self.model, &self.strategy).map(drop)
        }
    }

    fn check_inputs(&self) -> Result<()> {
        if !self.inputs.is_empty() {
            space(&self.inputs)?;
            Terms::new(self, None)?;
            let of_pools = [
                ("id", self.id.is_some()),
                ("ignore", !self.ignore.is_empty()),
                ("columns", !self.columns.is_empty()),
                ("max-error", self.stop.max_error.is_some()),
                ("for", self.classify.is_some() && matches!(self.region, Region::Table(_))),
                ("cost", self.classify.is_some() && self.cost.is_some()),
            ];
            if let Some((key, _)) = of_pools.into_iter().find(|(_, given)| *given) {
                return Err(Error::setting(key, "it is for a pool, and this project has inputs"));
            }
        }
        Ok(())
    }

    /// Questions come from one of a pool, the inputs and a stream.
    pub(crate) fn check_source(&self, has_pool: bool) -> Result<()> {
        match (has_pool, self.inputs.is_empty()) {
            (true, _) if self.stream => {
                Err(Error::setting("stream", "this project's questions come from a pool"))
            }
            (false, true) if self.stream => Ok(()),
            (true, false) => Err(Error::setting("input", "this project's questions come from a pool")),
            (false, true) => {
                Err(Error::setting("input", "without a pool, a project needs inputs or a stream"))
            }
            _ => Ok(()),
        }
    }

    fn check_classes(&self) -> Result<()> {
        let of_numbers = [
            ("regress", !self.regress.is_empty()),
            ("threshold", !self.threshold.is_empty()),
            ("region", matches!(self.region, Region::Inputs(_))),
        ];
        if let Some((key, _)) = of_numbers.into_iter().find(|(_, given)| *given) {
            return Err(Error::setting(key, "it does not go with classify"));
        }
        let mut seen = HashSet::new();
        if let Some(class) = self.classes.iter().find(|class| class.is_empty() || !seen.insert(*class)) {
            return Err(Error::setting("classes", format!("\"{class}\" is empty or listed twice")));
        }
        if let [only] = self.classes.as_slice() {
            return Err(Error::setting(
                "classes",
                format!("\"{only}\" is one class, and two or more are needed"),
            ));
        }
        self.check_inputs()?;
        pair(&self.model, &self.scoring(&self.strategy)?)?;
        match (self.model.is_version_space(), self.model.is_custom(), self.classes.len()) {
            (true, true, 0) => Err(Error::setting("classes", "hypotheses of your own need them listed")),
            (true, false, 3..) => {
                Err(Error::setting("classes", format!("the model {} takes two", self.model)))
            }
            _ => Ok(()),
        }
    }
}
