//! The images in use: fetched and held to the limits by their headers, then decoded in parallel.

use std::borrow::Cow;
use std::cmp::Reverse;

use rayon::prelude::*;

use super::document::{Document, name_of, name_or_index};
use super::texture::LEFT_OUT;
use crate::asset::error::{Context, Result, bail};
use crate::asset::{Basis, Image, coverage, files, limits, raster};

/// One of the file's images, read as colour or as data.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ImageKey {
    pub image: usize,
    pub srgb: bool,
    pub cutout: Option<coverage::Cutout>,
}

pub struct Encoded<'a> {
    key: ImageKey,
    bytes: Cow<'a, [u8]>,
    size: (u32, u32),
}

/// One entry for each key: `None`, and a warning, for an image that cannot be read.
pub fn fetch<'a>(document: &'a Document, keys: &[ImageKey]) -> Result<Vec<Option<Encoded<'a>>>> {
    let size = |&key: &ImageKey| file(document, key).and_then(|uri| files::file_size(uri, document.folder));
    let file_bytes = keys.iter().filter_map(size).fold(0, u64::saturating_add);
    limits::IMAGE_FILE_BYTES.check(file_bytes)?;
    document.budget.claim::<u8>(file_bytes).at("image files")?;
    let fetch_or_warn = |&key: &ImageKey| document.tolerate(fetch_one(document, key), LEFT_OUT);
    let images: Vec<_> = keys.par_iter().map(fetch_or_warn).collect();
    let found = || images.iter().flatten();
    for image in found() {
        limits::check_image(image.size).at(place(document, image.key))?;
    }
    let texels = |image: &Encoded| u64::from(image.size.0) * u64::from(image.size.1);
    limits::TOTAL_TEXELS.check_sum(found().map(texels))?;
    let mut allowance = limits::IMAGE_MEMORY;
    for image in found() {
        // Mipmaps add a third.
        let bytes = 4 * texels(image) * 4 / 3;
        match allowance.checked_sub(bytes).filter(|_| texels(image) <= limits::ORDINARY_TEXELS) {
            Some(rest) => allowance = rest,
            None => document.budget.claim::<u8>(bytes).at(place(document, image.key))?,
        }
    }
    Ok(images)
}

pub fn decode(document: &Document, images: Vec<Option<Encoded>>) -> Vec<Option<Image>> {
    // Threads take one image at a time, the longest first, so that none is left alone with a long one at the end.
    let mut queue: Vec<_> = images.into_iter().enumerate().collect();
    queue.sort_by_key(|(_, image)| Reverse(image.as_ref().map(|image| image.bytes.len())));
    let decode_or_warn = |image: Encoded| document.tolerate(decode_one(document, &image), LEFT_OUT);
    let mut decoded: Vec<_> =
        queue.into_iter().par_bridge().map(|(index, image)| (index, image.and_then(decode_or_warn))).collect();
    decoded.sort_by_key(|&(index, _)| index);
    decoded.into_iter().map(|(_, image)| image).collect()
}

fn fetch_one<'a>(document: &'a Document, key: ImageKey) -> Result<Encoded<'a>> {
    let json = &document.root.images[key.image];
    let bytes: Cow<[u8]> = match (json.buffer_view, &json.uri) {
        (Some(view), _) => document.buffers.view(view.value()).at(place(document, key))?.into(),
        (None, Some(uri)) => {
            files::read_uri(uri, document.folder, u64::MAX).at(format_args!("image {}", key.image))?.into()
        }
        (None, None) => bail!("{} has neither a URI nor a buffer view", place(document, key)),
    };
    Ok(Encoded { key, size: raster::dimensions(&bytes).at(place(document, key))?, bytes })
}

fn decode_one(document: &Document, &Encoded { key, ref bytes, .. }: &Encoded) -> Result<Image> {
    let texels = raster::texture(bytes).at(place(document, key))?;
    let mut image = Image::new(name(document, key), texels.width(), texels.height(), key.srgb, texels.into_raw());
    key.cutout.inspect(|cutout| cutout.preserve(&mut image));
    // The file's own mips would let a mask fade with distance.
    if !matches!(key.cutout, Some(coverage::Cutout::Mask(_))) {
        image.basis = Basis::new(bytes);
    }
    Ok(image)
}

/// The image's URI, if it names a file.
fn file<'a>(document: &Document<'a>, key: ImageKey) -> Option<&'a str> {
    document.root.images[key.image].uri.as_deref().filter(|uri| files::data_of(uri).is_none())
}

fn name(document: &Document, key: ImageKey) -> String {
    name_or_index(&[file(document, key).unwrap_or_default(), name_of(&document.root.images[key.image].name)], key.image)
}

fn place(document: &Document, key: ImageKey) -> String {
    format!("image {}", name(document, key))
}
