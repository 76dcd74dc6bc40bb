//! NumPy's `.npy` files.

use std::fmt;
use std::io::{self, BufReader, Write};

use npyz::{Deserialize, NpyFile, Order};

use crate::input::{Stream, read_error};
use crate::{Error, Input, Result};

type Values = Box<dyn Iterator<Item = io::Result<f64>> + Send>;
type File = NpyFile<BufReader<Stream>>;

pub(super) struct Rows {
    name: String,
    /// In row-major order.
    values: Values,
    rows: u64,
    columns: u64,
    rows_read: u64,
}

impl Rows {
    pub fn new(input: Input) -> Result<Self> {
        let name = input.name().to_owned();
        if promised_bytes(input.head()).is_none() {
            return Err(Error::in_file(&name, "the header is damaged; save the array again"));
        }
        let file = NpyFile::new(BufReader::with_capacity(1 << 16, input.into_bytes()))
            .map_err(|error| read_error(&name, &error))?;
        let &[rows, columns @ 1..=u64::MAX] = file.shape() else {
            let shape = file.shape();
            let message = format!("the array has shape {shape:?}; save one with rows and columns");
            return Err(Error::in_file(&name, message));
        };
        let (order, dtype) = (file.order(), file.dtype().descr());
        let mut values = doubles(file).ok_or_else(|| {
            Error::in_file(&name, format!("the array holds {dtype}; save it with `.astype(float)`"))
        })?;
        if order == Order::Fortran {
            let by_column: Vec<f64> =
                values.collect::<io::Result<_>>().map_err(|error| read_error(&name, &error))?;
            let at = move |i| (i % columns * rows + i / columns) as usize;
            values = Box::new((0..by_column.len() as u64).map(move |i| Ok(by_column[at(i)])));
        }
        Ok(Self { name, values, rows, columns, rows_read: 0 })
    }

    pub fn read(&mut self, row: &mut Vec<f64>) -> Result<bool> {
        if self.rows_read == self.rows {
            return Ok(false);
        }
        self.rows_read += 1;
        for (column, value) in (1..=self.columns).zip(&mut self.values) {
            let value = value.map_err(|error| read_error(&self.name, &error))?;
            if !value.is_finite() {
                let row = self.rows_read;
                let message = format!("row {row}, column {column} is {value}; give finite numbers");
                return Err(Error::in_file(&self.name, message));
            }
            row.push(value);
        }
        Ok(true)
    }
}

impl fmt::Debug for Rows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, row {}", self.name, self.rows_read)
    }
}

/// The product of the header's numbers, which are the shape and the size of a value. npyz
/// multiplies them with no check for overflow.
fn promised_bytes(head: &[u8]) -> Option<u64> {
    let header = head.iter().skip_while(|&&byte| byte != b'{').take_while(|&&byte| byte != b'}');
    let header: String = header.map(|&byte| char::from(byte)).collect();
    let numbers = header.split(|c: char| !c.is_ascii_digit()).filter_map(|text| text.parse().ok());
    numbers.filter(|&number| number > 0).try_fold(1, u64::checked_mul)
}

/// The values in the file's order, if they are floats or integers.
fn doubles(file: File) -> Option<Values> {
    fn convert<T>(file: File, to_double: fn(T) -> f64) -> Option<Values>
    where
        T: Deserialize<TypeReader: Send> + 'static,
    {
        Some(Box::new(file.data::<T>().ok()?.map(move |value| value.map(to_double))))
    }
    // A type reads like `'<f8'`: byte order, kind, bytes.
    match file.dtype().descr().trim_matches(['\'', '<', '>', '|']) {
        "f8" => convert::<f64>(file, |value| value),
        "f4" => convert::<f32>(file, f64::from),
        "i8" => convert::<i64>(file, |value| value as f64),
        "i4" => convert::<i32>(file, f64::from),
        "i2" => convert::<i16>(file, f64::from),
        "i1" => convert::<i8>(file, f64::from),
        "u8" => convert::<u64>(file, |value| value as f64),
        "u4" => convert::<u32>(file, f64::from),
        "u2" => convert::<u16>(file, f64::from),
        "u1" => convert::<u8>(file, f64::from),
        _ => None,
    }
}

/// Version 1.0 of the format, padded as it asks so that the values begin at a multiple of 64.
/// The array has two or three axes, and `kind` is NumPy's name for the type of its values.
pub(crate) fn write_header(out: &mut impl Write, kind: &str, shape: &[usize]) -> io::Result<()> {
    let shape = shape.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
    let header = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': ({shape})}}");
    out.write_all(b"\x93NUMPY\x01\x00")?;
    out.write_all(&118_u16.to_le_bytes())?;
    writeln!(out, "{header:117}")
}
