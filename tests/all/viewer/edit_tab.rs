//! The Edit tab, the gizmo and the questions around saving, driven by `egui_kittest`.

use std::path::Path;

use egui::{Event, Key, Modifiers, PointerButton, Pos2, accesskit::Role, pos2, vec2};
use egui_kittest::kittest::Queryable;
use glam::{DQuat, DVec3, UVec2};
use wgpu_ssgi::{
    asset::{Node, Transform},
    edit::{Target, Value},
    scene::Scene,
    viewer::{Side, Start},
};

use super::{
    assert_shown_as_rendered, cornell, frame, open_file,
    panels::{Window, click, open, press, render, wait_for},
    run, settle, start,
};
use crate::common::{Builder, gpu, lambert, ssgi};

/// The middle of the picture, beside the sidebar and between the bars.
fn middle(window: &Window) -> Pos2 {
    let top = window.get_by_label("Timings").rect().top() - 6.0;
    pos2(window.state().size.x as f32 / 2.0, top + window.state().size.y as f32 / 2.0)
}

fn button(pos: Pos2, pressed: bool) -> Event {
    Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE }
}

/// A press at the first place, a frame at each of the others, and a release.
fn drag(window: &mut Window, path: &[Pos2]) {
    window.hover_at(path[0]);
    window.event(button(path[0], true));
    path[1..].iter().for_each(|&place| window.hover_at(place));
    window.event(button(path[path.len() - 1], false));
    window.run_steps(2);
}

fn type_into(window: &mut Window, text: &str) {
    window.key_press_modifiers(Modifiers::COMMAND, Key::A);
    window.event(Event::Text(text.into()));
    press(window, &[Key::Enter]);
}

fn value(window: &Window, target: &Target, name: &str) -> Value {
    window.state().scene().values(target).unwrap().get(name).unwrap()
}

#[test]
fn a_lamp_is_added_and_moved_a_wall_recoloured_a_step_undone_and_the_saved_file_renders_the_same() {
    const FRAMES: usize = 4;
    let folder = tempfile::tempdir().unwrap();
    let mut window = open(start(gpu(), ""));
    open_file(window.state_mut(), cornell());
    click(&mut window, "Edit");
    click(&mut window, "Add light");
    click(&mut window, "Point");
    let lamp = Target::Light("point 2".into());
    let before = value(&window, &lamp, "position").triple().unwrap();

    // Along the gizmo's X arrow, which leaves the camera where it is.
    let (centre, camera) = (middle(&window), window.state().setup().camera);
    drag(&mut window, &[50.0, 90.0, 130.0].map(|x| centre + vec2(x, 0.0)));
    let moved = value(&window, &lamp, "position").triple().unwrap() - before;
    assert!(moved.x > 0.1 && moved.with_x(0.0) == DVec3::ZERO, "{moved}");
    assert_eq!(window.state().setup().camera, camera);

    drag(&mut window, &[centre - vec2(280.0, 0.0)]);
    let wall = Target::Material("red".into());
    window.get_by_role_and_label(Role::ColorWell, "base color").click();
    window.run_steps(3);
    // The picker's numbers are red, green and blue, in that order, and come after all of the sidebar's.
    window.get_all_by_role(Role::SpinButton).last().unwrap().focus();
    window.run_steps(2);
    type_into(&mut window, "255");
    assert!(value(&window, &wall, "base_color").triple().unwrap().z > 0.99);
    press(&mut window, &[Key::Escape]);
    let wanted = window.state().setup().edits;
    click(&mut window, "Hide room");
    assert_ne!(window.state().setup().edits, wanted);
    click(&mut window, "Undo");
    assert_eq!(window.state().setup().edits, wanted);

    run(window.state_mut(), "gi.mode hybrid");
    click(&mut window, "Save");
    type_into(&mut window, &folder.path().join("lit").display().to_string());
    assert!(!window.state().has_unsaved_edits());
    let bench = window.state_mut();
    bench.size = UVec2::new(48, 32);
    settle(bench);
    run(bench, "restart");
    (1..FRAMES).for_each(|_| frame(bench));
    run(bench, &format!("screenshot {}", folder.path().join("shown.png").display()));
    settle(bench);
    run(bench, "save");
    let output = ssgi(folder.path(), &["render", "lit.toml", "-o", "file.png", "--frames", &FRAMES.to_string()]);
    assert!(output.status.success(), "{output:?}");
    let file = assert_shown_as_rendered(folder.path(), "file.png");
    let [red, _, blue] = file.get_pixel(10, 16).0;
    assert!(blue > red, "the wall is {red} red and {blue} blue");
}

