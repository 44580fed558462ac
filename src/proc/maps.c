#include "proc/maps.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static void clear_mapping(gpointer mapping)
{
    g_free(((ProcMapping *)mapping)->path);
}

GArray *proc_list_code(pid_t pid, pid_t tid)
{
    GArray *mappings = g_array_new(false, false, sizeof(ProcMapping));
    g_array_set_clear_func(mappings, clear_mapping);
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/maps", pid, tid), *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return mappings;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        ProcMapping mapping;
        char access[5] = "";
        int path_start = 0;
        if (sscanf(*line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 " %n",
                   &mapping.start, &mapping.end, access, &mapping.offset, &mapping.major,
                   &mapping.minor, &mapping.inode, &path_start) == 7 &&
            access[2] == 'x') {
            mapping.path = g_strdup(*line + path_start);
            g_array_append_val(mappings, mapping);
        }
    }
    return mappings;
}

GStrv proc_read_mapped_files(pid_t pid)
{
    g_autoptr(GArray) mappings = proc_list_code(pid, pid);
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    for (guint i = 0; i < mappings->len; i++) {
        char *path = g_array_index(mappings, ProcMapping, i).path;
        /* As when the runtime was upgraded under a server that is still running. */
        if (g_str_has_suffix(path, " (deleted)"))
            *strrchr(path, ' ') = '\0';
        if (*path == '/')
            g_strv_builder_add(paths, path);
    }
    return g_strv_builder_end(paths);
}
