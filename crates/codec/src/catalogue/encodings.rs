//! The table of encodings. Each is `shaders/codecs/NAME.glsl`, `src/codec/NAME.rs` and a row here,
//! which says where among its steps a fault can go.

use super::{
    encoding::{Domain, Encoding, Step::*},
    f64s::{self, steps::onto_octahedron},
    format::Kind,
    steps::padded,
};
use crate::{codec::*, registry::table};

table!(Encoding, "encoding", ENCODINGS);

/// In the order of the E key.
static ENCODINGS: &[Encoding] = &[
    OCT,
    Encoding {
        name: "oct-precise",
        summary: "As oct, but takes the best of the four codes around the point. The decoder is the same.",
        source: "Cigolle et al. 2014, \"A Survey of Efficient Representations for Independent Unit Vectors\"",
        steps: &[Fold, Remap, Normalize],
        encode: |n, steps| steps.search(n, onto_octahedron(n), f64s::oct::decode),
        library: |n, channel| stored(oct_precise::encode(n, channel), channel, oct_precise::decode),
        ..OCT
    },
    Encoding {
        name: "oct-warped",
        summary: "Octahedral codes spread evenly by a cubic, with no table and no trigonometry.",
        source: "This project, after Zucker and Higashi 2018 and Schütz 2023; see docs/encodings.md",
        default_format: "rg8-snorm",
        steps: &[Fold, Remap, Normalize],
        encode: |n, steps| {
            steps.search(n, f64s::oct_warped::unwarp(n, steps.channel()), f64s::oct_warped::decode)
        },
        decode: |e, steps| steps.unfolded(e).map(f64s::oct_warped::warp),
        library: |n, channel| stored(oct_warped::encode(n, channel), channel, oct_warped::decode),
        ..OCT
    },
    Encoding {
        name: "oct-equal-area",
        summary: "Gives every code the same solid angle, at the cost of trigonometry both ways.",
        source: "Clarberg 2008, \"Fast Equal-Area Mapping of the (Hemi)Sphere using SIMD\"",
        default_format: "rg8-snorm",
        steps: &[Fold, Remap],
        encode: |n, steps| {
            use f64s::oct_equal_area::*;
            steps.search(n, to_octahedron(n), decode)
        },
        decode: |e, steps| f64s::oct_equal_area::from_octahedron(steps.unfolded(e)),
        library: |n, channel| {
            stored(oct_equal_area::encode(n, channel), channel, oct_equal_area::decode)
        },
        ..OCT
    },
    Encoding {
        name: "fibonacci",
        summary: "The index of the nearest spherical Fibonacci point, split over two channels.",
        source: "Keinert et al. 2015, \"Spherical Fibonacci Mapping\"",
        steps: &[],
        rejection: |format| {
            (format.bits[0] > 10)
                .then_some("32-bit floats cannot tell that many spiral points apart")
        },
        encode: |n, steps| padded(f64s::fibonacci::encode(n, steps.channel())),
        decode: |[u, v, _], steps| f64s::fibonacci::decode([u, v], steps.channel()),
        library: |n, channel| {
            stored(fibonacci::encode(n, channel), channel, |e| fibonacci::decode(e, channel))
        },
        ..OCT
    },
    Encoding {
        name: "spherical",
        summary: "Longitude and latitude. Codes crowd at the poles and are sparse at the equator.",
        source: "Cigolle et al. 2014, \"A Survey of Efficient Representations for Independent Unit Vectors\"",
        steps: &[Remap, Round],
        encode: |n, _| padded(f64s::spherical::encode(n)),
        decode: |[u, v, _], _| f64s::spherical::decode([u, v]),
        library: |n, channel| stored(spherical::encode(n), channel, spherical::decode),
        ..OCT
    },
    Encoding {
        name: "spheremap",
        summary: "Lambert's azimuthal projection onto a disc. Good near +Z, and singular at -Z.",
        source: "Pranckevi\u{10d}ius 2009, \"Compact Normal Storage for Small G-Buffers\"",
        steps: &[Remap, Round, Root],
        encode: |n, _| padded(f64s::spheremap::encode(n)),
        decode: |[u, v, _], _| f64s::spheremap::decode([u, v]),
        library: |n, channel| stored(spheremap::encode(n), channel, spheremap::decode),
        ..OCT
    },
    Encoding {
        name: "stereographic",
        summary: "Projects from -Z onto a plane, as Unity's built-in pipeline does. For z >= 0, with a margin down to -0.52.",
        source: "Pranckevi\u{10d}ius 2009, \"Compact Normal Storage for Small G-Buffers\"",
        domain: Domain::Hemisphere,
        steps: &[Remap, Round],
        encode: |n, _| padded(f64s::stereographic::encode(n)),
        decode: |[u, v, _], _| f64s::stereographic::decode([u, v]),
        library: |n, channel| stored(stereographic::encode(n), channel, stereographic::decode),
        ..OCT
    },
    Encoding {
        name: "hemi-oct",
        summary: "Rotates the octahedron's upper diamond to fill the square. Only for z >= 0.",
        source: "Cigolle et al. 2014, \"A Survey of Efficient Representations for Independent Unit Vectors\"",
        default_format: "rg8-snorm",
        domain: Domain::Hemisphere,
        steps: &[Remap, Round, Normalize],
        encode: |n, _| padded(f64s::hemi_oct::encode(n)),
        decode: |[u, v, _], _| f64s::hemi_oct::to_octahedron([u, v]),
        library: |n, channel| stored(hemi_oct::encode(n), channel, hemi_oct::decode),
        ..OCT
    },
    Encoding {
        name: "xy",
        summary: "Stores x and y and rebuilds a positive z. Only for z >= 0, and poor near z = 0.",
        source: "Pranckevi\u{10d}ius 2009, \"Compact Normal Storage for Small G-Buffers\"",
        domain: Domain::Hemisphere,
        steps: &[Remap, Round, Root],
        encode: |n, _| padded(f64s::xy::encode(n)),
        decode: |[u, v, _], _| f64s::xy::decode([u, v]),
        library: |n, channel| stored(xy::encode(n), channel, xy::decode),
        ..OCT
    },
    OCT_PACKED,
    Encoding {
        name: "oct-unity",
        summary: "The bytes of oct-packed as Unity makes them: a branch-free fold, and floor(4095.5 u).",
        source: "Unity's Scriptable Render Pipeline, Packing.hlsl",
        twelve_bits: Some(f64s::oct_unity::quantise),
        library: |n, _| as_bytes(oct_unity::encode(n), oct_unity::decode),
        ..OCT_PACKED
    },
    Encoding {
        name: "oct-signed",
        summary: "Rotates the octahedron's diamond to fill the square, with the sign of z in a third channel.",
        source: "John White 2017, \"Signed Octahedron Normal Encoding\"",
        default_format: "rgb10a2",
        values: 3,
        channels: 3,
        bits: |channel| 2 * channel + 1,
        steps: &[Remap, Round, Normalize],
        encode: |n, _| f64s::oct_signed::encode(n),
        decode: |e, _| f64s::oct_signed::to_octahedron(e),
        library: |n, channel| stored(oct_signed::encode(n), channel, oct_signed::decode),
        ..OCT
    },
    XYZ,
    Encoding {
        name: "best-fit",
        summary: "As xyz, but scaled to the length whose code points nearest to the normal.",
        source: "Kaplanyan 2010, \"CryENGINE 3: Reaching the Speed of Light\"",
        steps: &[Remap, Normalize],
        rejection: |format| match format.kind {
            Kind::Float => Some("it searches an integer grid"),
            _ => (format.bits[0] > 12).then_some("so fine a grid has too many lengths to search"),
        },
        encode: |n, steps| f64s::best_fit::encode(n, steps.channel()),
        library: |n, channel| stored(best_fit::encode(n, channel), channel, best_fit::decode),
        ..XYZ
    },
];

