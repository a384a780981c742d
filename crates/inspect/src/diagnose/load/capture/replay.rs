//! A capture, open in RenderDoc.

use std::{fmt, path::Path, time::Duration};

use crate::{
    diagnose::{
        load::texels,
        model::{Texture, Viewport},
    },
    import::containers::Packing,
    io::limits,
};
use anyhow::{Context, Result, ensure};
use glam::DVec3;
use serde::Deserialize;
use serde_json::json;

use super::script::Script;

#[derive(Deserialize)]
pub struct Frame {
    pub textures: Vec<Resource>,
    /// And dispatches, in order.
    pub draws: Vec<Draw>,
}

#[derive(Deserialize)]
pub struct Resource {
    pub id: u64,
    pub name: String,
    pub format: String,
    pub size: [usize; 2],
    /// The events that sample it, that bind it as storage, and that copy or resolve into it.
    pub reads: Vec<u32>,
    pub stores: Vec<u32>,
    pub copies: Vec<u32>,
}

#[derive(Deserialize)]
pub struct Draw {
    pub event: u32,
    pub indices: u32,
    is_mesh_dispatch: bool,
    /// 0 for none.
    pub depth: u64,
    pub outputs: Vec<u64>,
}

/// How to read a texture: through which format, and in which part.
#[derive(Clone)]
pub struct ImageView {
    pub format: String,
    pub viewport: Viewport,
}

/// The vectors that a shader computed for one pixel, in order, each under a name for its place in the shader.
pub type Trace = Vec<(String, DVec3)>;

pub struct Replay {
    script: Script,
    folder: tempfile::TempDir,
}

impl Frame {
    pub fn resource(&self, id: u64) -> Option<&Resource> {
        self.textures.iter().find(|it| it.id == id)
    }

    pub fn draw(&self, event: u32) -> Option<&Draw> {
        self.draws.iter().find(|it| it.event == event)
    }
}

impl Draw {
    /// A full-screen pass has one or two triangles.
    pub fn has_geometry(&self) -> bool {
        self.indices > 6 || self.is_mesh_dispatch
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ({}, {})", self.id, self.name, self.format)
    }
}

impl Replay {
    pub fn open(capture: &Path, timeout: Duration) -> Result<(Self, Frame)> {
        let folder = tempfile::tempdir()?;
        let mut script = Script::start(folder.path(), timeout)?;
        let frame = script
            .ask("open", json!([std::path::absolute(capture)?.to_string_lossy()]))
            .context("RenderDoc cannot replay it here")?;
        Ok((Self { script, folder }, frame))
    }

    pub fn viewport(&mut self, texture: &Resource, event: u32) -> Result<Viewport> {
        let (inside, [width, height]): (Option<_>, _) =
            (self.script.ask("viewport", json!([texture.id, event]))?, texture.size);
        Ok(inside.unwrap_or(Viewport { x: 0, y: 0, width, height }))
    }

    /// As this event writes it.
    pub fn view(
        &mut self,
        texture: &Resource,
        event: u32,
        viewport: Viewport,
    ) -> Result<ImageView> {
        Ok(ImageView {
            format: self.script.ask("view_format", json!([texture.id, event]))?,
            viewport,
        })
    }

    /// A texture as it is after an event. The inner error is this texture's alone, and the outer the replay's.
    pub fn texture(
        &mut self,
        texture: &Resource,
        event: u32,
        view: &ImageView,
    ) -> Result<Result<Texture>> {
        let (path, [width, height]) = (self.folder.path().join("texels"), texture.size);
        let mut packing = match limits::check_frame(width, height).and(Packing::named(&view.format))
        {
            Ok(packing) => packing,
            Err(error) => return Ok(Err(error)),
        };
        self.script.ask::<()>("save", json!([texture.id, event, path.to_string_lossy()]))?;
        let bytes = std::fs::read(path)?;
        let mut unpack = || {
            // Depth and stencil are padded.
            let padded = bytes.len() / (width * height).max(1);
            ensure!((packing.pixel_bytes..=16).contains(&padded), "RenderDoc cannot read it");
            packing.pixel_bytes = padded;
            texels::unpack(&packing, texture.size, width * padded, &bytes)?
                .cropped(Some(view.viewport))
        };
        Ok(unpack())
    }

    /// RenderDoc's reason, if it cannot debug this event's shader.
    pub fn why_not_debuggable(&mut self, event: u32) -> Result<Option<String>> {
        self.script.ask("why_not_debuggable", json!([event]))
    }

    /// Hands an event's shader these pixels of an integer target, and says whether that worked.
    pub fn supply(
        &mut self,
        event: u32,
        view: &ImageView,
        target: &Texture,
        pixels: &[usize],
    ) -> Result<bool> {
        let texel = |&pixel: &usize| {
            let word =
                |channel| if channel < target.stride { target.word(pixel, channel) } else { 0 };
            Vec::from_iter(
                view.viewport.place(pixel).map(|at| at as u32).into_iter().chain((0..4).map(word)),
            )
        };
        self.script.ask("supply", json!([event, pixels.iter().map(texel).collect::<Vec<_>>()]))
    }

    /// Empty if the event does not shade that pixel.
    pub fn debug(&mut self, event: u32, [x, y]: [usize; 2]) -> Result<Trace> {
        let vectors: Vec<(String, [f64; 3])> = self.script.ask("debug", json!([event, x, y]))?;
        Ok(vectors.into_iter().map(|(name, vector)| (name, vector.into())).collect())
    }
}
