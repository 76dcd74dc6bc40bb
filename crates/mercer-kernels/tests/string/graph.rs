//! The diffusion kernel, against closed forms and a dense matrix exponential.

use mercer_gram::{Expansion, Silent, WarningKind};
use mercer_kernels::graph::{Graph, GraphKernel};
use mercer_kernels::{Error, Kernel, Predictor};
use nalgebra::DMatrix;
use proptest::prelude::*;

use crate::conformance::conforms;
use crate::invariants::{check_invariants, config, entries, finished, warnings};

/// `exp(−βL)` by scaling and squaring a Taylor series.
fn exponential(graph: &Graph, beta: f64) -> DMatrix<f64> {
    let (n, squarings) = (graph.nodes(), 10);
    let mut small = DMatrix::<f64>::zeros(n, n);
    for (u, v, weight) in graph.edges() {
        for (at, sign) in [((u, v), 1.0), ((v, u), 1.0), ((u, u), -1.0), ((v, v), -1.0)] {
            small[at] += sign * beta * weight / f64::from(1 << squarings);
        }
    }
    let identity = DMatrix::<f64>::identity(n, n);
    let taylor =
        (1..20).rev().fold(identity.clone(), |sum, j| &identity + &small * sum / f64::from(j));
    (0..squarings).fold(taylor, |matrix, _| &matrix * &matrix)
}

