// What a host's decoder makes of one texel of its GBuffer.

struct HostSurface {
    // In world space.
    normal: vec3f,
    // Perceptual: the square root of GGX's alpha.
    roughness: f32,
    // Diffuse reflectance, which is black for a metal, and specular reflectance at normal incidence.
    albedo: vec3f,
    f0: vec3f,
    // The part of the lit colour that the surface emits, pre-exposed like it.
    emission: vec3f,
}
