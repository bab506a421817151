//! The barriers around each pass, and the frames that are refused.

use douze::{ALL_SUBRESOURCES as ALL, DescError, ResourceStates as S, StateError};
use douze_frame::Step::{self, Activate, Discard, Uav};
use douze_frame::{Transient, UseFault};

use crate::*;

const RT: S = S::RENDER_TARGET;
const UAV: S = S::UNORDERED_ACCESS;
const PIXEL: S = S::PIXEL_SHADER_RESOURCE;
const NON_PIXEL: S = S::NON_PIXEL_SHADER_RESOURCE;

fn transition(transient: Transient, subresource: u32, before: S, after: S) -> Step {
    Step::Transition { transient, subresource, before, after }
}

#[test]
fn a_target_is_activated_and_discarded_and_its_reads_share_one_barrier() {
    let mut frame = Frame::new();
    let lit = frame.transient("lit", target());
    let draw = frame.pass("draw").writes(lit, RT).id();
    let draw_more = frame.pass("draw more").writes(lit, RT).id();
    let sample = frame.pass("sample").reads(lit, PIXEL).id();
    let measure = frame.pass("measure").reads(lit, NON_PIXEL).id();

    let layout = lay_out(&frame).unwrap();
    let before = |pass| layout.steps_before(pass).unwrap();
    assert_eq!(before(draw), [Activate(lit), Discard(lit)]);
    assert_eq!(before(draw_more), []);
    assert_eq!(before(sample), [transition(lit, ALL, RT, PIXEL | NON_PIXEL)]);
    assert_eq!(before(measure), []);
    assert_eq!(layout.steps_after(sample).unwrap(), []);
    assert_eq!(layout.steps_after(measure).unwrap(), [transition(lit, ALL, PIXEL | NON_PIXEL, RT)]);
}

#[test]
fn a_target_is_discarded_as_a_target_before_it_changes_state() {
    let mut frame = Frame::new();
    let (source, copy) = (frame.transient("source", buffer(4)), frame.transient("copy", target()));
    let fill = frame.pass("fill").writes(source, UAV).id();
    let pass = frame.pass("copy").writes(copy, S::COPY_DEST).reads(source, S::COPY_SOURCE).id();

    let layout = lay_out(&frame).unwrap();
    assert_eq!(layout.steps_before(fill).unwrap(), [Activate(source)]);
    let expected = [
        Activate(copy),
        transition(source, ALL, UAV, S::COPY_SOURCE),
        Discard(copy),
        transition(copy, ALL, RT, S::COPY_DEST),
    ];
    assert_eq!(layout.steps_before(pass).unwrap(), expected);
}

#[test]
fn unordered_accesses_get_a_barrier_unless_both_only_read() {
    let mut frame = Frame::new();
    let counts = frame.transient("counts", buffer(4));
    frame.pass("clear").writes(counts, UAV);
    let passes = [
        frame.pass("write").reads(counts, UAV).writes(counts, UAV).id(),
        frame.pass("read").reads(counts, UAV).id(),
        frame.pass("read again").reads(counts, UAV).id(),
        frame.pass("write again").writes(counts, UAV).id(),
    ];

    let layout = lay_out(&frame).unwrap();
    let barrier = &[Uav(counts)][..];
    assert_eq!(
        passes.map(|pass| layout.steps_before(pass).unwrap()),
        [barrier, barrier, &[], barrier]
    );
}

#[test]
fn a_mip_chain_changes_state_mip_by_mip_and_returns_whole() {
    let mut frame = Frame::new();
    let chain = frame.transient("chain", target().with_mips(3));
    frame.pass("top").writes(chain.part(0), RT);
    let half = frame.pass("half").reads(chain.part(0), PIXEL).writes(chain.part(1), RT).id();
    frame.pass("quarter").reads(chain.part(1), PIXEL).writes(chain.part(2), RT);
    let sample = frame.pass("sample").reads(chain, PIXEL).id();

    let layout = lay_out(&frame).unwrap();
    assert_eq!(layout.steps_before(half).unwrap(), [transition(chain, 0, RT, PIXEL)]);
    assert_eq!(layout.steps_before(sample).unwrap(), [transition(chain, 2, RT, PIXEL)]);
    assert_eq!(layout.steps_after(sample).unwrap(), [transition(chain, ALL, PIXEL, RT)]);
}

/// The fault in a pass called "faulty" that follows one which writes mip 0 of "chain".
fn fault(declare: impl FnOnce(&mut douze_frame::PassBuilder, Transient)) -> UseFault {
    let mut frame = Frame::new();
    let chain = frame.transient("chain", target().with_mips(2));
    frame.pass("top").writes(chain.part(0), RT);
    declare(&mut frame.pass("faulty"), chain);

    let error = lay_out(&frame).unwrap_err();
    assert!(error.to_string().starts_with("pass `faulty`, transient `chain`: "), "{error}");
    let PlanError::Use { fault, .. } = error else { panic!("{error}") };
    fault
}

#[test]
fn reading_what_no_pass_has_written_names_the_pass_and_the_transient() {
    let fault = fault(|pass, chain| _ = pass.reads(chain, PIXEL));
    assert_eq!(fault, UseFault::ReadBeforeWrite { subresource: 1 });
}

#[test]
fn conflicting_states_in_one_pass_name_the_pass_and_the_transient() {
    let fault = fault(|pass, chain| _ = pass.reads(chain.part(0), PIXEL).writes(chain, RT));
    assert_eq!(fault, UseFault::ConflictingStates { subresource: 0, first: RT, second: PIXEL });
}

#[test]
fn a_state_must_suit_the_use_and_the_transient() {
    let writing = |states| fault(|pass, chain| _ = pass.writes(chain, states));
    let reading = |states| fault(|pass, chain| _ = pass.reads(chain, states));
    assert_eq!(writing(PIXEL), UseFault::NotAWriteState { states: PIXEL });
    assert_eq!(reading(RT), UseFault::NotAReadState { states: RT });
    assert_eq!(reading(S::COMMON), UseFault::NotAReadState { states: S::COMMON });
    assert!(matches!(writing(UAV), UseFault::State(StateError::MissingResourceFlag { .. })));
    assert!(matches!(writing(RT | PIXEL), UseFault::State(StateError::WriteNotAlone { .. })));
    assert!(matches!(
        fault(|pass, chain| _ = pass.writes(chain.part(2), RT)),
        UseFault::Subresource(_)
    ));
}

#[test]
fn a_bad_description_or_a_foreign_transient_is_named() {
    let mut other = Frame::new();
    let empty = other.transient("empty", buffer(0));
    let error = lay_out(&other).unwrap_err();
    assert!(matches!(&error, PlanError::Desc { cause: DescError::BufferSize { .. }, .. }));
    assert!(error.to_string().starts_with("transient `empty`: "));

    let mut frame = Frame::new();
    frame.pass("stray").writes(empty, UAV);
    assert_eq!(lay_out(&frame).unwrap_err(), PlanError::ForeignTransient { pass: "stray".into() });
}
