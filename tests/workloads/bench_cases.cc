// Google Benchmark cases of known cost. Each iteration of a timed loop costs 1 ms of CPU in
// timed_work(), unless a case says otherwise, and all that is not timed is in untimed_*().
#include "burn.h"
#include <benchmark/benchmark.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <unistd.h>

// The compiler would merge functions that have the same code.
#define DISTINCT __attribute__((noipa))

DISTINCT static void timed_work(double ms = 1)
{
    burn_ms(ms);
}
DISTINCT static void untimed_set_up(double ms)
{
    burn_ms(ms);
}
DISTINCT static void untimed_tear_down(double ms)
{
    burn_ms(ms);
}

static void plain(benchmark::State &state)
{
    for (auto _ : state)
        timed_work();
}

template <class T> static void BM_T(benchmark::State &state)
{
    plain(state);
}
BENCHMARK_TEMPLATE(BM_T, char *);
BENCHMARK_TEMPLATE(BM_T, char);
// As regular expressions, some of these names would match others, or not themselves.
BENCHMARK(plain)->Name("BM_Cap/a+b");
BENCHMARK(plain)->Name("BM_Cap/aab");
BENCHMARK(plain)->Name("BM_Cap/v[0]");
BENCHMARK(plain)->Name("-BM_Cap/ (x|y){2}.*?^$\\ \"é\" NaN, \xff");

static void framed(benchmark::State &state, double before_ms, double after_ms)
{
    untimed_set_up(before_ms);
    plain(state);
    untimed_tear_down(after_ms);
}
BENCHMARK_CAPTURE(framed, before, 300, 0);
BENCHMARK_CAPTURE(framed, after, 0, 300);
BENCHMARK_CAPTURE(framed, both, 100, 200);
BENCHMARK_CAPTURE(framed, once, 400, 100)->Iterations(200);
BENCHMARK_CAPTURE(framed, parallel, 100, 50)->Threads(2);
BENCHMARK_CAPTURE(framed, process, 100, 50)->Threads(2)->MeasureProcessCPUTime();
BENCHMARK_CAPTURE(framed, repeated, 80, 40)->Repetitions(3);
BENCHMARK_CAPTURE(framed, aggregated, 80, 40)->Repetitions(2)->ReportAggregatesOnly();

static void growing(benchmark::State &state)
{
    framed(state, 1.5 * state.max_iterations, 0.3 * state.max_iterations);
}
BENCHMARK(growing);

static void sleepy(benchmark::State &state)
{
    usleep(150000);
    plain(state);
    usleep(250000);
}
BENCHMARK(sleepy);

static void manual(benchmark::State &state)
{
    untimed_set_up(100);
    for (auto _ : state) {
        timed_work();
        state.SetIterationTime(0.0005);
    }
}
BENCHMARK(manual)->UseManualTime();

// 10 ms an iteration, on a thread that the library's clock does not see.
static void delegating(benchmark::State &state)
{
    untimed_set_up(100);
    for (auto _ : state)
        std::thread(timed_work, 10).join();
}
BENCHMARK(delegating)->UseRealTime();

static void pausing(benchmark::State &state)
{
    for (auto _ : state) {
        state.PauseTiming();
        untimed_set_up(1);
        state.ResumeTiming();
        timed_work();
    }
}
BENCHMARK(pausing);

static void counting(benchmark::State &state)
{
    for (auto _ : state) {
        std::fputs(".", stderr);
        timed_work();
    }
    state.SetLabel("a label");
    state.SetItemsProcessed(4 * state.iterations());
    state.counters["answer"] = 42;
    state.counters["undefined"] = NAN;
    state.counters["boundless"] = -INFINITY;
}
BENCHMARK(counting)->Unit(benchmark::kMicrosecond);

static void broken_refusing(benchmark::State &state)
{
    state.SkipWithError("no input file");
}
BENCHMARK(broken_refusing);

static void broken_crashing(benchmark::State &)
{
    std::abort();
}
BENCHMARK(broken_crashing);

static void broken_leaving(benchmark::State &)
{
    std::exit(0);
}
BENCHMARK(broken_leaving);

int main(int argc, char **argv)
{
    std::puts("A banner, which is not a case");
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
