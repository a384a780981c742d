//! Lists of directions as people save them.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use glam::{DVec3, Vec3};

use crate::{
    catalogue::unit_direction,
    io::{files, limits, npy},
};

pub fn read(path: &Path) -> Result<Vec<DVec3>> {
    let (bytes, file) = (files::read(path, limits::FILE_BYTES)?, path.display().to_string());
    let directions = match bytes.starts_with(npy::NPY.magic) {
        true => from_array(&bytes).context(file.clone())?,
        false => from_text(&files::text(&bytes), &file)?,
    };
    ensure!(!directions.is_empty(), "{file}: it has no rows of x y z");
    Ok(directions)
}

fn check_count(count: usize) -> Result<()> {
    ensure!(
        count <= limits::SAMPLES,
        "it has more directions than the limit of {}",
        limits::SAMPLES
    );
    Ok(())
}

fn from_array(bytes: &[u8]) -> Result<Vec<DVec3>> {
    let array = npy::parse(bytes, |shape| match *shape {
        [count, 3] => check_count(count),
        _ => bail!("its shape is {shape:?}, not N x 3"),
    })?;
    ensure!(
        array.element != npy::Element::Unsigned(32),
        "it holds unsigned integers, not directions"
    );
    let direction = |(index, row)| {
        unit_direction(Vec3::from_slice(row).as_dvec3())
            .with_context(|| format!("row {} (index {index})", index + 1))
    };
    array.values.chunks(3).enumerate().map(direction).collect()
}

pub fn from_text(text: &str, file: &str) -> Result<Vec<DVec3>> {
    let mut directions = Vec::new();
    for (number, line) in files::numbered_lines(text) {
        let mut add = || {
            let line = without_comment(line)?;
            let fields = fields(line);
            if fields.is_empty() || (directions.is_empty() && is_heading(&fields)?) {
                return Ok(());
            }
            check_brackets(line)?;
            check_cells(line)?;
            directions.push(direction(&fields)?);
            check_count(directions.len())
        };
        add().with_context(|| format!("{file}:{number}"))?;
    }
    Ok(directions)
}

fn without_comment(line: &str) -> Result<&str> {
    // What spreadsheets and MSVC's printf write for a failed number would pass for a comment.
    const FAILURES: &str = "#DIV/0! #N/A #NUM! #VALUE! #REF! #NAME? #INF #IND #QNAN";
    let end = ["#", "//", "%"].iter().filter_map(|mark| line.find(mark)).min();
    let (row, comment) = line.split_at(end.unwrap_or(line.len()));
    if let Some(failure) = FAILURES.split(' ').find(|failure| comment.starts_with(failure)) {
        bail!("'{failure}' is not a number");
    }
    Ok(row)
}

/// Brackets may stand around a row. Around one number they may be a spreadsheet's minus.
fn check_brackets(line: &str) -> Result<()> {
    let mut bracketed = line.split('(').skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
    if let Some(lone) = bracketed.find(|inside| number(inside).is_some()) {
        bail!("'({lone})' may mean -{lone}: write it without brackets");
    }
    Ok(())
}

/// The values on either side of an empty cell are not neighbours.
fn check_cells(line: &str) -> Result<()> {
    let is_padding = |c: char| c.is_whitespace() || c == '"';
    let inner = line.trim_matches(|c| is_gap(c) || c == ',');
    let has_empty = inner.split([',', ';', '|']).any(|cell| cell.chars().all(is_padding));
    ensure!(!has_empty, "it has an empty cell");
    Ok(())
}

fn is_gap(c: char) -> bool {
    c.is_whitespace() || "\";|()[]{}\u{feff}\u{1a}".contains(c)
}

/// Commas part the fields, unless something else parts the columns: then they are decimal commas.
fn fields(line: &str) -> Vec<&str> {
    let split = |at_commas: bool| -> Vec<&str> {
        line.split(|c| is_gap(c) || (at_commas && c == ','))
            .map(|field| field.trim_matches(','))
            .filter(|field| !field.is_empty())
            .collect()
    };
    let has_columns = line.trim_matches(is_gap).replace(",\t", ",").contains([';', '|', '\t']);
    Some(split(false))
        .filter(|fields| fields.len() == 3 || has_columns)
        .unwrap_or_else(|| split(true))
}

