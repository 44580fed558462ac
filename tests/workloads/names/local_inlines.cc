/* Truth: four inlined functions under main take 25% each: two lambdas, a method of a class in an
 * anonymous namespace, and a static function in a namespace. gcc gives none of them a symbol. */
#undef _GNU_SOURCE
#include "../hard/truth.h"

#define INLINE __attribute__((always_inline))
#define BURN_UNTIL(end, step)                                                                      \
    for (uint64_t x = 1; tcpu() < (end);)                                                          \
        for (int i = 0; i < 100000; i++) {                                                         \
            x = x * 2862933555777941757U + (step);                                                 \
            __asm__ volatile("" : "+r"(x));                                                        \
        }

namespace
{
struct Grid {
    INLINE void sweep(double end)
    {
        BURN_UNTIL(end, 1)
    }
};
} // namespace

namespace geometry
{
static inline INLINE void fold(double end)
{
    BURN_UNTIL(end, 3)
}
} // namespace geometry

int main(int argc, char **argv)
{
    double quarter = seconds(argc, argv) / 4;
    Grid().sweep(quarter);
    geometry::fold(2 * quarter);
    [](double end) INLINE { BURN_UNTIL(end, 5) }(3 * quarter);
    [](double end) INLINE { BURN_UNTIL(end, 7) }(4 * quarter);
}
