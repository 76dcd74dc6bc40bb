//! Choosing a route by estimated cost. Times are in nanoseconds on one core with AVX2.

use mercer_gram::Cost;

use super::convolution::{self, TableLayout};
use super::halves::{self, Halves};
use super::table::{self, Table};
use super::{blanks, direct, postings};
use crate::string::comparison::{Comparison, Similarity};
use crate::string::counting::{binomial, blank_weights, chance_within};
use crate::string::words::Packing;

/// The most slots in a table of all words, over all positions: 256 MB, and as much again to work in.
const MAX_SLOTS: f64 = (1 << 25) as f64;
/// The most pairs of a word and a mask in an index, at 4 bytes each; postings take up to 12 more.
const MAX_MASKED: f64 = (1 << 27) as f64;
/// With more masks than this, comparing words directly is quicker on any data that fit in memory.
const MAX_MASKS: f64 = 2048.0;
/// How much larger than their sum the masks' weights may be: it costs three digits of sixteen.
const MAX_CANCELLATION: f64 = 1e3;
/// The longest that one self-kernel may take: ten minutes.
const MAX_SELF_KERNEL: f64 = 6e11;

/// About how many products a solver needs.
const PRODUCTS: f64 = 60.0;
/// Looking a word up in a hash table.
const HASH: f64 = 15.0;

/// Which entries will be asked for.
#[derive(Clone, Copy, Debug)]
pub enum Demand {
    /// Any entries, and products with vectors.
    Square,
    /// Those of the first `height` sequences against the others.
    Corner { height: usize },
}

/// The index of words that is built from the sequences.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Index {
    Hadamard,
    AllWords,
    SeenWords,
}

const INDEXES: [Index; 3] = [Index::Hadamard, Index::AllWords, Index::SeenWords];

/// How rows of the Gram matrix are computed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rows {
    /// Comparing every pair of words.
    Direct,
    /// Direct, with a bit for each pair of words instead of a byte.
    Sliced,
    /// Looking each word's close ones up among those of the columns, which start at `first`.
    Halves { first: usize },
    /// `W` applied to each row's words.
    Table,
    /// An inverted index, with a column for each word that this many sequences hold.
    Postings { column_from: usize },
}

/// The size of a job, and what each route would cost.
pub struct Planner<'a> {
    comparison: &'a Comparison,
    sequences: f64,
    longest: usize,
    /// The rows and columns that are asked for, and the mean number of words in each.
    rows: (f64, f64),
    cols: (f64, f64),
    /// The words on all strands of all sequences.
    words: f64,
    /// The number of masks, if the blanks route is open.
    masks: Option<f64>,
}

/// The estimates for one index.
struct Estimate {
    build: f64,
    /// Applying `W` once.
    apply: f64,
    /// Scattering or gathering one word.
    word: f64,
}

type Indexed<'a> = (Index, &'a Estimate);

fn masks(comparison: &Comparison) -> Option<f64> {
    let Similarity::Hamming(profile) = &comparison.similarity else { return None };
    Packing::new(comparison.letters, comparison.length)?;
    let weights = blank_weights(comparison.length, profile);
    let count = |blanks| binomial(comparison.length, blanks);
    let magnitude: f64 = weights.iter().map(|&(blanks, weight)| count(blanks) * weight.abs()).sum();
    let masks: f64 = weights.iter().map(|&(blanks, _)| count(blanks)).sum();
    (masks <= MAX_MASKS && magnitude <= MAX_CANCELLATION * profile[0]).then_some(masks)
}

/// The share of pairs of words that a profile reaches. Real letters are not equally frequent, so
/// they match a fifth more often than random ones.
fn close_share(comparison: &Comparison, profile: &[f64]) -> f64 {
    chance_within(comparison.length, 1.2 / comparison.letters as f64, profile.len())
}

/// One pair of words, compared directly. `None` where there is no direct route.
fn pair(comparison: &Comparison) -> Option<f64> {
    let length = comparison.length;
    match (&comparison.similarity, comparison.shift) {
        (Similarity::Markers(_), None) => None,
        (Similarity::Markers(markers), Some(_)) => Some((4 * markers.len() * length) as f64),
        (_, Some(_)) => Some(3.0 + 0.3 * length as f64),
        (Similarity::Product(_), None) => Some(0.07 * length as f64),
        (Similarity::Hamming(profile), None) => {
            let close = close_share(comparison, profile);
            Some(0.06 + (32.0 * close).min(1.0) * (0.15 + 0.02 * profile.len() as f64))
        }
    }
}

