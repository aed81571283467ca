//! Images and image sequences that passes read.

use std::path::{Path, PathBuf};

use half::f16;
use image::{ColorType, DynamicImage, ImageReader, Rgb32FImage};
use wgpu::util::DeviceExt;

use super::{PipelineError, error::Document, schema};
use crate::{
    asset::{Environment, load_environment},
    gpu::Gpu,
    platform,
};

/// One or more files, of which only the latest to be shown is on the GPU.
#[derive(Debug)]
pub struct Sequence {
    files: Vec<PathBuf>,
    hold: u32,
    shown: (usize, wgpu::Texture),
}

impl Sequence {
    /// Calls `watch` with the paths whose change may change the result.
    pub fn open(
        gpu: &Gpu,
        document: &Document,
        image: &schema::Image,
        watch: &mut impl FnMut(&Path),
    ) -> Result<Self, PipelineError> {
        let path = document.beside(image.path.get_ref());
        let failed = |cause: String| document.error(&image.path, format_args!("{}: {cause}", path.display()));
        if path.file_name().is_some_and(|name| name.as_encoded_bytes().contains(&b'#')) {
            watch(&path.with_file_name("."));
        }
        let files = files(&path).map_err(|error| failed(error.to_string()))?;
        let first = files.first().ok_or_else(|| failed("no file has such a name, with digits in place of #".into()))?;
        watch(first);
        let shown = (0, upload(gpu, first).map_err(failed)?);
        Ok(Self { files, hold: image.hold.map_or(1, Into::into), shown })
    }

    /// The image for a picture's number. A sequence repeats, before its start too.
    pub fn at(
        &mut self,
        gpu: &Gpu,
        picture: i64,
        watch: &mut impl FnMut(&Path),
    ) -> Result<&wgpu::Texture, PipelineError> {
        let index = picture.div_euclid(self.hold.into()).rem_euclid(self.files.len() as i64) as usize;
        if index != self.shown.0 {
            let file = &self.files[index];
            let texture = upload(gpu, file).inspect_err(|_| watch(file));
            self.shown = (index, texture.map_err(|cause| PipelineError::file(file, cause))?);
        }
        Ok(&self.shown.1)
    }
}

/// The file itself, or those whose names have a number in place of its `#`, in the order of the numbers.
pub fn files(path: &Path) -> std::io::Result<Vec<PathBuf>> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let Some((before, after)) = name.split_once('#') else { return Ok(vec![path.into()]) };
    let after = after.trim_start_matches('#');
    let number =
        |path: &Path| path.file_name()?.to_str()?.strip_prefix(before)?.strip_suffix(after)?.parse::<u64>().ok();
    let mut files = Vec::new();
    for name in platform::names_in(&path.with_file_name(""))? {
        let path = path.with_file_name(name);
        files.extend(number(&path).map(|number| (number, path)));
    }
    files.sort();
    Ok(files.into_iter().map(|(_, path)| path).collect())
}

/// A Radiance file is read as a sky is, since `image` takes only one of its signatures and orders.
fn decode(path: &Path) -> Result<DynamicImage, String> {
    let mut reader =
        ImageReader::new(std::io::BufReader::new(platform::open(path).map_err(|error| error.to_string())?));
    image::ImageFormat::from_path(path).into_iter().for_each(|format| reader.set_format(format));
    let reader = reader.with_guessed_format().map_err(|error| error.to_string())?;
    if reader.format() != Some(image::ImageFormat::Hdr) {
        return reader.decode().map_err(|error| error.to_string());
    }
    let Environment { width, height, texels } = load_environment(path).map_err(|error| error.to_string())?;
    Ok(Rgb32FImage::from_fn(width, height, |x, y| texels[(y * width + x) as usize].into()).into())
}

/// Values stay as the file has them, so an 8-bit image is sRGB-encoded, as the tone-mapped picture is.
fn upload(gpu: &Gpu, path: &Path) -> Result<wgpu::Texture, String> {
    platform::size(path).map_err(|error| error.to_string())?;
    let image = decode(path)?;
    let (width, height, limit) = (image.width(), image.height(), gpu.device.limits().max_texture_dimension_2d);
    if width.min(height) == 0 || width.max(height) > limit {
        return Err(format!("it is {width}x{height}; each side must be from 1 to {limit} on this adapter"));
    }
    let (format, texels) = match image.color() {
        ColorType::Rgb32F | ColorType::Rgba32F => {
            let half = |&value: &f32| f16::from_f32(value.min(f16::MAX.into())).to_le_bytes();
            (wgpu::TextureFormat::Rgba16Float, image.into_rgba32f().iter().flat_map(half).collect())
        }
        _ => (wgpu::TextureFormat::Rgba8Unorm, image.into_rgba8().into_raw()),
    };
    let descriptor = wgpu::TextureDescriptor {
        label: Some("pipeline image"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    Ok(gpu.device.create_texture_with_data(&gpu.queue, &descriptor, Default::default(), &texels))
}
