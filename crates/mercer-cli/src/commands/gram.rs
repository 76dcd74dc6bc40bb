use std::io;

use mercer::io::matrix::Writer;
use mercer::select::{MercerCheck, Verdict};
use mercer::{Error, Exporter, Kind, Result, Source};
use mercer_args::Gram;
use serde::Serialize;

use super::figures::{write_number, write_text};
use crate::log::Log;
use crate::outputs::{Format, Tables, create, summary_formats};

pub fn run(args: Gram, log: &Log) -> Result<()> {
    let inputs = args.input.iter().chain(&args.against).map(|path| path.as_path());
    let formats = match args.check {
        true => summary_formats(args.json),
        false => &[Format::TABLES, &[Format::Npy]].concat(),
    };
    let mut output = create(args.output.as_deref(), formats, inputs.chain(args.kernel.files()))?;
    log.make_way_for(&output);
    let exporter = Exporter::from(args.kernel.trainer(args.reading.encoding)?);
    let source = |paths| {
        let source = args.label_column.iter().fold(Source::files(paths), Source::label_column);
        args.kernel.apply(args.reading.apply(source))
    };
    let against = (!args.against.is_empty()).then(|| source(&args.against).read_unlabelled(log));
    let against = against.transpose()?;
    let data = match &against {
        Some(training) if matches!(training.kind(), Kind::Documents | Kind::Vectors) => {
            source(&args.input).like(training)
        }
        _ => source(&args.input),
    };
    let data = data.read_unlabelled(log)?;
    if args.check {
        let check = Check::new(&exporter.check(&data, log)?);
        log.clear();
        output.summary(&check, |mut out| check.write_table(&mut out))?;
        output.commit()?;
        let failure = || Error::Data(format!("the check failed: the matrix is {}", check.verdict));
        return if check.passes { Ok(()) } else { Err(failure()) };
    }

    let (rows, columns) = (data.len(), against.as_ref().unwrap_or(&data).len());
    let mut writer = match output.format {
        Format::Npy => Writer::npy(&mut output, rows, columns)?,
        format => Writer::text(&mut output, format),
    };
    log.note(format_args!("a matrix of {rows} rows and {columns} columns"));
    let write = |row: &[f64]| Ok(writer.write(row)?);
    match &against {
        Some(against) => exporter.gram_against(&data, against, log, write)?,
        None => exporter.gram(&data, log, write)?,
    }
    writer.finish()?;
    output.commit()
}

#[derive(Serialize)]
struct Check {
    passes: bool,
    verdict: &'static str,
    symmetric: bool,
    asymmetry: f64,
    smallest_eigenvalue: Option<f64>,
    largest_eigenvalue: Option<f64>,
    tolerance: f64,
    exact: bool,
    records: usize,
    examined: usize,
    message: String,
}

impl Check {
    fn new(check: &MercerCheck) -> Self {
        let symmetric = check.verdict != Verdict::Asymmetric;
        // Lanczos's method says nothing of a matrix that is not symmetric.
        let known = |eigenvalue| (symmetric || check.exact).then_some(eigenvalue);
        Self {
            passes: check.passes(),
            verdict: match check.verdict {
                Verdict::Semidefinite => "semidefinite",
                Verdict::WithinRounding => "within_rounding",
                Verdict::Asymmetric => "asymmetric",
                _ => "indefinite",
            },
            symmetric,
            asymmetry: check.asymmetry,
            smallest_eigenvalue: known(check.smallest_eigenvalue),
            largest_eigenvalue: known(check.largest_eigenvalue),
            tolerance: check.tolerance,
            exact: check.exact,
            records: check.size,
            examined: check.examined,
            message: check.to_string(),
        }
    }

    fn write_table(&self, table: &mut Tables) -> io::Result<()> {
        table.row(["property", "value"])?;
        write_text(table, "symmetric", Some(self.symmetric))?;
        write_number(table, "asymmetry", Some(self.asymmetry))?;
        write_number(table, "smallest_eigenvalue", self.smallest_eigenvalue)?;
        write_number(table, "largest_eigenvalue", self.largest_eigenvalue)?;
        write_number(table, "tolerance", Some(self.tolerance))?;
        write_number(table, "records", Some(self.records as f64))?;
        write_number(table, "examined", Some(self.examined as f64))?;
        write_text(table, "exact", Some(self.exact))?;
        table.row(["verdict", self.verdict])?;
        table.row(["message", &self.message])
    }
}
