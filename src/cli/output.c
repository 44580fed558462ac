#include "cli/output.h"

#include "cli/console.h"

#include <stdio.h>
#include <sys/stat.h>

static bool write_in_place(const char *path, const GString *bytes, GError **error)
{
    FILE *file = fopen(path, "we");
    bool written = file && fwrite(bytes->str, 1, bytes->len, file) == bytes->len;
    return (file && fclose(file) == 0 && written) ||
           error_set_errno(error, "cannot write %s", path);
}

int cli_write_output(const char *path, const GString *bytes)
{
    if (!path || g_str_equal(path, "-"))
        return cli_print(bytes->str, bytes->len);
    g_autoptr(GError) error = NULL;
    struct stat status;
    /* Renaming over a device, a pipe or a link, such as /dev/stdout, would destroy it. */
    bool written = lstat(path, &status) == 0 && !S_ISREG(status.st_mode)
                       ? write_in_place(path, bytes, &error)
                       : g_file_set_contents(path, bytes->str, (gssize)bytes->len, &error);
    return written ? EXIT_DONE : cli_fail(error);
}
