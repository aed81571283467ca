// A room of boxes under one lamp, drawn to a GBuffer with direct light.

struct Block {
    low: vec3f,
    high: vec3f,
    color: vec3f,
    roughness: f32,
    metallic: f32,
}

const BLOCK_COUNT = 6u;
const WHITE = vec3f(0.8);
var<private> blocks: array<Block, BLOCK_COUNT> = array(
    Block(vec3f(-2.0, -0.1, -2.0), vec3f(2.0, 0.0, 2.0), WHITE, 0.9, 0.0),
    Block(vec3f(-2.0, 0.0, -2.1), vec3f(2.0, 3.0, -2.0), WHITE, 0.9, 0.0),
    Block(vec3f(-2.1, 0.0, -2.0), vec3f(-2.0, 3.0, 2.0), vec3f(0.8, 0.08, 0.06), 0.9, 0.0),
    Block(vec3f(2.0, 0.0, -2.0), vec3f(2.1, 3.0, 2.0), vec3f(0.1, 0.7, 0.15), 0.9, 0.0),
    Block(vec3f(-1.4, 0.0, -1.2), vec3f(-0.5, 1.7, -0.3), WHITE, 0.9, 0.0),
    Block(vec3f(0.5, 0.0, -0.5), vec3f(1.3, 0.8, 0.3), vec3f(1.0, 0.8, 0.4), 0.35, 1.0),
);
const LAMP = vec3f(0.2, 2.7, -0.9);
const LAMP_CANDELA = 9.0;
const PI = 3.14159265;

@group(0) @binding(0) var<uniform> clip_from_world: mat4x4f;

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
    let position = mix(blocks[block].low, blocks[block].high, corner);
    return Varyings(clip_from_world * vec4f(position, 1.0), position, normal, block);
}

fn is_shadowed(start: vec3f) -> bool {
    for (var index = 0u; index < BLOCK_COUNT; index++) {
        let low = (blocks[index].low - start) / (LAMP - start);
        let high = (blocks[index].high - start) / (LAMP - start);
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
    let block = blocks[input.block];
    let to_lamp = LAMP - input.position;
    let unshadowed = LAMP_CANDELA * saturate(dot(input.normal, normalize(to_lamp))) / dot(to_lamp, to_lamp);
    let irradiance = select(unshadowed, 0.0, is_shadowed(input.position + input.normal * 1e-3));
    return Targets(
        vec4f(block.color, 1.0),
        vec4f(input.normal * 0.5 + 0.5, 1.0),
        vec4f(block.roughness, block.metallic, 0.0, 0.0),
        vec4f(block.color * (1.0 - block.metallic) * irradiance / PI, 1.0),
    );
}
