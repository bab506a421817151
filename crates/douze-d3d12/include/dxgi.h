// DXGI 1.6 for Linux, as libdouze_d3d12.so implements it. DirectX-Headers has no dxgi.h.
//
// Names, values and vtables are DXGI's own, so code that was written for Windows compiles. The one
// difference is where an HWND comes from: see "Windows" below.
// The build appends the interfaces' C form, with lpVtbl and COBJMACROS, to its copy of this file.
//
// scripts/generate-bindings reads this file: keep to one field in a declaration, and annotate the
// pointers that may be null or are arrays.
#pragma once

#include <wsl/winadapter.h>

#include <directx/dxgicommon.h>
#include <directx/dxgiformat.h>

// Windows
// -------
// DirectX-Headers makes HWND an int, which cannot hold a display and a window. So douze gives each
// window a number:
//
//     Xlib      DouzeWindowFromXlib(display, window)
//     XCB       DouzeWindowFromXcb(connection, window)
//     Wayland   DouzeWindowFromWayland(display, surface), with a size in the swap chain's description
//     GLFW      DouzeWindowFromXlib(glfwGetX11Display(), glfwGetX11Window(window)), or the same with
//               glfwGetWaylandDisplay and glfwGetWaylandWindow
//     SDL 2     after SDL_GetWindowWMInfo, pass info.x11.display and info.x11.window, or
//               info.wl.display and info.wl.surface
//     SDL 3     from SDL_GetWindowProperties, pass SDL_PROP_WINDOW_X11_DISPLAY_POINTER and
//               SDL_PROP_WINDOW_X11_WINDOW_NUMBER, or SDL_PROP_WINDOW_WAYLAND_DISPLAY_POINTER and
//               SDL_PROP_WINDOW_WAYLAND_SURFACE_POINTER
//     none      0: the swap chain is headless, and needs a size
//
// The same window always gets the same number, and a null argument gets 0. Keep the display open,
// and a Wayland surface alive, until the swap chain is released and its queue is idle. With Xlib
// older than 1.8, call XInitThreads first.

EXTERN_C HWND DouzeWindowFromXlib(void *display, unsigned long window);
EXTERN_C HWND DouzeWindowFromXcb(void *connection, UINT32 window);
EXTERN_C HWND DouzeWindowFromWayland(void *display, void *surface);

// Frees the number. Swap chains that were made with it go on working.
EXTERN_C void DouzeForgetWindow(HWND window);

// Factories
// ---------

EXTERN_C HRESULT CreateDXGIFactory(REFIID riid, void **ppFactory);
EXTERN_C HRESULT CreateDXGIFactory1(REFIID riid, void **ppFactory);
EXTERN_C HRESULT CreateDXGIFactory2(UINT Flags, REFIID riid, void **ppFactory);

// DXGI has no debug layer here, so this gives E_NOINTERFACE. ID3D12InfoQueue has the messages.
EXTERN_C HRESULT DXGIGetDebugInterface1(UINT Flags, REFIID riid, void **pDebug);

// Constants
// ---------

#define DXGI_STATUS_OCCLUDED ((HRESULT)0x087A0001L)
#define DXGI_ERROR_WAS_STILL_DRAWING ((HRESULT)0x887A000AL)
#define DXGI_ERROR_FRAME_STATISTICS_DISJOINT ((HRESULT)0x887A000BL)
#define DXGI_ERROR_NOT_CURRENTLY_AVAILABLE ((HRESULT)0x887A0022L)
#define DXGI_ERROR_ACCESS_DENIED ((HRESULT)0x887A002BL)
#ifndef DXGI_ERROR_SDK_COMPONENT_MISSING
#define DXGI_ERROR_SDK_COMPONENT_MISSING ((HRESULT)0x887A002DL)
#endif

#define DXGI_CREATE_FACTORY_DEBUG 0x1u
#define DXGI_MAX_SWAP_CHAIN_BUFFERS 0x10u

#define DXGI_ENUM_MODES_INTERLACED 0x1u
#define DXGI_ENUM_MODES_SCALING 0x2u
#define DXGI_ENUM_MODES_STEREO 0x4u
#define DXGI_ENUM_MODES_DISABLED_STEREO 0x8u

#define DXGI_MWA_NO_WINDOW_CHANGES 0x1u
#define DXGI_MWA_NO_ALT_ENTER 0x2u
#define DXGI_MWA_NO_PRINT_SCREEN 0x4u
#define DXGI_MWA_VALID 0x7u

#define DXGI_PRESENT_TEST 0x1u
#define DXGI_PRESENT_DO_NOT_SEQUENCE 0x2u
#define DXGI_PRESENT_RESTART 0x4u
#define DXGI_PRESENT_DO_NOT_WAIT 0x8u
#define DXGI_PRESENT_STEREO_PREFER_RIGHT 0x10u
#define DXGI_PRESENT_STEREO_TEMPORARY_MONO 0x20u
#define DXGI_PRESENT_RESTRICT_TO_OUTPUT 0x40u
#define DXGI_PRESENT_USE_DURATION 0x100u
#define DXGI_PRESENT_ALLOW_TEARING 0x200u

