//! Finds the resources that no branch can switch off.
//!
//! `if (id >= count) return;` guards most compute shaders, and leaves no doubt that their resources
//! are used. `if (has_normal_map)` does. What tells the two apart is that the first path writes
//! nothing, so only the paths that write something count.

use rustc_hash::FxHashMap;
use spirv::Op;

use crate::binary::Id;

/// One bit for each of a shader's first resources. The rest never count as always used.
pub(super) type Resources = u128;

/// Blocks come in the order of dominance, so only loops need more than one pass.
const MAX_PASSES: usize = 8;
const MAX_CALL_DEPTH: usize = 32;

/// For some paths through the code: the resources that all of those use which write nothing, and
/// all of those which write something. `None` if there is no such path.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Paths {
    idle: Option<Resources>,
    writing: Option<Resources>,
}

fn common(a: Option<Resources>, b: Option<Resources>) -> Option<Resources> {
    a.zip(b).map(|(a, b)| a & b).or(a).or(b)
}

impl Paths {
    const EMPTY: Self = Self { idle: Some(0), writing: None };

    pub fn bit(resource: usize) -> Resources {
        if resource < Resources::BITS as usize { 1 << resource } else { 0 }
    }

    /// One straight path.
    pub fn of(used: Resources, writes: bool) -> Self {
        Self { idle: (!writes).then_some(used), writing: writes.then_some(used) }
    }

    fn or(self, other: Self) -> Self {
        Self { idle: common(self.idle, other.idle), writing: common(self.writing, other.writing) }
    }

    fn then(self, next: Self) -> Self {
        let both = |a: Option<Resources>, b: Option<Resources>| Some(a? | b?);
        let written_first = both(self.writing, common(next.idle, next.writing));
        Self {
            idle: both(self.idle, next.idle),
            writing: common(written_first, both(self.idle, next.writing)),
        }
    }
}

struct Block {
    label: Id,
    own: Paths,
    calls: Vec<Id>,
    successors: Vec<Id>,
    returns: bool,
}

/// The blocks of each function.
#[derive(Default)]
pub(super) struct Flow {
    functions: FxHashMap<Id, Vec<Block>>,
    current: Id,
}

impl Flow {
    /// Notes what an instruction does to control flow. Says whether that is all that it does.
    pub fn follow(&mut self, op: Op, operands: &[u32]) -> bool {
        if let (Op::Function, &[_, function, ..]) = (op, operands) {
            self.current = function;
        }
        let blocks = self.functions.entry(self.current).or_default();
        match (op, operands, blocks.last_mut()) {
            (Op::Label, &[label], _) => {
                let (calls, successors) = Default::default();
                blocks.push(Block { label, own: Paths::EMPTY, calls, successors, returns: false });
            }
            (Op::Branch, _, Some(block)) => block.successors.extend(operands),
            (Op::BranchConditional, &[_, taken, other, ..], Some(block)) => {
                block.successors = vec![taken, other]
            }
            // A case's literal that happens to be a label only adds a path, which is the safe side.
            (Op::Switch, [_, targets @ ..], Some(block)) => block.successors.extend(targets),
            (Op::Return | Op::ReturnValue, _, Some(block)) => block.returns = true,
            (Op::FunctionCall, &[_, _, callee, ..], Some(block)) => {
                block.calls.push(callee);
                return false;
            }
            _ => return false,
        }
        true
    }

    /// Adds to what the current block does.
    pub fn add(&mut self, step: Paths) {
        if let Some(block) = self.functions.get_mut(&self.current).and_then(|it| it.last_mut()) {
            block.own = block.own.then(step);
        }
    }

    /// The resources on every path through `entry` that writes; or if none does, on every path.
    pub fn always_used(&self, entry: Id) -> Resources {
        let paths = self.through(entry, &mut FxHashMap::default(), 0);
        paths.writing.or(paths.idle).unwrap_or(0)
    }

    fn through(&self, function: Id, known: &mut FxHashMap<Id, Paths>, depth: usize) -> Paths {
        let blocks = self.functions.get(&function).filter(|_| depth < MAX_CALL_DEPTH);
        let (None, Some(blocks)) = (known.get(&function), blocks) else {
            return known.get(&function).copied().unwrap_or(Paths::EMPTY);
        };
        // Invalid code may recurse.
        known.insert(function, Paths::EMPTY);
        let mut arrivals =
            FxHashMap::from_iter(blocks.first().map(|first| (first.label, Paths::EMPTY)));
        let mut returning = Paths::default();
        for _ in 0..MAX_PASSES {
            let mut has_changed = false;
            for block in blocks {
                let arrived = arrivals.get(&block.label).copied().unwrap_or_default();
                let calls =
                    block.calls.iter().map(|&callee| self.through(callee, known, depth + 1));
                let leaving = calls.fold(arrived.then(block.own), Paths::then);
                returning = if block.returns { returning.or(leaving) } else { returning };
                for &successor in &block.successors {
                    let paths = arrivals.entry(successor).or_default();
                    has_changed |= std::mem::replace(paths, paths.or(leaving)) != *paths;
                }
            }
            if !has_changed {
                break;
            }
        }
        known.insert(function, returning);
        returning
    }
}
