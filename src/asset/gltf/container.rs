//! From a file's bytes to its JSON and its binary chunk.

use std::borrow::Cow;
use std::io::Read;

use gltf::Glb;
use gltf::binary::Error::{ChunkLength, Io, Version};
use gltf::json::Root;
use serde_json::Value;

use super::repair;
use crate::asset::error::{AssetError, Context, Result, bail, ensure};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
// Byte offsets in a GLB file (section 4.4).
const TOTAL_LENGTH: usize = 8;
const JSON_LENGTH: usize = 12;
const JSON_START: usize = 20;
const CUT_SHORT: &str = "the GLB file is cut short";

/// No index or range in here is checked yet. The crate's validation would refuse extensions that it does not know, and
/// faults in elements that the scene does not use.
pub struct Container<'a> {
    pub root: Root,
    /// The JSON behind `root`, for what the crate's types lose: double precision, and values that they do not know.
    pub source: Value,
    pub binary: Option<Cow<'a, [u8]>>,
}

pub fn parse(bytes: &[u8]) -> Result<Container<'_>> {
    let (text, binary) =
        if bytes.starts_with(b"glTF") { read_glb(bytes).map(|glb| (glb.json, glb.bin))? } else { (bytes.into(), None) };
    let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&text);
    let text = str::from_utf8(text).at("not valid glTF JSON, which is UTF-8")?;
    let mut source: Value = serde_json::from_str(text).at("not valid glTF JSON")?;
    let Some(version) = source["asset"]["version"].as_str() else { bail!("not glTF: it has no asset.version") };
    ensure!(version.starts_with("2."), "glTF version {version} is not supported, only version 2");
    repair::apply(&mut source);
    Ok(Container { root: serde_path_to_error::deserialize(&source).map_err(AssetError::new)?, source, binary })
}

/// The crate refuses an unknown second chunk, which glTF says to ignore, and can overflow on a wrong total length.
/// So it is shown only the chunks that it knows, under a header that matches them.
fn read_glb(bytes: &[u8]) -> Result<Glb<'_>> {
    ensure!(bytes.len() >= JSON_START, "{CUT_SHORT}");
    let word = |offset: usize| u32::from_le(bytemuck::pod_read_unaligned(&bytes[offset..][..4])) as usize;
    let known = match bytes.split_at_checked(JSON_START.saturating_add(word(JSON_LENGTH))) {
        Some((json, rest)) if rest.get(4..8) != Some(b"BIN\0") => json,
        _ => bytes,
    };
    let glb = if word(TOTAL_LENGTH) == known.len() {
        Glb::from_slice(known)
    } else {
        let total = u32::try_from(known.len()).unwrap_or(u32::MAX).to_le_bytes();
        Glb::from_reader(known[..TOTAL_LENGTH].chain(&total[..]).chain(&known[JSON_LENGTH..]))
    };
    glb.or_else(|cause| match cause {
        gltf::Error::Binary(Version(version)) => bail!("GLB version {version} is not supported, only version 2"),
        gltf::Error::Binary(ChunkLength { .. } | Io(_)) => bail!("{CUT_SHORT}"),
        _ => bail!("the GLB file does not start with a JSON chunk"),
    })
}
