# `make bench`. Its variables are listed in docs/performance.md.

BENCH := $(TARGET)/bench
# Our program is timed only beside a peer's.
BENCH_PROGRAM := $(if $(UPSTREAM_PROGRAM)$(PORT_PROGRAM),$(STAGE)/bin/asdf)

option = $(if $(2),--$(1) '$(2)')

.PHONY: bench
bench: $(if $(BENCH_PROGRAM),stage,stage-lib) python-tools $(BENCH)/driver $(BENCH)/limits
	@$(PYTHON) benches/run.py --scratch $(BENCH) --driver $(BENCH)/driver --limits $(BENCH)/limits \
		--ours "$(STAGE)/lib/libasdf.so" $(call option,ours-program,$(BENCH_PROGRAM)) \
		$(call option,upstream,$(UPSTREAM)) $(call option,upstream-program,$(UPSTREAM_PROGRAM)) \
		$(call option,port,$(PORT)) $(call option,port-program,$(PORT_PROGRAM)) \
		$(call option,corpus,$(CORPUS)) $(call option,only,$(value ONLY)) \
		$(call option,scale,$(SCALE)) $(call option,trials,$(TRIALS)) \
		$(if $(OURS_ONLY),--ours-only) $(if $(PUBLISH),--publish)

.PHONY: bench-python bench-pieces
bench: bench-python
bench-python: python-package
	@$(PYTHON) benches/package.py --scratch $(BENCH) $(call option,only,$(value ONLY)) \
		$(if $(PUBLISH),--publish)

.PHONY: bench-remote
bench: bench-remote
bench-remote: python-package
	@$(PYTHON) benches/remote.py --scratch $(BENCH)/roman $(call option,only,$(value ONLY)) \
		$(call option,trials,$(TRIALS)) $(if $(PUBLISH),--publish)

bench-pieces: python-package
	@$(PYTHON) benches/pieces.py --scratch $(BENCH) $(if $(PUBLISH),--publish)

$(BENCH)/driver: $(wildcard benches/driver/*) $(HEADERS)
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -O2 -Wall -Wextra -Wno-unused-parameter -Iinclude $(filter %.c,$^) -o $@ \
		-ldl -l:libz.so.1

# Copied out, so that a change to the library does not build it again.
$(BENCH)/limits: benches/limits.rs Cargo.lock
	@mkdir -p $(@D)
	cp "$$($(CARGO) bench --locked --bench limits --no-run --target-dir "$(TARGET)" \
		--message-format json-render-diagnostics \
		| sed -n 's/.*"executable":"\([^"]*limits-[^"]*\)".*/\1/p')" $@

.PHONY: bench-fits
bench-fits: stage python-package
	@scripts/need-packages libcfitsio-bin
	@$(PYTHON) benches/fits.py "$(STAGE)/bin/asdf" --scratch $(BENCH) $(if $(PUBLISH),--publish)

.PHONY: bench-cube
bench-cube: stage python-package
	@$(PYTHON) benches/cube.py --program "$(STAGE)/bin/asdf" --scratch $(BENCH) \
		$(call option,width,$(WIDTH)) $(call option,trials,$(TRIALS)) \
		$(if $(KEEP),--keep) $(if $(PUBLISH),--publish)

.PHONY: bench-wcs
bench: bench-wcs
bench-wcs: stage-lib python-package
	@scripts/need-packages wcslib-dev
	@mkdir -p $(BENCH)
	$(CC) -std=gnu11 -O2 -Wall -Wextra -Iinclude benches/wcs_point.c -o $(BENCH)/wcs_point \
		-L"$(STAGE)/lib" -Wl,-rpath,"$(STAGE)/lib" -lasdf -lwcs
	@$(PYTHON) benches/wcs.py $(BENCH)/wcs_point --scratch $(BENCH) $(call option,file,$(WCS)) \
		$(call option,only,$(value ONLY)) $(if $(PUBLISH),--publish)

.PHONY: bench-rewrite
bench-rewrite: stage python-tools
	@$(PYTHON) benches/rewrite.py "$(STAGE)/bin/asdf" --scratch $(BENCH) $(if $(PUBLISH),--publish)

.PHONY: bench-cutout
bench: bench-cutout
bench-cutout: stage python-tools
	@$(PYTHON) benches/cutout.py "$(STAGE)/bin/asdf" --scratch $(BENCH) $(call option,wcs,$(WCS)) \
		$(if $(PUBLISH),--publish)

.PHONY: bench-tables
bench-tables: stage python-package $(BENCH)/limits
	@scripts/need-packages libcfitsio-bin
	@$(PYTHON) benches/tables.py "$(STAGE)/bin/asdf" $(BENCH)/limits --scratch $(BENCH) \
		$(if $(PUBLISH),--publish)

.PHONY: bench-validate
bench: bench-validate
bench-validate: stage python-package
	@$(PYTHON) benches/validate.py --program "$(STAGE)/bin/asdf" --scratch $(BENCH)/roman \
		$(if $(PUBLISH),--publish)