#define DXGI_USAGE_SHADER_INPUT 0x10u
#define DXGI_USAGE_RENDER_TARGET_OUTPUT 0x20u
#define DXGI_USAGE_BACK_BUFFER 0x40u
#define DXGI_USAGE_SHARED 0x80u
#define DXGI_USAGE_READ_ONLY 0x100u
#define DXGI_USAGE_DISCARD_ON_PRESENT 0x200u
#define DXGI_USAGE_UNORDERED_ACCESS 0x400u

typedef UINT DXGI_USAGE;
typedef void *HMODULE;
typedef void *HMONITOR;

typedef enum DXGI_ADAPTER_FLAG {
    DXGI_ADAPTER_FLAG_NONE = 0,
    DXGI_ADAPTER_FLAG_REMOTE = 1,
    DXGI_ADAPTER_FLAG_SOFTWARE = 2
} DXGI_ADAPTER_FLAG;

typedef enum DXGI_ADAPTER_FLAG3 {
    DXGI_ADAPTER_FLAG3_NONE = 0,
    DXGI_ADAPTER_FLAG3_REMOTE = 1,
    DXGI_ADAPTER_FLAG3_SOFTWARE = 2,
    DXGI_ADAPTER_FLAG3_ACG_COMPATIBLE = 4,
    DXGI_ADAPTER_FLAG3_SUPPORT_MONITORED_FENCES = 8,
    DXGI_ADAPTER_FLAG3_SUPPORT_NON_MONITORED_FENCES = 16,
    DXGI_ADAPTER_FLAG3_KEYED_MUTEX_CONFORMANCE = 32
} DXGI_ADAPTER_FLAG3;

typedef enum DXGI_ALPHA_MODE {
    DXGI_ALPHA_MODE_UNSPECIFIED = 0,
    DXGI_ALPHA_MODE_PREMULTIPLIED = 1,
    DXGI_ALPHA_MODE_STRAIGHT = 2,
    DXGI_ALPHA_MODE_IGNORE = 3
} DXGI_ALPHA_MODE;

typedef enum DXGI_COMPUTE_PREEMPTION_GRANULARITY {
    DXGI_COMPUTE_PREEMPTION_DMA_BUFFER_BOUNDARY = 0,
    DXGI_COMPUTE_PREEMPTION_DISPATCH_BOUNDARY = 1,
    DXGI_COMPUTE_PREEMPTION_THREAD_GROUP_BOUNDARY = 2,
    DXGI_COMPUTE_PREEMPTION_THREAD_BOUNDARY = 3,
    DXGI_COMPUTE_PREEMPTION_INSTRUCTION_BOUNDARY = 4
} DXGI_COMPUTE_PREEMPTION_GRANULARITY;

typedef enum DXGI_FEATURE {
    DXGI_FEATURE_PRESENT_ALLOW_TEARING = 0
} DXGI_FEATURE;

typedef enum DXGI_GPU_PREFERENCE {
    DXGI_GPU_PREFERENCE_UNSPECIFIED = 0,
    DXGI_GPU_PREFERENCE_MINIMUM_POWER = 1,
    DXGI_GPU_PREFERENCE_HIGH_PERFORMANCE = 2
} DXGI_GPU_PREFERENCE;

typedef enum DXGI_GRAPHICS_PREEMPTION_GRANULARITY {
    DXGI_GRAPHICS_PREEMPTION_DMA_BUFFER_BOUNDARY = 0,
    DXGI_GRAPHICS_PREEMPTION_PRIMITIVE_BOUNDARY = 1,
    DXGI_GRAPHICS_PREEMPTION_TRIANGLE_BOUNDARY = 2,
    DXGI_GRAPHICS_PREEMPTION_PIXEL_BOUNDARY = 3,
    DXGI_GRAPHICS_PREEMPTION_INSTRUCTION_BOUNDARY = 4
} DXGI_GRAPHICS_PREEMPTION_GRANULARITY;

typedef enum DXGI_HDR_METADATA_TYPE {
    DXGI_HDR_METADATA_TYPE_NONE = 0,
    DXGI_HDR_METADATA_TYPE_HDR10 = 1,
    DXGI_HDR_METADATA_TYPE_HDR10PLUS = 2
} DXGI_HDR_METADATA_TYPE;

typedef enum DXGI_MEMORY_SEGMENT_GROUP {
    DXGI_MEMORY_SEGMENT_GROUP_LOCAL = 0,
    DXGI_MEMORY_SEGMENT_GROUP_NON_LOCAL = 1
} DXGI_MEMORY_SEGMENT_GROUP;

typedef enum DXGI_MODE_ROTATION {
    DXGI_MODE_ROTATION_UNSPECIFIED = 0,
    DXGI_MODE_ROTATION_IDENTITY = 1,
    DXGI_MODE_ROTATION_ROTATE90 = 2,
    DXGI_MODE_ROTATION_ROTATE180 = 3,
    DXGI_MODE_ROTATION_ROTATE270 = 4
} DXGI_MODE_ROTATION;

typedef enum DXGI_MODE_SCALING {
    DXGI_MODE_SCALING_UNSPECIFIED = 0,
    DXGI_MODE_SCALING_CENTERED = 1,
    DXGI_MODE_SCALING_STRETCHED = 2
} DXGI_MODE_SCALING;

typedef enum DXGI_MODE_SCANLINE_ORDER {
    DXGI_MODE_SCANLINE_ORDER_UNSPECIFIED = 0,
    DXGI_MODE_SCANLINE_ORDER_PROGRESSIVE = 1,
    DXGI_MODE_SCANLINE_ORDER_UPPER_FIELD_FIRST = 2,
    DXGI_MODE_SCANLINE_ORDER_LOWER_FIELD_FIRST = 3
} DXGI_MODE_SCANLINE_ORDER;

