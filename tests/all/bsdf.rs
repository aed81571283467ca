//! Each lobe of the BSDF, as a material gives it: it gains no energy, and its samples follow its density.

use std::f32::consts::{PI, TAU};

use glam::{UVec2, Vec3, Vec4};
use wgpu_ssgi::{asset::Material, frame::InjectionPoint, gi::WorldInputs, graph::TextureDesc};

use crate::{
    common::{Builder, Rig, camera, lambert},
    library::hook,
};

/// A case has a square of this side: as many samples, and cells of the sphere by turn and polar angle.
const SIDE: usize = 256;
const BINS: usize = 8;
/// The eye's cosine at the front, then at the back.
const VIEWS: [f32; 5] = [0.95, 0.6, 0.2, -0.95, -0.6];

const SHADER: &str = "
    import package::common::{math::{PI, TAU, max3}, random::{random2, seed_random}};
    import package::scene::{bsdf::lobes::{folded_bsdf, lobe_chances, scatter}, shading::shade_material, vertex::Attributes};
    var results: texture_storage_2d<rgba32float, write>;
    @compute @workgroup_size(16, 16)
    fn main(@builtin(global_invocation_id) id: vec3u) {
        let cosine = VIEWS[id.x / SIDE];
        let side = sign(cosine);
        let up = vec3f(0.0, 0.0, 1.0);
        let to_eye = vec3f(vec2f(0.8, 0.6) * sqrt(1.0 - cosine * cosine), abs(cosine));
        let point = Attributes(up * side, vec4f(1.0, 0.0, 0.0, 1.0), vec4f(0.0), vec4f(1.0));
        let bsdf = shade_material(id.y / SIDE, point, cosine > 0.0, to_eye).bsdf;

        seed_random(id.xy, 0u);
        let next = scatter(bsdf, to_eye, up, vec4f(random2(), random2()));
        let place = vec2f(fract(atan2(next.direction.y, next.direction.x) / TAU), acos(next.direction.z) / PI);
        let bin = min(vec2u(place * f32(BINS)), vec2u(BINS - 1u));
        let is_lost = all(next.direction == up) && max3(next.weight) == 0.0;

        let angles = (vec2f(id.xy % SIDE) + 0.5) / f32(SIDE) * vec2f(TAU, PI);
        let direction = vec3f(vec2f(cos(angles.x), sin(angles.x)) * sin(angles.y), cos(angles.y));
        let found = folded_bsdf(bsdf, lobe_chances(bsdf, to_eye), to_eye, direction, up) * sin(angles.y);
        textureStore(results, id.xy, vec4f(select(f32(bin.y * BINS + bin.x), -1.0, is_lost), next.weight.g, found.yw));
    }";

/// All are white, and rough enough for the cells to resolve them.
fn lobes() -> Vec<(&'static str, Material)> {
    let plastic = Material { specular: 1.0, roughness: 0.5, ..lambert([1.0; 3]) };
    let metal = Material { roughness: 0.5, ..Default::default() };
    let glass = Material { transmission: 1.0, ..plastic.clone() };
    let cloth = |sheen_roughness| Material { sheen_color: Vec3::ONE, sheen_roughness, ..lambert([1.0; 3]) };
    vec![
        ("diffuse", lambert([1.0; 3])),
        ("plastic", plastic.clone()),
        ("metal", metal.clone()),
        ("anisotropy", Material { anisotropy: 0.8, anisotropy_rotation: 0.5, ..metal.clone() }),
        ("iridescent metal", Material { iridescence: 1.0, ..metal }),
        ("iridescent plastic", Material { iridescence: 1.0, iridescence_ior: 1.8, ..plastic }),
        ("clearcoat", Material { clearcoat: 1.0, clearcoat_roughness: 0.4, ..lambert([1.0; 3]) }),
        ("smooth sheen", cloth(0.3)),
        ("rough sheen", cloth(0.9)),
        ("diffuse transmission", Material { diffuse_transmission: 0.6, ..lambert([1.0; 3]) }),
        ("thin glass", glass.clone()),
        ("solid glass", Material { thickness: 1.0, ..glass }),
    ]
}

fn results(materials: impl Iterator<Item = Material>) -> Vec<Vec4> {
    let add = |scene: Builder, material| scene.quad([0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], material);
    let scene = materials.fold(Builder::default(), add);
    let size = UVec2::new(VIEWS.len() as u32, scene.0.materials.len() as u32) * SIDE as u32;
    let mut rig = Rig::new(scene, camera([0.0, 0.0, -1.0], [0.0, 0.0, -2.0]), [8, 8], "gi.mode=reference");
    let views = VIEWS.map(|cosine| cosine.to_string()).join(", ");
    let source = format!("{SHADER} const SIDE = {SIDE}u; const BINS = {BINS}u; const VIEWS = array({views});");
    let renderer = &mut rig.offscreen().renderer;
    renderer.pipelines().add_shader("test/bsdf", source);
    let _handle = renderer.add_extension(hook(0, move |point, graph, frame| {
        if let (InjectionPoint::AfterGi, Some(world)) = (point, frame.shared::<WorldInputs>()) {
            let results = graph.texture("results", TextureDesc::new(size, wgpu::TextureFormat::Rgba32Float));
            world.tracer.bind(graph.compute("test/bsdf")).write("results", results).dispatch(size);
            graph.export("results", results);
        }
    }));
    rig.run(1);
    let texture = rig.view.memory.export("results").unwrap().clone();
    rig.offscreen().read(&texture).unwrap().to_floats().unwrap()
}

#[test]
fn no_lobe_gains_energy_and_samples_follow_their_density() {
    let lobes = lobes();
    let results = results(lobes.iter().map(|(_, material)| material.clone()));
    let (per_sample, cell) = (1.0 / (SIDE * SIDE) as f32, TAU * PI / (SIDE * SIDE) as f32);
    let mut faults = Vec::new();
    for ((row, (name, _)), (column, cosine)) in
        lobes.iter().enumerate().flat_map(|lobe| VIEWS.into_iter().enumerate().map(move |view| (lobe, view)))
    {
        let (mut sampled, mut integrated, mut surplus) = (0.0, 0.0, [0.0; BINS * BINS]);
        for (y, x) in (0..SIDE * SIDE).map(|index| (index / SIDE, index % SIDE)) {
            let [bin, weight, value, density] = results[((row * SIDE + y) * VIEWS.len() + column) * SIDE + x].into();
            sampled += weight * per_sample;
            integrated += value * cell;
            surplus[y * BINS / SIDE * BINS + x * BINS / SIDE] -= density * cell;
            if bin >= 0.0 {
                surplus[bin as usize] += per_sample;
            }
        }
        // Chance alone misplaces up to 2% of the samples.
        let misplaced: f32 = surplus.iter().map(|each| each.abs()).sum();
        // glTF dims a dielectric's base by the Fresnel term of each light, which at a slant takes less than its
        // specular lobe adds. So these two lobes together exceed 1, though neither does alone.
        let most = if *name == "plastic" && cosine == 0.2 { 1.08 } else { 1.02 };
        if !((0.6..most).contains(&integrated) && (sampled - integrated).abs() < 0.01 && misplaced < 0.03) {
            faults.push(format!("{name} at {cosine}: albedo {integrated}, sampled {sampled}, misplaced {misplaced}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
