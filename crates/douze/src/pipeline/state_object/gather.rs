//! Reads the subobjects of a description, and those of its libraries, into one list of exports.

use douze_dxil::LibrarySubobject;
use douze_types::{
    ExportDesc, RaytracingPipelineConfig, RaytracingShaderConfig, RootSignatureFlags,
    StateObjectError, StateObjectFlags, StateObjectType,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::exports::{Choice, Definition, Export, Exports, Rank, RootKind, plain};
use super::{StateObject, StateObjectDesc, Subobject};
use crate::device::DeviceShared;
use crate::{Result, RootSignature, ShaderLibrary};

/// All that a description amounts to.
#[derive(Default)]
pub(super) struct Gathered {
    pub flags: StateObjectFlags,
    pub shader_config: Option<RaytracingShaderConfig>,
    pub pipeline_config: Option<RaytracingPipelineConfig>,
    pub exports: Exports,
}

/// Where something is declared: in the library at this index of the description, or else in the
/// description itself.
type Scope = Option<usize>;

/// How associations name a subobject.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    Index(usize),
    Name(&'a str),
}

struct Declared<'a> {
    key: Key<'a>,
    scope: Scope,
    kind: RootKind,
    signature: &'a RootSignature,
}

struct Association<'a> {
    key: Key<'a>,
    scope: Scope,
    exports: &'a [String],
}

#[derive(Default)]
struct Gatherer<'a> {
    all: Gathered,
    signatures: Vec<Declared<'a>>,
    associations: Vec<Association<'a>>,
    /// Every subobject that an association may name.
    associable: FxHashSet<Key<'a>>,
    /// The library that each new shader comes from.
    scopes: FxHashMap<&'a str, usize>,
}

/// The exports of `desc`, beside those of the object that it is added to.
pub(super) fn gather(
    shared: &DeviceShared,
    desc: &StateObjectDesc<'_>,
    parent: Option<&StateObject>,
) -> Result<Gathered> {
    let mut gatherer = Gatherer::default();
    parent.map(|parent| gatherer.inherit(parent, &[])).transpose()?;
    for (index, subobject) in desc.subobjects.iter().enumerate() {
        gatherer.add(shared, index, subobject)?;
    }
    for Declared { kind, signature, .. } in &gatherer.signatures {
        shared.check_owns(signature.device_id(), "root signature")?;
        let is_local = signature.desc().flags.contains(RootSignatureFlags::LOCAL_ROOT_SIGNATURE);
        if is_local != (*kind == RootKind::Local) {
            return Err(StateObjectError::RootSignatureKind { kind: kind.name() }.into());
        }
    }
    gatherer.associate(desc.object_type)?;
    Ok(gatherer.all)
}

/// Each of `offered` that `wanted` lists, or all if it lists none, with its name in the new object.
fn select<'a, T: Copy>(
    offered: impl Iterator<Item = (&'a str, T)>,
    wanted: &'a [ExportDesc],
    user: &str,
) -> Result<Vec<(&'a str, T)>, StateObjectError> {
    if wanted.is_empty() {
        return Ok(offered.collect());
    }
    let offered: FxHashMap<_, _> = offered.collect();
    let find = |export: &'a ExportDesc| {
        let name = plain(export.renames.as_ref().unwrap_or(&export.name));
        let missing = || StateObjectError::UnknownExport { name: name.into(), user: user.into() };
        Ok((plain(&export.name), *offered.get(name).ok_or_else(missing)?))
    };
    wanted.iter().map(find).collect()
}

impl Gathered {
    fn add_shader_config(&mut self, config: RaytracingShaderConfig) {
        let all = self.shader_config.get_or_insert(config);
        all.max_payload_size = all.max_payload_size.max(config.max_payload_size);
        all.max_attribute_size = all.max_attribute_size.max(config.max_attribute_size);
    }

    fn add_pipeline_config(&mut self, config: RaytracingPipelineConfig) {
        let all = self.pipeline_config.get_or_insert(config);
        all.max_recursion_depth = all.max_recursion_depth.max(config.max_recursion_depth);
        all.flags |= config.flags;
    }

    fn export(&mut self, name: &str, export: Export) -> Result<(), StateObjectError> {
        match self.exports.insert(name.into(), export) {
            None => Ok(()),
            Some(_) => Err(StateObjectError::DuplicateExport { name: name.into() }),
        }
    }
}

impl<'a> Gatherer<'a> {
    fn add(
        &mut self,
        shared: &DeviceShared,
        index: usize,
        subobject: &'a Subobject<'_>,
    ) -> Result<()> {
        let (key, scope) = (Key::Index(index), None);
        match *subobject {
            Subobject::Config(flags) => self.all.flags |= flags,
            Subobject::GlobalRootSignature(signature) => {
                self.signatures.push(Declared { key, scope, kind: RootKind::Global, signature });
            }
            Subobject::LocalRootSignature(signature) => {
                self.signatures.push(Declared { key, scope, kind: RootKind::Local, signature });
            }
            Subobject::ShaderConfig(config) => self.all.add_shader_config(config),
            Subobject::PipelineConfig(config) => self.all.add_pipeline_config(config),
            Subobject::Library(library, ref wanted) => {
                return Ok(self.add_library(index, library, wanted)?);
            }
            Subobject::Collection(collection, ref wanted) => {
                shared.check_owns(collection.device_id(), "collection")?;
                if collection.object_type() != StateObjectType::Collection {
                    return Err(StateObjectError::NotACollection.into());
                }
                return Ok(self.inherit(collection, wanted)?);
            }
            Subobject::Association(index, ref exports) => {
                self.associations.push(Association { key: Key::Index(index), scope, exports });
                return Ok(());
            }
            Subobject::LibraryAssociation(ref name, ref exports) => {
                self.associations.push(Association { key: Key::Name(name), scope, exports });
                return Ok(());
            }
            Subobject::HitGroup(ref group) => {
                return Ok(self
                    .all
                    .export(&group.name, Export::new(Definition::HitGroup(group.clone())))?);
            }
        }
        self.associable.insert(key);
        Ok(())
    }

