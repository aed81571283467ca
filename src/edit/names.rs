//! A name of its own for each node and material, since a file's may be missing or repeat.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};

use crate::asset::Asset;

/// The first of a name keeps it, and later ones become `name#2`, `name#3` and so on.
#[derive(Debug)]
pub struct NameList {
    names: Vec<String>,
    indices: HashMap<String, usize>,
}

impl NameList {
    fn new(mut names: Vec<String>) -> Self {
        let mut indices = HashMap::with_capacity_and_hasher(names.len(), Default::default());
        let mut repeated = Vec::new();
        for (index, name) in names.iter().enumerate() {
            match indices.entry(name.clone()) {
                Entry::Vacant(place) => drop(place.insert(index)),
                Entry::Occupied(first) => repeated.push((index, *first.get())),
            }
        }
        let mut counts = HashMap::default();
        for (index, first) in repeated {
            let count = counts.entry(first).or_insert(1_usize);
            while indices.contains_key(&names[index]) {
                *count += 1;
                names[index] = format!("{}#{count}", names[first]);
            }
            indices.insert(names[index].clone(), index);
        }
        Self { names, indices }
    }

    pub fn all(&self) -> &[String] {
        &self.names
    }

    pub fn index(&self, name: &str) -> Option<usize> {
        self.indices.get(name).copied()
    }
}

/// The names that edits know an asset's parts by.
#[derive(Debug)]
pub struct Names {
    pub nodes: NameList,
    pub materials: NameList,
    /// By node.
    lights: HashMap<usize, usize>,
}

impl Names {
    pub fn new(asset: &Asset) -> Self {
        let lights: HashMap<_, _> = asset.lights.iter().enumerate().map(|(index, light)| (light.node, index)).collect();
        let cameras: HashSet<_> = asset.cameras.iter().map(|camera| camera.node).collect();
        let legible = |name: &str, otherwise: &str| {
            let name = name.replace(char::is_control, " ");
            if name.trim().is_empty() { otherwise } else { name.trim() }.to_owned()
        };
        let nodes = asset.nodes.iter().enumerate().map(|(index, node)| {
            let sort = match node.mesh {
                Some(_) => "mesh",
                None if lights.contains_key(&index) => "light",
                None if cameras.contains(&index) => "camera",
                None => "node",
            };
            legible(&node.name, sort)
        });
        let materials = asset.materials.iter().map(|material| legible(&material.name, "material"));
        Self { nodes: NameList::new(nodes.collect()), materials: NameList::new(materials.collect()), lights }
    }

    /// The file's light at a node.
    pub fn light_at(&self, node: usize) -> Option<usize> {
        self.lights.get(&node).copied()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn repeated_names_are_numbered_around_those_that_the_file_has() {
        let list = super::NameList::new(["a", "a", "a#2", "b", "a"].map(String::from).into());
        assert_eq!(list.all(), ["a", "a#3", "a#2", "b", "a#4"]);
        assert_eq!(list.index("a#3"), Some(1));
    }
}
