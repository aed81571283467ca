//! Single stages of the GI chains.

use glam::{DAffine3, DVec3, UVec2, Vec2, Vec3, Vec4};
use wgpu_ssgi::{
    asset::Transform,
    frame::{Eye, FrameView, ViewInfo},
    gpu::Readback,
    graph::{Executor, Graph, TextureDesc, ViewMemory},
};

use crate::common::{Builder, Rig, camera, difference, gpu, lambert, mean};

/// The value of a WGSL `vec4f` expression, under a 100x100 view of 90 degrees whose near plane is at 0.5.
fn evaluate(imports: &str, statements: &str) -> Vec4 {
    let mut executor = Executor::new(&gpu().device, &gpu().queue);
    let source = format!(
        "import package::{imports}; var result: texture_storage_2d<rgba32float, write>;
        fn value() -> vec4f {{ {statements} }}
        @compute @workgroup_size(1) fn main() {{ textureStore(result, vec2(0), value()); }}"
    );
    executor.pipelines.add_shader("evaluate", source);
    let mut memory = ViewMemory::default();
    let mut graph = Graph::new(&mut memory);
    let clip_from_view = glam::camera::rh::proj::directx::perspective_infinite_reverse(90_f32.to_radians(), 1.0, 0.5);
    let eye = Eye { world_from_view: DAffine3::IDENTITY, clip_from_view, jitter: Vec2::ZERO, pre_exposure: 1.0 };
    let view = FrameView::new(
        &mut graph,
        ViewInfo { eye, previous: eye, origin: UVec2::ZERO, size: UVec2::splat(100), frame: 0, turn: 0 },
    );
    let result = graph.texture("result", TextureDesc::new(UVec2::ONE, wgpu::TextureFormat::Rgba32Float));
    view.bind(graph.compute("evaluate")).write("result", result).dispatch(UVec2::ONE);
    graph.export("result", result);
    let mut encoder = gpu().device.create_command_encoder(&Default::default());
    executor.execute(graph, &mut encoder).unwrap();
    let readback = Readback::start(&gpu().device, &mut encoder, memory.export("result").unwrap());
    gpu().queue.submit([encoder.finish()]);
    let arrived = std::iter::repeat_with(|| gpu().wait(None).map(|()| readback.pixels()).unwrap()).flatten().next();
    arrived.unwrap().to_floats().unwrap()[0]
}

#[test]
fn a_ray_towards_the_camera_stops_at_the_near_plane() {
    let statements = "let ray = screen_ray(vec3f(0.2, 0.0, -2.0), vec3f(0.0, 0.0, 1.0), 20.0); return vec4f(ray.start + ray.delta, ray.reach);";
    let end = evaluate("gi::screen_ray::screen_ray", statements);
    assert!(end.abs_diff_eq(Vec4::new(70.0, 50.0, 1.0, 1.5), 0.03), "{end}");
}

#[test]
fn hit_distance_is_perspective_correct() {
    // From depth 1 to depth 9, the middle of the line on the screen is at depth 1.8.
    let statements = "let ray = screen_ray(vec3f(0.5, 0.0, -1.0), vec3f(0.0, 0.0, -1.0), 8.0);
        return vec4f(distance_along(ray, 0.0), distance_along(ray, 0.5), distance_along(ray, 1.0), 0.0);";
    let distances = evaluate("gi::screen_ray::{distance_along, screen_ray}", statements);
    assert!(distances.abs_diff_eq(Vec4::new(0.0, 0.8, 8.0, 0.0), 1e-4), "{distances}");
}

#[test]
fn history_is_clipped_to_gamma_deviations_unless_gamma_is_zero() {
    // Samples of 2 and 4 have a mean of 3 and a deviation of 1.
    let statements = "let m = with_sample(with_sample(Moments(), vec3f(2.0), 0.5), vec3f(4.0), 0.5);
        let history = vec3f(0.0, 3.5, 9.0);
        return vec4f(clip_history(history, mean_of(m), deviation_of(m), 1.5), clip_history(history, mean_of(m), deviation_of(m), 0.0).z);";
    let clipped = evaluate("gi::moments::{Moments, clip_history, deviation_of, mean_of, with_sample}", statements);
    assert!(clipped.abs_diff_eq(Vec4::new(1.5, 3.5, 4.5, 9.0), 1e-4), "{clipped}");
}

