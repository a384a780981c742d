//! The first line: the verdict, what it covers, and its size.

use super::{degrees, percent, results};
use crate::{
    catalogue::ErrorSummary,
    diagnose::{
        model::{Channels, Extent, Hypothesis, Observations, Pose, Source, Status},
        verdict::{Accepted, Decision, Doubt, Mismatch, Scored, TestedStage, Verdict},
    },
    registry::names,
};

pub fn of(data: &Observations, decision: &Decision) -> String {
    let Some(best) = decision.ranked.first() else {
        return match &decision.verdict {
            Verdict::Insufficient(doubt) => of_missing_data(doubt).into(),
            _ => "No layout or encoding in the catalogue fits this data.".into(),
        };
    };
    let codec = codec(data, decision, 0);
    match &decision.verdict {
        Verdict::Healthy(accepted) => healthy(data, best, accepted, &codec),
        Verdict::Fault(accepted) => faulty(data, best, accepted, &codec),
        Verdict::Unexplained(Mismatch::NotFinite) => {
            format!("Some normals are NaN or infinite. The rest are {codec}.")
        }
        Verdict::Unexplained(Mismatch::Axes) => {
            format!("The encoder and the decoder disagree about the axes. The best fit is {codec}.")
        }
        Verdict::Unexplained(Mismatch::NoSurvivor | Mismatch::OffSurface) => {
            unexplained(data, decision, &codec)
        }
        Verdict::Insufficient(doubt) => doubted(data, decision, doubt, &codec),
    }
}

fn healthy(data: &Observations, best: &Scored, accepted: &Accepted, codec: &str) -> String {
    let claim = match accepted.tested() {
        [TestedStage::Encoder] => "The stored normals are correct. The decoder was not tested.",
        [TestedStage::Decoder] => {
            return format!(
                "The decoder is correct on these pixels. The encoder was not tested. The encoding is {codec}."
            );
        }
        _ => "The encoder and the decoder are both correct.",
    };
    let size = match accepted.blind_below() {
        Some(size) => {
            format!("Depth would not show errors under {} degrees", degrees(size.to_degrees()))
        }
        None => {
            let explained = best.outcomes.iter().filter(|it| it.status != Status::Outlier);
            format!(
                "The largest error is {} degrees",
                degrees(results::error(&best.hypothesis, data, explained).max_deg)
            )
        }
    };
    let Pose { basis, camera, .. } = best.hypothesis.pose;
    let is_rotated = basis.changes_space() && !best.hypothesis.tests_decoder(data);
    let assumed = match camera {
        Some(camera) if !camera.is_fov_given => {
            &format!(" This assumes a field of view of {:.0} degrees.", camera.fov_deg())
        }
        None if is_rotated => {
            " This assumes that the change of axes is meant, as a view matrix is."
        }
        _ => "",
    };
    format!("{claim} The encoding is {codec}. {size}.{assumed}")
}

fn faulty(data: &Observations, best: &Scored, accepted: &Accepted, codec: &str) -> String {
    let hypothesis = &best.hypothesis;
    // A few outliers are no part of the fault's size.
    let error =
        results::error(hypothesis, data, best.outcomes.iter().filter(|it| it.is_explained()));
    let has_nan = best.with_status(Status::Affected).any(|it| it.measured.is_nan());
    let place = match data.source {
        Source::RoundTrip | Source::Shaders if hypothesis.codec.fault.is_of_decoder() => {
            ", in the decoder"
        }
        Source::RoundTrip | Source::Shaders if hypothesis.codec.is_faulty() => ", in the encoder",
        _ => "",
    };
    let extent = if hypothesis.extent == Extent::Part && data.is_frame() {
        ", on part of the frame"
    } else {
        ""
    };
    let names: Vec<_> = accepted.faults().iter().map(|it| it.name).collect();
    let names = names.join(" and ").replace("-only", " only");
    let nan = if has_nan { "some normals are NaN, and the rest" } else { "normals" };
    let untested = match accepted.tested() {
        [TestedStage::Encoder] => " The decoder was not tested.",
        [TestedStage::Decoder] => " The encoder was not tested.",
        _ => "",
    };
    let size = size(&error);
    format!("It is {names}{place}{extent}: {nan} are {size}. The encoding is {codec}.{untested}")
}

