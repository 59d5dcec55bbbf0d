//! Collecting the cells of some rows into columns, with a quick way for the lines that need no care.

use std::sync::Arc;

use arrow_array::{ArrayRef, StringArray};
use arrow_buffer::OffsetBuffer;

/// Cells up to this long are found and copied with no branch that depends on their length.
const SHORT: usize = 16;

pub(super) struct Columns(Vec<Cells>);

struct Cells {
    bytes: Vec<u8>,
    /// Where each cell starts, and the last one ends.
    offsets: Vec<i32>,
}

impl Columns {
    /// With room for about so many rows and bytes in all.
    pub fn new(width: usize, rows: usize, bytes: usize) -> Self {
        let column = |_| {
            let mut offsets = Vec::with_capacity(rows + 1);
            offsets.push(0);
            Cells { bytes: Vec::with_capacity(bytes / width + SHORT), offsets }
        };
        Self((0..width).map(column).collect())
    }

    /// Adds a row. Cells that it lacks are empty.
    pub fn push<'a>(&mut self, mut row: impl Iterator<Item = &'a str>) {
        for cells in &mut self.0 {
            cells.bytes.extend_from_slice(row.next().unwrap_or_default().as_bytes());
            cells.offsets.push(cells.bytes.len() as i32);
        }
    }

    /// Adds the line, with no quotation mark, that is the first `length` bytes of `text`. If it has not one cell for
    /// each column, or a cell starts with an apostrophe, this adds nothing and returns false.
    #[inline]
    pub fn push_plain(&mut self, text: &[u8], length: usize, separator: u8) -> bool {
        let (mut start, mut pushed) = (0, 0);
        for cells in &mut self.0 {
            let Some(short) = text.get(start..).and_then(<[u8]>::first_chunk::<SHORT>) else { break };
            if start > length || short[0] == b'\'' {
                break;
            }
            let mut size = position(short, separator).min(length - start);
            let end = cells.bytes.len();
            if size < SHORT {
                cells.bytes.extend_from_slice(short);
                cells.bytes.truncate(end + size);
            } else {
                size = memchr::memchr(separator, &text[start..length]).unwrap_or(length - start);
                cells.bytes.extend_from_slice(&text[start..start + size]);
            }
            cells.offsets.push((end + size) as i32);
            (start, pushed) = (start + size + 1, pushed + 1);
        }
        let is_whole = pushed == self.0.len() && start == length + 1;
        if !is_whole {
            self.0[..pushed].iter_mut().for_each(Cells::pop);
        }
        is_whole
    }

    /// The cells were cut from a text at ASCII characters, so they are text too.
    pub fn finish(self) -> Vec<ArrayRef> {
        let array = |Cells { bytes, offsets }| {
            Arc::new(StringArray::new(OffsetBuffer::new(offsets.into()), bytes.into(), None)) as ArrayRef
        };
        self.0.into_iter().map(array).collect()
    }
}

impl Cells {
    fn pop(&mut self) {
        self.offsets.pop();
        self.bytes.truncate(self.offsets.last().map_or(0, |&end| end as usize));
    }
}

/// Where a byte first comes, or else the length.
#[inline]
fn position(bytes: &[u8; SHORT], byte: u8) -> usize {
    const ONES: u128 = u128::MAX / 255;
    // The lowest bit set lies in the first byte that has no difference.
    let differences = u128::from_le_bytes(*bytes) ^ u128::from_le_bytes([byte; SHORT]);
    (differences.wrapping_sub(ONES) & !differences & (ONES << 7)).trailing_zeros() as usize / 8
}
