#include "analyse/launch/findings.h"

#include "analyse/launch/compile_work.h"
#include "analyse/launch/thread_names.h"

/* A reading of the CPU's speed that took this many times the fastest was interrupted. */
static const double MOST_SLOWDOWN = 4;

bool findings_have_cpu_samples(const Findings *findings)
{
    return findings->stream && findings->stream->kind == STREAM_CPU;
}

const SampleStream *findings_find_stream(const Findings *findings, StreamKind kind)
{
    EACH (const SampleStream, stream, findings->recording->streams)
        if (stream->kind == kind)
            return stream;
    return NULL;
}

/* The ticks' own figure was made while the program ran. Then a thread's exit was not yet known for
 * the ticks that its CPU belongs to, and the samples had no full names. */
static void count_compile_work(Findings *findings)
{
    const Recording *recording = findings->recording;
    Tick *ticks = (Tick *)findings->ticks->data;
    size_t count = findings->ticks->len;
    g_autofree Span *spans = g_new(Span, count);
    g_autofree double *by_thread_s = g_new0(double, count);
    for (size_t i = 0; i < count; i++)
        spans[i] = (Span){ticks[i ? i - 1 : 0].t, i + 1 < count ? ticks[i].t : INFINITY};
    threads_add_cpu(&recording->accounts, recording->settings.compile_threads, spans, count,
                    by_thread_s);

    g_autoptr(WorkSorter) sorter =
        work_sorter_new(recording->settings.compile_threads, &recording->jit);
    bool by_stack = recording->jit.compile_frames && findings_have_cpu_samples(findings);
    double threads_s = 0;
    for (size_t i = 0; i < count; i++) {
        threads_s += by_thread_s[i];
        if (by_stack)
            findings->compile_by_stack_s += work_sorter_sum(sorter, findings->profile, WORK_COMPILE,
                                                            (Span){spans[i].t0, ticks[i].t});
        ticks[i].compile_cpu_s = threads_s + findings->compile_by_stack_s;
    }
}

static void set_slowdowns(GArray *windows, const GArray *speeds)
{
    double fastest = INFINITY;
    EACH (const SpeedMark, speed, speeds)
        fastest = fmin(fastest, speed->took_ns);
    size_t next = 0;
    EACH (Window, window, windows) {
        double sum = 0, summed = 0;
        for (; next < speeds->len && g_array_index(speeds, SpeedMark, next).t < window->t1;
             next++) {
            SpeedMark speed = g_array_index(speeds, SpeedMark, next);
            if (speed.t >= window->t0 && speed.took_ns / fastest <= MOST_SLOWDOWN) {
                sum += speed.took_ns / fastest;
                summed++;
            }
        }
        window->slowdown = summed > 0 ? sum / summed : 0;
    }
}

/* A job is a program with no ops that ran to its own end, and for which nobody asked for settling.
 * What a job does first is its work, and no warm-up. */
static bool is_job(const Recording *recording)
{
    bool has_ops = recording->ops > 0 || recording->facts->settings.op ||
                   !g_str_equal(recording_unit(recording), "s");
    return !has_ops && !recording->settings.asked_to_settle && recording->ending.ran_to_its_end;
}

/* Readings ten times a second miss a brief peak, and all of a brief launch. */
static void allow_for_missed_rss(Score *score, const Recording *recording)
{
    score->rss_peak = fmax(score->rss_peak, recording->largest_rss_mib);
    if (recording_last_tick(recording).t <= SCORE_RECENT_RSS_S)
        score->rss = score->rss_peak;
    if (score->rss_peak == 0)
        score->rss = score->rss_peak = NAN;
}

static GArray *join_settled_windows(const Score *score, const GArray *windows)
{
    GArray *spans = g_array_new(false, false, sizeof(Span));
    size_t index = 0;
    EACH (const Window, window, windows) {
        if (!score_is_settled(score, (const Window *)windows->data, index++))
            continue;
        Span *last = spans->len ? &g_array_index(spans, Span, spans->len - 1) : NULL;
        if (last && last->t1 >= window->t0)
            last->t1 = window->t1;
        else
            g_array_append_val(spans, ((Span){window->t0, window->t1}));
    }
    return spans;
}

Profile findings_merge_stream(const Findings *findings, const SampleStream *stream)
{
    Profile same_stacks = *findings->profile;
    same_stacks.samples = g_array_new(false, false, sizeof(ProfileSample));
    profile_fill(&same_stacks, &findings->recording->stacks, stream->samples);
    return same_stacks;
}

static GArray *merge_system_calls(const Findings *findings)
{
    const SampleStream *stream = findings_find_stream(findings, STREAM_SYSTEM_CALLS);
    if (!stream || stream->samples->len == 0 || !findings_have_cpu_samples(findings))
        return NULL;
    return findings_merge_stream(findings, stream).samples;
}

Findings findings_make(const Recording *recording)
{
    size_t count;
    const Window *windows = recording_windows(recording, &count);
    Findings findings = {
        .recording = recording,
        .stream = recording_main_stream(recording),
        .profile = recording_make_profile(recording),
        .ticks = g_array_copy(recording->ticks),
        .windows = g_array_append_vals(g_array_new(false, false, sizeof(Window)), windows, count),
    };
    findings.system_calls = merge_system_calls(&findings);
    if (recording->is_whole)
        count_compile_work(&findings);
    set_slowdowns(findings.windows, recording->speeds);
    findings.input = (ScoreInput){(const Tick *)findings.ticks->data,
                                  findings.ticks->len,
                                  (const Window *)findings.windows->data,
                                  count,
                                  recording->settings.rules,
                                  .whole = is_job(recording)};
    findings.score = score_launch(&findings.input);
    allow_for_missed_rss(&findings.score, recording);
    findings.settled = join_settled_windows(&findings.score, findings.windows);
    findings.leads_with_whole = findings.input.whole || findings.score.settled_count == 0;
    return findings;
}

void findings_clear(Findings *findings)
{
    profile_free(findings->profile);
    g_clear_pointer(&findings->system_calls, g_array_unref);
    g_array_unref(findings->ticks);
    g_array_unref(findings->windows);
    g_array_unref(findings->settled);
}
