# docs/packaging.md describes the targets and the variables.

PREFIX ?= /usr/local
LIBDIR ?= lib
PROFILE ?= release
CARGO ?= cargo
CARGO_TARGET_DIR ?= target
OBJCOPY ?= objcopy
NM ?= nm

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
SONAME := libasdf.so.0
REAL_NAME := $(SONAME).1.1

TARGET := $(CARGO_TARGET_DIR)
BUILD := $(TARGET)/$(patsubst dev,debug,$(PROFILE))
DIST := $(BUILD)/dist
STAGE := $(shell realpath -ms "$(TARGET)/stage")
VENV := $(TARGET)/venv

prefix := $(shell realpath -ms "$(PREFIX)")
libdir := $(if $(filter /%,$(LIBDIR)),$(LIBDIR),$(prefix)/$(LIBDIR))
to_prefix := $(DESTDIR)$(prefix)
to_lib := $(DESTDIR)$(libdir)

HEADERS := $(shell find include -name '*.h' -o -name '*.hpp')
CMAKE_FILES := libasdfConfig.cmake libasdfConfigVersion.cmake
# What `asdf generate` makes, and where under the prefix each goes.
GENERATED := man bash zsh fish
place_of_man := share/man/man1/asdf.1
place_of_bash := share/bash-completion/completions/asdf
place_of_zsh := share/zsh/site-functions/_asdf
place_of_fish := share/fish/vendor_completions.d/asdf.fish

BUILD_PACKAGES := build-essential
TEST_PACKAGES := $(BUILD_PACKAGES) cmake git libcfitsio-bin nginx-light openssl pkgconf valgrind
DEB_PACKAGES := $(BUILD_PACKAGES) debhelper

.DELETE_ON_ERROR:
.NOTPARALLEL:
.PHONY: all lib program install install-lib install-program uninstall stage stage-lib headers \
	example test test-rust test-c test-python python-tools python-package lint deb

## Building

all: lib program
lib: $(DIST)/built $(DIST)/libasdf.a
program: $(GENERATED:%=$(DIST)/asdf.%)

# Cargo runs only after a change, so `make && sudo make install` needs no Rust in root's PATH.
$(DIST)/built: Cargo.toml Cargo.lock build.rs $(shell find src)
	$(CARGO) build --locked --profile $(PROFILE) --target-dir "$(TARGET)"
	@mkdir -p $(@D) && touch $@

# One object with only the code that the exports reach, and no other global symbol: a program can
# then link its own zstd, or another Rust library, beside it.
$(DIST)/libasdf.a: $(DIST)/built
	$(NM) -D --defined-only --format=just-symbols $(BUILD)/libasdf.so > $(DIST)/exports
	$(LD) -r --gc-sections --force-group-allocation $$(sed 's/^/-u /' $(DIST)/exports) \
		$(BUILD)/libasdf.a -o $(DIST)/asdf.o
	$(OBJCOPY) --keep-global-symbols=$(DIST)/exports --strip-unneeded -R .llvmbc -R .llvmcmd \
		$(DIST)/asdf.o
	rm -f $@ && $(AR) rcsD $@ $(DIST)/asdf.o

$(DIST)/asdf.%: $(DIST)/built
	$(BUILD)/asdf generate $* > $@

headers:
	ASDF_REWRITE_HEADERS=1 $(CARGO) test --test headers

## Installing

# Ends each command that a `foreach` makes.
define newline


endef

# $(call fill,TEMPLATE,FILE) installs a template with its @NAMES@ filled in.
fill = sed -e 's|@VERSION@|$(VERSION)|; s|@SONAME@|$(SONAME)|; s|@PREFIX@|$(prefix)|' \
	-e "s|@PREFIX_TO_LIB@|$$(realpath -ms --relative-to="$(prefix)" "$(libdir)")|" \
	-e "s|@LIB_TO_PREFIX@|$$(realpath -ms --relative-to="$(libdir)" "$(prefix)")|" \
	$(1) | install -Dm644 /dev/stdin "$(2)"$(newline)

install: install-lib install-program

