//! What a device must be created with: extensions, features and queue families.

use std::ffi::{CStr, c_char, c_void};

use ash::{khr, vk};
use douze_map::{Capabilities, Features};

use crate::features::{Members, ROWS, Row, SUBSET};
use crate::{Adapter, Context, QueueKind, Result, physical_device};

/// A chain of Vulkan feature structs. Each is a type, a link and booleans, so one shape holds all.
#[derive(Default)]
struct Chain(Vec<Box<[u64]>>);

impl Chain {
    fn find(&mut self, members: &Members) -> *mut u8 {
        let is_it = |words: &[u64]| {
            // SAFETY: `find` begins every element with its structure type.
            unsafe { *words.as_ptr().cast::<vk::StructureType>() == members.structure }
        };
        let index = self.0.iter().position(|words| is_it(words)).unwrap_or_else(|| {
            let mut words: Box<[u64]> = vec![0; members.size.div_ceil(8)].into();
            // SAFETY: the words are as large and as aligned as the struct, which starts so.
            unsafe { words.as_mut_ptr().cast::<vk::StructureType>().write(members.structure) };
            self.0.push(words);
            self.0.len() - 1
        });
        self.0[index].as_mut_ptr().cast()
    }

    fn member(&mut self, members: &Members, offset: usize) -> &mut vk::Bool32 {
        // SAFETY: `offset` is that of a boolean in the struct that `find` returns.
        unsafe { &mut *self.find(members).add(offset).cast() }
    }

    /// Links the structs in front of `tail`, and returns the first.
    fn link(&mut self, tail: *mut c_void) -> *mut c_void {
        self.0.iter_mut().fold(tail, |next, words| {
            let header = words.as_mut_ptr().cast::<vk::BaseOutStructure<'_>>();
            // SAFETY: every Vulkan struct starts with this header.
            unsafe { (*header).p_next = next.cast() };
            header.cast()
        })
    }
}

/// The extensions, features and queues that douze wants of one adapter.
pub struct Requirements {
    adapter: Adapter,
    capabilities: Capabilities,
    listed: Vec<vk::ExtensionProperties>,
    supported: Features,
    /// What `apply` last lent out.
    lent: (Chain, Vec<*const c_char>),
}

impl Requirements {
    /// Everything that douze can use of `adapter`, or an error with every essential that it lacks.
    pub fn of(adapter: &Adapter) -> Result<Self> {
        if adapter.api_version() < vk::API_VERSION_1_1 {
            return Err(adapter.lacks("Vulkan 1.1"));
        }
        let instance = adapter.instance().raw();
        // SAFETY: a query on a live adapter.
        let listed = unsafe { instance.enumerate_device_extension_properties(adapter.raw()) }
            .context("vkEnumerateDeviceExtensionProperties")?;
        let mut this = Self {
            adapter: adapter.clone(),
            capabilities: Capabilities::default(),
            listed,
            supported: Features::empty(),
            lent: Default::default(),
        };
        let core = this.query_features()?;
        this.capabilities =
            physical_device::capabilities(adapter, &this.listed, core, this.supported)?;
        if this.lists(SUBSET) {
            // SAFETY: the adapter lists the extension.
            let subset: vk::PhysicalDevicePortabilitySubsetPropertiesKHR<'_> =
                unsafe { physical_device::properties_of(adapter) };
            this.capabilities.later_limits.vertex_stride_alignment =
                subset.min_vertex_input_binding_stride_alignment;
        }
        QueueKind::Direct
            .family(&this.capabilities)
            .ok_or_else(|| adapter.lacks("a graphics queue"))?;
        Ok(this)
    }

    /// Adds those of `features` that the adapter has, with the features that they build on.
    pub fn request(&mut self, mut features: Features) {
        for row in ROWS.iter().rev() {
            if features.intersects(row.feature) {
                features |= row.needs;
            }
        }
        self.capabilities.features |= features & self.supported;
    }

    /// Lets every queue family use targets, even on a driver that then leaves them uncompressed.
    pub fn share_targets(&mut self) {
        self.capabilities.workarounds.keeps_targets_exclusive = false;
    }

    /// Lets `narrow` take capabilities away. Features and formats that depend on them go too.
    ///
    /// # Safety
    ///
    /// `narrow` claims nothing that the adapter lacks.
    pub unsafe fn narrow(&mut self, narrow: impl FnOnce(&mut Capabilities)) {
        let had = self.capabilities.features;
        narrow(&mut self.capabilities);
        let features = &mut self.capabilities.features;
        *features &= had;
        for row in ROWS {
            if !features.contains(row.needs) {
                *features -= row.feature;
            }
        }
        physical_device::drop_gated_formats(&mut self.capabilities);
    }

