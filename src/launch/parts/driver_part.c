/* Keeps a driver beside the launch: starts it, serves it, and sees that it ends. */
#include "launch/parts/driver_part.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "launch/parts/driver_session.h"
#include "launch/parts/extra_keys.h"
#include "launch/parts/parts.h"

#include <glib-unix.h>
#include <math.h>

enum { POLL_MS = 10 };
/* How long a driver may be silent, unless it asks for longer, and may stay after the launch. */
static const double TIMEOUT_S = 30, FAREWELL_S = 5;

typedef struct {
    LaunchPart part;
    char *program;
    GStrv command;
    DriverSession session; /* its process is NULL once the driver has gone */
    guint watch, exit_watch, wake;
    double heard_s; /* when it last spoke or was answered, on the monotonic clock */
    char *failure;  /* that came before the launch could be failed */
} DriverPart;

static void dismiss(DriverPart *self)
{
    g_clear_handle_id(&self->watch, g_source_remove);
    g_clear_handle_id(&self->exit_watch, g_source_remove);
    g_clear_handle_id(&self->wake, g_source_remove);
    g_clear_pointer(&self->session.process, driver_process_free);
}

/* A driver trips over a program that has crashed or is being stopped, and is then not to blame. */
static bool is_excused(const DriverPart *self)
{
    const Launch *launch = self->session.launch;
    if (self->session.alive || launch->ticks->len == 0)
        return false;
    return launch->stopped || !launch->exited ? launch->windows->len > 0 || launch->signal
                                              : launch->exit != 0;
}

static void blame(DriverPart *self, const char *cause)
{
    g_autofree char *tail = driver_process_log_tail(self->session.process);
    self->failure = g_strconcat("the driver ", cause, *tail ? "; it said:\n" : "", tail, NULL);
    dismiss(self);
    if (self->session.launch->ticks->len > 0)
        launch_fail(self->session.launch, "%s", self->failure);
}

static bool check_exit(const DriverSession *session, int status, GError **error)
{
    if (status < 0)
        return error_set(error, "was killed by signal %d (%s)", -status, g_strsignal(-status));
    if (status > 0)
        return error_set(error, "exited with status %d", status);
    return session->started || error_set(error, "exited before it sent `start`");
}

/* Reads and obeys. `*finished` is set once the driver has exited and all that it wrote is done. */
static bool converse(DriverPart *self, int wait_ms, bool *finished, GError **error)
{
    DriverSession *session = &self->session;
    int status = 0;
    bool exited = driver_process_has_ended(session->process, &status);
    if (!driver_process_read(session->process, wait_ms, error))
        return false;
    if (exited && status == 0)
        driver_process_end_line(session->process);
    if (!driver_session_advance(session, error))
        return false;
    if (session->spoke || session->waiting)
        self->heard_s = clock_now_s();
    session->spoke = false;
    *finished = exited && (status != 0 || !session->waiting);
    if (*finished)
        return check_exit(session, status, error);
    return clock_now_s() - self->heard_s <= session->timeout_s ||
           error_set(error, "hung: it sent nothing for %g s (it may ask for longer with `timeout`)",
                     session->timeout_s);
}

static void serve(DriverPart *self, int wait_ms)
{
    if (!self->session.process)
        return;
    g_autoptr(GError) error = NULL;
    bool finished = false;
    if (!converse(self, wait_ms, &finished, &error) && !is_excused(self)) {
        blame(self, error->message);
    } else if (error || finished) {
        dismiss(self);
        launch_stop(self->session.launch);
    }
}

static gboolean on_wake(gpointer data);

/* Serves from the main loop, and arranges to be there when a timed wait ends. */
static void attend(DriverPart *self)
{
    const DriverSession *session = &self->session;
    serve(self, 0);
    g_clear_handle_id(&self->wake, g_source_remove);
    if (!session->process)
        return;
    if (driver_process_closed_output(session->process))
        g_clear_handle_id(&self->watch, g_source_remove);
    double left_s = session->wait_until - launch_now(session->launch);
    if (session->waiting && left_s < 1)
        self->wake = g_timeout_add((guint)ceil(fmax(left_s, 0) * 1e3), on_wake, self);
}

static gboolean on_wake(gpointer data)
{
    ((DriverPart *)data)->wake = 0;
    attend(data);
    return G_SOURCE_REMOVE;
}

static gboolean on_output(int fd G_GNUC_UNUSED, GIOCondition condition G_GNUC_UNUSED, gpointer data)
{
    attend(data);
    return G_SOURCE_CONTINUE;
}

