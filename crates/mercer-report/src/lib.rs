#![doc = include_str!("../README.md")]
//!
//! | to show | draw a |
//! |---|---|
//! | ROC and precision-recall curves | [`Curves`] |
//! | calibration, a search over one parameter, any lines or points | [`Chart`] |
//! | distributions of scores or slacks | [`Histogram`] |
//! | which classes are taken for which | [`ConfusionMatrix`] |
//! | a search over two parameters | [`HeatMap`] |
//! | a Gram matrix sorted by class | [`GramImage`] |
//! | top words or terms | [`Bars`] |
//! | a motif, or the importance of each letter | [`Logo`] |
//! | a classifier on two features | [`Boundary`] |
//!
//! Drawing cannot fail, and a [`Plot`] stays small whatever it is given: where it leaves something
//! out, such as values that are not finite or most of a thousand classes, a note under it says so.
//! All text is escaped. Colours suit colour-blind readers, and dashes, shapes or numbers repeat what
//! they tell.

mod axis;
mod bars;
mod boundary;
mod cells;
mod chart;
mod confusion;
mod curves;
mod frame;
mod glyphs;
mod gram;
mod heat_map;
mod histogram;
mod logo;
mod number;
mod page;
mod path;
mod plot;
mod raster;
mod table;
mod text;
mod theme;

pub use axis::Axis;
pub use bars::Bars;
pub use boundary::Boundary;
pub use chart::Chart;
pub use confusion::ConfusionMatrix;
pub use curves::Curves;
pub use gram::GramImage;
pub use heat_map::HeatMap;
pub use histogram::Histogram;
pub use logo::Logo;
pub use page::{Report, Section};
pub use plot::Plot;
pub use table::Table;
