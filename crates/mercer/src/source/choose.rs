//! Decides what each column is for, or refuses where that is not plain.

use super::columns::{Choice, Columns};
use super::layout::{ID, LABEL, Layout, NODE, SEQUENCE, TEXT};
use super::{Route, Source};
use crate::{Error, Kind, Result, Task};

impl Columns<'_> {
    /// Options come first, then the training file's columns, usual names, and what cells are like.
    pub fn choose(&self, with_labels: bool) -> Result<Choice> {
        let Source { asked, learnt, .. } = self.source;
        let mut taken = Vec::new();
        for (option, name) in asked.options() {
            let place = self.find(name)?.or_else(|| self.numbered(name));
            let place =
                place.ok_or_else(|| self.refusal(format!("no column `{name}` for {option}")))?;
            if taken.contains(&place) && option != "--id-column" {
                return Err(Error::usage(format!(
                    "{option} names the column `{name}` a second time"
                )));
            }
            taken.push(place);
        }
        let pick = |asked: &Option<String>, learnt: &Option<String>, usual| match (asked, learnt) {
            (Some(name), _) => Ok(self.find(name)?.or_else(|| self.numbered(name))),
            (None, learnt) => {
                let place = learnt.as_ref().map_or(Ok(None), |name| self.find(name))?;
                Ok::<_, Error>(
                    place
                        .filter(|place| !taken.contains(place))
                        .or_else(|| self.usual(usual, &taken)),
                )
            }
        };
        let is_nodes = self.source.kind == Some(Kind::Nodes);
        let id = pick(&asked.id, &learnt.id, if is_nodes { NODE } else { ID })?;
        let label = pick(&asked.label, &learnt.label, LABEL)?;
        let group = match asked.group {
            Some(_) => pick(&asked.group, &None, ID)?,
            None if self.source.selection.by_chromosome => self.usual(&["chromosome"], &taken),
            None => None,
        };
        let needs_labels = with_labels && matches!(self.source.route, Route::Default);
        if needs_labels && group.is_some() && group == label.or(self.usual(LABEL, &[])) {
            return Err(Error::usage(
                "--groups names the column of the labels, but a class must lie in several groups; name another column, or the labels' own with --label-column",
            ));
        }
        let mut choice = Choice { kind: Kind::Nodes, content: Vec::new(), id, label, group };
        match is_nodes {
            true => self.choose_nodes(&mut choice)?,
            false => self.choose_content(&mut choice)?,
        }
        let for_features = ["--categorical-column", "--keep-column"];
        if let Some((option, _)) = asked.options().find(|(own, _)| for_features.contains(own))
            && choice.kind != Kind::Vectors
        {
            return Err(Error::usage(format!("{option} does not apply to {}", choice.kind)));
        }
        let rest = self.rest(&choice);
        let has_lists = self.source.separator().is_some();
        if !with_labels || !matches!(self.source.route, Route::Default) {
            choice.label = None;
        } else if choice.label.is_none() && choice.kind == Kind::Vectors {
            let is_lone = self.source.paths.len() == 1;
            if let (Some(name), true, false) = (&learnt.label, is_lone, rest.is_empty()) {
                return Err(self.refusal(format!("no column `{name}`, which held the labels in training; name theirs with --label-column, or give --labels")));
            }
        } else if choice.label.is_none() {
            let is_lone = self.source.paths.len() == 1;
            match rest[..] {
                [only]
                    if (is_lone || !self.has_header())
                        && (is_nodes || has_lists || self.is_like_labels(only)) =>
                {
                    choice.label = Some(only);
                }
                [_, ..] if is_lone && self.source.task != Task::OneClass => {
                    return Err(self.refusal("no column that plainly holds the labels; name it with --label-column, or give --labels"));
                }
                _ => {}
            }
        }
        Ok(choice)
    }

    fn is_like_labels(&self, place: usize) -> bool {
        let column = &self.columns[place];
        if self.source.task.is_regression() { column.has_numbers } else { column.recurs }
    }

    fn choose_nodes(&self, choice: &mut Choice) -> Result<()> {
        let recurs = |place: usize| self.columns[place].recurs;
        choice.id = choice.id.or(match self.rest(choice)[..] {
            [first, second] if recurs(first) && !recurs(second) => Some(second),
            [first] | [first, _] => Some(first),
            // R and pandas write the names of rows in a column that has no name.
            [] if !self.columns.is_empty() && choice.label != Some(0) => Some(0),
            _ => None,
        });
        let fault = "no column that plainly holds the nodes; name it with --id-column";
        choice.id.map(drop).ok_or_else(|| self.refusal(fault))
    }

    fn choose_content(&self, choice: &mut Choice) -> Result<()> {
        let Source { asked, learnt, kind, .. } = self.source;
        let kind_of = |layout: &Layout| {
            if layout.text.is_empty() { Kind::Sequences } else { Kind::Documents }
        };
        let by_name = |layout: &Layout| -> Result<Vec<_>> {
            layout.content().map(|name| self.find(name)).collect()
        };
        if asked.content().next().is_some() {
            let places = by_name(asked)?.into_iter().zip(asked.content());
            choice.content =
                places.filter_map(|(place, name)| place.or(self.numbered(name))).collect();
            choice.kind = kind_of(asked);
            return Ok(());
        }
        let names_features = !(asked.categorical.is_empty() && asked.kept.is_empty());
        if *kind == Some(Kind::Vectors) || (kind.is_none() && names_features) {
            return self.choose_features(choice);
        }
        let places = by_name(learnt)?;
        if places.iter().any(Option::is_some) {
            if let Some((_, name)) =
                places.iter().zip(learnt.content()).find(|(at, _)| at.is_none())
            {
                return Err(self.refusal(format!(
                    "no column `{name}`, which the model was trained on; add it, or name the \
                     columns with --text-column"
                )));
            }
            (choice.kind, choice.content) =
                (kind_of(learnt), places.into_iter().flatten().collect());
            return Ok(());
        }
        let mut taken = self.places(&asked.ignored);
        taken.extend(choice.id.into_iter().chain(choice.label).chain(choice.group));
        let usual = |names| self.usual(names, &taken).filter(|&at| !self.is_aside(choice, at));
        let found = match (usual(TEXT), usual(SEQUENCE), kind) {
            (Some(text), None, _) | (Some(text), _, Some(Kind::Documents)) => {
                Some((Kind::Documents, text))
            }
            (None, Some(place), _) | (_, Some(place), Some(Kind::Sequences)) => {
                Some((Kind::Sequences, place))
            }
            (Some(_), Some(_), _) => None,
            (None, None, _) if self.choose_by_numbers(choice) => {
                choice.kind = kind_of(learnt);
                return Ok(());
            }
            (None, None, _) => match self.by_looks(choice) {
                None if self.are_features(choice) => return self.choose_features(choice),
                found => found,
            },
        };
        let Some((kind, place)) = found else {
            let trained =
                learnt.content().next().map(|name| format!(" (in training it was `{name}`)"));
            return Err(self.refusal(format!(
                "no column that plainly holds text or sequences{}; name it with --text-column or \
                 --sequence-column, and the labels' with --label-column. To learn from numbers \
                 and categories, leave text out with --ignore-column. Give plain text with \
                 --format lines or --format text",
                trained.unwrap_or_default()
            )));
        };
        (choice.kind, choice.content) = (kind, vec![place]);
        Ok(())
    }

    /// Numbers from training hold only if they still take in the longest column.
    fn choose_by_numbers(&self, choice: &mut Choice) -> bool {
        let learnt = &self.source.learnt;
        let places: Option<Vec<_>> = learnt.content().map(|name| self.numbered(name)).collect();
        let longest = (0..self.columns.len()).max_by_key(|&place| self.columns[place].length);
        let Some(places) = places.filter(|places| longest.is_some_and(|at| places.contains(&at)))
        else {
            return false;
        };
        choice.content = places;
        choice.id = choice.id.or_else(|| self.numbered(learnt.id.as_ref()?));
        choice.label = choice.label.or_else(|| self.numbered(learnt.label.as_ref()?));
        true
    }

    /// The one long column beside the labels.
    fn by_looks(&self, choice: &Choice) -> Option<(Kind, usize)> {
        let is_beside = |place: usize, other: usize| {
            if self.source.task.is_regression() {
                return self.is_like_labels(other) && !self.is_like_labels(place);
            }
            let (column, other) = (&self.columns[place], &self.columns[other]);
            let is_label = other.recurs || self.source.separator().is_some();
            is_label && (column.length > other.length || !column.recurs && other.recurs)
        };
        let place = match self.rest(choice)[..] {
            [only] if choice.label.is_some() || self.source.task == Task::OneClass => only,
            [a, b] if choice.label.is_none() && is_beside(a, b) != is_beside(b, a) => {
                if is_beside(a, b) { a } else { b }
            }
            _ => return None,
        };
        Some((self.columns[place].holds?, place))
    }
}
