//! Our one pass over an OBJ. It writes the plain file that tobj reads right, and notes what tobj
//! drops: line numbers, smoothing groups and which material each face has.

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;

use super::{
    Progress, check_triangle_count,
    draft::{Face, Smoothing},
    feed::Chunk,
    statements::{self, Statement, values, with_point},
};
use crate::files;

/// tobj misaligns its arrays unless every corner has all three indices, so these stand in for
/// missing ones. They are the first of their kinds, and the file's own indices move up by one.
const STAND_INS: &str = "vt nan nan\nvn nan nan nan\n";
const KINDS: [&str; 3] = ["vertex", "texture coordinate", "normal"];
/// tobj keeps about 100 bytes a face until a group ends, so groups are made this long.
const FACES_IN_A_GROUP: usize = 8192;

#[derive(Default)]
pub struct Notes {
    pub faces: Vec<Face>,
    /// Each `usemtl` name and where it first stands, numbered as the faces number them.
    pub material_names: Vec<(String, u32)>,
    pub libraries: Vec<(String, u32)>,
    /// The lines of faces with fewer than three corners.
    pub short_faces: Vec<u32>,
    pub has_smoothing_groups: bool,
}

/// A line, and what is wrong there.
pub type Failure = (u32, String);

#[derive(Default)]
struct Tidy {
    out: String,
    notes: Notes,
    /// How many of each of [`KINDS`] there have been, and the highest index used, with its line.
    counts: [u64; 3],
    furthest: [(u64, u32); 3],
    triangles: usize,
    material_numbers: HashMap<String, u32>,
    material_name: String,
    material: Option<u32>,
    smoothing: Smoothing,
}

/// Passes the plain file to `send` piece by piece, for as long as that returns true.
pub fn tidy(
    text: &str,
    progress: &Progress,
    send: impl Fn(Chunk) -> bool,
) -> Result<Notes, Failure> {
    const CHUNK_BYTES: usize = 1 << 16;
    let mut tidy = Tidy { out: STAND_INS.into(), ..Tidy::default() };
    let mut lines = vec![0; STAND_INS.lines().count()];
    let mut outcome = Ok(());
    for statement in statements::statements(text) {
        let start = tidy.out.len();
        if let Err(why) = tidy.rewrite(&statement) {
            tidy.out.truncate(start);
            outcome = Err((statement.line, why.to_string()));
            break;
        }
        lines.extend(tidy.out[start..].matches('\n').map(|_| statement.line));
        if tidy.out.len() > CHUNK_BYTES {
            progress.set(statement.offset as f32 / text.len() as f32);
            let text = std::mem::replace(&mut tidy.out, String::with_capacity(2 * CHUNK_BYTES));
            if !send(Chunk { text, lines: std::mem::take(&mut lines) }) {
                return Ok(tidy.notes);
            }
        }
    }
    progress.set(1.0);
    send(Chunk { text: std::mem::take(&mut tidy.out), lines });
    outcome?;
    let is_cut = |line: &u32| {
        !text.ends_with(['\n', '\r']) && files::numbered_lines(text).count() == *line as usize
    };
    let cut = tidy
        .notes
        .short_faces
        .last()
        .copied()
        .filter(is_cut)
        .map(|line| (line, "the file ends in the middle of a face".into()));
    tidy.index_past_the_end().or(cut).map_or(Ok(tidy.notes), Err)
}

impl Tidy {
    /// An index past the end of the file's own lists, with its line. One may point ahead, but not that far.
    fn index_past_the_end(&self) -> Option<Failure> {
        (0..3).find(|&kind| self.furthest[kind].0 > self.counts[kind]).map(|kind| {
            let ((index, line), count) = (self.furthest[kind], self.counts[kind]);
            (line, format!("{} {index} is out of range: the file has {count}", KINDS[kind]))
        })
    }

