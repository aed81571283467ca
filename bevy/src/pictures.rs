//! Small copies of Bevy's textures and environment map. The GPU makes them, so any format will do, and so will an image
//! whose data has left the main world.

use bevy::{
    image::{ImageAddressMode, ImageSampler},
    platform::collections::HashMap,
    prelude::*,
    render::{Extract, render_asset::RenderAssets, texture::GpuImage},
};
use wgpu_ssgi::{
    glam::{self, UVec2},
    gpu::Readback,
    graph::{Executor, Graph, GraphError, TextureDesc, ViewMemory},
    wgpu::{self, TextureFormat},
    world::{self, ImageId, Sampler, Sky, Wrap},
};

use crate::mirror::{Mirror, Surroundings, Tracing, or_warn, vector};

const MOST_SIDE: u32 = 256;
const SKY_SIZE: UVec2 = UVec2::new(128, 64);
/// A generated environment map changes with no event to say so. It is read again after this many frames.
const SKY_FRAMES: u32 = 30;

wgpu_ssgi::gpu_struct! {
    struct SkyParams {
        map_from_world: glam::Mat4,
    }
}

#[derive(Default)]
pub struct Pictures {
    all: HashMap<AssetId<Image>, Picture>,
    /// Copies that newer ones have replaced, until no material uses them.
    retired: Vec<ImageId>,
    is_replaced: bool,
    sky: SkyCopy,
}

#[derive(Default)]
struct Picture {
    id: Option<ImageId>,
    sampler: Option<Sampler>,
    is_current: bool,
    /// With whether it is sRGB-encoded.
    reading: Option<(Readback, bool)>,
}

#[derive(Default)]
struct SkyCopy {
    reading: Option<Readback>,
    frames_left: u32,
    map: Vec<glam::Vec3>,
    /// The map's intensity and the ambient light, as the world has them.
    given: Option<(Option<f32>, Vec3)>,
}

pub fn extract(
    images: Extract<Res<Assets<Image>>>,
    mut events: Extract<MessageReader<AssetEvent<Image>>>,
    mut tracing: ResMut<Tracing>,
) {
    let Some(Mirror { world, pictures, .. }) = &mut tracing.0 else { return };
    for event in events.read() {
        match *event {
            AssetEvent::Modified { id } => {
                pictures.all.get_mut(&id).into_iter().for_each(|each| each.is_current = false)
            }
            AssetEvent::Unused { id } => pictures.retired.extend(pictures.all.remove(&id).and_then(|each| each.id)),
            _ => {}
        }
    }
    for (&id, picture) in
        pictures.all.iter_mut().filter(|(_, picture)| picture.sampler.is_none() || !picture.is_current)
    {
        picture.sampler = images.get(id).map(sampler_of).or(picture.sampler);
    }
    pictures.retired.retain(|&id| world.remove_image(id).is_err());
}

fn sampler_of(image: &Image) -> Sampler {
    let ImageSampler::Descriptor(own) = &image.sampler else {
        return Sampler { wrap: [Wrap::Clamp; 2], nearest: false };
    };
    let wrap = [&own.address_mode_u, &own.address_mode_v].map(|mode| match mode {
        ImageAddressMode::Repeat => Wrap::Repeat,
        ImageAddressMode::MirrorRepeat => Wrap::Mirror,
        _ => Wrap::Clamp,
    });
    Sampler { wrap, nearest: false }
}

/// Makes copies and sends them on their way back.
pub struct Copier<'a> {
    pub executor: &'a mut Executor,
    pub device: &'a wgpu::Device,
    pub queue: &'a wgpu::Queue,
    pub images: &'a RenderAssets<GpuImage>,
}

impl Copier<'_> {
    fn copy(
        &mut self,
        source: &wgpu::Texture,
        desc: TextureDesc,
        sky: Option<SkyParams>,
    ) -> Result<Readback, GraphError> {
        let mut memory = ViewMemory::default();
        memory.set_timing(false);
        let mut graph = Graph::new(&mut memory);
        let (imported, copy) = (graph.import("source", source), graph.texture("copy", desc));
        let pass = match sky {
            Some(params) => graph.compute("bevy/sky").uniform("params", params),
            None => graph.compute("bevy/shrink").feature("srgb", source.format().is_srgb()),
        };
        pass.read("source", imported).write("copy", copy).dispatch(desc.size);
        graph.export("copy", copy);
        let mut encoder = self.device.create_command_encoder(&default());
        self.executor.execute(graph, &mut encoder)?;
        let readback = Readback::start(self.device, &mut encoder, memory.export("copy").expect("it is exported above"));
        self.queue.submit([encoder.finish()]);
        Ok(readback)
    }
}

