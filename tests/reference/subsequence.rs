//! The subsequence kernel against kernlab's `stringdot(type = "sequence")`.

use mercer_gram::{Matrix, Silent};
use mercer_kernels::Kernel;
use mercer_kernels::string::{Alphabet, Sequences, SubsequenceKernel};
use mercer_kernels::text::{Subsequence, Symbols, TextKernel};

use crate::common::data_set;

#[test]
fn text_and_sequences_equal_kernlab() {
    let Some(folder) = data_set("kernlab_ref") else { return };
    let table = std::fs::read_to_string(folder.join("stringdot.tsv")).unwrap();
    let alphabet = Alphabet::from_letters(&('A'..='Z').collect::<String>()).unwrap();
    let mut counts = [0, 0];
    for line in table.lines() {
        let fields: Vec<&str> = line.split('\t').collect();
        let ["sequence", k, lambda, normalized, x, y, value] = fields[..] else { continue };
        let subsequence = Subsequence::new(k.parse().unwrap()).lambda(lambda.parse().unwrap());
        let (normalize, expected) = (normalized == "1", value.parse::<f64>().unwrap());

        let on_text = TextKernel::subsequence(subsequence).normalize(normalize).build().unwrap();
        let builder = SubsequenceKernel::builder(alphabet.clone(), subsequence);
        let on_sequences = builder.normalize(normalize).build().unwrap();
        let (texts, sequences) = (Symbols::from_iter([x, y]), Sequences::from_iter([x, y]));
        let mut grams = vec![on_text.gram(&texts, &Silent).unwrap()];
        // Sequences ignore case, and kernlab does not.
        if x.starts_with(char::is_uppercase) == y.starts_with(char::is_uppercase) {
            grams.push(on_sequences.gram(&sequences, &Silent).unwrap());
        }
        for (gram, count) in grams.iter().zip(&mut counts) {
            let found = Matrix::from_gram(gram).unwrap().entries()[1];
            assert!((found - expected).abs() <= 1e-13 * expected, "{found} for {line}");
            *count += 1;
        }
    }
    assert_eq!(counts, [270, 150]);
}
