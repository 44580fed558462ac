# The targets that check simmer: tests, sanitizers, fuzzers, linters and benchmarks.
PYTHON ?= /usr/bin/python3
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
FUZZ_SECONDS ?= 600

UNITS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
FUZZERS := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))

.PHONY: test unit sanitized commands fuzz lint bench hour real

test: all
	$(MAKE) unit sanitized
	$(MAKE) commands

unit: $(UNITS:%=%.run) $(FUZZERS:%=$(BUILD)/tests/fuzz/%.replayed)

sanitized:
	$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' unit

commands: all
	SIMMER=$(abspath $(BUILD)/simmer) $(PYTHON) -m pytest -n 2 --dist loadfile tests

$(BUILD)/tests/unit/%_test: $(BUILD)/tests/unit/%_test.o $(BUILD)/libsimmer.a
	@$(LINK) -lcmocka

$(BUILD)/tests/unit/%.run: $(BUILD)/tests/unit/%
	SIMMER_CACHE=off $<

# Each fuzzer's seeds, which include its findings, run as ordinary tests.
$(BUILD)/tests/fuzz/%_replay: $(BUILD)/tests/fuzz/%_fuzz.o $(BUILD)/tests/fuzz/replay.o $(BUILD)/libsimmer.a
	@$(LINK)

$(BUILD)/tests/fuzz/%.replayed: $(BUILD)/tests/fuzz/%_replay
	$< tests/fuzz/seeds/$*

$(BUILD)/tests/fuzz/%_fuzz: $(BUILD)/tests/fuzz/%_fuzz.o $(BUILD)/libsimmer.a
	@$(LINK) -fsanitize=fuzzer

fuzz: $(FUZZERS:%=fuzz-%)

fuzz-%:
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' \
	    $(BUILD)/fuzz/tests/fuzz/$*_fuzz
	@mkdir -p $(BUILD)/fuzz/corpus/$*
	$(BUILD)/fuzz/tests/fuzz/$*_fuzz -max_total_time=$(FUZZ_SECONDS) -timeout=20 \
	    -artifact_prefix=$(BUILD)/fuzz/$*- $(BUILD)/fuzz/corpus/$* tests/fuzz/seeds/$*

# `make lint FILES='a.c b.py'` checks only those files.
lint: $(GENERATED)
	@scripts/lint $(FILES) -- $(LANGUAGE)

bench: all
	scripts/setup bench
	$(PYTHON) scripts/bench/main.py $(BUILD)/simmer $(ROWS)

hour: all
	$(PYTHON) scripts/bench/hour.py $(BUILD)/simmer

real: all
	scripts/setup real
	$(PYTHON) scripts/real/check.py $(BUILD)/simmer $(PROGRAMS)