impl Pictures {
    /// Asks for a copy of an image. `None` until that has arrived.
    pub fn get(&mut self, image: AssetId<Image>) -> Option<(ImageId, Sampler)> {
        let picture = self.all.entry(image).or_default();
        Some((picture.id?, picture.sampler.unwrap_or_default()))
    }

    /// Whether any image has had a new handle since the last call.
    pub fn take_replaced(&mut self) -> bool {
        std::mem::take(&mut self.is_replaced)
    }

    /// Takes in the copies that have arrived, and starts those that are missing.
    pub fn update(
        &mut self,
        world: &mut world::World,
        around: &Surroundings,
        copier: &mut Copier,
    ) -> Result<(), GraphError> {
        for (&asset, picture) in &mut self.all {
            if let Some((pixels, srgb)) =
                picture.reading.as_ref().and_then(|(each, srgb)| Some((each.pixels()?, *srgb)))
            {
                let image = or_warn(world::Image::new(pixels.size.x, pixels.size.y, srgb, &pixels.bytes), asset);
                let old = std::mem::replace(&mut picture.id, image.map(|image| world.add_image(&image)));
                (picture.reading, self.is_replaced) = (None, self.is_replaced || old.is_some());
                self.retired.extend(old);
            }
            if let Some(source) = copier.images.get(asset).filter(|_| !picture.is_current && picture.reading.is_none())
            {
                picture.is_current = true;
                let size = UVec2::new(source.texture.width(), source.texture.height()).min(UVec2::splat(MOST_SIDE));
                let readback = copier.copy(&source.texture, TextureDesc::new(size, TextureFormat::Rgba8Unorm), None)?;
                picture.reading = Some((readback, source.texture.format().is_srgb()));
            }
        }
        self.sky.update(world, around, copier)
    }
}

impl SkyCopy {
    fn update(
        &mut self,
        world: &mut world::World,
        around: &Surroundings,
        copier: &mut Copier,
    ) -> Result<(), GraphError> {
        if let Some(texels) = self.reading.as_ref().and_then(|readback| readback.pixels()?.to_floats()) {
            let map: Vec<_> = texels.iter().map(|texel| texel.truncate()).collect();
            self.given.take_if(|_| map != self.map);
            (self.map, self.reading) = (map, None);
        }
        self.frames_left = self.frames_left.saturating_sub(1);
        let environment = around.environment.as_ref();
        if let Some(light) = environment.filter(|_| self.frames_left == 0 && self.reading.is_none())
            && let Some(source) = copier.images.get(&light.specular_map)
        {
            self.frames_left = SKY_FRAMES;
            // Bevy's cube maps are left-handed.
            let matrix = Mat4::from_scale(Vec3::new(1.0, 1.0, -1.0)) * Mat4::from_quat(light.rotation.inverse());
            let params = SkyParams { map_from_world: glam::Mat4::from_cols_array(&matrix.to_cols_array()) };
            let desc = TextureDesc::new(SKY_SIZE, TextureFormat::Rgba32Float);
            self.reading = Some(copier.copy(&source.texture, desc, Some(params))?);
        }

        let intensity = environment.filter(|_| !self.map.is_empty()).map(|light| light.intensity);
        let before = self.given.replace((intensity, around.ambient));
        if before != self.given {
            let (ambient, had_map) = (vector(around.ambient), before.is_none_or(|(intensity, _)| intensity.is_some()));
            let mapped = match intensity {
                Some(intensity) => {
                    let texels: Vec<_> = self.map.iter().map(|&texel| (texel * intensity + ambient).into()).collect();
                    world.set_sky_map(SKY_SIZE.x, SKY_SIZE.y, &texels)
                }
                None if had_map => world.set_sky_map(1, 1, &[[1.0; 3]]),
                None => Ok(()),
            };
            let radiance = if intensity.is_some() { glam::Vec3::ONE } else { ambient };
            or_warn(mapped.and_then(|()| world.set_sky(Sky { radiance, turn: 0.0 })), "the sky");
        }
        Ok(())
    }
}
