//! Plots are read back with an XML parser and measured; pages are opened in Chromium.

mod awkward;
mod browser;
mod common;
mod page;
mod shapes;
