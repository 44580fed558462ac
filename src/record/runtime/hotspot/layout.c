#include "record/runtime/hotspot/layout.h"

#include "record/proc/maps.h"
#include "record/proc/probe.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

enum { CHUNK_BYTES = 4096, MAX_ENTRIES = 10000, MAX_NAME_BYTES = 128, MAX_HEADER_BYTES = 1024 };
enum { FIRST_BIASED_JDK = 20 };
static const char EXPORT_PREFIX[] = "gHotSpotVM";
static const char COMPILE_FUNCTION[] =
    "_ZN13CompileBroker25invoke_compiler_on_methodEP11CompileTask";

/* The names that each field has had. Some moved to a base class, or became an offset. */
static const char *const FIELD_NAMES[HOTSPOT_FIELD_COUNT][4] = {
    [HOTSPOT_HEAPS] = {"CodeCache::_heaps"},
    [HOTSPOT_ONLY_HEAP] = {"CodeCache::_heap"},
    [HOTSPOT_LIST_LENGTH] = {"GrowableArrayBase::_len", "GenericGrowableArray::_len"},
    [HOTSPOT_LIST_DATA] = {"GrowableArray<int>::_data"},
    [HOTSPOT_HEAP_MEMORY] = {"CodeHeap::_memory"},
    [HOTSPOT_HEAP_SEGMENT_MAP] = {"CodeHeap::_segmap"},
    [HOTSPOT_HEAP_SEGMENT_SHIFT] = {"CodeHeap::_log2_segment_size"},
    [HOTSPOT_SPACE_LOW] = {"VirtualSpace::_low"},
    [HOTSPOT_SPACE_HIGH] = {"VirtualSpace::_high"},
    [HOTSPOT_BLOCK_USED] = {"HeapBlock::Header::_used"},
    [HOTSPOT_BLOB_NAME] = {"CodeBlob::_name"},
    [HOTSPOT_BLOB_SIZE] = {"CodeBlob::_size"},
    [HOTSPOT_BLOB_FRAME_WORDS] = {"CodeBlob::_frame_size"},
    [HOTSPOT_BLOB_CODE] = {"CodeBlob::_code_begin", "CodeBlob::_code_offset"},
    [HOTSPOT_BLOB_ENTRY] = {"nmethod::_verified_entry_point", "nmethod::_verified_entry_offset"},
    [HOTSPOT_BLOB_METHOD] = {"nmethod::_method", "CompiledMethod::_method"},
    [HOTSPOT_BLOB_LEVEL] = {"nmethod::_comp_level"},
    [HOTSPOT_BLOB_COMPILE_ID] = {"nmethod::_compile_id"},
    [HOTSPOT_BLOB_STATE] = {"nmethod::_state"},
    [HOTSPOT_BLOB_MARKS] = {"nmethod::_scopes_pcs_offset"},
    [HOTSPOT_BLOB_MARKS_END] = {"nmethod::_dependencies_offset"},
    [HOTSPOT_BLOB_SCOPES] = {"CompiledMethod::_scopes_data_begin", "nmethod::_scopes_data_offset"},
    [HOTSPOT_BLOB_DATA] = {"CodeBlob::_data_offset"},
    [HOTSPOT_BLOB_METADATA] = {"nmethod::_metadata_offset"},
    [HOTSPOT_BLOB_FIXED_DATA] = {"nmethod::_immutable_data"},
    [HOTSPOT_BLOB_FIXED_SIZE] = {"nmethod::_immutable_data_size"},
    [HOTSPOT_BLOB_CHANGING_DATA] = {"CodeBlob::_mutable_data"},
    [HOTSPOT_BLOB_CHANGING_SIZE] = {"CodeBlob::_mutable_data_size"},
    [HOTSPOT_BLOB_RELOCATION_SIZE] = {"CodeBlob::_relocation_size"},
    [HOTSPOT_METHOD_CODE_SIZE] = {"ConstMethod::_code_size"},
    [HOTSPOT_METHOD_PART_WORDS] = {"ConstMethod::_constMethod_size"},
    [HOTSPOT_METHOD_FLAGS] = {"ConstMethod::_flags", "ConstMethod::_flags._flags"},
    [HOTSPOT_POOL_FILE_INDEX] = {"ConstantPool::_source_file_name_index"},
    [HOTSPOT_CLASS_FILE_INDEX] = {"InstanceKlass::_source_file_name_index"},
    [HOTSPOT_VERSION] = {"Abstract_VM_Version::_vm_major_version"},
    [HOTSPOT_FLAGS] = {"JVMFlag::flags", "Flag::flags"},
    [HOTSPOT_FLAG_COUNT] = {"JVMFlag::numFlags", "Flag::numFlags"},
    [HOTSPOT_FLAG_NAME] = {"JVMFlag::_name", "Flag::_name"},
    [HOTSPOT_FLAG_ORIGIN] = {"JVMFlag::_flags", "Flag::_flags"},
    [HOTSPOT_FLAG_VALUE] = {"JVMFlag::_addr", "Flag::_addr"},
    [HOTSPOT_METHOD_CONSTANT_PART] = {"Method::_constMethod"},
    [HOTSPOT_METHOD_POOL] = {"ConstMethod::_constants"},
    [HOTSPOT_METHOD_NAME_INDEX] = {"ConstMethod::_name_index"},
    [HOTSPOT_METHOD_SIGNATURE_INDEX] = {"ConstMethod::_signature_index"},
    [HOTSPOT_POOL_CLASS] = {"ConstantPool::_pool_holder"},
    [HOTSPOT_CLASS_NAME] = {"Klass::_name"},
    [HOTSPOT_SYMBOL_LENGTH] = {"Symbol::_length"},
    [HOTSPOT_SYMBOL_TEXT] = {"Symbol::_body"},
};

