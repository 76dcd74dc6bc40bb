//! Each cache policy's own work, for one request and the hints that go with it. No row is computed.
//!
//!     cargo bench --bench cache_policies

use std::time::Duration;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use mercer_cache::{PolicyKind, Trace};
use mercer_gram::Silent;
use mercer_kernels::{Kernel, Pairwise};
use mercer_solver::{Solver, Svc};

/// The requests of `smo` for two classes that overlap, under an RBF kernel.
fn record(samples: usize) -> Trace {
    let mut rng = fastrand::Rng::with_seed(1);
    let x: Vec<[f64; 4]> = (0..samples).map(|_| [(); 4].map(|()| rng.f64())).collect();
    let labels: Vec<bool> = x.iter().map(|x| x[0] + 0.3 * rng.f64() > 0.65).collect();
    let rbf = Pairwise::new(|a: &[f64; 4], b: &[f64; 4]| {
        (-30.0 * a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>()).exp()
    });
    let gram = rbf.gram(&x[..], &Silent).unwrap();
    Solver::new().record(&gram, 1, |_| Svc::new().problem(&labels), &Silent).unwrap().1
}

/// The time for a request should grow little with the number of rows.
fn policies(c: &mut Criterion) {
    let mut group = c.benchmark_group("replay");
    for samples in [1000, 16_000] {
        let trace = record(samples);
        let budget = trace.miss_curve().enough() / 10;
        group.throughput(Throughput::Elements(trace.requests() as u64));
        for policy in PolicyKind::ALL {
            let id = BenchmarkId::new(policy.name(), samples);
            group.bench_function(id, |b| b.iter(|| trace.replay(policy.make(), budget).unwrap()));
        }
        let id = |name| BenchmarkId::new(name, samples);
        group.bench_function(id("belady"), |b| b.iter(|| trace.bound(budget).unwrap()));
        group.bench_function(id("miss curve"), |b| b.iter(|| trace.miss_curve()));
    }
}

fn quick() -> Criterion {
    let second = Duration::from_secs(1);
    Criterion::default().sample_size(10).warm_up_time(second / 2).measurement_time(second)
}

criterion_group!(name = benches; config = quick(); targets = policies);
criterion_main!(benches);
