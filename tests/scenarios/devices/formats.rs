//! Uses each bit of each format's reported support once.
//!
//! Every resource is filled with one byte, which is a finite number other than zero in any format.
//! What a shader loads from a 2D texture of those is the format's *texel*. Every other way to read
//! must find that texel, and every way to write it must leave what loads as it.

use anyhow::{Context, ensure};
use douze::{FormatSupport1 as S1, FormatSupport2 as S2, ResourceStates as States, *};
use douze_shader::Scalar;
use douze_tests::{Gpu, Result, paint, scenarios, set_compute, set_graphics, set_viewport, shader};

scenarios![every_reported_use_of_a_format_works];

const BYTE: u8 = 0x3c;
const SIDE: u32 = 4;
const READABLE: States = States::NON_PIXEL_SHADER_RESOURCE;

type Texel = [u32; 4];

/// The registers of `formats.hlsl`'s SRVs.
#[derive(Debug, Clone, Copy)]
enum Slot {
    Flat,
    Row,
    Volume,
    Elements,
    Samples,
    Cube,
}

/// Each is by [`Scalar`] where there are three.
struct Shaders {
    load: [PipelineState; 3],
    store: [PipelineState; 3],
    load_uav: [PipelineState; 3],
    atomics_uint: PipelineState,
    atomics_int: PipelineState,
    filter: PipelineState,
    compare: PipelineState,
}

impl Shaders {
    fn new(gpu: &Gpu) -> Result<Self> {
        let table = RootParameter::table([DescriptorRange::srv(6, 0), DescriptorRange::uav(1, 1)]);
        let sampler = |filter| SamplerDesc::new(filter, TextureAddressMode::Clamp);
        let less = SamplerDesc {
            comparison_func: ComparisonFunc::Less,
            ..sampler(Filter::ComparisonMinMagMipPoint)
        };
        let root =
            RootSignatureDesc::new([RootParameter::constants(4, 0), RootParameter::uav(0), table])
                .with_static_sampler(StaticSamplerDesc::new(0, sampler(Filter::MinMagMipLinear)))
                .with_static_sampler(StaticSamplerDesc::new(1, less));
        let root = gpu.device.create_root_signature(&root)?;
        let make = |shader| {
            gpu.device.create_compute_pipeline_state(&ComputePipelineDesc::new(&root, shader))
        };
        let three = |float, int, uint| anyhow::Ok([make(float)?, make(int)?, make(uint)?]);
        let load = [
            shader!("formats/load_float"),
            shader!("formats/load_int"),
            shader!("formats/load_uint"),
        ];
        let store = [
            shader!("formats/store_float"),
            shader!("formats/store_int"),
            shader!("formats/store_uint"),
        ];
        let uav = [
            shader!("formats/load_uav_float"),
            shader!("formats/load_uav_int"),
            shader!("formats/load_uav_uint"),
        ];
        let rest = [
            shader!("formats/atomics_uint"),
            shader!("formats/atomics_int"),
            shader!("formats/filter"),
            shader!("formats/compare"),
        ];
        Ok(Self {
            load: three(load[0], load[1], load[2])?,
            store: three(store[0], store[1], store[2])?,
            load_uav: three(uav[0], uav[1], uav[2])?,
            atomics_uint: make(rest[0])?,
            atomics_int: make(rest[1])?,
            filter: make(rest[2])?,
            compare: make(rest[3])?,
        })
    }
}

