// Written by scripts/generate-bindings; do not edit.
// From DirectX-Headers: Copyright (c) Microsoft Corporation, under the MIT licence.


vtable! {
    Blob as "ID3D10Blob", [IID_ID3D10Blob], this;
    GetBufferPointer() -> *mut c_void { this.get_buffer_pointer() }
    GetBufferSize() -> usize { this.get_buffer_size() }
}

vtable! {
    CommandAllocator as "ID3D12CommandAllocator", [IID_ID3D12CommandAllocator, IID_ID3D12Pageable, IID_ID3D12DeviceChild, IID_ID3D12Object], this;
    GetPrivateData(guid: *const GUID, pDataSize: *mut u32, pData: *mut c_void) -> HRESULT { this.get_private_data(required("guid", guid)?, required_mut("pDataSize", pDataSize)?, pData) }
    SetPrivateData(guid: *const GUID, DataSize: u32, pData: *const c_void) -> HRESULT { this.set_private_data(required("guid", guid)?, DataSize, optional_slice("pData", pData.cast::<u8>(), DataSize as usize)?) }
    SetPrivateDataInterface(guid: *const GUID, pData: Interface) -> HRESULT { this.set_private_data_interface(required("guid", guid)?, pData) }
    SetName(Name: *const u32) -> HRESULT { this.set_name(Name) }
    GetDevice(riid: *const GUID, ppvDevice: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvDevice); this.get_device(out) }
    Reset() -> HRESULT { this.reset() }
}

vtable! {
    CommandList as "ID3D12GraphicsCommandList", [IID_ID3D12GraphicsCommandList10, IID_ID3D12GraphicsCommandList9, IID_ID3D12GraphicsCommandList8, IID_ID3D12GraphicsCommandList7, IID_ID3D12GraphicsCommandList6, IID_ID3D12GraphicsCommandList5, IID_ID3D12GraphicsCommandList4, IID_ID3D12GraphicsCommandList3, IID_ID3D12GraphicsCommandList2, IID_ID3D12GraphicsCommandList1, IID_ID3D12GraphicsCommandList, IID_ID3D12CommandList, IID_ID3D12DeviceChild, IID_ID3D12Object], this;
    GetPrivateData(guid: *const GUID, pDataSize: *mut u32, pData: *mut c_void) -> HRESULT { this.get_private_data(required("guid", guid)?, required_mut("pDataSize", pDataSize)?, pData) }
    SetPrivateData(guid: *const GUID, DataSize: u32, pData: *const c_void) -> HRESULT { this.set_private_data(required("guid", guid)?, DataSize, optional_slice("pData", pData.cast::<u8>(), DataSize as usize)?) }
    SetPrivateDataInterface(guid: *const GUID, pData: Interface) -> HRESULT { this.set_private_data_interface(required("guid", guid)?, pData) }
    SetName(Name: *const u32) -> HRESULT { this.set_name(Name) }
    GetDevice(riid: *const GUID, ppvDevice: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvDevice); this.get_device(out) }
    GetType() -> u32 { this.get_type() }
    Close() -> HRESULT { this.close() }
    Reset(pAllocator: Interface, pInitialState: Interface) -> HRESULT { this.reset(pAllocator.required("pAllocator")?, pInitialState.optional("pInitialState")?) }
    ClearState(pPipelineState: Interface) -> () { this.clear_state(pPipelineState.optional("pPipelineState")?) }
    DrawInstanced(VertexCountPerInstance: u32, InstanceCount: u32, StartVertexLocation: u32, StartInstanceLocation: u32) -> () { this.draw_instanced(VertexCountPerInstance, InstanceCount, StartVertexLocation, StartInstanceLocation) }
    DrawIndexedInstanced(IndexCountPerInstance: u32, InstanceCount: u32, StartIndexLocation: u32, BaseVertexLocation: i32, StartInstanceLocation: u32) -> () { this.draw_indexed_instanced(IndexCountPerInstance, InstanceCount, StartIndexLocation, BaseVertexLocation, StartInstanceLocation) }
    Dispatch(ThreadGroupCountX: u32, ThreadGroupCountY: u32, ThreadGroupCountZ: u32) -> () { this.dispatch(ThreadGroupCountX, ThreadGroupCountY, ThreadGroupCountZ) }
    CopyBufferRegion(pDstBuffer: Interface, DstOffset: u64, pSrcBuffer: Interface, SrcOffset: u64, NumBytes: u64) -> () { this.copy_buffer_region(pDstBuffer.required("pDstBuffer")?, DstOffset, pSrcBuffer.required("pSrcBuffer")?, SrcOffset, NumBytes) }
    CopyTextureRegion(pDst: *const D3D12_TEXTURE_COPY_LOCATION, DstX: u32, DstY: u32, DstZ: u32, pSrc: *const D3D12_TEXTURE_COPY_LOCATION, pSrcBox: *const D3D12_BOX) -> () { this.copy_texture_region(required("pDst", pDst)?, DstX, DstY, DstZ, required("pSrc", pSrc)?, optional("pSrcBox", pSrcBox)?) }
    CopyResource(pDstResource: Interface, pSrcResource: Interface) -> () { this.copy_resource(pDstResource.required("pDstResource")?, pSrcResource.required("pSrcResource")?) }
    CopyTiles(pTiledResource: Interface, pTileRegionStartCoordinate: *const D3D12_TILED_RESOURCE_COORDINATE, pTileRegionSize: *const D3D12_TILE_REGION_SIZE, pBuffer: Interface, BufferStartOffsetInBytes: u64, Flags: u32) -> () { this.copy_tiles(pTiledResource.required("pTiledResource")?, required("pTileRegionStartCoordinate", pTileRegionStartCoordinate)?, required("pTileRegionSize", pTileRegionSize)?, pBuffer.required("pBuffer")?, BufferStartOffsetInBytes, Flags) }
    ResolveSubresource(pDstResource: Interface, DstSubresource: u32, pSrcResource: Interface, SrcSubresource: u32, Format: u32) -> () { this.resolve_subresource(pDstResource.required("pDstResource")?, DstSubresource, pSrcResource.required("pSrcResource")?, SrcSubresource, Format) }
    IASetPrimitiveTopology(PrimitiveTopology: u32) -> () { this.ia_set_primitive_topology(PrimitiveTopology) }
    RSSetViewports(NumViewports: u32, pViewports: *const D3D12_VIEWPORT) -> () { this.rs_set_viewports(required_slice("pViewports", pViewports, NumViewports as usize)?) }
    RSSetScissorRects(NumRects: u32, pRects: *const RECT) -> () { this.rs_set_scissor_rects(required_slice("pRects", pRects, NumRects as usize)?) }
    OMSetBlendFactor(BlendFactor: *const f32) -> () { this.om_set_blend_factor(optional("BlendFactor", BlendFactor.cast::<[_; 4]>())?) }
    OMSetStencilRef(StencilRef: u32) -> () { this.om_set_stencil_ref(StencilRef) }
    SetPipelineState(pPipelineState: Interface) -> () { this.set_pipeline_state(pPipelineState.optional("pPipelineState")?) }
    ResourceBarrier(NumBarriers: u32, pBarriers: *const D3D12_RESOURCE_BARRIER) -> () { this.resource_barrier(required_slice("pBarriers", pBarriers, NumBarriers as usize)?) }
    ExecuteBundle(pCommandList: Interface) -> () { this.execute_bundle(pCommandList.required("pCommandList")?) }
    SetDescriptorHeaps(NumDescriptorHeaps: u32, ppDescriptorHeaps: *const Interface) -> () { this.set_descriptor_heaps(required_slice("ppDescriptorHeaps", ppDescriptorHeaps, NumDescriptorHeaps as usize)?) }
    SetComputeRootSignature(pRootSignature: Interface) -> () { this.set_compute_root_signature(pRootSignature.optional("pRootSignature")?) }
    SetGraphicsRootSignature(pRootSignature: Interface) -> () { this.set_graphics_root_signature(pRootSignature.optional("pRootSignature")?) }
    SetComputeRootDescriptorTable(RootParameterIndex: u32, BaseDescriptor: D3D12_GPU_DESCRIPTOR_HANDLE) -> () { this.set_compute_root_descriptor_table(RootParameterIndex, BaseDescriptor) }
    SetGraphicsRootDescriptorTable(RootParameterIndex: u32, BaseDescriptor: D3D12_GPU_DESCRIPTOR_HANDLE) -> () { this.set_graphics_root_descriptor_table(RootParameterIndex, BaseDescriptor) }
    SetComputeRoot32BitConstant(RootParameterIndex: u32, SrcData: u32, DestOffsetIn32BitValues: u32) -> () { this.set_compute_root_32bit_constant(RootParameterIndex, SrcData, DestOffsetIn32BitValues) }
    SetGraphicsRoot32BitConstant(RootParameterIndex: u32, SrcData: u32, DestOffsetIn32BitValues: u32) -> () { this.set_graphics_root_32bit_constant(RootParameterIndex, SrcData, DestOffsetIn32BitValues) }
    SetComputeRoot32BitConstants(RootParameterIndex: u32, Num32BitValuesToSet: u32, pSrcData: *const c_void, DestOffsetIn32BitValues: u32) -> () { this.set_compute_root_32bit_constants(RootParameterIndex, Num32BitValuesToSet, pSrcData, DestOffsetIn32BitValues) }
    SetGraphicsRoot32BitConstants(RootParameterIndex: u32, Num32BitValuesToSet: u32, pSrcData: *const c_void, DestOffsetIn32BitValues: u32) -> () { this.set_graphics_root_32bit_constants(RootParameterIndex, Num32BitValuesToSet, pSrcData, DestOffsetIn32BitValues) }
    SetComputeRootConstantBufferView(RootParameterIndex: u32, BufferLocation: u64) -> () { this.set_compute_root_constant_buffer_view(RootParameterIndex, BufferLocation) }
    SetGraphicsRootConstantBufferView(RootParameterIndex: u32, BufferLocation: u64) -> () { this.set_graphics_root_constant_buffer_view(RootParameterIndex, BufferLocation) }
    SetComputeRootShaderResourceView(RootParameterIndex: u32, BufferLocation: u64) -> () { this.set_compute_root_shader_resource_view(RootParameterIndex, BufferLocation) }
    SetGraphicsRootShaderResourceView(RootParameterIndex: u32, BufferLocation: u64) -> () { this.set_graphics_root_shader_resource_view(RootParameterIndex, BufferLocation) }
    SetComputeRootUnorderedAccessView(RootParameterIndex: u32, BufferLocation: u64) -> () { this.set_compute_root_unordered_access_view(RootParameterIndex, BufferLocation) }
    SetGraphicsRootUnorderedAccessView(RootParameterIndex: u32, BufferLocation: u64) -> () { this.set_graphics_root_unordered_access_view(RootParameterIndex, BufferLocation) }
    IASetIndexBuffer(pView: *const D3D12_INDEX_BUFFER_VIEW) -> () { this.ia_set_index_buffer(optional("pView", pView)?) }
    IASetVertexBuffers(StartSlot: u32, NumViews: u32, pViews: *const D3D12_VERTEX_BUFFER_VIEW) -> () { this.ia_set_vertex_buffers(StartSlot, NumViews, optional_slice("pViews", pViews, NumViews as usize)?) }
    SOSetTargets(StartSlot: u32, NumViews: u32, pViews: *const D3D12_STREAM_OUTPUT_BUFFER_VIEW) -> () { this.so_set_targets(StartSlot, NumViews, optional_slice("pViews", pViews, NumViews as usize)?) }
    OMSetRenderTargets(NumRenderTargetDescriptors: u32, pRenderTargetDescriptors: *const D3D12_CPU_DESCRIPTOR_HANDLE, RTsSingleHandleToDescriptorRange: u32, pDepthStencilDescriptor: *const D3D12_CPU_DESCRIPTOR_HANDLE) -> () { this.om_set_render_targets(NumRenderTargetDescriptors, pRenderTargetDescriptors, RTsSingleHandleToDescriptorRange != 0, optional("pDepthStencilDescriptor", pDepthStencilDescriptor)?) }
    ClearDepthStencilView(DepthStencilView: D3D12_CPU_DESCRIPTOR_HANDLE, ClearFlags: u32, Depth: f32, Stencil: u8, NumRects: u32, pRects: *const RECT) -> () { this.clear_depth_stencil_view(DepthStencilView, ClearFlags, Depth, Stencil, required_slice("pRects", pRects, NumRects as usize)?) }
    ClearRenderTargetView(RenderTargetView: D3D12_CPU_DESCRIPTOR_HANDLE, ColorRGBA: *const f32, NumRects: u32, pRects: *const RECT) -> () { this.clear_render_target_view(RenderTargetView, required("ColorRGBA", ColorRGBA.cast::<[_; 4]>())?, required_slice("pRects", pRects, NumRects as usize)?) }
    ClearUnorderedAccessViewUint(ViewGPUHandleInCurrentHeap: D3D12_GPU_DESCRIPTOR_HANDLE, ViewCPUHandle: D3D12_CPU_DESCRIPTOR_HANDLE, pResource: Interface, Values: *const u32, NumRects: u32, pRects: *const RECT) -> () { this.clear_unordered_access_view_uint(ViewGPUHandleInCurrentHeap, ViewCPUHandle, pResource.required("pResource")?, required("Values", Values.cast::<[_; 4]>())?, required_slice("pRects", pRects, NumRects as usize)?) }
    ClearUnorderedAccessViewFloat(ViewGPUHandleInCurrentHeap: D3D12_GPU_DESCRIPTOR_HANDLE, ViewCPUHandle: D3D12_CPU_DESCRIPTOR_HANDLE, pResource: Interface, Values: *const f32, NumRects: u32, pRects: *const RECT) -> () { this.clear_unordered_access_view_float(ViewGPUHandleInCurrentHeap, ViewCPUHandle, pResource.required("pResource")?, required("Values", Values.cast::<[_; 4]>())?, required_slice("pRects", pRects, NumRects as usize)?) }
    DiscardResource(pResource: Interface, pRegion: *const D3D12_DISCARD_REGION) -> () { this.discard_resource(pResource.required("pResource")?, optional("pRegion", pRegion)?) }
    BeginQuery(pQueryHeap: Interface, Type: u32, Index: u32) -> () { this.begin_query(pQueryHeap.required("pQueryHeap")?, Type, Index) }
    EndQuery(pQueryHeap: Interface, Type: u32, Index: u32) -> () { this.end_query(pQueryHeap.required("pQueryHeap")?, Type, Index) }
    ResolveQueryData(pQueryHeap: Interface, Type: u32, StartIndex: u32, NumQueries: u32, pDestinationBuffer: Interface, AlignedDestinationBufferOffset: u64) -> () { this.resolve_query_data(pQueryHeap.required("pQueryHeap")?, Type, StartIndex, NumQueries, pDestinationBuffer.required("pDestinationBuffer")?, AlignedDestinationBufferOffset) }
    SetPredication(pBuffer: Interface, AlignedBufferOffset: u64, Operation: u32) -> () { this.set_predication(pBuffer.optional("pBuffer")?, AlignedBufferOffset, Operation) }
    SetMarker(Metadata: u32, pData: *const c_void, Size: u32) -> () { this.set_marker(Metadata, optional_slice("pData", pData.cast::<u8>(), Size as usize)?, Size) }
    BeginEvent(Metadata: u32, pData: *const c_void, Size: u32) -> () { this.begin_event(Metadata, optional_slice("pData", pData.cast::<u8>(), Size as usize)?, Size) }
    EndEvent() -> () { this.end_event() }
    ExecuteIndirect(pCommandSignature: Interface, MaxCommandCount: u32, pArgumentBuffer: Interface, ArgumentBufferOffset: u64, pCountBuffer: Interface, CountBufferOffset: u64) -> () { this.execute_indirect(pCommandSignature.required("pCommandSignature")?, MaxCommandCount, pArgumentBuffer.required("pArgumentBuffer")?, ArgumentBufferOffset, pCountBuffer.optional("pCountBuffer")?, CountBufferOffset) }
    AtomicCopyBufferUINT() -> () { refuse::<()>() }
    AtomicCopyBufferUINT64() -> () { refuse::<()>() }
    OMSetDepthBounds(Min: f32, Max: f32) -> () { this.om_set_depth_bounds(Min, Max) }
    SetSamplePositions(NumSamplesPerPixel: u32, NumPixels: u32, pSamplePositions: *const D3D12_SAMPLE_POSITION) -> () { this.set_sample_positions(NumSamplesPerPixel, NumPixels, pSamplePositions) }
    ResolveSubresourceRegion(pDstResource: Interface, DstSubresource: u32, DstX: u32, DstY: u32, pSrcResource: Interface, SrcSubresource: u32, pSrcRect: *const RECT, Format: u32, ResolveMode: u32) -> () { this.resolve_subresource_region(pDstResource.required("pDstResource")?, DstSubresource, DstX, DstY, pSrcResource.required("pSrcResource")?, SrcSubresource, optional("pSrcRect", pSrcRect)?, Format, ResolveMode) }
    SetViewInstanceMask(Mask: u32) -> () { this.set_view_instance_mask(Mask) }
    WriteBufferImmediate(Count: u32, pParams: *const D3D12_WRITEBUFFERIMMEDIATE_PARAMETER, pModes: *const u32) -> () { this.write_buffer_immediate(required_slice("pParams", pParams, Count as usize)?, optional_slice("pModes", pModes, Count as usize)?) }
    SetProtectedResourceSession(pProtectedResourceSession: Interface) -> () { this.set_protected_resource_session(pProtectedResourceSession) }
    BeginRenderPass(NumRenderTargets: u32, pRenderTargets: *const D3D12_RENDER_PASS_RENDER_TARGET_DESC, pDepthStencil: *const D3D12_RENDER_PASS_DEPTH_STENCIL_DESC, Flags: u32) -> () { this.begin_render_pass(NumRenderTargets, optional_slice("pRenderTargets", pRenderTargets, NumRenderTargets as usize)?, optional("pDepthStencil", pDepthStencil)?, Flags) }
    EndRenderPass() -> () { this.end_render_pass() }
    InitializeMetaCommand() -> () { refuse::<()>() }
    ExecuteMetaCommand() -> () { refuse::<()>() }
    BuildRaytracingAccelerationStructure(pDesc: *const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC, NumPostbuildInfoDescs: u32, pPostbuildInfoDescs: *const D3D12_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO_DESC) -> () { this.build_raytracing_acceleration_structure(required("pDesc", pDesc)?, NumPostbuildInfoDescs, optional_slice("pPostbuildInfoDescs", pPostbuildInfoDescs, NumPostbuildInfoDescs as usize)?) }
    EmitRaytracingAccelerationStructurePostbuildInfo(pDesc: *const D3D12_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO_DESC, NumSourceAccelerationStructures: u32, pSourceAccelerationStructureData: *const u64) -> () { this.emit_raytracing_acceleration_structure_postbuild_info(required("pDesc", pDesc)?, required_slice("pSourceAccelerationStructureData", pSourceAccelerationStructureData, NumSourceAccelerationStructures as usize)?) }
    CopyRaytracingAccelerationStructure(DestAccelerationStructureData: u64, SourceAccelerationStructureData: u64, Mode: u32) -> () { this.copy_raytracing_acceleration_structure(DestAccelerationStructureData, SourceAccelerationStructureData, Mode) }
    SetPipelineState1(pStateObject: Interface) -> () { this.set_pipeline_state1(pStateObject.required("pStateObject")?) }
    DispatchRays(pDesc: *const D3D12_DISPATCH_RAYS_DESC) -> () { this.dispatch_rays(required("pDesc", pDesc)?) }
    RSSetShadingRate(baseShadingRate: u32, combiners: *const u32) -> () { this.rs_set_shading_rate(baseShadingRate, combiners) }
    RSSetShadingRateImage(shadingRateImage: Interface) -> () { this.rs_set_shading_rate_image(shadingRateImage.optional("shadingRateImage")?) }
    DispatchMesh(ThreadGroupCountX: u32, ThreadGroupCountY: u32, ThreadGroupCountZ: u32) -> () { this.dispatch_mesh(ThreadGroupCountX, ThreadGroupCountY, ThreadGroupCountZ) }
    Barrier(NumBarrierGroups: u32, pBarrierGroups: *const D3D12_BARRIER_GROUP) -> () { this.barrier(required_slice("pBarrierGroups", pBarrierGroups, NumBarrierGroups as usize)?) }
    OMSetFrontAndBackStencilRef(FrontStencilRef: u32, BackStencilRef: u32) -> () { this.om_set_front_and_back_stencil_ref(FrontStencilRef, BackStencilRef) }
    RSSetDepthBias(DepthBias: f32, DepthBiasClamp: f32, SlopeScaledDepthBias: f32) -> () { this.rs_set_depth_bias(DepthBias, DepthBiasClamp, SlopeScaledDepthBias) }
    IASetIndexBufferStripCutValue(IBStripCutValue: u32) -> () { this.ia_set_index_buffer_strip_cut_value(IBStripCutValue) }
    SetProgram() -> () { refuse::<()>() }
    DispatchGraph() -> () { refuse::<()>() }
}

