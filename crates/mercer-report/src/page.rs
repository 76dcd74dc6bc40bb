//! One self-contained HTML page.

use std::collections::BTreeSet;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::plot::Plot;
use crate::raster::data_url;
use crate::table::Table;
use crate::text;

/// No script may run, and nothing may be fetched.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; \
                      base-uri 'none'; form-action 'none'";

/// One HTML page that holds all that it shows: it has no script, makes no request, and prints well.
/// Each plot has a link that saves it as SVG.
#[derive(Clone, Debug)]
#[must_use]
pub struct Report {
    title: String,
    subtitle: Option<String>,
    headlines: Vec<(String, String)>,
    warnings: Vec<String>,
    sections: Vec<Section>,
    settings: Vec<(String, String)>,
}

/// A part of a [`Report`]: plots in a grid, then tables. One with neither is not shown.
#[derive(Clone, Debug)]
#[must_use]
pub struct Section {
    title: String,
    guide: String,
    plots: Vec<Plot>,
    tables: Vec<Table>,
}

impl Section {
    /// `guide` is a sentence or two on how to read it.
    pub fn new(title: impl Into<String>, guide: impl Into<String>) -> Self {
        Self { title: title.into(), guide: guide.into(), plots: Vec::new(), tables: Vec::new() }
    }

    /// Adds a plot.
    pub fn plot(mut self, plot: Plot) -> Self {
        self.plots.push(plot);
        self
    }

    /// Adds a table.
    pub fn table(mut self, table: Table) -> Self {
        self.tables.push(table);
        self
    }
}

impl Report {
    /// A page with nothing on it but its title.
    pub fn new(title: impl Into<String>) -> Self {
        let (headlines, warnings, sections, settings) = Default::default();
        Self { title: title.into(), subtitle: None, headlines, warnings, sections, settings }
    }

    /// Sets the line under the title.
    pub fn subtitle(self, subtitle: impl Into<String>) -> Self {
        Self { subtitle: Some(subtitle.into()), ..self }
    }

    /// Adds a figure in large type at the top. From a `±` on, `value` is set smaller.
    pub fn headline(mut self, label: impl Into<String>, value: impl Into<String>) -> Self {
        self.headlines.push((label.into(), value.into()));
        self
    }

    /// Adds a warning under the headlines.
    pub fn warning(mut self, warning: impl Into<String>) -> Self {
        self.warnings.push(warning.into());
        self
    }

    /// Adds a section.
    pub fn section(mut self, section: Section) -> Self {
        if !section.plots.is_empty() || !section.tables.is_empty() {
            self.sections.push(section);
        }
        self
    }

    /// Adds to the list of settings at the end, which are never shortened.
    pub fn setting(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.settings.push((name.into(), value.into()));
        self
    }

    /// Each plot in order, with its [file name](Plot::file_name), numbered if it is already taken.
    pub fn plots(&self) -> impl Iterator<Item = (String, &Plot)> {
        let mut taken = BTreeSet::new();
        self.sections.iter().flat_map(|section| &section.plots).map(move |plot| {
            let (mut name, mut copy) = (plot.file_name(), 1);
            while !taken.insert(name.clone()) {
                copy += 1;
                name = plot.file_name().replace(".svg", &format!("-{copy}.svg"));
            }
            (name, plot)
        })
    }

    /// The whole page.
    pub fn to_html(&self) -> String {
        let mut plots = self.plots();
        text::finish(html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) }
                    // Without an icon of its own, a browser would ask the server for one.
                    link rel="icon" href="data:,";
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body { main {
                    (self.header())
                    @for section in &self.sections {
                        section {
                            h2 { (section.title) }
                            p.guide { (section.guide) }
                            div.grid {
                                @for (name, plot) in plots.by_ref().take(section.plots.len()) { (figure(&name, plot)) }
                                @for table in &section.tables { (table.markup()) }
                            }
                        }
                    }
                    @if !self.settings.is_empty() {
                        section {
                            h2 { "Settings" }
                            dl.settings { @for (name, value) in &self.settings {
                                div { dt { (name) } dd { (value) } }
                            } }
                        }
                    }
                } }
            }
        })
    }

    fn header(&self) -> Markup {
        html! {
            header {
                h1 { (self.title) }
                @if let Some(subtitle) = &self.subtitle { p.subtitle { (subtitle) } }
                @if !self.headlines.is_empty() {
                    dl.headlines { @for (label, value) in &self.headlines {
                        @let (figure, spread) = value.split_at(value.find('±').unwrap_or(value.len()));
                        div { dt { (label) } dd { (figure) small { (spread) } } }
                    } }
                }
                @for warning in &self.warnings { p.warning { strong { "Warning" } " " (warning) } }
            }
        }
    }
}

fn figure(name: &str, plot: &Plot) -> Markup {
    let svg = plot.to_svg();
    html! {
        figure.wide[plot.is_wide()] {
            (PreEscaped(&svg))
            a.save download=(name) href=(data_url("image/svg+xml", svg.as_bytes())) { "Save SVG" }
        }
    }
}
