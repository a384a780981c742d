//! JPEG's blocks of 8 x 8 texels, which show in a normal map as steps along their borders.

use glam::{DVec3, IVec2, Vec4Swizzles};

use super::{Cause, Defect, patches::MappedSurface};

/// In degrees: how much larger a step is on a border than in the middle of a block. Rounding to 8 bits
/// makes steps of half of this.
const VISIBLE: f64 = 0.9;

pub fn defect(surface: &MappedSurface) -> Option<Defect> {
    if !surface.texture.is_jpeg {
        return None;
    }
    let [mut on_border, mut in_middle] = [Vec::new(), Vec::new()];
    for ((patch, uv), along) in
        surface.samples().into_iter().flat_map(|it| IVec2::AXES.map(|along| (it, along)))
    {
        let texel = patch.place(uv).as_ivec2();

        // What is left of the step before a texel, once the slope on both sides is taken out.
        let step = |offset: i32| {
            let at = texel + along * (offset - texel.dot(along).rem_euclid(8));
            let [a, b, c, d] = [-2, -1, 0, 1]
                .map(|it| (2.0 * patch.fetch(at + it * along).xyz() - 1.0).normalize_or(DVec3::Z));
            (1.5 * (c - b) - 0.5 * (d - a)).length().to_degrees()
        };
        on_border.push(step(0));
        in_middle.push(step(4));
    }
    // A pattern's own edges may lie on some borders, so the largest steps are left out.
    let [on_border, in_middle] = [on_border, in_middle].map(|mut steps| {
        steps.sort_by(f64::total_cmp);
        steps.truncate(steps.len() * 9 / 10);
        steps.iter().sum::<f64>() / steps.len() as f64
    });
    let excess = on_border - in_middle;
    (excess > VISIBLE && on_border > 1.5 * in_middle).then(|| {
        surface
            .defect(Cause::JpegBlocks)
            .measured(format!("normals jump by {excess:.1} degrees from block to block"))
    })
}
