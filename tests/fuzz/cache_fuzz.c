/* An entry of the cache that holds the calls at each address, past its checksums. */
#include "fuzz.h"
#include "record/symbols/cache/known_calls.h"

enum { ADDRESSES = 32, ROOM = 4 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    KnownCalls *known =
        known_calls_parse("key", g_array_append_vals(g_array_new(false, false, 1), data, size));
    for (uint64_t address = 0; address < ADDRESSES; address++) {
        KnownCall calls[ROOM];
        size_t count = known_calls_find(known, address, calls, ROOM);
        for (size_t i = 0; i < count; i++)
            g_assert(strlen(calls[i].name ?: "") < size &&
                     (!calls[i].line.file || strlen(calls[i].line.file->path) < size));
        if (count)
            known_calls_add(known, address + ADDRESSES, calls, count);
    }
    known_calls_free(known_calls_parse(NULL, known_calls_pack(known)));
    known_calls_free(known);
    return 0;
}
