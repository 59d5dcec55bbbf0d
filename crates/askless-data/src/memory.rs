//! Moving large buffers between Arrow, the core and the operating system without copying them.

use std::fs::File;
use std::io;
use std::sync::Arc;

use arrow_buffer::{ArrowNativeType, Buffer, ScalarBuffer};
use askless_core::Storage;
use bytemuck::Pod;
use bytes::Bytes;
use memmap2::{Mmap, MmapMut};

use crate::{Error, Result};

/// An Arrow buffer over `owner`'s bytes, which it keeps alive.
pub(crate) fn buffer(owner: impl AsRef<[u8]> + Send + 'static) -> Buffer {
    Bytes::from_owner(owner).into()
}

/// An Arrow buffer over the caller's values.
pub(crate) fn borrowed<T: Pod>(values: Storage<T>) -> Buffer {
    struct AsBytes<T>(Storage<T>);
    impl<T: Pod> AsRef<[u8]> for AsBytes<T> {
        fn as_ref(&self) -> &[u8] {
            bytemuck::cast_slice((*self.0).as_ref())
        }
    }
    buffer(AsBytes(values))
}

/// The core's view of a buffer that is aligned for `T`.
pub(crate) fn storage<T: ArrowNativeType>(buffer: Buffer) -> Storage<T> {
    Arc::new(ScalarBuffer::<T>::from(buffer))
}

/// Room for `count` values, zeroed and page-aligned, on huge pages where the system has them.
pub(crate) fn zeroed<T>(count: usize) -> Result<MmapMut> {
    let memory = MmapMut::map_anon(count.saturating_mul(size_of::<T>())).map_err(Error::io("memory"))?;
    // Huge pages only make scans faster, so a refusal does not matter.
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
    Ok(memory)
}

/// A file, mapped into memory.
#[expect(unsafe_code, reason = "mapping a file has no safe form")]
pub(crate) fn mapped(file: &File) -> io::Result<Buffer> {
    // SAFETY: askless never changes a project's parts and caches in place: it renames a new file over the old
    // one, which lives on for as long as it is mapped. A user's CSV file is mapped only while its cells are
    // copied out, and nobody may write to a file while it is being read.
    Ok(buffer(unsafe { Mmap::map(file) }?))
}
