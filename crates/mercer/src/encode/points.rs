//! Rows as a kernel sees them. Each is coded when it is read, so that the data is not held twice.

use std::collections::HashMap;
use std::sync::Arc;

use mercer_data::messages::some_of;
use mercer_data::{FeatureIndex, RowKind, Values, Vectors};
use mercer_io::table::same_name;
use mercer_kernels::Samples;
use mercer_kernels::vector::{self, Vectors as _};
use sprs::CsMat;

use super::{Affine, Coding};
use crate::{Error, Result};

/// A kernel reads dense rows whole unless one-hot coding widens them by more than this factor.
const WIDEST_CODING: usize = 16;
/// A kernel reads sparse rows whole if their width is at most this many times their stored values.
const EMPTIEST: usize = 4;

/// The samples of vector kernels. The first columns are those of a [`Coding`]. Features that it
/// does not know come after them, as they are.
#[derive(Clone, Debug)]
pub(crate) struct Points {
    rows: Arc<Vectors>,
    view: View,
    width: usize,
    /// If dense rows are only scaled, each column's fill, shift and factor, in lists that vectorise.
    direct: Option<[Vec<f64>; 3]>,
}

#[derive(Clone, Debug)]
enum View {
    /// The rows are coded already, and count their columns from 1.
    Coded,
    Dense(Vec<Step>),
    Sparse {
        coding: Arc<Coding>,
        /// The columns in which a zero becomes something else.
        shifted: Vec<(usize, f64)>,
        unknown: FeatureIndex,
    },
}

/// What becomes of one value of a dense row.
#[derive(Clone, Debug)]
struct Step {
    place: usize,
    column: usize,
    map: Affine,
    /// For each number that stands for a category, its place among the coding's.
    categories: Option<Vec<Option<usize>>>,
}

impl Points {
    /// `file` is what errors call the rows.
    pub fn new(coding: &Arc<Coding>, rows: &Arc<Vectors>, file: &str) -> Result<Self> {
        let misfit = |reason: String| Error::data(format!("{file} {reason}"));
        let (known, columns) = (coding.width(), rows.columns());
        let is_unknown = |feature: &u64| coding.inputs.find(*feature).is_none();
        let unknown: Vec<_> = columns.features().iter().copied().filter(is_unknown).collect();
        if rows.width().is_some() {
            let mut steps = steps(coding, rows).map_err(misfit)?;
            let extra = unknown.iter().filter(|_| !coding.is_dense).zip(known..);
            let width = known + extra.clone().count();
            steps.extend(extra.map(|(&feature, column)| Step {
                place: feature as usize - 1,
                column,
                map: Affine::IDENTITY,
                categories: None,
            }));
            let is_direct = steps.iter().all(|s| s.categories.is_none() && s.place == s.column);
            let parts: [fn(&Affine) -> f64; 3] =
                [|map| map.fill, |map| map.shift, |map| map.factor];
            let direct = is_direct
                .then(|| parts.map(|part| steps.iter().map(|step| part(&step.map)).collect()));
            return Ok(Self { rows: rows.clone(), view: View::Dense(steps), width, direct });
        }
        if coding.schema.is_some() {
            return Err(misfit(
                "holds LIBSVM rows, but the model was trained on a table; give one like it".into(),
            ));
        }
        if let (true, Some(feature)) = (coding.is_dense, unknown.first()) {
            return Err(misfit(format!("has feature {feature}, but the model has 1 to {known}")));
        }
        let zeros = coding.maps.iter().map(|map| map.apply(0.0)).enumerate();
        let (shifted, width) =
            (zeros.filter(|zero| zero.1 != 0.0).collect(), known + unknown.len());
        let view =
            View::Sparse { coding: coding.clone(), shifted, unknown: FeatureIndex::new(unknown) };
        Ok(Self { rows: rows.clone(), view, width, direct: None })
    }

    /// Vectors of so many columns that need no coding. Their features count from 1.
    pub fn coded(rows: Vectors, width: usize) -> Self {
        Self { rows: Arc::new(rows), view: View::Coded, width, direct: None }
    }

    pub fn is_coded(&self) -> bool {
        matches!(self.view, View::Coded)
    }

    /// The rows, as they were given.
    pub fn rows(&self) -> &Vectors {
        &self.rows
    }

    /// The first `width` columns.
    pub fn to_matrix(&self, width: usize) -> CsMat<f64> {
        let row = |row| self.nonzeros(row).take_while(|pair| pair.0 < width);
        sparse_matrix((0..self.count()).map(row), width)
    }

