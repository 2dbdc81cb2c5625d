# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# One non-recursive makefile. Each directory adds its targets from Makefile.include.

ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -D_GNU_SOURCE $(FABRIC_CPPFLAGS)
AM_CFLAGS = -std=gnu11 -pthread $(WARN_CFLAGS)

# test/run runs each of UNIT_TESTS; the other check_PROGRAMS serve the bats files.
UNIT_TESTS =
check_PROGRAMS = $(UNIT_TESTS)
check_LTLIBRARIES =
CLEANFILES =
EXTRA_DIST = .ci .clang-format .clang-tidy .gitignore autogen.sh CONTRIBUTING.md COPYING LICENSES \
	NEWS.md README.md docs scripts test eslint.config.js package.json package-lock.json tsconfig.json
# By name, since a build of the package leaves its files in debian/.
EXTRA_DIST += efa-trace.spec $(addprefix debian/,changelog control copyright rules source/format \
	efa-trace.install efa-trace-mpi.install libefa-tp0.install libefa-tp-dev.install)

# Libtool installs nothing: it would add .la files, and cannot name a directory that has a space.
# The rules at the end install these two lists, the library and the plug-in.
BIN_FILES =
PKGLIB_FILES = soft/.libs/libefa_soft.so
noinst_LTLIBRARIES =
noinst_PROGRAMS =

# With -rpath, libtool makes a shared library of what it does not install.
SHARED = -rpath /nowhere
MODULE = $(SHARED) -module -avoid-version

if LTTNG_IN_PREFIX
LTTNG_FROM_LIBDIR = -Wl,-rpath,'$$ORIGIN/$(lttng_from_libdir)'
LTTNG_FROM_BELOW = -Wl,-rpath,'$$ORIGIN/../$(lttng_from_libdir)'
endif

# For a module that lies beside libefa_tp, or once installed one directory below. Given the .la
# file, libtool would split its absolute path at any space in the build directory's name.
WITH_EFA_TP = -Wl,-Lprov/efa/.libs,-lefa_tp -Wl,-rpath,'$$ORIGIN:$$ORIGIN/..' $(LTTNG_FROM_BELOW)

include prov/efa/Makefile.include
include soft/Makefile.include
include src/Makefile.include
include man/Makefile.include
include completion/Makefile.include
include bench/Makefile.include
include test/Makefile.include
include test/columns/Makefile.include
include test/counters/Makefile.include
include test/doctor/Makefile.include
include test/gpu/Makefile.include
include test/messages/Makefile.include
include test/model/Makefile.include
include test/record/Makefile.include
include test/soak/Makefile.include
include test/soft/Makefile.include
include test/system/Makefile.include
include test/prov/Makefile.include

plugindir = $(libdir)/$(plugin_directory)
EFA_TP = prov/efa/.libs/libefa_tp.so.0.0.0
EFA_TP_LINKS = libefa_tp.so.0 libefa_tp.so

# $(call install_in,DIRECTORY,FILES), and likewise remove_from.
install_in = $(if $(strip $2),$(MKDIR_P) "$(DESTDIR)$1" && \
	$(INSTALL_PROGRAM_ENV) $(INSTALL_PROGRAM) $2 "$(DESTDIR)$1")
remove_from = rm -f $(foreach name,$(notdir $2),"$(DESTDIR)$1/$(name)")

install-exec-local: all-am
	$(call install_in,$(libdir),$(EFA_TP))
	for link in $(EFA_TP_LINKS); do ln -sf $(notdir $(EFA_TP)) "$(DESTDIR)$(libdir)/$$link" || exit; done
	$(call install_in,$(plugindir),$(PLUGIN_FILES))
	$(call install_in,$(pkglibdir),$(PKGLIB_FILES))
	$(call install_in,$(bindir),$(BIN_FILES))

uninstall-local:
	$(call remove_from,$(bindir),$(BIN_FILES))
	$(call remove_from,$(pkglibdir),$(PKGLIB_FILES))
	$(call remove_from,$(plugindir),$(PLUGIN_FILES))
	$(call remove_from,$(libdir),$(EFA_TP) $(EFA_TP_LINKS))

uninstall-hook:
	for directory in "$(plugindir)" "$(pkglibdir)" "$(pkgincludedir)" "$(docdir)"; do \
		test ! -d "$(DESTDIR)$$directory" || find "$(DESTDIR)$$directory" -type d -empty -delete || exit; \
	done

# A directory in EXTRA_DIST brings along whatever was built in it.
dist-hook:
	chmod -R u+w "$(distdir)"
	rm -rf "$(distdir)/test/bin"
	find "$(distdir)" \( -name '*.o' -o -name '*.l[ao]' -o -name '*~' -o -name .deps -o -name .libs \
		-o -name .dirstamp \) -prune -exec rm -rf {} +

AM_DISTCHECK_CONFIGURE_FLAGS = --with-lttng=$(with_lttng)
