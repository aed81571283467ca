//! Whether the buffers that a pipeline requires of others can ever be there.

use super::{
    PipelineError,
    buffers::{MASK, Origin},
    definition::Definition,
    schema::Pass,
};
use crate::{cvar::is_named, frame::InjectionPoint};

/// The GI's buffers that hold floats in some mode, so that a pass can read them.
const GI_FLOATS: [&str; 7] =
    ["gi.raw", "gi.raw_specular", "gi.after_x", "gi.after_x_specular", "gi.diffuse", "gi.specular", "reference.rays"];
/// Those that are packed in every mode. A pyramid has a buffer for each level.
const GI_PACKED: [&str; 5] = ["gi.near", "gi.open", "gi.after_y", "gi.variance", "gi.age"];
const GI_PYRAMIDS: [&str; 2] = ["hzb.", "hzb.light."];
const PYRAMID_LEVELS: [&str; 5] = ["0", "1", "2", "3", "4"];

/// When a pass runs: by its point, its pipeline's priority, and the order of loading, in which the GI is first.
type Turn = (InjectionPoint, i32, usize);
const GI_TURN: Turn = (InjectionPoint::AfterDirectLight, 0, 0);

/// Checks `all[index]`. If the renderer has extensions besides the GI, they may write any buffer that `all` do not.
pub fn check(all: &[&Definition], index: usize, has_extensions: bool) -> Result<(), PipelineError> {
    let Definition { file, document, .. } = all[index];
    let turn = |index: usize, pass: &Pass| (pass.at, all[index].file.priority, index + 1);
    for name in file.requires.iter().filter(|name| file.origin(name.get_ref()) == Some(Origin::Foreign)) {
        let text = name.get_ref().as_str();
        let (owner, buffer) = text.split_once('.').unwrap_or_default();
        let is_level = |pyramid: &&str| text.strip_prefix(pyramid).is_some_and(|level| PYRAMID_LEVELS.contains(&level));
        let is_packed = GI_PACKED.contains(&text) || GI_PYRAMIDS.iter().any(is_level);
        let written: Result<Turn, String> = match all.iter().position(|other| is_named(&other.name, owner)) {
            _ if is_packed && file.passes.iter().any(|pass| pass.reads.contains(name)) => {
                Err("it is packed in every mode, and a pass can read only floats".into())
            }
            _ if is_packed || GI_FLOATS.contains(&text) => Ok(GI_TURN),
            Some(other) => match all[other].file.passes.iter().find(|pass| makes(pass, buffer, all[other])) {
                // Masks are drawn before any pass.
                Some(_) if buffer == MASK => continue,
                Some(pass) => Ok(turn(other, pass)),
                None => Err(format!("the pipeline {owner} has no buffer `{buffer}`")),
            },
            None if has_extensions => continue,
            None => Err(format!("the GI has no such buffer, and no pipeline named {owner} is running")),
        };
        let cause = match written {
            Ok(written) if written < turn(index, &file.passes[0]) => continue,
            Ok(_) => "it is not written before this pipeline's first pass; change `at` or `priority`".into(),
            Err(cause) => cause,
        };
        return Err(document.error(name, format_args!("the required `{name}` can never be there: {cause}")));
    }
    Ok(())
}

/// Whether a pass brings about a buffer that others can require.
fn makes(pass: &Pass, buffer: &str, definition: &Definition) -> bool {
    match buffer {
        MASK => pass.reads.iter().any(|name| name.get_ref() == MASK),
        _ => definition.file.buffers.contains_key(buffer) && pass.writes(buffer),
    }
}
