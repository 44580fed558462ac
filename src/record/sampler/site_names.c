#include "record/sampler/site_names.h"

#include "record/symbols/module_inlined.h"

typedef struct {
    SiteName *names;
    const Sites *sites;
    KernelSymbols *kernel;
    bool fully;
} Naming;

static void clear_name(gpointer name)
{
    g_free(((SiteName *)name)->inlined);
    g_free(((SiteName *)name)->lines);
}

GArray *site_names_new(void)
{
    GArray *names = g_array_new(false, true, sizeof(SiteName));
    g_array_set_clear_func(names, clear_name);
    return names;
}

static SiteName name_site(const Naming *naming, const Site *site)
{
    if (site->kind == SITE_KERNEL) {
        const char *function =
            naming->fully ? kernel_symbols_name(naming->kernel, site->address) : NULL;
        return (SiteName){function ? function : "[unknown]", .unnamed = !function};
    }
    CodeName name;
    if (naming->fully)
        module_name_inlined(site->module, site->offset, &name);
    else
        module_name_function(site->module, site->offset, &name);
    size_t line_count = name.inlined_count || name.lines[0].file ? 1 + name.inlined_count : 0;
    return (SiteName){name.function,
                      name.unnamed,
                      name.inlined_count,
                      g_memdup2(name.inlined, name.inlined_count * sizeof *name.inlined),
                      g_memdup2(name.lines, line_count * sizeof *name.lines),
                      name.folded};
}

static gint compare_offsets(gconstpointer left, gconstpointer right)
{
    uint64_t a = (*(const Site *const *)left)->offset, b = (*(const Site *const *)right)->offset;
    return (a > b) - (a < b);
}

/* Each batch holds the sites of one module, or of the kernel, because only one thread at a time may
 * use a module. */
static void name_batch(gpointer batch, gpointer context)
{
    GPtrArray *sites = batch;
    const Naming *naming = context;
    g_ptr_array_sort(sites, compare_offsets); /* so that debug info is read in one pass */
    for (guint i = 0; naming->fully && i < sites->len; i++) {
        const Site *site = sites->pdata[i];
        if (site->module)
            module_expect(site->module, site->offset);
    }
    for (guint i = 0; i < sites->len; i++) {
        const Site *site = sites->pdata[i];
        naming->names[site->unwind.id] = name_site(naming, site);
    }
    Module *module = ((const Site *)sites->pdata[0])->module;
    if (naming->fully && module)
        module_keep_names(module);
}

static gint compare_largest_first(gconstpointer left, gconstpointer right)
{
    return (gint)((const GPtrArray *)right)->len - (gint)((const GPtrArray *)left)->len;
}

static GList *list_batches(const Sites *sites, uint32_t first)
{
    g_autoptr(GHashTable) by_module = g_hash_table_new(NULL, NULL);
    for (uint32_t id = first; id < sites->all->len; id++) {
        const Site *site = sites_get(sites, id);
        if (site->kind != SITE_FILE && site->kind != SITE_KERNEL)
            continue;
        GPtrArray *batch = g_hash_table_lookup(by_module, site->module);
        if (!batch)
            g_hash_table_insert(by_module, site->module, batch = g_ptr_array_new());
        g_ptr_array_add(batch, (gpointer)site);
    }
    return g_list_sort(g_hash_table_get_values(by_module), compare_largest_first);
}

enum { SITES_WORTH_A_THREAD = 100 };

static void add_names(GArray *names, Naming naming, guint threads)
{
    GList *batches = list_batches(naming.sites, names->len);
    g_array_set_size(names, naming.sites->all->len);
    naming.names = (SiteName *)names->data;
    threads = MIN(MIN(threads, g_list_length(batches)),
                  1 + naming.sites->all->len / SITES_WORTH_A_THREAD);
    GThreadPool *pool =
        threads > 1 ? g_thread_pool_new(name_batch, &naming, (gint)threads, true, NULL) : NULL;
    /* A pool that could not start a thread, as under a limit on tasks, would never finish. */
    if (pool && g_thread_pool_get_num_threads(pool) > 0)
        for (GList *batch = batches; batch; batch = batch->next)
            g_thread_pool_push(pool, batch->data, NULL);
    else
        g_list_foreach(batches, name_batch, &naming);
    if (pool)
        g_thread_pool_free(pool, false, true);
    g_list_free_full(batches, (GDestroyNotify)g_ptr_array_unref);
}

void site_names_add_quickly(GArray *names, const Sites *sites)
{
    add_names(names, (Naming){.sites = sites}, 1);
}

void site_names_add_fully(GArray *names, const Sites *sites, KernelSymbols *kernel)
{
    add_names(names, (Naming){.sites = sites, .kernel = kernel, .fully = true},
              g_get_num_processors());
}
