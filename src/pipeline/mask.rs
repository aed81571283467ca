//! The object mask: which tagged node each pixel shows.

use glam::{Mat4, UVec2};
use wgpu::TextureFormat;

use crate::{
    asset::Node,
    frame::Eye,
    graph::{Graph, Texture, TextureDesc},
    scene::{DrawView, Purpose, Scene},
};

/// For each node, the place of its tag in the comma-separated `tags`, counting from 1, or else its parent's, or else 0.
pub fn tag_nodes(nodes: &[Node], tags: &str) -> Vec<u32> {
    let tags: Vec<(&str, Option<usize>)> = tags.split(',').map(str::trim).map(|tag| (tag, tag.parse().ok())).collect();
    let mut places: Vec<u32> = Vec::with_capacity(nodes.len());
    for (index, node) in nodes.iter().enumerate() {
        let name = node.name.to_lowercase();
        let own = tags.iter().position(|&(tag, number)| number == Some(index) || (!tag.is_empty() && fits(tag, &name)));
        let inherited = node.parent.and_then(|parent| places.get(parent).copied());
        places.push(own.map(|place| place as u32 + 1).or(inherited).unwrap_or(0));
    }
    places
}

/// Whether `name` fits a pattern in which `*` is any text.
fn fits(pattern: &str, name: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(first).and_then(|name| name.strip_suffix(last));
    between.is_some_and(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1)).is_some())
}

/// Draws the places that [`tag_nodes`] gave. It has its own depth, because its size and jitter need not be the GBuffer's.
pub fn draw(graph: &mut Graph, scene: &Scene, label: String, places: &[u32], eye: &Eye, size: UVec2) -> Texture {
    let mask = graph.texture(label.clone(), TextureDesc::new(size, TextureFormat::R16Float));
    let depth = graph.texture("mask depth", TextureDesc::new(size, TextureFormat::Depth32Float));
    let clip_from_world: Mat4 =
        (eye.jittered_clip_from_view(size).as_dmat4() * eye.world_from_view.inverse()).as_mat4();
    let draws = scene.draws(graph, Purpose::GBuffer, &[DrawView { clip_from_world, origin: UVec2::ZERO, size }]);
    let places = graph.upload(None, |bytes| bytes.extend(bytemuck::cast_slice(places)));
    draws.run(graph.raster("pipeline/mask").label(label).read("node_tags", places).clear(mask).clear(depth));
    mask
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_match_names_patterns_and_indices_and_pass_to_children() {
        let node = |(name, parent): (&str, _)| Node { name: name.into(), parent, ..Default::default() };
        let nodes = [("Car", None), ("door", Some(0)), ("Wheel.L.001", Some(0)), ("cart", None), ("", None)].map(node);
        assert_eq!(tag_nodes(&nodes, "car, w*.l.*1,4"), [1, 1, 2, 0, 3]);
        assert_eq!(tag_nodes(&nodes, "car*rt,"), [0; 5]);
    }
}
