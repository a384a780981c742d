//! Whether a normal map's texels are outward unit vectors. Only those that triangles use count.

use glam::{DVec3, DVec4, Vec3Swizzles, Vec4Swizzles};

use super::{Cause, Defect, Recode, patches::MappedSurface, percent};
use crate::import::images::{self, holds_slopes};

pub enum Texels {
    Normals,
    /// Normals, once this is done to them.
    Recoded(Recode, Defect),
    /// x and y, one in the colour and one in alpha. The texels alone cannot say which is which.
    GreyAndAlpha,
    Other(Defect),
}

/// Texels as the vectors that a shader would make of them.
struct Vectors(Vec<DVec3>);

impl Vectors {
    fn of(texels: impl Iterator<Item = DVec4>) -> Self {
        Self(texels.map(|texel| 2.0 * texel.xyz() - 1.0).collect())
    }

    fn mean(&self) -> DVec3 {
        self.0.iter().sum::<DVec3>() / self.0.len() as f64
    }

    fn median_length(&self) -> f64 {
        let mut lengths: Vec<_> = self.0.iter().map(|n| n.length()).collect();
        *lengths.select_nth_unstable_by(self.0.len() / 2, f64::total_cmp).1
    }

    /// The mean distance of the lengths from their median, as a fraction of it.
    fn length_spread(&self) -> f64 {
        let median = self.median_length();
        self.0.iter().map(|n| (n.length() / median - 1.0).abs()).sum::<f64>() / self.0.len() as f64
    }

    fn fraction(&self, is: impl Fn(&DVec3) -> bool) -> f64 {
        self.0.iter().filter(|n| is(n)).count() as f64 / self.0.len() as f64
    }

    fn unit(&self, tolerance: f64) -> f64 {
        self.fraction(|n| (n.length() - 1.0).abs() < tolerance)
    }

    fn inward(&self) -> f64 {
        self.fraction(|n| n.z < -0.1)
    }

    /// Of x and y. A photograph's channels rise and fall together.
    fn correlation(&self) -> f64 {
        let mean = self.mean();
        let sums: DVec3 = self.0.iter().map(|n| n - mean).map(|n| n.xxy() * n.yxy()).sum();
        sums.x.abs() / (sums.y * sums.z).sqrt()
    }

    fn are_normals(&self, max_inward: f64) -> bool {
        let (tilt, height) = (self.mean().xy().length(), self.mean().z);
        // Louvres and roof tiles tilt one way, so vectors that are all of unit length may.
        let max_tilt = if self.unit(0.08) > 0.85 { 2.0 } else { 0.67 };
        // Shrinking a rough map shortens its vectors, and JPEG then makes x and y alike.
        let is_shrunk = height > 0.3 && (tilt < 0.03 || tilt < 0.12 && self.correlation() < 0.6);
        // Some filters leave z at 1, for the shader to normalise.
        let is_unnormalised = tilt < 0.5 && self.fraction(|n| n.z > 0.95) > 0.95;
        (self.unit(0.25) >= 0.4 || is_shrunk || is_unnormalised)
            && self.inward() <= if self.unit(0.25) > 0.8 { max_inward } else { 0.25 }
            && tilt < max_tilt * height
    }

    fn are_surely_normals(&self) -> bool {
        self.unit(0.12) > 0.8
            && self.inward() < 0.02
            && self.mean().xy().length() < 0.4 * self.mean().z
    }
}

/// A baker leaves black where its rays missed, and a painter leaves white.
fn is_filled(texel: &DVec4) -> bool {
    texel.xyz().max_element() > 0.02 && texel.xyz().min_element() < 0.98
}

/// Whether an image that nothing calls a normal map is one. One with a curve cannot be told from a blue sky.
pub fn look_like_normals(texels: &[DVec4]) -> bool {
    Vectors::of(texels.iter().copied().filter(is_filled)).are_surely_normals()
}

