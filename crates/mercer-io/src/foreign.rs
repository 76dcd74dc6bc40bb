//! Formats that are not read, known by their signatures, and the way to convert each.

use memchr::memmem;

use crate::{Error, Format, Input, Result};

/// What shows a format.
enum Signature {
    /// Any of these bytes, at this offset.
    Bytes(usize, &'static [&'static [u8]]),
    /// A zip archive that is no workbook, with these bytes in the name or the content of an entry.
    Zip(&'static str),
    /// Text whose first line, or first after `%` comments, begins with one of the first strings, and
    /// which holds one of the second.
    Text(&'static [&'static str], &'static [&'static str]),
}

use Signature::*;

/// Each format's signature, its name, and what to do.
#[rustfmt::skip]
const FOREIGN: &[(Signature, &str, &str)] = &[
    // Tables and arrays.
    (Bytes(0, &[b"PAR1\x15"]), "a Parquet file", "save it as CSV, as with pandas' `read_parquet(FILE).to_csv(…)`, or give the frame to Mercer in Python"),
    (Bytes(0, &[b"ARROW1\0\0", b"FEA1\0\0\0\0"]), "an Arrow or Feather file", "save it as CSV, as with pandas' `read_feather(FILE).to_csv(…)`, or give the frame to Mercer in Python"),
    (Bytes(0, &[b"\xff\xff\xff\xff"]), "an Arrow stream", "save it as CSV, as with polars' `read_ipc_stream(FILE).write_csv(…)`"),
    (Bytes(0, &[b"\x89HDF\r\n\x1a\n"]), "an HDF5 file, such as .h5 or .h5ad", "open it with h5py or anndata, and save the records as .npy or CSV"),
    (Bytes(0, &[b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"]), "a Python pickle", "load it in Python, and save the records as CSV or .npy"),
    (Bytes(0, &[b"X\n\0\0\0"]), "an RDS file", "save it as CSV, with R's `write.csv(readRDS(FILE), …)`"),
    (Bytes(0, &[b"RDX2\nX\n", b"RDX3\nX\n"]), "an RData file", "`load` it in R, and save the table with `write.csv`"),
    (Bytes(0, &[b"MATLAB 5.0 MAT-file", b"MATLAB 7.3 MAT-file"]), "a MATLAB file", "save the records as CSV, with `writematrix`"),
    (Bytes(0, &[b"$FL2@(#)", b"$FL3@(#)"]), "an SPSS file", "save it as CSV, as with pandas' `read_spss(FILE).to_csv(…)`"),
    (Bytes(0, &[b"<stata_dta>"]), "a Stata file", "save it as CSV, with `export delimited`"),
    (Bytes(0, &[b"SQLite format 3\0"]), "an SQLite database", "save a table as CSV, with `sqlite3 -header -csv FILE 'select * from TABLE'`"),
    (Bytes(0, &[b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"]), "an .xls or .doc file, or a workbook with a password", "save it as .xlsx without one, as CSV or as plain text"),
    (Zip("mimetypeapplication/vnd.oasis.opendocument"), "an OpenDocument file, such as .ods or .odt", "save it as .xlsx, CSV or plain text"),
    (Text(&["@relation", "@RELATION", "@Relation"], &["@attribute", "@ATTRIBUTE", "@Attribute"]), "an ARFF file", "save it as CSV, in Weka or with SciPy's `loadarff`"),
    (Text(&["%%MatrixMarket"], &[""]), "a Matrix Market file", "read it with SciPy's `mmread`, and save it with scikit-learn's `dump_svmlight_file`"),
    // Sequences and places.
    (Text(&["LOCUS "], &["DEFINITION  ", "FEATURES  ", "ORIGIN"]), "a GenBank file", "save it as FASTA, as with `esl-reformat fasta FILE`"),
    (Text(&["ID   "], &[" BP.", " AA."]), "an EMBL or UniProt flat file", "save it as FASTA, as with `esl-reformat fasta FILE`"),
    (Text(&["# STOCKHOLM 1."], &[""]), "a Stockholm alignment", "save it as FASTA, as with `esl-reformat fasta FILE`"),
    (Text(&["CLUSTAL ", "MUSCLE ("], &["sequence alignment", "format alignment"]), "a Clustal alignment", "save it as FASTA, as with `esl-reformat fasta FILE`"),
    (Text(&["#NEXUS", "#nexus"], &[""]), "a NEXUS file", "save it as FASTA, as with Biopython's `SeqIO.convert`"),
    (Text(&["@HD\tVN:", "@SQ\tSN:", "@RG\tID:", "@PG\tID:"], &[""]), "a SAM file", "save the reads as FASTA, with `samtools fasta FILE`"),
    (Bytes(0, &[b"BAM\x01"]), "a BAM file", "save the reads as FASTA, with `samtools fasta FILE`"),
    (Bytes(0, &[b"CRAM\x02", b"CRAM\x03"]), "a CRAM file", "save the reads as FASTA, with `samtools fasta FILE`"),
    (Bytes(0, &[b"NCBI.sra"]), "an SRA run", "save the reads as FASTQ, with `fasterq-dump FILE`"),
    (Bytes(0, &[b"BCF\x02"]), "a BCF file", "save it as VCF, with `bcftools view FILE`"),
    (Bytes(0, &[b"\xeb\xf2\x89\x87"]), "a bigBed file", "save it as BED, with `bigBedToBed`"),
    (Bytes(0, &[b"\x26\xfc\x8f\x88"]), "a bigWig track", "give a BED file of its peaks"),
    (Bytes(0, &crate::two_bit::SIGNATURES), "a .2bit genome", "give it as the genome, neither compressed nor piped, or save it as FASTA, with `twoBitToFa`"),
    (Zip("/metadata.yaml"), "a QIIME 2 artifact", "unpack it, with `qiime tools export`"),
    // Documents and images.
    (Bytes(0, &[b"%PDF-"]), "a PDF file", "save it as plain text, as with `pdftotext FILE`"),
    (Zip("word/document.xml"), "a Word document", "save it as plain text, as with `pandoc -t plain FILE`"),
    (Bytes(0, &[b"\x89PNG", b"\xff\xd8\xff"]), "a PNG or JPEG image", "save the pixels of all the images as one .npy array"),
    // Containers.
    (Bytes(257, &[b"ustar\0", b"ustar  \0"]), "a tar archive", "unpack it with `tar -xf FILE`, and give the files in it"),
    (Bytes(0, &[b"7z\xbc\xaf\x27\x1c", b"Rar!\x1a\x07"]), "a 7z or RAR archive", "unpack it, and give the files in it"),
    (Text(&["version https://git-lfs.github.com/spec/"], &["oid "]), "a Git LFS pointer", "fetch the file itself, with `git lfs pull`"),
];

impl Input {
    /// Fails if the content shows a format that is not read, with its name and the way to convert it.
    /// Any text passes that is [said](Self::with_format) to be documents or a table.
    pub fn refuse_foreign(&self) -> Result<()> {
        let is_any_text = matches!(self.format, Some(Format::Text | Format::Lines | Format::Table));
        let text = if is_any_text { String::new() } else { self.head_text() };
        let Some((name, way)) = self.foreign(&text) else { return Ok(()) };
        let message = format!("this is {name}, which Mercer does not read here; {way}");
        Err(Error::in_file(self.name(), message))
    }

    /// The name of the format and what to do. Formats of text are looked for in `text`.
    pub(crate) fn foreign(&self, text: &str) -> Option<(&'static str, &'static str)> {
        let holds = |part: &str| memmem::find(&self.head, part.as_bytes()).is_some();
        let mut lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
        let first = [lines.clone().next(), lines.find(|line| !line.starts_with('%'))];
        let fits = |signature: &Signature| match *signature {
            Bytes(offset, any) => {
                let head = self.head.get(offset..).unwrap_or_default();
                any.iter().any(|bytes| head.starts_with(bytes))
            }
            Zip(part) => self.is_zip() && holds(part) && !holds("xl/workbook.xml"),
            Text(starts, marks) => {
                first.iter().flatten().any(|line| starts.iter().any(|one| line.starts_with(one)))
                    && marks.iter().any(|mark| text.contains(mark))
            }
        };
        FOREIGN.iter().find(|(signature, ..)| fits(signature)).map(|&(_, name, way)| (name, way))
    }
}
