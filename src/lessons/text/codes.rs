//! The lessons on how a normal becomes codes, and how that goes wrong.

use glam::{DVec3, dvec3};

use super::staging::*;
use crate::{
    lessons::course::{Lesson, Step},
    render::{ErrorScale, Shading, Space},
    scene::Camera,
};

pub const BASICS: Lesson = Lesson {
    name: "basics",
    key: "G",
    summary: "Normals and the G-buffer",
    steps: &[
        Step {
            caption: "A normal is a vector of length 1 that points straight out of a surface. Each arrow shows one \
                    normal, with its x, y and z.\n\n\
                    A point is bright when its normal points towards the light. The dot product of those two \
                    directions runs from -1 to 1. The half-Lambert lighting model maps that value to the range 0 to \
                    1 and squares it, so that the far side is still shaded.",
            try_this: "Hold Shift and drag to move the light.",
            camera: AT_THE_BALL,
            has_arrows: true,
            ..PLAIN
        },
        Step {
            caption: "Many games draw a frame in two passes, which is called deferred rendering. The first pass draws \
                    the objects without light. It writes each pixel's normal, colour and depth (its distance from \
                    the camera) into images called render targets. Together they are the G-buffer.\n\n\
                    The second pass reads the G-buffer, and computes the light once for each pixel.",
            try_this: "Drag to orbit: all four move together.",
            view: "targets",
            ..ARMOR
        },
        Step {
            caption: "Every pixel of every target is written and read in every frame. At 4K and 60 frames a second, \
                    one more byte for each pixel costs 1 GB of memory traffic a second.\n\n\
                    So engines store normals in few bytes. Three floats would take 12 bytes, but this target has \
                    only 2: a red and a green channel of 8 bits each, a format called rg8. The two numbers that are \
                    stored for a normal are its code, and each code stands for one direction.",
            try_this: "Press I and point at a pixel to see its code.",
            view: "stored",
            ..ARMOR
        },
    ],
};

pub const BANDING: Lesson = Lesson {
    name: "banding",
    key: "1",
    summary: "Banding",
    steps: &[
        Step {
            caption: "rg8 has only 65,536 codes, so a normal is rounded by up to one degree. Neighbouring pixels get \
                    the same normal, and the teapot's gentle curve breaks into flat patches, called bands (left).\n\n\
                    The format rg16 has 16 bits in each channel, and shows no bands (right). The teapot's contrast \
                    is increased equally on both sides, to make the bands easy to see. That is the contrast stretch.",
            try_this: "Drag the divider, or press T to turn the stretch off.",
            scene: "showroom",
            compare: Some("oct:rg16"),
            ..PLAIN
        },
        Step {
            caption: "On a glossy surface the error shows without any contrast stretch. When a normal is one degree \
                    off, its reflection is two degrees off, so the reflections of the lights become jagged (left).\n\n\
                    This is how too few bits look in games: on cars, floors and water.",
            try_this: "Drag the divider.",
            compare: Some("oct:rg16"),
            ..TRAY
        },
    ],
};

pub const THE_FOLD: Lesson = Lesson {
    name: "fold",
    key: "2",
    summary: "The fold",
    steps: &[
        Step {
            caption: "How can x, y and z fit in two channels? A normal has length 1, so it is a point on a sphere. Two \
                    coordinates are enough for that, as on a map of the world.\n\n\
                    The marked normal has z < 0. It lies on the darker half of the sphere, behind the white equator.",
            try_this: "Drag the marker.",
            camera: AT_THE_EQUATOR,
            ..FOLD
        },
        Step {
            caption: "Dividing a normal by |x| + |y| + |z| moves it from the sphere onto an octahedron, a solid with \
                    eight flat faces. There, |z| = 1 - |x| - |y|. So x and y tell us the size of z, but not whether \
                    it is positive or negative.",
            try_this: "Drag to orbit.",
            camera: AT_THE_EQUATOR,
            morph: 1.0,
            ..FOLD
        },
        Step {
            caption: "The two halves of the octahedron must get different codes. So the four dark faces (z < 0) are \
                    cut apart along the black lines. They swing outwards about the equator, like the flaps of an \
                    envelope. This is the fold.",
            try_this: "Press Space to play it.",
            morph: 1.55,
            ..FOLD
        },
        Step {
            caption: "Seen from +z, the result is a square. The light faces (z > 0) make the diamond in its middle, \
                    and the dark faces fill its corners.\n\n\
                    Only the point's position in this square is stored. Turning a normal into that position is \
                    called encoding, and this is the octahedral encoding, oct. Getting the normal back is decoding.",
            try_this: "Raise Z above zero, and the point enters the diamond.",
            scene: "fold",
            camera: FROM_THE_FRONT,
            morph: 2.0,
            ..PLAIN
        },
    ],
};

