//! A host's world, and `hybrid` and `reference` on it.

use std::{
    f32::consts::PI,
    sync::{LazyLock, Mutex},
};

use glam::{Mat4, UVec2, Vec3, Vec4, camera::rh};
use wgpu::TextureFormat;
use wgpu_ssgi::{
    embed::{self, Camera, Channel, Gi, GiError, GiView, HostFrame, HybridSettings, Mode, Output},
    world::*,
};

use crate::{
    common::{assert_near, gpu, mean},
    library::{SIZE, radiance, read, upload},
};

static GI: LazyLock<Mutex<Gi>> = LazyLock::new(|| Mutex::new(Gi::new(&gpu().device, &gpu().queue).unwrap()));
const SQUARE: [[f32; 3]; 4] = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];
const HALVES: [u32; 6] = [0, 1, 2, 0, 2, 3];
const ALBEDO: f32 = 0.5;

/// The square as this many strips, so that its tree is built on another thread.
fn strips(count: u32, scale: f32) -> (Vec<[f32; 3]>, Vec<u32>) {
    let rung = |step| [-scale, scale].map(|y| [(2.0 * step as f32 / count as f32 - 1.0) * scale, y, 0.0]);
    let indices = (0..count).flat_map(|step| [0, 2, 3, 0, 3, 1].map(|corner| 2 * step + corner));
    ((0..=count).flat_map(rung).collect(), indices.collect())
}

fn matte(albedo: f32) -> Material {
    let base_color = Vec3::splat(albedo).extend(1.0);
    Material { base_color, metallic: 0.0, specular: 0.0, double_sided: true, ..Default::default() }
}

/// A vast plane that faces +Z.
fn plane_at(z: f32) -> [f32; 16] {
    (Mat4::from_translation(Vec3::Z * z) * Mat4::from_scale(Vec3::splat(300.0))).to_cols_array()
}

/// A grey wall that fills the view under a white sky. Whatever is put at a Z above 0 is behind the camera.
struct Wall {
    world: World,
    square: MeshId,
    black: MaterialId,
    view: GiView,
}

impl Wall {
    fn new(mode: Mode) -> Self {
        let mut world = World::default();
        let square = world.add_mesh(&Mesh::new(&SQUARE, &HALVES)).unwrap();
        let [grey, black] = [ALBEDO, 0.0].map(|albedo| world.add_material(&matte(albedo)).unwrap());
        world.add_instance(&Instance::new(square, grey, plane_at(-1.0))).unwrap();
        world.set_sky(Sky { radiance: Vec3::ONE, turn: 0.0 }).unwrap();
        Self { world, square, black, view: GiView::new(mode) }
    }

    /// Further bounces would take many frames to settle.
    fn hybrid() -> Self {
        let mut settings = HybridSettings { cache_rays: 4096, ..Default::default() };
        settings.chain.bounces = false;
        Self::new(Mode::Hybrid(settings))
    }

    fn update(&mut self) {
        self.world.update(&gpu().device, &gpu().queue).unwrap();
    }