#[track_caller]
fn assert_entries(kernel: &GraphKernel, x: &[usize], expected: impl Fn(usize, usize) -> f64) {
    let mut diagonal = vec![0.0; x.len()];
    kernel.gram(x, &Silent).unwrap().diagonal(&mut diagonal).unwrap();
    let pairs =
        x.iter().flat_map(|&u| x.iter().map(move |&v| (u, v))).chain(x.iter().map(|&u| (u, u)));
    for ((u, v), found) in pairs.zip(entries(kernel, x).into_iter().chain(diagonal)) {
        assert!(
            (found - expected(u, v)).abs() < 1e-12,
            "{u}, {v}: {found} is not {}",
            expected(u, v)
        );
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn it_is_the_matrix_exponential(
        edges in prop::collection::vec((0..20usize, 0..20usize, 0.0..3.0), 0..60),
        x in prop::collection::vec(0..20usize, 3..20), power in -3.0..1.0, normalize: bool,
    ) {
        let (graph, beta) = (Graph::new(20, edges).unwrap(), 10_f64.powf(power));
        let (builder, dense) = (GraphKernel::builder(&graph).beta(beta), exponential(&graph, beta));
        assert_entries(&builder.build().unwrap(), &x, |u, v| dense[(u, v)]);

        let kernel = builder.normalize(normalize).build().unwrap();
        let raw: Vec<Vec<f64>> = x.iter().map(|&u| x.iter().map(|&v| dense[(u, v)]).collect()).collect();
        conforms(&kernel, [&x[..], &x[..2], &x[1..]], &finished(&raw, normalize, None));
        check_invariants(&kernel, &x[..]);
    }
}

#[test]
fn the_complete_graph_has_a_closed_form() {
    for (n, beta) in [(1, 1.0), (2, 1e-300), (7, 0.1), (60, 0.02), (60, 1.0), (5, 1e6)] {
        let edges = (0..n).flat_map(|u| (0..u).map(move |v| (u, v, 1.0)));
        let kernel =
            GraphKernel::builder(&Graph::new(n, edges).unwrap()).beta(beta).build().unwrap();
        let left = f64::exp(-(n as f64) * beta);
        assert_entries(&kernel, &[0, n / 2, n - 1], |u, v| {
            (1.0 - left) / n as f64 + f64::from(u == v) * left
        });
    }
}

#[test]
fn a_star_of_twenty_thousand_leaves_has_a_closed_form() {
    // The eigenvalues are 0, 1 on differences of leaves, and n + 1 on (n, −1, …, −1).
    let (leaves, n, beta) = (20_000, 20_000.0, 0.5_f64);
    let star = Graph::new(leaves + 1, (1..=leaves).map(|leaf| (0, leaf, 1.0))).unwrap();
    let kernel = GraphKernel::builder(&star).beta(beta).build().unwrap();
    assert_entries(&kernel, &[0, 1, leaves], |u, v| {
        let among_leaves = f64::from(u > 0 && v > 0) * (f64::from(u == v) - 1.0 / n);
        1.0 / (n + 1.0) + (-beta).exp() * among_leaves
    });
}

#[test]
fn the_spread_is_what_diffusion_has_not_yet_evened_out() {
    // A triangle, and a node alone.
    let graph = Graph::new(4, [(0, 1, 1.0), (1, 2, 1.0), (2, 0, 1.0)]).unwrap();
    let [mild, strong] =
        [1.0, 10.0].map(|beta| GraphKernel::builder(&graph).beta(beta).build().unwrap());
    assert!((mild.spread(&[3, 0, 3]).unwrap() - 2.0 / 3.0 * f64::exp(-3.0)).abs() < 1e-12);
    assert_eq!(mild.spread(&[3]).unwrap(), 1.0);
    let heard =
        |kernel: &GraphKernel| warnings(|monitor| drop(kernel.gram(&[0, 1], monitor).unwrap()));
    assert_eq!((heard(&mild), heard(&strong)), (vec![], vec![(WarningKind::Other, vec![])]));
}

#[test]
fn repeated_edges_count_once_and_loops_not_at_all() {
    let edges = [(2, 1, 0.5), (1, 2, 2.0), (0, 1, 1.0), (1, 0, 1.0), (3, 3, 1.0), (0, 3, 0.0)];
    let graph = Graph::new(5, edges).unwrap();
    assert_eq!(graph.edges().collect::<Vec<_>>(), [(0, 1, 1.0), (1, 2, 2.0)]);
    assert_eq!(Graph::new(graph.nodes(), graph.edges()).unwrap(), graph);
}

#[test]
fn nodes_with_no_path_to_the_support_are_named_and_score_the_bias() {
    let graph = Graph::new(7, [(4, 1, 1.0), (0, 4, 1.0), (5, 1, 1.0), (2, 3, 1.0)]).unwrap();
    let (kernel, mut expansion) =
        (GraphKernel::builder(&graph).build().unwrap(), Expansion::new(1));
    expansion.push([(0, 1.0)], 0.25).unwrap();
    for budget in [0, 1 << 20] {
        let predictor = Predictor::with_budget(&kernel, &[5][..], &expansion, budget).unwrap();
        assert_eq!(predictor.is_primal(), budget > 0);
        let heard = warnings(|monitor| {
            let values = predictor.decision_values(&[6, 0, 3], monitor).unwrap();
            assert!(values[0] == 0.25 && values[1] > 0.25 && values[2] == 0.25, "{values:?}");
        });
        assert_eq!(heard, [(WarningKind::NoFeatures, vec![0, 2])]);
    }
}

#[test]
fn bad_edges_nodes_and_parameters_are_refused() {
    for bad in [(0, 2, 1.0), (0, 1, -1.0), (0, 1, f64::NAN), (0, 1, f64::INFINITY)] {
        assert!(matches!(Graph::new(2, [(0, 1, 1.0), bad]), Err(Error::Sample { index: 1, .. })));
    }
    assert!(matches!(Graph::new(usize::MAX, []), Err(Error::Limit(_))));
    for (weight, beta) in [(1.0, 0.0), (1.0, f64::NAN), (1.0, 1e7), (f64::MAX, 1.0)] {
        let refusal =
            GraphKernel::builder(&Graph::new(2, [(0, 1, weight)]).unwrap()).beta(beta).build();
        assert!(matches!(refusal, Err(Error::Parameter { name: "beta", .. })));
    }
    let kernel = GraphKernel::builder(&Graph::new(2, []).unwrap()).build().unwrap();
    assert!(matches!(kernel.gram(&[1, 2], &Silent), Err(Error::Sample { index: 1, .. })));
    assert!(matches!(kernel.cross(&[1], &[2], &Silent), Err(Error::Shape(_))));
}
