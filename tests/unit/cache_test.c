#include "unit.h"

#include "base/folder.h"
#include "record/symbols/cache/cache.h"
#include "record/symbols/elf/elf_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static char *folder;

static GArray *count_to(uint32_t count)
{
    GArray *numbers = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t i = 0; i < count; i++)
        g_array_append_val(numbers, i);
    return numbers;
}

TEST(an_entry_of_any_size_comes_back)
{
    static const uint32_t COUNTS[] = {0, 1, 8191, 8192, 8193, 16384, 100000};
    for (size_t i = 0; i < G_N_ELEMENTS(COUNTS); i++) {
        g_autoptr(GArray) numbers = count_to(COUNTS[i]);
        cache_store_array("numbers", numbers);
        g_autoptr(GArray) loaded = cache_load_array("numbers", sizeof(uint32_t));
        assert_non_null(loaded);
        assert_int_equal(loaded->len, COUNTS[i]);
        assert_memory_equal(loaded->data, numbers->data, COUNTS[i] * sizeof(uint32_t));
    }
    assert_null(cache_open("another key"));
}

/* The file has no blocks on the disk. */
static char *add_old_file(const char *name, off_t size, time_t used)
{
    char *path = g_build_filename(folder, name, NULL);
    int file = open(path, O_WRONLY | O_CREAT, 0600);
    assert_int_equal(ftruncate(file, size), 0);
    futimens(file, (struct timespec[]){{used}, {used}});
    close(file);
    return path;
}

TEST(the_least_recently_used_make_room_and_other_files_stay)
{
    g_autofree char *older =
        add_old_file("0000000000000000000000000000000000000000.simmer", CACHE_MOST_BYTES / 2, 1000);
    g_autofree char *newer =
        add_old_file("1111111111111111111111111111111111111111.simmer", CACHE_MOST_BYTES / 2, 2000);
    g_autofree char *foreign = add_old_file("notes.simmer", CACHE_MOST_BYTES, 1);
    g_autoptr(GArray) numbers = count_to(1 << 20);
    cache_store_array("large", numbers);
    assert_int_not_equal(access(older, F_OK), 0);
    assert_int_equal(access(newer, F_OK), 0);
    assert_int_equal(access(foreign, F_OK), 0);
    g_autoptr(CacheEntry) entry = cache_open("large");
    assert_non_null(entry);
}

/* Every file here is as in an image whose maker set all its times to one constant. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved
int fstat(int descriptor, struct stat *status)
{
    int outcome = fstatat(descriptor, "", status, AT_EMPTY_PATH);
    status->st_ctim = status->st_mtim = (struct timespec){1};
    return outcome;
}

static char *read_identity(const char *path)
{
    g_autoptr(ElfFile) file = elf_file_open(path);
    assert_non_null(elf_file_identity(file));
    return g_strdup(elf_file_identity(file));
}

TEST(a_file_whose_times_are_made_up_is_known_by_its_contents)
{
    g_autofree char *path = g_build_filename(folder, "program", NULL), *bytes = NULL;
    gsize size;
    assert_true(g_file_get_contents("/proc/self/exe", &bytes, &size, NULL));
    int file = open(path, O_WRONLY | O_CREAT, 0600);
    assert_int_equal(write(file, bytes, size), size);
    g_autoptr(ElfFile) never_seen = elf_file_open(path);
    assert_null(elf_file_identity(never_seen));
    g_autofree char *first = read_identity(path), *again = read_identity(path);
    assert_string_equal(first, again);
    assert_int_equal(pwrite(file, &(char){(char)~bytes[size / 2]}, 1, (off_t)size / 2), 1);
    close(file);
    g_autofree char *changed = read_identity(path);
    assert_string_not_equal(first, changed);
}

int main(void)
{
    folder = g_dir_make_tmp("simmer-cache-XXXXXX", NULL);
    g_setenv("SIMMER_CACHE", folder, true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_entry_of_any_size_comes_back),
        cmocka_unit_test(the_least_recently_used_make_room_and_other_files_stay),
        cmocka_unit_test(a_file_whose_times_are_made_up_is_known_by_its_contents),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    folder_remove(folder);
    g_free(folder);
    return failures;
}
