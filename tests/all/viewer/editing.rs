//! Edits, as console lines, and what they do to the scene and its light.

use glam::{DVec3, Vec3};
use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, TestRunner},
};
use wgpu_ssgi::{
    asset::{self, Asset, temperature::color_of},
    edit::{Edits, Target, Value},
    renderer::Offscreen,
    scene::{Scene, SceneOptions},
    setup::TomlFile,
    viewer::{Side, Start, Workbench},
};

use super::{cornell, frame, open_file, run, settle, start, workbench};
use crate::common::{Builder, Rig, assert_near, camera, gpu, lambert, mean, settings};

fn bench_on(asset: impl Into<Asset>, words: &str) -> Workbench {
    workbench(Start { scene: Scene::new(gpu(), asset.into(), &Default::default()).unwrap(), ..start(gpu(), words) })
}

/// The edits that some lines make to an asset.
fn edits(asset: &Builder, lines: &[&str]) -> Edits {
    let mut bench = bench_on(asset.clone(), "");
    lines.iter().for_each(|line| drop(run(&mut bench, line)));
    bench.setup().edits
}

/// All of a scene that edits can change, in an order that does not depend on how it came about.
fn state(scene: &Scene) -> String {
    let nodes = (0..scene.asset().nodes.len()).filter_map(|node| {
        let place = (scene.world_transform(Some(node)), scene.is_hidden(node), scene.bounds_under(node));
        let materials: Vec<_> = scene.materials_under(node).iter().map(|&at| &scene.asset().materials[at]).collect();
        Some(format!("{:?} {place:?} {materials:?}", scene.target_at(node)?))
    });
    let lit = scene.illumination(&Default::default()).unwrap();
    let mut lines: Vec<_> = nodes.chain(lit.lights.iter().map(|light| format!("{light:?}"))).collect();
    lines.sort();
    format!("{}\n{:?} {}", lines.join("\n"), scene.bounds(), lit.sky_name())
}

fn any_line() -> impl Strategy<Value = String> {
    const ODD: &str = "Ann's \"лампа\" \\ [1].x = #";
    let node = || select(&["room", "tall block", "ball", "panel", "point", "key", "key 2", ODD, ""][..]);
    let triple =
        |range: std::ops::Range<f64>| prop::array::uniform3(range).prop_map(|[x, y, z]| format!("{x},{y}, {z}"));
    let kind = select(&["point", "spot", "sun", "area"][..]);
    let verb = select(&["hide", "show", "solo", "duplicate", "delete", "revert", "select", "here"][..]);
    let of_light = select(&["intensity", "lumens", "range", "inner_angle", "outer_angle", "width", "height"][..]);
    let material = || select(&["red", "white", "steel", "panel"][..]);
    let factor = select(&["alpha", "metallic", "roughness", "transmission", "clearcoat", "base_color", "emissive"][..]);
    prop_oneof![
        (kind, select(&["key", ODD, ""][..])).prop_map(|(kind, name)| format!("add {kind} {name}")),
        (verb, node()).prop_map(|(verb, node)| format!("{verb} {node}")),
        (select(&["move", "turn", "scale", "aim"][..]), node(), triple(-3.0..3.0))
            .prop_map(|(verb, node, value)| format!("{verb} {node} {value}")),
        (node(), of_light, 0.0..90.0).prop_map(|(node, name, value)| format!("light {node} {name} {value}")),
        (node(), triple(0.0..1.0)).prop_map(|(node, color)| format!("light {node} color {color}")),
        (node(), 1e3..15e3).prop_map(|(node, kelvin)| format!("light {node} temperature {kelvin}")),
        (material(), factor, 0.0..1.0).prop_map(|(name, factor, value)| format!("material {name} {factor} {value}")),
        select(&["undo", "redo", "show all", "solo off", "light type area", "light type spot"][..])
            .prop_map(Into::into),
    ]
}

