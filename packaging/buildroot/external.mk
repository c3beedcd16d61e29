# SPDX-License-Identifier: GPL-2.0-or-later
include $(BR2_EXTERNAL_TICKPROF_PATH)/package/tickprof/tickprof.mk
