//! The support vectors in a model file, with all that makes more of their kind from new records.

use std::sync::Arc;

use mercer_text::{Language, Pipeline, Recipe, Vectorizer};
use serde::{Deserialize, Serialize};
use sprs::CsMat;

use super::arrays::{ByteStrings, Floats, Integers, SparseRows, misfit, require, saturate};
use super::terms::StoredTerms;
use super::vectors::{self, Scaled};
use super::weights::StoredWeights;
use crate::encode::{Coding, Letters, Network, Nodes, Strings, Terms};
use crate::kernel::{
    Field, Fields, Fitted, FittedKernel, KernelSpec, MatrixColumns, Summed, no_scale,
};
use crate::{Kind, Result};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Support {
    Sequences {
        alphabet: String,
        usual_lengths: (usize, usize),
        sequences: ByteStrings,
    },
    Vectors(SparseRows),
    Scaled(Box<Scaled>),
    Terms {
        text: StoredText,
        vocabulary: Vocabulary,
        rows: SparseRows,
    },
    Weights {
        text: StoredText,
        vocabulary: Vocabulary,
        weights: StoredWeights,
    },
    Strings {
        text: StoredText,
        strings: ByteStrings,
    },
    Nodes {
        names: ByteStrings,
        edges: SparseRows,
        nodes: Integers,
    },
    Precomputed {
        width: usize,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        or_more: bool,
        columns: Integers,
    },
    Fields(Vec<StoredField>),
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredField {
    name: String,
    share: f64,
    kernel: StoredTerms,
    support: Support,
    /// A mean and a standard deviation for each output in turn.
    usual: Floats,
}

/// Every setting, so that a default may change without changing what an old model predicts.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredText {
    /// From version 2, unless it is the plain one.
    #[serde(skip_serializing_if = "Option::is_none")]
    recipe: Option<String>,
    language: String,
    stem: bool,
    drop_stop_words: bool,
    stop_list: ByteStrings,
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
    terms: ByteStrings,
    spellings: ByteStrings,
    idf: Floats,
    unknown_share: f64,
}

impl Support {
    pub fn new(kernel: &FittedKernel) -> Self {
        match kernel {
            FittedKernel::Sequences(Fitted { encoder, samples, .. }) => Self::Sequences {
                alphabet: encoder.alphabet.to_string(),
                usual_lengths: encoder.lengths.clone().into_inner(),
                sequences: ByteStrings::new(samples.iter()),
            },
            FittedKernel::Vectors(Fitted { encoder, samples, .. }) => match encoder.is_plain() {
                true => Self::Vectors(vectors::plain_rows(encoder, samples)),
                false => Self::Scaled(Box::new(Scaled::new(encoder, samples))),
            },
            FittedKernel::Terms(Fitted { encoder, samples, .. }) => Self::Terms {
                text: StoredText::new(encoder.0.vectorizer()),
                vocabulary: Vocabulary::new(&encoder.0),
                rows: SparseRows::new(samples.outer_iterator().map(|row| {
                    let (columns, values) = row.into_raw_storage();
                    columns.iter().map(|&column| column as u64).zip(values.iter().copied())
                })),
            },
            FittedKernel::Summed(Summed { fitted, weights, .. }) => Self::Weights {
                text: StoredText::new(fitted.encoder.0.vectorizer()),
                vocabulary: Vocabulary::new(&fitted.encoder.0),
                weights: StoredWeights::new(weights),
            },
            FittedKernel::Strings(Fitted { encoder, samples, .. }) => Self::Strings {
                text: StoredText::new(&encoder.vectorizer),
                strings: ByteStrings::of_texts(encoder.spell(samples).iter()),
            },
            FittedKernel::Nodes(Fitted { encoder, samples, .. }) => {
                let network = &encoder.0;
                let mut edges = vec![Vec::new(); network.names().len()];
                for (low, high, weight) in network.graph().edges() {
                    edges[low].push((high as u64, weight));
                }
                Self::Nodes {
                    names: ByteStrings::of_texts(network.names()),
                    edges: SparseRows::new(edges.into_iter().map(Vec::into_iter)),
                    nodes: Integers::new(samples),
                }
            }
            &FittedKernel::Precomputed(MatrixColumns { width, or_more, ref columns, .. }) => {
                Self::Precomputed { width, or_more, columns: Integers::new(columns) }
            }
            FittedKernel::Fields(fields) => {
                Self::Fields(fields.all.iter().map(StoredField::new).collect())
            }
        }
    }

    /// Whether a reader of version 1 would misread new records.
    pub fn needs_version_2(&self) -> bool {
        match self {
            Self::Terms { text, .. } | Self::Strings { text, .. } => {
                text.telling_elisions || text.recipe.is_some()
            }
            Self::Weights { .. } | Self::Fields(_) => true,
            Self::Scaled(scaled) => scaled.has_notation(),
            _ => false,
        }
    }

    /// The model has `size` support vectors, and so many `outputs`.
    pub fn into_kernel(
        self,
        terms: StoredTerms,
        size: usize,
        outputs: usize,
    ) -> Result<FittedKernel> {
        let kernel = match self {
            Self::Fields(all) => {
                require(!all.is_empty(), "fields")?;
                let fields = all.into_iter().map(|field| field.into_field(size, outputs));
                FittedKernel::Fields(Fields::new(fields.collect::<Result<_>>()?))
            }
            _ => terms.into_kernel(|spec| self.fit(spec, size, outputs))?,
        };
        require(kernel.size() == size, "support vectors").map(|()| kernel)
    }

