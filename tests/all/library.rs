//! The stand-alone GI.

use std::sync::{Arc, LazyLock, Mutex};

use glam::{Mat4, UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};
use wgpu::{TextureFormat, TextureUsages};
use wgpu_ssgi::{
    asset::{self, Lens},
    embed::{
        AmbientLight, Camera, Channel, Gi, GiError, GiView, HostFrame, Input, Material, Mode, Motion, NormalEncoding,
        NormalSpace, Output, Quality, Rect, ScreenSettings, Stages,
    },
    frame::{COLOR_FORMAT, Extension, Frame, InjectionPoint},
    gi::screen::Ambient,
    graph::{Graph, TextureDesc},
    renderer::{Offscreen, Radiance, Sway},
};

use crate::common::{Builder, Rig, camera, difference, gpu, grey, lambert, mean};

pub const SIZE: UVec2 = UVec2::new(96, 54);
const FRAMES: usize = 8;
const BUFFERS: [&str; 7] = ["depth", "normal", "albedo", "f0", "motion", "lit", "indirect"];
const DECODER: &str = include_str!("../../shaders/host/decoder.wgsl");
const COPY: &str = "
    var source: texture_2d<f32>;
    var copy: texture_storage_2d<rgba32float, write>;
    @compute @workgroup_size(1)
    fn main(@builtin(global_invocation_id) id: vec3u) { textureStore(copy, id.xy, textureLoad(source, id.xy, 0)); }";

/// A floor, a red wall and a glossy block under a lamp, with sky behind.
fn corner() -> Builder {
    let glossy = asset::Material { metallic: 0.0, roughness: 0.3, ..Default::default() };
    Builder::default()
        .block([-2.0, -0.1, -2.0], [2.0, 0.0, 2.0], lambert([0.8; 3]))
        .block([-1.6, 0.0, -2.0], [-1.5, 2.0, 2.0], lambert([0.8, 0.1, 0.1]))
        .block([-0.8, 0.0, -0.8], [0.2, 1.0, 0.2], glossy)
        .lamp([0.5, 2.0, 1.0], 20.0)
}

pub fn rig(words: &str) -> Rig {
    Rig::new(corner(), camera([2.0, 1.6, 2.5], [-0.5, 0.5, 0.0]), SIZE.into(), words)
}

/// An extension made of a function.
struct Hook<F>(i32, F);

impl<F: Fn(InjectionPoint, &mut Graph, &mut Frame) + Send + Sync> Extension for Hook<F> {
    fn declare(&self, point: InjectionPoint, graph: &mut Graph, frame: &mut Frame) {
        (self.1)(point, graph, frame);
    }

    fn priority(&self) -> i32 {
        self.0
    }
}

pub fn hook(priority: i32, declare: impl Fn(InjectionPoint, &mut Graph, &mut Frame) + Send + Sync) -> impl Extension {
    Hook(priority, declare)
}

/// One frame of the renderer: what its GI read, and what that wrote.
#[derive(Clone)]
struct Shot {
    camera: Camera,
    depth: Vec<Vec4>,
    normal: Vec<Vec4>,
    albedo: Vec<Vec4>,
    f0: Vec<Vec4>,
    motion: Vec<Vec4>,
    lit: Vec<Vec4>,
    indirect: Radiance,
}

fn record(lens: Option<Lens>) -> Vec<Shot> {
    let mut rig = rig("gi.mode=screen view.show=indirect");
    rig.view.camera.lens = lens.unwrap_or(rig.view.camera.lens);
    let (sway, eye) = (Sway::new(&rig.scene, rig.view.camera), Arc::new(Mutex::new(None)));
    let seen = eye.clone();
    let tap = hook(-1, move |point, graph, frame| {
        let (names, textures) = match (point, frame.gbuffer) {
            (InjectionPoint::AfterDirectLight, Some(gbuffer)) => {
                // A host has no sky visibility maps.
                frame.share(Ambient::None);
                let surfaces = [gbuffer.depth, gbuffer.normal, gbuffer.albedo, gbuffer.specular];
                (&BUFFERS[..], surfaces.into_iter().chain(gbuffer.motion).chain(frame.color).collect())
            }
            (InjectionPoint::AfterGi, _) => (&BUFFERS[6..], Vec::from_iter(frame.color)),
            _ => return,
        };
        *seen.lock().unwrap() = Some(frame.view.info.eye);
        for (&name, source) in names.iter().zip(textures) {
            let copy = graph.texture(name, TextureDesc::new(SIZE, TextureFormat::Rgba32Float));
            graph.compute("test/copy").read("source", source).write("copy", copy).dispatch(SIZE);
            graph.export(name, copy);
        }
    });
    rig.offscreen().renderer.pipelines().add_shader("test/copy", COPY);
    let _tap = rig.offscreen().renderer.add_extension(tap);
    let shot = |frame| {
        rig.view.camera = sway.at(frame as i64);
        rig.run(1);
        let [depth, normal, albedo, f0, motion, lit, indirect] =
            BUFFERS.map(|name| read(rig.view.memory.export(name).unwrap()));
        let camera = eye.lock().unwrap().unwrap().into();
        Shot { camera, depth, normal, albedo, f0, motion, lit, indirect: radiance(indirect) }
    };
    (0..FRAMES).map(shot).collect()
}

