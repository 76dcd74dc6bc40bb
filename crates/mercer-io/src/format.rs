//! The formats of samples, and their names.

use std::fmt;
use std::str::FromStr;

use crate::UnknownName;

macro_rules! formats {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// The format of a file of samples.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Format {
            $($(#[$doc])* $variant,)*
        }

        impl Format {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that [`str::parse`] takes.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

formats! {
    /// Sequences under `>` headers.
    Fasta = "fasta",
    /// Sequences under `@` headers, with qualities.
    Fastq = "fastq",
    /// One sequence a line.
    List = "list",
    /// A label and `index:value` pairs on each line.
    Libsvm = "libsvm",
    /// Bare rows of numbers, or NumPy's `.npy`.
    Matrix = "matrix",
    /// NumPy's `.npz` or, as in MNIST, IDX.
    Array = "array",
    /// Rows of cells between commas, tabs or semicolons, or an `.xlsx` workbook.
    Table = "table",
    /// A JSON object on each line, or an array of them.
    JsonLines = "jsonl",
    /// One document a line, with its labels as words like `__label__spam`.
    FastText = "fasttext",
    /// One document a line. It is never told from the content.
    Lines = "lines",
    /// One document. It is never told from the content.
    Text = "text",
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Format {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        let formats = || Self::ALL.iter().copied();
        let unknown = || UnknownName {
            what: "format",
            name: name.to_owned(),
            choices: formats().map(Self::name).collect::<Vec<_>>().join(", "),
        };
        match &*name.to_ascii_lowercase() {
            "csv" | "tsv" | "xlsx" => Ok(Self::Table),
            "json" => Ok(Self::JsonLines),
            "idx" | "npy" | "npz" => Ok(Self::Array),
            name => formats().find(|format| format.name() == name).ok_or_else(unknown),
        }
    }
}
