//! One suite for every kernel: blocks, diagonals, products, predictions and features all follow from
//! the definition.

use mercer_gram::{Expansion, Gram, Matrix, Precision, Silent};
use mercer_kernels::string::*;
use mercer_kernels::{Error, Kernel, KernelSum, Pairwise, Predictor};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::definitions::{self, Reference, StrandScore, WordScore};

/// The options that all kernels share, and the sequences to try them on.
#[derive(Clone, Debug)]
struct Case {
    alphabet: Alphabet,
    both_strands: bool,
    normalize: bool,
    unknown: bool,
    rbf: Option<f64>,
    texts: Vec<String>,
}

/// The alphabets, each with the characters that its sequences are typed in.
const NUCLEIC: [(&str, &str); 2] = [("dna", "AAACCCGGGTTTacgtUN-"), ("rna", "AAACCCGGGUUUacguTR-")];
const OTHERS: [(&str, &str); 2] = [("protein", "AAAAKKKKLLLWYklX*-"), ("01x", "000111xxX2-")];

fn case(alphabets: &[(&'static str, &'static str)]) -> impl Strategy<Value = Case> + use<> {
    proptest::sample::select(alphabets.to_vec()).prop_flat_map(|(alphabet, characters)| {
        let character = proptest::sample::select(characters.chars().collect::<Vec<_>>());
        let text = prop::collection::vec(character, 0..45).prop_map(String::from_iter);
        let options = (any::<[bool; 3]>(), prop::option::weighted(0.15, 0.1..3.0));
        (options, prop::collection::vec(text, 3..7)).prop_map(move |((flags, rbf), texts)| {
            let alphabet: Alphabet = alphabet.parse().unwrap();
            let (both_strands, normalize) =
                (flags[0] && alphabet.is_nucleic(), flags[1] || rbf.is_some());
            Case { alphabet, both_strands, normalize, unknown: flags[2], rbf, texts }
        })
    })
}

fn any_case() -> impl Strategy<Value = Case> {
    case(&[NUCLEIC, OTHERS].concat())
}

impl Case {
    fn letters(&self) -> Vec<u8> {
        if self.alphabet.is_nucleic() { b"ACGT".into() } else { self.alphabet.letters().into() }
    }

    fn unknown(&self) -> Option<u8> {
        self.unknown.then(|| self.letters()[0])
    }

    fn options<D>(&self, builder: StringKernelBuilder<D>) -> StringKernelBuilder<D> {
        let strands = if self.both_strands { Strands::Two } else { Strands::One };
        let builder = builder.strands(strands).normalize(self.normalize);
        let builder = self.unknown().into_iter().fold(builder, StringKernelBuilder::unknown);
        self.rbf.into_iter().fold(builder, StringKernelBuilder::rbf)
    }

    fn check(
        self,
        definition: impl Definition,
        length: usize,
        shift: Option<usize>,
        score: WordScore,
    ) {
        self.check_words(definition, definitions::word_sum(length, score, shift, None));
    }

    fn check_words(self, definition: impl Definition, score: StrandScore) {
        let kernel =
            self.options(StringKernel::builder(self.alphabet.clone(), definition)).build().unwrap();
        self.check_kernel(&kernel, kernel.is_positional(), score, |x| {
            kernel.features(x, &Silent).ok()
        });
    }

    fn check_kernel(
        mut self,
        kernel: &dyn Kernel<Sequences>,
        positional: bool,
        score: StrandScore,
        features: impl Fn(&Sequences) -> Option<Features>,
    ) {
        if positional {
            self.texts.iter_mut().for_each(|text| *text = format!("{text:-<20.20}"));
        }
        let Self { both_strands, normalize, rbf, .. } = self;
        let (letters, unknown) = (self.letters(), self.unknown());
        let reference =
            Reference { letters, score, positional, both_strands, normalize, unknown, rbf };

        let x: Sequences = self.texts.iter().collect();
        if let Some(negative) = self.texts.iter().position(|text| reference.raw(text, text) < 0.0) {
            let refusal = kernel.gram(&x, &Silent).err();
            return assert!(
                matches!(refusal, Some(Error::Sample { index, .. }) if index == negative)
            );
        }
        let row = |a| self.texts.iter().map(|b| reference.value(a, b)).collect::<Vec<_>>();
        let expected: Vec<Vec<f64>> = self.texts.iter().map(|a| row(a)).collect();
        let (support, new) = (self.texts[..2].iter().collect(), self.texts[1..].iter().collect());
        conforms(kernel, [&x, &support, &new], &expected);
        if let Some(features) = features(&x) {
            let rows = features.matrix().to_dense();
            assert_close(rows.dot(&rows.t()).iter().copied(), &expected.concat(), &expected, 1e-10);
        }
    }
}

