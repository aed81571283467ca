//! Times what adding and removing a mesh of 10,000 triangles costs the CPU, in a world filled from a glTF scene.
//!
//!     cargo run --release --example world_bench -- sponza.gltf

mod filling;

use std::{
    collections::BTreeMap,
    error::Error,
    time::{Duration, Instant},
};

use wgpu_ssgi::{
    asset,
    glam::{Mat4, Vec3},
    gpu::Gpu,
    scene::Layout,
    world::{Instance, Material, Mesh, World, WorldError},
};

/// The quads of a sphere, around it and from pole to pole.
const QUADS: [u32; 2] = [100, 50];
const ROUNDS: usize = 20;
/// A frame's time. In a round of this many, each mesh comes and goes; every fifth stays, and is merged.
const FRAME: Duration = Duration::from_millis(8);
const FRAMES: usize = 24;

struct Bench {
    gpu: Gpu,
    world: World,
    times: BTreeMap<&'static str, Vec<f64>>,
}

impl Bench {
    /// Times a change with the update and the submission that follow it.
    fn frame<T>(
        &mut self,
        kind: &'static str,
        change: impl FnOnce(&mut World) -> Result<T, WorldError>,
    ) -> Result<T, Box<dyn Error>> {
        let start = Instant::now();
        let result = change(&mut self.world)?;
        self.world.update(&self.gpu.device, &self.gpu.queue)?;
        self.gpu.queue.submit([]);
        self.times.entry(kind).or_default().push(start.elapsed().as_secs_f64() * 1e3);
        std::thread::sleep(FRAME);
        Ok(result)
    }

    fn idle(&mut self, frames: usize) -> Result<(), Box<dyn Error>> {
        (0..frames).try_for_each(|_| self.frame("other frames", |_| Ok(())))
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: world_bench SCENE")?;
    let scene = Layout::new(asset::load(path.as_ref(), &Default::default())?, &Default::default())?;
    let (gpu, (mut world, mut own)) = (Gpu::new(&Default::default())?, filling::fill(&scene)?);
    let material = world.add_material(&Material::default())?;
    world.update(&gpu.device, &gpu.queue)?;
    gpu.wait(Some(gpu.queue.submit([])))?;

    let [columns, rows] = QUADS;
    let grid = (0..=rows).flat_map(|row| (0..=columns).map(move |column| (column, row)));
    let uvs: Vec<_> = grid.map(|(column, row)| [column as f32 / columns as f32, row as f32 / rows as f32]).collect();
    let on_sphere = |&[u, v]: &[f32; 2]| Vec3::Y.rotate_x(v * std::f32::consts::PI).rotate_y(u * std::f32::consts::TAU);
    let positions: Vec<[f32; 3]> = uvs.iter().map(on_sphere).map(Vec3::into).collect();
    let firsts = (0..rows * columns).map(|quad| quad + quad / columns);
    let indices: Vec<_> =
        firsts.flat_map(|at| [0, columns + 1, 1, 1, columns + 1, columns + 2].map(|step| at + step)).collect();
    let sphere = Mesh::new(&positions, &indices).with_normals(&positions).with_uvs(&uvs);

    let mut bench = Bench { gpu, world, times: BTreeMap::new() };
    for round in 0..ROUNDS {
        let place = Mat4::from_translation(Vec3::X * (round as f32 - ROUNDS as f32 / 2.0)).to_cols_array();
        let (mesh, instance) = bench.frame("adding it", |world| {
            let mesh = world.add_mesh(&sphere)?;
            Ok((mesh, world.add_instance(&Instance::new(mesh, material, place))?))
        })?;
        bench.idle(FRAMES / 2)?;
        if round % 5 != 0 {
            bench
                .frame("removing it", |world| world.remove_instance(instance).and_then(|()| world.remove_mesh(mesh)))?;
        } else if let Some(instance) = own.pop() {
            bench.frame("removing part of the scene", |world| world.remove_instance(instance))?;
        }
        bench.idle(FRAMES / 2)?;
    }

    println!("{}, {} triangles, CPU time of a frame", bench.gpu.name(), scene.triangle_count());
    println!("{:28}{:>8}{:>11}{:>11}", "", "frames", "median", "longest");
    for (kind, times) in &mut bench.times {
        times.sort_by(f64::total_cmp);
        println!("{kind:28}{:8}{:8.3} ms{:8.3} ms", times.len(), times[times.len() / 2], times[times.len() - 1]);
    }
    Ok(())
}
