//! A model's files: from a folder, or from the Hugging Face Hub by way of a copy on disk.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use askless_core::Interrupt;
use sha2::{Digest, Sha256};
use ureq::tls::{RootCerts, TlsConfig};

use crate::progress::Reporter;
use crate::{Error, Result};

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const WEIGHTS: &str = "model.safetensors";
pub(crate) const TOKENIZER: &str = "tokenizer.json";
pub(crate) const SENTENCES: &str = "sentence_bert_config.json";
pub(crate) const POOLING: &str = "1_Pooling/config.json";
pub(crate) const PREPROCESSOR: &str = "preprocessor_config.json";
const NAMES: [&str; 6] = [CONFIG, TOKENIZER, SENTENCES, POOLING, PREPROCESSOR, WEIGHTS];

/// The most that is downloaded of one file.
const FILE_BYTES: usize = 4 << 30;

/// A model of which exactly one version is accepted.
pub(crate) struct Pinned {
    pub name: &'static str,
    revision: &'static str,
    /// Each file with its SHA-256, in the order of their names.
    files: &'static [(&'static str, &'static str)],
    pub width: usize,
}

pub(crate) const FOR_TEXT: Pinned = Pinned {
    name: "sentence-transformers/all-MiniLM-L6-v2",
    revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    files: &[
        (POOLING, "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23"),
        (CONFIG, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"),
        (WEIGHTS, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
        (SENTENCES, "fc1993fde0a95c24ec6c022539d41cf6e2f7c9721e5415d6fb6897472a9cd4b7"),
        (TOKENIZER, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"),
    ],
    width: 384,
};

pub(crate) const FOR_IMAGES: Pinned = Pinned {
    name: "facebook/dinov2-small",
    revision: "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    files: &[
        (CONFIG, "1809f83e3bdb1609a501a610ad4a742f4fd8ae44d72ca4aa0df52d1f2ac8628d"),
        (WEIGHTS, "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"),
        (PREPROCESSOR, "14e780d86fa1861f8751f868d7f45425b5feb55c38ca26f152ca5097ab30f828"),
    ],
    width: 384,
};

impl Pinned {
    pub fn named(model: &str) -> Option<&'static Self> {
        [&FOR_TEXT, &FOR_IMAGES].into_iter().find(|pinned| pinned.name == model)
    }

    /// What [`Files::identity`] gives for this model.
    pub fn identity(&self) -> String {
        sha256(self.files.iter().map(|(name, sum)| format!("{name}{sum}")).collect::<String>().as_bytes())
    }
}

/// The files of one model, in memory.
pub(crate) struct Files(BTreeMap<&'static str, Vec<u8>>);

impl Files {
    /// Reads a model that is named by its folder, or by its name on the Hub.
    pub fn of(model: &str, interrupt: &Interrupt) -> Result<Self> {
        let pinned = Pinned::named(model);
        if pinned.is_none() && Path::new(model).is_dir() {
            return Self::in_folder(model.as_ref()).map_err(|cause| Error::model(model, cause));
        }
        if !is_hub_name(model) {
            let problem = format!("it is neither a folder nor a name such as {}", FOR_TEXT.name);
            return Err(Error::model(model, problem));
        }
        let is_right = |files: &Self| pinned.is_none_or(|pinned| pinned.identity() == files.identity());
        let own = hub_home().map(|home| home.join("assets/askless").join(model));
        let copies = own.iter().cloned().chain(pinned.and_then(snapshot));
        if let Some(files) = copies.filter_map(|folder| Self::in_folder(&folder).ok()).find(is_right) {
            return Ok(files);
        }
        let files = Download::new(model, interrupt).all(pinned)?;
        if let Some(folder) = own {
            // Without a copy the next run downloads it again, which is no reason to fail this one.
            let _ = files.keep(&folder);
        }
        Ok(files)
    }

    pub fn get(&self, name: &str) -> Option<&[u8]> {
        self.0.get(name).map(Vec::as_slice)
    }

    /// A hash of every file.
    pub fn identity(&self) -> String {
        sha256(
            self.0
                .iter()
                .map(|(name, bytes)| format!("{name}{}", sha256(bytes)))
                .collect::<String>()
                .as_bytes(),
        )
    }

    fn in_folder(folder: &Path) -> io::Result<Self> {
        let wanted = NAMES.into_iter().filter(|name| is_required(name) || folder.join(name).exists());
        let read = |name| match std::fs::read(folder.join(name)) {
            Ok(bytes) => Ok((name, bytes)),
            Err(cause) => Err(io::Error::other(format!("{name}: {cause}"))),
        };
        wanted.map(read).collect::<io::Result<_>>().map(Self)
    }

    /// Writes a folder that is whole or absent.
    fn keep(&self, folder: &Path) -> io::Result<()> {
        let create_parent = |path: &Path| {
            let parent = path.parent().unwrap_or(path);
            std::fs::create_dir_all(parent).map(|()| parent.to_owned())
        };
        let staged = tempfile::tempdir_in(create_parent(folder)?)?;
        for (name, bytes) in &self.0 {
            let path = staged.path().join(name);
            create_parent(&path).and_then(|_| std::fs::write(path, bytes))?;
        }
        let _ = std::fs::remove_dir_all(folder);
        std::fs::rename(staged.path(), folder)
    }
}

fn is_required(name: &str) -> bool {
    [CONFIG, WEIGHTS].contains(&name)
}

fn is_hub_name(model: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    };
    model.split_once('/').is_some_and(|(owner, name)| is_part(owner) && is_part(name))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Where Hugging Face's own libraries keep their files.
fn hub_home() -> Option<PathBuf> {
    let caches =
        || variable("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(".cache")));
    variable("HF_HOME").map(PathBuf::from).or_else(|| Some(caches()?.join("huggingface")))
}

/// Where those libraries would have put this very version.
fn snapshot(pinned: &Pinned) -> Option<PathBuf> {
    let cache = variable("HF_HUB_CACHE").map(PathBuf::from).or_else(|| Some(hub_home()?.join("hub")))?;
    Some(cache.join(format!("models--{}/snapshots/{}", pinned.name.replace('/', "--"), pinned.revision)))
}

fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

struct Download<'a> {
    model: &'a str,
    agent: ureq::Agent,
    interrupt: &'a Interrupt,
}

impl<'a> Download<'a> {
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds anywhere, and nothing sent is secret"
    )]
    fn new(model: &'a str, interrupt: &'a Interrupt) -> Self {
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let patience = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse::<u16>().ok());
        let config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("askless/", env!("CARGO_PKG_VERSION")))
            .timeout_connect(Some(Duration::from_secs(20)))
            .timeout_per_read(Some(Duration::from_secs(patience.unwrap_or(60).into())));
        Self { model, agent: config.build().into(), interrupt }
    }

    fn all(&self, pinned: Option<&Pinned>) -> Result<Files> {
        let is_on = |value: String| ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str());
        if variable("HF_HUB_OFFLINE").is_some_and(is_on) {
            return Err(self.failed("HF_HUB_OFFLINE is set"));
        }
        let mut files = Files(BTreeMap::new());
        for name in NAMES {
            let sum = pinned.and_then(|pinned| pinned.files.iter().find(|(known, _)| *known == name));
            if pinned.is_some() && sum.is_none() {
                continue;
            }
            match self.file(pinned.map_or("main", |pinned| pinned.revision), name)? {
                Some(bytes) if sum.is_some_and(|(_, sum)| *sum != sha256(&bytes)) => {
                    return Err(self.failed(format!("{name} came with the wrong checksum")));
                }
                Some(bytes) => drop(files.0.insert(name, bytes)),
                None if is_required(name) || sum.is_some() => {
                    return Err(self.failed(format!("{} has no {name} for it, or refuses it", endpoint())));
                }
                None => {}
            }
            if name == CONFIG {
                crate::network::Config::of(&files).map_err(|problem| Error::model(self.model, problem))?;
            }
        }
        Ok(files)
    }

    /// One file, unless the Hub says that there is none to be had.
    fn file(&self, revision: &str, name: &str) -> Result<Option<Vec<u8>>> {
        const MEGABYTE: usize = 1_000_000;
        let url = format!("{}/{}/resolve/{revision}/{name}", endpoint(), self.model);
        let body = match self.agent.get(&url).call() {
            Ok(response) => response.into_body(),
            Err(ureq::Error::StatusCode(401 | 403 | 404)) => return Ok(None),
            Err(cause) => return Err(self.failed(format!("{}: {cause}", endpoint()))),
        };
        let megabytes = body.content_length().unwrap_or(0) as usize / MEGABYTE;
        let reporter = Reporter::start(format!("Downloading {} (MB)", self.model), megabytes);
        let (mut reader, mut bytes) = (body.into_reader(), Vec::new());
        while bytes.len() <= FILE_BYTES {
            self.interrupt.check()?;
            match reader.by_ref().take(MEGABYTE as u64).read_to_end(&mut bytes) {
                Ok(0) => return Ok(Some(bytes)),
                Ok(_) => reporter.reach(bytes.len() / MEGABYTE),
                Err(cause) => return Err(self.failed(format!("{name}: {cause}"))),
            }
        }
        Err(self.failed(format!("{name} is over the limit of {} GiB", FILE_BYTES >> 30)))
    }

    fn failed(&self, cause: impl Into<String>) -> Error {
        Error::Download { model: self.model.to_owned(), cause: cause.into() }
    }
}

fn endpoint() -> String {
    variable("HF_ENDPOINT").map_or("https://huggingface.co".into(), |url| url.trim_end_matches('/').into())
}