static PERSPECTIVE: LazyLock<Vec<Shot>> = LazyLock::new(|| record(None));
static GI: LazyLock<Mutex<Gi>> = LazyLock::new(|| Mutex::new(Gi::new(&gpu().device, &gpu().queue).unwrap()));

pub fn read(texture: &wgpu::Texture) -> Vec<Vec4> {
    Offscreen::new(gpu()).read(texture).unwrap().to_floats().unwrap()
}

pub fn radiance(texels: Vec<Vec4>) -> Radiance {
    Radiance { size: SIZE, pixels: texels.into_iter().map(Vec4::truncate).collect() }
}

pub fn blank(size: UVec2, format: TextureFormat) -> wgpu::Texture {
    TextureDesc::new(size, format).create(
        &gpu().device,
        "input",
        TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
    )
}

/// A texture with a margin of NaN around the texels. Depth keeps its first channel.
pub fn upload(texels: &[Vec4], margin: UVec2, format: TextureFormat) -> wgpu::Texture {
    let (size, channels) = (SIZE + 2 * margin, usize::from(format.components()));
    let mut all = vec![Vec4::NAN; size.element_product() as usize];
    for (row, y) in texels.chunks(SIZE.x as usize).zip(margin.y..) {
        all[(y * size.x + margin.x) as usize..][..row.len()].copy_from_slice(row);
    }
    let floats: Vec<f32> = all.iter().flat_map(|texel| texel.to_array().into_iter().take(channels)).collect();
    let texture = blank(size, format);
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(size.x * 4 * channels as u32), ..Default::default() };
    gpu().queue.write_texture(texture.as_image_copy(), bytemuck::cast_slice(&floats), layout, texture.size());
    texture
}

/// The stand-alone GI's result for each shot. `adapt` gets the frame as the renderer packs it.
fn replay(shots: &[Shot], margin: UVec2, stages: Option<&dyn Stages>, adapt: impl Fn(&mut HostFrame)) -> Vec<Radiance> {
    let mut view = GiView::default();
    let frame = |shot: &Shot| {
        let depth = upload(&shot.depth, margin, TextureFormat::R32Float);
        let [normal, albedo, f0, motion, lit] = [&shot.normal, &shot.albedo, &shot.f0, &shot.motion, &shot.lit]
            .map(|texels| upload(texels, margin, TextureFormat::Rgba32Float));
        let material = Material::Specular { albedo: &albedo, f0: &f0, f90_in_alpha: true };
        let mut frame = HostFrame {
            rect: Some(Rect { origin: margin.into(), size: SIZE.into() }),
            motion: Some(Motion { texture: &motion, scale: [1.0; 2] }),
            ..HostFrame::new(shot.camera, &depth, &normal, Channel::A(&normal), material, &lit)
        };
        adapt(&mut frame);
        let (mut encoder, mut gi) = (gpu().device.create_command_encoder(&Default::default()), GI.lock().unwrap());
        let result = match stages {
            Some(stages) => gi.render_with(&mut encoder, &mut view, &frame, stages),
            None => gi.render(&mut encoder, &mut view, &frame),
        };
        drop(gi);
        gpu().queue.submit([encoder.finish()]);
        radiance(read(&result.unwrap()))
    };
    let results = shots.iter().map(frame).collect();
    let timings = view.take_timings();
    assert!(timings.last().unwrap().passes.iter().all(|pass| pass.gi) && view.bytes() > 0);
    results
}