fn size(error: &ErrorSummary) -> String {
    let angle = format!("up to {} degrees off", degrees(error.max_deg));
    let is_plain = error.max_length_error < 1e-3 || error.max_deg > 10.0;
    if is_plain {
        angle
    } else {
        format!("{angle}, and their lengths up to {:.3}", error.max_length_error)
    }
}

fn unexplained(data: &Observations, decision: &Decision, codec: &str) -> String {
    let best = &decision.ranked[0];
    let (hypothesis, explained) = (&best.hypothesis, best.explained(usize::MAX));
    let fault = if hypothesis.codec.is_faulty() {
        format!(", with {}", hypothesis.codec.fault)
    } else {
        String::new()
    };
    match data.source {
        Source::Pixels => {
            "No decoder in the catalogue turns these codes into those normals.".into()
        }
        _ if !results::is_near(best, data) => {
            "No layout or encoding in the catalogue fits this data.".into()
        }
        _ if hypothesis.codec.encoding.is_none() || !data.is_frame() => {
            let has_nan = data.samples.iter().any(|it| it.output.is_some_and(|n| !n.is_finite()));
            let is_mostly = hypothesis.codec.encoding.is_some() && explained > 0.9;
            format!(
                "{}{} are {}, which no known fault explains.",
                if is_mostly {
                    format!("It is {codec}{fault} for {} of the directions. ", percent(explained))
                } else {
                    String::new()
                },
                if has_nan { "Some normals come back as NaN, and the rest" } else { "The normals" },
                size(&results::error(hypothesis, data, best.outcomes.iter()))
            )
        }
        _ if explained > 0.999 && (data.is_statistical() || best.count(Status::Outlier) == 0) => {
            format!(
                "The normals are tilted from the best fit in a way that no known fault explains. That fit is {codec}{fault}."
            )
        }
        _ => format!(
            "No known fault explains the whole frame. The best fit is {codec}{fault}, on {} of the pixels.",
            percent(explained)
        ),
    }
}

fn of_missing_data(doubt: &Doubt) -> &'static str {
    match doubt {
        Doubt::Blank => {
            "The buffer is blank. Save it after the geometry pass, and before it is cleared."
        }
        Doubt::NoGeometry => {
            "One buffer does not say where its normals should point. Give --depth or --reference, or the capture itself. If this is a screenshot, no test card was found in it."
        }
        _ => "Take a frame with something round in it, or with surfaces that face many ways.",
    }
}