    fn fit(self, spec: KernelSpec, size: usize, outputs: usize) -> Result<FittedKernel> {
        match self {
            Self::Fields(_) => Err(misfit("fields")),
            Self::Sequences { alphabet, usual_lengths: (low, high), sequences } => {
                let encoder = Letters { alphabet: alphabet.parse()?, lengths: low..=high };
                let samples = Arc::new(sequences.values()?.collect());
                FittedKernel::on_sequences(&spec, (encoder.into(), samples))
            }
            Self::Vectors(rows) => {
                let encoded = Coding::of_plain_rows(vectors::checked(&rows)?)?;
                FittedKernel::on_vectors(&spec, encoded, &no_scale)
            }
            Self::Scaled(scaled) => {
                FittedKernel::on_vectors(&spec, scaled.into_encoded()?, &no_scale)
            }
            Self::Terms { text, vocabulary, rows } => {
                let pipeline = vocabulary.into_pipeline(text)?;
                let samples = rows.matrix(pipeline.terms().len())?;
                FittedKernel::on_terms(&spec, (Terms(pipeline).into(), samples.into()), &no_scale)
            }
            Self::Weights { text, vocabulary, weights } => {
                require(spec.is_linear(), "weights")?;
                let pipeline = vocabulary.into_pipeline(text)?;
                let terms = pipeline.terms().len();
                let encoded = (Terms(pipeline).into(), CsMat::zero((0, terms)).into());
                let fitted = Fitted::on_terms(&spec, encoded, &no_scale)?.into();
                let weights = weights.into_weights(terms, outputs)?.into();
                Ok(FittedKernel::Summed(Summed { fitted, weights, size }))
            }
            Self::Strings { text, strings } => {
                let (vectorizer, texts) = (text.into_vectorizer()?, strings.texts()?);
                let encoded = Strings::of_normalized(vectorizer, spec.view()?, texts.iter());
                FittedKernel::on_strings(&spec, encoded, &Vec::from_iter(0..texts.len()))
            }
            Self::Nodes { names, edges, nodes } => {
                let (names, rows) = (owned(&names)?, edges.values()?);
                let samples = nodes.below(names.len())?;
                let edges = (0..rows.len()).flat_map(|low| {
                    rows.row(low).map(move |(high, weight)| (low, saturate(high), weight))
                });
                let encoder = Nodes(Network::from_parts(names, edges)?.into());
                FittedKernel::on_nodes(&spec, (encoder.into(), samples.into()))
            }
            Self::Precomputed { width, or_more, columns } => {
                require(spec.kinds() == [Kind::KernelValues], "columns")?;
                let columns = columns.below(width)?;
                Ok(FittedKernel::Precomputed(MatrixColumns { spec, width, or_more, columns }))
            }
        }
    }
}

impl StoredField {
    fn new(Field { name, share, kernel, usual }: &Field<FittedKernel>) -> Self {
        Self {
            name: name.clone(),
            share: *share,
            kernel: StoredTerms::new(kernel),
            support: Support::new(kernel),
            usual: Floats::new(usual.as_flattened()),
        }
    }

    fn into_field(self, size: usize, outputs: usize) -> Result<Field<FittedKernel>> {
        let (kernel, usual) =
            (self.support.into_kernel(self.kernel, size, outputs)?, self.usual.values()?);
        let is_column = matches!(kernel.kind(), Kind::Vectors | Kind::Documents | Kind::Sequences);
        require(is_column && usual.len() == 2 * outputs, "fields")?;
        Ok(Field { name: self.name, share: self.share, kernel, usual: usual.as_chunks().0.into() })
    }
}

impl Vocabulary {
    fn new(pipeline: &Pipeline) -> Self {
        Self {
            terms: strings(pipeline.terms()),
            spellings: strings(pipeline.spellings()),
            idf: Floats::new(pipeline.weights()),
            unknown_share: pipeline.expected_unknown_share(),
        }
    }

    fn into_pipeline(self, text: StoredText) -> Result<Pipeline> {
        let (vectorizer, share) = (text.into_vectorizer()?, self.unknown_share);
        let (stop_list, weights) = (vectorizer.get_stop_list(), self.idf.values()?);
        let (terms, spellings) = (owned(&self.terms)?, owned(&self.spellings)?);
        Ok(Pipeline::from_parts(vectorizer, stop_list, terms, spellings, weights, share)?)
    }
}

impl StoredText {
    fn new(vectorizer: &Vectorizer) -> Self {
        Self {
            recipe: Some(vectorizer.get_recipe())
                .filter(|&own| own != Recipe::Plain)
                .map(|own| own.to_string()),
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
            .recipe(self.recipe.map_or(Ok(Recipe::Plain), |name| name.parse())?)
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

fn strings(texts: &[String]) -> ByteStrings {
    ByteStrings::of_texts(texts.iter().map(String::as_str))
}

fn owned(strings: &ByteStrings) -> Result<Vec<String>> {
    Ok(strings.texts()?.iter().map(String::from).collect())
}
