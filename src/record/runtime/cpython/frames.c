#include "record/runtime/cpython/frames.h"

#include "base/each.h"
#include "record/proc/probe.h"
#include "record/runtime/cpython/line_table.h"

#include <string.h>

enum { MOST_FRAMES = 4096, MOST_THREADS = 16384, MOST_CHARACTERS = 256, MOST_NAMES = 1 << 18 };
enum { WORD = sizeof(uint64_t), TRIES = 6, LONGEST_LINE_TABLE = 4 << 20 };
/* From this value of `owner` on, a frame only marks where C called the interpreter. */
enum { OWNED_BY_C = 3 };

/* A code object may be freed and its address used again, so its name is kept with what it was made
 * from. */
typedef struct {
    uint64_t function, file, first_line, length, line_table, function_hash;
    const char *name, *path;
    GArray *lines; /* of CpythonLineRun */
} CodeName;

/* What is taken from a frame before anything else is read. */
typedef struct {
    uint64_t address, code, place;
    uint32_t copy;
    uint8_t entry;
} Link;

typedef struct {
    CpythonReader *reader;
    const CpythonLayout *layout;
    Snapshot *snapshot;
} Walk;

static void code_name_free(void *code)
{
    g_array_unref(((CodeName *)code)->lines);
    g_free(code);
}

CpythonReader cpython_reader_make(const CpythonLayout *layout)
{
    return (CpythonReader){*layout, g_hash_table_new_full(NULL, NULL, NULL, code_name_free)};
}

void cpython_reader_clear(CpythonReader *reader)
{
    g_hash_table_unref(reader->names);
}

void cpython_thread_clear(CpythonThread *thread)
{
    g_clear_pointer(&thread->blocks, g_array_unref);
}

static uint64_t read_field(const Walk *walk, uint64_t object, CpythonField field, size_t size)
{
    return snapshot_read(walk->snapshot, object + walk->layout->offsets[field], size);
}

static uint64_t read_length(const Walk *walk, uint64_t object)
{
    return snapshot_read(walk->snapshot, object + walk->layout->offsets[CPYTHON_OBJECT_TYPE] + WORD,
                         WORD);
}

/* Appends the end of a string, which has 1, 2 or 4 bytes for each character. */
static bool append_text(const Walk *walk, uint64_t text, GString *out)
{
    enum { KIND_MASK = 7, COMPACT = 8, ASCII = 16 };
    const CpythonLayout *layout = walk->layout;
    unsigned interned_bits = layout->is_free_threaded && layout->minor >= 14 ? 8 : 2;
    uint64_t state = read_field(walk, text, CPYTHON_TEXT_STATE, sizeof(uint32_t)) >> interned_bits;
    uint64_t width = state & KIND_MASK, length = read_length(walk, text);
    if (!(state & COMPACT) || (width != 1 && width != 2 && width != 4))
        return false;
    uint64_t start = text + layout->offsets[CPYTHON_TEXT_ASCII];
    if (!(state & ASCII))
        start += layout->minor >= 12 ? 2 * WORD : 3 * WORD;
    size_t count = MIN(length, MOST_CHARACTERS);
    uint8_t bytes[MOST_CHARACTERS * sizeof(gunichar)];
    if (proc_read_memory(walk->snapshot->tid, start + (length - count) * width, bytes,
                         count * width) != count * width)
        return false;
    for (size_t i = 0; i < count; i++) {
        gunichar character = 0;
        memcpy(&character, bytes + i * width, width);
        g_string_append_unichar(out,
                                character && g_unichar_validate(character) ? character : 0xfffd);
    }
    return true;
}

static bool make_name(const Walk *walk, CodeName *code)
{
    g_autoptr(GString) name = g_string_new(NULL), path = g_string_new(NULL);
    if (!append_text(walk, code->function, name) || !append_text(walk, code->file, path))
        return false;
    const char *slash = strrchr(path->str, '/');
    g_string_append_printf(name, " (%s)", slash ? slash + 1 : path->str);
    code->name = runtime_frame_intern_text(name->str);
    code->path = runtime_frame_intern_text(path->str);
    return true;
}

/* A table that cannot be read leaves the code with no lines. */
static GArray *read_lines(const Walk *walk, const CodeName *code)
{
    uint64_t size = MIN(read_length(walk, code->line_table), LONGEST_LINE_TABLE);
    /* In a bytes object, the type is followed by the length, a hash and then the bytes. */
    uint64_t start = code->line_table + walk->layout->offsets[CPYTHON_OBJECT_TYPE] + 3UL * WORD;
    g_autofree uint8_t *table = g_malloc(size);
    bool is_read = size < LONGEST_LINE_TABLE &&
                   proc_read_memory(walk->snapshot->tid, start, table, size) == size;
    return cpython_line_table_decode(walk->layout->minor, (Bytes){table, is_read ? size : 0},
                                     is_read ? code->first_line : 0);
}