fn room() -> Builder {
    let walls = Builder::default().room([-2.0, 0.0, -2.0], [2.0, 3.0, 3.0], lambert([0.6; 3]));
    walls.block([-0.5, 1.0, -0.2], [0.5, 2.0, 0.0], lambert([0.6; 3])).lamp([0.5, 2.5, 1.0], 5.0)
}

fn rig(words: &str) -> Rig {
    Rig::new(room(), camera([0.0, 1.5, 2.8], [0.0, 1.5, 0.0]), [160, 90], &format!("aa.mode=off {words}"))
}

#[test]
fn history_follows_a_mover_and_is_rejected_where_it_uncovers_the_wall() {
    let mut rig = rig("gi.mode=screen view.show=gi.age ssgi.temporal.clamp_gamma=0");
    rig.run(8);
    rig.scene.set_transform(1, Transform { translation: DVec3::X * 0.6, ..Default::default() }).unwrap();
    let ages = rig.run(1);
    // Along the middle row: wall that was always in view, wall that the block has left, and the block's leading part.
    assert_eq!([55, 74, 104].map(|x| ages.pixels[45 * 160 + x].x), [9.0, 1.0, 9.0]);
}

#[test]
fn classic_drops_history_on_a_depth_mismatch_only() {
    let mut rig = rig("gi.mode=classic view.show=gi.diffuse");
    rig.run(2);
    rig.scene.set_light(0, Vec3::ZERO).unwrap();
    rig.scene.set_transform(1, Transform { translation: DVec3::X * 0.6, ..Default::default() }).unwrap();
    let light = rig.set("ssgi.temporal.clamp_gamma=0").run(1);
    let along_row = |columns: std::ops::Range<usize>| columns.map(|x| light.pixels[45 * 160 + x].x).sum::<f32>();
    assert!(along_row(50..62) > 0.0 && along_row(70..78) == 0.0);
}

#[test]
fn variance_clipping_follows_a_change_that_nobody_announced() {
    // The lamp stays as it is and the block swallows it, so only the picture shows that the light has gone.
    let left_over = |mode: &str, gamma: f32| {
        let mut rig = rig(&format!("gi.mode={mode} view.show=indirect ssgi.temporal.clamp_gamma={gamma}"));
        let lit = mean(&rig.run(32));
        rig.scene.set_transform(1, Transform { translation: DVec3::new(0.5, 1.0, 1.1), ..Default::default() }).unwrap();
        mean(&rig.run(8)) / lit
    };
    for mode in ["screen", "hybrid"] {
        let (clipped, unclipped) = (left_over(mode, 3.0), left_over(mode, 0.0));
        assert!(clipped < 0.2 && unclipped > 0.6, "{mode}: {clipped} {unclipped}");
    }
}

#[test]
fn naive_is_classic_with_two_variables_changed() {
    let naive = rig("gi.mode=naive").run(2);
    assert_eq!(naive, rig("gi.mode=classic ssgi.march=world ssgi.denoise=2d").run(2));
    assert!(difference(&naive, &rig("gi.mode=classic").run(2)) > 0.0);
}

#[test]
fn the_four_shared_variables_act_in_every_marching_mode() {
    for mode in ["classic", "ambient", "screen", "hybrid"] {
        let picture = |words: &str| rig(&format!("gi.mode={mode} sky.color=1,1,1 view.show=indirect {words}")).run(4);
        let usual = picture("");
        for words in [
            "ssgi.max_ray_length=0.2",
            "ssgi.max_steps=2",
            "ssgi.temporal.diffuse_alpha=1",
            "ssgi.temporal.clamp_gamma=0.01",
        ] {
            assert!(difference(&picture(words), &usual) > 1e-4, "{mode} {words}");
        }
    }
}
