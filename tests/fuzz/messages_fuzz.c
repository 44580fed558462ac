/* What an agent sends, cut into pieces of any size, down to the figures of a lost launch. */
#include "fuzz.h"
#include "remote/track.h"

enum { LATEST_S = 100 };

static void take(Track *track, const Message *message)
{
    g_assert(message->kind != MESSAGE_BEAT && g_variant_is_normal_form(message->body));
    if (message->kind == MESSAGE_PROGRESS || message->kind == MESSAGE_MARKS)
        track_take(track, message, LATEST_S);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(MessageReader) reader = message_reader_new();
    g_autoptr(Track) track = track_new();
    size_t piece = size ? data[0] + 1U : 1;
    for (size_t at = 0; at < size; at += piece) {
        if (message_reader_feed(reader, data + at, MIN(piece, size - at), NULL) < 0)
            break;
        for (Message *message; (message = message_reader_pop(reader)); message_free(message))
            take(track, message);
    }
    ScoreInput input = track_score_input(track, false);
    Score score = score_launch(&input);
    g_autoptr(cJSON) result = cJSON_CreateObject();
    score_describe(&score, &input, result);
    return 0;
}
