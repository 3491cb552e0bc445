/* Binds the extension's imports of python3.dll to the Python that loads it. binding.py says why. */

#include <windows.h>

/* python3.dll if the process has it, or else the DLL that it would forward to. */
static HMODULE running_python(void) {
    char name[] = "python3NN.dll";
    HMODULE python = GetModuleHandleA("python3.dll");
    for (int minor = 11; !python && minor < 100; minor++) {
        name[7] = (char)('0' + minor / 10);
        name[8] = (char)('0' + minor % 10);
        python = GetModuleHandleA(name);
    }
    return python;
}

/* Does for the hidden entry, which lies just before the import table, what Windows has done for the others. */
static BOOL bind_python(BYTE *base, HMODULE python) {
    IMAGE_NT_HEADERS *headers = (IMAGE_NT_HEADERS *)(base + ((IMAGE_DOS_HEADER *)base)->e_lfanew);
    DWORD table = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    IMAGE_IMPORT_DESCRIPTOR *hidden = (IMAGE_IMPORT_DESCRIPTOR *)(base + table) - 1;
    ULONG_PTR *names = (ULONG_PTR *)(base + hidden->OriginalFirstThunk);
    FARPROC *addresses = (FARPROC *)(base + hidden->FirstThunk);
    SIZE_T count = 0;
    DWORD protection;

    while (names[count]) count++;
    if (!VirtualProtect(addresses, count * sizeof *addresses, PAGE_READWRITE, &protection)) return FALSE;
    for (SIZE_T index = 0; index < count; index++) {
        IMAGE_IMPORT_BY_NAME *wanted = (IMAGE_IMPORT_BY_NAME *)(base + names[index]);
        addresses[index] = GetProcAddress(python, (const char *)wanted->Name);
        if (!addresses[index]) return FALSE;
    }
    return VirtualProtect(addresses, count * sizeof *addresses, protection, &protection);
}

/* FALSE makes the import fail with an ImportError. */
BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, LPVOID reserved) {
    if (reason != DLL_PROCESS_ATTACH) return TRUE;
    HMODULE python = running_python();
    return python && bind_python((BYTE *)self, python);
}
