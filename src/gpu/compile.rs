//! Source text to SPIR-V. Built-in shaders and users' codecs all come this way, at run time.

use std::sync::LazyLock;

use anyhow::{Result, anyhow, bail};
pub use shaderc::{ShaderKind as ShaderStage, SourceLanguage as Language};

/// Kept for the life of the process: glslang rebuilds its tables whenever the last one is dropped.
static COMPILER: LazyLock<shaderc::Result<shaderc::Compiler>> =
    LazyLock::new(shaderc::Compiler::new);

pub fn compile(
    name: &str,
    source: &str,
    stage: ShaderStage,
    language: Language,
) -> Result<Vec<u32>> {
    let compiler = COMPILER.as_ref().map_err(|error| anyhow!("cannot start shaderc: {error}"))?;
    let mut options = shaderc::CompileOptions::new()?;
    options.set_source_language(language);
    // This puts the source in the module, for RenderDoc. Optimising is left to the driver.
    options.set_generate_debug_info();
    if source.contains('\0') {
        bail!("{name} holds a zero byte, so it is not text");
    }
    match compiler.compile_into_spirv(source, stage, name, "main", Some(&options)) {
        Ok(spirv) => Ok(spirv.as_binary().to_vec()),
        Err(shaderc::Error::CompilationError(_, messages)) => bail!("{}", messages.trim_end()),
        Err(error) => bail!("cannot compile {name}: {error}"),
    }
}
