//! The folder that `--dump` writes: its files' names, and the contract that says how to read them.

use std::{
    fs::File,
    io::BufReader,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use glam::{DMat3, dvec2, dvec3};
use serde::{Deserialize, Serialize};

use super::{
    files, limits,
    npy::NPY,
    outputs::{self, FileType},
};
use crate::catalogue::ray_space;

pub const STORED: &str = "stored.npy";
pub const DECODED: &str = "decoded.npy";
pub const REFERENCE: &str = "reference.npy";
const CONTRACT: &str = "contract.json";
const JSON: FileType = FileType { name: "a contract", magic: b"{" };
const MEMBERS: [(&str, FileType); 4] =
    [(STORED, NPY), (DECODED, NPY), (REFERENCE, NPY), (CONTRACT, JSON)];

/// Every later release must read this one, and those before it.
pub const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
pub struct Contract {
    pub version: u32,
    pub encoding: String,
    pub format: String,
    pub fault: String,
    /// `None` for an encoding with no fold.
    pub fold_axis: Option<String>,
    /// Whether the target holds signed values as they are.
    pub signed: bool,
    pub bits: u32,
    pub space: String,
    /// By rows.
    pub world_to_view: [[f64; 3]; 3],
    /// Version 1 lacks these two. The field of view is vertical.
    pub fov_deg: Option<f64>,
    pub rounding: Option<String>,
}

/// The space that the normals were in when they were encoded.
#[derive(Clone, Copy)]
pub enum Space {
    World,
    /// With the rotation from the world.
    View(DMat3),
    Ray(Rays),
}

/// What gives each pixel's direction to the eye.
#[derive(Clone, Copy)]
pub struct Rays {
    view_to_world: DMat3,
    fov_deg: f64,
}

impl Rays {
    /// Takes a picture of world-space normals to ray space. It has `stride` values for each pixel.
    pub fn convert(&self, values: &mut [f32], width: usize, height: usize, stride: usize) {
        let size = dvec2(width as f64, height as f64);
        for (index, pixel) in values.chunks_mut(stride).enumerate() {
            let from_centre =
                2.0 * dvec2((index % width) as f64, (index / width) as f64) + 1.0 - size;
            let slope = from_centre / size.y * (self.fov_deg.to_radians() / 2.0).tan();
            let to_eye = self.view_to_world * dvec3(-slope.x, slope.y, 1.0).normalize();
            if let Some(normal) = pixel.first_chunk_mut::<3>() {
                *normal =
                    ray_space::from_world(normal.map(f64::from), to_eye.into()).map(|it| it as f32);
            }
        }
    }
}

impl Contract {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(CONTRACT);
        let bytes = files::read(&path, limits::CODEC_BYTES)?;
        let contract: Self = serde_json::from_str(&files::text(&bytes))
            .with_context(|| path.display().to_string())?;
        ensure!(
            contract.version <= VERSION,
            "{}: version {} needs a newer octalab",
            path.display(),
            contract.version
        );
        Ok(contract)
    }

    pub fn space(&self) -> Result<Space> {
        let view_to_world = DMat3::from_cols_array_2d(&self.world_to_view);
        Ok(match self.space.as_str() {
            "world" => Space::World,
            "view" => Space::View(view_to_world.transpose()),
            "ray" => Space::Ray(Rays {
                view_to_world,
                fov_deg: self.fov_deg.context("ray space needs fov_deg")?,
            }),
            other => bail!("there is no space '{other}'; choose from: world, view, ray"),
        })
    }
}

/// The folder and its files.
pub fn paths(folder: &Path) -> impl Iterator<Item = PathBuf> {
    MEMBERS.iter().map(|(name, _)| folder.join(name)).chain([folder.into()])
}

/// Files of a dump's names may be replaced only if a contract says that they are one.
pub fn check_replaceable(folder: &Path) -> Result<()> {
    let contract = Some(folder.join(CONTRACT)).filter(|path| path.is_file());
    let is_dump = contract
        .and_then(|path| File::open(path).ok())
        .is_some_and(|file| serde_json::from_reader::<_, Contract>(BufReader::new(file)).is_ok());
    for (name, kind) in MEMBERS {
        let path = folder.join(name);
        ensure!(
            is_dump || path.symlink_metadata().is_err(),
            "cannot write {}: it exists, and is not part of an earlier dump; choose another folder",
            path.display()
        );
        outputs::check(&path, kind)?;
    }
    Ok(())
}

/// Writes the contract beside the arrays that `write_arrays` makes. A dump is whole or absent.
pub fn write(
    folder: &Path,
    contract: &Contract,
    write_arrays: impl FnOnce(&Path) -> Result<()>,
) -> Result<()> {
    check_replaceable(folder)?;
    outputs::write_together(folder, &MEMBERS, |aside| {
        write_arrays(aside)?;
        outputs::write(&aside.join(CONTRACT), JSON, |file| {
            Ok(serde_json::to_writer_pretty(file, contract)?)
        })
    })
}
