//! Whether a normal map's texels are outward unit vectors. Only those that triangles use count.

use glam::{DVec3, DVec4, Vec3Swizzles, Vec4Swizzles};

use super::{Flaw, Recode, Severity, flaw::Look, patches::MappedSurface, percent};
use crate::import::images::holds_slopes;

pub enum Texels {
    Normals,
    /// Normals, once this is done to them.
    Recoded(Recode, Flaw),
    /// x and y, one in the colour and one in alpha. The texels alone cannot say which is which.
    GreyAndAlpha,
    Other(Flaw),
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

    fn are_normals(&self, most_inward: f64) -> bool {
        let (lean, height) = (self.mean().xy().length(), self.mean().z);
        // Louvres and roof tiles lean one way, so vectors that are all of unit length may.
        let most_lean = if self.unit(0.08) > 0.85 { 2.0 } else { 0.67 };
        // Shrinking a rough map shortens its vectors, and JPEG then makes x and y alike.
        let is_shrunk = height > 0.3 && (lean < 0.03 || lean < 0.12 && self.correlation() < 0.6);
        // Some filters leave z at 1, for the shader to normalise.
        let is_unnormalised = lean < 0.5 && self.fraction(|n| n.z > 0.95) > 0.95;
        (self.unit(0.25) >= 0.4 || is_shrunk || is_unnormalised)
            && self.inward() <= if self.unit(0.25) > 0.8 { most_inward } else { 0.25 }
            && lean < most_lean * height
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
    let other = |text: &str| Texels::Other(surface.flaw("not-a-normal-map", Severity::Error, text));
    if texels.is_empty() {
        return if count == 0 {
            Texels::Normals
        } else {
            other("It is black or white wherever it is used. Bake it again.")
        };
    }
    let as_read = Vectors::of(texels.iter().copied());
    let recoded = |recode, flaw| Texels::Recoded(recode, surface.cured_by(flaw, recode));
    if let Some((recode, restored)) = curve(&as_read, &texels) {
        let (cause, look) = match recode {
            Recode::ToLinear => {
                ("was saved with sRGB's curve", Look::Beside("oct:rg16:srgb-normal-map"))
            }
            _ => ("was read as sRGB and saved as linear", Look::Lit),
        };
        let flaw = surface.flaw(
            "gamma-map",
            Severity::Error,
            format!("It {cause}, which tilts every normal. Save it again as non-colour data."),
        );
        let figures = format!(
            "its vectors are {:.2} long, and {:.2} once that is undone",
            as_read.median_length(),
            restored.median_length()
        );
        return recoded(recode, flaw.measured(figures).seen(look));
    }
    // With no UVs to say so, a lone map's unused texels count too.
    if as_read.are_normals(if surface.parts[0].instance.scene.is_lone_map { 0.2 } else { 0.1 }) {
        return Texels::Normals;
    }

    let moved =
        |channels| Texels::Recoded(Recode::Channels(channels), swizzled(surface, Some(channels)));
    let is_blue_empty = as_read.fraction(|n| n.z < -0.95) > 0.9;
    if holds_slopes(&texels, [3, 1]) && !(is_blue_empty && holds_slopes(&texels, [0, 1])) {
        let is_grey = as_read.fraction(|n| (n.x - n.y).abs() < 0.08) > 0.9;
        if is_grey { Texels::GreyAndAlpha } else { moved([3, 1]) }
    } else if Vectors::of(texels.iter().map(|it| it.zyxw())).are_surely_normals() {
        moved([2, 1])
    } else if is_blue_empty
        && as_read.fraction(|n| n.xy().length() < 1.05) > 0.9
        && as_read.mean().xy().length() < 0.6
    {
        let text = "Its blue is empty, so it holds two channels, and a reader that expects three turns the surface inside out. Save it with z in blue.";
        recoded(Recode::Channels([0, 1]), surface.flaw("not-a-normal-map", Severity::Error, text))
    } else if as_read.unit(0.25) > 0.8
        && (0.1..0.8).contains(&as_read.inward())
        && as_read.unit(0.08) > 0.5
    {
        other(&format!(
            "{} of its vectors point into the surface, so it is in object or world space. Bake it again in tangent space.",
            percent(as_read.inward())
        ))
    } else {
        other(
            "Its texels are not unit vectors about the surface's own normal, so it is a colour, height or object-space map. Put a tangent-space normal map in this slot.",
        )
    }
}

/// A curve moves the flat texel along the diagonal, and lengthens it. Undoing the curve must fix both.
fn curve(as_read: &Vectors, texels: &[DVec4]) -> Option<(Recode, Vectors)> {
    let (length, lean) = (as_read.median_length(), as_read.mean().xy());
    let undone = |recode: Recode| (recode, Vectors::of(texels.iter().map(|it| recode.apply(*it))));
    let candidates = [Recode::ToLinear, Recode::FromLinear]
        .into_iter()
        .filter(|_| length > 1.08 && lean.abs().min_element() > 0.2);
    candidates.map(undone).find(|(_, restored)| {
        (restored.median_length() - 1.0).abs() < 0.4 * (length - 1.0)
            && restored.mean().xy().length() < 0.5 * lean.length()
            && restored.mean().z > 0.5
    })
}

/// `channels` hold x and y, if that is known.
pub fn swizzled(surface: &MappedSurface, channels: Option<[usize; 2]>) -> Flaw {
    let layout = match channels {
        Some([3, 1]) => "x in alpha and y in green, as in DXT5nm",
        Some([2, 1]) => "x in blue and z in red, as in a BGR image",
        Some(_) => "x in its colour and y in alpha, as in Basis's red-green layout",
        None => {
            "one of x and y in its colour and the other in alpha: x is in alpha if it came from DXT5nm, and y if from Basis"
        }
    };
    let text = format!(
        "It is a normal map with {layout}. Move x to red and y to green, and rebuild z in blue."
    );
    let flaw = surface.flaw("swizzled-map", Severity::Error, text);
    match channels {
        Some(channels) => surface.cured_by(flaw, Recode::Channels(channels)),
        None => flaw,
    }
}
