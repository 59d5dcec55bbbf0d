//! A project's folder: what lies where, and how it comes to exist all at once.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::{Error, Result};

const CACHE: &str = "cache";
/// A whole project that has yet to move out into the folder which holds it.
const READY: &str = ".askless-ready";

#[derive(Debug, Clone)]
pub(crate) struct Folder {
    /// Absolute, so that a caller may change its working directory.
    root: PathBuf,
}

impl Folder {
    pub const SETTINGS: &str = "askless.toml";
    pub const LOG: &str = "askless.db";
    pub const POOL: &str = "pool";
    pub const RUNS: &str = "runs";
    /// Where `init` keeps the table of a region of interest.
    pub const REGION: &str = "pool/region.arrow";
    /// And the test table.
    pub const TEST: &str = "pool/test.arrow";

    /// The folder of an existing project.
    pub fn open(path: &Path) -> Result<Self> {
        let folder = Self::at(path)?;
        folder.finish_moving_in().map_err(Error::file(path))?;
        match folder.log().try_exists() {
            Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => Err(Error::file(path)(cause)),
            Ok(true) => Ok(folder),
            _ => Err(Error::NoProject { path: path.into() }),
        }
    }

    fn at(path: &Path) -> Result<Self> {
        Ok(Self { root: std::path::absolute(path).map_err(Error::file(path))? })
    }

    /// Fails if a project at `path` would overwrite anything. Other files in the folder do no harm.
    pub fn check_vacant(path: &Path) -> Result<()> {
        let exists = |path: &PathBuf| path.symlink_metadata().is_ok();
        let not_a_folder = Some(path.to_owned()).filter(|path| exists(path) && !path.is_dir());
        let taken = not_a_folder.or_else(|| {
            [Self::LOG, Self::SETTINGS, Self::POOL, CACHE, READY]
                .map(|name| path.join(name))
                .into_iter()
                .find(exists)
        });
        taken.map_or(Ok(()), |path| Err(Error::Exists { path }))
    }

    /// Makes a project: `fill` works in a hidden folder, which moves into place only if it succeeds.
    pub fn create(path: &Path, settings: &str, fill: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        let folder = Self::at(path)?;
        let existed = folder.root.is_dir();
        let parent = folder.root.parent().filter(|_| !existed).unwrap_or(&folder.root);
        let stage = || {
            fs::create_dir_all(parent)?;
            let staging = tempfile::Builder::new().prefix(".askless-new-").tempdir_in(parent)?;
            fs::create_dir(staging.path().join(Self::POOL))?;
            let mut file = File::create(staging.path().join(Self::SETTINGS))?;
            file.write_all(settings.as_bytes())?;
            file.sync_all()?;
            Ok(staging)
        };
        let staging = stage().map_err(Error::file(path))?;
        fill(&Self { root: staging.path().into() })?;
        sync_folder(staging.path());

        // One rename makes the project. Onto a folder that holds anything it fails, so of two calls only one succeeds.
        let lock = folder.lock();
        Self::check_vacant(path)?;
        let target = if existed { folder.root.join(READY) } else { folder.root.clone() };
        fs::rename(staging.path(), target).map_err(Error::file(path))?;
        sync_folder(parent);
        drop(lock);
        folder.finish_moving_in().map_err(Error::file(path))
    }

    /// A project in a folder that was there before moves in piece by piece. If a kill stops that, whoever opens
    /// it next goes on. The log comes last, because it is what makes a folder a project.
    fn finish_moving_in(&self) -> io::Result<()> {
        let ready = self.root.join(READY);
        let _lock = ready.exists().then(|| self.lock());
        let Ok(entries) = fs::read_dir(&ready) else { return Ok(()) };
        let mut names = entries.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
        names.sort_by_key(|name| name == Self::LOG);
        for name in names {
            let target = self.root.join(&name);
            if target.symlink_metadata().is_ok() {
                let problem = format!("{} is in the way of the one in {READY}", name.display());
                return Err(io::Error::new(io::ErrorKind::AlreadyExists, problem));
            }
            fs::rename(ready.join(&name), target)?;
        }
        sync_folder(&self.root);
        fs::remove_dir(ready)
    }

    /// Keeps others from making a project here until it is dropped, on systems that can lock a folder.
    fn lock(&self) -> Option<File> {
        File::open(&self.root).ok().filter(|folder| folder.lock().is_ok())
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The settings file of the project at `path`, named as the user named the folder.
    pub fn settings_in(path: &Path) -> PathBuf {
        path.join(Self::SETTINGS)
    }

    pub fn log(&self) -> PathBuf {
        self.root.join(Self::LOG)
    }

    pub fn part(&self, number: usize) -> PathBuf {
        self.root.join(Self::part_name(number))
    }

    /// Where a part lies within any project.
    pub fn part_name(number: usize) -> String {
        format!("{}/part-{number:04}.arrow", Self::POOL)
    }

    /// Whether this is the name of a file or folder that is being written, or was when its writer was killed.
    pub fn is_unfinished(name: &OsStr) -> bool {
        name.as_encoded_bytes().starts_with(b".askless-")
    }

    pub fn runs(&self) -> PathBuf {
        self.root.join(Self::RUNS)
    }

    pub fn cache(&self) -> PathBuf {
        self.root.join(CACHE)
    }
}

/// Makes the names in a folder outlast a power cut. Not every system can, and those that cannot do not need it.
pub(crate) fn sync_folder(path: &Path) {
    let _ = File::open(path).and_then(|folder| folder.sync_all());
}
