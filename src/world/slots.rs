//! Items by handle. A slot is used again, and a handle never is.

use std::marker::PhantomData;

use super::{WorldError, new_stamp};

pub(super) trait Handle: Copy {
    const KIND: &'static str;

    fn new(slot: u32, stamp: u64) -> Self;
    fn parts(self) -> (u32, u64);
}

macro_rules! handles {
    ($($name:ident $kind:literal)*) => {$(
        #[doc = concat!("One ", $kind, " of a [`World`](super::World).")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name {
            pub(super) slot: u32,
            stamp: u64,
        }

        impl Handle for $name {
            const KIND: &'static str = $kind;

            fn new(slot: u32, stamp: u64) -> Self {
                Self { slot, stamp }
            }

            fn parts(self) -> (u32, u64) {
                (self.slot, self.stamp)
            }
        }
    )*};
}

handles!(MeshId "mesh" ImageId "image" MaterialId "material" InstanceId "instance" LightId "light");

#[derive(Debug)]
struct Entry<T> {
    stamp: u64,
    /// How many other items refer to it.
    users: u32,
    item: T,
}

/// Until something is removed, slots count up from 0.
#[derive(Debug)]
pub(super) struct Slots<H, T> {
    entries: Vec<Option<Entry<T>>>,
    free: Vec<u32>,
    handle: PhantomData<H>,
}

impl<H, T> Default for Slots<H, T> {
    fn default() -> Self {
        Self { entries: Vec::new(), free: Vec::new(), handle: PhantomData }
    }
}

impl<H: Handle, T> Slots<H, T> {
    pub fn add(&mut self, item: T) -> H {
        let (slot, stamp) = (self.free.pop().unwrap_or(self.end()), new_stamp());
        self.entries.resize_with(self.entries.len().max(slot as usize + 1), || None);
        self.entries[slot as usize] = Some(Entry { stamp, users: 0, item });
        H::new(slot, stamp)
    }

    /// `by` names what may be using it.
    pub fn remove(&mut self, handle: H, by: &'static str) -> Result<T, WorldError> {
        let (users, slot) = (self.entry(handle)?.users, handle.parts().0);
        let removed = self.entries[slot as usize].take_if(|_| users == 0);
        let removed = removed.ok_or(WorldError::InUse { kind: H::KIND, slot, users, by })?;
        self.free.push(slot);
        Ok(removed.item)
    }

    pub fn get_mut(&mut self, handle: H) -> Result<&mut T, WorldError> {
        Ok(&mut self.entry(handle)?.item)
    }

    pub fn count_users(&mut self, handle: H, more: i32) {
        if let Ok(entry) = self.entry(handle) {
            entry.users = entry.users.saturating_add_signed(more);
        }
    }

    pub fn at(&self, slot: u32) -> Option<&T> {
        self.entries.get(slot as usize)?.as_ref().map(|entry| &entry.item)
    }

    /// Each item with its slot.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        (0..).zip(&self.entries).filter_map(|(slot, entry)| Some((slot, &entry.as_ref()?.item)))
    }

    /// The slot after the last.
    pub fn end(&self) -> u32 {
        self.entries.len() as u32
    }

    fn entry(&mut self, handle: H) -> Result<&mut Entry<T>, WorldError> {
        let (slot, stamp) = handle.parts();
        let entry = self.entries.get_mut(slot as usize).and_then(Option::as_mut);
        entry.filter(|entry| entry.stamp == stamp).ok_or(WorldError::Stale { kind: H::KIND, slot })
    }
}

/// For a handle that another item holds, and so keeps alive.
impl<H: Handle, T> std::ops::Index<H> for Slots<H, T> {
    type Output = T;

    fn index(&self, handle: H) -> &T {
        self.at(handle.parts().0).expect("what is in use cannot be removed")
    }
}
