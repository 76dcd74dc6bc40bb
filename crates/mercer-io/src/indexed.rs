//! Pieces of a FASTA file, through the indexes that `samtools faidx` writes.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;

use crate::error::quote;
use crate::input::read_error;
use crate::{Error, Input, Result, bed, bgzf};

/// The bytes that are read at once from a plain file.
const PAGE: u64 = 1 << 13;
/// The most bytes in a block of bgzip.
const BLOCK: u64 = 1 << 16;
/// How far before a sequence its header is looked for.
const HEADER: u64 = 1 << 12;
const REINDEX: &str = "run `samtools faidx` again, or delete the .fai file";

/// A FASTA file with a `.fai` index beside it: plain, or compressed by bgzip and with a `.gzi` too.
///
/// What is read is checked against the index, so that one that is out of date is an error.
#[derive(Debug)]
pub struct IndexedFasta {
    name: String,
    entries: Vec<Entry>,
    pages: Pages,
}

/// A line of the `.fai` file.
#[derive(Debug)]
struct Entry {
    name: String,
    length: u64,
    offset: u64,
    line_bases: u64,
    line_bytes: u64,
    is_checked: bool,
}

impl Entry {
    /// The offset after its last base.
    fn end(&self) -> u64 {
        self.length.checked_sub(1).map_or(self.offset, |last| self.offset_of(last) + 1)
    }

    fn offset_of(&self, base: u64) -> u64 {
        let lines = (base / self.line_bases).saturating_mul(self.line_bytes);
        lines.saturating_add(self.offset + base % self.line_bases).min(1 << 62)
    }
}

impl IndexedFasta {
    /// `None` if the file has no index through which it can be read.
    pub fn open(path: impl AsRef<Path>) -> Result<Option<Self>> {
        let path = path.as_ref();
        let [fai, gzi] = Self::indexes(path);
        if !path.is_file() || !fai.is_file() {
            return Ok(None);
        }
        let name = path.display().to_string();
        let failure = |error| Error::io(&name, "cannot read", &error);
        let (file, mut magic) = (File::open(path).map_err(failure)?, Vec::new());
        (&file).take(14).read_to_end(&mut magic).map_err(failure)?;
        let blocks = match magic[..] {
            [b'>', ..] => None,
            [0x1f, 0x8b, .., b'B', b'C'] if gzi.is_file() => Some(read_blocks(&gzi)?),
            _ => return Ok(None),
        };
        if blocks.is_some() {
            let mut end = [0; bgzf::END.len()];
            let seek = (&file).seek(SeekFrom::End(-(end.len() as i64)));
            if seek.and_then(|_| (&file).read_exact(&mut end)).is_err() || end != *bgzf::END {
                return Err(read_error(&name, &bgzf::no_end()));
            }
        }
        let mut pages = Pages { file, blocks, start: 0, page: Vec::new() };
        let entries = read_entries(&fai)?;
        let (end, mut rest) = (entries.iter().map(Entry::end).max().unwrap_or(0), Vec::new());
        // A block that cannot be read is an error only once it is needed.
        if pages.copy(end..end + HEADER, &mut rest).is_ok() && rest.trim_ascii().starts_with(b">") {
            let message = format!("the file has more sequences than its index lists; {REINDEX}");
            return Err(Error::in_file(&name, message));
        }
        Ok(Some(Self { name, entries, pages }))
    }

    /// Where the `.fai` and the `.gzi` of a file would be.
    pub fn indexes(path: &Path) -> [PathBuf; 2] {
        ["fai", "gzi"].map(|ending| path.with_added_extension(ending))
    }

    /// The name and the length of each sequence.
    pub fn sequences(&self) -> impl ExactSizeIterator<Item = (&str, usize)> {
        self.entries.iter().map(|entry| (entry.name.as_str(), entry.length as usize))
    }

    /// Appends some letters of the sequence at `index`, as typed.
    pub fn read(&mut self, index: usize, range: Range<usize>, out: &mut Vec<u8>) -> Result<()> {
        let Some(entry) = self.entries.get_mut(index).filter(|e| range.end as u64 <= e.length)
        else {
            return Err(Error::in_file(
                &self.name,
                format!("no bases {range:?} in record {index}"),
            ));
        };
        if range.is_empty() {
            return Ok(());
        }
        match self.pages.letters(entry, range.start as u64..range.end as u64, out) {
            Ok(true) => Ok(()),
            Err(error) if error.raw_os_error().is_some() => {
                Err(Error::io(&self.name, "cannot read", &error))
            }
            _ => Err(Error::in_file(
                &self.name,
                format!(
                    "{} is not where the index says, so the index is out of date or the file is \
                     damaged; {REINDEX}",
                    quote(&entry.name)
                ),
            )),
        }
    }
}

/// The file's bytes after decompression, of which the last page or block is kept.
#[derive(Debug)]
struct Pages {
    file: File,
    /// Where each block of bgzip starts in the file, and in the text.
    blocks: Option<Vec<(u64, u64)>>,
    start: u64,
    page: Vec<u8>,
}

