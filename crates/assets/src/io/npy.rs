//! NumPy's `.npy` files.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use half::f16;
use npyz::{AutoSerialize, DType, NpyFile, Order, TypeChar, WriterBuilder};

use super::{
    outputs::{self, FileType},
    panics,
};

pub const NPY: FileType = FileType { name: "a NumPy array", magic: b"\x93NUMPY" };

/// What a file's numbers were before they were read as f32.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Element {
    /// 32 bits do not fit a float, so those are kept as its bits.
    Unsigned(u32),
    Signed(u32),
    Float(u32),
}

pub struct Array<S> {
    pub shape: S,
    pub element: Element,
    /// With the last index running fastest.
    pub values: Vec<f32>,
}

/// `accept` may refuse the shape, before any memory is taken for it.
pub fn parse<S>(bytes: &[u8], accept: impl FnOnce(&[usize]) -> Result<S>) -> Result<Array<S>> {
    check_header(bytes)?;
    let file =
        panics::as_errors(|| Ok(NpyFile::new(bytes)?)).context("it is not a NumPy .npy file")?;
    let DType::Plain(kind) = file.dtype() else { bail!("it holds records, not numbers") };
    let shape: Vec<_> = file.shape().iter().map(|&side| side as usize).collect();
    let accepted = accept(&shape)?;
    let needed =
        shape.iter().try_fold(kind.size_field() as usize, |bytes, &side| bytes.checked_mul(side));
    ensure!(
        needed.is_some_and(|needed| needed <= bytes.len()),
        "it is cut short of its shape, {shape:?}"
    );

    fn read<T: npyz::Deserialize>(file: NpyFile<&[u8]>, widen: fn(T) -> f32) -> Result<Vec<f32>> {
        file.data()?
            .map(|value| value.map(widen))
            .collect::<Result<_, _>>()
            .context("it is cut short")
    }
    let (order, bits) = (file.order(), 8 * kind.size_field() as u32);
    let (element, mut values) = match (kind.type_char(), bits) {
        (TypeChar::Uint, 8) => (Element::Unsigned(8), read::<u8>(file, f32::from)?),
        (TypeChar::Uint, 16) => (Element::Unsigned(16), read::<u16>(file, f32::from)?),
        (TypeChar::Uint, 32) => (Element::Unsigned(32), read::<u32>(file, f32::from_bits)?),
        (TypeChar::Int, 8) => (Element::Signed(8), read::<i8>(file, f32::from)?),
        (TypeChar::Int, 16) => (Element::Signed(16), read::<i16>(file, f32::from)?),
        (TypeChar::Int, 32) => (Element::Signed(32), read::<i32>(file, |value| value as f32)?),
        (TypeChar::Int, 64) => (Element::Signed(64), read::<i64>(file, |value| value as f32)?),
        (TypeChar::Float, 16) => (Element::Float(16), read::<f16>(file, f32::from)?),
        (TypeChar::Float, 32) => (Element::Float(32), read::<f32>(file, f32::from)?),
        (TypeChar::Float, 64) => (Element::Float(64), read::<f64>(file, |value| value as f32)?),
        _ => bail!("its type is {kind}; save it as floats, or as integers of up to 32 bits"),
    };
    if order == Order::Fortran {
        let stored_at = |index: usize| {
            shape
                .iter()
                .rev()
                .fold((0, index), |(at, rest), side| (at * side + rest % side, rest / side))
                .0
        };
        values = (0..values.len()).map(|index| values[stored_at(index)]).collect();
    }
    Ok(Array { shape: accepted, element, values })
}

/// The library trusts the header's length, and takes exponential time over nested brackets.
fn check_header(bytes: &[u8]) -> Result<()> {
    let (length, rest) = match bytes.strip_prefix(NPY.magic) {
        Some([1, _, a, b, rest @ ..]) => (u16::from_le_bytes([*a, *b]).into(), rest),
        Some([_, _, a, b, c, d, rest @ ..]) => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
        _ => bail!("it is not a NumPy .npy file"),
    };
    let header = rest.get(..length as usize).context("it is cut short")?;
    let brackets = header.iter().filter(|it| b"{[(".contains(it)).count();
    ensure!(brackets <= 2, "it holds records, not numbers");
    Ok(())
}

pub fn write<T: AutoSerialize>(
    path: &Path,
    shape: &[u64],
    values: impl Iterator<Item = T>,
) -> Result<()> {
    outputs::write(path, NPY, |file| {
        let mut writer =
            npyz::WriteOptions::new().default_dtype().shape(shape).writer(file).begin_nd()?;
        writer.extend(values)?;
        Ok(writer.finish()?)
    })
}

#[test]
fn a_header_of_nested_brackets_is_refused() {
    let bytes = [NPY.magic, &[1, 0, 60, 0], &[b'['; 60]].concat();
    assert!(parse(&bytes, |_| Ok(())).is_err());
}
