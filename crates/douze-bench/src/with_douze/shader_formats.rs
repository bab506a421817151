//! The creation of one pipeline from DXC's SPIR-V, and from its DXIL.

use anyhow::Result;
use douze::{
    DescriptorRange, GraphicsPipelineDesc, GraphicsState, PipelineCache, PipelineState,
    RootParameter, RootSignature, RootSignatureDesc, SamplerDesc, StaticSamplerDesc,
};

use super::Gpu;
use super::draws::shader;
use crate::timing::{Batch, batch, time_creation};
use crate::workload::RENDER_TARGET;

/// The vertex shader and the pixel shader.
type Code = [&'static [u8]; 2];

const SPIRV: Code = [
    include_bytes!("../../shaders/creation_vertex.dxc.spv"),
    include_bytes!("../../shaders/creation_pixel.dxc.spv"),
];
const DXIL: Code = [
    include_bytes!("../../shaders/creation_vertex.dxil"),
    include_bytes!("../../shaders/creation_pixel.dxil"),
];

impl Gpu {
    /// The table's offset is a constant of both rewritten shaders, so no driver has seen them.
    fn novel_root_signature(&self) -> Result<RootSignature> {
        // Not seeded, because drivers keep what they compiled in earlier runs on disk.
        let range = DescriptorRange::srv(5, 0).with_offset(fastrand::u32(..900_000));
        let desc = RootSignatureDesc::new([RootParameter::cbv(0), RootParameter::table([range])])
            .with_static_sampler(StaticSamplerDesc::new(0, SamplerDesc::default()));
        Ok(self.device.create_root_signature(&desc)?)
    }

    /// The shaders are read anew and then dropped, so that only `cache` can hold a translation.
    fn pipeline_from(
        &self,
        root: &RootSignature,
        [vertex, pixel]: Code,
        cache: Option<&PipelineCache>,
    ) -> Result<PipelineState> {
        let (vertex, pixel) = (shader(vertex)?, shader(pixel)?);
        let state = GraphicsState::new(&[RENDER_TARGET.format]);
        let desc = GraphicsPipelineDesc::new(root, &vertex, &pixel, state);
        Ok(self.device.create_graphics_pipeline_state(&GraphicsPipelineDesc { cache, ..desc })?)
    }

    pub(super) fn pipeline_from_format(&self, is_dxil: bool, is_cached: bool) -> Result<Batch<'_>> {
        let code = if is_dxil { DXIL } else { SPIRV };
        batch(move || {
            let root = self.novel_root_signature()?;
            let cache = is_cached.then(|| self.device.create_pipeline_cache()).transpose()?;
            if is_cached {
                self.pipeline_from(&root, code, cache.as_ref())?;
            }
            time_creation(|| self.pipeline_from(&root, code, cache.as_ref()))
        })
    }
}
