//! The first line: the verdict, what it covers, and its size.

use super::{degrees, outliers, percent, results};
use crate::{
    catalogue::{Encoding, ErrorSummary, directions, engine_faults::NOT_FINITE},
    diagnose::{
        model::{
            Channels, Container, Extent, Hypothesis, Noise, Observations, Origin, Path, Source,
            Status,
        },
        verdict::{Accepted, Decision, Doubt, Mismatch, Scored, TestedStage, Verdict, space},
    },
    registry::names,
};

pub fn of(data: &Observations, decision: &Decision) -> String {
    let Some(best) = decision.ranked.first() else {
        return match &decision.verdict {
            Verdict::Insufficient(Doubt::NoGeometry)
                if data.texture.container == Container::Png =>
            {
                format!(
                    "No test card was found in this picture. {}",
                    of_missing_data(&Doubt::NoGeometry)
                )
            }
            Verdict::Insufficient(doubt) => of_missing_data(doubt).into(),
            _ => "No layout or encoding in the catalogue fits this data.".into(),
        };
    };
    let codec = codec(data, decision, 0);
    match &decision.verdict {
        Verdict::Healthy(accepted) => healthy(data, best, accepted, &codec),
        Verdict::Fault(accepted) if accepted.faults() == [&NOT_FINITE] => {
            format!(
                "It is {NOT_FINITE}: some normals are NaN or infinite. The encoding is {codec}."
            )
        }
        Verdict::Fault(accepted) => faulty(data, best, accepted, &codec),
        Verdict::Unexplained(Mismatch::NoRoundTrip) => {
            format!("The data is {codec}, but that does not give the normals back.")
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
    let size = match (accepted.blind_below(), data.noise) {
        (Some(size), _) => {
            format!("Depth would not show errors under {} degrees", degrees(size.to_degrees()))
        }
        // The largest difference would be the reference's error, and not the codec's.
        (_, Noise::Bounded { input, .. }) if input > 2.0 * best.hypothesis.codec.step() => format!(
            "The true normals are known only to {} degrees, so smaller errors would not show",
            degrees(input.to_degrees())
        ),
        _ => {
            let explained = best.outcomes.iter().filter(|it| it.status != Status::Outlier);
            format!(
                "The largest error is {} degrees",
                degrees(results::error(&best.hypothesis, data, explained).max_deg)
            )
        }
    };
    let camera = best.hypothesis.pose.camera.filter(|it| !it.is_fov_given);
    let assumed =
        camera.map(|it| format!(" This assumes a field of view of {:.0} degrees.", it.fov_deg()));
    let rest = [
        space_of(data, &best.hypothesis),
        assumed,
        banding(&best.hypothesis)
            .filter(|_| best.hypothesis.layout.holds_codes() || !data.is_statistical()),
    ];
    format!(
        "{claim} The encoding is {codec}. {size}.{}",
        String::from_iter(rest.into_iter().flatten())
    )
}

/// Which space the normals are in, and what that rests on.
fn space_of(data: &Observations, hypothesis: &Hypothesis) -> Option<String> {
    let basis = hypothesis.pose.basis;
    Some(match basis.origin {
        Origin::Contract(space) => format!(" They are stored in {space}."),
        _ if data.known.basis.is_some() => " They are stored in world space.".into(),
        _ if data.is_statistical() && space::is_view_space(hypothesis) => " They are in view space.".into(),
        _ if data.is_statistical() => format!(
            " They are in world space, if the camera is turned by {:.0} degrees from the world's axes; if it is not, they are wrongly rotated. A pass that works in view space must rotate them.",
            ((basis.rotation.diagonal().element_sum() - basis.rotation.determinant()).clamp(-2.0, 2.0) / 2.0).acos().to_degrees()
        ),
        _ if !data.is_frame() => return None,
        _ if basis.changes_space() && !hypothesis.tests_decoder(data) || basis.rotates_back => " They are stored in view space, if the reference is in world space and their rotation from it is the camera's.".into(),
        _ => " They are in the same space as the reference.".into(),
    })
}

/// A correct format may still be too coarse.
fn banding(hypothesis: &Hypothesis) -> Option<String> {
    /// From here on, highlights show steps at a roughness of 0.3.
    const VISIBLE_DEG: f64 = 0.2;
    let (codec, reference) = (&hypothesis.codec, hypothesis.codec.reference(Path::Correct));
    let normals = directions::uniform(4000, codec.encoding?.domain);
    let most =
        ErrorSummary::of(normals.into_iter().map(|n| (n, reference.load(reference.store(n)))))
            .max_deg;
    let better = if codec.is(Encoding::stores_vector) {
        "xyz in rgb10a2 (0.1 degrees), or oct in rg16 (0.004) if you never blend it"
    } else {
        "oct in rg16 (0.004 degrees)"
    };
    (most > VISIBLE_DEG).then(|| {
        format!(" But {} is coarse: it rounds normals by up to {} degrees, so highlights will band. In four bytes, store {better}.", codec.format, degrees(most))
    })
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
    // A fault that fits only some of the wrong pixels may be chance.
    let fault = if hypothesis.codec.is_faulty() && hypothesis.extent == Extent::Whole {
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
        _ if data.is_frame()
            && outliers::groups(data, best).iter().any(|it| it.0 == "blended-codes") =>
        {
            "A part of the frame looks like blended-codes, which this data cannot prove.".into()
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
            "One buffer does not say where its normals should point. Give --depth or --reference, or the capture itself."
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
        Doubt::FaultOnFewDirections => return format!("Some normals differ from what was expected, but they face too few ways to name a cause. A decal or a normal map may do that. The rest are {codec}."),
        Doubt::WorldAgainstView => "The normals differ from the reference by the inverse of a level camera's rotation. If the reference is in view space, they are in world space, and a pass that works in view space must rotate them. If both are meant to be in one space, that is a mistake.".into(),
        Doubt::MayNotBeNormals => return "The decoder returns x, y and z without normalising them. If they are a unit normal, add normalize(). If they are anything else, such as a decal's offset, this codec is outside what octalab can judge.".into(),
        Doubt::SignMayBeElsewhere => "These channels lose the sign of z, but another channel or bit may hold it. Test the codec with --codec, or give the decoded normals.".into(),
        Doubt::NoLowerHemisphere => "No stored normal has z < 0, so a mirrored space and an encoder that loses the sign of z look alike. Take a frame that faces another way.".into(),
        Doubt::SrgbTarget => "The target is sRGB. An sRGB view undoes its curve, at a cost in precision, and any other view does not.".into(),
        Doubt::MayBeTexels => "If these are a target's own texels, their directions are correct. If a decoder returned them, it does not normalise.".into(),
        Doubt::NeverStored => return format!(
            "The buffer {} and shows no rounding, so it has not been through a codec. Give the target itself, or what its decoder returns.",
            if it.pose.basis.changes_space() { format!("is the reference in another space ({}),", results::convention(it, data)) } else { "equals the reference".into() }
        ),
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
        Doubt::Tilted => "The normals are rotated as a whole, and not as a level camera over level ground would rotate them. That is a mistake, unless your camera is rolled or your ground slopes: then give a --reference in the encoder's own space.".into(),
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
