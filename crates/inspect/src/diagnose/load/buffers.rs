//! A saved buffer and whatever was saved beside it, or a folder from `--dump`.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};

use super::{depth::Surfaces, reference, texture_file::TextureFile};
use crate::{
    catalogue::{Format, Kind},
    diagnose::model::{
        Basis, Channels, Known, Noise, Observations, Origin, Source, Texture, Viewport,
    },
    io::{
        dump::{self, Contract, Space},
        npy::Element,
    },
    registry::Choice,
};

/// What the user has said of a buffer.
#[derive(Default)]
pub struct Given<'a> {
    pub reference: Option<&'a Path>,
    pub depth: Option<&'a Path>,
    /// The name of the normals' layer.
    pub layer: Option<&'a str>,
    pub viewport: Option<Viewport>,
    pub fov_deg: Option<f64>,
    pub channels: Option<Channels>,
    pub format: Option<&'static Format>,
    pub is_mirrored: bool,
}

pub fn read(path: &Path, given: Given) -> Result<Observations> {
    let Given { channels, format, is_mirrored, .. } = given;
    let mut known = Known { channels, format, is_mirrored, ..Known::default() };
    let own_reference = path.is_dir().then(|| path.join(dump::REFERENCE));
    let (path, space) =
        if path.is_dir() { open_dump(path, &mut known)? } else { (path.into(), Space::World) };
    let reference = given.reference.or(own_reference.as_deref());
    let name = |path: &Path| path.display().to_string();

    let read_own = || {
        let file = TextureFile::read(&path)?;
        let wants_depth = reference.or(given.depth).is_none();
        let depth = if wants_depth { file.own_depth(given.layer) } else { Ok(None) };
        depth.and_then(|depth| Ok((file.normals(given.layer)?, depth))).with_context(|| name(&path))
    };
    let read_other = |other: &Path| {
        let file = TextureFile::read(other)?;
        if reference.is_some() { file.normals(None) } else { file.depth() }
            .with_context(|| name(other))
    };
    let (own, beside) =
        rayon::join(read_own, || reference.or(given.depth).map(read_other).transpose());
    let (buffer, own_depth) = own?;
    let (other, beside) = (reference.or(given.depth).unwrap_or(&path), beside?.or(own_depth));
    let crop = |texture: Texture| texture.cropped(given.viewport).with_context(|| name(&path));
    channels.map_or(Ok(()), |it| it.check(&buffer)).with_context(|| name(&path))?;
    ensure!(
        buffer.stride > 1 || matches!(buffer.element, Element::Unsigned(16..)),
        "{}: it has one channel, and a normal needs two, or bit fields of an integer",
        path.display()
    );
    let Some(beside) = beside else {
        return Ok(Observations::new(
            Arc::new(crop(buffer)?),
            Vec::new(),
            Source::Alone,
            Noise::Statistical,
            known,
        ));
    };
    let [own, others] = [&buffer, &beside].map(|it| format!("{}x{}", it.width, it.height));
    ensure!(
        own == others,
        "the sizes differ: {} is {own} and {} is {others}. Save both from the same frame",
        path.display(),
        other.display()
    );
    let (mut buffer, mut beside) = (buffer, beside);
    if let Space::Ray(rays) = space {
        // The search knows only one basis for a whole frame, so the normals are taken to the encoder's own.
        for normals in [&mut beside].into_iter().chain(known.is_decoded.then_some(&mut buffer)) {
            rays.convert(&mut normals.values, normals.width, normals.height, normals.stride);
        }
    }
    let (buffer, beside) = (crop(buffer)?, crop(beside)?);
    let observed = match reference {
        Some(_) => reference::observe(buffer, beside, known),
        None => Surfaces::new(&beside, given.fov_deg).map(|it| it.observe(buffer, known)),
    };
    observed.with_context(|| name(other))
}

/// Takes what its contract says, and gives the buffer that has been through most of the codec.
fn open_dump(folder: &Path, known: &mut Known) -> Result<(PathBuf, Space)> {
    let (contract, name) = (Contract::read(folder)?, || folder.display().to_string());
    let format = <&Format>::named(&contract.format).with_context(name)?;
    let rotates_back = folder.join(dump::DECODED).exists();
    let space = contract.space().with_context(name)?;
    known.basis = Some(match space {
        Space::World => Basis::PLAIN,
        Space::View(rotation) => {
            Basis { rotation, origin: Origin::Contract("view space"), rotates_back, ..Basis::PLAIN }
        }
        Space::Ray(_) => Basis { origin: Origin::Contract("ray space"), ..Basis::PLAIN },
    });
    known.is_dithered = contract.rounding.as_deref() == Some("dither");
    // A packed word says nothing of its fields' widths.
    known.format = Some(format).filter(|it| it.kind != Kind::Uint);
    (known.encoding, known.is_decoded) = (Choice::named(&contract.encoding).ok(), rotates_back);
    Ok((folder.join(if rotates_back { dump::DECODED } else { dump::STORED }), space))
}
