//! Which passes draw an instance, and with which pipelines.

use wgpu::Face;

use super::{Scene, layout::Instance};
use crate::{
    asset::{Alpha, Material, Slot, Topology},
    gpu::wgsl,
    graph::RasterVariant,
    world::VERTEX_LAYOUT,
};

/// With a margin for rounding.
const NEARLY_SOLID: f32 = wgsl!("scene/material", SOLID) as f32 - 0.01;

/// Which instances a pass draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// All that may be solid somewhere.
    GBuffer,
    /// The blended, the transmissive, and what has more lobes than the GBuffer holds. They write no depth.
    Layers,
    /// Both faces of the triangles that may be solid.
    Shadow,
    /// Both faces of all triangles that never move.
    StaticShadow,
    /// Both faces of the blended and the transmissive triangles.
    TranslucentShadow,
    /// The same with their whole materials. They write no depth.
    ShadowTint,
}

/// All that selects an instance's pipelines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Style {
    topology: Topology,
    culled: Option<Face>,
    sided: bool,
    mirrored: bool,
    holes: bool,
    base_map: bool,
    more_maps: bool,
    layered: bool,
    glass: bool,
    keeps_depth: bool,
}

#[doc(hidden)]
impl Scene {
    /// The style of an instance's material and shape, unmirrored. `None` if the pass leaves them out.
    pub(super) fn style(&self, instance: &Instance, purpose: Purpose) -> Option<Style> {
        let material = &self.asset.materials[instance.material];
        let wanted = match purpose {
            Purpose::GBuffer | Purpose::Shadow => may_be_solid(material),
            Purpose::Layers => is_translucent(material) || material.is_layered(),
            Purpose::StaticShadow => true,
            Purpose::TranslucentShadow | Purpose::ShadowTint => is_translucent(material),
        };
        let topology = wanted.then(|| self.shapes[instance.shape].source(&self.asset).topology)?;
        let sided = matches!(purpose, Purpose::GBuffer | Purpose::Layers);
        let keeps_depth = matches!(purpose, Purpose::Layers | Purpose::ShadowTint);
        let (shaded, holes) = (sided || keeps_depth, material.has_holes() || material.is_glass());
        (sided || topology == Topology::Triangles).then(|| Style {
            topology,
            // The far face of a solid is for rays to find.
            culled: (sided && (!material.double_sided || material.is_solid_glass())).then_some(Face::Back),
            sided,
            mirrored: false,
            holes,
            base_map: (shaded || holes) && has_map(material, Slot::BaseColor),
            more_maps: if shaded {
                material.textures[1..].iter().any(Option::is_some)
            } else {
                material.is_glass() && transmission_varies(material)
            },
            layered: shaded && material.is_layered(),
            glass: keeps_depth && material.is_glass(),
            keeps_depth,
        })
    }

    /// Whether any instance would be drawn for this purpose, wherever it is.
    pub fn has_any(&self, purpose: Purpose) -> bool {
        self.batches().any(|(first, _)| self.style(first, purpose).is_some())
    }

    /// Whether any glass may refract or blur what is behind it.
    pub fn bends_light(&self) -> bool {
        self.asset.materials.iter().any(|each| each.is_solid_glass() || (each.is_glass() && each.roughness > 0.0))
    }

    pub fn has_occlusion_maps(&self) -> bool {
        self.asset.materials.iter().any(|material| has_map(material, Slot::Occlusion))
    }
}

fn has_map(material: &Material, slot: Slot) -> bool {
    material.textures[slot as usize].is_some()
}

fn transmission_varies(material: &Material) -> bool {
    has_map(material, Slot::Transmission) || has_map(material, Slot::MetallicRoughness)
}

fn is_translucent(material: &Material) -> bool {
    material.alpha == Alpha::Blend || material.is_glass()
}

fn may_be_solid(material: &Material) -> bool {
    let covers = material.alpha != Alpha::Blend || material.base_color.w >= NEARLY_SOLID;
    covers && (1.0 - material.transmission * (1.0 - material.metallic) >= NEARLY_SOLID || transmission_varies(material))
}

impl Style {
    /// Whether the instance turns faces inside out, in a pass that tells them apart.
    pub fn is_mirrored_by(self, instance: &Instance) -> bool {
        self.sided && instance.transform.matrix3.determinant() < 0.0
    }

    pub fn mirrored(self) -> Self {
        Self { mirrored: true, ..self }
    }

    pub fn is_textured(self) -> bool {
        self.base_map || self.more_maps
    }

    /// The shader flags that it sets.
    pub fn features(self) -> impl Iterator<Item = &'static str> {
        let flags = [
            ("holes", self.holes),
            ("base_map", self.base_map),
            ("more_maps", self.more_maps),
            ("layered", self.layered),
            ("glass", self.glass),
            ("hairline", self.topology != Topology::Triangles),
        ];
        flags.into_iter().filter_map(|(name, on)| on.then_some(name))
    }

    pub fn variant(self, material_layout: &wgpu::BindGroupLayout) -> RasterVariant {
        RasterVariant {
            features: self.features().collect(),
            vertex: Some(VERTEX_LAYOUT),
            primitive: wgpu::PrimitiveState {
                topology: match self.topology {
                    Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
                    Topology::Lines => wgpu::PrimitiveTopology::LineList,
                    Topology::Points => wgpu::PrimitiveTopology::PointList,
                },
                front_face: if self.mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
                cull_mode: self.culled,
                ..Default::default()
            },
            blend: None,
            keeps_depth: self.keeps_depth,
            draw_layout: self.is_textured().then(|| material_layout.clone()),
        }
    }
}