    /// These rows as `coding` itself would hold them: nothing is missing, and a category is known
    /// by its place there.
    pub(super) fn select(&self, coding: &Coding, kept: &[usize]) -> Vectors {
        let steps = match (&self.view, self.rows.values(), &coding.schema) {
            (View::Dense(steps), Values::Floats(_), _) | (View::Dense(steps), _, Some(_)) => steps,
            _ => return self.rows.select(kept),
        };
        let form = coding.schema.clone().map_or(RowKind::Plain, RowKind::Table);
        let (mut some, mut row) = (Vectors::dense(form, steps.len(), Values::default()), vec![]);
        let value = self.rows.values().getter();
        for start in kept.iter().map(|&at| self.rows.range(at).start) {
            row.clear();
            row.extend(steps.iter().map(|step| {
                match (&step.categories, value(start + step.place)) {
                    (Some(all), code) => all[code as usize].map_or(0.0, |at| (at + 1) as f64),
                    (None, value) if value.is_nan() => step.map.fill,
                    (None, value) => value,
                }
            }));
            some.push_dense(&row);
        }
        some
    }

    /// Shows each cell of a table or an array that the coding has nothing for: its row, its input,
    /// and its category unless it is missing.
    pub(super) fn each_gap<'a>(&'a self, mut visit: impl FnMut(usize, usize, Option<&'a str>)) {
        let View::Dense(steps) = &self.view else { return };
        let (schema, values) = (self.rows.schema(), self.rows.values());
        let has_nan = |all: &[f64]| all.iter().fold(false, |found, value| found | value.is_nan());
        if schema.is_none() && !matches!(values, Values::Floats(all) if has_nan(all)) {
            return;
        }
        let get = values.getter();
        for row in 0..self.count() {
            let start = self.rows.range(row).start;
            for (input, step) in steps.iter().enumerate() {
                let value = get(start + step.place);
                let is_known = |all: &Vec<Option<usize>>| all[value as usize].is_some();
                if value.is_nan() || !step.categories.as_ref().is_none_or(is_known) {
                    let names =
                        schema.and_then(|own| own.variables[step.place].categories.as_ref());
                    let name = names.zip((value as usize).checked_sub(1));
                    visit(row, input, name.map(|(names, at)| names[at].as_str()));
                }
            }
        }
    }
}

/// A matrix of at least `width` columns, from each row's columns and values.
pub(crate) fn sparse_matrix(
    rows: impl IntoIterator<Item = impl IntoIterator<Item = (usize, f64)>>,
    width: usize,
) -> CsMat<f64> {
    let (mut starts, mut entries) = (vec![0], (Vec::new(), Vec::new()));
    for row in rows {
        entries.extend(row);
        starts.push(entries.0.len());
    }
    let width = entries.0.iter().fold(width, |most, &column| most.max(column + 1));
    CsMat::new((starts.len() - 1, width), starts, entries.0, entries.1)
}

/// The columns are those of the matrix, which must be stored by rows.
impl From<&CsMat<f64>> for Points {
    fn from(matrix: &CsMat<f64>) -> Self {
        let mut rows = Vectors::default();
        for row in matrix.outer_iterator() {
            rows.push(row.iter().map(|(column, &value)| (column as u64 + 1, value)));
        }
        Self::coded(rows, matrix.cols())
    }
}

/// A step for each input. The error says how the rows differ from those of training.
fn steps(coding: &Coding, rows: &Vectors) -> Result<Vec<Step>, String> {
    let (mut steps, mut column) = (Vec::new(), 0);
    for (input, place) in places(coding, rows)?.into_iter().enumerate() {
        let own = rows.schema().and_then(|schema| schema.variables[place].categories.as_ref());
        let categories = match (coding.categories(input), own) {
            (None, None) => None,
            (Some(known), Some(own)) => {
                let places = own.iter().map(|name| known.binary_search(name).ok());
                Some([None].into_iter().chain(places).collect())
            }
            (known, _) => {
                let (now, then) =
                    if known.is_some() { ("numbers", "words") } else { ("words", "numbers") };
                let title = coding.title(input);
                return Err(format!("has {now} for {title}, which had {then} in training"));
            }
        };
        steps.push(Step { place, column, map: coding.maps[input], categories });
        column += coding.categories(input).map_or(1, <[String]>::len);
    }
    Ok(steps)
}

/// Where each input is in dense rows: by its name if both sides have names, and else in order.
fn places(coding: &Coding, rows: &Vectors) -> Result<Vec<usize>, String> {
    if let (Some(known), Some(own)) = (&coding.schema, rows.schema())
        && known.has_header
        && own.has_header
    {
        let names = || own.variables.iter().map(|variable| variable.name.as_str());
        let exact: HashMap<_, _> = names().zip(0..).collect();
        let find = |name: &str| {
            exact.get(name).copied().or_else(|| names().position(|own| same_name(own, name)))
        };
        let places: Vec<_> = known.variables.iter().map(|one| find(&one.name)).collect();
        let lacking: Vec<_> = (0..places.len()).filter(|&at| places[at].is_none()).collect();
        return places.into_iter().collect::<Option<_>>().ok_or_else(|| {
            let titles = some_of(lacking.iter().map(|&at| known.title(at)), lacking.len());
            format!("has no column {titles}, which the model was trained on")
        });
    }
    let (width, features) = (rows.width().unwrap_or(0) as u64, coding.inputs.features());
    let last = features.last().copied().unwrap_or(0);
    if features.first() == Some(&0) {
        return Err(
            "counts its columns from 1, but the model has a feature 0; give LIBSVM rows".into()
        );
    }
    // Features after the last of a model's sparse rows may be real, but a table may also hold labels.
    if width < last || (width > last && (coding.is_dense || rows.schema().is_some())) {
        return Err(format!("has {width} values a record, but the model takes {last}"));
    }
    Ok(features.iter().map(|&feature| feature as usize - 1).collect())
}

