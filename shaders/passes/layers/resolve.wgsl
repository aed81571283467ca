// Lays the layers, with their indirect and refracted light, over the opaque scene.

import package::common::{
    math::{max3, mean3, storable},
    packing::unpack_rgb9e5,
    random::seed_random,
    view::{view, view_position},
};
import package::gi::layers::rays::{DIFFUSE, layer_plan};
import package::passes::layers::{
    change::{add_change, begin_change, trust_in},
    denoise::{Past, denoised, layer_samples, leads, load_past, pack_past, sliding_speed},
    list::IS_INCOMPLETE,
    refract::refracted_screen,
    texels::{Lead, unpack_lead},
};

var opaque_color: texture_2d<f32>;
var layers_direct: texture_2d<f32>;
var layers_weights: texture_2d<f32>;
var passing: texture_2d<u32>;
var new_past_layers: texture_storage_2d<rgba32uint, write>;
var layered_color: texture_storage_2d<rgba16float, write>;

// The diffuse, glossy and refracted light where `wanted`. Every thread of the workgroup calls this.
fn indirect_light(pixel: vec2u, thread: u32, has_lead: bool, wanted: vec3<bool>) -> mat3x3f {
    begin_change(thread);
    var lead: Lead;
    var position: vec3f;
    var past: Past;
    if has_lead {
        lead = unpack_lead(textureLoad(leads, pixel, 0));
        position = view_position(vec2f(pixel) + 0.5, lead.depth);
        past = load_past(pixel, lead, position);
    }
    workgroupBarrier();
    if has_lead {
        let sample = textureLoad(layer_samples, pixel, 0);
        for (var index = 0u; index < 3u; index++) {
            if sample.y == DIFFUSE + index && past.ages[index] > 1.0 {
                add_change(index, unpack_rgb9e5(sample.x), past.light[index]);
            }
        }
    }
    workgroupBarrier();

    var now: Past;
    var words = vec4u(0u);
    if has_lead {
        seed_random(pixel, view.frame + 0x55555555u);
        let speed = sliding_speed(pixel, lead, position);
        for (var index = 0u; index < 3u; index++) {
            if wanted[index] {
                let found = denoised(pixel, lead, position, DIFFUSE + index, past, trust_in(index), speed);
                now.light[index] = found.rgb;
                now.ages[index] = found.a;
            }
        }
        words = pack_past(now, lead.depth);
    }
    if all(pixel < view.size) {
        textureStore(new_past_layers, pixel, words);
    }
    return now.light;
}

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let inside = all(id.xy < view.size);
    let plan = select(vec4u(0u), textureLoad(layer_plan, min(id.xy, view.size - 1u), 0), inside);
    var color = textureLoad(opaque_color, min(id.xy, view.size - 1u), 0);
    var shares = vec4u(0u);
    var weights = vec4f(0.0);
    if plan.w != 0u {
        shares = textureLoad(passing, id.xy, 0);
        weights = textureLoad(layers_weights, id.xy, 0);
    }
    var light: mat3x3f;
    var wanted = vec3(max3(weights.rgb) > 0.0, weights.a > 0.0, false);
    @if(world_rays) wanted.z = plan.z != 0u;
    @if(lit) light = indirect_light(id.xy, thread, plan.y != 0u, wanted);
    @if(bends_screen) if plan.z != 0u {
        light[2] = refracted_screen(id.xy, bitcast<f32>(plan.z));
    }

    if plan.w != 0u {
        let direct = textureLoad(layers_direct, id.xy, 0);
        let through = unpack_rgb9e5(shares.x);
        let totals = unpack2x16float(shares.w);
        // Layers that are missing from the list hide nothing, so that too much shows of the others.
        let excess = select(1.0, max((direct.a + 0.01) / (totals.y + 0.01), 1.0), (plan.w & IS_INCOMPLETE) != 0u);
        let own = (direct.rgb + weights.rgb * light[0] + weights.a * light[1]) / excess;
        let radiance = own + unpack_rgb9e5(shares.y) * light[2] + through * color.rgb;
        color = vec4f(storable(radiance), totals.x + mean3(through) * color.a);
    }
    if inside {
        textureStore(layered_color, id.xy, color);
    }
}
