//! A translated shader, the form in which a pipeline cache keeps it, and a table that shares it.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use douze_shader::{Binding, Module, Origin, ShaderError};
use douze_types::{DescriptorRangeType, Register};
use rustc_hash::FxHashMap;

use crate::{Checksum, words};

const IS_HEAP: u32 = 1;
const IS_COUNTER: u32 = 2;
const HEADER_BYTES: usize = 8;
const BINDING_BYTES: usize = 16;

/// The SPIR-V of a DXIL or DXBC shader. It depends on nothing else, so pipelines can share it.
#[derive(Debug)]
pub struct Translation {
    module: Arc<Module>,
    /// What each of the module's binding numbers stands for.
    bindings: Vec<Binding>,
}

impl Translation {
    /// Changes whenever the translator, its options or the form of [`save`](Self::save) do.
    pub const VERSION: u32 = 2;

    /// `wave_size` is 0 for a shader that has no `[WaveSize]`.
    pub(crate) fn new(
        spirv: &[u8],
        bindings: Vec<Binding>,
        wave_size: u32,
    ) -> Result<Self, ShaderError> {
        let wave_size = Some(wave_size).filter(|&lanes| lanes != 0);
        let module = Arc::new(Module::parse_translated(spirv, &bindings, wave_size)?);
        Ok(Self { module, bindings })
    }

    /// The SPIR-V.
    pub fn module(&self) -> &Arc<Module> {
        &self.module
    }

    /// The wave size, the number of bindings, four words for each of those, and the SPIR-V.
    pub fn save(&self) -> Vec<u8> {
        let header = [self.module.wave_size().unwrap_or(0), self.bindings.len() as u32];
        let bindings = self.bindings.iter().flat_map(|&Binding { class, origin, is_counter }| {
            let flags = if is_counter { IS_COUNTER } else { 0 };
            match origin {
                Origin::Register(at) => [class as u32, flags, at.space, at.index],
                Origin::Heap => [class as u32, flags | IS_HEAP, 0, 0],
            }
        });
        let words = header.into_iter().chain(bindings).chain(self.module.words().iter().copied());
        words.flat_map(u32::to_le_bytes).collect()
    }

    /// Reads what [`save`](Self::save) gave.
    pub fn load(saved: &[u8]) -> Option<Self> {
        let [wave_size, count] = words(saved, 0).ok()?;
        let size = BINDING_BYTES.checked_mul(count as usize)?;
        let (bindings, spirv) = saved[HEADER_BYTES..].split_at_checked(size)?;
        let binding = |bytes| {
            let [class, flags, space, index] = words(bytes, 0).ok()?;
            let class = DescriptorRangeType::from_raw(class)?;
            let origin = match flags & IS_HEAP {
                0 => Origin::Register(Register { class, space, index }),
                _ => Origin::Heap,
            };
            Some(Binding { class, origin, is_counter: flags & IS_COUNTER != 0 })
        };
        let bindings = bindings.chunks(BINDING_BYTES).map(binding).collect::<Option<_>>()?;
        Self::new(spirv, bindings, wave_size).ok()
    }
}

/// How many of the latest translations outlive their pipelines.
const MAX_RECENT: usize = 64;

/// The translations that are in use or were a moment ago, by the checksum of their bytecode.
///
/// D3D12 has no shader objects, so a program passes the same bytes again for each pipeline.
#[derive(Debug, Default)]
pub struct SharedTranslations {
    table: FxHashMap<Checksum, Weak<Translation>>,
    /// The size at which dead entries are next removed.
    next_sweep: usize,
    /// Oldest first.
    recent: VecDeque<Arc<Translation>>,
}

impl SharedTranslations {
    /// The translation of that bytecode, if something still holds one.
    pub fn get(&self, checksum: &Checksum) -> Option<Arc<Translation>> {
        self.table.get(checksum)?.upgrade()
    }

    /// Lets [`get`](Self::get) find `translation`.
    pub fn insert(&mut self, checksum: Checksum, translation: &Arc<Translation>) {
        if self.table.len() >= self.next_sweep {
            self.table.retain(|_, entry| entry.strong_count() > 0);
            self.next_sweep = 2 * self.table.len() + 1;
        }
        self.table.insert(checksum, Arc::downgrade(translation));
        if self.recent.len() == MAX_RECENT {
            self.recent.pop_front();
        }
        self.recent.push_back(translation.clone());
    }
}
