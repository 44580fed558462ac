#include "launch/profile_report.h"

#include "flame/functions.h"
#include "launch/inner.h"

#include <math.h>
#include <string.h>

enum { TOP_FUNCTIONS = 10 };
/* A part of the CPU that no stack explains is worth a warning above both of these. */
static const double NOTABLE_SHARE = 0.1, NOTABLE_CPU_S = 0.05;

cJSON *profile_report_functions(const Launch *launch, const FlameTree *tree, double ops)
{
    cJSON *list = cJSON_CreateArray();
    g_autoptr(GArray) functions = flame_functions(tree);
    double total = flame_total(tree, FLAME_AFTER);
    for (guint i = 0; i < MIN(functions->len, TOP_FUNCTIONS); i++) {
        const FlameFunction *function = &g_array_index(functions, FlameFunction, i);
        double self = function->self[FLAME_AFTER];
        cJSON *entry = cJSON_CreateObject();
        json_set_text(entry, "name", function->name->label);
        json_set_number(entry, "share", self / total, 4);
        json_set_figure(entry, "ms",
                        launch_samples_time(launch) && ops > 0 ? self * 1e-3 / ops : NAN);
        cJSON_AddItemToArray(list, entry);
    }
    return list;
}

typedef struct {
    double all, truncated, unnamed, unsampled, kernel;
} Gaps;

static bool is_marker(const ProfileFrame *frame, const char *name)
{
    return frame->kind == FRAME_MARKER && strcmp(frame->name, name) == 0;
}

static Gaps sum_gaps(const Profile *profile, const double *weights)
{
    Gaps gaps = {0};
    g_autofree bool *truncated = g_new0(bool, profile->stacks->len);
    for (uint32_t stack = 1; stack < profile->stacks->len; stack++) {
        const ProfileFrame *leaf = profile_leaf(profile, stack);
        truncated[stack] =
            truncated[profile_stack(profile, stack)->parent] || is_marker(leaf, MARKER_TRUNCATED);
        gaps.all += weights[stack];
        gaps.truncated += truncated[stack] ? weights[stack] : 0;
        gaps.unnamed += leaf->unnamed ? weights[stack] : 0;
        gaps.unsampled += is_marker(leaf, MARKER_UNSAMPLED) ? weights[stack] : 0;
        gaps.kernel += is_marker(leaf, MARKER_KERNEL) ? weights[stack] : 0;
    }
    return gaps;
}

static bool is_notable(double weight_ns, const Gaps *gaps)
{
    return weight_ns > NOTABLE_SHARE * gaps->all && weight_ns > NOTABLE_CPU_S * 1e9;
}

static void warn_of_gaps(Launch *launch, const Gaps *gaps)
{
    if (is_notable(gaps->unsampled, gaps) && !launch->inner->meter->threads->escaped)
        warnings_add(launch->warnings,
                     "%.0f%% of the CPU is [unsampled]: no sample saw it, mostly "
                     "because threads or processes ended within a sampling period; raise -F to see "
                     "more of it.",
                     100 * gaps->unsampled / gaps->all);
    if (is_notable(gaps->kernel, gaps))
        warnings_add(launch->warnings,
                     "%.0f%% of the CPU is [kernel] time without stacks, as the "
                     "kernel was not sampled; an ordinary user needs 'sudo sysctl "
                     "kernel.perf_event_paranoid=1' for that.",
                     100 * gaps->kernel / gaps->all);
    if (gaps->all == 0 && launch_samples_time(launch))
        warnings_add(launch->warnings, "There are no flamegraphs, as the tree used no CPU; give it "
                                       "work to do while it is measured.");
    else if (gaps->all == 0)
        warnings_add(launch->warnings,
                     "There are no flamegraphs, as no sample of %s was taken; "
                     "lower -c or raise -F.",
                     launch->inner->event.name);
}

cJSON *profile_report_quality(Launch *launch, const double *weights)
{
    Gaps gaps = sum_gaps(launch->profile, weights);
    warn_of_gaps(launch, &gaps);
    const SamplerTotals *sampled = &launch->inner->sampled;
    cJSON *profile = cJSON_CreateObject();
    json_set_text(profile, "event", launch->inner->event.name);
    json_set_bool(profile, "clock", launch_samples_time(launch));
    json_set_number(profile, "samples", (double)sampled->samples, 0);
    json_set_number(profile, "lost",
                    (double)sampled->lost / (double)MAX(sampled->samples + sampled->lost, 1), 5);
    json_set_number(profile, "truncated", gaps.truncated / gaps.all, 5);
    json_set_number(profile, "unnamed", gaps.unnamed / gaps.all, 5);
    json_set_number(profile, "unsampled",
                    launch_samples_time(launch) ? gaps.unsampled / gaps.all : NAN, 5);
    json_set_number(profile, "kernel", launch_samples_time(launch) ? gaps.kernel / gaps.all : NAN,
                    5);
    return profile;
}
