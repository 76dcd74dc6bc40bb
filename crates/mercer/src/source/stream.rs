//! Reads files one after another, into one dataset or into batches.

use std::any::Any;
use std::sync::Arc;

use mercer_gram::{Event, Monitor, check_memory};
use mercer_io::libsvm;

use super::fields::Fields;
use super::headers::shared_id;
use super::labeller::{Clue, Labeller};
use super::reader::{File, GramRows, Seen, Whole};
use super::roll::Roll;
use super::{Route, Source};
use crate::data::{Content, Form, Origins, Texts};
use crate::words::excerpt;
use crate::{Dataset, Error, Kind, Result};

/// So many values of a file tell how many it has in all, to within a factor of two.
const TELLING: usize = 1 << 20;
/// A header may claim any number of records, so room is made for at most this multiple.
const MOST_GROWTH: f64 = 2048.0;
/// So many headers at a time are searched for an id that they share.
const COMPARED: usize = 1 << 14;

/// A batch ends when it reaches either of these.
#[derive(Clone, Copy)]
pub(crate) struct Limit {
    pub records: usize,
    /// Letters, bytes of text or numbers.
    pub values: usize,
}

/// Some records, all from one file.
pub(crate) struct Batch {
    pub data: Dataset,
    pub starts_file: bool,
    /// The share of the input that has been read.
    pub progress: f64,
}

pub(crate) struct Stream<'a, 's> {
    source: &'s Source,
    labeller: Option<&'a mut Labeller<'s>>,
    monitor: &'a dyn Monitor,
    opened: usize,
    file: Option<File>,
    /// The number of the last record, which also counts the lines and rows that were skipped.
    number: usize,
    numbered: bool,
    /// `None` if no table of weights, groups or folds will need it.
    roll: Option<Roll>,
    /// The [long headers](Clue::long_header) of the last records, until their ids are settled.
    headers: Texts,
    /// Whether the log has said that a file is one document.
    has_told: bool,
    empty_files: Vec<String>,
    /// The records of the files still to come, if the source has a resolver.
    resolved: std::vec::IntoIter<Vec<mercer_io::sequence::Record>>,
}

impl<'a, 's> Stream<'a, 's> {
    pub fn new(
        source: &'s Source,
        labeller: Option<&'a mut Labeller<'s>>,
        monitor: &'a dyn Monitor,
    ) -> Result<Self> {
        source.check()?;
        let empty_files = Vec::new();
        let has_tables = source.weights.is_some() || source.selection.paths().next().is_some();
        Ok(Self {
            source,
            labeller,
            monitor,
            has_told: false,
            opened: 0,
            file: None,
            number: 0,
            numbered: true,
            // The rows of a node are merged before tables are joined to it.
            roll: (has_tables && source.kind != Some(Kind::Nodes)).then(Roll::default),
            headers: Texts::default(),
            empty_files,
            resolved: source.resolve(monitor)?.into_iter(),
        })
    }

    /// Whether every record so far is known only by its number.
    pub fn is_numbered(&self) -> bool {
        self.numbered
    }

    /// The source, knowing the records that have been read.
    pub(super) fn source_with_roll(&mut self) -> Source {
        Source { roll: self.roll.take().map(Arc::new), ..self.source.clone() }
    }

    /// The files so far that held no record.
    pub fn empty_files(&self) -> &[String] {
        &self.empty_files
    }

    pub fn refuse_empty_files(&self) -> Result<()> {
        match self.empty_files.first() {
            Some(name) => Err(Error::data(format!("{name} holds no records"))),
            None => Ok(()),
        }
    }

