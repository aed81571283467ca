//! The panels, driven by `egui_kittest`.

use egui::{Event, Key, Modifiers, PointerButton, pos2};
use egui_kittest::{Harness, kittest::Queryable};
use glam::UVec2;
use wgpu_ssgi::{
    cvar::{GiMode, vars},
    gpu::{Gpu, GpuOptions},
    viewer::{Panels, Side, Start, Workbench},
};

use super::{eventually, frame, start, workbench};
use crate::common::gpu;

pub type Window = Harness<'static, Workbench>;

pub fn open(start: Start) -> Window {
    let mut panels = Panels::default();
    let mut window = Harness::builder()
        .with_size([1280.0, 720.0])
        .build_state(move |context, bench| panels.show(context, bench), workbench(start));
    window.run_steps(2);
    window
}

/// Renders a small frame, whatever room the panels left, and lays them out again.
pub fn render(window: &mut Window) {
    window.state_mut().size = UVec2::new(48, 32);
    frame(window.state_mut());
    window.step();
}

pub fn wait_for(window: &mut Window, label: &str) {
    eventually(|| {
        render(window);
        window.query_all_by_label_contains(label).next().map(drop)
    });
}

pub fn click(window: &mut Window, label: &str) {
    window.get_by_label(label).click();
    window.run_steps(2);
}

pub fn press(window: &mut Window, keys: &[Key]) {
    keys.iter().for_each(|&key| window.key_press(key));
    window.run_steps(2);
}

fn modes(window: &Window) -> [GiMode; 2] {
    Side::BOTH.map(|side| window.state().settings(side).get(vars::GI_MODE))
}

#[test]
fn buttons_and_keys_switch_modes_and_compare() {
    let mut window = open(start(gpu(), ""));
    click(&mut window, "4 classic");
    assert_eq!(modes(&window), [GiMode::Classic; 2]);
    window.key_press_modifiers(Modifiers::SHIFT, Key::Num2);
    press(&mut window, &[Key::Num5]);
    assert_eq!(modes(&window), [GiMode::Screen, GiMode::Ambient]);
    assert!(window.state().view(Side::B).is_some());
    click(&mut window, "Compare");
    assert!(window.state().view(Side::B).is_none());
    press(&mut window, &[Key::F1]);
    window.get_by_label("Flip A and B");
}

#[test]
fn the_console_completes_recalls_and_keeps_its_keys() {
    let mut window = open(start(gpu(), ""));
    press(&mut window, &[Key::Backtick]);
    for (typed, keys) in [("gi.m", &[Key::Tab][..]), ("cl", &[Key::Tab, Key::Enter]), ("gi.mode x", &[Key::Enter])] {
        window.event(Event::Text(typed.into()));
        press(&mut window, keys);
    }
    window.get_by_label_contains("`x` is not a value of gi.mode");
    press(&mut window, &[Key::Num1]);
    assert_eq!(modes(&window)[0], GiMode::Classic);
    window.state_mut().execute("gi.mode off").unwrap();
    press(&mut window, &[Key::ArrowUp, Key::ArrowUp, Key::Enter]);
    assert_eq!(modes(&window)[0], GiMode::Classic);
    press(&mut window, &[Key::Escape, Key::Num1]);
    assert_eq!(modes(&window)[0], GiMode::Off);
}

#[test]
fn the_tabs_list_passes_memory_and_variables_and_change_nothing_by_being_shown() {
    let mut window = open(start(gpu(), "gi.mode=classic"));
    let before = window.state().render_arguments(Side::A);
    wait_for(&mut window, "classic/march");
    window.get_by_label("Extra over off");
    for (tab, label) in [("Memory", "Because of GI"), ("Scene", "Field of view"), ("Settings", "max_steps")] {
        click(&mut window, tab);
        window.get_by_label(label);
    }
    assert_eq!(window.state().render_arguments(Side::A), before);
    click(&mut window, "Reset all");
    assert_eq!(window.state().settings(Side::A).chosen().count(), 0);
}

#[test]
fn the_picture_follows_a_change_of_scale_and_a_window_of_no_size() {
    let mut window = open(start(gpu(), ""));
    let sidebar = 1280 - window.state().size.x;
    window.set_pixels_per_point(2.0).run_steps(3);
    assert_eq!(window.state().size.x, 1280 - 2 * sidebar);
    window.set_size(egui::Vec2::ZERO).run_steps(2);
    assert_eq!(window.state().size, UVec2::ONE);
    frame(window.state_mut());
}

#[test]
fn a_dropped_file_that_fails_is_named_over_the_picture() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = open(start(gpu(), ""));
    let path = Some(folder.path().join("gone.glb"));
    window.input_mut().dropped_files.push(egui::DroppedFile { path, ..Default::default() });
    wait_for(&mut window, "(os error 2)");
}

#[test]
fn an_adapter_without_timestamps_says_so() {
    let gpu = Gpu::new(&GpuOptions { timestamps: false, ..Default::default() }).unwrap();
    wait_for(&mut open(start(&gpu, "")), "no usable GPU timestamps");
}

#[test]
fn dragging_orbits_the_camera_and_the_probe_reads_the_shown_buffer() {
    let mut window = open(start(gpu(), "view.show=albedo"));
    render(&mut window);
    let before = window.state().view(Side::A).unwrap().camera;
    let button = |x, pressed| Event::PointerButton {
        pos: pos2(x, 300.0),
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    window.hover_at(pos2(300.0, 300.0));
    window.event(button(300.0, true));
    window.hover_at(pos2(400.0, 300.0));
    window.event(button(400.0, false));
    press(&mut window, &[Key::I]);
    // The room's albedo of 0.7 is 218 in sRGB.
    wait_for(&mut window, "displayed 218 218 218");
    let after = window.state().view(Side::A).unwrap().camera;
    assert!(after.position.x < before.position.x - 0.1 && after.forward().x > 0.1, "{after:?}");
}

#[test]
fn a_broken_pipeline_is_named_and_the_frame_goes_on() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("fog.toml");
    std::fs::write(&file, "version = 99").unwrap();
    let mut start = start(gpu(), "");
    start.renderer.load_pipeline(&file).unwrap_err();
    let mut window = open(start);
    wait_for(&mut window, "fog.toml:1");
    assert!(window.state().picture(Side::A).is_some());
}

#[test]
fn a_broken_shader_shows_its_place_and_the_last_good_one_keeps_running() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("passes")).unwrap();
    let file = folder.path().join("passes/tonemap.wgsl");
    let mut window = open(Start { shaders: Some(folder.path().into()), ..start(gpu(), "") });
    render(&mut window);
    std::fs::write(&file, "// Broken.\n\nfn main( {\n").unwrap();
    wait_for(&mut window, "passes/tonemap.wgsl:3");
    let samples = window.state().view(Side::A).unwrap().samples();
    render(&mut window);
    assert_eq!(window.state().view(Side::A).unwrap().samples(), samples + 1);
    std::fs::write(&file, include_str!("../../../shaders/passes/tonemap.wgsl")).unwrap();
    wait_for(&mut window, "Reloaded the shaders");
}
