//! `douze explain barrier`.

use anyhow::Result;
use clap::Args;
use douze::ash::vk::QueueFlags;
use douze::{
    BarrierFlags, CheckedDesc, CommandListType, CurrentState, Format, HeapType, PreserveFlags,
    ResourceDesc, ResourceFlags, ResourceStates, State, StateRules,
};
use douze_map::{LayoutRule, PlaneLayouts, Scope, ScopeMapper, TransitionPlan};

use super::{POLICIES, Target, typed};
use crate::report::{Report, mask};

#[derive(Args)]
pub struct Arguments {
    /// The state before, with any PRESERVE_* flags: RENDER_TARGET, say
    before: State,
    /// The state after: 'PIXEL_SHADER_RESOURCE|COPY_SOURCE', say
    after: State,
    /// The resource's format, or `buffer` [default: one that suits the states]
    #[arg(long, value_parser = typed::format)]
    format: Option<Format>,
    /// The resource's flags [default: those that the states need]
    #[arg(long)]
    flags: Option<ResourceFlags>,
    /// The resource's sample count
    #[arg(long, default_value_t = 1)]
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
}

const BUFFER_STATES: ResourceStates = ResourceStates::VERTEX_AND_CONSTANT_BUFFER
    .union(ResourceStates::INDEX_BUFFER)
    .union(ResourceStates::STREAM_OUT)
    .union(ResourceStates::INDIRECT_ARGUMENT);

const DEPTH_PRESERVE: PreserveFlags =
    PreserveFlags::COMPRESSED_DEPTH_STENCIL.union(PreserveFlags::EXPANDED_DEPTH_STENCIL);

impl Arguments {
    pub(super) fn explain(&self, target: &Target, report: &mut Report) -> Result<()> {
        let desc = self.resource();
        let [before, after] = [self.before, self.after].map(|state| match self.xbox {
            true => State::from_xbox_bits(state.states.bits(), &desc) | state.preserve,
            false => state,
        });
        before.states.check()?;
        after.states.check()?;
        let desc = desc.check(&target.profile)?;
        let rules = StateRules::new(&desc, &HeapType::Default.into(), ResourceStates::COMMON)?;
        rules.check_transition(self.queue, before, after, BarrierFlags::NONE)?;

        report.section(format!("{before} -> {after}, on a {} list", self.queue));
        let binding = if self.placed { "placed" } else { "committed" };
        let kind =
            if desc.is_buffer() { "buffer".into() } else { format!("{} texture", desc.format) };
        report.row("resource", format!("a {binding} {kind} with flags {}", desc.flags));
        let by_promotion = rules.after_access(CurrentState::COMMON, after.states).is_some();
        if before.states.is_empty() && !after.states.is_empty() && by_promotion {
            report.row("advice", "leave it out: the first access promotes the resource [PROMO-1]");
        }

        report.section("As an enhanced barrier");
        for (side, state) in [("before", before), ("after", after)] {
            let state = state.states.to_enhanced();
            let layout =
                if desc.is_buffer() { String::new() } else { format!("\tlayout {}", state.layout) };
            report.row(side, format!("sync {}\taccess {}{layout}", state.sync, state.access));
        }
        self.explain_in_vulkan(target, &desc, [before, after], report);
        Ok(())
    }

    fn explain_in_vulkan(
        &self,
        target: &Target,
        desc: &CheckedDesc,
        [before, after]: [State; 2],
        report: &mut Report,
    ) {
        let mapper = ScopeMapper::new(&target.capabilities, self.queue_flags());
        let plans = POLICIES.map(|policy| {
            let rule = LayoutRule::new(policy, desc, self.placed, self.created_with);
            let range = desc.all_subresources();
            (policy, rule, TransitionPlan::new(&mapper, rule, range, before.states, after.states))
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

        for flag in before.preserve | after.preserve {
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
        let states = self.before.states | self.after.states;
        let preserve = self.before.preserve | self.after.preserve | self.created_with;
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
        let desc = match self.format {
            Some(Format::Unknown) => ResourceDesc::buffer(256),
            Some(format) => ResourceDesc::texture_2d(format, 256, 256),
            None if depth => ResourceDesc::texture_2d(Format::D32FloatS8X24Uint, 256, 256),
            None if only_for_buffers => ResourceDesc::buffer(256),
            None => ResourceDesc::texture_2d(Format::R8G8B8A8Unorm, 256, 256),
        };
        desc.with_flags(self.flags.unwrap_or(needed)).with_samples(self.samples)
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