static gboolean on_exited(int fd G_GNUC_UNUSED, GIOCondition condition G_GNUC_UNUSED, gpointer data)
{
    ((DriverPart *)data)->exit_watch = 0;
    attend(data);
    return G_SOURCE_REMOVE;
}

/* Outside the main loop, a signal to simmer only waits. */
static bool is_interrupted(const Launch *launch)
{
    return launch->signal || interrupt_is_queued();
}

static bool prepare(LaunchPart *part, Launch *launch, GError **error)
{
    DriverPart *self = (DriverPart *)part;
    DriverSession *session = &self->session;
    g_autofree char *log_path = g_build_filename(launch->folder, "driver.txt", NULL);
    if (!(session->process = driver_process_start(self->program, self->command, log_path, error)))
        return false;
    double began_s = self->heard_s = clock_now_s();
    while (session->process && !session->started) {
        double limit_s = fmin(session->timeout_s, launch->plan.cap_s);
        g_autofree char *cause = g_strdup_printf("hung: it did not send `start` in %g s", limit_s);
        if (is_interrupted(launch))
            dismiss(self);
        else if (clock_now_s() - began_s > limit_s)
            blame(self, cause);
        else
            serve(self, POLL_MS);
    }
    return true;
}

static void started(LaunchPart *part, Launch *launch)
{
    DriverPart *self = (DriverPart *)part;
    self->session.alive = true;
    if (self->failure)
        launch_fail(launch, "%s", self->failure);
    const DriverProcess *process = self->session.process;
    if (!process)
        return;
    self->watch =
        g_unix_fd_add(driver_process_output_fd(process), G_IO_IN | G_IO_HUP, on_output, self);
    self->exit_watch =
        g_unix_fd_add(driver_process_exit_fd(process), G_IO_IN | G_IO_HUP, on_exited, self);
    attend(self);
}

static void tick(LaunchPart *part, Launch *launch G_GNUC_UNUSED)
{
    attend((DriverPart *)part);
}

static void stopping(LaunchPart *part, Launch *launch G_GNUC_UNUSED)
{
    ((DriverPart *)part)->session.alive = false;
}

/* The driver gets a moment for its last keys. One that says nothing even now has hung. */
static void ended(LaunchPart *part, Launch *launch)
{
    DriverPart *self = (DriverPart *)part;
    self->session.alive = false;
    double ended_s = clock_now_s();
    while (self->session.process && clock_now_s() - ended_s < FAREWELL_S && !is_interrupted(launch))
        serve(self, POLL_MS);
    bool crashed = launch->exited && !launch->stopped && launch->exit != 0;
    if (self->session.process && self->heard_s < ended_s && !is_interrupted(launch) && !crashed)
        blame(self, "hung: it neither spoke nor exited when the launch ended");
    dismiss(self);
}

static void describe(LaunchPart *part, Launch *launch, cJSON *result)
{
    extra_keys_add(((DriverPart *)part)->session.keys, "driver", result, launch->warnings);
}

static void free_part(LaunchPart *part)
{
    DriverPart *self = (DriverPart *)part;
    dismiss(self);
    cJSON_Delete(self->session.keys);
    g_free(self->program);
    g_strfreev(self->command);
    g_free(self->failure);
    g_free(self);
}

bool driver_part_add_command(Launch *launch, char **command, GError **error)
{
    char *program = g_find_program_in_path(command[0]);
    if (!program)
        return error_set(error, "cannot start the driver '%s': no such program, or not executable",
                         command[0]);
    DriverPart *self = g_new(DriverPart, 1);
    *self = (DriverPart){
        .part = {.prepare = prepare,
                 .started = started,
                 .tick = tick,
                 .stopping = stopping,
                 .ended = ended,
                 .describe = describe,
                 .free = free_part},
        .program = program,
        .command = g_strdupv(command),
        .session = {.launch = launch,
                    .timeout_s = TIMEOUT_S,
                    .keys = cJSON_CreateObject(),
                    .opened.t = NAN},
    };
    launch_add_part(launch, &self->part);
    return true;
}

bool driver_part_add(Launch *launch, GError **error)
{
    if (!launch->options->driver)
        return true;
    g_auto(GStrv) command = NULL;
    g_autoptr(GError) fault = NULL;
    if (!g_shell_parse_argv(launch->options->driver, NULL, &command, &fault))
        return error_set_usage(error, "--driver: %s", fault->message);
    return driver_part_add_command(launch, command, error);
}
