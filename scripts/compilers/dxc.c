/* A command line for dxcompiler.dll, where there is no dxc.exe: dxc SOURCE [FLAG...] -Fo OUTPUT */

#include <stdio.h>
#include <windows.h>

/* The few methods of dxcapi.h that this needs, by their place in each interface. */
typedef struct { void **methods; } *Object;
enum { CREATE_INCLUDE_HANDLER = 9 };                      /* IDxcUtils */
enum { COMPILE = 3 };                                     /* IDxcCompiler3 */
enum { GET_STATUS = 3, GET_RESULT = 4, GET_ERRORS = 5 };  /* IDxcOperationResult */
enum { GET_POINTER = 3, GET_SIZE = 4 };                   /* IDxcBlob */
#define CALL(type, object, method, ...) ((type(*)())(object)->methods[method])(object, ##__VA_ARGS__)

typedef struct { const void *data; SIZE_T size; UINT encoding; } Source;

static const GUID UTILS_CLASS = {0x6245d6af, 0x66e0, 0x48fd, {0x80, 0xb4, 0x4d, 0x27, 0x17, 0x96, 0x74, 0x8c}};
static const GUID UTILS = {0x4605c4cb, 0x2019, 0x492a, {0xad, 0xa4, 0x65, 0xf2, 0x0b, 0xb7, 0xd6, 0x7f}};
static const GUID COMPILER_CLASS = {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const GUID COMPILER = {0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const GUID RESULT = {0xcedb484a, 0xd4e9, 0x445a, {0xb9, 0x91, 0xca, 0x21, 0xca, 0x15, 0x7d, 0xc2}};

static void need(int condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "dxc: could not %s\n", what);
        exit(1);
    }
}

static void write_blob(Object blob, FILE *file) {
    fwrite(CALL(void *, blob, GET_POINTER), 1, CALL(SIZE_T, blob, GET_SIZE), file);
}

int wmain(int count, wchar_t **arguments) {
    need(count >= 4 && !wcscmp(arguments[count - 2], L"-Fo"), "find `-Fo OUTPUT` at the end");
    static char text[1 << 20];
    FILE *input = _wfopen(arguments[1], L"rb");
    need(input != NULL, "open the source");
    Source source = {text, fread(text, 1, sizeof text, input), CP_UTF8};
    need(feof(input), "read the whole source");

    FARPROC create = GetProcAddress(LoadLibraryA("dxcompiler.dll"), "DxcCreateInstance");
    need(create != NULL, "load dxcompiler.dll");
    Object utils, includes, compiler, result, errors = NULL, code;
    need(SUCCEEDED(create(&UTILS_CLASS, &UTILS, &utils))
        && SUCCEEDED(CALL(HRESULT, utils, CREATE_INCLUDE_HANDLER, &includes))
        && SUCCEEDED(create(&COMPILER_CLASS, &COMPILER, &compiler))
        && SUCCEEDED(CALL(HRESULT, compiler, COMPILE, &source, arguments + 1, count - 3, includes, &RESULT, &result)),
        "start the compiler");

    HRESULT status;
    CALL(HRESULT, result, GET_STATUS, &status);
    CALL(HRESULT, result, GET_ERRORS, &errors);
    if (errors) {
        write_blob(errors, stderr);
    }
    need(SUCCEEDED(status) && SUCCEEDED(CALL(HRESULT, result, GET_RESULT, &code)), "compile");
    FILE *output = _wfopen(arguments[count - 1], L"wb");
    need(output != NULL, "create the output");
    write_blob(code, output);
    return fclose(output);
}
