//! Data that is decided twice has one verdict. These rules pick one of the two, or doubt it, and never make one.

use super::{Doubt, Mismatch, Verdict};

impl Verdict {
    /// Whether a capture's verdict from its shaders yields to the one from its depth. A correct codec
    /// may still be given wrong normals.
    pub fn yields_to_depth(&self, of_depth: &Self) -> bool {
        use Doubt::*;
        match (self, of_depth) {
            (Self::Insufficient(_), Self::Fault(_)) => true,
            // These are only what depth cannot see past.
            (_, Self::Healthy(_) | Self::Unexplained(Mismatch::OffSurface)) => false,
            (
                _,
                Self::Insufficient(
                    FewDirections(_) | AmbiguousEncoding(_) | StrongNormalMaps | NoLowerHemisphere,
                ),
            ) => false,
            (own, _) => matches!(own, Self::Healthy(_)),
        }
    }

    /// Depth alone can find a fault in a capture, but cannot clear it.
    pub fn without_shaders(self) -> Self {
        if let Self::Healthy(_) = self { Self::Insufficient(Doubt::EncoderNotSeen) } else { self }
    }

    /// A picture in a corner looks wrong under a centred camera, so nothing is blamed if it may be one.
    pub fn yields_to_corner(&self, in_corner: impl FnOnce() -> Option<Self>) -> bool {
        !matches!(self, Self::Healthy(_))
            && matches!(in_corner(), Some(Self::Insufficient(Doubt::OffCentre)))
    }
}
