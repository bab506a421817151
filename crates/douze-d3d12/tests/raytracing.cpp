// DXR from DXIL libraries. The shaders are in shaders/tests/rays.hlsl.
#include "gpu.h"

namespace raytracing {

using Address = D3D12_GPU_VIRTUAL_ADDRESS;
using Inputs = D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS;
using StateObject = ComPtr<ID3D12StateObject>;

constexpr UINT kGrid = 8, kSky = 5, kPaint = 40, kInstanceId = 100, kRecord = 64;
constexpr auto kUav = D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
constexpr auto kStructure = D3D12_RESOURCE_STATE_RAYTRACING_ACCELERATION_STRUCTURE;
constexpr auto kPipeline = D3D12_STATE_OBJECT_TYPE_RAYTRACING_PIPELINE;

// The ray of each cell meets the triangle (0, 0), (6, 0), (0, 6) at `depth`, or else the sky.
Words expected(UINT depth) {
    Words words;
    for (UINT ray = 0; ray < kGrid * kGrid; ray++) {
        const bool hits = ray % kGrid + ray / kGrid < 6;
        const Words found = hits ? Words{kPaint, kInstanceId, 0, depth} : Words{kSky, 0, 0, 0};
        words.insert(words.end(), found.begin(), found.end());
    }
    return words;
}

struct Rays : Gpu {
    std::string code = read_file("tests/spirv/rays.dxil");
    std::vector<Resource> kept;
    Resource results = committed(buffer_desc(16 * kGrid * kGrid, kUav));

    D3D12_RAYTRACING_TIER tier() {
        return feature<D3D12_FEATURE_DATA_D3D12_OPTIONS5>(D3D12_FEATURE_D3D12_OPTIONS5).RaytracingTier;
    }

    Address keep(Resource buffer) { return kept.emplace_back(buffer)->GetGPUVirtualAddress(); }

    // Builds a structure, or updates `source` in place.
    Address build(Inputs inputs, Address source = 0, Address compacted_size = 0) {
        D3D12_RAYTRACING_ACCELERATION_STRUCTURE_PREBUILD_INFO sizes;
        device->GetRaytracingAccelerationStructurePrebuildInfo(&inputs, &sizes);
        const UINT64 scratch = source ? sizes.UpdateScratchDataSizeInBytes : sizes.ScratchDataSizeInBytes;
        if (source) inputs.Flags |= D3D12_RAYTRACING_ACCELERATION_STRUCTURE_BUILD_FLAG_PERFORM_UPDATE;
        const Address result =
            source ? source : keep(committed(buffer_desc(sizes.ResultDataMaxSizeInBytes, kUav), kStructure));
        const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC desc = {
            result, inputs, source, keep(committed(buffer_desc(scratch, kUav)))};
        const D3D12_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO_DESC info = {compacted_size};
        list->BuildRaytracingAccelerationStructure(&desc, compacted_size ? 1 : 0, &info);
        list->ResourceBarrier(1, at(CD3DX12_RESOURCE_BARRIER::UAV(nullptr)));
        return result;
    }

    Address triangle(float z, Address source = 0, Address compacted_size = 0) {
        D3D12_RAYTRACING_GEOMETRY_DESC geometry = {};
        geometry.Triangles.VertexFormat = DXGI_FORMAT_R32G32B32_FLOAT;
        geometry.Triangles.VertexCount = 3;
        geometry.Triangles.VertexBuffer = {keep(upload<float>({0, 0, z, 6, 0, z, 0, 6, z})), 12};
        const D3D12_RAYTRACING_GEOMETRY_DESC *pointer = &geometry;
        Inputs inputs = {D3D12_RAYTRACING_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL,
                         D3D12_RAYTRACING_ACCELERATION_STRUCTURE_BUILD_FLAG_ALLOW_UPDATE |
                             D3D12_RAYTRACING_ACCELERATION_STRUCTURE_BUILD_FLAG_ALLOW_COMPACTION,
                         1, D3D12_ELEMENTS_LAYOUT_ARRAY_OF_POINTERS};
        inputs.ppGeometryDescs = &pointer;
        return build(inputs, source, compacted_size);
    }

    Address scene(Address bottom_level) {
        const D3D12_RAYTRACING_INSTANCE_DESC instance = {
            {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}, kInstanceId, 0xff, 0, 0, bottom_level};
        Inputs inputs = {D3D12_RAYTRACING_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL, {}, 1};
        inputs.InstanceDescs = keep(upload(std::vector{instance}));
        return build(inputs);
    }

    ComPtr<ID3D12RootSignature> global_signature() {
        CD3DX12_ROOT_PARAMETER parameters[3];
        parameters[0].InitAsConstants(2, 0);
        parameters[1].InitAsUnorderedAccessView(0);
        parameters[2].InitAsShaderResourceView(0);
        return root_signature({3, parameters});
    }

