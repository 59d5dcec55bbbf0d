//! A project's folder: what lies where, and how it comes to exist all at once.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::{Error, Result};

const SETTINGS: &str = "askless.toml";
const LOG: &str = "askless.db";
const POOL: &str = "pool";
const CACHE: &str = "cache";
const RUNS: &str = "runs";

#[derive(Debug, Clone)]
pub(crate) struct Folder {
    /// Absolute, so that a caller may change its working directory.
    root: PathBuf,
}

impl Folder {
    /// Where `init` keeps the table of a region of interest.
    pub const REGION: &str = "pool/region.csv";
    /// And the test table.
    pub const TEST: &str = "pool/test.csv";

    /// The folder of an existing project.
    pub fn open(path: &Path) -> Result<Self> {
        let folder = Self::at(path)?;
        match folder.log().try_exists() {
            Err(cause) if cause.kind() == std::io::ErrorKind::PermissionDenied => {
                Err(Error::file(path)(cause))
            }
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
        let taken = not_a_folder
            .or_else(|| [LOG, SETTINGS, POOL, CACHE].map(|name| path.join(name)).into_iter().find(exists));
        taken.map_or(Ok(()), |path| Err(Error::Exists { path }))
    }

    /// Makes a project: `fill` works in a hidden folder, which moves into place only if it succeeds.
    pub fn create(path: &Path, settings: &str, fill: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        let root = Self::at(path)?.root;
        let existed = root.is_dir();
        let parent = root.parent().filter(|_| !existed).unwrap_or(&root);
        let stage = || {
            fs::create_dir_all(parent)?;
            let staging = tempfile::Builder::new().prefix(".askless-init-").tempdir_in(parent)?;
            fs::create_dir(staging.path().join(POOL))?;
            let mut file = File::create(staging.path().join(SETTINGS))?;
            file.write_all(settings.as_bytes())?;
            file.sync_all()?;
            Ok(staging)
        };
        let staging = stage().map_err(Error::file(path))?;
        fill(&Self { root: staging.path().into() })?;
        Self::check_vacant(path)?;
        // Renaming onto a folder that holds anything fails, so of two calls at once only one gets further
        // than its first rename. The log comes last because it is what makes a folder a project.
        let moved = if existed {
            [POOL, SETTINGS, LOG]
                .iter()
                .try_for_each(|name| fs::rename(staging.path().join(name), root.join(name)))
        } else {
            fs::rename(staging.path(), &root)
        };
        moved.map_err(Error::file(path))?;
        // Not every system can sync a folder, and those that cannot do not need it.
        for folder in [&root, parent] {
            let _ = File::open(folder).and_then(|folder| folder.sync_all());
        }
        Ok(())
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The settings file of the project at `path`, named as the user named the folder.
    pub fn settings_in(path: &Path) -> PathBuf {
        path.join(SETTINGS)
    }

    pub fn log(&self) -> PathBuf {
        self.root.join(LOG)
    }

    pub fn part(&self, name: &str) -> PathBuf {
        self.root.join(POOL).join(name)
    }

    pub fn runs(&self) -> PathBuf {
        self.root.join(RUNS)
    }

    pub fn cache(&self) -> PathBuf {
        self.root.join(CACHE)
    }
}
