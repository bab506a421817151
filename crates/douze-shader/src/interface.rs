//! The values that flow into and out of a shader stage.

use douze_types::{Semantic, ShaderStage};
use spirv::{BuiltIn, StorageClass};

use crate::binary::Id;
use crate::declarations::{Declarations, Variable};
use crate::types::{Scalar, Shape, Type};
use crate::usage::Usage;

/// An input or an output of a shader.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Varying {
    /// Its name in the source, for messages.
    pub name: String,
    /// Its HLSL semantic, if the compiler recorded it. DXC does; Slang does not.
    pub semantic: Option<Semantic>,
    /// Its first location, or `None` for a system value.
    pub location: Option<u32>,
    /// Its first component within that location.
    pub component: u32,
    /// Whether a mesh shader gives it once for each primitive, and not for each vertex.
    pub is_per_primitive: bool,
    /// The system value that it is.
    pub built_in: Option<BuiltIn>,
    /// How many locations it takes: more than one for a matrix or an array.
    pub rows: u32,
    /// How many components each row has.
    pub components: u32,
    /// The kind of those components.
    pub scalar: Scalar,
    /// The geometry shader's stream that it belongs to, and otherwise 0.
    pub stream: u32,
    /// Whether it is one scalar or vector.
    pub is_vector: bool,
    /// Whether it is that or an array of those, which stream output can capture.
    pub can_be_captured: bool,
    /// Whether it can be among [`Rebinding::retyped`](crate::Rebinding::retyped).
    pub can_be_retyped: bool,
    pub(crate) variable: Id,
    pub(crate) pointee: Id,
}

impl Varying {
    /// Whether one of its rows is at `location`.
    pub fn covers(&self, location: u32) -> bool {
        let row = self.location.and_then(|first| location.checked_sub(first));
        row.is_some_and(|row| row < self.rows)
    }
}

/// The variables of one storage class, in location order after the system values.
pub(crate) fn reflect(
    known: &Declarations,
    usage: &Usage,
    stage: ShaderStage,
    class: StorageClass,
) -> Vec<Varying> {
    let per_vertex = match stage {
        ShaderStage::Hull => true,
        ShaderStage::Domain | ShaderStage::Geometry => class == StorageClass::Input,
        ShaderStage::Mesh => class == StorageClass::Output,
        _ => false,
    };
    let variables = known.variables.iter().filter(|variable| variable.class == class);
    let mut varyings: Vec<_> =
        variables.map(|next| varying(known, usage, next, per_vertex)).collect();
    varyings.sort_by_key(|varying| varying.location);
    varyings
}

fn varying(known: &Declarations, usage: &Usage, variable: &Variable, per_vertex: bool) -> Varying {
    let Variable { id, pointee, .. } = *variable;
    let (decorations, name) = (known.decorations_of(id), known.name_of(id));
    let declared = match known.type_of(pointee).shape {
        Shape::Array { element, .. } if per_vertex && !decorations.is_per_patch => element,
        _ => pointee,
    };
    let (row, declared) = (known.type_of(known.element_of(declared).0), known.type_of(declared));
    // DXC also spells the semantic in the name, with or without `-fspv-reflect`.
    let from_name = || ["in.var.", "out.var."].iter().find_map(|prefix| name.strip_prefix(prefix));
    let semantic = match decorations.built_in {
        Some(BuiltIn::Position) => Some(Semantic::parse("SV_Position")),
        _ if known.is_translated => known.names.get(&id).map(|name| translated_semantic(name)),
        _ => known.semantics.get(&id).map(String::as_str).or_else(from_name).map(Semantic::parse),
    };
    let is_numeric = |it: Type| matches!(it.shape, Shape::Numeric) && it.components <= 4;
    let is_vector = is_numeric(declared);
    let is_list = matches!(declared.shape, Shape::Array { element, .. } if is_numeric(known.type_of(element)));
    Varying {
        semantic,
        name,
        location: decorations.location,
        component: decorations.component,
        is_per_primitive: decorations.is_per_primitive,
        built_in: decorations.built_in,
        rows: declared.locations,
        components: declared.components,
        scalar: declared.scalar,
        stream: decorations.stream,
        is_vector,
        can_be_captured: is_numeric(row),
        can_be_retyped: (is_vector || is_list)
            && row.bytes == 4 * row.components
            && !usage.indirect.contains(&id),
        variable: id,
        pointee,
    }
}

/// dxil-spirv writes `TEXCOORD_1`, and leaves out an index of 0.
fn translated_semantic(name: &str) -> Semantic {
    let numbered =
        name.rsplit_once('_').and_then(|(name, index)| Some((name, index.parse().ok()?)));
    let (name, index) = numbered.unwrap_or((name, 0));
    Semantic::new(name, index)
}
