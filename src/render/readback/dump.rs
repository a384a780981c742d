//! `--dump`: a frame's buffers as NumPy files.

use std::path::Path;

use anyhow::Result;
use glam::{DMat3, DVec3};

use crate::{
    catalogue::Kind,
    io::{
        dump::{self, Contract, DECODED, REFERENCE, STORED, VERSION},
        npy,
    },
    registry::Choice,
    render::{Mode, Settings, Snapshot},
    scene::Camera,
};

pub fn contract(mode: &Mode, camera: &Camera) -> Contract {
    Contract {
        version: VERSION,
        encoding: mode.codec().to_string(),
        format: mode.format().name.into(),
        fault: mode.fault().name.into(),
        fold_axis: mode.encoding().filter(|encoding| encoding.folds()).map(|_| "z".into()),
        signed: matches!(mode.format().remap(), Kind::Snorm | Kind::Float),
        bits: mode.bits(),
        space: mode.space.name().into(),
        world_to_view: DMat3::from_mat4(camera.world_to_view()).transpose().to_cols_array_2d(),
        fov_deg: Some(camera.fov_deg),
        rounding: Some(mode.rounding().name().into()),
    }
}

pub fn write(folder: &Path, settings: &Settings, snapshot: &Snapshot) -> Result<()> {
    let contract = contract(&settings.mode, &settings.camera);
    dump::write(folder, &contract, |aside| write_arrays(aside, settings, snapshot))
}

fn write_arrays(folder: &Path, settings: &Settings, snapshot: &Snapshot) -> Result<()> {
    let format = settings.mode.format();
    let shape = |channels: usize| {
        [snapshot.size.height.into(), snapshot.size.width.into(), channels as u64]
    };

    let (path, stored_shape) = (folder.join(STORED), shape(format.channels()));
    let codes =
        snapshot.stored()?.flat_map(|codes| codes.to_array().into_iter().take(format.channels()));
    match (format.kind, format.bits[0]) {
        (Kind::Unorm, 8) => npy::write(&path, &stored_shape, codes.map(|code| code as u8)),
        (Kind::Unorm, _) => npy::write(&path, &stored_shape, codes.map(|code| code as u16)),
        (Kind::Snorm, 8) => npy::write(&path, &stored_shape, codes.map(|code| code as i8)),
        (Kind::Snorm, _) => npy::write(&path, &stored_shape, codes.map(|code| code as i16)),
        (Kind::Uint, _) => npy::write(&path, &stored_shape, codes.map(|code| code as u32)),
        (Kind::Float, _) => npy::write(&path, &stored_shape, codes.map(half::f16::from_f64)),
    }?;
    let components = |normal: DVec3| normal.as_vec3().to_array();
    npy::write(&folder.join(DECODED), &shape(3), snapshot.decoded()?.flat_map(components))?;
    npy::write(&folder.join(REFERENCE), &shape(3), snapshot.reference()?.flat_map(components))
}
