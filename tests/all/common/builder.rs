//! Small scenes made of boxes and quads.

use glam::{DQuat, DVec3, Vec2, Vec3};
use wgpu_ssgi::asset::{Asset, Light, LightKind, Material, Mesh, Node, Primitive, Transform, Vertex};

/// A material without a specular lobe.
pub fn lambert(albedo: [f32; 3]) -> Material {
    Material { base_color: Vec3::from(albedo).extend(1.0), metallic: 0.0, specular: 0.0, ..Default::default() }
}

/// A black emitter.
pub fn glowing(radiance: f32) -> Material {
    Material { emissive: Vec3::splat(radiance), ..lambert([0.0; 3]) }
}

/// Each call adds one node, so the n-th call's node has index n.
#[derive(Clone, Default)]
pub struct Builder(pub Asset);

impl From<Builder> for Asset {
    fn from(builder: Builder) -> Self {
        builder.0
    }
}

impl Builder {
    pub fn primitive(mut self, primitive: Primitive, material: Material) -> Self {
        self.0.nodes.push(Node { mesh: Some(self.0.meshes.len()), ..Default::default() });
        self.0.meshes.push(Mesh { primitives: vec![Primitive { material: self.0.materials.len(), ..primitive }] });
        self.0.materials.push(material);
        self
    }

    /// A parallelogram whose front faces `u` x `v`.
    pub fn quad(self, corner: [f32; 3], u: [f32; 3], v: [f32; 3], material: Material) -> Self {
        self.primitive(quads([[corner, u, v].map(Vec3::from)]), material)
    }

    /// A box that faces outwards.
    pub fn block(self, min: [f32; 3], max: [f32; 3], material: Material) -> Self {
        self.primitive(quads(faces(min, max)), material)
    }

    /// A box that faces inwards, with walls of no thickness.
    pub fn room(self, min: [f32; 3], max: [f32; 3], material: Material) -> Self {
        self.primitive(quads(faces(min, max).map(|[corner, u, v]| [corner, v, u])), material)
    }

    pub fn lamp(self, position: [f64; 3], candela: f32) -> Self {
        self.light(LightKind::Point, position, [0.0, -1.0, 0.0], candela)
    }

    pub fn sun(self, direction: [f64; 3], lux: f32) -> Self {
        self.light(LightKind::Directional, [0.0; 3], direction, lux)
    }

    pub fn light(mut self, kind: LightKind, position: [f64; 3], direction: [f64; 3], intensity: f32) -> Self {
        let rotation = DQuat::from_rotation_arc(DVec3::NEG_Z, DVec3::from(direction).normalize());
        self.0.lights.push(Light {
            name: String::new(),
            node: self.0.nodes.len(),
            kind,
            intensity: Vec3::splat(intensity),
            range: None,
        });
        self.0.nodes.push(Node {
            transform: Transform { translation: position.into(), rotation, ..Default::default() },
            ..Default::default()
        });
        self
    }
}

fn faces(min: [f32; 3], max: [f32; 3]) -> impl Iterator<Item = [Vec3; 3]> {
    let (min, max) = (Vec3::from(min), Vec3::from(max));
    (0..3).flat_map(move |axis| {
        let [u, v] = [1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3] * (max - min));
        [[min, v, u], [max, -u, -v]]
    })
}

fn quads(sides: impl IntoIterator<Item = [Vec3; 3]>) -> Primitive {
    let mut primitive = Primitive::default();
    for [corner, u, v] in sides {
        let first = primitive.vertices.len() as u32;
        primitive.indices.extend([0, 1, 2, 0, 2, 3].map(|index| first + index));
        primitive.vertices.extend([Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|uv| Vertex {
            position: corner + u * uv.x + v * uv.y,
            normal: u.cross(v).normalize(),
            uv: [uv; 2],
            ..Default::default()
        }));
    }
    primitive
}
