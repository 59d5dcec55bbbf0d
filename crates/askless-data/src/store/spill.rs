//! One array that grows at its end: in memory while it is small, and then in a scratch file.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use arrow_buffer::Buffer;
use bytemuck::Pod;
use memmap2::MmapMut;

use super::scratch::{HEAP_BYTES, Scratch};
use crate::{Result, memory};

pub(crate) struct Spill {
    /// Where to make the file, until that has been tried.
    folder: Option<PathBuf>,
    expected: usize,
    length: usize,
    memory: Option<MmapMut>,
    file: Option<Scratch>,
}

/// A finished array.
#[derive(Debug)]
pub(crate) struct Spilled {
    pub bytes: Buffer,
    file: Mutex<Option<Scratch>>,
}

impl Spill {
    /// For about `expected` bytes, or 0 if that is not known. Without a folder it stays in memory.
    pub fn new(folder: Option<&Path>, expected: usize) -> Self {
        Self { folder: folder.map(Into::into), expected, length: 0, memory: None, file: None }
    }

    pub fn push<T: Pod>(&mut self, values: &[T]) -> Result<()> {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        let (start, end) = (self.length, self.length + bytes.len());
        let room = end.max(self.expected);
        if let Some(folder) = self.folder.take_if(|_| room > HEAP_BYTES)
            && let Some(file) = Scratch::near(&folder)
        {
            self.memory.take().map_or(Ok(()), |memory| file.append(&memory[..start]))?;
            self.file = Some(file);
        }
        self.length = end;
        if let Some(file) = &self.file {
            return file.append(bytes);
        }
        let mut memory = match self.memory.take() {
            Some(memory) if memory.len() >= end => memory,
            smaller => {
                let mut memory = memory::zeroed(room.max(2 * start))?;
                memory[..start].copy_from_slice(&smaller.as_deref().unwrap_or_default()[..start]);
                memory
            }
        };
        memory[start..end].copy_from_slice(bytes);
        self.memory = Some(memory);
        Ok(())
    }

    pub fn finish(self) -> Result<Spilled> {
        let bytes = match (&self.file, self.memory) {
            (Some(file), _) => file.mapped()?,
            (None, Some(memory)) => memory::buffer(memory).slice_with_length(0, self.length),
            (None, None) => Buffer::default(),
        };
        Ok(Spilled { bytes, file: Mutex::new(self.file) })
    }
}

impl Spilled {
    /// The file that holds the array, for the one caller who may add to it and keep it.
    pub(super) fn take_file(&self) -> Option<Scratch> {
        self.file.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}
