//! The open window: its events, and each frame from input to present.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use glam::UVec2;
use winit::{
    dpi::PhysicalSize,
    event::{MouseButton, WindowEvent},
    event_loop::{ActiveEventLoop, EventLoopProxy},
    keyboard::ModifiersState,
    raw_window_handle::HasDisplayHandle,
    window::Window,
};

use super::{
    News, Start,
    keys::{self, Action},
    prewarm::PrewarmQueue,
    readout::Readout,
    state::{Inspector, State},
    ui,
    walk::Walk,
    watch::Watch,
    widgets::Readings,
};
use crate::{
    catalogue::Format,
    gpu::{Gpu, Instance, RenderDoc, Submitted, Surface, Swapchain},
    io::outputs,
    lessons::Presentation,
    registry::Choice,
    render::{
        Deadline, Frame, Overlay, PendingInspection, Renderer, RoundTrip, Size, is_available,
    },
    user_codec::Language,
};

/// How long a frame waits for mipmaps and tangents before it is drawn without them.
const TIMEOUT: Duration = Duration::from_millis(100);

pub struct Viewer {
    state: State,
    readings: Readings,
    /// What the last frame showed. If the next cannot be drawn, the window goes back to this.
    shown: Option<Shown>,
    in_flight: Option<(Submitted, Option<PendingInspection>)>,
    redraw_at: Option<Instant>,
    prewarm: Option<PrewarmQueue>,
    proxy: EventLoopProxy<News>,
    modifiers: ModifiersState,
    renderdoc: Option<RenderDoc>,
    captures_announced: u32,
    watch: Watch,
    renderer: Renderer,
    overlay: Overlay,
    egui: egui_winit::State,
    swapchain: Swapchain,
    window: Arc<Window>,
}

struct Shown {
    presentation: Presentation,
    size: Size,
    inspected: Option<UVec2>,
}

impl Viewer {
    pub fn open(
        events: &ActiveEventLoop,
        start: Start,
        proxy: EventLoopProxy<News>,
    ) -> Result<Self> {
        let instance = Instance::new(
            start.options.validation.as_ref(),
            Some(events.display_handle()?.as_raw()),
        )?;
        let size = PhysicalSize::new(start.size.width, start.size.height);
        let attributes = Window::default_attributes()
            .with_title("octalab")
            .with_inner_size(size)
            .with_visible(false);
        let window = Arc::new(events.create_window(attributes).context("cannot open a window")?);
        let surface = Surface::new(&instance, &window)?;
        let gpu = Gpu::new(instance, &start.options, Some(&surface))?;

        start.presentation.settings.modes().try_for_each(|mode| RoundTrip::try_out(&gpu, mode))?;
        let available = <&Format>::all().filter(|format| is_available(&gpu, format)).collect();
        let mut state = State::new(start.presentation, start.size, available);
        state.loading = start.model.map(|(loading, placement)| (loading, Some(placement)));
        let mut watch = Watch::new(proxy.clone());
        state.attempt(|state| state.codec_files.iter().try_for_each(|file| watch.add(file)));
        state.attempt(|state| watch.add_shaders(&state.presentation.settings.shaders));
        window.set_title(&state.title());
        window.set_visible(true);
        let (scale, side) = (window.scale_factor() as f32, gpu.max_image_side() as usize);
        Ok(Self {
            readings: Readings { device: gpu.adapter.name.clone(), ..Readings::default() },
            shown: None,
            in_flight: None,
            redraw_at: None,
            prewarm: None,
            proxy,
            modifiers: ModifiersState::empty(),
            renderdoc: start.renderdoc,
            captures_announced: 0,
            watch,
            renderer: Renderer::new(&gpu, state.presentation.scene.clone())?,
            overlay: Overlay::new(&gpu)?,
            egui: egui_winit::State::new(
                ui::context(),
                egui::ViewportId::ROOT,
                &window,
                Some(scale),
                None,
                Some(side),
            ),
            swapchain: Swapchain::new(&gpu, surface)?,
            state,
            window,
        })
    }

