//! `EXT_meshopt_compression` and `KHR_meshopt_compression`.
//!
//! The crate's safe decoders take the stride as a type, and here the file chooses it, so this calls the C functions.

use gltf::json::buffer::View;
use meshopt::ffi;
use serde::Deserialize;

use super::extensions;
use crate::asset::error::{Result, bail, ensure};

/// The densest stream spends 2 bits on a block of 256 bytes.
const BEST_RATIO: u64 = 1024;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Meshopt {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: usize,
    pub byte_length: usize,
    byte_stride: u16,
    count: u32,
    mode: String,
    filter: Option<String>,
}

pub fn compression(view: &View) -> Result<Option<Meshopt>> {
    let read = |name| extensions::read(view.extensions.as_ref().map(|all| &all.others), name);
    Ok(read("KHR_meshopt_compression")?.or(read("EXT_meshopt_compression")?))
}

pub fn decoded_length(packed: &Meshopt) -> u64 {
    u64::from(packed.count) * u64::from(packed.byte_stride)
}

pub fn decode(packed: &Meshopt, source: &[u8]) -> Result<Vec<u8>> {
    let (count, stride) = (packed.count as usize, usize::from(packed.byte_stride));
    let is_index = matches!(stride, 2 | 4);
    let decompress = match packed.mode.as_str() {
        "ATTRIBUTES" if (4..=256).contains(&stride) && stride.is_multiple_of(4) => ffi::meshopt_decodeVertexBuffer,
        "TRIANGLES" if is_index && count.is_multiple_of(3) => ffi::meshopt_decodeIndexBuffer,
        "INDICES" if is_index => ffi::meshopt_decodeIndexSequence,
        mode => bail!("meshopt mode {mode} cannot hold {count} elements of {stride} bytes"),
    };
    let filter: Option<unsafe extern "C" fn(_, _, _)> = match (packed.filter.as_deref().unwrap_or("NONE"), stride) {
        ("NONE", _) => None,
        ("OCTAHEDRAL", 4 | 8) => Some(ffi::meshopt_decodeFilterOct),
        ("QUATERNION", 8) => Some(ffi::meshopt_decodeFilterQuat),
        ("EXPONENTIAL", _) if stride.is_multiple_of(4) => Some(ffi::meshopt_decodeFilterExp),
        ("COLOR", 4 | 8) => Some(ffi::meshopt_decodeFilterColor),
        (filter, _) => bail!("meshopt filter {filter} does not apply to elements of {stride} bytes"),
    };
    ensure!(decoded_length(packed) <= source.len() as u64 * BEST_RATIO, "the meshopt data is too short for its count");

    // Words, as the decoders write through 16- and 32-bit pointers.
    let mut words = vec![0u32; (count * stride).div_ceil(4)];
    // SAFETY: `words` is aligned and holds `count * stride` bytes, the matches above admit only the counts and strides
    // that each function allows, and the decoders check their reads against the length of `source`.
    let status = unsafe { decompress(words.as_mut_ptr().cast(), count, stride, source.as_ptr(), source.len()) };
    ensure!(status == 0, "the meshopt data is corrupt");
    if let Some(filter) = filter {
        // SAFETY: as above; a filter works in place on `count * stride` bytes.
        unsafe { filter(words.as_mut_ptr().cast(), count, stride) };
    }
    Ok(bytemuck::cast_slice(&words)[..count * stride].to_vec())
}
