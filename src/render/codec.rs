//! A codec: a built-in encoding, or a user's file.

use std::{
    fmt,
    hash::{Hash, Hasher},
    sync::Arc,
};

use anyhow::{Result, ensure};

use crate::{
    catalogue::{Encoding, Format, Kind},
    registry::Choice,
    user_codec::{Compiled, Request},
};

/// A user's own encoder, decoder or both.
#[derive(Debug, PartialEq)]
pub struct CodecFile {
    pub request: Request,
    pub compiled: Compiled,
    /// The built-in encoding that supplies a missing half.
    pub partner: Option<&'static Encoding>,
}

impl CodecFile {
    pub fn read(mut request: Request, partner: Option<&'static Encoding>) -> Result<Arc<Self>> {
        request.may_be_half = partner.is_some();
        let compiled = request.compile()?;
        let is_whole = compiled.encoder.is_some() && compiled.decoder.is_some();
        ensure!(
            !is_whole || partner.is_none(),
            "{} has both halves, so leave out --encoding",
            request.path().display()
        );
        let partner = (!is_whole).then(|| partner.unwrap_or(Choice::first()));
        Ok(Arc::new(Self { request, compiled, partner }))
    }

    /// With the usual names, and nothing else said.
    pub fn plain(path: impl Into<std::path::PathBuf>) -> Result<Arc<Self>> {
        Self::read(Request { paths: vec![path.into()], ..Request::default() }, None)
    }

    pub fn read_again(&self) -> Result<Arc<Self>> {
        Self::read(self.request.clone(), self.partner.filter(|_| self.request.may_be_half))
    }
}

impl Eq for CodecFile {}

impl Hash for CodecFile {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.request.hash(state);
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Codec {
    BuiltIn(&'static Encoding),
    File(Arc<CodecFile>),
}

impl Codec {
    pub fn built_in() -> impl Iterator<Item = Self> {
        <&Encoding>::all().map(Self::BuiltIn)
    }

    /// Why this codec cannot be stored in `format`, if it cannot.
    pub fn rejection_reason(&self, format: &Format) -> Option<&'static str> {
        match self {
            Self::BuiltIn(encoding) => encoding.rejection_reason(format),
            Self::File(file) if let Some(partner) = file.partner => {
                partner.rejection_reason(format)
            }
            Self::File(file) if file.compiled.is_packed => {
                (format.kind != Kind::Uint).then_some("it packs one uint")
            }
            Self::File(_) => {
                (format.kind == Kind::Uint).then_some("its encoder returns floats, not a uint")
            }
        }
    }

    pub fn formats(&self) -> impl Iterator<Item = &'static Format> {
        <&Format>::all().filter(|format| self.rejection_reason(format).is_none())
    }

    pub fn default_format(&self) -> Result<&'static Format> {
        self.built_in_part().map_or_else(
            || Ok(self.formats().next().unwrap_or(Choice::first())),
            |it| Choice::named(it.default_format),
        )
    }

    /// `None` for a file, even one with a built-in half.
    pub fn encoding(&self) -> Option<&'static Encoding> {
        match self {
            Self::BuiltIn(encoding) => Some(encoding),
            Self::File(_) => None,
        }
    }

    pub fn built_in_part(&self) -> Option<&'static Encoding> {
        match self {
            Self::BuiltIn(encoding) => Some(encoding),
            Self::File(file) => file.partner,
        }
    }
}

impl fmt::Display for Codec {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::BuiltIn(encoding) => encoding.fmt(f),
            Self::File(file) => {
                f.pad(&file.request.path().file_name().unwrap_or_default().to_string_lossy())
            }
        }
    }
}
