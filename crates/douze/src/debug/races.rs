//! Which queues have used each part of a resource, and in which of their submissions.

use std::ops::Range;

use douze_types::{CommandListType, Runs};

use super::clock::Clock;
use super::event::Coverage;
use super::report::Cause;

/// A queue, and the number of one of its submissions.
#[derive(Debug, Clone, Copy)]
pub(super) struct Turn {
    pub queue: usize,
    pub queue_type: CommandListType,
    pub serial: u64,
}

/// The latest read, or write, of some memory by one queue.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Touch {
    serial: u64,
    cause: Cause,
    coverage: Coverage,
}

/// One queue's reads of a resource, or its writes.
#[derive(Debug)]
struct Lane {
    latest: Turn,
    writes: bool,
    touches: Runs<Option<Touch>, u64>,
}

/// A use that may overlap in time with the one being checked.
#[derive(Debug, Clone, Copy)]
pub(super) struct Race {
    pub position: u64,
    pub queue_type: CommandListType,
    pub cause: Cause,
}

/// The uses of a resource that may still be running. Positions are a buffer's bytes, or a texture's
/// subresources.
#[derive(Debug, Default)]
pub(super) struct History {
    lanes: Vec<Lane>,
}

/// What a use does to a range of positions.
#[derive(Debug, Clone, Copy)]
pub(super) struct Footprint {
    pub writes: bool,
    pub coverage: Coverage,
}

impl History {
    pub fn has_finished(&self, known: &Clock) -> bool {
        self.lanes.iter().all(|lane| lane.latest.serial <= known.get(lane.latest.queue))
    }

    /// An earlier use that conflicts with this one, and that `known` does not prove finished.
    pub fn race(&self, known: &Clock, range: Range<u64>, new: Footprint) -> Option<Race> {
        let conflicting = self.lanes.iter().filter(|lane| lane.writes || new.writes);
        let mut running =
            conflicting.filter(|lane| lane.latest.serial > known.get(lane.latest.queue));
        running.find_map(|Lane { latest, touches, .. }| {
            touches.within(range.clone()).find_map(|(Range { start: position, .. }, touch)| {
                let Touch { serial, cause, coverage } = touch?;
                (serial > known.get(latest.queue) && coverage.surely_meets(new.coverage))
                    .then_some(Race { position, queue_type: latest.queue_type, cause })
            })
        })
    }

    /// Notes a use of `range` among `len` positions, and forgets those that `finished` covers.
    pub fn record(
        &mut self,
        (turn, finished): (Turn, &Clock),
        (range, len): (Range<u64>, u64),
        Footprint { writes, coverage }: Footprint,
        cause: Cause,
    ) {
        let is_ours = |lane: &Lane| lane.latest.queue == turn.queue && lane.writes == writes;
        let index = self.lanes.iter().position(is_ours).unwrap_or_else(|| {
            self.lanes.push(Lane { latest: turn, writes, touches: Runs::new(len, None) });
            self.lanes.len() - 1
        });
        let Lane { latest, touches, .. } = &mut self.lanes[index];
        if std::mem::replace(latest, turn).serial != turn.serial {
            let finished = finished.get(turn.queue);
            touches
                .update(0..len, |_, touch| *touch = touch.filter(|touch| touch.serial > finished));
        }
        touches.set(range, Some(Touch { serial: turn.serial, cause, coverage }));
    }
}
