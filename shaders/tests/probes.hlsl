// Probes: shaders that reach one element of one view, and report it with the view's size. The first
// flag chooses the route to the view, and the second its type. tests/src/probe/ runs them.
//
// also: .dxil
// compile: compute main tests/spirv/probes/table_constants.spv -DTABLE -DCONSTANTS
// compile: compute main tests/spirv/probes/table_raw.spv -DTABLE -DRAW
// compile: compute main tests/spirv/probes/table_structured.spv -DTABLE -DSTRUCTURED
// compile: compute main tests/spirv/probes/table_typed.spv -DTABLE -DTYPED
// compile: compute main tests/spirv/probes/table_texture_1d.spv -DTABLE -DTEXTURE_1D
// compile: compute main tests/spirv/probes/table_texture_1d_array.spv -DTABLE -DTEXTURE_1D_ARRAY
// compile: compute main tests/spirv/probes/table_texture_2d.spv -DTABLE -DTEXTURE_2D
// compile: compute main tests/spirv/probes/table_texture_2d_array.spv -DTABLE -DTEXTURE_2D_ARRAY
// compile: compute main tests/spirv/probes/table_texture_ms.spv -DTABLE -DTEXTURE_MS
// compile: compute main tests/spirv/probes/table_texture_ms_array.spv -DTABLE -DTEXTURE_MS_ARRAY
// compile: compute main tests/spirv/probes/table_texture_3d.spv -DTABLE -DTEXTURE_3D
// compile: compute main tests/spirv/probes/table_cube.spv -DTABLE -DCUBE
// compile: compute main tests/spirv/probes/table_cube_array.spv -DTABLE -DCUBE_ARRAY
// compile: compute main tests/spirv/probes/table_float_2d.spv -DTABLE -DFLOAT_2D
// compile: compute main tests/spirv/probes/table_int_2d.spv -DTABLE -DINT_2D
// compile: compute main tests/spirv/probes/table_rw_raw.spv -DTABLE -DRW_RAW
// compile: compute main tests/spirv/probes/table_rw_structured.spv -DTABLE -DRW_STRUCTURED
// compile: compute main tests/spirv/probes/table_rw_typed.spv -DTABLE -DRW_TYPED
// compile: compute main tests/spirv/probes/table_rw_1d.spv -DTABLE -DRW_1D
// compile: compute main tests/spirv/probes/table_rw_1d_array.spv -DTABLE -DRW_1D_ARRAY
// compile: compute main tests/spirv/probes/table_rw_2d.spv -DTABLE -DRW_2D
// compile: compute main tests/spirv/probes/table_rw_2d_array.spv -DTABLE -DRW_2D_ARRAY
// compile: compute main tests/spirv/probes/table_rw_3d.spv -DTABLE -DRW_3D
// compile: compute main tests/spirv/probes/range_constants.spv -DRANGE -DCONSTANTS
// compile: compute main tests/spirv/probes/range_raw.spv -DRANGE -DRAW
// compile: compute main tests/spirv/probes/range_typed.spv -DRANGE -DTYPED
// compile: compute main tests/spirv/probes/range_texture_2d.spv -DRANGE -DTEXTURE_2D
// compile: compute main tests/spirv/probes/range_texture_2d_array.spv -DRANGE -DTEXTURE_2D_ARRAY
// compile: compute main tests/spirv/probes/range_rw_raw.spv -DRANGE -DRW_RAW
// compile: compute main tests/spirv/probes/range_rw_typed.spv -DRANGE -DRW_TYPED
// compile: compute main tests/spirv/probes/range_rw_2d.spv -DRANGE -DRW_2D
// compile: compute main tests/spirv/probes/heap_raw.spv --model=6_6 -DHEAP -DRAW
// compile: compute main tests/spirv/probes/heap_texture_2d.spv --model=6_6 -DHEAP -DTEXTURE_2D
// compile: compute main tests/spirv/probes/heap_rw_raw.spv --model=6_6 -DHEAP -DRW_RAW
// compile: compute main tests/spirv/probes/root_constants.spv -DROOT -DCONSTANTS
// compile: compute main tests/spirv/probes/root_raw.spv -DROOT -DRAW
// compile: compute main tests/spirv/probes/root_structured.spv -DROOT -DSTRUCTURED
// compile: compute main tests/spirv/probes/root_rw_raw.spv -DROOT -DRW_RAW
// compile: compute main tests/spirv/probes/root_rw_structured.spv -DROOT -DRW_STRUCTURED

cbuffer Arguments : register(b0) { uint result; uint index; uint element; uint operation; uint value; };
RWStructuredBuffer<uint2> results : register(u0);
SamplerState nearest : register(s0);

static const uint WRITE = 1;
static const uint ADD = 2;

struct Words { uint4 vectors[128]; };

// Each type gives the view's ELEMENT, which in an array of textures is the first texel of a slice,
// and the arguments of GetDimensions.
#if defined(CONSTANTS)
    #define VIEW ConstantBuffer<Words>
    #define REGISTER b1
    #define ELEMENT view.vectors[element / 4][element % 4]
#elif defined(RAW)
    #define VIEW ByteAddressBuffer
    #define ELEMENT view.Load(ADDRESS)
    #define DIMENSIONS size
#elif defined(STRUCTURED)
    #define VIEW StructuredBuffer<uint>
    #define ELEMENT view[element]
    #define DIMENSIONS size, rest.x
#elif defined(TYPED)
    #define VIEW Buffer<uint>
    #define ELEMENT view[element]
    #define DIMENSIONS size
#elif defined(TEXTURE_1D)
    #define VIEW Texture1D<uint>
    #define ELEMENT view[element]
    #define DIMENSIONS size
