//! Accessors of any type, read where they lie: a primitive pays only for the elements that it uses.

use std::{borrow::Cow, ops::RangeInclusive};

use anyhow::{Context, Result, ensure};
use bytemuck::pod_read_unaligned;
use glam::{DMat4, DVec4};
use gltf::{Accessor, accessor::DataType, buffer};

use super::{file::File, part};

pub struct Values<'a> {
    pub count: usize,
    /// How many components each element has.
    pub width: usize,
    /// What a normalised integer is divided by.
    unit: Option<f64>,
    /// With none, the elements are zero.
    dense: Option<Strided<'a>>,
    /// Rising indices, and the elements that stand there instead.
    sparse: Option<[Strided<'a>; 2]>,
}

struct Strided<'a> {
    bytes: Cow<'a, [u8]>,
    stride: usize,
    kind: DataType,
}

impl Strided<'_> {
    fn get(&self, element: usize, component: usize) -> f64 {
        let size = self.kind.size();
        let bytes = &self.bytes[element * self.stride + component * size..][..size];
        match self.kind {
            DataType::I8 => (bytes[0] as i8).into(),
            DataType::U8 => bytes[0].into(),
            DataType::I16 => pod_read_unaligned::<i16>(bytes).into(),
            DataType::U16 => pod_read_unaligned::<u16>(bytes).into(),
            DataType::U32 => pod_read_unaligned::<u32>(bytes).into(),
            DataType::F32 => pod_read_unaligned::<f32>(bytes).into(),
        }
    }
}

impl<'a> Values<'a> {
    pub fn of(file: &'a File, accessor: &Accessor, widths: RangeInclusive<usize>) -> Result<Self> {
        let (mut values, kind) = (Self::zeros(accessor, widths)?, accessor.data_type());
        let strided = |view: buffer::View, offset, count: usize, kind: DataType, width| {
            let size = width * kind.size();
            let stride = view.stride().unwrap_or(size);
            let length = count.saturating_sub(1).saturating_mul(stride).saturating_add(size);
            let bytes = file.view(&view).and_then(|bytes| part(bytes, offset, length)).ok();
            let bytes = bytes.filter(|_| stride >= size && count > 0).with_context(|| {
                let index = accessor.index();
                format!("accessor {index} is empty, or runs past the end of its buffer")
            })?;
            anyhow::Ok(Strided { bytes: bytes.into(), stride, kind })
        };
        if let Some(view) = accessor.view() {
            values.dense =
                Some(strided(view, accessor.offset(), values.count, kind, values.width)?);
        }
        if let Some(sparse) = accessor.sparse() {
            let (indices, others) = (sparse.indices(), sparse.values());
            let index_kind = match indices.index_type().size() {
                1 => DataType::U8,
                2 => DataType::U16,
                _ => DataType::U32,
            };
            values.sparse = Some([
                strided(indices.view(), indices.offset(), sparse.count(), index_kind, 1)?,
                strided(others.view(), others.offset(), sparse.count(), kind, values.width)?,
            ]);
        }
        Ok(values)
    }

    /// What a decompressor gave in the accessor's place.
    pub fn decoded(
        accessor: &Accessor,
        widths: RangeInclusive<usize>,
        components: &[f32],
    ) -> Result<Self> {
        let zeros = Self::zeros(accessor, widths)?;
        let bytes = bytemuck::pod_collect_to_vec(components).into();
        let dense = Some(Strided { bytes, stride: 4 * zeros.width, kind: DataType::F32 });
        Ok(Self { count: components.len() / zeros.width, dense, ..zeros })
    }

    fn zeros(accessor: &Accessor, widths: RangeInclusive<usize>) -> Result<Self> {
        let width = accessor.dimensions().multiplicity();
        ensure!(widths.contains(&width), "accessor {} has the wrong type", accessor.index());
        let unit = match accessor.data_type() {
            _ if !accessor.normalized() => None,
            DataType::I8 => Some(i8::MAX.into()),
            DataType::U8 => Some(u8::MAX.into()),
            DataType::I16 => Some(i16::MAX.into()),
            DataType::U16 => Some(u16::MAX.into()),
            DataType::U32 | DataType::F32 => None,
        };
        Ok(Self { count: accessor.count(), width, unit, dense: None, sparse: None })
    }

    /// Components that the accessor lacks are 1, as an alpha is.
    pub fn vector(&self, element: usize) -> DVec4 {
        self.components(element).into()
    }

    /// An element as it is stored.
    pub fn bytes(&self, element: usize) -> &[u8] {
        self.source(element).map_or(&[], |(source, at)| {
            &source.bytes[at * source.stride..][..self.width * source.kind.size()]
        })
    }

    fn source(&self, element: usize) -> Option<(&Strided<'a>, usize)> {
        self.replacement(element).or(self.dense.as_ref().map(|it| (it, element)))
    }

    pub fn matrix(&self, element: usize) -> DMat4 {
        DMat4::from_cols_array(&self.components(element))
    }

    fn components<const N: usize>(&self, element: usize) -> [f64; N] {
        let source = self.source(element);
        std::array::from_fn(|component| match (source, self.unit) {
            _ if component >= self.width => 1.0,
            (None, _) => 0.0,
            (Some((source, at)), None) => source.get(at, component),
            (Some((source, at)), Some(unit)) => (source.get(at, component) / unit).max(-1.0),
        })
    }

    fn replacement(&self, element: usize) -> Option<(&Strided<'a>, usize)> {
        let [indices, others] = self.sparse.as_ref()?;
        let (mut low, mut high) = (0, indices.bytes.len().div_ceil(indices.stride));
        while low < high {
            let middle = low.midpoint(high);
            match (indices.get(middle, 0) as usize).cmp(&element) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Some((others, middle)),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }
}
