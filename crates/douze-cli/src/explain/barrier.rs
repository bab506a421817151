//! `douze explain barrier`.

use anyhow::{Result, bail, ensure};
use clap::Args;
use douze::ash::vk::QueueFlags;
use douze::{
    BarrierFlags, CheckedDesc, CommandListType, CurrentState, EnhancedState, Format, HeapType,
    PreserveFlags, ResourceDesc, ResourceFlags, ResourceStates, State, StateRules,
    TextureBarrierFlags,
};
use douze_map::{LayoutRule, PlaneLayouts, Scope, ScopeMapper, TransitionPlan};
use douze_types::check_global_barrier;

use super::side::Side;
use super::{POLICIES, Target};
use crate::report::{Report, mask};
use crate::typed;

#[derive(Args)]
pub struct Arguments {
    /// The state before, with any PRESERVE_* flags; or an enhanced barrier's SYNC/ACCESS/LAYOUT
    before: Side,
    /// The same for after: 'COPY_SOURCE|DEPTH_READ' or COPY/COPY_SOURCE/COPY_SOURCE, say
    after: Side,
    /// The resource's format, or `buffer` [default: one that suits the states]
    #[arg(long, value_parser = typed::format)]
    format: Option<Format>,
    /// The resource's flags [default: those that the states need]
    #[arg(long)]
    flags: Option<ResourceFlags>,
    /// The resource's sample count
    #[arg(long, default_value_t = 1, value_parser = typed::count::<u32>)]
    samples: u32,
    /// The resource is placed or reserved, not committed
    #[arg(long)]
    placed: bool,
    /// The PRESERVE_* flags in the resource's initial state
    #[arg(long, value_name = "FLAGS", default_value = "NONE")]
    created_with: PreserveFlags,
    /// The type of the command list: DIRECT, COMPUTE or COPY
    #[arg(long, default_value = "DIRECT")]
    queue: CommandListType,
    /// Read the states' bits as the Xbox header defines them
    #[arg(long)]
    xbox: bool,
    /// The enhanced barrier is a global one
    #[arg(long, conflicts_with_all = ["format", "flags", "samples", "placed", "discard"])]
    global: bool,
    /// The enhanced barrier has the DISCARD flag
    #[arg(long)]
    discard: bool,
}

const BUFFER_STATES: ResourceStates = ResourceStates::VERTEX_AND_CONSTANT_BUFFER
    .union(ResourceStates::INDEX_BUFFER)
    .union(ResourceStates::STREAM_OUT)
    .union(ResourceStates::INDIRECT_ARGUMENT);

const DEPTH_PRESERVE: PreserveFlags =
    PreserveFlags::COMPRESSED_DEPTH_STENCIL.union(PreserveFlags::EXPANDED_DEPTH_STENCIL);

impl Arguments {
    pub(super) fn explain(&self, target: &Target, report: &mut Report) -> Result<()> {
        match (self.before, self.after) {
            (Side::Legacy(before), Side::Legacy(after)) => {
                ensure!(
                    !self.global && !self.discard,
                    "--global and --discard are for enhanced barriers; write SYNC/ACCESS/LAYOUT"
                );
                self.explain_legacy(target, [before, after], report)
            }
            (Side::Enhanced(before), Side::Enhanced(after)) => {
                self.explain_enhanced(target, [before, after], report)
            }
            _ => bail!("one side is a legacy state and one is enhanced; write both the same way"),
        }
    }

    fn explain_legacy(
        &self,
        target: &Target,
        sides: [State; 2],
        report: &mut Report,
    ) -> Result<()> {
        let desc = self.resource();
        let [before, after] = sides.map(|state| match self.xbox {
            true => State::from_xbox_bits(state.states.bits(), &desc) | state.preserve,
            false => state,
        });
        before.states.check()?;
        after.states.check()?;
        let (desc, rules) = checked(&desc, target)?;
        rules.check_transition(self.queue, before, after, BarrierFlags::NONE)?;

        report.section(format!("{before} -> {after}, on a {} list", self.queue));
        self.describe(&desc, report);
        let by_promotion = rules.after_access(CurrentState::COMMON, after.states).is_some();
        if before.states.is_empty() && !after.states.is_empty() && by_promotion {
            report.row("advice", "leave it out: the first access promotes the resource [PROMO-1]");
        }

        report.section("As an enhanced barrier");
        describe_sides([before, after].map(|state| state.states.to_enhanced()), &desc, report);
        let preserve = before.preserve | after.preserve;
        self.explain_in_vulkan(target, &desc, preserve, report, |mapper, rule| {
            TransitionPlan::new(mapper, rule, desc.all_subresources(), before.states, after.states)
        });
        Ok(())
    }

    fn explain_enhanced(
        &self,
        target: &Target,
        [before, after]: [EnhancedState; 2],
        report: &mut Report,
    ) -> Result<()> {
        let (desc, rules) = checked(&self.resource(), target)?;
        let kind = if !desc.is_buffer() || self.discard {
            let mut flags = TextureBarrierFlags::NONE;
            flags.set(TextureBarrierFlags::DISCARD, self.discard);
            rules.check_texture_barrier(self.queue, before, after, flags).map(|()| "texture")
        } else if self.global {
            check_global_barrier(self.queue, before, after).map(|()| "global")
        } else {
            rules.check_buffer_barrier(self.queue, before, after).map(|()| "buffer")
        }?;

        report.section(format!("A {kind} barrier, on a {} list", self.queue));
        if !self.global {
            self.describe(&desc, report);
        }
        report.section("Its sides");
        describe_sides([before, after], &desc, report);
        self.explain_in_vulkan(target, &desc, PreserveFlags::NONE, report, |mapper, rule| {
            TransitionPlan::enhanced(mapper, rule, desc.all_subresources(), before, after)
        });
        Ok(())
    }

