//! The table of cases other than whole frames: a name and a workload for each.

use douze::ResourceDesc;

use crate::Api;
use crate::churn::Churn;
use crate::workload::{
    Barriers, COMMANDS_PER_LIST, Clock, Commands, Draws, KIB, LARGEST_NOVEL_TEXTURE, MIB,
    RENDER_TARGET, ShaderWork, Workload, texture,
};

pub struct Case {
    pub name: String,
    pub group: Group,
    pub workload: Workload,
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
    Shaders,
    Untuned,
    Scale,
}

impl Group {
    pub fn title(self) -> &'static str {
        match self {
            Self::Operations => "Single operations",
            Self::WholeJobs => "Whole jobs",
            Self::DebugLayer => "With the debug layer",
            Self::Features => "Meshes, rays, tiles, feedback, tracker and planner",
            Self::Shaders => "GPU time of shaders",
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

pub fn all() -> Vec<Case> {
    use Workload as W;

    let case = |name: &str, workload| Case {
        name: name.to_owned(),
        group: Group::Operations,
        workload,
        apis: &Api::ALL,
    };
    let alone = |name: &str, workload| Case { apis: &[Api::Douze], ..case(name, workload) };
    let random = |name, commands| alone(name, W::Random(commands));
    let draws = |name, draws| alone(name, W::RandomDraws(draws));
    let from_format =
        |name, is_dxil, is_cached| alone(name, W::PipelineFromFormat { is_dxil, is_cached });

    let committed_buffer = committed(buffers_in_steps(64 * KIB, MIB), 256);
    let committed_texture = committed([256, 512, 1024].map(|side| texture(side, side)).into(), 64);
    let placed_buffer = Churn { live: 64, placed: true, ..committed_buffer.clone() };
    let placed_texture = Churn { live: 16, placed: true, ..committed_texture.clone() };
    let churn = Churn { random_victim: true, ..committed(buffers_in_steps(256, 64 * KIB), 10_000) };
    let novel = |churn: &Churn| {
        W::Churn(Churn { descs: vec![LARGEST_NOVEL_TEXTURE], novel: true, ..churn.clone() })
    };
    let tiny_buffers = |live| W::Churn(committed(buffers_in_steps(16, 256), live));
    let pooled = |live| W::PoolChurn(committed(buffers_in_steps(256, 4 * KIB), live));

    let threads = std::thread::available_parallelism().map_or(1, |count| count.get().min(8));
    let threaded = |name, churn: &Churn| {
        let workload = W::Churn(Churn { threads: Some(threads), ..churn.clone() });
        case(&format!("{name}_threads{threads}"), workload)
    };
    let barriers = |desc, per_call| W::Barriers(Barriers { desc, per_call, tracked: false });
    let tracked = |desc| W::Barriers(Barriers { desc, per_call: 64, tracked: true });

    let indirect =
        |name, sets_arguments, clock| alone(name, W::IndirectDraws { sets_arguments, clock });

    let draw_record = W::DrawRecord(COMMANDS_PER_LIST);

    let operations = vec![
        // First, so that no other device is alive.
        case("device_create", W::DeviceCreate),
        case("alloc_info_repeat", W::AllocInfoRepeat),
        case("alloc_info_unique", W::AllocInfoUnique),
        case("footprints", W::Footprints),
        case("committed_buffer", W::Churn(committed_buffer.clone())),
        case("committed_texture", W::Churn(committed_texture.clone())),
        case("placed_buffer", W::Churn(placed_buffer)),
        case("placed_texture", W::Churn(placed_texture.clone())),
        case("churn_10k", W::Churn(churn)),
        threaded("committed_buffer", &committed_buffer),
        threaded("placed_texture", &placed_texture),
        case("barrier_single", barriers(RENDER_TARGET, 1)),
        case("barrier_batch", barriers(RENDER_TARGET, 64)),
        case("barrier_buffers", barriers(Barriers::BUFFER, 64)),
        case("copy_record", W::CopyRecord),
        case("create_srv", W::CreateSrv),
        case("create_cbv", W::CreateCbv),
        case("copy_descriptors", W::CopyDescriptors),
        case("draw_record", draw_record.clone()),
        case("submit_roundtrip", W::SubmitRoundtrip),
        case("submit_pipelined", W::SubmitPipelined),
    ];
    let whole_jobs = vec![
        case("create_and_use", W::CreateAndUse),
        case("frame", W::Frame(Clock::Cpu)),
        case("frame_gpu", W::Frame(Clock::Gpu)),
        case("upload_bandwidth", W::Upload),
        case("upload_bandwidth_memcpy", W::UploadMemcpy),
        case("upload_bandwidth_copy", W::UploadCopy),
    ];
    let debug_layer = vec![
        alone("barrier_single_debug", barriers(RENDER_TARGET, 1)),
        alone("barrier_batch_debug", barriers(RENDER_TARGET, 64)),
        alone("copy_record_debug", W::CopyRecord),
        alone("draw_record_debug", draw_record),
        alone("frame_debug", W::Frame(Clock::Cpu)),
    ];
    let features = vec![
        case("dispatch_mesh_record", W::MeshRecord),
        case("build_record", W::BuildRecord),
        case("dispatch_rays_record", W::RayRecord),
        case("tile_mapping", W::TileMapping),
        alone("feedback_off", W::TexturedPass { writes_feedback: false }),
        alone("feedback_write", W::TexturedPass { writes_feedback: true }),
        alone("feedback_decode", W::FeedbackDecode),
        case("tracked_transition", tracked(RENDER_TARGET)),
        case("tracked_buffer", tracked(Barriers::BUFFER)),
        alone("tracked_array", tracked(Barriers::ARRAY)),
        case("plan_transients", W::PlanTransients),
    ];
    let shaders = [
        ("gpu_samples", ShaderWork::Samples),
        ("gpu_constants", ShaderWork::Constants),
        ("gpu_structures", ShaderWork::Structures),
        ("gpu_dispatches", ShaderWork::SmallDispatches),
    ];
    let shaders = shaders.into_iter().flat_map(|(name, work)| {
        let both = [("", false), ("_classic", true)];
        both.map(|(end, is_classic)| alone(&format!("{name}{end}"), W::Shader { work, is_classic }))
    });
    let untuned = vec![
        case("novel_committed", novel(&committed_texture)),
        case("novel_placed", novel(&placed_texture)),
        random("subresource_barriers", Commands::SubresourceBarriers),
        random("copies_overlapping", Commands::OverlappingCopies),
        random("copies_buffers", Commands::BufferCopies),
        random("copies_textures", Commands::TextureCopies),
        random("clears_targets", Commands::TargetClears),
        random("clears_uavs", Commands::UavClears),
        random("scattered_dispatches", Commands::Dispatches),
        alone("draw_record_volatile", W::VolatileDrawRecord),
        alone("draws_one_table", W::RandomDraws(Draws::OneTable)),
        draws("draws_volatile", Draws::VolatileTable),
        draws("draws_rewritten", Draws::RewrittenTable),
        draws("draws_many_tables", Draws::ManyTables),
        draws("draws_pipelines", Draws::Pipelines),
        draws("draws_bindless", Draws::Bindless),
        alone("pipeline_create", W::PipelineCreate),
        from_format("pipeline_spirv_cold", false, false),
        from_format("pipeline_dxil_cold", true, false),
        from_format("pipeline_spirv_cached", false, true),
        from_format("pipeline_dxil_cached", true, true),
        alone("drop_idle", W::DropAll { in_flight: false }),
        alone("drop_in_flight", W::DropAll { in_flight: true }),
    ];
    let scale = vec![
        alone("list_1k", W::DrawRecord(1000)),
        alone("list_100k", W::DrawRecord(100_000)),
        case("record_one_thread", W::DrawThreads(1)),
        case(&format!("record_threads{threads}"), W::DrawThreads(threads)),
        indirect("indirect_plain", false, Clock::Cpu),
        indirect("indirect_plain_gpu", false, Clock::Gpu),
        indirect("indirect_root", true, Clock::Cpu),
        indirect("indirect_root_gpu", true, Clock::Gpu),
        alone("bundle_none", W::ObjectDraws { is_bundled: false }),
        alone("bundle_executed", W::ObjectDraws { is_bundled: true }),
        alone("live_1k", tiny_buffers(1000)),
        alone("live_1m", tiny_buffers(1_000_000)),
        alone("pool_live_1k", pooled(1000)),
        alone("pool_live_100k", pooled(100_000)),
    ];

    let groups = [
        (Group::Operations, operations),
        (Group::WholeJobs, whole_jobs),
        (Group::DebugLayer, debug_layer),
        (Group::Features, features),
        (Group::Shaders, shaders.collect()),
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
