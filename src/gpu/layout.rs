//! Rust structs laid out as WGSL lays out their twins.

use glam::{Mat4, UVec2, UVec4, Vec2, Vec3, Vec4};

/// What a field is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Float,
    Uint,
}

/// A type that can be a field of a [`GpuStruct`].
pub trait Field {
    const SCALAR: Scalar;
    const ALIGN: usize;
    const SIZE: usize;
    fn append(&self, bytes: &mut Vec<u8>);
}

macro_rules! plain_fields {
    ($($type:ty: $scalar:ident, $align:literal;)*) => {$(
        impl Field for $type {
            const SCALAR: Scalar = Scalar::$scalar;
            const ALIGN: usize = $align;
            const SIZE: usize = size_of::<Self>();

            fn append(&self, bytes: &mut Vec<u8>) {
                bytes.extend_from_slice(bytemuck::bytes_of(self));
            }
        }
    )*};
}

plain_fields! {
    f32: Float, 4;
    Vec2: Float, 8;
    Vec3: Float, 16;
    Vec4: Float, 16;
    Mat4: Float, 16;
    u32: Uint, 4;
    UVec2: Uint, 8;
    UVec4: Uint, 16;
}

impl<T: Field, const N: usize> Field for [T; N] {
    const SCALAR: Scalar = T::SCALAR;
    const ALIGN: usize = T::ALIGN;
    const SIZE: usize = T::SIZE.next_multiple_of(T::ALIGN) * N;

    fn append(&self, bytes: &mut Vec<u8>) {
        self.iter().for_each(|item| write_field(item, bytes));
        bytes.resize(bytes.len().next_multiple_of(T::ALIGN), 0);
    }
}

/// One field of a [`GpuStruct`], for comparison with the shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FieldInfo {
    pub name: &'static str,
    pub scalar: Scalar,
    pub align: usize,
    pub size: usize,
}

/// A struct with a twin in WGSL. Declare one with [`gpu_struct!`](crate::gpu_struct).
pub trait GpuStruct {
    const FIELDS: &'static [FieldInfo];

    /// Appends the fields to `bytes`, whose length is a multiple of the struct's alignment.
    fn write_fields(&self, bytes: &mut Vec<u8>);

    /// Appends the struct, padded as an array's element is.
    fn write(&self, bytes: &mut Vec<u8>) {
        self.write_fields(bytes);
        let align = Self::FIELDS.iter().map(|field| field.align).max().unwrap_or(1);
        bytes.resize(bytes.len().next_multiple_of(align), 0);
    }
}

#[doc(hidden)]
pub fn write_field<T: Field>(field: &T, bytes: &mut Vec<u8>) {
    bytes.resize(bytes.len().next_multiple_of(T::ALIGN), 0);
    field.append(bytes);
}

/// The bytes of a WGSL array of `items`. WGSL has no empty arrays, so none gives one default element.
pub fn pack<T: GpuStruct + Default>(items: &[T]) -> Vec<u8> {
    let mut bytes = Vec::new();
    items.iter().for_each(|item| item.write(&mut bytes));
    if items.is_empty() {
        T::default().write(&mut bytes);
    }
    bytes
}

/// Declares a [`GpuStruct`]. Padding is implied, and the graph checks the fields against the shader's.
///
/// ```
/// wgpu_ssgi::gpu_struct! {
///     struct Fog {
///         density: f32,
///         color: glam::Vec3,
///     }
/// }
/// assert_eq!(wgpu_ssgi::gpu::pack(&[Fog::default()]).len(), 32);
/// ```
#[macro_export]
macro_rules! gpu_struct {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        $vis struct $name {
            $($(#[$field_meta])* $field_vis $field: $type,)*
        }

        impl $crate::gpu::GpuStruct for $name {
            const FIELDS: &'static [$crate::gpu::FieldInfo] = &[$($crate::gpu::FieldInfo {
                name: stringify!($field),
                scalar: <$type as $crate::gpu::Field>::SCALAR,
                align: <$type as $crate::gpu::Field>::ALIGN,
                size: <$type as $crate::gpu::Field>::SIZE,
            }),*];

            fn write_fields(&self, bytes: &mut Vec<u8>) {
                $($crate::gpu::write_field(&self.$field, bytes);)*
            }
        }
    };
}