    pub fn on_event(&mut self, events: &ActiveEventLoop, event: WindowEvent) -> Result<()> {
        match &event {
            WindowEvent::RedrawRequested => self.redraw()?,
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            // egui gets keys only while a number is being typed, so that its focus never swallows a hotkey.
            WindowEvent::KeyboardInput { event: key, is_synthetic, .. }
                if !self.egui.egui_ctx().text_edit_focused() =>
            {
                let State { walk, presentation, .. } = &mut self.state;
                let camera = &mut presentation.settings.camera;
                if walk
                    .as_mut()
                    .is_some_and(|it| it.on_key(key.physical_key, key.state.is_pressed(), camera))
                {
                    self.window.request_redraw();
                    return Ok(());
                }
                let is_plain_press = key.state.is_pressed()
                    && !key.repeat
                    && !is_synthetic
                    && (self.modifiers - ModifiersState::SHIFT).is_empty();
                if let Some(action) =
                    keys::action_of(key, self.modifiers.shift_key()).filter(|_| is_plain_press)
                {
                    self.state.apply(action);
                    self.window.request_redraw();
                }
            }
            WindowEvent::DroppedFile(path) => self.open_file(path.clone()),
            other => {
                match other {
                    WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
                    WindowEvent::MouseInput { button: MouseButton::Right, state, .. } => {
                        self.state.walk = state.is_pressed().then(Walk::new)
                    }
                    WindowEvent::Focused(false) => self.state.walk = None,
                    _ => {}
                }
                if self.egui.on_window_event(&self.window, other).repaint
                    && !self.changes_nothing(other)
                {
                    self.window.request_redraw();
                }
            }
        }
        for action in std::mem::take(&mut self.state.for_viewer) {
            match action {
                Action::Open => self.choose_file(),
                Action::Capture => self.capture(),
                Action::Screenshot => self.screenshot(),
                _ => events.exit(),
            }
            self.window.request_redraw();
        }
        Ok(())
    }

    pub fn on_news(&mut self, news: News) {
        match news {
            News::FileSaved => {
                let due = self.watch.on_saved();
                self.redraw_by(due);
            }
            News::Chosen(Some(path)) => self.open_file(path),
            // The library does not tell a cancel from a dialog that could not open.
            News::Chosen(None) if cfg!(target_os = "linux") => {
                self.state.say("No file was chosen. If no dialog showed, install xdg-desktop-portal or zenity.".into());
                self.window.request_redraw();
            }
            News::Chosen(None) => {}
        }
    }

    fn choose_file(&self) {
        let dialog = rfd::AsyncFileDialog::new().set_title("Open a model or a codec").pick_file();
        let proxy = self.proxy.clone();
        // Sending fails only once the window has closed.
        std::thread::spawn(move || {
            proxy.send_event(News::Chosen(pollster::block_on(dialog).map(Into::into))).ok()
        });
    }

    fn open_file(&mut self, path: PathBuf) {
        match Language::of_file(&path) {
            Some(_) => {
                self.state.attempt(|state| self.watch.open(&self.renderer.gpu, state, &path))
            }
            None => self.state.load(path),
        }
        self.window.request_redraw();
    }

    pub fn next_due(&self) -> Option<Instant> {
        self.redraw_at.into_iter().chain(self.prewarm.as_ref().and_then(PrewarmQueue::due)).min()
    }

    pub fn do_what_is_due(&mut self) {
        if let Some((prewarm, shown)) = self.prewarm.as_mut().zip(self.shown.as_ref()) {
            prewarm.step_if_due(&mut self.renderer, &shown.presentation.settings);
        }
        if self.redraw_at.take_if(|due| *due <= Instant::now()).is_some() {
            self.window.request_redraw();
        }
    }

    fn redraw_by(&mut self, due: Instant) {
        self.redraw_at = Some(self.redraw_at.map_or(due, |other| other.min(due)));
    }

    /// Whether this is only the pointer passing over a part of the picture that does not answer to it.
    fn changes_nothing(&self, event: &WindowEvent) -> bool {
        let (WindowEvent::CursorMoved { position, .. }, context) = (event, self.egui.egui_ctx())
        else {
            return false;
        };
        let at = egui::pos2(position.x as f32, position.y as f32) / context.pixels_per_point();
        !self.egui.is_any_pointer_button_down() && ui::is_inert(context, &self.state, at)
    }

