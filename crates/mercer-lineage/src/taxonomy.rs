//! The tree of taxa, and the references in each.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::iter::successors;
use std::ops::Range;

use mercer_data::lineage::{RANKS, ranks};
use mercer_gram::{Error, Result};

/// More different marks than this are not those of ranks.
const MOST_MARKS: usize = 64;

/// A node of a [`Taxonomy`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Taxon {
    /// Its whole lineage. Names alone are not enough, as they repeat.
    pub lineage: String,
    /// The nearest taxon above it. Where a rank is missing, that is more than one rank up.
    pub parent: Option<usize>,
    /// Its place in [`Taxonomy::ranks`].
    pub rank: usize,
}

/// Taxa in depth-first order, and references in the order of their taxa. The members of a taxon are
/// thus a range of the references, which begins with those whose lineage ends there.
#[derive(Clone, Debug)]
pub struct Taxonomy {
    ranks: Vec<String>,
    taxa: Vec<Taxon>,
    ends: Vec<usize>,
    members: Vec<Range<usize>>,
}

/// The rank that each mark, such as the `g` of `g__Bacillus`, stands for.
pub(crate) struct Marks<'a>(BTreeMap<&'a str, usize>);

impl<'a> Marks<'a> {
    /// Each mark gets the highest rank that is below all the marks that it ever follows.
    fn learn(lineages: &[&'a str]) -> Self {
        let mut marks = Self(BTreeMap::new());
        for _ in 0..MOST_MARKS {
            let before = marks.0.clone();
            for lineage in lineages {
                let placed = Vec::from_iter(marks.place(lineage).zip(ranks(lineage)));
                let marked = placed.into_iter().filter(|(_, (mark, _))| !mark.is_empty());
                marks.0.extend(marked.map(|((rank, _), (mark, _))| (mark, rank)));
            }
            if marks.0 == before {
                return marks;
            }
        }
        // The marks come in no fixed order, so only places count.
        Self(BTreeMap::new())
    }

    /// The rank and the name of each part of a lineage. The name of a missing rank is empty.
    pub fn place<'l>(&self, lineage: &'l str) -> impl Iterator<Item = (usize, &'l str)> {
        ranks(lineage).scan(0, |next, (mark, name)| {
            *next = 1 + self.0.get(mark).map_or(*next, |&rank| rank.max(*next));
            Some((*next - 1, name))
        })
    }

    /// Ranks are named after their marks. Without any, six or seven are the usual ones.
    fn name(&self, rank: usize, usual_depth: usize) -> String {
        let mark = self.0.iter().find(|(_, own)| **own == rank).map(|(mark, _)| *mark);
        let marked =
            RANKS.iter().find(|(letter, name)| [Some(*letter), Some(name)].contains(&mark));
        let mut usual = RANKS[..8].iter().filter(|(letter, _)| *letter != "k");
        let is_usual = matches!(usual_depth, 6 | 7) && mark.is_none_or(|own| own.starts_with("D_"));
        let name = marked.or_else(|| usual.nth(rank).filter(|_| is_usual));
        name.map_or_else(|| format!("rank {}", rank + 1), |(_, name)| (*name).to_owned())
    }
}

/// Where each part of a lineage ends.
fn ends(lineage: &str) -> impl Iterator<Item = usize> {
    lineage.match_indices(';').map(|(at, _)| at).chain([lineage.len()])
}

impl Taxonomy {
    /// The tree of these lineages, and the places of its references among them.
    pub(crate) fn learn(lineages: &[&str]) -> Result<(Self, Vec<usize>)> {
        let (tree, _) = Self::of(lineages)?;
        let filled = Vec::from_iter(lineages.iter().copied().map(tree.gap_filler()));
        Self::of(&Vec::from_iter(filled.iter().map(AsRef::as_ref)))
    }