fn plain(shots: &[Shot]) -> Vec<Radiance> {
    replay(shots, UVec2::ZERO, None, |_| {})
}

#[track_caller]
fn assert_matches(case: &str, results: &[Radiance], shots: &[Shot]) {
    let (result, own) = (results.last().unwrap(), &shots.last().unwrap().indirect);
    let error = difference(result, own);
    println!("{case}: {:.3}%", 100.0 * error);
    assert!(mean(own) > 0.0 && error < 0.01, "{case}: {error}");
}

fn edited(shots: &[Shot], edit: impl Fn(&mut Shot)) -> Vec<Shot> {
    let mut shots = shots.to_vec();
    shots.iter_mut().for_each(edit);
    shots
}

/// The same shots with device depth times `scale` plus `offset`. The renderer's sky is at 0.
fn with_depth(shots: &[Shot], scale: f32, offset: f32) -> Vec<Shot> {
    let remap = Mat4::from_translation(Vec3::Z * offset) * Mat4::from_scale(Vec3::new(1.0, 1.0, scale));
    edited(shots, |shot| {
        shot.camera.clip_from_view = (remap * Mat4::from_cols_array(&shot.camera.clip_from_view)).to_cols_array();
        shot.depth.iter_mut().for_each(|depth| depth.x = (depth.x * scale + offset).clamp(0.0, 1.0));
    })
}

#[test]
fn every_depth_convention_gives_the_renderers_result() {
    // Moves the far plane from infinity to 1000 times the near one.
    let finite = with_depth(&PERSPECTIVE, 1.0 / 0.999, -0.001 / 0.999);
    let orthographic = record(Some(Lens::Orthographic { half_height: 1.8, near: 0.0, far: 20.0 }));
    for (name, reversed) in [("infinite", &*PERSPECTIVE), ("finite", &finite), ("orthographic", &orthographic)] {
        assert_matches(&format!("{name}, reversed"), &plain(reversed), reversed);
        assert_matches(&format!("{name}, standard"), &plain(&with_depth(reversed, -1.0, 1.0)), reversed);
    }
}

#[test]
fn a_rectangle_in_a_larger_texture_gives_the_renderers_result() {
    assert_matches("rectangle", &replay(&PERSPECTIVE, UVec2::new(13, 7), None, |_| {}), &PERSPECTIVE);
}

#[test]
fn another_packing_gives_the_renderers_result() {
    let repacked = edited(&PERSPECTIVE, |shot| {
        let view_from_world = Mat4::from_cols_array(&shot.camera.view_from_world);
        for (normal, motion) in shot.normal.iter_mut().zip(&mut shot.motion) {
            let turned = view_from_world.transform_vector3(normal.xyz());
            let flat = turned.truncate() / turned.abs().element_sum();
            let folded = if turned.z < 0.0 { (1.0 - Vec2::new(flat.y, flat.x).abs()) * flat.signum() } else { flat };
            *normal = (folded * 0.5 + 0.5).extend(normal.w).extend(f32::NAN);
            *motion *= -2.0;
        }
    });
    let results = replay(&repacked, UVec2::ZERO, None, |frame| {
        (frame.normal_encoding, frame.normal_space) = (NormalEncoding::OctahedralUnsigned, NormalSpace::View);
        frame.roughness = Channel::B(frame.normal);
        frame.motion.as_mut().unwrap().scale = [-0.5; 2];
    });
    assert_matches("repacked", &results, &PERSPECTIVE);
}

