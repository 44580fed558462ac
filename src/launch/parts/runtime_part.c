#include "base/clock.h"
#include "launch/parts/compile_bill.h"
#include "launch/parts/parts.h"
#include "launch/parts/runtime_code.h"
#include "launch/parts/runtime_watch.h"
#include "workload/runtime_attach.h"
#include "workload/runtime_switches.h"

#include <math.h>

/* A map's lines carry no time, so it is read often, and less so once it has been still a while. */
enum { FOLLOW_MS = 10, FOLLOW_STILL_MS = 50, STILL_MS = 300 };
/* How long before SIGKILL the names are asked for again: enough for a tick to fall in it. */
static const double LAST_ASK_S = 0.12;

typedef struct {
    LaunchPart part;
    Launch *launch;
    RuntimeSet *definitions;
    const Runtime *chosen; /* by --runtime NAME, or NULL */
    bool enabled;          /* else runtimes are recognised only to advise on names */
    bool wants_names;
    GPtrArray *wanted, *switched, *found; /* of Runtime */
    cJSON *added;                         /* the switches that were set */
    RuntimeWatch *watch;
    GHashTable *attachments; /* pid → Attachment */
    double stopping_t;       /* when SIGTERM was sent; NaN unless there is a last ask to make */
    CompileBill *bill;
    guint follower, follow_ms; /* the source that reads growing maps, or 0 */
} RuntimePart;

static bool is_running_already(const Launch *launch)
{
    return !isnan(launch->options->pid);
}

static bool is_said_native(const Launch *launch)
{
    return g_strcmp0(launch->options->kind, "native") == 0;
}

static void on_found(const Runtime *runtime, void *context)
{
    RuntimePart *self = context;
    if (g_ptr_array_find(self->found, runtime, NULL))
        return;
    g_ptr_array_add(self->found, (void *)runtime);
    if (self->enabled && runtime->jit && !is_said_native(self->launch)) {
        self->launch->plan.rules.jit = true;
        compile_bill_add_runtime(self->bill, runtime);
    }
}

static void add_switches(RuntimePart *self, LaunchPlan *plan)
{
    for (size_t i = 0; i < self->wanted->len; i++) {
        const Runtime *runtime = self->wanted->pdata[i];
        if ((!runtime->switches.opt_in || runtime == self->chosen) &&
            runtime_add_switches(runtime, &plan->command, &plan->environment, self->added))
            g_ptr_array_add(self->switched, (void *)runtime);
    }
}

static void keep_sampling(void *context)
{
    const Launch *launch = context;
    if (launch->sampler)
        sampler_drain(launch->sampler);
}

static void ask_process(RuntimePart *self, const Runtime *runtime, pid_t pid)
{
    Attachment *attachment = g_hash_table_lookup(self->attachments, GINT_TO_POINTER(pid));
    if (!attachment) {
        attachment = attachment_new(runtime, pid);
        if (!attachment)
            return;
        g_hash_table_insert(self->attachments, GINT_TO_POINTER(pid), attachment);
    }
    g_autoptr(GError) error = NULL;
    /* A launched runtime was also told to write its map as it exits, so it may yet get names. */
    if (!attachment_ask(attachment, keep_sampling, self->launch, &error) &&
        is_running_already(self->launch))
        warnings_add(self->launch->warnings,
                     "Process %d (%s) could not be asked for the names of its code: %s; let simmer "
                     "start it instead.",
                     pid, runtime->name, error->message);
}

/* For runtimes that write their map only when asked, or as they exit. */
static void ask_for_names(RuntimePart *self)
{
    if (!self->wants_names)
        return;
    g_autoptr(GArray) pids = launch_list_pids(self->launch);
    for (size_t i = 0; i < self->found->len; i++)
        for (size_t k = 0; k < pids->len; k++)
            ask_process(self, self->found->pdata[i], g_array_index(pids, pid_t, k));
    jit_set_follow(self->launch->jit);
}

static bool prepare(LaunchPart *part, Launch *launch, G_GNUC_UNUSED GError **error)
{
    RuntimePart *self = (RuntimePart *)part;
    LaunchPlan *plan = &launch->plan;
    for (size_t i = 0; i < self->definitions->runtimes->len; i++) {
        const GArray *rules = ((Runtime *)self->definitions->runtimes->pdata[i])->name_rules;
        for (size_t k = 0; k < rules->len; k++)
            jit_set_add_rule(launch->jit, &g_array_index(rules, JitNameRule, k));
    }
    if (self->chosen)
        on_found(self->chosen, self);
    self->wants_names = self->enabled && launch_can_sample(launch);
    if (self->wants_names && !is_running_already(launch))
        add_switches(self, plan);
    LeftoverContext context = {plan->command, plan->environment, plan->cwd, self->added,
                               clock_now_ns()};
    self->watch = runtime_watch_new(
        &(RuntimeWatchConfig){self->wanted, self->switched, self->chosen, context, on_found, self});
    if (is_running_already(launch)) {
        g_autoptr(GArray) pids = launch_list_pids(launch);
        for (size_t i = 0; i < pids->len; i++)
            runtime_watch_inspect(self->watch, g_array_index(pids, pid_t, i));
        ask_for_names(self);
    }
    return true;
}

static gboolean follow_maps(void *jit)
{
    jit_set_follow(jit);
    return G_SOURCE_CONTINUE;
}

