//! Notices when a codec file or a shader is saved.

use std::{
    path::{Path, PathBuf},
    rc::Rc,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use foldhash::HashMap;
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use winit::event_loop::EventLoopProxy;

use super::{News, state::State};
use crate::{
    catalogue::Fault,
    gpu::Gpu,
    io::files,
    render::{Codec, CodecFile, Mode, RoundTrip, ShaderSources},
};

/// A save is several writes or renames, and the file is whole only after the last.
const SETTLE: Duration = Duration::from_millis(80);

pub struct Watch {
    proxy: EventLoopProxy<News>,
    watchers: HashMap<PathBuf, RecommendedWatcher>,
    reload_at: Option<Instant>,
}

impl Watch {
    pub fn new(proxy: EventLoopProxy<News>) -> Self {
        Self { proxy, watchers: HashMap::default(), reload_at: None }
    }

    /// Watches the codec's file and all that it includes.
    pub fn add(&mut self, codec: &CodecFile) -> Result<()> {
        codec.compiled.files.iter().try_for_each(|path| {
            if self.watchers.contains_key(path) { Ok(()) } else { self.add_file(path) }
        })
    }

    pub fn add_shaders(&mut self, shaders: &ShaderSources) -> Result<()> {
        let Some(folder) = shaders.folder() else { return Ok(()) };
        self.watch(folder, folder, RecursiveMode::Recursive, ShaderSources::is_shader)
    }

    /// Watches the file's folder, since an editor that saves by renaming replaces the file itself.
    fn add_file(&mut self, path: &Path) -> Result<()> {
        let target =
            path.canonicalize().with_context(|| format!("cannot find {}", path.display()))?;
        let name = target.file_name().map(ToOwned::to_owned);
        let is_ours = move |changed: &Path| changed.file_name() == name.as_deref();
        self.watch(path, files::folder_of(&target), RecursiveMode::NonRecursive, is_ours)
    }

    fn watch(
        &mut self,
        path: &Path,
        folder: &Path,
        depth: RecursiveMode,
        is_ours: impl Fn(&Path) -> bool + Send + 'static,
    ) -> Result<()> {
        let proxy = self.proxy.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if event.is_ok_and(|event| {
                !event.kind.is_access() && event.paths.iter().any(|it| is_ours(it))
            }) {
                // It fails only once the window has closed.
                proxy.send_event(News::FileSaved).ok();
            }
        });
        let watcher =
            watcher.and_then(|mut watcher| watcher.watch(folder, depth).map(|()| watcher));
        self.watchers.insert(
            path.into(),
            watcher.with_context(|| format!("cannot watch {} for changes", path.display()))?,
        );
        Ok(())
    }

    /// Returns when to call [`Self::reload_if_due`].
    pub fn on_saved(&mut self) -> Instant {
        *self.reload_at.insert(Instant::now() + SETTLE)
    }

    /// Returns when to call again, if the time has not come.
    pub fn reload_if_due(&mut self, gpu: &Rc<Gpu>, state: &mut State) -> Option<Instant> {
        if self.reload_at.take_if(|due| *due <= Instant::now()).is_some() {
            state.attempt(|state| {
                for old in state.codec_files.clone() {
                    let file = tried(gpu, old.read_again()?)?;
                    self.add(&file)?;
                    state.adopt(&file);
                }
                let shaders = &mut state.presentation.settings.shaders;
                let Some(folder) = shaders.folder() else {
                    state.say("The codec was reloaded.".into());
                    return Ok(());
                };
                // If one does not compile, the next frame fails, and the window goes back to the last.
                *shaders = ShaderSources::read(folder)?;
                state.say("The shaders were reloaded.".into());
                Ok(())
            });
        }
        self.reload_at
    }

    /// Uses a file that was dropped on the window.
    pub fn open(&mut self, gpu: &Rc<Gpu>, state: &mut State, path: &Path) -> Result<()> {
        let file = tried(gpu, CodecFile::plain(path)?)?;
        self.add(&file)?;
        state.adopt(&file);
        state.set_codec(&Codec::File(file));
        Ok(())
    }
}

/// Runs a codec once, so that a broken one never replaces one that works.
fn tried(gpu: &Rc<Gpu>, file: Arc<CodecFile>) -> Result<Arc<CodecFile>> {
    let codec = Codec::File(file.clone());
    RoundTrip::try_out(gpu, &Mode::new(codec.clone(), codec.default_format()?, Fault::none())?)?;
    Ok(file)
}
