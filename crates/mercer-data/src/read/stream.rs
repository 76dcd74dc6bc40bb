//! Reads files one after another, into one dataset or into batches.

use std::sync::Arc;

use mercer_gram::setting::FORMAT;
use mercer_gram::{Monitor, check_memory};
use mercer_io::libsvm::GramRows;

use super::file::File;
use super::nodes::merge_rows;
use super::reader::{Item, Reading, Record};
use crate::labelling::{Labeller, RawLabel, RecordNames, shared_id};
use crate::messages::excerpt;
use crate::source::LabelSource;
use crate::{
    Content, Dataset, Error, Kind, Labelling, Naming, Origins, Resolved, Result, RowKind, Source,
    Texts,
};

/// The most letters, bytes of text or numbers in a batch.
const BATCH_VALUES: usize = 1 << 22;
/// The values to read before estimating the size of a file.
const ESTIMATED_AFTER: usize = 1 << 20;
/// A header may claim any number of records, so room is made for at most this multiple.
const MOST_GROWTH: f64 = 2048.0;
/// So many headers at a time are searched for an id that they share.
const COMPARED: usize = 1 << 14;

/// Some records, all from one file.
#[derive(Debug)]
#[non_exhaustive]
pub struct Batch {
    /// The records, without labels.
    pub data: Dataset,
    /// Whether they are the file's first.
    pub starts_file: bool,
    /// The share of the input that has been read.
    pub progress: f64,
}

impl Batch {
    fn whole(data: Dataset) -> Self {
        Self { data, starts_file: true, progress: 1.0 }
    }
}

impl Source {
    /// Reads all the records, with their classes. A lone file is not taken for a class. The monitor
    /// hears how columns are read, and what is skipped.
    pub fn read(&self, monitor: &dyn Monitor) -> Result<Dataset> {
        let mut data = self.read_labelled(monitor)?;
        data.labels.take_if(|labels| labels.naming == Naming::Files && self.paths.len() == 1);
        Ok(data)
    }

    /// [`read`](Self::read), where even a lone file is a class.
    pub fn read_labelled(&self, monitor: &dyn Monitor) -> Result<Dataset> {
        let mut stream = Stream::new(self, Reading { with_labels: true, monitor })?;
        let mut data = stream.read_all()?;
        let Labelling { labels, kept } = stream.labels()?;
        if let Some(kept) = kept {
            data = data.select(&kept)?;
        }
        data.origins.roles.separator = self.separator().map(str::to_owned);
        data.labels = Some(labels);
        if data.kind() == Kind::Nodes {
            data = merge_rows(data, monitor)?;
        }
        self.join_tables(self.drop_giveaways(data, monitor)?, stream.names, monitor)
    }

    /// Reads all the records, and does not look for their classes.
    pub fn read_unlabelled(&self, monitor: &dyn Monitor) -> Result<Dataset> {
        let mut stream = Stream::new(self, Reading { with_labels: false, monitor })?;
        let data = stream.read_all()?;
        self.join_tables(data, stream.names, monitor)
    }

    /// Shows `visit` at most so many `records` at a time, in order, and does not look for their
    /// classes. A source that leaves records out is read whole.
    pub fn read_batches<E: From<Error>>(
        &self,
        records: usize,
        monitor: &dyn Monitor,
        visit: &mut dyn FnMut(&Batch) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.selects() {
            return visit(&Batch::whole(self.read_unlabelled(monitor)?));
        }
        let mut stream = Stream::new(self, Reading { with_labels: false, monitor })?;
        stream.read_batches(records, visit)?;
        for name in stream.empty_files {
            monitor.warn(&format!("{name} holds no records")).map_err(Error::from)?;
        }
        Ok(())
    }

    /// [`read_batches`](Self::read_batches), which then gives the labels of all the records.
    #[doc(hidden)]
    pub fn read_labelled_batches<E: From<Error>>(
        &self,
        records: usize,
        monitor: &dyn Monitor,
        visit: &mut dyn FnMut(&Batch) -> Result<(), E>,
    ) -> Result<Labelling, E> {
        // A node's rows, one for each of its labels, may be far apart.
        if self.selects() || self.kind == Some(Kind::Nodes) {
            let mut data = self.read_labelled(monitor)?;
            let labels = data.labels.take().expect("they were read with their labels");
            return visit(&Batch::whole(data)).map(|()| Labelling { labels, kept: None });
        }
        let mut stream = Stream::new(self, Reading { with_labels: true, monitor })?;
        stream.read_batches(records, visit)?;
        stream.refuse_empty_files()?;
        Ok(stream.labels()?)
    }
}

