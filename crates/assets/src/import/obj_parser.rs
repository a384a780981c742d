//! An OBJ's faces and their materials. Its vertices are read beside them, on another core.
//!
//! tobj reads the materials, but not this: it drops line numbers and smoothing groups, misaligns its
//! arrays when only some faces have `vt` or `vn`, and refuses much that exporters write.

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;

use super::{
    Progress, check_triangle_count,
    face::{Face, Smoothing},
    obj_vertices::Vertices,
    statements::{self, Statement, values},
};
use crate::{io::files, parallel};

const KINDS: [&str; 3] = ["vertex", "texture coordinate", "normal"];

#[derive(Default)]
pub struct Parsed {
    pub vertices: Vertices,
    /// Each corner's index into the positions, UVs and normals, from 1, or 0 for none.
    pub corners: Vec<[u32; 3]>,
    /// Each with its number of corners.
    pub faces: Vec<(Face, u32)>,
    /// Each `usemtl` name and the line of its first use, numbered as the faces number them.
    pub material_names: Vec<(String, u32)>,
    pub libraries: Vec<(String, u32)>,
    /// The line at which each object or group starts, and its label.
    pub objects: Vec<(u32, String)>,
    /// The lines of faces with fewer than three corners.
    pub short_faces: Vec<u32>,
    /// The statements that faces refer to but the file has none of, each with a face's line.
    pub absent: Vec<(&'static str, u32)>,
    pub has_smoothing_groups: bool,
}

#[derive(Default)]
struct Parser {
    parsed: Parsed,
    /// How many of each of [`KINDS`] have been passed.
    counts: [u64; 3],
    /// The highest index used of each of [`KINDS`], with its line.
    furthest: [(u64, u32); 3],
    triangles: usize,
    material_numbers: HashMap<String, u32>,
    material_name: String,
    material: Option<u32>,
    smoothing: Smoothing,
    has_objects: bool,
}

pub fn parse(text: &str, file: &str, progress: &Progress) -> Result<Parsed> {
    let (mut parser, mut vertices) = (Parser::default(), Vertices::default());
    let (of_faces, of_vertices) = parallel::join(
        text.len(),
        || {
            first_error(text, |statement| {
                progress.set(statement.offset as f32 / text.len() as f32);
                parser.take(statement)
            })
        },
        || {
            first_error(text, |statement| {
                let (keyword, arguments) = statement.split();
                vertices.take(&keyword, arguments)
            })
        },
    );
    if let Some((line, error)) = of_faces.into_iter().chain(of_vertices).min_by_key(|it| it.0) {
        return Err(error.context(format!("{file}:{line}")));
    }
    progress.set(1.0);
    // An index may point ahead, but not past the end.
    for (kind, (index, line)) in parser.furthest.into_iter().enumerate() {
        let count = parser.counts[kind];
        if kind > 0 && count == 0 && index > 0 {
            parser.parsed.absent.push((["v", "vt", "vn"][kind], line));
            continue;
        }
        ensure!(
            index <= count,
            "{file}:{line}: {} {index} is out of range: the file has {count}",
            KINDS[kind]
        );
    }
    if let Some(&line) = parser.parsed.short_faces.last() {
        let is_cut =
            !text.ends_with(['\n', '\r']) && files::numbered_lines(text).count() == line as usize;
        ensure!(!is_cut, "{file}:{line}: the file ends in the middle of a face");
    }
    Ok(Parsed { vertices: vertices.finished(), ..parser.parsed })
}

/// With its line.
fn first_error(
    text: &str,
    mut take: impl FnMut(&Statement) -> Result<()>,
) -> Option<(u32, anyhow::Error)> {
    statements::statements(text).find_map(|it| Some((it.line, take(&it).err()?)))
}

impl Parser {
    fn take(&mut self, statement: &Statement) -> Result<()> {
        let ((keyword, arguments), parsed) = (statement.split(), &mut self.parsed);
        match &*keyword {
            "v" => self.counts[0] += 1,
            "vt" => self.counts[1] += 1,
            "vn" => self.counts[2] += 1,
            "f" | "fo" => self.face(arguments, statement.line)?,
            "s" => {
                parsed.has_smoothing_groups = true;
                let group = values(arguments).next().unwrap_or("off").to_lowercase();
                self.smoothing = match (group.as_str(), group.parse()) {
                    ("off" | "null", _) | (_, Ok(0)) => Smoothing::Flat,
                    (_, number) => Smoothing::Group(number.unwrap_or(1)),
                };
            }
            "usemtl" => {
                (self.material_name, self.material) = (statements::name(arguments).into(), None)
            }
            "mtllib" => parsed.libraries.push((statements::name(arguments).into(), statement.line)),
            // Where a file has both, a modelling tool shows its objects and not their groups.
            "o" | "g" if (keyword == "o" || !self.has_objects) && !arguments.trim().is_empty() => {
                self.has_objects |= keyword == "o";
                let label = format!("object '{}'", statements::name(arguments));
                parsed.objects.push((statement.line, label));
            }
            // Points, lines and free-form surfaces have no normals to show.
            _ => {}
        }
        Ok(())
    }