#[test]
fn any_edits_survive_saving_and_loading_and_undoing_them_all_restores_the_scene() {
    let folder = tempfile::tempdir().unwrap();
    let (file, asset) = (folder.path().join("any.toml"), asset::load(cornell(), &Default::default()).unwrap());
    let mut bench = workbench(start(gpu(), ""));
    open_file(&mut bench, cornell());
    // While frozen, each edit is sent to the GPU at once, and no frame is needed.
    run(&mut bench, "freeze");
    let untouched = state(bench.scene());
    let bench = std::cell::RefCell::new(bench);
    let property = |lines: Vec<String>| {
        let bench = &mut *bench.borrow_mut();
        for line in &lines {
            let before = bench.setup();
            if bench.execute(line).is_err() {
                prop_assert_eq!(bench.setup(), before, "{} failed, and changed something", line);
            }
        }
        run(bench, &format!("save {}", file.display()));
        let (loaded, edited) = (TomlFile::read(&file).unwrap().setup().unwrap(), state(bench.scene()));
        let saved = bench.setup();
        let mut undone = 0;
        while bench.execute("undo").is_ok() {
            undone += 1;
        }
        prop_assert!(bench.setup().edits.is_empty());
        prop_assert_eq!(&state(bench.scene()), &untouched);
        (0..undone).for_each(|_| drop(run(bench, "redo")));
        let redone = state(bench.scene());
        while bench.execute("undo").is_ok() {}
        prop_assert_eq!(&redone, &edited);

        prop_assert_eq!(&loaded.edits, &saved.edits);
        let options = SceneOptions { edits: loaded.edits, ..Default::default() };
        prop_assert_eq!(state(&Scene::new(gpu(), asset.clone(), &options).unwrap()), edited);
        Ok(())
    };
    let mut runner = TestRunner::new(Config { cases: 64, failure_persistence: None, ..Config::default() });
    runner.run(&prop::collection::vec(any_line(), 1..40), property).unwrap();
}

#[test]
fn a_bad_edit_names_its_fault_and_changes_nothing() {
    let mut bench = workbench(start(gpu(), ""));
    open_file(&mut bench, cornell());
    for (line, fault) in [
        ("move 1,2,3", "select a node first"),
        ("move bowl 1,2,3", "no node or light `bowl`"),
        ("move ball 1,nan,3", "expected x,y,z"),
        ("move", "usage: move [NODE] X,Y,Z"),
        ("add torch", "none of point, spot, sun and area"),
        ("add point ball", "has a `ball` already"),
        ("delete ball", "is no light"),
        ("light ball intensity 3", "is no light"),
        ("light point width 3", "has no `width`; it has position"),
        ("light point temperature 20", "from 1000 to 15000"),
        ("light point lumens -1", "not a value of intensity"),
        ("aim point 0,1.55,0.3", "no direction"),
        ("material red roughness 2", "from 0 to 1"),
        ("material rad roughness 1", "no material `rad`"),
        ("undo", "nothing to undo"),
    ] {
        let error = bench.execute(line).unwrap_err();
        assert!(error.contains(fault), "{line}: {error}");
    }
    assert!(!bench.has_unsaved_edits());

    let mut nested = Builder::default().block([-1.0; 3], [1.0; 3], lambert([0.5; 3])).0;
    nested.nodes[0].transform.scale = DVec3::splat(1e10);
    nested.nodes.insert(0, Default::default());
    nested.nodes[1].parent = Some(0);
    let mut bench = bench_on(nested, "");
    assert!(bench.execute("scale node 1e6").unwrap_err().contains("single precision"));
    assert!(!bench.has_unsaved_edits());
}

#[test]
fn lights_give_what_their_units_say() {
    let floor = Builder::default().quad([-9.0, 0.0, 9.0], [18.0, 0.0, 0.0], [0.0, 0.0, -18.0], lambert([1.0; 3]));
    let mut rig = Rig::new(floor.clone(), camera([0.0, 0.01, 0.001], [0.0; 3]), [8, 8], "gi.mode=reference");
    let mut lux_under = |lines: &[&str]| {
        rig.scene.set_edits(&edits(&floor, &[lines, &["move 0,2,0", "aim 0,0,0"]].concat())).unwrap();
        mean(&rig.run(32)) * std::f32::consts::PI
    };
    assert_near(lux_under(&["add point", "light intensity 400"]), 100.0, 0.01);
    assert_near(lux_under(&["add point", "light lumens 5026.5"]), 100.0, 0.01);
    assert_near(lux_under(&["add sun", "light intensity 100"]), 100.0, 0.01);
    // A cone of 60° with a hard edge fills π steradians.
    assert_near(
        lux_under(&["add spot", "light outer_angle 60", "light inner_angle 60", "light lumens 1256.6"]),
        100.0,
        0.01,
    );
    assert_near(lux_under(&["add area", "light width 0.1", "light height 0.2", "light intensity 20000"]), 100.0, 0.02);
    assert_near(lux_under(&["add area", "light width 0.2", "light height 0.1", "light lumens 1256.6"]), 100.0, 0.02);

    // Illuminant A, a black body at 2856 K, is at x 0.4476, y 0.4074.
    assert!(color_of(2856.0).abs_diff_eq(Vec3::new(1.845, 0.826, 0.233), 0.01), "{}", color_of(2856.0));
}

