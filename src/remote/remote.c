#include "remote/remote.h"

#include "base/interrupt.h"
#include "remote/proxy_result.h"
#include "remote/request.h"

enum { LARGEST_OUTPUT_MIB = 64 };

cJSON *remote_launch(const LaunchOptions *options, const RemoteWatcher *watcher, GError **error)
{
    g_autoptr(Proxy) proxy = proxy_new(options, NULL, watcher, error);
    if (!proxy)
        return NULL;
    interrupt_catch();
    proxy_prepare(proxy);
    proxy_start(proxy);
    while (proxy->state != PROXY_DONE) {
        proxies_listen(&proxy, 1);
        proxy_finish(proxy);
    }
    cJSON *result = proxy_take_result(proxy);
    launch_store(options, result, NULL, error);
    return result;
}

static bool collect_output(Channel *channel, GString *output, GError **error)
{
    while (output->len >> 20 < LARGEST_OUTPUT_MIB) {
        g_autoptr(Message) message = channel_receive(channel, error);
        if (!message || message->kind == MESSAGE_DONE)
            return message != NULL;
        if (message->kind != MESSAGE_OUTPUT)
            return message_fail_unexpected(message, error);
        g_autoptr(GVariant) bytes = NULL;
        message_get(message, &bytes);
        g_string_append_len(output, g_variant_get_data(bytes), (gssize)g_variant_get_size(bytes));
    }
    return error_set(error, "the command printed over %d MiB", LARGEST_OUTPUT_MIB);
}

static bool run_command(const LaunchOptions *options, const char *const *command, double timeout_s,
                        GString *output, GError **error)
{
    g_autoptr(Connection) connection = connection_open(options, error);
    if (!connection)
        return false;
    if (!request_send(connection->channel, options, command, false, error))
        return connection_explain(connection, error);
    channel_post(connection->channel, MESSAGE_RUN, timeout_s);
    return collect_output(connection->channel, output, error) ||
           connection_explain(connection, error);
}

char *remote_read_output(const LaunchOptions *options, const char *const *command, double timeout_s,
                         GError **error)
{
    GString *output = g_string_new(NULL);
    interrupt_catch();
    bool succeeded =
        request_check(options, error) && run_command(options, command, timeout_s, output, error);
    g_prefix_error(error, "host %s: ", options->host);
    return g_string_free(output, !succeeded);
}