vtable! {
    CommandQueue as "ID3D12CommandQueue", [IID_ID3D12CommandQueue1, IID_ID3D12CommandQueue, IID_ID3D12Pageable, IID_ID3D12DeviceChild, IID_ID3D12Object], this;
    GetPrivateData(guid: *const GUID, pDataSize: *mut u32, pData: *mut c_void) -> HRESULT { this.get_private_data(required("guid", guid)?, required_mut("pDataSize", pDataSize)?, pData) }
    SetPrivateData(guid: *const GUID, DataSize: u32, pData: *const c_void) -> HRESULT { this.set_private_data(required("guid", guid)?, DataSize, optional_slice("pData", pData.cast::<u8>(), DataSize as usize)?) }
    SetPrivateDataInterface(guid: *const GUID, pData: Interface) -> HRESULT { this.set_private_data_interface(required("guid", guid)?, pData) }
    SetName(Name: *const u32) -> HRESULT { this.set_name(Name) }
    GetDevice(riid: *const GUID, ppvDevice: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvDevice); this.get_device(out) }
    UpdateTileMappings(pResource: Interface, NumResourceRegions: u32, pResourceRegionStartCoordinates: *const D3D12_TILED_RESOURCE_COORDINATE, pResourceRegionSizes: *const D3D12_TILE_REGION_SIZE, pHeap: Interface, NumRanges: u32, pRangeFlags: *const u32, pHeapRangeStartOffsets: *const u32, pRangeTileCounts: *const u32, Flags: u32) -> () { this.update_tile_mappings(pResource.required("pResource")?, NumResourceRegions, optional_slice("pResourceRegionStartCoordinates", pResourceRegionStartCoordinates, NumResourceRegions as usize)?, optional_slice("pResourceRegionSizes", pResourceRegionSizes, NumResourceRegions as usize)?, pHeap.optional("pHeap")?, NumRanges, optional_slice("pRangeFlags", pRangeFlags, NumRanges as usize)?, optional_slice("pHeapRangeStartOffsets", pHeapRangeStartOffsets, NumRanges as usize)?, optional_slice("pRangeTileCounts", pRangeTileCounts, NumRanges as usize)?, Flags) }
    CopyTileMappings(pDstResource: Interface, pDstRegionStartCoordinate: *const D3D12_TILED_RESOURCE_COORDINATE, pSrcResource: Interface, pSrcRegionStartCoordinate: *const D3D12_TILED_RESOURCE_COORDINATE, pRegionSize: *const D3D12_TILE_REGION_SIZE, Flags: u32) -> () { this.copy_tile_mappings(pDstResource.required("pDstResource")?, required("pDstRegionStartCoordinate", pDstRegionStartCoordinate)?, pSrcResource.required("pSrcResource")?, required("pSrcRegionStartCoordinate", pSrcRegionStartCoordinate)?, required("pRegionSize", pRegionSize)?, Flags) }
    ExecuteCommandLists(NumCommandLists: u32, ppCommandLists: *const Interface) -> () { this.execute_command_lists(required_slice("ppCommandLists", ppCommandLists, NumCommandLists as usize)?) }
    SetMarker(Metadata: u32, pData: *const c_void, Size: u32) -> () { this.set_marker(Metadata, optional_slice("pData", pData.cast::<u8>(), Size as usize)?, Size) }
    BeginEvent(Metadata: u32, pData: *const c_void, Size: u32) -> () { this.begin_event(Metadata, optional_slice("pData", pData.cast::<u8>(), Size as usize)?, Size) }
    EndEvent() -> () { this.end_event() }
    Signal(pFence: Interface, Value: u64) -> HRESULT { this.signal(pFence.required("pFence")?, Value) }
    Wait(pFence: Interface, Value: u64) -> HRESULT { this.wait(pFence.required("pFence")?, Value) }
    GetTimestampFrequency(pFrequency: *mut u64) -> HRESULT { this.get_timestamp_frequency(required_mut("pFrequency", pFrequency)?) }
    GetClockCalibration(pGpuTimestamp: *mut u64, pCpuTimestamp: *mut u64) -> HRESULT { this.get_clock_calibration(required_mut("pGpuTimestamp", pGpuTimestamp)?, required_mut("pCpuTimestamp", pCpuTimestamp)?) }
    GetDesc() -> D3D12_COMMAND_QUEUE_DESC { this.get_desc() }
    SetProcessPriority(Priority: u32) -> HRESULT { this.set_process_priority(Priority) }
    GetProcessPriority(pOutValue: *mut u32) -> HRESULT { this.get_process_priority(required_mut("pOutValue", pOutValue)?) }
    SetGlobalPriority(Priority: u32) -> HRESULT { this.set_global_priority(Priority) }
    GetGlobalPriority(pOutValue: *mut u32) -> HRESULT { this.get_global_priority(required_mut("pOutValue", pOutValue)?) }
}