/* The tables are thousands of small pieces on a few pages, so whole pages are fetched and kept. */
typedef struct {
    pid_t pid;
    GHashTable *chunks;  /* number → its bytes, zeroes where they could not be read */
    GHashTable *exports; /* a symbol's name after EXPORT_PREFIX → its address in the process */
} Tables;

static uint8_t read_byte(Tables *tables, uint64_t address)
{
    void *number = GSIZE_TO_POINTER(address / CHUNK_BYTES);
    uint8_t *chunk = g_hash_table_lookup(tables->chunks, number);
    if (!chunk) {
        chunk = g_malloc0(CHUNK_BYTES);
        proc_read_memory(tables->pid, address - address % CHUNK_BYTES, chunk, CHUNK_BYTES);
        g_hash_table_insert(tables->chunks, number, chunk);
    }
    return chunk[address % CHUNK_BYTES];
}

static uint64_t read_word(Tables *tables, uint64_t address)
{
    uint8_t bytes[sizeof(uint64_t)];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = read_byte(tables, address + i);
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static uint64_t read_export(Tables *tables, const char *name)
{
    return read_word(tables, GPOINTER_TO_SIZE(g_hash_table_lookup(tables->exports, name)));
}

/* A column of a table's entry. Its place in the entry is itself an exported variable. */
static uint64_t read_column(Tables *tables, uint64_t entry, const char *column)
{
    return read_word(tables, entry + read_export(tables, column));
}

static char *read_text(Tables *tables, uint64_t address)
{
    char *text = g_malloc0(MAX_NAME_BYTES);
    for (size_t i = 0; i < MAX_NAME_BYTES - 1; i++)
        if (!(text[i] = (char)read_byte(tables, address + i)))
            break;
    return text;
}

static char *read_text_column(Tables *tables, uint64_t entry, const char *column)
{
    return read_text(tables, read_column(tables, entry, column));
}

/* What to add to an address in the file to get that in the process. */
static uint64_t find_load_bias(Elf *elf, const ProcMapping *code)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
            return code->start - code->offset + segment.p_offset - segment.p_vaddr;
    return 0;
}

