//! Pictures and downloads. No request names a file: a picture is asked for by its row.

use std::sync::Arc;

use axum::extract::Query;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Shared, Site, escaped, on};
use crate::error::Problem;

pub fn routes() -> OpenApiRouter<Arc<Site>> {
    OpenApiRouter::new().routes(routes!(picture)).routes(routes!(export)).routes(routes!(report))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Cell {
    /// The row.
    id: String,
    /// The name of one of its fields that is an image or a molecule.
    column: String,
}

/// A row's image, or a drawing of its molecule
#[utoipa::path(get, path = "/api/picture", params(Cell), responses((status = OK, description = "The picture.", content_type = "image/*")))]
async fn picture(site: Shared, Query(cell): Query<Cell>) -> Result<Response, Problem> {
    let picture = on(site, |site| site.desk.picture(cell.id, cell.column)).await?;
    let picture = picture.ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "that cell has no picture"))?;
    let headers = [
        (header::CONTENT_TYPE, picture.media_type),
        (header::CACHE_CONTROL, "private, max-age=3600"),
        (header::CONTENT_SECURITY_POLICY, "default-src 'none'; style-src 'unsafe-inline'; sandbox"),
    ];
    Ok((headers, picture.bytes).into_response())
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Export {
    /// The file's extension, as for `askless export -o`. The default is `csv`.
    format: Option<String>,
    /// Give rows with no answer the model's label. It is refused during an audit.
    #[serde(default)]
    fill: bool,
}

/// Every row with its answer, as a file
#[utoipa::path(get, path = "/api/export", params(Export), responses((status = OK, description = "The file.", content_type = "application/octet-stream")))]
async fn export(site: Shared, Query(query): Query<Export>) -> Result<Response, Problem> {
    let format = query.format.unwrap_or_else(|| "csv".into());
    let disposition = format!("attachment; filename*=UTF-8''labels.{}", escaped(&format));
    let bytes = on(site, move |site| {
        let table = site.desk.export(query.fill)?;
        askless::in_threads(|| Ok(askless::data::write_bytes(&table, &format, &Default::default())?))
    });
    Ok(([(header::CONTENT_DISPOSITION, disposition)], bytes.await?).into_response())
}

/// The report of `askless report`, as a file
#[utoipa::path(get, path = "/api/report", responses((status = OK, description = "The file.", content_type = "text/html")))]
async fn report(site: Shared) -> Result<Response, Problem> {
    let report = on(site, |site| site.desk.consult(askless::Learner::report)).await?;
    Ok(([(header::CONTENT_DISPOSITION, "attachment; filename=report.html")], Html(report.html))
        .into_response())
}
