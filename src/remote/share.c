#include "remote/share.h"

#include "remote/ssh.h"
#include "remote/subprocess.h"

#include <unistd.h>

/* ssh gives up after the interval that follows its last unanswered probe. */
enum { UNANSWERED_PROBES = 3 };
static const double SOCKET_POLL_S = 0.005;

struct RemoteShare {
    char *folder;
    GHashTable *masters; /* socket's path -> Subprocess */
};

RemoteShare *remote_share_new(void)
{
    RemoteShare *share = g_new(RemoteShare, 1);
    share->masters =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)subprocess_free);
    /* A socket's path has at most 107 bytes, so TMPDIR, which may be long, will not do. */
    share->folder = g_strdup("/tmp/simmer-ssh-XXXXXX");
    if (g_mkdtemp(share->folder))
        g_setenv(SSH_SOCKETS_VARIABLE, share->folder, true);
    return share;
}

void remote_share_free(RemoteShare *share)
{
    g_hash_table_unref(share->masters);
    g_unsetenv(SSH_SOCKETS_VARIABLE);
    rmdir(share->folder);
    g_free(share->folder);
    g_free(share);
}

static Subprocess *start_ssh(const LaunchOptions *options, const char *socket,
                             const char *const *flags)
{
    g_auto(GStrv) command = ssh_command(options, socket, flags, NULL, NULL);
    return command ? subprocess_start(command, true, NULL, NULL, NULL) : NULL;
}

/* Theirs may have needed a password or a second factor, which we could not give again. */
static bool user_shares_already(const LaunchOptions *options, unsigned silence_s)
{
    g_autoptr(Subprocess) check = start_ssh(options, NULL, (const char *[]){"-Ocheck", NULL});
    return check && subprocess_wait(check, silence_s) && subprocess_succeeded(check);
}

static bool is_up(Subprocess *master, const char *socket)
{
    return master && !subprocess_wait(master, 0) && access(socket, F_OK) == 0;
}

static Subprocess *start_master(const LaunchOptions *options, const char *socket,
                                unsigned silence_s)
{
    g_autofree char *interval =
        g_strdup_printf("-oServerAliveInterval=%u", MAX(1, silence_s / (UNANSWERED_PROBES + 1)));
    g_autofree char *probes = g_strdup_printf("-oServerAliveCountMax=%d", UNANSWERED_PROBES);
    const char *flags[] = {"-N", "-oControlMaster=yes", "-oControlPersist=no", interval, probes,
                           NULL};
    unlink(socket);
    g_autoptr(Subprocess) master = start_ssh(options, socket, flags);
    gint64 deadline = g_get_monotonic_time() + silence_s * G_TIME_SPAN_SECOND;
    while (master && !subprocess_wait(master, SOCKET_POLL_S) && g_get_monotonic_time() < deadline) {
        if (is_up(master, socket))
            return g_steal_pointer(&master);
    }
    return NULL;
}

bool remote_share_connect(RemoteShare *share, const LaunchOptions *options)
{
    g_autofree char *socket = options->host ? ssh_shared_socket(options) : NULL;
    if (!socket || is_up(g_hash_table_lookup(share->masters, socket), socket))
        return true;
    g_hash_table_remove(share->masters, socket);
    unsigned silence_s = 0;
    if (!ssh_read_silence(&silence_s, NULL))
        return false;
    if (user_shares_already(options, silence_s))
        return true;
    Subprocess *master = start_master(options, socket, silence_s);
    if (master)
        g_hash_table_insert(share->masters, g_steal_pointer(&socket), master);
    return master != NULL;
}