static void read_symbols(Elf *elf, uint64_t bias, GHashTable *exports, HotspotLayout *layout)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_DYNSYM && header.sh_type != SHT_SYMTAB))
            continue;
        Elf_Data *symbols = elf_getdata(section, NULL);
        for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            if (name && g_str_has_prefix(name, EXPORT_PREFIX))
                g_hash_table_insert(exports, g_strdup(name + strlen(EXPORT_PREFIX)),
                                    GSIZE_TO_POINTER(bias + symbol.st_value));
            if (name && strcmp(name, COMPILE_FUNCTION) == 0) {
                layout->compile_start = bias + symbol.st_value;
                layout->compile_size = symbol.st_size;
            }
        }
    }
}

static bool find_exports(Tables *tables, HotspotLayout *layout, GError **error)
{
    g_autoptr(GArray) mappings = proc_list_code(tables->pid, tables->pid);
    for (size_t i = 0; i < mappings->len; i++) {
        const ProcMapping *code = &g_array_index(mappings, ProcMapping, i);
        if (!strstr(code->path, "/libjvm.so"))
            continue;
        char byte;
        if (proc_read_memory(tables->pid, code->start, &byte, 1) == 0)
            return error_set_errno(error, "its memory could not be read");
        g_autofree char *path = g_strdup_printf("/proc/%d/root%s", tables->pid, code->path);
        int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        if (fd < 0)
            return error_set_errno(error, "%s could not be opened", code->path);
        elf_version(EV_CURRENT);
        Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
        if (gelf_getclass(elf) == ELFCLASS64)
            read_symbols(elf, find_load_bias(elf, code), tables->exports, layout);
        elf_end(elf);
        close(fd);
        return g_hash_table_contains(tables->exports, "Structs") ||
               error_set(error, "it is not a 64-bit HotSpot");
    }
    return error_set(error, "it had ended, or may not be inspected");
}

/* Type name → size. */
static GHashTable *read_types(Tables *tables)
{
    GHashTable *sizes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    uint64_t entry = read_export(tables, "Types");
    for (int i = 0; i < MAX_ENTRIES && read_column(tables, entry, "TypeEntryTypeNameOffset"); i++) {
        g_hash_table_insert(sizes, read_text_column(tables, entry, "TypeEntryTypeNameOffset"),
                            GSIZE_TO_POINTER(read_column(tables, entry, "TypeEntrySizeOffset")));
        entry += read_export(tables, "TypeEntryArrayStride");
    }
    return sizes;
}

static void read_field(Tables *tables, uint64_t entry, GHashTable *sizes, HotspotLayout *layout)
{
    g_autofree char *owner = read_text_column(tables, entry, "StructEntryTypeNameOffset");
    g_autofree char *member = read_text_column(tables, entry, "StructEntryFieldNameOffset");
    g_autofree char *name = g_strconcat(owner, "::", member, NULL);
    for (int field = 0; field < HOTSPOT_FIELD_COUNT; field++) {
        if (!g_strv_contains(FIELD_NAMES[field], name))
            continue;
        g_autofree char *type = read_text_column(tables, entry, "StructEntryTypeStringOffset");
        size_t size = GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, type));
        /* Pointer types are not listed. An embedded structure is only used for its offset. */
        layout->fields[field].size = size > 0 ? MIN(size, sizeof(uint64_t)) : sizeof(uint64_t);
        layout->fields[field].offset = read_column(tables, entry, "StructEntryOffsetOffset") +
                                       read_column(tables, entry, "StructEntryAddressOffset");
    }
}

