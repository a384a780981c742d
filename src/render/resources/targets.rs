//! Render targets, kept for as long as each frame asks for them again.

use std::rc::Rc;

use anyhow::Result;
use ash::vk;
use foldhash::HashMap;

use crate::{
    gpu::{Gpu, Image},
    render::Size,
};

/// What the debug views draw to.
pub const FULL_PRECISION: vk::Format = vk::Format::R32G32B32A32_SFLOAT;
/// Linear light, in a frame with effects.
pub const HIGH_RANGE: vk::Format = vk::Format::R16G16B16A16_SFLOAT;
pub const DEPTH: vk::Format = vk::Format::D32_SFLOAT;
/// Holds sRGB-encoded colour. The shader encodes it, so that views of raw data can skip the curve.
pub const PICTURE: vk::Format = vk::Format::R8G8B8A8_UNORM;

type ByName = HashMap<(String, vk::Format, Size), Rc<Image>>;

pub struct Targets {
    gpu: Rc<Gpu>,
    pub size: Size,
    this_frame: ByName,
    last_frame: ByName,
}

impl Targets {
    pub fn new(gpu: &Rc<Gpu>) -> Self {
        Self {
            gpu: gpu.clone(),
            size: Size::default(),
            this_frame: ByName::default(),
            last_frame: ByName::default(),
        }
    }

    pub fn start_frame(&mut self, size: Size) {
        self.last_frame = std::mem::take(&mut self.this_frame);
        if std::mem::replace(&mut self.size, size) != size {
            self.last_frame.clear();
        }
    }

    /// Lets go of them all, so that each lives only while its user holds it.
    pub fn release(&mut self) {
        self.this_frame.clear();
        self.last_frame.clear();
    }

    pub fn get(&mut self, name: String, format: vk::Format, size: Size) -> Result<Rc<Image>> {
        let key = (name, format, size);
        let image = match self.this_frame.get(&key).or(self.last_frame.get(&key)) {
            Some(image) => image.clone(),
            None => Rc::new(Image::target(&self.gpu, &key.0, format, size)?),
        };
        self.this_frame.insert(key, image.clone());
        Ok(image)
    }
}
