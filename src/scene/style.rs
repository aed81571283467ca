//! Which passes draw an instance, and with which pipelines.

use wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState, Face};

use super::{Scene, geometry::VERTEX_LAYOUT, layout::Instance, materials::has_holes};
use crate::{
    asset::{Alpha, Material, Slot, Topology},
    graph::RasterVariant,
};

/// `SOLID` of `passes/raster.wgsl`, less a margin for rounding.
const NEARLY_SOLID: f32 = 0.98;

/// Which instances a pass draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// All that may be solid somewhere.
    GBuffer,
    /// The blended and the transmissive, from back to front.
    Translucent,
    /// Both faces of all triangles.
    Shadow,
    /// The same, of what never moves.
    StaticShadow,
}

/// How a draw joins what is behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Blend {
    Replace,
    Over,
    /// The first of a transmissive surface's two draws.
    Tint,
    /// The second.
    Add,
}

/// All that selects an instance's pipelines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Style {
    topology: Topology,
    culled: Option<Face>,
    shaded: bool,
    mirrored: bool,
    holes: bool,
    base_map: bool,
    more_maps: bool,
    blend: Blend,
    /// It is rough glass.
    pub frosted: bool,
}

impl Scene {
    /// The style of an instance's material and shape, unmirrored. `None` if the pass leaves them out.
    pub(super) fn style(&self, instance: &Instance, purpose: Purpose) -> Option<Style> {
        let material = &self.asset.materials[instance.material];
        let transmits = material.transmission > 0.0;
        let topology = || self.shapes[instance.shape].source(&self.asset).topology;
        let (wanted, shaded, blend) = match purpose {
            Purpose::GBuffer => (may_be_solid(material), true, Blend::Replace),
            Purpose::Translucent if transmits => (true, true, Blend::Add),
            Purpose::Translucent => (material.alpha == Alpha::Blend, true, Blend::Over),
            Purpose::Shadow | Purpose::StaticShadow => (topology() == Topology::Triangles, false, Blend::Replace),
        };
        let holes = has_holes(material);
        wanted.then(|| Style {
            topology: topology(),
            culled: (shaded && !material.double_sided).then_some(Face::Back),
            shaded,
            mirrored: false,
            holes,
            base_map: (shaded || holes) && has_map(material, Slot::BaseColor),
            more_maps: if shaded {
                material.textures[1..].iter().any(Option::is_some)
            } else {
                transmits && transmission_varies(material)
            },
            blend,
            frosted: blend == Blend::Add && material.roughness > 0.0,
        })
    }
}

fn has_map(material: &Material, slot: Slot) -> bool {
    material.textures[slot as usize].is_some()
}

fn transmission_varies(material: &Material) -> bool {
    has_map(material, Slot::Transmission) || has_map(material, Slot::MetallicRoughness)
}

fn may_be_solid(material: &Material) -> bool {
    let covers = material.alpha != Alpha::Blend || material.base_color.w >= NEARLY_SOLID;
    covers && (1.0 - material.transmission * (1.0 - material.metallic) >= NEARLY_SOLID || transmission_varies(material))
}

impl Style {
    /// Whether the instance turns faces inside out, in a pass that tells them apart.
    pub fn is_mirrored_by(self, instance: &Instance) -> bool {
        self.shaded && instance.transform.matrix3.determinant() < 0.0
    }

    pub fn mirrored(self) -> Self {
        Self { mirrored: true, ..self }
    }

    pub fn is_textured(self) -> bool {
        self.base_map || self.more_maps
    }

    /// Whether it takes more than one draw.
    pub fn is_layered(self) -> bool {
        self.splits_faces() || self.blend == Blend::Add
    }

    /// Its draws, in order.
    pub fn layers(self) -> impl Iterator<Item = Self> {
        let side = |face| Self { culled: Some(face), ..self };
        let sides =
            if self.splits_faces() { [Some(side(Face::Front)), Some(side(Face::Back))] } else { [Some(self), None] };
        let tint = |side: Self| (side.blend == Blend::Add).then_some(Self { blend: Blend::Tint, ..side });
        sides.into_iter().flatten().flat_map(move |side| tint(side).into_iter().chain([side]))
    }

    /// Drawing back faces before front faces sorts the two walls of a convex, translucent shape.
    fn splits_faces(self) -> bool {
        self.blend != Blend::Replace && self.culled.is_none() && self.topology == Topology::Triangles
    }

    pub fn variant(self, material_layout: &wgpu::BindGroupLayout) -> RasterVariant {
        let flags = [
            ("holes", self.holes),
            ("base_map", self.base_map),
            ("more_maps", self.more_maps),
            ("tinting", self.blend == Blend::Tint),
            ("frosted", self.frosted),
        ];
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
                cull_mode: self.culled,
                ..Default::default()
            },
            blend: self.blend.state(),
            keeps_depth: self.blend != Blend::Replace,
            draw_layout: self.is_textured().then(|| material_layout.clone()),
        }
    }
}

impl Blend {
    /// Alpha stays the share of the pixel that geometry covers.
    fn state(self) -> Option<BlendState> {
        let sum = |src_factor, dst_factor| BlendComponent { src_factor, dst_factor, operation: BlendOperation::Add };
        let (color, alpha) = match self {
            Self::Replace => return None,
            Self::Over => (BlendComponent::OVER, BlendComponent::OVER),
            Self::Tint => (sum(BlendFactor::Zero, BlendFactor::Src), sum(BlendFactor::Zero, BlendFactor::One)),
            Self::Add => (sum(BlendFactor::One, BlendFactor::One), BlendComponent::OVER),
        };
        Some(BlendState { color, alpha })
    }
}