    fn describe(&self, desc: &CheckedDesc, report: &mut Report) {
        let binding = if self.placed { "placed" } else { "committed" };
        let kind =
            if desc.is_buffer() { "buffer".into() } else { format!("{} texture", desc.format) };
        report.row("resource", format!("a {binding} {kind} with flags {}", desc.flags));
    }

    fn explain_in_vulkan(
        &self,
        target: &Target,
        desc: &CheckedDesc,
        preserve: PreserveFlags,
        report: &mut Report,
        plan: impl Fn(&ScopeMapper, LayoutRule) -> TransitionPlan,
    ) {
        let mapper = ScopeMapper::new(&target.capabilities, self.queue_flags());
        let plans = POLICIES.map(|policy| {
            let rule = LayoutRule::new(policy, desc, self.placed, self.created_with);
            (policy, rule, plan(&mapper, rule))
        });

        report.section("Vulkan stages and accesses");
        let dependency = plans[0].2.dependency;
        for (side, Scope { stages, access }) in
            [("src", dependency.source), ("dst", dependency.destination)]
        {
            report.row(format!("{side}StageMask"), mask(stages));
            report.row(format!("{side}AccessMask"), mask(access));
        }

        if !desc.is_buffer() {
            report.section("Vulkan image layouts, by policy");
            for (policy, _, plan) in &plans {
                let planes: Vec<_> = plan.planes.iter().map(|plane| layouts(plane, desc)).collect();
                report.row(target.label(*policy), planes.join("; "));
            }
        }

        for flag in preserve {
            report.section(format!("PRESERVE_{flag}, by policy"));
            for (policy, rule, plan) in &plans {
                let changes = plan.layout_changes();
                for (_, outcome) in
                    rule.preserve_outcomes(&target.capabilities, desc, flag, changes)
                {
                    report.row(target.label(*policy), outcome);
                }
            }
        }
    }

    /// A family of the queue's own kind, as a discrete GPU has.
    fn queue_flags(&self) -> QueueFlags {
        match self.queue {
            CommandListType::Direct => {
                QueueFlags::GRAPHICS | QueueFlags::COMPUTE | QueueFlags::TRANSFER
            }
            CommandListType::Compute => QueueFlags::COMPUTE | QueueFlags::TRANSFER,
            CommandListType::Copy => QueueFlags::TRANSFER,
        }
    }

    /// The plainest resource that fits the arguments.
    fn resource(&self) -> ResourceDesc {
        use {ResourceFlags as F, ResourceStates as S};
        let (before, after) = (self.before.state(), self.after.state());
        let states = before.states | after.states;
        let preserve = before.preserve | after.preserve | self.created_with;
        let depth = states.intersects(S::DEPTH)
            || self.flags.is_some_and(|flags| flags.contains(F::ALLOW_DEPTH_STENCIL))
            || self.format.map_or(preserve.intersects(DEPTH_PRESERVE), Format::is_depth);

        let mut needed = F::NONE;
        needed.set(F::ALLOW_DEPTH_STENCIL, depth);
        needed.set(
            F::ALLOW_RENDER_TARGET,
            states.contains(S::RENDER_TARGET) || (self.samples > 1 && !depth),
        );
        needed.set(F::ALLOW_UNORDERED_ACCESS, states.contains(S::UNORDERED_ACCESS));

        let only_for_buffers =
            states.intersects(BUFFER_STATES) && !states.contains(S::GENERIC_READ_XBOX_ONE);
        let lacks_layouts =
            self.before.lacks_layout() && self.after.lacks_layout() && !self.discard;
        let desc = match self.format {
            _ if self.global => return ResourceDesc::buffer(256),
            Some(Format::Unknown) => ResourceDesc::buffer(256),
            Some(format) => ResourceDesc::texture_2d(format, 256, 256),
            None if depth => ResourceDesc::texture_2d(Format::D32FloatS8X24Uint, 256, 256),
            None if only_for_buffers
                || (lacks_layouts && !needed.contains(F::ALLOW_RENDER_TARGET)) =>
            {
                ResourceDesc::buffer(256)
            }
            None => ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 256, 256),
        };
        desc.with_flags(self.flags.unwrap_or(needed)).with_samples(self.samples)
    }
}

fn checked(desc: &ResourceDesc, target: &Target) -> Result<(CheckedDesc, StateRules)> {
    let desc = desc.check(&target.profile)?;
    Ok((desc, StateRules::new(&desc, &HeapType::Default.into(), ResourceStates::COMMON)?))
}

fn describe_sides(sides: [EnhancedState; 2], desc: &CheckedDesc, report: &mut Report) {
    for (name, side) in ["before", "after"].into_iter().zip(sides) {
        let layout =
            if desc.is_buffer() { String::new() } else { format!("\tlayout {}", side.layout) };
        report.row(name, format!("sync {}\taccess {}{layout}", side.sync, side.access));
    }
}

fn layouts(&PlaneLayouts { plane, old, new }: &PlaneLayouts, desc: &CheckedDesc) -> String {
    let aspect =
        if desc.format.has_stencil() { ["depth ", "stencil "][plane as usize] } else { "" };
    if old == new {
        format!("{aspect}stays {old:?}")
    } else {
        format!("{aspect}{old:?} -> {new:?}")
    }
}
