//! `octalab diagnose`.

use std::{path::PathBuf, rc::Rc, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use clap::{ArgGroup, Args};
use glam::DVec3;
use serde_json::{Value, json};

use super::{
    arguments::CodecFlags,
    output::{print, print_json, printable},
    usage,
    values::{self, choice, within},
};
use crate::{
    catalogue::{self, Encoding, Fault, Format},
    gpu::{Gpu, GpuOptions},
    inspect::{
        check::Severity,
        diagnose::{
            self, Channels, DataFinding, Diagnosis, Given, Kind, Located, Pixel, Viewport, Wanted,
        },
    },
    io::{files, outputs},
    plot,
    registry::Choice,
    render::{Codec, Mode, RoundTrip, is_available},
};

/// The targets that a codec is tried in if the user names none.
const ASSUMED_FORMATS: [&str; 7] =
    ["rg8", "rg8-snorm", "rg16f", "rgba8", "rgba8-snorm", "rgba16f", "r32ui"];

#[derive(Args)]
#[command(group = ArgGroup::new("route").required(true).args(["buffer", "stored", "codec"]))]
pub struct Diagnose {
    /// A screenshot of the test card (PNG, JPEG, WebP, BMP or TGA); a RenderDoc capture (.rdc); stored codes or decoded normals (DDS, .npy, PNG or EXR); or a folder from --dump
    buffer: Option<PathBuf>,
    /// The true normal of each pixel, and zero where there is none
    #[arg(long, value_name = "NORMALS", conflicts_with_all = ["stored", "codec"])]
    reference: Option<PathBuf>,
    /// The buffer's depth, from which the surfaces' normals are rebuilt
    #[arg(long, value_name = "FILE", requires = "buffer", conflicts_with = "reference")]
    depth: Option<PathBuf>,
    /// The camera's vertical field of view [default: fitted]
    #[arg(long, value_name = "DEGREES", requires = "buffer", allow_hyphen_values = true, value_parser = within(0.01..=179.0))]
    fov: Option<f64>,
    /// Where the normal lies, as in ba or a:0-11,12-23 [default: searched for]
    #[arg(long, value_name = "SPEC", requires = "buffer")]
    channels: Option<Channels>,
    /// The normals are meant to be mirrored against the depth or the reference, as in a left-handed space
    #[arg(long, requires = "buffer")]
    mirrored: bool,
    /// The part of the target that was drawn to [default: a capture's own, or else all of it]
    #[arg(long, value_name = "WxH[+X+Y]", requires = "buffer")]
    viewport: Option<Viewport>,
    /// A capture's normal target, or an EXR's normal layer [default: searched for]
    #[arg(long, value_name = "NAME_OR_ID", requires = "buffer")]
    target: Option<String>,
    /// The capture's draw that reads the normals, or the last that writes them
    #[arg(long, value_name = "N", requires = "buffer")]
    event: Option<u32>,
    /// How long RenderDoc may take over one step of a capture's replay
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = within(1..=86_400_usize))]
    timeout: usize,
    /// One pixel's codes, from a shader debugger; repeat it for more pixels
    #[arg(long, value_name = "A,B", allow_hyphen_values = true, requires_all = ["format", "decoded"], value_parser = codes)]
    stored: Vec<Stored>,
    /// The normal that the shader made of them
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, conflicts_with_all = ["buffer", "codec"], value_parser = with_decimals)]
    decoded: Vec<(DVec3, usize)>,
    /// The built-in encoding that supplies a half which --codec lacks, or that --stored is in
    #[arg(long, value_name = "NAME", conflicts_with = "buffer", value_parser = choice::<&Encoding>())]
    encoding: Option<&'static Encoding>,
    /// The target's format; for a buffer, it only narrows the search [default for --codec: the narrowest that holds it]
    #[arg(long, value_name = "NAME", value_parser = choice::<&Format>())]
    format: Option<&'static Format>,
    /// Draw the buffer's error beside the best candidate's, or the test card with each tile's result
    #[arg(long, value_name = "FILE.png", value_parser = values::png, conflicts_with_all = ["stored", "codec"])]
    out: Option<PathBuf>,
    /// List findings of this kind as ignored, so that they do not fail --strict; repeat it for more
    #[arg(long, value_name = "KIND")]
    ignore: Vec<String>,
    /// Make the status 1 unless the verdict is healthy
    #[arg(long)]
    strict: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    codec: CodecFlags,
}

#[derive(Clone)]
struct Stored {
    numbers: Vec<f64>,
    is_hex: bool,
    has_point: bool,
}

/// The components of a vector as a debugger prints it, such as `float3(0.5, nan, 0x3F800000)`.
fn components(text: &str) -> impl Iterator<Item = &str> {
    let inside = text
        .split_once(['(', '[', '{'])
        .filter(|(name, _)| !name.contains([',', '-']))
        .map_or(text, |(_, rest)| rest);
    inside
        .split([',', ';', ' ', '\t'])
        .map(|word| word.trim_end_matches([')', ']', '}']))
        .filter(|word| !word.is_empty())
}

