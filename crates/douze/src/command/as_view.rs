//! Lets a clear take a view as an object or as a descriptor.

use std::borrow::Cow;

use super::CommandList;
use crate::{CpuDescriptorHandle, DepthStencilView, RenderTargetView, Result, UnorderedAccessView};

/// A view of the kind `V`: the object itself, or a descriptor that holds one.
pub trait AsView<V: Clone> {
    /// The view; `None` for a null descriptor.
    fn as_view(&self) -> Result<Option<Cow<'_, V>>>;
}

impl<V: Clone, T: AsView<V>> AsView<V> for &T {
    #[inline]
    fn as_view(&self) -> Result<Option<Cow<'_, V>>> {
        T::as_view(self)
    }
}

macro_rules! as_view {
    ($($view:ty: $of_descriptor:ident),+) => {$(
        impl AsView<$view> for $view {
            #[inline]
            fn as_view(&self) -> Result<Option<Cow<'_, $view>>> {
                Ok(Some(Cow::Borrowed(self)))
            }
        }

        impl AsView<$view> for CpuDescriptorHandle<'_> {
            fn as_view(&self) -> Result<Option<Cow<'_, $view>>> {
                Ok(self.$of_descriptor()?.map(Cow::Owned))
            }
        }
    )+};
}

as_view!(
    RenderTargetView: render_target_view,
    DepthStencilView: depth_stencil_view,
    UnorderedAccessView: unordered_access_view
);

impl CommandList {
    /// The view to clear, if there is one. A descriptor that cannot hold one fails the list.
    #[inline]
    #[track_caller]
    pub(super) fn view_of<'a, V: Clone>(&mut self, view: &'a impl AsView<V>) -> Option<Cow<'a, V>> {
        match view.as_view() {
            Ok(view) => view,
            Err(error) => {
                self.fail(error);
                None
            }
        }
    }
}
