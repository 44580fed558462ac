/* Run: matching SECONDS
 * Truth: the time goes to the library's regular expressions, which make one large unit of debug
 * info, with much inlining. */
#include <ctime>
#include <regex>

int main(int argc, char **argv)
{
    double seconds = argc > 1 ? strtod(argv[1], nullptr) : 0;
    size_t found = 0;
    while ((double)clock() < seconds * CLOCKS_PER_SEC)
        found += std::regex_search("one two three 45", std::regex("([a-z]+ ){2,}[0-9]+$"));
    return found == 0;
}