    /// What gives a lineage the ranks that it skips, where only one taxon here fits it.
    pub(crate) fn gap_filler(&self) -> impl Fn(&str) -> Cow<'_, str> {
        let (marks, mut namesakes) = (self.marks(), HashMap::<_, Vec<usize>>::new());
        for (place, Taxon { lineage, rank, .. }) in self.taxa.iter().enumerate() {
            let name = ranks(lineage).last().unwrap_or_default().1;
            namesakes.entry((*rank, name)).or_default().push(place);
        }
        move |lineage| {
            let (mut filled, mut parent, mut next) = (Cow::from(lineage), None, 0);
            for ((rank, name), end) in
                marks.place(lineage).zip(ends(lineage)).filter(|own| !own.0.1.is_empty())
            {
                let all = namesakes.get(&(rank, name)).into_iter().flatten().copied();
                let is_child = |&own: &usize| self.taxa[own].parent == parent;
                let is_deeper = |own: &usize| {
                    rank > next
                        && !is_child(own)
                        && parent.is_none_or(|above| self.is_within(*own, above))
                };
                let found = match Vec::from_iter(all.clone().filter(is_deeper))[..] {
                    [only] => {
                        filled = [&self.taxa[only].lineage, &lineage[end..]].concat().into();
                        Some(only)
                    }
                    _ => all.clone().find(is_child),
                };
                (parent, next) = (found, rank + 1);
                if parent.is_none() {
                    break;
                }
            }
            filled
        }
    }

    /// The same, with the lineages as they are.
    fn of(lineages: &[&str]) -> Result<(Self, Vec<usize>)> {
        let mut distinct = lineages.to_vec();
        distinct.sort_unstable();
        distinct.dedup();
        let marks = Marks::learn(&distinct);
        // Each named rank, with the length of the text that ends with it.
        let path = |lineage| {
            let named =
                marks.place(lineage).zip(ends(lineage)).filter(|((_, name), _)| !name.is_empty());
            (named.unzip::<_, _, Vec<_>, Vec<_>>(), lineage)
        };
        let mut paths = Vec::from_iter(distinct.into_iter().map(path));
        paths.sort_unstable();

        let (mut taxa, mut end_of) = (Vec::new(), HashMap::new());
        let (mut previous, mut open): (&[_], Vec<usize>) = (&[], Vec::new());
        for ((path, lengths), lineage) in &paths {
            open.truncate(path.iter().zip(previous).take_while(|(a, b)| a == b).count());
            for (&(rank, _), &length) in path.iter().zip(lengths).skip(open.len()) {
                let parent = open.last().copied();
                open.push(taxa.len());
                taxa.push(Taxon { lineage: lineage[..length].to_owned(), parent, rank });
            }
            end_of.extend(open.last().map(|&end| (*lineage, end)));
            previous = path;
        }
        let end = |(record, lineage)| match end_of.get(lineage) {
            Some(&end) => Ok((end, record)),
            None => Err(Error::sample(record, "has no name at any rank")),
        };
        let mut found = lineages.iter().enumerate().map(end).collect::<Result<Vec<_>>>()?;
        found.sort_unstable();

        let (ends, records) = found.into_iter().unzip();
        let depth = taxa.iter().map(|own| own.rank + 1).max().unwrap_or(0);
        let mut tree = Self::new(vec![String::new(); depth], taxa, ends)?;
        let usual_depth = tree.usual_rank() + 1;
        tree.ranks = (0..depth).map(|rank| marks.name(rank, usual_depth)).collect();
        Ok((tree, records))
    }

    /// A taxonomy from its [`ranks`](Self::ranks), [`taxa`](Self::taxa) and [`ends`](Self::ends).
    pub fn new(ranks: Vec<String>, taxa: Vec<Taxon>, ends: Vec<usize>) -> Result<Self> {
        let fault = || Err(Error::Shape("the taxa and their references make no tree".into()));
        let mut open = Vec::new();
        for (place, taxon) in taxa.iter().enumerate() {
            while open.pop_if(|last| Some(*last) != taxon.parent).is_some() {}
            let highest = open.last().map_or(0, |&parent| taxa[parent].rank + 1);
            if open.last() != taxon.parent.as_ref() || !(highest..ranks.len()).contains(&taxon.rank)
            {
                return fault();
            }
            open.push(place);
        }
        if !ends.is_sorted() || ends.last().is_none_or(|last| last + 1 != taxa.len()) {
            return fault();
        }
        let first = |taxon| ends.partition_point(|&end| end < taxon);
        let mut members = Vec::from_iter((0..taxa.len()).map(|own| first(own)..first(own + 1)));
        for (own, taxon) in taxa.iter().enumerate().rev() {
            if members[own].is_empty() {
                return fault();
            } else if let Some(parent) = taxon.parent {
                members[parent].end = members[parent].end.max(members[own].end);
            }
        }
        Ok(Self { ranks, taxa, ends, members })
    }

    /// The names of the ranks, from the highest down.
    pub fn ranks(&self) -> &[String] {
        &self.ranks
    }

    /// The taxa, each before those below it.
    pub fn taxa(&self) -> &[Taxon] {
        &self.taxa
    }

    /// The taxon at which each reference's lineage ends.
    pub fn ends(&self) -> &[usize] {
        &self.ends
    }

    /// The references in a taxon.
    pub fn members(&self, taxon: usize) -> Range<usize> {
        self.members[taxon].clone()
    }

    /// The lineage of a taxon, if there is one.
    pub fn lineage(&self, taxon: Option<usize>) -> Option<&str> {
        taxon.map(|own| self.taxa[own].lineage.as_str())
    }

    /// The rank at which the most lineages end.
    pub(crate) fn usual_rank(&self) -> usize {
        let mut counts = vec![0; self.ranks.len()];
        self.ends.iter().for_each(|&end| counts[self.taxa[end].rank] += 1);
        (0..counts.len()).max_by_key(|&rank| counts[rank]).unwrap_or(0)
    }

    /// A taxon, and then those above it.
    pub(crate) fn upwards(&self, taxon: usize) -> impl Iterator<Item = usize> + Clone {
        successors(Some(taxon), |&own| self.taxa[own].parent)
    }

    /// Whether `taxon` is `other` or lies below it.
    pub(crate) fn is_within(&self, taxon: usize, other: usize) -> bool {
        self.upwards(taxon).any(|own| own == other)
    }

    /// The references before and after a taxon that are in another child of its parent. One whose
    /// lineage ends at the parent is not among them, as it may yet belong to the taxon.
    pub(crate) fn siblings(&self, taxon: usize) -> [Range<usize>; 2] {
        let (own, parent) = (&self.members[taxon], self.taxa[taxon].parent);
        let all = parent.map_or(0..self.ends.len(), |parent| {
            self.members[parent + 1].start..self.members[parent].end
        });
        [all.start..own.start, own.end..all.end]
    }

    /// The marks of its own lineages.
    pub(crate) fn marks(&self) -> Marks<'_> {
        let mut marks = BTreeMap::new();
        for taxon in &self.taxa {
            let mark = ranks(&taxon.lineage).last().filter(|(mark, _)| !mark.is_empty());
            let Some((mark, _)) = mark else { continue };
            let rank = marks.entry(mark).or_insert(taxon.rank);
            *rank = taxon.rank.min(*rank);
        }
        Marks(marks)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_place_a_rank_and_a_name_may_repeat() {
        let lineages = ["d:B;f:F;g:X", "d:B;g:Y", "d:B;f:F", "d:A;f:F;g:X", "d:B;f:;g:Y"];
        let (tree, records) = Taxonomy::learn(&lineages).unwrap();
        assert_eq!(tree.ranks(), ["domain", "family", "genus"]);
        let taxa = Vec::from_iter(tree.taxa().iter().map(|own| (&*own.lineage, own.rank)));
        let below_b = [("d:B", 0), ("d:B;f:F", 1), ("d:B;f:F;g:X", 2), ("d:B;g:Y", 2)];
        assert_eq!((taxa.len(), &taxa[3..]), (7, &below_b[..]));
        assert_eq!((records, tree.members(4)), (vec![3, 2, 0, 1, 4], 1..3));
        // The record that stops at the family is no rival of its genus.
        assert_eq!(tree.siblings(5), [2..2, 3..3]);
        assert_eq!(tree.siblings(6), [1..3, 5..5]);
    }

    #[test]
    fn a_missing_rank_is_filled_in_unless_two_taxa_fit() {
        let lineages = ["B;F;X;x", "B;;X;y", "B;F;Z", "B;G;Z", "B;;Z", "A;;X"];
        let (tree, _) = Taxonomy::learn(&lineages).unwrap();
        let ends = Vec::from_iter(tree.ends().iter().map(|&end| &*tree.taxa()[end].lineage));
        assert_eq!(ends, ["A;;X", "B;F;X;x", "B;F;X;y", "B;F;Z", "B;G;Z", "B;;Z"]);
    }
}
