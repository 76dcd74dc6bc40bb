//! Records from the rows of a table or from JSON lines.

use std::sync::Arc;

use mercer_gram::{Event, Monitor};
use mercer_io::json::{self, Field};
use mercer_io::{Format, Input, sequence, table};

use super::columns::{Choice, Column, Columns};
use super::labeller::Clue;
use super::reader::{Reader, Seen};
use super::rows::dense;
use super::tabulator::Tabulator;
use super::{Layout, Source, features, warn};
use crate::data::{Content, Form, Schema};
use crate::words::excerpt;
use crate::{Dataset, Error, Kind, Result};

enum Rows {
    Table(Box<table::Reader>, table::Row),
    Json(Box<json::Reader>, json::Record),
}

pub(super) struct Fields {
    name: Arc<str>,
    rows: Rows,
    choice: Choice,
    /// The alphabet's letters, which a sequence may hold besides the usual ones.
    letters: String,
    pub layout: Layout,
    /// Reads the features, if the records are vectors.
    pub tabulator: Option<Tabulator>,
    /// The record at hand.
    values: Vec<f64>,
    content: String,
    id: String,
    group: Option<String>,
    labels: Vec<String>,
    is_list: bool,
    /// Whether the labels are numbers, which may have decimal commas.
    has_values: bool,
    /// Whether a key that is no column yet would have been a feature.
    minds_keys: bool,
}

impl Fields {
    /// Chooses the columns, and tells the log how each is read.
    pub fn new(
        source: &Source,
        input: Input,
        with_labels: bool,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let name = input.name().to_owned();
        let rows = match input.format()? {
            Some(Format::JsonLines) => {
                Rows::Json(Box::new(json::Reader::new(input)?), Default::default())
            }
            _ => {
                let hints = source.hints_for(&input);
                let mut reader = table::Reader::with_hints(input, &hints)?;
                reader.expect_header(&Vec::from_iter(source.learnt.features().map(String::as_str)));
                Rows::Table(Box::new(reader), Default::default())
            }
        };
        let is_table = matches!(rows, Rows::Table(..));
        let columns = Columns { source, file: &name, columns: rows.columns(source), is_table };
        let kind = source.kind.unwrap_or(Kind::Documents);
        let mut choice = Choice { kind, content: Vec::new(), id: None, label: None, group: None };
        if !columns.columns.is_empty() {
            choice = columns.choose(with_labels)?;
            let note = format!("{name}{}: {}", rows.place(), columns.describe(&choice));
            monitor.report(Event::Note(&note))?;
        }
        let layout = columns.layout(&choice);
        let tabulator = (choice.kind == Kind::Vectors).then(|| columns.tabulator(&choice));
        let is_name = |name: &&String| name.parse::<usize>().is_err();
        if let (None, Some(then), Some(now)) = (
            source.asked.content().next(),
            source.learnt.content().find(is_name),
            layout.content().find(is_name),
        ) && !table::same_name(then, now)
        {
            warn(
                monitor,
                format!("{name} has no column `{then}`, as in training, so `{now}` is read"),
            )?;
        }
        let (content, id, labels) = Default::default();
        let letters = source.letters().to_owned();
        let minds_keys = choice.kind == Kind::Vectors && !source.is_new_data;
        Ok(Self {
            name: name.into(),
            tabulator: tabulator.transpose()?,
            values: Vec::new(),
            rows,
            choice,
            letters,
            layout,
            content,
            id,
            group: None,
            labels,
            is_list: false,
            has_values: source.task.is_regression(),
            minds_keys,
        })
    }

    /// Reads on with the columns and the categories of the file before.
    pub fn continue_with(&mut self, before: Tabulator) -> Result<()> {
        let Some(own) = self.tabulator.as_ref().filter(|_| !self.choice.content.is_empty()) else {
            return Ok(());
        };
        let order = features::align(&before.outline, &own.outline);
        let order = order.map_err(|fault| Error::data(format!("{} {fault}", self.name)))?;
        self.choice.content = order.into_iter().map(|at| self.choice.content[at]).collect();
        self.tabulator = Some(before);
        Ok(())
    }

    /// The features, with the categories that have been met so far.
    pub fn schema(&self) -> Option<Arc<Schema>> {
        self.tabulator.as_ref().map(|tabulator| Arc::new(tabulator.schema()))
    }

