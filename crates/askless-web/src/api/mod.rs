//! The JSON API. Each handler hands its request to the desk, and decides nothing.

mod files;
mod labelling;
mod lists;

use std::sync::Arc;

use askless::Desk;
use axum::http::StatusCode;
use axum::routing::get;
use axum::{Json, Router};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, ResponseBuilder};
use utoipa::{Modify, OpenApi};
use utoipa_axum::router::OpenApiRouter;

use crate::Demo;
use crate::error::Problem;

/// What a server serves.
pub struct Site {
    pub desk: Desk,
    pub demo: Option<Demo>,
}

type Shared = axum::extract::State<Arc<Site>>;
type Reply<T> = Result<Json<T>, Problem>;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "askless",
        description = "The API of the labelling page. Every request needs the token of the printed link, as a bearer \
                       token or as the query's `token`. A body may have up to 1 MiB."
    ),
    security(("token" = [])),
    components(schemas(Problem))
)]
struct Description;

pub fn routes() -> Router<Arc<Site>> {
    let all = labelling::routes().merge(lists::routes()).merge(files::routes());
    let (routes, mut description) =
        OpenApiRouter::with_openapi(Description::openapi()).merge(all).split_for_parts();
    Description.modify(&mut description);
    routes.route("/api/openapi.json", get(async move || Json(description)))
}

impl Modify for Description {
    /// Adds what is the same for every operation.
    fn modify(&self, description: &mut utoipa::openapi::OpenApi) {
        let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
        description.components.get_or_insert_default().add_security_scheme("token", bearer);
        let refusal = ResponseBuilder::new()
            .description("The request failed, and nothing of it was recorded.")
            .content("application/json", Content::new(Some(Ref::from_schema_name("Problem"))))
            .build();
        let paths = description.paths.paths.values_mut();
        for operation in paths.flat_map(|path| [&mut path.get, &mut path.post]).flatten() {
            operation.responses.responses.insert("default".into(), refusal.clone().into());
        }
    }
}

/// Runs `work` off the thread that serves, since a desk's calls wait for the disk or the model.
async fn on<T: Send + 'static>(
    site: Shared,
    work: impl FnOnce(&Site) -> askless::Result<T> + Send + 'static,
) -> Result<T, Problem> {
    let outcome = tokio::task::spawn_blocking(move || work(&site)).await;
    Ok(outcome.map_err(|error| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, error))??)
}

/// The same for work on the desk whose result is JSON.
async fn at<T: Send + 'static>(
    site: Shared,
    work: impl FnOnce(&Desk) -> askless::Result<T> + Send + 'static,
) -> Reply<T> {
    on(site, |site| work(&site.desk)).await.map(Json)
}

/// Text as it may stand in a query or a header.
pub fn escaped(text: &str) -> String {
    percent_encoding::utf8_percent_encode(text, percent_encoding::NON_ALPHANUMERIC).to_string()
}
