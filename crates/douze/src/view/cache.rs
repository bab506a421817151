//! The Vulkan views of one resource.
//!
//! Renderers rewrite descriptors every frame, so finding a view again must cost next to nothing.
//! Entries never move and live as long as the resource: an id needs no count of its own, and
//! reading one takes no lock. Most resources have a few views, which are found by comparing
//! descriptions one by one; only later ones are hashed, under the lock that guards insertion.

use std::sync::OnceLock;

use ash::vk;
use douze_map::ViewPlanError;
use douze_types::{
    CheckedBufferView, CheckedTextureView, ComponentMapping, DepthStencilViewDesc, Format,
    RenderTargetViewDesc, ShaderResourceViewDesc, SrvDimension, UnorderedAccessViewDesc,
};
use douze_vk::Owned;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::Result;
use crate::binding::{Content, content_of};

/// A view among those of its resource.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ViewId(pub u32);

/// A description as the caller gave it, so that a hit skips the checks as well.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    DefaultSrv,
    Srv { format: Format, dimension: SrvDimension, mapping: ComponentMapping, min_lod_bits: u32 },
    Uav(Option<UnorderedAccessViewDesc>),
    Rtv(Option<RenderTargetViewDesc>),
    Dsv(Option<DepthStencilViewDesc>),
}

/// A Vulkan view, and what it covers.
pub(crate) enum CachedView {
    Texture(TextureView),
    TypedBuffer { checked: CheckedBufferView, raw: Owned<vk::BufferView> },
}

pub(crate) struct TextureView {
    pub checked: CheckedTextureView,
    pub raw: Owned<vk::ImageView>,
}

pub(crate) struct Entry {
    key: Key,
    /// What a descriptor of it is.
    pub content: Content,
    pub view: CachedView,
}

type Slot = OnceLock<Entry>;

/// Bucket n has 2^n slots.
const BUCKETS: usize = 20;
const CAPACITY: u32 = (1 << BUCKETS) - 1;
/// The views that are found without hashing.
const SCANNED: u32 = 7;

#[derive(Default)]
pub(crate) struct ViewCache(OnceLock<Box<Table>>);

#[derive(Default)]
struct Table {
    buckets: [OnceLock<Box<[Slot]>>; BUCKETS],
    index: Mutex<Index>,
}

#[derive(Default)]
struct Index {
    count: u32,
    unscanned: FxHashMap<Key, ViewId>,
}

/// The bucket of an id, and its place in that.
#[inline]
fn locate(ViewId(id): ViewId) -> (usize, usize) {
    let position = id as usize + 1;
    let bucket = position.ilog2() as usize;
    (bucket, position - (1 << bucket))
}

impl Table {
    #[inline]
    fn entry(&self, id: ViewId) -> Option<&Entry> {
        let (bucket, place) = locate(id);
        self.buckets.get(bucket)?.get()?.get(place)?.get()
    }

    #[inline(always)]
    fn scan(&self, key: &Key) -> Option<ViewId> {
        self.scan_by(|found| found == key).map(|(id, _)| id)
    }

    #[inline(always)]
    fn scan_by(&self, is_wanted: impl Fn(&Key) -> bool) -> Option<(ViewId, &Entry)> {
        for id in (0..SCANNED).map(ViewId) {
            let entry = self.entry(id)?;
            if is_wanted(&entry.key) {
                return Some((id, entry));
            }
        }
        None
    }

    fn find_or_add(&self, key: &Key, create: &dyn Fn() -> Result<CachedView>) -> Result<ViewId> {
        let mut index = self.index.lock();
        // Another thread may have added it since the caller's scan.
        if let Some(id) = index.unscanned.get(key).copied().or_else(|| self.scan(key)) {
            return Ok(id);
        }
        if index.count == CAPACITY {
            return Err(ViewPlanError::TooManyViews { limit: CAPACITY }.into());
        }
        let (id, view) = (ViewId(index.count), create()?);
        let (bucket, place) = locate(id);
        let slots =
            self.buckets[bucket].get_or_init(|| (0..1 << bucket).map(|_| Slot::new()).collect());
        let content = content_of(&view, matches!(key, Key::Uav(_)));
        slots[place].get_or_init(|| Entry { key: *key, content, view });
        index.count += 1;
        if id.0 >= SCANNED {
            index.unscanned.insert(*key, id);
        }
        Ok(id)
    }
}

impl ViewCache {
    /// The view with this id, if the cache gave the id out.
    #[inline]
    pub fn get(&self, id: ViewId) -> Option<&Entry> {
        self.0.get()?.entry(id)
    }

    /// One of the first few views, if `desc` describes it. This builds no key: copying
    /// a description that has just been written stalls for longer than the search takes.
    #[inline(always)]
    pub fn find_srv(&self, desc: &ShaderResourceViewDesc) -> Option<(ViewId, &Entry)> {
        self.0.get()?.scan_by(
            #[inline(always)]
            |key| {
                matches!(key, Key::Srv { format, dimension, mapping, min_lod_bits }
                if *format == desc.format
                    && *mapping == desc.component_mapping
                    && *min_lod_bits == desc.min_lod_clamp.to_bits()
                    && *dimension == desc.dimension)
            },
        )
    }

    /// The id of the view that `key` describes, which `create` makes the first time.
    #[inline(always)]
    pub(super) fn id(&self, key: &Key, create: impl Fn() -> Result<CachedView>) -> Result<ViewId> {
        let table = self.0.get_or_init(Box::default);
        match table.scan(key) {
            Some(id) => Ok(id),
            None => table.find_or_add(key, &create),
        }
    }
}
