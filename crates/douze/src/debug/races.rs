//! Which parts of a resource each submission that may still be running uses.
//!
//! Two uses race if they overlap, one of them writes, and no fence orders them. Whether the GPU
//! happened to finish the first in time does not matter. So a use is remembered until the program
//! has seen its submission finish, and a new use is compared with those that its queue's [`Clock`]
//! does not prove finished.

use douze_types::CommandListType;

use super::clock::Clock;
use super::report::Cause;
use super::touches::{Footprint, Touches};

/// A program that never waits would pile up submissions for ever. Past this many for one resource,
/// a race with the oldest goes unreported.
const MAX_LANES: usize = 256;

/// A queue, and the number of one of its submissions.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct SubmissionId {
    pub queue: usize,
    pub queue_type: CommandListType,
    pub serial: u64,
}

/// One submission's reads of a resource, or its writes.
#[derive(Debug)]
struct Lane {
    turn: SubmissionId,
    writes: bool,
    touches: Touches,
}

/// A use that may overlap in time with the one being checked.
#[derive(Debug, Clone, Copy)]
pub(super) struct Race {
    pub position: u64,
    pub queue_type: CommandListType,
    pub cause: Cause,
}

/// The uses of a resource that may still be running, oldest first.
#[derive(Debug, Default)]
pub(super) struct History {
    lanes: Vec<Lane>,
}

impl Lane {
    fn has_finished(&self, known: &Clock) -> bool {
        self.turn.serial <= known.get(self.turn.queue)
    }

    fn race(&mut self, new: &Footprint) -> Option<Race> {
        let (position, cause) = self.touches.first_meeting(new)?;
        Some(Race { position, queue_type: self.turn.queue_type, cause })
    }
}

impl History {
    pub fn has_finished(&self, known: &Clock) -> bool {
        self.lanes.iter().all(|lane| lane.has_finished(known))
    }

    /// The latest use that conflicts with `new`, and that `known` does not prove finished.
    pub fn race(&mut self, known: &Clock, new: &Footprint) -> Option<Race> {
        let conflicting = self.lanes.iter_mut().rev().filter(|lane| lane.writes || new.writes);
        conflicting.filter(|lane| !lane.has_finished(known)).find_map(|lane| lane.race(new))
    }

    /// Notes a use by the newest submission, and forgets those that `finished` covers.
    pub fn record(
        &mut self,
        turn: SubmissionId,
        finished: &Clock,
        footprint: Footprint,
        cause: Cause,
    ) {
        let writes = footprint.writes;
        let mut of_turn = self.lanes.iter_mut().rev().take_while(|lane| lane.turn == turn);
        if let Some(lane) = of_turn.find(|lane| lane.writes == writes) {
            return lane.touches.push(footprint, cause);
        }
        // Whatever would race with an earlier use just like this one races with this one too.
        let is_repeated =
            |lane: &Lane| lane.turn.queue == turn.queue && lane.touches.is_only(&footprint);
        self.lanes.retain(|lane| !lane.has_finished(finished) && !is_repeated(lane));
        if self.lanes.len() == MAX_LANES {
            self.lanes.remove(0);
        }
        self.lanes.push(Lane { turn, writes, touches: Touches::new(footprint, cause) });
    }
}

#[cfg(test)]
mod tests {
    use super::super::event::Coverage;
    use super::super::report::CauseKind;
    use super::*;

    #[test]
    fn a_race_is_found_exactly_where_a_scan_of_every_running_use_finds_one() {
        let random = &mut fastrand::Rng::with_seed(7);
        let footprint = |random: &mut fastrand::Rng| {
            let start = random.u64(0..400);
            let positions = start..start + random.u64(0..4).pow(3);
            Footprint { positions, writes: random.bool(), coverage: Coverage::All }
        };
        let cause = CauseKind::Use.at(std::panic::Location::caller());
        let (mut history, mut uses, mut finished) =
            (History::default(), Vec::new(), Clock::default());
        for serial in 1..200_u64 {
            finished.advance(0, serial.saturating_sub(4));
            for _ in 0..random.usize(0..8) {
                let (turn, used) = (
                    SubmissionId { queue: 0, queue_type: CommandListType::Direct, serial },
                    footprint(random),
                );
                history.record(turn, &finished, used.clone(), cause);
                uses.push((serial, used));
            }
            uses.retain(|(serial, _)| *serial > finished.get(0));
            for new in std::iter::repeat_with(|| footprint(random)).take(10) {
                let conflicts = |old: &Footprint| {
                    (old.writes || new.writes)
                        && old.positions.clone().any(|at| new.positions.contains(&at))
                };
                assert_eq!(
                    history.race(&finished, &new).is_some(),
                    uses.iter().any(|(_, old)| conflicts(old))
                );
            }
        }
    }
}