vtable! {
    CommandSignature as "ID3D12CommandSignature", [IID_ID3D12CommandSignature, IID_ID3D12Pageable, IID_ID3D12DeviceChild, IID_ID3D12Object], this;
    GetPrivateData(guid: *const GUID, pDataSize: *mut u32, pData: *mut c_void) -> HRESULT { this.get_private_data(required("guid", guid)?, required_mut("pDataSize", pDataSize)?, pData) }
    SetPrivateData(guid: *const GUID, DataSize: u32, pData: *const c_void) -> HRESULT { this.set_private_data(required("guid", guid)?, DataSize, optional_slice("pData", pData.cast::<u8>(), DataSize as usize)?) }
    SetPrivateDataInterface(guid: *const GUID, pData: Interface) -> HRESULT { this.set_private_data_interface(required("guid", guid)?, pData) }
    SetName(Name: *const u32) -> HRESULT { this.set_name(Name) }
    GetDevice(riid: *const GUID, ppvDevice: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvDevice); this.get_device(out) }
}

vtable! {
    Debug as "ID3D12Debug", [IID_ID3D12Debug6, IID_ID3D12Debug5, IID_ID3D12Debug4, IID_ID3D12Debug3, IID_ID3D12Debug, IID_ID3D12Debug1], this;
    EnableDebugLayer() -> () { this.enable_debug_layer() }
    SetEnableGPUBasedValidation(Enable: u32) -> () { this.set_enable_gpu_based_validation(Enable != 0) }
    SetEnableSynchronizedCommandQueueValidation(Enable: u32) -> () { this.set_enable_synchronized_command_queue_validation(Enable != 0) }
    SetGPUBasedValidationFlags(Flags: u32) -> () { this.set_gpu_based_validation_flags(Flags) }
    DisableDebugLayer() -> () { this.disable_debug_layer() }
    SetEnableAutoName(Enable: u32) -> () { this.set_enable_auto_name(Enable != 0) }
    SetForceLegacyBarrierValidation(Enable: u32) -> () { this.set_force_legacy_barrier_validation(Enable != 0) }
}

vtable! {
    Debug2 as "ID3D12Debug", [IID_ID3D12Debug2], this;
    SetGPUBasedValidationFlags(Flags: u32) -> () { this.set_gpu_based_validation_flags(Flags) }
}

vtable! {
    DebugDevice as "ID3D12DebugDevice", [IID_ID3D12DebugDevice2, IID_ID3D12DebugDevice], this;
    SetFeatureMask() -> HRESULT { refuse::<HRESULT>() }
    GetFeatureMask() -> u32 { this.get_feature_mask() }
    ReportLiveDeviceObjects(Flags: u32) -> HRESULT { this.report_live_device_objects(Flags) }
    SetDebugParameter() -> HRESULT { refuse::<HRESULT>() }
    GetDebugParameter() -> HRESULT { refuse::<HRESULT>() }
}

vtable! {
    DebugDevice1 as "ID3D12DebugDevice", [IID_ID3D12DebugDevice1], this;
    SetDebugParameter() -> HRESULT { refuse::<HRESULT>() }
    GetDebugParameter() -> HRESULT { refuse::<HRESULT>() }
    ReportLiveDeviceObjects(Flags: u32) -> HRESULT { this.report_live_device_objects(Flags) }
}

vtable! {
    DescriptorHeap as "ID3D12DescriptorHeap", [IID_ID3D12DescriptorHeap, IID_ID3D12Pageable, IID_ID3D12DeviceChild, IID_ID3D12Object], this;
    GetPrivateData(guid: *const GUID, pDataSize: *mut u32, pData: *mut c_void) -> HRESULT { this.get_private_data(required("guid", guid)?, required_mut("pDataSize", pDataSize)?, pData) }
    SetPrivateData(guid: *const GUID, DataSize: u32, pData: *const c_void) -> HRESULT { this.set_private_data(required("guid", guid)?, DataSize, optional_slice("pData", pData.cast::<u8>(), DataSize as usize)?) }
    SetPrivateDataInterface(guid: *const GUID, pData: Interface) -> HRESULT { this.set_private_data_interface(required("guid", guid)?, pData) }
    SetName(Name: *const u32) -> HRESULT { this.set_name(Name) }
    GetDevice(riid: *const GUID, ppvDevice: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvDevice); this.get_device(out) }
    GetDesc() -> D3D12_DESCRIPTOR_HEAP_DESC { this.get_desc() }
    GetCPUDescriptorHandleForHeapStart() -> D3D12_CPU_DESCRIPTOR_HANDLE { this.get_cpu_descriptor_handle_for_heap_start() }
    GetGPUDescriptorHandleForHeapStart() -> D3D12_GPU_DESCRIPTOR_HANDLE { this.get_gpu_descriptor_handle_for_heap_start() }
}

vtable! {
    Deserializer as "ID3D12RootSignatureDeserializer", [IID_ID3D12RootSignatureDeserializer], this;
    GetRootSignatureDesc() -> *const D3D12_ROOT_SIGNATURE_DESC { this.get_root_signature_desc() }
}

