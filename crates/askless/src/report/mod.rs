//! Reports: one HTML file with its plots drawn in, no script, and nothing fetched from elsewhere.

mod axis;
mod chart;
mod curves;

use std::io::Write;
use std::path::Path;

use minijinja::Environment;
use minijinja::value::Serde;
use serde::Serialize;

pub(crate) use axis::Axis;
pub(crate) use chart::{Chart, Mark, Point, Tone};

use crate::{Error, Result};

/// A page of plots and figures, from [`Learner::report`](crate::Learner::report) or
/// [`Curves::report`](crate::Curves::report).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Report {
    /// The whole page.
    pub html: String,
    /// Its closing paragraph: how the work was done, in words that a paper could quote.
    pub method: String,
}

/// A report while it is put together.
#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Page {
    pub title: String,
    pub summary: String,
    pub figures: Vec<Figure>,
    pub advice: Vec<String>,
    pub sections: Vec<Section>,
    pub method: String,
}

/// A headline number.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Figure {
    label: String,
    value: String,
    detail: String,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Section {
    title: String,
    lead: String,
    /// Whether its panels are small multiples.
    small: bool,
    panels: Vec<Panel>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Panel {
    title: String,
    caption: String,
    #[serde(flatten)]
    body: Body,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "snake_case")]
enum Body {
    Chart(chart::Drawing),
    Bars(Vec<Bar>),
    /// A header, then rows.
    Table(Vec<Vec<String>>),
}

/// A bar, as shares of the longest that there could be. `part` is drawn darker.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Bar {
    pub label: String,
    pub whole: f64,
    pub part: f64,
    pub value: String,
}

impl Figure {
    pub fn new(label: impl Into<String>, value: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { label: label.into(), value: value.into(), detail: detail.into() }
    }
}

impl Panel {
    /// `None` if there is nothing to draw.
    pub fn chart(title: &str, caption: &str, chart: &Chart) -> Option<Self> {
        Some(Self::new(title, caption, Body::Chart(chart.draw()?)))
    }

    pub fn bars(title: &str, caption: &str, bars: Vec<Bar>) -> Option<Self> {
        (!bars.is_empty()).then(|| Self::new(title, caption, Body::Bars(bars)))
    }

    pub fn table(title: &str, caption: &str, lines: Vec<Vec<String>>) -> Option<Self> {
        (lines.len() > 1).then(|| Self::new(title, caption, Body::Table(lines)))
    }

    fn new(title: &str, caption: &str, body: Body) -> Self {
        Self { title: title.into(), caption: caption.into(), body }
    }
}

impl Page {
    /// Adds a section, unless it would be empty.
    pub fn add(&mut self, title: &str, lead: &str, panels: impl IntoIterator<Item = Option<Panel>>) {
        let panels: Vec<Panel> = panels.into_iter().flatten().collect();
        let small = panels.iter().all(|panel| matches!(&panel.body, Body::Chart(chart) if chart.small));
        if !panels.is_empty() {
            self.sections.push(Section { title: title.into(), lead: lead.into(), small, panels });
        }
    }

    pub fn finish(self) -> Report {
        let values = minijinja::context!(report => Serde(&self), style => include_str!("style.css"));
        // The name's ending makes the template escape every value.
        let html = Environment::new().render_named_str("page.html", include_str!("page.html"), values);
        Report {
            html: html.expect("the template is fixed, and tested with every kind of panel"),
            method: self.method,
        }
    }
}

impl Report {
    /// Whether a path's extension is that of a report.
    pub fn suits(path: &Path) -> bool {
        path.extension()
            .is_some_and(|ending| ["html", "htm"].iter().any(|own| ending.eq_ignore_ascii_case(own)))
    }

    /// Writes the whole page or nothing. The name must end in `.html`, so that no table is overwritten.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        if !Self::suits(path) {
            return Err(Error::setting(
                "output",
                format!("{}: a report's name ends in .html", path.display()),
            ));
        }
        Ok(askless_data::write_atomically(path, false, |file| file.write_all(self.html.as_bytes()))?)
    }
}
