//! The flags that say how records are compared.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{ArgAction, Args, ValueEnum};
use mercer::io::{Encoding, Input};
use mercer::text::{Language, Ngrams, Numbers, Recipe, TermFrequency};
use mercer::{Alphabet, KernelSpec, Kind, Network, Result, Scaling, Source, TextOptions, Trainer};

use super::help::KERNEL_HELP;

#[derive(Args)]
#[command(next_help_heading = "Kernel")]
pub struct Kernel {
    /// How records are compared, such as spectrum:k=8; --help lists the kernels [default: auto,
    /// which suits the records]
    #[arg(long, value_name = "SPEC", long_help = KERNEL_HELP, action = ArgAction::Set, num_args = 1)]
    pub kernel: Vec<KernelSpec>,
    /// How features are scaled: standard (to mean 0 and deviation 1), minmax (to 0 … 1), max (by
    /// the largest magnitude) or none [default: standard for tables, max for images, none for LIBSVM
    /// files whose values are within 10,000]
    #[arg(long, value_name = "HOW")]
    pub scale: Option<Scaling>,
    /// dna, rna, protein, or the letters themselves [default: from the content]
    #[arg(long, value_name = "NAME")]
    pub alphabet: Option<Alphabet>,
    /// The records are nodes of this network: two names on each line, and perhaps a weight
    #[arg(long, value_name = "EDGES")]
    pub graph: Option<PathBuf>,
    #[command(flatten)]
    pub text: Text,
}

#[derive(Args)]
#[command(next_help_heading = "Documents")]
pub struct Text {
    /// Which terms a document has: rich (words, pairs of words and runs of characters, weighed by
    /// what they tell of the class) or plain (words, by tf-idf) [default: rich to train with the
    /// linear kernel, unless --ngrams, --char-ngrams, --top-terms, --tf or --no-idf is given]
    #[arg(long, value_name = "NAME")]
    pub recipe: Option<Recipe>,
    /// Reduce words to their stems and drop stop words, for this language: english, de, ...
    /// [default: none, which suits any language]
    #[arg(long, value_name = "NAME")]
    pub language: Option<Language>,
    /// With --language, take words as they are, not by their stems
    #[arg(long)]
    pub no_stemming: bool,
    /// With --language, what becomes of words such as `the` and `of`; negations and question words
    /// always stay [default: drop]
    #[arg(long, value_name = "WHAT")]
    pub stop_words: Option<StopWords>,
    /// What becomes of numbers: keep, shape (1987 is ####) or drop [default: shape]
    #[arg(long, value_name = "WHAT")]
    pub numbers: Option<Numbers>,
    /// How many words make a term: 1-2 for words and pairs of words, or none [default: 1; with
    /// --recipe rich, 1-2]
    #[arg(long, value_name = "N-M")]
    pub ngrams: Option<Ngrams>,
    /// Also count runs of so many characters, or none [default: none; with --recipe rich, 4]
    #[arg(long, value_name = "N-M")]
    pub char_ngrams: Option<Ngrams>,
    /// Keep only the terms that are in at least N training documents [default: 1]
    #[arg(long, value_name = "N")]
    pub min_df: Option<NonZeroUsize>,
    /// Keep only the N terms that tell most about the class (information gain) [default: all]
    #[arg(long, value_name = "N")]
    pub top_terms: Option<NonZeroUsize>,
    /// The weight of a term that occurs n times: binary (1), raw (n) or log (1 + ln n) [default: log]
    #[arg(long, value_name = "NAME")]
    pub tf: Option<TermFrequency>,
    /// Do not weigh rare terms more, by ln(documents / documents with the term)
    #[arg(long)]
    pub no_idf: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum StopWords {
    Keep,
    Drop,
}

impl Kernel {
    /// Tells the source what these flags say of its records.
    pub fn apply(&self, mut source: Source) -> Source {
        if self.graph.is_some() {
            source = source.kind(Kind::Nodes);
        }
        source = self.kernel.iter().fold(source, |source, spec| source.for_kinds(&spec.kinds()));
        self.alphabet.iter().cloned().fold(source, Source::alphabet)
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.kernel.iter().flat_map(|spec| spec.files()).chain(self.graph.as_deref())
    }

    pub fn trainer(&self, encoding: Option<Encoding>) -> Result<Trainer> {
        let mut trainer = Trainer::new().text(self.text.options());
        trainer = self.kernel.first().cloned().into_iter().fold(trainer, Trainer::kernel);
        trainer = self.alphabet.iter().cloned().fold(trainer, Trainer::alphabet);
        trainer = self.scale.into_iter().fold(trainer, Trainer::scale);
        if let Some(path) = &self.graph {
            let input = Input::open(path)?.with_encoding(encoding.unwrap_or_default());
            trainer = trainer.network(Network::read(input)?);
        }
        Ok(trainer)
    }
}

impl Text {
    fn options(&self) -> TextOptions {
        let mut options = TextOptions::default();
        options.recipe = self.recipe;
        options.language = self.language;
        options.stem = self.no_stemming.then_some(false);
        options.drop_stop_words = self.stop_words.map(|what| what == StopWords::Drop);
        options.numbers = self.numbers;
        options.word_ngrams = self.ngrams;
        options.char_ngrams = self.char_ngrams;
        options.min_df = self.min_df.map(NonZeroUsize::get);
        options.top_terms = self.top_terms.map(NonZeroUsize::get);
        options.term_frequency = self.tf;
        options.idf = self.no_idf.then_some(false);
        options
    }
}
