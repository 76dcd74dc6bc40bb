//! Documents from the files of a folder.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use mercer_gram::{Event, Monitor};
use mercer_io::{Encoding, Folder, Input, document};
use rayon::prelude::*;

use super::labeller::{Clue, class_of_file};
use super::reader::{Reader, Seen, add_document};
use super::{Route, Source, has_ending, warn};
use crate::labels::is_split;
use crate::words::some_of;
use crate::{Dataset, Error, Kind, Result};

/// The most files, and roughly the most bytes, that are read at once.
const CHUNK: (usize, u64) = (512, 1 << 24);
/// The endings of files that are likelier to hold many records than one document.
const COLLECTIONS: &[&str] = &["csv", "tsv", "jsonl", "fa", "fasta", "fna", "faa", "fq", "fastq"];

pub(super) struct Documents {
    root: PathBuf,
    encoding: Encoding,
    /// Whether each folder directly inside is a class.
    by_subfolder: bool,
    waiting: VecDeque<(PathBuf, u64)>,
    total: usize,
    ready: VecDeque<(PathBuf, String)>,
    binary: Vec<PathBuf>,
    /// The document at hand.
    text: String,
    id: String,
    class: String,
}

impl Documents {
    pub fn new(
        source: &Source,
        root: &Path,
        with_labels: bool,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let folder = Folder::list(root)?;
        let is_default = with_labels && matches!(source.route, Route::Default);
        let by_subfolder = is_default && has_class_folders(source, root, &folder);
        let is_part = |path: &PathBuf| is_split(&class_of_file(path));
        if let [first, _, ..] = folder.subfolders()
            && by_subfolder
            && folder.subfolders().iter().all(is_part)
            && !source.classes.contains(&class_of_file(first))
        {
            return Err(Error::usage(format!(
                "the folders in {} are named like the parts of a study, not like classes; give one \
                 of them, such as {}. If they are classes, give each as an INPUT",
                root.display(),
                first.display()
            )));
        }
        let mut waiting = VecDeque::from(folder.files().to_vec());
        let list =
            |what: &str, paths: &mut dyn Iterator<Item = &PathBuf>| warn_of(monitor, what, paths);
        list(
            "broken or circular links, and special files, are skipped",
            &mut folder.skipped().iter(),
        )?;
        if by_subfolder {
            let is_loose = |path: &Path| path.parent() == Some(root);
            let mut loose = waiting.iter().map(|(path, _)| path).filter(|path| is_loose(path));
            list("files that are in no class's folder are skipped", &mut loose)?;
            waiting.retain(|(path, _)| !is_loose(path));
            let is_empty = |folder: &&PathBuf| {
                let next = waiting.get(waiting.partition_point(|(path, _)| path < *folder));
                next.is_none_or(|(path, _)| !path.starts_with(folder))
            };
            list(
                "folders that hold no file make no class",
                &mut folder.subfolders().iter().filter(is_empty),
            )?;
        }
        let collections = || {
            let paths = waiting.iter().map(|(path, _)| path);
            paths.filter(|path| source.format.is_none() && has_ending(path, COLLECTIONS))
        };
        if let Some(first) =
            collections().next().filter(|_| 2 * collections().count() > waiting.len())
        {
            return Err(Error::usage(format!(
                "each file in a folder is one document, but most in {} are named like files of \
                 records, as {} is; name the files instead, or give --format text",
                root.display(),
                first.display()
            )));
        }
        list(
            "each file in a folder is one document; to read the records in a file, name it",
            &mut collections(),
        )?;
        let is_all_nested = waiting.iter().all(|(path, _)| path.parent() != Some(root));
        if is_default
            && source.paths.len() > 1
            && !source.is_new_data
            && is_all_nested
            && folder.subfolders().len() > 1
        {
            let (name, advice) =
                (root.display(), "if the folders in it are the classes, give it alone");
            if is_split(&class_of_file(root)) {
                return Err(Error::usage(format!(
                    "{name} is named like a part of a study, not like a class; {advice}"
                )));
            }
            warn(monitor, format!("{name} is taken for one class; {advice}"))?;
        }
        let classes = match (by_subfolder, is_default && source.paths.len() > 1) {
            (true, _) => "; each folder in it is a class",
            (false, true) => ", all of one class",
            (false, false) => "",
        };
        let (name, total) = (root.display(), waiting.len());
        monitor.report(Event::Note(&format!("{name}: each file is a document{classes}")))?;
        let (ready, binary, text, id, class) = Default::default();
        let (root, encoding) = (root.to_owned(), source.encoding);
        Ok(Self { root, encoding, by_subfolder, waiting, total, ready, binary, text, id, class })
    }

