//! What every Gram matrix must do, and a small one to put behind the views.

use mercer_gram::{
    Cost, Error, Gram, Matrix, Operator, Precision, Result, check_block, check_product,
};

/// The products of points in the plane, with an operator and a `restrict` of its own.
#[derive(Clone)]
pub struct Points {
    pub points: Vec<[f64; 2]>,
    /// The cost that it claims for a product.
    pub product: f64,
}

impl Points {
    /// Five points, of which the one at index 2 is the origin.
    pub fn five() -> Self {
        let points = vec![[1.0, 2.0], [-0.3, 0.7], [0.0, 0.0], [3.0, -4.0], [0.1, 0.1]];
        Self { points, product: 0.0 }
    }

    pub fn entry(&self, i: usize, j: usize) -> f64 {
        self.points[i][0] * self.points[j][0] + self.points[i][1] * self.points[j][1]
    }
}

impl Gram for Points {
    fn size(&self) -> usize {
        self.points.len()
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        check_block(self.size(), rows, cols, out.len())?;
        out.copy_from_slice(&table(rows, cols, |i, j| self.entry(i, j)));
        Ok(())
    }

    fn restrict(&self, keep: &[usize]) -> Result<Option<Box<dyn Gram + '_>>> {
        check_block(self.size(), keep, &[], 0)?;
        Ok(Some(Box::new(Self { points: keep.iter().map(|&i| self.points[i]).collect(), ..*self })))
    }

    fn operator(&self, _: Precision) -> Result<Option<Box<dyn Operator + '_>>> {
        Ok(Some(Box::new(self.clone())))
    }

    fn cost(&self) -> Cost {
        Cost::per_entry(1.0).with_row(2.0).with_batch(4).with_product(self.product)
    }
}

impl Operator for Points {
    fn apply(&mut self, v: &[f64], out: &mut [f64]) -> Result<()> {
        for (v, out) in check_product(self.points.len(), v, out)? {
            let w: [f64; 2] =
                [0, 1].map(|k| self.points.iter().zip(v).map(|(x, v)| x[k] * v).sum());
            out.iter_mut().zip(&self.points).for_each(|(out, x)| *out = x[0] * w[0] + x[1] * w[1]);
        }
        Ok(())
    }
}

pub fn table(rows: &[usize], cols: &[usize], entry: impl Fn(usize, usize) -> f64) -> Vec<f64> {
    rows.iter().flat_map(|&i| cols.iter().map(move |&j| (i, j))).map(|(i, j)| entry(i, j)).collect()
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (a, b) in found.iter().zip(expected) {
        assert!((a - b).abs() <= tolerance * b.abs().max(1.0), "{a} is not {b}");
    }
}

#[track_caller]
pub fn assert_shape_error<T>(result: Result<T>) {
    let error = result.err();
    assert!(matches!(error, Some(Error::Shape(_))), "{error:?}");
}

/// Checks every method of a matrix of three or more samples against `entry`, and its refusals.
pub fn check(gram: &dyn Gram, size: usize, entry: impl Fn(usize, usize) -> f64) {
    assert_eq!(gram.size(), size);
    let all: Vec<usize> = (0..size).collect();
    let whole = table(&all, &all, &entry);
    assert_close(Matrix::from_gram(gram).unwrap().entries(), &whole, 1e-14);
    assert!(gram.as_slice().is_none_or(|entries| entries == whole));

    let (rows, cols) = ([2, 0, size - 1, 0], [1, size - 1, 1]);
    let mut block = [f64::NAN; 12];
    gram.block(&rows, &cols, &mut block).unwrap();
    assert_close(&block, &table(&rows, &cols, &entry), 1e-14);
    let mut single = [f32::NAN; 12];
    gram.block_f32(&rows, &cols, &mut single).unwrap();
    assert_close(&single.map(f64::from), &block, 3e-7);
    gram.block(&rows, &[], &mut []).unwrap();
    gram.block_f32(&rows, &[], &mut []).unwrap();
    gram.block(&[], &cols, &mut []).unwrap();

    let (coefficients, mut sums) = ([0.5, -2.0, 3.0, 1.0], [10.0; 3]);
    gram.accumulate(&rows, &coefficients, &cols, &mut sums).unwrap();
    let sum = |j| rows.iter().zip(coefficients).map(|(&i, c)| c * entry(i, j)).sum::<f64>();
    assert_close(&sums, &cols.map(|j| 10.0 + sum(j)), 1e-14);

    let mut diagonal = vec![f64::NAN; size];
    gram.diagonal(&mut diagonal).unwrap();
    assert_close(&diagonal, &all.iter().map(|&i| entry(i, i)).collect::<Vec<_>>(), 1e-14);

    if let Some(part) = gram.restrict(&rows).unwrap() {
        let part = Matrix::from_gram(&part).unwrap();
        assert_close(part.entries(), &table(&rows, &rows, &entry), 1e-14);
    }

    let operator = gram.operator(Precision::Double).unwrap();
    assert_eq!(operator.is_some(), gram.cost().product.is_some());
    if let Some(mut operator) = operator {
        let v: Vec<f64> = (0..2 * size).map(|i| (i as f64).cos()).collect();
        let row_times = |k, i| (0..size).map(|j| entry(i, j) * v[k * size + j]).sum();
        // Twice, as an operator keeps its scratch space.
        for _ in 0..2 {
            let mut product = vec![f64::NAN; 2 * size];
            operator.apply(&v, &mut product).unwrap();
            assert_close(&product, &table(&[0, 1], &all, row_times), 1e-13);
        }
        assert_shape_error(operator.apply(&v, &mut diagonal));
        assert_shape_error(operator.apply(&v[1..], &mut vec![0.0; 2 * size - 1]));
    }

    assert_shape_error(gram.block(&[size], &[0], &mut [0.0]));
    assert_shape_error(gram.block(&[0], &[size], &mut [0.0]));
    assert_shape_error(gram.block(&[0], &[0], &mut [0.0; 2]));
    assert_shape_error(gram.block_f32(&[size], &[0], &mut [0.0]));
    assert_shape_error(gram.block_f32(&[0], &[0], &mut []));
    assert_shape_error(gram.accumulate(&[size], &[1.0], &[0], &mut [0.0]));
    assert_shape_error(gram.accumulate(&[0], &[1.0], &[size], &mut [0.0]));
    assert_shape_error(gram.accumulate(&[0], &[], &[0], &mut [0.0]));
    assert_shape_error(gram.accumulate(&[0], &[1.0], &[0], &mut []));
    assert_shape_error(gram.diagonal(&mut diagonal[1..]));
    assert_shape_error(gram.restrict(&[size]));
}