    fn redraw(&mut self) -> Result<()> {
        let Some(size) = self.swapchain.size()? else { return Ok(()) };
        self.state.size = size;
        self.collect()?;

        let context = self.egui.egui_ctx().clone();
        let input = self.egui.take_egui_input(&self.window);
        let mut shift = 0;
        let mut output =
            context.run_ui(input, |ui| shift = ui::show(ui, &mut self.state, &self.readings));
        let drawing = self.overlay.prepare(&context, &mut output)?;
        self.egui.handle_platform_output(&self.window, output.platform_output);
        let delay = output
            .viewport_output
            .get(&egui::ViewportId::ROOT)
            .map_or(Duration::MAX, |root| root.repaint_delay);
        if let Some(due) = Instant::now().checked_add(delay) {
            self.redraw_by(due);
        }

        self.state.presentation.hand_to(&mut self.renderer);
        let was_preparing = self.state.preparing.is_some();
        let is_new = self.shown.as_ref().is_none_or(|shown| {
            shown.size != size || !shown.presentation.draws_as(&self.state.presentation)
        });
        let is_measured = |shown: &Shown| {
            shown.size == size && shown.presentation.measures_as(&self.state.presentation)
        };
        if !self.state.shows_readout || !self.shown.as_ref().is_some_and(is_measured) {
            self.readings.readouts.clear();
        } else if self.readings.readouts.is_empty()
            && !self.egui.is_any_pointer_button_down()
            && self.state.preparing.is_none()
        {
            // It takes several frames' time, so it waits until the picture holds still.
            let measured =
                Readout::of_each_side(&mut self.renderer, &self.state.presentation.settings, size);
            self.readings.readouts = measured.unwrap_or_else(|error| {
                self.state.shows_readout = false;
                self.state.fail(&error);
                Vec::new()
            });
            self.window.request_redraw();
        }

        let mut frame = self.record(size)?;
        let inspected = match self.state.inspector {
            Inspector::Off => None,
            Inspector::Hovering(pixel) | Inspector::Pinned(pixel) => Some(pixel),
        };
        let inspection = inspected.and_then(|pixel| {
            let pending =
                self.renderer.inspect(&mut frame, &self.state.presentation.settings, pixel);
            pending
                .inspect_err(|error| {
                    self.state.inspector = Inspector::Off;
                    self.state.fail(error);
                    self.window.request_redraw();
                })
                .ok()
        });
        self.state.preparing = self.renderer.pending_uploads();
        self.renderer
            .shift(&mut frame, shift.clamp(1 - size.width as i32, size.width as i32 - 1))?;
        self.overlay.draw(&mut frame.commands, &drawing, &frame.picture)?;
        self.in_flight =
            Some((self.swapchain.present(frame.commands, &frame.picture)?, inspection));

        // One more frame shows what this one measures. RenderDoc looks for its keys at each present.
        let last = self.shown.replace(Shown {
            presentation: self.state.presentation.clone(),
            size,
            inspected,
        });
        let is_prewarmed = |last: &Shown| {
            !was_preparing && last.presentation.needs_the_pipelines_of(&self.state.presentation)
        };
        match &mut self.prewarm {
            Some(prewarm) if last.as_ref().is_some_and(is_prewarmed) => prewarm.postpone(),
            // They would show in a capture.
            any => *any = self.renderdoc.is_none().then(|| PrewarmQueue::around(&self.state)),
        }
        if is_new
            || self.renderer.frames_left() > 0
            || was_preparing
            || self.state.preparing.is_some()
            || last.is_some_and(|last| last.inspected != inspected)
            || self.swapchain.is_stale()
            || self.renderdoc.is_some()
        {
            self.window.request_redraw();
        }
        if is_new {
            self.window.set_title(&self.state.title());
        }
        Ok(())
    }

    /// Takes in all that has finished since the last frame.
    fn collect(&mut self) -> Result<()> {
        if let Some((submitted, inspection)) = self.in_flight.take() {
            self.readings.times = submitted.times()?;
            self.readings.inspection =
                inspection.map(|pending| pending.read(&submitted)).transpose()?;
        }
        self.state.finish_loading()?;
        if let Some(due) = self.watch.reload_if_due(&self.renderer.gpu, &mut self.state) {
            self.redraw_by(due);
        }
        if let Some(path) = self
            .renderdoc
            .as_ref()
            .and_then(|renderdoc| renderdoc.capture_path(self.captures_announced))
        {
            self.captures_announced += 1;
            self.state.say(format!("The capture is in {}", path.display()));
        }
        Ok(())
    }

    fn record(&mut self, size: Size) -> Result<Frame> {
        let deadline = Deadline::ForUploads(Instant::now() + TIMEOUT);
        self.renderer.record_by(&self.state.presentation.settings, size, deadline).or_else(
            |error| {
                let Some(shown) = &self.shown else { return Err(error) };
                self.state.presentation = shown.presentation.clone();
                self.state.presentation.hand_to(&mut self.renderer);
                self.state.fail(&error);
                self.renderer.record_by(&self.state.presentation.settings, size, deadline)
            },
        )
    }

    fn capture(&mut self) {
        match &self.renderdoc {
            Some(renderdoc) => renderdoc.trigger(),
            None => self.state.say(format!(
                "RenderDoc is not loaded. Start again with `octalab --renderdoc`, or launch octalab from RenderDoc. If you do not have it, {}.",
                RenderDoc::HOW_TO_GET
            )),
        }
    }

    /// The picture as `render` would write it, with its labels and without the panels.
    fn screenshot(&mut self) {
        self.state.attempt(|state| {
            state.presentation.hand_to(&mut self.renderer);
            let picture = state.presentation.picture(&mut self.renderer, state.size)?;
            let path = outputs::write_new_png(picture)?;
            state.say(format!("The screenshot is in {}", path.display()));
            Ok(())
        });
    }
}