vtable! {
    Device as "ID3D12Device", [IID_ID3D12Device15, IID_ID3D12Device14, IID_ID3D12Device13, IID_ID3D12Device12, IID_ID3D12Device11, IID_ID3D12Device10, IID_ID3D12Device9, IID_ID3D12Device8, IID_ID3D12Device7, IID_ID3D12Device6, IID_ID3D12Device5, IID_ID3D12Device4, IID_ID3D12Device3, IID_ID3D12Device2, IID_ID3D12Device1, IID_ID3D12Device, IID_ID3D12Object], this;
    GetPrivateData(guid: *const GUID, pDataSize: *mut u32, pData: *mut c_void) -> HRESULT { this.get_private_data(required("guid", guid)?, required_mut("pDataSize", pDataSize)?, pData) }
    SetPrivateData(guid: *const GUID, DataSize: u32, pData: *const c_void) -> HRESULT { this.set_private_data(required("guid", guid)?, DataSize, optional_slice("pData", pData.cast::<u8>(), DataSize as usize)?) }
    SetPrivateDataInterface(guid: *const GUID, pData: Interface) -> HRESULT { this.set_private_data_interface(required("guid", guid)?, pData) }
    SetName(Name: *const u32) -> HRESULT { this.set_name(Name) }
    GetNodeCount() -> u32 { this.get_node_count() }
    CreateCommandQueue(pDesc: *const D3D12_COMMAND_QUEUE_DESC, riid: *const GUID, ppCommandQueue: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppCommandQueue); this.create_command_queue(required("pDesc", pDesc)?, out) }
    CreateCommandAllocator(kind: u32, riid: *const GUID, ppCommandAllocator: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppCommandAllocator); this.create_command_allocator(kind, out) }
    CreateGraphicsPipelineState(pDesc: *const D3D12_GRAPHICS_PIPELINE_STATE_DESC, riid: *const GUID, ppPipelineState: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppPipelineState); this.create_pipeline_state(required("pDesc", pDesc)?, out) }
    CreateComputePipelineState(pDesc: *const D3D12_COMPUTE_PIPELINE_STATE_DESC, riid: *const GUID, ppPipelineState: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppPipelineState); this.create_pipeline_state(required("pDesc", pDesc)?, out) }
    CreateCommandList(nodeMask: u32, kind: u32, pCommandAllocator: Interface, pInitialState: Interface, riid: *const GUID, ppCommandList: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppCommandList); this.create_command_list(nodeMask, kind, pCommandAllocator.required("pCommandAllocator")?, pInitialState.optional("pInitialState")?, out) }
    CheckFeatureSupport(Feature: u32, pFeatureSupportData: *mut c_void, FeatureSupportDataSize: u32) -> HRESULT { this.check_feature_support(Feature, required_slice_mut("pFeatureSupportData", pFeatureSupportData.cast::<u8>(), FeatureSupportDataSize as usize)?) }
    CreateDescriptorHeap(pDescriptorHeapDesc: *const D3D12_DESCRIPTOR_HEAP_DESC, riid: *const GUID, ppvHeap: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvHeap); this.create_descriptor_heap(required("pDescriptorHeapDesc", pDescriptorHeapDesc)?, out) }
    GetDescriptorHandleIncrementSize(DescriptorHeapType: u32) -> u32 { this.get_descriptor_handle_increment_size(DescriptorHeapType) }
    CreateRootSignature(nodeMask: u32, pBlobWithRootSignature: *const c_void, blobLengthInBytes: usize, riid: *const GUID, ppvRootSignature: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvRootSignature); this.create_root_signature(nodeMask, required_slice("pBlobWithRootSignature", pBlobWithRootSignature.cast::<u8>(), blobLengthInBytes as usize)?, out) }
    CreateConstantBufferView(pDesc: *const D3D12_CONSTANT_BUFFER_VIEW_DESC, DestDescriptor: D3D12_CPU_DESCRIPTOR_HANDLE) -> () { this.create_constant_buffer_view(optional("pDesc", pDesc)?, DestDescriptor) }
    CreateShaderResourceView(pResource: Interface, pDesc: *const D3D12_SHADER_RESOURCE_VIEW_DESC, DestDescriptor: D3D12_CPU_DESCRIPTOR_HANDLE) -> () { this.create_shader_resource_view(pResource.optional("pResource")?, optional("pDesc", pDesc)?, DestDescriptor) }
    CreateUnorderedAccessView(pResource: Interface, pCounterResource: Interface, pDesc: *const D3D12_UNORDERED_ACCESS_VIEW_DESC, DestDescriptor: D3D12_CPU_DESCRIPTOR_HANDLE) -> () { this.create_unordered_access_view(pResource.optional("pResource")?, pCounterResource.optional("pCounterResource")?, optional("pDesc", pDesc)?, DestDescriptor) }
    CreateRenderTargetView(pResource: Interface, pDesc: *const D3D12_RENDER_TARGET_VIEW_DESC, DestDescriptor: D3D12_CPU_DESCRIPTOR_HANDLE) -> () { this.create_render_target_view(pResource.optional("pResource")?, optional("pDesc", pDesc)?, DestDescriptor) }
    CreateDepthStencilView(pResource: Interface, pDesc: *const D3D12_DEPTH_STENCIL_VIEW_DESC, DestDescriptor: D3D12_CPU_DESCRIPTOR_HANDLE) -> () { this.create_depth_stencil_view(pResource.optional("pResource")?, optional("pDesc", pDesc)?, DestDescriptor) }
    CreateSampler(pDesc: *const D3D12_SAMPLER_DESC, DestDescriptor: D3D12_CPU_DESCRIPTOR_HANDLE) -> () { this.create_sampler(required("pDesc", pDesc)?, DestDescriptor) }
    CopyDescriptors(NumDestDescriptorRanges: u32, pDestDescriptorRangeStarts: *const D3D12_CPU_DESCRIPTOR_HANDLE, pDestDescriptorRangeSizes: *const u32, NumSrcDescriptorRanges: u32, pSrcDescriptorRangeStarts: *const D3D12_CPU_DESCRIPTOR_HANDLE, pSrcDescriptorRangeSizes: *const u32, DescriptorHeapsType: u32) -> () { this.copy_descriptors(required_slice("pDestDescriptorRangeStarts", pDestDescriptorRangeStarts, NumDestDescriptorRanges as usize)?, optional_slice("pDestDescriptorRangeSizes", pDestDescriptorRangeSizes, NumDestDescriptorRanges as usize)?, required_slice("pSrcDescriptorRangeStarts", pSrcDescriptorRangeStarts, NumSrcDescriptorRanges as usize)?, optional_slice("pSrcDescriptorRangeSizes", pSrcDescriptorRangeSizes, NumSrcDescriptorRanges as usize)?, DescriptorHeapsType) }
    CopyDescriptorsSimple(NumDescriptors: u32, DestDescriptorRangeStart: D3D12_CPU_DESCRIPTOR_HANDLE, SrcDescriptorRangeStart: D3D12_CPU_DESCRIPTOR_HANDLE, DescriptorHeapsType: u32) -> () { this.copy_descriptors_simple(NumDescriptors, DestDescriptorRangeStart, SrcDescriptorRangeStart, DescriptorHeapsType) }
    GetResourceAllocationInfo(visibleMask: u32, numResourceDescs: u32, pResourceDescs: *const D3D12_RESOURCE_DESC) -> D3D12_RESOURCE_ALLOCATION_INFO { this.get_resource_allocation_info(visibleMask, required_slice("pResourceDescs", pResourceDescs, numResourceDescs as usize)?) }
    GetCustomHeapProperties(nodeMask: u32, heapType: u32) -> D3D12_HEAP_PROPERTIES { this.get_custom_heap_properties(nodeMask, heapType) }
    CreateCommittedResource(pHeapProperties: *const D3D12_HEAP_PROPERTIES, HeapFlags: u32, pDesc: *const D3D12_RESOURCE_DESC, InitialResourceState: u32, pOptimizedClearValue: *const D3D12_CLEAR_VALUE, riidResource: *const GUID, ppvResource: *mut *mut c_void) -> HRESULT { let out = Out::new(riidResource, ppvResource); this.create_committed_resource(required("pHeapProperties", pHeapProperties)?, HeapFlags, required("pDesc", pDesc)?, InitialResourceState, optional("pOptimizedClearValue", pOptimizedClearValue)?, out) }
    CreateHeap(pDesc: *const D3D12_HEAP_DESC, riid: *const GUID, ppvHeap: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvHeap); this.create_heap(required("pDesc", pDesc)?, out) }
    CreatePlacedResource(pHeap: Interface, HeapOffset: u64, pDesc: *const D3D12_RESOURCE_DESC, InitialState: u32, pOptimizedClearValue: *const D3D12_CLEAR_VALUE, riid: *const GUID, ppvResource: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvResource); this.create_placed_resource(pHeap.required("pHeap")?, HeapOffset, required("pDesc", pDesc)?, InitialState, optional("pOptimizedClearValue", pOptimizedClearValue)?, out) }
    CreateReservedResource(pDesc: *const D3D12_RESOURCE_DESC, InitialState: u32, pOptimizedClearValue: *const D3D12_CLEAR_VALUE, riid: *const GUID, ppvResource: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvResource); this.create_reserved_resource(required("pDesc", pDesc)?, InitialState, optional("pOptimizedClearValue", pOptimizedClearValue)?, out) }
    CreateSharedHandle(pObject: Interface, pAttributes: *const SECURITY_ATTRIBUTES, Access: u32, Name: *const u32, pHandle: *mut *mut c_void) -> HRESULT { this.create_shared_handle(pObject, optional("pAttributes", pAttributes)?, Access, Name, pHandle) }
    OpenSharedHandle(NTHandle: *mut c_void, riid: *const GUID, ppvObj: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvObj); this.open_shared_handle(NTHandle, out) }
    OpenSharedHandleByName() -> HRESULT { refuse::<HRESULT>() }
    MakeResident(NumObjects: u32, ppObjects: *const Interface) -> HRESULT { this.make_resident(required_slice("ppObjects", ppObjects, NumObjects as usize)?) }
    Evict(NumObjects: u32, ppObjects: *const Interface) -> HRESULT { this.evict(required_slice("ppObjects", ppObjects, NumObjects as usize)?) }
    CreateFence(InitialValue: u64, Flags: u32, riid: *const GUID, ppFence: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppFence); this.create_fence(InitialValue, Flags, out) }
    GetDeviceRemovedReason() -> HRESULT { this.get_device_removed_reason() }
    GetCopyableFootprints(pResourceDesc: *const D3D12_RESOURCE_DESC, FirstSubresource: u32, NumSubresources: u32, BaseOffset: u64, pLayouts: *mut D3D12_PLACED_SUBRESOURCE_FOOTPRINT, pNumRows: *mut u32, pRowSizeInBytes: *mut u64, pTotalBytes: *mut u64) -> () { this.get_copyable_footprints(optional("pResourceDesc", pResourceDesc)?, FirstSubresource, NumSubresources, BaseOffset, optional_slice_mut("pLayouts", pLayouts, NumSubresources as usize)?, optional_slice_mut("pNumRows", pNumRows, NumSubresources as usize)?, optional_slice_mut("pRowSizeInBytes", pRowSizeInBytes, NumSubresources as usize)?, optional_mut("pTotalBytes", pTotalBytes)?) }
    CreateQueryHeap(pDesc: *const D3D12_QUERY_HEAP_DESC, riid: *const GUID, ppvHeap: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvHeap); this.create_query_heap(required("pDesc", pDesc)?, out) }
    SetStablePowerState() -> HRESULT { refuse::<HRESULT>() }
    CreateCommandSignature(pDesc: *const D3D12_COMMAND_SIGNATURE_DESC, pRootSignature: Interface, riid: *const GUID, ppvCommandSignature: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvCommandSignature); this.create_command_signature(required("pDesc", pDesc)?, pRootSignature.optional("pRootSignature")?, out) }
    GetResourceTiling(pTiledResource: Interface, pNumTilesForEntireResource: *mut u32, pPackedMipDesc: *mut D3D12_PACKED_MIP_INFO, pStandardTileShapeForNonPackedMips: *mut D3D12_TILE_SHAPE, pNumSubresourceTilings: *mut u32, FirstSubresourceTilingToGet: u32, pSubresourceTilingsForNonPackedMips: *mut D3D12_SUBRESOURCE_TILING) -> () { this.get_resource_tiling(pTiledResource.required("pTiledResource")?, optional_mut("pNumTilesForEntireResource", pNumTilesForEntireResource)?, optional_mut("pPackedMipDesc", pPackedMipDesc)?, optional_mut("pStandardTileShapeForNonPackedMips", pStandardTileShapeForNonPackedMips)?, optional_mut("pNumSubresourceTilings", pNumSubresourceTilings)?, FirstSubresourceTilingToGet, pSubresourceTilingsForNonPackedMips) }
    GetAdapterLuid() -> LUID { this.get_adapter_luid() }
    CreatePipelineLibrary(pLibraryBlob: *const c_void, BlobLength: usize, riid: *const GUID, ppPipelineLibrary: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppPipelineLibrary); this.create_pipeline_library(required_slice("pLibraryBlob", pLibraryBlob.cast::<u8>(), BlobLength as usize)?, out) }
    SetEventOnMultipleFenceCompletion(ppFences: *const Interface, pFenceValues: *const u64, NumFences: u32, Flags: u32, hEvent: *mut c_void) -> HRESULT { this.set_event_on_multiple_fence_completion(required_slice("ppFences", ppFences, NumFences as usize)?, required_slice("pFenceValues", pFenceValues, NumFences as usize)?, Flags, hEvent) }
    SetResidencyPriority(NumObjects: u32, ppObjects: *const Interface, pPriorities: *const u32) -> HRESULT { this.set_residency_priority(required_slice("ppObjects", ppObjects, NumObjects as usize)?, required_slice("pPriorities", pPriorities, NumObjects as usize)?) }
    CreatePipelineState(pDesc: *const D3D12_PIPELINE_STATE_STREAM_DESC, riid: *const GUID, ppPipelineState: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppPipelineState); this.create_pipeline_state(required("pDesc", pDesc)?, out) }
    OpenExistingHeapFromAddress(_0: usize, riid: *const GUID, out: *mut *mut c_void) -> HRESULT { Out::new(riid, out); refuse::<HRESULT>() }
    OpenExistingHeapFromFileMapping(_0: usize, riid: *const GUID, out: *mut *mut c_void) -> HRESULT { Out::new(riid, out); refuse::<HRESULT>() }
    EnqueueMakeResident(Flags: u32, NumObjects: u32, ppObjects: *const Interface, pFenceToSignal: Interface, FenceValueToSignal: u64) -> HRESULT { this.enqueue_make_resident(Flags, required_slice("ppObjects", ppObjects, NumObjects as usize)?, pFenceToSignal.required("pFenceToSignal")?, FenceValueToSignal) }
    CreateCommandList1(nodeMask: u32, kind: u32, flags: u32, riid: *const GUID, ppCommandList: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppCommandList); this.create_command_list1(nodeMask, kind, flags, out) }
    CreateProtectedResourceSession(_0: usize, riid: *const GUID, out: *mut *mut c_void) -> HRESULT { Out::new(riid, out); refuse::<HRESULT>() }
    CreateCommittedResource1(pHeapProperties: *const D3D12_HEAP_PROPERTIES, HeapFlags: u32, pDesc: *const D3D12_RESOURCE_DESC, InitialResourceState: u32, pOptimizedClearValue: *const D3D12_CLEAR_VALUE, pProtectedSession: Interface, riidResource: *const GUID, ppvResource: *mut *mut c_void) -> HRESULT { let out = Out::new(riidResource, ppvResource); this.create_committed_resource1(required("pHeapProperties", pHeapProperties)?, HeapFlags, required("pDesc", pDesc)?, InitialResourceState, optional("pOptimizedClearValue", pOptimizedClearValue)?, pProtectedSession, out) }
    CreateHeap1(pDesc: *const D3D12_HEAP_DESC, pProtectedSession: Interface, riid: *const GUID, ppvHeap: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvHeap); this.create_heap1(required("pDesc", pDesc)?, pProtectedSession, out) }
    CreateReservedResource1(pDesc: *const D3D12_RESOURCE_DESC, InitialState: u32, pOptimizedClearValue: *const D3D12_CLEAR_VALUE, pProtectedSession: Interface, riid: *const GUID, ppvResource: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvResource); this.create_reserved_resource1(required("pDesc", pDesc)?, InitialState, optional("pOptimizedClearValue", pOptimizedClearValue)?, pProtectedSession, out) }
    GetResourceAllocationInfo1(visibleMask: u32, numResourceDescs: u32, pResourceDescs: *const D3D12_RESOURCE_DESC, pResourceAllocationInfo1: *mut D3D12_RESOURCE_ALLOCATION_INFO1) -> D3D12_RESOURCE_ALLOCATION_INFO { this.get_resource_allocation_info1(visibleMask, required_slice("pResourceDescs", pResourceDescs, numResourceDescs as usize)?, optional_slice_mut("pResourceAllocationInfo1", pResourceAllocationInfo1, numResourceDescs as usize)?) }
    CreateLifetimeTracker(_0: usize, riid: *const GUID, out: *mut *mut c_void) -> HRESULT { Out::new(riid, out); refuse::<HRESULT>() }
    RemoveDevice() -> () { this.remove_device() }
    EnumerateMetaCommands(pNumMetaCommands: *mut u32, pDescs: *mut D3D12_META_COMMAND_DESC) -> HRESULT { this.enumerate_meta_commands(required_mut("pNumMetaCommands", pNumMetaCommands)?, pDescs) }
    EnumerateMetaCommandParameters() -> HRESULT { refuse::<HRESULT>() }
    CreateMetaCommand(_0: usize, _1: usize, _2: usize, _3: usize, riid: *const GUID, out: *mut *mut c_void) -> HRESULT { Out::new(riid, out); refuse::<HRESULT>() }
    CreateStateObject(pDesc: *const D3D12_STATE_OBJECT_DESC, riid: *const GUID, ppStateObject: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppStateObject); this.create_state_object(required("pDesc", pDesc)?, out) }
    GetRaytracingAccelerationStructurePrebuildInfo(pDesc: *const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS, pInfo: *mut D3D12_RAYTRACING_ACCELERATION_STRUCTURE_PREBUILD_INFO) -> () { this.get_raytracing_acceleration_structure_prebuild_info(required("pDesc", pDesc)?, required_mut("pInfo", pInfo)?) }
    CheckDriverMatchingIdentifier(SerializedDataType: u32, pIdentifierToCheck: *const D3D12_SERIALIZED_DATA_DRIVER_MATCHING_IDENTIFIER) -> u32 { this.check_driver_matching_identifier(SerializedDataType, required("pIdentifierToCheck", pIdentifierToCheck)?) }
    SetBackgroundProcessingMode() -> HRESULT { refuse::<HRESULT>() }
    AddToStateObject(pAddition: *const D3D12_STATE_OBJECT_DESC, pStateObjectToGrowFrom: Interface, riid: *const GUID, ppNewStateObject: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppNewStateObject); this.add_to_state_object(required("pAddition", pAddition)?, pStateObjectToGrowFrom.required("pStateObjectToGrowFrom")?, out) }
    CreateProtectedResourceSession1(_0: usize, riid: *const GUID, out: *mut *mut c_void) -> HRESULT { Out::new(riid, out); refuse::<HRESULT>() }
    GetResourceAllocationInfo2(visibleMask: u32, numResourceDescs: u32, pResourceDescs: *const D3D12_RESOURCE_DESC1, pResourceAllocationInfo1: *mut D3D12_RESOURCE_ALLOCATION_INFO1) -> D3D12_RESOURCE_ALLOCATION_INFO { this.get_resource_allocation_info1(visibleMask, required_slice("pResourceDescs", pResourceDescs, numResourceDescs as usize)?, optional_slice_mut("pResourceAllocationInfo1", pResourceAllocationInfo1, numResourceDescs as usize)?) }
    CreateCommittedResource2(pHeapProperties: *const D3D12_HEAP_PROPERTIES, HeapFlags: u32, pDesc: *const D3D12_RESOURCE_DESC1, InitialResourceState: u32, pOptimizedClearValue: *const D3D12_CLEAR_VALUE, pProtectedSession: Interface, riidResource: *const GUID, ppvResource: *mut *mut c_void) -> HRESULT { let out = Out::new(riidResource, ppvResource); this.create_committed_resource1(required("pHeapProperties", pHeapProperties)?, HeapFlags, required("pDesc", pDesc)?, InitialResourceState, optional("pOptimizedClearValue", pOptimizedClearValue)?, pProtectedSession, out) }
    CreatePlacedResource1(pHeap: Interface, HeapOffset: u64, pDesc: *const D3D12_RESOURCE_DESC1, InitialState: u32, pOptimizedClearValue: *const D3D12_CLEAR_VALUE, riid: *const GUID, ppvResource: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvResource); this.create_placed_resource(pHeap.required("pHeap")?, HeapOffset, required("pDesc", pDesc)?, InitialState, optional("pOptimizedClearValue", pOptimizedClearValue)?, out) }
    CreateSamplerFeedbackUnorderedAccessView(pTargetedResource: Interface, pFeedbackResource: Interface, DestDescriptor: D3D12_CPU_DESCRIPTOR_HANDLE) -> () { this.create_sampler_feedback_unordered_access_view(pTargetedResource.optional("pTargetedResource")?, pFeedbackResource.optional("pFeedbackResource")?, DestDescriptor) }
    GetCopyableFootprints1(pResourceDesc: *const D3D12_RESOURCE_DESC1, FirstSubresource: u32, NumSubresources: u32, BaseOffset: u64, pLayouts: *mut D3D12_PLACED_SUBRESOURCE_FOOTPRINT, pNumRows: *mut u32, pRowSizeInBytes: *mut u64, pTotalBytes: *mut u64) -> () { this.get_copyable_footprints(optional("pResourceDesc", pResourceDesc)?, FirstSubresource, NumSubresources, BaseOffset, optional_slice_mut("pLayouts", pLayouts, NumSubresources as usize)?, optional_slice_mut("pNumRows", pNumRows, NumSubresources as usize)?, optional_slice_mut("pRowSizeInBytes", pRowSizeInBytes, NumSubresources as usize)?, optional_mut("pTotalBytes", pTotalBytes)?) }
    CreateShaderCacheSession(_0: usize, riid: *const GUID, out: *mut *mut c_void) -> HRESULT { Out::new(riid, out); refuse::<HRESULT>() }
    ShaderCacheControl() -> HRESULT { refuse::<HRESULT>() }
    CreateCommandQueue1(pDesc: *const D3D12_COMMAND_QUEUE_DESC, CreatorID: *const GUID, riid: *const GUID, ppCommandQueue: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppCommandQueue); this.create_command_queue1(required("pDesc", pDesc)?, required("CreatorID", CreatorID)?, out) }
    CreateCommittedResource3(pHeapProperties: *const D3D12_HEAP_PROPERTIES, HeapFlags: u32, pDesc: *const D3D12_RESOURCE_DESC1, InitialLayout: u32, pOptimizedClearValue: *const D3D12_CLEAR_VALUE, pProtectedSession: Interface, NumCastableFormats: u32, pCastableFormats: *const u32, riidResource: *const GUID, ppvResource: *mut *mut c_void) -> HRESULT { let out = Out::new(riidResource, ppvResource); this.create_committed_resource3(required("pHeapProperties", pHeapProperties)?, HeapFlags, required("pDesc", pDesc)?, InitialLayout, optional("pOptimizedClearValue", pOptimizedClearValue)?, pProtectedSession, NumCastableFormats, pCastableFormats, out) }
    CreatePlacedResource2(pHeap: Interface, HeapOffset: u64, pDesc: *const D3D12_RESOURCE_DESC1, InitialLayout: u32, pOptimizedClearValue: *const D3D12_CLEAR_VALUE, NumCastableFormats: u32, pCastableFormats: *const u32, riid: *const GUID, ppvResource: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvResource); this.create_placed_resource2(pHeap.required("pHeap")?, HeapOffset, required("pDesc", pDesc)?, InitialLayout, optional("pOptimizedClearValue", pOptimizedClearValue)?, NumCastableFormats, pCastableFormats, out) }
    CreateReservedResource2(pDesc: *const D3D12_RESOURCE_DESC, InitialLayout: u32, pOptimizedClearValue: *const D3D12_CLEAR_VALUE, pProtectedSession: Interface, NumCastableFormats: u32, pCastableFormats: *const u32, riid: *const GUID, ppvResource: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvResource); this.create_reserved_resource2(required("pDesc", pDesc)?, InitialLayout, optional("pOptimizedClearValue", pOptimizedClearValue)?, pProtectedSession, NumCastableFormats, pCastableFormats, out) }
    CreateSampler2(pDesc: *const D3D12_SAMPLER_DESC2, DestDescriptor: D3D12_CPU_DESCRIPTOR_HANDLE) -> () { this.create_sampler(required("pDesc", pDesc)?, DestDescriptor) }
    GetResourceAllocationInfo3(visibleMask: u32, numResourceDescs: u32, pResourceDescs: *const D3D12_RESOURCE_DESC1, pNumCastableFormats: *const u32, ppCastableFormats: *const *mut u32, pResourceAllocationInfo1: *mut D3D12_RESOURCE_ALLOCATION_INFO1) -> D3D12_RESOURCE_ALLOCATION_INFO { this.get_resource_allocation_info3(visibleMask, required_slice("pResourceDescs", pResourceDescs, numResourceDescs as usize)?, pNumCastableFormats, ppCastableFormats, optional_slice_mut("pResourceAllocationInfo1", pResourceAllocationInfo1, numResourceDescs as usize)?) }
    OpenExistingHeapFromAddress1(_0: usize, _1: usize, riid: *const GUID, out: *mut *mut c_void) -> HRESULT { Out::new(riid, out); refuse::<HRESULT>() }
    CreateRootSignatureFromSubobjectInLibrary(nodeMask: u32, pLibraryBlob: *const c_void, blobLengthInBytes: usize, subobjectName: *const u32, riid: *const GUID, ppvRootSignature: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvRootSignature); this.create_root_signature_from_subobject_in_library(nodeMask, required_slice("pLibraryBlob", pLibraryBlob.cast::<u8>(), blobLengthInBytes as usize)?, subobjectName, out) }
    RegisterTrimNotificationCallback() -> HRESULT { refuse::<HRESULT>() }
    UnregisterTrimNotificationCallback() -> HRESULT { refuse::<HRESULT>() }
    TryCreateShaderResourceView(pResource: Interface, pDesc: *const D3D12_SHADER_RESOURCE_VIEW_DESC, DestDescriptor: D3D12_CPU_DESCRIPTOR_HANDLE) -> HRESULT { this.create_shader_resource_view(pResource.optional("pResource")?, optional("pDesc", pDesc)?, DestDescriptor) }
    TryCreateUnorderedAccessView(pResource: Interface, pCounterResource: Interface, pDesc: *const D3D12_UNORDERED_ACCESS_VIEW_DESC, DestDescriptor: D3D12_CPU_DESCRIPTOR_HANDLE) -> HRESULT { this.create_unordered_access_view(pResource.optional("pResource")?, pCounterResource.optional("pCounterResource")?, optional("pDesc", pDesc)?, DestDescriptor) }
    TryCreateConstantBufferView(pDesc: *const D3D12_CONSTANT_BUFFER_VIEW_DESC, DestDescriptor: D3D12_CPU_DESCRIPTOR_HANDLE) -> HRESULT { this.create_constant_buffer_view(optional("pDesc", pDesc)?, DestDescriptor) }
    TryCreateSampler2(pDesc: *const D3D12_SAMPLER_DESC2, DestDescriptor: D3D12_CPU_DESCRIPTOR_HANDLE) -> HRESULT { this.create_sampler(required("pDesc", pDesc)?, DestDescriptor) }
    TryCreateRenderTargetView(pResource: Interface, pDesc: *const D3D12_RENDER_TARGET_VIEW_DESC, DestDescriptor: D3D12_CPU_DESCRIPTOR_HANDLE) -> HRESULT { this.create_render_target_view(pResource.optional("pResource")?, optional("pDesc", pDesc)?, DestDescriptor) }
    TryCreateDepthStencilView(pResource: Interface, pDesc: *const D3D12_DEPTH_STENCIL_VIEW_DESC, DestDescriptor: D3D12_CPU_DESCRIPTOR_HANDLE) -> HRESULT { this.create_depth_stencil_view(pResource.optional("pResource")?, optional("pDesc", pDesc)?, DestDescriptor) }
    TryCreateSamplerFeedbackUnorderedAccessView(pTargetedResource: Interface, pFeedbackResource: Interface, DestDescriptor: D3D12_CPU_DESCRIPTOR_HANDLE) -> HRESULT { this.create_sampler_feedback_unordered_access_view(pTargetedResource.optional("pTargetedResource")?, pFeedbackResource.optional("pFeedbackResource")?, DestDescriptor) }
    CreateQueryHeap1(pDesc: *const D3D12_QUERY_HEAP_DESC, Flags: u32, riid: *const GUID, ppvHeap: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvHeap); this.create_query_heap1(required("pDesc", pDesc)?, Flags, out) }
    ResolveQueryData() -> HRESULT { refuse::<HRESULT>() }
}

