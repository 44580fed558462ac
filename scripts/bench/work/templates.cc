// C++ with many distinct functions and much inlining, so that its debug info is large. Several
// copies of its object file are linked into one program: see many_templates.c.
#include <algorithm>
#include <map>
#include <regex>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

template <int Kind> struct Record {
    std::string name;
    long values[1 + Kind % 5];
};

template <int Kind> static size_t churn()
{
    std::vector<Record<Kind>> records;
    for (long i = 0; i < 500; i++)
        records.push_back({std::to_string(i * 7919 % (401 + Kind)), {i * 31 % 97}});
    std::stable_sort(records.begin(), records.end(),
                     [](auto &a, auto &b) { return a.name < b.name; });
    std::map<long, std::vector<Record<Kind>>> groups;
    std::unordered_map<std::string, Record<Kind>> latest;
    for (auto &record : records) {
        groups[record.values[0]].push_back(record);
        latest[record.name] = record;
    }
    return groups.size() + latest.size() +
           std::regex_search(records[0].name, std::regex("[1-5]+0"));
}

template <int... Kinds> static size_t churn_all(std::integer_sequence<int, Kinds...>)
{
    return (churn<Kinds>() + ...);
}

static size_t work()
{
    return churn_all(std::make_integer_sequence<int, 60>());
}

__attribute__((section("works"), used)) static size_t (*enlisted)() = work;