/// The pairs that a direct comparison visits, given the words of each sequence.
fn pairs(comparison: &Comparison, x: f64, y: f64) -> f64 {
    let each = match comparison.shift {
        Some(shift) => x * (2.0 * shift as f64 + 1.0).min(y),
        None => (x + comparison.length as f64 + 16.0) * (y + 32.0),
    };
    each * (comparison.left_strands * comparison.right_strands) as f64
}

impl<'a> Planner<'a> {
    pub fn new(comparison: &'a Comparison, sequences: &[Vec<u8>], demand: Demand) -> Self {
        let words = |codes: &Vec<u8>| (codes.len() + 1).saturating_sub(comparison.length) as f64;
        let side = |part: &[Vec<u8>]| {
            (part.len() as f64, part.iter().map(words).sum::<f64>() / part.len().max(1) as f64)
        };
        let all = side(sequences);
        let (rows, cols) = match demand {
            Demand::Square => (all, all),
            Demand::Corner { height } => (side(&sequences[..height]), side(&sequences[height..])),
        };
        Self {
            comparison,
            sequences: all.0,
            longest: sequences.iter().map(Vec::len).max().unwrap_or(0),
            rows,
            cols,
            words: all.0 * all.1 * comparison.right_strands as f64,
            masks: masks(comparison),
        }
    }

    fn slots(&self) -> f64 {
        table::all_words(self.comparison) * table::positions(self.comparison, self.longest) as f64
    }

    fn seen_words(&self) -> f64 {
        self.words.min(table::all_words(self.comparison))
    }

    /// `None` if the index does not suit the kernel or is too large. `seen` is the number of
    /// different words.
    fn estimate(&self, index: Index, seen: f64) -> Option<Estimate> {
        let Comparison { letters, length, shift, ref similarity, .. } = *self.comparison;
        let by_size = |slots: f64| 0.6 + (slots / 2e5).sqrt().min(5.0) * 0.6;
        match index {
            Index::Hadamard => {
                let suits = matches!(similarity, Similarity::Hamming(_)) && letters == 4;
                (suits && shift.is_none() && convolution::LENGTHS.contains(&length)).then(|| {
                    let layout = TableLayout::new(self.comparison);
                    let entries = layout.entries() as f64;
                    let apply = entries * if (9..=11).contains(&length) { 1.8 } else { 3.5 };
                    // Of two strands, only one is scattered.
                    let word = if self.comparison.right_strands == 2 { 1.0 } else { 1.7 };
                    Estimate { build: 4.0 * self.words + entries, apply, word }
                })
            }
            Index::AllWords => {
                let (width, slots) = (table::all_words(self.comparison), self.slots());
                let (build, each) = match similarity {
                    Similarity::Markers(_) => (0.0, 0.0),
                    Similarity::Product(_) => (0.0, length as f64 * (0.3 + 0.05 * letters as f64)),
                    Similarity::Hamming(_) => {
                        let masks = self.masks.filter(|masks| masks * width <= MAX_MASKED)?;
                        (masks * width * HASH, masks * 2.0 * by_size(width))
                    }
                };
                let blur = shift.map_or(0.0, |shift| shift.min(self.longest) as f64);
                let apply = slots * (0.3 + each + blur);
                let build = build + 3.0 * self.words + 4.0 * slots;
                (slots <= MAX_SLOTS).then(|| Estimate { build, apply, word: by_size(slots) })
            }
            Index::SeenWords => {
                let masks =
                    self.masks.filter(|masks| masks * seen <= MAX_MASKED && shift.is_none())?;
                let build = HASH * (self.words + masks * seen.max(100.0));
                let word = by_size(seen);
                Some(Estimate { build, apply: masks * seen * 1.5 * word, word })
            }
        }
    }

    fn product(&self, estimate: &Estimate) -> f64 {
        estimate.word * self.words + estimate.apply + self.gathering(estimate)
    }

    fn gathering(&self, estimate: &Estimate) -> f64 {
        estimate.word * self.words / self.comparison.right_strands as f64
    }

