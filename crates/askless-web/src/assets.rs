//! The page's files, which are part of the program.

use axum::Router;
use axum::http::header;
use axum::response::Html;
use axum::routing::get;

/// The files lie under this and then the token, so that one module's import of another carries it.
pub const FOLDER: &str = "/page/";

macro_rules! files {
    ($($name:literal),* $(,)?) => { [$(($name, include_str!(concat!("../page/", $name)))),*] };
}

pub fn routes(token: &str, is_demo: bool) -> Router {
    let files = files![
        "api.js",
        "dom.js",
        "hand.js",
        "icon.svg",
        "keys.js",
        "main.js",
        "outbox.js",
        "parts/chart.js",
        "parts/dialogs.js",
        "parts/dock.js",
        "parts/figures.js",
        "parts/frame.js",
        "parts/list.js",
        "parts/messages.js",
        "parts/row.js",
        "parts/screen.js",
        "parts/sheet.js",
        "parts/stage.js",
        "state.js",
        "style/base.css",
        "style/dock.css",
        "style/figures.css",
        "style/frame.css",
        "style/lists.css",
        "style/question.css",
        "views/classes.js",
        "views/demo.js",
        "views/history.js",
        "views/label.js",
        "views/results.js",
        "views/review.js",
        "views/search.js",
        "views/team.js",
        "wording.js",
    ];
    let page = include_str!("../page/index.html")
        .replace("{folder}", &format!("{FOLDER}{token}"))
        .replace("{mode}", if is_demo { "demo" } else { "project" });
    files.into_iter().fold(Router::new().route("/", get(Html(page))), |routes, (name, text)| {
        let kind = match name.rsplit('.').next() {
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "text/javascript; charset=utf-8",
        };
        routes.route(&format!("{FOLDER}{token}/{name}"), get(([(header::CONTENT_TYPE, kind)], text)))
    })
}
