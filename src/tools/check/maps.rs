//! The tests of a model's normal maps, in order: their texels, their axes, and their compression.

use std::sync::Arc;

use super::{
    Flaw, MeshInstance, Recode, Severity, Survey, Topology, blocks,
    flaw::Look,
    frames::Signs,
    green::{self, Axes},
    patches::{MappedSurface, Part},
    texels::{self, Texels},
};
use crate::{parallel, scene::Texture};

pub struct Maps {
    /// Whether each has a flipped axis, if that shows.
    pub flips: Vec<(Arc<Texture>, Option<bool>)>,
    /// Those that only meshes with negated tangent signs use.
    negated: Vec<Arc<Texture>>,
}

impl Maps {
    /// `signs` are of the meshes whose normals are sound. On the others a map's axes cannot be judged.
    pub fn test(
        instances: &[MeshInstance],
        topologies: &[Topology],
        signs: &[Signs],
        directx_maps: bool,
        survey: &mut Survey,
    ) -> Self {
        let surfaces = MappedSurface::all(instances);
        let (flaws, axes): (Vec<_>, Vec<_>) =
            parallel::map(&surfaces, |it| judged(it, topologies)).into_iter().unzip();
        survey.flaws.extend(flaws.into_iter().flatten());

        let mut maps = Self { flips: Vec::new(), negated: Vec::new() };
        let mut unknown = 0;
        for ((surface, axes), is_y_up) in surfaces.iter().zip(&axes).zip(green::pooled(&axes)) {
            let Some(axes) = axes else { continue };
            let of_part = |part: &Part| {
                signs
                    .binary_search_by_key(&part.instance.index, |it| it.mesh)
                    .ok()
                    .map(|at| &signs[at])
            };
            let is_judged = surface.parts.iter().any(|it| of_part(it).is_some());
            let is_flipped = is_y_up.filter(|_| is_judged).map(|is_up| is_up == directx_maps);
            let is_negated =
                surface.parts.iter().all(|it| of_part(it).is_some_and(|it| it.are_negated));
            maps.flips.push((surface.texture.clone(), is_flipped));
            maps.negated.extend(is_negated.then(|| surface.texture.clone()));
            unknown += usize::from(is_flipped.is_none());
            let flaw = match is_flipped {
                // The mesh's own finding then says it all.
                _ if is_negated || !is_judged => continue,
                Some(false) => continue,
                Some(true) => surface.flaw(
                    "green-flipped",
                    Severity::Error,
                    if directx_maps { NOT_DIRECTX } else { FLIPPED },
                ),
                None => surface.flaw("green-unknown", Severity::Note, UNKNOWN),
            };
            survey.flaws.push(
                flaw.measured(axes.evidence(directx_maps))
                    .seen(Look::Beside("oct:rg16:flip-green")),
            );
        }

        survey.covered("normal maps' texels", surfaces.len(), "map(s)");
        survey.covered("normal maps' axes", maps.flips.len() - unknown, "map(s)");
        if unknown > 0 {
            survey.untested.push(format!("the direction of green in {unknown} normal map(s), which neither slopes nor seams show"));
        }
        let jpegs = maps.flips.iter().filter(|(texture, _)| texture.is_jpeg).count();
        if jpegs > 0 {
            survey.untested.push(format!("what JPEG took from {jpegs} normal map(s), but for blocks that show over most of a map: only its source can tell"));
        }
        if !maps.flips.is_empty() {
            survey.untested.push("whether bumps were meant as dents: with both red and green flipped, a map is still a surface".into());
        }
        maps
    }

    /// For a mesh whose signs are all negated: why that may be right, unless its maps show that it is not.
    pub fn cancels(&self, instance: &MeshInstance) -> Option<&'static str> {
        let materials =
            instance.mesh.submeshes.iter().map(|it| &instance.scene.materials[it.material]);
        let own: Vec<_> =
            materials.filter_map(|it| Some(&it.normal_map.as_ref()?.texture)).collect();
        let is_negated = |texture| self.negated.iter().any(|it| Arc::ptr_eq(it, texture));
        let flips =
            self.flips.iter().filter(|(texture, _)| own.iter().any(|it| Arc::ptr_eq(it, texture)));
        // A flipped map that other meshes share is reported, and once it is fixed these signs are wrong.
        if flips.into_iter().any(|(texture, flip)| {
            flip.is_some_and(|is_flipped| !is_flipped || !is_negated(texture))
        }) {
            return None;
        }
        Some(
            match self
                .flips
                .iter()
                .any(|(texture, flip)| *flip == Some(true) && is_negated(texture))
            {
                true => {
                    "That makes up for a map with its green the other way up, so it is drawn right. An engine that computes its own tangents will need the map's green flipped."
                }
                false => {
                    "That is right for a map with +Y down and wrong for one with +Y up, and the map cannot tell which it is."
                }
            },
        )
    }
}

const FLIPPED: &str = "One axis is flipped, so bumps and dents swap along it. Nearly always that is green, pointing down as in DirectX: run `octalab fix --flip green`, or pass --directx-maps if your engine expects that. A flipped red gives the same evidence, so look at the result: if bumps have become dents, use `--flip red` instead.";
const NOT_DIRECTX: &str = "One axis is flipped for an engine that expects +Y down. Nearly always that is green, pointing up as in OpenGL: run `octalab fix --flip green --directx-maps`. A flipped red gives the same evidence, so look at the result: if bumps have become dents, use `--flip red` instead.";
const UNKNOWN: &str = "Its slopes and seams cannot tell which way its green points. Compare both by eye: bumps should be bright on the side that faces the light.";

pub fn unusable(instances: &[MeshInstance]) -> Vec<Flaw> {
    parallel::flat_map(&MappedSurface::all(instances), |surface| match texels::judge(surface) {
        Texels::Normals => None,
        Texels::Recoded(_, flaw) | Texels::Other(flaw) => Some(flaw),
        Texels::GreyAndAlpha => Some(texels::swizzled(surface, None)),
    })
}

/// A map's axes are judged as they will be once its texels are fixed. It has none if it holds no normals.
fn judged(surface: &MappedSurface, topologies: &[Topology]) -> (Vec<Flaw>, Option<Axes>) {
    let axes_with = |recode| Axes::of(&MappedSurface { recode, ..surface.clone() }, topologies);
    let (mut flaws, axes) = match texels::judge(surface) {
        Texels::Other(flaw) => return (vec![flaw], None),
        Texels::Normals => (Vec::new(), axes_with(None)),
        Texels::Recoded(recode, flaw) => (vec![flaw], axes_with(Some(recode))),
        Texels::GreyAndAlpha => {
            let axes = axes_with(Some(Recode::Channels([3, 1])));
            let channels =
                axes.are_exchanged.map(|are_exchanged| if are_exchanged { [1, 3] } else { [3, 1] });
            return (vec![texels::swizzled(surface, channels)], Some(axes));
        }
    };
    if axes.are_exchanged == Some(true) {
        let flaw = surface.flaw("swizzled-map", Severity::Error, "Its x and y are exchanged: its slopes make a surface only when red is read as y and green as x. Exchange the two channels.");
        flaws.push(surface.cured_by(flaw, Recode::Exchange));
    }
    flaws.extend(blocks::flaw(surface));
    (flaws, Some(axes))
}
