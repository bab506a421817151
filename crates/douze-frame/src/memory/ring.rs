//! A ring of upload memory for data that changes every frame.

use bytemuck::NoUninit;
use douze::{
    ConstantBufferViewDesc, Device, Fence, Format, HeapFlags, HeapType, IndexBufferView, Resource,
    ResourceDesc, ResourceStates, VertexBufferView,
};
use parking_lot::Mutex;

use super::in_flight::InFlight;
use crate::{MemoryError, Result};

const CONSTANTS_ALIGNMENT: u64 = ConstantBufferViewDesc::ALIGNMENT as u64;

/// An UPLOAD buffer for constants, dynamic geometry and small uploads, whose bytes are reused once
/// their frame is over. Any thread may use it.
///
/// ```
/// # use douze::*;
/// # let device = Device::new()?;
/// # let queue = device.create_command_queue(CommandListType::Direct);
/// let (ring, fence) = (douze_frame::UploadRing::new(&device, 1 << 20)?, device.create_fence(0));
/// for frame in 1..=3 {
///     let tint = ring.push(&[1.0f32, 0.5, 0.0, 1.0])?;
///     // list.set_graphics_root_constant_buffer_view(0, tint.buffer, tint.offset);
///     assert_eq!(tint.offset % 256, 0);
///     queue.signal(&fence, frame)?;
///     ring.end_frame(&fence, frame);
/// }
/// # Ok::<(), douze_frame::Error>(())
/// ```
pub struct UploadRing {
    buffer: Resource,
    cursors: Mutex<Cursors>,
}

/// Positions count bytes from the start of the first lap, so `tail..head` is what is in use.
struct Cursors {
    tail: u64,
    frame_start: u64,
    head: u64,
    /// Where each unfinished frame ends.
    frames: InFlight<u64>,
}

impl Cursors {
    fn reclaim(&mut self) {
        while let Some(end) = self.frames.pop_finished() {
            self.tail = end;
        }
    }

    /// The offset of `size` bytes that do not cross the end of the buffer.
    fn take(&mut self, size: u64, alignment: u64, capacity: u64) -> Option<u64> {
        let lap = self.head / capacity * capacity;
        let offset = (self.head - lap).next_multiple_of(alignment);
        let fits = offset.saturating_add(size) <= capacity;
        let start = lap + if fits { offset } else { capacity };
        if self.tail == self.head {
            // Nothing is in use, so the bytes that were skipped are free too.
            (self.tail, self.frame_start, self.head) = (start, start, start);
        }
        self.head = start.checked_add(size).filter(|end| end - self.tail <= capacity)?;
        Some(start % capacity)
    }
}

/// Bytes of an [`UploadRing`], which are the caller's until the end of the frame.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct UploadSlice<'a> {
    /// The ring's buffer.
    pub buffer: &'a Resource,
    /// Where the bytes start in it.
    pub offset: u64,
    /// How many there are.
    pub size: u64,
}

impl UploadRing {
    /// A ring of `capacity` bytes, rounded up to 256. It must hold all the frames in flight.
    #[track_caller]
    pub fn new(device: &Device, capacity: u64) -> Result<Self> {
        let rounded = capacity.checked_next_multiple_of(CONSTANTS_ALIGNMENT);
        let buffer = device.create_committed_resource(
            HeapType::Upload,
            HeapFlags::CREATE_NOT_ZEROED,
            &ResourceDesc::buffer(rounded.unwrap_or(capacity)),
            ResourceStates::GENERIC_READ,
        )?;
        buffer.set_name("upload ring");
        let cursors = Cursors { tail: 0, frame_start: 0, head: 0, frames: InFlight::new() };
        Ok(Self { buffer, cursors: Mutex::new(cursors) })
    }

    /// Copies `value` into the ring, aligned for use as constants.
    #[track_caller]
    pub fn push<T: NoUninit>(&self, value: &T) -> Result<UploadSlice<'_>> {
        self.push_slice(std::slice::from_ref(value))
    }

    /// Like [`push`](Self::push), for several values.
    #[track_caller]
    pub fn push_slice<T: NoUninit>(&self, values: &[T]) -> Result<UploadSlice<'_>> {
        let size = size_of_val(values) as u64;
        // A constant buffer view covers whole blocks, which no later slice may share.
        let slice =
            self.allocate(size.next_multiple_of(CONSTANTS_ALIGNMENT), CONSTANTS_ALIGNMENT)?;
        self.buffer.write(slice.offset, bytemuck::cast_slice(values))?;
        Ok(UploadSlice { size, ..slice })
    }

    /// Takes `size` bytes at a multiple of `alignment`, for the caller to write.
    ///
    /// It never waits. If the frames in flight leave no room, that is an error, after which the ring
    /// works as before.
    pub fn allocate(&self, size: u64, alignment: u64) -> Result<UploadSlice<'_>> {
        if !alignment.is_power_of_two() {
            return Err(MemoryError::Alignment { alignment }.into());
        }
        let (cursors, capacity) = (&mut *self.cursors.lock(), self.buffer.desc().width);
        let offset = cursors.take(size, alignment, capacity).or_else(|| {
            cursors.reclaim();
            cursors.take(size, alignment, capacity)
        });
        let (used, frames) = (cursors.head - cursors.tail, cursors.frames.len());
        let offset = offset.ok_or(MemoryError::RingFull { size, used, capacity, frames })?;
        Ok(UploadSlice { buffer: &self.buffer, offset, size })
    }

    /// Ends the frame: the bytes taken so far are reused once `fence` reaches `value`.
    pub fn end_frame(&self, fence: &Fence, value: u64) {
        let cursors = &mut *self.cursors.lock();
        cursors.reclaim();
        if std::mem::replace(&mut cursors.frame_start, cursors.head) != cursors.head {
            cursors.frames.push(fence, value, cursors.head);
        }
    }
}

impl<'a> UploadSlice<'a> {
    /// The bytes as a constant buffer view of [`buffer`](Self::buffer).
    pub fn constant_buffer_view(&self) -> ConstantBufferViewDesc {
        let size = self.size.next_multiple_of(CONSTANTS_ALIGNMENT);
        ConstantBufferViewDesc::new(self.offset, clamped(size))
    }

    /// The bytes as vertices.
    pub fn vertex_buffer_view(&self, stride_in_bytes: u32) -> VertexBufferView<'a> {
        let (buffer, offset) = (Some(self.buffer), self.offset);
        VertexBufferView { buffer, offset, size_in_bytes: clamped(self.size), stride_in_bytes }
    }

    /// The bytes as indices.
    pub fn index_buffer_view(&self, format: Format) -> IndexBufferView<'a> {
        let (buffer, offset) = (self.buffer, self.offset);
        IndexBufferView { buffer, offset, size_in_bytes: clamped(self.size), format }
    }
}

fn clamped(size: u64) -> u32 {
    size.try_into().unwrap_or(u32::MAX)
}

impl std::fmt::Debug for UploadRing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("UploadRing").field("capacity", &self.buffer.desc().width).finish()
    }
}
