//! The server as an HTTP client sees it, on a free port of loopback.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::time::Duration;

use askless::desk::{Answer, Verdict};
use askless::{Learner, Settings, Table};
use askless_web::{Demo, Options, Server};
use serde_json::{Value, json};

fn pool() -> Table {
    let values: Vec<f32> = (0..50).map(|row| (row * 17 % 50) as f32).collect();
    Table::from_matrix("the pool", Arc::new(values), 50, 1).unwrap()
}

fn serve(learner: &mut Learner) -> Server {
    let mut options = Options::default();
    (options.port, options.allowed_hosts) = (Some(0), vec!["bench.test".into()]);
    Server::start(learner.desk(Default::default()).unwrap(), &options).unwrap()
}

fn server() -> Server {
    serve(&mut Learner::new(&pool(), Settings::classify("level")).unwrap())
}

/// Sends one request with exactly these headers, and gives the status, the head and the body.
fn send(server: &Server, line: &str, headers: &str, body: &str) -> (u16, String, String) {
    let mut stream = TcpStream::connect(server.address()).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let head = format!("{line} HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: {}", body.len());
    // The server may refuse a large body before it has all been written.
    let _ = stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes());
    let mut reply = String::new();
    let _ = stream.read_to_string(&mut reply);
    let (head, body) = reply.split_once("\r\n\r\n").unwrap();
    (head[9..12].parse().unwrap(), head.into(), body.into())
}

fn call(server: &Server, line: &str, body: impl ToString) -> (u16, Value) {
    let headers = format!(
        "Host: localhost\r\nAuthorization: Bearer {}\r\nContent-Type: application/json",
        server.token()
    );
    let (status, _, body) = send(server, line, &headers, &body.to_string());
    (status, serde_json::from_str(&body).unwrap())
}

#[test]
fn a_client_takes_answers_and_undoes() {
    let server = server();
    let (status, hand) = call(&server, "POST /api/questions", json!({"labeller": "first"}));
    assert_eq!((status, hand["cards"].as_array().unwrap().len()), (200, 2));
    let id = &hand["cards"][0]["id"];
    let answers = json!({"labeller": "first", "answers": [{"id": id, "answer": {"class": "low"}}]});
    for effect in ["recorded", "unchanged"] {
        assert_eq!(call(&server, "POST /api/answers", &answers), (200, json!({"effects": [effect]})));
    }
    assert_eq!(
        call(&server, "GET /api/history?labeller=first", "").1["cards"][0]["answer"],
        json!({"class": "low"})
    );
    assert_eq!(call(&server, "POST /api/undo", json!({"labeller": "first"})), (200, json!({"ids": [id]})));
    assert_eq!(call(&server, "GET /api/overview", "").1["counts"]["answered"], 0);
}

#[test]
fn everything_needs_the_token_and_the_servers_own_name() {
    let server = server();
    let (token, wrong) = (server.token(), "0".repeat(32));
    let status = |path: &str, headers: &str| send(&server, &format!("GET {path}"), headers, "").0;
    for path in
        ["/?token=TOKEN", "/page/TOKEN/main.js", "/api/overview?token=TOKEN", "/api/openapi.json?token=TOKEN"]
    {
        assert_eq!(status(&path.replace("TOKEN", token), "Host: localhost"), 200, "{path}");
        assert_eq!(status(&path.replace("TOKEN", &wrong), "Host: localhost"), 401, "{path}");
        assert_eq!(status(&path.replace("TOKEN", ""), "Host: localhost"), 401, "{path}");
    }
    let page = format!("/?token={token}");
    for (headers, expected) in [
        ("Host: 127.0.0.1:9\r\nOrigin: http://127.0.0.1:9", 200),
        ("Host: [::1]:9", 200),
        ("Host: bench.test\r\nOrigin: https://bench.test", 200),
        ("Host: other.test", 403),
        ("Host: localhost.other.test", 403),
        ("Host: localhost:9\r\nOrigin: http://localhost:8", 403),
        ("Host: localhost\r\nOrigin: null", 403),
    ] {
        assert_eq!(status(&page, headers), expected, "{headers}");
    }
    assert!(send(&server, &format!("GET {page}"), "Host: localhost", "").1.contains("default-src 'self'"));
}

#[test]
fn a_bad_request_is_refused_with_its_cause() {
    let server = server();
    let answer =
        |id| json!({"labeller": "first", "answers": [{"id": id, "answer": {"numbers": {"level": 1}}}]});
    for (line, body, expected, cause) in [
        ("POST /api/answers", "{".to_owned(), 400, "JSON"),
        ("POST /api/answers", answer("99").to_string(), 404, "99"),
        ("POST /api/answers", answer("1").to_string(), 422, "classes"),
        ("POST /api/questions", json!({"labeller": "first", "count": 101}).to_string(), 422, "100"),
        ("POST /api/undo", json!({"labeller": "first"}).to_string(), 409, "nothing to undo"),
        ("POST /api/notes", " ".repeat((1 << 20) + 1), 413, "1048576"),
        ("GET /api/history?limit=501", String::new(), 422, "500"),
        ("GET /api/picture?id=0&column=../askless.db", String::new(), 404, "no picture"),
        ("GET /askless.db", String::new(), 404, "Not Found"),
    ] {
        let (status, reply) = call(&server, line, body);
        assert!(
            status == expected && reply["error"].as_str().unwrap().contains(cause),
            "{line}: {status} {reply}"
        );
    }
}

#[test]
fn the_description_is_whole_and_its_paths_are_served() {
    let server = server();
    let (_, description) = call(&server, "GET /api/openapi.json", "");
    for reference in description.to_string().split("#/components/schemas/").skip(1) {
        let name = reference.split('"').next().unwrap();
        assert!(description["components"]["schemas"][name].is_object(), "{name}");
    }
    for (path, operations) in description["paths"].as_object().unwrap() {
        assert_eq!(call(&server, &format!("DELETE {path}"), "").0, 405, "{path}");
        assert!(operations.as_object().unwrap().values().all(|operation| operation["summary"].is_string()));
    }
}

#[test]
fn a_restart_keeps_the_token_and_the_questions() {
    let folder = tempfile::tempdir().unwrap();
    let mut learner = Learner::init(folder.path().join("p"), &pool(), Settings::classify("level")).unwrap();
    let [first, second] = [(); 2].map(|()| {
        let server = serve(&mut learner);
        let cards = server.desk().take("first", None, Duration::from_secs(60)).unwrap().cards;
        (server.token().to_owned(), cards.into_iter().map(|card| card.id).collect::<Vec<_>>())
    });
    assert_eq!(first, second);
    assert_ne!(first.0, server().token());
}

#[test]
fn the_demonstration_marks_the_model_against_the_known_digits() {
    let (demo, desk) = Demo::new(0).unwrap();
    assert!(demo.score(&desk).unwrap().points.is_empty());
    let one = demo.digits().iter().position(|digit| digit == "1").unwrap();
    desk.answer("you", vec![Answer { id: one.to_string(), answer: Verdict::Class("1".into()) }]).unwrap();
    let score = demo.score(&desk).unwrap();
    assert_eq!((score.wrong.len(), score.points[0].accuracy), (500, 1.0 - 500.0 / 999.0));
}
