//! One file for each pass. A pass is a function from its inputs to its output.

pub mod attribute;
pub mod bulbs;
pub mod compare;
pub mod decals;
pub mod decoded;
pub mod display;
pub mod environment_inset;
pub mod geometry;
pub mod lighting;
pub mod lights;
pub mod overlay;
pub mod prefilter;
pub mod shadows;
pub mod ssao;
pub mod ssr;
pub mod taa;
pub mod view;

/// What nearly every pass needs.
mod prelude {
    pub use std::rc::Rc;

    pub use anyhow::Result;
    pub use ash::vk;

    pub use crate::{
        gpu::{Blend, Image, Use},
        render::{Size, context::Context, fullscreen::Fullscreen, gbuffer::GBuffer},
    };
}