static void pace_follower(RuntimePart *self, JitSet *jit)
{
    bool still = clock_now_ns() - jit_set_grew_ns(jit) > STILL_MS * UINT64_C(1000000);
    guint interval_ms = !jit_set_is_watching(jit) ? 0 : still ? FOLLOW_STILL_MS : FOLLOW_MS;
    if (interval_ms == self->follow_ms)
        return;
    self->follow_ms = interval_ms;
    g_clear_handle_id(&self->follower, g_source_remove);
    if (interval_ms > 0)
        self->follower = g_timeout_add(interval_ms, follow_maps, jit);
}

static void task(LaunchPart *part, Launch *launch, const TaskEvent *event)
{
    RuntimePart *self = (RuntimePart *)part;
    runtime_watch_note(self->watch, event);
    pace_follower(self, launch->jit);
}

static void tick(LaunchPart *part, Launch *launch)
{
    RuntimePart *self = (RuntimePart *)part;
    runtime_watch_tick(self->watch);
    pace_follower(self, launch->jit);
    if (launch_follows_score(launch))
        compile_bill_follow(self->bill);
    /* A runtime that outlives SIGTERM goes on compiling, and SIGKILL will leave it no last word. */
    if (launch_now(launch) - self->stopping_t > launch->plan.grace_s - LAST_ASK_S) {
        self->stopping_t = NAN;
        ask_for_names(self);
    }
}

static void stopping(LaunchPart *part, Launch *launch)
{
    RuntimePart *self = (RuntimePart *)part;
    ask_for_names(self);
    self->stopping_t = launch_now(launch);
}

static void clean_up(RuntimePart *self)
{
    g_clear_handle_id(&self->follower, g_source_remove);
    g_clear_pointer(&self->watch, runtime_watch_free);
    g_hash_table_remove_all(self->attachments);
}

static void ended(LaunchPart *part, Launch *launch)
{
    RuntimePart *self = (RuntimePart *)part;
    if (is_running_already(launch))
        ask_for_names(self);
    jit_set_finish(launch->jit);
    clean_up(self);
}

static void named(LaunchPart *part, G_GNUC_UNUSED Launch *launch)
{
    compile_bill_settle(((RuntimePart *)part)->bill);
}

static void describe_runtimes(const RuntimePart *self, cJSON *result)
{
    cJSON *names = cJSON_CreateArray();
    const Runtime *first = NULL;
    for (size_t i = 0; self->enabled && i < self->found->len; i++) {
        const Runtime *runtime = self->found->pdata[i];
        cJSON_AddItemToArray(names, json_new_text(runtime->name));
        if (!first || (runtime->jit && !first->jit))
            first = runtime;
    }
    json_set_text(result, "runtime", first ? first->name : NULL);
    json_set(result, "runtimes", names);
    json_set(result, "runtime_switches", cJSON_Duplicate(self->added, true));
}

static void describe(LaunchPart *part, Launch *launch, cJSON *result)
{
    RuntimePart *self = (RuntimePart *)part;
    describe_runtimes(self, result);
    runtime_code_warn_unnamed(launch, self->found, self->switched);
    if (launch->plan.rules.jit) {
        compile_bill_describe(self->bill, result);
        runtime_code_describe_tiers(launch, self->found, result);
    }
}

static void free_part(LaunchPart *part)
{
    RuntimePart *self = (RuntimePart *)part;
    clean_up(self);
    g_hash_table_unref(self->attachments);
    compile_bill_free(self->bill);
    cJSON_Delete(self->added);
    g_ptr_array_unref(self->wanted);
    g_ptr_array_unref(self->switched);
    g_ptr_array_unref(self->found);
    runtime_set_free(self->definitions);
    g_free(self);
}

static bool choose_runtimes(RuntimePart *self, const LaunchOptions *options, GError **error)
{
    for (size_t i = 0; i < options->runtime_files->len; i++)
        if (!runtime_set_add_file(self->definitions, options->runtime_files->pdata[i], error))
            return false;
    const char *name = options->runtime ? options->runtime : "auto";
    bool automatic = g_ascii_strcasecmp(name, "auto") == 0;
    if (automatic || g_ascii_strcasecmp(name, "none") == 0) {
        self->enabled = automatic && !is_said_native(self->launch);
        g_ptr_array_extend(self->wanted, self->definitions->runtimes, NULL, NULL);
        return true;
    }
    self->chosen = runtime_set_find(self->definitions, name, error);
    self->enabled = true;
    g_ptr_array_add(self->wanted, (void *)self->chosen);
    return self->chosen;
}

bool runtime_part_add(Launch *launch, GError **error)
{
    RuntimePart *self = g_new(RuntimePart, 1);
    *self = (RuntimePart){
        .part = {.prepare = prepare,
                 .task = task,
                 .tick = tick,
                 .stopping = stopping,
                 .ended = ended,
                 .named = named,
                 .describe = describe,
                 .free = free_part},
        .launch = launch,
        .definitions = runtime_set_new(),
        .wanted = g_ptr_array_new(),
        .switched = g_ptr_array_new(),
        .found = g_ptr_array_new(),
        .added = cJSON_CreateObject(),
        .attachments = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)attachment_free),
        .stopping_t = NAN,
        .bill = compile_bill_new(launch),
    };
    launch_add_part(launch, &self->part);
    return choose_runtimes(self, launch->options, error);
}
