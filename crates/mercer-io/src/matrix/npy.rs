//! Writes NumPy's `.npy` files.

use std::io::{self, Write};

/// Version 1.0 of the format, padded as it asks so that the values begin at a multiple of 64.
/// The array has two or three axes, and `kind` is NumPy's name for the type of its values.
pub(crate) fn write_header(out: &mut impl Write, kind: &str, shape: &[usize]) -> io::Result<()> {
    let shape = shape.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
    let header = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': ({shape})}}");
    out.write_all(b"\x93NUMPY\x01\x00")?;
    out.write_all(&118_u16.to_le_bytes())?;
    writeln!(out, "{header:117}")
}
