//! `lucerna view`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use lucerna::ash::vk::PresentModeKHR;
use lucerna::host::{Pacing, Windowed};
use lucerna::import::SceneFile;
use lucerna::{DebugView, View};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{Window, WindowId};

use crate::camera::{self, CameraArgs};
use crate::camera_path::CameraPath;
use crate::capture::gpu_ms;
use crate::controls::Controls;
use crate::exposure::LookArgs;
use crate::open::SceneArgs;
use crate::output::OutputFile;
#[cfg(feature = "overlay")]
use crate::overlay::{Overlay, Subject};
#[cfg(feature = "overlay")]
use crate::render_doc::FrameCapture;
use crate::session::{self, RendererArgs, Session};
#[cfg(feature = "overlay")]
use crate::shader_watch::ShaderWatch;

/// How often the title is brought up to date.
const UPDATE_PERIOD: Duration = Duration::from_millis(500);
/// How often a window that shows nothing tries again.
const HIDDEN_PERIOD: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct ViewArgs {
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    camera: CameraArgs,
    #[command(flatten)]
    look: LookArgs,
    #[command(flatten)]
    renderer: RendererArgs,
    /// Take one sample at each pixel's centre, and blend no frames
    #[arg(long)]
    no_anti_aliasing: bool,
    /// Exit after this many frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    frames: Option<u64>,
    /// Save the camera's path on exit, for `bench --path`
    #[arg(long, value_name = "F.json")]
    record_path: Option<PathBuf>,
    /// Under RenderDoc, capture the Nth frame
    #[cfg(feature = "overlay")]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    capture: Option<u64>,
    /// Take shaders from this copy of shaders-glsl/, and again whenever one is saved
    #[cfg(feature = "overlay")]
    #[arg(long, value_name = "DIR")]
    shaders: Option<PathBuf>,
    /// When a finished frame is shown
    #[arg(long, value_name = "MODE", default_value = "fifo")]
    present_mode: PresentMode,
    /// The most frames that are submitted and not yet finished
    #[arg(long, value_name = "N", default_value_t = Pacing::default().frames_in_flight)]
    #[arg(value_parser = session::frames_in_flight_parser())]
    frames_in_flight: usize,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum PresentMode {
    /// In turn, at the display's rate
    Fifo,
    /// The same, but a late frame at once
    FifoRelaxed,
    /// The newest, at the display's rate
    Mailbox,
    /// At once, with tearing
    Immediate,
}

impl ViewArgs {
    fn pacing(&self) -> Pacing {
        let present_mode = match self.present_mode {
            PresentMode::Fifo => PresentModeKHR::FIFO,
            PresentMode::FifoRelaxed => PresentModeKHR::FIFO_RELAXED,
            PresentMode::Mailbox => PresentModeKHR::MAILBOX,
            PresentMode::Immediate => PresentModeKHR::IMMEDIATE,
        };
        Pacing { present_mode, frames_in_flight: self.frames_in_flight }
    }
}

pub fn run(args: &ViewArgs, session: &Session) -> Result<()> {
    let path_file = args.record_path.as_deref().map(OutputFile::new).transpose()?;
    #[cfg(feature = "overlay")]
    let capture = FrameCapture::new(args.capture, args.frames)?;
    #[cfg(feature = "overlay")]
    let shaders =
        args.shaders.as_deref().map(|folder| ShaderWatch::start(folder, args.renderer.compiler())).transpose()?;
    let events = EventLoop::new().map_err(|error| {
        log::debug!("{error}");
        anyhow!("no display can be opened; with none, `lucerna render --out picture.png` draws the same scene")
    })?;
    let mut file = args.scene.open(session)?;
    file.pose(0)?;
    let mut view = args.camera.view(&file)?;
    #[cfg(feature = "overlay")]
    let has_own_environment = file.scene.environment().is_some();
    view.auto_exposure = args.look.apply(&mut file.scene, &mut view)?.then(Default::default);
    view.anti_aliasing = !args.no_anti_aliasing;
    let mut viewer = Viewer {
        args,
        session,
        shown: None,
        #[cfg(feature = "overlay")]
        overlay: None,
        #[cfg(feature = "overlay")]
        capture,
        #[cfg(feature = "overlay")]
        shaders,
        #[cfg(feature = "overlay")]
        has_own_environment,
        controls: Controls::new(view.camera, camera::subject(&file.scene)),
        file,
        view,
        path: path_file.is_some().then(CameraPath::new),
        seconds: 0.0,
        paused: false,
        frames: 0,
        last_frame: Instant::now(),
        last_update: (Instant::now(), 0),
        outcome: Ok(()),
    };
    events.run_app(&mut viewer)?;
    viewer.outcome?;
    viewer.path.zip(path_file).map_or(Ok(()), |(path, file)| path.write(&file))
}

struct Viewer<'a> {
    args: &'a ViewArgs,
    session: &'a Session,
    shown: Option<(Arc<Window>, Windowed)>,
    #[cfg(feature = "overlay")]
    overlay: Option<Overlay>,
    #[cfg(feature = "overlay")]
    capture: FrameCapture,
    #[cfg(feature = "overlay")]
    shaders: Option<ShaderWatch>,
    #[cfg(feature = "overlay")]
    has_own_environment: bool,
    file: SceneFile,
    view: View,
    controls: Controls,
    /// Where the camera has been, if that is recorded.
    path: Option<CameraPath>,
    /// The time of the scene's motion.
    seconds: f64,
    paused: bool,
    frames: u64,
    last_frame: Instant,
    /// When the title was last set, and after how many frames.
    last_update: (Instant, u64),
    outcome: Result<()>,
}

