//! Lists of rows, and the demonstration's score.

use std::sync::Arc;

use askless::desk::{Filter, Listing, Part};
use axum::Json;
use axum::extract::Query;
use axum::http::StatusCode;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Reply, Shared, Site, at, on};
use crate::Score;
use crate::error::Problem;

pub fn routes() -> OpenApiRouter<Arc<Site>> {
    OpenApiRouter::new()
        .routes(routes!(history))
        .routes(routes!(search))
        .routes(routes!(rest))
        .routes(routes!(best))
        .routes(routes!(doubts))
        .routes(routes!(outliers))
        .routes(routes!(demo))
}

/// The rows that have been answered, skipped or noted, the latest first
#[utoipa::path(get, path = "/api/history", params(Filter, Part), responses((status = OK, description = "The rows.", body = Listing)))]
async fn history(site: Shared, Query(filter): Query<Filter>, Query(part): Query<Part>) -> Reply<Listing> {
    at(site, move |desk| desk.history(filter, part)).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Search {
    /// From 1 to 64 keywords. Each may be the start of a longer word.
    words: String,
}

/// The rows that have not been asked and hold any of these words, the best first
#[utoipa::path(get, path = "/api/search", params(Search, Part), responses((status = OK, description = "The rows.", body = Listing)))]
async fn search(site: Shared, Query(search): Query<Search>, Query(part): Query<Part>) -> Reply<Listing> {
    at(site, move |desk| desk.search(search.words, part)).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Labelled {
    /// Only the rows that the model gives this class.
    class: Option<String>,
}

/// The model's labels for the rows with no answer, the most doubtful first
///
/// It is refused during an audit.
#[utoipa::path(get, path = "/api/rest", params(Labelled, Part), responses((status = OK, description = "The rows.", body = Listing)))]
async fn rest(site: Shared, Query(which): Query<Labelled>, Query(part): Query<Part>) -> Reply<Listing> {
    at(site, move |desk| desk.rest(which.class, part)).await
}

/// The answers that are probably mistakes, the most doubtful first
#[utoipa::path(get, path = "/api/doubts", params(Part), responses((status = OK, description = "The rows.", body = Listing)))]
async fn doubts(site: Shared, Query(part): Query<Part>) -> Reply<Listing> {
    at(site, move |desk| desk.doubts(part)).await
}

/// The rows that are farthest from all others
#[utoipa::path(get, path = "/api/outliers", params(Part), responses((status = OK, description = "The rows.", body = Listing)))]
async fn outliers(site: Shared, Query(part): Query<Part>) -> Reply<Listing> {
    at(site, move |desk| desk.outliers(part)).await
}

/// The best results so far, the Pareto front, or the likeliest hits
#[utoipa::path(get, path = "/api/best", params(Part), responses((status = OK, description = "The rows.", body = Listing)))]
async fn best(site: Shared, Query(part): Query<Part>) -> Reply<Listing> {
    at(site, move |desk| desk.best(part)).await
}

/// In the demonstration, the model's accuracy beside that of random picks
#[utoipa::path(get, path = "/api/demo", responses((status = OK, description = "The score.", body = Score)))]
async fn demo(site: Shared) -> Reply<Score> {
    let score = on(site, |site| site.demo.as_ref().map(|demo| demo.score(&site.desk)).transpose()).await?;
    score
        .map(Json)
        .ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "this project is not the demonstration"))
}