#[track_caller]
pub fn assert_close(
    found: impl IntoIterator<Item = f64>,
    wanted: &[f64],
    gram: &[Vec<f64>],
    tolerance: f64,
) {
    let scale = gram.concat().iter().fold(0.0, |most: f64, value| most.max(value.abs()));
    let found: Vec<f64> = found.into_iter().collect();
    assert_eq!(found.len(), wanted.len());
    let close = found.iter().zip(wanted).all(|(a, b)| (a - b).abs() <= tolerance * scale);
    assert!(close, "{found:?}\nis not\n{wanted:?}");
}

/// `support` holds the first two of `x`, and `new` all but the first.
pub fn conforms<S>(kernel: &dyn Kernel<S>, [x, support, new]: [&S; 3], expected: &[Vec<f64>])
where
    S: mercer_kernels::Samples + ?Sized,
{
    let size = expected.len();
    let close =
        |found: &[f64], wanted: &[f64]| assert_close(found.to_vec(), wanted, expected, 1e-10);
    let gram = kernel.gram(x, &Silent).unwrap();
    close(Matrix::from_gram(&gram).unwrap().entries(), &expected.concat());

    let (mut out, mut single) = (vec![0.0; size], vec![0.0; size]);
    gram.diagonal(&mut out).unwrap();
    close(&out, &(0..size).map(|i| expected[i][i]).collect::<Vec<_>>());
    gram.block_f32(&[1], &(0..size).collect::<Vec<_>>(), &mut single).unwrap();
    assert_close(single.into_iter().map(f64::from), &expected[1], expected, 1e-6);
    if let Some(part) = gram.restrict(&[2, 0]).unwrap() {
        let wanted = [expected[2][2], expected[2][0], expected[0][2], expected[0][0]];
        close(Matrix::from_gram(&part).unwrap().entries(), &wanted);
    }

    let v: Vec<f64> = (0..size).map(|i| 1.5 - i as f64).collect();
    let product: Vec<f64> =
        expected.iter().map(|row| row.iter().zip(&v).map(|(k, v)| k * v).sum()).collect();
    for (precision, tolerance) in [(Precision::Double, 1e-10), (Precision::Single, 1e-5)] {
        let operator = gram.operator(precision).unwrap();
        assert_eq!(operator.is_some(), gram.cost().product.is_some());
        if let Some(mut operator) = operator {
            operator.apply(&v, &mut out).unwrap();
            assert_close(out.clone(), &product, expected, tolerance);
        }
    }

    let mut expansion = Expansion::new(2);
    expansion.push([(1, -2.0), (0, 0.5)], 0.0).unwrap();
    expansion.push([(1, 1.0)], 0.0).unwrap();
    let wanted: Vec<f64> =
        expected[1..].iter().flat_map(|k| [0.5 * k[0] - 2.0 * k[1], k[1]]).collect();
    for budget in [0, 1 << 26] {
        let predictor = Predictor::with_budget(kernel, support, &expansion, budget).unwrap();
        assert!(budget > 0 || !predictor.is_primal());
        close(&predictor.decision_values(new, &Silent).unwrap(), &wanted);
    }
}

fn shift() -> impl Strategy<Value = Option<usize>> {
    prop::option::of(0..4usize)
}

