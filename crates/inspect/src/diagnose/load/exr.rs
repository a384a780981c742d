//! OpenEXR files, whose layers are found by name.

use std::io::Cursor;

use anyhow::{Result, bail, ensure};
use exr::prelude::{FlatSamples, MetaData, ReadChannels, ReadLayers, Sample, f16};

use crate::{
    diagnose::model::{Container, Texture},
    io::{limits, npy::Element},
};

pub const MAGIC: &[u8] = b"v/1\x01";
/// Names that say what a layer holds, the plainest first: Blender's, Arnold's, and those of Mitsuba's manual.
const NORMALS: [&str; 7] = ["normal", "normals", "sh_normal", "n", "nn", "*normal", "*nrm"];
const DEPTHS: [&str; 6] = ["depth", "z", "dd", "dd.y", "*depth", "*distance"];

/// The channels whose names are the same up to their last dot.
struct Layer {
    name: String,
    size: [usize; 2],
    channels: Vec<(String, FlatSamples)>,
}

pub struct Layers(Vec<Layer>);

impl Layers {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let mut samples = 0;
        for header in MetaData::read_from_buffered(bytes, false)?.headers {
            limits::check_frame(header.layer_size.0, header.layer_size.1)?;
            samples += header.layer_size.area() * header.channels.list.len();
        }
        ensure!(
            samples as u64 <= limits::FILE_BYTES / 4,
            "its layers hold more than the limit of 2 GiB; save only the normals and the depth"
        );
        let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
        let mut layers: Vec<Layer> = Vec::new();
        for part in
            reader.all_layers().all_attributes().from_buffered(Cursor::new(bytes))?.layer_data
        {
            let own = part.attributes.layer_name.map(|it| it.to_string()).unwrap_or_default();
            let names: Vec<_> =
                part.channel_data.list.iter().map(|it| it.name.to_string()).collect();
            for (full, channel) in names.iter().zip(part.channel_data.list) {
                let (name, letter) = match full.rsplit_once('.') {
                    Some(both) => both,
                    // Beside a colour, a plain Z is depth.
                    None if full == "Z" && !names.contains(&"X".into()) => ("Z", "Z"),
                    None => (own.as_str(), full.as_str()),
                };
                let (size, channel) =
                    ([part.size.0, part.size.1], (letter.to_uppercase(), channel.sample_data));
                match layers.iter_mut().find(|it| it.name == name && it.size == size) {
                    Some(layer) => layer.channels.push(channel),
                    None => layers.push(Layer { name: name.into(), size, channels: vec![channel] }),
                }
            }
        }
        Ok(Self(layers))
    }

    /// `wanted` is the user's name for the layer, or a part of it.
    pub fn normals(&self, wanted: Option<&str>) -> Result<Texture> {
        self.normal_layer(wanted)?.texture()
    }

    /// Of several, the one whose name is most like the normals'. `None` if no layer is named so.
    pub fn depth(&self, normals: Option<&str>) -> Result<Option<Texture>> {
        let beside = self.normal_layer(normals).ok();
        let others =
            Vec::from_iter(self.0.iter().filter(|it| beside.is_none_or(|own| own.name != it.name)));
        let shared = |layer: &&Layer| {
            let steps = beside.iter().flat_map(|it| it.name.split('.')).zip(layer.name.split('.'));
            steps.take_while(|(a, b)| a == b).count()
        };
        let nearest = best_named(&others, &DEPTHS).into_iter().rev().max_by_key(shared);
        nearest.map(Layer::texture).transpose()
    }

    /// For a file that was given as depth.
    pub fn only_depth(&self) -> Result<Texture> {
        match (&self.0[..], self.depth(None)?) {
            ([only], _) => only.texture(),
            (_, Some(depth)) => Ok(depth),
            _ => bail!("none of its layers is named as depth: {}", names(&self.0)),
        }
    }

    fn normal_layer(&self, wanted: Option<&str>) -> Result<&Layer> {
        let vectors = Vec::from_iter(self.0.iter().filter(|it| it.channels.len() > 1));
        let found = match (wanted.map(str::to_lowercase), &self.0[..], &vectors[..]) {
            (Some(wanted), ..) => {
                best_named(&Vec::from_iter(&self.0), &[&wanted, &format!("*{wanted}")])
            }
            (None, [only], _) => vec![only],
            (None, _, [only]) => vec![*only],
            (None, ..) => best_named(&vectors, &NORMALS),
        };
        match found[..] {
            [layer] => Ok(layer),
            [] => bail!(
                "none of its layers is named as {}; choose --target from: {}",
                wanted.unwrap_or("normals"),
                names(&self.0)
            ),
            _ => {
                bail!("several layers may hold the normals; choose --target from: {}", names(found))
            }
        }
    }
}

/// Those that the first pattern with any matches. A pattern is a name's last steps, or after `*`, any part.
fn best_named<'a>(layers: &[&'a Layer], patterns: &[&str]) -> Vec<&'a Layer> {
    let matches = |pattern: &&str| {
        let is_match = |layer: &&Layer| {
            let name = format!(".{}", layer.name.to_lowercase());
            pattern
                .strip_prefix('*')
                .map_or(name.ends_with(&format!(".{pattern}")), |part| name.contains(part))
        };
        Vec::from_iter(layers.iter().copied().filter(is_match))
    };
    patterns.iter().map(matches).find(|found| !found.is_empty()).unwrap_or_default()
}

fn names<'a>(layers: impl IntoIterator<Item = &'a Layer>) -> String {
    Vec::from_iter(layers.into_iter().map(|it| format!("'{}'", it.name))).join(", ")
}

impl Layer {
    fn texture(&self) -> Result<Texture> {
        // The file has them in the order of the alphabet.
        let mut channels = Vec::from_iter(&self.channels);
        channels
            .sort_by_key(|(name, _)| name.chars().next_back().and_then(|it| "RGBXYZAW".find(it)));
        let [width, height] = self.size;
        ensure!(
            channels.iter().all(|(_, it)| it.len() == width * height),
            "it has subsampled channels"
        );
        let value = |samples: &FlatSamples, pixel: usize| match samples.value_by_flat_index(pixel) {
            Sample::U32(word) => f32::from_bits(word),
            float => float.to_f32(),
        };
        let values: Vec<_> = (0..width * height)
            .flat_map(|pixel| channels.iter().map(move |(_, samples)| value(samples, pixel)))
            .collect();
        // Other programs widen half floats, so those are known by their values.
        let is_half = |&value: &f32| value.is_nan() || f16::from_f32(value).to_f32() == value;
        let element = match channels[0].1 {
            FlatSamples::U32(_) => Element::Unsigned(32),
            _ if values.iter().all(is_half) => Element::Float(16),
            _ => Element::Float(32),
        };
        Texture::new([width, height, channels.len()], element, Container::Exr, values)
    }
}
