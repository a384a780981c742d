//! The rows of the fault table that only `diagnose` uses. Other engines have them, and the demo does not.

use super::{
    encoding::Step,
    fault::{Fault, Injection, Need, Stage},
    faults::G_BUFFER_PATH,
    srgb,
};

impl Fault {
    /// Every fault between the encoder's input and the decoder's output, the demo's first.
    pub fn of_codecs() -> impl Iterator<Item = &'static Self> {
        G_BUFFER_PATH.iter().chain(OF_CODECS).chain([&UNCLAMPED_SQRT, &NEGATED])
    }
}

const WITHOUT_DEMO: Fault = Fault {
    name: "",
    summary: "",
    symptom: "",
    fix: "",
    right: "",
    wrong: "",
    scene: "",
    look: "",
    in_renderdoc: "",
    stage: None,
    injection: Injection::Nothing,
    needs: &[],
};

static OF_CODECS: &[Fault] = &[
    Fault {
        name: "gamma",
        summary: "The codes went through the sRGB curve when they were written.",
        fix: "Write them as linear data, to a UNORM target.",
        stage: Some(Stage::Write),
        injection: Injection::Codec(|steps| {
            (steps.export, steps.recover) = (srgb::from_linear, srgb::to_linear);
        }),
        needs: &[Need::Coordinates, Need::Remapped],
        ..WITHOUT_DEMO
    },
    Fault {
        name: "remapped-twice",
        summary: "The codes fill only the upper half of their range: (e + 1) / 2 was applied twice.",
        fix: "Remap in the encoder or in its caller, not in both.",
        stage: Some(Stage::Write),
        injection: Injection::Codec(|steps| {
            (steps.export, steps.recover) = (|u| 0.5 * u + 0.5, |u| 2.0 * u - 1.0);
        }),
        needs: &[Need::Coordinates, Need::Remapped],
        ..WITHOUT_DEMO
    },
    Fault {
        name: "no-sign-extension",
        summary: "Signed codes are read as unsigned numbers, so negative values come out above 1.",
        fix: "Extend the field's sign, as bitfieldExtract on an int does.",
        stage: Some(Stage::Read),
        injection: Injection::Codec(|steps| steps.extends_sign = false),
        needs: &[Need::Snorm],
        ..WITHOUT_DEMO
    },
    Fault {
        name: "wrong-decoder",
        summary: "The codes are decoded as another encoding's.",
        fix: "Use the encoder's own inverse.",
        stage: Some(Stage::Read),
        injection: Injection::OtherDecoder,
        ..WITHOUT_DEMO
    },
];

pub static UNCLAMPED_SQRT: Fault = Fault {
    name: "unclamped-sqrt",
    summary: "The decoder returns NaN where rounding puts a code outside the unit disc: at the pole of spheremap, and at z = 0 in xy.",
    fix: "Clamp the sqrt, as in sqrt(max(1 - dot(e, e), 0)).",
    stage: Some(Stage::Read),
    injection: Injection::Codec(|steps| steps.clamps_root = false),
    needs: &[Need::Step(Step::Root)],
    ..WITHOUT_DEMO
};

pub static NEGATED: Fault = Fault {
    name: "negated",
    summary: "These normals point into their surfaces.",
    fix: "Look for a mesh that is inside out or mirrored, or a back face that is flipped too often or not at all.",
    stage: Some(Stage::Write),
    injection: Injection::Codec(|steps| steps.negates = true),
    ..WITHOUT_DEMO
};

pub static ROWS_FLIPPED: Fault = Fault {
    name: "rows-flipped",
    summary: "The buffer is upside down against the depth or the reference.",
    fix: "If both were saved alike, a pass flips y. If only one was saved from the bottom up, as OpenGL does, flip it and run again.",
    ..WITHOUT_DEMO
};

pub static HEMISPHERE_ONLY: Fault = Fault {
    name: "hemisphere-only",
    summary: "The encoding holds one hemisphere only, so normals with z < 0 are lost.",
    fix: "Use an encoding of the whole sphere or, if yours should be one, find where the sign of z is dropped.",
    ..WITHOUT_DEMO
};

pub static NOT_FINITE: Fault = Fault {
    name: "not-finite",
    summary: "Some pixels that have geometry hold NaN or infinity.",
    fix: "Look for a normalize of zero, or a square root of a negative number.",
    ..WITHOUT_DEMO
};

/// Only the test card shows these.
pub static OF_THE_CARD: [Fault; 7] = [
    Fault {
        name: "texture-upside-down",
        summary: "The normal map is sampled upside down.",
        fix: "Flip either the image's rows or V when you load them, and not both or neither. Flipping green only hides it.",
        ..WITHOUT_DEMO
    },
    Fault {
        name: "map-strength",
        summary: "The normal map's relief is much stronger or weaker than it should be.",
        fix: "Look for a factor on the map's x and y, or on its z.",
        ..WITHOUT_DEMO
    },
    Fault {
        name: "swapped-tangents",
        summary: "The tangent and the bitangent are exchanged.",
        fix: "The map's x goes with the tangent, and its y with the bitangent.",
        ..WITHOUT_DEMO
    },
    Fault {
        name: "transposed-tbn",
        summary: "The TBN matrix is transposed, so it rotates into tangent space and not out of it.",
        fix: "Exchange the operands of the multiplication.",
        ..WITHOUT_DEMO
    },
    Fault {
        name: "unskinned-normal",
        summary: "Skinning moves the positions, and leaves the normals in the bind pose.",
        fix: "Transform the normal by the joints' matrix too.",
        ..WITHOUT_DEMO
    },
    Fault {
        name: "unmorphed-normal",
        summary: "Morph targets move the positions, and their normals are not used.",
        fix: "Add each target's normal, times its weight.",
        ..WITHOUT_DEMO
    },
    Fault {
        name: "mirrored-picture",
        summary: "The card is drawn as its mirror image, as when right-handed glTF is loaded into a left-handed world unchanged.",
        fix: "Negate one axis on import and reverse the winding, or use a right-handed view and projection. If the screenshot itself was flipped, flip it back.",
        ..WITHOUT_DEMO
    },
];
