//! The views behind descriptors, as clears and render targets take them.

use douze_shader::abi::{HeapEntry, Tag};
use douze_types::DescriptorHeapType;

use crate::debug::{Finding, Site};
use crate::resource::{Named, Target};
use crate::{
    BindingError, CpuDescriptorHandle, DepthStencilView, RenderTargetView, Result,
    UnorderedAccessView,
};

/// Each is `None` for a null descriptor, and for one whose resource has been dropped.
impl CpuDescriptorHandle<'_> {
    /// The view in a heap of render target views.
    pub fn render_target_view(self) -> Result<Option<RenderTargetView>> {
        Ok(self.target(DescriptorHeapType::Rtv)?.map(RenderTargetView))
    }

    /// The view in a heap of depth-stencil views.
    pub fn depth_stencil_view(self) -> Result<Option<DepthStencilView>> {
        Ok(self.target(DescriptorHeapType::Dsv)?.map(DepthStencilView))
    }

    /// The unordered access view in a CBV_SRV_UAV heap. A raw or structured one comes back as a
    /// structured view of the same bytes, with no counter.
    pub fn unordered_access_view(self) -> Result<Option<UnorderedAccessView>> {
        match self.named(DescriptorHeapType::CbvSrvUav)? {
            Some(Named { tag, .. }) if tag.0 & Tag::WRITABLE == 0 => {
                Err(BindingError::NotAUav { index: self.index }.into())
            }
            named => Ok(named
                .map(|Named { resource, checked, .. }| UnorderedAccessView { resource, checked })),
        }
    }

    /// Has the debug layer warn if it names no target, and the program did not ask for that.
    pub(crate) fn check_target(self, site: Site) {
        let (shared, entry) = (&self.heap.shared, self.heap.buffer.get(self.index).entry);
        let is_mistake = entry != HeapEntry::NULL && !shared.descriptors.is_alive(entry);
        if let Some(debug) = shared.debug.as_ref().filter(|_| is_mistake) {
            let subject = || format!("the {} heap", self.heap.desc.heap_type);
            debug.warn(site, self.index, subject, Finding::MissingTarget { index: self.index });
        }
    }

    fn target(self, heap_type: DescriptorHeapType) -> Result<Option<Target>> {
        Ok(self.named(heap_type)?.and_then(|named| Target::new(named.resource, named.view)))
    }

    fn named(self, heap_type: DescriptorHeapType) -> Result<Option<Named>> {
        self.check(&self.heap.shared, heap_type, 1)?;
        // This keeps a lent view alive until it has been found.
        let descriptor = self.heap.buffer.get(self.index);
        Ok(self.heap.shared.named(descriptor.entry))
    }
}
