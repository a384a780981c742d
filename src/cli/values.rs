//! Parsers for the values of flags.

use std::{fmt::Display, ops::RangeInclusive, path::PathBuf, str::FromStr};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use glam::DVec3;

use crate::{
    catalogue::unit_direction,
    inspect::check::{Mark, MeshPiece},
    io::{files, limits},
    lessons::Lesson,
    registry::Choice,
    render::Size,
};

/// A row of a table, by name. Help and completions list the names.
pub fn choice<T: Choice>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::all().map(T::name)).try_map(|name| T::named(&name))
}

/// By name, or by its key.
pub fn lesson() -> impl TypedValueParser<Value = &'static Lesson> {
    let names = <&Lesson>::all().map(|lesson| PossibleValue::new(lesson.name).alias(lesson.key));
    PossibleValuesParser::new(names)
        .try_map(|name| Lesson::on_key(&name).map_or_else(|| Choice::named(&name), Ok))
}

pub fn within<T>(range: RangeInclusive<T>) -> impl Fn(&str) -> Result<T, String> + Clone
where
    T: FromStr + PartialOrd + Display + Clone,
{
    move |text| {
        let value = text.trim().parse().ok().filter(|value| range.contains(value));
        value.ok_or_else(|| {
            format!("it must be a number from {} to the limit of {}", range.start(), range.end())
        })
    }
}

/// Numbers parted by commas, in decimal or as 0x hex, as a debugger shows them.
pub fn numbers(text: &str) -> Result<Vec<f64>, String> {
    let number = |word: &str| {
        let hex = word
            .to_lowercase()
            .strip_prefix("0x")
            .and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let value = hex.map(f64::from).or(word.parse().ok()).filter(|value| value.is_finite());
        value.ok_or_else(|| format!("'{word}' is not a finite number"))
    };
    text.trim_matches(['(', ')', '[', ']', ' ']).split(',').map(str::trim).map(number).collect()
}

pub fn point(text: &str) -> Result<DVec3, String> {
    match numbers(text)?[..] {
        [x, y, z] if x.abs().max(y.abs()).max(z.abs()) < limits::COORDINATE => {
            Ok(DVec3::new(x, y, z))
        }
        [_, _, _] => Err(format!("it is past the limit of {:e}", limits::COORDINATE)),
        _ => Err("it needs three numbers, as in 0,1.5,-2".into()),
    }
}

pub fn mark(text: &str) -> Result<Mark, String> {
    match numbers(text)?[..] {
        [x, y, z, radius] if radius >= 0.0 => Ok(Mark { centre: DVec3::new(x, y, z), radius }),
        _ => Err("it needs a centre and a radius, as in 0,1.5,-2,0.1".into()),
    }
}

pub fn direction(text: &str) -> Result<DVec3, String> {
    unit_direction(point(text)?).map_err(|error| error.to_string())
}

/// An output's path. A name that promises another type of file is refused, and one with no extension promises none.
pub fn named(extensions: &'static [&str]) -> impl Fn(&str) -> Result<PathBuf, String> + Clone {
    move |text| match files::extension(text.as_ref()).as_str() {
        own if own.is_empty() || extensions.contains(&own) => Ok(text.into()),
        own => Err(format!(
            "octalab cannot write .{own} here, so name it .{}",
            extensions.join(" or .")
        )),
    }
}

pub fn png(text: &str) -> Result<PathBuf, String> {
    named(&["png"])(text)
}

pub fn size(text: &str) -> Result<Size, String> {
    let (width, height) =
        text.split_once(['x', 'X', '×']).ok_or("it must be WIDTHxHEIGHT, as in 1280x720")?;
    let side = |text| {
        within(1..=limits::FRAME_SIDE)(text).map_err(|why| why.replacen("it", "each side", 1))
    };
    Ok(Size { width: side(width)?, height: side(height)? })
}

pub fn part(text: &str) -> Result<MeshPiece, std::num::ParseIntError> {
    let (mesh, triangle) =
        text.split_once(':').map_or((text, None), |(mesh, triangle)| (mesh, Some(triangle)));
    Ok(MeshPiece { mesh: mesh.parse()?, triangle: triangle.map(str::parse).transpose()? })
}