impl Samples for Points {
    fn count(&self) -> usize {
        self.rows.len()
    }
}

impl vector::Vectors for Points {
    const SPARSE: bool = true;

    fn features(&self) -> usize {
        self.width
    }

    fn nonzeros(&self, i: usize) -> impl Iterator<Item = (usize, f64)> {
        let (rows, range) = (&self.rows, self.rows.range(i));
        match (&self.view, rows.values()) {
            (View::Dense(steps), Values::Bytes(all)) => code_dense(steps, &all[range]),
            (View::Dense(steps), Values::Floats(all)) => code_dense(steps, &all[range]),
            (View::Sparse { coding, shifted, unknown }, _) => {
                code_sparse(coding, shifted, unknown, rows, i)
            }
            (View::Coded, _) => {
                let pairs = rows.row(i).filter(|&(_, value)| value != 0.0);
                pairs.map(|(feature, value)| (feature as usize - 1, value)).collect()
            }
        }
        .into_iter()
    }

    fn is_whole(&self) -> bool {
        let stored = self.rows.values().len();
        let (values, ratio) = match &self.view {
            View::Dense(_) => (stored, WIDEST_CODING),
            View::Sparse { shifted, .. } => (stored.max(self.count() * shifted.len()), EMPTIEST),
            View::Coded => (stored, EMPTIEST),
        };
        self.count().saturating_mul(self.width) <= values.saturating_mul(ratio)
    }

    fn write_row(&self, i: usize, out: &mut [f64]) {
        let range = self.rows.range(i);
        match (&self.direct, &self.view, self.rows.values()) {
            (Some(maps), _, Values::Bytes(all)) => scale(maps, &all[range], out),
            (Some(maps), _, Values::Floats(all)) => scale(maps, &all[range], out),
            (None, View::Dense(steps), values) => {
                out.fill(0.0);
                let pairs =
                    steps.iter().map(|step| step.code(values.get(range.start + step.place)));
                pairs.flatten().for_each(|(column, value)| out[column] = value);
            }
            (None, ..) => {
                out.fill(0.0);
                self.nonzeros(i).for_each(|(column, value)| out[column] = value);
            }
        }
    }
}

impl Step {
    /// The column that a value sets, and what it becomes.
    #[inline]
    fn code(&self, value: f64) -> Option<(usize, f64)> {
        match &self.categories {
            None => Some((self.column, self.map.apply(value))),
            Some(all) => all[value as usize].map(|at| (self.column + at, 1.0)),
        }
    }
}

fn scale<T: Copy + Into<f64>>(maps: &[Vec<f64>; 3], row: &[T], out: &mut [f64]) {
    let [fills, shifts, factors] = maps;
    let maps = fills.iter().zip(shifts).zip(factors);
    for ((out, &value), ((&fill, &shift), &factor)) in out.iter_mut().zip(row).zip(maps) {
        *out = Affine { fill, shift, factor }.apply(value.into());
    }
}

fn code_dense<T: Copy + Into<f64>>(steps: &[Step], row: &[T]) -> Vec<(usize, f64)> {
    let (mut pairs, mut count) = (vec![(0, 0.0); steps.len()], 0);
    for step in steps {
        let pair = step.code(row[step.place].into()).unwrap_or((0, 0.0));
        // A zero is overwritten by the next value, as a branch here could not be predicted.
        pairs[count] = pair;
        count += usize::from(pair.1 != 0.0);
    }
    pairs.truncate(count);
    pairs
}

fn code_sparse(
    coding: &Coding,
    shifted: &[(usize, f64)],
    unknown: &FeatureIndex,
    rows: &Vectors,
    i: usize,
) -> Vec<(usize, f64)> {
    let mut pairs = Vec::with_capacity(rows.range(i).len() + shifted.len());
    let (mut zeros, mut beyond) = (shifted.iter().copied().peekable(), Vec::new());
    for (feature, value) in rows.row(i) {
        let Some(column) = coding.inputs.find(feature) else {
            let column = unknown.find(feature).filter(|_| value != 0.0);
            beyond.extend(column.map(|at| (coding.inputs.len() + at, value)));
            continue;
        };
        while let Some(zero) = zeros.next_if(|zero| zero.0 <= column) {
            pairs.extend((zero.0 < column).then_some(zero));
        }
        let value = coding.maps[column].apply(value);
        if value != 0.0 {
            pairs.push((column, value));
        }
    }
    pairs.extend(zeros.chain(beyond));
    pairs
}
