//! Turns the instances that some views can see into instanced draws.

use glam::{Mat4, UVec2};

use super::{
    Scene,
    bounds::frustum_planes,
    materials::GpuMaterial,
    state::{GpuInstance, Instance},
    style::{Purpose, Style},
};
use crate::{
    gpu::GpuStruct,
    graph::{Buffer, Command, Graph, Pass, RasterPass, RasterVariant},
};

/// A projection, and the rectangle of the target that it draws to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DrawView {
    pub clip_from_world: Mat4,
    pub origin: UVec2,
    pub size: UVec2,
}

/// The draws of one raster pass.
pub struct Draws {
    variants: Vec<RasterVariant>,
    commands: Vec<Command>,
    bindings: [(&'static str, Buffer); 4],
    rough_glass: bool,
}

impl Draws {
    /// Whether no view sees anything.
    pub fn is_empty(&self) -> bool {
        self.variants.is_empty()
    }

    /// Whether a surface blurs what is behind it.
    pub fn has_rough_glass(&self) -> bool {
        self.rough_glass
    }

    /// Binds what `scene/draw.wgsl` declares, and draws.
    pub fn run(self, pass: Pass<'_, '_, RasterPass>) {
        let pass = self.bindings.into_iter().fold(pass, |pass, (name, buffer)| pass.read(name, buffer));
        pass.draw(self.variants, self.commands);
    }
}

/// An instance with its index.
type Styled<'a> = (u32, &'a Instance, Style);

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
    /// Draws instances of one shape and style.
    fn draw(&mut self, scene: &'a Scene, batch: &[&Styled], view: u32) {
        let &(_, first, style) = batch[0];
        let (shape, start) = (&scene.geometry.shapes[first.shape], self.items.len() as u32);
        self.items.extend(batch.iter().map(|&&(index, ..)| [index, view]));
        for layer in style.layers() {
            self.bind(layer, &scene.materials.groups[first.material]);
            let (indices, instances) = (shape.indices.clone(), start..self.items.len() as u32);
            self.commands.push(Command::Draw { indices, base_vertex: shape.first_vertex as i32, instances });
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

impl Scene {
    /// Culls the scene against each view and batches what is left.
    pub fn draws(&self, graph: &mut Graph, purpose: Purpose, views: &[DrawView]) -> Draws {
        puffin::profile_function!();
        let styled = |(index, instance)| Some((index, instance, self.style(instance, purpose)?));
        let wanted: Vec<Styled> = (0..).zip(&self.instances).filter_map(styled).collect();
        let (vertices, indices) = (self.geometry.vertices.clone(), self.geometry.indices.clone());
        let mut recording = Recording { commands: vec![Command::Geometry { vertices, indices }], ..Default::default() };

        for (view_index, view) in (0..).zip(views) {
            recording.commands.push(Command::Viewport { origin: view.origin, size: view.size });
            let planes @ [.., near] = frustum_planes(&view.clip_from_world);
            let mut seen: Vec<_> = wanted.iter().filter(|(_, instance, _)| instance.bounds.touches(&planes)).collect();
            if purpose == Purpose::Translucent {
                let depth = |(_, instance, _): &Styled| near.dot(instance.bounds.centre().extend(1.0));
                seen.sort_by(|a, b| depth(b).total_cmp(&depth(a)));
            }
            // An instance of several layers must finish before the next begins.
            for batch in seen.chunk_by(|a, b| (a.1.shape, a.2) == (b.1.shape, b.2) && !a.2.is_layered()) {
                recording.draw(self, batch, view_index);
            }
        }

        let Recording { commands, styles, items, .. } = recording;
        let matrices: Vec<Mat4> = views.iter().map(|view| view.clip_from_world).collect();
        let bindings = [
            ("draw_items", graph.upload(None, |bytes| bytes.extend(bytemuck::cast_slice(&items)))),
            ("draw_views", graph.upload(None, |bytes| bytes.extend(bytemuck::cast_slice(&matrices)))),
            ("instances", graph.import_buffer("instances", &self.instance_buffer, Some(GpuInstance::FIELDS))),
            ("materials", graph.import_buffer("materials", &self.materials.buffer, Some(GpuMaterial::FIELDS))),
        ];
        Draws {
            rough_glass: styles.iter().any(|style| style.frosted),
            variants: styles.into_iter().map(|style| style.variant(&self.materials.layout)).collect(),
            commands,
            bindings,
        }
    }
}
