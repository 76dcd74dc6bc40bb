//! A fitted kernel on sequences, in words.

use mercer_gram::statistics::sort_down;

use super::{Fitted, Term};
use crate::Alphabet;
use crate::encode::Letters;

impl Fitted<Letters> {
    /// What the weight of a sum goes to, and what is approximate. `None` for one exact kernel.
    pub fn summary(&self) -> Option<String> {
        let (terms, mut subjects) = (&self.spec.terms, Vec::<(&str, f64)>::new());
        let total: f64 = terms.iter().map(Term::weight).sum();
        for term in terms.iter().filter(|_| terms.len() > 1) {
            let (subject, share) = (self.subject(term), 100.0 * term.weight() / total);
            match subjects.iter_mut().find(|own| own.0 == subject) {
                Some(own) => own.1 += share,
                None => subjects.push((subject, share)),
            }
        }
        sort_down(&mut subjects, |own| own.1);
        let shares = subjects.iter().enumerate().map(|(place, (subject, share))| {
            format!("{subject}: {share:.0}%{}", if place == 0 { " of the weight" } else { "" })
        });
        let approximate = terms.iter().filter_map(|term| {
            let count = term.drawn.as_ref()?.len();
            Some(format!("{} is approximate, through {count} landmarks", term.name))
        });
        Some(Vec::from_iter(shares.chain(approximate)).join("; ")).filter(|all| !all.is_empty())
    }

    fn subject(&self, term: &Term) -> &'static str {
        let has_one_strand = term.values().any(|(key, value)| key == "strands" && value == "1");
        match term.kernel.is_positional() {
            true => "position matters",
            false if has_one_strand && self.encoder.alphabet == Alphabet::dna() => "strand matters",
            false => term.kernel.subject(),
        }
    }
}
