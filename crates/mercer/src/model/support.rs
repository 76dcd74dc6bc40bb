//! The support vectors in a model file, with all that makes more of their kind from new records.

use std::sync::Arc;

use mercer_kernels::string::{Alphabet, Sequences};
use mercer_text::{Language, Pipeline, Vectorizer};
use serde::{Deserialize, Serialize};
use sprs::CsMat;

use super::arrays::{Floats, Integers, SparseRows, Strings, require, saturate};
use super::vectors::{self, Scaled};
use crate::kernel::Built;
use crate::space::{self, Basis, Letters, Nodes, Precomputed, Space, Terms};
use crate::{Error, KernelSpec, Kind, Network, Result};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Support {
    Sequences {
        alphabet: String,
        usual_lengths: (usize, usize),
        sequences: Strings,
    },
    Vectors(SparseRows),
    Scaled(Box<Scaled>),
    Terms {
        text: StoredText,
        vocabulary: Vocabulary,
        rows: SparseRows,
    },
    Strings {
        text: StoredText,
        strings: Strings,
    },
    Nodes {
        names: Strings,
        edges: SparseRows,
        nodes: Integers,
    },
    Precomputed {
        width: usize,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        or_more: bool,
        columns: Integers,
    },
}

/// Every setting, so that a default may change without changing what an old model predicts.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredText {
    language: String,
    stem: bool,
    drop_stop_words: bool,
    stop_list: Strings,
    /// From version 2.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    telling_elisions: bool,
    numbers: String,
    word_ngrams: String,
    char_ngrams: String,
    min_df: usize,
    top_terms: Option<usize>,
    tf: String,
    idf: bool,
    unit_length: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Vocabulary {
    terms: Strings,
    spellings: Strings,
    idf: Floats,
    unknown_share: f64,
}

impl Support {
    pub fn new(basis: &Basis) -> Self {
        match basis {
            Basis::Sequences(Space { encoder, samples, .. }) => Self::Sequences {
                alphabet: encoder.alphabet.to_string(),
                usual_lengths: encoder.lengths.clone().into_inner(),
                sequences: Strings::new(samples.iter()),
            },
            Basis::Vectors(Space { encoder, samples, .. }) => match encoder.is_plain() {
                true => Self::Vectors(vectors::plain_rows(encoder, samples)),
                false => Self::Scaled(Box::new(Scaled::new(encoder, samples))),
            },
            Basis::Terms(Space { encoder: Terms(pipeline), samples, .. }) => Self::Terms {
                text: StoredText::new(pipeline.vectorizer()),
                vocabulary: Vocabulary {
                    terms: strings(pipeline.terms()),
                    spellings: strings(pipeline.spellings()),
                    idf: Floats::new(pipeline.idf()),
                    unknown_share: pipeline.expected_unknown_share(),
                },
                rows: SparseRows::new(samples.outer_iterator().map(|row| {
                    let (columns, values) = row.into_raw_storage();
                    columns.iter().map(|&column| column as u64).zip(values.iter().copied())
                })),
            },
            Basis::Strings(Space { encoder, samples, .. }) => Self::Strings {
                text: StoredText::new(&encoder.vectorizer),
                strings: Strings::of_texts(encoder.spell(samples).iter()),
            },
            Basis::Nodes(Space { encoder: Nodes(network), samples, .. }) => {
                let mut edges = vec![Vec::new(); network.names().len()];
                for (low, high, weight) in network.graph().edges() {
                    edges[low].push((high as u64, weight));
                }
                Self::Nodes {
                    names: Strings::of_texts(network.names()),
                    edges: SparseRows::new(edges.into_iter().map(Vec::into_iter)),
                    nodes: Integers::new(samples),
                }
            }
            &Basis::Precomputed(Precomputed { width, or_more, ref columns, .. }) => {
                Self::Precomputed { width, or_more, columns: Integers::new(columns) }
            }
        }
    }

    /// Whether a reader of version 1 would misread new records.
    pub fn needs_version_2(&self) -> bool {
        match self {
            Self::Terms { text, .. } | Self::Strings { text, .. } => text.telling_elisions,
            Self::Scaled(scaled) => scaled.has_notation(),
            _ => false,
        }
    }