typedef enum DXGI_SCALING {
    DXGI_SCALING_STRETCH = 0,
    DXGI_SCALING_NONE = 1,
    DXGI_SCALING_ASPECT_RATIO_STRETCH = 2
} DXGI_SCALING;

typedef enum DXGI_SWAP_CHAIN_COLOR_SPACE_SUPPORT_FLAG {
    DXGI_SWAP_CHAIN_COLOR_SPACE_SUPPORT_FLAG_PRESENT = 1,
    DXGI_SWAP_CHAIN_COLOR_SPACE_SUPPORT_FLAG_OVERLAY_PRESENT = 2
} DXGI_SWAP_CHAIN_COLOR_SPACE_SUPPORT_FLAG;

typedef enum DXGI_SWAP_CHAIN_FLAG {
    DXGI_SWAP_CHAIN_FLAG_NONPREROTATED = 1,
    DXGI_SWAP_CHAIN_FLAG_ALLOW_MODE_SWITCH = 2,
    DXGI_SWAP_CHAIN_FLAG_GDI_COMPATIBLE = 4,
    DXGI_SWAP_CHAIN_FLAG_RESTRICTED_CONTENT = 8,
    DXGI_SWAP_CHAIN_FLAG_RESTRICT_SHARED_RESOURCE_DRIVER = 16,
    DXGI_SWAP_CHAIN_FLAG_DISPLAY_ONLY = 32,
    DXGI_SWAP_CHAIN_FLAG_FRAME_LATENCY_WAITABLE_OBJECT = 64,
    DXGI_SWAP_CHAIN_FLAG_FOREGROUND_LAYER = 128,
    DXGI_SWAP_CHAIN_FLAG_FULLSCREEN_VIDEO = 256,
    DXGI_SWAP_CHAIN_FLAG_YUV_VIDEO = 512,
    DXGI_SWAP_CHAIN_FLAG_HW_PROTECTED = 1024,
    DXGI_SWAP_CHAIN_FLAG_ALLOW_TEARING = 2048,
    DXGI_SWAP_CHAIN_FLAG_RESTRICTED_TO_ALL_HOLOGRAPHIC_DISPLAYS = 4096
} DXGI_SWAP_CHAIN_FLAG;

typedef enum DXGI_SWAP_EFFECT {
    DXGI_SWAP_EFFECT_DISCARD = 0,
    DXGI_SWAP_EFFECT_SEQUENTIAL = 1,
    DXGI_SWAP_EFFECT_FLIP_SEQUENTIAL = 3,
    DXGI_SWAP_EFFECT_FLIP_DISCARD = 4
} DXGI_SWAP_EFFECT;

// Descriptions
// ------------

typedef struct DXGI_ADAPTER_DESC {
    WCHAR Description[128];
    UINT VendorId;
    UINT DeviceId;
    UINT SubSysId;
    UINT Revision;
    SIZE_T DedicatedVideoMemory;
    SIZE_T DedicatedSystemMemory;
    SIZE_T SharedSystemMemory;
    LUID AdapterLuid;
} DXGI_ADAPTER_DESC;

typedef struct DXGI_ADAPTER_DESC1 {
    WCHAR Description[128];
    UINT VendorId;
    UINT DeviceId;
    UINT SubSysId;
    UINT Revision;
    SIZE_T DedicatedVideoMemory;
    SIZE_T DedicatedSystemMemory;
    SIZE_T SharedSystemMemory;
    LUID AdapterLuid;
    UINT Flags;
} DXGI_ADAPTER_DESC1;

typedef struct DXGI_ADAPTER_DESC2 {
    WCHAR Description[128];
    UINT VendorId;
    UINT DeviceId;
    UINT SubSysId;
    UINT Revision;
    SIZE_T DedicatedVideoMemory;
    SIZE_T DedicatedSystemMemory;
    SIZE_T SharedSystemMemory;
    LUID AdapterLuid;
    UINT Flags;
    DXGI_GRAPHICS_PREEMPTION_GRANULARITY GraphicsPreemptionGranularity;
    DXGI_COMPUTE_PREEMPTION_GRANULARITY ComputePreemptionGranularity;
} DXGI_ADAPTER_DESC2;

typedef struct DXGI_ADAPTER_DESC3 {
    WCHAR Description[128];
    UINT VendorId;
    UINT DeviceId;
    UINT SubSysId;
    UINT Revision;
    SIZE_T DedicatedVideoMemory;
    SIZE_T DedicatedSystemMemory;
    SIZE_T SharedSystemMemory;
    LUID AdapterLuid;
    DXGI_ADAPTER_FLAG3 Flags;
    DXGI_GRAPHICS_PREEMPTION_GRANULARITY GraphicsPreemptionGranularity;
    DXGI_COMPUTE_PREEMPTION_GRANULARITY ComputePreemptionGranularity;
} DXGI_ADAPTER_DESC3;

typedef struct DXGI_FRAME_STATISTICS {
    UINT PresentCount;
    UINT PresentRefreshCount;
    UINT SyncRefreshCount;
    LARGE_INTEGER SyncQPCTime;
    LARGE_INTEGER SyncGPUTime;
} DXGI_FRAME_STATISTICS;

