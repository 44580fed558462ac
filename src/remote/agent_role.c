#include "remote/agent_role.h"

#include "remote/track.h"

#include <math.h>

/* Ops that are reported this close together make one mark. That bounds their number, and spreads a
 * buffer's worth of lines over the time that it took to fill. */
static const double MARK_S = 0.005;

struct Role {
    LaunchPart part;
    Launch *launch;
    Channel *channel;

    double grid_start, grid_step;
    guint timer;
    GArray *edges; /* of Tick */
    guint edges_sent;

    GArray *marks; /* of OpMark, not yet sent; the last may still grow */
    double mark_opened, ops_marked;
};

static void mark_ops(Role *role)
{
    if (role->launch->ops == role->ops_marked)
        return;
    OpMark mark = {launch_now(role->launch), role->launch->ops};
    if (!role->marks->len || mark.t - role->mark_opened > MARK_S) {
        role->mark_opened = mark.t;
        g_array_set_size(role->marks, role->marks->len + 1);
    }
    g_array_index(role->marks, OpMark, role->marks->len - 1) = mark;
    role->ops_marked = mark.ops;
}

void role_post_marks(Role *role, bool last)
{
    GVariantBuilder edges = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("ad"));
    for (; role->edges_sent < role->edges->len; role->edges_sent++)
        g_variant_builder_add(&edges, "d", g_array_index(role->edges, Tick, role->edges_sent).t);
    bool growing =
        !last && role->marks->len && launch_now(role->launch) - role->mark_opened <= MARK_S;
    guint whole = role->marks->len - growing;
    channel_post(role->channel, MESSAGE_MARKS, g_variant_builder_end(&edges),
                 g_variant_new_fixed_array(G_VARIANT_TYPE("(dd)"), role->marks->data, whole,
                                           sizeof(OpMark)));
    g_array_remove_range(role->marks, 0, whole);
}

static double next_edge_time(const Role *role)
{
    return role->grid_start + role->edges->len * role->grid_step;
}

static gboolean on_edge(void *data);

static void schedule_edge(Role *role)
{
    double wait_ms = ceil(1e3 * (next_edge_time(role) - launch_now(role->launch)));
    role->timer = g_timeout_add_full(G_PRIORITY_HIGH, fmax(wait_ms, 0), on_edge, role, NULL);
}

/* Edges that were missed get this reading too, so that an index means the same to every role. */
static gboolean on_edge(void *data)
{
    Role *role = data;
    Tick edge = launch_read_edge(role->launch);
    do
        g_array_append_val(role->edges, edge);
    while (next_edge_time(role) <= edge.t);
    schedule_edge(role);
    return G_SOURCE_REMOVE;
}

void role_start_grid(Role *role, const Message *grid)
{
    message_get(grid, &role->grid_start, &role->grid_step);
    schedule_edge(role);
}

guint32 role_set_windows(Role *role, const Message *windows)
{
    Launch *launch = role->launch;
    guint32 kept = 0, from = 0, to = 0;
    g_autoptr(GVariant) added = NULL;
    const char *unit = NULL;
    message_get(windows, &kept, &added, &unit);
    g_array_set_size(launch->windows, MIN(kept, launch->windows->len));
    GVariantIter each;
    g_variant_iter_init(&each, added);
    for (double ops; g_variant_iter_next(&each, "(uud)", &from, &to, &ops);) {
        if (from < to && to < role->edges->len)
            launch_add_window(launch, g_array_index(role->edges, Tick, from),
                              g_array_index(role->edges, Tick, to), ops, false, NULL);
    }
    g_free(launch->plan.unit);
    launch->plan.unit = g_strdup(unit);
    return kept;
}

static bool on_prepare(G_GNUC_UNUSED LaunchPart *part, Launch *launch, GError **error)
{
    if (launch->plan.own_windows)
        return error_set(error, "a role shares the scenario's windows, so it cannot be a workload "
                                "or a driver that announces its own");
    launch->plan.own_windows = true;
    /* The scenario counts the windows that all its roles have settled in. */
    launch->plan.stop_after_windows = 0;
    return true;
}

static void on_line(LaunchPart *part, G_GNUC_UNUSED Launch *launch, G_GNUC_UNUSED const char *text,
                    G_GNUC_UNUSED size_t length)
{
    mark_ops((Role *)part);
}

/* What the program does from here on is not its ordinary work. */
static void stop_grid(LaunchPart *part, G_GNUC_UNUSED Launch *launch)
{
    g_clear_handle_id(&((Role *)part)->timer, g_source_remove);
}

static int find_first_settled(const Launch *launch)
{
    ScoreInput input = launch_score_input(launch);
    Score score = score_launch(&input);
    return score.settled_count ? (int)score.first_settled : -1;
}

/* Only now is a JIT's compile work known, and with it when this role settled. A role that never
 * did keeps its own rules, which give no cost and say why. */
static void on_named(LaunchPart *part, Launch *launch)
{
    Role *role = (Role *)part;
    int own = find_first_settled(launch), shared = -1;
    channel_post(role->channel, MESSAGE_FIRST_SETTLED, own);
    g_autoptr(Message) answer = channel_expect(role->channel, MESSAGE_FIRST_SETTLED, NULL);
    if (answer)
        message_get(answer, &shared);
    if (own < 0 || shared < own || (guint)shared >= launch->windows->len)
        return;
    launch->plan.rules.settle_s = g_array_index(launch->windows, Window, shared).t0;
    launch->plan.rules.idle_wait_s = 0;
}

static void on_free(LaunchPart *part)
{
    Role *role = (Role *)part;
    stop_grid(part, NULL);
    g_array_unref(role->edges);
    g_array_unref(role->marks);
    g_free(role);
}

Role *role_add(Launch *launch, Channel *channel)
{
    Role *role = g_new(Role, 1);
    *role = (Role){
        .part = {.prepare = on_prepare,
                 .line = on_line,
                 .stopping = stop_grid,
                 .ended = stop_grid,
                 .named = on_named,
                 .free = on_free},
        .launch = launch,
        .channel = channel,
        .edges = g_array_new(false, false, sizeof(Tick)),
        .marks = g_array_new(false, false, sizeof(OpMark)),
    };
    launch_add_part(launch, &role->part);
    return role;
}
