//! The plug-in in a Bevy app without a window. Starting one takes long, so each test goes through several steps.

#[path = "../examples/studio/mod.rs"]
mod studio;

use bevy::{
    asset::RenderAssetUsages,
    camera::Exposure,
    diagnostic::{DiagnosticPath, DiagnosticsStore},
    light::{EnvironmentMapLight, GlobalAmbientLight, PointLightShadowMap},
    mesh::{
        VertexAttributeValues,
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    },
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use bevy_ssgi::{Mode, NotTraced, Ssgi};
use studio::{Studio, matte};

const SIZE: UVec2 = UVec2::new(128, 96);
const SAMPLES: u32 = 192;
const CELL: u32 = 4;

fn studio() -> Studio {
    let mut studio = Studio::new(SIZE, TextureFormat::Rgba16Float);
    studio.app.insert_resource(PointLightShadowMap { size: 128 });
    studio
}

fn colors(studio: &mut Studio, frames: u32) -> Vec<Vec3> {
    let extent = Extent3d { width: SIZE.x, height: SIZE.y, depth_or_array_layers: 1 };
    let image = Image::new(extent, TextureDimension::D2, studio.picture(frames), TextureFormat::Rgba16Float, default());
    let at = |index| image.get_color_at(index % SIZE.x, index / SIZE.x).unwrap().to_linear().to_vec3();
    (0..SIZE.element_product()).map(at).collect()
}

fn mean(colors: &[Vec3]) -> Vec3 {
    colors.iter().sum::<Vec3>() / colors.len() as f32
}

fn set(studio: &mut Studio, entity: Entity, parts: impl Bundle) {
    studio.app.world_mut().entity_mut(entity).insert(parts);
}

/// The picture with no GI. The camera has `hybrid` again afterwards, on a new world.
fn direct(studio: &mut Studio) -> Vec<Vec3> {
    studio.app.world_mut().entity_mut(studio.camera).remove::<Ssgi>();
    let picture = colors(studio, 2);
    set(studio, studio.camera, Ssgi::default());
    picture
}

/// The light that `reference` adds, and the picture without it. Its world is new, so no change can have been missed.
fn truth(studio: &mut Studio) -> [Vec<Vec3>; 2] {
    let direct = direct(studio);
    set(studio, studio.camera, Ssgi { mode: Mode::reference(), ..default() });
    let added = colors(studio, SAMPLES).iter().zip(&direct).map(|(all, direct)| all - direct).collect();
    set(studio, studio.camera, Ssgi::default());
    [added, direct]
}

/// The summed absolute error of the light that a picture adds, over the sum of the true light. It is taken on cells,
/// since `reference` is still a fifth off in each pixel.
fn error(picture: &[Vec3], [bounced, direct]: &[Vec<Vec3>; 2]) -> f32 {
    let mut cells = vec![Vec3::ZERO; (SIZE / CELL).element_product() as usize];
    for (index, ((all, direct), bounced)) in (0..).zip(picture.iter().zip(direct).zip(bounced)) {
        cells[(index / SIZE.x / CELL * (SIZE.x / CELL) + index % SIZE.x / CELL) as usize] += all - direct - bounced;
    }
    cells.iter().map(|cell| cell.abs().element_sum()).sum::<f32>() / bounced.iter().sum::<Vec3>().element_sum()
}

#[track_caller]
fn assert_near(case: &str, value: Vec3, expected: Vec3, share: f32) {
    println!("{case}: {value}, expected {expected}");
    assert!(value.abs_diff_eq(expected, share * expected.max_element()), "{case}: {value} is not {expected}");
}

#[test]
fn bounced_light_follows_a_lamp_and_a_mesh() {
    let mut studio = studio();
    let [lamp, block] = studio.furnish();
    let before = colors(&mut studio, 48);
    let first = truth(&mut studio);

    // The lamp goes behind the camera, and the block goes to stand in its light.
    colors(&mut studio, 16);
    for step in 1..=20 {
        let share = step as f32 / 20.0;
        let [lamp_at, block_at] = [([0.7, 2.2, -0.6], [-1.2, 1.0, 2.6]), ([-0.8, 0.9, -1.7], [-1.2, 0.9, 1.6])]
            .map(|(from, to)| Transform::from_translation(Vec3::from(from).lerp(to.into(), share)));
        set(&mut studio, lamp, lamp_at);
        set(&mut studio, block, block_at);
        studio.frame();
    }
    let after = colors(&mut studio, 48);
    let second = truth(&mut studio);

    let errors = [error(&before, &first), error(&after, &second)];
    println!("error at rest {:.1}%, after the move {:.1}%", 100.0 * errors[0], 100.0 * errors[1]);
    assert!(errors.iter().all(|&error| error < 0.12), "{errors:?}");
    // Light that had stayed as it was would fail.
    assert!(error(&before, &[second[0].clone(), first[1].clone()]) > 0.3);
    let trace = DiagnosticPath::new("render/ssgi/hybrid/trace/elapsed_gpu");
    assert!(studio.app.world().resource::<DiagnosticsStore>().get_measurement(&trace).unwrap().value > 0.0);
}

/// In a sphere of albedo `a` with a lamp at its centre, all bounces add `a / (1 - a)` times the direct light.
#[test]
fn a_textured_sphere_holds_the_light_of_a_lamp_in_bevys_units() {
    let mut studio = studio();
    // Both assets leave the main world. The texels are 0.5, 0.25 and 0 in linear light.
    let usage = RenderAssetUsages::RENDER_WORLD;
    let size = Extent3d { width: 600, height: 300, depth_or_array_layers: 1 };
    let image = Image::new_fill(size, TextureDimension::D2, &[188, 137, 0, 255], TextureFormat::Rgba8UnormSrgb, usage);
    let base_color_texture = Some(studio.app.world_mut().add_asset(image));
    let paint = StandardMaterial {
        base_color_texture,
        reflectance: 0.0,
        cull_mode: None,
        double_sided: true,
        ..matte([1.0; 3])
    };
    let mut sphere = Sphere::new(4.0).mesh().build();
    sphere.asset_usage = usage;
    studio.spawn(sphere, paint, Transform::IDENTITY);
    studio.app.world_mut().spawn(PointLight { intensity: 400_000.0, range: 100.0, ..default() });
    let direct = mean(&direct(&mut studio));

    // None of the ambient light gets in.
    studio.app.insert_resource(GlobalAmbientLight { brightness: 1000.0, ..default() });
    let bounced = mean(&colors(&mut studio, 96)) - direct;
    assert_near("sphere", bounced, direct * Vec3::new(1.0, 1.0 / 3.0, 0.0), 0.08);
}

#[test]
fn a_wall_gets_the_sky_once_and_the_light_of_emitters_as_they_spawn_bend_and_despawn() {
    let mut studio = studio();
    let (camera, exposure) = (studio.camera, Exposure::default().exposure());
    set(&mut studio, camera, Transform::IDENTITY);
    let paint = StandardMaterial { reflectance: 0.0, ..matte([0.5; 3]) };
    studio.spawn(Rectangle::from_length(600.0), paint, Transform::from_xyz(0.0, 0.0, -1.0));
    let arrives = |studio: &mut Studio, case, expected: [f32; 3]| {
        assert_near(case, mean(&colors(studio, 40)) / 0.5, expected.into(), 0.06);
    };

    studio.app.insert_resource(GlobalAmbientLight {
        color: LinearRgba::BLUE.into(),
        brightness: 1.0 / exposure,
        ..default()
    });
    arrives(&mut studio, "ambient", [0.0, 0.0, 1.0]);
    // Turned so that its red top is behind the camera, the map's green bottom is hidden from the wall.
    let (red, green, black) = (Color::from(LinearRgba::RED), Color::from(LinearRgba::GREEN), Color::BLACK);
    let mut images = studio.app.world_mut().resource_mut::<Assets<Image>>();
    let map = EnvironmentMapLight::hemispherical_gradient(&mut images, red, black, green);
    let rotation = Quat::from_rotation_x(std::f32::consts::FRAC_PI_2);
    set(&mut studio, camera, EnvironmentMapLight { intensity: 1.0 / exposure, rotation, ..map });
    // One face of a cube fills 55.4% of the cosine-weighted hemisphere.
    arrives(&mut studio, "environment", [0.554, 0.0, 1.0]);
    studio.app.world_mut().entity_mut(camera).remove::<EnvironmentMapLight>();

    // Each of these lids lies behind the camera, where only world rays find it.
    let glowing = |color| StandardMaterial { emissive: color, cull_mode: None, reflectance: 0.0, ..matte([0.0; 3]) };
    let lid =
        studio.spawn(Rectangle::from_length(600.0), glowing(LinearRgba::GREEN), Transform::from_xyz(0.0, 0.0, 2.0));
    arrives(&mut studio, "emitter", [0.0, 1.0, 0.0]);
    let material = studio.app.world().get::<MeshMaterial3d<StandardMaterial>>(lid).unwrap().id();
    studio.app.world_mut().resource_mut::<Assets<StandardMaterial>>().get_mut(material).unwrap().emissive *= 2.0;
    arrives(&mut studio, "brighter emitter", [0.0, 2.0, 0.0]);

    let skin = Mesh::from(Rectangle::from_length(600.0))
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, VertexAttributeValues::Uint16x4(vec![[0; 4]; 4]))
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![[1.0, 0.0, 0.0, 0.0]; 4]);
    let skinned = studio.spawn(skin, glowing(LinearRgba::RED), Transform::IDENTITY);
    let joint = studio.app.world_mut().spawn(Transform::from_xyz(0.0, 0.0, 3.0)).id();
    let inverse_bindposes = studio.app.world_mut().add_asset(SkinnedMeshInverseBindposes::from(vec![Mat4::IDENTITY]));
    set(&mut studio, skinned, SkinnedMesh { inverse_bindposes, joints: vec![joint] });
    arrives(&mut studio, "skinned, behind the emitter", [0.0, 2.0, 0.0]);
    set(&mut studio, joint, Transform::from_xyz(0.0, 0.0, 1.0));
    arrives(&mut studio, "skinned, before it", [1.0, 0.0, 0.0]);
    set(&mut studio, skinned, NotTraced);
    arrives(&mut studio, "not traced", [0.0, 2.0, 0.0]);
    studio.app.world_mut().despawn(lid);
    arrives(&mut studio, "despawned", [0.0, 0.0, 1.0]);

    // Without the GI, Bevy's own ambient light is back.
    assert!(mean(&direct(&mut studio)).z > 0.2);
}
