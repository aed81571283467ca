//! The object mask: which tagged node each pixel shows.

use std::collections::{BTreeSet, HashMap};

use glam::{Mat4, UVec2};
use wgpu::TextureFormat;

use crate::{
    asset::Node,
    frame::Eye,
    graph::{Graph, Texture, TextureDesc},
    scene::{DrawView, Purpose, Scene},
};

/// Views may differ in scene and tags, so several results are kept.
const MOST_REMEMBERED: usize = 16;
const MOST_NAMES_LISTED: usize = 20;

/// What [`tag_nodes`] gave, by scene and tags.
#[derive(Default)]
pub struct Tagged(HashMap<(u64, String), Vec<u32>>);

impl Tagged {
    /// Warns, the first time, of tags that fit nothing.
    pub fn places(&mut self, pipeline: &str, scene: &Scene, tags: String) -> &[u32] {
        if self.0.len() > MOST_REMEMBERED {
            self.0.clear();
        }
        self.0.entry((scene.id(), tags)).or_insert_with_key(|(_, tags)| {
            let nodes = &scene.asset().nodes;
            let (places, unmatched) = tag_nodes(nodes, tags);
            if !unmatched.is_empty() {
                let names: BTreeSet<_> = nodes.iter().map(|node| &node.name).collect();
                let listed: Vec<_> = names.iter().take(MOST_NAMES_LISTED).collect();
                let more = if names.len() > listed.len() { " and more" } else { "" };
                log::warn!("pipeline {pipeline}: no node fits the tags {unmatched:?}; the scene has {listed:?}{more}");
            }
            places
        })
    }
}

/// For each node, the place of its tag in the comma-separated `tags`, counting from 1, or else its parent's, or else 0.
/// Also returns the tags that fit no node.
fn tag_nodes<'a>(nodes: &[Node], tags: &'a str) -> (Vec<u32>, Vec<&'a str>) {
    let tags: Vec<(&str, Option<usize>)> = tags.split(',').map(str::trim).map(|tag| (tag, tag.parse().ok())).collect();
    let mut unmatched: Vec<_> = tags.iter().filter(|(tag, _)| !tag.is_empty()).collect();
    let mut places: Vec<u32> = Vec::with_capacity(nodes.len());
    for (index, node) in nodes.iter().enumerate() {
        let name = node.name.to_lowercase();
        let matches = |&(tag, number): &(&str, _)| number == Some(index) || (!tag.is_empty() && fits(tag, &name));
        unmatched.retain(|tag| !matches(tag));
        let inherited = node.parent.and_then(|parent| places.get(parent).copied());
        places.push(tags.iter().position(matches).map(|place| place as u32 + 1).or(inherited).unwrap_or(0));
    }
    (places, unmatched.into_iter().map(|&(tag, _)| tag).collect())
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
    let places = graph.upload(None, |bytes| bytes.extend_from_slice(bytemuck::cast_slice(places)));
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
        assert_eq!(tag_nodes(&nodes, "car, w*.l.*1,4"), (vec![1, 1, 2, 0, 3], vec![]));
        assert_eq!(tag_nodes(&nodes, "car*rt,"), (vec![0; 5], vec!["car*rt"]));
    }
}
