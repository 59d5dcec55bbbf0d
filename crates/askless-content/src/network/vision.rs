//! Image embeddings from DINOv2 (Oquab et al. 2024): the class token of a vision transformer.
//!
//! The network takes any grid of patches, so an image keeps its shape and its edges rather than being cropped
//! to a square, and a small one costs little.

use image::RgbImage;
use serde::Deserialize;

use super::encoder::{Encoder, Family};
use super::weights::{Linear, Norm, Weights};
use super::{Checked, Config, settings, to_unit_length};
use crate::hub::{Files, PREPROCESSOR};
use crate::picture::resized;

const DINO: Family = Family {
    attention: "attention.attention",
    feed_forward: ["mlp.fc1", "mlp.fc2"],
    norms: ["norm1", "norm2"],
    scales: Some(["layer_scale1.lambda1", "layer_scale2.lambda1"]),
    normalises_first: true,
};

/// The most patches of one image: 224 × 224 pixels, the size at which the network was evaluated.
const PATCHES: f64 = 256.0;
/// A small image is enlarged until a patch covers this many of its pixels across.
const FINEST: f64 = 4.0;

#[derive(Deserialize)]
#[serde(default)]
struct Colours {
    image_mean: [f32; 3],
    image_std: [f32; 3],
}

impl Default for Colours {
    /// Those of ImageNet.
    fn default() -> Self {
        Self { image_mean: [0.485, 0.456, 0.406], image_std: [0.229, 0.224, 0.225] }
    }
}

pub(crate) struct ImageNetwork {
    colours: Colours,
    patch: usize,
    project: Linear,
    /// With its position added.
    class_token: Vec<f32>,
    /// For a square grid of patches.
    positions: Vec<f32>,
    encoder: Encoder,
    norm: Norm,
}

impl ImageNetwork {
    pub(super) fn load(files: &Files, config: &Config) -> Checked<Self> {
        let (weights, width, patch) = (Weights::new(files, config)?, config.hidden_size, config.patch_size);
        let mut class_token = weights.vector("embeddings.cls_token", width)?;
        let mut positions = weights.rows("embeddings.position_embeddings", width)?;
        super::add(&mut class_token, &positions);
        positions.drain(..width);
        if positions.is_empty() || !(1..=64).contains(&patch) {
            return Err("it has no grid of patches".into());
        }
        let projection = ["embeddings.patch_embeddings.projection".to_owned()];
        Ok(Self {
            colours: settings(files, PREPROCESSOR)?,
            patch,
            project: weights.projection(&projection, 3 * patch * patch, None)?,
            class_token,
            positions,
            encoder: Encoder::load(&weights, config, &DINO)?,
            norm: weights.norm("layernorm")?,
        })
    }

    /// A vector of length 1.
    pub fn embed(&self, image: &RgbImage) -> Vec<f32> {
        let (across, down) = grid(image.width().into(), image.height().into());
        let mut tokens = self.class_token.clone();
        self.push_positions(across, down, &mut tokens);
        self.project.add(&self.patches(image, across, down), &mut tokens[self.class_token.len()..]);
        self.encoder.run(&mut tokens, &[1 + across * down]);
        tokens.truncate(self.class_token.len());
        self.norm.apply(&mut tokens);
        to_unit_length(&mut tokens);
        tokens
    }

    /// A row for each patch: its red pixels, then the green and the blue.
    fn patches(&self, image: &RgbImage, across: usize, down: usize) -> Vec<f32> {
        let side = self.patch;
        let image = resized(image, (across * side) as u32, (down * side) as u32);
        let mut values = vec![0.0; image.len()];
        for (x, y, pixel) in image.enumerate_pixels() {
            let (x, y) = (x as usize, y as usize);
            let first = (y / side * across + x / side) * 3 * side * side + y % side * side + x % side;
            for (channel, value) in pixel.0.into_iter().enumerate() {
                let centred = f32::from(value) / 255.0 - self.colours.image_mean[channel];
                values[first + channel * side * side] = centred / self.colours.image_std[channel];
            }
        }
        values
    }

    /// The trained positions, interpolated to this grid.
    fn push_positions(&self, across: usize, down: usize, tokens: &mut Vec<f32>) {
        let width = self.class_token.len();
        let trained = (self.positions.len() / width).isqrt();
        for (y, x) in (0..down).flat_map(|y| (0..across).map(move |x| (y, x))) {
            let start = tokens.len();
            tokens.resize(start + width, 0.0);
            for (row, vertical) in cubic(y, down, trained) {
                for (column, horizontal) in cubic(x, across, trained) {
                    let (source, weight) =
                        (&self.positions[(row * trained + column) * width..], vertical * horizontal);
                    tokens[start..].iter_mut().zip(source).for_each(|(sum, value)| *sum += weight * value);
                }
            }
        }
    }
}

/// Patches across and down.
fn grid(width: f64, height: f64) -> (usize, usize) {
    let pixels = (width * height / PATCHES).sqrt().max(FINEST);
    let count = |length: f64| (length / pixels).round().clamp(1.0, PATCHES) as usize;
    (count(width), count(height))
}

/// The four of `sources` samples around sample `at` of `count`, and their weights in PyTorch's bicubic filter.
fn cubic(at: usize, count: usize, sources: usize) -> [(usize, f32); 4] {
    const A: f32 = -0.75;
    let centre = (at as f32 + 0.5) * sources as f32 / count as f32 - 0.5;
    [-1.0, 0.0, 1.0, 2.0].map(|step| {
        let source = centre.floor() + step;
        let t = (source - centre).abs();
        let weight = if t <= 1.0 {
            ((A + 2.0) * t - (A + 3.0)) * t * t + 1.0
        } else {
            A * (((t - 5.0) * t + 8.0) * t - 4.0)
        };
        ((source as usize).min(sources - 1), weight)
    })
}
