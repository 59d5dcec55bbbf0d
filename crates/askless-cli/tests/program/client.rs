//! A client of the labelling server that a test has started, on a free port of loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;
use std::time::Duration;

use serde_json::json;

pub const LABEL: &str = "label p --port 0 --no-open";

pub struct Client {
    address: String,
    token: String,
}

/// A server that is killed when this is dropped, even by a failing test.
pub struct Serving(pub Child);

impl Drop for Serving {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

impl Client {
    /// Reads the link that the server prints.
    pub fn of(server: &mut Child) -> Self {
        let mut link = String::new();
        BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut link).unwrap();
        let (port, token) =
            link.trim().strip_prefix("http://127.0.0.1:").unwrap().split_once("/?token=").unwrap();
        Self { address: format!("127.0.0.1:{port}"), token: token.into() }
    }

    /// The status and the body, unless the server is gone. `line` is the method and the path.
    pub fn request(&self, line: &str, body: &[u8]) -> Option<(u16, String)> {
        let mut stream = TcpStream::connect(&self.address).ok()?;
        stream.set_read_timeout(Some(Duration::from_secs(60))).ok()?;
        let head = format!(
            "{line} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {}\r\nContent-Type: application/json\r\n\
             Connection: close\r\nContent-Length: {}\r\n\r\n",
            self.token,
            body.len()
        );
        // The server may refuse a long request, and hang up, before it has all been written.
        let _ = stream.write_all(&[head.as_bytes(), body].concat());
        let mut reply = Vec::new();
        let _ = stream.read_to_end(&mut reply);
        let reply = String::from_utf8_lossy(&reply);
        let (head, body) = reply.split_once("\r\n\r\n")?;
        Some((head.get(9..12)?.parse().ok()?, body.into()))
    }

    pub fn answer(&self, labeller: &str, row: usize, class: &str) -> Option<(u16, String)> {
        let body =
            json!({"labeller": labeller, "answers": [{"id": row.to_string(), "answer": {"class": class}}]});
        self.request("POST /api/answers", body.to_string().as_bytes())
    }
}
