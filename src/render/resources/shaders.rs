//! A shader of `shaders/`, with the macros that choose its variant.

use std::{cell::RefCell, collections::BTreeMap, sync::Arc};

use anyhow::Result;
use foldhash::HashSet;

use super::{
    listing::{self, Item},
    sources::ShaderSources,
};
use crate::{
    catalogue::{Encoding, Fault, Kind, Stage},
    gpu::compiler::{Compiler, Language, ShaderStage},
    io::limits,
    registry::Choice,
    render::{Codec, CodecFile, Mode, Precision},
    user_codec,
};

/// What a codec defines.
pub const CODEC_FUNCTIONS: [&str; 2] = ["encode_normal", "decode_normal"];
/// What a codec gives once its loops have run too long.
pub const OUT_OF_ROUNDS: f32 = -7.7e30;
const CHOSEN_CODEC: &str = "chosen-codec";

/// Whether a shader fills the normal target or reads it. A reader's fault must stay out of the
/// writer, whose search for the best code also decodes.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Writer,
    Reader,
}

/// It is cheap to make and to compare, so it also keys the pipeline cache.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Shader {
    file: &'static str,
    pub(super) sources: ShaderSources,
    macros: BTreeMap<String, String>,
    /// What `#include <chosen-codec>` stands for.
    encoding: &'static str,
    pub codec_file: Option<Arc<CodecFile>>,
    in_half: bool,
}

impl Shader {
    pub fn of(file: &'static str) -> Self {
        Self { file, ..Self::default() }
    }

    pub fn from(self, sources: &ShaderSources) -> Self {
        Self { sources: sources.clone(), ..self }
    }

    pub fn path(&self) -> String {
        self.sources.path_of(self.file)
    }

    /// With the mode's codec, target and fault.
    pub fn codec(self, mode: &Mode, role: Role) -> Self {
        let (format, fault) = (mode.format(), mode.fault());
        let [r, g, b, a] = format.code_max().to_array();
        let has_fault = match role {
            Role::Writer => fault.stage == Some(Stage::Write) || fault.is_of_tangent_frame(),
            Role::Reader => !fault.is_of_tangent_frame(),
        };
        let mut shader = self
            .flag("UNSIGNED_TARGET", format.remap() == Kind::Unorm)
            .flag("UINT_TARGET", format.kind == Kind::Uint)
            .flag("FLOAT_TARGET", format.kind == Kind::Float)
            .define("TARGET_CODE_MAX", format!("{r}, {g}, {b}, {a}"))
            .define("TARGET_CODES_PER_UNIT", format!("{:?}", format.grid().unwrap_or(2048.0)))
            .define("TARGET_HAS_BLUE", u8::from(format.channels() > 2))
            .define("FREE_CHANNELS", mode.free_channels().min(2))
            .choice(mode.space)
            .choice(if has_fault { fault } else { Fault::none() });
        shader.encoding = mode.codec().built_in_part().unwrap_or(<&Encoding>::first()).name;
        shader.in_half = mode.precision == Precision::Half;
        if let Codec::File(file) = mode.codec() {
            shader.codec_file = Some(file.clone());
        }
        if role == Role::Writer {
            shader.flag("WRITER", true).choice(mode.rounding())
        } else {
            shader
        }
    }

    pub fn define(mut self, name: &str, value: impl ToString) -> Self {
        self.macros.insert(name.into(), value.to_string());
        self
    }

    pub fn flag(self, name: &str, on: bool) -> Self {
        if on { self.define(name, 1) } else { self }
    }

    /// Defines a row of a table: the fault `no-unfold` is `FAULT_NO_UNFOLD`.
    pub fn choice<T: Choice>(self, row: T) -> Self {
        self.flag(
            &format!("{}_{}", T::KIND, row.name()).to_uppercase().replace(['-', ' '], "_"),
            true,
        )
    }

    pub fn has_fault(&self) -> bool {
        self.macros.keys().any(|name| name.starts_with("FAULT_") && name != "FAULT_NONE")
    }

    /// The functions `roots` and all that they need, with no directive left in them.
    pub fn items(&self, roots: &[&str]) -> Result<Vec<Item>> {
        let preprocessed = self.compiler()?.preprocess(self.file, &self.entry()?)?;
        let items = listing::items(&preprocessed, self.file, |file| {
            self.sources.text(file).unwrap_or_default()
        });
        Ok(listing::needed(items, roots))
    }

    /// One self-contained source with only the code that runs. A capture shows this.
    pub fn listing(&self) -> Result<String> {
        Ok(format!("#version 450\n\n{}", listing::joined(&self.items(&["main"])?)))
    }

    pub fn spirv(&self, stage: ShaderStage) -> Result<Vec<u32>> {
        let in_half;
        let programs = match &self.codec_file {
            Some(file) => [file.compiled.encoder.as_ref(), file.compiled.decoder.as_ref()],
            // To round its every step, a codec of our own takes the way of a user's.
            None if self.in_half => {
                in_half = user_codec::of_glsl(&listing::joined(
                    &Self { file: "codec.glsl", sources: ShaderSources::default(), ..self.clone() }
                        .items(&CODEC_FUNCTIONS)?,
                ))?;
                in_half.each_ref().map(Some)
            }
            None => return self.compile(stage),
        };
        let host = self
            .clone()
            .flag("THEIR_ENCODER", programs[0].is_some())
            .flag("THEIR_DECODER", programs[1].is_some());
        let host = host
            .define("MAX_ROUNDS", limits::LOOP_ROUNDS)
            .define("OUT_OF_ROUNDS", format!("{OUT_OF_ROUNDS:e}"));
        user_codec::link(&host.compile(stage)?, programs, self.in_half)
    }

    fn compile(&self, stage: ShaderStage) -> Result<Vec<u32>> {
        // A listing is made line by line, which only our own layout of the code is sure to survive.
        if self.sources.folder().is_some() {
            return self.compiler()?.with_source().spirv(&self.path(), &self.entry()?, stage);
        }
        let compiled =
            Compiler::new(Language::GLSL)?.with_source().spirv(self.file, &self.listing()?, stage);
        // The listing's line numbers are of no use to whoever has broken a file.
        compiled.or_else(|error| {
            self.compiler()?.spirv(self.file, &self.entry()?, stage).and(Err(error))
        })
    }

    /// An include has no `#version`, so it is included.
    fn entry(&self) -> Result<String> {
        Ok(if self.file.ends_with(".glsl") {
            format!("#version 450\n#include \"{}\"\n", self.file)
        } else {
            self.sources.text(self.file)?.into()
        })
    }

    fn compiler(&self) -> Result<Compiler<'_>> {
        let mut compiler = Compiler::new(Language::GLSL)?;
        self.macros.iter().for_each(|(name, value)| compiler.define(name, value));
        let included = RefCell::new(HashSet::default());
        compiler.include_with(move |name, _| {
            let name = if name == CHOSEN_CODEC {
                format!("codecs/{}.glsl", self.encoding)
            } else {
                name.into()
            };
            // shaderc ignores `#pragma once`.
            let text = if included.borrow_mut().insert(name.clone()) {
                self.sources.text(&name)?
            } else {
                ""
            };
            Ok((self.sources.path_of(&name), text.into()))
        });
        Ok(compiler)
    }
}
