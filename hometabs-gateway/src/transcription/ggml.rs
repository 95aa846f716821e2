//! Rewrites OpenAI's published weights as the one file that whisper.cpp loads, with its matrices in 8 bits.
//!
//! That file is a header, the mel filters, the vocabulary, and then each tensor behind its shape, type and name.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{BufReader, BufWriter, Read, Seek, SeekFrom, Write},
    path::Path,
};

use anyhow::{Context, ensure};
use half::f16;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use super::catalog::{CONFIG, FEATURES, VOCABULARY, WEIGHTS};

const MAGIC: &[u8; 4] = b"lmgg";
/// The header's fields, by their names in `config.json`.
const DIMENSIONS: [&str; 10] = [
    "vocab_size",
    "max_source_positions",
    "d_model",
    "encoder_attention_heads",
    "encoder_layers",
    "max_target_positions",
    "d_model",
    "decoder_attention_heads",
    "decoder_layers",
    "num_mel_bins",
];
/// "Mostly Q8_0", in the second version of that format.
const FILE_TYPE: usize = 2007;
/// So many weights share a scale.
const BLOCK: usize = 32;
/// Replaced in this order.
const NAMES: [(&str, &str); 16] = [
    ("model.", ""),
    ("layers.", "blocks."),
    ("encoder.layer_norm", "encoder.ln_post"),
    ("decoder.layer_norm", "decoder.ln"),
    ("embed_positions.weight", "positional_embedding"),
    ("embed_tokens", "token_embedding"),
    ("final_layer_norm", "mlp_ln"),
    ("_layer_norm", "_ln"),
    ("self_attn", "attn"),
    ("encoder_attn", "cross_attn"),
    ("q_proj", "query"),
    ("k_proj", "key"),
    ("v_proj", "value"),
    ("out_proj", "out"),
    ("fc1", "mlp.0"),
    ("fc2", "mlp.2"),
];

#[derive(Clone, Copy)]
enum Precision {
    Single = 0,
    Half = 1,
    Byte = 8,
}

#[derive(Deserialize)]
struct Tensor {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: (u64, u64),
}

#[derive(Deserialize)]
struct Features {
    mel_filters: Vec<Vec<f32>>,
}

pub fn is_one(path: &Path) -> bool {
    let mut start = [0; 4];
    path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *MAGIC
}

pub fn convert(folder: &Path, model: &Path) -> anyhow::Result<()> {
    fs::create_dir_all(model.parent().unwrap_or(folder))?;
    let part = model.with_extension("part");
    let mut out = BufWriter::new(File::create(&part)?);
    write_opening(folder, &mut out)?;
    let mut weights = BufReader::new(File::open(folder.join(WEIGHTS))?);
    let mut length = [0; 8];
    weights.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    let index: BTreeMap<String, Value> = serde_json::from_reader(weights.by_ref().take(length)).context(WEIGHTS)?;
    // The rest are notes, and a copy of the token embedding.
    for (name, tensor) in index.into_iter().filter(|(name, _)| name.starts_with("model.")) {
        let tensor: Tensor = serde_json::from_value(tensor)?;
        weights.seek(SeekFrom::Start(8 + length + tensor.data_offsets.0))?;
        write_tensor(&name, tensor, &mut weights, &mut out)?;
    }
    out.into_inner()?.sync_all()?;
    Ok(fs::rename(part, model)?)
}

fn write_opening(folder: &Path, out: &mut impl Write) -> anyhow::Result<()> {
    out.write_all(MAGIC)?;
    let config: Value = read_json(folder, CONFIG)?;
    for name in DIMENSIONS {
        write_numbers([config[name].as_u64().with_context(|| format!("{CONFIG} has no {name}"))? as usize], out)?;
    }
    let Features { mel_filters } = read_json(folder, FEATURES)?;
    write_numbers([FILE_TYPE, mel_filters.len(), mel_filters.first().map_or(0, Vec::len)], out)?;
    mel_filters.iter().flatten().try_for_each(|weight| out.write_all(&weight.to_le_bytes()))?;

    let vocabulary: BTreeMap<String, u32> = read_json(folder, VOCABULARY)?;
    // whisper.cpp adds the special tokens itself.
    let mut tokens: Vec<_> = vocabulary.into_iter().filter(|(token, _)| token != "<|endoftext|>").collect();
    tokens.sort_by_key(|(_, id)| *id);
    write_numbers([tokens.len()], out)?;
    // A byte that cannot be printed is spelled with a letter from U+0100 on.
    let hidden: Vec<u8> = (0..=32).chain(127..=160).chain([173]).collect();
    let byte = |letter: char| u8::try_from(letter).ok().or_else(|| hidden.get(letter as usize - 256).copied());
    for (token, _) in tokens {
        let bytes: Vec<u8> = token.chars().map(byte).collect::<Option<_>>().context(VOCABULARY)?;
        write_numbers([bytes.len()], out)?;
        out.write_all(&bytes)?;
    }
    Ok(())
}

fn write_tensor(name: &str, mut tensor: Tensor, weights: &mut impl Read, out: &mut impl Write) -> anyhow::Result<()> {
    let name = NAMES.iter().fold(name.to_owned(), |name, (theirs, ours)| name.replace(theirs, ours));
    let count: usize = tensor.shape.iter().product();
    ensure!(tensor.dtype == "F32" && count.is_multiple_of(BLOCK), "{name} is not in the form that OpenAI publishes");
    let precision = match tensor.shape.len() {
        3 => Precision::Half,
        2 if name.ends_with(".weight") => Precision::Byte,
        _ => Precision::Single,
    };
    if name.contains(".conv") && name.ends_with(".bias") {
        tensor.shape.push(1);
    }
    write_numbers([tensor.shape.len(), name.len(), precision as usize], out)?;
    write_numbers(tensor.shape.into_iter().rev(), out)?;
    out.write_all(name.as_bytes())?;
    let mut block = [[0; 4]; BLOCK];
    for _ in 0..count / BLOCK {
        weights.read_exact(block.as_flattened_mut())?;
        let values = block.map(f32::from_le_bytes);
        match precision {
            Precision::Single => out.write_all(block.as_flattened())?,
            Precision::Half => out.write_all(values.map(|value| f16::from_f32(value).to_le_bytes()).as_flattened())?,
            Precision::Byte => {
                let scale = values.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs())) / 127.0;
                out.write_all(&f16::from_f32(scale).to_le_bytes())?;
                out.write_all(&values.map(|value| (value / scale).round() as i8 as u8))?;
            }
        }
    }
    Ok(())
}

fn write_numbers(numbers: impl IntoIterator<Item = usize>, out: &mut impl Write) -> anyhow::Result<()> {
    numbers.into_iter().try_for_each(|number| Ok(out.write_all(&i32::try_from(number)?.to_le_bytes())?))
}

fn read_json<T: DeserializeOwned>(folder: &Path, name: &'static str) -> anyhow::Result<T> {
    serde_json::from_slice(&fs::read(folder.join(name)).context(name)?).context(name)
}