pub const MISSING_UNFOLD: Lesson = Lesson {
    name: "missing-unfold",
    key: "3",
    summary: "The missing unfold",
    steps: &[
        Step {
            caption: "A decoder must undo the fold, and this one leaves that step out. The ball is a mirror in a \
                    striped room, so wrong normals bend the stripes.\n\n\
                    Where z < 0 (the left half), the stripes have kinks. Normals with z > 0 are never folded, so the \
                    other half is correct.",
            try_this: "Press 0 to fix it.",
            mode: "oct:rg16:no-unfold",
            shading: Some(Shading::Stripes),
            camera: FROM_THE_SIDE,
            to_light: Some(DVec3::NEG_X),
            ..PLAIN
        },
        Step {
            caption: "Here the colour shows the error, which is the angle between the true normal and the decoded one. \
                    This is the same faulty decoder, seen from -z, with 8 bits (left) and with 16 bits (right).\n\n\
                    The error is equally large on both sides. More bits do not fix a wrong decoder.",
            try_this: "Press I and point at a pixel.",
            mode: "oct:rg8:no-unfold",
            compare: Some("oct:rg16:no-unfold"),
            view: "error",
            error_scale: ErrorScale::UpTo(60.0),
            camera: FROM_BEHIND,
            ..PLAIN
        },
    ],
};

pub const REMAP: Lesson = Lesson {
    name: "remap",
    key: "4",
    summary: "UNORM, SNORM and the remap",
    steps: &[
        Step {
            caption: "A channel stores an integer, which a shader reads as a fraction. In a UNORM (unsigned \
                    normalised) format that runs from 0 to 1, and in an SNORM (signed) format from -1 to 1. The \
                    square runs from -1 to 1, so a UNORM value u must be remapped to 2u - 1.\n\n\
                    This decoder has no remap. It is wrong for UNORM (left) and correct for SNORM (right). Red, \
                    green and blue show the decoded x, y and z.",
            try_this: "Press 0 to put the remap back.",
            mode: "oct:rg8:missing-remap",
            compare: Some("oct:rg8-snorm"),
            view: "normals",
            camera: FROM_THE_FRONT,
            ..PLAIN
        },
        Step {
            caption: "Even with the remap, UNORM cannot store zero, which falls between the codes 127 and 128. So the \
                    top of this cube, which faces +y, and its side, which faces -x, are tilted by 0.23 \
                    degrees (left).\n\n\
                    SNORM has a code for zero, and stores those faces exactly (right). The bevels between the faces \
                    are rounded in both formats.",
            try_this: "Press I and point at a large face.",
            scene: "axes",
            compare: Some("oct:rg8-snorm"),
            error_scale: ErrorScale::UpTo(0.5),
            camera: AT_THE_CUBE,
            ..ERROR_TO_ONE_DEGREE
        },
    ],
};

pub const SIGN_ZERO: Lesson = Lesson {
    name: "sign-zero",
    key: "5",
    summary: "sign(0)",
    steps: &[
        Step {
            caption: "The fold chooses a corner of the square by the signs of x and y. The shader function sign() \
                    returns 0 for 0, but the fold needs +1 there.\n\n\
                    This face points along -z, so its x and y are both 0. It is stored in the middle of the square, \
                    and is decoded as +z. It should be lit (right), but it turns dark (left).",
            try_this: "Drag the divider.",
            scene: "axes",
            mode: "oct:rg8:sign-zero",
            compare: Some("oct:rg8"),
            camera: from(dvec3(0.0, 1.9, -4.7)),
            ..PLAIN
        },
        Step {
            caption: "On a sphere the same fault shows nothing, because x and y are almost never exactly zero. Tests \
                    with random normals miss it too. It shows only on flat faces with z < 0 whose x or y is exactly \
                    zero, such as a wall that faces -z.",
            try_this: "Go back to see the cube again.",
            mode: "oct:rg8:sign-zero",
            compare: Some("oct:rg8"),
            camera: from(dvec3(0.0, 1.2, -3.5)),
            to_light: Some(dvec3(0.0, 0.8, -0.6)),
            ..PLAIN
        },
    ],
};

pub const WHY_OCTAHEDRAL: Lesson = Lesson {
    name: "why-octahedral",
    key: "6",
    summary: "Why octahedral",
    steps: &[
        Step {
            caption: "Why not store longitude and latitude? Each dot is one direction that they can store, here with 6 \
                    bits each. The dots crowd together at the poles, which wastes codes, and leave wide gaps at the \
                    equator.",
            try_this: "Drag to orbit.",
            scene: "fold",
            mode: "spherical:rg8",
            camera: from(dvec3(2.0, 0.9, 3.0)),
            code_bits: Some(6),
            ..PLAIN
        },
        Step {
            caption: "These are the same number of octahedral codes. They are a little further apart at the centre of \
                    each face, but hardly any are wasted. They also need no trigonometry.",
            try_this: "Change the bits on the right.",
            scene: "fold",
            camera: from(dvec3(2.0, 0.9, 3.0)),
            code_bits: Some(6),
            ..PLAIN
        },
        Step {
            caption: "Why not store only x and y, and compute z from the length? That needs a positive z. In view \
                    space, where +z points towards the camera, z is nearly always positive.\n\n\
                    This works for surfaces that face the camera, such as the middle of the ball. It fails where z \
                    is near zero, as on the ground (left). The octahedral encoding has a small error everywhere \
                    (right).",
            try_this: "Press I and point at the ground.",
            mode: "xy:rg8",
            compare: Some("oct:rg8"),
            space: Space::View,
            scene: "banding",
            error_scale: ErrorScale::UpTo(2.0),
            camera: Some(Camera {
                fov_deg: 22.0,
                ..Camera::new(dvec3(-11.0, 2.7, 0.0), dvec3(0.0, 0.5, 0.0))
            }),
            ..ERROR_TO_ONE_DEGREE
        },
    ],
};

