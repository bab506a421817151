//! The table of cases: a name, a workload, and the targets that douze is held to.

use douze::ResourceDesc;

use crate::Api;
use crate::churn::Churn;
use crate::workload::{
    Barriers, COMMANDS_PER_LIST, Clock, Commands, Draws, KIB, LARGEST_NOVEL_TEXTURE, MIB,
    RENDER_TARGET, Workload, texture,
};

pub struct Case {
    pub name: String,
    pub group: Group,
    pub workload: Workload,
    pub targets: Vec<Target>,
    /// The APIs to time, of those that have something like the workload.
    pub apis: &'static [Api],
}

/// A part of the table.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Operations,
    WholeJobs,
    /// Timed with the debug layer on.
    DebugLayer,
    Features,
    Untuned,
    Scale,
}

impl Group {
    pub fn title(self) -> &'static str {
        match self {
            Self::Operations => "Single operations",
            Self::WholeJobs => "Whole jobs",
            Self::DebugLayer => "With the debug layer",
            Self::Features => "Tiles, feedback, tracker and planner",
            Self::Untuned => "Seeded workloads",
            Self::Scale => "Scale",
        }
    }

    /// Whether its cases count towards the geometric means, and so are measured for longer.
    pub fn is_headline(self) -> bool {
        matches!(self, Self::Operations | Self::WholeJobs)
    }
}

impl Case {
    /// A frame's GPU time is a second figure of the same job, which must not count twice.
    pub fn is_in_means(&self) -> bool {
        self.group.is_headline() && !matches!(self.workload, Workload::Frame(Clock::Gpu))
    }
}

