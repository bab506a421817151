//! The table of cases: a name, a workload, and the targets that douze is held to.

use douze::ResourceDesc;

use crate::Api;
use crate::churn::Churn;
use crate::workload::{Barriers, Clock, KIB, MIB, RENDER_TARGET, Workload, texture};

pub struct Case {
    pub name: String,
    pub workload: Workload,
    pub targets: Vec<Target>,
    /// Whether this case times douze alone, with its debug layer on.
    pub debug_layer: bool,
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
}

pub fn all() -> Vec<Case> {
    use Target::{Nanoseconds, Times, TimesCase};
    use Workload as W;

    let ash = |factor| Times(factor, Api::Ash);
    let wgpu = |factor| Times(factor, Api::Wgpu);
    let own = |factor, case| TimesCase(factor, Api::Douze, case);
    let case = |name: &str, workload, targets: &[Target]| Case {
        name: name.to_owned(),
        workload,
        targets: targets.to_vec(),
        debug_layer: false,
    };
    let debug =
        |name, workload, off| Case { debug_layer: true, ..case(name, workload, &[own(3.0, off)]) };

    let committed_buffer = committed(buffers_in_steps(64 * KIB, MIB), 256);
    let committed_texture = committed([256, 512, 1024].map(|side| texture(side, side)).into(), 64);
    let placed_buffer = Churn { live: 64, placed: true, ..committed_buffer.clone() };
    let placed_texture = Churn { live: 16, placed: true, ..committed_texture.clone() };
    let churn = Churn { random_victim: true, ..committed(buffers_in_steps(256, 64 * KIB), 10_000) };

    let threads = std::thread::available_parallelism().map_or(1, |count| count.get().min(8));
    let threaded = |name, churn: &Churn, target| {
        let workload = W::Churn(Churn { threads: Some(threads), ..churn.clone() });
        case(&format!("{name}_threads{threads}"), workload, &[target])
    };
    let barriers = |desc, per_call| W::Barriers(Barriers { desc, per_call, tracked: false });
    let tracked = |desc| W::Barriers(Barriers { desc, per_call: 64, tracked: true });
    let upload_halves = &["upload_bandwidth_memcpy", "upload_bandwidth_copy"];

    vec![
        // First, so that no other device is alive.
        case("device_create", W::DeviceCreate, &[ash(1.05)]),
        case("alloc_info_repeat", W::AllocInfoRepeat, &[ash(0.05)]),
        case("alloc_info_unique", W::AllocInfoUnique, &[ash(1.1)]),
        case("footprints", W::Footprints, &[Nanoseconds(400.0)]),
        case("committed_buffer", W::Churn(committed_buffer.clone()), &[ash(0.3)]),
        case("committed_texture", W::Churn(committed_texture), &[ash(0.8)]),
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
        case("draw_record", W::DrawRecord, &[ash(1.1)]),
        case("submit_roundtrip", W::SubmitRoundtrip, &[ash(1.03)]),
        case("submit_pipelined", W::SubmitPipelined, &[ash(1.0)]),
        case("create_and_use", W::CreateAndUse, &[wgpu(0.5)]),
        case("frame", W::Frame(Clock::Cpu), &[ash(1.15), wgpu(0.333)]),
        case("frame_gpu", W::Frame(Clock::Gpu), &[ash(1.03)]),
        case("upload_bandwidth", W::Upload, &[TimesCase(1.11, Api::Ash, upload_halves)]),
        case(upload_halves[0], W::UploadMemcpy, &[]),
        case(upload_halves[1], W::UploadCopy, &[]),
        case("tile_mapping", W::TileMapping, &[ash(1.15)]),
        debug("barrier_single_debug", barriers(RENDER_TARGET, 1), &["barrier_single"]),
        debug("barrier_batch_debug", barriers(RENDER_TARGET, 64), &["barrier_batch"]),
        debug("copy_record_debug", W::CopyRecord, &["copy_record"]),
        debug("draw_record_debug", W::DrawRecord, &["draw_record"]),
        case("tracked_transition", tracked(RENDER_TARGET), &[wgpu(0.5)]),
        case("tracked_buffer", tracked(Barriers::BUFFER), &[wgpu(0.5)]),
        case("tracked_array", tracked(Barriers::ARRAY), &[own(1.1, &["tracked_buffer"])]),
        case("plan_transients", W::PlanTransients, &[Nanoseconds(1e6)]),
    ]
}

fn committed(descs: Vec<ResourceDesc>, live: usize) -> Churn {
    Churn { descs, live, placed: false, random_victim: false, threads: None }
}

fn buffers_in_steps(step: u64, largest: u64) -> Vec<ResourceDesc> {
    (1..=largest / step).map(|steps| ResourceDesc::buffer(steps * step)).collect()
}