fn window(case: Case, k: usize, shift: Option<usize>, score: Score, reference: WordScore) {
    case.check(shift.into_iter().fold(Window::new(k, score), Window::aligned), k, shift, reference);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_time: 2000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn spectrum(case in any_case(), k in prop_oneof![1..7usize, 7..34usize]) {
        case.check(Spectrum::new(k), k, None, definitions::spectrum());
    }

    #[test]
    fn mismatch(case in any_case(), k in 1..9usize, m in 0..3usize) {
        let k = if case.letters().len() > 4 { k.min(3) } else { k };
        let (m, letters) = (m.min(k - 1), case.letters());
        case.check(Mismatch::new(k).mismatches(m), k, None, definitions::mismatch(&letters, k, m));
    }

    #[test]
    fn gkm(case in any_case(), l in 1..9usize, k in 0..9usize, d in 0..5usize, filter in 0..3usize) {
        let filter = [Filter::None, Filter::Full, Filter::Truncated][filter];
        let l = if case.letters().len() > 4 && filter == Filter::Truncated { l.min(3) } else { l };
        let (k, d, letters) = (1 + k % l, d.min(l), case.letters());
        let gkm = Gkm::new(l, k).max_mismatches(d).filter(filter);
        case.check(gkm, l, None, definitions::gkm(&letters, l, k, d, filter));
    }

    #[test]
    fn gkm_with_words_too_long_for_a_table(case in any_case(), l in 14..17usize) {
        let gkm = Gkm::new(l, 6).max_mismatches(8).filter(Filter::None);
        let score = definitions::gkm(&case.letters(), l, 6, 8, Filter::None);
        case.check(gkm, l, None, score);
    }

    #[test]
    fn centre_weighted_gkm(case in any_case(), l in 2..9usize, half_life in 0.5..30f64, peak in 1..256usize) {
        let (k, letters) = (l - l / 3, case.letters());
        let gkm = Gkm::new(l, k).filter(Filter::None).centre_weighted(half_life, peak);
        let score = definitions::gkm(&letters, l, k, l - k, Filter::None);
        case.check_words(gkm, definitions::word_sum(l, score, None, Some((half_life, peak))));
    }

    #[test]
    fn weighted_degree(
        mut case in any_case(), d in 1..24usize, shift in prop_oneof![Just(0), 1..4usize, Just(30)],
    ) {
        // Long words match only among relatives.
        let first = case.texts[0].clone();
        case.texts.extend([first.clone(), format!("A{first}"), first.replacen('A', "C", 1)]);
        let builder = DegreeKernel::builder(case.alphabet.clone(), Degree::new(d).shift(shift));
        let kernel = case.options(builder).build().unwrap();
        let has_map = shift == 0 && case.rbf.is_none();
        let features = |x: &Sequences| has_map.then(|| kernel.features(x, &Silent).unwrap());
        case.check_kernel(&kernel, true, definitions::degree(d, shift), features);
    }

    #[test]
    fn gappy_pairs(case in any_case(), k in 1..4usize, m in 0..7usize) {
        let builder = GappyKernel::builder(case.alphabet.clone(), Gappy::new(k).max_gap(m));
        let kernel = case.options(builder).build().unwrap();
        let has_map = case.rbf.is_none();
        let features = |x: &Sequences| has_map.then(|| kernel.features(x, &Silent).unwrap());
        case.check_kernel(&kernel, false, definitions::gappy(k, m), features);
    }

    #[test]
    fn window_of_matches(case in any_case(), k in 1..9usize, shift in shift(), halves in 1..7u8) {
        let power = f64::from(halves) / 2.0;
        window(case, k, shift, Score::matches(power), definitions::matches(power));
    }

    #[test]
    fn window_of_transitions(
        case in case(&NUCLEIC), k in 1..16usize, shift in shift(), ts in 0.0..1f64, tv in 0.0..0.5f64,
    ) {
        window(case, k, shift, Score::transitions(ts, tv), definitions::transitions(ts, tv));
    }

    #[test]
    fn window_of_substitutions(case in any_case(), k in 1..7usize, shift in shift(), beta in 0.1..1f64) {
        // B(a,b) = a·b gives S(a,b) = exp(−β(a − b)²/2), which needs no clipping.
        let (letters, value) = (case.letters(), |c: u8| f64::from(c) / 8.0);
        let scores = letters.iter().flat_map(|&a| letters.iter().map(move |&b| value(a) * value(b)));
        let matrix = Substitution::new(str::from_utf8(&letters).unwrap(), scores.collect()).unwrap();
        let gaussian = move |a, b| f64::exp(-beta * (value(a) - value(b)).powi(2) / 2.0);
        window(case, k, shift, Score::substitution(matrix, beta), definitions::product(gaussian));
    }

    #[test]
    fn window_of_markers(case in case(&NUCLEIC), k in 3..12usize, shift in shift()) {
        let reference = definitions::markers(&[&["A", "G"], &["T", "AT", "ACGT"], &["CT"]]);
        window(case, k, shift, Score::markers(["AG", "uwn", "Y"]), reference);
    }
}

