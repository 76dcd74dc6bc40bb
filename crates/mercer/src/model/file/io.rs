//! Loading and saving a model.

use std::fs::File;
use std::io::{Cursor, Read, Write};
use std::path::Path;

use mercer_io::svm_model::SvmModel;
use mercer_io::{Input, Output, OutputFormat, WeightTable};

use super::body::Body;
use super::container;
use super::libsvm::read_libsvm;
use crate::{Error, Model, ModelFault, Result};

/// So many bytes of a file show whether it is Mercer's own.
const HEAD: u64 = 1 << 16;

impl Model {
    /// Reads a model file: Mercer's own, LIBSVM's or LS-GKM's.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let refuse = |table: Input| Error::Model {
            name: table.name().into(),
            fault: ModelFault::WeightTable,
        };
        Self::load_unless_table(path.as_ref())?.map_err(refuse)
    }

    /// The same, but a [`WeightTable`] is given back unread.
    #[doc(hidden)]
    pub fn load_unless_table(path: &Path) -> Result<Result<Self, Input>> {
        let name = path.display().to_string();
        let refuse = |fault| Error::Model { name: name.clone(), fault };
        let unreadable = |error| refuse(ModelFault::Unreadable(error));
        // The file may be a pipe, so nothing is read twice.
        let (mut file, mut head) = (File::open(path).map_err(unreadable)?, Vec::new());
        (&mut file).take(HEAD).read_to_end(&mut head).map_err(unreadable)?;
        if !container::is_foreign(&head) {
            return Self::decode(&mut head.chain(file)).map(Ok).map_err(refuse);
        }
        let input = Input::new(&name, Cursor::new(head).chain(file))?;
        match SvmModel::is_format_of(&input) {
            true => read_libsvm(input).map(Ok),
            false if WeightTable::is_format_of(&input) => Ok(Err(input)),
            false => Err(refuse(ModelFault::NotAModel)),
        }
    }

    /// Reads the bytes of a model file of Mercer's own.
    pub fn read(mut reader: impl Read) -> Result<Self> {
        Self::decode(&mut reader).map_err(|fault| Error::Model { name: "the stream".into(), fault })
    }

    fn decode(reader: &mut dyn Read) -> Result<Self, ModelFault> {
        let body: Body = container::read(reader)?;
        body.into_model().map_err(|error| ModelFault::Damaged(error.to_string()))
    }

    /// Writes a model file, whole or not at all. A name that promises another format, such as
    /// `.json` or `.pkl`, is refused.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_for(self.estimator(), path.as_ref())
    }

    /// The same, with what a Python estimator says of itself. Nothing here reads that.
    #[doc(hidden)]
    pub fn save_for(&self, estimator: Option<&str>, path: &Path) -> Result<()> {
        OutputFormat::choose(path, &[OutputFormat::Model])
            .map_err(|wrong| Error::usage(wrong.to_string()))?;
        let mut output = Output::create(path)?;
        self.write_for(estimator, &mut output)?;
        Ok(output.commit()?)
    }

    /// What it was [saved for](Self::save_for).
    #[doc(hidden)]
    pub fn estimator(&self) -> Option<&str> {
        self.estimator.as_deref()
    }

    /// Writes the bytes of a model file. The same model always gives the same bytes.
    pub fn write(&self, writer: impl Write) -> Result<()> {
        self.write_for(self.estimator(), writer)
    }

    fn write_for(&self, estimator: Option<&str>, writer: impl Write) -> Result<()> {
        let body = Body::new(self, estimator);
        Ok(container::write(body.version(), &body, writer)?)
    }
}