static const RuntimeFrame *place_in(const CodeName *code, int64_t offset)
{
    CpythonLineRun *run = cpython_line_table_find(code->lines, offset);
    if (!run->frame)
        run->frame =
            runtime_frame_intern((RuntimeFrame){{code->name, FRAME_NATIVE}, code->path, run->line});
    return run->frame;
}

const RuntimeFrame *cpython_find_place(const CpythonReader *reader, const CpythonFrame *frame,
                                       uint64_t address)
{
    const CodeName *code = g_hash_table_lookup(reader->names, GSIZE_TO_POINTER(frame->code));
    return code && reader->layout.minor >= 11
               ? place_in(code, (int64_t)(address - frame->trace_start))
               : NULL;
}

/* NULL unless there is a code object at that address. */
static const CodeName *name_code(const Walk *walk, uint64_t address)
{
    if (read_field(walk, address, CPYTHON_OBJECT_TYPE, WORD) != walk->layout->code_type)
        return NULL;
    CodeName code = {read_field(walk, address, CPYTHON_CODE_NAME, WORD),
                     read_field(walk, address, CPYTHON_CODE_FILE, WORD),
                     read_field(walk, address, CPYTHON_CODE_FIRST_LINE, sizeof(uint32_t)),
                     read_length(walk, address),
                     read_field(walk, address, CPYTHON_CODE_LINES, WORD)};
    /* The string's address may be used again too. Its hash follows its length. */
    code.function_hash = read_length(walk, code.function + WORD);
    GHashTable *names = walk->reader->names;
    CodeName *known = g_hash_table_lookup(names, GSIZE_TO_POINTER(address));
    if (known && memcmp(known, &code, offsetof(CodeName, name)) == 0)
        return known;
    if (!make_name(walk, &code))
        return NULL;
    code.lines = read_lines(walk, &code);
    if (g_hash_table_size(names) >= MOST_NAMES)
        g_hash_table_remove_all(names);
    g_hash_table_insert(names, GSIZE_TO_POINTER(address), known = g_memdup2(&code, sizeof code));
    return known;
}

static uint64_t read_innermost_frame(const Walk *walk, uint64_t state)
{
    uint64_t frame = read_field(walk, state, CPYTHON_THREAD_FRAME, WORD);
    unsigned minor = walk->layout->minor;
    if (frame && (minor == 11 || minor == 12))
        return snapshot_read(walk->snapshot, frame + (minor == 11 ? WORD : 0), WORD);
    return frame;
}

/* A thread's id is its pthread_t, which the C library puts just above the thread's stack. Only the
 * first thread's stack lies above all ids, and its state is the oldest, at the end of the list.
 * This works after a fork and in a container, where the kernel's id for the thread would not. */
static void find_thread(const Walk *walk, uint64_t sp, CpythonThread *thread)
{
    uint64_t nearest_id = UINT64_MAX, oldest_id = 0;
    g_autoptr(GArray) states = g_array_new(false, false, WORD);
    uint64_t interpreter = read_field(walk, walk->layout->runtime, CPYTHON_FIRST_INTERPRETER, WORD);
    for (int steps = 0; interpreter && steps < MOST_THREADS; steps++) {
        uint64_t state = read_field(walk, interpreter, CPYTHON_FIRST_THREAD, WORD);
        for (; state && steps < MOST_THREADS; steps++) {
            oldest_id = read_field(walk, state, CPYTHON_THREAD_ID, WORD);
            nearest_id = oldest_id > sp ? MIN(nearest_id, oldest_id) : nearest_id;
            g_array_append_val(states, state);
            state = read_field(walk, state, CPYTHON_NEXT_THREAD, WORD);
        }
        interpreter = read_field(walk, interpreter, CPYTHON_NEXT_INTERPRETER, WORD);
    }
    thread->id = nearest_id != UINT64_MAX ? nearest_id : oldest_id;
    thread->state = 0;
    for (guint i = 0; i < states->len && !thread->state; i++) {
        uint64_t state = g_array_index(states, uint64_t, i);
        if (read_field(walk, state, CPYTHON_THREAD_ID, WORD) == thread->id &&
            read_innermost_frame(walk, state))
            thread->state = state;
    }
}

static uint64_t find_bytecode(const Walk *walk, const Link *link)
{
    if (link->copy == 0)
        return link->code + walk->layout->offsets[CPYTHON_CODE_BYTECODE];
    uint64_t copies = read_field(walk, link->code, CPYTHON_CODE_COPIES, WORD);
    return snapshot_read(walk->snapshot, copies + (1 + (uint64_t)link->copy) * WORD, WORD);
}

