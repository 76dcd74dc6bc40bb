//! Records from the rows of a table or from JSON lines.

use std::sync::Arc;

use mercer_gram::Monitor;
use mercer_gram::setting::{ALPHABET, KEEP_TOTALS, TEXT_COLUMN};
use mercer_io::json::Field;
use mercer_io::sequence;
use mercer_io::table::{self, Notation};

use super::reader::{Item, Reader, Reading, Record};
use crate::columns::{Cells, ColumnPlaces, Columns, Tabulator, Totals, align, totals};
use crate::labelling::RawLabel;
use crate::messages::{excerpt, some_of};
use crate::{ColumnRoles, Error, Kind, Result, Source, TableSchema};

pub(super) struct Table {
    name: Arc<str>,
    cells: Cells,
    chosen: ColumnPlaces,
    /// The alphabet's letters, which a sequence may hold besides the usual ones.
    letters: String,
    roles: ColumnRoles,
    /// Reads the features, if the records are vectors.
    tabulator: Option<Tabulator>,
    /// Each column of a regression's targets, and how they are written.
    targets: Vec<(usize, Notation)>,
    /// `None` if no row is to be taken for a total.
    totals: Option<Totals>,
    /// The lines of the rows that were taken for totals.
    total_lines: Vec<u64>,
    /// Whether a key that is no column yet becomes a feature.
    takes_keys: bool,
    has_separator: bool,
    /// The record at hand.
    values: Vec<f64>,
    content: String,
    fields: Vec<String>,
    id: String,
    group: Option<String>,
    labels: Vec<String>,
    is_list: bool,
}

impl Table {
    /// Chooses the columns, and tells the log how each is read.
    pub fn new(source: &Source, name: &str, cells: Cells, reading: Reading) -> Result<Self> {
        let Reading { with_labels, monitor } = reading;
        let is_table = cells.is_table();
        let columns = Columns { source, file: name, columns: cells.columns(source), is_table };
        let mut chosen = ColumnPlaces::new(source.kind.unwrap_or(Kind::Documents));
        if !columns.columns.is_empty() {
            chosen = columns.choose(with_labels)?;
            monitor.note(&format!("{name}{}: {}", cells.place(), columns.describe(&chosen)))?;
        }
        let roles = columns.roles(&chosen);
        let is_vectors = chosen.kind == Kind::Vectors;
        let mut tabulator = (is_vectors || chosen.has_features())
            .then(|| columns.tabulator(&chosen))
            .transpose()?;
        if let Some(tabulator) = &mut tabulator {
            tabulator.begin_file(cells.locale(), |variable| cells.texts(chosen.content[variable]));
        }
        let mut targets = Vec::new();
        for place in chosen.labels().filter(|_| source.task.is_regression()) {
            let texts = cells.texts(place);
            let notation = cells.locale().notation(&texts, None);
            if let Some(meaning) = notation.meaning().filter(|_| notation.is_needed_for(&texts)) {
                monitor.note(&format!("labels: {meaning}"))?;
            }
            targets.push((place, notation));
        }
        let is_name = |name: &&String| name.parse::<usize>().is_err();
        if source.asked.content().next().is_none()
            && let Some(then) = source.learnt.content().find(is_name)
            && let Some(now) = roles.content().find(is_name)
            && !table::same_name(then, now)
        {
            monitor.warn(&format!(
                "{name} has no column `{then}`, as in training, so `{now}` is read"
            ))?;
        }
        let (content, id, labels, values, total_lines) = Default::default();
        Ok(Self {
            name: name.into(),
            cells,
            chosen,
            letters: source.letters().to_owned(),
            roles,
            tabulator,
            targets,
            totals: (is_vectors && !source.keeps_totals && source.frame.is_none())
                .then(Totals::default),
            total_lines,
            takes_keys: is_vectors && !is_table && !source.is_new_data,
            has_separator: source.separator().is_some(),
            values,
            content,
            fields: Vec::new(),
            id,
            group: None,
            labels,
            is_list: false,
        })
    }

    pub fn kind(&self) -> Kind {
        self.chosen.kind
    }

    /// Makes features of the keys from this place on.
    fn add_features(&mut self, first: usize) {
        let Some(tabulator) = &mut self.tabulator else { return };
        for place in first..self.cells.width() {
            tabulator.add_column(self.cells.name(place).unwrap_or_default());
            self.chosen.content.push(place);
        }
    }

