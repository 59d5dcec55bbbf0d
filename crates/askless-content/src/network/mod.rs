//! Pretrained transformer encoders: BERT for text and DINOv2 for images, from Hugging Face's files.

mod encoder;
mod text;
mod vision;
mod weights;

use serde::Deserialize;
use serde::de::DeserializeOwned;

pub(crate) use self::text::TextNetwork;
pub(crate) use self::vision::ImageNetwork;
use crate::Medium;
use crate::hub::{CONFIG, Files};

/// A result whose error says what is wrong with a model.
type Checked<T> = Result<T, String>;

pub(crate) enum Network {
    Text(Box<TextNetwork>),
    Images(Box<ImageNetwork>),
}

impl Network {
    pub fn load(files: &Files) -> Checked<Self> {
        let config = Config::of(files)?;
        Ok(match config.medium() {
            Medium::Text => Self::Text(TextNetwork::load(files, &config)?.into()),
            Medium::Images => Self::Images(ImageNetwork::load(files, &config)?.into()),
        })
    }
}

/// What `config.json` says of the architecture.
#[derive(Deserialize, Default)]
#[serde(default)]
pub(crate) struct Config {
    model_type: String,
    pub hidden_size: usize,
    hidden_act: String,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    layer_norm_eps: f32,
    position_embedding_type: Option<String>,
    patch_size: usize,
}

impl Config {
    pub fn of(files: &Files) -> Checked<Self> {
        let config: Self = settings(files, CONFIG)?;
        let Self { model_type, hidden_act, hidden_size: width, num_attention_heads: heads, .. } = &config;
        if !["bert", "dinov2"].contains(&model_type.as_str()) {
            Err(format!(
                "its type is {model_type:?}, and askless runs \"bert\" for text and \"dinov2\" for images"
            ))
        } else if hidden_act != "gelu"
            || config.position_embedding_type.as_ref().is_some_and(|kind| kind != "absolute")
        {
            Err("it needs the activation \"gelu\" and absolute positions".into())
        } else if *width == 0 || width.checked_rem(*heads) != Some(0) {
            Err(format!("a width of {width} cannot have {heads} heads"))
        } else {
            Ok(config)
        }
    }

    pub fn medium(&self) -> Medium {
        if self.model_type == "bert" { Medium::Text } else { Medium::Images }
    }
}

/// A JSON file of the model's, or the defaults if it has none.
fn settings<T: DeserializeOwned + Default>(files: &Files, name: &str) -> Checked<T> {
    let parsed = files.get(name).map(serde_json::from_slice).transpose();
    parsed.map(Option::unwrap_or_default).map_err(|cause| format!("{name}: {cause}"))
}

/// Scales a vector to length 1, unless it is all zeros.
pub(crate) fn to_unit_length(vector: &mut [f32]) {
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
    if length > 0.0 {
        vector.iter_mut().for_each(|value| *value /= length);
    }
}

fn add(sums: &mut [f32], values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}