    fn line(&self) -> u64 {
        match &self.rows {
            Rows::Table(_, row) => row.line(),
            Rows::Json(_, record) => record.line(),
        }
    }

    fn clue(&self) -> Clue<'_> {
        match (self.choice.label, &self.labels[..]) {
            (None, _) => Clue::None,
            (_, [cell]) if !self.is_list => Clue::Cell(cell),
            (_, labels) => Clue::List(labels),
        }
    }

    /// Warns, once, of a feature that the first records did not have.
    fn warn_of_late_key(&mut self, monitor: &dyn Monitor) -> Result<()> {
        let (Rows::Json(reader, record), true) = (&self.rows, self.minds_keys) else {
            return Ok(());
        };
        let is_late = |key: &&str| {
            reader.keys().binary_search_by(|own| own.as_str().cmp(key)).is_err()
                && !reader.keys().iter().any(|own| table::same_name(own, key))
        };
        let Some(key) = record.keys().find(is_late) else { return Ok(()) };
        self.minds_keys = false;
        let (name, line, key) = (&self.name, record.line(), excerpt(key));
        let advice = "to use such keys, give them in the first record, if need be as null";
        super::warn(
            monitor,
            format!(
                "{name}, line {line}: `{key}` is left out, as the first records lack it; {advice}"
            ),
        )
    }

    fn take_features(&mut self) -> Result<(), String> {
        let origin = (&self.name, self.line());
        let Some(tabulator) = &mut self.tabulator else { return Ok(()) };
        self.values.clear();
        for (variable, &place) in self.choice.content.iter().enumerate() {
            self.values.push(match &self.rows {
                Rows::Table(reader, row) => {
                    let cell = row.cell(place);
                    tabulator.read(variable, cell, || reader.number(cell), origin)?
                }
                Rows::Json(..) => {
                    let cell = self.rows.text(place)?.unwrap_or_default();
                    let value = cell.trim().parse().ok().filter(|value: &f64| value.is_finite());
                    let fault = || format!("`{}` is not a finite number", excerpt(&cell));
                    tabulator.read(variable, cell.trim(), || value.ok_or_else(fault), origin)?
                }
            });
        }
        Ok(())
    }

    fn take(&mut self) -> Result<(), String> {
        self.take_features()?;
        let Self { rows, choice, content, id, labels, has_values, .. } = self;
        content.clear();
        let mut is_present = false;
        for &place in choice.content.iter().filter(|_| choice.kind != Kind::Vectors) {
            let Some(text) = rows.text(place)? else { continue };
            content.push_str(if content.is_empty() || text.trim().is_empty() { "" } else { "\n" });
            content.push_str(text.trim());
            is_present = true;
        }
        if let (false, Some(key)) = (is_present, self.layout.content().next()) {
            return Err(format!("the record has no `{key}`; add it, or remove the record"));
        }
        id.clear();
        id.extend(choice.id.map_or(Ok(None), |place| rows.text(place))?);
        if let Some(place) = choice.group {
            let name = rows.text(place)?.filter(|name| !name.trim().is_empty());
            self.group = Some(name.ok_or("the record has no group; fill it in")?.trim().to_owned());
        }
        let label = choice.label.and_then(|place| rows.field(place));
        self.is_list = matches!(label, Some(Field::List(_)));
        labels.clear();
        match label {
            None if matches!(rows, Rows::Json(..)) && choice.label.is_some() => {
                let key = self.layout.label.as_deref().unwrap_or_default();
                return Err(format!("the record has no `{key}`; add its label, or `[]` for none"));
            }
            None => {}
            Some(Field::One(cell)) => labels.push(match &*rows {
                Rows::Table(reader, _) if *has_values && cell.contains(',') => {
                    reader.number(cell.trim())?.to_string()
                }
                _ => cell.trim().to_owned(),
            }),
            Some(Field::List(list)) => labels.extend(list.iter().map(|one| one.trim().to_owned())),
            Some(_) => {
                return Err("labels are strings, numbers, booleans or an array of those".into());
            }
        }
        match choice.kind {
            Kind::Nodes if id.is_empty() => Err("the row names no node; fill it in".into()),
            Kind::Sequences => {
                content.retain(|c| !c.is_whitespace());
                let is_letter =
                    |c| u8::try_from(c).is_ok_and(sequence::is_letter) || self.letters.contains(c);
                content.chars().find(|&c| !is_letter(c)).map_or(Ok(()), |stray| {
                    Err(format!(
                        "`{stray}` in `{}` is not a sequence letter; other letters need \
                         --alphabet, and prose needs --text-column",
                        excerpt(content)
                    ))
                })
            }
            _ => Ok(()),
        }
    }
}

