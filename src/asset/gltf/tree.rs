//! The node hierarchy: checked to be a forest, and cut down to one scene.

use gltf::json::{Index, Node, Root, Scene};

use super::document::{lookup, name_of};
use crate::asset::error::{Context, Result, bail, ensure};
use crate::asset::limits;

/// A node that a scene needs.
pub struct Member {
    /// Its index in the file, and its parent's.
    pub index: usize,
    pub parent: Option<usize>,
    /// False for a node outside the scene that is kept only because a joint or a shown node hangs on it.
    pub shown: bool,
}

/// The nodes that the chosen scene needs, each parent before its children.
pub fn members(root: &Root, choice: Option<&str>) -> Result<Vec<Member>> {
    let parents = parents(root)?;
    let order = parents_first(root, &parents)?;
    let scene = choose_scene(root, choice)?;

    let mut shown = vec![scene.is_none(); root.nodes.len()];
    for index in scene.iter().flat_map(|scene| &scene.nodes).map(Index::value) {
        lookup(&root.nodes, index, "node").at("scene")?;
        shown[index] = true;
    }
    for &index in &order {
        shown[index] |= parents[index].is_some_and(|parent| shown[parent]);
    }
    let mut needed = with_joints(root, &shown)?;
    for &index in order.iter().rev() {
        if let Some(parent) = parents[index] {
            needed[parent] |= needed[index];
        }
    }
    let member = |index: usize| Member { index, parent: parents[index], shown: shown[index] };
    Ok(order.into_iter().filter(|&index| needed[index]).map(member).collect())
}

fn choose_scene<'a>(root: &'a Root, choice: Option<&str>) -> Result<Option<&'a Scene>> {
    let scenes = &root.scenes;
    let Some(choice) = choice else {
        return root.scene.map_or(Ok(scenes.first()), |index| lookup(scenes, index.value(), "scene").map(Some));
    };
    let named = scenes.iter().find(|scene| name_of(&scene.name) == choice);
    let Some(scene) = named.or_else(|| scenes.get(choice.parse::<usize>().ok()?)) else {
        let known: Vec<_> =
            scenes.iter().enumerate().map(|(index, scene)| format!("{index} {:?}", name_of(&scene.name))).collect();
        bail!("there is no scene {choice:?}; the scenes are [{}]", known.join(", "))
    };
    Ok(Some(scene))
}

fn children(node: &Node) -> impl DoubleEndedIterator<Item = usize> {
    node.children.iter().flatten().map(Index::value)
}

fn parents(root: &Root) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; root.nodes.len()];
    for (index, node) in root.nodes.iter().enumerate() {
        for child in children(node) {
            lookup(&root.nodes, child, "node").at(format_args!("children of node {index}"))?;
            ensure!(parents[child].replace(index).is_none(), "node {child} is a child twice, or part of a cycle");
        }
    }
    Ok(parents)
}

/// All nodes, depth first. With one parent each, those that no root leads to must hang on a cycle.
fn parents_first(root: &Root, parents: &[Option<usize>]) -> Result<Vec<usize>> {
    let roots = (0..parents.len()).filter(|&index| parents[index].is_none());
    let mut pending: Vec<_> = roots.rev().map(|index| (index, 1)).collect();
    let mut order = Vec::with_capacity(parents.len());
    let mut reached = vec![false; parents.len()];
    while let Some((index, depth)) = pending.pop() {
        limits::NESTING.check(depth).at(format_args!("node {index}"))?;
        order.push(index);
        reached[index] = true;
        pending.extend(children(&root.nodes[index]).rev().map(|child| (child, depth + 1)));
    }
    if let Some(index) = reached.iter().position(|reached| !reached) {
        bail!("node {index} is in or below a cycle in the node tree");
    }
    Ok(order)
}

/// The shown nodes and the joints of their skins.
fn with_joints(root: &Root, shown: &[bool]) -> Result<Vec<bool>> {
    let mut needed = shown.to_vec();
    let mut seen = vec![false; root.skins.len()];
    for (index, node) in root.nodes.iter().enumerate().filter(|&(index, _)| shown[index]) {
        let Some(skin) = node.skin.map(|skin| skin.value()) else { continue };
        let joints = &lookup(&root.skins, skin, "skin").at(format_args!("node {index}"))?.joints;
        if !std::mem::replace(&mut seen[skin], true) {
            for joint in joints.iter().map(Index::value) {
                lookup(&root.nodes, joint, "node").at(format_args!("joints of skin {skin}"))?;
                needed[joint] = true;
            }
        }
    }
    Ok(needed)
}
