//! The nearest valid view to one that breaks a rule.
//!
//! D3D12's calls that write descriptors cannot fail, and its runtime hands drivers whatever they
//! were given. A view that reaches too far, or has a field that does not apply, works there.

use super::*;
use crate::Format;

/// The description of a view, which may be corrected.
pub trait Mend: Copy {
    /// What the default view of a 2D texture comes to, for when that is what needs correcting.
    fn of_whole_texture() -> Self;

    /// This description without the cause of `error`, if what it meant is clear. The result may
    /// break further rules.
    fn mend(self, error: &ViewError) -> Option<Self>;
}

/// The format of a view that is typeless or a depth format, where it needs a colour format.
fn colorless_format(error: &ViewError) -> Option<Format> {
    match *error {
        ViewError::TypelessFormat { format } => Some(format),
        ViewError::FormatNotSupported { format, .. } => format.is_depth().then_some(format),
        _ => None,
    }
}

/// A target is drawn to with its texture's samples, whichever 2D dimension its view names.
macro_rules! match_samples {
    ($dimension:expr, $samples:expr) => {
        match ($dimension, $samples > 1) {
            (Texture2d { .. }, true) => Texture2dMs,
            (Texture2dArray { slices, .. }, true) => Texture2dMsArray { slices },
            (Texture2dMs, false) => Texture2d { mip: 0 },
            (Texture2dMsArray { slices }, false) => Texture2dArray { mip: 0, slices },
            _ => return None,
        }
    };
}

/// Cuts a run of mips or slices to those that exist.
fn mend_spans(mips: Option<&mut Span>, slices: Option<&mut Span>, error: &ViewError) -> Option<()> {
    match *error {
        ViewError::MipsOutOfRange { mips: given, mip_levels } if given.first < mip_levels => {
            mips?.count = Span::REST
        }
        ViewError::SlicesOutOfRange { slices: given, available } if given.first < available => {
            slices?.count = Span::REST
        }
        ViewError::PartialCube { faces } if faces > CUBE_FACES => {
            slices?.count = faces - faces % CUBE_FACES
        }
        _ => return None,
    }
    Some(())
}

fn mend_buffer(
    format: &mut Format,
    elements: &mut BufferElements,
    error: &ViewError,
) -> Option<()> {
    match *error {
        ViewError::ElementsOutOfRange { first, count, element_size, width } => {
            let room = (width / u64::from(element_size)).saturating_sub(first);
            elements.count = Some(room.min(count.into()) as u32).filter(|&count| count > 0)?;
        }
        ViewError::TooManyTexels { limit, .. } => elements.count = limit,
        ViewError::TypelessFormat { format: Format::R32Typeless | Format::Unknown }
        | ViewError::FormatNotSupported { format: Format::Unknown, .. } => {
            elements.layout = ElementLayout::Raw
        }
        ViewError::WrongBufferFormat { expected, .. } => *format = expected,
        _ => return None,
    }
    Some(())
}

impl Mend for ShaderResourceViewDesc {
    fn of_whole_texture() -> Self {
        let (mips, slices) = (Span::ALL, Span::ALL);
        Self::new(Format::Unknown, SrvDimension::Texture2dArray { mips, slices, plane: 0 })
    }

    fn mend(mut self, error: &ViewError) -> Option<Self> {
        use SrvDimension::*;
        match (&mut self.dimension, error) {
            (_, ViewError::SwizzledBuffer) => self.component_mapping = ComponentMapping::DEFAULT,
            (_, ViewError::MinLodOutOfRange { .. }) => self.min_lod_clamp = 0.0,
            (
                Texture2d { plane, .. } | Texture2dArray { plane, .. },
                ViewError::WrongPlane { expected, .. },
            ) => *plane = *expected,
            (Buffer(elements), _) => mend_buffer(&mut self.format, elements, error)?,
            _ if colorless_format(error).is_some() => {
                self.format = colorless_format(error)?.likely_view()?
            }
            (&mut Texture2dArray { slices, .. }, ViewError::WrongShape { samples: 2.., .. }) => {
                self.dimension = Texture2dMsArray { slices }
            }
            (
                Texture1d { mips }
                | Texture2d { mips, .. }
                | Texture3d { mips }
                | TextureCube { mips },
                _,
            ) => mend_spans(Some(mips), None, error)?,
            (
                Texture1dArray { mips, slices }
                | Texture2dArray { mips, slices, .. }
                | TextureCubeArray { mips, faces: slices },
                _,
            ) => mend_spans(Some(mips), Some(slices), error)?,
            (Texture2dMsArray { slices }, _) => mend_spans(None, Some(slices), error)?,
            (Texture2dMs, _) => return None,
        }
        Some(self)
    }
}

impl Mend for UnorderedAccessViewDesc {
    fn of_whole_texture() -> Self {
        Self::new(Format::Unknown, UavDimension::Texture2dArray { mip: 0, slices: Span::ALL })
    }

    fn mend(mut self, error: &ViewError) -> Option<Self> {
        use UavDimension::*;
        match (&mut self.dimension, error) {
            (_, ViewError::CounterOffsetWithoutCounter { .. }) => self.counter_offset = 0,
            (Buffer(elements), _) => mend_buffer(&mut self.format, elements, error)?,
            _ if colorless_format(error).is_some() => {
                self.format = colorless_format(error)?.likely_view()?
            }
            (
                Texture1dArray { slices, .. }
                | Texture2dArray { slices, .. }
                | Texture3d { slices, .. },
                _,
            ) => mend_spans(None, Some(slices), error)?,
            _ => return None,
        }
        Some(self)
    }
}

impl Mend for RenderTargetViewDesc {
    fn of_whole_texture() -> Self {
        Self::new(Format::Unknown, RtvDimension::Texture2dArray { mip: 0, slices: Span::ALL })
    }

    fn mend(mut self, error: &ViewError) -> Option<Self> {
        use RtvDimension::*;
        match (&mut self.dimension, error) {
            (_, ViewError::TypelessFormat { format }) => self.format = format.likely_view()?,
            (shape, &ViewError::WrongShape { samples, .. }) => {
                *shape = match_samples!(*shape, samples)
            }
            (
                Texture1dArray { slices, .. }
                | Texture2dArray { slices, .. }
                | Texture2dMsArray { slices }
                | Texture3d { slices, .. },
                _,
            ) => mend_spans(None, Some(slices), error)?,
            _ => return None,
        }
        Some(self)
    }
}

impl Mend for DepthStencilViewDesc {
    fn of_whole_texture() -> Self {
        Self::new(Format::Unknown, DsvDimension::Texture2dArray { mip: 0, slices: Span::ALL })
    }

    fn mend(mut self, error: &ViewError) -> Option<Self> {
        use DsvDimension::*;
        match (&mut self.dimension, error) {
            (
                _,
                ViewError::TypelessFormat { format } | ViewError::FormatNotSupported { format, .. },
            ) => self.format = format.depth_format().filter(|depth| depth != format)?,
            (shape, &ViewError::WrongShape { samples, .. }) => {
                *shape = match_samples!(*shape, samples)
            }
            (_, ViewError::BadDsvFlags { format, .. }) if format.has_stencil() => {
                self.flags &= DsvFlags::all()
            }
            (_, ViewError::BadDsvFlags { .. }) => self.flags &= DsvFlags::READ_ONLY_DEPTH,
            (
                Texture1dArray { slices, .. }
                | Texture2dArray { slices, .. }
                | Texture2dMsArray { slices },
                _,
            ) => mend_spans(None, Some(slices), error)?,
            _ => return None,
        }
        Some(self)
    }
}
