//! Lineages, as QIIME 2, DADA2, SINTAX, mothur, SILVA, GTDB, Greengenes and UNITE spell them.
//!
//! All become one spelling: `;` between the ranks, each of which keeps its mark, as in `g__Bacillus`
//! or `g:Bacillus`. A missing rank is only its mark, and those at the end are dropped.

/// The usual ranks, from the highest down, each with the letter that marks it.
pub const RANKS: [(&str, &str); 9] = [
    ("d", "domain"),
    ("k", "kingdom"),
    ("p", "phylum"),
    ("c", "class"),
    ("o", "order"),
    ("f", "family"),
    ("g", "genus"),
    ("s", "species"),
    ("t", "strain"),
];

/// A name that holds one of these words stands for no taxon.
const PLACEHOLDERS: [&str; 6] =
    ["unassigned", "unclassified", "uncultured", "unidentified", "unknown", "metagenome"];

/// Each rank's mark and name, either of which may be empty.
pub fn ranks(lineage: &str) -> impl Iterator<Item = (&str, &str)> {
    lineage.split(';').map(split_mark).map(|(mark, name)| (mark.trim_end_matches(['_', ':']), name))
}

/// The one spelling, which is empty if no rank has a name.
pub(crate) fn respell(text: &str) -> String {
    let text = find(text);
    let is_marked = !split_mark(text).0.is_empty();
    let separators = if text.contains(';') || !is_marked { &[';'][..] } else { &[',', '|'] };
    let mut ranks = Vec::from_iter(text.split(separators).map(|rank| {
        let (mark, name) = split_mark(without_support(rank.trim()).trim_start_matches('"'));
        let name = name.trim_matches('"');
        (mark, if is_missing(name) { "" } else { name.trim() })
    }));
    if ranks.len() > 1 && ranks[0].1.eq_ignore_ascii_case("root") {
        ranks.remove(0);
    }
    ranks.truncate(ranks.iter().rposition(|(_, name)| !name.is_empty()).map_or(0, |last| last + 1));
    Vec::from_iter(ranks.iter().map(|&(mark, name)| [mark, name].concat())).join(";")
}

/// The part of a header that is the lineage.
fn find(text: &str) -> &str {
    if let Some((_, sintax)) = text.split_once("tax=") {
        return sintax.split(';').next().unwrap_or_default();
    }
    // UNITE and Greengenes put other fields first, and GTDB ends with `[location=…]`.
    let first = text.split(';').next().unwrap_or_default();
    let fields = first.match_indices([' ', '\t', '|']).map(|(at, _)| at + 1);
    let is_top = |&at: &usize| first[at..].starts_with("k__") || first[at..].starts_with("d__");
    let text = &text[[0].into_iter().chain(fields).find(is_top).unwrap_or(0)..];
    let end = text.find('=').and_then(|sign| text[..sign].rfind(" ["));
    text[..end.unwrap_or(text.len())].trim().trim_end_matches(';')
}

/// Splits after a mark such as `g__`, `D_5__` or `g:`.
fn split_mark(rank: &str) -> (&str, &str) {
    let is_mark = |mark: &str| {
        mark.bytes().all(|letter| letter.is_ascii_lowercase())
            || mark.strip_prefix("D_").is_some_and(|depth| depth.parse::<u8>().is_ok())
    };
    rank.split_at(match (rank.as_bytes(), rank.find("__")) {
        ([b'a'..=b'z', b':', ..], _) => 2,
        (_, Some(end)) if is_mark(&rank[..end]) => end + 2,
        _ => 0,
    })
}

/// mothur writes `Bacillus(97)`, and SINTAX `g:Bacillus(0.97)`.
fn without_support(rank: &str) -> &str {
    let split = rank.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    let is_support = |(name, figure): &(&str, &str)| {
        !name.ends_with([' ', '_']) && figure.parse().is_ok_and(|own: f64| own <= 100.0)
    };
    split.filter(is_support).map_or(rank, |(name, _)| name)
}

fn is_missing(name: &str) -> bool {
    let name = name.trim().to_lowercase();
    match &Vec::from_iter(name.split([' ', '_']))[..] {
        ["" | "na" | "n/a" | "nan" | "none"] | [_, "sp" | "sp."] => true,
        // UNITE fills a gap as in `Helotiales_fam_Incertae_sedis`.
        [.., "phy" | "cls" | "ord" | "fam" | "gen", "incertae", "sedis"] => true,
        words => words.iter().any(|word| PLACEHOLDERS.contains(word)),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_tools_spelling_becomes_one() {
        for (text, expected) in [
            ("d__Bacteria; p__Firmicutes; g__; s__", "d__Bacteria;p__Firmicutes"),
            ("k__Bacteria; c__; g__[Ruminococcus]; __", "k__Bacteria;c__;g__[Ruminococcus]"),
            ("Bacteria;NA;Clostridium sensu stricto 1;", "Bacteria;;Clostridium sensu stricto 1"),
            ("Bacteria;Bacillus;uncultured bacterium", "Bacteria;Bacillus"),
            (
                "Bacteria;Incertae Sedis XI;Bacillus sp. 7",
                "Bacteria;Incertae Sedis XI;Bacillus sp. 7",
            ),
            ("d:Bacteria,g:Bacillus;", "d:Bacteria;g:Bacillus"),
            ("X7;size=2;tax=d:Bacteria,p:\"Chlorobi\";", "d:Bacteria;p:Chlorobi"),
            ("Root;Bacteria(100);\"Chlorobi\"(97);Chlorobi_unclassified(97);", "Bacteria;Chlorobi"),
            (
                "D_0__Bacteria;D_1__SAR324 clade(Marine group B)",
                "D_0__Bacteria;D_1__SAR324 clade(Marine group B)",
            ),
            (
                "Phoma_sp|U1|SH1.08FU|reps|k__Fungi;f__X_fam_Incertae_sedis;g__Phoma;s__Phoma_sp",
                "k__Fungi;f__;g__Phoma",
            ),
            (
                "d__Bacteria;s__Escherichia coli [location=1..9] [ssu_len=9]",
                "d__Bacteria;s__Escherichia coli",
            ),
            ("k__Bacteria|p__Firmicutes", "k__Bacteria;p__Firmicutes"),
            ("Unassigned", ""),
        ] {
            assert_eq!(super::respell(text), expected);
        }
    }
}