#[test]
fn hybrid_follows_edits_with_no_reset_and_ends_where_a_fresh_start_does() {
    let room = Builder::default().room([-2.0; 3], [2.0; 3], lambert([0.5; 3]));
    let room = room.block([-1.9, 0.5, -1.9], [1.9, 0.6, 1.9], lambert([0.5; 3]));
    let mut bench = bench_on(room.clone(), "gi.mode=hybrid exposure.auto=false aa.mode=off");
    let brightness = |bench: &mut Workbench, lines: &[&str]| {
        lines.iter().for_each(|line| drop(run(bench, line)));
        settle(bench);
        (0..32).for_each(|_| frame(bench));
        let picture = Offscreen::new(gpu()).read(bench.picture(Side::A).unwrap()).unwrap();
        picture.bytes.iter().step_by(4).map(|&red| f32::from(red)).sum::<f32>() / (48.0 * 32.0)
    };
    let dark = brightness(&mut bench, &[]);
    let covered = brightness(&mut bench, &["add area", "move 0,1.9,0", "light lumens 40"]);
    let lit = brightness(&mut bench, &["move mesh#2 0,-9,0"]);
    let painted = brightness(&mut bench, &["material material base_color 0.1"]);
    assert!(dark < 1.0 && lit > 1.5 * covered && painted < 0.6 * lit, "{dark} {covered} {lit} {painted}");
    assert!(bench.view(Side::A).unwrap().samples() > 4 * 32);

    let options = SceneOptions { edits: bench.setup().edits, ..Default::default() };
    let scene = Scene::new(gpu(), room.into(), &options).unwrap();
    let mut fresh = workbench(Start { scene, settings: bench.settings(Side::A), ..start(gpu(), "") });
    assert_near(painted, brightness(&mut fresh, &[]), 0.1);
}

#[test]
fn adding_a_light_leaves_the_sky_as_it_was() {
    let model = Builder::default().block([-1.0; 3], [1.0; 3], lambert([0.5; 3]));
    let lamp_lit = Builder::default().room([-1.0; 3], [1.0; 3], lambert([0.5; 3])).lamp([0.0; 3], 10.0);
    for asset in [model.clone(), model.sun([0.0, -1.0, 0.0], 3.0), lamp_lit] {
        let mut rig = Rig::new(asset.clone(), camera([0.0, 5.0, 9.0], [0.0, 9.0, 20.0]), [8, 8], "");
        rig.view.settings = settings("sky.mode=auto gi.mode=off aa.mode=off shadow.size=128");
        let sky = mean(&rig.run(1));
        assert!(sky > 0.0);
        for kind in ["point", "sun", "area"] {
            let lines = [&format!("add {kind}"), "move 0,0,-4", "light intensity 500"];
            rig.scene.set_edits(&edits(&asset, &lines)).unwrap();
            assert_near(mean(&rig.run(1)), sky, 0.002);
        }
    }
}

#[test]
fn a_solo_is_alone_among_meshes_or_among_lights() {
    let mut bench = workbench(start(gpu(), ""));
    open_file(&mut bench, cornell());
    run(&mut bench, "add area");
    let mut shown_after = |line: &str| {
        run(&mut bench, line);
        frame(&mut bench);
        let scene = bench.scene();
        let targets = [Target::Node("room".into()), Target::Node("ball".into()), Target::Node("point".into())];
        let all = targets.into_iter().chain([Target::Light("area".into())]);
        all.map(|each| if scene.is_hidden(scene.node_of(&each).unwrap()) { '-' } else { 'x' }).collect::<String>()
    };
    let lines = ["solo ball", "solo area", "solo ball", "solo off", "hide room", "show all"];
    assert_eq!(lines.map(&mut shown_after), ["-xxx", "-x-x", "xx-x", "xxxx", "-xxx", "xxxx"]);
}

