//! Every variant of every shader links, validates, and translates for Vulkan, Metal, Direct3D and browsers.

use std::{collections::BTreeSet, error::Error, path::PathBuf};

use naga::{
    ShaderStage,
    back::{hlsl, msl, pipeline_constants::process_overrides, spv, wgsl},
};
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
/// Flags that are never set together.
const EXCLUSIVE: [[&str; 2]; 3] =
    [["square_filter", "separable_filter"], ["ambient_input", "sky_input"], ["host_packing", "tinted"]];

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
    let yields = |flag: &str, side: usize| {
        EXCLUSIVE.iter().any(|pair| pair[side] == flag && flags().any(|other| other == pair[1 - side]))
    };
    let most = [0, 1].map(|side| flags().filter(|flag| !yields(flag, side)).collect());
    let possible =
        |variant: &BTreeSet<&str>| !EXCLUSIVE.iter().any(|pair| pair.iter().all(|flag| variant.contains(flag)));
    few.chain(most).chain([BTreeSet::new()]).filter(possible).collect()
}

/// The WGSL that wgpu hands to a browser.
fn for_browser(Linked { module, info, .. }: &Linked) -> Result<String, Box<dyn Error>> {
    Ok(wgsl::write_string(module, info, wgsl::WriterFlags::empty())?)
}

/// The HLSL that wgpu hands to FXC for one entry point of a built-in shader. Its first line has that entry point's
/// name and profile.
fn for_fxc(Linked { module, info, .. }: &Linked, entry: &naga::EntryPoint) -> Result<String, Box<dyn Error>> {
    let options = hlsl::Options {
        shader_model: hlsl::ShaderModel::V5_1,
        special_constants_binding: Some(hlsl::BindTarget { space: 2, ..Default::default() }),
        zero_initialize_workgroup_memory: false,
        force_loop_bounding: false,
        ..Default::default()
    };
    let fragment = module.entry_points.iter().find(|other| other.stage == ShaderStage::Fragment);
    let fragment = fragment.filter(|_| entry.stage == ShaderStage::Vertex);
    let fragment = fragment.and_then(|fragment| hlsl::FragmentEntryPoint::new(module, &fragment.name));
    let (module, info) = process_overrides(module, info, Some((entry.stage, &entry.name)), &Default::default())?;
    let only = hlsl::PipelineOptions { entry_point: Some((entry.stage, entry.name.clone())) };
    let mut code = String::new();
    let mut reflected = hlsl::Writer::new(&mut code, &options, &only).write(&module, &info, fragment.as_ref())?;
    let name = reflected.entry_point_names.remove(0)?;
    Ok(format!("// {name} {}_{}\n{code}", entry.stage.to_hlsl_str(), options.shader_model.to_str()))
}

/// naga adds a draw's first vertex or instance to these only where the entry point itself names them.
fn has_counter_in_struct(module: &naga::Module) -> bool {
    use naga::{Binding::BuiltIn, BuiltIn::*};
    module.types.iter().any(|(_, ty)| match &ty.inner {
        naga::TypeInner::Struct { members, .. } => members
            .iter()
            .any(|member| matches!(member.binding, Some(BuiltIn(VertexIndex | InstanceIndex | NumWorkGroups)))),
        _ => false,
    })
}

/// Returns the code for other compilers to check, each with the end of a file name.
fn translate(linked: &Linked) -> Result<Vec<(String, String)>, Box<dyn Error>> {
    let Linked { module, info, .. } = linked;
    if has_counter_in_struct(module) {
        return Err("a struct holds vertex_index, instance_index or num_workgroups, which is wrong on Direct3D".into());
    }
    spv::write_vec(module, info, &spv::Options::default(), None)?;
    let metal = msl::Options { lang_version: (2, 4), ..Default::default() };
    let (_, translated) = msl::write_string(module, info, &metal, &Default::default())?;
    translated.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
    let stages = module.entry_points.iter().map(|entry| Ok((format!("{}.hlsl", entry.name), for_fxc(linked, entry)?)));
    stages.chain([for_browser(linked).map(|code| ("wgsl".into(), code))]).collect()
}

/// If `SHADER_VARIANTS` names a folder, it also leaves the WGSL and HLSL there, for Tint and FXC.
#[test]
fn every_variant_translates_to_spirv_msl_hlsl_and_wgsl() {
    let folder = std::env::var_os("SHADER_VARIANTS").map(PathBuf::from);
    let (shaders, sources) = (Shaders::default(), Shaders::built_in());
    let entry_points: Vec<_> =
        sources.iter().filter(|(_, text)| ["@compute", "@vertex"].iter().any(|stage| text.contains(stage))).collect();
    assert!(entry_points.len() >= 20);
    let mut failures = Vec::new();
    for (shader, _) in entry_points {
        let always = ALWAYS.iter().filter(|(path, _)| shader.starts_with(path)).flat_map(|(_, flags)| *flags);
        for variant in variants(&conditions(shader, &sources)) {
            let features: Vec<&str> = variant.into_iter().chain(always.clone().copied()).collect();
            let name = shader.replace('/', ".");
            let name = features.iter().fold(name, |name, feature| format!("{name}+{feature}"));
            match (shaders.link(shader, &features).map_err(Box::from).and_then(|linked| translate(&linked)), &folder) {
                (Err(error), _) => failures.push(format!("{name}: {error}")),
                (Ok(files), Some(folder)) => files.into_iter().for_each(|(end, code)| {
                    // A file's name has at most 255 bytes.
                    std::fs::write(folder.join(format!("{name:.200}.{end}")), code).unwrap();
                }),
                (Ok(_), None) => {}
            }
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
