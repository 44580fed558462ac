/* Build: g++ -O2 -g cxx_names.cc -o cxx_names
 * Truth: four DISTINCT leaves under main, 25% each: (anonymous namespace)::hidden,
 * Box<(Mode)0>::work, Box<(Mode)1>::work and Functor::operator(). None is cut at a parenthesis or
 * merged with another. */
#undef _GNU_SOURCE
#include "truth.h"
namespace
{
BURNER(hidden)
}
enum Mode { Slow, Fast };
template <Mode M> struct Box {
    static BURNER(work)
};
struct Functor {
    BURNER(operator())
};
int main(int argc, char **argv)
{
    double q = seconds(argc, argv) / 4;
    double a = hidden(q), b = Box<Slow>::work(q), c = Box<Fast>::work(q), d = Functor()(q);
    TRUTH("hidden=%.3f box0=%.3f box1=%.3f functor=%.3f", a, b, c, d);
    truth_cpu();
}
