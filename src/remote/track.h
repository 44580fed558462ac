/* A copy of what a launch has measured so far, kept on our side of the connection. It shows
 * progress, and it is what remains if the host is lost. */
#pragma once
#include "launch/launch.h"
#include "remote/channel.h"

/* Sent in MESSAGE_MARKS: by time `t`, the launch had done `ops` ops. */
typedef struct {
    double t, ops;
} OpMark;

typedef struct {
    double first, ops;
    double window_s;
    guint32 stop_after_windows;
    ScoreRules rules;
    char *unit;      /* "" until it is known */
    GArray *ticks;   /* of Tick; never empty */
    GArray *windows; /* of Window, without extras */
    /* Of a role: */
    GArray *edges; /* of double: when it read each edge of the grid */
    GArray *marks; /* of OpMark */
} Track;

Track *track_new(void);
void track_free(Track *track);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Track, track_free)

/* Takes a MESSAGE_PROGRESS or MESSAGE_MARKS. Drops times that go back, or beyond `latest_s`. */
void track_take(Track *track, const Message *message, double latest_s);

/* Valid until the next track_take(). */
ScoreInput track_score_input(const Track *track, bool running);

/* On the agent's side: how much of a launch has been sent. */
typedef struct {
    double t;
    guint32 windows;
} TrackCursor;

void track_post_progress(Channel *channel, const Launch *launch, guint32 stop_after_windows,
                         TrackCursor *sent);
