#include "remote/agent_control.h"

#include "remote/agent_role.h"
#include "remote/track.h"
#include "symbols/debug/symbol_folders.h"

#include <glib-unix.h>
#include <math.h>
#include <string.h>

/* Every report costs the host's sshd some CPU beside the launch, so they are few and short. The
 * whole log follows at the end. */
static const double REPORT_EVERY_S = 0.25;
enum { LOG_PER_REPORT = 8 * 1024, SHOWN_PER_REPORT = 4 * 1024 * 1024 };
/* Nobody will see what the program does with a longer grace. */
static const double ORPHAN_GRACE_S = 1;

struct Control {
    LaunchPart part;
    Launch *launch;
    Channel *channel;
    Role *role; /* or NULL */
    guint listener;
    bool running;

    guint32 stop_after_windows;
    TrackCursor sent;
    double reported_t;
    bool reported_ready;
    GString *output;       /* whole lines, not yet sent */
    GHashTable *build_ids; /* path of mapped code -> its id, or else its base name */
};

static void report(Control *control)
{
    if (control->output->len)
        channel_post_bytes(control->channel, MESSAGE_OUTPUT, control->output->str,
                           control->output->len);
    g_string_truncate(control->output, 0);
    if (control->role)
        role_post_marks(control->role, !control->running);
    track_post_progress(control->channel, control->launch, control->stop_after_windows,
                        &control->sent);
    control->reported_t = launch_now(control->launch);
    control->reported_ready = !isnan(control->launch->first);
}

static void stop(Control *control, const Message *message)
{
    int signal = 0;
    const char *failure = NULL;
    message_get(message, &signal, &failure);
    if (signal)
        control->launch->signal = signal;
    if (*failure)
        launch_fail(control->launch, "%s", failure);
    else
        launch_stop(control->launch);
}

void control_obey(Control *control, const Message *message)
{
    if (message->kind == MESSAGE_STOP && control->running)
        stop(control, message);
    else if (message->kind == MESSAGE_GRID && control->role && control->running)
        role_start_grid(control->role, message);
    else if (message->kind == MESSAGE_WINDOWS && control->role)
        control->sent.windows =
            MIN(control->sent.windows, role_set_windows(control->role, message));
}

static void listen_once(Control *control)
{
    g_autoptr(GError) loss = NULL;
    for (Message *message; (message = channel_poll(control->channel, &loss));) {
        control_obey(control, message);
        message_free(message);
    }
    if (loss && control->listener) {
        g_clear_handle_id(&control->listener, g_source_remove);
        control->launch->plan.grace_s = fmin(control->launch->plan.grace_s, ORPHAN_GRACE_S);
        launch_fail(control->launch, "%s", loss->message);
    }
}

static gboolean on_input(G_GNUC_UNUSED int input, G_GNUC_UNUSED GIOCondition condition,
                         void *control)
{
    listen_once(control);
    return G_SOURCE_CONTINUE;
}

static bool on_prepare(LaunchPart *part, Launch *launch, G_GNUC_UNUSED GError **error)
{
    Control *control = (Control *)part;
    control->stop_after_windows = launch->plan.stop_after_windows;
    return true;
}

static void on_started(LaunchPart *part, Launch *launch)
{
    Control *control = (Control *)part;
    control->running = true;
    control->listener = g_unix_fd_add(channel_input(control->channel), G_IO_IN, on_input, control);
    g_autoptr(cJSON) identity = launch_describe_start(launch);
    g_autofree char *line = json_to_line(identity);
    channel_post(control->channel, MESSAGE_STARTED, (guint64)launch->origin_ns, line);
    report(control);
}

static void on_line(LaunchPart *part, Launch *launch, const char *text, size_t length)
{
    Control *control = (Control *)part;
    size_t room = launch->options->show_output ? SHOWN_PER_REPORT : LOG_PER_REPORT;
    if (control->output->len > room)
        g_string_assign(control->output, "[simmer: lines left out]\n");
    g_string_append_c(g_string_append_len(control->output, text, (gssize)length), '\n');
    /* The next role is waiting for this. */
    if (!control->reported_ready && !isnan(launch->first))
        report(control);
}

/* The file is read now, because the program may delete it. */
static void on_task(LaunchPart *part, Launch *launch, const TaskEvent *event)
{
    Control *control = (Control *)part;
    if (event->kind != TASK_MAPPED || !launch->options->symbols->len ||
        g_hash_table_contains(control->build_ids, event->name))
        return;
    char *id = build_id_of_file(event->name);
    g_hash_table_insert(control->build_ids, g_strdup(event->name),
                        id ? id : g_path_get_basename(event->name));
}

static void on_tick(LaunchPart *part, Launch *launch)
{
    Control *control = (Control *)part;
    listen_once(control);
    if (!channel_is_backed_up(control->channel) &&
        launch_now(launch) - control->reported_t >= REPORT_EVERY_S)
        report(control);
}

static void on_free(LaunchPart *part)
{
    Control *control = (Control *)part;
    g_clear_handle_id(&control->listener, g_source_remove);
    g_string_free(control->output, true);
    g_hash_table_unref(control->build_ids);
    g_free(control);
}

Control *control_add(Launch *launch, Channel *channel, bool is_role)
{
    Control *control = g_new(Control, 1);
    *control = (Control){
        .part = {.prepare = on_prepare,
                 .started = on_started,
                 .line = on_line,
                 .task = on_task,
                 .tick = on_tick,
                 .free = on_free},
        .launch = launch,
        .channel = channel,
        .output = g_string_new(NULL),
        .build_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    launch_add_part(launch, &control->part);
    control->role = is_role ? role_add(launch, channel) : NULL;
    return control;
}

static GStrv list_build_ids(const Control *control)
{
    g_autoptr(GStrvBuilder) ids = g_strv_builder_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, control->build_ids);
    for (void *id; g_hash_table_iter_next(&each, NULL, &id);)
        g_strv_builder_add(ids, id);
    return g_strv_builder_end(ids);
}

void control_report_end(Control *control)
{
    const Launch *launch = control->launch;
    control->running = false;
    g_clear_handle_id(&control->listener, g_source_remove);
    report(control);
    bool failed = launch->failure || launch->signal || (launch->exit != 0 && !launch->stopped);
    g_auto(GStrv) ids = list_build_ids(control);
    channel_post(control->channel, MESSAGE_ENDED, failed, launch->stopped, ids);
}