#[test]
fn the_gizmo_turns_and_scales_a_mirrored_child_about_its_middle_and_a_drag_is_one_step() {
    let mut asset = Builder::default().block([-2.2, -0.1, -0.1], [-1.8, 0.1, 0.1], lambert([0.5; 3])).0;
    let mirror = Transform { translation: DVec3::X * -4.0, scale: DVec3::new(-2.0, 2.0, 2.0), ..Default::default() };
    asset.nodes.insert(0, Node { transform: mirror, ..Default::default() });
    asset.nodes[1].parent = Some(0);
    let mut window = open(Start { scene: Scene::new(gpu(), asset, &Default::default()).unwrap(), ..start(gpu(), "") });
    let centre = middle(&window);
    drag(&mut window, &[centre + vec2(20.0, 5.0)]);
    let placed = |window: &Window| window.state().scene().world_transform(Some(1));
    let before = placed(&window);

    click(&mut window, "Turn");
    let round = |degrees: f32| centre + 75.0 * egui::Vec2::angled(-degrees.to_radians());
    drag(&mut window, &[30.0, 45.0, 60.0].map(round));
    let expected = DQuat::from_rotation_z(30_f64.to_radians()) * before.matrix3.x_axis;
    assert!(placed(&window).matrix3.x_axis.abs_diff_eq(expected, 0.05), "{}", placed(&window));
    assert!(placed(&window).transform_point3(DVec3::X * -2.0).length() < 1e-3);
    window.key_press_modifiers(Modifiers::COMMAND, Key::Z);
    press(&mut window, &[Key::G]);
    assert_eq!(placed(&window), before);

    render(&mut window);
    drag(&mut window, &[50.0, 75.0, 100.0].map(|y| centre - vec2(0.0, y)));
    assert!((placed(&window).matrix3.y_axis.y / 4.0 - 1.0).abs() < 0.05, "{}", placed(&window));
    assert_eq!(placed(&window).matrix3.x_axis, before.matrix3.x_axis);
}

#[test]
fn a_lamp_follows_a_drag_of_its_marker_that_falls_within_one_slow_frame() {
    let mut window = open(start(gpu(), ""));
    click(&mut window, "Edit");
    run(window.state_mut(), "add spot");
    window.run_steps(2);
    let (centre, spot) = (middle(&window), Target::Light("spot".into()));
    let before = value(&window, &spot, "position").triple().unwrap();
    let end = centre + vec2(100.0, -100.0);
    window.input_mut().events.extend([button(centre, true), Event::PointerMoved(end), button(end, false)]);
    window.run_steps(2);
    let moved = value(&window, &spot, "position").triple().unwrap() - before;
    assert!(moved.x > 0.1 && (moved.y - moved.x).abs() < 0.01 && moved.z == 0.0, "{moved}");
}

#[test]
fn the_outliner_lays_out_only_what_is_in_sight_of_100_000_nodes_and_finds_any() {
    let mut asset = start(gpu(), "").scene.asset().clone();
    let crates =
        (0..100_000).map(|number| Node { name: format!("Crate {number}"), parent: Some(0), ..Node::default() });
    asset.nodes.extend(crates);
    let mut window = open(Start { scene: Scene::new(gpu(), asset, &Default::default()).unwrap(), ..start(gpu(), "") });
    click(&mut window, "Edit");
    let listed = |window: &Window| window.query_all_by_label_contains("Hide Crate").count();
    assert_eq!(listed(&window), 0);
    click(&mut window, "Expand mesh");
    assert!((5..20).contains(&listed(&window)), "{}", listed(&window));

    run(window.state_mut(), "select crate 70000");
    window.run_steps(3);
    window.get_by_label("Hide Crate 70001");
    window.get_by_role(Role::TextInput).focus();
    window.run_steps(1);
    type_into(&mut window, "CRATE 9999");
    assert_eq!(listed(&window), 11);
    click(&mut window, "Crate 99993");
    assert_eq!(window.state().selected().unwrap().0, Target::Node("Crate 99993".into()));
}

#[test]
fn leaving_unsaved_edits_asks_first_and_a_failed_save_keeps_asking() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = open(start(gpu(), ""));
    let ask = |window: &mut Window, line: &str| {
        run(window.state_mut(), line);
        window.run_steps(3);
        window.get_by_label_contains("Save your edits before");
    };
    run(window.state_mut(), "add spot");
    ask(&mut window, "quit");
    click(&mut window, "Cancel");
    ask(&mut window, &format!("open {}", cornell().display()));
    assert!(!window.state().is_quitting() && !window.state().is_busy());
    click(&mut window, "Discard");
    wait_for(&mut window, "Opened cornell.glb");
    assert!(!window.state().has_unsaved_edits());

    run(window.state_mut(), "hide ball");
    ask(&mut window, "quit");
    let mut save_to = |path: &Path| {
        type_into(&mut window, &path.display().to_string());
        (path.exists(), window.state().is_quitting())
    };
    assert_eq!(save_to(&folder.path().join("no folder/kept.toml")), (false, false));
    assert_eq!(save_to(&folder.path().join("kept.toml")), (true, true));
}

#[test]
fn the_first_use_of_a_mode_is_announced_a_frame_before_it_stalls() {
    let mut window = open(start(gpu(), ""));
    render(&mut window);
    let use_mode = |window: &mut Window, mode: &str| {
        run(window.state_mut(), &format!("gi.mode {mode}"));
        window.step();
        let is_announced = window.query_by_label_contains(&format!("Preparing {mode}")).is_some();
        render(window);
        (is_announced, window.state().view(Side::A).unwrap().running_mode().to_string())
    };
    assert_eq!(use_mode(&mut window, "classic"), (true, "off".into()));
    assert_eq!(use_mode(&mut window, "classic"), (false, "classic".into()));
    assert_eq!(use_mode(&mut window, "off"), (false, "off".into()));
}