#[test]
fn a_decoder_reads_an_integer_gbuffer_and_diffuse_and_specular_light_add_up() {
    let (mut gi, mut view) = (Gi::with_decoder(&gpu().device, &gpu().queue, DECODER).unwrap(), GiView::default());
    view.timing = false;
    let mut parts = Vec::new();
    for shot in PERSPECTIVE.iter() {
        let bytes = |texel: Vec4| u32::from_le_bytes(texel.to_array().map(|part| (part * 255.0).round() as u8));
        let pack = |((normal, albedo), f0): ((&Vec4, &Vec4), &Vec4)| {
            let flat = normal.xy() / normal.xyz().abs().element_sum();
            let folded = if normal.z < 0.0 { (1.0 - Vec2::new(flat.y, flat.x).abs()) * flat.signum() } else { flat };
            let direction = bytemuck::cast((folded * 32767.0).round().to_array().map(|part| part as i16));
            bytemuck::cast([bytes(albedo.with_w(normal.w)), bytes(*f0), direction, 0_u32])
        };
        let packed: Vec<Vec4> = shot.normal.iter().zip(&shot.albedo).zip(&shot.f0).map(pack).collect();
        let gbuffer = upload(&packed, UVec2::ZERO, TextureFormat::Rgba32Uint);
        let depth = upload(&shot.depth, UVec2::ZERO, TextureFormat::R32Float);
        let (lit, textures) =
            (upload(&shot.lit, UVec2::ZERO, TextureFormat::Rgba32Float), [("host_gbuffer", &gbuffer)]);
        let frame = HostFrame { output: Output::Apart, ..HostFrame::decoded(shot.camera, &depth, &textures, &lit) };
        let mut encoder = gpu().device.create_command_encoder(&Default::default());
        let diffuse = gi.render(&mut encoder, &mut view, &frame).unwrap();
        gpu().queue.submit([encoder.finish()]);
        parts = vec![read(&diffuse), read(view.specular().unwrap())];
    }
    assert_matches("decoded", &[radiance(parts[0].iter().zip(&parts[1]).map(|(a, b)| a + b).collect())], &PERSPECTIVE);
    // Only the block has a specular lobe.
    let f0 = &PERSPECTIVE[FRAMES - 1].f0;
    assert!(
        parts[1].iter().zip(f0).all(|(light, f0)| f0.x > 0.0 || light.x == 0.0)
            && mean(&radiance(parts[1].clone())) > 0.0
    );
    assert!(view.take_timings().is_empty());
}

#[test]
fn base_colour_and_metalness_give_what_albedo_and_f0_do() {
    let metalness = 0.25;
    let metallic = edited(&PERSPECTIVE[..2], |shot| shot.f0.fill(Vec4::Z * metalness));
    let specular = edited(&PERSPECTIVE[..2], |shot| {
        shot.f0 = shot.albedo.iter().map(|color| Vec3::splat(0.04).lerp(color.xyz(), metalness).extend(1.0)).collect();
        shot.albedo.iter_mut().for_each(|color| *color *= 0.96 * (1.0 - metalness));
    });
    let results = replay(&metallic, UVec2::ZERO, None, |frame| {
        let Material::Specular { albedo, f0, .. } = frame.material else { unreachable!() };
        frame.material = Material::Metallic { base_color: albedo, metallic: Channel::B(f0) };
    });
    assert!(difference(&results[1], &plain(&specular)[1]) < 0.01);
}

#[test]
fn the_default_stages_are_the_built_in_chain() {
    struct BuiltIn;
    impl Stages for BuiltIn {}
    assert_matches("stages", &replay(&PERSPECTIVE, UVec2::ZERO, Some(&BuiltIn), |_| {}), &PERSPECTIVE);
}

#[test]
fn the_hosts_ambient_light_fills_misses_and_combined_output_adds_the_lit_colour() {
    let shots = &PERSPECTIVE[..1];
    let estimated = mean(&plain(shots)[0]);
    let ambient = replay(shots, UVec2::ZERO, None, |frame| frame.ambient = AmbientLight::Texture(frame.lit));
    assert!(mean(&ambient[0]) > 1.5 * estimated);
    let combined = replay(shots, UVec2::ZERO, None, |frame| frame.output = Output::Combined);
    assert!((mean(&combined[0]) / (mean(&radiance(shots[0].lit.clone())) + estimated) - 1.0).abs() < 0.01);
}

