//! The program in a window of its own X server.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
};

use super::eventually;

/// A process that ends with the test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

struct Session {
    viewer: Running,
    display: String,
    _server: Running,
}

impl Session {
    fn start(folder: &Path, arguments: &[&str]) -> Self {
        let mut server = Command::new("Xvfb");
        server
            .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "640x480x24"])
            .stdout(Stdio::piped());
        let mut server = Running(server.spawn().expect("the window test needs Xvfb"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");
        let mut viewer = Command::new(env!("CARGO_BIN_EXE_ssgi"));
        viewer.current_dir(folder).args(arguments).env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY");
        Self { viewer: Running(viewer.env("WINIT_X11_SCALE_FACTOR", "1").spawn().unwrap()), display, _server: server }
    }

    fn xdotool(&mut self, arguments: &[&str]) -> Option<String> {
        assert_eq!(self.viewer.0.try_wait().unwrap(), None, "the viewer has ended");
        let output = Command::new("xdotool").env("DISPLAY", &self.display).args(arguments).output();
        let output = output.expect("the window test needs xdotool");
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
    }

    /// The window's id, once its title ends in this mode.
    fn window_in(&mut self, mode: &str) -> String {
        eventually(|| self.xdotool(&["search", "--name", &format!("^ssgi: .*, {mode}$")]))
    }

    fn enter(&mut self, line: &str) {
        self.xdotool(&["type", line]).unwrap();
        self.xdotool(&["key", "Return"]).unwrap();
    }

    fn screenshot(&mut self, path: &Path) -> image::RgbImage {
        self.enter(&format!("screenshot {}", path.file_name().unwrap().display()));
        eventually(|| self.xdotool(&["version"]).and(image::open(path).ok())).into_rgb8()
    }
}

#[test]
fn the_window_opens_switches_mode_takes_console_lines_and_survives_resizing() {
    let folder = tempfile::tempdir().unwrap();
    let mut session =
        Session::start(folder.path(), &["--size", "320x240", "--set", "gi.mode=off", "--set", "shadow.size=128"]);
    let window = session.window_in("off");
    session.xdotool(&["windowfocus", "--sync", &window, "key", "2"]).unwrap();
    session.window_in("ambient");

    session.xdotool(&["key", "grave"]).unwrap();
    session.enter("gi.mode off");
    session.window_in("off");
    let first = session.screenshot(&folder.path().join("first.png"));
    assert_eq!(first.width(), 320);
    assert!(first.pixels().any(|pixel| pixel != first.get_pixel(0, 0) && pixel[0] > 64));

    session
        .xdotool(&["windowsize", "--sync", &window, "1", "1", "sleep", "0.5", "windowunmap", "--sync", &window])
        .unwrap();
    session.xdotool(&["windowmap", "--sync", &window, "windowsize", "--sync", &window, "400", "260"]).unwrap();
    session.xdotool(&["windowfocus", "--sync", &window]).unwrap();
    assert_eq!(session.screenshot(&folder.path().join("second.png")).width(), 400);

    session.enter("quit");
    assert!(eventually(|| session.viewer.0.try_wait().unwrap()).success());
}