fn every_reported_use_of_a_format_works(gpu: &Gpu) -> Result<()> {
    let (shaders, mut failures) = (Shaders::new(gpu)?, Vec::new());
    let is_plain = |format: &&Format| !format.is_feedback() && !format.is_video();
    for &format in Format::ALL.iter().filter(is_plain) {
        let (support, scalar) =
            (gpu.device.profile().formats[format], format.component_type().into());
        let subject = Subject { gpu, shaders: &shaders, format, support, scalar };
        failures.extend(subject.use_all().err().map(|error| format!("{format}: {error:#}")));
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

struct Subject<'a> {
    gpu: &'a Gpu,
    shaders: &'a Shaders,
    format: Format,
    support: FormatSupport,
    scalar: Scalar,
}

impl Subject<'_> {
    fn has(&self, uses: S1) -> bool {
        self.support.support1.contains(uses)
    }

    fn flat(&self) -> ResourceDesc {
        ResourceDesc::texture_2d(self.format, SIDE, SIDE)
    }

    fn sample_counts(&self) -> impl Iterator<Item = u32> {
        [2, 4, 8, 16].into_iter().filter(|&count| self.support.quality_levels(count) > 0)
    }

    fn use_all(&self) -> Result<()> {
        if self.support.support2.contains(S2::TILED) {
            let desc = self.flat().with_layout(TextureLayout::UndefinedSwizzle64Kb);
            self.gpu.device.create_reserved_resource(&desc, States::COMMON)?;
        }
        if self.has(S1::DEPTH_STENCIL) {
            self.clear_depth().context("DEPTH_STENCIL")?;
        }
        let Some(texel) = self.read()? else { return Ok(()) };
        if self.has(S1::IA_VERTEX_BUFFER) {
            self.fetch(texel).context("IA_VERTEX_BUFFER")?;
        }
        if self.has(S1::RENDER_TARGET) {
            self.draw(texel).context("RENDER_TARGET")?;
        }
        if self.has(S1::TYPED_UNORDERED_ACCESS_VIEW) {
            self.access_unordered(texel).context("TYPED_UNORDERED_ACCESS_VIEW")?;
        }
        Ok(())
    }

    /// Creates every shape, and reads from each in every way. Gives the texel, if shaders can load.
    fn read(&self) -> Result<Option<Texel>> {
        let (format, mips) = (self.format, if self.has(S1::MIP) { 2 } else { 1 });
        let shapes = [
            (Slot::Flat, S1::TEXTURE2D, self.flat().with_mips(mips)),
            (Slot::Row, S1::TEXTURE1D, ResourceDesc::texture_1d(format, SIDE)),
            (Slot::Volume, S1::TEXTURE3D, ResourceDesc::texture_3d(format, SIDE, SIDE, 2)),
            (Slot::Cube, S1::TEXTURECUBE, self.flat().with_array_size(6)),
        ];
        let (views, mut held) = (self.gpu.views(7)?, Vec::new());
        for (slot, _, desc) in shapes.into_iter().filter(|shape| self.has(shape.1)) {
            let texture = self.gpu.committed(&desc, READABLE)?;
            let size = self.gpu.queue.read_texture(&texture, READABLE)?.len();
            self.gpu.queue.upload_texture(&texture, READABLE, &vec![BYTE; size])?;
            held.push((slot, texture));
        }
        if !self.has(S1::SHADER_LOAD) {
            return Ok(None);
        }
        if self.has(S1::BUFFER) {
            held.push((Slot::Elements, self.gpu.upload(&[BYTE; 16])?));
        }
        for (slot, resource) in &held {
            let desc = match slot {
                Slot::Cube => Some(ShaderResourceViewDesc::texture_cube(format)),
                Slot::Elements => Some(ShaderResourceViewDesc::typed_buffer(format, 0, 1)),
                _ => None,
            };
            self.gpu.device.create_shader_resource_view(
                resource,
                desc.as_ref(),
                views.cpu(*slot as u32),
            )?;
        }
        if format.is_block_compressed() && self.gpu.is_swiftshader() {
            self.read_in_draw(&views)?;
        }
        let loaded = self.run(&self.shaders.load[self.scalar as usize], &views, [0; 4])?;
        let mut slots = held.iter().map(|it| it.0).filter(|slot| !matches!(slot, Slot::Cube));
        let texel = loaded[slots.next().context("SHADER_LOAD with nothing to load from")? as usize];
        let is_filled = |bits: &u32| ![0, 1, 1.0_f32.to_bits()].contains(bits);
        ensure!(texel.iter().any(is_filled), "a load finds {texel:x?}");
        slots.try_for_each(|slot| {
            self.expect(loaded[slot as usize], texel).context(format!("{slot:?}"))
        })?;
        if self.has(S1::MIP) {
            self.expect(loaded[5], texel).context("MIP")?;
        }
        if self.has(S1::SHADER_SAMPLE) {
            let found = self.run(&self.shaders.filter, &views, [0; 4])?;
            self.expect(found[0], texel).context("SHADER_SAMPLE")?;
            if self.has(S1::TEXTURECUBE) {
                self.expect(found[1], texel).context("TEXTURECUBE")?;
            }
            self.expect(found[2], [texel[0]; 4]).context("SHADER_GATHER")?;
        }
        if self.has(S1::SHADER_SAMPLE_COMPARISON) {
            self.compare().context("SHADER_SAMPLE_COMPARISON")?;
        }
        Ok(Some(texel))
    }

    /// SwiftShader decodes compressed blocks before a draw, and never before a dispatch.
    fn read_in_draw(&self, views: &DescriptorHeap) -> Result<()> {
        let (root, state) = (self.shaders.filter.root_signature(), GraphicsState::default());
        let vertex = shader!("formats/read_in_draw");
        let desc = GraphicsPipelineDesc::new(root, vertex, None, state);
        let pipeline = self.gpu.device.create_graphics_pipeline_state(&desc)?;
        Ok(self.gpu.run(|list| {
            list.set_descriptor_heaps(&[views]);
            set_graphics(list, &pipeline);
            set_viewport(list, 1, 1);
            list.set_graphics_root_descriptor_table(2, views.gpu(0));
            list.draw_instanced(3, 1, 0, 0);
        })?)
    }

    fn compare(&self) -> Result<()> {
        let typeless = self.format.typeless_family().context("it has no family")?;
        let desc = ResourceDesc::texture_2d(typeless, SIDE, SIDE)
            .with_flags(ResourceFlags::ALLOW_DEPTH_STENCIL);
        let (texture, views) =
            (self.gpu.committed(&desc, States::DEPTH_WRITE)?, self.gpu.views(7)?);
        let depth =
            DepthStencilViewDesc::texture_2d(typeless.depth_format().context("no depth")?, 0);
        let target = self.gpu.device.depth_stencil_view(&texture, Some(&depth))?;
        self.gpu.submit(|list| {
            list.clear_depth_stencil_view(&target, ClearFlags::DEPTH, 0.5, 0, &[]);
            list.transition(&texture, States::DEPTH_WRITE, READABLE);
        })?;
        let view = ShaderResourceViewDesc::texture_2d(self.format);
        self.gpu.device.create_shader_resource_view(&texture, Some(&view), views.cpu(0))?;
        let found = self.run(&self.shaders.compare, &views, [0; 4])?;
        self.expect(found[0], [1.0, 0.0, 1.0, 0.0].map(f32::to_bits))
    }

    fn clear_depth(&self) -> Result<()> {
        for count in self.sample_counts().chain([1]) {
            let texture = self.gpu.target(self.flat().with_samples(count))?.texture;
            let view = self.gpu.device.depth_stencil_view(&texture, None)?;
            self.gpu
                .run(|list| list.clear_depth_stencil_view(&view, ClearFlags::DEPTH, 1.0, 0, &[]))?;
            if count == 1 {
                let bytes = self.gpu.queue.read_subresource(&texture, 0, States::DEPTH_WRITE)?;
                ensure!(
                    bytes[..2] == [0xff; 2] || bytes[..4] == 1.0_f32.to_le_bytes(),
                    "{bytes:x?}"
                );
            }
        }
        Ok(())
    }

    fn fetch(&self, texel: Texel) -> Result<()> {
        let state = GraphicsState::default()
            .with_topology_type(PrimitiveTopologyType::Point)
            .with_input_layout([InputElementDesc::at_location(0, self.format)]);
        let pipeline = self.gpu.graphics(shader!("formats/fetch"), None, state)?;
        let (vertices, results) = (self.gpu.upload(&[BYTE; 16])?, self.gpu.results(4)?);
        self.gpu.submit(|list| {
            set_graphics(list, &pipeline);
            set_viewport(list, 1, 1);
            list.ia_set_primitive_topology(PrimitiveTopology::PointList);
            list.ia_set_vertex_buffers(0, &[VertexBufferView::new(&vertices, 16)]);
            list.set_graphics_root_unordered_access_view(2, &results, 0);
            list.draw_instanced(1, 1, 0, 0);
        })?;
        self.expect(self.gpu.read_words(&results)?.as_chunks().0[0], texel)
    }

    /// Clears a target of each sample count to the texel, and loads and resolves it. If the format
    /// blends, the target of one sample then has zero added to it.
    fn draw(&self, texel: Texel) -> Result<()> {
        let color = texel.map(|bits| match self.scalar {
            Scalar::Float => f32::from_bits(bits),
            _ => bits as f32,
        });
        for count in self.sample_counts().chain([1]) {
            let target = self.gpu.target(self.flat().with_samples(count))?;
            let (texture, view) =
                (&target.texture, self.gpu.device.render_target_view(&target.texture, None)?);
            if count == 1 && self.has(S1::BLENDABLE) {
                let add = BlendEquation::add(Blend::One, Blend::One);
                let state = GraphicsState::new(&[self.format]).with_blend(BlendMode::both(add));
                let pipeline = self.gpu.graphics(shader!("cover"), shader!("flat"), state)?;
                self.gpu.submit(|list| {
                    list.clear_render_target_view(&view, color, &[]);
                    set_graphics(list, &pipeline);
                    target.set(list, None);
                    paint(list, [0.0; 4], 0.0);
                })?;
            } else {
                self.gpu.submit(|list| list.clear_render_target_view(&view, color, &[]))?;
            }
            let state = READABLE | States::RESOLVE_SOURCE;
            self.gpu.submit(|list| list.transition(texture, States::RENDER_TARGET, state))?;
            if count == 1 || self.has(S1::MULTISAMPLE_LOAD) {
                self.expect_in(texture, texel).with_context(|| format!("{count} samples"))?;
            }
            if count > 1 && self.has(S1::MULTISAMPLE_RESOLVE) {
                let resolved = self.gpu.committed(&self.flat(), States::RESOLVE_DEST)?;
                self.gpu.submit(|list| {
                    list.resolve_subresource(&resolved, 0, texture, 0, self.format);
                    list.transition(&resolved, States::RESOLVE_DEST, READABLE);
                })?;
                self.expect_in(&resolved, texel).context("MULTISAMPLE_RESOLVE")?;
            }
        }
        Ok(())
    }

    fn access_unordered(&self, texel: Texel) -> Result<()> {
        let (desc, views) =
            (self.flat().with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS), self.gpu.views(7)?);
        let (texture, kind) =
            (self.gpu.committed(&desc, States::UNORDERED_ACCESS)?, self.scalar as usize);
        self.gpu.device.create_unordered_access_view(&texture, None, None, views.cpu(6))?;
        if self.support.support2.contains(S2::UAV_ATOMIC_ADD) {
            let Shaders { atomics_int, atomics_uint, .. } = self.shaders;
            let atomics = if self.scalar == Scalar::Int { atomics_int } else { atomics_uint };
            let found = self.run(atomics, &views, [0; 4])?;
            ensure!(found[..2] == [[5, 7, 6, 9], [8, 3, 8, 3]], "atomics find {found:?}");
        }
        self.run(&self.shaders.store[kind], &views, texel)?;
        if self.support.support2.contains(S2::UAV_TYPED_LOAD) {
            let found = self.run(&self.shaders.load_uav[kind], &views, [0; 4])?;
            self.expect(found[0], [texel[0]; 4]).context("UAV_TYPED_LOAD")?;
        }
        self.gpu.submit(|list| list.transition(&texture, States::UNORDERED_ACCESS, READABLE))?;
        self.expect_in(&texture, texel).context("UAV_TYPED_STORE")
    }

    /// Runs a shader with the table at the start of `views`, and gives its results.
    fn run(
        &self,
        pipeline: &PipelineState,
        views: &DescriptorHeap,
        given: Texel,
    ) -> Result<Vec<Texel>> {
        let results = self.gpu.results(24)?;
        self.gpu.submit(|list| {
            list.set_descriptor_heaps(&[views]);
            set_compute(list, pipeline);
            list.set_compute_root_32bit_constants(0, &given, 0);
            list.set_compute_root_unordered_access_view(1, &results, 0);
            list.set_compute_root_descriptor_table(2, views.gpu(0));
            list.dispatch(1, 1, 1);
        })?;
        Ok(self.gpu.read_words(&results)?.as_chunks().0.to_vec())
    }

    fn expect_in(&self, texture: &Resource, texel: Texel) -> Result<()> {
        let slot = if texture.desc().is_multisampled() { Slot::Samples } else { Slot::Flat };
        let views = self.gpu.views(7)?;
        self.gpu.device.create_shader_resource_view(texture, None, views.cpu(slot as u32))?;
        let found = self.run(&self.shaders.load[self.scalar as usize], &views, [0; 4])?;
        self.expect(found[slot as usize], texel)
    }

    /// Allows for the precision of filters and of sRGB curves.
    fn expect(&self, found: Texel, texel: Texel) -> Result<()> {
        let is_near = |(found, wanted): (u32, u32)| match self.scalar {
            Scalar::Float => {
                let (found, wanted) = (f32::from_bits(found), f32::from_bits(wanted));
                (found - wanted).abs() <= wanted.abs() / 16.0
            }
            // A clear takes floats, which have 24 bits.
            _ => found.abs_diff(wanted) <= wanted >> 23,
        };
        ensure!(found.into_iter().zip(texel).all(is_near), "{found:x?} is not {texel:x?}");
        Ok(())
    }
}
