//! The largest input that askless takes.

/// Rows in a table: a row's id is 32 bits.
pub const ROWS: usize = u32::MAX as usize;

/// Columns in a table or a dense matrix.
pub const COLUMNS: usize = 100_000;

/// Columns in a sparse matrix.
pub const SPARSE_COLUMNS: usize = 1 << 24;

/// Bytes in one cell of a CSV or TSV file.
pub const CELL_BYTES: usize = 16 << 20;

/// Bytes in a file of JSON or RIS.
pub const RECORD_BYTES: usize = i32::MAX as usize;

/// Any gzipped file may unpack to this many bytes.
pub const UNPACKED_BYTES: usize = 1 << 30;

/// Beyond [`UNPACKED_BYTES`], a gzipped file may unpack to this many times its size.
pub const UNPACKED_RATIO: usize = 200;

/// Levels of one category that get a feature of their own: the commonest.
pub const LEVELS: usize = 4096;