    /// Each way to rows, with the time to prepare it and its cost. `sharing` is the number of
    /// postings that one word meets, over all masks.
    fn row_routes(&self, index: Option<Indexed>, sharing: f64) -> Vec<(Rows, f64, Cost)> {
        let Self { comparison, rows: (_, row_words), cols: (_, col_words), .. } = *self;
        let mut routes = Vec::new();
        if let Some(pair) = pair(comparison) {
            let entry = 60.0 + pair * pairs(comparison, row_words, col_words);
            routes.push((Rows::Direct, 0.0, Cost::per_entry(entry)));
        }
        if let Comparison { similarity: Similarity::Hamming(profile), shift: None, .. } = comparison
        {
            let length = comparison.length as f64;
            let pair = 0.01 + 6.0 * close_share(comparison, profile);
            let words = (row_words + length) * comparison.right_strands as f64;
            // Laying out the columns takes 5 ns a letter for each batch.
            let entry = 10.0 + (col_words + length) * (pair * words + 5.0 / 24.0);
            let cost = Cost::per_entry(entry).with_row(50.0 * words).with_batch(24);
            routes.push((Rows::Sliced, 0.0, cost));
            let indexed = self.cols.0 * col_words * comparison.right_strands as f64;
            if let Some((build, search)) =
                Halves::cost(comparison, (self.cols.0, indexed), profile.len() - 1)
            {
                let first = (self.sequences - self.cols.0) as usize;
                let cost =
                    Cost::per_entry(10.0).with_row(row_words * search).with_batch(halves::BATCH);
                routes.push((Rows::Halves { first }, build, cost));
            }
        }
        let Some((index, estimate)) = index else { return routes };
        let cost = match index {
            // Sorted words are gathered for all columns at once.
            Index::Hadamard => {
                // Only a solver, which asks for all the columns, takes rows in single precision.
                let share = if self.cols.0 == self.sequences { 0.8 } else { 1.1 };
                let row = share * estimate.apply + 0.8 * self.gathering(estimate);
                Cost::per_entry(2.0).with_row(row)
            }
            _ => Cost::per_entry(5.0 + estimate.word * col_words)
                .with_row(estimate.apply)
                .with_batch(4),
        };
        routes.push((Rows::Table, 0.0, cost));
        let counts = index != Index::Hadamard && comparison.ignores_place();
        let suits = counts && self.sequences < postings::MAX_SEQUENCES as f64;
        if let Some(masks) = self.masks.filter(|masks| suits && masks * self.words <= MAX_MASKED) {
            let entry = 4.0 + row_words * sharing * 2.0 / self.sequences.max(1.0);
            let cost = Cost::per_entry(entry).with_row(row_words * masks * 60.0).with_batch(8);
            let column_from = (self.sequences as usize / postings::COLUMN_SHARE).max(4);
            routes.push((Rows::Postings { column_from }, 30.0 * masks * self.words, cost));
        }
        routes
    }

    /// The quickest way to all the rows that are asked for, its cost, and the time for them.
    fn best_rows(&self, index: Option<Indexed>, sharing: f64) -> Option<(Rows, Cost, f64)> {
        let routes = self.row_routes(index, sharing).into_iter().map(|(rows, prepare, cost)| {
            (rows, cost, prepare + self.rows.0 * (cost.row + self.cols.0 * cost.entry))
        });
        routes.min_by(|a, b| a.2.total_cmp(&b.2))
    }

    /// What [`postings::sharing`] would give, summed over masks, if letters were drawn at random
    /// with some bias.
    fn expected_sharing(&self) -> f64 {
        let Comparison { letters, length, .. } = *self.comparison;
        let Similarity::Hamming(profile) = &self.comparison.similarity else { return 0.0 };
        let of_level = |(blanks, _)| {
            let met = 1.0 + 3.0 * self.words / (letters as f64).powi((length - blanks) as i32);
            binomial(length, blanks)
                * met.min((self.sequences / postings::COLUMN_SHARE as f64).ceil())
        };
        blank_weights(length, profile).into_iter().map(of_level).sum()
    }

    /// The index to build, if any is worth it.
    pub fn index(&self, demand: Demand) -> Option<Index> {
        let direct = self.best_rows(None, 0.0).map_or(f64::INFINITY, |best| best.2);
        let sharing = self.expected_sharing();
        let scored = INDEXES.into_iter().filter_map(|index| {
            let estimate = self.estimate(index, self.seen_words())?;
            let rows = estimate.build + self.best_rows(Some((index, &estimate)), sharing)?.2;
            let product = self.product(&estimate);
            match demand {
                // The solver has yet to choose rows or products, so the index should be good at both.
                // One that is quick anyway is worth having for its operator alone.
                Demand::Square => (estimate.build + product < direct.max(1e8))
                    .then_some((index, rows * (estimate.build + PRODUCTS * product))),
                Demand::Corner { .. } => (rows < direct).then_some((index, rows)),
            }
        });
        scored.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
    }