pub fn judge(surface: &MappedSurface) -> Texels {
    let mut texels: Vec<_> = surface.samples().iter().map(|(patch, uv)| patch.texel(*uv)).collect();
    let count = texels.len();
    texels.retain(is_filled);
    let other = |cause| Texels::Other(surface.defect(cause));
    if texels.is_empty() {
        return if count == 0 { Texels::Normals } else { other(Cause::Unbaked) };
    }
    let as_read = Vectors::of(texels.iter().copied());
    if let Some((recode, restored)) = curve(&as_read, &texels) {
        let cause = if recode == Recode::ToLinear { Cause::SavedAsSrgb } else { Cause::ReadAsSrgb };
        let figures = format!(
            "its vectors are {:.2} long, and {:.2} once that is undone",
            as_read.median_length(),
            restored.median_length()
        );
        return Texels::Recoded(recode, surface.repaired_by(cause, recode).measured(figures));
    }
    // With no UVs to say so, a lone map's unused texels count too.
    let scene = surface.parts[0].0.scene;
    if as_read.are_normals(if scene.is_lone_map { 0.2 } else { 0.1 }) {
        return Texels::Normals;
    }

    let moved = |recode| Texels::Recoded(recode, swizzled(surface, recode));
    let is_blue_empty = as_read.fraction(|n| n.z < -0.95) > 0.9;
    let is_grey = as_read.fraction(|n| (n.x - n.y).abs() < 0.08) > 0.9;
    let is_red_and_green = holds_slopes(&texels, [0, 1]) && (!is_grey || is_blue_empty);
    let is_alpha_and_green = holds_slopes(&texels, [3, 1]);
    let is_in_bump_slot =
        scene.materials[surface.material].normal_map.as_ref().is_some_and(|it| it.is_in_bump_slot);
    let is_object_space = as_read.unit(0.25) > 0.8
        && (0.1..0.8).contains(&as_read.inward())
        && as_read.unit(0.08) > 0.5;
    if is_alpha_and_green && is_redundant(surface, 0) && is_redundant(surface, 2) {
        if is_grey { Texels::GreyAndAlpha } else { moved(Recode::Channels([3, 1])) }
    } else if Vectors::of(texels.iter().map(|it| it.zyxw())).are_surely_normals() {
        moved(Recode::Exchange([0, 2]))
    } else if is_blue_empty
        && as_read.fraction(|n| n.xy().length() < 1.05) > 0.9
        && as_read.mean().xy().length() < 0.6
        && is_redundant(surface, 2)
    {
        let recode = Recode::Channels([0, 1]);
        Texels::Recoded(recode, surface.repaired_by(Cause::EmptyBlue, recode))
    } else if is_object_space && !is_redundant(surface, 0) {
        Texels::Other(surface.defect(Cause::ObjectSpace).detailed(&percent(as_read.inward())))
    } else if is_red_and_green && as_read.correlation() < 0.6 || is_alpha_and_green {
        let defect = surface.defect(if scene.is_lone_map {
            Cause::PackedAlone
        } else {
            Cause::PackedInNormalSlot
        });
        if is_red_and_green {
            Texels::Recoded(Recode::Channels([0, 1]), defect)
        } else {
            Texels::Other(defect)
        }
    } else {
        other(if is_in_bump_slot { Cause::ColorAsBumpMap } else { Cause::NotUnitVectors })
    }
}

/// Whether a channel is constant, or a copy of green, so that a repair may overwrite it. Every texel
/// counts, since a mask may cover only a few.
fn is_redundant(surface: &MappedSurface, channel: usize) -> bool {
    /// Block compression moves a channel by up to this.
    const NOISE: f64 = 0.1;
    let pixels = &surface.texture.pixels;
    // Only a JPEG disturbs a constant channel by more than one level.
    let unevenness = if surface.texture.is_jpeg { NOISE / 2.0 } else { 0.005 };
    let texels = || {
        let row = |y| (0..pixels.width()).map(move |x| images::texel(pixels, x, y));
        (0..pixels.height()).flat_map(row).filter(is_filled)
    };
    let first = texels().next().unwrap_or_default()[channel];
    texels().all(|texel| (texel[channel] - first).abs() < unevenness)
        || texels().all(|texel| (texel[channel] - texel.y).abs() < NOISE)
}

/// A curve moves the flat texel along the diagonal, and lengthens it. Undoing the curve must mend both.
fn curve(as_read: &Vectors, texels: &[DVec4]) -> Option<(Recode, Vectors)> {
    let (length, tilt) = (as_read.median_length(), as_read.mean().xy());
    let undone = |recode: Recode| (recode, Vectors::of(texels.iter().map(|it| recode.apply(*it))));
    let candidates = [Recode::ToLinear, Recode::FromLinear]
        .into_iter()
        .filter(|_| length > 1.08 && tilt.abs().min_element() > 0.2);
    candidates.map(undone).find(|(_, restored)| {
        let is_unit = (restored.median_length() - 1.0).abs() < 0.4 * (length - 1.0);
        // Vectors that were short before the curve at least become alike in length again.
        let is_even = restored.median_length() < 1.0
            && restored.length_spread() < 0.5 * as_read.length_spread();
        (is_unit || is_even)
            && restored.mean().xy().length() < 0.5 * tilt.length()
            && restored.mean().z > 0.5
    })
}

pub fn swizzled(surface: &MappedSurface, recode: Recode) -> Defect {
    surface.repaired_by(Cause::Swizzled, recode).detailed(match recode {
        Recode::Channels([3, 1]) => "x in alpha and y in green, as in DXT5nm",
        Recode::Channels(_) => "x in its colour and y in alpha, as in Basis's red-green layout",
        _ => "x in blue and z in red, as in a BGR image",
    })
}