vtable! {
    DeviceConfiguration as "ID3D12DeviceConfiguration", [IID_ID3D12DeviceConfiguration1, IID_ID3D12DeviceConfiguration], this;
    GetDesc() -> D3D12_DEVICE_CONFIGURATION_DESC { this.get_desc() }
    GetEnabledExperimentalFeatures(pGuids: *mut GUID, NumGuids: u32) -> HRESULT { this.get_enabled_experimental_features(required_slice_mut("pGuids", pGuids, NumGuids as usize)?) }
    SerializeVersionedRootSignature(pDesc: *const D3D12_VERSIONED_ROOT_SIGNATURE_DESC, ppResult: *mut Interface, ppError: *mut Interface) -> HRESULT { this.serialize_versioned_root_signature(required("pDesc", pDesc)?, required_mut("ppResult", ppResult)?, optional_mut("ppError", ppError)?) }
    CreateVersionedRootSignatureDeserializer(pBlob: *const c_void, Size: usize, riid: *const GUID, ppvDeserializer: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvDeserializer); this.create_versioned_root_signature_deserializer(required_slice("pBlob", pBlob.cast::<u8>(), Size as usize)?, out) }
    CreateVersionedRootSignatureDeserializerFromSubobjectInLibrary(pLibraryBlob: *const c_void, Size: usize, RootSignatureSubobjectName: *const u32, riid: *const GUID, ppvDeserializer: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvDeserializer); this.create_versioned_root_signature_deserializer_from_subobject_in_library(required_slice("pLibraryBlob", pLibraryBlob.cast::<u8>(), Size as usize)?, RootSignatureSubobjectName, out) }
}

vtable! {
    DeviceFactory as "ID3D12DeviceFactory", [IID_ID3D12DeviceFactory], this;
    InitializeFromGlobalState() -> HRESULT { this.initialize_from_global_state() }
    ApplyToGlobalState() -> HRESULT { this.apply_to_global_state() }
    SetFlags(flags: u32) -> HRESULT { this.set_flags(flags) }
    GetFlags() -> u32 { this.get_flags() }
    GetConfigurationInterface(clsid: *const GUID, iid: *const GUID, ppv: *mut *mut c_void) -> HRESULT { let out = Out::new(iid, ppv); this.get_configuration_interface(required("clsid", clsid)?, out) }
    EnableExperimentalFeatures(NumFeatures: u32, pIIDs: *const GUID, pConfigurationStructs: *const c_void, pConfigurationStructSizes: *const u32) -> HRESULT { this.enable_experimental_features(required_slice("pIIDs", pIIDs, NumFeatures as usize)?, pConfigurationStructs, pConfigurationStructSizes) }
    CreateDevice(adapter: Interface, FeatureLevel: u32, riid: *const GUID, ppvDevice: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvDevice); this.create_device(adapter, FeatureLevel, out) }
}

