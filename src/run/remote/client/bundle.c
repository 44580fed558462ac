#include "run/remote/client/bundle.h"

#include "record/perf/pfm.h"

#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

static const char OWN_FILE[] = "/proc/self/exe";
enum { HASH_DIGITS = 32 };

/* Whether we were started as "ld.so simmer", in which case OWN_FILE is the loader. */
static bool started_by_loader(void)
{
    return _r_debug.r_ldbase && !getauxval(AT_BASE);
}

static bool add_file(Bundle *bundle, const char *path, const char *name, GError **error)
{
    GMappedFile *contents = g_mapped_file_new(path, false, error);
    if (contents)
        g_array_append_vals(bundle->files, &(BundleFile){g_strdup(name), contents}, 1);
    return contents != NULL;
}

/* The loader lists each library by the path at which it found it, which ends in the name that it
 * will look for again. The program itself and the vDSO have no path. */
static bool add_libraries(Bundle *bundle, GError **error)
{
    for (const struct link_map *object = _r_debug.r_map; object; object = object->l_next) {
        const char *slash = strrchr(object->l_name, '/');
        if (slash && !add_file(bundle, object->l_name, slash + 1, error))
            return false;
        if (slash && object->l_addr == _r_debug.r_ldbase)
            bundle->loader = g_array_index(bundle->files, BundleFile, bundle->files->len - 1).name;
    }
    return true;
}

static char *hash_files(const GArray *files)
{
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint i = 0; i < files->len; i++) {
        GMappedFile *contents = g_array_index(files, BundleFile, i).contents;
        g_checksum_update(hash, (const guchar *)g_mapped_file_get_contents(contents),
                          (gssize)g_mapped_file_get_length(contents));
    }
    return g_strdup_printf(BUNDLE_PREFIX "%.*s", HASH_DIGITS, g_checksum_get_string(hash));
}

const Bundle *bundle_get(GError **error)
{
    static Bundle bundle;
    if (bundle.id)
        return &bundle;
    bundle = (Bundle){.loader = "", .files = g_array_new(false, false, sizeof(BundleFile))};
    pfm_load(); /* so that it is among the libraries */
    const char *program = started_by_loader() ? program_invocation_name : OWN_FILE;
    if (!add_file(&bundle, program, "simmer", error) || !add_libraries(&bundle, error))
        return NULL;
    bundle.id = hash_files(bundle.files);
    return &bundle;
}
