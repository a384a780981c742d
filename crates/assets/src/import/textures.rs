//! Reads a model's textures, once each.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Result, bail};
use foldhash::HashMap;

use super::{Import, images};
use crate::{
    io::limits,
    scene::{ProblemKind, Texture},
};

/// By name, or why it could not be read.
pub type Textures = HashMap<String, Result<Arc<Texture>, String>>;

/// What a material expects of a texture.
#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    Normal,
    /// It is made for a height map, but many exporters put a normal map there.
    Bump,
    Other,
}

type Reader<'a> = Box<dyn FnOnce(&Import) -> Result<Vec<u8>> + 'a>;

pub enum Source<'a> {
    /// As the file `referrer` writes its name.
    File {
        referrer: PathBuf,
        written: String,
    },
    Embedded {
        name: String,
        bytes: Reader<'a>,
    },
}

impl Source<'_> {
    pub fn file(referrer: &Path, written: &str) -> Self {
        Self::File { referrer: referrer.into(), written: written.into() }
    }
}

impl Import<'_> {
    /// The texture that is named at `place`. Only one past the limit is an error.
    pub fn texture(
        &mut self,
        slot: Slot,
        source: Source,
        place: &str,
    ) -> Result<Option<Arc<Texture>>> {
        let (name, bytes): (_, Reader) = match source {
            Source::Embedded { name, bytes } => (name, bytes),
            Source::File { referrer, written } => {
                let Some(path) = self.store.find_texture(&referrer, &written) else {
                    let why =
                        format!("the texture '{written}' is missing; put it beside the model");
                    self.leave_out(slot, place.into(), why);
                    return Ok(None);
                };
                (path.to_string_lossy().into(), Box::new(move |import| import.store.read(&path)))
            }
        };
        if !self.textures.contains_key(&name) {
            let texture = match bytes(self).and_then(|bytes| images::decode(&name, &bytes)) {
                Err(error) if images::is_too_large(&error) => bail!(
                    "{name}: the texture is wider or taller than the limit of {}",
                    limits::TEXTURE_SIDE
                ),
                read => read.map(Arc::new).map_err(|error| error.root_cause().to_string()),
            };
            self.textures.insert(name.clone(), texture);
        }
        Ok(match self.textures[&name].clone() {
            Ok(texture) => (slot == Slot::Other || self.accepts_as_normal_map(slot, &texture))
                .then_some(texture),
            Err(why) => {
                let why = format!(
                    "the texture was left out: {why}. It must be a whole {}",
                    images::FORMATS
                );
                self.leave_out(slot, name, why);
                None
            }
        })
    }

    /// Of the textures that a material has in its normal and bump slots, the one that holds normals,
    /// with its index among them.
    pub fn normal_map(
        &mut self,
        candidates: Vec<(Slot, Source)>,
        place: &str,
    ) -> Result<Option<(usize, Arc<Texture>)>> {
        let mut first_read = None;
        for (index, (slot, source)) in candidates.into_iter().enumerate() {
            let Some(texture) = self.texture(slot, source, place)? else { continue };
            let texels = images::spread_of(&texture.pixels);
            let is_blue =
                texels.iter().map(|texel| texel.z).sum::<f64>() > 0.75 * texels.len() as f64;
            if slot == Slot::Normal || is_blue && images::holds_slopes(&texels, [0, 1]) {
                return Ok(Some((index, texture)));
            }
            first_read.get_or_insert((index, texture));
        }
        Ok(first_read)
    }

    fn leave_out(&mut self, slot: Slot, place: String, why: String) {
        let material = Some(self.materials.len());
        match slot {
            Slot::Normal => self.report(ProblemKind::UnreadNormalMap, place, why, material),
            Slot::Bump => self.report(ProblemKind::UnreadMaterialFile, place, why, material),
            Slot::Other => {
                let warning = format!("{place}: {why}");
                self.warnings.extend(self.said_once.insert(warning.clone()).then_some(warning));
            }
        }
    }

    /// Turns a height map away.
    pub fn accepts_as_normal_map(&mut self, slot: Slot, texture: &Texture) -> bool {
        let texels = images::spread_of(&texture.pixels);
        // JPEG tints grey by a few levels.
        let is_grey = texels
            .iter()
            .all(|it| it.truncate().max_element() - it.truncate().min_element() < 0.04);
        if !is_grey || images::holds_slopes(&texels, [1, 3]) {
            return true;
        }
        let (kind, message) = match slot {
            Slot::Bump => (
                ProblemKind::HeightMapAsBumpMap,
                "it is a height map, which suits its bump slot. Only normal maps are drawn and checked, so it was left out",
            ),
            _ => (
                ProblemKind::HeightMapAsNormalMap,
                "it is grey, so it is a height map and not a normal map, and was left out: \
                 read as normals it would tilt the whole surface. Bake a normal map from it",
            ),
        };
        self.report(kind, texture.name.clone(), message.into(), Some(self.materials.len()));
        false
    }
}
