//! Support vectors in a model file, with their scaling, imputation and one-hot coding.

use std::sync::Arc;

use mercer_data::{FeatureIndex, RowKind, TableSchema, Values, Vectors};
use mercer_kernels::Samples;
use mercer_kernels::vector::Vectors as _;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::arrays::{Floats, Integers, SparseRows, require};
use crate::Result;
use crate::encode::{Affine, Coding, Encoded, Points};

#[derive(Serialize, Deserialize)]
pub(super) struct Scaled {
    scale: String,
    features: Integers,
    dense: bool,
    table: Option<TableSchema>,
    fills: Floats,
    shifts: Floats,
    factors: Floats,
    rows: StoredRows,
}

/// Rows that are not `Coded` are as they were read, so pixels stay bytes and sparse rows sparse.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredRows {
    Bytes(ByteBuf),
    Floats(Floats),
    Sparse(SparseRows),
    Coded(SparseRows),
}

/// The support vectors of a [plain](Coding::is_plain) coding, by their features' own numbers.
pub(super) fn plain_rows(coding: &Coding, samples: &Points) -> SparseRows {
    let features = coding.inputs.features();
    match samples.is_coded() {
        false => sparse(samples.rows()),
        true => SparseRows::new((0..samples.count()).map(|row| {
            Vec::from_iter(samples.nonzeros(row).map(|(at, x)| (features[at], x))).into_iter()
        })),
    }
}

fn sparse(rows: &Vectors) -> SparseRows {
    SparseRows::with_room(rows.values().len(), (0..rows.len()).map(|row| rows.row(row)))
}

/// Rows whose features rise.
pub(super) fn checked(rows: &SparseRows) -> Result<Vectors> {
    let rows = rows.values()?;
    require((0..rows.len()).all(|row| rows.row(row).is_sorted_by(|a, b| a.0 < b.0)), "vectors")?;
    Ok(rows)
}

impl Scaled {
    pub fn has_notation(&self) -> bool {
        self.table.iter().flat_map(|table| &table.variables).any(|own| own.notation.is_some())
    }

    pub fn new(coding: &Coding, samples: &Points) -> Self {
        let all = |part: fn(&Affine) -> f64| coding.maps.iter().map(part).collect();
        let rows = samples.rows();
        Self {
            scale: coding.scaling.to_string(),
            features: coding.inputs.features().iter().copied().collect(),
            dense: coding.is_dense,
            table: coding.schema.as_deref().cloned(),
            fills: all(|map| map.fill),
            shifts: all(|map| map.shift),
            factors: all(|map| map.factor),
            rows: match (rows.width(), rows.values()) {
                _ if samples.is_coded() => StoredRows::Coded(sparse(rows)),
                (None, _) => StoredRows::Sparse(sparse(rows)),
                (_, Values::Bytes(all)) => StoredRows::Bytes(ByteBuf::from(all.clone())),
                (_, Values::Floats(all)) => StoredRows::Floats(Floats::new(all)),
            },
        }
    }

    pub fn into_encoded(self) -> Result<Encoded<Coding>> {
        let features: Vec<u64> = self.features.values()?.collect();
        let count = features.len();
        require(features.is_sorted_by(|a, b| a < b), "features")?;
        require(!self.dense || features.iter().copied().eq(1..=count as u64), "features")?;
        require(self.table.as_ref().is_none_or(|t| self.dense && is_sound(t, count)), "columns")?;
        let parts = [self.fills.values()?, self.shifts.values()?, self.factors.values()?];
        require(parts.iter().all(|part| part.len() == count), "scales")?;
        let [fills, shifts, factors] = parts;
        let map = |at: usize| Affine { fill: fills[at], shift: shifts[at], factor: factors[at] };
        let coding = Coding {
            inputs: FeatureIndex::new(features),
            is_dense: self.dense,
            schema: self.table.map(Arc::new),
            scaling: self.scale.parse()?,
            maps: (0..count).map(map).collect(),
        };
        require(!coding.is_plain(), "scales")?;
        let rows = match self.rows {
            StoredRows::Bytes(all) => dense(&coding, Values::Bytes(all.into_vec()))?,
            StoredRows::Floats(all) => dense(&coding, Values::Floats(all.values()?.into()))?,
            StoredRows::Sparse(rows) => checked(&rows)?,
            StoredRows::Coded(rows) => {
                let (rows, width) = (checked(&rows)?, coding.width());
                let fits = |feature: &u64| (1..=width as u64).contains(feature);
                require(rows.columns().features().iter().all(fits), "vectors")?;
                return Ok((coding.into(), Points::coded(rows, width).into()));
            }
        };
        let is_known = |feature: &u64| coding.inputs.find(*feature).is_some();
        require(rows.columns().features().iter().all(is_known), "vectors")?;
        Arc::new(coding).with_rows(&rows.into())
    }
}

fn is_sound(schema: &TableSchema, count: usize) -> bool {
    let mut categories = schema.variables.iter().filter_map(|one| one.categories.as_ref());
    let mut places = schema.variables.iter().map(|one| one.place).chain(schema.label);
    schema.variables.len() == count
        && places.all(|at| at < schema.width)
        && categories.all(|names| names.is_sorted_by(|a, b| a < b))
}

fn dense(coding: &Coding, values: Values) -> Result<Vectors> {
    let width = coding.inputs.len();
    require(coding.is_dense && width > 0 && values.len().is_multiple_of(width), "vectors")?;
    for input in 0..width {
        let Some(names) = coding.categories(input) else { continue };
        let mut codes = (input..values.len()).step_by(width).map(|at| values.get(at));
        let is_code = |code: f64| code.fract() == 0.0 && (0.0..=names.len() as f64).contains(&code);
        require(codes.all(is_code), "categories")?;
    }
    Ok(Vectors::dense(coding.schema.clone().map_or(RowKind::Plain, RowKind::Table), width, values))
}
