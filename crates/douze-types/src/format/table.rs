//! Every DXGI format and its properties, one row each.

use super::{ComponentType, FormatKind};

#[derive(Clone, Copy)]
pub(super) struct FormatInfo {
    pub kind: FormatKind,
    pub component: ComponentType,
    pub bytes: u8,
    pub block: (u8, u8),
    /// `Unknown` for a format outside every family.
    pub family: Format,
}

macro_rules! formats {
    ($($value:literal $name:ident $text:literal $kind:ident $component:ident
        $bytes:literal $block:tt $family:ident;)+) => {
        d3d12_enum! {
            /// How the texels of a texture, or the elements of a typed view, are stored.
            #[doc(alias = "DXGI_FORMAT")]
            pub enum Format, prefix "DXGI_FORMAT_" {
                $($name = $value => $text,)+
            }
        }

        /// Indexed by the format's value. The gaps between values are never read.
        pub(super) static FORMAT_INFO: [FormatInfo; Format::VALUE_COUNT] = {
            let rows = [$(($value, FormatInfo {
                kind: FormatKind::$kind,
                component: ComponentType::$component,
                bytes: $bytes,
                block: $block,
                family: Format::$family,
            })),+];
            let mut table = [rows[0].1; Format::VALUE_COUNT];
            let mut row = 0;
            while row < rows.len() {
                table[rows[row].0] = rows[row].1;
                row += 1;
            }
            table
        };
    };
}