    fn face(&mut self, arguments: &str, line: u32) -> Result<()> {
        let start = self.parsed.corners.len();
        for mut corner in values(arguments) {
            let mut indices = [0; KINDS.len()];
            for (kind, index) in indices.iter_mut().enumerate() {
                *index = self.index(kind, take_index(&mut corner, kind)?, line)?;
            }
            self.parsed.corners.push(indices);
        }
        let (corners, parsed) = (self.parsed.corners.len() - start, &mut self.parsed);
        if corners < 3 {
            parsed.short_faces.push(line);
            parsed.corners.truncate(start);
            return Ok(());
        }
        self.triangles += corners - 2;
        check_triangle_count(self.triangles)?;
        let material = *self.material.get_or_insert_with(|| {
            *self.material_numbers.entry(self.material_name.clone()).or_insert_with(|| {
                parsed.material_names.push((self.material_name.clone(), line));
                parsed.material_names.len() as u32 - 1
            })
        });
        parsed
            .faces
            .push((Face { place: line, material, smoothing: self.smoothing }, corners as u32));
        Ok(())
    }

    /// An index from 1, or 0 for none. Negative ones count back from here.
    #[inline]
    fn index(&mut self, kind: usize, index: i64, line: u32) -> Result<u32> {
        let (name, count) = (KINDS[kind], self.counts[kind]);
        let absolute = match index {
            0 if kind == 0 => bail!("a corner has no vertex; their indices start at 1"),
            0.. => index as u64,
            _ => (count + 1)
                .checked_sub(index.unsigned_abs())
                .filter(|&index| index > 0)
                .with_context(|| {
                    format!("{name} {index} is out of range: only {count} come before it")
                })?,
        };
        if absolute > self.furthest[kind].0 {
            self.furthest[kind] = (absolute, line);
        }
        Ok(absolute as u32)
    }
}

/// Takes a corner's next index and its slash. An empty one is 0.
#[inline]
fn take_index(corner: &mut &str, kind: usize) -> Result<i64> {
    // Plain digits are read on the way to the slash, since a scan has millions of them.
    let digits = corner.bytes().take(18).take_while(u8::is_ascii_digit);
    let (mut index, mut end) =
        digits.fold((0, 0), |(index, end), digit| (10 * index + i64::from(digit - b'0'), end + 1));
    if corner.as_bytes().get(end).is_some_and(|&next| next != b'/') {
        end = corner.find('/').unwrap_or(corner.len());
        let (written, name) = (&corner[..end], KINDS[kind]);
        index =
            written.parse().ok().with_context(|| format!("'{written}' is not a {name} index"))?;
    }
    *corner = corner.get(end + 1..).unwrap_or_default();
    Ok(index)
}
