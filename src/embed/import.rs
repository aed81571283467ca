//! Brings the host's textures into a graph.

use glam::{Vec2, Vec4};

use super::{AmbientLight, HostFrame, Material, NormalSpace};
use crate::{
    frame::{FrameView, GBuffer, Packing, PackingUniform, Sky, ViewInfo},
    gi::{Inputs, screen::Ambient},
    graph::Graph,
};

pub(super) fn import(graph: &mut Graph, frame: &HostFrame, info: ViewInfo) -> (Inputs, Ambient) {
    let (albedo, specular) = match frame.material {
        Material::Metallic { base_color, metallic } => (base_color, metallic.split().0),
        Material::Specular { albedo, f0, .. } => (albedo, f0),
    };
    let mut view = FrameView::new(graph, info);
    view.packing = packing(graph, frame);
    let gbuffer = GBuffer {
        view,
        depth: graph.import("depth", frame.depth),
        normal: graph.import("normal", frame.normal),
        albedo: graph.import("albedo", albedo),
        specular: graph.import("specular", specular),
        motion: frame.motion.map(|motion| graph.import("motion", motion.texture)),
    };
    let ambient = match frame.ambient {
        AmbientLight::Estimated => Ambient::None,
        AmbientLight::Texture(texture) => Ambient::Texture(graph.import("ambient", texture)),
        AmbientLight::Sky { map, tint } => {
            Ambient::Sky(Sky { map: graph.import("sky", map), tint: tint.into(), turn: 0.0 }, None)
        }
    };
    let emission = frame.emission.filter(|_| frame.decoded.is_none()).map(|each| graph.import("emission", each));
    (Inputs { gbuffer, direct: graph.import("lit", frame.lit), emission }, ambient)
}

/// `None` unless the mode traces one.
#[cfg(feature = "world")]
pub(super) fn world(graph: &mut Graph, frame: &HostFrame, mode: &super::Mode) -> Option<crate::gi::WorldInputs> {
    let detail = crate::world::TextureDetail::of_mode(mode.kind())?;
    let (tracer, lighting) = frame.world?.lit(graph, detail, frame.camera.pre_exposure)?;
    Some(crate::gi::WorldInputs::new(tracer, lighting))
}

/// `None` if the host stores everything as the renderer does.
fn packing(graph: &mut Graph, frame: &HostFrame) -> Option<Packing> {
    let motion_scale = frame.motion.map_or(Vec2::ONE, |motion| motion.scale.into());
    let (metallic, f90_in_alpha) = match frame.material {
        Material::Metallic { metallic, .. } => (Some(metallic.split().1), false),
        Material::Specular { f90_in_alpha, .. } => (None, f90_in_alpha),
    };
    if frame.has_plain_normals() && f90_in_alpha && motion_scale == Vec2::ONE {
        return None;
    }
    let (roughness, roughness_channel) = frame.roughness.split();
    let uniform = graph.uniform(&PackingUniform {
        roughness_channel: Vec4::AXES[roughness_channel],
        metallic_channel: metallic.map_or(Vec4::ZERO, |channel| Vec4::AXES[channel]),
        motion_scale,
        unsigned_normals: frame.is_unsigned().into(),
        octahedral_normals: frame.is_octahedral().into(),
        view_space_normals: (frame.normal_space == NormalSpace::View).into(),
        metallic: metallic.is_some().into(),
        f90_in_alpha: f90_in_alpha.into(),
    });
    let decoded = frame.decoded.map(|textures| {
        std::array::from_fn(|index| textures.get(index).map(|&(name, texture)| (name, graph.import(name, texture))))
    });
    Some(Packing { uniform, roughness: graph.import("roughness", roughness), decoded })
}
