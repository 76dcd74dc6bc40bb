//! The keys that give a kernel its substitution matrix: `score=NAME` and `matrix=FILE`.

use mercer_io::{Input, SubstitutionMatrix};
use mercer_seq::Substitution;

use super::keys::Key;
use super::{MatrixFile, Value};
use crate::Result;

/// The name of a [built-in](Substitution::named) matrix.
#[derive(Clone, Copy, Debug)]
pub(super) struct BuiltIn(pub &'static str);

impl Value for BuiltIn {
    fn parse(text: &str) -> Result<Self, String> {
        let names = Substitution::names();
        let found = names.iter().find(|name| name.eq_ignore_ascii_case(text));
        found.map(|name| Self(name)).ok_or_else(|| format!("one of {}", names.join(", ")))
    }

    fn spell(&self) -> String {
        self.0.into()
    }
}

impl Value for MatrixFile {
    fn parse(path: &str) -> Result<Self, String> {
        Ok(Self { path: path.into(), scores: None })
    }

    fn spell(&self) -> String {
        self.path.clone()
    }
}

impl Key<MatrixFile> {
    /// Uses the key, and reads its file unless that is done.
    pub(super) fn scores(&mut self) -> Result<Option<Substitution>> {
        let Some(MatrixFile { path, scores }) = self.get() else { return Ok(None) };
        let scores = scores.map_or_else(|| read(&path), Ok)?;
        self.fill(scores.clone());
        Ok(Some(scores))
    }

    /// Gives the file's content, if a file is named.
    pub(super) fn fill(&mut self, scores: Substitution) {
        if let Some(file) = self.get() {
            self.set(MatrixFile { scores: Some(scores), ..file });
        }
    }
}

fn read(path: &str) -> Result<Substitution> {
    let matrix = SubstitutionMatrix::read(Input::open(path)?)?;
    Ok(Substitution::new(&String::from_utf8_lossy(matrix.letters()), matrix.scores().to_vec())?)
}
