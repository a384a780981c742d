//! One normal's way through a codec, in words and numbers, for `probe` and the fold explorer.

use super::{Format, Kind, Reference, Trace, f64s::steps::onto_octahedron};

/// Each step's name and values, to `digits` decimals.
pub fn steps(codec: &Reference, trace: &Trace, digits: usize) -> Vec<(&'static str, String)> {
    let values = |values: &[f64]| vector(values, digits);
    let mut steps = vec![("normal", values(&trace.normal.to_array()))];
    if codec.encoding().folds() {
        steps.push(("octahedron", values(&onto_octahedron(trace.normal.into()))));
    }
    steps.extend([
        ("encoded", values(&trace.encoded)),
        ("written", values(&trace.written)),
        ("stored", codes(codec.format(), &trace.stored)),
        ("in hex", hex(codec.format(), &trace.stored)),
        ("sampled", values(&trace.sampled)),
        ("signed", values(&trace.signed)),
        ("decoded", values(&trace.decoded.to_array())),
        ("length", values(&[trace.decoded.length()])),
        ("error", format!("{}°", values(&[trace.error_deg]))),
    ]);
    steps
}

pub fn vector(values: &[f64], digits: usize) -> String {
    // Adding zero turns -0 into 0.
    joined(values.iter().map(|value| format!("{:.digits$}", value + 0.0)))
}

pub fn codes(format: &Format, codes: &[f64]) -> String {
    vector(codes, if format.kind == Kind::Float { 5 } else { 0 })
}

pub fn hex(format: &Format, codes: &[f64]) -> String {
    joined(codes.iter().enumerate().map(|(channel, &code)| format.hex(channel, code)))
}

fn joined(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}
