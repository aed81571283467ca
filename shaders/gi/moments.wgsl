// Weighted mean and variance of light, and variance clipping (Salvi 2016).

struct Moments {
    sum: vec3f,
    weight: f32,
    squares: vec3f,
}

fn with_sample(moments: Moments, light: vec3f, weight: f32) -> Moments {
    let weighted = light * weight;
    return Moments(moments.sum + weighted, moments.weight + weight, moments.squares + weighted * light);
}

fn mean_of(moments: Moments) -> vec3f {
    return moments.sum / max(moments.weight, 1e-30);
}

fn deviation_of(moments: Moments) -> vec3f {
    let mean = mean_of(moments);
    return sqrt(max(moments.squares / max(moments.weight, 1e-30) - mean * mean, vec3f(0.0)));
}

// Keeps `history` within `gamma` deviations of the mean. A `gamma` of 0 or less leaves it alone.
fn clip_history(history: vec3f, mean: vec3f, deviation: vec3f, gamma: f32) -> vec3f {
    return select(history, clamp(history, mean - gamma * deviation, mean + gamma * deviation), gamma > 0.0);
}
