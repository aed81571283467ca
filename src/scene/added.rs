//! Room in a scene for the lights that edits add. It comes after all that the file has, so no index changes, and a
//! deleted light leaves its seat to the next.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, Vec4};

use super::{Layout, SceneError};
use crate::{
    asset::{Light, LightKind, Material, Mesh, Node, Primitive, Vertex},
    edit::{Edits, Fields, LightType, Target, Value},
};

#[derive(Clone, Copy, Debug)]
enum Body {
    Light(usize),
    /// The material of a glowing square, which its node scales.
    Panel(usize),
}

#[derive(Debug)]
struct Seat {
    name: Option<String>,
    body: Body,
}

#[derive(Debug, Default)]
pub(super) struct Added {
    /// By node.
    seats: BTreeMap<usize, Seat>,
    /// The shape that all area lights share.
    square: Option<usize>,
}

impl Added {
    pub fn node_of(&self, name: &str) -> Option<usize> {
        self.seats.iter().find(|(_, seat)| seat.name.as_deref() == Some(name)).map(|(&node, _)| node)
    }

    pub fn name_at(&self, node: usize) -> Option<&str> {
        self.seats.get(&node)?.name.as_deref()
    }

    pub fn light_at(&self, node: usize) -> Option<usize> {
        if let Body::Light(index) = self.seats.get(&node)?.body { Some(index) } else { None }
    }
}

impl Layout {
    /// Gives each added light a seat, and lists its fields under that seat's node and material.
    pub(super) fn seat_added_lights(
        &mut self,
        edits: &Edits,
        nodes: &mut BTreeMap<usize, Fields>,
        materials: &mut BTreeMap<usize, Fields>,
    ) -> Result<(), SceneError> {
        let fits = |seat: &Seat, kind| matches!(seat.body, Body::Panel(_)) == (kind == LightType::Area);
        let mut seated = BTreeMap::new();
        for (&node, seat) in &mut self.overlay.added.seats {
            let kind = seat.name.clone().and_then(|name| edits.get(&Target::Light(name))?.light_type());
            seat.name = seat.name.take().filter(|_| kind.is_some_and(|kind| fits(seat, kind)));
            seated.extend(seat.name.clone().map(|name| (name, node)));
        }
        for (target, fields) in edits.iter() {
            let (Target::Light(name), Some(kind)) = (target, fields.light_type()) else { continue };
            let mut free = self.overlay.added.seats.iter().filter(|(_, seat)| seat.name.is_none() && fits(seat, kind));
            let node = match seated.get(name).or_else(|| Some(free.next()?.0)) {
                Some(&node) => node,
                None => self.add_seat(kind)?,
            };
            let seat = self.overlay.added.seats.get_mut(&node).expect("it was found or added above");
            seat.name = Some(name.clone());
            nodes.insert(node, fields.clone());
            if let Body::Panel(material) = seat.body {
                materials.insert(material, glowing(fields.emission()));
            }
        }
        Ok(())
    }

    /// To the file's pose the node is hidden, and without edits it gives no light. Returns the node.
    fn add_seat(&mut self, kind: LightType) -> Result<usize, SceneError> {
        self.names();
        let shape = (kind == LightType::Area).then(|| self.square()).transpose()?;
        let mesh = shape.map(|shape| self.shapes[shape].mesh);
        let node = self.append_node(Node { mesh, hidden: true, ..Node::default() });
        let body = match shape {
            Some(shape) => {
                let black = Material { base_color: Vec4::W, metallic: 0.0, specular: 0.0, ..Material::default() };
                Body::Panel(self.append_instance(node, shape, black))
            }
            None => {
                let (kind, intensity) = (LightKind::Point, Vec3::ZERO);
                self.asset.lights.push(Light { name: String::new(), node, kind, intensity, range: None });
                Body::Light(self.asset.lights.len() - 1)
            }
        };
        self.overlay.added.seats.insert(node, Seat { name: None, body });
        Ok(node)
    }

    /// A square metre that faces -Z.
    fn square(&mut self) -> Result<usize, SceneError> {
        if let Some(shape) = self.overlay.added.square {
            return Ok(shape);
        }
        let corner = |at: Vec2| Vertex { position: (at - 0.5).extend(0.0), normal: Vec3::NEG_Z, ..Vertex::default() };
        let square = Primitive {
            vertices: [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X].map(corner).into(),
            indices: vec![0, 1, 2, 0, 2, 3],
            material: self.asset.materials.len(),
            ..Primitive::default()
        };
        self.asset.meshes.push(Mesh { primitives: vec![square] });
        super::shapes::append(&mut self.shapes, &self.asset, (self.asset.meshes.len() - 1, 0, None))?;
        Ok(*self.overlay.added.square.insert(self.shapes.len() - 1))
    }
}

fn glowing(radiance: Vec3) -> Fields {
    let mut fields = Fields::default();
    let emissive = Target::Material(String::new()).property("emissive").expect("materials have it");
    let radiance = radiance.as_dvec3().min(glam::DVec3::splat(1e12));
    fields.set(emissive, Value::Triple(radiance)).expect("the radiance is in range");
    fields
}
