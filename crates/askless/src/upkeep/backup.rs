//! A copy of a project as it stood at one moment.
//!
//! The log is copied first. A part is on the disk before the log names it, and never changes, so all that the
//! copied log names can be copied at leisure.

use std::fs::{self, File};
use std::io;
use std::path::{Component, Path};

use super::{Checkup, setting};
use crate::project::{Folder, Log, Survey, sync_folder};
use crate::{Error, Result, in_threads};

/// The settings that may name a file or folder within the project.
const NAMING: [&str; 5] = ["test", "region", "for", "images", "embed"];

/// Copies the project in the folder `path` to `destination`, without its cache. Others may be using it.
///
/// The destination must be new or an empty folder. The copy is made all or nothing, and its log and pool are read
/// back, so a damaged project is refused. What is returned has the copy's counts.
pub fn backup(path: impl AsRef<Path>, destination: impl AsRef<Path>) -> Result<Checkup> {
    let (path, destination) = (path.as_ref(), destination.as_ref());
    let (original, settings) = (Folder::open(path)?, Folder::settings_in(path));
    let log = Log::open(&original.log())?;
    Folder::check_vacant(destination)?;
    if fs::read_dir(destination)
        .into_iter()
        .flatten()
        .flatten()
        .any(|it| !Folder::is_unfinished(&it.file_name()))
    {
        return Err(Error::Exists { path: destination.into() });
    }
    let toml = fs::read_to_string(&settings).map_err(Error::file(settings))?;
    let named = NAMING.iter().filter_map(|key| setting(&toml, key));
    let named =
        named.filter(|name| Path::new(name).components().all(|part| matches!(part, Component::Normal(_))));

    let mut checkup = Checkup::default();
    Folder::create(destination, &toml, |copy| {
        log.copy_to(&copy.log())?;
        let survey = Survey::of(copy)?;
        for name in
            [Folder::POOL.into(), Folder::RUNS.into()].into_iter().chain(named).filter(|it| !it.is_empty())
        {
            copy_tree(&original.root().join(&name), &copy.root().join(&name))
                .map_err(Error::file(destination.join(name)))?;
        }
        // A part that was added after the log was copied.
        for number in (survey.ledger.parts()..).take_while(|&number| copy.part(number).exists()) {
            fs::remove_file(copy.part(number)).map_err(Error::file(destination))?;
        }
        in_threads(|| checkup.examine(copy, survey))?;
        let damage = |fault: &super::Fault| Error::Damaged {
            path: path.join(&fault.file),
            cause: fault.problem.clone(),
        };
        checkup.faults.first().map(damage).map_or(Ok(()), Err)
    })?;
    Ok(checkup)
}

/// Copies a file, or a folder with all that it holds, and syncs the copy. What is not there, or goes meanwhile,
/// is passed over, and so are unfinished files, and pipes and the like that a run has left.
fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    let copy = || {
        if from.is_dir() {
            fs::create_dir_all(to)?;
            for entry in fs::read_dir(from)? {
                let entry = entry?;
                // A link to a folder might lead back here.
                let is_linked = entry.file_type()?.is_symlink() && entry.path().is_dir();
                if !is_linked && !Folder::is_unfinished(&entry.file_name()) {
                    copy_tree(&entry.path(), &to.join(entry.file_name()))?;
                }
            }
            sync_folder(to);
        } else if from.is_file() && !to.exists() {
            to.parent().map(fs::create_dir_all).transpose()?;
            let (mut source, mut target) = (File::open(from)?, File::create_new(to)?);
            // Some drives have no permissions.
            let _ = target.set_permissions(source.metadata()?.permissions());
            io::copy(&mut source, &mut target)?;
            target.sync_all()?;
        }
        io::Result::Ok(())
    };
    copy().or_else(|error| {
        if error.kind() == io::ErrorKind::NotFound && !from.exists() { Ok(()) } else { Err(error) }
    })
}
