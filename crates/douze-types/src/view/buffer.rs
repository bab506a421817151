//! The rules for views of buffers.

use super::check::Result;
use super::dimension::{Coverage, Selection};
use super::*;
use crate::{CheckedDesc, Format, FormatSupport1, ResourceFlags};

const MAX_STRIDE: u32 = 2048;
const MAX_TEXELS: u32 = 1 << 27;
/// `D3D12_REQ_RENDER_TO_BUFFER_WINDOW_WIDTH`
const MAX_DRAWN_TEXELS: u32 = 16384;
const WORD_BYTES: u32 = 4;

const COUNTER_ALIGNMENT: u64 = 4096;

impl Viewed<'_> {
    /// Checks a render target view of a buffer.
    pub fn check_buffer_rtv(&self, view: &RenderTargetViewDesc) -> Result<CheckedBufferView> {
        match view.dimension.coverage() {
            Coverage::Buffer(BufferElements { count, .. }) if count > MAX_DRAWN_TEXELS => {
                Err(ViewError::TooManyTexels { count, limit: MAX_DRAWN_TEXELS })
            }
            Coverage::Buffer(texels) => self.buffer(ViewKind::RenderTarget, view.format, texels),
            Coverage::Texture(Selection { shape, .. }) => {
                Err(ViewError::WrongShape { shape, dimension: self.desc.dimension, samples: 1 })
            }
        }
    }

    #[inline]
    pub(super) fn buffer(
        &self,
        kind: ViewKind,
        format: Format,
        elements: BufferElements,
    ) -> Result<CheckedBufferView> {
        check_is_buffer(self.desc)?;
        self.check_flag(kind)?;
        let element_size = self.element_size(kind, format, elements)?;
        let (BufferElements { first, count, layout }, width) = (elements, self.desc.width);
        let size = u64::from(count) * u64::from(element_size);
        let offset = first.checked_mul(element_size.into());
        match offset.filter(|&offset| count > 0 && fits(offset, size, width)) {
            Some(offset) => Ok(CheckedBufferView { layout, format, offset, size }),
            None => Err(ViewError::ElementsOutOfRange { first, count, element_size, width }),
        }
    }

    #[inline]
    fn element_size(
        &self,
        kind: ViewKind,
        format: Format,
        elements: BufferElements,
    ) -> Result<u32> {
        let BufferElements { count, layout, .. } = elements;
        let (expected, size) = match layout {
            ElementLayout::Typed if count > MAX_TEXELS => {
                return Err(ViewError::TooManyTexels { count, limit: MAX_TEXELS });
            }
            ElementLayout::Typed => {
                self.check_support(kind, format, FormatSupport1::BUFFER)?;
                (format, format.block_bytes())
            }

            ElementLayout::Raw => (Format::R32Typeless, WORD_BYTES),
            ElementLayout::Structured { stride: stride @ 1..=MAX_STRIDE } => {
                (Format::Unknown, stride)
            }
            ElementLayout::Structured { stride } => return Err(ViewError::BadStride { stride }),
        };
        if format != expected {
            return Err(ViewError::WrongBufferFormat { layout, format, expected });
        }
        Ok(size)
    }
}

impl ConstantBufferViewDesc {
    /// Checks the view against the buffer that it lies in.
    #[inline]
    pub fn check(&self, buffer: &CheckedDesc) -> Result<()> {
        check_is_buffer(buffer)?;
        let (offset, size, width) = (self.offset, self.size_in_bytes, buffer.width);
        let is_aligned = (offset | u64::from(size)) % u64::from(Self::ALIGNMENT) == 0;
        if !is_aligned || !(1..=Self::MAX_SIZE).contains(&size) {
            return Err(ViewError::ConstantsMisaligned { offset, size });
        }
        if !fits(offset, size.into(), width) {
            return Err(ViewError::ConstantsOutOfRange { offset, size, width });
        }
        Ok(())
    }
}

#[inline]
pub(super) fn check_counter(
    view: &CheckedView,
    counter: Option<&CheckedDesc>,
    offset: u64,
) -> Result<()> {
    let is_structured = matches!(
        view,
        CheckedView::Buffer(CheckedBufferView { layout: ElementLayout::Structured { .. }, .. })
    );
    let has_uav = |desc: &CheckedDesc| desc.flags.contains(ResourceFlags::ALLOW_UNORDERED_ACCESS);
    match counter {
        None if offset != 0 => Err(ViewError::CounterOffsetWithoutCounter { offset }),
        Some(_) if !is_structured => Err(ViewError::CounterNeedsStructures),
        Some(desc) if !desc.is_buffer() || !has_uav(desc) => Err(ViewError::CounterNotAUavBuffer),
        Some(desc)
            if !offset.is_multiple_of(COUNTER_ALIGNMENT)
                || !fits(offset, WORD_BYTES.into(), desc.width) =>
        {
            Err(ViewError::BadCounterOffset { offset, width: desc.width })
        }
        _ => Ok(()),
    }
}

#[inline]
fn check_is_buffer(desc: &CheckedDesc) -> Result<()> {
    if desc.is_buffer() { Ok(()) } else { Err(ViewError::NotABuffer { dimension: desc.dimension }) }
}

#[inline]
fn fits(offset: u64, size: u64, width: u64) -> bool {
    offset.checked_add(size).is_some_and(|end| end <= width)
}