vtable! {
    DxgiAdapter as "IDXGIAdapter", [IID_IDXGIAdapter4, IID_IDXGIAdapter3, IID_IDXGIAdapter2, IID_IDXGIAdapter1, IID_IDXGIAdapter, IID_IDXGIObject], this;
    SetPrivateData(Name: *const GUID, DataSize: u32, pData: *const c_void) -> HRESULT { this.set_private_data(required("Name", Name)?, DataSize, optional_slice("pData", pData.cast::<u8>(), DataSize as usize)?) }
    SetPrivateDataInterface(Name: *const GUID, pUnknown: Interface) -> HRESULT { this.set_private_data_interface(required("Name", Name)?, pUnknown) }
    GetPrivateData(Name: *const GUID, pDataSize: *mut u32, pData: *mut c_void) -> HRESULT { this.get_private_data(required("Name", Name)?, required_mut("pDataSize", pDataSize)?, pData) }
    GetParent(riid: *const GUID, ppParent: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppParent); this.get_parent(out) }
    EnumOutputs(Output: u32, ppOutput: *mut Interface) -> HRESULT { this.enum_outputs(Output, required_mut("ppOutput", ppOutput)?) }
    GetDesc(pDesc: *mut DXGI_ADAPTER_DESC) -> HRESULT { this.get_desc(required_mut("pDesc", pDesc)?) }
    CheckInterfaceSupport(InterfaceName: *const GUID, pUMDVersion: *mut i64) -> HRESULT { this.check_interface_support(required("InterfaceName", InterfaceName)?, optional_mut("pUMDVersion", pUMDVersion)?) }
    GetDesc1(pDesc: *mut DXGI_ADAPTER_DESC1) -> HRESULT { this.get_desc1(required_mut("pDesc", pDesc)?) }
    GetDesc2(pDesc: *mut DXGI_ADAPTER_DESC2) -> HRESULT { this.get_desc2(required_mut("pDesc", pDesc)?) }
    RegisterHardwareContentProtectionTeardownStatusEvent() -> HRESULT { refuse::<HRESULT>() }
    UnregisterHardwareContentProtectionTeardownStatus() -> () { refuse::<()>() }
    QueryVideoMemoryInfo(NodeIndex: u32, MemorySegmentGroup: u32, pVideoMemoryInfo: *mut DXGI_QUERY_VIDEO_MEMORY_INFO) -> HRESULT { this.query_video_memory_info(NodeIndex, MemorySegmentGroup, required_mut("pVideoMemoryInfo", pVideoMemoryInfo)?) }
    SetVideoMemoryReservation(NodeIndex: u32, MemorySegmentGroup: u32, Reservation: u64) -> HRESULT { this.set_video_memory_reservation(NodeIndex, MemorySegmentGroup, Reservation) }
    RegisterVideoMemoryBudgetChangeNotificationEvent(hEvent: *mut c_void, pdwCookie: *mut u32) -> HRESULT { this.register_video_memory_budget_change_notification_event(hEvent, required_mut("pdwCookie", pdwCookie)?) }
    UnregisterVideoMemoryBudgetChangeNotification(dwCookie: u32) -> () { this.unregister_video_memory_budget_change_notification(dwCookie) }
    GetDesc3(pDesc: *mut DXGI_ADAPTER_DESC3) -> HRESULT { this.get_desc3(required_mut("pDesc", pDesc)?) }
}

vtable! {
    DxgiFactory as "IDXGIFactory", [IID_IDXGIFactory7, IID_IDXGIFactory6, IID_IDXGIFactory5, IID_IDXGIFactory4, IID_IDXGIFactory3, IID_IDXGIFactory2, IID_IDXGIFactory1, IID_IDXGIFactory, IID_IDXGIObject], this;
    SetPrivateData(Name: *const GUID, DataSize: u32, pData: *const c_void) -> HRESULT { this.set_private_data(required("Name", Name)?, DataSize, optional_slice("pData", pData.cast::<u8>(), DataSize as usize)?) }
    SetPrivateDataInterface(Name: *const GUID, pUnknown: Interface) -> HRESULT { this.set_private_data_interface(required("Name", Name)?, pUnknown) }
    GetPrivateData(Name: *const GUID, pDataSize: *mut u32, pData: *mut c_void) -> HRESULT { this.get_private_data(required("Name", Name)?, required_mut("pDataSize", pDataSize)?, pData) }
    GetParent(riid: *const GUID, ppParent: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppParent); this.get_parent(out) }
    EnumAdapters(Adapter: u32, ppAdapter: *mut Interface) -> HRESULT { this.enum_adapters(Adapter, required_mut("ppAdapter", ppAdapter)?) }
    MakeWindowAssociation(WindowHandle: HWND, Flags: u32) -> HRESULT { this.make_window_association(WindowHandle, Flags) }
    GetWindowAssociation(pWindowHandle: *mut HWND) -> HRESULT { this.get_window_association(required_mut("pWindowHandle", pWindowHandle)?) }
    CreateSwapChain(pDevice: Interface, pDesc: *const DXGI_SWAP_CHAIN_DESC, ppSwapChain: *mut Interface) -> HRESULT { this.create_swap_chain(pDevice, required("pDesc", pDesc)?, required_mut("ppSwapChain", ppSwapChain)?) }
    CreateSoftwareAdapter() -> HRESULT { refuse::<HRESULT>() }
    EnumAdapters1(Adapter: u32, ppAdapter: *mut Interface) -> HRESULT { this.enum_adapters(Adapter, required_mut("ppAdapter", ppAdapter)?) }
    IsCurrent() -> u32 { this.is_current() }
    IsWindowedStereoEnabled() -> u32 { this.is_windowed_stereo_enabled() }
    CreateSwapChainForHwnd(pDevice: Interface, hWnd: HWND, pDesc: *const DXGI_SWAP_CHAIN_DESC1, pFullscreenDesc: *const DXGI_SWAP_CHAIN_FULLSCREEN_DESC, pRestrictToOutput: Interface, ppSwapChain: *mut Interface) -> HRESULT { this.create_swap_chain_for_hwnd(pDevice, hWnd, required("pDesc", pDesc)?, optional("pFullscreenDesc", pFullscreenDesc)?, pRestrictToOutput.optional("pRestrictToOutput")?, required_mut("ppSwapChain", ppSwapChain)?) }
    CreateSwapChainForCoreWindow() -> HRESULT { refuse::<HRESULT>() }
    GetSharedResourceAdapterLuid() -> HRESULT { refuse::<HRESULT>() }
    RegisterStereoStatusWindow() -> HRESULT { refuse::<HRESULT>() }
    RegisterStereoStatusEvent() -> HRESULT { refuse::<HRESULT>() }
    UnregisterStereoStatus() -> () { refuse::<()>() }
    RegisterOcclusionStatusWindow() -> HRESULT { refuse::<HRESULT>() }
    RegisterOcclusionStatusEvent() -> HRESULT { refuse::<HRESULT>() }
    UnregisterOcclusionStatus() -> () { refuse::<()>() }
    CreateSwapChainForComposition() -> HRESULT { refuse::<HRESULT>() }
    GetCreationFlags() -> u32 { this.get_creation_flags() }
    EnumAdapterByLuid(AdapterLuid: LUID, riid: *const GUID, ppvAdapter: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvAdapter); this.enum_adapter_by_luid(AdapterLuid, out) }
    EnumWarpAdapter(riid: *const GUID, ppvAdapter: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvAdapter); this.enum_warp_adapter(out) }
    CheckFeatureSupport(Feature: u32, pFeatureSupportData: *mut c_void, FeatureSupportDataSize: u32) -> HRESULT { this.check_feature_support(Feature, required_slice_mut("pFeatureSupportData", pFeatureSupportData.cast::<u8>(), FeatureSupportDataSize as usize)?) }
    EnumAdapterByGpuPreference(Adapter: u32, GpuPreference: u32, riid: *const GUID, ppvAdapter: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvAdapter); this.enum_adapter_by_gpu_preference(Adapter, GpuPreference, out) }
    RegisterAdaptersChangedEvent(hEvent: *mut c_void, pdwCookie: *mut u32) -> HRESULT { this.register_adapters_changed_event(hEvent, required_mut("pdwCookie", pdwCookie)?) }
    UnregisterAdaptersChangedEvent(dwCookie: u32) -> HRESULT { this.unregister_adapters_changed_event(dwCookie) }
}

vtable! {
    DxgiOutput as "IDXGIOutput", [IID_IDXGIOutput6, IID_IDXGIOutput5, IID_IDXGIOutput4, IID_IDXGIOutput3, IID_IDXGIOutput2, IID_IDXGIOutput1, IID_IDXGIOutput, IID_IDXGIObject], this;
    SetPrivateData(Name: *const GUID, DataSize: u32, pData: *const c_void) -> HRESULT { this.set_private_data(required("Name", Name)?, DataSize, optional_slice("pData", pData.cast::<u8>(), DataSize as usize)?) }
    SetPrivateDataInterface(Name: *const GUID, pUnknown: Interface) -> HRESULT { this.set_private_data_interface(required("Name", Name)?, pUnknown) }
    GetPrivateData(Name: *const GUID, pDataSize: *mut u32, pData: *mut c_void) -> HRESULT { this.get_private_data(required("Name", Name)?, required_mut("pDataSize", pDataSize)?, pData) }
    GetParent(riid: *const GUID, ppParent: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppParent); this.get_parent(out) }
    GetDesc(pDesc: *mut DXGI_OUTPUT_DESC) -> HRESULT { this.get_desc(required_mut("pDesc", pDesc)?) }
    GetDisplayModeList(EnumFormat: u32, Flags: u32, pNumModes: *mut u32, pDesc: *mut DXGI_MODE_DESC) -> HRESULT { this.get_display_mode_list(EnumFormat, Flags, required_mut("pNumModes", pNumModes)?, pDesc) }
    FindClosestMatchingMode(pModeToMatch: *const DXGI_MODE_DESC, pClosestMatch: *mut DXGI_MODE_DESC, pConcernedDevice: Interface) -> HRESULT { this.find_closest_matching_mode(required("pModeToMatch", pModeToMatch)?, required_mut("pClosestMatch", pClosestMatch)?, pConcernedDevice) }
    WaitForVBlank() -> HRESULT { refuse::<HRESULT>() }
    TakeOwnership() -> HRESULT { refuse::<HRESULT>() }
    ReleaseOwnership() -> () { refuse::<()>() }
    GetGammaControlCapabilities() -> HRESULT { refuse::<HRESULT>() }
    SetGammaControl() -> HRESULT { refuse::<HRESULT>() }
    GetGammaControl() -> HRESULT { refuse::<HRESULT>() }
    SetDisplaySurface() -> HRESULT { refuse::<HRESULT>() }
    GetDisplaySurfaceData() -> HRESULT { refuse::<HRESULT>() }
    GetFrameStatistics() -> HRESULT { refuse::<HRESULT>() }
    GetDisplayModeList1(EnumFormat: u32, Flags: u32, pNumModes: *mut u32, pDesc: *mut DXGI_MODE_DESC1) -> HRESULT { this.get_display_mode_list(EnumFormat, Flags, required_mut("pNumModes", pNumModes)?, pDesc) }
    FindClosestMatchingMode1(pModeToMatch: *const DXGI_MODE_DESC1, pClosestMatch: *mut DXGI_MODE_DESC1, pConcernedDevice: Interface) -> HRESULT { this.find_closest_matching_mode(required("pModeToMatch", pModeToMatch)?, required_mut("pClosestMatch", pClosestMatch)?, pConcernedDevice) }
    GetDisplaySurfaceData1() -> HRESULT { refuse::<HRESULT>() }
    DuplicateOutput() -> HRESULT { refuse::<HRESULT>() }
    SupportsOverlays() -> u32 { this.supports_overlays() }
    CheckOverlaySupport(EnumFormat: u32, pConcernedDevice: Interface, pFlags: *mut u32) -> HRESULT { this.check_overlay_support(EnumFormat, pConcernedDevice, required_mut("pFlags", pFlags)?) }
    CheckOverlayColorSpaceSupport(Format: u32, ColorSpace: u32, pConcernedDevice: Interface, pFlags: *mut u32) -> HRESULT { this.check_overlay_color_space_support(Format, ColorSpace, pConcernedDevice, required_mut("pFlags", pFlags)?) }
    DuplicateOutput1() -> HRESULT { refuse::<HRESULT>() }
    GetDesc1(pDesc: *mut DXGI_OUTPUT_DESC1) -> HRESULT { this.get_desc1(required_mut("pDesc", pDesc)?) }
    CheckHardwareCompositionSupport(pFlags: *mut u32) -> HRESULT { this.check_hardware_composition_support(required_mut("pFlags", pFlags)?) }
}

