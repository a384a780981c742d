//! The window. Input becomes `Action`s, actions change the `State`, and the state is drawn.

mod canvas;
mod controls;
mod debug_panel;
mod effects_panel;
mod fold_panel;
mod keys;
mod lesson_panel;
mod model_panel;
mod panel;
mod prewarm;
mod readout;
mod state;
#[cfg(test)]
mod tests;
mod ui;
mod viewer;
mod walk;
mod watch;
mod widgets;

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use winit::{
    application::ApplicationHandler,
    event::{StartCause, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy},
    window::WindowId,
};

use self::viewer::Viewer;
use crate::{
    gpu::{GpuOptions, RenderDoc},
    import::Loading,
    inspect::check::CheckedModel,
    lessons::{Placement, Presentation},
    render::Size,
};

pub struct Start {
    pub presentation: Presentation,
    /// A model from the command line, and where the flags put the camera once it is there.
    pub model: Option<(Loading<CheckedModel>, Placement)>,
    pub size: Size,
    pub renderdoc: Option<RenderDoc>,
    pub options: GpuOptions,
}

/// What other threads tell the window.
pub enum News {
    FileSaved,
    /// The file dialog has closed.
    Chosen(Option<PathBuf>),
}

pub fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos"))
        || ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set)
}

pub fn run(start: Start) -> Result<()> {
    let mut builder = EventLoop::with_user_event();
    #[cfg(target_os = "linux")]
    if !crate::gpu::Instance::supports_wayland()? {
        winit::platform::x11::EventLoopBuilderExtX11::with_x11(&mut builder);
    }
    let events = builder.build().map_err(|error| {
        // winit's message starts with a place in its own source.
        let text = error.to_string();
        anyhow!(
            "cannot open the display: {}. `octalab render` needs none",
            text.split_once(": ").map_or(&*text, |(_, cause)| cause)
        )
    })?;
    let mut app =
        App { start: Some(start), proxy: events.create_proxy(), viewer: None, outcome: Ok(()) };
    events.run_app(&mut app)?;
    app.outcome
}

struct App {
    start: Option<Start>,
    proxy: EventLoopProxy<News>,
    viewer: Option<Viewer>,
    outcome: Result<()>,
}

impl App {
    fn stop_on_error(&mut self, events: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() {
            self.outcome = result;
            self.viewer = None;
            events.exit();
        }
    }
}

impl ApplicationHandler<News> for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some(start) = self.start.take() {
            let opened = Viewer::open(events, start, self.proxy.clone())
                .map(|viewer| self.viewer = Some(viewer));
            self.stop_on_error(events, opened);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(viewer) = &mut self.viewer {
            let handled = viewer.on_event(events, event);
            self.stop_on_error(events, handled);
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, news: News) {
        if let Some(viewer) = &mut self.viewer {
            viewer.on_news(news);
        }
    }

    fn new_events(&mut self, _: &ActiveEventLoop, _: StartCause) {
        self.viewer.iter_mut().for_each(Viewer::do_what_is_due);
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let due = self.viewer.as_ref().and_then(Viewer::next_due);
        events.set_control_flow(due.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// The surface must go while the display is still connected.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.viewer = None;
    }
}
