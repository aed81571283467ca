//! Swaps an à-trous denoiser into the GI, and prints its time and error beside the built-in denoiser's.
//!
//! The error is against the same march with many rays, no filter and a long history, so it is the denoiser's own.
//! Further bounces are off, since their slow build-up would hide it.
//!
//!     cargo run --release --example atrous -- 1280 720

mod host;

use std::error::Error;

use host::Host;
use wgpu_ssgi::{
    embed::{
        self, Camera, Chain, Channel, Denoise, Denoised, FrameTiming, Gi, GiView, HostFrame, Material, Mode,
        NormalEncoding, ScreenSettings, Stages,
    },
    glam::Vec4,
    graph::{Graph, Texture},
};

const SCORED_FRAMES: u32 = 8;
const CONVERGED_FRAMES: u32 = 128;

wgpu_ssgi::gpu_struct! {
    struct Level {
        stride: u32,
    }
}

struct Atrous;

impl Stages for Atrous {
    fn denoise(&self, graph: &mut Graph, chain: &Chain, raw: Texture) -> Denoised {
        let light = [1, 2, 4].into_iter().fold(raw, |noisy, stride| {
            let filtered = graph.texture("atrous", noisy.desc());
            graph
                .compute("atrous")
                .with(|pass| chain.bind(pass))
                .uniform("level", Level { stride })
                .read("noisy", noisy)
                .write("filtered", filtered)
                .dispatch(chain.size());
            filtered
        });
        Denoised { light, needs_y: false }
    }
}

struct BuiltIn;

impl Stages for BuiltIn {}

/// The indirect light after some frames, and the GI's median time if the adapter can tell.
type Outcome = (Vec<Vec4>, Option<f64>);

fn run(
    host: &Host,
    gi: &mut Gi,
    stages: &dyn Stages,
    settings: ScreenSettings,
    frames: u32,
) -> Result<Outcome, Box<dyn Error>> {
    let mut view = GiView::new(Mode::Screen(settings));
    let camera = Camera::new(host.view_from_world.to_cols_array(), host.clip_from_view.to_cols_array());
    let material = Material::Metallic { base_color: &host.base_color, metallic: Channel::G(&host.material) };
    let frame = HostFrame {
        normal_encoding: NormalEncoding::Unsigned,
        ..HostFrame::new(camera, &host.depth, &host.normal, Channel::R(&host.material), material, &host.lit)
    };
    let mut indirect = host.lit.clone();
    for _ in 0..frames {
        let mut encoder = host.device.create_command_encoder(&Default::default());
        indirect = gi.render_with(&mut encoder, &mut view, &frame, stages)?;
        host.queue.submit([encoder.finish()]);
    }
    let light = host.read(&indirect)?;
    let mut times: Vec<f64> = view.take_timings().iter().map(FrameTiming::gi_ms).collect();
    times.sort_by(f64::total_cmp);
    Ok((light, times.get(times.len() / 2).copied()))
}

/// The summed absolute difference over the sum of `truth`.
fn relative_error(light: &[Vec4], truth: &[Vec4]) -> f64 {
    let sum = |texel: Vec4| f64::from(texel.truncate().abs().element_sum());
    light.iter().zip(truth).map(|(&a, &b)| sum(a - b)).sum::<f64>() / truth.iter().copied().map(sum).sum::<f64>()
}

fn main() -> Result<(), Box<dyn Error>> {
    let sides: Vec<u32> = std::env::args().skip(1).map(|side| side.parse()).collect::<Result<_, _>>()?;
    let size =
        if sides.is_empty() { [320, 240] } else { sides.try_into().map_err(|_| "usage: atrous [WIDTH HEIGHT]")? };
    let host = Host::new(size, embed::requirements().timing_features)?;
    let mut gi = Gi::new(&host.device, &host.queue)?;
    gi.add_shader("atrous", include_str!("atrous.wgsl"));

    let usual = ScreenSettings { bounces: false, ..Default::default() };
    let unfiltered = ScreenSettings { denoise: Denoise::Off, ..usual };
    let converged = ScreenSettings { rays: 16, diffuse_alpha: 0.001, clamp_gamma: 0.0, ..unfiltered };
    let (truth, _) = run(&host, &mut gi, &BuiltIn, converged, CONVERGED_FRAMES)?;
    println!("{:12}{:>10}  error after {SCORED_FRAMES} frames", "denoiser", "GI ms");
    let rivals: [(&str, &dyn Stages, ScreenSettings); 3] =
        [("none", &BuiltIn, unfiltered), ("built-in", &BuiltIn, usual), ("à-trous", &Atrous, usual)];
    for (name, stages, settings) in rivals {
        let (light, ms) = run(&host, &mut gi, stages, settings, SCORED_FRAMES)?;
        let ms = ms.map_or("-".into(), |ms| format!("{ms:.3}"));
        println!("{name:12}{ms:>10}  {:.1}%", 100.0 * relative_error(&light, &truth));
    }
    Ok(())
}
