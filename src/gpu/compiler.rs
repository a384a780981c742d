//! Source text to SPIR-V. Built-in shaders and users' codecs all come this way, at run time.

use std::sync::LazyLock;

use anyhow::{Result, anyhow, bail};
pub use shaderc::{ShaderKind as ShaderStage, SourceLanguage as Language};

/// Kept for the life of the process: glslang rebuilds its tables whenever the last one is dropped.
static COMPILER: LazyLock<shaderc::Result<shaderc::Compiler>> =
    LazyLock::new(shaderc::Compiler::new);

/// shaderc, with one shader's macros and its way to find includes.
pub struct Compiler<'a>(shaderc::CompileOptions<'a>);

impl<'a> Compiler<'a> {
    pub fn new(language: Language) -> Result<Self> {
        let mut options = shaderc::CompileOptions::new()?;
        options.set_source_language(language);
        options.set_auto_bind_uniforms(true);
        options.set_auto_map_locations(true);
        Ok(Self(options))
    }

    /// Puts the source in the module, for RenderDoc. glslang garbles every letter of it that is not ASCII.
    pub fn with_source(mut self) -> Self {
        self.0.set_generate_debug_info();
        self
    }

    pub fn define(&mut self, name: &str, value: &str) {
        self.0.add_macro_definition(name, Some(value));
    }

    /// `find` is given the name in an `#include` and the file that it stands in, and returns a name and its text.
    pub fn include_with(&mut self, find: impl Fn(&str, &str) -> Result<(String, String)> + 'a) {
        self.0.set_include_callback(move |name, _, from, depth| {
            if depth > 64 {
                return Err("the includes go round in a circle".into());
            }
            let (resolved_name, content) =
                find(name, from).map_err(|error| format!("{error:#}"))?;
            Ok(shaderc::ResolvedInclude { resolved_name, content })
        });
    }

    /// The text with its includes pasted and its macros expanded, and `#line` marks to say whence.
    pub fn preprocess(&self, name: &str, source: &str) -> Result<String> {
        Ok(run(name, source, |shaderc| shaderc.preprocess(source, name, "main", Some(&self.0)))?
            .as_text())
    }

    pub fn spirv(&self, name: &str, source: &str, stage: ShaderStage) -> Result<Vec<u32>> {
        let compiled = run(name, source, |shaderc| {
            shaderc.compile_into_spirv(source, stage, name, "main", Some(&self.0))
        })?;
        Ok(compiled.as_binary().to_vec())
    }
}

/// Has glslang build its tables, which takes longer than compiling a frame's shaders.
pub fn warm_up() -> Result<()> {
    let empty = "#version 450\nvoid main() {}";
    Compiler::new(Language::GLSL)?.spirv("empty", empty, ShaderStage::Fragment).map(drop)
}

fn run<T>(
    name: &str,
    source: &str,
    work: impl FnOnce(&shaderc::Compiler) -> shaderc::Result<T>,
) -> Result<T> {
    if source.contains('\0') {
        bail!("{name} holds a zero byte, so it is not text");
    }
    match work(COMPILER.as_ref().map_err(|error| anyhow!("cannot start shaderc: {error}"))?) {
        Ok(made) => Ok(made),
        Err(shaderc::Error::CompilationError(_, messages)) => bail!("{}", messages.trim_end()),
        Err(error) => bail!("cannot compile {name}: {error}"),
    }
}