    /// The way to rows and the costs in seconds, now that the index is built and can be measured.
    pub fn finish(&self, index: Option<Index>, table: Option<&Table<'_>>) -> (Rows, Cost) {
        let seen = table.map_or(0.0, |table| table.width as f64);
        let mut estimate = index.and_then(|index| self.estimate(index, seen));
        let mut sharing = 0.0;
        let has_masks =
            |table: &&Table<'_>| self.comparison.shift.is_none() && !table.masks().is_empty();
        if let (Some(table), Some(estimate)) = (table.filter(has_masks), &mut estimate) {
            estimate.apply = 2.5 * blanks::members(table.masks()) as f64;
            let mut first = 0;
            for masks in table.masks().chunk_by(|a, b| a.weight == b.weight) {
                sharing += masks.len() as f64 * postings::sharing(table, first);
                first += masks.len();
            }
        }
        let best = self.best_rows(index.zip(estimate.as_ref()), sharing);
        let (rows, cost, _) = best.expect("every kernel has a direct route or a table");
        let mut cost = in_seconds(cost, estimate.as_ref().map(|estimate| self.product(estimate)));
        // Fewer sequences make a product cheaper only if most of it goes to their words.
        let by_words = estimate.filter(|estimate| self.product(estimate) > 3.0 * estimate.apply);
        cost.restrict = by_words.map(|estimate| 1e-9 * estimate.build);
        (rows, cost)
    }

    /// The way to rows and the costs, if the index is unlikely to repay building it. It can then
    /// wait until somebody asks for products all the same.
    pub fn without(&self, index: Index) -> Option<(Rows, Cost)> {
        let (rows, cost, direct) = self.best_rows(None, 0.0)?;
        let estimate = self.estimate(index, self.seen_words())?;
        let by_index = self.best_rows(Some((index, &estimate)), self.expected_sharing())?.2;
        let product = self.product(&estimate);
        (estimate.build + by_index.min(PRODUCTS * product) >= direct)
            .then(|| (rows, in_seconds(cost, Some(product + estimate.build / PRODUCTS))))
    }
}

fn in_seconds(mut cost: Cost, product: Option<f64>) -> Cost {
    (cost.entry, cost.row) = (1e-9 * cost.entry, 1e-9 * cost.row);
    cost.product = product.map(|product| 1e-9 * product);
    cost
}

/// The index to build a primal form from, if one fits `budget` bytes.
pub fn choose_primal(
    comparison: &Comparison,
    support: &[Vec<u8>],
    outputs: usize,
    budget: u64,
) -> Option<Index> {
    /// The words that a model is assumed to score.
    const SCORED: f64 = 1e6;
    let planner = Planner::new(comparison, support, Demand::Square);
    let outputs = outputs as f64;
    let scored = INDEXES.into_iter().filter_map(|index| {
        let estimate = planner.estimate(index, planner.seen_words())?;
        let through_tables = estimate.build + outputs * (planner.product(&estimate) + 2.0 * SCORED);
        let tables = |entries: f64| (8.0 * outputs * entries, through_tables);
        let (bytes, time) = match index {
            Index::Hadamard => tables(TableLayout::new(comparison).entries() as f64),
            Index::AllWords => tables(planner.slots()),
            Index::SeenWords => {
                let masks = planner.masks?;
                // Look-ups take three times as long once the tables have outgrown the cache.
                let look_up = 2.0 * HASH * (1.0 + masks * planner.seen_words() / 1e6).min(3.0);
                let time = masks * (planner.words + SCORED) * (look_up + outputs);
                if time > SCORED * planner.words * pair(comparison)? {
                    return None; // comparing with the support vectors is quicker
                }
                (masks * planner.seen_words() * (48.0 + 8.0 * outputs), time)
            }
        };
        (bytes < budget as f64 && !support.is_empty()).then_some((index, time))
    });
    scored.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}

/// A way to one sequence's self-kernel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OwnRoute {
    Direct,
    /// Counting its blanked words.
    Counting,
    /// As the only entry of its own Gram matrix.
    Row(Index),
}

