// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A KVM guest for arm64. It makes 1,000 MMIO writes, 500 MMIO reads and 200
 * hypercalls, waits a second for its timer, and powers off.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/kvm.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#ifdef __aarch64__

#define MEMORY_SIZE 0x10000

/* It runs at address 0, with its MMU off. Nothing is at 0x20000. */
__asm__(".pushsection .rodata\n"
	".balign 4\n"
	".globl guest_start, guest_end\n"
	"guest_start:\n"
	"	mov x20, #0x20000\n"
	"	mov x19, #1000\n"
	"1:	str w19, [x20]\n"
	"	subs x19, x19, #1\n"
	"	bne 1b\n"
	"	mov x19, #500\n"
	"1:	ldr w1, [x20]\n"
	"	subs x19, x19, #1\n"
	"	bne 1b\n"
	"	mov x19, #200\n"
	"1:	mov w0, #0x84000000\n" /* PSCI_VERSION */
	"	hvc #0\n"
	"	subs x19, x19, #1\n"
	"	bne 1b\n"
	"	mrs x1, cntfrq_el0\n"
	"	msr cntv_tval_el0, x1\n"
	"	mov x1, #1\n"
	"	msr cntv_ctl_el0, x1\n"
	"	wfi\n"
	"	mov w0, #0x84000000\n"
	"	add w0, w0, #8\n" /* SYSTEM_OFF */
	"	hvc #0\n"
	"guest_end:\n"
	".popsection\n");

extern const char guest_start[], guest_end[];

#define CALL(fd, request, argument) \
	checked(ioctl(fd, request, argument), #request)

static int checked(int result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static void add_memory(int vm)
{
	void *memory = mmap(NULL, MEMORY_SIZE, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct kvm_userspace_memory_region region = {
		.memory_size = MEMORY_SIZE,
		.userspace_addr = (unsigned long)memory,
	};

	if (memory == MAP_FAILED)
		err(1, "mmap");
	memcpy(memory, guest_start, (size_t)(guest_end - guest_start));
	CALL(vm, KVM_SET_USER_MEMORY_REGION, &region);
}

int main(void)
{
	int kvm = checked(open("/dev/kvm", O_RDWR), "/dev/kvm");
	int vm = CALL(kvm, KVM_CREATE_VM, 0);
	int vcpu = CALL(vm, KVM_CREATE_VCPU, 0);
	size_t size = (size_t)CALL(kvm, KVM_GET_VCPU_MMAP_SIZE, 0);
	struct kvm_run *run =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, vcpu, 0);
	struct kvm_vcpu_init init;
	int writes = 0, reads = 0;

	if (run == MAP_FAILED)
		err(1, "mmap");
	add_memory(vm);
	CALL(vm, KVM_ARM_PREFERRED_TARGET, &init);
	init.features[0] = 1 << KVM_ARM_VCPU_PSCI_0_2;
	CALL(vcpu, KVM_ARM_VCPU_INIT, &init);
	do {
		/* With no interrupt controller, the timer ends a run. */
		if (ioctl(vcpu, KVM_RUN, 0) && errno != EINTR)
			err(1, "KVM_RUN");
		if (run->exit_reason == KVM_EXIT_MMIO)
			++*(run->mmio.is_write ? &writes : &reads);
	} while (run->exit_reason != KVM_EXIT_SYSTEM_EVENT);
	printf("the monitor saw %d writes and %d reads\n", writes, reads);
	return 0;
}

#else

int main(void)
{
	errx(1, "the guest is for arm64");
}

#endif