/// Also as C and shaders write it: `0.5f`.
fn number(field: &str) -> Option<f64> {
    let plain = field.replace(',', ".").replace('\u{2212}', "-");
    plain.parse().ok().or_else(|| plain.strip_suffix(['f', 'F'])?.parse().ok())
}

/// A title or a header, which may stand above the first row.
fn is_heading(fields: &[&str]) -> Result<bool> {
    let columns = fields.concat().to_lowercase();
    ensure!(
        !["xzy", "yxz", "yzx", "zxy", "zyx"].contains(&columns.as_str()),
        "the columns must be in the order x, y, z"
    );
    let numbers = fields.iter().filter(|field| number(field).is_some()).count();
    // A row that cannot be read, such as `0.5h 1h 0h` or `x=0.5 y=1.0 z=0.0`, must not pass for one.
    let is_numeric = |field: &&&str| {
        field.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) || field.contains('.')
    };
    let has_digit = |field: &&&str| field.contains(|c: char| c.is_ascii_digit());
    let numeric = fields.iter().filter(has_digit).filter(is_numeric).count().max(numbers);
    Ok(number(fields[0]).is_none() && (2 * numeric <= fields.len() || fields.len() == 1))
}

fn direction(fields: &[&str]) -> Result<DVec3> {
    let value = |field: &str| number(field).with_context(|| format!("'{field}' is not a number"));
    let [x, y, z] = fields else {
        bail!("a row needs three numbers, and this has {} field(s)", fields.len())
    };
    unit_direction(DVec3::new(value(x)?, value(y)?, value(z)?))
}

#[cfg(test)]
mod tests {
    use glam::dvec3;
    use proptest::prelude::*;

    use super::*;
    use crate::fixtures::seeded;

    #[test]
    fn direction_rows_are_read_as_people_save_them() {
        let forms = [
            "0 0.6 -0.8\n1 0 0",
            "# comment\r\n\r\nx,y,z\r\n0,0.6,-0.8\r\n,,\r\n1, 0, 0 # note\r\n",
            "Normals of run 2\n\"nx\"\t\"ny\"\t\"nz\"\n0\t6e-1\t-.8\r1\t0\t0\n",
            "Normals (2024)\n(0, 0.6, -0.8)\n(1,0,0) #1\n",
            "3D normals\n{0.f, 0.6f, -0.8F},\n1f,\t0,0\n",
            "normals.v2.csv\n0 0.6 -0.8\n1 0 0",
            "x;y;z\n0;0,6;-0,8\n1;0;0\n",
            "\"0\",\"0,6\",\"-0,8\"\n[2, 0, 0],\n",
        ];
        for form in forms {
            let read = from_text(form, "a").unwrap();
            assert!(
                read.len() == 2
                    && read[0].distance(dvec3(0.0, 0.6, -0.8)) < 1e-15
                    && read[1] == DVec3::X,
                "{form:?}"
            );
        }
        for (text, message) in [
            ("1 0 0\n\n0 0 0", "a:3: the direction is zero"),
            ("nan 0 1", "a:1: the direction is not finite"),
            ("1 0 0\n1 0", "a:2: a row needs three"),
            ("1 o 0", "a:1: 'o'"),
            ("o 1 0", "a:1: 'o'"),
            ("z,y,x", "order"),
            ("1,0,0\n1,,0,0", "a:2: it has an empty cell"),
            ("1;;0,5", "a:1: it has an empty cell"),
            ("1\t\t0,5", "a:1: a row needs three"),
            (";1;0,5", "a:1: a row needs three"),
            ("0.5h 1h 0h\n1 0 0", "a:1: '0.5h'"),
            ("x=0.5 y=1.0 z=0.0\n1 0 0", "a:1: 'x=0.5'"),
            ("1,0,(0.5)", "a:1: '(0.5)' may mean -0.5"),
            ("1,0,0\n#DIV/0!,0,1", "a:2: '#DIV/0!'"),
            ("0 1 -1.#IND", "a:1: '#IND'"),
        ] {
            assert!(format!("{:#}", from_text(text, "a").unwrap_err()).contains(message), "{text}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_rows_give_unit_directions_or_an_error(text in "((-?[0-9](\\.[0-9])?(e-?300)?|nan|x|é|#)[ ,;\t]?){0,4}(\r?\n(-?[0-9][ ,]){3}){0,4}") {
            prop_assert!(from_text(&text, "a").unwrap_or_default().iter().all(|n| n.is_normalized()));
        }
    }
}
