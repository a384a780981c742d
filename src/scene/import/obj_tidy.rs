//! Our one pass over an OBJ. It hands tobj a plain file, a line at a time, and notes what tobj drops:
//! line numbers, smoothing groups and which material each face has.

use std::io::{self, BufRead, Read};

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;

use super::{
    Progress, check_triangle_count,
    draft::{Face, Smoothing},
    statements::{self, Statement, values, with_point},
};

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

pub struct Tidy<'a, S> {
    statements: S,
    line_count: usize,
    progress: &'a Progress,
    /// The tidied text of the current statement, and how much of it tobj has taken.
    out: String,
    taken: usize,
    pub current: Option<Statement<'a>>,
    pub failure: Option<anyhow::Error>,
    pub notes: Notes,
    /// How many of each of [`KINDS`] there have been, and the highest index used, with its line.
    counts: [u64; 3],
    furthest: [(u64, u32); 3],
    triangles: usize,
    material_numbers: HashMap<String, u32>,
    material_name: String,
    material: Option<u32>,
    smoothing: Smoothing,
}

pub fn tidy<'a>(
    text: &'a str,
    progress: &'a Progress,
) -> Tidy<'a, impl Iterator<Item = Statement<'a>>> {
    Tidy {
        statements: statements::statements(text),
        line_count: text.bytes().filter(|&byte| byte == b'\n').count().max(1),
        progress,
        out: STAND_INS.into(),
        taken: 0,
        current: None,
        failure: None,
        notes: Notes::default(),
        counts: [0; 3],
        furthest: [(0, 0); 3],
        triangles: 0,
        material_numbers: HashMap::default(),
        material_name: String::new(),
        material: None,
        smoothing: Smoothing::UpToCrease,
    }
}

impl<S> Tidy<'_, S> {
    /// An index past the end of the file's own lists, with its line. One may point ahead, but not that far.
    pub fn index_past_the_end(&self) -> Option<(u32, String)> {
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
        self.out.push('f');
        let mut corners = 0_usize;
        for corner in values(arguments) {
            let mut indices = corner.as_bytes().split(|&byte| byte == b'/');
            for (kind, separator) in [' ', '/', '/'].into_iter().enumerate() {
                let written = str::from_utf8(indices.next().unwrap_or_default())?;
                let index = self.index(kind, written, line)?;
                self.out.push(separator);
                self.out.push_str(itoa::Buffer::new().format(index + u64::from(kind > 0)));
            }
            corners += 1;
        }
        if corners < 3 {
            self.notes.short_faces.push(line);
            self.out.clear();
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

impl<'a, S: Iterator<Item = Statement<'a>>> BufRead for Tidy<'a, S> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.taken == self.out.len() {
            self.out.clear();
            self.taken = 0;
            let Some(statement) = self.statements.next() else { break };
            self.progress.set(statement.line as f32 / self.line_count as f32);
            self.failure = self.rewrite(&statement).err();
            self.current = Some(statement);
            if self.failure.is_some() {
                return Err(io::ErrorKind::InvalidData.into());
            }
        }
        Ok(&self.out.as_bytes()[self.taken..])
    }

    fn consume(&mut self, amount: usize) {
        self.taken += amount;
    }
}

impl<'a, S: Iterator<Item = Statement<'a>>> Read for Tidy<'a, S> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let amount = self.fill_buf()?.read(into)?;
        self.consume(amount);
        Ok(amount)
    }
}
