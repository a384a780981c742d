//! What was observed, what may have made it, and how the two are compared.

mod basis;
pub mod bounded;
mod camera;
mod channels;
mod codec;
mod directions;
mod hypothesis;
mod layout;
mod observations;
mod quirks;
pub mod statistical;
mod texture;
mod viewport;

pub use basis::{Basis, Origin, rotation_between};

pub use crate::catalogue::axes::{axis_changes, reorderings};
pub use camera::{Camera, DepthKind, Slope};
pub use channels::{Channels, Component, WIDTHS};
pub use codec::{AssumedCodec, Detail, PROBES, Path};
pub use directions::{cell_of, count_directions, ring};
pub use hypothesis::{Extent, Hypothesis, Outcome, Pose, Status};
pub use layout::{Content, Layout};
pub use observations::{
    DIAGONALS, Input, Known, Noise, Observations, Sample, Source, reference_normal,
};
pub use quirks::{Quantiser, Quirks};
pub use texture::{Container, Texture};
pub use viewport::Viewport;
