//! What recording calls log for the debug layer. With the layer off, each costs one branch.

use std::panic::Location;

use douze_types::{ResourceStates, Subresource, SubresourceRange};

use super::Part;
use super::event::{Access, Coverage, Entry, Event, ObjectKey, Part as LoggedPart};
use super::report::Site;

/// A use of `part` as `states`. Only a copy is certain to touch all the bytes that it names.
pub(crate) fn access_of(part: Part, states: ResourceStates) -> Access {
    let is_copy = states.intersects(ResourceStates::COPY_SOURCE | ResourceStates::COPY_DEST);
    match part {
        Part::Bytes([start, size]) => Access::bytes(states, start..start.saturating_add(size))
            .covering(if is_copy { Coverage::All } else { Coverage::Unknown }),
        Part::Subresources(range) => {
            Access::subresources(states, range).covering(Coverage::Unknown)
        }
    }
}

/// An object that entries can name.
pub(crate) trait Logged {
    /// How the debug layer knows it; a null key, which names nothing, if the layer is off.
    fn debug_key(&self) -> ObjectKey;
}

impl Entry {
    /// The present of a back buffer, which is no list's command.
    pub fn presenting(buffer: &impl Logged, site: Site) -> Self {
        let access = Access::subresources(ResourceStates::PRESENT, Subresource::default());
        Self { site, event: Event::Use(buffer.debug_key(), access) }
    }
}

/// Every barrier and use of an open list. With the layer off it stays empty.
pub(crate) struct CommandLog {
    is_on: bool,
    /// Where the call that is being recorded was made.
    pub site: Site,
    entries: Vec<Entry>,
    /// The number of entries after the latest draw.
    after_draw: Option<usize>,
}

impl CommandLog {
    pub fn new(is_on: bool) -> Self {
        Self { is_on, site: Location::caller(), entries: Vec::new(), after_draw: None }
    }

    /// Returns the entries so far, and continues in the empty vector `room`.
    pub fn replace(&mut self, room: Vec<Entry>) -> Vec<Entry> {
        self.after_draw = None;
        std::mem::replace(&mut self.entries, room)
    }

    /// Whether the debug layer is on. Nothing but the log may depend on it.
    #[inline]
    pub fn is_on(&self) -> bool {
        self.is_on
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Drops what has been logged of `resource` since there were `len` entries.
    pub fn forget_since(&mut self, len: usize, resource: &impl Logged) {
        let (key, recent) = (self.key_of(resource), self.entries.split_off(len));
        self.entries.extend(recent.into_iter().filter(|entry| entry.event.subject() != Some(key)));
    }

    /// How entries name `resource`. With the layer off, this does not touch the resource.
    #[inline]
    pub fn key_of(&self, resource: &impl Logged) -> ObjectKey {
        if self.is_on { resource.debug_key() } else { ObjectKey::default() }
    }

    /// Logs the event that `event` makes.
    #[inline]
    pub fn add(&mut self, event: impl FnOnce() -> Event) {
        if self.is_on {
            self.entries.push(Entry { site: self.site, event: event() });
        }
    }

    /// Logs a use of `part` of `resource` in `states`.
    #[inline]
    pub fn add_use(&mut self, resource: &impl Logged, part: Part, states: ResourceStates) {
        if self.is_on {
            self.push_use(resource.debug_key(), access_of(part, states));
        }
    }

    fn push_use(&mut self, key: ObjectKey, access: Access) {
        let same_call = self.entries.last().is_some_and(|last| std::ptr::eq(last.site, self.site));
        if access.states == ResourceStates::UNORDERED_ACCESS && !same_call {
            self.add(|| Event::UnorderedCommand);
        }
        self.add(|| Event::Use(key, access));
    }

    /// Says how much of its part the use just logged touches.
    #[inline]
    pub fn set_coverage(&mut self, coverage: impl FnOnce() -> Coverage) {
        if let Some(Entry { event: Event::Use(_, access), .. }) = self.entries.last_mut() {
            access.coverage = coverage();
        }
    }

    /// Whether nothing has been logged since the latest draw, so that its reads still stand.
    #[inline]
    pub fn follows_draw(&self) -> bool {
        self.after_draw == Some(self.entries.len())
    }

    pub fn end_draw(&mut self) {
        self.after_draw = Some(self.entries.len());
    }

    /// Logs that the latest write to `resource` covers every texel of `range`.
    #[inline]
    pub fn add_overwrite(&mut self, resource: &impl Logged, range: SubresourceRange) {
        if self.is_on {
            self.widen_latest_write(resource.debug_key(), range);
        }
    }

    fn widen_latest_write(&mut self, key: ObjectKey, range: SubresourceRange) {
        let log = &mut self.entries;
        let latest = log.iter().enumerate().rev().find_map(|(index, entry)| match entry.event {
            Event::Use(used, access) if used == key && access.writes => Some((index, access)),
            _ => None,
        });
        if let Some((index, access)) = latest {
            let whole = Access { part: LoggedPart::Subresources(range), ..access };
            let entry =
                Entry { event: Event::Use(key, whole.covering(Coverage::All)), ..log[index] };
            if whole == access { log[index] = entry } else { log.insert(index, entry) }
        }
    }
}
