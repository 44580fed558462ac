# `make` builds build/simmer. docs/development.md describes the other targets.
VERSION := 0.3.0
BUILD ?= build
CFLAGS ?= -O2 -g

# Debian 12 and Ubuntu 22.04 have this GLib. The compiler warns of any call that is newer.
GLIB := 2.70
PACKAGES := glib-2.0 libdw libelf libcjson libprotobuf-c libisal zlib libzstd liblzma
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
            -Wno-format-nonliteral -Wno-missing-field-initializers
INCLUDES := -I. -Isrc -isystem $(BUILD)/generated \
            $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES)))
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -DSIMMER_VERSION='"$(VERSION)"' $(INCLUDES) $(WARNINGS) \
            $(foreach limit,MIN_REQUIRED MAX_ALLOWED,-DGLIB_VERSION_$(limit)=GLIB_VERSION_$(subst .,_,$(GLIB)))
COMPILE = $(CC) $(LANGUAGE) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LIBRARIES := -Wl,--as-needed $(shell pkg-config --libs $(PACKAGES)) -liberty -lm -pthread
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

files = $(sort $(shell find flame src $(1)))
PROTOS := $(call files,-name '*.proto')
GENERATED := $(patsubst %.proto,$(BUILD)/generated/%.pb-c.c,$(PROTOS))
ASSETS := $(call files,-name '*.js' -o -name '*.css' -o -name '*.json' -o -name '*.sh' -o -name '*.py')
CLI_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard src/cli/*.c))
CORE_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(call files,-name '*.c' -not -path 'src/cli/*')) \
                $(GENERATED:.c=.o) $(ASSETS:%=$(BUILD)/%.o)

.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all clean

ifeq ($(shell pkg-config --exists $(PACKAGES) 'glib-2.0 >= $(GLIB)' && echo yes)$(filter clean uninstall,$(MAKECMDGOALS)),)
$(error Some libraries are missing, or GLib is older than $(GLIB). On Debian 12, Ubuntu 22.04 or later, \
    scripts/setup installs them)
endif

all: $(BUILD)/simmer

$(BUILD)/simmer: $(CLI_OBJECTS) $(BUILD)/libsimmer.a
	$(LINK)

$(BUILD)/libsimmer.a: $(CORE_OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/%.o: %.c Makefile | $(GENERATED)
	@mkdir -p $(@D)
	@$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,echo "CC $<")
	@$(COMPILE) -c -o $@ $<

$(BUILD)/generated/%.pb-c.c: %.proto
	@mkdir -p $(BUILD)/generated
	protoc-c --c_out=$(BUILD)/generated $<

$(BUILD)/generated/%.o: $(BUILD)/generated/%.c
	@$(COMPILE) -c -o $@ $<

# The file src/a/page.css becomes `extern const char src_a_page_css[]`, NUL-ended.
$(ASSETS:%=$(BUILD)/%.o): $(BUILD)/%.o: % scripts/embed.S
	@mkdir -p $(@D)
	@$(CC) -DSYMBOL=$(subst -,_,$(subst .,_,$(subst /,_,$<))) -DFILE='"$<"' -c -o $@ scripts/embed.S

clean:
	rm -rf $(BUILD)

include tests/checks.mk tests/kernels/guest.mk scripts/package/install.mk
-include $(shell find $(BUILD)/flame $(BUILD)/src $(BUILD)/tests -name '*.d' 2>/dev/null)
