//! Files that only say where their sequences are.

use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::Arc;

use mercer_gram::Monitor;
use mercer_io::{Encoding, Input, bed, sequence};

use super::Source;
use crate::{Error, Kind, Result};

/// Makes the sequences of a [`Source`]'s files, as `mercer-genome` does from BED files and a genome.
#[doc(hidden)]
pub trait Resolver: Debug + Send + Sync {
    /// The files that it reads besides the source's own.
    fn paths(&self) -> &[PathBuf];

    /// The records of each of the source's files in turn.
    fn resolve(
        &self,
        encoding: Encoding,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Vec<sequence::Record>>>;
}

impl Source {
    /// Takes the records of its files from `resolver`, each time that they are read. Their classes,
    /// groups and weights are found as those of FASTA records are.
    #[doc(hidden)]
    pub fn resolver(self, resolver: impl Resolver + 'static) -> Self {
        Self { resolver: Some(Arc::new(resolver)), ..self }
    }

    pub(super) fn resolver_paths(&self) -> &[PathBuf] {
        self.resolver.as_deref().map_or(&[], Resolver::paths)
    }

    pub(super) fn resolve(&self, monitor: &dyn Monitor) -> Result<Vec<Vec<sequence::Record>>> {
        match (&self.resolver, self.kind) {
            (None, _) => Ok(Vec::new()),
            _ if self.format.is_some() => {
                Err(Error::usage("--format does not apply with --genome"))
            }
            (Some(resolver), None | Some(Kind::Sequences)) => {
                resolver.resolve(self.encoding, monitor)
            }
            (_, Some(kind)) => Err(Error::usage(format!("--genome does not apply to {kind}"))),
        }
    }

    /// Else the coordinates would be read as a table.
    pub(super) fn refuse_regions(&self, input: &Input) -> Result<()> {
        let is_told = self.format.is_some() || self.asked.options().next().is_some();
        if is_told || !matches!(self.kind, None | Some(Kind::Sequences)) || !bed::is_plain(input) {
            return Ok(());
        }
        let otherwise =
            if self.kind.is_none() { " (or, if it is a table, --format table)" } else { "" };
        Err(Error::usage(format!(
            "{} holds regions of a genome, not their sequences; give --genome FASTA{otherwise}",
            input.name()
        )))
    }
}
