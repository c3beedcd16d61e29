# SPDX-License-Identifier: GPL-2.0-or-later
# Kbuild builds the driver. Its pure parts are also tested in user space.
unit_tests += tests/unit/ring tests/unit/schedule tests/unit/thinning
