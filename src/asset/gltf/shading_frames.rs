//! The normals and tangents that a triangle list lacks (section 3.7.2.1).

use glam::{Vec3, Vec4};

use super::mikktspace;
use crate::asset::Primitive;

/// Gives every vertex a unit normal and, if a normal map reads the UVs in `normal_map_uv`, a tangent.
pub fn complete(primitive: &mut Primitive, has_normals: bool, has_tangents: bool, normal_map_uv: Option<usize>) {
    if has_normals {
        repair_normals(primitive);
    } else {
        shade_flat(primitive);
    }
    // Stored tangents belong to stored normals, and are to be ignored without them.
    if let Some(slot) = normal_map_uv.filter(|_| !(has_normals && has_tangents)) {
        generate_tangents(primitive, slot);
    }
}

/// A unit direction and a handedness of ±1, even for a tangent of no length.
pub fn unit_tangent(tangent: Vec4, normal: Vec3) -> Vec4 {
    let any = || normal.normalize_or(Vec3::Z).any_orthonormal_vector();
    tangent.truncate().try_normalize().unwrap_or_else(any).extend(if tangent.w < 0.0 { -1.0 } else { 1.0 })
}

/// In double precision, where the cross product neither overflows nor vanishes.
fn face_normal(corners: [Vec3; 3]) -> Vec3 {
    let [a, b, c] = corners.map(|corner| corner.as_dvec3());
    (b - a).cross(c - a).try_normalize().map_or(Vec3::Z, |normal| normal.as_vec3())
}

/// Replaces stored normals of no length with that of a face that uses them.
fn repair_normals(Primitive { vertices, indices, .. }: &mut Primitive) {
    for triangle in indices.as_chunks::<3>().0 {
        for &corner in triangle {
            if vertices[corner as usize].normal == Vec3::ZERO {
                vertices[corner as usize].normal = face_normal(triangle.map(|index| vertices[index as usize].position));
            }
        }
    }
    // What is left is not drawn.
    vertices.iter_mut().filter(|vertex| vertex.normal == Vec3::ZERO).for_each(|vertex| vertex.normal = Vec3::Z);
}

/// Gives each corner its own vertex with its face's normal, in the base shape and in each morph target.
fn shade_flat(primitive: &mut Primitive) {
    let corners = std::mem::take(&mut primitive.indices);
    gather_vertices(primitive, &corners);
    primitive.indices = (0..corners.len() as u32).collect();
    let triangles = primitive.vertices.as_chunks_mut::<3>().0;
    for triangle in triangles.iter_mut() {
        let normal = face_normal(triangle.map(|vertex| vertex.position));
        triangle.iter_mut().for_each(|vertex| vertex.normal = normal);
    }
    for target in &mut primitive.targets {
        let moved = triangles.iter().zip(target.positions.as_chunks::<3>().0);
        let normals = moved.flat_map(|(triangle, offsets)| {
            [face_normal([0, 1, 2].map(|corner| triangle[corner].position + offsets[corner])) - triangle[0].normal; 3]
        });
        target.normals = normals.collect();
    }
}

/// A vertex whose corners get different tangents, as on a mirror seam, is split.
fn generate_tangents(primitive: &mut Primitive, slot: usize) {
    let tangents = mikktspace::corner_tangents(&primitive.vertices, &primitive.indices, slot);
    let corners = primitive.indices.iter().zip(&tangents);
    let corners: Vec<[u32; 5]> =
        corners.map(|(&index, &[x, y, z, w])| [index, x.to_bits(), y.to_bits(), z.to_bits(), w.to_bits()]).collect();
    let (count, indices) = meshopt::generate_vertex_remap(&corners, None);
    let mut sources = vec![0; count];
    for (&new, &old) in indices.iter().zip(&primitive.indices) {
        sources[new as usize] = old;
    }
    gather_vertices(primitive, &sources);
    for (&index, tangent) in indices.iter().zip(tangents) {
        let vertex = &mut primitive.vertices[index as usize];
        vertex.tangent = unit_tangent(tangent.into(), vertex.normal);
    }
    primitive.indices = indices;
    primitive.targets.iter_mut().for_each(|target| target.tangents.clear());
}

/// Rebuilds all per-vertex data so that vertex `i` is a copy of the old vertex `sources[i]`.
fn gather_vertices(primitive: &mut Primitive, sources: &[u32]) {
    let per_vertex = primitive.influences_per_vertex();
    gather(&mut primitive.influences, per_vertex, sources);
    gather(&mut primitive.vertices, 1, sources);
    for target in &mut primitive.targets {
        for displacements in [&mut target.positions, &mut target.normals, &mut target.tangents] {
            gather(displacements, 1, sources);
        }
    }
}

fn gather<T: Copy>(items: &mut Vec<T>, per_vertex: usize, sources: &[u32]) {
    if !items.is_empty() {
        let mut gathered = Vec::with_capacity(sources.len() * per_vertex);
        gathered.extend(sources.iter().flat_map(|&source| &items[source as usize * per_vertex..][..per_vertex]));
        *items = gathered;
    }
}
