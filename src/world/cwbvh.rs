//! Builds compressed wide BVHs. obvhs's own helpers read a clock, which panics in a web page.

use obvhs::{
    BvhBuildParams,
    aabb::Aabb,
    bvh2::reinsertion::ReinsertionOptimizer,
    cwbvh::{CwBvh, bvh2_to_cwbvh::bvh2_to_cwbvh},
    ploc::PlocBuilder,
    splits::split_aabbs_preset,
    triangle::Triangle,
};

/// The tree that is quickest to build.
pub fn of_boxes(boxes: &[Aabb]) -> CwBvh {
    build(boxes, (0..boxes.len() as u32).collect(), BvhBuildParams::fastest_build())
}

/// A tree over triangles, of which the large ones are split first.
pub fn of_split_triangles(triangles: &[Triangle], params: BvhBuildParams) -> CwBvh {
    let mut boxes: Vec<Aabb> = triangles.iter().map(Triangle::aabb).collect();
    let mut indices = (0..boxes.len() as u32).collect();
    let areas = || boxes.iter().map(Aabb::half_area);
    let (mean, largest) = (areas().sum::<f32>() / boxes.len() as f32, areas().fold(0.0, f32::max));
    split_aabbs_preset(&mut boxes, &mut indices, triangles, mean, largest);
    build(&boxes, indices, BvhBuildParams { pre_split: true, ..params })
}

fn build(boxes: &[Aabb], indices: Vec<u32>, params: BvhBuildParams) -> CwBvh {
    let BvhBuildParams { ploc_search_distance, sort_precision, search_depth_threshold, .. } = params;
    let mut builder = PlocBuilder::with_capacity(boxes.len());
    let mut binary = builder.build(ploc_search_distance, boxes, indices, sort_precision, search_depth_threshold);
    binary.uses_spatial_splits = params.pre_split;
    ReinsertionOptimizer::default().run(&mut binary, params.reinsertion_batch_ratio, None);
    bvh2_to_cwbvh(&binary, params.max_prims_per_leaf.clamp(1, 3), true, false)
}
