//! Gives a shader's resources their binding numbers.
//!
//! Any numbers would do, but Mesa 22.3's lavapipe writes outside an array when a branch begins with a value from a
//! stage's fourth uniform buffer, or from its eighth or later (`src_only_uses_uniforms` has the wrong stride). Shaders
//! branch on integers, so the buffers with most of those come first, and the fourth place stays unread.

use std::cmp::Reverse;

use wgpu::naga::{self, AddressSpace, ScalarKind, TypeInner};

use super::Binding;

/// Puts every resource without `@group` into group 0, at odd numbers.
pub(super) fn number(module: &mut naga::Module) {
    let integers = |ty| match &module.types[ty].inner {
        TypeInner::Struct { members, .. } => {
            members.iter().filter(|each| module.types[each.ty].inner.scalar_kind() == Some(ScalarKind::Uint)).count()
        }
        _ => 0,
    };
    let mut unbound: Vec<_> = module.global_variables.iter_mut().map(|(_, variable)| variable).collect();
    unbound.retain(|variable| {
        let resource =
            matches!(variable.space, AddressSpace::Uniform | AddressSpace::Storage { .. } | AddressSpace::Handle);
        resource && variable.binding.is_none()
    });
    unbound.sort_by_key(|variable| Reverse(integers(variable.ty)));
    for (binding, variable) in (1..).step_by(2).zip(unbound) {
        variable.binding = Some(naga::ResourceBinding { group: 0, binding });
    }
}

/// Binds the fourth uniform buffer once more, just before itself.
pub(super) fn skip_fourth_uniform(bindings: &mut Vec<Binding>) {
    bindings.sort_by_key(|binding| binding.entry.binding);
    let is_uniform = |binding: &&Binding| {
        matches!(binding.entry.ty, wgpu::BindingType::Buffer { ty: wgpu::BufferBindingType::Uniform, .. })
            && binding.entry.visibility != wgpu::ShaderStages::VERTEX
    };
    let uniforms: Vec<_> = bindings.iter().filter(is_uniform).collect();
    if (4..wgpu::Limits::default().max_uniform_buffers_per_shader_stage as usize).contains(&uniforms.len()) {
        let mut spare = uniforms[3].clone();
        spare.entry.binding -= 1;
        if bindings.iter().all(|other| other.entry.binding != spare.entry.binding) {
            bindings.insert(bindings.partition_point(|other| other.entry.binding < spare.entry.binding), spare);
        }
    }
}
