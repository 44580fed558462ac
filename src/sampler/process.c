#include "sampler/process.h"

#include "proc/probe.h"

#include <string.h>
#include <sys/sysmacros.h>

void code_store_init(CodeStore *store, const GPtrArray *symbol_folders, JitSet *jit)
{
    sites_init(&store->sites);
    store->modules = module_set_new(symbol_folders);
    store->jit = jit;
    store->generated_rules = generated_rules_new();
}

void code_store_clear(CodeStore *store)
{
    generated_rules_free(store->generated_rules);
    module_set_free(store->modules);
    sites_clear(&store->sites);
}

Process *process_new(pid_t pid, uint64_t since_ns)
{
    Process *process = g_new(Process, 1);
    *process = (Process){pid, since_ns, .regions = g_array_new(false, false, sizeof(Region))};
    return process;
}

Process *process_fork(const Process *parent, pid_t pid, uint64_t time_ns)
{
    Process *child = process_new(pid, time_ns);
    g_array_append_vals(child->regions, parent->regions->data, parent->regions->len);
    if (parent->jit)
        child->jit = jit_process_fork(parent->jit, pid, time_ns);
    return child;
}

void process_free(Process *process)
{
    id_map_clear(&process->generated_ids);
    g_array_unref(process->regions);
    g_free(process);
}

static JitProcess *watch_generated_code(Process *process, CodeStore *store)
{
    if (!process->jit)
        process->jit = jit_set_watch(store->jit, process->pid, process->since_ns);
    return process->jit;
}

/* The kernel's names for memory that no file fills. */
static bool is_anonymous(const char *path)
{
    static const char *const PREFIXES[] = {"//anon",    "[anon", "[heap]",
                                           "/dev/zero", "/SYSV", "/anon_hugepage"};
    for (size_t i = 0; i < G_N_ELEMENTS(PREFIXES); i++)
        if (g_str_has_prefix(path, PREFIXES[i]))
            return true;
    return false;
}

static CodeFile *find_file(CodeStore *store, const PerfRecord *record)
{
    const PerfMapping *mapping = &record->mapping;
    ModuleMapping wanted = {.pid = record->pid,
                            .tid = record->tid,
                            .start = mapping->start,
                            .end = mapping->start + mapping->size,
                            .path = record->name,
                            .device = makedev(mapping->major, mapping->minor),
                            .inode = mapping->inode,
                            .generation = mapping->generation,
                            .time_ns = record->time_ns};
    return sites_intern_file(&store->sites, module_set_find(store->modules, &wanted));
}

void process_map(Process *process, CodeStore *store, const PerfRecord *record)
{
    const PerfMapping *mapping = &record->mapping;
    Region region = {mapping->start, mapping->start + mapping->size, mapping->offset};
    if (jit_is_dump_path(record->name)) {
        jit_process_add_dump(watch_generated_code(process, store), record->name);
        return;
    }
    if (!is_anonymous(record->name)) {
        /* An executable stack would make every pointer into it pass for a return address. */
        if (record->name[0] != '/' && strcmp(record->name, "[vdso]") != 0)
            return;
        region.file = find_file(store, record);
    }
    region.generated = !region.file || !module_is_elf(region.file->module);
    if (region.generated)
        watch_generated_code(process, store);
    if (!regions_add(process->regions, region))
        return;
    process->remappings++;
    /* A site of generated code is named by its time, but also holds the file that was there. */
    if (region.file)
        id_map_clear(&process->generated_ids);
}

/* A process as one sample saw it. */
typedef struct {
    Process *process;
    CodeStore *store;
    const PerfRecord *record;
    const Region *region; /* the last one found, or NULL: most calls stay within a file */
} View;

static const Region *find_region(View *view, uint64_t address)
{
    if (!view->region || address < view->region->start || address >= view->region->end)
        view->region = regions_find(view->process->regions, address);
    return view->region;
}

static UnwindSite find_generated_site(View *view, const Region *region, uint64_t address)
{
    Process *process = view->process;
    uint32_t *id = id_map_slot(&process->generated_ids, address);
    if (*id == 0)
        *id = sites_add(&view->store->sites,
                        (Site){SITE_GENERATED, .module = region->file ? region->file->module : NULL,
                               .offset = region_offset(region, address), .address = address,
                               .jit = process->jit});
    const JitUnwindTable *table =
        jit_process_unwind_table(process->jit, address, view->record->time_ns);
    return (UnwindSite){
        .id = *id,
        .rule = table ? generated_rules_find(view->store->generated_rules, table, address) : NULL};
}

static UnwindSite find_site(void *context, uint64_t address)
{
    View *view = context;
    const Region *region = find_region(view, address);
    if (!region)
        return (UnwindSite){SITE_ID_UNKNOWN};
    if (region->generated)
        return find_generated_site(view, region, address);
    Sites *sites = &view->store->sites;
    uint32_t id = sites_intern_in_file(sites, region->file, region_offset(region, address));
    UnwindSite site = sites_get(sites, id)->unwind;
    /* A runtime may bring along code that it generated when it was built, as V8 its builtins. That
     * has no table, and in a stripped file only the runtime can name it. */
    if (view->process->jit && !site.rule && !site.is_entry)
        return find_generated_site(view, region, address);
    return site;
}

/* Generated code is only in the process. It is read a moment after the sample, and so is most
 * likely still the same; the walk checks what it makes of it. */
static size_t read_code(void *context, uint64_t address, uint8_t *bytes, size_t size)
{
    View *view = context;
    const Region *region = find_region(view, address);
    if (!region)
        return 0;
    size = MIN(size, region->end - address);
    if (region->generated)
        return proc_read_memory(view->record->tid, address, bytes, size);
    size_t available = 0;
    const uint8_t *code =
        module_code(region->file->module, region_offset(region, address), &available);
    size = code ? MIN(size, available) : 0;
    if (size > 0)
        memcpy(bytes, code, size);
    return size;
}

void process_unwind(Process *process, CodeStore *store, const UnwindArch *arch,
                    const PerfRecord *record, UnwindTrail *trail, UnwindStack *stack)
{
    View view = {process, store, record};
    unwind_walk(arch, &(UnwindCode){find_site, read_code, &view}, &record->sample, trail, stack);
}