#[test]
fn negative_eigenvalues_of_a_substitution_matrix_are_clipped() {
    // S = [[1, 3], [3, 1]] has the eigenvalues 4 and −2, so what is left is [[2, 2], [2, 2]].
    let matrix = Substitution::new("AB", vec![0.0, 3f64.ln(), 3f64.ln(), 0.0]).unwrap();
    let window = Window::new(1, Score::substitution(matrix, 1.0));
    let kernel =
        StringKernel::builder("AB".parse().unwrap(), window).normalize(false).build().unwrap();
    let x = ["A", "B"].into_iter().collect();
    let gram = Matrix::from_gram(&kernel.gram(&x, &Silent).unwrap()).unwrap();
    assert!(gram.entries().iter().all(|entry| (entry - 2.0).abs() < 1e-12), "{gram:?}");
}

#[test]
fn degree_and_gappy_agree_with_their_products_on_many_sequences() {
    let mut state = 1u32;
    let mut base = |_| {
        state = state.wrapping_mul(1664525).wrapping_add(1013904223);
        b"AAAAACCCCGGGTTTN"[(state >> 28) as usize]
    };
    let x: Sequences = (0..150).map(|_| (0..30).map(&mut base).collect::<Vec<u8>>()).collect();
    let degree = |shift| DegreeKernel::builder(Alphabet::dna(), Degree::new(12).shift(shift));
    let kernels: [&dyn Kernel<Sequences>; 3] = [
        &degree(0).build().unwrap(),
        &degree(3).strands(Strands::Two).build().unwrap(),
        &GappyKernel::builder(Alphabet::dna(), Gappy::new(3)).build().unwrap(),
    ];
    for kernel in kernels {
        let matrix = Matrix::from_gram(&kernel.gram(&x, &Silent).unwrap()).unwrap();
        let rows: Vec<Vec<f64>> = matrix.entries().chunks(150).map(<[f64]>::to_vec).collect();
        let (support, new) = (x.iter().take(2).collect(), x.iter().skip(1).collect());
        conforms(kernel, [&x, &support, &new], &rows);
    }
}

#[test]
fn features_of_degree_and_gappy_are_named() {
    let x = ["ACN-T"].into_iter().collect();
    let degree = DegreeKernel::builder(Alphabet::rna(), Degree::new(3)).build().unwrap();
    let names: Vec<_> = degree.features(&x, &Silent).unwrap().names().collect();
    assert_eq!(names, ["AC@1", "A@1", "C@2", "U@5"]);
    let gappy = GappyKernel::builder(Alphabet::rna(), Gappy::new(1)).build().unwrap();
    let names: Vec<_> = gappy.features(&x, &Silent).unwrap().names().collect();
    assert_eq!(names, ["AC", "A..U", "C.U"]);
}

#[test]
fn a_sum_conforms() {
    let texts = ["MKVL", "KVLA", "MKKV"];
    let spectrum = |k| -> Box<dyn Kernel<Sequences>> {
        let builder = StringKernel::builder(Alphabet::protein(), Spectrum::new(k));
        Box::new(builder.normalize(false).build().unwrap())
    };
    let sum = KernelSum::new([(1.0, spectrum(2)), (10.0, spectrum(3))]).unwrap();
    let expected = [vec![23.0, 12.0, 2.0], vec![12.0, 23.0, 1.0], vec![2.0, 1.0, 23.0]];
    let [x, support, new] = [&texts[..], &texts[..2], &texts[1..]].map(Sequences::from_iter);
    conforms(&sum, [&x, &support, &new], &expected);
}

#[test]
fn a_closure_conforms() {
    let x = [1.0, 3.0, 2.0];
    let expected = [vec![1.0, 1.0, 1.0], vec![1.0, 3.0, 2.0], vec![1.0, 2.0, 2.0]];
    conforms(&Pairwise::new(|a: &f64, b: &f64| a.min(*b)), [&x[..], &x[..2], &x[1..]], &expected);

    let broken = Pairwise::new(|a: &f64, b: &f64| 1.0 / (a - b));
    assert!(matches!(
        Matrix::from_gram(&broken.gram(&x, &Silent).unwrap()),
        Err(Error::Sample { .. })
    ));
}
