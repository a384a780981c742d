//! The lessons on the passes that read the G-buffer.

use super::staging::*;
use crate::{
    lessons::course::{Lesson, Step},
    render::ErrorScale,
};

pub const WHY_DEFERRED: Lesson = Lesson {
    name: "why-deferred",
    key: "Y",
    summary: "Why deferred",
    steps: &[
        Step {
            caption: "This hall has hundreds of lamps, but they all share one drawing of its triangles, the G-buffer. \
                    The screen is then cut into small tiles, and each pixel is lit by only the lamps that reach its tile.\n\n\
                    So more lamps cost time in the pass called lights, and none in the geometry pass.",
            try_this: "Change the number of lamps, and watch the times.",
            shows_costs: true,
            ..HALL
        },
        Step {
            caption: "The G-buffer also serves other passes, which are called effects. This is the result of ambient \
                    occlusion (SSAO), which darkens corners. Others draw shadows and screen-space reflections (SSR).\n\n\
                    Each of them fetches the normals, and decodes them for itself.",
            try_this: "Press V and Shift+V to see the result of each effect.",
            view: "ssao",
            ..HALL
        },
    ],
};

pub const EVERY_READER: Lesson = Lesson {
    name: "every-reader",
    key: "U",
    summary: "Every reader must decode alike",
    steps: &[
        Step {
            caption: "This reflection pass was written for a G-buffer that held x, y and z. The engine then changed to \
                    the octahedral encoding, and nobody changed this pass.\n\n\
                    The lamps still light the hall correctly, but the floor's reflections are skewed or missing (left).",
            try_this: "Press 0 to fix it.",
            mode: "oct:rg16:ssr-wrong-decoder",
            compare: Some("oct:rg16"),
            ..HALL
        },
        Step {
            caption: "Passes must also agree on the space. Ambient occlusion works in view space, whose axes turn with the \
                    camera. This pass uses the world-space normal as it is.\n\n\
                    The normal then seems to point into its own surface, so open surfaces turn dark (left). With the \
                    normal rotated into view space, only the corners are dark (right).",
            try_this: "Drag to orbit, and watch the darkness move.",
            scene: "showroom",
            mode: "oct:rg16:ssao-wrong-space",
            compare: Some("oct:rg16"),
            view: "ssao",
            ..PLAIN
        },
    ],
};

pub const DITHER_WITH_TAA: Lesson = Lesson {
    name: "dither-with-taa",
    key: "Q",
    summary: "Dither with TAA",
    steps: &[Step {
        caption: "Temporal anti-aliasing (TAA) averages the last 16 frames. That does not remove bands, because every \
                frame rounds the same way (left). Dither can change with each frame, so its grain averages out (right).\n\n\
                Compared with rg16, and under this stretch, the left side is 1.06 brightness levels of 255 off (RMS), and the right side 0.39. \
                With dither but no TAA, it would be 1.55.",
        try_this: "Drag to orbit: fewer frames are averaged in motion, so some grain comes back.",
        scene: "banding",
        effects: Some("taa"),
        compare: Some("oct:rg8:dither"),
        ..PLAIN
    }],
};

pub const BLENDING: Lesson = Lesson {
    name: "blending",
    key: "Z",
    summary: "Blending",
    steps: &[
        Step {
            caption: "A decal is a picture that is projected onto the scene. This one is a normal map, and every wall has \
                    the same one. Many engines let the device blend it into the normal target, which mixes the two codes.\n\n\
                    The wall on the right faces -z. Its code lies in a corner of the square, and nearly equal normals lie \
                    in the other three corners. The mix of two corners is a very different normal.",
            try_this: "Press 0 to see the correct decal.",
            mode: "oct:rg8:blended-codes",
            ..DECALS
        },
        Step {
            caption: "This is the error with 16 bits in each channel. It is as large as before. The fault lies in the \
                    cuts of the fold, and not in the rounding, so more bits do not help.",
            try_this: "Press Shift+F for 8 bits, and F to come back.",
            mode: "oct:rg16:blended-codes",
            view: "error",
            error_scale: ErrorScale::UpTo(60.0),
            ..DECALS
        },
        Step {
            caption: "The first cure is to store x, y and z. A mix of two vectors is the right vector, so the device can \
                    still do the blending.\n\n\
                    The price is precision. In four bytes, xyz is up to 0.1 degrees off, or 0.14 after a blend, where oct is 0.004 off.",
            try_this: "Press M for the figures.",
            mode: "xyz:rgb10a2:blended-codes",
            is_fault_harmless: true,
            ..DECALS
        },
        Step {
            caption: "The second cure is to blend in the shader: decode the normal, mix the vectors, and encode the \
                    result. That is correct for every encoding.\n\n\
                    The price is time. A pass cannot read the target that it writes, so it needs a second target and a second pass.",
            try_this: "Press M for the figures.",
            mode: "oct:rg16",
            ..DECALS
        },
        Step {
            caption: "The third cure is to move the cut out of sight. In ray space, +z is each pixel's direction to the \
                    camera, so every visible normal has a z above or near 0. The encoding spheremap has its only cut at -z.\n\n\
                    The device blends its two channels to within 3 degrees here. The price is a rotation in each writer and reader.",
            try_this: "Drag to orbit: no wall breaks.",
            mode: "spheremap:rg16:blended-codes:ray",
            is_fault_harmless: true,
            ..DECALS
        },
    ],
};

pub const MOTION: Lesson = Lesson {
    name: "motion",
    key: "A",
    summary: "A turning camera",
    steps: &[
        Step {
            caption: "The camera is turning slowly. In world space (right), the floor's normal never changes, so it always \
                    gets the same code, and its reflection holds still.\n\n\
                    In view space (left), the axes turn with the camera. Each time that the floor's normal reaches \
                    another code, the whole reflection jumps.",
            try_this: "Press Space to pause, or F for more bits on the left.",
            mode: "oct:rg8:view",
            compare: Some("oct:rg8:world"),
            ..TURNING
        },
        Step {
            caption: "Godot keeps view space, and makes the jumps smaller (right). It stores x, y and z in three bytes, \
                    but first scales the normal to the length that rounds best. That is called a best-fit normal.\n\n\
                    On the left, the same three bytes are rounded plainly.",
            try_this: "Drag the divider.",
            mode: "xyz:rgba8:view",
            compare: Some("godot"),
            ..TURNING
        },
    ],
};
