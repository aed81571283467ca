//! Every variant of every shader links, validates, and translates for Vulkan, Metal and Direct3D.

use std::collections::BTreeSet;

use naga::back::{hlsl, msl, spv};
use wgpu_ssgi::gpu::{Linked, Shaders};

/// Flags that a shader's pass always sets, by the start of its path.
const ALWAYS: [(&str, &[&str]); 4] = [
    ("gi/hybrid/trace", &["traced", "coarse_hits"]),
    ("gi/reference/trace", &["traced"]),
    ("passes/stage/catch", &["traced"]),
    ("gi/screen/accumulate", &["vertical"]),
];
/// Flags that no other pass sets.
const FIXED: [&str; 3] = ["traced", "coarse_hits", "vertical"];
/// Flags that choose one alternative among several.
const EXCLUSIVE: [[&str; 2]; 2] = [["square_filter", "separable_filter"], ["ambient_input", "sky_input"]];

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The flags that a shader and all it may import test.
fn flags(shader: &str, sources: &[(String, &str)]) -> BTreeSet<String> {
    let mut reached = vec![sources.iter().find(|(path, _)| path == shader).unwrap()];
    let mut next = 0;
    while let Some((_, text)) = reached.get(next) {
        let imports = text.split("import package").skip(1).flat_map(|rest| rest.split(';').next());
        let words: Vec<Vec<&str>> = imports.map(|import| import.split(|c| !is_word(c)).collect()).collect();
        let imported = |path: &str| words.iter().any(|import| path.split('/').all(|part| import.contains(&part)));
        reached.extend(
            sources.iter().filter(|source| imported(&source.0) && !reached.contains(source)).collect::<Vec<_>>(),
        );
        next += 1;
    }
    let conditions =
        reached.iter().flat_map(|(_, text)| text.split("@if(").skip(1).flat_map(|rest| rest.split(')').next()));
    conditions
        .flat_map(|condition| condition.split(|c| !is_word(c)))
        .filter(|flag| !flag.is_empty() && !FIXED.contains(flag))
        .map(String::from)
        .collect()
}

/// No flag, each flag, each pair, and as many as go together. No `@if` joins more than two.
fn variants(flags: &BTreeSet<String>) -> BTreeSet<BTreeSet<&str>> {
    let flags = || flags.iter().map(String::as_str);
    let pairs = flags().flat_map(|a| flags().map(move |b| BTreeSet::from([a, b])));
    let most = flags().filter(|flag| EXCLUSIVE.iter().all(|[first, _]| first != flag)).collect();
    let possible =
        |variant: &BTreeSet<&str>| !EXCLUSIVE.iter().any(|pair| pair.iter().all(|flag| variant.contains(flag)));
    pairs.chain([BTreeSet::new(), most]).filter(possible).collect()
}

fn translate(Linked { module, info, .. }: &Linked) -> Result<(), Box<dyn std::error::Error>> {
    spv::write_vec(module, info, &spv::Options::default(), None)?;
    let metal = msl::Options { lang_version: (2, 4), ..Default::default() };
    let (_, translated) = msl::write_string(module, info, &metal, &Default::default())?;
    translated.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
    let reflected =
        hlsl::Writer::new(&mut String::new(), &Default::default(), &Default::default()).write(module, info, None)?;
    Ok(reflected.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?)
}

#[test]
fn every_variant_translates_to_spirv_msl_and_hlsl() {
    let (shaders, sources) = (Shaders::default(), Shaders::built_in());
    let entry_points: Vec<_> =
        sources.iter().filter(|(_, text)| ["@compute", "@vertex"].iter().any(|stage| text.contains(stage))).collect();
    assert!(entry_points.len() >= 20);
    let mut failures = Vec::new();
    for (shader, _) in entry_points {
        let always = ALWAYS.iter().filter(|(path, _)| shader.starts_with(path)).flat_map(|(_, flags)| *flags);
        for variant in variants(&flags(shader, &sources)) {
            let features: Vec<&str> = variant.into_iter().chain(always.clone().copied()).collect();
            let result = shaders.link(shader, &features).map_err(Box::from).and_then(|linked| translate(&linked));
            failures.extend(result.err().map(|error| format!("{shader} with {features:?}: {error}")));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