// Value, name, header name, kind, component type, block bytes, block size, typeless family.
formats! {
      0 Unknown                "UNKNOWN"                Unknown         Typeless  0 (1, 1) Unknown;
      1 R32G32B32A32Typeless   "R32G32B32A32_TYPELESS"  Color           Typeless 16 (1, 1) R32G32B32A32Typeless;
      2 R32G32B32A32Float      "R32G32B32A32_FLOAT"     Color           Float    16 (1, 1) R32G32B32A32Typeless;
      3 R32G32B32A32Uint       "R32G32B32A32_UINT"      Color           Uint     16 (1, 1) R32G32B32A32Typeless;
      4 R32G32B32A32Sint       "R32G32B32A32_SINT"      Color           Sint     16 (1, 1) R32G32B32A32Typeless;
      5 R32G32B32Typeless      "R32G32B32_TYPELESS"     Color           Typeless 12 (1, 1) R32G32B32Typeless;
      6 R32G32B32Float         "R32G32B32_FLOAT"        Color           Float    12 (1, 1) R32G32B32Typeless;
      7 R32G32B32Uint          "R32G32B32_UINT"         Color           Uint     12 (1, 1) R32G32B32Typeless;
      8 R32G32B32Sint          "R32G32B32_SINT"         Color           Sint     12 (1, 1) R32G32B32Typeless;
      9 R16G16B16A16Typeless   "R16G16B16A16_TYPELESS"  Color           Typeless  8 (1, 1) R16G16B16A16Typeless;
     10 R16G16B16A16Float      "R16G16B16A16_FLOAT"     Color           Float     8 (1, 1) R16G16B16A16Typeless;
     11 R16G16B16A16Unorm      "R16G16B16A16_UNORM"     Color           Unorm     8 (1, 1) R16G16B16A16Typeless;
     12 R16G16B16A16Uint       "R16G16B16A16_UINT"      Color           Uint      8 (1, 1) R16G16B16A16Typeless;
     13 R16G16B16A16Snorm      "R16G16B16A16_SNORM"     Color           Snorm     8 (1, 1) R16G16B16A16Typeless;
     14 R16G16B16A16Sint       "R16G16B16A16_SINT"      Color           Sint      8 (1, 1) R16G16B16A16Typeless;
     15 R32G32Typeless         "R32G32_TYPELESS"        Color           Typeless  8 (1, 1) R32G32Typeless;
     16 R32G32Float            "R32G32_FLOAT"           Color           Float     8 (1, 1) R32G32Typeless;
     17 R32G32Uint             "R32G32_UINT"            Color           Uint      8 (1, 1) R32G32Typeless;
     18 R32G32Sint             "R32G32_SINT"            Color           Sint      8 (1, 1) R32G32Typeless;
     19 R32G8X24Typeless       "R32G8X24_TYPELESS"      DepthStencil    Typeless  8 (1, 1) R32G8X24Typeless;
     20 D32FloatS8X24Uint      "D32_FLOAT_S8X24_UINT"   DepthStencil    Float     8 (1, 1) R32G8X24Typeless;
     21 R32FloatX8X24Typeless  "R32_FLOAT_X8X24_TYPELESS"
                                                        DepthStencil    Float     8 (1, 1) R32G8X24Typeless;
     22 X32TypelessG8X24Uint   "X32_TYPELESS_G8X24_UINT"
                                                        DepthStencil    Uint      8 (1, 1) R32G8X24Typeless;
     23 R10G10B10A2Typeless    "R10G10B10A2_TYPELESS"   Color           Typeless  4 (1, 1) R10G10B10A2Typeless;
     24 R10G10B10A2Unorm       "R10G10B10A2_UNORM"      Color           Unorm     4 (1, 1) R10G10B10A2Typeless;
     25 R10G10B10A2Uint        "R10G10B10A2_UINT"       Color           Uint      4 (1, 1) R10G10B10A2Typeless;
     26 R11G11B10Float         "R11G11B10_FLOAT"        Color           Float     4 (1, 1) Unknown;
     27 R8G8B8A8Typeless       "R8G8B8A8_TYPELESS"      Color           Typeless  4 (1, 1) R8G8B8A8Typeless;
     28 R8G8B8A8Unorm          "R8G8B8A8_UNORM"         Color           Unorm     4 (1, 1) R8G8B8A8Typeless;
     29 R8G8B8A8UnormSrgb      "R8G8B8A8_UNORM_SRGB"    Color           Srgb      4 (1, 1) R8G8B8A8Typeless;
     30 R8G8B8A8Uint           "R8G8B8A8_UINT"          Color           Uint      4 (1, 1) R8G8B8A8Typeless;
     31 R8G8B8A8Snorm          "R8G8B8A8_SNORM"         Color           Snorm     4 (1, 1) R8G8B8A8Typeless;
     32 R8G8B8A8Sint           "R8G8B8A8_SINT"          Color           Sint      4 (1, 1) R8G8B8A8Typeless;
     33 R16G16Typeless         "R16G16_TYPELESS"        Color           Typeless  4 (1, 1) R16G16Typeless;
     34 R16G16Float            "R16G16_FLOAT"           Color           Float     4 (1, 1) R16G16Typeless;
     35 R16G16Unorm            "R16G16_UNORM"           Color           Unorm     4 (1, 1) R16G16Typeless;
     36 R16G16Uint             "R16G16_UINT"            Color           Uint      4 (1, 1) R16G16Typeless;
     37 R16G16Snorm            "R16G16_SNORM"           Color           Snorm     4 (1, 1) R16G16Typeless;
     38 R16G16Sint             "R16G16_SINT"            Color           Sint      4 (1, 1) R16G16Typeless;
     39 R32Typeless            "R32_TYPELESS"           Color           Typeless  4 (1, 1) R32Typeless;
     40 D32Float               "D32_FLOAT"              Depth           Float     4 (1, 1) R32Typeless;
     41 R32Float               "R32_FLOAT"              Color           Float     4 (1, 1) R32Typeless;
     42 R32Uint                "R32_UINT"               Color           Uint      4 (1, 1) R32Typeless;
     43 R32Sint                "R32_SINT"               Color           Sint      4 (1, 1) R32Typeless;
     44 R24G8Typeless          "R24G8_TYPELESS"         DepthStencil    Typeless  4 (1, 1) R24G8Typeless;
     45 D24UnormS8Uint         "D24_UNORM_S8_UINT"      DepthStencil    Unorm     4 (1, 1) R24G8Typeless;
     46 R24UnormX8Typeless     "R24_UNORM_X8_TYPELESS"  DepthStencil    Unorm     4 (1, 1) R24G8Typeless;
     47 X24TypelessG8Uint      "X24_TYPELESS_G8_UINT"   DepthStencil    Uint      4 (1, 1) R24G8Typeless;
     48 R8G8Typeless           "R8G8_TYPELESS"          Color           Typeless  2 (1, 1) R8G8Typeless;
     49 R8G8Unorm              "R8G8_UNORM"             Color           Unorm     2 (1, 1) R8G8Typeless;
     50 R8G8Uint               "R8G8_UINT"              Color           Uint      2 (1, 1) R8G8Typeless;
     51 R8G8Snorm              "R8G8_SNORM"             Color           Snorm     2 (1, 1) R8G8Typeless;
     52 R8G8Sint               "R8G8_SINT"              Color           Sint      2 (1, 1) R8G8Typeless;
     53 R16Typeless            "R16_TYPELESS"           Color           Typeless  2 (1, 1) R16Typeless;
     54 R16Float               "R16_FLOAT"              Color           Float     2 (1, 1) R16Typeless;
     55 D16Unorm               "D16_UNORM"              Depth           Unorm     2 (1, 1) R16Typeless;
     56 R16Unorm               "R16_UNORM"              Color           Unorm     2 (1, 1) R16Typeless;
     57 R16Uint                "R16_UINT"               Color           Uint      2 (1, 1) R16Typeless;
     58 R16Snorm               "R16_SNORM"              Color           Snorm     2 (1, 1) R16Typeless;
     59 R16Sint                "R16_SINT"               Color           Sint      2 (1, 1) R16Typeless;
     60 R8Typeless             "R8_TYPELESS"            Color           Typeless  1 (1, 1) R8Typeless;
     61 R8Unorm                "R8_UNORM"               Color           Unorm     1 (1, 1) R8Typeless;
     62 R8Uint                 "R8_UINT"                Color           Uint      1 (1, 1) R8Typeless;
     63 R8Snorm                "R8_SNORM"               Color           Snorm     1 (1, 1) R8Typeless;
     64 R8Sint                 "R8_SINT"                Color           Sint      1 (1, 1) R8Typeless;
     65 A8Unorm                "A8_UNORM"               Color           Unorm     1 (1, 1) Unknown;
     66 R1Unorm                "R1_UNORM"               Packed          Unorm     1 (8, 1) Unknown;
     67 R9G9B9E5SharedExp      "R9G9B9E5_SHAREDEXP"     Color           Float     4 (1, 1) Unknown;
     68 R8G8B8G8Unorm          "R8G8_B8G8_UNORM"        Packed          Unorm     4 (2, 1) Unknown;
     69 G8R8G8B8Unorm          "G8R8_G8B8_UNORM"        Packed          Unorm     4 (2, 1) Unknown;
     70 Bc1Typeless            "BC1_TYPELESS"           BlockCompressed Typeless  8 (4, 4) Bc1Typeless;
     71 Bc1Unorm               "BC1_UNORM"              BlockCompressed Unorm     8 (4, 4) Bc1Typeless;
     72 Bc1UnormSrgb           "BC1_UNORM_SRGB"         BlockCompressed Srgb      8 (4, 4) Bc1Typeless;
     73 Bc2Typeless            "BC2_TYPELESS"           BlockCompressed Typeless 16 (4, 4) Bc2Typeless;
     74 Bc2Unorm               "BC2_UNORM"              BlockCompressed Unorm    16 (4, 4) Bc2Typeless;
     75 Bc2UnormSrgb           "BC2_UNORM_SRGB"         BlockCompressed Srgb     16 (4, 4) Bc2Typeless;
     76 Bc3Typeless            "BC3_TYPELESS"           BlockCompressed Typeless 16 (4, 4) Bc3Typeless;
     77 Bc3Unorm               "BC3_UNORM"              BlockCompressed Unorm    16 (4, 4) Bc3Typeless;
     78 Bc3UnormSrgb           "BC3_UNORM_SRGB"         BlockCompressed Srgb     16 (4, 4) Bc3Typeless;
     79 Bc4Typeless            "BC4_TYPELESS"           BlockCompressed Typeless  8 (4, 4) Bc4Typeless;
     80 Bc4Unorm               "BC4_UNORM"              BlockCompressed Unorm     8 (4, 4) Bc4Typeless;
     81 Bc4Snorm               "BC4_SNORM"              BlockCompressed Snorm     8 (4, 4) Bc4Typeless;
     82 Bc5Typeless            "BC5_TYPELESS"           BlockCompressed Typeless 16 (4, 4) Bc5Typeless;
     83 Bc5Unorm               "BC5_UNORM"              BlockCompressed Unorm    16 (4, 4) Bc5Typeless;
     84 Bc5Snorm               "BC5_SNORM"              BlockCompressed Snorm    16 (4, 4) Bc5Typeless;
     85 B5G6R5Unorm            "B5G6R5_UNORM"           Color           Unorm     2 (1, 1) Unknown;
     86 B5G5R5A1Unorm          "B5G5R5A1_UNORM"         Color           Unorm     2 (1, 1) Unknown;
     87 B8G8R8A8Unorm          "B8G8R8A8_UNORM"         Color           Unorm     4 (1, 1) B8G8R8A8Typeless;
     88 B8G8R8X8Unorm          "B8G8R8X8_UNORM"         Color           Unorm     4 (1, 1) B8G8R8X8Typeless;
     89 R10G10B10XrBiasA2Unorm "R10G10B10_XR_BIAS_A2_UNORM"
                                                        Color           Unorm     4 (1, 1) R10G10B10A2Typeless;
     90 B8G8R8A8Typeless       "B8G8R8A8_TYPELESS"      Color           Typeless  4 (1, 1) B8G8R8A8Typeless;
     91 B8G8R8A8UnormSrgb      "B8G8R8A8_UNORM_SRGB"    Color           Srgb      4 (1, 1) B8G8R8A8Typeless;
     92 B8G8R8X8Typeless       "B8G8R8X8_TYPELESS"      Color           Typeless  4 (1, 1) B8G8R8X8Typeless;
     93 B8G8R8X8UnormSrgb      "B8G8R8X8_UNORM_SRGB"    Color           Srgb      4 (1, 1) B8G8R8X8Typeless;
     94 Bc6hTypeless           "BC6H_TYPELESS"          BlockCompressed Typeless 16 (4, 4) Bc6hTypeless;
     95 Bc6hUf16               "BC6H_UF16"              BlockCompressed Float    16 (4, 4) Bc6hTypeless;
     96 Bc6hSf16               "BC6H_SF16"              BlockCompressed Float    16 (4, 4) Bc6hTypeless;
     97 Bc7Typeless            "BC7_TYPELESS"           BlockCompressed Typeless 16 (4, 4) Bc7Typeless;
     98 Bc7Unorm               "BC7_UNORM"              BlockCompressed Unorm    16 (4, 4) Bc7Typeless;
     99 Bc7UnormSrgb           "BC7_UNORM_SRGB"         BlockCompressed Srgb     16 (4, 4) Bc7Typeless;
    100 Ayuv                   "AYUV"                   Video           Unorm     4 (1, 1) Unknown;
    101 Y410                   "Y410"                   Video           Unorm     4 (1, 1) Unknown;
    102 Y416                   "Y416"                   Video           Unorm     8 (1, 1) Unknown;
    103 Nv12                   "NV12"                   VideoPlanar     Unorm     1 (2, 2) Unknown;
    104 P010                   "P010"                   VideoPlanar     Unorm     2 (2, 2) Unknown;
    105 P016                   "P016"                   VideoPlanar     Unorm     2 (2, 2) Unknown;
    106 Opaque420              "420_OPAQUE"             VideoOpaque     Typeless  1 (2, 2) Unknown;
    107 Yuy2                   "YUY2"                   Video           Unorm     4 (2, 1) Unknown;
    108 Y210                   "Y210"                   Video           Unorm     8 (2, 1) Unknown;
    109 Y216                   "Y216"                   Video           Unorm     8 (2, 1) Unknown;
    110 Nv11                   "NV11"                   VideoPlanar     Unorm     1 (4, 1) Unknown;
    111 Ai44                   "AI44"                   Video           Unorm     1 (1, 1) Unknown;
    112 Ia44                   "IA44"                   Video           Unorm     1 (1, 1) Unknown;
    113 P8                     "P8"                     Video           Unorm     1 (1, 1) Unknown;
    114 A8P8                   "A8P8"                   Video           Unorm     2 (1, 1) Unknown;
    115 B4G4R4A4Unorm          "B4G4R4A4_UNORM"         Color           Unorm     2 (1, 1) Unknown;
    130 P208                   "P208"                   VideoPlanar     Unorm     1 (2, 1) Unknown;
    131 V208                   "V208"                   VideoPlanar     Unorm     1 (1, 2) Unknown;
    132 V408                   "V408"                   VideoPlanar     Unorm     1 (1, 1) Unknown;
    189 SamplerFeedbackMinMipOpaque "SAMPLER_FEEDBACK_MIN_MIP_OPAQUE"
                                                        Feedback        Typeless  1 (1, 1) Unknown;
    190 SamplerFeedbackMipRegionUsedOpaque "SAMPLER_FEEDBACK_MIP_REGION_USED_OPAQUE"
                                                        Feedback        Typeless  1 (1, 1) Unknown;
    191 A4B4G4R4Unorm          "A4B4G4R4_UNORM"         Color           Unorm     2 (1, 1) Unknown;
}