    fn rewrite(&mut self, statement: &Statement) -> Result<()> {
        let (keyword, arguments) = statement.split();
        match &*keyword {
            "v" => self.position(arguments)?,
            "vt" => self.attribute(1, "vt", values(arguments).chain(["0"]).take(2)),
            "vn" => self.attribute(2, "vn", values(arguments).take(3)),
            "f" | "fo" => self.face(arguments, statement.line)?,
            "s" => {
                self.notes.has_smoothing_groups = true;
                let group = values(arguments).next().unwrap_or("off").to_lowercase();
                self.smoothing = match (group.as_str(), group.parse()) {
                    ("off" | "null", _) | (_, Ok(0)) => Smoothing::Flat,
                    (_, number) => Smoothing::Group(number.unwrap_or(1)),
                };
            }
            "usemtl" => {
                (self.material_name, self.material) = (statements::name(arguments).into(), None)
            }
            "mtllib" => {
                self.notes.libraries.push((statements::name(arguments).into(), statement.line))
            }
            // Points, lines, groups and free-form surfaces have no normals to show.
            _ => {}
        }
        Ok(())
    }

    /// A fourth value is a weight. More are a colour, which tobj refuses unless every vertex has one.
    fn position(&mut self, arguments: &str) -> Result<()> {
        let mut words = values(arguments);
        let [x, y, z, fourth, fifth] = std::array::from_fn(|_| words.next());
        ensure!(z.is_some(), "a vertex needs three numbers");
        self.out.push('v');
        for word in [x, y, z, fourth.filter(|_| fifth.is_none())].into_iter().flatten() {
            ensure!(!is_non_finite(word), "'{word}' is not a finite number");
            self.out.extend([" ", &with_point(word)]);
        }
        self.out.push('\n');
        self.counts[0] += 1;
        Ok(())
    }

    /// Every spelling of a non-finite number becomes one that tobj reads.
    fn attribute<'w>(&mut self, kind: usize, keyword: &str, words: impl Iterator<Item = &'w str>) {
        self.out.push_str(keyword);
        for word in words {
            self.out.extend([" ", &with_point(if is_non_finite(word) { "inf" } else { word })]);
        }
        self.out.push('\n');
        self.counts[kind] += 1;
    }

    fn face(&mut self, arguments: &str, line: u32) -> Result<()> {
        let start = self.out.len();
        self.out.push('f');
        let mut corners = 0_usize;
        for corner in values(arguments) {
            let mut rest = corner;
            for (kind, separator) in [' ', '/', '/'].into_iter().enumerate() {
                let end = rest.bytes().position(|byte| byte == b'/').unwrap_or(rest.len());
                let written = &rest[..end];
                rest = rest.get(end + 1..).unwrap_or_default();
                let index = self.index(kind, written, line)?;
                self.out.push(separator);
                self.out.push_str(itoa::Buffer::new().format(index + u64::from(kind > 0)));
            }
            corners += 1;
        }
        if corners < 3 {
            self.notes.short_faces.push(line);
            self.out.truncate(start);
            return Ok(());
        }
        self.out.push('\n');
        self.triangles += corners - 2;
        check_triangle_count(self.triangles)?;

        let material = *self.material.get_or_insert_with(|| {
            *self.material_numbers.entry(self.material_name.clone()).or_insert_with(|| {
                self.notes.material_names.push((self.material_name.clone(), line));
                self.notes.material_names.len() as u32 - 1
            })
        });
        self.notes.faces.push(Face { place: line, material, smoothing: self.smoothing });
        if self.notes.faces.len().is_multiple_of(FACES_IN_A_GROUP)
            && self.index_past_the_end().is_none()
        {
            self.out.push_str("g next\n");
        }
        Ok(())
    }

    /// An index from 1, or 0 for none. Negative ones count back from here.
    fn index(&mut self, kind: usize, written: &str, line: u32) -> Result<u64> {
        let (name, count) = (KINDS[kind], self.counts[kind]);
        let index: i64 = match written {
            "" => 0,
            _ => written
                .parse()
                .ok()
                .with_context(|| format!("'{written}' is not a {name} index"))?,
        };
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
        Ok(absolute)
    }
}

/// `nan`, `-nan(ind)`, `inf`, `1.#QNAN`, `-1.#IND` and so on.
fn is_non_finite(word: &str) -> bool {
    let start = word.trim_start_matches(['-', '+']).get(..3).unwrap_or_default();
    ["nan", "inf", "1.#"].iter().any(|spelling| start.eq_ignore_ascii_case(spelling))
}
