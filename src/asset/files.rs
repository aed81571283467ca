//! Local files, and the URIs that name them or stand in for them.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::error::{AssetError, Context, Result, bail, ensure};
use super::{limits, spelling};
use crate::platform;

/// Exporters differ on whether they pad.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Reads at most `most` bytes of a regular file.
pub fn read(path: &Path, most: u64) -> Result<Vec<u8>> {
    let length = platform::size(path).map_err(AssetError::new)?.min(most);
    limits::FILE_BYTES.check(length)?;
    let mut bytes = Vec::with_capacity(length as usize);
    platform::open(path).and_then(|file| file.take(length).read_to_end(&mut bytes)).map_err(AssetError::new)?;
    Ok(bytes)
}

/// The bytes of a data URI, or at most `most` bytes of the local file that a URI names.
pub fn read_uri(uri: &str, folder: Option<&Path>, most: u64) -> Result<Vec<u8>> {
    match data_of(uri) {
        Some(data) => decode_data(data).at("data URI"),
        None => local_path(uri, folder).and_then(|path| read(&path, most)).at(uri),
    }
}

/// The size of the local file that a URI names, if there is one.
pub fn file_size(uri: &str, folder: Option<&Path>) -> Option<u64> {
    platform::size(&existing_path(uri, folder)?).ok()
}

/// The local files that `uris` name: each once, however it is spelt.
pub fn named<'a>(uris: impl Iterator<Item = &'a str>, folder: Option<&Path>) -> Vec<PathBuf> {
    let paths: BTreeSet<_> = uris.filter_map(|uri| existing_path(uri, folder)).collect();
    paths.into_iter().collect()
}

pub fn total_size(paths: &[PathBuf]) -> u64 {
    paths.iter().filter_map(|path| platform::size(path).ok()).fold(0, u64::saturating_add)
}

fn existing_path(uri: &str, folder: Option<&Path>) -> Option<PathBuf> {
    if data_of(uri).is_some() {
        return None;
    }
    platform::canonical(&local_path(uri, folder).ok()?)
}

/// What follows the scheme, if this is a data URI.
pub fn data_of(uri: &str) -> Option<&str> {
    strip_scheme(uri, "data:")
}

fn strip_scheme<'a>(uri: &'a str, scheme: &str) -> Option<&'a str> {
    uri.split_at_checked(scheme.len()).filter(|(head, _)| head.eq_ignore_ascii_case(scheme)).map(|(_, rest)| rest)
}

/// RFC 2397.
fn decode_data(data: &str) -> Result<Vec<u8>> {
    let Some((media_type, payload)) = data.split_once(',') else { bail!("no comma before the data") };
    let payload = std::borrow::Cow::from(percent_decode_str(payload));
    if media_type.ends_with(";base64") { BASE64.decode(payload).map_err(AssetError::new) } else { Ok(payload.into()) }
}

fn local_path(uri: &str, folder: Option<&Path>) -> Result<PathBuf> {
    let reference = strip_scheme(uri, "file://").filter(|path| path.starts_with('/')).unwrap_or(uri);
    let literal = reference.replace('\\', "/");
    let decoded = percent_decode_str(reference).decode_utf8_lossy().replace('\\', "/");
    // Two leading slashes name a host, which Windows would connect to.
    ensure!(!decoded.contains("://") && !decoded.starts_with("//"), "only data URIs and local files are read");
    let Some(folder) = folder else { bail!("there is no folder to look for this file in") };
    // Some exporters do not escape names, and the "%be" of "50%beige.png" looks like an escape.
    let exists = |path: &PathBuf| platform::stamp(path).is_some();
    if let Some(path) = [&decoded, &literal].map(|name| folder.join(name)).into_iter().find(exists) {
        return Ok(path);
    }
    let respelt = [&decoded, &literal].into_iter().find_map(|name| spelling::find(folder, name.as_ref()).transpose());
    respelt.unwrap_or_else(|| Ok(folder.join(literal)))
}
