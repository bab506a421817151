//! The pipelines of `states.hlsl`.

use douze::*;
use douze_tests::{Gpu, Result, shader};

use super::subject::{COLOUR, DEPTH, Kind};

/// The root parameters.
pub const CELL_AND_BITS: u32 = 0;
pub const SOURCE: u32 = 1;
pub const DESTINATION: u32 = 2;
pub const REPORT: u32 = 3;
pub const CONSTANT: u32 = 4;

/// A way to write or to read one cell.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Program {
    Paint,
    WriteUnordered,
    Stream,
    ReadVertex,
    ReadIndex,
    ReadConstant,
    ReadInCompute,
    ReadInPixel,
    CountGroups,
    TestDepth,
    TestAndSampleDepth,
}

pub fn root_signature(gpu: &Gpu) -> Result<RootSignature> {
    let desc = RootSignatureDesc::new([
        RootParameter::constants(2, 0),
        RootParameter::table([DescriptorRange::srv(1, 0)]),
        RootParameter::table([DescriptorRange::uav(1, 1)]),
        RootParameter::uav(0),
        RootParameter::cbv(1),
    ]);
    let flags = RootSignatureFlags::ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT
        | RootSignatureFlags::ALLOW_STREAM_OUTPUT;
    Ok(gpu.device.create_root_signature(&desc.with_flags(flags))?)
}

impl Program {
    pub fn is_compute(self) -> bool {
        matches!(
            self,
            Self::WriteUnordered | Self::ReadConstant | Self::ReadInCompute | Self::CountGroups
        )
    }

    pub fn draws_a_point(self) -> bool {
        matches!(self, Self::Stream | Self::ReadVertex | Self::ReadIndex)
    }

    pub fn build(
        self,
        gpu: &Gpu,
        root: &RootSignature,
        kind: Kind,
    ) -> douze::Result<PipelineState> {
        let compute = |shader: &Shader| {
            gpu.device.create_compute_pipeline_state(&ComputePipelineDesc::new(root, shader))
        };
        let graphics = |vertex: &Shader, pixel: Option<&Shader>, state| {
            gpu.device.create_graphics_pipeline_state(&GraphicsPipelineDesc::new(
                root, vertex, pixel, state,
            ))
        };
        let cover = shader!("cell_cover");
        let (in_compute, in_pixel) = match (kind, kind.samples()) {
            (Kind::Buffer, _) => {
                (shader!("cell_compute_buffer").clone(), shader!("cell_pixel_buffer").clone())
            }
            (_, 1) => {
                (shader!("cell_compute_texture").clone(), shader!("cell_pixel_texture").clone())
            }
            _ => (shader!("cell_compute_samples").clone(), shader!("cell_pixel_samples").clone()),
        };
        let points = GraphicsState::default().with_topology_type(PrimitiveTopologyType::Point);
        let depth = |test| {
            GraphicsState::default().with_depth_stencil(DEPTH, test).with_samples(kind.samples())
        };
        let if_equal = depth(DepthStencilDesc::read_only(ComparisonFunc::Equal));
        match (self, kind) {
            (Self::Paint, Kind::Depth(_)) => {
                graphics(cover, None, depth(DepthStencilDesc::read_write(ComparisonFunc::Always)))
            }
            (Self::Paint, _) => graphics(
                cover,
                Some(shader!("cell_paint")),
                GraphicsState::new(&[COLOUR]).with_samples(kind.samples()),
            ),
            (Self::WriteUnordered, Kind::Buffer) => compute(shader!("cell_write_buffer")),
            (Self::WriteUnordered, _) => compute(shader!("cell_write_texture")),
            (Self::Stream, _) => {
                let entries = vec![StreamOutputEntry::new("LOCATION", 0, 1)];
                let stream_output =
                    StreamOutputDesc { entries, strides: vec![], rasterized_stream: None };
                graphics(shader!("cell_stream"), None, GraphicsState { stream_output, ..points })
            }
            (Self::ReadVertex, _) => {
                let layout = [InputElementDesc::at_location(0, Format::R32Uint)];
                graphics(shader!("cell_read_vertex"), None, points.with_input_layout(layout))
            }
            (Self::ReadIndex, _) => graphics(shader!("cell_read_index"), None, points),
            (Self::ReadConstant, _) => compute(shader!("cell_read_constant")),
            (Self::ReadInCompute, _) => compute(&in_compute),
            (Self::ReadInPixel, _) => graphics(cover, Some(&in_pixel), GraphicsState::default()),
            (Self::CountGroups, _) => compute(shader!("count_groups")),
            (Self::TestDepth, _) => graphics(cover, Some(shader!("cell_report_depth")), if_equal),
            (Self::TestAndSampleDepth, _) => graphics(cover, Some(&in_pixel), if_equal),
        }
    }
}