typedef struct DXGI_HDR_METADATA_HDR10 {
    UINT16 RedPrimary[2];
    UINT16 GreenPrimary[2];
    UINT16 BluePrimary[2];
    UINT16 WhitePoint[2];
    UINT MaxMasteringLuminance;
    UINT MinMasteringLuminance;
    UINT16 MaxContentLightLevel;
    UINT16 MaxFrameAverageLightLevel;
} DXGI_HDR_METADATA_HDR10;

typedef struct DXGI_MATRIX_3X2_F {
    FLOAT _11;
    FLOAT _12;
    FLOAT _21;
    FLOAT _22;
    FLOAT _31;
    FLOAT _32;
} DXGI_MATRIX_3X2_F;

typedef struct DXGI_MODE_DESC {
    UINT Width;
    UINT Height;
    DXGI_RATIONAL RefreshRate;
    DXGI_FORMAT Format;
    DXGI_MODE_SCANLINE_ORDER ScanlineOrdering;
    DXGI_MODE_SCALING Scaling;
} DXGI_MODE_DESC;

typedef struct DXGI_MODE_DESC1 {
    UINT Width;
    UINT Height;
    DXGI_RATIONAL RefreshRate;
    DXGI_FORMAT Format;
    DXGI_MODE_SCANLINE_ORDER ScanlineOrdering;
    DXGI_MODE_SCALING Scaling;
    BOOL Stereo;
} DXGI_MODE_DESC1;

typedef struct DXGI_OUTPUT_DESC {
    WCHAR DeviceName[32];
    RECT DesktopCoordinates;
    BOOL AttachedToDesktop;
    DXGI_MODE_ROTATION Rotation;
    HMONITOR Monitor;
} DXGI_OUTPUT_DESC;

typedef struct DXGI_OUTPUT_DESC1 {
    WCHAR DeviceName[32];
    RECT DesktopCoordinates;
    BOOL AttachedToDesktop;
    DXGI_MODE_ROTATION Rotation;
    HMONITOR Monitor;
    UINT BitsPerColor;
    DXGI_COLOR_SPACE_TYPE ColorSpace;
    FLOAT RedPrimary[2];
    FLOAT GreenPrimary[2];
    FLOAT BluePrimary[2];
    FLOAT WhitePoint[2];
    FLOAT MinLuminance;
    FLOAT MaxLuminance;
    FLOAT MaxFullFrameLuminance;
} DXGI_OUTPUT_DESC1;

typedef struct DXGI_PRESENT_PARAMETERS {
    UINT DirtyRectsCount;
    RECT *pDirtyRects;
    RECT *pScrollRect;
    POINT *pScrollOffset;
} DXGI_PRESENT_PARAMETERS;

typedef struct DXGI_QUERY_VIDEO_MEMORY_INFO {
    UINT64 Budget;
    UINT64 CurrentUsage;
    UINT64 AvailableForReservation;
    UINT64 CurrentReservation;
} DXGI_QUERY_VIDEO_MEMORY_INFO;

typedef struct DXGI_RGBA {
    FLOAT r;
    FLOAT g;
    FLOAT b;
    FLOAT a;
} DXGI_RGBA;

typedef struct DXGI_SWAP_CHAIN_DESC {
    DXGI_MODE_DESC BufferDesc;
    DXGI_SAMPLE_DESC SampleDesc;
    DXGI_USAGE BufferUsage;
    UINT BufferCount;
    HWND OutputWindow;
    BOOL Windowed;
    DXGI_SWAP_EFFECT SwapEffect;
    UINT Flags;
} DXGI_SWAP_CHAIN_DESC;

typedef struct DXGI_SWAP_CHAIN_DESC1 {
    UINT Width;
    UINT Height;
    DXGI_FORMAT Format;
    BOOL Stereo;
    DXGI_SAMPLE_DESC SampleDesc;
    DXGI_USAGE BufferUsage;
    UINT BufferCount;
    DXGI_SCALING Scaling;
    DXGI_SWAP_EFFECT SwapEffect;
    DXGI_ALPHA_MODE AlphaMode;
    UINT Flags;
} DXGI_SWAP_CHAIN_DESC1;

typedef struct DXGI_SWAP_CHAIN_FULLSCREEN_DESC {
    DXGI_RATIONAL RefreshRate;
    DXGI_MODE_SCANLINE_ORDER ScanlineOrdering;
    DXGI_MODE_SCALING Scaling;
    BOOL Windowed;
} DXGI_SWAP_CHAIN_FULLSCREEN_DESC;

// Interfaces
// ----------

#if defined(__cplusplus) && !defined(CINTERFACE)

#define DXGI_INTERFACE(name, a, b, c, ...) \
    struct name; \
    constexpr GUID IID_##name = {a, b, c, {__VA_ARGS__}}; \
    __CRT_UUID_DECL(name, a, b, c, __VA_ARGS__)