/* How many bytes into its bytecode a frame is. */
static int64_t find_offset(const Walk *walk, const Link *link, const CpythonFrame *frame)
{
    if (walk->layout->minor < 11)
        return (int64_t)(int32_t)link->place * (walk->layout->minor == 10 ? 2 : 1);
    int64_t offset = (int64_t)(link->place - frame->trace_start);
    /* A frame that has yet to start is just before its code. Any further, and it is elsewhere. */
    return offset >= -2 ? offset : INT64_MAX;
}

/* Adds the frame unless it is one of the interpreter's own. Returns false if it is no frame. */
static bool add_frame(const Walk *walk, const Link *link, GArray *frames)
{
    unsigned minor = walk->layout->minor;
    if (minor >= 12 && link->entry >= OWNED_BY_C) {
        if (frames->len > 0)
            g_array_index(frames, CpythonFrame, frames->len - 1).is_first = true;
        return true;
    }
    const CodeName *code = name_code(walk, link->code);
    if (!code)
        return false;
    CpythonFrame frame = {code->name, link->address, link->address + 1, minor < 12 && link->entry,
                          link->code};
    if (minor >= 11) {
        frame.trace_start = find_bytecode(walk, link);
        frame.trace_end = frame.trace_start + code->length * sizeof(uint16_t) + 1;
    }
    frame.place = place_in(code, find_offset(walk, link, &frame));
    /* Code with no line is a shim, such as the one that checks what __init__ returns. */
    if (code->first_line > 0 || minor < 13)
        g_array_append_val(frames, frame);
    return true;
}

static Link read_link(const Walk *walk, uint64_t frame)
{
    const CpythonLayout *layout = walk->layout;
    bool is_old = layout->minor < 11, has_copies = layout->is_free_threaded && layout->minor >= 14;
    return (Link){
        .address = frame,
        /* From 3.14, the lowest bits of a reference are flags. */
        .code = read_field(walk, frame, CPYTHON_FRAME_CODE, WORD) & ~UINT64_C(3),
        .place = read_field(walk, frame, CPYTHON_FRAME_PLACE, is_old ? sizeof(int32_t) : WORD),
        .copy = has_copies ? read_field(walk, frame, CPYTHON_FRAME_COPY, sizeof(uint32_t)) : 0,
        .entry = is_old ? 1 : read_field(walk, frame, CPYTHON_FRAME_ENTRY, 1),
    };
}

/* Frames change within microseconds and code objects do not, so all frames are read first. */
static bool walk_frames(const Walk *walk, uint64_t frame, GArray *frames)
{
    g_autoptr(GArray) links = g_array_new(false, false, sizeof(Link));
    for (; frame; frame = read_field(walk, frame, CPYTHON_FRAME_CALLER, WORD)) {
        Link link = read_link(walk, frame);
        if (links->len == MOST_FRAMES)
            return false;
        g_array_append_val(links, link);
    }
    g_array_set_size(frames, 0);
    EACH (const Link, link, links) {
        if (!add_frame(walk, link, frames))
            return false;
    }
    CpythonFrame *all = (CpythonFrame *)frames->data;
    for (guint i = 0; i < frames->len / 2; i++) {
        CpythonFrame inner = all[i];
        all[i] = all[frames->len - 1 - i];
        all[frames->len - 1 - i] = inner;
    }
    return frames->len > 0 && all->is_first;
}

bool cpython_read_frames(CpythonReader *reader, CpythonThread *thread, pid_t tid, uint64_t sp,
                         Snapshot *snapshot, GArray *frames)
{
    Walk walk = {reader, &reader->layout, snapshot};
    thread->blocks = thread->blocks ?: g_array_new(false, false, WORD);
    for (int tries = 0; tries < TRIES; tries++) {
        snapshot_begin(snapshot, tid, thread->blocks);
        if (!thread->state ||
            read_field(&walk, thread->state, CPYTHON_THREAD_ID, WORD) != thread->id ||
            !read_innermost_frame(&walk, thread->state))
            find_thread(&walk, sp, thread);
        bool is_whole =
            thread->state && walk_frames(&walk, read_innermost_frame(&walk, thread->state), frames);
        snapshot_list_used(snapshot, thread->blocks);
        if (!is_whole)
            continue;
        /* A generator that yields is cut off from its callers, and then seems to be the outermost
         * frame. So a new outermost frame is believed only when it is seen twice. */
        const char *before = thread->root;
        thread->root = g_array_index(frames, CpythonFrame, 0).name;
        if (thread->root == before)
            return true;
    }
    return false;
}
