# The targets that install and package simmer.
PREFIX ?= /usr/local
ROOT = $(DESTDIR)$(PREFIX)
SHARED_SCRIPTS := scripts/http_driver.py scripts/slurm-suite

.PHONY: install uninstall deb

$(BUILD)/simmer.1: $(BUILD)/simmer scripts/package/manual scripts/package/simmer.1.in
	scripts/package/manual $< >$@

install: $(BUILD)/simmer $(BUILD)/simmer.1
	install -D -m 755 $(BUILD)/simmer '$(ROOT)/bin/simmer'
	install -D -m 644 $(BUILD)/simmer.1 '$(ROOT)/share/man/man1/simmer.1'
	install -D -m 644 scripts/package/simmer.bash '$(ROOT)/share/bash-completion/completions/simmer'
	install -D -m 644 scripts/package/_simmer '$(ROOT)/share/zsh/site-functions/_simmer'
	install -D -m 755 -t '$(ROOT)/share/simmer' $(SHARED_SCRIPTS)
	install -D -m 644 -t '$(ROOT)/share/doc/simmer' README.md LICENSE
	install -D -m 644 -t '$(ROOT)/share/doc/simmer/docs' $(wildcard docs/*.*)

uninstall:
	rm -f '$(ROOT)/bin/simmer' '$(ROOT)/share/man/man1/simmer.1' \
	    '$(ROOT)/share/bash-completion/completions/simmer' '$(ROOT)/share/zsh/site-functions/_simmer'
	rm -rf '$(ROOT)/share/simmer' '$(ROOT)/share/doc/simmer'

deb: $(BUILD)/simmer $(BUILD)/simmer.1
	rm -rf $(BUILD)/package
	$(MAKE) install PREFIX=/usr DESTDIR=$(abspath $(BUILD))/package/root
	scripts/package/deb $(BUILD)/package $(VERSION) $(BUILD)