    pub fn read_all(&mut self) -> Result<Dataset> {
        let (mut all, mut tabulator) = (None::<Dataset>, None);
        while let Some(mut file) = self.open_next()? {
            if !self.source.is_new_data && file.reader_as::<GramRows>().is_some() {
                let rows = (file.reader as Box<dyn Any>).downcast::<GramRows>();
                return self.read_gram(file.name, rows.expect("it has just been seen to be").0);
            }
            if let (Some(fields), Some(before)) = (file.reader_as::<Fields>(), tabulator.take()) {
                fields.continue_with(before)?;
            }
            let data = all.get_or_insert_with(|| file.empty_dataset());
            self.fill(&mut file, data, Limit { records: usize::MAX, values: usize::MAX })?;
            if let (1.., Some(fields)) = (file.records, file.reader_as::<Fields>()) {
                tabulator = fields.tabulator.take();
            }
        }
        self.refuse_empty_files()?;
        let mut all = all.ok_or_else(|| Error::data("the input holds no records"))?;
        if let (Some(tabulator), Content::Vectors(rows)) = (tabulator, &mut all.content) {
            let files = Vec::from_iter(all.origins.files.iter().map(|(_, rows)| rows.clone()));
            tabulator.finish(
                Arc::make_mut(rows),
                (&files, self.source.task.is_regression()),
                self.monitor,
            )?;
        }
        self.source.settle_square(&mut all, self.monitor)?;
        Ok(all)
    }

    pub fn next_batch(&mut self, limit: Limit) -> Result<Option<Batch>> {
        loop {
            let file = if self.file.is_some() { self.file.take() } else { self.open_next()? };
            let Some(mut file) = file else { return Ok(None) };
            let (mut data, starts_file) = (file.empty_dataset(), file.records == 0);
            let mut unread = 0.0;
            if self.fill(&mut file, &mut data, limit)? {
                unread = file.share_unread().unwrap_or(1.0);
                self.file = Some(file);
            }
            if !data.is_empty() {
                let progress = (self.opened as f64 - unread) / self.source.paths.len() as f64;
                return Ok(Some(Batch { data, starts_file, progress }));
            }
        }
    }

    fn open_next(&mut self) -> Result<Option<File>> {
        let source = self.source;
        let Some(path) = source.paths.get(self.opened) else { return Ok(None) };
        let mut file = match self.resolved.next() {
            Some(records) => File::resolved(source, path, records)?,
            None => File::open(source, path, self.labeller.is_some(), self.monitor)?,
        };
        if file.reader_as::<Whole>().is_some() && !std::mem::replace(&mut self.has_told, true) {
            let note = "each plain file is one document; --format lines reads one from each line";
            self.monitor.report(Event::Note(note))?;
        }
        self.numbered &= !file.reader.has_ids();
        if let Some(labeller) = &mut self.labeller {
            labeller.begin_file(self.opened, &file.name, self.numbered);
        }
        self.opened += 1;
        Ok(Some(file))
    }

    /// Adds records to `data`. False once the file has ended.
    fn fill(&mut self, file: &mut File, data: &mut Dataset, limit: Limit) -> Result<bool> {
        let (first, mut values, mut more) = (data.len(), 0, true);
        while more && data.len() < limit.records && values < limit.values {
            let before = values;
            match self.read_record(file, data)? {
                Some(size) => values += size,
                None => more = false,
            }
            if self.headers.len() == COMPARED {
                self.mend_ids(file, &mut data.origins.ids)?;
            }
            if limit.values == usize::MAX && values >= TELLING.max(before + 1).next_power_of_two() {
                make_room(file, data, values, before < TELLING)?;
            }
        }
        if let (Some(fields), Content::Vectors(rows)) =
            (file.reader_as::<Fields>(), &mut data.content)
            && let Some(schema) = fields.schema().filter(|_| rows.len() > first)
        {
            Arc::make_mut(rows).form = Form::Table(schema);
        }
        self.mend_ids(file, &mut data.origins.ids)?;
        file.records += data.len() - first;
        data.origins.files.push((file.name.clone(), first..data.len()));
        if file.records == 0 {
            self.empty_files.push(file.name.clone());
        }
        Ok(more)
    }

