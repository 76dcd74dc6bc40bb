//! The inner loops, on one thread and on generated sequences.
//!
//!     cargo bench --bench inner_loops

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use mercer_gram::{Expansion, Gram, Matrix, Precision, Silent};
use mercer_kernels::graph::{Graph, GraphKernel};
use mercer_kernels::string::*;
use mercer_kernels::text::{Symbols, TextKernel};
use mercer_kernels::{Kernel, Predictor};
use mercer_solver::{Engine, Solver, Svc};

const COUNT: usize = 2000;

fn sequences(alphabet: &Alphabet) -> Sequences {
    let (letters, mut state) = (alphabet.letters().as_bytes(), 1u64);
    let mut letter = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
        letters[(state >> 33) as usize % letters.len()]
    };
    (0..COUNT).map(|_| (0..200).map(|_| letter()).collect::<Vec<u8>>()).collect()
}

/// One kernel for each route.
fn kernels() -> Vec<(&'static str, StringKernel)> {
    let (dna, protein) = (Alphabet::dna, Alphabet::protein);
    let blosum = Score::substitution(Substitution::named("blosum62").unwrap(), 0.25);
    let long = Gkm::new(14, 6).max_mismatches(8).filter(Filter::None);
    let builders = [
        ("gkm l=11", StringKernel::builder(dna(), Gkm::default())),
        ("gkm l=10", StringKernel::builder(dna(), Gkm::new(10, 6))),
        ("gkm l=14", StringKernel::builder(dna(), long)),
        ("spectrum k=8", StringKernel::builder(dna(), Spectrum::new(8))),
        ("protein mismatch", StringKernel::builder(protein(), Mismatch::new(5))),
        ("protein window", StringKernel::builder(protein(), Window::new(4, blosum))),
    ];
    builders.into_iter().map(|(name, builder)| (name, builder.build().unwrap())).collect()
}

fn string_kernels(c: &mut Criterion) {
    let v: Vec<f64> = (0..COUNT).map(|i| (i as f64).sin()).collect();
    let all: Vec<usize> = (0..COUNT).collect();
    let mut expansion = Expansion::new(COUNT);
    expansion.push(v.iter().copied().enumerate(), 0.0).unwrap();

    for (name, kernel) in kernels() {
        let x = sequences(kernel.alphabet());
        let mut group = c.benchmark_group(name);
        group.throughput(Throughput::Elements(COUNT as u64));
        group.bench_function("index and self-kernels", |b| b.iter(|| kernel.gram(&x, &Silent)));

        let gram = kernel.gram(&x, &Silent).unwrap();
        let (mut rows, mut product) = (vec![0.0; 8 * COUNT], vec![0.0; COUNT]);
        group.bench_function("eight rows", |b| {
            b.iter(|| gram.block_f32(&all[..8], &all, &mut rows))
        });
        if let Some(mut operator) = gram.operator(Precision::Single).unwrap() {
            group.bench_function("product", |b| b.iter(|| operator.apply(&v, &mut product)));
        }
        let predictor = Predictor::new(&kernel, &x, &expansion).unwrap();
        if predictor.is_primal() {
            group.bench_function("predict", |b| b.iter(|| predictor.decision_values(&x, &Silent)));
        }
    }
}

/// One pass that reads and writes a table: as large as that of gkm at l = 11, and past any cache.
fn memory(c: &mut Criterion) {
    for entries in [1 << 21, 1 << 27] {
        let (mut table, mut group) = (vec![1.0_f32; entries], c.benchmark_group("memory"));
        group.throughput(Throughput::BytesDecimal(2 * size_of_val(&table[..]) as u64));
        group.bench_function(format!("{} MiB", entries >> 18), |b| {
            b.iter(|| black_box(&mut table).iter_mut().for_each(|entry| *entry += 1.0))
        });
    }
}

fn subsequences(c: &mut Criterion) {
    let letters = sequences(&Alphabet::protein());
    let text = |letters: &[u8]| letters[..80].iter().map(|&c| u32::from(c)).collect::<Vec<_>>();
    let x: Symbols = letters.iter().take(200).map(text).collect();
    let kernel = TextKernel::subsequence(Subsequence::new(5)).build().unwrap();
    c.bench_function("subsequence k=5/200 short texts", |b| {
        b.iter(|| Matrix::from_gram(&kernel.gram(&x, &Silent).unwrap()).unwrap())
    });
}

fn diffusion(c: &mut Criterion) {
    let nodes = 20_011;
    let edges = (0..nodes).flat_map(|u| (2..7).map(move |j| (u, (u * u + j * u + j) % nodes, 1.0)));
    let kernel = GraphKernel::builder(&Graph::new(nodes, edges).unwrap()).build().unwrap();
    let all: Vec<usize> = (0..COUNT).collect();
    let gram = kernel.gram(&all, &Silent).unwrap();
    let mut operator = gram.operator(Precision::Double).unwrap().unwrap();
    let (v, mut out) = (vec![1.0; COUNT], vec![0.0; 8 * COUNT]);
    c.bench_function("graph/eight rows", |b| b.iter(|| gram.block(&all[..8], &all, &mut out)));
    c.bench_function("graph/product", |b| b.iter(|| operator.apply(&v, &mut out[..COUNT])));
}

fn engines(c: &mut Criterion) {
    let kernel = StringKernel::builder(Alphabet::dna(), Spectrum::new(6)).build().unwrap();
    let x = sequences(kernel.alphabet());
    let labels: Vec<bool> = x.iter().map(|s| s.windows(4).any(|word| word == b"GATA")).collect();
    let gram = kernel.gram(&x, &Silent).unwrap();
    let matrix = Matrix::from_gram(&gram).unwrap();
    let runs: [(&str, &dyn Gram, Engine); 2] =
        [("smo on a matrix", &matrix, Engine::Smo), ("matrix-free", &gram, Engine::MatrixFree)];
    for (name, gram, engine) in runs {
        let svc = Svc::new().solver(Solver::new().engine(engine));
        c.bench_function(name, |b| b.iter(|| svc.fit(gram, black_box(&labels)).unwrap()));
    }
}

fn one_thread() -> Criterion {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let second = std::time::Duration::from_secs(1);
    Criterion::default().sample_size(10).warm_up_time(second / 2).measurement_time(second)
}

criterion_group!(name = benches; config = one_thread(); targets = string_kernels, memory, subsequences, diffusion, engines);
criterion_main!(benches);