vtable! {
    DxgiSwapChain as "IDXGISwapChain", [IID_IDXGISwapChain4, IID_IDXGISwapChain3, IID_IDXGISwapChain2, IID_IDXGISwapChain1, IID_IDXGISwapChain, IID_IDXGIDeviceSubObject, IID_IDXGIObject], this;
    SetPrivateData(Name: *const GUID, DataSize: u32, pData: *const c_void) -> HRESULT { this.set_private_data(required("Name", Name)?, DataSize, optional_slice("pData", pData.cast::<u8>(), DataSize as usize)?) }
    SetPrivateDataInterface(Name: *const GUID, pUnknown: Interface) -> HRESULT { this.set_private_data_interface(required("Name", Name)?, pUnknown) }
    GetPrivateData(Name: *const GUID, pDataSize: *mut u32, pData: *mut c_void) -> HRESULT { this.get_private_data(required("Name", Name)?, required_mut("pDataSize", pDataSize)?, pData) }
    GetParent(riid: *const GUID, ppParent: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppParent); this.get_parent(out) }
    GetDevice(riid: *const GUID, ppDevice: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppDevice); this.get_device(out) }
    Present(SyncInterval: u32, Flags: u32) -> HRESULT { this.present(SyncInterval, Flags) }
    GetBuffer(Buffer: u32, riid: *const GUID, ppSurface: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppSurface); this.get_buffer(Buffer, out) }
    SetFullscreenState(Fullscreen: u32, pTarget: Interface) -> HRESULT { this.set_fullscreen_state(Fullscreen != 0, pTarget.optional("pTarget")?) }
    GetFullscreenState(pFullscreen: *mut u32, ppTarget: *mut Interface) -> HRESULT { this.get_fullscreen_state(optional_mut("pFullscreen", pFullscreen)?, optional_mut("ppTarget", ppTarget)?) }
    GetDesc(pDesc: *mut DXGI_SWAP_CHAIN_DESC) -> HRESULT { this.get_desc(required_mut("pDesc", pDesc)?) }
    ResizeBuffers(BufferCount: u32, Width: u32, Height: u32, NewFormat: u32, SwapChainFlags: u32) -> HRESULT { this.resize_buffers(BufferCount, Width, Height, NewFormat, SwapChainFlags) }
    ResizeTarget(pNewTargetParameters: *const DXGI_MODE_DESC) -> HRESULT { this.resize_target(required("pNewTargetParameters", pNewTargetParameters)?) }
    GetContainingOutput(ppOutput: *mut Interface) -> HRESULT { this.get_containing_output(required_mut("ppOutput", ppOutput)?) }
    GetFrameStatistics(pStats: *mut DXGI_FRAME_STATISTICS) -> HRESULT { this.get_frame_statistics(required_mut("pStats", pStats)?) }
    GetLastPresentCount(pLastPresentCount: *mut u32) -> HRESULT { this.get_last_present_count(required_mut("pLastPresentCount", pLastPresentCount)?) }
    GetDesc1(pDesc: *mut DXGI_SWAP_CHAIN_DESC1) -> HRESULT { this.get_desc1(required_mut("pDesc", pDesc)?) }
    GetFullscreenDesc(pDesc: *mut DXGI_SWAP_CHAIN_FULLSCREEN_DESC) -> HRESULT { this.get_fullscreen_desc(required_mut("pDesc", pDesc)?) }
    GetHwnd(pHwnd: *mut HWND) -> HRESULT { this.get_hwnd(required_mut("pHwnd", pHwnd)?) }
    GetCoreWindow(riid: *const GUID, out: *mut *mut c_void) -> HRESULT { Out::new(riid, out); refuse::<HRESULT>() }
    Present1(SyncInterval: u32, PresentFlags: u32, pPresentParameters: *const DXGI_PRESENT_PARAMETERS) -> HRESULT { this.present1(SyncInterval, PresentFlags, optional("pPresentParameters", pPresentParameters)?) }
    IsTemporaryMonoSupported() -> u32 { this.is_temporary_mono_supported() }
    GetRestrictToOutput(ppRestrictToOutput: *mut Interface) -> HRESULT { this.get_restrict_to_output(required_mut("ppRestrictToOutput", ppRestrictToOutput)?) }
    SetBackgroundColor(pColor: *const DXGI_RGBA) -> HRESULT { this.set_background_color(required("pColor", pColor)?) }
    GetBackgroundColor(pColor: *mut DXGI_RGBA) -> HRESULT { this.get_background_color(required_mut("pColor", pColor)?) }
    SetRotation(Rotation: u32) -> HRESULT { this.set_rotation(Rotation) }
    GetRotation(pRotation: *mut u32) -> HRESULT { this.get_rotation(required_mut("pRotation", pRotation)?) }
    SetSourceSize(Width: u32, Height: u32) -> HRESULT { this.set_source_size(Width, Height) }
    GetSourceSize(pWidth: *mut u32, pHeight: *mut u32) -> HRESULT { this.get_source_size(required_mut("pWidth", pWidth)?, required_mut("pHeight", pHeight)?) }
    SetMaximumFrameLatency(MaxLatency: u32) -> HRESULT { this.set_maximum_frame_latency(MaxLatency) }
    GetMaximumFrameLatency(pMaxLatency: *mut u32) -> HRESULT { this.get_maximum_frame_latency(required_mut("pMaxLatency", pMaxLatency)?) }
    GetFrameLatencyWaitableObject() -> *mut c_void { this.get_frame_latency_waitable_object() }
    SetMatrixTransform() -> HRESULT { refuse::<HRESULT>() }
    GetMatrixTransform() -> HRESULT { refuse::<HRESULT>() }
    GetCurrentBackBufferIndex() -> u32 { this.get_current_back_buffer_index() }
    CheckColorSpaceSupport(ColorSpace: u32, pColorSpaceSupport: *mut u32) -> HRESULT { this.check_color_space_support(ColorSpace, required_mut("pColorSpaceSupport", pColorSpaceSupport)?) }
    SetColorSpace1(ColorSpace: u32) -> HRESULT { this.set_color_space1(ColorSpace) }
    ResizeBuffers1(BufferCount: u32, Width: u32, Height: u32, Format: u32, SwapChainFlags: u32, pCreationNodeMask: *const u32, ppPresentQueue: *const Interface) -> HRESULT { this.resize_buffers1(BufferCount, Width, Height, Format, SwapChainFlags, optional_slice("pCreationNodeMask", pCreationNodeMask, BufferCount as usize)?, optional_slice("ppPresentQueue", ppPresentQueue, BufferCount as usize)?) }
    SetHDRMetaData(Type: u32, Size: u32, pMetaData: *const c_void) -> HRESULT { this.set_hdr_meta_data(Type, Size, optional_slice("pMetaData", pMetaData.cast::<u8>(), Size as usize)?) }
}

vtable! {
    Fence as "ID3D12Fence", [IID_ID3D12Fence1, IID_ID3D12Fence, IID_ID3D12Pageable, IID_ID3D12DeviceChild, IID_ID3D12Object], this;
    GetPrivateData(guid: *const GUID, pDataSize: *mut u32, pData: *mut c_void) -> HRESULT { this.get_private_data(required("guid", guid)?, required_mut("pDataSize", pDataSize)?, pData) }
    SetPrivateData(guid: *const GUID, DataSize: u32, pData: *const c_void) -> HRESULT { this.set_private_data(required("guid", guid)?, DataSize, optional_slice("pData", pData.cast::<u8>(), DataSize as usize)?) }
    SetPrivateDataInterface(guid: *const GUID, pData: Interface) -> HRESULT { this.set_private_data_interface(required("guid", guid)?, pData) }
    SetName(Name: *const u32) -> HRESULT { this.set_name(Name) }
    GetDevice(riid: *const GUID, ppvDevice: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvDevice); this.get_device(out) }
    GetCompletedValue() -> u64 { this.get_completed_value() }
    SetEventOnCompletion(Value: u64, hEvent: *mut c_void) -> HRESULT { this.set_event_on_completion(Value, hEvent) }
    Signal(Value: u64) -> HRESULT { this.signal(Value) }
    GetCreationFlags() -> u32 { this.get_creation_flags() }
}

vtable! {
    Heap as "ID3D12Heap", [IID_ID3D12Heap1, IID_ID3D12Heap, IID_ID3D12Pageable, IID_ID3D12DeviceChild, IID_ID3D12Object], this;
    GetPrivateData(guid: *const GUID, pDataSize: *mut u32, pData: *mut c_void) -> HRESULT { this.get_private_data(required("guid", guid)?, required_mut("pDataSize", pDataSize)?, pData) }
    SetPrivateData(guid: *const GUID, DataSize: u32, pData: *const c_void) -> HRESULT { this.set_private_data(required("guid", guid)?, DataSize, optional_slice("pData", pData.cast::<u8>(), DataSize as usize)?) }
    SetPrivateDataInterface(guid: *const GUID, pData: Interface) -> HRESULT { this.set_private_data_interface(required("guid", guid)?, pData) }
    SetName(Name: *const u32) -> HRESULT { this.set_name(Name) }
    GetDevice(riid: *const GUID, ppvDevice: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvDevice); this.get_device(out) }
    GetDesc() -> D3D12_HEAP_DESC { this.get_desc() }
    GetProtectedResourceSession(riid: *const GUID, ppProtectedSession: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppProtectedSession); this.get_protected_resource_session(out) }
}

vtable! {
    InfoQueue as "ID3D12InfoQueue", [IID_ID3D12InfoQueue1, IID_ID3D12InfoQueue], this;
    SetMessageCountLimit(MessageCountLimit: u64) -> HRESULT { this.set_message_count_limit(MessageCountLimit) }
    ClearStoredMessages() -> () { this.clear_stored_messages() }
    GetMessage(MessageIndex: u64, pMessage: *mut D3D12_MESSAGE, pMessageByteLength: *mut usize) -> HRESULT { this.get_message(MessageIndex, pMessage, required_mut("pMessageByteLength", pMessageByteLength)?) }
    GetNumMessagesAllowedByStorageFilter() -> u64 { this.get_num_messages_allowed_by_storage_filter() }
    GetNumMessagesDeniedByStorageFilter() -> u64 { this.get_num_messages_denied_by_storage_filter() }
    GetNumStoredMessages() -> u64 { this.get_num_stored_messages() }
    GetNumStoredMessagesAllowedByRetrievalFilter() -> u64 { this.get_num_stored_messages_allowed_by_retrieval_filter() }
    GetNumMessagesDiscardedByMessageCountLimit() -> u64 { this.get_num_messages_discarded_by_message_count_limit() }
    GetMessageCountLimit() -> u64 { this.get_message_count_limit() }
    AddStorageFilterEntries(pFilter: *const D3D12_INFO_QUEUE_FILTER) -> HRESULT { this.add_storage_filter_entries(required("pFilter", pFilter)?) }
    GetStorageFilter(pFilter: *mut D3D12_INFO_QUEUE_FILTER, pFilterByteLength: *mut usize) -> HRESULT { this.get_storage_filter(pFilter, required_mut("pFilterByteLength", pFilterByteLength)?) }
    ClearStorageFilter() -> () { this.clear_storage_filter() }
    PushEmptyStorageFilter() -> HRESULT { this.push_empty_storage_filter() }
    PushCopyOfStorageFilter() -> HRESULT { this.push_copy_of_storage_filter() }
    PushStorageFilter(pFilter: *const D3D12_INFO_QUEUE_FILTER) -> HRESULT { this.push_storage_filter(required("pFilter", pFilter)?) }
    PopStorageFilter() -> () { this.pop_storage_filter() }
    GetStorageFilterStackSize() -> u32 { this.get_storage_filter_stack_size() }
    AddRetrievalFilterEntries(pFilter: *const D3D12_INFO_QUEUE_FILTER) -> HRESULT { this.add_retrieval_filter_entries(required("pFilter", pFilter)?) }
    GetRetrievalFilter(pFilter: *mut D3D12_INFO_QUEUE_FILTER, pFilterByteLength: *mut usize) -> HRESULT { this.get_retrieval_filter(pFilter, required_mut("pFilterByteLength", pFilterByteLength)?) }
    ClearRetrievalFilter() -> () { this.clear_retrieval_filter() }
    PushEmptyRetrievalFilter() -> HRESULT { this.push_empty_retrieval_filter() }
    PushCopyOfRetrievalFilter() -> HRESULT { this.push_copy_of_retrieval_filter() }
    PushRetrievalFilter(pFilter: *const D3D12_INFO_QUEUE_FILTER) -> HRESULT { this.push_retrieval_filter(required("pFilter", pFilter)?) }
    PopRetrievalFilter() -> () { this.pop_retrieval_filter() }
    GetRetrievalFilterStackSize() -> u32 { this.get_retrieval_filter_stack_size() }
    AddMessage(Category: u32, Severity: u32, ID: u32, pDescription: *const c_char) -> HRESULT { this.add_message(Category, Severity, ID, pDescription) }
    AddApplicationMessage(Severity: u32, pDescription: *const c_char) -> HRESULT { this.add_application_message(Severity, pDescription) }
    SetBreakOnCategory(Category: u32, bEnable: u32) -> HRESULT { this.set_break_on_category(Category, bEnable != 0) }
    SetBreakOnSeverity(Severity: u32, bEnable: u32) -> HRESULT { this.set_break_on_severity(Severity, bEnable != 0) }
    SetBreakOnID(ID: u32, bEnable: u32) -> HRESULT { this.set_break_on_id(ID, bEnable != 0) }
    GetBreakOnCategory(Category: u32) -> u32 { this.get_break_on_category(Category) }
    GetBreakOnSeverity(Severity: u32) -> u32 { this.get_break_on_severity(Severity) }
    GetBreakOnID(ID: u32) -> u32 { this.get_break_on_id(ID) }
    SetMuteDebugOutput(bMute: u32) -> () { this.set_mute_debug_output(bMute != 0) }
    GetMuteDebugOutput() -> u32 { this.get_mute_debug_output() }
    RegisterMessageCallback(CallbackFunc: MessageFunc, CallbackFilterFlags: u32, pContext: *mut c_void, pCallbackCookie: *mut u32) -> HRESULT { this.register_message_callback(CallbackFunc, CallbackFilterFlags, pContext, required_mut("pCallbackCookie", pCallbackCookie)?) }
    UnregisterMessageCallback(CallbackCookie: u32) -> HRESULT { this.unregister_message_callback(CallbackCookie) }
}

