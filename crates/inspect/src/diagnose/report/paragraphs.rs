//! What follows the findings: the evidence, the fix, and what to try next.

use glam::DVec3;

use super::{degrees, results};
use crate::{
    catalogue::{Encoding, Fault, Format, probe},
    diagnose::{
        model::{
            AssumedCodec, Container, DepthKind, Hypothesis, Observations, PROBES, Path, Source,
        },
        verdict::{Decision, Scored, Verdict},
    },
    io::npy::Element,
    registry::{Choice, names},
};

pub fn of(
    data: &Observations,
    decision: &Decision,
    is_located: bool,
    untested: &[&'static Fault],
) -> Vec<String> {
    let mut all = Vec::new();
    if let Some(best) = decision.ranked.first().filter(|_| is_located) {
        all.push(evidence(data, best));
        if let Verdict::Fault(accepted) = &decision.verdict {
            all.extend(accepted.faults().iter().map(|fault| fix(fault, &best.hypothesis.codec)));
        }
        let alternatives = results::alternatives(decision);
        all.extend(
            (!alternatives.is_empty())
                .then(|| format!("These encodings fit as well: {}.", alternatives.join(", "))),
        );
        all.extend(next_pixel(data, decision));
        if decision.survivors > 0 && !untested.is_empty() {
            let advice = if best.hypothesis.sees_decoder(data) || !data.is_frame() {
                ""
            } else {
                " To test the decoder, write what it returns to a float target and give that, or give one pixel with --stored and --decoded."
            };
            all.push(format!(
                "This data cannot show: {}.{advice}",
                names(untested.iter().copied())
            ));
        }
    } else if matches!(decision.verdict, Verdict::Unexplained(_)) {
        all.extend(match data.source {
            Source::Pixels => Some("Check the format, give every channel that holds the normal, and read it straight after the decoder, before any change of space."),
            Source::Depth { .. } => Some("If the normal lies elsewhere in the pixel, name it with --channels. Strong normal maps, or a depth buffer from another frame, can also hide it."),
            Source::Reference { .. } => Some("If the normal lies elsewhere in the pixel, name it with --channels. To judge an encoding outside the catalogue, give its decoded normals, or its shader with --codec."),
            _ => None,
        }.map(String::from));
    }
    let lossy = match (data.texture.container, data.texture.element) {
        (Container::Png, Element::Unsigned(8)) => Some(
            "An 8-bit PNG may be RenderDoc's lossy copy of a wider target, and it clamps a signed one",
        ),
        (Container::Exr, Element::Float(16)) => {
            Some("A half-float EXR may be RenderDoc's lossy copy of a wider target")
        }
        _ => None,
    };
    all.extend(lossy.map(|lossy| {
        format!("{lossy}. To be sure, save the target as DDS, which keeps its codes.")
    }));
    all
}

fn evidence(data: &Observations, best: &Scored) -> String {
    let (hypothesis, count) = (&best.hypothesis, best.outcomes.len());
    let explained = best.outcomes.iter().filter(|it| it.is_explained()).count();
    let Some(camera) = hypothesis.pose.camera else {
        let samples = match data.source {
            Source::RoundTrip => "directions",
            Source::Shaders => "values that the shader debugger showed",
            _ => "pixels checked",
        };
        let error = results::error(hypothesis, data, best.outcomes.iter());
        let [mean, most] = [error.mean_deg, error.max_deg].map(degrees);
        let size = format!(
            " They are {mean} degrees from the true normals on average, and {most} at worst."
        );
        let size = if data.is_frame() { &size } else { "" };
        return format!(
            "The evidence: the best fit predicts {explained} of the {count} {samples}, as exactly as the data allows.{size}"
        );
    };
    let kind = match camera.kind {
        DepthKind::Reversed => "reversed",
        DepthKind::Standard => "standard",
        DepthKind::Linear => "linear",
        DepthKind::Distance => "distance along the ray",
    };
    format!(
        "The evidence: the best fit predicts {explained} of the {count} pixels checked. The directions are typically {} degrees from their surfaces'. The depth was read as {kind}, with a field of view of {:.0} degrees{}. Convention: {}.",
        degrees(hypothesis.pose.noise_scale.to_degrees()),
        camera.fov_deg(),
        if camera.is_fov_given { "" } else { "; if that is not your camera's, give --fov" },
        results::convention(hypothesis, data)
    )
}

/// The line to change, and the command that shows the fault.
fn fix(fault: &'static Fault, codec: &AssumedCodec) -> String {
    // The demo has no target of another engine's bit fields.
    let in_demo = |encoding: &'static Encoding| {
        let works = |format: &&Format| {
            encoding
                .rejection_reason(format)
                .or(fault.rejection_reason(Some(encoding), format))
                .is_none()
        };
        let format = <&Format>::all().filter(works).min_by_key(|it| *it != codec.format)?;
        Some(format!(
            "\n    wrong:  {}\n    right:  {}\nTo see the same fault in the demo:\n    octalab --scene {} --encoding {encoding} --format {format} --fault {fault}",
            fault.wrong, fault.right, fault.scene
        ))
    };
    let lines = codec.encoding.filter(|_| !fault.scene.is_empty()).and_then(in_demo);
    format!("To fix it: {}{}", fault.fix, lines.unwrap_or_default())
}

/// The kind of pixel on which most of the other decoders would differ from the first.
fn next_pixel(data: &Observations, decision: &Decision) -> Option<String> {
    let (best, others) = decision.ranked[..decision.survivors]
        .split_first()
        .filter(|_| matches!(data.source, Source::Pixels))?;
    let codes = |n| best.hypothesis.codec.reference(Path::Correct).store(n);
    let decoded = |hypothesis: &Hypothesis, n| {
        hypothesis.pose.basis.outwards(hypothesis.codec.reference(Path::Faulty).load(codes(n)))
    };
    let told_apart = |n: DVec3| {
        others
            .iter()
            .filter(|it| decoded(&it.hypothesis, n).distance(decoded(&best.hypothesis, n)) > 0.05)
            .count()
    };
    let n =
        PROBES.into_iter().rev().max_by_key(|n| told_apart(*n)).filter(|n| told_apart(*n) > 0)?;
    let Hypothesis { codec, layout, .. } = best.hypothesis;
    Some(format!(
        "Next try a pixel that faces {}Z, away from every axis, such as ({}): its codes will be near {}. Repeat --stored and --decoded to add it.",
        if n.z < 0.0 { '-' } else { '+' },
        probe::vector(&n.to_array(), 2),
        probe::codes(codec.format, &codes(n).to_array()[..layout.channels.count()])
    ))
}