#[test]
fn an_open_floor_reflects_the_hosts_sky_in_screen_and_nothing_in_classic() {
    let shot = &PERSPECTIVE[0];
    let [depth, normal, grey_albedo] = [
        upload(&vec![Vec4::splat(0.01); shot.depth.len()], UVec2::ZERO, TextureFormat::R32Float),
        upload(&vec![Vec4::new(0.0, 0.0, 1.0, 1.0); shot.depth.len()], UVec2::ZERO, TextureFormat::Rgba32Float),
        upload(&vec![Vec4::splat(0.5); shot.depth.len()], UVec2::ZERO, TextureFormat::Rgba32Float),
    ];
    let (black, map) = (blank(SIZE, COLOR_FORMAT), blank(UVec2::ONE, TextureFormat::Rgba8Unorm));
    gpu().queue.write_texture(map.as_image_copy(), &[255; 4], Default::default(), map.size());
    let camera = Camera::new(Mat4::IDENTITY.to_cols_array(), shot.camera.clip_from_view);
    let material = Material::Specular { albedo: &grey_albedo, f0: &black, f90_in_alpha: false };
    let frame = HostFrame {
        ambient: AmbientLight::Sky { map: &map, tint: [4.0; 3] },
        ..HostFrame::new(camera, &depth, &normal, Channel::A(&normal), material, &black)
    };
    for (mode, expected) in [(Mode::screen(Quality::Medium), 2.0), (Mode::Classic(Default::default()), 0.0)] {
        let (mut view, mut encoder) = (GiView::new(mode), gpu().device.create_command_encoder(&Default::default()));
        let result = GI.lock().unwrap().render(&mut encoder, &mut view, &frame).unwrap();
        gpu().queue.submit([encoder.finish()]);
        let light = mean(&radiance(read(&result)));
        assert!((light - expected).abs() < 0.1, "{mode:?}: {light}");
    }
}

#[test]
fn damage_from_bad_texels_is_finite_local_and_brief() {
    const DAMAGED: usize = 2;
    let clean = plain(&PERSPECTIVE);
    let patch = || (38..42).flat_map(|y| (40..44).map(move |x| y * SIZE.x as usize + x));
    for bad in [Vec4::NAN, Vec4::INFINITY, Vec4::NEG_INFINITY, Vec4::ZERO] {
        let mut shots = PERSPECTIVE.clone();
        let Shot { depth, normal, albedo, f0, motion, lit, .. } = &mut shots[DAMAGED];
        // Each input has a patch of its own, since bad depth would hide the rest.
        for (place, texels) in [depth, normal, albedo, f0, motion, lit].into_iter().enumerate() {
            patch().for_each(|index| texels[index + 4 * place] = bad);
        }
        let results = plain(&shots);
        assert!(results.iter().flat_map(|result| &result.pixels).all(|pixel| pixel.is_finite()), "{bad}");
        let harmed = |frame: usize| {
            let pairs = results[frame].pixels.iter().zip(&clean[frame].pixels);
            let tolerance = 0.5 * mean(&clean[frame]);
            pairs.filter(|&(&a, &b)| grey((a - b).abs()) > tolerance + 0.25 * grey(b)).count()
        };
        let left = difference(&results[FRAMES - 1], &clean[FRAMES - 1]);
        println!("{bad}: {} pixels harmed, then {}, {left} left", harmed(DAMAGED), harmed(FRAMES - 1));
        assert!((1..=2 * 6 * patch().count()).contains(&harmed(DAMAGED)), "{bad}");
        assert!(harmed(FRAMES - 1) == 0 && left < 0.01, "{bad}");
    }
}