/// Eight hex digits that are too large for a code are a float's bits.
fn float_bits(word: &str) -> Option<f64> {
    let digits =
        word.strip_prefix("0x").or(word.strip_prefix("0X")).filter(|digits| digits.len() == 8)?;
    u32::from_str_radix(digits, 16)
        .ok()
        .filter(|bits| *bits > 0xFFFF)
        .map(|bits| f32::from_bits(bits).into())
}

fn component(word: &str) -> Result<f64, String> {
    let lower = word.to_lowercase();
    let hex = || Some(f64::from(u32::from_str_radix(lower.strip_prefix("0x")?, 16).ok()?));
    let spelt = ["nan", "#ind"].iter().any(|name| lower.contains(name)).then_some(f64::NAN);
    float_bits(word)
        .or_else(hex)
        .or(spelt)
        .or(lower.parse().ok())
        .or(lower.trim_end_matches(['f', 'u']).parse().ok())
        .ok_or_else(|| format!("'{word}' is not a number"))
}

fn codes(text: &str) -> Result<Stored, String> {
    let are_floats = components(text).any(|word| word.contains('.') || float_bits(word).is_some());
    let is_hex = !are_floats && components(text).any(|word| word.to_lowercase().starts_with("0x"));
    Ok(Stored {
        numbers: components(text).map(component).collect::<Result<_, _>>()?,
        is_hex,
        has_point: are_floats,
    })
}

impl Stored {
    /// Hex is a channel's raw bits, which for SNORM and floats are not its code.
    fn in_format(&self, format: &Format) -> Vec<f64> {
        let code = |(channel, &number): (usize, &f64)| match format.bits.get(channel) {
            Some(&bits) if self.is_hex && (0.0..f64::from(1 << bits)).contains(&number) => {
                format.code_of_bits(channel, number as u64)
            }
            _ => number,
        };
        self.numbers.iter().enumerate().map(code).collect()
    }
}

/// How many decimals were typed says how exact the numbers are.
fn with_decimals(text: &str) -> Result<(DVec3, usize), String> {
    let decimals_of = |word: &str| {
        float_bits(word).map(|_| 7).or(word
            .split_once('.')
            .map(|(_, rest)| rest.bytes().take_while(u8::is_ascii_digit).count()))
    };
    match components(text).map(component).collect::<Result<Vec<_>, _>>()?[..] {
        [x, y, z] | [x, y, z, _] => {
            Ok((DVec3::new(x, y, z), components(text).filter_map(decimals_of).max().unwrap_or(0)))
        }
        [all] if all.is_nan() => Ok((DVec3::NAN, 0)),
        _ => Err("it needs three numbers, as in 0.2,-0.4,-0.894".into()),
    }
}

impl Diagnose {
    pub fn run(self, options: &GpuOptions) -> Result<()> {
        let (mut diagnosis, located) = self.diagnosis(options)?;
        let ignored = Vec::from_iter(
            diagnosis.findings.extract_if(.., |it| self.ignore.iter().any(|kind| kind == it.kind)),
        );
        if !ignored.is_empty() {
            diagnosis.add(format!(
                "Ignored: {}.",
                Vec::from_iter(ignored.iter().map(|it| it.kind)).join(", ")
            ));
        }
        let is_error = |finding: &DataFinding| diagnosis.severity_of(finding) == Severity::Error;
        let is_accepted = ignored.iter().any(is_error)
            && !diagnosis.findings.iter().any(is_error)
            && (diagnosis.is_match() || diagnosis.card.is_some());
        let as_json = |finding: &DataFinding| {
            let mut json = json!(finding);
            json["severity"] = diagnosis.severity_of(finding).name().into();
            json
        };
        let report = diagnosis.report();
        if self.json {
            let mut document = json!({
                "verdict": diagnosis.kind().name(),
                "match": diagnosis.is_match(),
                "tested": diagnosis.tested().iter().map(|half| half.name()).collect::<Value>(),
                "layout": diagnosis.layout.as_ref().map(ToString::to_string),
                "alternatives": diagnosis.alternatives,
                "findings": diagnosis.findings.iter().map(as_json).collect::<Value>(),
                "ignored": ignored.iter().map(as_json).collect::<Value>(),
                "untested": diagnosis.untested.iter().map(|fault| fault.name).collect::<Value>(),
                "candidates": diagnosis.candidates,
                "report": report,
            });
            located.into_iter().for_each(|located| document["capture"] = json!(located));
            diagnosis.card.iter().for_each(|card| document["card"] = json!(card));
            diagnosis
                .round_trip
                .iter()
                .for_each(|error| document["round_trip"] = json!({ "error": error }));
            print_json(&document)?;
        } else {
            print(
                &report.join("\n\n").lines().map(|line| printable(line) + "\n").collect::<String>(),
            )?;
        }
        ensure!(
            !self.strict || is_accepted || diagnosis.kind() == Kind::Healthy,
            "the verdict is '{}', and --strict asks for 'healthy'",
            diagnosis.kind()
        );
        Ok(())
    }