install-lib: lib
	install -Dm755 $(BUILD)/libasdf.so "$(to_lib)/$(REAL_NAME)"
	ln -sf $(REAL_NAME) "$(to_lib)/$(SONAME)"
	ln -sf $(SONAME) "$(to_lib)/libasdf.so"
	install -m644 $(DIST)/libasdf.a "$(to_lib)/libasdf.a"
	@$(foreach header,$(HEADERS),install -CDm644 $(header) "$(to_prefix)/$(header)"$(newline))
	@$(call fill,pkgconfig/libasdf.pc.in,$(to_lib)/pkgconfig/libasdf.pc)
	@$(foreach name,$(CMAKE_FILES),$(call fill,cmake/$(name).in,$(to_lib)/cmake/libasdf/$(name)))

install-program: program
	install -Dm755 $(BUILD)/asdf "$(to_prefix)/bin/asdf"
	$(foreach kind,$(GENERATED), \
		install -Dm644 $(DIST)/asdf.$(kind) "$(to_prefix)/$(place_of_$(kind))"$(newline))

uninstall:
	rm -f $(patsubst %,"$(to_lib)/%",$(REAL_NAME) $(SONAME) libasdf.so libasdf.a \
		pkgconfig/libasdf.pc $(CMAKE_FILES:%=cmake/libasdf/%))
	rm -f $(patsubst %,"$(to_prefix)/%",bin/asdf $(HEADERS) \
		$(foreach kind,$(GENERATED),$(place_of_$(kind))))
	for folder in "$(to_lib)/cmake/libasdf" "$(to_prefix)/include/asdf"; do \
		[ ! -d "$$folder" ] || find "$$folder" -type d -empty -delete; \
	done

# An installation under target/, for the example, the tests and the benchmarks.
stage stage-lib:
	@$(MAKE) --no-print-directory $(@:stage%=install%) PREFIX="$(STAGE)" LIBDIR=lib DESTDIR=

deb:
	@scripts/need-packages $(DEB_PACKAGES)
	@$(MAKE) --no-print-directory all
	rm -rf $(TARGET)/debian && mkdir -p $(TARGET)/debian/source
	tar -c --exclude=target --exclude=fuzz * | tar -x -C $(TARGET)/debian/source
	cd $(TARGET)/debian/source && CARGO_TARGET_DIR=../.. \
		dpkg-buildpackage --build=binary --no-sign --no-check-builddeps
	rm -rf $(TARGET)/debian/source

## Trying and testing

example:
	@scripts/need-packages $(BUILD_PACKAGES)
	@$(MAKE) --no-print-directory --silent stage-lib
	@mkdir -p $(TARGET)/example
	$(CC) -O2 -Wall examples/tile.c -o $(TARGET)/example/tile -I"$(STAGE)/include" \
		-L"$(STAGE)/lib" -Wl,-rpath,"$(STAGE)/lib" -lasdf -lm
	@file=$${FILE:+$$(realpath -ms -- "$$FILE")}; \
		cd $(TARGET)/example && ./tile $${file:+"$$file"} $${ARRAY:+"$$ARRAY"}

# Unless PYTHON names an interpreter that already has the tools, they go in a virtual environment.
ifndef PYTHON
PYTHON := $(VENV)/bin/python
python-tools: $(VENV)/ready
endif

$(VENV)/ready: requirements-dev.txt
	@scripts/need-packages python3-venv
	python3 -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --disable-pip-version-check -r $<
	@touch $@

# Lets python/ be imported where it is, with the staged library.
export PYTHONPATH := $(CURDIR)/python
python-package: stage-lib python-tools
	$(PYTHON) python/declare.py
	ln -sf "$(STAGE)/lib/libasdf.so" python/libasdf/libasdf.so

test:
	@scripts/need-packages $(TEST_PACKAGES)
	@$(MAKE) --no-print-directory test-rust test-c test-python

test-rust:
	$(CARGO) test --locked

test-c: stage python-package
	ASDF_PREFIX="$(STAGE)" $(PYTHON) -m pytest capi-tests $(PYTEST_FLAGS)

test-python: stage python-package
	ASDF_PREFIX="$(STAGE)" $(PYTHON) -m pytest python/tests $(PYTEST_FLAGS)

lint: python-tools
	$(CARGO) fmt --check
	$(CARGO) fmt --check --manifest-path fuzz/Cargo.toml
	$(CARGO) clippy --locked --all-targets -- -D warnings
	cp Cargo.lock fuzz/
	$(CARGO) clippy --manifest-path fuzz/Cargo.toml --target-dir "$(TARGET)" -- -D warnings
	$(PYTHON) -m ruff check
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m mypy python/libasdf python/*.py
	$(PYTHON) -m mypy --strict --ignore-missing-imports benches

-include benches/bench.mk
