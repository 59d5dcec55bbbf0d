//! The largest input that askless takes.

/// Rows in a table: a row's id is 32 bits.
pub const ROWS: usize = u32::MAX as usize;

/// Columns in a table or a dense matrix.
pub const COLUMNS: usize = 100_000;

/// Columns in a sparse matrix.
pub const SPARSE_COLUMNS: usize = 1 << 24;

/// Bytes in one cell of a CSV or TSV file.
pub const CELL_BYTES: usize = 16 << 20;

/// Bytes in one row of a text file, or in one object of JSON Lines.
pub const ROW_BYTES: usize = 32 << 20;

/// Bytes in a text that is read whole: a JSON array, RIS or LIBSVM.
pub const WHOLE_BYTES: usize = i32::MAX as usize;

/// Bytes in a workbook, unpacked.
pub const WORKBOOK_BYTES: usize = 1 << 30;

/// What a gzipped file of this size may unpack to.
pub fn unpacked_bytes(size: usize) -> usize {
    size.saturating_mul(200).max(256 << 20)
}

/// What the cells of a Parquet file of this size may take. Columns that are mostly zeros pack far better than text.
pub fn decoded_bytes(size: usize) -> usize {
    size.saturating_mul(2000).max(1 << 30)
}

/// Cells in the rectangle around so many filled cells of a sheet.
pub fn sheet_cells(filled: usize) -> usize {
    filled.saturating_mul(64).max(1 << 21)
}

/// Levels of one category that get a feature of their own: the commonest.
pub const LEVELS: usize = 4096;
