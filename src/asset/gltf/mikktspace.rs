//! MikkTSpace tangents, in time linear in the size of the mesh.

use meshopt::TangentOptions;

use crate::asset::Vertex;

/// The generator compares all pairs of faces around a vertex, so a huge fan would take minutes. Faces beyond this many
/// at one vertex get their own tangents, unsmoothed.
const MOST_FACES_AT_A_VERTEX: usize = 256;

/// What the generator reads of a vertex, and welds vertices by.
#[derive(Clone, Copy)]
#[repr(C)]
struct Input {
    position: [f32; 3],
    normal: [f32; 3],
    uv: [f32; 2],
}

/// A tangent and handedness for each of `indices`, following the UVs in `slot`.
pub fn corner_tangents(vertices: &[Vertex], indices: &[u32], slot: usize) -> Vec<[f32; 4]> {
    // glTF's v runs down the image, and a normal map's +Y points up. Adding 0 turns -0 into 0, so that equal vertices
    // have equal bytes.
    let input = |vertex: &Vertex| Input {
        position: (vertex.position + 0.0).into(),
        normal: (vertex.normal + 0.0).into(),
        uv: [vertex.uv[slot].x + 0.0, 0.0 - vertex.uv[slot].y],
    };
    let inputs: Vec<_> = vertices.iter().map(input).collect();
    let triangles = indices.as_chunks::<3>().0;
    let crowded = find_crowded(&inputs, triangles);
    let faces = || triangles.iter().zip(&crowded);

    let smooth: Vec<_> = faces().filter(|&(_, crowded)| !crowded).flat_map(|(triangle, _)| *triangle).collect();
    let mut smooth = generate(&inputs, &smooth).into_iter();
    let mut tangents = Vec::with_capacity(indices.len());
    for (triangle, &crowded) in faces() {
        if crowded {
            tangents.extend(generate(&triangle.map(|index| inputs[index as usize]), &[0, 1, 2]));
        } else {
            tangents.extend(smooth.by_ref().take(3));
        }
    }
    tangents
}

/// For each triangle, whether one of its vertices has too many faces already.
fn find_crowded(inputs: &[Input], triangles: &[[u32; 3]]) -> Vec<bool> {
    let (count, welded) = meshopt::generate_vertex_remap(inputs, None);
    let mut faces = vec![0; count];
    let mut add_face = |index: u32| {
        let faces = &mut faces[welded[index as usize] as usize];
        *faces += 1;
        *faces > MOST_FACES_AT_A_VERTEX
    };
    triangles.iter().map(|triangle| triangle.map(&mut add_face).contains(&true)).collect()
}

fn generate(inputs: &[Input], indices: &[u32]) -> Vec<[f32; 4]> {
    let positions: Vec<_> = inputs.iter().map(|input| input.position).collect();
    let normals: Vec<_> = inputs.iter().map(|input| input.normal).collect();
    let uvs: Vec<_> = inputs.iter().map(|input| input.uv).collect();
    meshopt::generate_tangents(Some(indices), &positions, &normals, &uvs, TangentOptions::Compatible)
}