DXGI_INTERFACE(IDXGIDevice, 0x54ec77fa, 0x1377, 0x44e6, 0x8c, 0x32, 0x88, 0xfd, 0x5f, 0x44, 0xc8, 0x4c)
DXGI_INTERFACE(IDXGIObject, 0xaec22fb8, 0x76f3, 0x4639, 0x9b, 0xe0, 0x28, 0xeb, 0x43, 0xa6, 0x7a, 0x2e)
DXGI_INTERFACE(IDXGIDeviceSubObject, 0x3d3e0379, 0xf9de, 0x4d58, 0xbb, 0x6c, 0x18, 0xd6, 0x29, 0x92, 0xf1, 0xa6)
DXGI_INTERFACE(IDXGIAdapter, 0x2411e7e1, 0x12ac, 0x4ccf, 0xbd, 0x14, 0x97, 0x98, 0xe8, 0x53, 0x4d, 0xc0)
DXGI_INTERFACE(IDXGIAdapter1, 0x29038f61, 0x3839, 0x4626, 0x91, 0xfd, 0x08, 0x68, 0x79, 0x01, 0x1a, 0x05)
DXGI_INTERFACE(IDXGIAdapter2, 0x0aa1ae0a, 0xfa0e, 0x4b84, 0x86, 0x44, 0xe0, 0x5f, 0xf8, 0xe5, 0xac, 0xb5)
DXGI_INTERFACE(IDXGIAdapter3, 0x645967a4, 0x1392, 0x4310, 0xa7, 0x98, 0x80, 0x53, 0xce, 0x3e, 0x93, 0xfd)
DXGI_INTERFACE(IDXGIAdapter4, 0x3c8d99d1, 0x4fbf, 0x4181, 0xa8, 0x2c, 0xaf, 0x66, 0xbf, 0x7b, 0xd2, 0x4e)
DXGI_INTERFACE(IDXGIOutput, 0xae02eedb, 0xc735, 0x4690, 0x8d, 0x52, 0x5a, 0x8d, 0xc2, 0x02, 0x13, 0xaa)
DXGI_INTERFACE(IDXGIOutput1, 0x00cddea8, 0x939b, 0x4b83, 0xa3, 0x40, 0xa6, 0x85, 0x22, 0x66, 0x66, 0xcc)
DXGI_INTERFACE(IDXGIOutput2, 0x595e39d1, 0x2724, 0x4663, 0x99, 0xb1, 0xda, 0x96, 0x9d, 0xe2, 0x83, 0x64)
DXGI_INTERFACE(IDXGIOutput3, 0x8a6bb301, 0x7e7e, 0x41f4, 0xa8, 0xe0, 0x5b, 0x32, 0xf7, 0xf9, 0x9b, 0x18)
DXGI_INTERFACE(IDXGIOutput4, 0xdc7dca35, 0x2196, 0x414d, 0x9f, 0x53, 0x61, 0x78, 0x84, 0x03, 0x2a, 0x60)
DXGI_INTERFACE(IDXGIOutput5, 0x80a07424, 0xab52, 0x42eb, 0x83, 0x3c, 0x0c, 0x42, 0xfd, 0x28, 0x2d, 0x98)
DXGI_INTERFACE(IDXGIOutput6, 0x068346e8, 0xaaec, 0x4b84, 0xad, 0xd7, 0x13, 0x7f, 0x51, 0x3f, 0x77, 0xa1)
DXGI_INTERFACE(IDXGISwapChain, 0x310d36a0, 0xd2e7, 0x4c0a, 0xaa, 0x04, 0x6a, 0x9d, 0x23, 0xb8, 0x88, 0x6a)
DXGI_INTERFACE(IDXGISwapChain1, 0x790a45f7, 0x0d42, 0x4876, 0x98, 0x3a, 0x0a, 0x55, 0xcf, 0xe6, 0xf4, 0xaa)
DXGI_INTERFACE(IDXGISwapChain2, 0xa8be2ac4, 0x199f, 0x4946, 0xb3, 0x31, 0x79, 0x59, 0x9f, 0xb9, 0x8d, 0xe7)
DXGI_INTERFACE(IDXGISwapChain3, 0x94d99bdb, 0xf1f8, 0x4ab0, 0xb2, 0x36, 0x7d, 0xa0, 0x17, 0x0e, 0xda, 0xb1)
DXGI_INTERFACE(IDXGISwapChain4, 0x3d585d5a, 0xbd4a, 0x489e, 0xb1, 0xf4, 0x3d, 0xbc, 0xb6, 0x45, 0x2f, 0xfb)
DXGI_INTERFACE(IDXGIFactory, 0x7b7166ec, 0x21c7, 0x44ae, 0xb2, 0x1a, 0xc9, 0xae, 0x32, 0x1a, 0xe3, 0x69)
DXGI_INTERFACE(IDXGIFactory1, 0x770aae78, 0xf26f, 0x4dba, 0xa8, 0x29, 0x25, 0x3c, 0x83, 0xd1, 0xb3, 0x87)
DXGI_INTERFACE(IDXGIFactory2, 0x50c83a1c, 0xe072, 0x4c48, 0x87, 0xb0, 0x36, 0x30, 0xfa, 0x36, 0xa6, 0xd0)
DXGI_INTERFACE(IDXGIFactory3, 0x25483823, 0xcd46, 0x4c7d, 0x86, 0xca, 0x47, 0xaa, 0x95, 0xb8, 0x37, 0xbd)
DXGI_INTERFACE(IDXGIFactory4, 0x1bc6ea02, 0xef36, 0x464f, 0xbf, 0x0c, 0x21, 0xca, 0x39, 0xe5, 0x16, 0x8a)
DXGI_INTERFACE(IDXGIFactory5, 0x7632e1f5, 0xee65, 0x4dca, 0x87, 0xfd, 0x84, 0xcd, 0x75, 0xf8, 0x83, 0x8d)
DXGI_INTERFACE(IDXGIFactory6, 0xc1b6694f, 0xff09, 0x44a9, 0xb0, 0x3c, 0x77, 0x90, 0x0a, 0x0a, 0x1d, 0x17)
DXGI_INTERFACE(IDXGIFactory7, 0xa4966eed, 0x76db, 0x44da, 0x84, 0xc1, 0xee, 0x9a, 0x7a, 0xfb, 0x20, 0xa8)

