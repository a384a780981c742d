//! The lessons, in an order in which none needs a later one. Each term is defined where it is first used.

use glam::{DVec3, dvec3};

use super::course::{Lesson, Step};
use crate::{
    registry::table,
    render::{ErrorScale, Shading, Space, VertexStorage},
    scene::{Camera, fold},
};

const PLAIN: Step = Step {
    caption: "",
    try_this: "",
    scene: "sphere",
    mode: "oct:rg8",
    compare: None,
    space: Space::World,
    view: "lit",
    shading: None,
    error_scale: ErrorScale::Logarithmic,
    camera: None,
    to_light: None,
    stretch: None,
    metal_of_roughness: None,
    directx_maps: false,
    vertex_storage: VertexStorage::Float,
    shows_environment: false,
    lacks_border: false,
    has_arrows: false,
    morph: 0.0,
    code_bits: None,
};

const fn from(eye: DVec3) -> Option<Camera> {
    Some(Camera::new(eye, DVec3::ZERO))
}

const FROM_THE_SIDE: Option<Camera> = from(dvec3(-3.5, 0.0, 0.0));
const FROM_BEHIND: Option<Camera> = from(dvec3(0.0, 0.0, -3.5));
const FROM_THE_FRONT: Option<Camera> = from(dvec3(0.0, 0.0, 3.5));
const AT_THE_BALL: Option<Camera> = from(dvec3(1.5, 1.2, 4.2));
const AT_THE_CUBE: Option<Camera> = from(dvec3(3.3, 1.9, -3.3));
const AT_THE_PLATE: Option<Camera> =
    Some(Camera::new(dvec3(3.0, 0.0, 0.55), dvec3(0.0, 0.0, 0.55)));

const AT_THE_EQUATOR: Option<Camera> = from(dvec3(2.9, -1.4, -1.8));

const FOLD: Step = Step {
    scene: "fold",
    camera: from(fold::EYE_ON_THE_OPENING),
    to_light: Some(fold::EYE_ON_THE_OPENING),
    ..PLAIN
};
const ARMOR: Step = Step {
    scene: "armor",
    camera: Some(Camera::new(dvec3(2.3, 0.5, 2.2), dvec3(0.0, 0.0, -0.2))),
    ..PLAIN
};
const TRAY: Step = Step {
    scene: "showroom",
    stretch: Some(1.0),
    camera: Some(Camera {
        fov_deg: 8.0,
        ..Camera::new(dvec3(-6.4, 3.9, -0.5), dvec3(-0.62, 0.0, -0.55))
    }),
    ..PLAIN
};
const METAL_BALL: Step = Step {
    mode: "oct:rg16",
    shading: Some(Shading::Studio),
    metal_of_roughness: Some(0.5),
    camera: Some(Camera::new(dvec3(0.0, 0.0, -4.4), dvec3(-1.05, 0.0, 0.0))),
    shows_environment: true,
    ..PLAIN
};
const ERROR_TO_ONE_DEGREE: Step =
    Step { view: "error", error_scale: ErrorScale::UpTo(1.0), ..PLAIN };
/// Near enough for the cells of single codes to show.
const CLOSE_UP: Step = Step {
    camera: Some(Camera { fov_deg: 7.0, ..Camera::new(dvec3(1.7, 1.7, 1.7), DVec3::ZERO) }),
    ..ERROR_TO_ONE_DEGREE
};

const VERTEX_ERROR: Step = Step {
    mode: "oct:rg16",
    scene: "armor",
    camera: AT_THE_PLATE,
    error_scale: ErrorScale::UpTo(0.4),
    ..ERROR_TO_ONE_DEGREE
};
const PLATE_LIT_FROM_ABOVE: Step =
    Step { scene: "armor", camera: AT_THE_PLATE, to_light: Some(dvec3(0.4, 0.9, 0.0)), ..PLAIN };

table!(Lesson, "lesson", LESSONS);

