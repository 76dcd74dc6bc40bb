//! Records with several kinds of column: numbers and categories, texts, and sequences.

use std::sync::Arc;

use crate::{ColumnRoles, Content, Dataset, Error, Field, Kind, Result, Texts, Vectors};

impl Content {
    /// The fields of a table with these roles, before any record is read.
    pub(crate) fn no_fields(roles: &ColumnRoles, has_features: bool) -> Self {
        let field = |name: &String, content| Field { name: name.clone(), content };
        let features = has_features.then(|| field(&String::new(), Self::Vectors(Arc::default())));
        let texts =
            roles.text_fields.iter().map(|own| field(own, Self::Documents(Texts::default())));
        let sequences =
            roles.sequence_fields.iter().map(|own| field(own, Self::Sequences(Arc::default())));
        Self::Fields(features.into_iter().chain(texts).chain(sequences).collect())
    }

    /// Its vectors, or those of its field of numbers and categories.
    pub(crate) fn vectors_mut(&mut self) -> Option<&mut Arc<Vectors>> {
        match self {
            Self::Vectors(rows) => Some(rows),
            Self::Fields(all) => all.first_mut()?.content.vectors_mut(),
            _ => None,
        }
    }
}

#[doc(hidden)]
impl Dataset {
    /// None, unless the records are [`Kind::Fields`].
    pub fn fields(&self) -> &[Field] {
        if let Content::Fields(all) = &self.content { all } else { &[] }
    }

    /// Whether the records are of this kind, or have a field of it.
    pub fn has(&self, kind: Kind) -> bool {
        self.kind() == kind || self.fields().iter().any(|field| field.content.kind() == kind)
    }

    /// The same records with only these fields. With one, they are ordinary records of its kind.
    pub fn with_fields(&self, places: &[usize]) -> Self {
        let kept = Vec::from_iter(places.iter().map(|&place| self.fields()[place].clone()));
        let names = |kind| {
            let own = kept.iter().filter(|field| field.content.kind() == kind);
            Vec::from_iter(own.map(|field| field.name.clone()))
        };
        let (mut origins, texts, mut sequences) =
            (self.origins.clone(), names(Kind::Documents), names(Kind::Sequences));
        let roles = &mut origins.roles;
        let content = match <[Field; 1]>::try_from(kept) {
            Ok([only]) => {
                (roles.text, roles.sequence) = (texts, sequences.pop());
                (roles.text_fields, roles.sequence_fields) = Default::default();
                only.content
            }
            Err(several) => {
                (roles.text_fields, roles.sequence_fields) = (texts, sequences);
                Content::Fields(several)
            }
        };
        Self { content, origins, labels: self.labels.clone(), weights: self.weights.clone() }
    }

    /// The same records, once none of their numbers and categories has turned out to be of use.
    pub(crate) fn without_features(&self) -> Result<Self> {
        if self.fields().is_empty() {
            let fault = "the table has no column of numbers or categories to learn from";
            return Err(Error::data(fault));
        }
        Ok(self.with_fields(&Vec::from_iter(1..self.fields().len())))
    }

    /// The field of this name, as ordinary records.
    pub fn field(&self, name: &str) -> Option<Self> {
        Some(self.with_fields(&[self.fields().iter().position(|field| field.name == name)?]))
    }
}