#elif defined(TEXTURE_1D_ARRAY)
    #define VIEW Texture1DArray<uint>
    #define ELEMENT view[uint2(0, element)]
    #define DIMENSIONS size, rest.x
#elif defined(TEXTURE_2D)
    #define VIEW Texture2D<uint>
    #define ELEMENT view[uint2(element, 0)]
    #define DIMENSIONS size, rest.x
#elif defined(TEXTURE_2D_ARRAY)
    #define VIEW Texture2DArray<uint>
    #define ELEMENT view[uint3(0, 0, element)]
    #define DIMENSIONS size, rest.x, rest.y
#elif defined(TEXTURE_MS)
    #define VIEW Texture2DMS<uint>
    #define ELEMENT view.Load(int2(element, 0), 1)
    #define DIMENSIONS size, rest.x, rest.y
#elif defined(TEXTURE_MS_ARRAY)
    #define VIEW Texture2DMSArray<uint>
    #define ELEMENT view.Load(int3(0, 0, element), 1)
    #define DIMENSIONS size, rest.x, rest.y, rest.z
#elif defined(TEXTURE_3D)
    #define VIEW Texture3D<uint>
    #define ELEMENT view[uint3(element, 0, 0)]
    #define DIMENSIONS size, rest.x, rest.y
#elif defined(CUBE)
    #define VIEW TextureCube<float>
    #define ELEMENT view.SampleLevel(nearest, float3(1, 0, 0), 0)
    #define DIMENSIONS size, rest.x
#elif defined(CUBE_ARRAY)
    #define VIEW TextureCubeArray<float>
    #define ELEMENT view.SampleLevel(nearest, float4(1, 0, 0, element), 0)
    #define DIMENSIONS size, rest.x, rest.y
#elif defined(FLOAT_2D)
    #define VIEW Texture2D<float>
    #define ELEMENT view[uint2(element, 0)]
    #define DIMENSIONS size, rest.x
#elif defined(INT_2D)
    #define VIEW Texture2D<int>
    #define ELEMENT view[uint2(element, 0)]
    #define DIMENSIONS size, rest.x
#else
    #define WRITABLE
    #define REGISTER u1
    #if defined(RW_RAW)
        #define VIEW RWByteAddressBuffer
        #define ELEMENT view.Load(ADDRESS)
        #define DIMENSIONS size
    #elif defined(RW_STRUCTURED)
        #define VIEW RWStructuredBuffer<uint>
        #define ELEMENT view[element]
        #define DIMENSIONS size, rest.x
    #elif defined(RW_TYPED)
        #define VIEW RWBuffer<uint>
        #define ELEMENT view[element]
        #define DIMENSIONS size
    #elif defined(RW_1D)
        #define VIEW RWTexture1D<uint>
        #define ELEMENT view[element]
        #define DIMENSIONS size
    #elif defined(RW_1D_ARRAY)
        #define VIEW RWTexture1DArray<uint>
        #define ELEMENT view[uint2(0, element)]
        #define DIMENSIONS size, rest.x
    #elif defined(RW_2D)
        #define VIEW RWTexture2D<uint>
        #define ELEMENT view[uint2(element, 0)]
        #define DIMENSIONS size, rest.x
    #elif defined(RW_2D_ARRAY)
        #define VIEW RWTexture2DArray<uint>
        #define ELEMENT view[uint3(0, 0, element)]
        #define DIMENSIONS size, rest.x, rest.y
    #elif defined(RW_3D)
        #define VIEW RWTexture3D<uint>
        #define ELEMENT view[uint3(element, 0, 0)]
        #define DIMENSIONS size, rest.x, rest.y
    #endif
#endif

#ifndef REGISTER
    #define REGISTER t1
#endif

// A huge element stays huge, and does not wrap round to the start of a raw buffer.
#define ADDRESS (4 * min(element, 0x3fffffffu))

#if defined(TABLE)
    VIEW views[2] : register(REGISTER);
    #if !defined(TEXTURE_MS) && !defined(TEXTURE_MS_ARRAY)
        #define view views[index]
    #else
        #define LITERAL_INDICES
    #endif
#elif defined(RANGE)
    VIEW views[] : register(REGISTER);
    #define view views[index]
#elif defined(ROOT)
    VIEW view : register(REGISTER);
#endif

#if defined(LITERAL_INDICES)
// lavapipe 22.3 crashes as it compiles a computed index into an array of multisampled textures.
#define REPORT(literal) { \
    VIEW view = views[literal]; \
    view.GetDimensions(DIMENSIONS); \
    results[result] = uint2(ELEMENT, size); \
}

[numthreads(1, 1, 1)]
void main() {
    uint size;
    uint3 rest;
    if (index == 0) REPORT(0) else REPORT(1)
}
#else
[numthreads(1, 1, 1)]
void main() {
#if defined(HEAP)
    VIEW view = ResourceDescriptorHeap[index];
#endif
    uint found = 0;
    uint size = 0;
    uint3 rest;

#if defined(RW_RAW)
    if (operation == WRITE) view.Store(ADDRESS, value);
    else if (operation == ADD) view.InterlockedAdd(ADDRESS, value, found);
    else found = ELEMENT;
#elif defined(WRITABLE)
    if (operation == WRITE) ELEMENT = value;
    else if (operation == ADD) InterlockedAdd(ELEMENT, value, found);
    else found = ELEMENT;
#else
    found = uint(ELEMENT);
#endif

    // D3D12 gives a root descriptor no size.
#if defined(DIMENSIONS) && !defined(ROOT)
    view.GetDimensions(DIMENSIONS);
#endif
#if defined(RAW) || defined(RW_RAW)
    size /= 4;
#endif
    results[result] = uint2(found, size);
}
#endif
