//! The inputs of a pixel shader that follows a mesh shader.
//!
//! D3D matches these two stages by semantic, so the same pixel shader suits any order of outputs,
//! and does not say which belong to the primitive. Vulkan matches by location, and wants both sides
//! to say. So each input is decorated anew, as its output is.

use rustc_hash::FxHashSet;
use spirv::{Capability, Decoration, Op};

use super::writer::Writer;
use super::{MeshInput, Rebinding};
use crate::binary::{Id, Instruction};

/// The variables that have new decorations.
pub(super) struct MeshInputs(FxHashSet<Id>);

impl MeshInputs {
    pub fn declare(rebinding: &Rebinding, writer: &mut Writer<'_>) -> Self {
        let mut moved = FxHashSet::default();
        for &MeshInput { input, location, component, is_per_primitive } in &rebinding.mesh_inputs {
            let Some(id) = writer.module.inputs().get(input).map(|it| it.variable) else {
                continue;
            };
            moved.insert(id);
            writer.decorate(id, Decoration::Location, &[location]);
            if component != 0 {
                writer.decorate(id, Decoration::Component, &[component]);
            }
            if is_per_primitive {
                writer.decorate(id, Decoration::PerPrimitiveEXT, &[]);
            }
            if is_per_primitive && !writer.has(Capability::MeshShadingEXT) {
                writer.require(Capability::MeshShadingEXT);
                writer.require_extension("SPV_EXT_mesh_shader", u32::MAX);
                writer.require_version_1_4();
            }
        }
        Self(moved)
    }

    /// Whether `instruction` is one of their old decorations.
    pub fn replaces(&self, instruction: Instruction<'_>) -> bool {
        use Decoration::{Component, Location, PerPrimitiveEXT};
        let (Op::Decorate, &[id, decoration, ..]) = (instruction.op, instruction.operands) else {
            return false;
        };
        self.0.contains(&id)
            && matches!(
                Decoration::from_u32(decoration),
                Some(Location | Component | PerPrimitiveEXT)
            )
    }
}
