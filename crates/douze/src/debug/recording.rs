//! What recording calls log for the debug layer. With the layer off, each costs one branch.

use douze_types::{ResourceStates, Subresource, SubresourceRange};

use super::event::{Access, Coverage, Entry, Event, ObjectKey, Part as LoggedPart};
use super::report::Site;
use crate::Resource;
use crate::list::{Part, Recorder};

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

impl Resource {
    /// How the debug layer knows it; a null key, which names nothing, if the layer is off.
    #[inline]
    pub(crate) fn debug_key(&self) -> ObjectKey {
        self.debug().map_or_else(ObjectKey::default, |registration| registration.key)
    }
}

impl Entry {
    /// The present of a back buffer, which is no list's command.
    pub fn presenting(buffer: &Resource, site: Site) -> Self {
        let access = Access::subresources(ResourceStates::PRESENT, Subresource::default());
        Self { site, event: Event::Use(buffer.debug_key(), access) }
    }
}

impl Recorder {
    /// Logs the event that `event` makes, if the debug layer is on.
    #[inline]
    pub fn log(&mut self, event: impl FnOnce() -> Event) {
        if self.is_logged {
            self.recording.log.push(Entry { site: self.location, event: event() });
        }
    }

    #[inline]
    pub fn log_use(&mut self, resource: &Resource, part: Part, states: ResourceStates) {
        if self.is_logged {
            self.push_use(resource, access_of(part, states));
        }
    }

    fn push_use(&mut self, resource: &Resource, access: Access) {
        let same_call =
            self.recording.log.last().is_some_and(|last| std::ptr::eq(last.site, self.location));
        if access.states == ResourceStates::UNORDERED_ACCESS && !same_call {
            self.log(|| Event::UnorderedCommand);
        }
        self.log(|| Event::Use(resource.debug_key(), access));
    }

    /// Says how much of its part the use just logged touches.
    #[inline]
    pub fn log_coverage(&mut self, coverage: impl FnOnce() -> Coverage) {
        if let Some(Entry { event: Event::Use(_, access), .. }) = self.recording.log.last_mut() {
            access.coverage = coverage();
        }
    }

    /// Whether nothing has been logged since the latest draw, so that its reads still stand.
    #[inline]
    pub fn follows_draw(&self) -> bool {
        self.recording.log_after_draw == Some(self.recording.log.len())
    }

    pub fn log_end_of_draw(&mut self) {
        self.recording.log_after_draw = Some(self.recording.log.len());
    }

    /// Logs that the latest write to `resource` covers every texel of `range`.
    #[inline]
    pub fn log_overwrite(&mut self, resource: &Resource, range: SubresourceRange) {
        if self.is_logged {
            self.widen_latest_write(resource, range);
        }
    }

    fn widen_latest_write(&mut self, resource: &Resource, range: SubresourceRange) {
        let key = resource.debug_key();
        let log = &mut self.recording.log;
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