    /// Names a file's records by their whole headers, once it shows that their first words are not ids.
    fn mend_ids(&mut self, file: &mut File, ids: &mut Texts) -> Result<()> {
        let (headers, first) = (&self.headers, ids.len() - self.headers.len());
        if !file.has_long_ids
            && let Some(id) = shared_id(ids, first, headers)
        {
            let (name, id) = (&file.name, excerpt(id));
            let note =
                format!("{name}: several headers begin with `{id}`, so each is an id as a whole");
            self.monitor.report(Event::Note(&note))?;
            file.has_long_ids = true;
        }
        if file.has_long_ids {
            let id = |(header, record)| if str::is_empty(header) { &ids[record] } else { header };
            let long: Texts = headers.iter().zip(first..).map(id).collect();
            ids.truncate(first);
            long.iter().for_each(|id| ids.push(id));
        }
        self.headers.truncate(0);
        Ok(())
    }

    /// Adds one record to `data`, and gives its size.
    fn read_record(&mut self, file: &mut File, data: &mut Dataset) -> Result<Option<usize>> {
        let skipped = file.reader.skipped();
        if !file.reader.advance(self.monitor)? {
            return Ok(None);
        }
        self.number += file.reader.skipped() - skipped;
        let Seen { id, clue, line, size } = file.add_to(data)?;
        self.register(&mut data.origins, id, clue, line)?;
        Ok(Some(size))
    }

    /// A record with an empty `id` goes by its number.
    fn register(
        &mut self,
        origins: &mut Origins,
        id: &str,
        clue: Clue<'_>,
        line: u64,
    ) -> Result<()> {
        self.number += 1;
        let (source, header) = (self.source, clue.long_header());
        match id {
            "" => origins.ids.push_display(self.number),
            // The pattern's match reaches past a space.
            _ if !header.is_empty() && source.key(id).is_err() => origins.ids.push(header),
            _ => origins.ids.push(id),
        }
        origins.lines.push(line);
        let id = if id.is_empty() { &origins.ids[origins.ids.len() - 1] } else { id };
        // What follows a region is its name, and under --label-from the class.
        if let (Clue::Header(_), None) = (clue, &source.resolver)
            && !matches!(source.route, Route::Header)
        {
            self.headers.push(header);
        }
        self.roll.iter_mut().for_each(|roll| roll.push(id, header));
        self.labeller.as_mut().map_or(Ok(()), |labeller| labeller.push(id, clue, line))
    }

    /// A training matrix in LIBSVM's format, whose rows may come in any order.
    fn read_gram(&mut self, name: String, reader: libsvm::Reader) -> Result<Dataset> {
        if self.source.paths.len() > 1 {
            return Err(Error::usage("a precomputed matrix with `0:row` numbers must be one file"));
        }
        let (labels, matrix) = reader.read_gram()?;
        let mut origins = Origins::default();
        labels
            .iter()
            .try_for_each(|label| self.register(&mut origins, "", Clue::Label(label), 0))?;
        origins.files.push((name, 0..labels.len()));
        let (width, entries) = (matrix.columns(), matrix.into_values().into());
        Ok(Dataset::new(Content::KernelValues { width, entries }, origins))
    }
}

/// Called each time that a file's `values` double. Refuses a file that will not fit, at the first
/// call if its length is known.
fn make_room(file: &File, data: &mut Dataset, values: usize, is_first: bool) -> Result<()> {
    let (each, other_way) = match &data.content {
        Content::Vectors(rows) => (rows.bytes_per_value(), "fewer records or columns"),
        Content::KernelValues { .. } => (8, "fewer records, or a built-in kernel on the records"),
        _ => (1, "fewer records"),
    };
    let times = match file.share_unread() {
        Some(unread) if is_first => 1.0 / (1.0 - unread),
        Some(_) if matches!(data.content, Content::Vectors(_)) => return Ok(()),
        _ => 2.0,
    };
    let what = format_args!("holding {}", file.name);
    check_memory((values as f64 * each as f64 * times) as u64, what, &format!("give {other_way}"))?;
    if let (Content::Vectors(rows), true) = (&mut data.content, is_first) {
        Arc::make_mut(rows).expect((2.0 * times).min(MOST_GROWTH));
    }
    Ok(())
}
