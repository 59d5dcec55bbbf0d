//! The tensors of a safetensors file, and the two kinds of layer that hold them.

use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::SimdOp;
use rten_tensor::NdTensorView;
use rten_vecmath::{Normalize, NormalizeOptions, Sum, SumSquareSub};
use safetensors::{Dtype, SafeTensors};

use super::{Checked, Config};
use crate::hub::{Files, WEIGHTS};

pub(super) struct Weights<'a> {
    tensors: SafeTensors<'a>,
    /// What stands before every name, in a file that was saved with a task's head.
    prefix: String,
    width: usize,
    epsilon: f32,
}

impl<'a> Weights<'a> {
    pub fn new(files: &'a Files, config: &Config) -> Checked<Self> {
        let tensors = SafeTensors::deserialize(files.get(WEIGHTS).unwrap_or_default())
            .map_err(|cause| format!("{WEIGHTS}: {cause}"))?;
        let prefix = format!("{}.", config.model_type);
        let is_prefixed = tensors.names().iter().any(|name| name.starts_with(&prefix));
        let prefix = if is_prefixed { prefix } else { String::new() };
        Ok(Self { tensors, prefix, width: config.hidden_size, epsilon: config.layer_norm_eps })
    }

    /// A tensor that is one or more rows of this length.
    pub fn rows(&self, name: &str, length: usize) -> Checked<Vec<f32>> {
        let tensor = (self.tensors.tensor(&format!("{}{name}", self.prefix)))
            .map_err(|_| format!("{WEIGHTS} has no tensor {name}"))?;
        if tensor.dtype() != Dtype::F32 {
            return Err(format!("its weights are {}, and askless reads F32", tensor.dtype()));
        }
        let values: Vec<f32> =
            tensor.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
        if values.is_empty() || !values.len().is_multiple_of(length) {
            return Err(misfit(name));
        }
        Ok(values)
    }

    pub fn vector(&self, name: &str, length: usize) -> Checked<Vec<f32>> {
        Some(self.rows(name, length)?).filter(|values| values.len() == length).ok_or_else(|| misfit(name))
    }

    /// Several layers side by side, with each output multiplied by its `scale`.
    pub fn linear(&self, names: &[String], inputs: usize, scale: Option<&[f32]>) -> Checked<Linear> {
        let (mut weights, mut bias) = (Vec::new(), Vec::new());
        for name in names {
            let own = self.rows(&format!("{name}.weight"), inputs)?;
            bias.extend(self.vector(&format!("{name}.bias"), own.len() / inputs)?);
            weights.extend(own);
        }
        for ((row, bias), scale) in
            weights.chunks_exact_mut(inputs).zip(&mut bias).zip(scale.unwrap_or_default())
        {
            row.iter_mut().chain([bias]).for_each(|value| *value *= scale);
        }
        let matrix = NdTensorView::from_data([bias.len(), inputs], &weights[..]);
        Ok(Linear { weights: GemmExecutor::<f32>::new().prepack_b(matrix.transposed()), bias })
    }

    /// Like [`linear`](Self::linear), for layers that must each give the network's width.
    pub fn projection(&self, names: &[String], inputs: usize, scale: Option<&[f32]>) -> Checked<Linear> {
        let linear = self.linear(names, inputs, scale)?;
        if linear.outputs() == names.len() * self.width { Ok(linear) } else { Err(misfit(&names[0])) }
    }

    pub fn norm(&self, name: &str) -> Checked<Norm> {
        let part = |part, old| {
            let vector = |part| self.vector(&format!("{name}.{part}"), self.width);
            vector(part).or_else(|problem| vector(old).map_err(|_| problem))
        };
        Ok(Norm { scale: part("weight", "gamma")?, shift: part("bias", "beta")?, epsilon: self.epsilon })
    }
}

fn misfit(name: &str) -> String {
    format!("the shape of {name} does not fit config.json")
}

/// y = Wx + b, with W packed once for the processor's matrix kernel.
pub(super) struct Linear {
    weights: PackedBMatrix<f32>,
    bias: Vec<f32>,
}

impl Linear {
    pub fn outputs(&self) -> usize {
        self.bias.len()
    }

    /// Sets `out` to the layer's output for each row of `input`.
    pub fn apply(&self, input: &[f32], out: &mut Vec<f32>) {
        out.resize(input.len() / self.weights.rows() * self.outputs(), 0.0);
        self.multiply(input, out, 0.0);
    }

    /// Adds the same to `out`.
    pub fn add(&self, input: &[f32], out: &mut [f32]) {
        self.multiply(input, out, 1.0);
    }

    fn multiply(&self, input: &[f32], out: &mut [f32], beta: f32) {
        let inputs = self.weights.rows();
        let input = NdTensorView::from_data([input.len() / inputs, inputs], input);
        let options = GemmOptions { beta, bias: Some(BiasVector::Row(&self.bias)), ..Default::default() };
        GemmExecutor::<f32>::new()
            .gemm(out, GemmInputA::Unpacked(input), GemmInputB::Packed(&self.weights), options)
            .expect("the shapes were checked on loading");
    }
}

/// Layer normalisation.
pub(super) struct Norm {
    scale: Vec<f32>,
    shift: Vec<f32>,
    epsilon: f32,
}

impl Norm {
    pub fn apply(&self, rows: &mut [f32]) {
        let width = self.scale.len();
        for row in rows.chunks_exact_mut(width) {
            let mean = Sum::new(row).dispatch() / width as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.shift),
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}