    /// What a device created this way can do. Its `core` member is the Vulkan 1.0 features.
    pub fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    /// The adapter.
    pub fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    /// The device extensions to enable.
    pub fn extensions(&self) -> Vec<&'static CStr> {
        let wanted = self.rows().flat_map(|row| row.extensions.iter().copied());
        let mut names: Vec<_> = wanted.filter(|e| self.lists(e)).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The features after Vulkan 1.0 to enable, by their names in ash.
    pub fn feature_names(&self) -> Vec<&'static str> {
        let members = self.rows().filter_map(|row| row.members.as_ref());
        members.flat_map(|members| members.members.iter().map(|member| member.0)).collect()
    }

    /// The queue families of which douze would like one queue each, the graphics family first.
    pub fn queue_families(&self) -> Vec<u32> {
        let mut families = Vec::new();
        for family in QueueKind::ALL.iter().filter_map(|kind| kind.family(&self.capabilities)) {
            if !families.contains(&family) {
                families.push(family);
            }
        }
        families
    }

    /// Adds the extensions and features to `info`, replacing its Vulkan 1.0 features.
    ///
    /// Vulkan forbids a feature struct twice, and `PhysicalDeviceVulkan12Features` and its like
    /// beside the structs that they sum up. If `info` chains such structs, set
    /// [`feature_names`](Self::feature_names) in them yourself instead.
    ///
    /// # Safety
    ///
    /// The extension names already in `info` are valid for `'a`.
    pub unsafe fn apply<'a>(
        &'a mut self,
        mut info: vk::DeviceCreateInfo<'a>,
    ) -> vk::DeviceCreateInfo<'a> {
        let mut chain = Chain::default();
        for members in self.rows().filter_map(|row| row.members.as_ref()) {
            for &(_, offset) in members.members {
                *chain.member(members, offset) = vk::TRUE;
            }
        }
        let mut names = self.extensions();
        for index in 0..info.enabled_extension_count as usize {
            // SAFETY: the caller vouches for the names.
            let name = unsafe { CStr::from_ptr(*info.pp_enabled_extension_names.add(index)) };
            if !names.contains(&name) {
                names.push(name);
            }
        }
        self.lent = (chain, names.iter().map(|name| name.as_ptr()).collect());
        info.p_next = self.lent.0.link(info.p_next.cast_mut());
        info.enabled_extension_names(&self.lent.1).enabled_features(&self.capabilities.core)
    }

    fn rows(&self) -> impl Iterator<Item = &'static Row> {
        let features = self.capabilities.features;
        ROWS.iter().filter(move |row| features.contains(row.feature) && !self.is_implied(row))
    }

    fn lists(&self, name: &CStr) -> bool {
        physical_device::lists(&self.listed, name)
    }

    /// Whether `row` is there with nothing to query or enable.
    fn is_implied(&self, row: &Row) -> bool {
        row.is_of_subset() && !self.lists(SUBSET)
    }

    /// The extensions of `row` that the adapter needs and lacks.
    fn missing_extensions(&self, row: &Row) -> Vec<String> {
        let needed = if self.adapter.api_version() >= row.core { &[] } else { row.extensions };
        let missing = needed.iter().filter(|name| !self.lists(name));
        missing.map(|name| name.to_string_lossy().into()).collect()
    }

    /// The extensions of `row` that are missing, or else its features that `chain` has off.
    fn missing_from(&self, row: &Row, chain: &mut Chain) -> Vec<String> {
        let extensions = self.missing_extensions(row);
        let Some(members) = row.members.as_ref().filter(|_| extensions.is_empty()) else {
            return extensions;
        };
        let off = members.members.iter().filter(|it| *chain.member(members, it.1) == vk::FALSE);
        off.map(|member| vulkan_name(member.0)).collect()
    }

    /// Fills in `supported`. Returns the Vulkan 1.0 features, or all that douze needs and misses.
    fn query_features(&mut self) -> Result<vk::PhysicalDeviceFeatures> {
        let mut chain = Chain::default();
        let known = ROWS.iter().filter(|row| self.missing_extensions(row).is_empty());
        for members in known.filter_map(|row| row.members.as_ref()) {
            chain.find(members);
        }
        let p_next = chain.link(std::ptr::null_mut());
        let mut core = vk::PhysicalDeviceFeatures2 { p_next, ..Default::default() };
        let (instance, physical) = (self.adapter.instance(), self.adapter.raw());
        // SAFETY: the chain holds only structs of this version or of listed extensions.
        unsafe { instance.raw().get_physical_device_features2(physical, &mut core) };
        // SAFETY: a query on a live adapter.
        let families =
            unsafe { instance.raw().get_physical_device_queue_family_properties(physical) };

        let (mut supported, mut lacked) = (Features::all(), Vec::new());
        if !families.iter().any(|family| family.queue_flags.contains(vk::QueueFlags::GRAPHICS)) {
            lacked.push("a graphics queue".into());
        }
        if core.features.robust_buffer_access == vk::FALSE {
            lacked.push("robustBufferAccess".into());
        }
        for row in ROWS.iter().filter(|row| !self.is_implied(row)) {
            let missing = self.missing_from(row, &mut chain);
            if row.feature.is_empty() {
                lacked.extend(missing);
            } else if !missing.is_empty() || !supported.contains(row.needs) {
                supported -= row.feature;
            }
        }
        if !lacked.is_empty() {
            return Err(self.adapter.lacks(lacked.join(", ")));
        }
        if !instance.has_extension(khr::surface::NAME) {
            supported -= Features::SWAPCHAIN;
        }
        self.supported = supported;
        Ok(core.features)
    }
}

/// The specification's spelling of one of ash's member names.
fn vulkan_name(member: &str) -> String {
    let mut words = member.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_feature_has_a_row_after_the_rows_that_it_needs() {
        let provided = ROWS.iter().fold(Features::empty(), |earlier, row| {
            assert!(earlier.contains(row.needs), "{:?}", row.feature);
            earlier | row.feature
        });
        assert_eq!(provided, Features::all());
    }
}