impl Pages {
    /// False if the file is not as the entry says.
    fn letters(
        &mut self,
        entry: &mut Entry,
        bases: Range<u64>,
        out: &mut Vec<u8>,
    ) -> io::Result<bool> {
        entry.is_checked = entry.is_checked || self.has_ends(entry)?;
        let first = out.len();
        let mut base = bases.start;
        while base < bases.end {
            let count = (entry.line_bases - base % entry.line_bases).min(bases.end - base);
            let offset = entry.offset_of(base);
            if !self.copy(offset..offset + count, out)? {
                return Ok(false);
            }
            base += count;
        }
        let is_letter = |byte: u8| byte.is_ascii_graphic() & (byte != b'>');
        Ok(entry.is_checked && out[first..].iter().fold(true, |all, &byte| all & is_letter(byte)))
    }

    /// Whether the entry's header comes before it, and no letter after it.
    fn has_ends(&mut self, entry: &Entry) -> io::Result<bool> {
        let (mut before, mut after) = (Vec::new(), Vec::new());
        self.copy(entry.offset.saturating_sub(HEADER)..entry.offset, &mut before)?;
        let last = entry.offset_of(entry.length - 1);
        self.copy(last..last + 4, &mut after)?;
        let Some(before) = before.strip_suffix(b"\n") else { return Ok(false) };
        let header = before.trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or(before);
        let name = header
            .strip_prefix(b">")
            .and_then(|rest| rest.split(u8::is_ascii_whitespace).find(|word| !word.is_empty()));
        let is_named = name == Some(entry.name.as_bytes()) || header.len() as u64 + 2 >= HEADER;
        Ok(is_named
            && after.split_first().is_some_and(|(last, rest)| {
                last.is_ascii_graphic() && matches!(rest.trim_ascii_start(), [] | [b'>', ..])
            }))
    }

    /// False if the file ends first.
    fn copy(&mut self, mut bytes: Range<u64>, out: &mut Vec<u8>) -> io::Result<bool> {
        while !bytes.is_empty() {
            let is_held = |pages: &Self| {
                (pages.start..pages.start + pages.page.len() as u64).contains(&bytes.start)
            };
            if !is_held(self) {
                self.load(bytes.start)?;
                if !is_held(self) {
                    return Ok(false);
                }
            }
            let rest = &self.page[(bytes.start - self.start) as usize..];
            let count = (bytes.end - bytes.start).min(rest.len() as u64);
            out.extend_from_slice(&rest[..count as usize]);
            bytes.start += count;
        }
        Ok(true)
    }

    fn load(&mut self, offset: u64) -> io::Result<()> {
        self.page.clear();
        let Some(blocks) = &self.blocks else {
            self.start = self.file.seek(SeekFrom::Start(offset))?;
            return (&self.file).take(PAGE).read_to_end(&mut self.page).map(drop);
        };
        let next = blocks.partition_point(|&(_, start)| start <= offset);
        let (packed, start) = blocks[next - 1];
        let length = blocks.get(next).map_or(BLOCK, |&(_, end)| (end - start).min(BLOCK));
        self.file.seek(SeekFrom::Start(packed))?;
        self.start = start;
        // A byte past the block makes the decoder reach its checksum.
        let text = MultiGzDecoder::new(BufReader::new(&self.file));
        let read = text.take(length + 1).read_to_end(&mut self.page);
        read.map(drop).inspect_err(|_| self.page.clear())
    }
}

fn read_entries(path: &Path) -> Result<Vec<Entry>> {
    let (mut lines, mut entries) = (Input::open(path)?.into_lines(), Vec::new());
    while lines.advance_to_text()? {
        let mut cells = lines.line().split_whitespace();
        let name = cells.next().unwrap_or_default().to_owned();
        let numbers: Option<Vec<_>> = cells.map(|cell| Some(bed::position(cell)? as u64)).collect();
        match numbers.as_deref() {
            Some(&[length, offset, line_bases, line_bytes])
                if length == 0 || (1..=line_bytes).contains(&line_bases) =>
            {
                entries.push(Entry {
                    name,
                    length,
                    offset,
                    line_bases,
                    line_bytes,
                    is_checked: false,
                })
            }
            _ => {
                let advice = "run `samtools faidx` again, or delete this file";
                return Err(lines.error(format!("expected a name and four numbers; {advice}")));
            }
        }
    }
    if entries.is_empty() {
        return Err(Error::in_file(lines.name(), "the index is empty; delete it"));
    }
    Ok(entries)
}

/// A `.gzi` file is a count and so many pairs of offsets. It leaves out the first block.
fn read_blocks(path: &Path) -> Result<Vec<(u64, u64)>> {
    let name = path.display().to_string();
    let bytes = fs::read(path).map_err(|error| Error::io(&name, "cannot read", &error))?;
    let numbers: Vec<u64> = bytes.as_chunks().0.iter().map(|&n| u64::from_le_bytes(n)).collect();
    let pairs = numbers.get(1..).unwrap_or_default().as_chunks().0;
    let blocks: Vec<_> = [[0, 0]].iter().chain(pairs).map(|&[a, b]| (a, b)).collect();
    if numbers.first() != Some(&(pairs.len() as u64)) || !blocks.is_sorted_by_key(|block| block.1) {
        let message = "the index is damaged; run `samtools faidx` again, or delete this file";
        return Err(Error::in_file(&name, message));
    }
    Ok(blocks)
}
