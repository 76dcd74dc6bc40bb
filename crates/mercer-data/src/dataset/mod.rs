//! Records in memory: their content, their names and their labels.

mod fields;
mod numbers;
mod origins;
mod primers;
mod records;
mod table;
mod texts;
mod vectors;

pub use origins::Origins;
pub use primers::Primers;
pub use records::{Content, Dataset, Field, Kind, Row};
pub use table::{ColumnRoles, TableSchema, Variable};
pub use texts::Texts;
pub use vectors::{FeatureIndex, RowKind, Values, Vectors};