    void add_library(CD3DX12_STATE_OBJECT_DESC &desc, std::initializer_list<const wchar_t *> names) {
        auto *library = desc.CreateSubobject<CD3DX12_DXIL_LIBRARY_SUBOBJECT>();
        library->SetDXILLibrary(at(D3D12_SHADER_BYTECODE{code.data(), code.size()}));
        for (const wchar_t *name : names) library->DefineExport(name);
    }

    // Adds these shaders, each with a tag for its local root argument, and both configurations.
    void add_shaders(CD3DX12_STATE_OBJECT_DESC &desc, std::initializer_list<const wchar_t *> names) {
        add_library(desc, names);
        CD3DX12_ROOT_PARAMETER tag;
        tag.InitAsConstants(1, 0, 1);
        auto *local = desc.CreateSubobject<CD3DX12_LOCAL_ROOT_SIGNATURE_SUBOBJECT>();
        local->SetRootSignature(
            root_signature({1, &tag, 0, nullptr, D3D12_ROOT_SIGNATURE_FLAG_LOCAL_ROOT_SIGNATURE}).Get());
        auto *association = desc.CreateSubobject<CD3DX12_SUBOBJECT_TO_EXPORTS_ASSOCIATION_SUBOBJECT>();
        association->SetSubobjectToAssociate(*local);
        for (const wchar_t *name : names) association->AddExport(name);
        desc.CreateSubobject<CD3DX12_GLOBAL_ROOT_SIGNATURE_SUBOBJECT>()->SetRootSignature(global_signature().Get());
        desc.CreateSubobject<CD3DX12_RAYTRACING_SHADER_CONFIG_SUBOBJECT>()->Config(16, 8);
        desc.CreateSubobject<CD3DX12_RAYTRACING_PIPELINE_CONFIG_SUBOBJECT>()->Config(1);
    }

    static void add_hit_group(CD3DX12_STATE_OBJECT_DESC &desc) {
        auto *group = desc.CreateSubobject<CD3DX12_HIT_GROUP_SUBOBJECT>();
        group->SetHitGroupExport(L"Painted");
        group->SetClosestHitShaderImport(L"Paint");
    }

    StateObject create(CD3DX12_STATE_OBJECT_DESC &desc) {
        StateObject object;
        REQUIRE_MESSAGE(device->CreateStateObject(desc, IID_PPV_ARGS(&object)) == S_OK, take_messages());
        return object;
    }

    static const void *identifier(const StateObject &object, const wchar_t *name) {
        ComPtr<ID3D12StateObjectProperties> properties;
        OK(object.As(&properties));
        return properties->GetShaderIdentifier(name);
    }

    // The sky's tag is word `sky_word` of its arguments.
    D3D12_DISPATCH_RAYS_DESC tables(const StateObject &object, const wchar_t *start, UINT sky_word = 0) {
        Words words(3 * kRecord / 4);
        const wchar_t *names[] = {start, L"Sky", L"Painted"};
        for (UINT i = 0; i < 3; i++) {
            REQUIRE(identifier(object, names[i]));
            memcpy(&words[i * kRecord / 4], identifier(object, names[i]), D3D12_SHADER_IDENTIFIER_SIZE_IN_BYTES);
        }
        words[kRecord / 4 + 8 + sky_word] = kSky, words[2 * kRecord / 4 + 8] = kPaint;
        const Address at = keep(upload(words));
        return {{at, 36}, {at + kRecord, kRecord, kRecord}, {at + 2 * kRecord, kRecord, kRecord}, {}, kGrid, kGrid, 1};
    }