    /// Updates until other threads have built what they can.
    fn settle(&mut self) {
        self.update();
        while self.world.is_building() {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        self.update();
    }

    fn render(&mut self, frames: u32, output: Output) -> Result<f32, GiError> {
        let filled = |texel, format| upload(&vec![texel; SIZE.element_product() as usize], UVec2::ZERO, format);
        let depth = filled(Vec4::splat(0.1), TextureFormat::R32Float);
        let [normal, albedo, black] = [Vec4::Z.with_w(1.0), Vec4::splat(ALBEDO), Vec4::ZERO]
            .map(|texel| filled(texel, TextureFormat::Rgba32Float));
        let projection = rh::proj::directx::perspective_infinite_reverse(0.5, 16.0 / 9.0, 0.1);
        let camera = Camera::new(Mat4::IDENTITY.to_cols_array(), projection.to_cols_array());
        let material = embed::Material::Specular { albedo: &albedo, f0: &black, f90_in_alpha: true };
        let frame = HostFrame {
            world: Some(&self.world),
            output,
            ..HostFrame::new(camera, &depth, &normal, Channel::A(&normal), material, &black)
        };
        let mut light = 0.0;
        for _ in 0..frames {
            let mut encoder = gpu().device.create_command_encoder(&Default::default());
            let result = GI.lock().unwrap().render(&mut encoder, &mut self.view, &frame)?;
            gpu().queue.submit([encoder.finish()]);
            light = mean(&radiance(read(&result)));
        }
        Ok(light)
    }

    /// The mean radiance that arrives at the wall, from a fresh start.
    fn light(&mut self) -> f32 {
        self.view.cut();
        self.render(3, Output::Indirect).unwrap() / ALBEDO
    }

    #[track_caller]
    fn assert_light(&mut self, expected: f32) {
        let light = self.light();
        assert!((light - expected).abs() < 0.03 * expected.max(1.0), "{light} is not {expected}");
    }
}

#[test]
fn rays_follow_what_is_added_changed_moved_and_removed() {
    let mut wall = Wall::hybrid();
    let (positions, indices) = strips(200, 1.0);
    let mesh = wall.world.add_mesh(&Mesh::new(&positions, &indices)).unwrap();
    let merged = wall.world.add_instance(&Instance::new(mesh, wall.black, plane_at(1.0))).unwrap();
    wall.update();
    wall.assert_light(0.0);

    // The merged tree still holds its triangles, and the next instance takes its slot and its vertices' place.
    wall.world.remove_instance(merged).unwrap();
    wall.world.remove_mesh(mesh).unwrap();
    wall.update();
    wall.assert_light(1.0);
    let glowing = |radiance| Material { emissive: Vec3::splat(radiance), ..matte(0.0) };
    let material = wall.world.add_material(&glowing(3.0)).unwrap();
    let mesh = wall.world.add_mesh(&Mesh::new(&positions, &indices)).unwrap();
    let instance = Instance::new(mesh, material, plane_at(2.0));
    let lid = wall.world.add_instance(&instance).unwrap();
    wall.settle();
    wall.assert_light(3.0);

    // In time the merged tree is built anew, with the newcomer in it.
    (0..130).for_each(|_| wall.settle());
    wall.world.set_material(material, &glowing(2.0)).unwrap();
    wall.update();
    wall.assert_light(2.0);
    wall.world.move_instance(lid, plane_at(-2.0)).unwrap();
    wall.settle();
    wall.assert_light(1.0);
    for (hidden, expected) in [(true, 1.0), (false, 2.0)] {
        wall.world.set_instance(lid, &Instance { hidden, ..instance }).unwrap();
        wall.update();
        wall.assert_light(expected);
    }

    // First its vertices move, and then it gets other triangles.
    for (count, scale, expected) in [(200, 1e-4, 1.0), (200, 1.0, 2.0), (5000, 1e-4, 1.0), (3000, 1.0, 2.0)] {
        let (positions, indices) = strips(count, scale);
        wall.world.set_mesh(mesh, &Mesh::new(&positions, &indices)).unwrap();
        wall.settle();
        wall.assert_light(expected);
    }
}

#[test]
fn a_hit_is_lit_shadowed_and_textured_with_no_help_from_the_host() {
    for mut wall in [Wall::hybrid(), Wall::new(Mode::reference())] {
        // The wall is small, so that the sun passes it and lights a plane behind the camera.
        wall.world = World::default();
        let square = wall.world.add_mesh(&Mesh::new(&SQUARE, &HALVES).with_uvs(&[[0.5; 2]; 4])).unwrap();
        let mut textured = matte(1.0);
        let image = wall.world.add_image(&Image::new(1, 1, true, &[188, 188, 188, 255]).unwrap());
        textured.textures[Slot::BaseColor as usize] = Some(TextureUse::new(image));
        let [grey, textured] = [matte(ALBEDO), textured].map(|each| wall.world.add_material(&each).unwrap());
        let small = Mat4::from_translation(Vec3::NEG_Z) * Mat4::from_scale(Vec3::new(0.5, 0.3, 1.0));
        wall.world.add_instance(&Instance::new(square, grey, small.to_cols_array())).unwrap();
        wall.world.add_instance(&Instance::new(square, textured, plane_at(9.0))).unwrap();
        let sun = wall.world.add_light(&Light::sun(Vec3::Z, Vec3::splat(PI))).unwrap();
        wall.update();
        wall.assert_light(0.5);

        let black = wall.world.add_material(&matte(0.0)).unwrap();
        let blind = wall.world.add_instance(&Instance::new(square, black, plane_at(-2.0))).unwrap();
        wall.update();
        wall.assert_light(0.0);
        wall.world.remove_instance(blind).unwrap();
        wall.world.set_light(sun, &Light::sun(Vec3::Z, Vec3::splat(4.0 * PI))).unwrap();
        wall.world.add_light(&Light::sun(Vec3::new(0.0, 3.0_f32.sqrt(), 1.0), Vec3::splat(4.0 * PI))).unwrap();
        wall.update();
        wall.assert_light(3.0);
    }
}

#[test]
fn reference_converges_until_something_changes_and_gives_each_part_of_the_light() {
    let mut wall = Wall::new(Mode::reference());
    wall.world.add_light(&Light::sun(Vec3::NEG_Z, Vec3::splat(2.0 * PI))).unwrap();
    // The upper half of the sky is three times as bright as the lower.
    let halves: Vec<_> = (0..64).map(|row| [if row < 32 { 1.5 } else { 0.5 }; 3]).collect();
    wall.world.set_sky_map(1, 64, &halves).unwrap();
    wall.update();
    for (output, expected) in [(Output::Combined, 3.0), (Output::Indirect, 1.0), (Output::Apart, 1.0)] {
        assert_near(wall.render(4, output).unwrap(), expected * ALBEDO, 0.02);
        assert_eq!(wall.view.samples(), 4);
    }
    assert_eq!(mean(&radiance(read(wall.view.specular().unwrap()))), 0.0);

    wall.world.add_instance(&Instance::new(wall.square, wall.black, plane_at(1.0))).unwrap();
    assert!(matches!(wall.render(1, Output::Apart), Err(GiError::StaleWorld)));
    wall.update();
    assert!(wall.render(1, Output::Apart).unwrap() < 0.01 && wall.view.samples() == 1);
}

#[test]
fn bad_input_is_an_error_that_names_it_and_changes_nothing() {
    fn is_shared<T: Send + Sync>(_: &T) {}
    let mut wall = Wall::hybrid();
    let (square, black) = (wall.square, wall.black);
    let gone = wall.world.add_instance(&Instance::new(square, black, plane_at(1.0))).unwrap();
    wall.world.remove_instance(gone).unwrap();
    let behind = wall.world.add_instance(&Instance::new(square, black, plane_at(-2.0))).unwrap();
    let image = wall.world.add_image(&Image::new(1, 1, false, &[0; 4]).unwrap());
    wall.world.remove_image(image).unwrap();
    wall.update();
    is_shared(&(&wall.world, &wall.view, &*GI.lock().unwrap()));

    let world = &mut wall.world;
    let foreign = World::default().add_mesh(&Mesh::new(&SQUARE, &HALVES)).unwrap();
    let mut textured = matte(0.0);
    textured.textures[0] = Some(TextureUse::new(image));
    let transposed = Mat4::from_translation(Vec3::ONE).transpose().to_cols_array();
    let errors = [
        (world.move_instance(gone, plane_at(1.0)), "instance 1 is stale"),
        (world.remove_instance(gone), "instance 1 is stale"),
        (world.add_instance(&Instance::new(foreign, black, plane_at(1.0))).map(drop), "mesh 0 is stale"),
        (world.set_material(black, &textured), "image 0 is stale"),
        (world.remove_mesh(square), "mesh 0 cannot be removed while 2 instances"),
        (world.remove_material(black), "material 1 cannot be removed while 1 instances"),
        (world.set_mesh(square, &Mesh::new(&SQUARE, &[0, 1, 4])), "index 2 is 4, and it has 4 vertices"),
        (world.set_mesh(square, &Mesh::new(&SQUARE, &[0, 1])), "2 indices"),
        (world.set_mesh(square, &Mesh::new(&[[f32::NAN; 3]; 4], &HALVES)), "position of vertex 0"),
        (world.set_mesh(square, &Mesh::new(&SQUARE, &HALVES).with_normals(&SQUARE[1..])), "3 normals for 4"),
        (world.move_instance(behind, plane_at(f32::INFINITY)), "world_from_mesh"),
        (world.move_instance(behind, transposed), "column-major"),
        (world.set_material(black, &Material { roughness: f32::NAN, ..matte(0.0) }), "roughness"),
        (world.add_light(&Light::point(Vec3::NAN, Vec3::ONE)).map(drop), "position"),
        (world.add_light(&Light::sun(Vec3::ZERO, Vec3::ONE)).map(drop), "direction"),
        (world.set_sky(Sky { radiance: Vec3::NEG_ONE, turn: 0.0 }), "radiance"),
        (world.set_sky_map(2, 2, &[[0.0; 3]]), "2x2, and has 1 texels"),
        (Image::new(2, 2, true, &[0; 12]).map(drop), "2x2, and has 12 bytes"),
    ];
    for (result, expected) in errors {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    // With any change, this would need an update first.
    wall.assert_light(1.0);
}
