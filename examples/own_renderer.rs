//! A small renderer of its own gains `hybrid` GI.
//! It has no window: it saves the room without and with GI, side by side, as a
//! PPM image, and prints the time of each GI pass.
//!
//!     cargo run --release --example own_renderer -- room.ppm

mod host;

use std::error::Error;

use host::{BLOCKS, CUBE_CORNERS, CUBE_FACES, Host, LAMP, LAMP_CANDELA};
use wgpu_ssgi::{
    embed::{self, Camera, Channel, Gi, GiView, HostFrame, Material, Mode, NormalEncoding, Output, Quality},
    glam::{Vec3, Vec4},
    world::{self, Instance, Light, Mesh, World},
};

const SIZE: [u32; 2] = [480, 360];
const FRAMES: u32 = 32;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: own_renderer FILE.ppm")?;
    let host = Host::new(SIZE, embed::requirements().timing_features)?;

    let mut world = World::default();
    let cube = world.add_mesh(&Mesh::new(&CUBE_CORNERS, CUBE_FACES.as_flattened()))?;
    for block in &BLOCKS {
        let (base_color, metallic, roughness) = (Vec3::from(block.color).extend(1.0), block.metallic, block.roughness);
        let material =
            world.add_material(&world::Material { base_color, metallic, roughness, ..Default::default() })?;
        world.add_instance(&Instance::new(cube, material, block.matrix()))?;
    }
    world.add_light(&Light::point(LAMP, Vec3::splat(LAMP_CANDELA)))?;

    let mut gi = Gi::new(&host.device, &host.queue)?;
    let mut view = GiView::new(Mode::hybrid(Quality::Medium));
    let mut with_gi = host.lit.clone();
    for _ in 0..FRAMES {
        world.update(&host.device, &host.queue)?;
        let camera = Camera::new(host.view_from_world.to_cols_array(), host.clip_from_view.to_cols_array());
        let material = Material::Metallic { base_color: &host.base_color, metallic: Channel::G(&host.material) };
        let frame = HostFrame {
            normal_encoding: NormalEncoding::Unsigned,
            world: Some(&world),
            output: Output::Combined,
            ..HostFrame::new(camera, &host.depth, &host.normal, Channel::R(&host.material), material, &host.lit)
        };
        let mut encoder = host.device.create_command_encoder(&Default::default());
        with_gi = gi.render(&mut encoder, &mut view, &frame)?;
        host.queue.submit([encoder.finish()]);
    }

    std::fs::write(path, side_by_side(&host.read(&host.lit)?, &host.read(&with_gi)?))?;
    for pass in view.take_timings().pop().unwrap_or_default().passes {
        println!("{:24}{:8.3} ms", pass.name, pass.ms());
    }
    Ok(())
}

/// A binary PPM under Reinhard's tone curve.
fn side_by_side(left: &[Vec4], right: &[Vec4]) -> Vec<u8> {
    let encode = |light: f32| ((light / (1.0 + light)).powf(1.0 / 2.2) * 255.0).round() as u8;
    let rows = left.chunks(SIZE[0] as usize).zip(right.chunks(SIZE[0] as usize));
    let texels = rows.flat_map(|(left, right)| left.iter().chain(right));
    let header = format!("P6\n{} {}\n255\n", 2 * SIZE[0], SIZE[1]);
    header.bytes().chain(texels.flat_map(|texel| texel.truncate().to_array().map(encode))).collect()
}
