//! Changes to the JSON without which the `gltf` crate would refuse a usable file, or misread a broken one.

use serde_json::{Value, json};

/// Stands for an index that is left out, as it does in the crate's `Texture::source`.
pub const NO_INDEX: usize = u32::MAX as usize;

pub fn apply(root: &mut Value) {
    retype_numbers(root);
    for (path, default) in [
        // glTF lets these be absent.
        ("scenes/*/nodes", json!([])),
        ("animations/*/channels/*/target/node", json!(NO_INDEX)),
        // glTF requires these, but the rest of a file can be drawn without them.
        ("animations/*/channels", json!([])),
        ("animations/*/samplers", json!([])),
        ("cameras/*/type", json!("")),
        ("cameras/*/orthographic/xmag", json!(0)),
        ("meshes/*/primitives", json!([])),
        ("meshes/*/primitives/*/attributes", json!({})),
        ("skins/*/joints", json!([])),
        ("extensions/KHR_lights_punctual/lights", json!([])),
        ("extensions/KHR_lights_punctual/lights/*/type", json!("")),
        ("extensions/KHR_materials_variants/variants", json!([])),
        ("extensions/KHR_materials_variants/variants/*/name", json!("")),
    ] {
        fill(root, path, &default);
    }
}

/// Adds the last member of `path` wherever its parent lacks it. A `*` stands for each item of an array.
fn fill(json: &mut Value, path: &str, default: &Value) {
    match (json, path.split_once('/')) {
        (Value::Array(items), Some(("*", rest))) => items.iter_mut().for_each(|item| fill(item, rest, default)),
        (Value::Object(members), Some((key, rest))) => {
            if let Some(member) = members.get_mut(key) {
                fill(member, rest, default);
            }
        }
        (Value::Object(members), None) => {
            members.entry(path).or_insert_with(|| default.clone());
        }
        _ => {}
    }
}

/// glTF lets an integer be written as `1.0` or `1e2` (section 2.7), which serde would refuse. And the crate wraps an
/// index beyond 32 bits round to a valid one, whereas it refuses a float; only byte counts may be that large.
fn retype_numbers(json: &mut Value) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(retype_numbers),
        Value::Object(members) => {
            let others = members.iter_mut().filter(|(key, value)| !(key.starts_with("byte") && value.is_u64()));
            others.for_each(|(_, value)| retype_numbers(value));
        }
        _ => {
            if let Some(number) = json.as_f64() {
                *json = if f64::from(number as u32) == number { (number as u32).into() } else { number.into() };
            }
        }
    }
}