/// The most that douze may take.
#[derive(Debug, Clone, Copy)]
pub enum Target {
    /// This many times what another API takes on the same case.
    Times(f64, Api),
    /// This many times what an API takes on the slowest of some other cases.
    TimesCase(f64, Api, &'static [&'static str]),
    /// A time, where there is nothing to compare with. Set for a server-class Xeon.
    Nanoseconds(f64),
    /// Over the named case on one thread, this speed-up or as much as ash gets.
    SpeedUp(f64, &'static str),
    /// No limit: the ratio to douze's time on the named case is only shown.
    Beside(&'static str),
}

pub fn all() -> Vec<Case> {
    use Target::{Beside, Nanoseconds, SpeedUp, Times, TimesCase};
    use Workload as W;

    let ash = |factor| Times(factor, Api::Ash);
    let wgpu = |factor| Times(factor, Api::Wgpu);
    let own = |factor, case| TimesCase(factor, Api::Douze, case);
    let case = |name: &str, workload, targets: &[Target]| Case {
        name: name.to_owned(),
        group: Group::Operations,
        workload,
        targets: targets.to_vec(),
        apis: &Api::ALL,
    };
    let alone = |name: &str, workload, targets: &[Target]| Case {
        apis: &[Api::Douze],
        ..case(name, workload, targets)
    };
    let debug = |name, workload, off| alone(name, workload, &[own(3.0, off)]);
    let random = |name, commands, tuned| alone(name, W::Random(commands), &[Beside(tuned)]);
    let draws = |name, draws| alone(name, W::RandomDraws(draws), &[Beside("draws_one_table")]);

    let committed_buffer = committed(buffers_in_steps(64 * KIB, MIB), 256);
    let committed_texture = committed([256, 512, 1024].map(|side| texture(side, side)).into(), 64);
    let placed_buffer = Churn { live: 64, placed: true, ..committed_buffer.clone() };
    let placed_texture = Churn { live: 16, placed: true, ..committed_texture.clone() };
    let churn = Churn { random_victim: true, ..committed(buffers_in_steps(256, 64 * KIB), 10_000) };
    let novel = |churn: &Churn| {
        W::Churn(Churn { descs: vec![LARGEST_NOVEL_TEXTURE], novel: true, ..churn.clone() })
    };
    let tiny_buffers = |live| W::Churn(committed(buffers_in_steps(16, 256), live));

    let threads = std::thread::available_parallelism().map_or(1, |count| count.get().min(8));
    let threaded = |name, churn: &Churn, target| {
        let workload = W::Churn(Churn { threads: Some(threads), ..churn.clone() });
        case(&format!("{name}_threads{threads}"), workload, &[target])
    };
    let barriers = |desc, per_call| W::Barriers(Barriers { desc, per_call, tracked: false });
    let tracked = |desc| W::Barriers(Barriers { desc, per_call: 64, tracked: true });
    let upload_halves = &["upload_bandwidth_memcpy", "upload_bandwidth_copy"];

    let draw_record = W::DrawRecord(COMMANDS_PER_LIST);

    let operations = vec![
        // First, so that no other device is alive.
        case("device_create", W::DeviceCreate, &[ash(1.05)]),
        case("alloc_info_repeat", W::AllocInfoRepeat, &[ash(0.05)]),
        case("alloc_info_unique", W::AllocInfoUnique, &[ash(1.1)]),
        case("footprints", W::Footprints, &[Nanoseconds(400.0)]),
        case("committed_buffer", W::Churn(committed_buffer.clone()), &[ash(0.3)]),
        case("committed_texture", W::Churn(committed_texture.clone()), &[ash(0.8)]),
        case("placed_buffer", W::Churn(placed_buffer), &[ash(0.7)]),
        case("placed_texture", W::Churn(placed_texture.clone()), &[ash(1.08)]),
        case("churn_10k", W::Churn(churn), &[ash(0.015)]),
        threaded("committed_buffer", &committed_buffer, own(0.4, &["committed_buffer"])),
        threaded("placed_texture", &placed_texture, ash(1.1)),
        case("barrier_single", barriers(RENDER_TARGET, 1), &[ash(0.8)]),
        case("barrier_batch", barriers(RENDER_TARGET, 64), &[ash(0.2)]),
        case("barrier_buffers", barriers(Barriers::BUFFER, 64), &[ash(0.25)]),
        case("copy_record", W::CopyRecord, &[ash(1.05)]),
        case("create_srv", W::CreateSrv, &[ash(0.035)]),
        case("create_cbv", W::CreateCbv, &[Nanoseconds(10.0)]),
        case("copy_descriptors", W::CopyDescriptors, &[Nanoseconds(3.0)]),
        case("draw_record", draw_record.clone(), &[ash(1.1)]),
        case("submit_roundtrip", W::SubmitRoundtrip, &[ash(1.03)]),
        case("submit_pipelined", W::SubmitPipelined, &[ash(1.0)]),
    ];
    let whole_jobs = vec![
        case("create_and_use", W::CreateAndUse, &[wgpu(0.5)]),
        case("frame", W::Frame(Clock::Cpu), &[ash(1.15), wgpu(0.333)]),
        case("frame_gpu", W::Frame(Clock::Gpu), &[ash(1.03)]),
        case("upload_bandwidth", W::Upload, &[TimesCase(1.11, Api::Ash, upload_halves)]),
        case(upload_halves[0], W::UploadMemcpy, &[]),
        case(upload_halves[1], W::UploadCopy, &[]),
    ];
    let debug_layer = vec![
        debug("barrier_single_debug", barriers(RENDER_TARGET, 1), &["barrier_single"]),
        debug("barrier_batch_debug", barriers(RENDER_TARGET, 64), &["barrier_batch"]),
        debug("copy_record_debug", W::CopyRecord, &["copy_record"]),
        debug("draw_record_debug", draw_record, &["draw_record"]),
        debug("frame_debug", W::Frame(Clock::Cpu), &["frame"]),
    ];
    let features = vec![
        case("tile_mapping", W::TileMapping, &[ash(1.15)]),
        alone("feedback_off", W::TexturedPass { writes_feedback: false }, &[]),
        alone(
            "feedback_write",
            W::TexturedPass { writes_feedback: true },
            &[Beside("feedback_off")],
        ),
        alone("feedback_decode", W::FeedbackDecode, &[Nanoseconds(1e5)]),
        case("tracked_transition", tracked(RENDER_TARGET), &[wgpu(0.5)]),
        case("tracked_buffer", tracked(Barriers::BUFFER), &[wgpu(0.5)]),
        alone("tracked_array", tracked(Barriers::ARRAY), &[own(1.1, &["tracked_buffer"])]),
        case("plan_transients", W::PlanTransients, &[Nanoseconds(1e6)]),
    ];
    let untuned = vec![
        case("novel_committed", novel(&committed_texture), &[ash(0.8)]),
        case("novel_placed", novel(&placed_texture), &[ash(1.08)]),
        random("subresource_barriers", Commands::SubresourceBarriers, "barrier_batch"),
        random("copies_overlapping", Commands::OverlappingCopies, "copy_record"),
        random("copies_buffers", Commands::BufferCopies, "copy_record"),
        random("copies_textures", Commands::TextureCopies, "copy_record"),
        random("clears_targets", Commands::TargetClears, "copy_record"),
        random("clears_uavs", Commands::UavClears, "copy_record"),
        random("dispatches", Commands::Dispatches, "draw_record"),
        alone("draw_record_volatile", W::VolatileDrawRecord, &[Beside("draw_record")]),
        alone("draws_one_table", W::RandomDraws(Draws::OneTable), &[Beside("draw_record")]),
        draws("draws_volatile", Draws::VolatileTable),
        draws("draws_rewritten", Draws::RewrittenTable),
        draws("draws_many_tables", Draws::ManyTables),
        draws("draws_pipelines", Draws::Pipelines),
        draws("draws_bindless", Draws::Bindless),
        alone("pipeline_create", W::PipelineCreate, &[]),
        alone("drop_idle", W::DropAll { in_flight: false }, &[Beside("committed_buffer")]),
        alone("drop_in_flight", W::DropAll { in_flight: true }, &[Beside("drop_idle")]),
    ];
    // Flat, with a margin for the cache misses that size brings.
    let flat = |small| own(1.25, small);
    let speed_up = SpeedUp(0.75 * threads as f64, "record_one_thread");
    let scale = vec![
        alone("list_1k", W::DrawRecord(1000), &[]),
        alone("list_100k", W::DrawRecord(100_000), &[flat(&["list_1k"])]),
        case("record_one_thread", W::DrawThreads(1), &[]),
        case(&format!("record_threads{threads}"), W::DrawThreads(threads), &[speed_up]),
        alone("live_1k", tiny_buffers(1000), &[]),
        alone("live_1m", tiny_buffers(1_000_000), &[flat(&["live_1k"])]),
    ];

    let groups = [
        (Group::Operations, operations),
        (Group::WholeJobs, whole_jobs),
        (Group::DebugLayer, debug_layer),
        (Group::Features, features),
        (Group::Untuned, untuned),
        (Group::Scale, scale),
    ];
    let grouped =
        groups.map(|(group, cases)| cases.into_iter().map(move |case| Case { group, ..case }));
    grouped.into_iter().flatten().collect()
}

fn committed(descs: Vec<ResourceDesc>, live: usize) -> Churn {
    Churn { descs, novel: false, live, placed: false, random_victim: false, threads: None }
}

fn buffers_in_steps(step: u64, largest: u64) -> Vec<ResourceDesc> {
    (1..=largest / step).map(|steps| ResourceDesc::buffer(steps * step)).collect()
}