fn doubted(data: &Observations, decision: &Decision, doubt: &Doubt, codec: &str) -> String {
    let it = &decision.ranked[0].hypothesis;
    let with_fault = |hypothesis: &Hypothesis| match (
        hypothesis.codec.is_faulty(),
        hypothesis.layout.is_upside_down,
    ) {
        (true, _) => format!("with {}", hypothesis.codec.fault),
        (false, true) => "with its rows flipped".into(),
        (false, false) => "with no fault".into(),
    };
    let fit = format!("The best fit is {codec}, {}.", with_fault(it));
    let is_pixels = matches!(data.source, Source::Pixels);
    let reason = match doubt {
        Doubt::Blank | Doubt::NoGeometry | Doubt::FewDirections(_) | Doubt::Card(_) => return of_missing_data(doubt).into(),
        Doubt::Conflict(other) => {
            let (its, second) = (&decision.ranked[*other].hypothesis, self::codec(data, decision, *other));
            return format!("It may be {codec}, {}. But {second}, {}, fits as well.", with_fault(it), with_fault(its));
        }
        Doubt::StrongNormalMaps => "The normals are too far from their surfaces for depth to judge, as under strong normal maps. Give --reference.".into(),
        Doubt::ImplausibleCamera => format!(
            "It fits only with a field of view of {:.0} degrees, which can make up for wrong normals. Give your camera's with --fov.",
            it.pose.camera.map_or(0.0, |camera| camera.fov_deg())
        ),
        Doubt::OffCentre => {
            let (centre, texture) = (it.pose.camera.map_or_else(Default::default, |it| it.centre), &data.texture);
            let (width, height) = (texture.width as f64 + 2.0 * centre.x, texture.height as f64 - 2.0 * centre.y.abs());
            return format!(
                "The picture seems to fill only a corner of the buffer, which moves the camera's centre. Give its true size with --viewport; it is about {width:.0}x{height:.0}+0+{:.0}.",
                (-2.0 * centre.y).max(0.0)
            );
        }
        Doubt::AmbiguousEncoding(size) => format!(
            "With depth as the reference, an encoding that differs by {} degrees would fit as well. Give {}--reference.",
            degrees(size.to_degrees()),
            if it.pose.camera.is_some_and(|it| it.is_fov_given) { "" } else { "--fov or " }
        ),
        Doubt::FaultOnFewDirections => "Some normals are wrong, but they face too few ways to be sure of the cause.".into(),
        Doubt::SignMayBeElsewhere => "These channels lose the sign of z, but another channel or bit may hold it. Test the codec with --codec, or give the decoded normals.".into(),
        Doubt::NoLowerHemisphere => "No stored normal has z < 0, so a mirrored space and an encoder that loses the sign of z look alike. Take a frame that faces another way.".into(),
        Doubt::SrgbTarget => "The target is sRGB. An sRGB view undoes its curve, at a cost in precision, and any other view does not.".into(),
        Doubt::MayBeTexels => "If these are a target's own texels, their directions are correct. If a decoder returned them, it does not normalise.".into(),
        Doubt::NeverStored => return "The buffer equals the reference and shows no rounding, so it has not been through a codec. Give the target itself, or what its decoder returns.".into(),
        Doubt::DecoderUnproven(faults) if faults.is_empty() => "The normals are correct, but face too few ways to clear the decoder. Take a frame that faces another way.".into(),
        Doubt::DecoderUnproven(faults) => format!(
            "These normals are correct, but a decoder with {} would give the same.{}",
            names(faults.iter().copied()),
            if is_pixels { "" } else { " Take a frame with normals that have z < 0." }
        ),
        Doubt::EncoderNotSeen => "The shader debugger showed no known encoder.".into(),
        Doubt::DecoderNotSeen => "The encoder is correct, but no reader was seen to prove its decoder.".into(),
        Doubt::OtherSpace if is_pixels => "No decoder with standard axes fits. Unless your encoder makes the same change of axes, that change is a mistake.".into(),
        Doubt::OtherSpace => "The decoded normals are in another space than those that were encoded. If both should be in one, that is a mistake.".into(),
        Doubt::Mirrored if data.known.is_mirrored => "The normals are not mirrored, although --mirrored says that they should be.".into(),
        Doubt::Mirrored => "The normals are mirrored. That is a negated or swapped axis, unless your space is left-handed, your encoder swaps y and z, or both images are upside down: then give --mirrored.".into(),
        Doubt::Tilted => "The normals are rotated as a whole, and not as a level camera would rotate them. That is a mistake, unless your camera is rolled: then give a --reference in the encoder's own space.".into(),
    };
    format!("{reason} {fit}")
}

/// The hypothesis at one place of the ranking, apart from its fault.
fn codec(data: &Observations, decision: &Decision, place: usize) -> String {
    let hypothesis = &decision.ranked[place].hypothesis;
    let Some(encoding) = hypothesis.codec.encoding else {
        return data
            .known
            .format
            .map_or("not in the catalogue, or too fine for this data to name".into(), |format| {
                format!("not in the catalogue, in {format}")
            });
    };
    // Decoded normals may not show how many bits they had.
    let differs =
        |other: &Scored| other.hypothesis.codec.format.bits[0] != hypothesis.codec.format.bits[0];
    let is_unsure = !hypothesis.layout.holds_codes()
        && (data.is_statistical() || decision.ranked[..decision.survivors].iter().any(differs));
    let mut words = if is_unsure {
        format!("{encoding} in an unknown format")
    } else {
        format!("{encoding} in {}", hypothesis.codec.format)
    };
    if hypothesis.layout.channels != Channels::leading(hypothesis.layout.channels.count()) {
        words += &format!(", in the channels {}", hypothesis.layout.channels);
    }
    let convention = results::convention(hypothesis, data);
    if convention != "standard" && !data.is_statistical() {
        words += &format!(" (convention: {convention})");
    }
    words
}
