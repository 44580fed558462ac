#include "remote/load.h"

#include "remote/connection.h"

struct RemoteLoad {
    Connection *connection;
};

RemoteLoad *remote_load_open(const LaunchOptions *options, GError **error)
{
    RemoteLoad load = {connection_open(options, error)};
    if (load.connection)
        return g_memdup2(&load, sizeof load);
    g_prefix_error(error, "host %s: ", options->host);
    return NULL;
}

void remote_load_close(RemoteLoad *load)
{
    connection_close(load->connection);
    g_free(load);
}

bool remote_load_read(RemoteLoad *load, double *busy_s, GError **error)
{
    channel_post(load->connection->channel, MESSAGE_LOAD, 0.0);
    g_autoptr(Message) reply = channel_expect(load->connection->channel, MESSAGE_LOAD, error);
    if (!reply)
        return connection_explain(load->connection, error);
    message_get(reply, busy_s);
    return true;
}