    fn read_chunk(&mut self) -> Result<()> {
        let (mut paths, mut bytes) = (Vec::new(), 0);
        while paths.len() < CHUNK.0
            && bytes < CHUNK.1
            && let Some((path, size)) = self.waiting.pop_front()
        {
            paths.push(path);
            bytes += size;
        }
        let read = |path: &PathBuf| {
            let input = Input::open(path)?.with_encoding(self.encoding);
            (!input.is_binary()).then(|| document::read(input)).transpose()
        };
        // All are collected, so that the error is the first file's, whichever thread met it.
        let texts: Vec<_> = paths.par_iter().map(read).collect();
        for (path, text) in paths.into_iter().zip(texts) {
            match text? {
                Some(text) => self.ready.push_back((path, text)),
                None => self.binary.push(path),
            }
        }
        Ok(())
    }
}

impl Reader for Documents {
    fn kind(&self) -> Kind {
        Kind::Documents
    }

    fn advance(&mut self, monitor: &dyn Monitor) -> Result<bool> {
        while self.ready.is_empty() && !self.waiting.is_empty() {
            self.read_chunk()?;
        }
        let Some((path, text)) = self.ready.pop_front() else {
            let what =
                "binary files are skipped (UTF-16 without a byte-order mark needs --encoding)";
            warn_of(monitor, what, &mut self.binary.iter())?;
            return Ok(false);
        };
        let class = path.strip_prefix(&self.root).ok().and_then(|inner| inner.iter().next());
        self.class = class.unwrap_or_default().to_string_lossy().into_owned();
        (self.id, self.text) = (path.to_string_lossy().into_owned(), text);
        Ok(true)
    }

    fn add_to(&self, data: &mut Dataset, _: &str) -> Result<Option<Seen<'_>>> {
        let clue = if self.by_subfolder { Clue::Class(&self.class) } else { Clue::None };
        Ok(add_document(&self.text, data).map(|size| Seen { id: &self.id, clue, line: 0, size }))
    }

    fn has_ids(&self) -> bool {
        true
    }

    fn share_unread(&self, _: usize) -> Option<f64> {
        Some((self.waiting.len() + self.ready.len()) as f64 / self.total.max(1) as f64)
    }
}

/// A lone folder holds the classes' folders, and each of several is a class, unless a model's
/// classes show otherwise.
fn has_class_folders(source: &Source, root: &Path, folder: &Folder) -> bool {
    let is_class = |path: &Path| source.classes.contains(&class_of_file(path));
    match folder.subfolders() {
        [] => false,
        inner if inner.iter().any(|path| is_class(path)) => true,
        _ => source.paths.len() == 1 && !is_class(root),
    }
}

fn warn_of(
    monitor: &dyn Monitor,
    what: &str,
    paths: &mut dyn Iterator<Item = &PathBuf>,
) -> Result<()> {
    let paths: Vec<_> = paths.map(|path| path.display()).collect();
    match paths.len() {
        0 => Ok(()),
        count => warn(
            monitor,
            format!(
                "{what}\n  {count} {}: {}",
                if count == 1 { "path" } else { "paths" },
                some_of(paths, count)
            ),
        ),
    }
}
