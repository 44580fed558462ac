/* Has the kernel name its own addresses, through a tiny BPF program that prints them with "%ps".
 * That takes microseconds, where listing /proc/kallsyms takes the kernel 50 ms. The program is
 * only ever run by hand, and is attached to nothing. */
#pragma once
#include <stdint.h>

typedef struct KernelPrinter KernelPrinter;

/* Returns NULL without the privilege (CAP_BPF and CAP_PERFMON), and before Linux 5.13. */
KernelPrinter *kernel_printer_new(void);
void kernel_printer_free(KernelPrinter *printer);

/* The symbol at `address`, valid until the next call, or NULL if there is none. */
const char *kernel_printer_symbol(KernelPrinter *printer, uint64_t address);
