// Compiles HLSL files with FXC as wgpu does. Each file's first line is "// ENTRY_POINT PROFILE".
// Leaves FILE.passed beside each one that compiles.

#define COBJMACROS
#include <d3dcompiler.h>
#include <stdbool.h>
#include <stdio.h>

static bool compile(const char *path) {
    char entry[256], profile[16], passed[MAX_PATH];
    FILE *file = fopen(path, "r");
    if (!file) {
        perror(path);
        return false;
    }
    int fields = fscanf(file, "// %255s %15s", entry, profile);
    fclose(file);
    wchar_t wide[MAX_PATH];
    if (fields != 2 || !MultiByteToWideChar(CP_ACP, 0, path, -1, wide, MAX_PATH)) {
        fprintf(stderr, "%s: no entry point and profile\n", path);
        return false;
    }

    ID3DBlob *code = NULL, *messages = NULL;
    UINT flags = D3DCOMPILE_ENABLE_STRICTNESS;
    if (FAILED(D3DCompileFromFile(wide, NULL, NULL, entry, profile, flags, 0, &code, &messages))) {
        fprintf(stderr, "%s: %s\n", path, messages ? (char *)ID3D10Blob_GetBufferPointer(messages) : "no message");
        return false;
    }
    snprintf(passed, sizeof passed, "%s.passed", path);
    file = fopen(passed, "w");
    return file && fclose(file) == 0;
}

int main(int count, char **paths) {
    bool failed = false;
    for (int index = 1; index < count; index++) {
        failed |= !compile(paths[index]);
    }
    return failed;
}
