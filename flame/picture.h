/* What svg.c, boxes.c and trim.c share while they write one document. Private to flame/. */
#pragma once
#include "flame/colour.h"
#include "flame/layout.h"
#include "flame/style.h"

enum {
    PICTURE_MARGIN = 10,
    PICTURE_LONGEST_NAME = 1000, /* in a picture of bounded size, where one could take it all */
};
#define PICTURE_VANISHED " stroke=\"#2456a6\" stroke-dasharray=\"3 2\""

/* A name as the picture shows it. */
typedef struct {
    const FlameName *name;
    char *label, *note; /* escaped for XML */
    FlameSwatch swatch;
    uint32_t colour;
} PictureFrame;

/* How a box's own weight changed, with that of the code inlined into it. */
typedef struct {
    double amount;
    bool is_coloured;
} BoxChange;

typedef enum {
    BOX_LEFT_OUT,
    BOX_LISTED, /* in the tables, from which the script draws */
    BOX_DRAWN,  /* also in the picture that shows without scripts */
} BoxFate;

typedef struct {
    const FlameTree *tree;
    FlameStyle style; /* with its defaults filled in */
    char *unit;       /* escaped for XML */
    FlameLayout layout;
    BoxFate *fates;     /* by box */
    bool is_trimmed;    /* the bound on its size cost it boxes */
    GArray *frames;     /* of PictureFrame: the names that the boxes use */
    uint32_t *frame_of; /* by name: its place in `frames` */
    double span;        /* the weight that the full width stands for */
    double total;       /* the weight that shares are taken of */
    double least;       /* narrower boxes are left to the script */
    BoxChange *changes; /* by node; NULL unless the tree is differential */
    double most_change; /* of any box that is coloured */
    double top;         /* of the highest row, in pixels */
    uint32_t rows;
} Picture;

/* Any bytes as XML text, which the caller frees. */
char *picture_escape(const char *bytes);
/* The same for text that is safe already (see name.h). */
char *picture_escape_safe(const char *text);

/* How many letters a box of that weight has room for, or 0 if too few for a label. */
int picture_columns(const Picture *picture, double weight);

/* Lowers the fates of the narrowest boxes, until the others take about `bytes`. */
void picture_trim(Picture *picture, double bytes);

/* The boxes that are drawn. */
void picture_write_boxes(const Picture *picture, GString *out);
/* The frames and boxes that are not left out, as tab-separated tables for standalone.js. */
void picture_write_tables(const Picture *picture, GString *out);