struct Stream<'a> {
    source: &'a Source,
    /// `None` if the labels are not wanted.
    labeller: Option<Labeller<'a>>,
    monitor: &'a dyn Monitor,
    opened: usize,
    /// The number of the last record, which also counts the lines and rows that were skipped.
    number: usize,
    /// `None` if no table of weights, groups or folds will need it.
    names: Option<RecordNames>,
    /// The [long headers](RawLabel::long_header) of the last records, until their ids are settled.
    headers: Texts,
    /// Whether the log has said that each plain file is one document.
    has_told: bool,
    /// The files so far that held no record.
    empty_files: Vec<String>,
    /// The records of the files still to come, if the source has a resolver.
    resolved: std::vec::IntoIter<Resolved>,
}

impl<'a> Stream<'a> {
    fn new(source: &'a Source, Reading { with_labels, monitor }: Reading<'a>) -> Result<Self> {
        source.check()?;
        let has_tables = source.weights.is_some() || source.selection.paths().next().is_some();
        Ok(Self {
            source,
            labeller: with_labels.then(|| Labeller::new(source)).transpose()?,
            monitor,
            has_told: false,
            opened: 0,
            number: 0,
            // The rows of a node are merged before tables are joined to it.
            names: (has_tables && source.kind != Some(Kind::Nodes)).then(RecordNames::default),
            headers: Texts::default(),
            empty_files: Vec::new(),
            resolved: source.resolve(with_labels, monitor)?.into_iter(),
        })
    }

    fn labels(&mut self) -> Result<Labelling> {
        self.labeller.take().expect("the labels are wanted").finish(self.monitor)
    }

    fn refuse_empty_files(&self) -> Result<()> {
        let Some(name) = self.empty_files.first() else { return Ok(()) };
        Err(Error::data(format!("{name} holds no records")))
    }

    fn read_all(&mut self) -> Result<Dataset> {
        let (mut all, mut tabulator) = (None::<Dataset>, None);
        while let Some(mut file) = self.open_next()? {
            if !self.source.is_new_data
                && let Some(rows) = file.reader.read_whole()?
            {
                return self.register_whole(file.name, rows);
            }
            tabulator.take().map_or(Ok(()), |before| file.reader.continue_with(before))?;
            let data = all.get_or_insert_with(|| file.empty_dataset());
            file.check_fields(data)?;
            self.fill(&mut file, data, None)?;
            tabulator = file.reader.take_tabulator().filter(|_| file.records > 0);
        }
        self.refuse_empty_files()?;
        let mut all = all.ok_or_else(|| Error::data("the input holds no records"))?;
        if let (Some(tabulator), Some(rows)) = (tabulator, all.content.vectors_mut()) {
            let (files, is_regression) = (&all.origins.files, self.source.task.is_regression());
            tabulator.finish(Arc::make_mut(rows), files, is_regression, self.monitor)?;
            if rows.width() == Some(0) {
                all = all.without_features()?;
            }
        }
        self.source.settle_square(&mut all, self.monitor)?;
        Ok(all)
    }

    fn read_batches<E: From<Error>>(
        &mut self,
        records: usize,
        visit: &mut dyn FnMut(&Batch) -> Result<(), E>,
    ) -> Result<(), E> {
        while let Some(mut file) = self.open_next()? {
            let mut more = true;
            while more {
                let (mut data, starts_file) = (file.empty_dataset(), file.records == 0);
                more = self.fill(&mut file, &mut data, Some(records.max(1)))?;
                let unread = if more { file.share_unread().unwrap_or(1.0) } else { 0.0 };
                let progress = (self.opened as f64 - unread) / self.source.paths.len() as f64;
                if !data.is_empty() {
                    visit(&Batch { data, starts_file, progress })?;
                }
            }
        }
        Ok(())
    }

    fn open_next(&mut self) -> Result<Option<File>> {
        let (source, with_labels, monitor) = (self.source, self.labeller.is_some(), self.monitor);
        let Some(path) = source.paths.get(self.opened) else { return Ok(None) };
        let file = match self.resolved.next() {
            Some(records) => File::resolved(source, path, records)?,
            None => File::open(source, path, Reading { with_labels, monitor })?,
        };
        if file.is_document && !std::mem::replace(&mut self.has_told, true) {
            let lines = FORMAT.to("lines");
            monitor.note(&format!(
                "each plain file is one document; {lines} reads one from each line"
            ))?;
        }
        let has_ids = file.reader.has_ids();
        self.names.iter_mut().for_each(|names| names.has_ids |= has_ids);
        if let Some(labeller) = &mut self.labeller {
            labeller.begin_file(&file.name, has_ids, &file.reader.roles());
        }
        self.opened += 1;
        Ok(Some(file))
    }

