//! From a file's bytes to its JSON and its binary chunk.

use serde_json::Value;

use super::schema::Root;
use crate::asset::error::{AssetError, Context, Result, bail, ensure};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub fn parse(bytes: &[u8]) -> Result<(Root, Option<&[u8]>)> {
    let (json, binary) = match bytes.strip_prefix(b"glTF") {
        Some(glb) => split_glb(glb)?,
        None => (bytes, None),
    };
    let json = json.strip_prefix(BYTE_ORDER_MARK).unwrap_or(json);
    let mut json: Value = serde_json::from_slice(json).at("not valid glTF JSON")?;
    let Some(version) = json["asset"]["version"].as_str() else { bail!("not glTF: it has no asset.version") };
    ensure!(version.starts_with("2."), "glTF version {version} is not supported, only version 2");
    make_integers(&mut json);
    Ok((serde_path_to_error::deserialize(json).map_err(AssetError::new)?, binary))
}

/// glTF lets an integer be written as `1.0` or `1e2` (section 2.7), which serde would refuse.
fn make_integers(json: &mut Value) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(make_integers),
        Value::Object(members) => members.values_mut().for_each(make_integers),
        _ => {
            if let Some(whole) = json.as_f64().filter(|&number| f64::from(number as u32) == number) {
                *json = (whole as u32).into();
            }
        }
    }
}

/// The JSON and binary chunks of what follows a GLB's magic number (section 4.4).
fn split_glb(mut rest: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let version = take_word(&mut rest)?;
    ensure!(version == 2, "GLB version {version} is not supported, only version 2");
    // The chunks state their own lengths, so the total adds nothing.
    take_word(&mut rest)?;
    let Some(json) = take_chunk(&mut rest, b"JSON")? else { bail!("the GLB file does not start with a JSON chunk") };
    Ok((json, take_chunk(&mut rest, b"BIN\0")?))
}

fn take_chunk<'a>(rest: &mut &'a [u8], kind: &[u8; 4]) -> Result<Option<&'a [u8]>> {
    if rest.get(4..8) != Some(kind) {
        return Ok(None);
    }
    let length = take_word(rest)?;
    take_word(rest)?;
    take(rest, length as usize).map(Some)
}

fn take_word(rest: &mut &[u8]) -> Result<u32> {
    take(rest, 4).map(|word| u32::from_le(bytemuck::pod_read_unaligned(word)))
}

fn take<'a>(rest: &mut &'a [u8], length: usize) -> Result<&'a [u8]> {
    rest.split_off(..length).ok_or_else(|| AssetError::new("the GLB file is cut short"))
}
