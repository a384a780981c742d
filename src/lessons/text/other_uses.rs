//! The lessons on the octahedral map outside the G-buffer.

use super::staging::*;
use crate::{
    lessons::course::{Lesson, Step},
    render::VertexStorage,
};

pub const VERTEX_FRAMES: Lesson = Lesson {
    name: "vertex-frames",
    key: "K",
    summary: "Compact vertex frames",
    steps: &[
        Step {
            caption: "Vertices can be packed too. A normal, a tangent and its sign make a tangent frame, which takes \
                    28 bytes as floats. With one signed byte for each component, it takes 8 bytes.\n\n\
                    The colour shows the error. Values are rounded only at the vertices, and are interpolated \
                    between them. So the error makes soft blotches, and no bands.",
            try_this: "Press M for the figures.",
            vertex_storage: VertexStorage::Snorm8,
            ..VERTEX_ERROR
        },
        Step {
            caption: "Four bytes can do better than those eight. The normal is octahedral, in 10 + 10 bits. The \
                    tangent is perpendicular to the normal, so one angle of 10 bits describes it. The last 2 bits \
                    hold the sign.",
            try_this: "Go back to compare.",
            vertex_storage: VertexStorage::OctDiamond,
            ..VERTEX_ERROR
        },
        Step {
            caption: "Every shader that reads a packed vertex must decode it. This shader uses the stored codes as if \
                    they were x, y and z. That happens to custom shaders when an engine starts to compress its \
                    meshes.",
            try_this: "Press 0 to fix it.",
            mode: "oct:rg16:undecoded-normal",
            vertex_storage: VertexStorage::OctDiamond,
            ..PLATE_LIT_FROM_ABOVE
        },
        Step {
            caption: "A tangent frame is also a rotation. A QTangent stores that rotation as a quaternion of four \
                    16-bit numbers, with almost no error. The last number, w, is made negative to mark a mirrored \
                    texture.\n\n\
                    For a rotation of exactly 180 degrees, w is 0, which cannot be negative. So a streak of the \
                    mirrored half (orange) is decoded as not mirrored (blue).",
            try_this: "Press 0 to fix it.",
            mode: "oct:rg16:qtangent-zero-w",
            view: "handedness",
            vertex_storage: VertexStorage::QTangent,
            ..PLATE_LIT_FROM_ABOVE
        },
    ],
};

pub const ENVIRONMENT: Lesson = Lesson {
    name: "environment",
    key: "O",
    summary: "Octahedral environment maps",
    steps: &[
        Step {
            caption: "The octahedral square can store anything that depends on a direction. This mirror ball reflects \
                    an environment map, which holds the light from every direction. The map is shown beside the \
                    ball.\n\n\
                    Rough surfaces read smaller, blurred copies of the map.",
            try_this: "Drag to orbit.",
            metal_of_roughness: Some(0.0),
            ..METAL_BALL
        },
        Step {
            caption: "The edges of the square are cuts through the sphere, where z < 0 and x or y is 0. A texture is \
                    read by blending neighbouring texels, which are its pixels. At an edge, the true neighbour lies \
                    on the other side of the cut.\n\n\
                    This map has no border that holds those neighbours, so a seam runs across the middle of this \
                    rough ball.",
            try_this: "Press 0 to add the border.",
            lacks_border: true,
            ..METAL_BALL
        },
        Step {
            caption: "Now the map has a border that is one texel wide, and holds the neighbours from across each cut. \
                    The seam is gone at every roughness.\n\n\
                    That was the last lesson. Next, press Finish and then B, to go through every fault. Drop a model \
                    of your own on the window to have it checked. To test your own engine, run octalab card, and \
                    give a screenshot to octalab diagnose.",
            try_this: "Go back to see the seam again.",
            ..METAL_BALL
        },
    ],
};
