/* Feeds each file of a folder to a fuzz target, so that seeds and findings run without libFuzzer.
 */
#include "fuzz.h"

#include <glib.h>

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 2);
    g_autoptr(GDir) folder = g_dir_open(argv[1], 0, NULL);
    g_assert_nonnull(folder);
    int count = 0;
    for (const char *name; (name = g_dir_read_name(folder)); count++) {
        g_autofree char *path = g_build_filename(argv[1], name, NULL);
        g_autofree char *contents = NULL;
        gsize size = 0;
        g_assert_true(g_file_get_contents(path, &contents, &size, NULL));
        /* Without the NUL that GLib adds, so that a read past the end is caught. */
        g_autofree uint8_t *exact = g_memdup2(contents, size);
        LLVMFuzzerTestOneInput(exact ? exact : (const uint8_t *)"", size);
    }
    g_assert_cmpint(count, >, 0);
    return 0;
}