    pub fn into_basis(self, spec: KernelSpec) -> Result<Basis> {
        let no_gamma = |_| Err(Error::data("gamma is missing"));
        let vector_kernel = || Built::vectors(&spec, &no_gamma);
        let point_kernel = || Built::points(&spec, &no_gamma);
        Ok(match self {
            Self::Sequences { alphabet, usual_lengths: (low, high), sequences } => {
                let alphabet: Alphabet = alphabet.parse()?;
                let samples: Sequences = sequences.values()?.collect();
                let built = Built::sequences(&spec, &alphabet)?;
                let encoder = Letters { alphabet, lengths: low..=high };
                Basis::Sequences(Space { encoder, built, samples })
            }
            Self::Vectors(rows) => {
                Basis::Vectors(Space::plain(vectors::checked(&rows)?, point_kernel()?)?)
            }
            Self::Scaled(scaled) => Basis::Vectors(scaled.into_space(point_kernel()?)?),
            Self::Terms { text, vocabulary, rows } => {
                let vectorizer = text.into_vectorizer()?;
                let (stop_list, idf) = (vectorizer.get_stop_list(), vocabulary.idf.values()?);
                let (terms, spellings) = (owned(&vocabulary.terms)?, owned(&vocabulary.spellings)?);
                let samples: CsMat<f64> = rows.matrix(terms.len())?;
                let share = vocabulary.unknown_share;
                let pipeline =
                    Pipeline::from_parts(vectorizer, stop_list, terms, spellings, idf, share)?;
                Basis::Terms(Space { encoder: Terms(pipeline), built: vector_kernel()?, samples })
            }
            Self::Strings { text, strings } => {
                let (vectorizer, texts) = (text.into_vectorizer()?, strings.texts()?);
                Basis::Strings(space::Strings::of_normalized(vectorizer, &spec, texts.iter())?)
            }
            Self::Nodes { names, edges, nodes } => {
                let (names, rows) = (owned(&names)?, edges.values()?);
                let samples = nodes.below(names.len())?;
                let edges = (0..rows.len()).flat_map(|low| {
                    rows.row(low).map(move |(high, weight)| (low, saturate(high), weight))
                });
                let network = Network::from_parts(names, edges)?;
                let built = Built::nodes(&spec, network.graph())?;
                Basis::Nodes(Space { encoder: Nodes(Arc::new(network)), built, samples })
            }
            Self::Precomputed { width, or_more, columns } => {
                require(spec.takes(Kind::KernelValues), "columns")?;
                Basis::Precomputed(Precomputed {
                    spec,
                    width,
                    or_more,
                    columns: columns.below(width)?,
                })
            }
        })
    }
}

impl StoredText {
    fn new(vectorizer: &Vectorizer) -> Self {
        Self {
            language: vectorizer.get_language().to_string(),
            stem: vectorizer.get_stem(),
            drop_stop_words: vectorizer.get_drop_stop_words(),
            stop_list: strings(&vectorizer.get_stop_list()),
            telling_elisions: vectorizer.get_telling_elisions()
                && vectorizer.get_language() == Language::French,
            numbers: vectorizer.get_numbers().to_string(),
            word_ngrams: vectorizer.get_word_ngrams().to_string(),
            char_ngrams: vectorizer.get_char_ngrams().to_string(),
            min_df: vectorizer.get_min_df(),
            top_terms: vectorizer.get_top_terms(),
            tf: vectorizer.get_term_frequency().to_string(),
            idf: vectorizer.get_idf(),
            unit_length: vectorizer.get_unit_length(),
        }
    }

    fn into_vectorizer(self) -> Result<Vectorizer> {
        Ok(Vectorizer::new()
            .language(self.language.parse()?)
            .stem(self.stem)
            .drop_stop_words(self.drop_stop_words)
            .stop_list(owned(&self.stop_list)?)
            .telling_elisions(self.telling_elisions)
            .numbers(self.numbers.parse()?)
            .word_ngrams(self.word_ngrams.parse()?)
            .char_ngrams(self.char_ngrams.parse()?)
            .min_df(self.min_df)
            .top_terms(self.top_terms)
            .term_frequency(self.tf.parse()?)
            .idf(self.idf)
            .unit_length(self.unit_length))
    }
}

fn strings(texts: &[String]) -> Strings {
    Strings::of_texts(texts.iter().map(String::as_str))
}

fn owned(strings: &Strings) -> Result<Vec<String>> {
    Ok(strings.texts()?.iter().map(String::from).collect())
}