/* The description of an -XX option, or 0. */
static uint64_t find_flag(Tables *tables, const HotspotLayout *layout, uint64_t stride,
                          const char *name)
{
    uint64_t flag = hotspot_read(layout, 0, HOTSPOT_FLAGS);
    uint64_t count = MIN(hotspot_read(layout, 0, HOTSPOT_FLAG_COUNT), MAX_ENTRIES);
    for (; count > 0; count--, flag += stride) {
        g_autofree char *text =
            read_text(tables, read_word(tables, flag + layout->fields[HOTSPOT_FLAG_NAME].offset));
        if (strcmp(text, name) == 0)
            return flag;
    }
    return 0;
}

static bool read_tables(Tables *tables, HotspotLayout *layout, GError **error)
{
    g_autoptr(GHashTable) sizes = read_types(tables);
    layout->block_header_size = GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, "HeapBlock"));
    layout->pool_size = GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, "ConstantPool"));
    layout->constant_part_size = GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, "ConstMethod"));
    layout->method_blob_size = GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, "nmethod"));
    uint64_t entry = read_export(tables, "Structs");
    for (int i = 0; i < MAX_ENTRIES && read_column(tables, entry, "StructEntryTypeNameOffset");
         i++) {
        read_field(tables, entry, sizes, layout);
        entry += read_export(tables, "StructEntryArrayStride");
    }
    for (int field = 0; field < HOTSPOT_FIRST_OPTIONAL; field++)
        if (layout->fields[field].size == 0)
            return error_set(error, "its tables do not describe %s", FIELD_NAMES[field][0]);
    if (layout->method_blob_size == 0 || layout->method_blob_size > MAX_HEADER_BYTES ||
        layout->block_header_size > MAX_HEADER_BYTES - layout->method_blob_size)
        return error_set(error, "its tables give compiled methods an unlikely size");
    /* JDK 8, the last with one heap, still numbered its JVM apart, as version 25. */
    layout->packed_bias = !layout->fields[HOTSPOT_ONLY_HEAP].size &&
                          hotspot_read(layout, 0, HOTSPOT_VERSION) >= FIRST_BIASED_JDK;
    void *flag_size = g_hash_table_lookup(sizes, "JVMFlag") ?: g_hash_table_lookup(sizes, "Flag");
    layout->exact_scopes =
        find_flag(tables, layout, GPOINTER_TO_SIZE(flag_size), "DebugNonSafepoints");
    return true;
}

bool hotspot_layout_read(HotspotLayout *layout, pid_t pid, GError **error)
{
    *layout = (HotspotLayout){pid};
    g_autoptr(GHashTable) chunks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) exports = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Tables tables = {pid, chunks, exports};
    return find_exports(&tables, layout, error) && read_tables(&tables, layout, error);
}

static uint64_t widen(const void *bytes, unsigned size)
{
    uint64_t value = 0;
    memcpy((uint8_t *)&value + (G_BYTE_ORDER == G_LITTLE_ENDIAN ? 0 : sizeof value - size), bytes,
           size);
    return value;
}

uint64_t hotspot_read(const HotspotLayout *layout, uint64_t address, HotspotField field)
{
    uint8_t bytes[sizeof(uint64_t)] = {0};
    unsigned size = layout->fields[field].size;
    proc_read_memory(layout->pid, address + layout->fields[field].offset, bytes, size);
    return widen(bytes, size);
}

uint64_t hotspot_read_place(const HotspotLayout *layout, uint64_t address, HotspotField field,
                            uint64_t base)
{
    return hotspot_read(layout, address, field) +
           (layout->fields[field].size < sizeof base ? base : 0);
}

uint64_t hotspot_read_word(const HotspotLayout *layout, uint64_t address)
{
    uint64_t value = 0;
    proc_read_memory(layout->pid, address, &value, sizeof value);
    return value;
}

uint64_t hotspot_pick(const HotspotLayout *layout, const uint8_t *copy, HotspotField field)
{
    uint64_t offset = layout->fields[field].offset, size = layout->fields[field].size;
    bool is_inside = offset < layout->method_blob_size && offset + size <= layout->method_blob_size;
    return is_inside ? widen(copy + offset, size) : 0;
}
