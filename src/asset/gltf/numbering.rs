//! Dense indices for the things that a scene uses.

use std::collections::HashMap;
use std::hash::Hash;

/// Numbers keys in the order in which they are first met.
pub struct Numbering<K> {
    keys: Vec<K>,
    numbers: HashMap<K, usize>,
}

impl<K> Default for Numbering<K> {
    fn default() -> Self {
        Self { keys: Vec::new(), numbers: HashMap::new() }
    }
}

impl<K: Copy + Eq + Hash> Numbering<K> {
    pub fn number(&mut self, key: K) -> usize {
        *self.numbers.entry(key).or_insert_with(|| {
            self.keys.push(key);
            self.keys.len() - 1
        })
    }

    pub fn keys(&self) -> &[K] {
        &self.keys
    }
}
