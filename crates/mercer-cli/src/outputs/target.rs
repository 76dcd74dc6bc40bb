//! One output, and the format that its name chose.

use std::io::{self, Write};
use std::path::Path;

use mercer::Result;
use mercer::io::{Output, tsv};

use super::Format;

pub struct Target {
    output: Output,
    pub format: Format,
}

impl Target {
    /// A name that ends in `.gz` is compressed. A model is a gzip file under any name.
    pub(super) fn open(path: &Path, format: Format) -> Result<Self> {
        let name = path.to_string_lossy().to_lowercase();
        let output = match name.ends_with(".gz") && format != Format::Model {
            true => Output::create_gzip(path)?,
            false => Output::create(path)?,
        };
        Ok(Self { output, format })
    }

    pub fn name(&self) -> &str {
        self.output.name()
    }

    pub fn is_stdout(&self) -> bool {
        self.output.is_stdout()
    }

    /// Whether it is a regular file, and no pipe or device.
    pub fn is_file(&self) -> bool {
        self.output.is_file()
    }

    /// A table with these columns, which needs [`tsv::Writer::finish`].
    pub fn table(
        &mut self,
        columns: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> tsv::Writer<&mut Output> {
        tsv::Writer::with_format(&mut self.output, self.format).header(columns)
    }

    /// Puts a command's only output in place.
    pub fn commit(self) -> Result<()> {
        Ok(self.output.commit()?)
    }

    pub(super) fn into_output(self) -> Output {
        self.output
    }
}

impl Write for Target {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.output.write(bytes)
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.output.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
