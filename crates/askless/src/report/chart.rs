//! Charts of lines, bands and dots, laid out for the page's template to write as SVG.

use std::fmt::Write;

use serde::Serialize;

use super::Axis;
use super::axis::Scale;

/// The colours that the style sheet has for series, and its shades from light to dark.
const COLOURS: usize = 10;
const SHADES: usize = 5;

#[derive(Debug, Clone, Default)]
pub(crate) struct Chart {
    pub x: Axis,
    pub y: Axis,
    /// The later are drawn over the earlier.
    pub series: Vec<Series>,
    /// Whether it is one of many side by side.
    pub small: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Series {
    /// For the legend, unless it is empty.
    pub name: String,
    pub mark: Mark,
    pub tone: Tone,
    pub points: Vec<Point>,
}

/// Intervals are a band around a line, and whiskers on dots.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Mark {
    Line,
    Dashes,
    /// A line that holds each value until the next.
    Steps,
    Specks,
    Dots,
    Rings,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Tone {
    /// The first is the accent. Beyond the last that there is, all are grey.
    Colour(usize),
    Shade(usize),
    Grey,
    Ink,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
    pub interval: Option<(f64, f64)>,
    /// Shown when the pointer rests on a dot.
    pub tip: String,
}

/// A chart in the units of its picture.
#[derive(Debug, Clone, Serialize)]
pub(super) struct Drawing {
    pub small: bool,
    size: [f64; 2],
    /// The edges of the plot: left, top, right and bottom.
    frame: [f64; 4],
    titles: [String; 2],
    ticks: [Vec<(f64, String)>; 2],
    layers: Vec<Layer>,
}

#[derive(Debug, Clone, Serialize)]
struct Layer {
    name: String,
    mark: Mark,
    tone: String,
    line: String,
    intervals: String,
    dots: Vec<(f64, f64, String)>,
}

impl Point {
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y, ..Self::default() }
    }

    pub fn within(self, low: f64, high: f64) -> Self {
        Self { interval: Some((low, high)), ..self }
    }

    pub fn tip(self, tip: impl Into<String>) -> Self {
        Self { tip: tip.into(), ..self }
    }
}

impl Tone {
    pub const ACCENT: Self = Self::Colour(0);
    pub const COLOURS: usize = COLOURS;
    pub const SHADES: usize = SHADES;

    fn class(self) -> String {
        match self {
            Self::Colour(index) if index < COLOURS => format!("colour{index}"),
            Self::Shade(index) => format!("shade{}", index.min(SHADES - 1)),
            Self::Ink => "ink".into(),
            _ => "grey".into(),
        }
    }
}

impl Chart {
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { x, y, ..Self::default() }
    }

    pub fn with(
        mut self,
        name: &str,
        mark: Mark,
        tone: Tone,
        points: impl IntoIterator<Item = Point>,
    ) -> Self {
        let points: Vec<Point> = points.into_iter().filter(|point| (point.x + point.y).is_finite()).collect();
        self.series.extend((!points.is_empty()).then(|| Series { name: name.into(), mark, tone, points }));
        self
    }

    /// Gives the charts one vertical scale, so that they can be compared.
    pub fn share_heights(charts: &mut [Self]) {
        let heights = || charts.iter().flat_map(Self::heights).filter(|height| height.is_finite());
        let ends = [heights().reduce(f64::min), heights().reduce(f64::max)];
        charts.iter_mut().for_each(|chart| chart.y = chart.y.clone().showing(ends.into_iter().flatten()));
    }

    fn heights(&self) -> impl Iterator<Item = f64> {
        let points = self.series.iter().flat_map(|series| &series.points);
        points.flat_map(|point| point.interval.into_iter().flat_map(<[f64; 2]>::from).chain([point.y]))
    }

    pub(super) fn draw(&self) -> Option<Drawing> {
        let points = || self.series.iter().flat_map(|series| &series.points);
        points().next()?;
        let scales = [self.x.fit(points().map(|point| point.x))?, self.y.fit(self.heights())?];
        let (size, count) = match (self.small, self.x.is_bare()) {
            (true, _) => ([300.0, 200.0], 3),
            (false, true) => ([440.0, 400.0], 0),
            (false, false) => ([440.0, 280.0], 5),
        };
        let ticks = scales.each_ref().map(|scale| scale.ticks(count));
        let widest = ticks[1].iter().map(|tick| tick.1.chars().count()).max().unwrap_or(0);
        let frame = match self.x.is_bare() {
            true => [2.0, 2.0, size[0] - 2.0, size[1] - 2.0],
            false => [26.0 + 7.0 * widest as f64, 8.0, size[0] - 12.0, size[1] - 42.0],
        };
        let plot = Plot { scales, frame };
        let placed = |axis: usize| {
            ticks[axis].iter().map(|(at, label)| (plot.place(axis, *at), label.clone())).collect()
        };
        Some(Drawing {
            small: self.small,
            size,
            frame,
            titles: [self.x.title.clone(), self.y.title.clone()],
            ticks: [placed(0), placed(1)],
            layers: self.series.iter().map(|series| plot.layer(series)).collect(),
        })
    }
}

struct Plot<'a> {
    scales: [Scale<'a>; 2],
    frame: [f64; 4],
}

impl Plot<'_> {
    fn place(&self, axis: usize, value: f64) -> f64 {
        let [left, top, right, bottom] = self.frame;
        let (from, to) = [(left, right), (bottom, top)][axis];
        (10.0 * (from + self.scales[axis].share(value) * (to - from))).round() / 10.0
    }

    fn path(&self, corners: impl Iterator<Item = (f64, f64)>) -> String {
        corners.fold(String::new(), |mut path, (x, y)| {
            let verb = if path.is_empty() { 'M' } else { 'L' };
            let _ = write!(path, "{verb}{} {}", self.place(0, x), self.place(1, y));
            path
        })
    }

    fn layer(&self, Series { name, mark, tone, points }: &Series) -> Layer {
        let is_line = matches!(mark, Mark::Line | Mark::Dashes | Mark::Steps) && points.len() > 1;
        let ends = || {
            points
                .iter()
                .filter_map(|point| point.interval.map(|(low, high)| [(point.x, low), (point.x, high)]))
        };
        let (mut line, mut dots) = (String::new(), Vec::new());
        let intervals = if is_line {
            let corners = points.iter().enumerate().flat_map(|(at, point)| {
                let held = points[..at].last().filter(|_| *mark == Mark::Steps).map(|last| (point.x, last.y));
                held.into_iter().chain([(point.x, point.y)])
            });
            line = self.path(corners);
            self.path(ends().map(|ends| ends[0]).chain(ends().rev().map(|ends| ends[1])))
        } else {
            dots.extend(
                points
                    .iter()
                    .map(|point| (self.place(0, point.x), self.place(1, point.y), point.tip.clone())),
            );
            ends().map(|ends| self.path(ends.into_iter())).collect()
        };
        let mark = if is_line || matches!(mark, Mark::Specks | Mark::Rings) { *mark } else { Mark::Dots };
        Layer { name: name.clone(), mark, tone: tone.class(), line, intervals, dots }
    }
}
