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
    scene::{Repair, Texture},
};

/// By name, or why it could not be read.
pub type Textures = HashMap<String, Result<Arc<Texture>, String>>;

/// A normal map that is left out is a fault in the normals, and any other texture only a warning.
#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    Normal,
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
            Ok(texture) => {
                (slot == Slot::Other || self.accepts_as_normal_map(&texture)).then_some(texture)
            }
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

    fn leave_out(&mut self, slot: Slot, place: String, why: String) {
        if self.said_once.insert(format!("{} {place} {why}", slot as u8)) {
            match slot {
                Slot::Normal => self.lacks_normal_map(place, why),
                Slot::Other => self.warnings.push(format!("{place}: {why}")),
            }
        }
    }

    /// For a normal map, or a file that would name one.
    pub fn lacks_normal_map(&mut self, place: String, message: String) {
        self.repaired(Repair { kind: "unread-map", place, message, part: None });
    }

    /// Turns a height map away.
    pub fn accepts_as_normal_map(&mut self, texture: &Texture) -> bool {
        let texels = images::spread_of(&texture.pixels);
        // JPEG tints grey by a few levels.
        let is_grey = texels
            .iter()
            .all(|it| it.truncate().max_element() - it.truncate().min_element() < 0.04);
        let is_height = is_grey && !images::holds_slopes(&texels, [1, 3]);
        if is_height && self.said_once.insert(texture.name.clone()) {
            self.repaired(Repair {
                kind: "not-a-normal-map",
                place: texture.name.clone(),
                message: "it is grey, so it is a height map and not a normal map, and was left out: \
                          read as normals it would tilt the whole surface. Bake a normal map from it".into(),
                part: None,
            });
        }
        !is_height
    }
}