#[test]
fn the_floor_lies_under_a_solo_and_a_turntable_carries_the_middle_of_the_view_round() {
    let pair = Builder::default().block([-9.0; 3], [-8.0; 3], lambert([0.5; 3]));
    let mut bench = bench_on(pair.block([-0.2; 3], [0.2; 3], lambert([0.5; 3])), "stage.floor=solid stage.turntable=4");
    run(&mut bench, "solo mesh#2");
    (0..60).for_each(|_| frame(&mut bench));
    // After a quarter turn, the camera on +Z sees the side that faced -X.
    run(&mut bench, "add point");
    let lamp = bench.scene().world_transform(bench.selected().map(|(_, node)| node)).translation;
    assert!(lamp.abs_diff_eq(DVec3::X * -0.72, 0.01), "{lamp}");
    // A lamp beneath the floor is left out.
    run(&mut bench, "move 0,-1,0");
    let lamps = ["", "solo off"].map(|line| {
        run(&mut bench, line);
        frame(&mut bench);
        bench.scene().illumination(&bench.settings(Side::A)).unwrap().lights.len()
    });
    assert_eq!(lamps, [0, 1]);
}

#[test]
fn an_edit_wins_over_the_animation_of_its_property_and_of_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("pulse.gltf");
    let keys: Vec<u8> = [0.0_f32, 1.0, 10.0, 20.0, 0.0, 0.0, 0.0, 4.0, 0.0, 0.0].map(f32::to_le_bytes).concat();
    std::fs::write(folder.path().join("keys.bin"), keys).unwrap();
    let accessor = |offset, kind| {
        let floats = 5126;
        serde_json::json!({"bufferView": 0, "byteOffset": offset, "componentType": floats, "count": 2, "type": kind})
    };
    let pointer = serde_json::json!({"pointer": "/extensions/KHR_lights_punctual/lights/0/intensity"});
    let gltf = serde_json::json!({
        "asset": {"version": "2.0"},
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point"}]}},
        "nodes": [{"name": "bulb", "extensions": {"KHR_lights_punctual": {"light": 0}}}],
        "buffers": [{"uri": "keys.bin", "byteLength": 40}],
        "bufferViews": [{"buffer": 0, "byteLength": 40}],
        "accessors": [accessor(0, "SCALAR"), accessor(8, "SCALAR"), accessor(16, "VEC3")],
        "animations": [{
            "samplers": [{"input": 0, "output": 1}, {"input": 0, "output": 2}],
            "channels": [
                {"sampler": 0, "target": {"path": "pointer", "extensions": {"KHR_animation_pointer": pointer}}},
                {"sampler": 1, "target": {"node": 0, "path": "translation"}},
            ],
        }],
    });
    std::fs::write(&file, gltf.to_string()).unwrap();
    let asset = Builder(asset::load(&file, &Default::default()).unwrap());
    let mut scene = Scene::new(gpu(), asset.clone().into(), &Default::default()).unwrap();
    let mut bulb_at = |seconds, lines: &[&str]| {
        scene.set_edits(&edits(&asset, lines)).unwrap();
        scene.set_time(seconds);
        scene.advance();
        let position = scene.values(&Target::Node("bulb".into())).unwrap().get("position");
        (scene.illumination(&settings("")).unwrap().lights[0].intensity, position.and_then(Value::triple).unwrap().x)
    };
    assert_eq!(bulb_at(0.5, &["light bulb color 1,0,0", "move bulb 7,0,0"]), (Vec3::X * 15.0, 7.0));
    assert_eq!(bulb_at(1.0, &["light bulb intensity 3"]), (Vec3::splat(3.0), 4.0));
    assert_eq!(bulb_at(1.0, &[]), (Vec3::splat(20.0), 4.0));
}
