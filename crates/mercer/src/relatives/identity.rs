//! Proteins that are nearly the same.

use std::collections::HashMap;

use mercer_gram::random::draw;
use mercer_gram::statistics::sort_up;
use mercer_kernels::string::closest_proteins;
use mercer_seq::{Alphabet, Sequences, UNKNOWN, identical_letters};

use crate::{Monitor, Result};

/// The letters of a word.
const WORD: usize = 5;
/// A protein is filed under so many of its words, and a word leads to so many of the latest that have it.
const SKETCH: usize = 24;
const HOLDERS: usize = 32;
/// With a lower identity than this, relatives may share no word.
const LEAST_BY_WORDS: f64 = 0.8;
/// So many likely relatives of each protein are compared with it.
const CANDIDATES: usize = 32;
/// Unrelated proteins have up to about this share of a length in common, and so many letters more.
const BY_CHANCE: (f64, f64) = (0.3, 6.0);

/// Joins the [groups](root) of proteins that have this [`identity`](identical_letters).
///
/// From 80% on, time is linear in the letters. Below, every pair is searched.
pub(super) fn link_similar(
    all: &Sequences,
    identity: f64,
    groups: &mut [usize],
    monitor: &dyn Monitor,
) -> Result<()> {
    let codes = Alphabet::protein().codes();
    let known = |letter: &u8| Some(codes[usize::from(*letter)]).filter(|&code| code != UNKNOWN);
    let proteins =
        Vec::from_iter(all.iter().map(|own| Vec::from_iter(own.iter().filter_map(known))));
    let mut link = |a: usize, candidates: &[usize]| {
        for &b in candidates {
            let [first, second] = [a, b].map(|record| root(groups, record));
            if first != second && are_similar(&proteins[a], &proteins[b], identity) {
                groups[first.max(second)] = first.min(second);
            }
        }
    };
    by_words(&proteins, identity, &mut link);
    if identity < LEAST_BY_WORDS {
        let closest = closest_proteins(all, all, CANDIDATES, monitor)?;
        closest.iter().enumerate().for_each(|(record, candidates)| link(record, candidates));
    }
    Ok(())
}

/// The least record of a group, where each record names a lesser one of its group, or itself.
pub(super) fn root(parents: &mut [usize], mut at: usize) -> usize {
    while parents[at] != at {
        parents[at] = parents[parents[at]];
        at = parents[at];
    }
    at
}

fn are_similar(a: &[u8], b: &[u8], identity: f64) -> bool {
    let length = a.len().min(b.len()) as f64;
    let needed = (identity * length - 1e-9).max(BY_CHANCE.0 * length + BY_CHANCE.1);
    identical_letters(a, b) as f64 >= needed
}

/// Shows `link` each protein, with the shorter ones of whose sketches it holds most.
fn by_words(proteins: &[Vec<u8>], identity: f64, link: &mut dyn FnMut(usize, &[usize])) {
    let mut order = Vec::from_iter(0..proteins.len());
    sort_up(&mut order, |&record| proteins[record].len() as f64);
    // A quarter of the share of words that survive so many changes.
    let least = identity.max(LEAST_BY_WORDS).powi(WORD as i32) / 4.0;
    let (mut holders, mut sizes) = (HashMap::<u64, Vec<usize>>::new(), vec![0; proteins.len()]);
    for record in order {
        let hash =
            |word: &[u8]| draw(0, word.iter().fold(0, |all, &code| all << 5 | usize::from(code)));
        let mut words = Vec::from_iter(proteins[record].windows(WORD).map(hash));
        words.sort_unstable();
        words.dedup();
        let held = words.iter().filter_map(|word| holders.get(word));
        let mut hits = Vec::from_iter(held.flat_map(|all| all.iter().rev().take(HOLDERS).copied()));
        hits.sort_unstable();
        let share = |run: &[usize]| (run[0], run.len() as f64 / sizes[run[0]] as f64);
        let mut shares =
            Vec::from_iter(hits.chunk_by(usize::eq).map(share).filter(|one| one.1 >= least));
        sort_up(&mut shares, |one| -one.1);
        link(record, &Vec::from_iter(shares.iter().take(CANDIDATES).map(|one| one.0)));

        sizes[record] = words.len().min(SKETCH);
        words.iter().take(SKETCH).for_each(|&word| holders.entry(word).or_default().push(record));
    }
}
