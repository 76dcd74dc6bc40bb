//! Gives a scorer its model's motifs.

use mercer::gram::ProgressOnly;
use mercer::{Monitor, MotifDatabase, Result};

use super::scorer::{Source, VariantScorer};
use super::sites::Sites;

/// So many random windows, each with so many substitutions, show what a slight change is.
const WINDOWS: usize = 50;
const EACH: usize = 10;
/// It is one that this share of them do not pass.
const SLIGHT: f64 = 0.9;

impl VariantScorer<'_> {
    /// Whether [`with_motifs`](Self::with_motifs) has any to look for: that takes the support vectors
    /// of a kernel on words.
    pub fn can_find_motifs(&self) -> bool {
        matches!(&self.source, Source::Model(own) if own.model().has_motifs())
    }

    /// Whether that takes only a moment, as it does with a table of all words.
    pub fn finds_motifs_quickly(&self) -> bool {
        self.can_find_motifs() && matches!(&self.source, Source::Model(own) if own.has_tables())
    }

    /// Finds each class's [motifs](mercer::Model::motifs), and names them by a database, so that an
    /// effect tells its [`motif`](crate::Effect::motif).
    ///
    /// A variant breaks a motif if REF has a site over it that loses 2 bits with ALT, and if the
    /// score falls by more than nine in ten substitutions in random sequence move it. It makes one
    /// the other way round.
    pub fn with_motifs(
        mut self,
        database: Option<&MotifDatabase>,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let (Source::Model(scorer), true) = (&self.source, self.can_find_motifs()) else {
            monitor.warn(
                "no motifs are named, as they are found in the support vectors of a kernel on words",
            )?;
            return Ok(self);
        };
        let changes =
            self.changes(&self.in_random_windows(self.width(), WINDOWS, EACH), monitor)?;
        let sites = |(at, &class): (usize, &Option<&str>)| {
            let mut found = scorer.model().motifs(class, &ProgressOnly(monitor))?;
            database.map(|database| found.name(database)).transpose()?;
            let own = changes.iter().skip(at).step_by(self.classes().len());
            let mut sizes: Vec<f64> = own.map(|change| change.abs()).collect();
            sizes.sort_by(f64::total_cmp);
            Ok(Sites::new(&found, sizes[(SLIGHT * sizes.len() as f64) as usize]))
        };
        self.motifs = self.classes().iter().enumerate().map(sites).collect::<Result<_>>()?;
        Ok(self)
    }
}
