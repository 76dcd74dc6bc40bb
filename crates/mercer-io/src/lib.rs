//! Readers and writers for the files that Mercer's users bring.