#undef DXGI_INTERFACE

// Only methods that douze refuses take these.
struct DXGI_GAMMA_CONTROL;
struct DXGI_GAMMA_CONTROL_CAPABILITIES;
struct IDXGIOutputDuplication;
struct IDXGIResource;
struct IDXGISurface;

struct IDXGIObject : public IUnknown {
    virtual HRESULT SetPrivateData(REFGUID Name, UINT DataSize, _In_reads_bytes_opt_(DataSize) const void *pData) = 0;
    virtual HRESULT SetPrivateDataInterface(REFGUID Name, _In_opt_ const IUnknown *pUnknown) = 0;
    virtual HRESULT GetPrivateData(REFGUID Name, UINT *pDataSize, _Out_writes_bytes_opt_(*pDataSize) void *pData) = 0;
    virtual HRESULT GetParent(REFIID riid, void **ppParent) = 0;
};

struct IDXGIDeviceSubObject : public IDXGIObject {
    virtual HRESULT GetDevice(REFIID riid, void **ppDevice) = 0;
};

struct IDXGIAdapter : public IDXGIObject {
    virtual HRESULT EnumOutputs(UINT Output, IDXGIOutput **ppOutput) = 0;
    virtual HRESULT GetDesc(DXGI_ADAPTER_DESC *pDesc) = 0;
    virtual HRESULT CheckInterfaceSupport(REFGUID InterfaceName, _Out_opt_ LARGE_INTEGER *pUMDVersion) = 0;
};

struct IDXGIAdapter1 : public IDXGIAdapter {
    virtual HRESULT GetDesc1(DXGI_ADAPTER_DESC1 *pDesc) = 0;
};

struct IDXGIAdapter2 : public IDXGIAdapter1 {
    virtual HRESULT GetDesc2(DXGI_ADAPTER_DESC2 *pDesc) = 0;
};

struct IDXGIAdapter3 : public IDXGIAdapter2 {
    virtual HRESULT RegisterHardwareContentProtectionTeardownStatusEvent(HANDLE hEvent, DWORD *pdwCookie) = 0;
    virtual void UnregisterHardwareContentProtectionTeardownStatus(DWORD dwCookie) = 0;
    virtual HRESULT QueryVideoMemoryInfo(
        UINT NodeIndex, DXGI_MEMORY_SEGMENT_GROUP MemorySegmentGroup,
        DXGI_QUERY_VIDEO_MEMORY_INFO *pVideoMemoryInfo) = 0;
    virtual HRESULT SetVideoMemoryReservation(
        UINT NodeIndex, DXGI_MEMORY_SEGMENT_GROUP MemorySegmentGroup, UINT64 Reservation) = 0;
    virtual HRESULT RegisterVideoMemoryBudgetChangeNotificationEvent(HANDLE hEvent, DWORD *pdwCookie) = 0;
    virtual void UnregisterVideoMemoryBudgetChangeNotification(DWORD dwCookie) = 0;
};

struct IDXGIAdapter4 : public IDXGIAdapter3 {
    virtual HRESULT GetDesc3(DXGI_ADAPTER_DESC3 *pDesc) = 0;
};

struct IDXGIOutput : public IDXGIObject {
    virtual HRESULT GetDesc(DXGI_OUTPUT_DESC *pDesc) = 0;
    virtual HRESULT GetDisplayModeList(
        DXGI_FORMAT EnumFormat, UINT Flags, UINT *pNumModes,
        _Out_writes_opt_(*pNumModes) DXGI_MODE_DESC *pDesc) = 0;
    virtual HRESULT FindClosestMatchingMode(
        const DXGI_MODE_DESC *pModeToMatch, DXGI_MODE_DESC *pClosestMatch,
        _In_opt_ IUnknown *pConcernedDevice) = 0;
    virtual HRESULT WaitForVBlank() = 0;
    virtual HRESULT TakeOwnership(IUnknown *pDevice, BOOL Exclusive) = 0;
    virtual void ReleaseOwnership() = 0;
    virtual HRESULT GetGammaControlCapabilities(DXGI_GAMMA_CONTROL_CAPABILITIES *pGammaCaps) = 0;
    virtual HRESULT SetGammaControl(const DXGI_GAMMA_CONTROL *pArray) = 0;
    virtual HRESULT GetGammaControl(DXGI_GAMMA_CONTROL *pArray) = 0;
    virtual HRESULT SetDisplaySurface(IDXGISurface *pScanoutSurface) = 0;
    virtual HRESULT GetDisplaySurfaceData(IDXGISurface *pDestination) = 0;
    virtual HRESULT GetFrameStatistics(DXGI_FRAME_STATISTICS *pStats) = 0;
};

