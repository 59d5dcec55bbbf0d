//! Questions, answers, notes and classes.

use std::sync::Arc;
use std::time::Duration;

use askless::desk::{Answer, Effect, Hand, Overview};
use axum::Json;
use axum::extract::Query;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Reply, Shared, Site, at};

/// The longest that a request waits for the model or for a change, which is less than proxies put up with.
const PATIENCE: Duration = Duration::from_secs(20);

pub fn routes() -> OpenApiRouter<Arc<Site>> {
    OpenApiRouter::new()
        .routes(routes!(overview))
        .routes(routes!(take))
        .routes(routes!(leave))
        .routes(routes!(answer))
        .routes(routes!(settle))
        .routes(routes!(undo))
        .routes(routes!(note))
        .routes(routes!(add_class))
        .routes(routes!(rename_class))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Since {
    /// The last version seen. The reply then waits up to 20 seconds for another.
    seen: Option<u64>,
}

/// The project's classes, counts and status
#[utoipa::path(get, path = "/api/overview", params(Since), responses((status = OK, description = "The project now.", body = Overview)))]
async fn overview(site: Shared, Query(since): Query<Since>) -> Reply<Overview> {
    at(site, move |desk| desk.overview(since.seen, PATIENCE)).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Taking {
    /// Who asks.
    labeller: String,
    /// How many questions to hold, at most 100. The default is 2, or 1 in a space.
    count: Option<usize>,
    /// Whether to wait for the model to choose them. The default is to wait.
    wait: Option<bool>,
}

/// Lease questions
///
/// The reply has all that the labeller holds, so asking again gives the same ones until they are answered.
#[utoipa::path(post, path = "/api/questions", request_body = Taking, responses((status = OK, description = "The labeller's questions.", body = Hand)))]
async fn take(site: Shared, Json(body): Json<Taking>) -> Reply<Hand> {
    let patience = if body.wait == Some(false) { Duration::ZERO } else { PATIENCE };
    at(site, move |desk| desk.take(&body.labeller, body.count, patience)).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Who {
    labeller: String,
}

/// A reply with nothing to say.
#[derive(Serialize, ToSchema)]
struct Done {}

/// Give a labeller's questions back
#[utoipa::path(post, path = "/api/leave", request_body = Who, responses((status = OK, description = "Others may take them.", body = Done)))]
async fn leave(site: Shared, Json(body): Json<Who>) -> Reply<Done> {
    at(site, move |desk| desk.leave(&body.labeller).map(|()| Done {})).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Answers {
    labeller: String,
    answers: Vec<Answer>,
}

#[derive(Serialize, ToSchema)]
struct Effects {
    /// One for each answer.
    effects: Vec<Effect>,
}

/// Record answers, all or none
///
/// Sending the same again changes nothing. An answer for a row that someone else has answered is a second opinion.
#[utoipa::path(post, path = "/api/answers", request_body = Answers, responses((status = OK, description = "They are on the disk.", body = Effects)))]
async fn answer(site: Shared, Json(body): Json<Answers>) -> Reply<Effects> {
    at(site, move |desk| Ok(Effects { effects: desk.answer(&body.labeller, body.answers)? })).await
}

/// Put answers in force, whoever answered before
#[utoipa::path(post, path = "/api/settle", request_body = Answers, responses((status = OK, description = "They are on the disk.", body = Effects)))]
async fn settle(site: Shared, Json(body): Json<Answers>) -> Reply<Effects> {
    at(site, move |desk| Ok(Effects { effects: desk.settle(&body.labeller, body.answers)? })).await
}

#[derive(Serialize, ToSchema)]
struct Undone {
    /// The rows whose answers were taken back.
    ids: Vec<String>,
}

/// Take back a labeller's last answers
#[utoipa::path(post, path = "/api/undo", request_body = Who, responses((status = OK, description = "Their questions are theirs again.", body = Undone)))]
async fn undo(site: Shared, Json(body): Json<Who>) -> Reply<Undone> {
    at(site, move |desk| Ok(Undone { ids: desk.undo(&body.labeller)? })).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Noting {
    labeller: String,
    /// The row.
    id: String,
    /// At most 10,000 characters. An empty text removes the note.
    text: String,
}

/// Set a labeller's note on a row
#[utoipa::path(post, path = "/api/notes", request_body = Noting, responses((status = OK, description = "It is on the disk.", body = Done)))]
async fn note(site: Shared, Json(body): Json<Noting>) -> Reply<Done> {
    at(site, move |desk| desk.note(&body.labeller, &body.id, &body.text).map(|()| Done {})).await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Class {
    name: String,
}

/// Offer a class before it has an answer
#[utoipa::path(post, path = "/api/classes", request_body = Class, responses((status = OK, description = "The class, as the project spells it.", body = Class)))]
async fn add_class(site: Shared, Json(body): Json<Class>) -> Reply<Class> {
    at(site, move |desk| Ok(Class { name: desk.add_class(&body.name)? })).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Renaming {
    old: String,
    /// If this is a class already, the two are merged.
    new: String,
}

#[derive(Serialize, ToSchema)]
struct Renamed {
    /// How many answers had the old name.
    answers: usize,
}

/// Rename a class, or merge it into another
#[utoipa::path(post, path = "/api/rename", request_body = Renaming, responses((status = OK, description = "Every answer has the new name.", body = Renamed)))]
async fn rename_class(site: Shared, Json(body): Json<Renaming>) -> Reply<Renamed> {
    at(site, move |desk| Ok(Renamed { answers: desk.rename_class(&body.old, &body.new)? })).await
}
