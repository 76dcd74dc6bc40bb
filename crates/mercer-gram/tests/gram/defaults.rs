//! What a Gram matrix gets by writing only `size` and `block`.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mercer_gram::{Cost, Error, Gram, Operator, Precision, Result, check_block};

use crate::conformance::{Points, check};

/// `K[i][j] = min(i, j)`, which notes the largest block that it was asked for.
struct Minimum {
    size: usize,
    largest: AtomicUsize,
}

impl Gram for Minimum {
    fn size(&self) -> usize {
        self.size
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        check_block(self.size, rows, cols, out.len())?;
        self.largest.fetch_max(out.len(), Relaxed);
        let pairs = rows.iter().flat_map(|i| cols.iter().map(move |j| i.min(j)));
        out.iter_mut().zip(pairs).for_each(|(out, &entry)| *out = entry as f64);
        Ok(())
    }
}

/// Its blocks fail, so that only the operator can give an answer.
struct NoBlocks(Points);

impl Gram for NoBlocks {
    fn size(&self) -> usize {
        self.0.size()
    }

    fn block(&self, _: &[usize], _: &[usize], _: &mut [f64]) -> Result<()> {
        Err(Error::Other("no blocks".into()))
    }

    fn operator(&self, precision: Precision) -> Result<Option<Box<dyn Operator + '_>>> {
        assert_eq!(precision, Precision::Double);
        self.0.operator(precision)
    }

    fn cost(&self) -> Cost {
        self.0.cost()
    }
}

#[test]
fn every_method_follows_from_block() {
    check(&Minimum { size: 6, largest: 0.into() }, 6, |i, j| i.min(j) as f64);
}

#[test]
fn large_requests_are_served_in_parts() {
    let gram = Minimum { size: 3000, largest: 0.into() };
    let all: Vec<usize> = (0..gram.size).collect();
    let mut single = vec![f32::NAN; all.len().pow(2)];
    gram.block_f32(&all, &all, &mut single).unwrap();
    assert!(single.iter().zip(0..).all(|(&entry, at)| entry == (at / 3000).min(at % 3000) as f32));

    let coefficients: Vec<f64> = all.iter().map(|&i| i as f64).collect();
    let mut sums = vec![0.0; all.len()];
    gram.accumulate(&all, &coefficients, &all, &mut sums).unwrap();
    let sum = |j| all.iter().map(|i| i * i.min(j)).sum::<usize>() as f64;
    assert_eq!(sums, all.iter().map(sum).collect::<Vec<_>>());
    assert!(gram.largest.into_inner() < single.len() / 2);
}

#[test]
fn accumulate_takes_the_operator_only_when_it_is_cheaper() {
    let accumulate = |product| {
        let mut out = [0.0];
        let gram = NoBlocks(Points { product, ..Points::five() });
        gram.accumulate(&[0], &[2.0], &[3], &mut out).map(|()| out[0])
    };
    assert_eq!(accumulate(0.1).unwrap(), -10.0);
    assert_eq!(accumulate(100.0).unwrap_err().to_string(), "no blocks");
}

#[test]
fn a_failing_block_fails_the_methods_built_on_it() {
    let gram = NoBlocks(Points::five());
    assert!(matches!(gram.block_f32(&[0], &[0], &mut [0.0]), Err(Error::Other(_))));
    assert!(matches!(gram.diagonal(&mut [0.0; 5]), Err(Error::Other(_))));
}

#[test]
fn references_and_boxes_keep_what_was_overridden() {
    let points = Points::five();
    let boxed: Box<dyn Gram> = Box::new(points.clone());
    for gram in [&boxed as &dyn Gram, &&points] {
        check(gram, 5, |i, j| points.entry(i, j));
        assert!(gram.restrict(&[0]).unwrap().is_some());
        assert_eq!(gram.cost(), points.cost());
    }
}

#[test]
fn a_block_costs_its_rows_and_its_entries() {
    let cost = Cost::per_entry(2.0).with_row(10.0).with_batch(0);
    assert_eq!((cost.block(3, 4), cost.batch, cost.product), (54.0, 1, None));
}
