/* The code that a running process has mapped. */
#pragma once
#include <glib.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
    uint64_t start, end, offset;
    unsigned major, minor;
    uint64_t inode;
    char *path; /* empty for anonymous memory */
} ProcMapping;

/* The executable mappings (of ProcMapping) as one thread sees them: none once it has exited. */
GArray *proc_list_code(pid_t pid, pid_t tid);
/* The paths of the files among them, deleted ones too. The caller frees the list. */
GStrv proc_read_mapped_files(pid_t pid);
