//! Buffers and buffer views, each read or decompressed when it is first needed.

use std::path::Path;
use std::sync::OnceLock;

use gltf::json::Root;
use gltf::json::buffer::View;

use super::document::{lookup, to_usize};
use super::meshopt::{self, Meshopt};
use crate::asset::budget::Budget;
use crate::asset::error::{Context, Result, bail};
use crate::asset::{files, limits};

type Cache = OnceLock<Result<Vec<u8>>>;

pub struct Buffers<'a> {
    root: &'a Root,
    binary: Option<&'a [u8]>,
    folder: Option<&'a Path>,
    fetched: Vec<Cache>,
    /// One for each buffer view.
    compression: Vec<Option<Meshopt>>,
    decompressed: Vec<Cache>,
}

impl<'a> Buffers<'a> {
    pub fn new(root: &'a Root, binary: Option<&'a [u8]>, folder: Option<&'a Path>, budget: &Budget) -> Result<Self> {
        limits::BUFFER_BYTES.check_sum(root.buffers.iter().map(|buffer| buffer.byte_length.0))?;
        let views = root.buffer_views.iter().enumerate();
        let compression = views.map(|(index, view)| meshopt::compression(view).at(format_args!("buffer view {index}")));
        let compression: Vec<_> = compression.collect::<Result<_>>()?;
        limits::MESHOPT_BYTES.check_sum(compression.iter().flatten().map(meshopt::decoded_length))?;
        for (index, buffer) in root.buffers.iter().enumerate() {
            let size = buffer.uri.as_deref().and_then(|uri| files::file_size(uri, folder)).unwrap_or(0);
            budget.claim::<u8>(size.min(buffer.byte_length.0)).at(format_args!("buffer {index}"))?;
        }
        for (index, packed) in compression.iter().enumerate() {
            let length = packed.as_ref().map_or(0, meshopt::decoded_length);
            budget.claim::<u8>(length).at(format_args!("buffer view {index}"))?;
        }
        let caches = |count| vec![Cache::new(); count];
        Ok(Self {
            root,
            binary,
            folder,
            fetched: caches(root.buffers.len()),
            compression,
            decompressed: caches(root.buffer_views.len()),
        })
    }

    pub fn view(&self, index: usize) -> Result<&[u8]> {
        let view = lookup(&self.root.buffer_views, index, "buffer view")?;
        self.bytes_of(view, index).at(format_args!("buffer view {index}"))
    }

    fn bytes_of(&self, view: &View, index: usize) -> Result<&[u8]> {
        match &self.compression[index] {
            Some(packed) => cached(&self.decompressed[index], || {
                meshopt::decode(packed, self.range(packed.buffer, packed.byte_offset, packed.byte_length)?)
            }),
            None => self.range(view.buffer.value(), view.byte_offset.map_or(0, to_usize), to_usize(view.byte_length)),
        }
    }

    fn range(&self, buffer: usize, offset: usize, length: usize) -> Result<&[u8]> {
        let bytes = self.buffer(buffer)?;
        let Some(range) = bytes.get(offset..offset.saturating_add(length)) else {
            bail!("{length} bytes at offset {offset} overrun buffer {buffer}, which has {}", bytes.len())
        };
        Ok(range)
    }

    fn buffer(&self, index: usize) -> Result<&[u8]> {
        let buffer = lookup(&self.root.buffers, index, "buffer")?;
        match (&buffer.uri, self.binary) {
            (Some(uri), _) => cached(&self.fetched[index], || {
                files::read_uri(uri, self.folder, buffer.byte_length.0).at(format_args!("buffer {index}"))
            }),
            (None, Some(binary)) if index == 0 => Ok(binary),
            (None, _) => bail!("buffer {index} has neither a URI nor a GLB chunk"),
        }
    }
}

/// `make` must not use rayon: a thread that waited there could steal a task that needs this same cache.
fn cached(cache: &Cache, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<&[u8]> {
    cache.get_or_init(make).as_deref().map_err(Clone::clone)
}
