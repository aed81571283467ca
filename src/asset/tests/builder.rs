//! Builds glTF files in memory.

use std::io::Cursor;

use bytemuck::Pod;
use image::{ImageFormat, RgbaImage};
use serde_json::{Value, json};

use crate::asset::{Asset, AssetError, LoadOptions, Primitive, load_bytes};

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U16: u32 = 5123;
pub const F32: u32 = 5126;

/// Counter-clockwise, facing +Z.
pub const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
pub const ORANGE: [u8; 4] = [255, 128, 0, 255];

#[derive(Clone)]
pub struct File {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl File {
    /// One node with one primitive that has nothing but these positions.
    pub fn with_positions(positions: &[[f32; 3]]) -> Self {
        let json = json!({"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{}]}]});
        let mut file = Self { json, binary: Vec::new() };
        file.attribute("POSITION", positions);
        file
    }

    pub fn triangle() -> Self {
        Self::with_positions(&TRIANGLE)
    }

    /// A triangle whose base colour is `image`.
    pub fn textured(image: &[u8]) -> Self {
        let mut file = Self::triangle();
        file.json["images"] = json!([{"name": "paint", "bufferView": file.view(image)}]);
        file.json["textures"] = json!([{"source": 0}]);
        file.material(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}));
        file
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn material(&mut self, material: Value) {
        self.primitive()["material"] = self.push("materials", material).into();
    }

    pub fn require(&mut self, extension: &str) {
        self.push("extensionsUsed", extension.into());
        self.push("extensionsRequired", extension.into());
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view<T: Pod>(&mut self, data: &[T]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": size_of_val(data)});
        self.binary.extend(bytemuck::cast_slice::<T, u8>(data));
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        self.push("bufferViews", view)
    }

    pub fn accessor<T: Pod, const N: usize>(&mut self, component: u32, data: &[[T; N]]) -> usize {
        let shape = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let view = self.view(data.as_flattened());
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "count": data.len(), "type": shape}),
        )
    }

    pub fn attribute<const N: usize>(&mut self, name: &str, data: &[[f32; N]]) {
        self.typed_attribute(name, F32, data);
    }

    /// Returns the accessor.
    pub fn typed_attribute<T: Pod, const N: usize>(
        &mut self,
        name: &str,
        component: u32,
        data: &[[T; N]],
    ) -> &mut Value {
        let accessor = self.accessor(component, data);
        self.primitive()["attributes"][name] = accessor.into();
        &mut self.json["accessors"][accessor]
    }

    pub fn indices(&mut self, indices: &[u16]) {
        self.primitive()["indices"] = self.accessor(U16, indices.as_chunks::<1>().0).into();
    }

    /// Adds an animation of node 0.
    pub fn animate<const N: usize>(&mut self, path: &str, interpolation: &str, times: &[f32], values: &[[f32; N]]) {
        let (input, output) = (self.accessor(F32, times.as_chunks::<1>().0), self.accessor(F32, values));
        let samplers = json!([{"input": input, "output": output, "interpolation": interpolation}]);
        self.push(
            "animations",
            json!({"samplers": samplers, "channels": [{"sampler": 0, "target": {"node": 0, "path": path}}]}),
        );
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + text.len() + self.binary.len()), word(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &word(self.binary.len()), b"BIN\0", &self.binary].concat()
    }

    pub fn try_load(&self) -> Result<Asset, AssetError> {
        load_bytes(&self.glb(), None, &LoadOptions::default())
    }

    #[track_caller]
    pub fn load(&self) -> Asset {
        self.try_load().unwrap()
    }

    #[track_caller]
    pub fn load_primitive(&self) -> Primitive {
        self.load().meshes.remove(0).primitives.remove(0)
    }

    #[track_caller]
    pub fn assert_refused(&self, expected: &str) {
        let message = self.try_load().map(drop).expect_err(expected).to_string();
        assert!(message.contains(expected), "{message:?} lacks {expected:?}");
    }

    /// Loads a file that must give exactly one warning.
    #[track_caller]
    pub fn load_warned(&self, expected: &str) -> Asset {
        let asset = self.load();
        assert!(matches!(&asset.warnings[..], [only] if only.contains(expected)), "{:?}", asset.warnings);
        asset
    }
}

/// The position of each corner.
pub fn corners(primitive: &Primitive) -> Vec<[f32; 3]> {
    primitive.indices.iter().map(|&index| primitive.vertices[index as usize].position.to_array()).collect()
}

/// 4x4 texels of [`ORANGE`].
pub fn orange(format: ImageFormat) -> Vec<u8> {
    encode(&RgbaImage::from_pixel(4, 4, ORANGE.into()), format)
}

pub fn encode(image: &RgbaImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn png() -> Vec<u8> {
    orange(ImageFormat::Png)
}

/// 4x4 texels of [`ORANGE`], without mips.
pub fn ktx2() -> Vec<u8> {
    super::uastc::ktx2(4, &[ORANGE])
}
