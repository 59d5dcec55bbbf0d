//! The secret in the link.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

/// Where a project keeps its token. Deleting it ends every link at the next start.
const FILE: &str = "cache/token";
const DIGITS: usize = 32;

/// The project's token, so that links and open pages outlast a restart; or else a new one.
pub fn of(project: Option<&Path>) -> io::Result<String> {
    let path = project.map(|project| project.join(FILE));
    let is_token = |text: &String| text.len() == DIGITS && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    if let Some(token) = path.as_ref().and_then(|path| fs::read_to_string(path).ok()).filter(is_token) {
        return Ok(token);
    }
    let mut bytes = [0; DIGITS / 2];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    let token = format!("{:0DIGITS$x}", u128::from_le_bytes(bytes));
    // A token that cannot be kept still serves until the server stops.
    let _ = path.map(|path| keep(&path, &token));
    Ok(token)
}

fn keep(path: &Path, token: &str) -> io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    let _ = fs::remove_file(path);
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)?.write_all(token.as_bytes())
}

/// Compares in a time that does not tell how much was right.
pub fn matches(token: &str, offered: &str) -> bool {
    token.len() == offered.len()
        && token.bytes().zip(offered.bytes()).fold(0, |all, (a, b)| all | (a ^ b)) == 0
}
