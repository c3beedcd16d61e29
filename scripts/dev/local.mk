# SPDX-License-Identifier: GPL-2.0-or-later
EXTRA_DIST += .ci .clang-format .clang-tidy dev docs scripts tests

# Whole folders are shipped, and a build in the source tree leaves things there.
dist-hook:
	chmod -R u+w "$(distdir)"
	cd "$(distdir)" && rm -f $(unit_tests) kernel/probed.h && \
	find kernel portable tests \( -name '*.o' -o -name '*.ko' -o -name '*.mod*' \
		-o -name '.*.cmd' -o -name .deps -o -name .dirstamp \
		-o -name Module.symvers -o -name modules.order \
		-o -path 'tests/unit/*.log' -o -name '*.trs' \) \
		-prune -exec rm -rf {} +
