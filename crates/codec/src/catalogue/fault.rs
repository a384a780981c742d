//! What a fault is, and in which modes it has a meaning. The rows are in `faults`.

use anyhow::{Result, ensure};

use super::{Encoding, Format, Kind, encoding::Step, steps::Steps};
use crate::registry::{Choice, choices};

choices! {
    /// Where in the pipeline a mistake is made.
    Stage, "stage" {
        Mesh = "mesh": "When the tangents are built or packed.",
        Vertex = "vertex": "In the vertex shader.",
        Rasterizer = "rasterizer": "When faces are culled.",
        Sampler = "sampler": "When a texture is sampled.",
        Write = "write": "In the geometry pass's fragment shader.",
        Read = "read": "In a pass that reads the G-buffer.",
    }
}

/// How a fault gets into the pipeline. In a shader it stands under `#if FAULT_NAME`.
#[derive(Clone, Copy)]
pub enum Injection {
    Nothing,
    /// In the codec's GLSL. The function makes the same mistake in the reference.
    Codec(fn(&mut Steps)),
    /// In the G-buffer's sampler, where it needs a pixel's neighbours.
    Filter,
    /// In the GLSL that makes the normal, before it is encoded.
    Surface,
    AveragedTangents,
    RawTangents,
    /// In the packing of QTangents.
    UnbiasedQTangent,
    /// In the GLSL that unpacks a vertex's frame.
    UndecodedFrame,
    /// In the front face that each draw sets.
    Winding,
    /// In the shader of the effect that has this name. Every other pass is correct.
    Effect(&'static str),
    /// In other engines only: the codes go to another encoding's decoder.
    OtherDecoder,
}

/// What a mode must have for a fault to be possible in it.
#[derive(Clone, Copy)]
pub enum Need {
    Step(Step),
    /// Each channel holds a coordinate.
    Coordinates,
    /// The target holds (e + 1) / 2.
    Remapped,
    /// The target clamps negative values to 0.
    Unsigned,
    Unorm,
    Snorm,
    IntegerFormat,
    /// The channels hold something other than x, y and z.
    Encoded,
    /// The device can blend into the target.
    Blendable,
}

pub struct Fault {
    pub name: &'static str,
    /// The mistake.
    pub summary: &'static str,
    pub symptom: &'static str,
    pub fix: &'static str,
    /// The line as it should be, and as the fault has it.
    pub right: &'static str,
    pub wrong: &'static str,
    /// The built-in scene that shows it best, and where to look there.
    pub scene: &'static str,
    pub look: &'static str,
    pub in_renderdoc: &'static str,
    pub stage: Option<Stage>,
    pub injection: Injection,
    pub(super) needs: &'static [Need],
}

impl Fault {
    pub fn none() -> &'static Self {
        Choice::first()
    }

    /// Whether the normal is already wrong when it reaches the encoder.
    pub fn is_of_tangent_frame(&self) -> bool {
        use Injection::*;
        !matches!(self.injection, Nothing | Codec(_) | Filter | Effect(_) | OtherDecoder)
    }

    pub fn is_of_effect(&self) -> bool {
        matches!(self.injection, Injection::Effect(_))
    }

    /// Whether the target is right, and only what reads it is wrong.
    pub fn is_of_decoder(&self) -> bool {
        !self.is_of_tangent_frame()
            && !self.is_of_effect()
            && matches!(self.stage, Some(Stage::Sampler | Stage::Read))
    }

    pub fn is_of_rounding(&self) -> bool {
        self.needs.iter().any(|need| matches!(need, Need::Step(Step::Round)))
    }

    /// Refuses a fault that cannot be shown on a lone direction.
    pub fn check_needs_no_frame(&self) -> Result<()> {
        let needs = match self.injection {
            Injection::Filter => "a pixel's neighbours",
            Injection::Effect(_) => "an effect's pass",
            _ => "a mesh",
        };
        ensure!(
            matches!(self.injection, Injection::Nothing | Injection::Codec(_)),
            "{self} needs {needs}, so only a frame shows it: try `octalab --scene {} --fault {self}`",
            self.scene
        );
        Ok(())
    }

    /// Why this fault cannot apply to an encoding in a format, if it cannot. `None` is a codec file.
    pub fn rejection_reason(
        &self,
        encoding: Option<&Encoding>,
        format: &Format,
    ) -> Option<&'static str> {
        self.unmet_need(encoding, format, format.remap())
    }

    /// Whether it is possible in an engine that takes these steps.
    pub fn applies_to(&self, encoding: &Encoding, steps: &Steps) -> bool {
        self.unmet_need(Some(encoding), steps.format, steps.remap).is_none()
    }

    fn unmet_need(
        &self,
        encoding: Option<&Encoding>,
        format: &Format,
        remap: Kind,
    ) -> Option<&'static str> {
        if format.kind == Kind::Uint
            && matches!(self.injection, Injection::Codec(_) | Injection::Filter)
        {
            return Some("the target holds one packed word");
        }
        // Of a file's steps, only the rounding is ours.
        let steps = encoding.map_or(&[Step::Round][..], |encoding| encoding.steps);
        self.needs.iter().find_map(|need| match *need {
            Need::Step(step) if steps.contains(&step) => None,
            Need::Step(_) if encoding.is_none() => Some("that step is in the file's own code"),
            Need::Step(Step::Fold) => Some("the encoding has no fold"),
            Need::Step(Step::Remap) => Some("the encoding stores an index, not signed coordinates"),
            Need::Step(Step::Round) => {
                Some("the encoder picks whole codes, which leaves nothing to round")
            }
            Need::Step(Step::Normalize) => {
                Some("the decoder gives unit vectors without normalising")
            }
            Need::Step(Step::Root) => Some("the decoder takes no square root"),
            Need::Coordinates => (!encoding.is_some_and(Encoding::stores_coordinates))
                .then_some("its channels do not hold coordinates"),
            Need::Encoded if format.kind == Kind::Uint => Some("the target holds one packed word"),
            Need::Encoded => encoding
                .is_some_and(|it| ["xyz", "best-fit"].contains(&it.name))
                .then_some("its channels do hold x, y and z"),
            Need::Blendable => (!format.can_be_blended())
                .then_some("not every device can blend into an integer or SNORM target"),
            Need::Remapped => (remap != Kind::Unorm)
                .then_some("only an unsigned format, such as UNORM, has this step"),
            Need::Unsigned => {
                (format.remap() != Kind::Unorm).then_some("the target can hold negative values")
            }
            Need::Snorm => (format.kind != Kind::Snorm).then_some("its codes have no sign"),
            Need::Unorm => {
                (format.kind != Kind::Unorm).then_some("only a UNORM format has this step")
            }
            Need::IntegerFormat => {
                (format.kind == Kind::Float).then_some("a float format has no fixed grid")
            }
        })
    }
}
