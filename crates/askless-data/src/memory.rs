//! Moving large buffers between Arrow, the core and the operating system without copying them.

use std::fs::File;
use std::io;
use std::sync::Arc;

use arrow_buffer::{ArrowNativeType, Buffer, MutableBuffer, ScalarBuffer};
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

/// Below this size the allocator has used memory at hand, which costs no page faults.
const LARGE: usize = 4 << 20;

/// Room for so many bytes, zeroed and page-aligned, on huge pages where the system has them.
pub(crate) fn zeroed(bytes: usize) -> Result<MmapMut> {
    let memory = MmapMut::map_anon(bytes).map_err(Error::io("memory"))?;
    // Huge pages only make scans faster, so a refusal does not matter.
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
    Ok(memory)
}

/// What `fill` makes of `count` zeros, aligned for vector instructions.
pub(crate) fn filled<T: Pod>(count: usize, fill: impl FnOnce(&mut [T])) -> Result<Buffer> {
    let bytes = count.saturating_mul(size_of::<T>());
    if bytes < LARGE {
        let mut memory = MutableBuffer::from_len_zeroed(bytes);
        fill(bytemuck::cast_slice_mut(&mut memory));
        return Ok(memory.into());
    }
    let mut memory = zeroed(bytes)?;
    fill(bytemuck::cast_slice_mut(&mut memory));
    Ok(buffer(memory))
}

/// A file, mapped into memory.
#[expect(unsafe_code, reason = "mapping a file has no safe form")]
pub(crate) fn mapped(file: &File) -> io::Result<Buffer> {
    // SAFETY: askless never changes a project's parts and caches in place: it renames a new file over the old
    // one, which lives on for as long as it is mapped. A scratch file is only added to, and a user's
    // file is never mapped.
    Ok(buffer(unsafe { Mmap::map(file) }?))
}
