//! A window with a live frame: `window FONT.ttf`.

use std::sync::Arc;
use std::time::Instant;

use anyhow::Context;
use anyrender::WindowRenderer;
use twinpass_anyrender::GpuWindowRenderer;
use twinpass_anyrender_demos::Dashboard;
use twinpass_vector::kurbo::Size;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

struct App {
    dashboard: Dashboard,
    renderer: GpuWindowRenderer,
    window: Option<Arc<Window>>,
    start: Instant,
    outcome: anyhow::Result<()>,
}

impl App {
    fn fail(&mut self, events: &ActiveEventLoop, error: impl Into<anyhow::Error>) {
        self.outcome = Err(error.into());
        events.exit();
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        match events.create_window(Window::default_attributes().with_title("twinpass")) {
            Ok(window) => {
                let (size, window) = (window.inner_size(), self.window.insert(Arc::new(window)));
                self.renderer.resume(window.clone(), size.width, size.height, || ());
                window.request_redraw();
            }
            Err(error) => self.fail(events, error),
        }
    }

    fn suspended(&mut self, _: &ActiveEventLoop) {
        self.renderer.suspend();
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &self.window) {
            (WindowEvent::CloseRequested, _) => events.exit(),
            (WindowEvent::Resized(size), _) => self.renderer.set_size(size.width, size.height),
            (WindowEvent::RedrawRequested, Some(window)) => {
                let size =
                    Size::new(window.inner_size().width.into(), window.inner_size().height.into());
                self.renderer.render(|scene| {
                    self.dashboard.draw(scene, size, self.start.elapsed().as_secs_f64())
                });
                window.request_redraw();
            }
            _ => {}
        }
        if let Some(error) = self.renderer.take_error() {
            self.fail(events, error);
        }
    }
}

fn main() -> anyhow::Result<()> {
    let dashboard = Dashboard::new(std::env::args_os().nth(1).context("usage: window FONT.ttf")?)?;
    let (renderer, start) = (GpuWindowRenderer::new(), Instant::now());
    let mut app = App { dashboard, renderer, window: None, start, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.outcome
}
