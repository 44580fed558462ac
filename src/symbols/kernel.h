/* Names for the kernel's code. The kernel is slow to list them (tens of milliseconds for all), so
 * the list is read only as far as a lookup needs. Use it on one thread at a time. */
#pragma once
#include <stdint.h>

#define KERNEL_SYMBOLS_PATH "/proc/kallsyms"

typedef struct KernelSymbols KernelSymbols;

KernelSymbols *kernel_symbols_new(const char *path);
void kernel_symbols_free(KernelSymbols *symbols);

/* The function at `address`, or NULL, as when kptr_restrict hides the addresses. The name lives as
 * long as `symbols`. */
const char *kernel_symbols_name(KernelSymbols *symbols, uint64_t address);
