//! Chooses among the arrays of an `.npz` file, which is a zip archive of `.npy` files.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::header::Header;
use crate::error::{damaged, quote};
use crate::{Error, Input, Result};

/// The most bytes of the file, and of an unpacked array.
const LIMIT: u64 = 4 << 30;
/// Enough of an array for its header.
const HEADER: u64 = 1 << 14;
/// Words in the names of labels, and of records. Longer ones come before those that they begin with.
const LABELS: [&str; 7] = ["labels", "label", "targets", "target", "classes", "class", "y"];
const RECORDS: [&str; 9] =
    ["images", "image", "imgs", "features", "inputs", "input", "data", "kernel", "x"];
/// Words for the parts of a study.
const SPLITS: [&str; 6] = ["train", "test", "val", "dev", "holdout", "unlabel"];

struct Archive {
    name: String,
    /// The array that the user named.
    asked: Option<String>,
    zip: ZipArchive<Cursor<Vec<u8>>>,
    members: Vec<Member>,
}

#[derive(Clone)]
struct Member {
    index: usize,
    name: String,
    /// Empty unless it holds numbers or text.
    shape: Vec<usize>,
}

impl Member {
    fn is_column(&self) -> bool {
        matches!(self.shape[..], [_] | [_, 1])
    }

    fn is_rows(&self) -> bool {
        self.shape.len() > 1 && !self.is_column()
    }

    /// What is left of its name without one of these words at either end: `train`, of `y_train`,
    /// `trainY` and `train_labels`.
    fn stem(&self, words: &[&str]) -> Option<String> {
        let name = self.name.to_lowercase();
        // A lone letter counts only if it is not part of a word, such as `year`.
        let is_apart = |word: &str, rest: &str, next: Option<char>| {
            word.len() > 1 || !next.is_some_and(char::is_alphabetic) || split_of(rest).is_some()
        };
        let rest = words.iter().find_map(|word| {
            let after = name.strip_prefix(word).filter(|r| is_apart(word, r, r.chars().next()));
            after.or(name.strip_suffix(word).filter(|r| is_apart(word, r, r.chars().next_back())))
        });
        rest.map(|rest| rest.replace(['_', '-', '.', ' '], ""))
    }

    /// Whether their names differ only in the words for records and for labels.
    fn is_paired_with(&self, labels: &Self) -> bool {
        self.stem(&RECORDS).or(self.stem(&[""])) == labels.stem(&LABELS)
    }
}

fn split_of(name: &str) -> Option<&'static str> {
    SPLITS.into_iter().find(|split| name.to_lowercase().contains(split))
}

/// The array of the records, and that of their labels with its name. Any other input stays as it is.
pub(super) fn records(input: Input) -> Result<(Input, Option<(String, Input)>)> {
    if !input.is_npz() {
        return Ok((input, None));
    }
    let mut archive = Archive::read(input)?;
    let rows = archive.choose("records", Member::is_rows)?;
    let labels = match archive.labels_of(&rows) {
        Some(labels) => Some((labels.name, archive.unpack(labels.index, LIMIT)?)),
        None => None,
    };
    Ok((archive.unpack(rows.index, LIMIT)?, labels))
}

/// The array that has one value for each record. Any other input stays as it is.
pub(super) fn column(input: Input) -> Result<Input> {
    if !input.is_npz() {
        return Ok(input);
    }
    let mut archive = Archive::read(input)?;
    let index = archive.choose("labels", Member::is_column)?.index;
    archive.unpack(index, LIMIT)
}

impl Archive {
    fn read(input: Input) -> Result<Self> {
        let (name, asked) = (input.name().to_owned(), input.member.clone());
        let bytes = input.read_all(LIMIT)?.ok_or_else(|| too_large(&name))?;
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(&name, error))?;
        let mut this = Self { name, asked, zip, members: Vec::new() };
        for index in 0..this.zip.len() {
            let Some(Ok(entry)) = this.zip.name_for_index(index) else { continue };
            let Some(name) = entry.strip_suffix(".npy").map(str::to_owned) else { continue };
            let header = Header::read(this.unpack(index, HEADER)?);
            let shape = header.map(|(header, _)| header.shape).unwrap_or_default();
            this.members.push(Member { index, name, shape });
        }
        Ok(this)
    }

    /// The array that the user named, the only array, or the only array that `fits`.
    fn choose(&self, what: &str, fits: impl Fn(&Member) -> bool) -> Result<Member> {
        let is_meant = |one: &&Member| match &self.asked {
            Some(name) => one.name == *name,
            None => self.members.len() == 1 || fits(one),
        };
        let meant: Vec<_> = self.members.iter().filter(is_meant).collect();
        let fault = match (&meant[..], &self.asked) {
            ([only], _) => return Ok((*only).clone()),
            (_, Some(name)) => format!("there is no array {}", quote(name)),
            ([], None) => format!("no array is shaped like {what}"),
            ([first, ..], None) => format!(
                "several arrays could be the {what}; name one, as in {}:{}",
                self.name, first.name
            ),
        };
        let all = self.members.iter().take(20);
        let all: Vec<_> = all.map(|one| format!("{} {:?}", quote(&one.name), one.shape)).collect();
        Err(Error::in_file(&self.name, format!("{fault}\n  its arrays: {}", all.join(", "))))
    }

    /// The array of labels that belongs to `rows`. Its length alone does not tell, as the parts of a
    /// study may be equally long.
    fn labels_of(&self, rows: &Member) -> Option<Member> {
        let is_as_long =
            |one: &&Member| one.index != rows.index && one.shape.first() == rows.shape.first();
        let others = || self.members.iter().filter(is_as_long);
        let rivals = || others().filter(|one| one.is_rows());
        let only = |fits: &dyn Fn(&Member) -> bool| {
            let mut all = others().filter(|one| one.is_column() && fits(one));
            all.next().filter(|_| all.next().is_none()).cloned()
        };
        let is_paired = |one: &Member| one.stem(&LABELS).is_some() && rows.is_paired_with(one);
        let is_named = |one: &Member| one.stem(&LABELS).is_some() || one.name.contains("label");
        let is_free = |one: &Member| match (split_of(&rows.name), split_of(&one.name)) {
            // NumPy numbers the arrays that have no names.
            _ if !is_named(one) => one.name == "arr_1" && rivals().next().is_none(),
            (Some(own), Some(other)) => own == other,
            // Several views of the same records, such as `x` and `x_scaled`, share `y`.
            (None, None) if !one.name.contains(char::is_numeric) => true,
            _ => rivals().next().is_none(),
        };
        only(&is_paired).or_else(|| only(&is_free))
    }

    /// The first `most` bytes of an entry.
    fn unpack(&mut self, index: usize, most: u64) -> Result<Input> {
        let entry = self.zip.by_index(index).map_err(|error| damaged(&self.name, error))?;
        if most == LIMIT && entry.size() >= LIMIT {
            return Err(too_large(&self.name));
        }
        let mut bytes = Vec::new();
        entry.take(most).read_to_end(&mut bytes).map_err(|error| damaged(&self.name, error))?;
        Input::new(self.name.clone(), Cursor::new(bytes))
    }
}

fn too_large(name: &str) -> Error {
    Error::in_file(name, "the .npz file is over the limit of 4 GiB when unpacked; save it as .npy")
}