const OCT: Encoding = Encoding {
    name: "oct",
    summary: "Projects onto the octahedron and folds its lower half into the corners of a square.",
    source: "Meyer et al. 2010, \"On Floating-Point Normal Vectors\"",
    default_format: "rg8",
    domain: Domain::Sphere,
    values: 2,
    channels: 2,
    bits: |channel| 2 * channel,
    steps: &[Fold, Remap, Round, Normalize],
    rejection: |_| None,
    twelve_bits: None,
    encode: |n, steps| padded((steps.fold)(onto_octahedron(n))),
    decode: |e, steps| steps.unfolded(e),
    library: |n, channel| stored(oct::encode(n), channel, oct::decode),
};

const OCT_PACKED: Encoding = Encoding {
    name: "oct-packed",
    summary: "Octahedral codes rounded to 12 + 12 bits and packed into three bytes.",
    source: "Cigolle et al. 2014, \"A Survey of Efficient Representations for Independent Unit Vectors\" (oct24)",
    default_format: "rgba8",
    channels: 3,
    bits: |_| 24,
    steps: &[Fold, Remap, Normalize],
    rejection: |format| {
        (format.kind != Kind::Unorm || format.bits[0] != 8)
            .then_some("it needs three unsigned bytes")
    },
    twelve_bits: Some(f64s::oct_packed::quantise),
    library: |n, _| as_bytes(oct_packed::encode(n), oct_packed::decode),
    ..OCT
};

const XYZ: Encoding = Encoding {
    name: "xyz",
    summary: "The three components, normalised on read. Most of its codes lie off the sphere, unused.",
    source: "Common practice",
    default_format: "rgba8",
    values: 3,
    channels: 3,
    bits: |channel| 3 * channel,
    steps: &[Remap, Round, Normalize],
    encode: |n, _| n,
    decode: |e, _| e,
    library: |n, channel| stored(xyz::encode(n), channel, xyz::decode),
    ..OCT
};

fn stored<const N: usize>(
    e: [f32; N],
    channel: Channel,
    decode: impl Fn([f32; N]) -> [f32; 3],
) -> (Vec<u16>, [f32; 3]) {
    let bits = e.map(|value| channel.pack(value));
    (bits.into(), decode(bits.map(|bits| channel.unpack(bits))))
}

fn as_bytes(bytes: [u8; 3], decode: fn([u8; 3]) -> [f32; 3]) -> (Vec<u16>, [f32; 3]) {
    (bytes.map(u16::from).into(), decode(bytes))
}
