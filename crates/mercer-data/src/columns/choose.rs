//! Decides what each column is for, or refuses where that is not plain.

use mercer_gram::Task;
use mercer_gram::setting::*;

use super::names::{ID, LABEL, NODE, SEQUENCE, TEXT};
use super::survey::{ColumnPlaces, Columns};
use crate::source::LabelSource;
use crate::{ColumnRoles, Error, Kind, Result, Source};

impl Columns<'_> {
    /// Options come first, then the training file's columns, usual names, and what cells are like.
    pub fn choose(&self, with_labels: bool) -> Result<ColumnPlaces> {
        let Source { asked, learnt, .. } = self.source;
        let mut taken = Vec::new();
        for (option, name) in asked.options() {
            let place = self.place(name)?;
            let place =
                place.ok_or_else(|| self.refusal(format!("no column `{name}` for {option}")))?;
            if taken.contains(&place) && option != ID_COLUMN {
                let fault = format!("{option} names the column `{name}` a second time");
                return Err(Error::usage(fault));
            }
            taken.push(place);
        }
        let pick = |asked: &Option<String>, learnt: &Option<String>, usual| {
            if let Some(name) = asked {
                return self.place(name);
            }
            let place = learnt.as_ref().map_or(Ok(None), |name| self.find(name))?;
            Ok(place.filter(|place| !taken.contains(place)).or_else(|| self.usual(usual, &taken)))
        };
        let is_nodes = self.source.kind == Some(Kind::Nodes);
        let id = pick(&asked.id, &learnt.id, if is_nodes { NODE } else { ID })?;
        let label = pick(&asked.label, &learnt.label, LABEL)?;
        let group = match &asked.group {
            Some(name) => self.place(name)?,
            None if self.source.selection.by_chromosome => self.usual(&["chromosome"], &taken),
            None => None,
        };
        let needs_labels = with_labels && matches!(self.source.label_source, LabelSource::Default);
        if needs_labels && group.is_some() && group == label.or(self.usual(LABEL, &[])) {
            return Err(Error::usage(format!(
                "{GROUPS} names the column of the labels, but a class must lie in several groups; name another column, or the labels' own with {LABEL_COLUMN}"
            )));
        }
        let more_labels = self.places(if asked.label.is_some() {
            &asked.more_labels
        } else {
            &learnt.more_labels
        });
        let mut chosen =
            ColumnPlaces { id, label, more_labels, group, ..ColumnPlaces::new(Kind::Nodes) };
        if is_nodes {
            self.choose_nodes(&mut chosen)?;
        } else if !self.choose_fields(&mut chosen, with_labels)? {
            self.choose_content(&mut chosen)?;
        }
        let for_features = [CATEGORICAL_COLUMN, KEEP_COLUMN];
        if let Some((option, _)) = asked.options().find(|(own, _)| for_features.contains(own))
            && !chosen.has_features()
        {
            return Err(Error::usage(format!("{option} does not apply to {}", chosen.kind)));
        }
        if !needs_labels {
            (chosen.label, chosen.more_labels) = (None, Vec::new());
        } else if chosen.label.is_none() {
            chosen.label = self.unnamed_labels(&chosen)?;
        }
        Ok(chosen)
    }

    /// The column of the labels, where no name shows it.
    fn unnamed_labels(&self, chosen: &ColumnPlaces) -> Result<Option<usize>> {
        let (source, is_lone) = (self.source, self.source.paths.len() == 1);
        let fits = |place| {
            chosen.kind == Kind::Nodes || source.separator().is_some() || self.is_like_labels(place)
        };
        let fault = match (&self.rest(chosen)[..], chosen.kind, &source.learnt.label) {
            ([_, ..], Kind::Vectors | Kind::Fields, Some(name)) if is_lone => {
                format!("no column `{name}`, which held the labels in training; name theirs")
            }
            ([], ..) | (_, Kind::Vectors | Kind::Fields, _) => return Ok(None),
            (&[only], ..) if (is_lone || !self.has_header()) && fits(only) => {
                return Ok(Some(only));
            }
            _ if !is_lone || source.task == Task::OneClass => return Ok(None),
            _ => "no column that plainly holds the labels; name it".to_owned(),
        };
        Err(self.refusal(format!("{fault} with {LABEL_COLUMN}, or give {LABELS}")))
    }

    fn is_like_labels(&self, place: usize) -> bool {
        let column = &self.columns[place];
        if self.source.task.is_regression() { column.has_numbers } else { column.recurs }
    }

    fn choose_nodes(&self, chosen: &mut ColumnPlaces) -> Result<()> {
        let recurs = |place: usize| self.columns[place].recurs;
        chosen.id = chosen.id.or(match self.rest(chosen)[..] {
            [first, second] if recurs(first) && !recurs(second) => Some(second),
            [first] | [first, _] => Some(first),
            // R and pandas write the names of rows in a column that has no name.
            [] if !self.columns.is_empty() && chosen.label != Some(0) => Some(0),
            _ => None,
        });
        let fault = format!("no column that plainly holds the nodes; name it with {ID_COLUMN}");
        chosen.id.map(drop).ok_or_else(|| self.refusal(fault))
    }

    fn choose_content(&self, chosen: &mut ColumnPlaces) -> Result<()> {
        let Source { asked, learnt, kind, .. } = self.source;
        let kind_of = |layout: &ColumnRoles| {
            if layout.text.is_empty() { Kind::Sequences } else { Kind::Documents }
        };
        if !asked.text.is_empty() && asked.sequence.is_some() {
            let fault = format!("give {TEXT_COLUMN} or {SEQUENCE_COLUMN}, not both");
            let why =
                kind.map_or("the table has no header".into(), |own| format!("only {own} are read"));
            return Err(Error::usage(format!("{fault}, as {why}")));
        } else if asked.content().next().is_some() {
            (chosen.kind, chosen.content) = (kind_of(asked), self.places(asked.content()));
            return Ok(());
        }
        let names_features = !(asked.categorical.is_empty() && asked.kept.is_empty());
        if *kind == Some(Kind::Vectors) || (kind.is_none() && names_features) {
            return self.choose_features(chosen);
        }
        let places = learnt.content().map(|name| self.find(name)).collect::<Result<Vec<_>>>()?;
        if places.iter().any(Option::is_some) {
            if let Some((name, _)) = learnt.content().zip(&places).find(|(_, at)| at.is_none()) {
                return Err(self.refusal(format!(
                    "no column `{name}`, which the model was trained on; add it, or name the \
                     columns with {TEXT_COLUMN}"
                )));
            }
            (chosen.kind, chosen.content) =
                (kind_of(learnt), places.into_iter().flatten().collect());
            return Ok(());
        }
        let mut taken = self.places(&asked.ignored);
        taken.extend(chosen.id.into_iter().chain(chosen.labels()).chain(chosen.group));
        let usual = |names| self.usual(names, &taken).filter(|&at| !self.is_aside(chosen, at));
        let found = match (usual(TEXT), usual(SEQUENCE), kind) {
            (Some(at), None, _) | (Some(at), _, Some(Kind::Documents)) => {
                Some((Kind::Documents, at))
            }
            (None, Some(at), _) | (_, Some(at), Some(Kind::Sequences)) => {
                Some((Kind::Sequences, at))
            }
            (Some(_), Some(_), _) => None,
            (None, None, _) if self.choose_by_numbers(chosen) => {
                chosen.kind = kind_of(learnt);
                return Ok(());
            }
            (None, None, _) => match self.by_looks(chosen) {
                None if self.are_features(chosen) => return self.choose_features(chosen),
                found => found,
            },
        };
        let Some((kind, place)) = found else {
            let trained =
                learnt.content().next().map(|name| format!(" (in training it was `{name}`)"));
            return Err(self.refusal(format!(
                "no column that plainly holds text or sequences{}; name it with {TEXT_COLUMN} or \
                 {SEQUENCE_COLUMN}, and the labels' with {LABEL_COLUMN}. To learn from numbers \
                 and categories, leave text out with {IGNORE_COLUMN}. Give plain text with \
                 {} or {}",
                trained.unwrap_or_default(),
                FORMAT.to("lines"),
                FORMAT.to("text")
            )));
        };
        (chosen.kind, chosen.content) = (kind, vec![place]);
        Ok(())
    }

    /// Takes the columns that had these numbers in training, if the longest column is among them.
    fn choose_by_numbers(&self, chosen: &mut ColumnPlaces) -> bool {
        let learnt = &self.source.learnt;
        let places: Option<Vec<_>> = learnt.content().map(|name| self.numbered(name)).collect();
        let longest = (0..self.columns.len()).max_by_key(|&place| self.columns[place].length);
        let has_longest = |places: &Vec<_>| longest.is_some_and(|at| places.contains(&at));
        let Some(places) = places.filter(has_longest) else { return false };
        chosen.content = places;
        chosen.id = chosen.id.or_else(|| self.numbered(learnt.id.as_ref()?));
        chosen.label = chosen.label.or_else(|| self.numbered(learnt.label.as_ref()?));
        true
    }

    /// The one long column beside the labels.
    fn by_looks(&self, chosen: &ColumnPlaces) -> Option<(Kind, usize)> {
        let is_beside = |place: usize, other: usize| {
            if self.source.task.is_regression() {
                return self.is_like_labels(other) && !self.is_like_labels(place);
            }
            let (column, other) = (&self.columns[place], &self.columns[other]);
            let is_label = other.recurs || self.source.separator().is_some();
            is_label && (column.length > other.length || !column.recurs && other.recurs)
        };
        let place = match self.rest(chosen)[..] {
            [only] if chosen.label.is_some() || self.source.task == Task::OneClass => only,
            [a, b] if chosen.label.is_none() && is_beside(a, b) != is_beside(b, a) => {
                if is_beside(a, b) { a } else { b }
            }
            _ => return None,
        };
        Some((self.columns[place].holds?, place))
    }
}
