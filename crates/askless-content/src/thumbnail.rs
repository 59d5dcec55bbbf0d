//! Images as vectors without a network: their colours at a small size.

use std::sync::Arc;

use askless_core::{Dense, Interrupt};
use rayon::prelude::*;

use crate::network::to_unit_length;
use crate::picture::resized;
use crate::{Embedded, Image, Result, Unreadable};

const SIDE: u32 = 16;
const WIDTH: usize = (3 * SIDE * SIDE) as usize;

/// The image, if any, that `image` gives for each row, shrunk to 16 × 16 pixels and measured from mid-grey.
pub fn thumbnails(
    rows: usize,
    image: impl Fn(usize) -> Option<Image> + Sync,
    interrupt: &Interrupt,
) -> Result<Embedded> {
    let mut values = vec![0.0; rows * WIDTH];
    let fill = |(row, vector): (usize, &mut [f32])| {
        interrupt.check()?;
        let Some(image) = image(row) else { return Ok(None) };
        let small = image.decode().map(|image| resized(&image, SIDE, SIDE));
        for (slot, &value) in vector.iter_mut().zip(small.iter().flat_map(|small| small.iter())) {
            *slot = f32::from(value) - 127.5;
        }
        to_unit_length(vector);
        Ok(small.err().map(|cause| Unreadable { row, cause }))
    };
    let causes = values.par_chunks_mut(WIDTH).enumerate().map(fill).collect::<Result<Vec<_>>>()?;
    let unreadable = causes.into_iter().flatten().collect();
    Ok(Embedded { vectors: Dense::new(Arc::new(values), rows, WIDTH)?, unreadable })
}
