//! What every request must show, and what every response says.
//!
//! The token keeps out other users of the machine or the network. The checks of `Host` and `Origin` keep out
//! other sites in the labeller's own browser, even one whose name has been pointed at this machine.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::error::Problem;
use crate::{assets, token};

/// The most bytes in a request's body.
pub const LARGEST_REQUEST: usize = 1 << 20;

const HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; object-src 'none'",
    ),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CACHE_CONTROL, "no-store"),
];

pub struct Guard {
    pub token: String,
    /// Whether only this machine can connect.
    pub is_local: bool,
    /// The names, beside `localhost`, by which the server may be called.
    pub names: Vec<String>,
}

pub async fn watch(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = match guard.check(&request) {
        Ok(()) => explained(next.run(request).await).await,
        Err(problem) => problem.into_response(),
    };
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

impl Guard {
    fn check(&self, request: &Request) -> Result<(), Problem> {
        let text = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let host = text(header::HOST).unwrap_or_default();
        if !host.parse().is_ok_and(|host| self.answers_to(&host)) {
            let problem =
                format!("this server does not answer to {host:?}; --allow-host gives it another name");
            return Err(Problem::new(StatusCode::FORBIDDEN, problem));
        }
        let is_own =
            |origin: &str| origin.split_once("://").is_some_and(|(_, site)| site.eq_ignore_ascii_case(host));
        if !text(header::ORIGIN).is_none_or(is_own) {
            return Err(Problem::new(StatusCode::FORBIDDEN, "requests from other sites are refused"));
        }
        let uri = request.uri();
        let offered = [
            text(header::AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer ")),
            uri.query().and_then(|query| query.split('&').find_map(|pair| pair.strip_prefix("token="))),
            uri.path().strip_prefix(assets::FOLDER).and_then(|path| path.split('/').next()),
        ];
        if !offered.into_iter().flatten().any(|offered| token::matches(&self.token, offered)) {
            let problem = "the token is missing or wrong; open the whole link that askless printed";
            return Err(Problem::new(StatusCode::UNAUTHORIZED, problem));
        }
        Ok(())
    }

    /// Any port will do, since a tunnel may change it. An address, unlike a name, cannot be another site's.
    fn answers_to(&self, host: &Authority) -> bool {
        let name = host.host();
        let address = name.trim_matches(['[', ']']).parse::<IpAddr>();
        name.eq_ignore_ascii_case("localhost")
            || self.names.iter().any(|allowed| allowed.eq_ignore_ascii_case(name))
            || address.is_ok_and(|address| address.is_loopback() || !self.is_local)
    }
}

/// Gives the framework's own refusals, such as of a body that is not JSON, the form of all others.
async fn explained(response: Response) -> Response {
    let is_json = response.headers().get(header::CONTENT_TYPE).is_some_and(|kind| kind == "application/json");
    if is_json || !response.status().is_client_error() {
        return response;
    }
    let (parts, body) = response.into_parts();
    let text = axum::body::to_bytes(body, 1000).await.unwrap_or_default();
    let cause = match parts.status {
        StatusCode::PAYLOAD_TOO_LARGE => format!("a request may have at most {LARGEST_REQUEST} bytes"),
        status if text.is_empty() => status.to_string(),
        _ => String::from_utf8_lossy(&text).into(),
    };
    let mut response = Problem::new(parts.status, cause).into_response();
    response
        .headers_mut()
        .extend(parts.headers.get(header::ALLOW).map(|methods| (header::ALLOW, methods.clone())));
    response
}
