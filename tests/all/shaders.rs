//! Every variant of every shader links, validates, and translates for Vulkan, Metal and Direct3D.

use std::collections::BTreeSet;

use naga::back::{hlsl, msl, spv};
use wgpu_ssgi::gpu::{Linked, Shaders};

/// Flags that a shader's pass always sets, by the start of its path.
const ALWAYS: [(&str, &[&str]); 5] = [
    ("gi/hybrid/trace", &["traced", "coarse_hits"]),
    ("gi/layers/trace", &["traced"]),
    ("gi/reference/trace", &["traced"]),
    ("gi/screen/accumulate", &["vertical"]),
    ("passes/stage/catch", &["traced"]),
];
/// Flags that no other pass sets.
const FIXED: [&str; 3] = ["traced", "coarse_hits", "vertical"];
/// Flags that choose one alternative among several.
const EXCLUSIVE: [[&str; 2]; 2] = [["square_filter", "separable_filter"], ["ambient_input", "sky_input"]];

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The flags of each condition in a shader and in all it may import.
fn conditions<'a>(shader: &str, sources: &[(String, &'a str)]) -> BTreeSet<BTreeSet<&'a str>> {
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
    let is_free = |flag: &&str| !flag.is_empty() && !FIXED.contains(flag);
    conditions.map(|condition| condition.split(|c| !is_word(c)).filter(is_free).collect()).collect()
}

/// No flag, each flag, those of each condition, and as many as go together.
fn variants<'a>(conditions: &BTreeSet<BTreeSet<&'a str>>) -> BTreeSet<BTreeSet<&'a str>> {
    let flags = || conditions.iter().flatten().copied();
    let few = flags().map(|flag| BTreeSet::from([flag])).chain(conditions.iter().cloned());
    let most = flags().filter(|flag| EXCLUSIVE.iter().all(|[first, _]| first != flag)).collect();
    let possible =
        |variant: &BTreeSet<&str>| !EXCLUSIVE.iter().any(|pair| pair.iter().all(|flag| variant.contains(flag)));
    few.chain([BTreeSet::new(), most]).filter(possible).collect()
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
        for variant in variants(&conditions(shader, &sources)) {
            let features: Vec<&str> = variant.into_iter().chain(always.clone().copied()).collect();
            let result = shaders.link(shader, &features).map_err(Box::from).and_then(|linked| translate(&linked));
            failures.extend(result.err().map(|error| format!("{shader} with {features:?}: {error}")));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn no_line_is_wider_than_rustfmt_allows() {
    for (path, text) in Shaders::built_in() {
        assert_eq!(text.lines().find(|line| line.chars().count() > 120), None, "{path}");
    }
}
