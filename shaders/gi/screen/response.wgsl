// How far a cell trusts its history, and how widely it filters.
//
// A cell follows how each new frame differs from its history: the running mean of that is the drift, and the deviation
// from the drift is the noise. Drift that noise cannot explain is a change of light, whatever caused it.

import package::gi::screen::{chain::chain, texels::{MOST_BLUR, Trend, blur_share}};

// The Gaussian's sigma in cells, at the least and the most blur.
const LEAST_SIGMA = 0.8;
const MOST_SIGMA = 8.0;
// Frame n gets a weight of this over n + this - 1. Above 1 it forgets the first frames, which lack further bounces.
const FORGETTING = 2.0;
// The weight of a new frame in the drift, and the least in the noise.
const DRIFT_ALPHA = 0.25;
const NOISE_ALPHA = 0.08;
// A frame counts as at most this many deviations in the noise, so that a sudden change is not taken for more of it.
const MOST_DEVIATIONS = 2.5;
// About a standard deviation over the mean distance from the mean.
const DEVIATION_PER_DISTANCE = 1.3;
const LEAST_NOISE = 0.004;
// What a cell that has just come into view takes its noise to be.
const FIRST_NOISE = vec2f(1.0, 0.1);
// Noise falls with the filter's width and blur grows with it. This many cells times the root of the noise that would
// be left by a sigma of one cell balances the two.
const SIGMA_PER_NOISE = 9.0;
// A frame adds at most this many deviations to the drift, and this many times the drift so far if it goes the same way.
const OUTLIER = 2.0;
const DRIFT_GROWTH = 4.0;
// A change that is being followed needs less proof that it goes on: this many frames of its pace count as drift.
const HYSTERESIS = 4.0;
// A cell's own filter asks this many times `clamp_gamma`, since it gives more false alarms than the wide one.
const NARROW_GAMMA = 1.3;

fn sigma_of(blur: u32) -> f32 {
    return LEAST_SIGMA * exp2(log2(MOST_SIGMA / LEAST_SIGMA) * blur_share(blur));
}

fn alpha_at(age: f32) -> f32 {
    return FORGETTING / (age + FORGETTING);
}

fn age_at(alpha: f32) -> f32 {
    return FORGETTING / alpha - FORGETTING;
}

fn blur_for(age: f32, trend: Trend) -> u32 {
    let alpha = max(alpha_at(age), chain.diffuse_alpha);
    let left = select(trend.noise.x, FIRST_NOISE.x, age == 0.0) * sqrt(alpha / (2.0 - alpha));
    let sigma = min(SIGMA_PER_NOISE * sqrt(left), chain.most_sigma);
    return u32(saturate(log2(sigma / LEAST_SIGMA) / log2(MOST_SIGMA / LEAST_SIGMA)) * f32(MOST_BLUR) + 0.5);
}

// `surprise` is this frame's difference under the cell's own filter and the wide one. The noise of the first is kept as
// it would be under a sigma of one cell.
fn next_trend(trend: Trend, surprise: vec2f, age: f32, sigma: f32) -> Trend {
    if age == 0.0 {
        return Trend(trend.lean, 0.0, vec2f(0.0), FIRST_NOISE);
    }
    let strayed = min(abs(surprise - trend.drift) * vec2f(sigma, 1.0), MOST_DEVIATIONS * trend.noise);
    let noise = mix(trend.noise, strayed * DEVIATION_PER_DISTANCE, max(NOISE_ALPHA, alpha_at(age + 1.0)));
    // One bright ray is no change of light, so a frame counts in full only once others have gone the same way.
    let limit =
        OUTLIER * trend.noise / vec2f(sigma, 1.0) + DRIFT_GROWTH * max(trend.drift * sign(surprise), vec2f(0.0));
    let drift = mix(trend.drift, clamp(surprise, -limit, limit), DRIFT_ALPHA);
    return Trend(trend.lean, trend.pace, drift, max(noise, vec2f(LEAST_NOISE)));
}

// The share of each drift that lies beyond `clamp_gamma` of its own deviations.
fn change_in(trend: Trend, sigma: f32) -> vec2f {
    let deviation = trend.noise * vec2f(NARROW_GAMMA / sigma, 1.0) * sqrt(DRIFT_ALPHA / (2.0 - DRIFT_ALPHA));
    let drift = abs(trend.drift + vec2f(0.0, HYSTERESIS * trend.pace));
    let beyond = saturate(1.0 - chain.clamp_gamma * deviation / max(drift, vec2f(1e-9)));
    return select(vec2f(0.0), beyond, chain.clamp_gamma > 0.0);
}