static LESSONS: &[Lesson] = &[
    Lesson {
        name: "basics",
        key: "G",
        summary: "Normals and the G-buffer",
        steps: &[
            Step {
                caption: "A normal is a vector of length 1 that points straight out of a surface. Each arrow is \
                    one, with its x, y and z.\n\n\
                    A point is bright when its normal points to the light. Their dot product runs from -1 to \
                    1, and half-Lambert lighting maps that to 0 to 1 and squares it, so that no side is flat \
                    black.",
                try_this: "Hold Shift and drag to move the light.",
                camera: AT_THE_BALL,
                has_arrows: true,
                ..PLAIN
            },
            Step {
                caption: "Many games draw a frame in two passes. The first draws the objects, but lights nothing: \
                    it writes each pixel's normal, colour and depth (its distance) into pictures called \
                    targets. Together they are the G-buffer.\n\n\
                    The second pass reads those back, and works out the light once for each pixel.",
                try_this: "Drag to orbit: all four move together.",
                view: "targets",
                ..ARMOR
            },
            Step {
                caption: "Every pixel of every target is written and read in every frame. At 4K and 60 frames a \
                    second, one more byte a pixel is 1 GB a second.\n\n\
                    So bits are scarce. Three floats would take 12 bytes, but this normal target has only 2: \
                    a red and a green channel of 8 bits each, a format called rg8. Each pair of numbers, or \
                    code, stands for one direction.",
                try_this: "Press I and point at a pixel to see its code.",
                view: "stored",
                ..ARMOR
            },
        ],
    },
    Lesson {
        name: "banding",
        key: "1",
        summary: "Banding",
        steps: &[
            Step {
                caption: "rg8 has only 65,536 codes, so a normal is rounded by up to a degree. Neighbouring pixels \
                    get the same normal, and the clay's gentle curve breaks into flat patches: bands (left).\n\n\
                    rg16 has 16 bits a channel, and leaves none (right). The clay's contrast is stretched \
                    alike on both sides, to make the bands easy to see.",
                try_this: "Drag the divider, or press T to turn the stretch off.",
                scene: "showroom",
                compare: Some("oct:rg16"),
                ..PLAIN
            },
            Step {
                caption: "A glossy surface needs no stretch. When a normal is a degree off, its reflection is two \
                    degrees off, and that tears the strip lights into steps (left).\n\n\
                    This is how the fault looks in games: on cars, floors and water.",
                try_this: "Drag the divider.",
                compare: Some("oct:rg16"),
                ..TRAY
            },
        ],
    },
    Lesson {
        name: "fold",
        key: "2",
        summary: "The fold",
        steps: &[
            Step {
                caption: "How do three numbers fit in two channels? A normal has length 1, so it is a point on a \
                    sphere, and a surface needs only two coordinates.\n\n\
                    The marked normal has z < 0: it lies on the darker half, behind the white equator.",
                try_this: "Drag the marker.",
                camera: AT_THE_EQUATOR,
                ..FOLD
            },
            Step {
                caption: "Dividing by |x| + |y| + |z| pulls the sphere onto an octahedron, a solid with eight flat \
                    faces. On it, x and y fix the size of z, but not its sign.",
                try_this: "Drag to orbit.",
                camera: AT_THE_EQUATOR,
                morph: 1.0,
                ..FOLD
            },
            Step {
                caption: "To keep the two halves apart, the four dark faces (z < 0) part along the black lines \
                    and swing outwards, hinged at the \
                    equator, like the flaps of an envelope. This is the fold.",
                try_this: "Press Space to play it.",
                morph: 1.55,
                ..FOLD
            },
            Step {
                caption: "Seen from +z, the result is a square. The light faces (z > 0) make the diamond, and the \
                    dark ones fill the corners.\n\n\
                    The point's place in it is all that is stored. Getting there is encoding, and this is \
                    the octahedral encoding, oct. Getting the normal back is decoding.",
                try_this: "Raise Z above zero, and the point enters the diamond.",
                scene: "fold",
                camera: FROM_THE_FRONT,
                morph: 2.0,
                ..PLAIN
            },
        ],
    },
    Lesson {
        name: "missing-unfold",
        key: "3",
        summary: "The missing unfold",
        steps: &[
            Step {
                caption: "A decoder must undo the fold, and this one forgets. The ball is a mirror in a striped \
                    room, so wrong normals bend the stripes.\n\n\
                    Where z < 0 (the left half) they are bent and kinked. The other half was never folded, and is \
                    right.",
                try_this: "Press 0 to fix it.",
                mode: "oct:rg16:no-unfold",
                shading: Some(Shading::Stripes),
                camera: FROM_THE_SIDE,
                to_light: Some(DVec3::NEG_X),
                ..PLAIN
            },
            Step {
                caption: "Here colour shows the error: the angle from the true normal to the decoded one. This is \
                    the same broken decoder, seen from -z, in 8 bits (left) and in 16 (right).\n\n\
                    The halves are mirror images. More bits do not fix a wrong decoder.",
                try_this: "Press I and point at a pixel.",
                mode: "oct:rg8:no-unfold",
                compare: Some("oct:rg16:no-unfold"),
                view: "error",
                error_scale: ErrorScale::UpTo(60.0),
                camera: FROM_BEHIND,
                ..PLAIN
            },
        ],
    },
    Lesson {
        name: "remap",
        key: "4",
        summary: "UNORM, SNORM and the remap",
        steps: &[
            Step {
                caption: "A shader sees a channel's integers as fractions. UNORM (unsigned normalised) runs from 0 \
                    to 1, and SNORM (signed) from -1 to 1. The square runs from -1 to 1, so a UNORM value u \
                    needs a remap: 2u - 1.\n\n\
                    A decoder with no remap is wrong on UNORM (left) and right on SNORM (right). Red, green \
                    and blue show the decoded x, y and z.",
                try_this: "Press 0 to put the remap back.",
                mode: "oct:rg8:missing-remap",
                compare: Some("oct:rg8-snorm"),
                view: "normals",
                camera: FROM_THE_FRONT,
                ..PLAIN
            },
            Step {
                caption: "Even with the remap, UNORM has no code for zero: it falls between 127 and 128. So walls \
                    and floors that face along x, y or z are tilted by about a third of a degree (left).\n\n\
                    SNORM stores all six of those directions exactly (right). \
                    The bevels between the faces are rounded in both.",
                try_this: "Press I and point at a large face.",
                scene: "axes",
                compare: Some("oct:rg8-snorm"),
                error_scale: ErrorScale::UpTo(0.5),
                camera: AT_THE_CUBE,
                ..ERROR_TO_ONE_DEGREE
            },
        ],
    },
    Lesson {
        name: "sign-zero",
        key: "5",
        summary: "sign(0)",
        steps: &[
            Step {
                caption: "The fold picks a corner of the square by the signs of x and y. A shader's sign(0) is 0, \
                    where the fold needs +1.\n\n\
                    So this face, which points along -z towards the light, lands in the square's middle and \
                    comes back as +z. It goes dark (left), and should be lit (right).",
                try_this: "Drag the divider.",
                scene: "axes",
                mode: "oct:rg8:sign-zero",
                compare: Some("oct:rg8"),
                camera: from(dvec3(0.0, 1.9, -4.7)),
                ..PLAIN
            },
            Step {
                caption: "The same fault on a sphere shows nothing, because x and y are never exactly zero there. \
                    Random tests miss it too. Only walls and floors find it.",
                try_this: "Go back to see the cube again.",
                mode: "oct:rg8:sign-zero",
                compare: Some("oct:rg8"),
                camera: from(dvec3(0.0, 1.2, -3.5)),
                to_light: Some(dvec3(0.0, 0.8, -0.6)),
                ..PLAIN
            },
        ],
    },
    Lesson {
        name: "why-octahedral",
        key: "6",
        summary: "Why octahedral",
        steps: &[
            Step {
                caption: "Why not store longitude and latitude? Each dot is a direction that they can hold, here \
                    with 6 bits each. The dots pile up at the poles, where they are wasted, and leave gaps \
                    at the equator.",
                try_this: "Drag to orbit.",
                scene: "fold",
                mode: "spherical:rg8",
                camera: from(dvec3(2.0, 0.9, 3.0)),
                code_bits: Some(6),
                ..PLAIN
            },
            Step {
                caption: "The same number of octahedral codes. They thin out a little at the centre of each face, \
                    but hardly any are wasted, and they need no trigonometry.",
                try_this: "Change the bits on the right.",
                scene: "fold",
                camera: from(dvec3(2.0, 0.9, 3.0)),
                code_bits: Some(6),
                ..PLAIN
            },
            Step {
                caption: "Why not store x and y, and work z out from the length? In view space, whose +z points to \
                    the eye, z is nearly always positive.\n\n\
                    That is good head on, as on the ball, and fails where z is near zero, as on the ground \
                    (left). Octahedral is even all over (right).",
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
    },
    Lesson {
        name: "unity",
        key: "7",
        summary: "Unity's accurate normals",
        steps: &[Step {
            caption: "By default, Unity's deferred renderer stores a normal's three components in 8 bits each, \
                    and reflections get ragged edges (left).\n\n\
                    Its accurate setting packs two octahedral numbers of 12 bits into the same three bytes, \
                    for a sixth of the error (right).",
            try_this: "Press V twice to see the bytes.",
            mode: "unity",
            compare: Some("unity-accurate"),
            ..TRAY
        }],
    },
    Lesson {
        name: "mirrored-seam",
        key: "8",
        summary: "The mirrored seam",
        steps: &[
            Step {
                caption: "These bumps come from a normal map, a texture of normals. To place them, each vertex has \
                    a tangent: the direction along the surface in which the texture's right lies. A sign \
                    says whether the texture is mirrored.\n\n\
                    The left half mirrors the right, and this shader has lost the sign. The light is above, \
                    yet on the left every bump is lit from below.",
                try_this: "Press 0 to fix it.",
                mode: "oct:rg8:no-tangent-sign",
                ..PLATE_LIT_FROM_ABOVE
            },
            Step {
                caption: "The map's green channel holds up and down, so flipping it looks like the fix. It fixes \
                    the left half and breaks the right: the seam is still there.\n\n\
                    Only the sign fixes both: up = sign * cross(normal, tangent).",
                try_this: "Press 0 to fix it.",
                directx_maps: true,
                mode: "oct:rg8:no-tangent-sign",
                ..PLATE_LIT_FROM_ABOVE
            },
        ],
    },
    Lesson {
        name: "better-spent",
        key: "9",
        summary: "The same 16 bits, better spent",
        steps: &[
            Step {
                caption: "This is the error on a ball, close up. Each cell is one code, and brighter means further \
                    off.\n\n\
                    Rounding makes long cells with bad tips (left). Trying the four nearest codes and \
                    keeping the best makes hexagons (right), with the same decoder.",
                try_this: "Press M for the figures.",
                mode: "oct:rg8-snorm",
                compare: Some("oct-precise:rg8-snorm"),
                ..CLOSE_UP
            },
            Step {
                caption: "Those hexagons are largest here, at the centre of a face of the octahedron (left). \
                    Moving the codes a little towards it evens them out (right).\n\n\
                    That brings the worst error from 0.64 degrees to 0.52. No 16-bit code can beat 0.49.",
                try_this: "Press M for the figures.",
                mode: "oct-precise:rg8-snorm",
                compare: Some("oct-warped:rg8-snorm"),
                error_scale: ErrorScale::UpTo(0.64),
                ..CLOSE_UP
            },
        ],
    },
    Lesson {
        name: "dither",
        key: "J",
        summary: "Dither",
        steps: &[
            Step {
                caption: "More bits are not the only fix for bands. Dither adds a little noise before each code is \
                    rounded, so that neighbouring pixels round different ways.\n\n\
                    Each pixel is a little further off, but their average is right, and the eye sees the \
                    average. The bands go (right), in the same two bytes.",
                try_this: "Press N to dither the left side too.",
                scene: "banding",
                compare: Some("oct:rg8:dither"),
                ..PLAIN
            },
            Step {
                caption: "This is its price. A mirror sends each pixel's noise to another part of the room, so the \
                    steps (left) turn into grain (right). The noise stays on the screen while objects move.\n\n\
                    Temporal anti-aliasing can average it away. Without that, glossy surfaces need the bits.",
                try_this: "Drag to orbit, or press F for 16 bits on the left.",
                compare: Some("oct:rg8:dither"),
                ..TRAY
            },
        ],
    },
    Lesson {
        name: "vertex-frames",
        key: "K",
        summary: "Compact vertex frames",
        steps: &[
            Step {
                caption: "Vertices are packed too. A normal, a tangent and its sign make a frame, which takes 28 \
                    bytes in floats. With one signed byte for each component it takes 8.\n\n\
                    Colour shows what that costs. It is rounded only at the vertices, and blended between \
                    them, so it makes soft blotches and no bands.",
                try_this: "Press M for the figures.",
                vertex_storage: VertexStorage::Snorm8,
                ..VERTEX_ERROR
            },
            Step {
                caption: "Half the bytes can do better. The normal is octahedral, in 10 + 10 bits. The tangent is \
                    square to it, so one angle of 10 bits is enough, and 2 bits are left for the sign.",
                try_this: "Go back to compare.",
                vertex_storage: VertexStorage::OctDiamond,
                ..VERTEX_ERROR
            },
            Step {
                caption: "Every shader that reads such a vertex must decode it. This one takes the codes for x, y \
                    and z, as a custom shader does when an engine starts to compress its meshes.",
                try_this: "Press 0 to fix it.",
                mode: "oct:rg16:undecoded-normal",
                vertex_storage: VertexStorage::OctDiamond,
                ..PLATE_LIT_FROM_ABOVE
            },
            Step {
                caption: "A frame is also a rotation, and a QTangent stores it as a quaternion of four 16-bit \
                    numbers, with next to no error. The last of them, w, is made negative on mirrored UVs.\n\n\
                    At exactly half a turn w is 0, which has no sign. So a streak of the mirrored half \
                    (orange) comes back unmirrored (blue).",
                try_this: "Press 0 to fix it.",
                mode: "oct:rg16:qtangent-zero-w",
                view: "handedness",
                vertex_storage: VertexStorage::QTangent,
                ..PLATE_LIT_FROM_ABOVE
            },
        ],
    },
    Lesson {
        name: "environment",
        key: "O",
        summary: "Octahedral environment maps",
        steps: &[
            Step {
                caption: "The fold can store anything that depends on a direction. This mirror ball reflects an \
                    environment map: the light from every direction, in the octahedral square beside it.\n\n\
                    Rough surfaces read smaller, blurred copies of it.",
                try_this: "Drag to orbit.",
                metal_of_roughness: Some(0.0),
                ..METAL_BALL
            },
            Step {
                caption: "The square's edges are cuts through the sphere, where z < 0 and x or y is 0. A texture \
                    is read by blending neighbouring texels (its pixels), and at an edge the neighbour lies \
                    across the cut.\n\n\
                    This map has no border of such neighbours, so a seam runs across the middle of this \
                    rough ball.",
                try_this: "Press 0 to add the border.",
                lacks_border: true,
                ..METAL_BALL
            },
            Step {
                caption: "With a border one texel wide, each edge holds its own mirror image, and the seam is gone \
                    at every roughness.\n\n\
                    That was the last lesson. Next, press Finish and then B, to go through every fault. Drop a \
                    model of your own on the window, to have it checked. To test your own engine, run \
                    octalab card, and give octalab diagnose a screenshot.",
                try_this: "Go back to see the seam again.",
                ..METAL_BALL
            },
        ],
    },
];
