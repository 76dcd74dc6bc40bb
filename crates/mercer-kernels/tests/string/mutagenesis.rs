//! Mutagenesis, against the scores of the changed sequences.

use mercer_kernels::string::*;

use crate::importance::{BETAS, DNA, assert_close, dna, sums};

#[test]
fn a_change_is_the_score_of_the_changed_sequence_less_the_score_now() {
    // Past 200 letters, a self-kernel is found from the words that change. These have many close words.
    let long =
        [&DNA.concat(), "ac-gt--AAAAAAAAAAAAAAAAAAAAAAAATATATATATATAT", &DNA.concat()].concat();
    let kernels = [
        dna(Gkm::new(8, 5)),
        dna(Gkm::new(7, 5)).strands(Strands::One),
        dna(Mismatch::new(5)).normalize(false),
        dna(Spectrum::new(1)),
    ];
    for kernel in kernels.map(|builder| builder.build().unwrap()) {
        let support = DNA[..3].iter().collect();
        let mutagenesis = Mutagenesis::new(&kernel, &support, &BETAS, u64::MAX).unwrap().unwrap();
        for x in [DNA[3], "TGACNCAG", "TGA-TCAG", &long] {
            let changed =
                |at: usize| [&x[..at / 4], &"ACGT"[at % 4..][..1], &x[at / 4 + 1..]].concat();
            let all: Sequences = (0..4 * x.len()).map(changed).chain([x.to_owned()]).collect();
            let (sum, changes) = mutagenesis.of(x.as_bytes()).unwrap();
            let found = Vec::from_iter(changes.iter().map(|change| sum + change).chain([sum]));
            assert_close(&found, &sums(&kernel, &DNA[..3], &BETAS, &all));
        }
    }
}

#[test]
fn kernels_that_a_change_reaches_everywhere_have_none() {
    let others = [dna(Gkm::new(7, 5)).rbf(1.0), dna(Gkm::new(7, 5).centre_weighted(4.0, 9))];
    for kernel in others.map(|builder| builder.build().unwrap()) {
        let support = DNA[..3].iter().collect();
        assert!(Mutagenesis::new(&kernel, &support, &BETAS, u64::MAX).unwrap().is_none());
    }
}