/// How to get the self-kernel of a sequence of some length.
#[derive(Clone, Copy)]
pub struct OwnPlan {
    /// The route whose time does not depend on the letters.
    pub route: OwnRoute,
    /// Its time, if a search by halves is likely to be quicker.
    pub patience: Option<f64>,
    /// The likely time for the sequence alone.
    alone: f64,
    /// The time in a full group of sequences like it, if even half a group would be quicker.
    pub in_a_group: Option<f64>,
}

/// Makes an [`OwnPlan`] for each length.
pub struct OwnRoutes<'a> {
    comparison: &'a Comparison,
    pair: Option<f64>,
    masks: Option<f64>,
    halves: Option<[f64; 3]>,
    /// The quickest table whose size does not depend on the sequence, and its time.
    table: Option<(Index, f64)>,
}

impl<'a> OwnRoutes<'a> {
    pub fn new(comparison: &'a Comparison) -> Self {
        let planner = Planner::new(comparison, &[], Demand::Square);
        let all_pairs = comparison.shift.is_none();
        let tables = [Index::Hadamard, Index::AllWords].into_iter().filter_map(|index| {
            let estimate = planner.estimate(index, 0.0).filter(|_| all_pairs)?;
            Some((index, estimate.build + 2.0 * estimate.apply))
        });
        let table = tables.min_by(|a, b| a.1.total_cmp(&b.1));
        let masks = planner.masks.filter(|_| all_pairs);
        Self {
            comparison,
            pair: pair(comparison),
            masks,
            halves: halves::own::cost(comparison),
            table,
        }
    }

    /// `None` if each route would take too long.
    pub fn plan(&self, letters: usize) -> Option<OwnPlan> {
        let (length, comparison) = (letters as f64, self.comparison);
        let on_strands = length * comparison.right_strands as f64;
        let direct = self.pair.map(|pair| pair * pairs(comparison, length, length) / 2.0);
        let routes = [
            direct.map(|time| (OwnRoute::Direct, time)),
            self.masks.map(|masks| (OwnRoute::Counting, masks * (200.0 + HASH * on_strands))),
            self.table.map(|(index, time)| (OwnRoute::Row(index), time + 8.0 * on_strands)),
        ];
        let (route, time) = routes.into_iter().flatten().min_by(|a, b| a.1.total_cmp(&b.1))?;
        let by_halves =
            self.halves.map(|[fixed, each, pair]| fixed + length * (each + pair * length));
        let alone = by_halves.map_or(time, |own| own.min(time));
        let in_a_group = direct.filter(|_| direct::has_groups(comparison)).map(|time| time / 6.0);
        (time <= MAX_SELF_KERNEL).then_some(OwnPlan {
            route,
            patience: (alone < time).then_some(time),
            alone,
            in_a_group: in_a_group.filter(|time| 2.0 * time < alone),
        })
    }
}

/// A way to the self-kernels of overlapping windows, in one pass over their pairs of words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sliding {
    /// Visiting each close pair.
    Band,
    /// Counting them in tiles of this step, with a bit for each pair.
    Tiles { step: usize },
}

/// The quickest way for so many windows, which cover so many letters, unless that is one by one.
/// `step` divides the distances between those that overlap.
pub fn choose_sliding(
    comparison: &Comparison,
    (width, step): (usize, Option<usize>),
    windows: usize,
    letters: usize,
) -> Option<Sliding> {
    let Similarity::Hamming(profile) = &comparison.similarity else { return None };
    let (has_groups, strands) = (direct::has_groups(comparison), comparison.right_strands);
    let each = OwnRoutes::new(comparison).plan(width)?;
    let each = each.in_a_group.unwrap_or(each.alone);
    let pair = 0.025 + 3.0 * close_share(comparison, profile);
    let band = (Sliding::Band, letters as f64 * ((width + 32) * strands) as f64 * pair);
    let tiles = step.filter(|_| has_groups).map(|step| {
        // Each diagonal and each tile has a fixed cost, and a vector takes 256 of them at once.
        let pair = 0.012 + (0.1 + 3.0 / step as f64) / step as f64;
        let letters = letters.next_multiple_of(256 * step) as f64;
        (Sliding::Tiles { step }, letters * (width * strands) as f64 * pair)
    });
    let (way, time) = tiles.filter(|tiles| tiles.1 < band.1).unwrap_or(band);
    (time < windows as f64 * each).then_some(way)
}
