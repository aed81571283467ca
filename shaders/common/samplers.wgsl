// The graph binds these by itself.

var point_sampler: sampler;
var linear_sampler: sampler;
// Linear, wrapping horizontally.
var panorama_sampler: sampler;
// Passes where the reference is at least as near as the texel, under reversed depth.
var shadow_sampler: sampler_comparison;
