//! Turns the instances that some views can see into instanced draws.

use glam::{Mat4, UVec2};

use super::{
    Scene,
    bounds::frustum_planes,
    geometry::VERTEX_LAYOUT,
    materials::{GpuMaterial, has_holes, is_translucent},
    state::{GpuInstance, Instance},
};
use crate::{
    asset::{Slot, Topology},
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

/// Which instances a pass draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// All but the translucent.
    GBuffer,
    /// Both faces of all triangles.
    Shadow,
    /// The same, of what never moves.
    StaticShadow,
}

/// All that selects an instance's pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Style {
    topology: Topology,
    culled: bool,
    mirrored: bool,
    holes: bool,
    base_map: bool,
    more_maps: bool,
}

/// The draws of one raster pass.
pub struct Draws {
    variants: Vec<RasterVariant>,
    commands: Vec<Command>,
    bindings: [(&'static str, Buffer); 4],
}

impl Draws {
    /// Binds what `scene/draw.wgsl` declares, and draws.
    pub fn run(self, pass: Pass<'_, '_, RasterPass>) {
        let pass = self.bindings.into_iter().fold(pass, |pass, (name, buffer)| pass.read(name, buffer));
        pass.draw(self.variants, self.commands);
    }
}

impl Scene {
    /// Culls the scene against each view and batches what is left.
    pub fn draws(&self, graph: &mut Graph, purpose: Purpose, views: &[DrawView]) -> Draws {
        puffin::profile_function!();
        let styled = |(index, instance)| Some((index, instance, self.style(instance, purpose)?));
        let wanted: Vec<(u32, &Instance, Style)> = (0..).zip(&self.instances).filter_map(styled).collect();
        let (vertices, indices) = (self.geometry.vertices.clone(), self.geometry.indices.clone());
        let mut commands = vec![Command::Geometry { vertices, indices }];
        let mut styles: Vec<Style> = Vec::new();
        let mut items: Vec<[u32; 2]> = Vec::new();
        let (mut bound_style, mut bound_group) = (None, None);

        for (view_index, view) in (0..).zip(views) {
            commands.push(Command::Viewport { origin: view.origin, size: view.size });
            let planes = frustum_planes(&view.clip_from_world);
            let seen: Vec<_> = wanted.iter().filter(|(_, instance, _)| instance.bounds.touches(&planes)).collect();
            for batch in seen.chunk_by(|a, b| (a.1.shape, a.2) == (b.1.shape, b.2)) {
                let &(_, first, style) = batch[0];
                if bound_style.replace(style) != Some(style) {
                    if !styles.contains(&style) {
                        styles.push(style);
                    }
                    commands.extend(styles.iter().position(|&known| known == style).map(Command::Variant));
                    bound_group = None;
                }
                let group = &self.materials.groups[first.material];
                if style.is_textured() && bound_group.replace(group) != Some(group) {
                    commands.push(Command::Group(group.clone()));
                }
                let (shape, start) = (&self.geometry.shapes[first.shape], items.len() as u32);
                items.extend(batch.iter().map(|&&(index, ..)| [index, view_index]));
                let (indices, instances) = (shape.indices.clone(), start..items.len() as u32);
                commands.push(Command::Draw { indices, base_vertex: shape.first_vertex as i32, instances });
            }
        }

        let matrices: Vec<Mat4> = views.iter().map(|view| view.clip_from_world).collect();
        let bindings = [
            ("draw_items", graph.upload(None, |bytes| bytes.extend(bytemuck::cast_slice(&items)))),
            ("draw_views", graph.upload(None, |bytes| bytes.extend(bytemuck::cast_slice(&matrices)))),
            ("instances", graph.import_buffer("instances", &self.instance_buffer, Some(GpuInstance::FIELDS))),
            ("materials", graph.import_buffer("materials", &self.materials.buffer, Some(GpuMaterial::FIELDS))),
        ];
        Draws {
            variants: styles.into_iter().map(|style| style.variant(&self.materials.layout)).collect(),
            commands,
            bindings,
        }
    }

    /// `None` if the pass leaves the instance out.
    fn style(&self, instance: &Instance, purpose: Purpose) -> Option<Style> {
        let material = &self.asset.materials[instance.material];
        let topology = self.geometry.shapes[instance.shape].source(&self.asset).topology;
        let (shaded, holes) = (purpose == Purpose::GBuffer, has_holes(material));
        let wanted = match purpose {
            Purpose::GBuffer => !is_translucent(material),
            Purpose::Shadow => topology == Topology::Triangles,
            Purpose::StaticShadow => topology == Topology::Triangles && !instance.movable,
        };
        let has = |slot: Slot| material.textures[slot as usize].is_some();
        wanted.then(|| Style {
            topology,
            culled: shaded && !material.double_sided,
            mirrored: shaded && instance.transform.matrix3.determinant() < 0.0,
            holes,
            base_map: (shaded || holes) && has(Slot::BaseColor),
            more_maps: if shaded {
                material.textures[1..].iter().any(Option::is_some)
            } else {
                holes && has(Slot::Transmission)
            },
        })
    }
}

impl Style {
    fn is_textured(self) -> bool {
        self.base_map || self.more_maps
    }

    fn variant(self, material_layout: &wgpu::BindGroupLayout) -> RasterVariant {
        let flags = [("holes", self.holes), ("base_map", self.base_map), ("more_maps", self.more_maps)];
        RasterVariant {
            features: flags.into_iter().filter_map(|(name, on)| on.then_some(name)).collect(),
            vertex: Some(VERTEX_LAYOUT),
            primitive: wgpu::PrimitiveState {
                topology: match self.topology {
                    Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
                    Topology::Lines => wgpu::PrimitiveTopology::LineList,
                    Topology::Points => wgpu::PrimitiveTopology::PointList,
                },
                front_face: if self.mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
                cull_mode: self.culled.then_some(wgpu::Face::Back),
                ..Default::default()
            },
            draw_layout: self.is_textured().then(|| material_layout.clone()),
            ..Default::default()
        }
    }
}