    fn diagnosis(&self, options: &GpuOptions) -> Result<(Diagnosis, Option<Located>)> {
        let format = self.format.unwrap_or(Mode::default().format());
        if let Some(codec) = self.codec.read(self.encoding)? {
            return Ok((self.of_codec(codec, options)?, None));
        }
        let Some(path) = &self.buffer else {
            return Ok((self.of_pixels(format).map_err(usage)?, None));
        };
        let (name, is_capture) = (|| path.display().to_string(), files::extension(path) == "rdc");
        let (diagnosis, located) = if is_capture {
            if self.reference.is_some() || self.depth.is_some() {
                return Err(usage(anyhow!(
                    "a capture has its own depth and normals: leave out --reference and --depth"
                )));
            }
            std::fs::metadata(path).with_context(|| format!("cannot read {}", name()))?;
            let wanted = Wanted {
                target: self.target.as_deref(),
                event: self.event,
                channels: self.channels,
                is_mirrored: self.mirrored,
                fov_deg: self.fov,
                viewport: self.viewport,
                timeout: Duration::from_secs(self.timeout as u64),
            };
            let (diagnosis, located) = diagnose::of_capture(path, &wanted).with_context(name)?;
            (diagnosis, Some(located))
        } else {
            if self.event.is_some() {
                return Err(usage(anyhow!("--event is for a capture (.rdc)")));
            }
            let given = Given {
                reference: self.reference.as_deref(),
                depth: self.depth.as_deref(),
                fov_deg: self.fov,
                channels: self.channels,
                is_mirrored: self.mirrored,
                format: self.format,
                layer: self.target.as_deref(),
                viewport: self.viewport,
            };
            let is_alone = self.reference.is_none() && self.depth.is_none();
            let of_card = is_alone
                .then(|| diagnose::of_screenshot(path, self.mirrored))
                .transpose()?
                .flatten();
            (of_card.map_or_else(|| diagnose::of_buffer(path, given), Ok)?, None)
        };
        if let Some(out) = &self.out {
            let of_maps = diagnosis.maps.as_ref().map(|maps| {
                let headings = ["your buffer", &format!("{}, as predicted", maps.predictor)];
                plot::error_maps(maps.title, headings, maps.size, &maps.pixels)
            });
            match of_maps.or_else(|| diagnosis.card.as_ref().map(plot::card)) {
                Some(picture) => outputs::write_png(out, picture)?,
                None => log::warn!(
                    "{} was not written: there are no true normals to draw an error from",
                    out.display()
                ),
            }
        }
        Ok((diagnosis, located))
    }

    fn of_codec(&self, codec: Codec, options: &GpuOptions) -> Result<Diagnosis> {
        let trip = narrowest_trip(&Gpu::headless(options)?, &codec, self.format)?;
        let mut diagnosis = diagnose::of_round_trip(&trip)?;
        if self.format.is_none()
            && codec.built_in_part().is_none()
            && trip.format.kind != catalogue::Kind::Uint
        {
            let format = trip.format;
            diagnosis.add(format!("No --format was given, so {format} was assumed: it is the narrowest that holds what the encoder returns."));
        }
        Ok(diagnosis)
    }

    fn of_pixels(&self, format: &'static Format) -> Result<Diagnosis> {
        ensure!(self.stored.len() == self.decoded.len(), "each --stored needs one --decoded");
        let pixel = |(stored, &(decoded, decimals)): (&Stored, _)| {
            Pixel::new(format, &stored.in_format(format), stored.has_point, decoded, decimals)
        };
        let pixels: Vec<_> =
            self.stored.iter().zip(&self.decoded).map(pixel).collect::<Result<_>>()?;
        diagnose::of_pixels(format, self.encoding, &pixels)
    }
}

/// A codec's round trip in the format that was given, or else in the narrowest that holds what it returns.
pub fn narrowest_trip(
    gpu: &Rc<Gpu>,
    codec: &Codec,
    format: Option<&'static Format>,
) -> Result<diagnose::RoundTrip> {
    let formats = match format {
        Some(given) => vec![given],
        None if codec.built_in_part().is_some() => vec![codec.default_format()?],
        None => codec.formats().filter(|it| ASSUMED_FORMATS.contains(&it.name)).collect(),
    };
    let mode = |format| Mode::new(codec.clone(), format, Fault::none()).map_err(usage);
    let mut modes: Vec<_> = formats.into_iter().map(mode).collect::<Result<_>>()?;
    if modes.iter().any(|it| is_available(gpu, it.format())) {
        modes.retain(|it| is_available(gpu, it.format()));
    }
    RoundTrip::try_out(gpu, &modes[0])?;
    let (mut device, normals) = (RoundTrip::new(gpu)?, diagnose::RoundTrip::directions());
    let mut trips = Vec::new();
    for mode in &modes {
        let returned = device.send(mode, &normals)?;
        trips.push(diagnose::RoundTrip {
            format: mode.format(),
            normals: normals.clone(),
            written: device.encode_only(mode, &normals)?,
            stored: returned.stored()?.collect(),
            decoded: returned.decoded()?.collect(),
        });
    }
    diagnose::RoundTrip::narrowest(trips).context("no format can hold this codec")
}
