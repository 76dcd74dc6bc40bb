//! Chooses the columns of a table that has several kinds.

use mercer_gram::Task;
use mercer_gram::setting::{SEQUENCE_COLUMN, TEXT_COLUMN};

use super::names::{SEQUENCE, TEXT, is_among};
use super::survey::{ColumnPlaces, Columns};
use crate::source::LabelSource;
use crate::{Error, Kind, Result, Source};

/// Shorter cells are names, codes or amounts such as `12 kg`, unless the column's name says otherwise.
const SHORTEST_TEXT: usize = 16;
const SHORTEST_SEQUENCE: usize = 8;

impl Columns<'_> {
    /// Chooses the fields, and says whether there are several.
    pub fn choose_fields(&self, chosen: &mut ColumnPlaces, with_labels: bool) -> Result<bool> {
        let Source { asked, kind, .. } = self.source;
        let named = self.places(asked.categorical.iter().chain(&asked.kept));
        let (mut texts, mut sequences, features);
        if *kind == Some(Kind::Fields) {
            return self.find_fields(chosen).map(|()| true);
        } else if kind.is_some() || self.source.is_unmixed || !self.has_header() {
            return Ok(false);
        } else if asked.content().next().is_some() {
            (texts, sequences) = (self.places(&asked.text), self.places(&asked.sequence));
            if named.is_empty() && (texts.is_empty() || sequences.is_empty()) {
                return Ok(false);
            }
            features = named;
        } else if with_labels && self.can_weigh_fields(chosen) {
            let rest = self.rest(chosen).into_iter().filter(|&at| !self.columns[at].is_nested);
            let holds = |&at: &usize| self.holds(chosen, at).filter(|_| !named.contains(&at));
            let of = |kind| Vec::from_iter(rest.clone().filter(|at| holds(at) == kind));
            (texts, sequences) = (of(Some(Kind::Documents)), of(Some(Kind::Sequences)));
            let is_usable = |at: &usize| {
                self.columns[*at].is_numeric || self.columns[*at].recurs || named.contains(at)
            };
            features = Some(of(None)).filter(|all| all.iter().any(is_usable)).unwrap_or_default();
            if texts.len() + sequences.len() + usize::from(!features.is_empty()) < 2 {
                return Ok(false);
            }
        } else {
            return Ok(false);
        }
        // Several files may have their columns in different orders.
        for places in [&mut texts, &mut sequences] {
            places.sort_by_cached_key(|&place| self.key(place).to_lowercase());
        }
        (chosen.kind, chosen.content) = (Kind::Fields, features);
        (chosen.texts, chosen.sequences) = (texts, sequences);
        Ok(true)
    }

    /// Whether there are labels, which tell a field that helps from one that only adds noise.
    fn can_weigh_fields(&self, chosen: &ColumnPlaces) -> bool {
        let Source { task, label_source, paths, has_lineages, primers, .. } = self.source;
        let has_labels = chosen.label.is_some()
            || !matches!(label_source, LabelSource::Default)
            || paths.len() > 1;
        has_labels && *task != Task::OneClass && !has_lineages && primers.is_none()
    }

    /// Whether a column holds texts or sequences, by its name or else by its cells.
    fn holds(&self, chosen: &ColumnPlaces, place: usize) -> Option<Kind> {
        let column = &self.columns[place];
        let is_named = |names| {
            column.name.as_deref().is_some_and(|name| is_among(names, name))
                && column.length > 0
                && !self.is_aside(chosen, place)
        };
        match column.holds {
            _ if is_named(TEXT) => Some(Kind::Documents),
            _ if is_named(SEQUENCE) => Some(Kind::Sequences),
            Some(Kind::Documents) if column.recurs || column.length < SHORTEST_TEXT => None,
            // A sequence may have a row for each of its doses.
            holds => holds.filter(|_| {
                (column.is_varied || !column.recurs) && column.length >= SHORTEST_SEQUENCE
            }),
        }
    }

    /// The columns of a model's fields.
    fn find_fields(&self, chosen: &mut ColumnPlaces) -> Result<()> {
        let Source { asked, learnt, .. } = self.source;
        if asked.content().next().is_some() {
            return Err(Error::usage(format!(
                "{TEXT_COLUMN} and {SEQUENCE_COLUMN} do not apply, as the model finds its columns \
                 by their names in training"
            )));
        }
        let find = |name: &String| {
            let fault = format!(
                "no column `{name}`, which the model was trained on; add it, if need be empty"
            );
            self.place(name)?.ok_or_else(|| Error::data(self.refusal(fault).to_string()))
        };
        chosen.texts = learnt.text_fields.iter().map(find).collect::<Result<_>>()?;
        chosen.sequences = learnt.sequence_fields.iter().map(find).collect::<Result<_>>()?;
        if learnt.table.is_some() {
            self.choose_features(chosen)?;
        }
        chosen.kind = Kind::Fields;
        Ok(())
    }
}