#[test]
fn a_wrong_input_is_an_error_that_names_it() {
    let (depth, color) = (blank(SIZE, TextureFormat::Depth32Float), blank(SIZE, COLOR_FORMAT));
    let material = Material::Specular { albedo: &color, f0: &color, f90_in_alpha: true };
    let good = HostFrame::new(PERSPECTIVE[0].camera, &depth, &color, Channel::A(&color), material, &color);
    let run = |frame: HostFrame, view: &mut GiView| {
        GI.lock().unwrap().render(&mut gpu().device.create_command_encoder(&Default::default()), view, &frame)
    };
    let error = |frame| run(frame, &mut GiView::default()).unwrap_err();

    let [integer, unsigned, red] =
        [TextureFormat::Rgba8Uint, TextureFormat::Rgba8Unorm, TextureFormat::R8Unorm].map(|format| blank(SIZE, format));
    assert!(matches!(error(HostFrame { lit: &integer, ..good }), GiError::Format { input: Input::Lit, .. }));
    assert!(matches!(error(HostFrame { depth: &color, ..good }), GiError::Format { input: Input::Depth, .. }));
    assert!(matches!(error(HostFrame { normal: &unsigned, ..good }), GiError::Format { input: Input::Normal, .. }));
    assert!(matches!(
        error(HostFrame { roughness: Channel::G(&red), ..good }),
        GiError::Format { input: Input::Roughness, .. }
    ));
    let small = blank(SIZE - 1, COLOR_FORMAT);
    let motion = Some(Motion { texture: &small, scale: [1.0; 2] });
    assert!(matches!(error(HostFrame { motion, ..good }), GiError::Size { input: Input::Motion, .. }));
    let rect = |origin, size| HostFrame { rect: Some(Rect { origin, size }), ..good };
    assert!(matches!(error(rect([u32::MAX; 2], [2; 2])), GiError::Size { input: Input::Depth, .. }));
    assert!(matches!(error(rect([0; 2], [0, 2])), GiError::EmptyRect));
    let unbindable = TextureDesc::new(SIZE, COLOR_FORMAT).create(&gpu().device, "input", TextureUsages::COPY_DST);
    assert!(matches!(error(HostFrame { normal: &unbindable, ..good }), GiError::Usage { input: Input::Normal }));
    let layered = TextureDesc { layers: 2, ..TextureDesc::new(SIZE, COLOR_FORMAT) }.create(
        &gpu().device,
        "input",
        TextureUsages::TEXTURE_BINDING,
    );
    assert!(matches!(error(HostFrame { lit: &layered, ..good }), GiError::Shape { input: Input::Lit }));
    let camera = Camera { clip_from_view: [f32::NAN; 16], ..good.camera };
    assert!(matches!(error(HostFrame { camera, ..good }), GiError::Camera { field: "clip_from_view", .. }));
    assert!(matches!(run(good, &mut GiView::new(Mode::hybrid(Quality::Low))), Err(GiError::NoWorld)));
    let stepless = run(good, &mut GiView::new(Mode::Screen(ScreenSettings { max_steps: 0, ..Default::default() })));
    assert_eq!(stepless.unwrap_err().to_string(), "the setting max_steps must be a whole number from 1 to 256");

    let decoded = |textures| HostFrame::decoded(good.camera, &depth, textures, &color);
    let (floats, too_small) = ([("host_gbuffer", &color)], [("host_gbuffer", &small)]);
    assert!(matches!(error(decoded(&floats)), GiError::NoDecoder));
    assert!(matches!(error(decoded(&too_small)), GiError::Size { input: Input::Decoded("host_gbuffer"), .. }));
    let with = |wgsl: &str| Gi::with_decoder(&gpu().device, &gpu().queue, wgsl);
    assert!(with(&DECODER.replace("words.z", "wrds.z")).unwrap_err().to_string().contains("host/decoder.wgsl"));
    let mut encoder = gpu().device.create_command_encoder(&Default::default());
    let mistyped = with(DECODER).unwrap().render(&mut encoder, &mut GiView::default(), &decoded(&floats));
    assert!(mistyped.unwrap_err().to_string().contains("`host_gbuffer` is Rgba16Float"));
}

#[test]
fn two_views_in_one_encoder_keep_their_own_history() {
    let mut views = [GiView::default(), GiView::default()];
    let (mut encoder, mut results) = (gpu().device.create_command_encoder(&Default::default()), Vec::new());
    for shot in &PERSPECTIVE[..3] {
        let depth = upload(&shot.depth, UVec2::ZERO, TextureFormat::R32Float);
        let [normal, albedo, f0, lit] = [&shot.normal, &shot.albedo, &shot.f0, &shot.lit]
            .map(|texels| upload(texels, UVec2::ZERO, TextureFormat::Rgba32Float));
        let (material, dark) =
            (Material::Specular { albedo: &albedo, f0: &f0, f90_in_alpha: true }, blank(SIZE, COLOR_FORMAT));
        let render = |(view, lit)| {
            let frame = HostFrame::new(shot.camera, &depth, &normal, Channel::A(&normal), material, lit);
            GI.lock().unwrap().render(&mut encoder, view, &frame).unwrap()
        };
        results = views.iter_mut().zip([&lit, &dark]).map(render).collect();
    }
    gpu().queue.submit([encoder.finish()]);
    // Neither has motion vectors, and only the camera moves.
    assert_matches("no motion vectors", &[radiance(read(&results[0]))], &PERSPECTIVE[..3]);
    assert_eq!(mean(&radiance(read(&results[1]))), 0.0);
}
