//! The text of the shaders: built into the program, or read from a user's copy of `shaders/`.

use std::{
    fs,
    hash::Hash,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use ash::vk;
use foldhash::HashMap;
use include_dir::{Dir, include_dir};
use rspirv::{
    dr::Operand,
    spirv::{Decoration, Op, StorageClass},
};

use super::shaders::Shader;
use crate::{
    gpu::PipelineState,
    io::{files, limits},
};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/shaders");

/// Two are equal only if they are the same reading of a folder, so a reload makes new pipelines.
#[derive(Clone, Debug, Default)]
pub struct ShaderSources(Option<Arc<Folder>>);

#[derive(Debug)]
struct Folder {
    path: PathBuf,
    texts: HashMap<String, String>,
}

impl ShaderSources {
    pub fn read(path: &Path) -> Result<Self> {
        let mut texts = HashMap::default();
        for subfolder in
            BUILT_IN.dirs().map(|it| format!("{}/", it.path().display())).chain([String::new()])
        {
            let entries = fs::read_dir(path.join(&subfolder)).with_context(|| {
                format!(
                    "{} is not a whole copy of the folder shaders/ in octalab's source: cannot list {}",
                    path.display(),
                    path.join(&subfolder).display()
                )
            })?;
            // Editors keep their locks and backups in hidden files.
            let names = entries.flatten().filter_map(|entry| entry.file_name().into_string().ok());
            for name in names
                .filter(|name| Self::is_shader(name.as_ref()))
                .map(|name| subfolder.clone() + &name)
            {
                let bytes = files::read(&path.join(&name), limits::CODEC_BYTES)?;
                texts.insert(name, files::text(&bytes).into());
            }
        }
        Ok(Self(Some(Arc::new(Folder { path: path.into(), texts }))))
    }

    pub fn is_shader(path: &Path) -> bool {
        let is_hidden =
            path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        !is_hidden && ["glsl", "vert", "frag"].contains(&files::extension(path).as_str())
    }

    /// `None` for the built-in shaders.
    pub fn folder(&self) -> Option<&Path> {
        Some(&self.0.as_ref()?.path)
    }

    /// As a message names the file.
    pub fn path_of(&self, file: &str) -> String {
        self.folder().map_or(file.into(), |folder| folder.join(file).display().to_string())
    }

    pub fn text(&self, file: &str) -> Result<&str> {
        let text = match &self.0 {
            Some(folder) => folder.texts.get(file).map(String::as_str),
            None => BUILT_IN.get_file(file).and_then(|file| file.contents_utf8()),
        };
        text.with_context(|| format!("there is no shader {}", self.path_of(file)))
    }
}

impl PartialEq for ShaderSources {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }
}

impl Eq for ShaderSources {}

impl Hash for ShaderSources {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.as_ref().map(Arc::as_ptr).hash(state);
    }
}

/// A driver may crash on a resource that nothing is bound to, so a user's shader must not declare one.
pub fn check_bindings(shader: &Shader, spirv: &[u32], state: &PipelineState) -> Result<()> {
    if shader.sources.folder().is_none() {
        return Ok(());
    }
    let module = rspirv::dr::load_words(spirv).map_err(|error| anyhow::anyhow!("{error}"))?;
    for variable in module.types_global_values.iter().filter(|it| it.class.opcode == Op::Variable) {
        let id = Operand::IdRef(variable.result_id.unwrap_or_default());
        let decoration = |wanted| {
            module.annotations.iter().find_map(|annotation| match &annotation.operands[..] {
                [of, Operand::Decoration(kind), Operand::LiteralBit32(value)]
                    if *of == id && *kind == wanted =>
                {
                    Some(*value)
                }
                _ => None,
            })
        };
        let kind = match variable.operands[0].unwrap_storage_class() {
            StorageClass::UniformConstant => Some(vk::DescriptorType::COMBINED_IMAGE_SAMPLER),
            StorageClass::Uniform => Some(vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC),
            StorageClass::StorageBuffer | StorageClass::PushConstant => None,
            _ => continue,
        };
        let name = module.debug_names.iter().find(|name| name.operands[0] == id);
        ensure!(
            decoration(Decoration::DescriptorSet) == Some(0)
                && decoration(Decoration::Binding)
                    .zip(kind)
                    .is_some_and(|it| state.bindings.contains(&it)),
            "{}: its pass binds nothing to the uniform {}. A new input also needs a line in src/render/passes",
            shader.path(),
            name.map(|name| name.operands[1].to_string()).unwrap_or_default()
        );
    }
    Ok(())
}