    /// Adds the rest of a file to `data`, or a `batch` of so many records. False once it has ended.
    fn fill(&mut self, file: &mut File, data: &mut Dataset, batch: Option<usize>) -> Result<bool> {
        let (first, mut values, mut more) = (data.len(), 0, true);
        while more && batch.is_none_or(|records| data.len() < records && values < BATCH_VALUES) {
            let before = values;
            match file.reader.read(self.monitor)? {
                Some(record) => {
                    record.add_to(&mut data.content, &file.name, file.kind)?;
                    self.number += record.skipped - file.skipped;
                    file.skipped = record.skipped;
                    self.register(&mut data.origins, &record)?;
                    values += record.size();
                }
                None => more = false,
            }
            if self.headers.len() == COMPARED {
                self.mend_ids(file, &mut data.origins.ids)?;
            }
            if batch.is_none() && values >= ESTIMATED_AFTER.max(before + 1).next_power_of_two() {
                make_room(file, data, values, before < ESTIMATED_AFTER)?;
            }
        }
        if let Some(rows) = data.content.vectors_mut()
            && let Some(schema) = file.reader.schema().filter(|_| rows.len() > first)
        {
            Arc::make_mut(rows).row_kind = RowKind::Table(Arc::new(schema));
        }
        self.mend_ids(file, &mut data.origins.ids)?;
        let place = |record: usize| first + record - file.records;
        let regions = file.reader.take_regions().into_iter();
        data.origins.regions.extend(regions.map(|(region, record)| (region, record.map(place))));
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
            self.monitor.note(&note)?;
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

    /// Notes where a record came from, and its label. One that has no id goes by its number.
    fn register(&mut self, origins: &mut Origins, record: &Record) -> Result<()> {
        let &Record { id, raw_label, line, group, .. } = record;
        self.number += 1;
        let (source, header) = (self.source, raw_label.long_header());
        match id {
            "" => origins.ids.push_display(self.number),
            // The pattern's match reaches past a space.
            _ if !header.is_empty() && source.key(id).is_err() => origins.ids.push(header),
            _ => origins.ids.push(id),
        }
        origins.lines.push(line);
        origins.against.extend(record.against.map(<[String]>::to_vec));
        group.iter().for_each(|name| origins.groups.push(name));
        let id = if id.is_empty() { &origins.ids[origins.ids.len() - 1] } else { id };
        // What follows the id is no part of it if it names a region or a class.
        if let (RawLabel::Header(_), None) = (raw_label, &source.resolver)
            && !matches!(source.label_source, LabelSource::Header)
        {
            self.headers.push(header);
        }
        self.names.iter_mut().for_each(|names| names.push(id, header));
        self.labeller.as_mut().map_or(Ok(()), |labeller| labeller.push(id, raw_label, line))
    }

    /// Each row goes by its `0:row` number, and keeps the columns of any rows that are left out.
    fn register_whole(&mut self, name: String, rows: GramRows) -> Result<Dataset> {
        if self.source.paths.len() > 1 {
            return Err(Error::usage("a precomputed matrix with `0:row` numbers must be one file"));
        }
        let GramRows { numbers, labels, width, entries, .. } = rows;
        let (count, mut origins) = (labels.len(), Origins::default());
        if count < width {
            self.monitor.note(&format!("{name} has {count} of the {width} rows of its matrix"))?;
            origins.chosen = Some((width, numbers.iter().map(|number| number - 1).collect()));
        }
        origins.files.push((name, 0..count));
        for (label, number) in labels.iter().zip(numbers) {
            let record = Record::new(Item::KernelValues(&[]), RawLabel::Label(label), 0);
            self.number = number - 1;
            self.register(&mut origins, &record)?;
        }
        let content = Content::KernelValues { width, entries: entries.into() };
        Ok(Dataset::new(content, origins))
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
    let room = (2.0 * times).min(MOST_GROWTH);
    match &mut data.content {
        Content::Vectors(rows) if is_first => Arc::make_mut(rows).expect(room),
        Content::Sequences(all) if is_first => Arc::make_mut(all).expect(room),
        _ => {}
    }
    Ok(())
}
