//! Importances: what a shared word of `k` letters adds goes to each of them in equal parts, `βₖ/k`.

use mercer_gram::Result;

use super::DegreeKernel;
use super::definition::{Degree, displaced};
use crate::parallel::tasks;
use crate::string::Sequences;
use crate::string::importance::{Explainable, Importance, Sharing, Tables};
use crate::string::method::Method;
use crate::string::words::{UNKNOWN, strands};

/// The most bytes of tries.
const BUDGET: f64 = (512 << 20) as f64;

impl Explainable for DegreeKernel {
    fn importance(&self, support: &Sequences, coefficients: &[f64]) -> Result<Importance> {
        let codes = self.options.encode_all(support);
        self.options.check_lengths(&codes, None)?;
        let (length, scales) = (codes.first().map_or(0, Vec::len), self.scales(&codes)?);
        let degree = self.definition.within(length);
        let both = |codes| strands(codes, self.options.strands).map(Vec::from).collect();
        let sharing = Aligned {
            degree,
            letters: self.alphabet().size(),
            length,
            parts: (1..=degree.d).map(|k| degree.beta(k) / k as f64).collect(),
            support: codes.iter().map(Vec::as_slice).map(both).zip(scales).collect(),
        };
        let mut inner = self.clone();
        let gamma = inner.options.rbf.take();
        Ok(Importance::of((Box::new(inner), gamma), Box::new(sharing), support, coefficients))
    }
}

/// The support vectors, all of one length.
struct Aligned {
    degree: Degree,
    letters: usize,
    length: usize,
    /// What each letter gets of a word of 1, 2, … letters.
    parts: Vec<f64>,
    /// Each one's strands, and what its feature vector is multiplied by.
    support: Vec<(Vec<Vec<u8>>, f64)>,
}

impl Aligned {
    /// Each strand, with what its words are multiplied by.
    fn weighed(&self, coefficients: &[f64]) -> impl Iterator<Item = (&[u8], f64)> {
        self.support.iter().zip(coefficients).flat_map(|((strands, scale), beta)| {
            strands.iter().map(move |strand| (&strand[..], beta * scale))
        })
    }

    /// The words of the support vectors that count at this position.
    fn trie(&self, position: usize, coefficients: &[f64]) -> Vec<Edge> {
        let (shift, mut edges) = (self.degree.shift, vec![Edge::default(); self.letters]);
        for (codes, value) in self.weighed(coefficients) {
            for start in position.saturating_sub(shift)..self.length.min(position + shift + 1) {
                let (value, mut last) =
                    (value * displaced(start.abs_diff(position)), None::<usize>);
                for (&code, part) in known(&codes[start..]).zip(&self.parts) {
                    if let Some(last) = last.filter(|&last| edges[last].next == 0) {
                        edges[last].next = edges.len();
                        edges.resize(edges.len() + self.letters, Edge::default());
                    }
                    let at = last.map_or(0, |last| edges[last].next) + usize::from(code);
                    edges[at].share += value * part;
                    last = Some(at);
                }
            }
        }
        edges.shrink_to_fit();
        edges
    }
}

/// The letters before the first unknown one.
fn known(codes: &[u8]) -> impl Iterator<Item = &u8> {
    codes.iter().take_while(|&&code| code != UNKNOWN)
}

impl Sharing for Aligned {
    /// They take as long to build as a few sequences take without them.
    fn tables(&self, coefficients: &[f64], letters: usize) -> Option<Box<dyn Tables>> {
        let Degree { d, shift } = self.degree;
        let words = (self.weighed(coefficients).count() * (2 * shift + 1)) as f64;
        let nodes: f64 = (0..d).map(|k| words.min((self.letters as f64).powi(k as i32))).sum();
        let bytes = nodes * (self.length * self.letters * size_of::<Edge>()) as f64;
        (letters > 2 * self.length && bytes <= BUDGET).then(|| {
            let tries = tasks(0..self.length).map(|position| self.trie(position, coefficients));
            Box::new(Tries { d, letters: self.letters, tries }) as _
        })
    }

    /// A letter that met its like would be in every shared word that reaches no further than the
    /// runs of matches on its two sides.
    fn add(&self, coefficients: &[f64], codes: &[u8], _: bool, rows: &mut [f64]) {
        let Degree { d, shift } = self.degree;
        let share = |(before, after): (usize, usize)| -> f64 {
            (0..=before).flat_map(|left| self.parts[left..].iter().take(after + 1)).sum()
        };
        let shares = Vec::from_iter((0..d * d).map(|at| (at / d, at % d)).map(share));
        let mut runs_after = vec![0; codes.len()];
        let mut compare = |x: &[u8], y: &[u8], rows: &mut [f64], value: f64| {
            let longer = |run: usize, (a, b): (&u8, &u8)| {
                usize::from(a == b && *a != UNKNOWN) * (d - 1).min(run + 1)
            };
            let pairs = x.iter().zip(y);
            pairs.clone().zip(&mut runs_after).rev().fold(0, |run, (pair, after)| {
                *after = run;
                longer(run, pair)
            });
            let rows = rows.chunks_exact_mut(self.letters).zip(&runs_after);
            pairs.zip(rows).fold(0, |run, (pair @ (&own, &other), (row, after))| {
                if own != UNKNOWN && other != UNKNOWN {
                    row[usize::from(other)] += value * shares[run * d + after];
                }
                longer(run, pair)
            });
        };
        for (y, value) in self.weighed(coefficients) {
            compare(codes, y, rows, value);
            for s in 1..=shift {
                compare(codes, &y[s..], rows, value * displaced(s));
                compare(&codes[s..], y, &mut rows[s * self.letters..], value * displaced(s));
            }
        }
    }
}

/// A word, in a trie whose nodes have an edge for each letter.
#[derive(Clone, Copy, Default)]
struct Edge {
    /// What each of its letters gets.
    share: f64,
    /// Where the edges of the words with one more letter begin, or 0 if there are none.
    next: usize,
}

struct Tries {
    d: usize,
    letters: usize,
    /// For each position, the words that start there.
    tries: Vec<Vec<Edge>>,
}

/// The edge at `first`, and those of the words that go on from it with these letters.
fn follow<'a>(edges: &'a [Edge], first: usize, rest: &'a [u8]) -> impl Iterator<Item = usize> {
    let mut rest = known(rest);
    std::iter::successors(Some(first), move |&at| {
        let next = Some(edges[at].next).filter(|&next| next > 0)?;
        Some(next + usize::from(*rest.next()?))
    })
}

impl Tables for Tries {
    fn add(&self, codes: &[u8], only_own: bool, rows: &mut [f64]) {
        let mut path = Vec::with_capacity(self.d);
        for (start, edges) in self.tries.iter().enumerate().filter(|one| codes[one.0] != UNKNOWN) {
            path.clear();
            path.extend(follow(edges, codes[start].into(), &codes[start + 1..]));
            // A letter has its share of the word that ends with it, and of all that go on from that.
            let mut own_share = 0.0;
            for (position, &edge) in (start..start + path.len()).zip(&path).rev() {
                let (own, row) =
                    (usize::from(codes[position]), &mut rows[position * self.letters..]);
                own_share += edges[edge].share;
                row[own] += own_share;
                for letter in (0..self.letters).filter(|&letter| !only_own && letter != own) {
                    let words = follow(edges, edge - own + letter, &codes[position + 1..]);
                    row[letter] += words.map(|at| edges[at].share).sum::<f64>();
                }
            }
        }
    }
}
