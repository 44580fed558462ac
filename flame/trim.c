/* Chooses the boxes of a picture that must fit in so many bytes. */
#include "flame/picture.h"

#include <string.h>

/* Roughly what the markup takes, without the names in it. */
enum {
    DRAWN_BYTES = 135,
    LABEL_BYTES = 75,
    DRAWN_CHANGE_BYTES = 55,
    LISTED_BYTES = 13,
    LISTED_CHANGE_BYTES = 20,
    FRAME_BYTES = 12,
};

typedef struct {
    double width;
    uint32_t depth, index;
    uint32_t drawn_bytes, listed_bytes;
} Candidate;

/* Of a number whose order is that of wider boxes first, and then of outer ones first. The bits of
 * doubles that are not negative have the order of their values. */
static unsigned digit_of(const Candidate *candidate, size_t place)
{
    uint64_t width;
    memcpy(&width, &candidate->width, sizeof width);
    return place < sizeof candidate->depth ? candidate->depth >> 8 * place & 0xff
                                           : ~width >> 8 * (place - sizeof candidate->depth) & 0xff;
}

/* In this order a box comes after its caller, so any first part of the list is a whole graph. It is
 * a radix sort, as qsort() took a third of the time to draw a large tree. Takes `list`. */
static Candidate *sort_wider_first(Candidate *list, guint count)
{
    enum { PLACES = sizeof list->depth + sizeof list->width };
    guint starts[PLACES][256] = {0};
    for (guint i = 0; i < count; i++)
        for (size_t place = 0; place < PLACES; place++)
            starts[place][digit_of(&list[i], place)]++;
    g_autofree Candidate *spare = g_new(Candidate, count);
    for (size_t place = 0; place < PLACES; place++) {
        if (starts[place][digit_of(list, place)] == count)
            continue;
        for (guint digit = 0, sum = 0; digit < 256; digit++) {
            sum += starts[place][digit];
            starts[place][digit] = sum - starts[place][digit];
        }
        Candidate *sorted = spare;
        for (guint i = 0; i < count; i++)
            sorted[starts[place][digit_of(&list[i], place)]++] = list[i];
        spare = list;
        list = sorted;
    }
    return list;
}

static const FlameBox *box_at(const Picture *picture, uint32_t index)
{
    return &g_array_index(picture->layout.boxes, FlameBox, index);
}

static Candidate *rank_boxes(const Picture *picture)
{
    const FlameTree *tree = picture->tree;
    guint count = picture->layout.boxes->len;
    Candidate *ranked = g_new(Candidate, count);
    for (guint i = 0; i < count; i++)
        ranked[i] = (Candidate){box_at(picture, i)->width, box_at(picture, i)->depth, i};
    ranked = sort_wider_first(ranked, count);

    g_autofree bool *is_listed = g_new0(bool, tree->names->len);
    for (Candidate *each = ranked; each < ranked + count; each++) {
        uint32_t number = flame_node(tree, box_at(picture, each->index)->node)->name;
        const FlameName *name = flame_name(tree, number);
        size_t text = MIN(name->length, PICTURE_LONGEST_NAME) + strlen(name->note ?: "");
        int columns = picture_columns(picture, each->width);
        each->listed_bytes = LISTED_BYTES + tree->differential * LISTED_CHANGE_BYTES +
                             (is_listed[number] ? 0 : FRAME_BYTES + text);
        is_listed[number] = true;
        if (each->width >= picture->least)
            each->drawn_bytes = DRAWN_BYTES + tree->differential * DRAWN_CHANGE_BYTES + text +
                                (columns ? LABEL_BYTES + MIN(text, (size_t)columns) : 0);
    }
    return ranked;
}

void picture_trim(Picture *picture, double bytes)
{
    guint count = picture->layout.boxes->len;
    g_autofree Candidate *ranked = rank_boxes(picture);
    /* A box takes ten times more to draw than to list, and the script draws all that is listed. So
     * drawing gets what the tables leave, or else two fifths. */
    double all_listed = 0;
    for (guint i = 0; i < count; i++)
        all_listed += ranked[i].listed_bytes;
    double for_drawing = MAX(bytes - all_listed, 0.4 * bytes);
    for (guint i = 0; i < count; i++) {
        for_drawing -= ranked[i].drawn_bytes;
        bool is_drawn = ranked[i].drawn_bytes && for_drawing >= 0;
        bytes -= ranked[i].listed_bytes + (is_drawn ? ranked[i].drawn_bytes : 0);
        BoxFate *fate = &picture->fates[ranked[i].index];
        BoxFate allowed = i == 0      ? BOX_DRAWN
                          : bytes < 0 ? BOX_LEFT_OUT
                          : is_drawn  ? BOX_DRAWN
                                      : BOX_LISTED;
        picture->is_trimmed |= allowed < *fate;
        picture->layout.partial |= allowed == BOX_LEFT_OUT;
        *fate = allowed;
    }
}
