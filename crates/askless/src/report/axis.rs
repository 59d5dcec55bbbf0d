//! A chart's axis: its range, and ticks at round values.

use crate::wording::shortened;

/// What an axis measures, and how its values are written.
#[derive(Debug, Clone, Default)]
pub(crate) struct Axis {
    pub title: String,
    style: Style,
    /// Values that are in view whether or not a point has them.
    shown: Vec<f64>,
}

#[derive(Debug, Clone, Default, PartialEq)]
enum Style {
    /// No ticks: the values mean nothing.
    #[default]
    Bare,
    Numbers,
    Counts,
    Percent,
    Log,
    /// A name for each of 0, 1, 2 and so on.
    Levels(Vec<String>),
}

/// An axis fitted to its values.
pub(super) struct Scale<'a> {
    style: &'a Style,
    low: f64,
    high: f64,
}

impl Axis {
    pub fn numbers(title: &str) -> Self {
        Self::of(title, Style::Numbers)
    }

    pub fn counts(title: &str) -> Self {
        Self::of(title, Style::Counts).showing([0.0])
    }

    pub fn percent(title: &str) -> Self {
        Self::of(title, Style::Percent)
    }

    pub fn log(title: &str) -> Self {
        Self::of(title, Style::Log)
    }

    pub fn levels(title: &str, names: Vec<String>) -> Self {
        let ends = [-0.4, names.len() as f64 - 0.6];
        Self::of(title, Style::Levels(names)).showing(ends)
    }

    fn of(title: &str, style: Style) -> Self {
        Self { title: title.into(), style, shown: Vec::new() }
    }

    pub fn showing(mut self, values: impl IntoIterator<Item = f64>) -> Self {
        self.shown.extend(values);
        self
    }

    pub(super) fn is_bare(&self) -> bool {
        self.style == Style::Bare
    }

    /// `None` if no value can be shown.
    pub(super) fn fit(&self, values: impl Iterator<Item = f64>) -> Option<Scale<'_>> {
        let values = values.chain(self.shown.iter().copied()).map(|value| self.style.straighten(value));
        let ends = values.filter(|value| value.is_finite()).map(|value| (value, value));
        let (low, high) = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        let size = low.abs().max(high.abs());
        let margin = match high - low > 1e-12 * size {
            true => 0.03 * high - 0.03 * low,
            false if size > 0.0 => 0.05 * size,
            false => 1.0,
        };
        Some(Scale { style: &self.style, low: low - margin, high: high + margin })
    }
}

impl Style {
    fn straighten(&self, value: f64) -> f64 {
        if *self == Self::Log { value.log10() } else { value }
    }
}

impl Scale<'_> {
    /// How far along a value lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        let share =
            (0.5 * self.style.straighten(value) - 0.5 * self.low) / (0.5 * self.high - 0.5 * self.low);
        if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) }
    }

    /// About `count` values with their labels.
    pub fn ticks(&self, count: usize) -> Vec<(f64, String)> {
        let written = |value: f64| (value, shortened(value, 12));
        match self.style {
            Style::Bare => Vec::new(),
            Style::Numbers => round_values(self.low, self.high, count, 0.0).map(written).collect(),
            Style::Counts => round_values(self.low, self.high, count, 1.0).map(written).collect(),
            Style::Percent => {
                let written = |value: f64| (value, format!("{}%", shortened(100.0 * value, 12)));
                round_values(self.low, self.high.min(1.001), count, 0.0).map(written).collect()
            }
            Style::Log if self.high - self.low < 1.0 => {
                round_values(10f64.powf(self.low), 10f64.powf(self.high), count, 0.0).map(written).collect()
            }
            Style::Log if self.high - self.low < 2.5 => {
                let decades = (0..4).map(|step| 10f64.powf(self.low.floor() + f64::from(step)));
                let values = decades.flat_map(|decade| [decade, 3.0 * decade]);
                values.filter(|value| (self.low..=self.high).contains(&value.log10())).map(written).collect()
            }
            Style::Log => round_values(self.low, self.high, count, 1.0)
                .map(|power| written(10f64.powf(power)))
                .collect(),
            Style::Levels(names) => {
                let every = names.len().div_ceil(2 * count).max(1);
                let room = 9 * count * every / names.len().max(1);
                let cut = |name: &String| match name.char_indices().nth(room.max(2)) {
                    Some((end, _)) => format!("{}…", &name[..end]),
                    None => name.clone(),
                };
                (0..).map(f64::from).zip(names.iter().map(cut)).step_by(every).collect()
            }
        }
    }
}

/// Multiples of 1, 2 or 5 times a power of ten, at least `finest` apart.
fn round_values(low: f64, high: f64, count: usize, finest: f64) -> impl Iterator<Item = f64> {
    let rough = (high / count as f64 - low / count as f64).max(finest);
    let power = 10f64.powf(rough.log10().floor());
    let step = [1.0, 2.0, 5.0].into_iter().find(|step| step * power >= 0.75 * rough).unwrap_or(10.0) * power;
    let values = (0..3 * count).map(move |index| ((low / step).ceil() + index as f64) * step + 0.0);
    values.take_while(move |&value| value <= high)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis, values: [f64; 2]) -> String {
        let ticks = axis.fit(values.into_iter()).unwrap().ticks(4);
        ticks.into_iter().map(|tick| tick.1).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_at_any_scale() {
        assert_eq!(labels(Axis::numbers(""), [-0.1, 0.31]), "-0.1 0 0.1 0.2 0.3");
        assert_eq!(labels(Axis::numbers(""), [1e5, 1e5 + 4.0]), "100000 100001 100002 100003 100004");
        assert_eq!(labels(Axis::numbers(""), [0.0, 2e-12]), "0 5e-13 1e-12 1.5e-12 2e-12");
        assert_eq!(labels(Axis::counts(""), [1.0, 2.0]), "0 1 2");
        assert_eq!(labels(Axis::percent(""), [0.6, 1.0]), "60% 70% 80% 90% 100%");
        assert_eq!(labels(Axis::log(""), [0.01, 0.5]), "0.01 0.03 0.1 0.3");
        assert_eq!(labels(Axis::numbers(""), [7.0, 7.0]), "6.8 7 7.2");
    }
}