impl Reader for Fields {
    fn kind(&self) -> Kind {
        self.choice.kind
    }

    fn advance(&mut self, monitor: &dyn Monitor) -> Result<bool> {
        let found = match &mut self.rows {
            Rows::Table(reader, row) => reader.read(row)?,
            Rows::Json(reader, record) => reader.read(record)?,
        };
        if found {
            self.take().map_err(|reason| Error::at(&self.name, self.line(), reason))?;
            self.warn_of_late_key(monitor)?;
        }
        Ok(found)
    }

    fn add_to(&self, data: &mut Dataset, file: &str) -> Result<Option<Seen<'_>>> {
        match (self.kind(), &mut data.content) {
            (Kind::Sequences, Content::Sequences(all)) => all.push(self.content.as_bytes()),
            (Kind::Documents, Content::Documents(all)) => all.push(&self.content),
            (Kind::Vectors, Content::Vectors(all)) => {
                // The schema follows when the categories are known.
                let form = Form::Table(all.schema().cloned().unwrap_or_default());
                dense(all, form, self.values.len(), file)?.push_dense(&self.values);
            }
            (Kind::Nodes, Content::Nodes) => {}
            _ => return Ok(None),
        }
        self.group.iter().for_each(|name| data.origins.groups.push(name));
        let size = self.content.len() + self.values.len();
        Ok(Some(Seen { id: &self.id, clue: self.clue(), line: self.line(), size }))
    }

    fn has_ids(&self) -> bool {
        self.layout.id.is_some()
    }
}

impl Rows {
    fn columns(&self, source: &Source) -> Vec<Column> {
        match self {
            Self::Table(reader, _) => {
                let column = |place| {
                    let cells: Vec<_> = reader.sample().map(|row| row.cell(place)).collect();
                    Column::new(reader.header().map(|row| row.cell(place)), &cells, &source.classes)
                };
                (0..reader.width()).map(column).collect()
            }
            Self::Json(reader, _) => {
                let column = |key: &String| {
                    let cells = reader.sample().flat_map(|record| match record.get(key) {
                        Some(Field::One(cell)) => vec![cell],
                        Some(Field::List(cells)) => cells,
                        _ => Vec::new(),
                    });
                    Column::new(Some(key), &cells.collect::<Vec<_>>(), &source.classes)
                };
                reader.keys().iter().map(column).collect()
            }
        }
    }

    /// Where the table is in its file, unless it is simply under a header on the first line.
    fn place(&self) -> String {
        let Self::Table(reader, _) = self else { return String::new() };
        let sheet = reader.sheet().map(|sheet| format!(", sheet `{sheet}`")).unwrap_or_default();
        match (reader.header().map(table::Row::line), reader.sample().next().map(table::Row::line))
        {
            (Some(1), _) => sheet,
            (Some(line), _) => format!("{sheet}, header on line {line}"),
            (None, None | Some(1)) => format!("{sheet}, no header"),
            (None, Some(line)) => format!("{sheet}, no header, from line {line}"),
        }
    }

    fn field(&self, place: usize) -> Option<Field<'_>> {
        match self {
            Self::Table(_, row) => Some(Field::One(row.cell(place).into())),
            Self::Json(reader, record) => record.get(&reader.keys()[place]),
        }
    }

    fn text(&self, place: usize) -> Result<Option<std::borrow::Cow<'_, str>>, String> {
        match (self.field(place), self) {
            (Some(Field::One(text)), _) => Ok(Some(text)),
            (Some(_), Self::Json(reader, _)) => Err(format!(
                "`{}` is an array or an object; make it a string or a number",
                reader.keys()[place]
            )),
            _ => Ok(None),
        }
    }
}