    fn inherit(
        &mut self,
        from: &StateObject,
        wanted: &[ExportDesc],
    ) -> Result<(), StateObjectError> {
        let from = &from.0.gathered;
        from.shader_config.into_iter().for_each(|config| self.all.add_shader_config(config));
        from.pipeline_config.into_iter().for_each(|config| self.all.add_pipeline_config(config));
        let offered = from.exports.iter().map(|(name, export)| (&**name, export));
        let selected = select(offered, wanted, "the list of a collection's exports")?;
        selected
            .into_iter()
            .try_for_each(|(name, export)| self.all.export(name, export.inherited()))
    }

    fn add_library(
        &mut self,
        index: usize,
        library: &'a ShaderLibrary,
        wanted: &'a [ExportDesc],
    ) -> Result<(), StateObjectError> {
        let (functions, scope) = (&library.functions, Some(index));
        let names =
            functions.iter().map(|it| &*it.name).chain(library.subobjects.iter().map(|it| &*it.0));
        for (name, place) in select(names.zip(0..), wanted, "the list of a library's exports")? {
            if let Some(function) = functions.get::<usize>(place) {
                self.all.export(name, Export::new(Definition::Shader(function.clone())))?;
                self.scopes.insert(name, index);
                continue;
            }
            let ((_, subobject, created), key) =
                (&library.subobjects[place - functions.len()], Key::Name(name));
            self.associable.insert(key);
            match subobject {
                LibrarySubobject::Config(flags) => self.all.flags |= *flags,
                LibrarySubobject::RootSignature { is_local, .. } => {
                    let kind = if *is_local { RootKind::Local } else { RootKind::Global };
                    let declared =
                        created.as_ref().map(|signature| Declared { key, scope, kind, signature });
                    self.signatures.extend(declared);
                }
                LibrarySubobject::Association { subobject, exports } => {
                    self.associations.push(Association {
                        key: Key::Name(subobject),
                        scope,
                        exports,
                    });
                }
                LibrarySubobject::ShaderConfig(config) => self.all.add_shader_config(*config),
                LibrarySubobject::PipelineConfig(config) => self.all.add_pipeline_config(*config),
                LibrarySubobject::HitGroup(group) => {
                    self.all.export(name, Export::new(Definition::HitGroup(group.clone())))?;
                }
            }
        }
        Ok(())
    }

    /// Offers each root signature to the exports that it may belong to.
    fn associate(&mut self, object_type: StateObjectType) -> Result<(), StateObjectError> {
        let by_key: FxHashMap<_, _> = self.signatures.iter().map(|it| (it.key, it)).collect();
        let mut defaults = FxHashMap::<Scope, [Choice; 2]>::default();
        let mut add_default =
            |scope: Scope, [in_library, in_description]: [Rank; 2], it: &Declared<'_>| {
                let ranks = match scope {
                    Some(_) => [(scope, in_library), (None, Rank::OtherLibraryDefault)],
                    None => [(None, in_description); 2],
                };
                for (scope, rank) in ranks {
                    defaults.entry(scope).or_default()[it.kind as usize]
                        .offer(&Choice::new(rank, it.signature));
                }
            };
        for &Association { key, scope, exports } in &self.associations {
            // A list of exports may have left out what a library's own associations name, and a
            // collection may name what only the pipeline has.
            let is_strict = scope.is_none() && object_type == StateObjectType::RaytracingPipeline;
            let unknown = |name: &str| StateObjectError::UnknownExport {
                name: name.into(),
                user: "an association".into(),
            };
            match key {
                _ if self.associable.contains(&key) => {}
                Key::Index(index) => return Err(StateObjectError::NotAssociable { index }),
                Key::Name(name) if is_strict => return Err(unknown(name)),
                Key::Name(_) => {}
            }
            let declared = by_key.get(&key);
            if let (Some(declared), []) = (declared, exports) {
                add_default(scope, [Rank::LibraryExplicitDefault, Rank::ExplicitDefault], declared);
            }
            let rank = if scope.is_some() { Rank::LibraryExplicit } else { Rank::Explicit };
            for name in exports {
                match (self.all.exports.get_mut(plain(name)), declared) {
                    (Some(export), Some(it)) => {
                        export.roots[it.kind as usize].offer(&Choice::new(rank, it.signature))
                    }
                    (None, _) if is_strict => return Err(unknown(name)),
                    _ => {}
                }
            }
        }
        let named: FxHashSet<_> = self.associations.iter().map(|it| it.key).collect();
        for declared in self.signatures.iter().filter(|it| !named.contains(&it.key)) {
            add_default(declared.scope, [Rank::LibraryDefault, Rank::Default], declared);
        }
        // A hit group gets its defaults through its shaders.
        let shaders = self
            .all
            .exports
            .iter_mut()
            .filter(|(_, it)| matches!(it.definition, Definition::Shader(_)));
        for (name, export) in shaders {
            let scopes = [self.scopes.get(&**name).copied(), None];
            for choices in scopes.iter().filter_map(|scope| defaults.get(scope)) {
                RootKind::ALL
                    .map(|kind| kind as usize)
                    .into_iter()
                    .for_each(|it| export.roots[it].offer(&choices[it]));
            }
        }
        Ok(())
    }
}