    void set(const StateObject &object, const ComPtr<ID3D12RootSignature> &root, Address top_level) {
        list->SetComputeRootSignature(root.Get());
        list->SetComputeRoot32BitConstants(0, 2, Words{0xff, 0}.data(), 0);
        list->SetComputeRootUnorderedAccessView(1, results->GetGPUVirtualAddress());
        list->SetComputeRootShaderResourceView(2, top_level);
        list->SetPipelineState1(object.Get());
    }
};

#define RAY_TEST(story) TEST_CASE_FIXTURE(Rays, story)

RAY_TEST("rays follow a structure through an update and compaction into a placed buffer") {
    SKIP_UNLESS(tier() >= D3D12_RAYTRACING_TIER_1_0, "ray tracing");
    CD3DX12_STATE_OBJECT_DESC desc(kPipeline);
    add_shaders(desc, {L"Start", L"Sky", L"Paint"});
    add_hit_group(desc);
    const StateObject pipeline = create(desc);
    CHECK(identifier(pipeline, L"Paint") == nullptr);
    const auto trace = [&](Address bottom_level) {
        set(pipeline, global_signature(), scene(bottom_level));
        list->DispatchRays(at(tables(pipeline, L"Start")));
        return read(results);
    };
    const Address structure = triangle(3);
    CHECK(trace(structure) == expected(3));

    const Resource size = committed(buffer_desc(8, kUav));
    triangle(7, structure, size->GetGPUVirtualAddress());
    CHECK(trace(structure) == expected(7));

    Resource small;
    const auto heap = buffer_heap(2 * kTile);
    OK(device->CreatePlacedResource(heap.Get(), kTile, at(buffer_desc(read(size)[0], kUav)), kStructure, nullptr,
                                    IID_PPV_ARGS(&small)));
    list->CopyRaytracingAccelerationStructure(keep(small), structure,
                                              D3D12_RAYTRACING_ACCELERATION_STRUCTURE_COPY_MODE_COMPACT);
    list->ResourceBarrier(1, at(CD3DX12_RESOURCE_BARRIER::UAV(nullptr)));
    CHECK(trace(small->GetGPUVirtualAddress()) == expected(7));
}

RAY_TEST("rays need no subobjects but those that their library declares") {
    SKIP_UNLESS(tier() >= D3D12_RAYTRACING_TIER_1_0, "ray tracing");
    code = read_file("tests/spirv/rays_with_subobjects.dxil");
    CD3DX12_STATE_OBJECT_DESC desc(kPipeline);
    add_library(desc, {L"StartFromHeap", L"Sky", L"Paint", L"Holes", L"Shared", L"Tagged", L"Padded", L"PaddedSky",
                       L"Painted", L"Sizes", L"Depth"});
    const StateObject pipeline = create(desc);
    ComPtr<ID3D12Device14> newer;
    ComPtr<ID3D12RootSignature> root;
    OK(device.As(&newer));
    OK(newer->CreateRootSignatureFromSubobjectInLibrary(0, code.data(), code.size(), L"Shared", IID_PPV_ARGS(&root)));

    const auto heap = descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 2, true);
    D3D12_SHADER_RESOURCE_VIEW_DESC view = {DXGI_FORMAT_UNKNOWN, D3D12_SRV_DIMENSION_RAYTRACING_ACCELERATION_STRUCTURE,
                                            D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING};
    view.RaytracingAccelerationStructure.Location = scene(triangle(4));
    device->CreateShaderResourceView(nullptr, &view, cpu(heap, 1));
    list->SetDescriptorHeaps(1, heap.GetAddressOf());
    set(pipeline, root, 0);
    list->DispatchRays(at(tables(pipeline, L"StartFromHeap", 1)));
    CHECK(read(results) == expected(4));
}

RAY_TEST("rays are dispatched indirectly with a pipeline that grew from a collection") {
    SKIP_UNLESS(tier() >= D3D12_RAYTRACING_TIER_1_1, "ray tracing of tier 1.1");
    CD3DX12_STATE_OBJECT_DESC parts(D3D12_STATE_OBJECT_TYPE_COLLECTION), first(kPipeline), addition(kPipeline);
    add_shaders(parts, {L"Start", L"Sky"});
    const StateObject collection = create(parts);
    first.CreateSubobject<CD3DX12_EXISTING_COLLECTION_SUBOBJECT>()->SetExistingCollection(collection.Get());
    add_shaders(addition, {L"Paint"});
    add_hit_group(addition);
    for (auto *desc : {&first, &addition}) {
        desc->CreateSubobject<CD3DX12_STATE_OBJECT_CONFIG_SUBOBJECT>()->SetFlags(
            D3D12_STATE_OBJECT_FLAG_ALLOW_STATE_OBJECT_ADDITIONS);
    }
    StateObject grown;
    OK(device->AddToStateObject(addition, create(first).Get(), IID_PPV_ARGS(&grown)));
    CHECK(memcmp(identifier(collection, L"Sky"), identifier(grown, L"Sky"), 32) == 0);

    const D3D12_INDIRECT_ARGUMENT_DESC argument = {D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH_RAYS};
    ComPtr<ID3D12CommandSignature> signature;
    OK(device->CreateCommandSignature(at(D3D12_COMMAND_SIGNATURE_DESC{sizeof(D3D12_DISPATCH_RAYS_DESC), 1, &argument}),
                                      nullptr, IID_PPV_ARGS(&signature)));
    const Resource command = upload(std::vector{tables(grown, L"Start")});
    set(grown, global_signature(), scene(triangle(2)));
    list->ExecuteIndirect(signature.Get(), 1, command.Get(), 0, nullptr, 0);
    CHECK(read(results) == expected(2));
}

RAY_TEST("rays that are badly described are refused by name") {
    CD3DX12_STATE_OBJECT_DESC desc(kPipeline);
    add_shaders(desc, {L"Start", L"Sky"});
    add_hit_group(desc);
    StateObject object;
    CHECK(device->CreateStateObject(desc, IID_PPV_ARGS(&object)) == E_INVALIDARG);
    expect_error(tier() ? "`Paint`" : "ray tracing");

    const Address tiny = keep(committed(buffer_desc(16, kUav), kStructure));
    const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC empty = {tiny + 8, {}, 0, tiny};
    list->BuildRaytracingAccelerationStructure(&empty, 0, nullptr);
    expect_close(E_INVALIDARG, tier() ? "result" : "ray tracing");
}

} // namespace raytracing
