//! Turns the instances that some views can see into instanced draws.

use std::ops::Range;

use glam::{Mat4, UVec2};

use super::{
    Bounds, Scene,
    layout::Instance,
    style::{Purpose, Style},
};
use crate::{
    gpu::GpuStruct,
    graph::{Buffer, Command, Graph, Pass, RasterPass, RasterVariant},
    world::{GpuInstance, GpuMaterial, frustum_planes},
};

/// A projection, and the rectangle of the target that it draws to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DrawView {
    pub clip_from_world: Mat4,
    pub origin: UVec2,
    pub size: UVec2,
}

/// The draws of one raster pass.
#[derive(Clone)]
pub struct Draws {
    variants: Vec<RasterVariant>,
    commands: Vec<Command>,
    bindings: [(&'static str, Buffer); 4],
}

impl Draws {
    /// Whether no view sees anything.
    pub fn is_empty(&self) -> bool {
        self.variants.is_empty()
    }

    /// Whether any draw sets this shader flag.
    pub fn has_feature(&self, name: &str) -> bool {
        self.variants.iter().any(|variant| variant.features.contains(&name))
    }

    /// Binds what `scene/draw.wgsl` declares, and draws.
    pub fn run(self, pass: Pass<'_, '_, RasterPass>) {
        let pass = self.bindings.into_iter().fold(pass, |pass, (name, buffer)| pass.read(name, buffer));
        pass.draw(self.variants, self.commands);
    }
}

/// Instances that share a material and a shape: the first, the indices of all, and their style unless mirrored.
type Batch<'a> = (&'a Instance, Range<usize>, Style);

/// A pass's commands so far, and the state that they leave bound.
#[derive(Default)]
struct Recording<'a> {
    commands: Vec<Command>,
    styles: Vec<Style>,
    /// See `scene/draw.wgsl`.
    items: Vec<[u32; 2]>,
    bound_style: Option<Style>,
    bound_group: Option<&'a wgpu::BindGroup>,
}

impl<'a> Recording<'a> {
    /// Draws each batch's visible instances at once, or in two draws if some are mirrored.
    fn draw_batches(&mut self, scene: &'a Scene, batches: &[Batch], is_seen: impl Fn(&Instance) -> bool, view: u32) {
        let (mut plain, mut mirrored) = (Vec::new(), Vec::new());
        for (first, range, style) in batches {
            for (index, instance) in range.clone().zip(&scene.instances[range.clone()]).filter(|each| is_seen(each.1)) {
                if style.is_mirrored_by(instance) { &mut mirrored } else { &mut plain }.push(index);
            }
            self.draw(scene, first, *style, plain.drain(..), view);
            self.draw(scene, first, style.mirrored(), mirrored.drain(..), view);
        }
    }

    /// Draws instances that have the shape and the material of `like`.
    fn draw(
        &mut self,
        scene: &'a Scene,
        like: &Instance,
        style: Style,
        indices: impl Iterator<Item = usize>,
        view: u32,
    ) {
        let (shape, start) = (&scene.shapes[like.shape], self.items.len() as u32);
        self.items.extend(indices.map(|index| [index as u32, view]));
        let (instances, base_vertex) = (start..self.items.len() as u32, scene.filling.first_vertex(like.shape) as i32);
        if !instances.is_empty() {
            self.bind(style, &scene.materials.groups[like.material]);
            self.commands.push(Command::Draw { indices: shape.indices.clone(), base_vertex, instances });
        }
    }

    fn bind(&mut self, style: Style, group: &'a wgpu::BindGroup) {
        if self.bound_style.replace(style) != Some(style) {
            if !self.styles.contains(&style) {
                self.styles.push(style);
            }
            self.commands.extend(self.styles.iter().position(|&known| known == style).map(Command::Variant));
            self.bound_group = None;
        }
        if style.is_textured() && self.bound_group.replace(group) != Some(group) {
            self.commands.push(Command::Group(group.clone()));
        }
    }
}

#[doc(hidden)]
impl Scene {
    /// The bounds of each instance that a projection may show.
    pub fn bounds_in_view(&self, clip_from_world: &Mat4) -> impl Iterator<Item = Bounds> {
        let planes = frustum_planes(clip_from_world);
        self.instances.iter().map(|instance| instance.bounds).filter(move |bounds| bounds.touches(&planes))
    }

    /// The longest side that a texture of the scene's device can have.
    pub fn largest_texture_side(&self) -> u32 {
        self.link.limits.max_texture_dimension_2d
    }

    /// Culls the scene against each view and batches what is left.
    pub fn draws(&self, graph: &mut Graph, purpose: Purpose, views: &[DrawView]) -> Draws {
        puffin::profile_function!();
        let styled = |(first, range)| Some((first, range, self.style(first, purpose)?));
        let batches: Vec<Batch> = self.batches().filter_map(styled).collect();
        let resident = self.filling.world.resident().expect("a scene begins by uploading its world");
        let (vertices, indices) = (resident.vertices.clone(), self.indices.clone());
        let mut recording = Recording { commands: vec![Command::Geometry { vertices, indices }], ..Default::default() };

        for (view_index, view) in (0..).zip(views) {
            recording.commands.push(Command::Viewport { origin: view.origin, size: view.size });
            let planes = frustum_planes(&view.clip_from_world);
            let is_cast = |instance: &Instance| purpose != Purpose::StaticShadow || !instance.movable;
            let is_seen = |instance: &Instance| is_cast(instance) && instance.bounds.touches(&planes);
            recording.draw_batches(self, &batches, is_seen, view_index);
        }

        let Recording { commands, styles, items, .. } = recording;
        let matrices: Vec<Mat4> = views.iter().map(|view| view.clip_from_world).collect();
        let bindings = [
            ("draw_items", graph.list(&items)),
            ("draw_views", graph.list(&matrices)),
            ("instances", graph.import_buffer("instances", &resident.instances, Some(GpuInstance::FIELDS))),
            ("materials", graph.import_buffer("materials", &self.materials.buffer, Some(GpuMaterial::FIELDS))),
        ];
        Draws {
            variants: styles.into_iter().map(|style| style.variant(&self.materials.layout)).collect(),
            commands,
            bindings,
        }
    }
}
