// A room of boxes under one lamp, drawn to a GBuffer with direct light.

struct Block {
    low: vec3f,
    roughness: f32,
    high: vec3f,
    metallic: f32,
    color: vec3f,
}

struct Room {
    clip_from_world: mat4x4f,
    lamp: vec3f,
    candela: f32,
    blocks: array<Block, BLOCK_COUNT>,
}

const BLOCK_COUNT = 6u;
const PI = 3.14159265;

@group(0) @binding(0) var<uniform> room: Room;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) @interpolate(flat) block: u32,
}

struct Targets {
    @location(0) base_color: vec4f,
    @location(1) normal: vec4f,
    // Roughness in R and metalness in G.
    @location(2) material: vec4f,
    @location(3) lit: vec4f,
}

// Six vertices to a face, and six faces to a block.
@vertex
fn vertex_main(@builtin(vertex_index) vertex: u32, @builtin(instance_index) block: u32) -> Varyings {
    var quad = array(vec2f(0.0, 0.0), vec2f(1.0, 0.0), vec2f(1.0, 1.0), vec2f(0.0, 0.0), vec2f(1.0, 1.0), vec2f(0.0, 1.0));
    let axis = vertex / 12u;
    let side = f32(vertex / 6u % 2u);
    var corner = vec3f(side);
    corner[(axis + 1u) % 3u] = quad[vertex % 6u].x;
    corner[(axis + 2u) % 3u] = quad[vertex % 6u].y;
    var normal = vec3f(0.0);
    normal[axis] = side * 2.0 - 1.0;
    let position = mix(room.blocks[block].low, room.blocks[block].high, corner);
    return Varyings(room.clip_from_world * vec4f(position, 1.0), position, normal, block);
}

fn is_shadowed(start: vec3f) -> bool {
    for (var index = 0u; index < BLOCK_COUNT; index++) {
        let low = (room.blocks[index].low - start) / (room.lamp - start);
        let high = (room.blocks[index].high - start) / (room.lamp - start);
        let enter = min(low, high);
        let leave = max(low, high);
        if max(max(enter.x, enter.y), max(enter.z, 0.0)) < min(min(leave.x, leave.y), min(leave.z, 1.0)) {
            return true;
        }
    }
    return false;
}

@fragment
fn fragment_main(input: Varyings) -> Targets {
    let block = room.blocks[input.block];
    let to_lamp = room.lamp - input.position;
    let unshadowed = room.candela * saturate(dot(input.normal, normalize(to_lamp))) / dot(to_lamp, to_lamp);
    let irradiance = select(unshadowed, 0.0, is_shadowed(input.position + input.normal * 1e-3));
    return Targets(
        vec4f(block.color, 1.0),
        vec4f(input.normal * 0.5 + 0.5, 1.0),
        vec4f(block.roughness, block.metallic, 0.0, 0.0),
        vec4f(block.color * (1.0 - block.metallic) * irradiance / PI, 1.0),
    );
}
