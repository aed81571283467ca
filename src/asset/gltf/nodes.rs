//! The chosen scene's nodes, and where each of the file's went.

use std::ops::Range;

use gltf::json;

use super::document::{Document, lookup, name_of};
use super::numbering::Numbering;
use super::tree::{self, Member};
use super::{instancing, transform};
use crate::asset::error::{Context, Result, ensure};
use crate::asset::{Node, limits};

/// Where one of the file's nodes is in [`Nodes::list`].
#[derive(Clone)]
pub struct Placement {
    pub node: usize,
    /// The nodes that draw its mesh: itself, its GPU instances, or none.
    pub drawers: Range<usize>,
    shown: bool,
}

#[derive(Default)]
pub struct Nodes {
    pub list: Vec<Node>,
    /// By the file's index; `None` for a node that the scene does not need.
    pub placements: Vec<Option<Placement>>,
    pub meshes: Numbering<usize>,
    pub skins: Numbering<usize>,
}

impl Nodes {
    pub fn read(document: &Document, scene: Option<&str>) -> Result<Self> {
        let members = tree::members(document.root, scene)?;
        check_limits(document, &members)?;
        let mut nodes = Self { placements: vec![None; document.root.nodes.len()], ..Self::default() };
        for member in &members {
            nodes.add(document, member).at(format_args!("node {}", member.index))?;
        }
        Ok(nodes)
    }

    /// The scene's own nodes in the file's order, each with its index in [`Self::list`].
    pub fn shown<'a>(&self, root: &'a json::Root) -> impl Iterator<Item = (&'a json::Node, usize)> {
        let pairs = root.nodes.iter().zip(&self.placements);
        pairs.filter_map(|(json, placement)| {
            placement.as_ref().filter(|place| place.shown).map(|place| (json, place.node))
        })
    }

    fn add(&mut self, document: &Document, member: &Member) -> Result<()> {
        let json = &document.root.nodes[member.index];
        let node = self.list.len();
        self.list.push(Node {
            name: name_of(&json.name).into(),
            parent: member.parent.and_then(|parent| self.placements[parent].as_ref()).map(|parent| parent.node),
            transform: transform::read(document, member.index)?,
            hidden: document.source["nodes"][member.index]["extensions"]["KHR_node_visibility"]["visible"] == false,
            ..Node::default()
        });
        let drawers = match json.mesh.filter(|_| member.shown) {
            Some(mesh) => self.attach_mesh(document, json, node, mesh.value())?,
            None => 0..0,
        };
        self.placements[member.index] = Some(Placement { node, drawers, shown: member.shown });
        Ok(())
    }

    fn attach_mesh(
        &mut self,
        document: &Document,
        json: &json::Node,
        node: usize,
        mesh: usize,
    ) -> Result<Range<usize>> {
        let first = match instancing::transforms(document, json)? {
            Some(transforms) => {
                let instance = |transform| Node { parent: Some(node), transform, ..Node::default() };
                self.list.extend(transforms.into_iter().map(instance));
                node + 1
            }
            None => node,
        };
        let weights = rest_weights(json, &document.root.meshes[mesh])?;
        let (mesh, skin) = (self.meshes.number(mesh), json.skin.map(|skin| self.skins.number(skin.value())));
        for drawer in &mut self.list[first..] {
            (drawer.mesh, drawer.skin, drawer.weights) = (Some(mesh), skin, weights.clone());
        }
        Ok(first..self.list.len())
    }
}

fn check_limits(document: &Document, members: &[Member]) -> Result<()> {
    let (mut instances, mut weights) = (0, 0);
    let mut count = |json: &json::Node| {
        let Some(mesh) = json.mesh else { return Ok(()) };
        let mesh = lookup(&document.root.meshes, mesh.value(), "mesh")?;
        let copies = instancing::count(document, json)?.unwrap_or(1) as u64;
        let targets = target_count(mesh) as u64;
        instances += copies.max(1) * mesh.primitives.len().max(1) as u64;
        limits::INSTANCES.check(instances)?;
        weights += copies.max(1) * targets;
        limits::MORPH_WEIGHTS.check(weights)?;
        document.budget.claim::<Node>(copies)?;
        document.budget.claim::<f32>(copies * targets)
    };
    let mut shown = members.iter().filter(|member| member.shown);
    shown.try_for_each(|member| count(&document.root.nodes[member.index]).at(format_args!("node {}", member.index)))
}

fn target_count(mesh: &json::Mesh) -> usize {
    mesh.primitives.iter().map(|primitive| primitive.targets.as_ref().map_or(0, Vec::len)).max().unwrap_or(0)
}

fn rest_weights(node: &json::Node, mesh: &json::Mesh) -> Result<Vec<f32>> {
    let stored = node.weights.as_ref().or(mesh.weights.as_ref()).into_iter().flatten().copied();
    let weights: Vec<_> = stored.chain(std::iter::repeat(0.0)).take(target_count(mesh)).collect();
    ensure!(weights.iter().all(|weight| weight.is_finite()), "a morph weight is not finite");
    Ok(weights)
}
