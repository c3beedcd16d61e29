# SPDX-License-Identifier: GPL-2.0-or-later
# Expects the tarball from "make dist" in OpenWrt's dl/ folder.

include $(TOPDIR)/rules.mk
include $(INCLUDE_DIR)/kernel.mk

PKG_NAME:=tickprof
PKG_VERSION:=0.1.0
PKG_RELEASE:=1
PKG_SOURCE:=$(PKG_NAME)-$(PKG_VERSION).tar.gz
PKG_SOURCE_URL:=file://$(DL_DIR)
PKG_HASH:=skip
PKG_LICENSE:=GPL-2.0-or-later
PKG_LICENSE_FILES:=COPYING
PKG_INSTALL:=1
PKG_BUILD_PARALLEL:=1
PKG_EXTMOD_SUBDIRS:=kernel
# MIPS16 has no instructions for barriers or counters. Releases before 23.05 read
# the second line.
PKG_BUILD_FLAGS:=no-mips16
PKG_USE_MIPS16:=0

include $(INCLUDE_DIR)/package.mk

CONFIGURE_ARGS += --disable-host-tools

define Package/tickprof
  SECTION:=devel
  CATEGORY:=Development
  TITLE:=Profiler that samples from the timer interrupt
  DEPENDS:=+kmod-tickprof
endef

define Package/tickprof/description
  tickctl, tickcheck and the daemon. Reports are made on another machine.
endef

define Package/tickprof/conffiles
/etc/tickprof.conf
endef

# OpenWrt enables and starts every service that it installs, so this one is apart.
define Package/tickprof-service
  SECTION:=devel
  CATEGORY:=Development
  TITLE:=Sample the whole system from boot
  DEPENDS:=+tickprof
endef

define Package/tickprof-service/description
  A procd service that samples with the settings in /etc/tickprof.conf.
endef

define KernelPackage/tickprof
  SUBMENU:=Other modules
  TITLE:=Driver of the tickprof profiler
  FILES:=$(PKG_BUILD_DIR)/kernel/tickprof.ko
endef

define Build/Compile
	$(call Build/Compile/Default)
	+$(KERNEL_MAKE) $(PKG_JOBS) M="$(PKG_BUILD_DIR)/kernel" modules
endef

define Package/tickprof/install
	$(INSTALL_DIR) $(1)/usr/bin $(1)/usr/share $(1)/etc
	$(INSTALL_BIN) $(PKG_INSTALL_DIR)/usr/bin/tickctl $(1)/usr/bin/
	$(INSTALL_BIN) $(PKG_INSTALL_DIR)/usr/bin/tickcheck $(1)/usr/bin/
	$(INSTALL_BIN) $(PKG_INSTALL_DIR)/usr/bin/tickprofd $(1)/usr/bin/
	$(CP) $(PKG_INSTALL_DIR)/usr/share/tickprof $(1)/usr/share/
	$(INSTALL_CONF) $(PKG_BUILD_DIR)/packaging/service/tickprof.conf $(1)/etc/
endef

define Package/tickprof-service/install
	$(INSTALL_DIR) $(1)/etc/init.d
	$(INSTALL_BIN) $(PKG_BUILD_DIR)/packaging/service/tickprof.procd $(1)/etc/init.d/tickprof
endef

$(eval $(call BuildPackage,tickprof))
$(eval $(call BuildPackage,tickprof-service))
$(eval $(call KernelPackage,tickprof))