struct IDXGIOutput1 : public IDXGIOutput {
    virtual HRESULT GetDisplayModeList1(
        DXGI_FORMAT EnumFormat, UINT Flags, UINT *pNumModes,
        _Out_writes_opt_(*pNumModes) DXGI_MODE_DESC1 *pDesc) = 0;
    virtual HRESULT FindClosestMatchingMode1(
        const DXGI_MODE_DESC1 *pModeToMatch, DXGI_MODE_DESC1 *pClosestMatch,
        _In_opt_ IUnknown *pConcernedDevice) = 0;
    virtual HRESULT GetDisplaySurfaceData1(IDXGIResource *pDestination) = 0;
    virtual HRESULT DuplicateOutput(IUnknown *pDevice, IDXGIOutputDuplication **ppOutputDuplication) = 0;
};

struct IDXGIOutput2 : public IDXGIOutput1 {
    virtual BOOL SupportsOverlays() = 0;
};

struct IDXGIOutput3 : public IDXGIOutput2 {
    virtual HRESULT CheckOverlaySupport(DXGI_FORMAT EnumFormat, IUnknown *pConcernedDevice, UINT *pFlags) = 0;
};

struct IDXGIOutput4 : public IDXGIOutput3 {
    virtual HRESULT CheckOverlayColorSpaceSupport(
        DXGI_FORMAT Format, DXGI_COLOR_SPACE_TYPE ColorSpace, IUnknown *pConcernedDevice, UINT *pFlags) = 0;
};

struct IDXGIOutput5 : public IDXGIOutput4 {
    virtual HRESULT DuplicateOutput1(
        IUnknown *pDevice, UINT Flags, UINT SupportedFormatsCount, const DXGI_FORMAT *pSupportedFormats,
        IDXGIOutputDuplication **ppOutputDuplication) = 0;
};

struct IDXGIOutput6 : public IDXGIOutput5 {
    virtual HRESULT GetDesc1(DXGI_OUTPUT_DESC1 *pDesc) = 0;
    virtual HRESULT CheckHardwareCompositionSupport(UINT *pFlags) = 0;
};

struct IDXGISwapChain : public IDXGIDeviceSubObject {
    virtual HRESULT Present(UINT SyncInterval, UINT Flags) = 0;
    virtual HRESULT GetBuffer(UINT Buffer, REFIID riid, void **ppSurface) = 0;
    virtual HRESULT SetFullscreenState(BOOL Fullscreen, _In_opt_ IDXGIOutput *pTarget) = 0;
    virtual HRESULT GetFullscreenState(_Out_opt_ BOOL *pFullscreen, _Out_opt_ IDXGIOutput **ppTarget) = 0;
    virtual HRESULT GetDesc(DXGI_SWAP_CHAIN_DESC *pDesc) = 0;
    virtual HRESULT ResizeBuffers(
        UINT BufferCount, UINT Width, UINT Height, DXGI_FORMAT NewFormat, UINT SwapChainFlags) = 0;
    virtual HRESULT ResizeTarget(const DXGI_MODE_DESC *pNewTargetParameters) = 0;
    virtual HRESULT GetContainingOutput(IDXGIOutput **ppOutput) = 0;
    virtual HRESULT GetFrameStatistics(DXGI_FRAME_STATISTICS *pStats) = 0;
    virtual HRESULT GetLastPresentCount(UINT *pLastPresentCount) = 0;
};

struct IDXGISwapChain1 : public IDXGISwapChain {
    virtual HRESULT GetDesc1(DXGI_SWAP_CHAIN_DESC1 *pDesc) = 0;
    virtual HRESULT GetFullscreenDesc(DXGI_SWAP_CHAIN_FULLSCREEN_DESC *pDesc) = 0;
    virtual HRESULT GetHwnd(HWND *pHwnd) = 0;
    virtual HRESULT GetCoreWindow(REFIID riid, void **ppUnk) = 0;
    virtual HRESULT Present1(
        UINT SyncInterval, UINT PresentFlags, _In_opt_ const DXGI_PRESENT_PARAMETERS *pPresentParameters) = 0;
    virtual BOOL IsTemporaryMonoSupported() = 0;
    virtual HRESULT GetRestrictToOutput(IDXGIOutput **ppRestrictToOutput) = 0;
    virtual HRESULT SetBackgroundColor(const DXGI_RGBA *pColor) = 0;
    virtual HRESULT GetBackgroundColor(DXGI_RGBA *pColor) = 0;
    virtual HRESULT SetRotation(DXGI_MODE_ROTATION Rotation) = 0;
    virtual HRESULT GetRotation(DXGI_MODE_ROTATION *pRotation) = 0;
};

struct IDXGISwapChain2 : public IDXGISwapChain1 {
    virtual HRESULT SetSourceSize(UINT Width, UINT Height) = 0;
    virtual HRESULT GetSourceSize(UINT *pWidth, UINT *pHeight) = 0;
    virtual HRESULT SetMaximumFrameLatency(UINT MaxLatency) = 0;
    virtual HRESULT GetMaximumFrameLatency(UINT *pMaxLatency) = 0;
    virtual HANDLE GetFrameLatencyWaitableObject() = 0;
    virtual HRESULT SetMatrixTransform(const DXGI_MATRIX_3X2_F *pMatrix) = 0;
    virtual HRESULT GetMatrixTransform(DXGI_MATRIX_3X2_F *pMatrix) = 0;
};

