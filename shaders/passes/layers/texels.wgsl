// What the layers' shading leaves for their resolve, besides light.

import package::common::packing::{pack_direction, unpack_direction};

// The layer that has most of a pixel's indirect light.
struct Lead {
    depth: f32,
    // In view space.
    normal: vec3f,
    // Last frame's UV minus this frame's.
    motion: vec2f,
    // Of the glossy and of the refracted light.
    roughness: vec2f,
}

fn pack_lead(lead: Lead) -> vec4u {
    return vec4u(
        bitcast<u32>(lead.depth),
        pack_direction(lead.normal, 16u),
        pack2x16float(lead.motion),
        pack2x16unorm(lead.roughness),
    );
}

fn unpack_lead(words: vec4u) -> Lead {
    return Lead(
        bitcast<f32>(words.x), unpack_direction(words.y, 16u), unpack2x16float(words.z), unpack2x16unorm(words.w),
    );
}

// How glass shows the screen behind it.
struct Bend {
    // In pixels.
    offset: vec2f,
    // What the solid and its far face let through.
    tint: vec3f,
    roughness: f32,
}

fn pack_bend(bend: Bend) -> vec4u {
    let offset = clamp(bend.offset, vec2f(-6e4), vec2f(6e4));
    return vec4u(pack2x16float(offset), pack4x8unorm(vec4f(sqrt(bend.tint), bend.roughness)), 0u, 0u);
}

fn unpack_bend(words: vec4u) -> Bend {
    let rest = unpack4x8unorm(words.y);
    return Bend(unpack2x16float(words.x), rest.rgb * rest.rgb, rest.a);
}
