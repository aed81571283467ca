//! A report's pictures, encoded and named.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use image::{
    ImageError, RgbImage,
    codecs::{jpeg::JpegEncoder, png::PngEncoder},
};
use serde::Serialize;

/// The page holds JPEGs, as PNGs of noisy pictures would make it several times as large.
const JPEG_QUALITY: u8 = 92;
const MOST_NAME_CHARACTERS: usize = 40;

/// One of each kind of picture.
#[derive(Clone, Debug, Serialize)]
pub struct Layers<T> {
    pub picture: T,
    /// The light that GI added.
    pub indirect: T,
    pub error: T,
}

/// The pictures of one mode.
pub type Pictures = Layers<RgbImage>;
/// The names of their files.
pub type Files = Layers<String>;

/// Encoded pictures, by the name of their file.
#[derive(Clone, Debug, Default)]
pub struct Album {
    pub pngs: Vec<(String, Vec<u8>)>,
    pub(super) data_uris: BTreeMap<String, String>,
}

impl Album {
    /// Adds the pictures of one mode. The camera's number keeps apart names that read alike in a file name.
    pub fn add(&mut self, number: usize, camera: &str, stem: &str, pictures: &Pictures) -> Result<Files, ImageError> {
        let safe = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '-' };
        let camera: String = camera.chars().take(MOST_NAME_CHARACTERS).map(safe).collect();
        let mut add = |suffix: &str, image| self.encode(format!("{number}-{camera}.{stem}{suffix}.png"), image);
        Ok(Files {
            picture: add("", &pictures.picture)?,
            indirect: add(".indirect", &pictures.indirect)?,
            error: add(".error", &pictures.error)?,
        })
    }

    fn encode(&mut self, name: String, image: &RgbImage) -> Result<String, ImageError> {
        let (mut png, mut jpeg) = (Vec::new(), Vec::new());
        image.write_with_encoder(PngEncoder::new(&mut png))?;
        image.write_with_encoder(JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY))?;
        self.pngs.push((name.clone(), png));
        self.data_uris.insert(name.clone(), format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg)));
        Ok(name)
    }
}