struct IDXGISwapChain3 : public IDXGISwapChain2 {
    virtual UINT GetCurrentBackBufferIndex() = 0;
    virtual HRESULT CheckColorSpaceSupport(DXGI_COLOR_SPACE_TYPE ColorSpace, UINT *pColorSpaceSupport) = 0;
    virtual HRESULT SetColorSpace1(DXGI_COLOR_SPACE_TYPE ColorSpace) = 0;
    virtual HRESULT ResizeBuffers1(
        UINT BufferCount, UINT Width, UINT Height, DXGI_FORMAT Format, UINT SwapChainFlags,
        _In_reads_opt_(BufferCount) const UINT *pCreationNodeMask,
        _In_reads_opt_(BufferCount) IUnknown *const *ppPresentQueue) = 0;
};

struct IDXGISwapChain4 : public IDXGISwapChain3 {
    virtual HRESULT SetHDRMetaData(
        DXGI_HDR_METADATA_TYPE Type, UINT Size, _In_reads_bytes_opt_(Size) void *pMetaData) = 0;
};

struct IDXGIFactory : public IDXGIObject {
    virtual HRESULT EnumAdapters(UINT Adapter, IDXGIAdapter **ppAdapter) = 0;
    virtual HRESULT MakeWindowAssociation(HWND WindowHandle, UINT Flags) = 0;
    virtual HRESULT GetWindowAssociation(HWND *pWindowHandle) = 0;
    virtual HRESULT CreateSwapChain(
        IUnknown *pDevice, _In_ DXGI_SWAP_CHAIN_DESC *pDesc, IDXGISwapChain **ppSwapChain) = 0;
    virtual HRESULT CreateSoftwareAdapter(HMODULE Module, IDXGIAdapter **ppAdapter) = 0;
};

struct IDXGIFactory1 : public IDXGIFactory {
    virtual HRESULT EnumAdapters1(UINT Adapter, IDXGIAdapter1 **ppAdapter) = 0;
    virtual BOOL IsCurrent() = 0;
};

struct IDXGIFactory2 : public IDXGIFactory1 {
    virtual BOOL IsWindowedStereoEnabled() = 0;
    virtual HRESULT CreateSwapChainForHwnd(
        IUnknown *pDevice, HWND hWnd, const DXGI_SWAP_CHAIN_DESC1 *pDesc,
        _In_opt_ const DXGI_SWAP_CHAIN_FULLSCREEN_DESC *pFullscreenDesc,
        _In_opt_ IDXGIOutput *pRestrictToOutput, IDXGISwapChain1 **ppSwapChain) = 0;
    virtual HRESULT CreateSwapChainForCoreWindow(
        IUnknown *pDevice, IUnknown *pWindow, const DXGI_SWAP_CHAIN_DESC1 *pDesc,
        _In_opt_ IDXGIOutput *pRestrictToOutput, IDXGISwapChain1 **ppSwapChain) = 0;
    virtual HRESULT GetSharedResourceAdapterLuid(HANDLE hResource, LUID *pLuid) = 0;
    virtual HRESULT RegisterStereoStatusWindow(HWND WindowHandle, UINT wMsg, DWORD *pdwCookie) = 0;
    virtual HRESULT RegisterStereoStatusEvent(HANDLE hEvent, DWORD *pdwCookie) = 0;
    virtual void UnregisterStereoStatus(DWORD dwCookie) = 0;
    virtual HRESULT RegisterOcclusionStatusWindow(HWND WindowHandle, UINT wMsg, DWORD *pdwCookie) = 0;
    virtual HRESULT RegisterOcclusionStatusEvent(HANDLE hEvent, DWORD *pdwCookie) = 0;
    virtual void UnregisterOcclusionStatus(DWORD dwCookie) = 0;
    virtual HRESULT CreateSwapChainForComposition(
        IUnknown *pDevice, const DXGI_SWAP_CHAIN_DESC1 *pDesc, _In_opt_ IDXGIOutput *pRestrictToOutput,
        IDXGISwapChain1 **ppSwapChain) = 0;
};

struct IDXGIFactory3 : public IDXGIFactory2 {
    virtual UINT GetCreationFlags() = 0;
};

struct IDXGIFactory4 : public IDXGIFactory3 {
    virtual HRESULT EnumAdapterByLuid(LUID AdapterLuid, REFIID riid, void **ppvAdapter) = 0;
    virtual HRESULT EnumWarpAdapter(REFIID riid, void **ppvAdapter) = 0;
};

struct IDXGIFactory5 : public IDXGIFactory4 {
    virtual HRESULT CheckFeatureSupport(
        DXGI_FEATURE Feature, _Inout_updates_bytes_(FeatureSupportDataSize) void *pFeatureSupportData,
        UINT FeatureSupportDataSize) = 0;
};

struct IDXGIFactory6 : public IDXGIFactory5 {
    virtual HRESULT EnumAdapterByGpuPreference(
        UINT Adapter, DXGI_GPU_PREFERENCE GpuPreference, REFIID riid, void **ppvAdapter) = 0;
};

struct IDXGIFactory7 : public IDXGIFactory6 {
    virtual HRESULT RegisterAdaptersChangedEvent(HANDLE hEvent, DWORD *pdwCookie) = 0;
    virtual HRESULT UnregisterAdaptersChangedEvent(DWORD dwCookie) = 0;
};

#endif