vtable! {
    PipelineLibrary as "ID3D12PipelineLibrary", [IID_ID3D12PipelineLibrary1, IID_ID3D12PipelineLibrary, IID_ID3D12DeviceChild, IID_ID3D12Object], this;
    GetPrivateData(guid: *const GUID, pDataSize: *mut u32, pData: *mut c_void) -> HRESULT { this.get_private_data(required("guid", guid)?, required_mut("pDataSize", pDataSize)?, pData) }
    SetPrivateData(guid: *const GUID, DataSize: u32, pData: *const c_void) -> HRESULT { this.set_private_data(required("guid", guid)?, DataSize, optional_slice("pData", pData.cast::<u8>(), DataSize as usize)?) }
    SetPrivateDataInterface(guid: *const GUID, pData: Interface) -> HRESULT { this.set_private_data_interface(required("guid", guid)?, pData) }
    SetName(Name: *const u32) -> HRESULT { this.set_name(Name) }
    GetDevice(riid: *const GUID, ppvDevice: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvDevice); this.get_device(out) }
    StorePipeline(pName: *const u32, pPipeline: Interface) -> HRESULT { this.store_pipeline(pName, pPipeline.required("pPipeline")?) }
    LoadGraphicsPipeline(pName: *const u32, pDesc: *const D3D12_GRAPHICS_PIPELINE_STATE_DESC, riid: *const GUID, ppPipelineState: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppPipelineState); this.load_pipeline(pName, required("pDesc", pDesc)?, out) }
    LoadComputePipeline(pName: *const u32, pDesc: *const D3D12_COMPUTE_PIPELINE_STATE_DESC, riid: *const GUID, ppPipelineState: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppPipelineState); this.load_pipeline(pName, required("pDesc", pDesc)?, out) }
    GetSerializedSize() -> usize { this.get_serialized_size() }
    Serialize(pData: *mut c_void, DataSizeInBytes: usize) -> HRESULT { this.serialize(required_slice_mut("pData", pData.cast::<u8>(), DataSizeInBytes as usize)?) }
    LoadPipeline(pName: *const u32, pDesc: *const D3D12_PIPELINE_STATE_STREAM_DESC, riid: *const GUID, ppPipelineState: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppPipelineState); this.load_pipeline(pName, required("pDesc", pDesc)?, out) }
}

vtable! {
    PipelineState as "ID3D12PipelineState", [IID_ID3D12PipelineState1, IID_ID3D12PipelineState, IID_ID3D12Pageable, IID_ID3D12DeviceChild, IID_ID3D12Object], this;
    GetPrivateData(guid: *const GUID, pDataSize: *mut u32, pData: *mut c_void) -> HRESULT { this.get_private_data(required("guid", guid)?, required_mut("pDataSize", pDataSize)?, pData) }
    SetPrivateData(guid: *const GUID, DataSize: u32, pData: *const c_void) -> HRESULT { this.set_private_data(required("guid", guid)?, DataSize, optional_slice("pData", pData.cast::<u8>(), DataSize as usize)?) }
    SetPrivateDataInterface(guid: *const GUID, pData: Interface) -> HRESULT { this.set_private_data_interface(required("guid", guid)?, pData) }
    SetName(Name: *const u32) -> HRESULT { this.set_name(Name) }
    GetDevice(riid: *const GUID, ppvDevice: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvDevice); this.get_device(out) }
    GetCachedBlob(ppBlob: *mut Interface) -> HRESULT { this.get_cached_blob(required_mut("ppBlob", ppBlob)?) }
    GetRootSignature(riid: *const GUID, ppvRootSignature: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvRootSignature); this.get_root_signature(out) }
}

vtable! {
    QueryHeap as "ID3D12QueryHeap", [IID_ID3D12QueryHeap, IID_ID3D12Pageable, IID_ID3D12DeviceChild, IID_ID3D12Object], this;
    GetPrivateData(guid: *const GUID, pDataSize: *mut u32, pData: *mut c_void) -> HRESULT { this.get_private_data(required("guid", guid)?, required_mut("pDataSize", pDataSize)?, pData) }
    SetPrivateData(guid: *const GUID, DataSize: u32, pData: *const c_void) -> HRESULT { this.set_private_data(required("guid", guid)?, DataSize, optional_slice("pData", pData.cast::<u8>(), DataSize as usize)?) }
    SetPrivateDataInterface(guid: *const GUID, pData: Interface) -> HRESULT { this.set_private_data_interface(required("guid", guid)?, pData) }
    SetName(Name: *const u32) -> HRESULT { this.set_name(Name) }
    GetDevice(riid: *const GUID, ppvDevice: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvDevice); this.get_device(out) }
}

vtable! {
    Resource as "ID3D12Resource", [IID_ID3D12Resource2, IID_ID3D12Resource1, IID_ID3D12Resource, IID_ID3D12Pageable, IID_ID3D12DeviceChild, IID_ID3D12Object], this;
    GetPrivateData(guid: *const GUID, pDataSize: *mut u32, pData: *mut c_void) -> HRESULT { this.get_private_data(required("guid", guid)?, required_mut("pDataSize", pDataSize)?, pData) }
    SetPrivateData(guid: *const GUID, DataSize: u32, pData: *const c_void) -> HRESULT { this.set_private_data(required("guid", guid)?, DataSize, optional_slice("pData", pData.cast::<u8>(), DataSize as usize)?) }
    SetPrivateDataInterface(guid: *const GUID, pData: Interface) -> HRESULT { this.set_private_data_interface(required("guid", guid)?, pData) }
    SetName(Name: *const u32) -> HRESULT { this.set_name(Name) }
    GetDevice(riid: *const GUID, ppvDevice: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvDevice); this.get_device(out) }
    Map(Subresource: u32, pReadRange: *const D3D12_RANGE, ppData: *mut *mut c_void) -> HRESULT { this.map(Subresource, optional("pReadRange", pReadRange)?, optional_mut("ppData", ppData)?) }
    Unmap(Subresource: u32, pWrittenRange: *const D3D12_RANGE) -> () { this.unmap(Subresource, optional("pWrittenRange", pWrittenRange)?) }
    GetDesc() -> D3D12_RESOURCE_DESC { this.get_desc() }
    GetGPUVirtualAddress() -> u64 { this.get_gpu_virtual_address() }
    WriteToSubresource(DstSubresource: u32, pDstBox: *const D3D12_BOX, pSrcData: *const c_void, SrcRowPitch: u32, SrcDepthPitch: u32) -> HRESULT { this.write_to_subresource(DstSubresource, optional("pDstBox", pDstBox)?, pSrcData, SrcRowPitch, SrcDepthPitch) }
    ReadFromSubresource(pDstData: *mut c_void, DstRowPitch: u32, DstDepthPitch: u32, SrcSubresource: u32, pSrcBox: *const D3D12_BOX) -> HRESULT { this.read_from_subresource(pDstData, DstRowPitch, DstDepthPitch, SrcSubresource, optional("pSrcBox", pSrcBox)?) }
    GetHeapProperties(pHeapProperties: *mut D3D12_HEAP_PROPERTIES, pHeapFlags: *mut u32) -> HRESULT { this.get_heap_properties(optional_mut("pHeapProperties", pHeapProperties)?, optional_mut("pHeapFlags", pHeapFlags)?) }
    GetProtectedResourceSession(riid: *const GUID, ppProtectedSession: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppProtectedSession); this.get_protected_resource_session(out) }
    GetDesc1() -> D3D12_RESOURCE_DESC1 { this.get_desc1() }
}

vtable! {
    RootSignature as "ID3D12RootSignature", [IID_ID3D12RootSignature1, IID_ID3D12RootSignature, IID_ID3D12DeviceChild, IID_ID3D12Object], this;
    GetPrivateData(guid: *const GUID, pDataSize: *mut u32, pData: *mut c_void) -> HRESULT { this.get_private_data(required("guid", guid)?, required_mut("pDataSize", pDataSize)?, pData) }
    SetPrivateData(guid: *const GUID, DataSize: u32, pData: *const c_void) -> HRESULT { this.set_private_data(required("guid", guid)?, DataSize, optional_slice("pData", pData.cast::<u8>(), DataSize as usize)?) }
    SetPrivateDataInterface(guid: *const GUID, pData: Interface) -> HRESULT { this.set_private_data_interface(required("guid", guid)?, pData) }
    SetName(Name: *const u32) -> HRESULT { this.set_name(Name) }
    GetDevice(riid: *const GUID, ppvDevice: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvDevice); this.get_device(out) }
    GetSerializedSize() -> usize { this.get_serialized_size() }
    GetSerializedData(pData: *mut c_void, Size: usize) -> HRESULT { this.get_serialized_data(required_slice_mut("pData", pData.cast::<u8>(), Size as usize)?) }
}

vtable! {
    SdkConfiguration as "ID3D12SDKConfiguration", [IID_ID3D12SDKConfiguration1, IID_ID3D12SDKConfiguration], this;
    SetSDKVersion(SDKVersion: u32, SDKPath: *const c_char) -> HRESULT { this.set_sdk_version(SDKVersion, SDKPath) }
    CreateDeviceFactory(SDKVersion: u32, SDKPath: *const c_char, riid: *const GUID, ppvFactory: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvFactory); this.create_device_factory(SDKVersion, SDKPath, out) }
    FreeUnusedSDKs() -> () { this.free_unused_sdks() }
}

vtable! {
    StateObject as "ID3D12StateObject", [IID_ID3D12StateObject, IID_ID3D12Pageable, IID_ID3D12DeviceChild, IID_ID3D12Object], this;
    GetPrivateData(guid: *const GUID, pDataSize: *mut u32, pData: *mut c_void) -> HRESULT { this.get_private_data(required("guid", guid)?, required_mut("pDataSize", pDataSize)?, pData) }
    SetPrivateData(guid: *const GUID, DataSize: u32, pData: *const c_void) -> HRESULT { this.set_private_data(required("guid", guid)?, DataSize, optional_slice("pData", pData.cast::<u8>(), DataSize as usize)?) }
    SetPrivateDataInterface(guid: *const GUID, pData: Interface) -> HRESULT { this.set_private_data_interface(required("guid", guid)?, pData) }
    SetName(Name: *const u32) -> HRESULT { this.set_name(Name) }
    GetDevice(riid: *const GUID, ppvDevice: *mut *mut c_void) -> HRESULT { let out = Out::new(riid, ppvDevice); this.get_device(out) }
}

vtable! {
    StateObjectProperties as "ID3D12StateObjectProperties", [IID_ID3D12StateObjectProperties], this;
    GetShaderIdentifier(pExportName: *const u32) -> *mut c_void { this.get_shader_identifier(pExportName) }
    GetShaderStackSize(pExportName: *const u32) -> u64 { this.get_shader_stack_size(pExportName) }
    GetPipelineStackSize() -> u64 { this.get_pipeline_stack_size() }
    SetPipelineStackSize(PipelineStackSizeInBytes: u64) -> () { this.set_pipeline_stack_size(PipelineStackSizeInBytes) }
}

vtable! {
    VersionedDeserializer as "ID3D12VersionedRootSignatureDeserializer", [IID_ID3D12VersionedRootSignatureDeserializer], this;
    GetRootSignatureDescAtVersion(convertToVersion: u32, ppDesc: *const *mut D3D12_VERSIONED_ROOT_SIGNATURE_DESC) -> HRESULT { this.get_root_signature_desc_at_version(convertToVersion, ppDesc) }
    GetUnconvertedRootSignatureDesc() -> *const D3D12_VERSIONED_ROOT_SIGNATURE_DESC { this.get_unconverted_root_signature_desc() }
}
