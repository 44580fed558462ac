#include "data/profile/runtime_frame.h"

static guint hash_frame(const void *key)
{
    const RuntimeFrame *frame = key;
    return (g_direct_hash(frame->frame.name) * 31 + g_direct_hash(frame->file)) * 31 + frame->line;
}

static gboolean are_equal(const void *left, const void *right)
{
    const RuntimeFrame *a = left, *b = right;
    return a->frame.name == b->frame.name && a->frame.kind == b->frame.kind &&
           a->frame.tier == b->frame.tier && a->file == b->file && a->line == b->line;
}

/* Not g_intern_string(), which leaks its whole table each time that grows by 2048 texts. */
const char *runtime_frame_intern_text(const char *text)
{
    static GStringChunk *all;
    all = all ?: g_string_chunk_new(4096);
    return g_string_chunk_insert_const(all, text);
}

const RuntimeFrame *runtime_frame_intern(RuntimeFrame frame)
{
    static GHashTable *all;
    all = all ?: g_hash_table_new(hash_frame, are_equal);
    RuntimeFrame *known = g_hash_table_lookup(all, &frame);
    if (!known)
        g_hash_table_add(all, known = g_memdup2(&frame, sizeof frame));
    return known;
}
