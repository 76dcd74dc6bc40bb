//! Small pieces of messages.

use mercer::{Event, Monitor, Result, Warning, WarningKind};

/// How many names a message shows.
const SHOWN: usize = 5;

pub fn note(monitor: &dyn Monitor, message: String) -> Result<()> {
    Ok(monitor.report(Event::Note(&message))?)
}

pub fn warn(monitor: &dyn Monitor, message: String) -> Result<()> {
    Ok(monitor.report(Event::Warning(&Warning::new(WarningKind::Other, message)))?)
}

/// Such as `1 peak` and `2 peaks`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A user's text, quoted and cut short.
pub fn quote(text: &str) -> String {
    let shown: String = text.chars().take(40).flat_map(char::escape_debug).collect();
    format!("`{shown}{}`", if text.chars().nth(40).is_some() { "…" } else { "" })
}

/// The first few names, quoted.
pub fn some_names<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(SHOWN).map(quote).collect();
    shown.join(", ") + if names.next().is_some() { " and more" } else { "" }
}

/// Counts the records on chromosomes that a genome lacks.
#[derive(Debug, Default)]
pub struct Strays {
    pub count: usize,
    names: Vec<String>,
}

impl Strays {
    pub fn add(&mut self, chromosome: &str) {
        self.count += 1;
        if self.names.len() <= SHOWN && !self.names.iter().any(|name| name == chromosome) {
            self.names.push(chromosome.to_owned());
        }
    }

    /// A few are on contigs that the genome leaves out, but most mean that it is the wrong genome.
    pub fn judge(
        &self,
        file: &str,
        (total, noun): (usize, &str),
        genome: &crate::Genome,
        monitor: &dyn Monitor,
    ) -> Result<()> {
        if self.count == 0 {
            return Ok(());
        }
        let fact = format!(
            "{file}: {} of {} are on chromosomes that {} does not have: {}",
            self.count,
            counted(total, noun),
            genome.name(),
            some_names(self.names.iter().map(String::as_str))
        );
        if 2 * self.count <= total {
            return warn(monitor, format!("{fact}; they are left out"));
        }
        Err(mercer::Error::Data(format!(
            "{fact}. It has {}; give the genome that the file was made with, or remove those lines",
            some_names(genome.chromosomes().map(|(name, _)| name))
        )))
    }
}