    fn record(&self) -> Record<'_> {
        let item = match self.kind() {
            Kind::Sequences => Item::Sequence(self.content.as_bytes()),
            Kind::Documents => Item::Document(&self.content),
            Kind::Vectors => Item::Cells(&self.values, self.takes_keys),
            Kind::Fields => Item::Fields(&self.values, &self.fields),
            Kind::Nodes | Kind::KernelValues => Item::Node,
        };
        let raw_label = match (self.chosen.label, &self.labels[..]) {
            (None, _) => RawLabel::None,
            (_, cells) if self.targets.len() > 1 => RawLabel::Cells(cells),
            (_, [cell]) if !self.is_list => RawLabel::Cell(cell),
            (_, []) if !self.is_list => RawLabel::Missing,
            (_, labels) => RawLabel::List(labels),
        };
        let (line, skipped) = (self.cells.line(), self.total_lines.len() + self.cells.gaps);
        Record {
            id: &self.id,
            skipped,
            group: self.group.as_deref(),
            ..Record::new(item, raw_label, line)
        }
    }

    /// A label of the row at hand, if it is a regression's target and some kind of number.
    fn target(&self, column: usize) -> Result<Option<f64>, String> {
        let Some(&(place, ref notation)) = self.targets.get(column) else { return Ok(None) };
        let Some(Field::One(cell)) = self.cells.field(place) else { return Ok(None) };
        match notation.read_typed(cell.trim(), || self.cells.is_number(place)) {
            Err(reason) if table::is_quantity(cell.trim()) => {
                Err(format!("the label {reason}; write it as a plain number"))
            }
            value => Ok(value.ok()),
        }
    }

    /// Whether the row at hand sums up others. It must say so, be the last, or have no first cell.
    fn is_total(&mut self) -> bool {
        let (Some(tabulator), Some(sums)) = (&self.tabulator, &self.totals) else { return false };
        let cells = &self.cells;
        let searched = match (cells.is_last(), cells.is_table()) {
            (true, _) => cells.width(),
            (_, true) => cells.width().min(2),
            _ => 0,
        };
        let has = |is_so: fn(&str) -> bool, searched: usize| {
            (0..searched).any(|place| cells.with_cell(place, |cell| Ok(is_so(cell))) == Ok(true))
        };
        let (is_mean, is_named) = (has(totals::is_mean, searched), has(totals::is_name, searched));
        if !(is_mean || is_named || cells.is_last() || has(str::is_empty, searched.min(1))) {
            return false;
        }
        let number = |(variable, &place): (usize, &usize)| {
            let peek = |cell: &str| Ok(tabulator.peek(variable, cell, cells.is_number(place)));
            cells.with_cell(place, peek).ok().flatten()
        };
        let numbers = self.chosen.content.iter().enumerate().map(number);
        let row = [self.target(0).ok().flatten()].into_iter().chain(numbers);
        let row = Vec::from_iter(row.map(|value| value.unwrap_or(f64::NAN)));
        if is_mean {
            return sums.are_averaged_by(&row);
        }
        if is_named && sums.is_empty() && self.total_lines.is_empty() {
            let features = [&[f64::NAN], &row[1..]].concat();
            return self.first_sums(tabulator).closes(&features, true, true);
        }
        let is_last = cells.is_last();
        self.totals.as_mut().is_some_and(|totals| totals.closes(&row, is_named, is_last))
    }

    /// The sums of the rows that follow the first, as far as they are known beforehand.
    fn first_sums(&self, tabulator: &Tabulator) -> Totals {
        let column = |(variable, &place): (usize, &usize)| {
            let cells = self.cells.sample(place).into_iter().skip(1);
            cells.map(|(cell, is_number)| tabulator.peek(variable, &cell, is_number)).collect()
        };
        let columns: Vec<Vec<_>> = self.chosen.content.iter().enumerate().map(column).collect();
        let mut sums = Totals::default();
        for row in 0..columns.iter().map(Vec::len).min().unwrap_or(0) {
            let values = columns.iter().map(|column| column[row].unwrap_or(f64::NAN));
            sums.add(f64::NAN, &Vec::from_iter(values));
        }
        sums
    }

    fn log_totals(&self, monitor: &dyn Monitor) -> Result<()> {
        let (lines, what) = match self.total_lines.len() {
            0 => return Ok(()),
            1 => ("line", "a row of totals is"),
            _ => ("lines", "rows of totals are"),
        };
        let (name, numbers) = (&self.name, some_of(&self.total_lines, self.total_lines.len()));
        let note =
            format!("{name}, {lines} {numbers}: {what} left out; {KEEP_TOTALS} keeps such rows");
        Ok(monitor.note(&note)?)
    }

    fn take_features(&mut self, target: Option<f64>) -> Result<(), String> {
        let Self { tabulator: Some(tabulator), cells, values, .. } = self else { return Ok(()) };
        let origin = (&self.name, cells.line());
        values.clear();
        for (variable, &place) in self.chosen.content.iter().enumerate() {
            let read =
                |cell: &str| tabulator.read(variable, cell, || cells.is_number(place), origin);
            values.push(cells.with_cell(place, read)?);
        }
        if let Some(totals) = &mut self.totals {
            totals.add(target.unwrap_or(f64::NAN), values);
        }
        tabulator.end_row(values);
        Ok(())
    }

    /// Among several fields, a missing text or sequence is an empty one.
    fn take_fields(&mut self) -> Result<(), String> {
        let Self { cells, chosen, fields, letters, .. } = self;
        fields.clear();
        for place in chosen.texts.iter().chain(&chosen.sequences) {
            let present = |cell: &str| if table::is_missing(cell) { "" } else { cell }.to_owned();
            fields.push(cells.with_cell(*place, |cell| Ok(present(cell.trim())))?);
        }
        fields[chosen.texts.len()..].iter_mut().try_for_each(|own| tidy_sequence(own, letters))
    }

    fn take(&mut self) -> Result<(), String> {
        let target = self.target(0)?;
        self.take_features(target)?;
        self.take_fields()?;
        let further = (1..self.targets.len()).map(|column| match self.target(column)? {
            Some(value) => Ok(value.to_string()),
            None => {
                Ok(self.cells.text(self.targets[column].0)?.unwrap_or_default().trim().to_owned())
            }
        });
        let further = further.collect::<Result<Vec<_>, String>>()?;
        let Self { cells, chosen, content, id, labels, .. } = self;
        content.clear();
        let mut is_present = false;
        for &place in chosen.content.iter().filter(|_| !chosen.has_features()) {
            let Some(text) = cells.text(place)? else { continue };
            content.push_str(if content.is_empty() || text.trim().is_empty() { "" } else { "\n" });
            content.push_str(text.trim());
            is_present = true;
        }
        if let (false, Some(key)) = (is_present, self.roles.content().next()) {
            return Err(format!("the record has no `{key}`; add it, or remove the record"));
        }
        id.clear();
        id.extend(chosen.id.map_or(Ok(None), |place| cells.text(place))?);
        let label = chosen.label.and_then(|place| cells.field(place));
        if let Some(place) = chosen.group {
            // A record that will be left out needs no group.
            let is_unlabelled = match &label {
                Some(Field::One(cell)) => !self.has_separator && table::is_missing(cell.trim()),
                other => other.is_none() && chosen.label.is_some(),
            };
            let name = cells.text(place)?.unwrap_or_default().trim().to_owned();
            if name.is_empty() && !is_unlabelled {
                return Err("the record has no group; fill it in".into());
            }
            self.group = Some(name);
        }
        self.is_list = matches!(label, Some(Field::List(_)));
        labels.clear();
        match label {
            None => {}
            Some(Field::One(cell)) => labels.push(match target {
                Some(value) if cell.trim().parse() != Ok(value) => value.to_string(),
                _ => cell.trim().to_owned(),
            }),
            Some(Field::List(list)) => labels.extend(list.iter().map(|one| one.trim().to_owned())),
            Some(_) => {
                return Err("labels are strings, numbers, booleans or an array of those".into());
            }
        }
        if !further.is_empty() {
            labels.resize(1, String::new());
            labels.extend(further);
        }
        match chosen.kind {
            Kind::Nodes if id.is_empty() => Err("the row names no node; fill it in".into()),
            Kind::Sequences => tidy_sequence(content, &self.letters),
            _ => Ok(()),
        }
    }
}

