//! The files in a folder and in all the folders below it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::{Error, Result};

/// What operating systems leave in folders and hide, though the names begin with no dot.
const LITTER: [&str; 3] = ["__MACOSX", "Thumbs.db", "desktop.ini"];

/// The visible files below a folder, sorted by name, so that nothing depends on the file system.
/// Links are followed.
#[derive(Debug, Clone, Default)]
pub struct Folder {
    files: Vec<(PathBuf, u64)>,
    subfolders: Vec<PathBuf>,
    skipped: Vec<PathBuf>,
}

impl Folder {
    /// Lists a folder. Every path in the list begins with `path`.
    pub fn list(path: impl AsRef<Path>) -> Result<Self> {
        let mut folder = Self::default();
        folder.walk(path.as_ref(), &mut Vec::new())?;
        Ok(folder)
    }

    /// Each regular file, with its size in bytes.
    pub fn files(&self) -> &[(PathBuf, u64)] {
        &self.files
    }

    /// The folders directly inside.
    pub fn subfolders(&self) -> &[PathBuf] {
        &self.subfolders
    }

    /// Links that lead nowhere or round in a circle, pipes, sockets and devices.
    pub fn skipped(&self) -> &[PathBuf] {
        &self.skipped
    }

    /// `above` holds the real path of each folder on the way here.
    fn walk(&mut self, folder: &Path, above: &mut Vec<PathBuf>) -> Result<()> {
        let fault = |path: &Path, error| Error::io(&path.to_string_lossy(), "cannot open", &error);
        let real = folder.canonicalize().map_err(|error| fault(folder, error))?;
        if above.iter().any(|outer| outer.starts_with(&real)) {
            self.skipped.push(folder.to_owned());
            return Ok(());
        }
        if above.len() == 1 {
            self.subfolders.push(folder.to_owned());
        }
        above.push(real);
        let names = fs::read_dir(folder).and_then(|entries| {
            entries.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()
        });
        let mut names = names.map_err(|error| fault(folder, error))?;
        names.sort_unstable();
        for path in names.iter().filter(|name| !is_hidden(name)).map(|name| folder.join(name)) {
            match fs::metadata(&path) {
                Ok(entry) if entry.is_dir() => self.walk(&path, above)?,
                Ok(entry) if entry.is_file() => self.files.push((path, entry.len())),
                Err(error) if !path.is_symlink() => return Err(fault(&path, error)),
                _ => self.skipped.push(path),
            }
        }
        above.pop();
        Ok(())
    }
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
        || LITTER.iter().any(|litter| name.eq_ignore_ascii_case(litter))
}
