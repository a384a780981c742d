//! An OBJ's `v`, `vt` and `vn` statements.

use anyhow::{Context, Result, bail, ensure};
use glam::{DVec3, Vec2, Vec3, Vec4};

use super::{
    raw_mesh::RawMesh,
    statements::{self, values, with_point},
};
use crate::catalogue::srgb;

#[derive(Default)]
pub struct Vertices {
    pub positions: Vec<DVec3>,
    /// One for each position, or none. They are linear once [`Vertices::finished`].
    pub colors: Vec<Vec4>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
}

impl Vertices {
    pub fn take(&mut self, keyword: &str, arguments: &str) -> Result<()> {
        match keyword {
            "v" => {
                let (position, color) = vertex(arguments)?;
                if let Some(color) = color {
                    self.colors.resize(self.positions.len(), Vec4::NAN);
                    self.colors.push(color.extend(1.0));
                }
                self.positions.push(position);
            }
            "vt" => self.uvs.push(Vec2::from(
                attribute(values(arguments).chain(["0"]))?.map(|value| value as f32),
            )),
            "vn" => self.normals.push(RawMesh::normal(attribute(values(arguments))?.into())),
            _ => {}
        }
        Ok(())
    }

    pub fn finished(mut self) -> Self {
        if !self.colors.is_empty() {
            make_linear(&mut self.colors, self.positions.len());
        }
        self
    }
}

/// A fourth value is a weight. More are a colour.
fn vertex(arguments: &str) -> Result<(DVec3, Option<Vec3>)> {
    let mut words = values(arguments);
    let [Some(x), Some(y), Some(z), fourth, fifth, sixth] = std::array::from_fn(|_| words.next())
    else {
        bail!("a vertex needs three numbers");
    };
    let finite = |word| number(word)?.with_context(|| format!("'{word}' is not a finite number"));
    let point = DVec3::new(finite(x)?, finite(y)?, finite(z)?);
    let weight = fourth.filter(|_| fifth.is_none()).map_or(Ok(1.0), finite)?;
    ensure!(weight != 0.0, "a vertex has the weight 0");
    let channel = |word: Option<&str>| Some(statements::number(word?)? as f32);
    let color = || Some(Vec3::new(channel(fourth)?, channel(fifth)?, channel(sixth)?));
    Ok((point / weight, color()))
}

/// Exporters write sRGB, up to 1 or up to 255. A vertex with no colour is white.
fn make_linear(colors: &mut Vec<Vec4>, count: usize) {
    colors.resize(count, Vec4::NAN);
    let white = if colors.iter().any(|color| color.max_element() > 2.0) { 255.0 } else { 1.0 };
    let linear = |code: f32| {
        if code.is_nan() {
            1.0
        } else {
            srgb::to_linear((code / white).clamp(0.0, 1.0).into()) as f32
        }
    };
    colors.iter_mut().for_each(|color| *color = color.map(linear).with_w(1.0));
}

/// NaN stands for a missing attribute, so every non-finite spelling is read as infinity.
fn attribute<'w, const N: usize>(mut words: impl Iterator<Item = &'w str>) -> Result<[f64; N]> {
    let mut numbers = [0.0; N];
    for value in &mut numbers {
        let word = words.next().with_context(|| format!("it needs {N} numbers"))?;
        *value = number(word)?.unwrap_or(f64::INFINITY);
    }
    Ok(numbers)
}

/// `None` if it spells a value that is not finite.
fn number(word: &str) -> Result<Option<f64>> {
    match word.parse::<f64>() {
        Ok(value) if value.is_finite() => Ok(Some(value)),
        _ if is_non_finite(word) => Ok(None),
        _ => with_point(word)
            .parse()
            .ok()
            .map(Some)
            .with_context(|| format!("'{word}' is not a number")),
    }
}

/// `nan`, `-nan(ind)`, `inf`, `1.#QNAN`, `-1.#IND` and so on.
fn is_non_finite(word: &str) -> bool {
    let start = word.trim_start_matches(['-', '+']).get(..3).unwrap_or_default();
    ["nan", "inf", "1.#"].iter().any(|spelling| start.eq_ignore_ascii_case(spelling))
}
