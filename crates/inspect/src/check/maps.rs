//! The tests of a model's normal maps, in order: their texels, their axes, and their compression.

use std::sync::Arc;

use foldhash::HashMap;

use super::{
    Cause, Defect, Model, PlacedMesh, Recode, Results, Topology, Triangle, blocks,
    green::{self, Axes},
    patches::MappedSurface,
    tangents::Signs,
    texels::{self, Texels},
};
use crate::{
    parallel,
    scene::{Omitted, Texture},
};

/// A normal map that holds normals, and whether it has a flipped axis, if that shows.
pub struct MapVerdict {
    /// The first material that has it.
    pub material: usize,
    pub is_flipped: Option<bool>,
}

#[derive(Default)]
pub struct Maps {
    pub verdicts: Vec<MapVerdict>,
    /// By the texture's address: whether it is flipped where the tangent signs are against the UVs.
    under_negated_signs: HashMap<usize, bool>,
}

fn address(texture: &Arc<Texture>) -> usize {
    Arc::as_ptr(texture).addr()
}

impl Maps {
    /// A map's axes can be judged only on `sound` meshes, each of which has one of `signs`.
    pub fn test(
        model: &Model,
        topology: &Topology,
        sound: &[&PlacedMesh],
        signs: &[Signs],
        directx_maps: bool,
        results: &mut Results,
    ) -> Self {
        let negates_green = |triangle: Triangle| {
            let at =
                sound.binary_search_by_key(&triangle.placed.index, |placed| placed.index).ok()?;
            Some(signs[at].negates_green(triangle.index))
        };
        // The part of a map that lies under negated signs may have been made for them, so it is judged apart.
        let (mut surfaces, mut axes) = (Vec::new(), Vec::new());
        let all = MappedSurface::all(model);
        for (defects, judged) in parallel::map(&all, |surface| {
            let halves =
                [false, true].map(|wanted| surface.only(|it| negates_green(it) == Some(wanted)));
            let (defects, axes) = judged(surface, &halves, topology);
            (defects, axes.map(|axes| (halves, axes)))
        }) {
            results.defects.extend(defects);
            judged
                .into_iter()
                .for_each(|(halves, own)| (surfaces.push(halves), axes.extend(own)).0);
        }

        let (mut maps, mut unknown) = (Self::default(), 0);
        let verdicts = green::pooled(&axes);
        for (index, [plain, negated]) in surfaces.iter().enumerate() {
            let [on_plain, on_negated] = [0, 1]
                .map(|half| verdicts[2 * index + half].map(|is_y_up| is_y_up == directx_maps));
            maps.under_negated_signs.extend(on_negated.map(|it| (address(plain.texture), it)));
            let is_flipped = on_plain.or(on_negated);
            maps.verdicts.push(MapVerdict { material: plain.material, is_flipped });
            unknown += usize::from(is_flipped.is_none());
            let flipped = if directx_maps { Cause::GreenUp } else { Cause::GreenDown };
            // Under negated signs, the meshes' own finding says it all.
            let (defect, half) = match is_flipped {
                _ if plain.parts.is_empty() => continue,
                Some(true) => {
                    (plain.repaired_by(flipped, Recode::Flip(1)), usize::from(on_plain.is_none()))
                }
                None if negated.parts.is_empty() && axes[2 * index].is_some() => {
                    (plain.defect(Cause::GreenUnknown), 0)
                }
                _ => continue,
            };
            let evidence = axes[2 * index + half].as_ref().map(|it| it.evidence(directx_maps));
            results.defects.push(defect.measured(evidence.unwrap_or_default()));
        }

        results.covered("normal maps' texels", all.len(), "map(s)");
        results.covered("normal maps' axes", surfaces.len() - unknown, "map(s)");
        if unknown > 0 {
            results.untested.push(format!("the direction of green in {unknown} normal map(s), which neither slopes nor seams show"));
        }
        let jpegs = surfaces.iter().filter(|[surface, _]| surface.texture.is_jpeg).count();
        if jpegs > 0 {
            results.untested.push(format!("what JPEG took from {jpegs} normal map(s), but for blocks that show over most of a map: only its source can tell"));
        }
        let layered = all.iter().filter(|surface| surface.texture.omitted == Some(Omitted::Layers));
        results.untested.extend(layered.map(|surface| {
            format!(
                "the layers, faces, frames or pages of {} after its first",
                surface.texture.name
            )
        }));
        results
            .untested
            .extend(UNTESTED.iter().filter(|_| !surfaces.is_empty()).map(|it| it.to_string()));
        maps
    }

    pub fn is_flipped_under_negated_signs(&self, triangle: Triangle) -> Option<bool> {
        let map = triangle.material().normal_map.as_ref()?;
        self.under_negated_signs.get(&address(&map.texture)).copied()
    }
}

const UNTESTED: [&str; 3] = [
    "whether bumps were meant as dents: with both red and green flipped, a map is still a surface",
    "whether a part of a map, such as one tile of an atlas, has its green flipped: each map is judged as a whole",
    "whether a whole map is tilted by a wrong flat colour: a map of roof tiles or louvres is tilted on purpose",
];

pub fn unusable(model: &Model) -> Vec<Defect> {
    parallel::flat_map(&MappedSurface::all(model), |surface| match texels::judge(surface) {
        Texels::Normals => None,
        Texels::Recoded(_, defect) | Texels::Other(defect) => Some(defect),
        Texels::GreyAndAlpha => Some(surface.defect(Cause::SwizzledUndecided)),
    })
}

/// A map's axes are judged as they will be once its texels are repaired. It has none if it holds no normals.
fn judged(
    surface: &MappedSurface,
    halves: &[MappedSurface; 2],
    topology: &Topology,
) -> (Vec<Defect>, Option<[Option<Axes>; 2]>) {
    let texels = texels::judge(surface);
    let recode = match texels {
        Texels::Other(defect) => return (vec![defect], None),
        Texels::Normals => None,
        Texels::Recoded(recode, _) => Some(recode),
        Texels::GreyAndAlpha => Some(Recode::Channels([3, 1])),
    };
    let axes =
        halves.each_ref().map(|half| Axes::of(&MappedSurface { recode, ..half.clone() }, topology));
    let are_exchanged = axes.iter().flatten().find_map(|axes| axes.are_exchanged);
    let defect = match (texels, are_exchanged) {
        (Texels::GreyAndAlpha, Some(true)) => {
            Some(texels::swizzled(surface, Recode::Channels([1, 3])))
        }
        (Texels::GreyAndAlpha, Some(false)) => {
            Some(texels::swizzled(surface, Recode::Channels([3, 1])))
        }
        (Texels::GreyAndAlpha, None) => Some(surface.defect(Cause::SwizzledUndecided)),
        // A flow map or a plain colour can have the texels of a normal map, but not its slopes.
        (Texels::Recoded(_, defect), _)
            if surface.parts[0].0.scene.is_lone_map
                && !axes.iter().flatten().any(Axes::make_a_surface) =>
        {
            Some(Defect { cause: defect.cause.unconfirmed(), ..defect })
        }
        (Texels::Recoded(_, defect), _) => Some(defect),
        (_, Some(true)) => {
            Some(surface.repaired_by(Cause::AxesExchanged, Recode::Exchange([0, 1])))
        }
        _ => None,
    };
    (defect.into_iter().chain(blocks::defect(surface)).collect(), Some(axes))
}
