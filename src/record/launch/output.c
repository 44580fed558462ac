#include "record/launch/output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <pty.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_LINE = 64 << 10, CHUNK_BYTES = 64 << 10, PIPE_BYTES = 1 << 20 };
/* Waking for each line would slow a chatty program, so small reads in a row are spaced out. */
enum { SMALL_READ_BYTES = 2048, HASTY_US = 300, PAUSE_US = 1000 };

struct Output {
    int fd, program_fd;
    guint source;
    OutputListener listener;
    GString *line;
    bool after_return; /* a CR has just ended a line, so an LF ends none */
    gint64 idle_since_us;
};

static bool open_terminal(int fds[2])
{
    struct termios modes;
    if (openpty(&fds[0], &fds[1], NULL, NULL, &(struct winsize){.ws_row = 40, .ws_col = 120}) !=
            0 ||
        tcgetattr(fds[1], &modes) != 0)
        return false;
    modes.c_oflag &= ~OPOST; /* so that the log has the bytes that were written */
    /* Nobody types here, so a read is to find the end of the file at once, and not wait. */
    modes.c_lflag &= ~ICANON;
    modes.c_cc[VMIN] = modes.c_cc[VTIME] = 0;
    return tcsetattr(fds[1], TCSANOW, &modes) == 0 && fcntl(fds[0], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(fds[1], F_SETFD, FD_CLOEXEC) == 0;
}

Output *output_open(bool terminal, OutputListener listener, GError **error)
{
    int fds[2];
    if (terminal ? !open_terminal(fds) : pipe2(fds, O_CLOEXEC) != 0) {
        error_set_errno(error, "cannot open a %s for the program's output",
                        terminal ? "terminal" : "pipe");
        return NULL;
    }
    /* A large pipe lets the program run on while simmer is busy. The default will do too. */
    fcntl(fds[0], F_SETPIPE_SZ, PIPE_BYTES);
    fcntl(fds[0], F_SETFL, O_NONBLOCK);
    Output *output = g_new(Output, 1);
    *output = (Output){
        .fd = fds[0], .program_fd = fds[1], .listener = listener, .line = g_string_new(NULL)};
    return output;
}

void output_free(Output *output)
{
    g_clear_handle_id(&output->source, g_source_remove);
    close(output->fd);
    if (output->program_fd >= 0)
        close(output->program_fd);
    g_string_free(output->line, true);
    g_free(output);
}

int output_program_fd(const Output *output)
{
    return output->program_fd;
}

static void end_line(Output *output)
{
    output->listener.line(output->line->str, output->line->len, output->listener.context);
    g_string_truncate(output->line, 0);
}

static void add_to_line(Output *output, const char *from, const char *to)
{
    g_string_append_len(output->line, from,
                        MIN(to - from, LONGEST_LINE - (gssize)output->line->len));
    output->after_return &= from == to;
}

/* A progress display redraws its line after a CR, and may never send an LF. */
static void cut_at_returns(Output *output, const char *bytes, const char *end)
{
    for (const char *at; (at = memchr(bytes, '\r', end - bytes)); bytes = at + 1) {
        add_to_line(output, bytes, at);
        if (output->line->len > 0) {
            end_line(output);
            output->after_return = true;
        }
    }
    add_to_line(output, bytes, end);
}

static void cut_lines(Output *output, const char *bytes, size_t length)
{
    const char *end = bytes + length;
    for (const char *at; (at = memchr(bytes, '\n', end - bytes)); bytes = at + 1) {
        cut_at_returns(output, bytes, at);
        if (!output->after_return)
            end_line(output);
        output->after_return = false;
    }
    cut_at_returns(output, bytes, end);
}

static void pass_on_wanted(Output *output, const char *bytes, int length)
{
    const GRegex *dropped = output->listener.dropped;
    for (int at = 0, from, to; at < length; at = to) {
        g_autoptr(GMatchInfo) match = NULL;
        from = to = length;
        if (dropped &&
            g_regex_match_full(dropped, bytes, length, at, G_REGEX_MATCH_NOTEMPTY, &match, NULL))
            g_match_info_fetch_pos(match, 0, &from, &to);
        output->listener.bytes(bytes + at, from - at, output->listener.context);
        cut_lines(output, bytes + at, from - at);
    }
}

/* Reads at most a pipeful, so that a flood cannot starve the rest. Returns -1 at the end. */
static ssize_t read_waiting(Output *output)
{
    char chunk[CHUNK_BYTES];
    ssize_t total = 0, length = 0;
    while (total < PIPE_BYTES && (length = read(output->fd, chunk, sizeof chunk)) > 0) {
        pass_on_wanted(output, chunk, (int)length);
        total += length;
        if (length < SMALL_READ_BYTES)
            break;
    }
    if (total == 0)
        return length < 0 && errno == EAGAIN ? 0 : -1;
    output->listener.caught_up(output->listener.context);
    return total;
}

static gboolean on_readable(G_GNUC_UNUSED int fd, G_GNUC_UNUSED GIOCondition condition,
                            void *context)
{
    Output *output = context;
    bool hasty = g_get_monotonic_time() - output->idle_since_us < HASTY_US;
    ssize_t length = read_waiting(output);
    if (length < 0) {
        output->source = 0;
        return G_SOURCE_REMOVE;
    }
    if (hasty && length < SMALL_READ_BYTES)
        g_usleep(PAUSE_US);
    output->idle_since_us = g_get_monotonic_time();
    return G_SOURCE_CONTINUE;
}

void output_follow(Output *output)
{
    close(output->program_fd);
    output->program_fd = -1;
    output->source = g_unix_fd_add(output->fd, G_IO_IN | G_IO_HUP, on_readable, output);
    /* Without this, GLib removes the descriptor during each dispatch, which costs a second wake-up.
     */
    g_source_set_can_recurse(g_main_context_find_source_by_id(NULL, output->source), true);
}

void output_catch_up(Output *output)
{
    read_waiting(output);
}

void output_end(Output *output)
{
    /* Bounded, since a process that could not be stopped may still be writing. */
    for (int round = 0; round < 16 && read_waiting(output) > 0; round++)
        continue;
    if (output->line->len > 0) {
        end_line(output);
        output->listener.caught_up(output->listener.context);
    }
    g_clear_handle_id(&output->source, g_source_remove);
}