/// Takes the spaces out, and refuses what is neither a usual letter nor one of these.
fn tidy_sequence(cell: &mut String, letters: &str) -> Result<(), String> {
    cell.retain(|c| !c.is_whitespace());
    let is_letter = |c| u8::try_from(c).is_ok_and(sequence::is_letter) || letters.contains(c);
    let Some(stray) = cell.chars().find(|&c| !is_letter(c)) else { return Ok(()) };
    Err(format!(
        "`{stray}` in `{}` is not a sequence letter; other letters need {ALPHABET}, and prose needs \
         {TEXT_COLUMN}",
        excerpt(cell)
    ))
}

impl Reader for Table {
    fn read(&mut self, monitor: &dyn Monitor) -> Result<Option<Record<'_>>> {
        while self.cells.advance()? {
            if self.is_total() {
                self.total_lines.push(self.cells.line());
                continue;
            }
            if self.takes_keys {
                let width = self.cells.width();
                self.cells.add_keys();
                self.add_features(width);
            }
            self.take().map_err(|reason| self.cells.fault(&self.name, reason))?;
            return Ok(Some(self.record()));
        }
        self.log_totals(monitor).map(|()| None)
    }

    fn roles(&self) -> ColumnRoles {
        self.roles.clone()
    }

    fn schema(&self) -> Option<TableSchema> {
        self.tabulator.as_ref().map(Tabulator::schema)
    }

    fn continue_with(&mut self, mut before: Tabulator) -> Result<()> {
        if self.tabulator.is_none() || self.chosen.content.is_empty() {
            return Ok(());
        }
        let width = self.cells.width();
        self.cells.seek_keys(before.outline.variables.iter().map(|one| one.name.as_str()))?;
        self.add_features(width);
        let own = self.tabulator.as_ref().expect("the records are vectors");
        let order = align(&before.outline, &own.outline);
        let order = order.map_err(|fault| Error::data(format!("{} {fault}", self.name)))?;
        self.chosen.content = order.into_iter().map(|at| self.chosen.content[at]).collect();
        before.begin_file(self.cells.locale(), |at| self.cells.texts(self.chosen.content[at]));
        self.tabulator = Some(before);
        Ok(())
    }

    fn take_tabulator(&mut self) -> Option<Tabulator> {
        self.tabulator.take()
    }

    fn has_ids(&self) -> bool {
        self.roles.id.is_some()
    }
}
