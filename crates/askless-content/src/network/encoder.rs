//! The stack of attention layers that both networks share (Vaswani et al. 2017).
//!
//! Sequences lie end to end with no padding, so no work is wasted, and a sequence's result does not depend
//! on its neighbours.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::{Matrix, NdTensorView};
use rten_vecmath::{Gelu, Softmax};

use super::weights::{Linear, Norm, Weights};
use super::{Checked, Config};

/// What sets one family's layers apart.
pub(super) struct Family {
    /// The module that holds `query`, `key` and `value`.
    pub attention: &'static str,
    pub feed_forward: [&'static str; 2],
    pub norms: [&'static str; 2],
    /// Factors for what each half of a layer adds.
    pub scales: Option<[&'static str; 2]>,
    /// Each half normalises its input, rather than its output.
    pub normalises_first: bool,
}

pub(super) struct Encoder {
    layers: Vec<Layer>,
    width: usize,
    heads: usize,
    normalises_first: bool,
}

struct Layer {
    /// Queries, keys and values.
    project: Linear,
    merge: Linear,
    widen: Linear,
    narrow: Linear,
    norms: [Norm; 2],
}

impl Encoder {
    pub fn load(weights: &Weights<'_>, config: &Config, family: &Family) -> Checked<Self> {
        let width = config.hidden_size;
        let layer = |index| {
            let name = |part: &str| format!("encoder.layer.{index}.{part}");
            let scale = |half: usize| {
                family.scales.map(|names| weights.vector(&name(names[half]), width)).transpose()
            };
            let parts = ["query", "key", "value"].map(|part| name(&format!("{}.{part}", family.attention)));
            let widen = weights.linear(&[name(family.feed_forward[0])], width, None)?;
            Ok(Layer {
                project: weights.projection(&parts, width, None)?,
                merge: weights.projection(&[name("attention.output.dense")], width, scale(0)?.as_deref())?,
                narrow: weights.projection(
                    &[name(family.feed_forward[1])],
                    widen.outputs(),
                    scale(1)?.as_deref(),
                )?,
                widen,
                norms: [weights.norm(&name(family.norms[0]))?, weights.norm(&name(family.norms[1]))?],
            })
        };
        let layers = (0..config.num_hidden_layers).map(layer).collect::<Checked<_>>()?;
        Ok(Self {
            layers,
            width,
            heads: config.num_attention_heads,
            normalises_first: family.normalises_first,
        })
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// Transforms `tokens`, a row for each token of sequences that have these lengths.
    pub fn run(&self, tokens: &mut [f32], lengths: &[usize]) {
        let (mut normalised, mut projected, mut wide) = (Vec::new(), Vec::new(), Vec::new());
        let mut attended = vec![0.0; tokens.len()];
        let mut enter = |tokens: &[f32], norm: &Norm, linear: &Linear, out: &mut Vec<f32>| {
            if self.normalises_first {
                tokens.clone_into(&mut normalised);
                norm.apply(&mut normalised);
            }
            linear.apply(if self.normalises_first { &normalised } else { tokens }, out);
        };
        let leave = |inner: &[f32], linear: &Linear, norm: &Norm, tokens: &mut [f32]| {
            linear.add(inner, tokens);
            if !self.normalises_first {
                norm.apply(tokens);
            }
        };
        for Layer { project, merge, widen, narrow, norms } in &self.layers {
            enter(tokens, &norms[0], project, &mut projected);
            let mut start = 0;
            for size in lengths.iter().map(|length| length * self.width).filter(|&size| size > 0) {
                self.attend(&projected[3 * start..][..3 * size], &mut attended[start..][..size]);
                start += size;
            }
            leave(&attended, merge, &norms[0], tokens);

            enter(tokens, &norms[1], widen, &mut wide);
            Gelu {}.map_mut(&mut wide);
            leave(&wide, narrow, &norms[1], tokens);
        }
    }

    /// softmax(QKᵀ/√d)V for each head of one sequence.
    fn attend(&self, projected: &[f32], out: &mut [f32]) {
        let (length, depth, stride) = (out.len() / self.width, self.width / self.heads, 3 * self.width);
        let (mut scores, mut mixed) = (vec![0.0; length * length], vec![0.0; length * depth]);
        let gemm = GemmExecutor::<f32>::new();
        let multiply = |left: Matrix<'_>, right: Matrix<'_>, alpha, out: &mut [f32]| {
            let options = GemmOptions { alpha, ..Default::default() };
            gemm.gemm(out, GemmInputA::Unpacked(left), GemmInputB::Unpacked(right), options)
                .expect("the shapes agree");
        };
        for head in (0..self.width).step_by(depth) {
            let part = |part: usize, shape, strides| {
                NdTensorView::from_slice_with_strides(shape, &projected[part * self.width + head..], strides)
                    .expect("a head lies within its rows")
            };
            let (queries, keys) =
                (part(0, [length, depth], [stride, 1]), part(1, [depth, length], [1, stride]));
            multiply(queries, keys, (depth as f32).sqrt().recip(), &mut scores);
            for row in scores.chunks_exact_mut(length) {
                Softmax::new_mut(row).dispatch();
            }
            let weights = NdTensorView::from_data([length, length], &scores[..]);
            multiply(weights, part(2, [length, depth], [stride, 1]), 1.0, &mut mixed);
            for (token, mixed) in out.chunks_exact_mut(self.width).zip(mixed.chunks_exact(depth)) {
                token[head..][..depth].copy_from_slice(mixed);
            }
        }
    }
}
