// Compiling this proves that the sizes, offsets and slots in layout.inc are those of the installed
// headers. The Rust side asserts the same numbers.

#define CINTERFACE
#include <wsl/winadapter.h>

#include <directx/d3d12.h>
#include <directx/d3d12sdklayers.h>
#include <dxgi.h>

#define SIZE(type, size) static_assert(sizeof(type) == size);
#define FIELD(type, field, offset) static_assert(offsetof(type, field) == offset);
#define SLOT(type, method, index) FIELD(type##Vtbl, method, index * sizeof(void *))

static_assert(sizeof(WCHAR) == 4);
#include "layout.inc"