impl Viewer<'_> {
    fn open_window(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let size = PhysicalSize::<u32>::from(self.args.camera.size);
        let window =
            Arc::new(events.create_window(Window::default_attributes().with_title("Lucerna").with_inner_size(size))?);
        let mut host = Windowed::new(
            window.clone(),
            &self.session.options,
            self.session.with_timers(self.args.renderer.settings()?),
        )?;
        host.set_pacing(self.args.pacing())?;
        #[cfg(feature = "overlay")]
        self.overlay.replace(Overlay::new(&window, &mut host));
        self.shown = Some((window, host));
        Ok(())
    }

    fn draw(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let Some((window, host)) = &mut self.shown else { return Ok(()) };
        let now = Instant::now();
        let elapsed = (now - std::mem::replace(&mut self.last_frame, now)).as_secs_f64();
        // A stall, such as loading, must not fling the camera.
        let step = elapsed.min(0.5);
        if !self.paused && self.frames > 0 {
            self.seconds += step;
            self.file.pose((self.seconds * 60.0) as i64)?;
        }
        self.controls.fly(step);
        let view = &mut self.view;
        view.camera = self.controls.camera;
        #[cfg(feature = "overlay")]
        if let Some(overlay) = &mut self.overlay {
            if let Some(compiled) = self.shaders.as_ref().and_then(ShaderWatch::take) {
                let reloaded = compiled.map(|shaders| host.headless().renderer_mut().settings.shaders = shaders);
                overlay.tell(reloaded.err().map(|error| error.to_string()));
            }
            let (file, controls, paused) = (&mut self.file, &mut self.controls, &mut self.paused);
            let has_own_environment = self.has_own_environment;
            overlay.update(elapsed, Subject { host, file, has_own_environment, view, controls, paused })?;
        }
        let scene = &self.file.scene;
        if let Some(path) = &mut self.path {
            path.push(step, &view.camera);
        }

        let update_is_due = now - self.last_update.0 >= UPDATE_PERIOD;
        view.auto_exposure.iter_mut().for_each(|exposure| exposure.elapsed = step as f32);
        // Anti-aliasing sets it again, unless it has been turned off.
        view.jitter = Default::default();

        #[cfg(feature = "overlay")]
        self.capture.begin(self.frames + 1);
        let is_shown = host.present(scene, view)?;
        #[cfg(feature = "overlay")]
        if let Some((news, overlay)) = self.capture.end(is_shown).zip(self.overlay.as_mut()) {
            overlay.tell(Some(news));
        }
        if !is_shown {
            events.set_control_flow(ControlFlow::wait_duration(HIDDEN_PERIOD));
            return Ok(());
        }
        events.set_control_flow(ControlFlow::Poll);
        self.frames += 1;
        let report = host.headless().renderer().report();
        self.session.end_frame();
        if update_is_due {
            let (since, frames) = std::mem::replace(&mut self.last_update, (Instant::now(), self.frames));
            let frame_ms = since.elapsed().as_secs_f64() * 1e3 / (self.frames - frames) as f64;
            let (path, [width, height]) = (&self.args.scene.scene, view.size);
            let name = path.file_name().unwrap_or_default().display();
            let gpu = if report.passes.is_empty() { String::new() } else { format!(", GPU {:.1} ms", gpu_ms(report)) };
            let shown = view.debug_view.map(|shown| format!(" ({})", shown.name())).unwrap_or_default();
            window.set_title(&format!("{name}{shown} - {width}x{height} - {frame_ms:.1} ms{gpu} - Lucerna"));
        }
        if self.args.frames.is_some_and(|frames| self.frames >= frames) {
            events.exit();
        }
        Ok(())
    }

    fn press(&mut self, events: &ActiveEventLoop, key: KeyCode) {
        match key {
            KeyCode::KeyL => self.view.debug.lights ^= true,
            KeyCode::KeyB => self.view.debug.bounds ^= true,
            KeyCode::KeyV => {
                let next = self.view.debug_view.map_or(0, |shown| shown as usize + 1);
                self.view.debug_view = DebugView::ALL.get(next).copied();
            }
            KeyCode::KeyT => self.view.anti_aliasing ^= true,
            KeyCode::KeyR => {
                self.controls.reset();
                self.view.reset_history();
            }
            KeyCode::Space => self.paused ^= true,
            KeyCode::Escape => events.exit(),
            #[cfg(feature = "overlay")]
            KeyCode::KeyC => self.capture.is_requested = true,
            _ => {}
        }
        #[cfg(feature = "overlay")]
        self.overlay.iter_mut().for_each(|overlay| overlay.press(key));
    }

    fn attempt(&mut self, events: &ActiveEventLoop, step: fn(&mut Self, &ActiveEventLoop) -> Result<()>) {
        if !events.exiting()
            && let Err(error) = step(self, events)
        {
            self.outcome = Err(error);
            events.exit();
        }
    }
}

impl ApplicationHandler for Viewer<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.shown.is_none() {
            self.attempt(events, Self::open_window);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        #[cfg(feature = "overlay")]
        if self.overlay.as_mut().is_some_and(|overlay| overlay.takes(&event)) {
            return;
        }
        self.controls.handle(&event);
        match (event, &mut self.shown) {
            (WindowEvent::CloseRequested | WindowEvent::Destroyed, _) => events.exit(),
            (WindowEvent::Resized(size), Some((_, host))) => host.resize(size.into()),
            (
                WindowEvent::KeyboardInput {
                    event: KeyEvent { physical_key: PhysicalKey::Code(key), state, repeat: false, .. },
                    is_synthetic: false,
                    ..
                },
                _,
            ) if state.is_pressed() => self.press(events, key),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        self.attempt(events, Self::draw);
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go while the display is still open.
        self.shown = None;
        #[cfg(feature = "overlay")]
        self.overlay.take();
    }
}