pub const UNITY: Lesson = Lesson {
    name: "unity",
    key: "7",
    summary: "Unity's accurate normals",
    steps: &[Step {
        caption: "By default, Unity's deferred renderer stores x, y and z in 8 bits each, and reflections get \
                    jagged edges (left).\n\n\
                    Its setting for accurate normals packs two octahedral numbers of 12 bits into the same three \
                    bytes. The error is then six times smaller (right).\n\n\
                    The price is that such bytes cannot be blended. So with that setting, Unity cannot blend \
                    the normals of screen-space decals, or of a terrain with more than four layers.",
        try_this: "Press V twice to see the bytes.",
        mode: "unity",
        compare: Some("unity-accurate"),
        ..TRAY
    }],
};

pub const MIRRORED_SEAM: Lesson = Lesson {
    name: "mirrored-seam",
    key: "8",
    summary: "The mirrored seam",
    steps: &[
        Step {
            caption: "These bumps come from a normal map, which is a texture of normals. To orient them, each vertex \
                    has a tangent: the direction along the surface that leads to the right in the texture. The \
                    tangent also has a sign, which says whether the texture is mirrored.\n\n\
                    The left half of this plate mirrors the right half, and this shader ignores the sign. The light \
                    comes from above, yet on the left every bump is lit from below.",
            try_this: "Press 0 to fix it.",
            mode: "oct:rg8:no-tangent-sign",
            ..PLATE_LIT_FROM_ABOVE
        },
        Step {
            caption: "The map's green channel holds the up direction, so inverting it seems to be the fix. That \
                    corrects the left half, but it breaks the right half, and the seam is still there.\n\n\
                    Only the sign corrects both halves: up = sign * cross(normal, tangent).",
            try_this: "Press 0 to fix it.",
            directx_maps: true,
            mode: "oct:rg8:no-tangent-sign",
            ..PLATE_LIT_FROM_ABOVE
        },
    ],
};

pub const BETTER_SPENT: Lesson = Lesson {
    name: "better-spent",
    key: "9",
    summary: "The same 16 bits, better spent",
    steps: &[
        Step {
            caption: "This is the error on a ball, seen close up. Each cell is the area of one code, and brighter \
                    means a larger error.\n\n\
                    Rounding each coordinate gives long cells, with large errors at their tips (left). Trying the \
                    four nearest codes and keeping the best gives hexagons (right). The decoder stays the same.",
            try_this: "Press M for the figures.",
            mode: "oct:rg8-snorm",
            compare: Some("oct-precise:rg8-snorm"),
            ..CLOSE_UP
        },
        Step {
            caption: "The hexagons are largest here, at the centre of a face of the octahedron (left). Moving the \
                    codes a little towards that centre makes all the cells equally large (right).\n\n\
                    That lowers the largest error from 0.64 degrees to 0.52. No code of 16 bits can do better than \
                    0.49.",
            try_this: "Press M for the figures.",
            mode: "oct-precise:rg8-snorm",
            compare: Some("oct-warped:rg8-snorm"),
            error_scale: ErrorScale::UpTo(0.64),
            ..CLOSE_UP
        },
    ],
};

pub const DITHER: Lesson = Lesson {
    name: "dither",
    key: "J",
    summary: "Dither",
    steps: &[
        Step {
            caption: "More bits are not the only cure for bands. Dither adds a little noise before each code is \
                    rounded, so that some neighbouring pixels round up and others round down.\n\n\
                    Each pixel gets a slightly larger error, but their average is correct, and the eye sees the \
                    average. The bands disappear (right), with the same two bytes.",
            try_this: "Press N to dither the left side too.",
            scene: "banding",
            compare: Some("oct:rg8:dither"),
            ..PLAIN
        },
        Step {
            caption: "Dither has a price. A mirror magnifies the noise, so the jagged edges (left) turn into grain \
                    (right). The grain stays fixed on the screen while objects move.\n\n\
                    Temporal anti-aliasing can average the grain away. Without it, glossy surfaces need more bits.",
            try_this: "Drag to orbit, or press F for 16 bits on the left.",
            compare: Some("oct:rg8:dither"),
            ..TRAY
        },
    ],
};
