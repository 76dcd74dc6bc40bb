//! Position weight matrices from the words that a model weighs highest.

mod align;

use mercer_gram::{Event, Monitor};

use crate::{Model, Result, WordWeights};
use align::{Group, Site, Sites};

/// The most sites that are aligned.
const MOST_SITES: usize = 10_000;
/// A support vector gives so many sites on average, or one for so many letters if that is more.
const SITES_EACH: usize = 2;
const LETTERS_EACH: usize = 150;
/// The most letters that are searched, with a table of weights and without one.
const MOST_LETTERS: [usize; 2] = [1 << 24, 1 << 17];

/// The motifs that speak for one class.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Motifs {
    /// From the heaviest down. None is a shifted copy, or the reverse complement, of another.
    pub motifs: Vec<Motif>,
    /// The frequency of each letter of the alphabet in the model's support vectors.
    pub background: Vec<f64>,
    /// Whether a motif also stands for its reverse complement.
    pub both_strands: bool,
}

/// A position weight matrix.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Motif {
    /// The commonest letter at each position: in lower case where it has less than half.
    pub consensus: String,
    /// For each position in turn, the probability of each letter of the alphabet. Each site counts
    /// by its weight.
    pub probabilities: Vec<f64>,
    /// The number of sites that were aligned.
    pub sites: usize,
    /// The sum, over the sites, of how far the word's weight is above that of the best word that is
    /// no site.
    pub weight: f64,
}

impl Model {
    /// The motifs that speak for a class, which is chosen as for [`word_weights`](Self::word_weights).
    ///
    /// The sites are the words with the highest weights in the support vectors that speak for the
    /// class. They are aligned with the letters around them, so a motif can be up to 20 letters
    /// longer than a word. Only groups that are more alike than chance would make them are kept.
    ///
    /// ```no_run
    /// let model = mercer::Model::load("tf.model")?;
    /// for motif in model.motifs(None, &mercer::Silent)?.motifs {
    ///     println!("{} at {} sites", motif.consensus, motif.sites);
    /// }
    /// # Ok::<(), mercer::Error>(())
    /// ```
    pub fn motifs(&self, class: Option<&str>, monitor: &dyn Monitor) -> Result<Motifs> {
        let weights = self.word_weights(class)?;
        let sites = sites(&weights, monitor)?;
        let groups = sites.groups(|| monitor.report(Event::progress("aligning", 1.0)))?;
        let motifs = groups.into_iter().map(|group| motif(group, &weights.vocabulary.letters));
        let Sites { background, both_strands, .. } = sites;
        Ok(Motifs { motifs: motifs.collect(), background, both_strands })
    }
}

/// The highest words that do not overlap, in the heaviest support vectors of the class.
fn sites(weights: &WordWeights<'_>, monitor: &dyn Monitor) -> Result<Sites> {
    let WordWeights { score, vocabulary, .. } = weights;
    let (length, letters) = (vocabulary.length, vocabulary.letters.len());
    // A space is in no alphabet.
    let margin = vec![b' '; Sites::margin(length)];
    let (mut text, mut sequences) = (margin.clone(), 0);
    for sequence in score.heaviest() {
        let room = MOST_LETTERS[usize::from(!weights.is_table())].saturating_sub(text.len());
        if room == 0 {
            break;
        }
        let is_gap = |letter: u8| b"-.".contains(&letter) && vocabulary.code(letter).is_none();
        text.extend(sequence.iter().filter(|&&letter| !is_gap(letter)).take(room).chain(&margin));
        sequences += 1;
    }

    let along = weights.along(&text, monitor)?;
    let words = along.iter().filter(|weight| !weight.is_nan());
    let count = words.clone().count();
    let mean = words.sum::<f64>() / count as f64;
    let is_peak = |&start: &usize| {
        let (own, before, after) =
            (along[start], start.saturating_sub(length - 1), along.len().min(start + length));
        own > mean
            && !along[before..start].iter().any(|&other| other >= own)
            && !along[start..after].iter().any(|&other| other > own)
    };
    let site = |start| Site { start, weight: along[start] - mean };
    let mut sites: Vec<Site> = (0..along.len()).filter(is_peak).map(site).collect();
    sites.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    // Any sequence has some peaks, so a site counts only as far as it stands out from those.
    let most = (SITES_EACH * sequences).max(count / LETTERS_EACH).min(MOST_SITES);
    let floor = sites.get(most).map_or(0.0, |site| site.weight);
    sites.truncate(most);
    sites.iter_mut().for_each(|site| site.weight -= floor);

    let mut counts = vec![1.0; letters];
    let known = score.support.iter().flatten().filter_map(|&letter| vocabulary.code(letter));
    known.for_each(|code| counts[code] += 1.0);
    if vocabulary.both_strands {
        counts = counts.iter().zip(counts.iter().rev()).map(|(own, other)| own + other).collect();
    }
    let total: f64 = counts.iter().sum();
    Ok(Sites {
        text: text.iter().map(|&letter| vocabulary.code(letter).unwrap_or(letters) as u8).collect(),
        sites,
        length,
        both_strands: vocabulary.both_strands,
        background: counts.iter().map(|count| count / total).collect(),
    })
}

fn motif(Group { columns, sites, weight }: Group, letters: &[u8]) -> Motif {
    let commonest = |column: &Vec<f64>| {
        let (&share, &letter) = column.iter().zip(letters).max_by(|a, b| a.0.total_cmp(b.0))?;
        Some(char::from(if share < 0.5 { letter.to_ascii_lowercase() } else { letter }))
    };
    let consensus = columns.iter().filter_map(commonest).collect();
    Motif { consensus, probabilities: columns.concat(), sites, weight }
}
