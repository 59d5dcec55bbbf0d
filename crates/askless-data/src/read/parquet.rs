//! Parquet files. A row group may be larger than memory, so threads share its columns rather than take one each.

use std::io::{BufReader, Read};

use arrow_array::RecordBatch;
use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};
use parquet::file::reader::{ChunkReader, Length};
use rayon::prelude::*;

use super::ReadOptions;
use super::input::{At, Input};
use crate::table::runs;
use crate::{Error, Result, Table, limits};

/// About this much is decoded at a time.
const BAND_BYTES: usize = 4 << 20;

pub(super) fn read(input: Input, options: &ReadOptions) -> Result<Table> {
    let source = &*input.source;
    let unreadable = |cause: ParquetError| Error::unreadable(source, "Parquet", cause);
    let metadata = ArrowReaderMetadata::load(&input, Default::default()).map_err(unreadable)?;
    let (schema, width) = (metadata.schema(), metadata.schema().fields().len());
    Error::check_limit(source, width, limits::COLUMNS, "columns")?;
    let limit = limits::decoded_bytes(input.size);
    let check =
        |bytes| Error::check_limit(source, bytes, limit, "bytes when decoded; write it without compression");
    let expected = decoded_size(metadata.metadata());
    check(expected)?;

    let rows = usize::try_from(metadata.metadata().file_metadata().num_rows()).unwrap_or(0);
    let band = (BAND_BYTES / (expected / rows.max(1)).max(1)).clamp(64, 1 << 16).next_power_of_two();
    let reader = |columns| {
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(input.clone(), metadata.clone());
        let columns = ProjectionMask::roots(builder.parquet_schema(), columns);
        builder.with_projection(columns).with_batch_size(band).build().map_err(unreadable)
    };
    let shares = runs(width, width.div_ceil(4 * rayon::current_num_threads()).max(1));
    let mut readers = shares.into_iter().map(reader).collect::<Result<Vec<_>>>()?;
    let mut next = || -> Result<Option<RecordBatch>> {
        let shares: Option<Vec<_>> = readers.par_iter_mut().map(Iterator::next).collect();
        let Some(shares) = shares.filter(|shares| !shares.is_empty()) else { return Ok(None) };
        let batch = shares.into_iter().collect::<std::result::Result<Vec<_>, _>>().and_then(|shares| {
            RecordBatch::try_new(
                schema.clone(),
                shares.iter().flat_map(|share| share.columns().to_vec()).collect(),
            )
        });
        batch.map(Some).map_err(|cause| unreadable(cause.into()))
    };

    let (mut spool, mut decoded) = (options.spool(), 0);
    let mut rows = Table::from_arrow(source, schema, &[])?;
    loop {
        let (pushed, batch) = rayon::join(|| spool.push(&rows), &mut next);
        let Some(batch) = pushed.and(batch)? else { return spool.finish() };
        // The file's own account of its size may be wrong.
        decoded += batch
            .columns()
            .iter()
            .filter_map(|cells| cells.to_data().get_slice_memory_size().ok())
            .sum::<usize>();
        check(decoded)?;
        rows = Table::from_arrow(source, schema, &[batch])?;
    }
}

/// The least that the file says its cells will take.
fn decoded_size(metadata: &ParquetMetaData) -> usize {
    let of = |chunk: &ColumnChunkMetaData| {
        let text = chunk.unencoded_byte_array_data_bytes().unwrap_or(0);
        chunk.num_values().saturating_mul(4).max(chunk.uncompressed_size()).max(text)
    };
    let sizes = metadata.row_groups().iter().flat_map(|group| group.columns()).map(of);
    sizes.fold(0, |total: usize, size| total.saturating_add(usize::try_from(size).unwrap_or(usize::MAX)))
}

impl Length for Input {
    fn len(&self) -> u64 {
        self.size as u64
    }
}

impl ChunkReader for Input {
    type T = BufReader<At>;

    fn get_read(&self, start: u64) -> parquet::errors::Result<Self::T> {
        Ok(BufReader::with_capacity(512, self.at(start as usize)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> parquet::errors::Result<Bytes> {
        // One byte more than the file has is as sure to fail as any greater length.
        let mut bytes = vec![0; length.min(self.size + 1)];
        self.at(start as usize).read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
