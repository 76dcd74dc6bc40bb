//! Why a model scores as it does: weights, importances, motifs and a diagnosis.

mod class_score;
mod class_scorer;
mod diagnosis;
mod homologues;
mod letters;
mod motifs;
mod mutator;
mod positions;
mod shares;
mod term_scorer;
mod terms;
mod vocabulary;
mod weigher;
mod word_terms;
mod word_weights;

use mercer_gram::setting::KERNEL;
use mercer_select::Diagnosis;

use self::diagnosis::diagnose;
use self::motifs::{count_motifs, find_motifs, find_sites, has_motifs};
use self::positions::{position_weights, top_positions};
use self::word_terms::{remark, word_length};
use self::word_weights::top_words;
use crate::{Dataset, Error, Model, Monitor, Result, Review};

pub use class_scorer::ClassScorer;
pub use diagnosis::Suspect;
pub use homologues::Homologue;
pub use letters::{Importances, LetterExplainer, Mode};
pub(crate) use motifs::chance;
pub use motifs::{Among, Enrichment, Hit, Match, Motif, MotifDatabase, MotifScanner, Motifs, Site};
pub use terms::{Explainer, Explanation, TermWeight};
pub use word_weights::WordWeights;

impl Model {
    /// Prepares to explain a model whose kernel compares vectors or the terms of documents, or that
    /// has several kinds of column.
    pub fn explainer(&self) -> Result<Explainer<'_>> {
        Explainer::new(self)
    }

    /// Prepares to explain a model of sequences. If it has only one score, that is explained: of
    /// two classes, the positive one's. Else each record is explained for each label that it gets.
    pub fn letter_explainer(&self, mode: Mode) -> Result<LetterExplainer<'_>> {
        LetterExplainer::new(self, mode)
    }

    /// Whether a term of its kernel aligns sequences, so that [`Importances`] have homologues.
    pub fn has_homologues(&self) -> bool {
        let aligns = |own| self.kernel().kernels().any(|kernel| kernel.aligner(own).is_some());
        self.alphabet().is_some_and(aligns)
    }

    /// The length of the words that [`top_words`](Self::top_words) scores. `None` unless the kernel
    /// has a term that compares the words of sequences wherever they lie.
    pub fn word_length(&self) -> Option<usize> {
        word_length(self).ok()
    }

    /// What to tell of the weights of words, if the kernel has other terms, which they leave out.
    pub fn remark_on_words(&self) -> Option<String> {
        remark(self)
    }

    /// The weights of words for a class's score. With no class, a model that has only one score
    /// gives that: of two classes, the positive one's. The kernel must have a
    /// [`word_length`](Self::word_length), and not be [positional](Self::is_positional).
    pub fn word_weights(&self, class: Option<&str>) -> Result<WordWeights<'_>> {
        if self.is_positional() {
            return Err(Error::usage(format!(
                "the model compares position by position, so a word has no one weight for \
                 deltaSVM's table; score variants with the model itself, or train with {}",
                KERNEL.to(self.kernel_without_positions()?)
            )));
        }
        WordWeights::new(self, class)
    }

    /// The kernel that a message can advise in place of this model's positional one.
    #[doc(hidden)]
    pub fn kernel_without_positions(&self) -> Result<&'static str> {
        let letters = &self.on_sequences()?.encoder;
        Ok(mercer_kernels::string::without_positions(&letters.alphabet, *letters.lengths.end()))
    }

    /// What counts where, in a [positional](Self::is_positional) model: for each position in turn, a
    /// weight for each letter of the alphabet. The class is chosen as for
    /// [`word_weights`](Self::word_weights).
    ///
    /// A weight is the letter's [hypothetical](Mode::Hypothetical) importance in the positional terms,
    /// less that of the mean letter there, on average over the support vectors.
    ///
    /// ```
    /// use mercer::{Dataset, Silent, Trainer};
    ///
    /// let sequences = ["AAGTC", "CCGTA", "GTAAC", "GTCCA"];
    /// let data = Dataset::from_sequences(sequences).with_labels(["site", "site", "none", "none"])?;
    /// let model = Trainer::new().kernel("degree:d=2".parse()?).fit(&data, &Silent)?;
    /// let weights = model.position_weights(Some("site"), &Silent)?;
    /// let g = |position: usize| weights[4 * position + 2];
    /// assert!(g(0) < 0.0 && g(2) > 0.0);
    /// # Ok::<(), mercer::Error>(())
    /// ```
    pub fn position_weights(&self, class: Option<&str>, monitor: &dyn Monitor) -> Result<Vec<f64>> {
        position_weights(self, class, monitor)
    }

    /// The `top` of a class's [`position_weights`](Self::position_weights), from the highest down.
    /// Each is named by its letter and its position, which counts from 1: `G@31`.
    pub fn top_positions(
        &self,
        class: &str,
        top: usize,
        monitor: &dyn Monitor,
    ) -> Result<Vec<TermWeight<'_>>> {
        top_positions(self, class, top, monitor)
    }

    /// The `top` words that speak most for a class, from the highest weight down. A word's weight
    /// is the class's score for that word alone, less the bias; see [`WordWeights`] for a sum.
    ///
    /// All words are tried if the kernel has a quick table of them. Else they are those of the
    /// class's heaviest support vectors, up to 262,144 letters. If the kernel reads both strands,
    /// a word also stands for its reverse complement.
    ///
    /// ```
    /// use mercer::{Dataset, Silent, Trainer};
    ///
    /// let sequences = ["MWWWA", "KWWWL", "MPPPA", "KPPPL"];
    /// let data = Dataset::from_sequences(sequences).with_labels(["w", "w", "p", "p"])?;
    /// let model = Trainer::new().kernel("spectrum:k=3".parse()?).fit(&data, &Silent)?;
    /// assert_eq!(model.top_words("w", 1)?[0].term, "WWW");
    /// # Ok::<(), mercer::Error>(())
    /// ```
    pub fn top_words(&self, class: &str, top: usize) -> Result<Vec<TermWeight<'_>>> {
        top_words(self, class, top)
    }

    /// Whether its kernel has a term in which [`motifs`](Self::motifs) can be sought.
    pub fn has_motifs(&self) -> bool {
        has_motifs(self)
    }

    /// The motifs that speak for a class, which is chosen as for [`word_weights`](Self::word_weights).
    ///
    /// The sites are the words with the highest weights in the support vectors that speak for the
    /// class. They are aligned with the letters around them, so a motif can be up to 20 letters
    /// longer than a word. Only those with a significant [`e_value`](Motif::e_value) are kept.
    ///
    /// ```no_run
    /// let model = mercer::Model::load("tf.model")?;
    /// for motif in model.motifs(None, &mercer::Silent)?.motifs {
    ///     println!("{} at {} sites", motif.consensus, motif.sites);
    /// }
    /// # Ok::<(), mercer::Error>(())
    /// ```
    pub fn motifs(&self, class: Option<&str>, monitor: &dyn Monitor) -> Result<Motifs> {
        find_motifs(self, class, monitor)
    }

    /// Gives this model's motifs their [`enrichment`](Motif::enrichment) among the records of a
    /// [`review`](Self::review). If the class has all of those or none, they keep the one they have.
    ///
    /// Motifs that only these records show to be significant are added at the end, without names.
    pub fn count_motifs(
        &self,
        motifs: &mut Motifs,
        review: &Review<'_>,
        monitor: &dyn Monitor,
    ) -> Result<()> {
        count_motifs(self, motifs, review, monitor)
    }

    /// The occurrences of this model's motifs, of one class or several, by record and by position.
    ///
    /// ```no_run
    /// use mercer::{Dataset, Model, Silent};
    ///
    /// let model = Model::load("tf.model")?;
    /// let motifs = [model.motifs(None, &Silent)?];
    /// let data = Dataset::from_sequences(["CCGTTGCATACTTTTGGGCGCAT"]);
    /// for site in model.sites(&motifs, &data, &Silent)? {
    ///     println!("{} at {:?} adds {}", site.motif.id, site.letters, site.importance);
    /// }
    /// # Ok::<(), mercer::Error>(())
    /// ```
    pub fn sites<'a>(
        &self,
        motifs: &'a [Motifs],
        data: &Dataset,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Site<'a>>> {
        find_sites(self, motifs, data, monitor)
    }

    /// The margin, the support vectors that are free and at the bound, the training records by
    /// their slack, and the reasons to doubt the fit. It needs no data, but the model must know its
    /// [training](Self::training).
    ///
    /// ```
    /// use mercer::{Dataset, Silent, Trainer};
    ///
    /// let texts = ["wheat", "wheat", "wheat", "crude", "crude", "crude", "wheat"];
    /// let labels = ["grain", "grain", "grain", "oil", "oil", "oil", "oil"];
    /// let data = Dataset::from_documents(texts).with_labels(labels)?;
    /// let model = Trainer::new().c(10.0).fit(&data, &Silent)?;
    /// let diagnosis = model.diagnose()?;
    /// assert_eq!(diagnosis.records.misclassified, 1);
    /// let first = model.suspects(&diagnosis).next().unwrap();
    /// assert_eq!((first.id, first.looks_like), ("7", Some("grain")));
    /// # Ok::<(), mercer::Error>(())
    /// ```
    pub fn diagnose(&self) -> Result<Diagnosis> {
        diagnose(self)
    }

    /// The suspects of this model's [`diagnose`](Self::diagnose) by name, the likeliest first.
    pub fn suspects<'a>(&'a self, diagnosis: &'a Diagnosis) -> impl Iterator<Item = Suspect<'a>> {
        let given = self.given_labels();
        diagnosis.suspects.iter().filter_map(move |found| {
            let (own, id) = (given.get(found.index)?, &self.ids[found.index]);
            Some(Suspect::new(id, own, found, &self.classes, self.is_multi_label()))
        })
    }
}
