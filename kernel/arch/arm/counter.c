// SPDX-License-Identifier: GPL-2.0-or-later
/* The architected PMU of ARMv7 and ARMv8, from a 32-bit or a 64-bit kernel. */
#include <linux/of.h>
#include <linux/percpu.h>
#include <asm/cputype.h>
#include <asm/virt.h>

#include "kernel/arch/arm/counter_armv6.h"
#include "kernel/arch/arm/counter_registers.h"
#include "kernel/arch/counter.h"

#define PMCR_ENABLE BIT(0)
#define PMCR_CYCLE_DIVIDER BIT(3)
#define PMCR_NR_COUNTERS(pmcr) ((pmcr) >> 11 & 0x1f)
#define TYPE_NO_KERNEL BIT(31)
#define TYPE_NO_USER BIT(30)
#define TYPE_HYPERVISOR BIT(27)
#define USER_FULL_ACCESS BIT(0) /* all that ARMv7 offers */
#define USER_INCREMENT BIT(1)
#define USER_READ_CYCLES BIT(2)
#define USER_READ_EVENTS BIT(3)
#define CYCLE_INDEX 31
#define V7_CYCLES_CODE 0xff
#define V8_CYCLES_CODE 0x11
#define INSTRUCTIONS_CODE 0x08
#define SDER_ALLOW_COUNTING BIT(1)

/* Values of ID_DFR0.PerfMon. */
enum pmu_version {
	PMU_ABSENT,
	PMU_V1,
	PMU_V2,
	PMU_V3,
	PMU_PRIVATE = 15
};

/* What all of a CPU's counters share, as the first of them found it. */
struct shared_state {
	unsigned int users;
	bool filters;
	unsigned long control;
	unsigned long enabled;
	unsigned long interrupts;
	u32 secure_debug;
};

static DEFINE_PER_CPU(struct shared_state, shared_states);

#ifdef CONFIG_ARM64

static enum pmu_version pmu_version(void)
{
	unsigned int version = read_sysreg(id_aa64dfr0_el1) >> 8 & 0xf;

	return version && version != PMU_PRIVATE ? PMU_V3 : PMU_ABSENT;
}

static bool is_arm11(void)
{
	return false;
}

/* A 64-bit kernel never runs in the Secure state. */
static void find_secure_access(void)
{
}

static u32 change_secure_debug(u32 keep, u32 set)
{
	return 0;
}

#else

#define PART(id) ((id)&0xff00fff0)
#define HAS_FEATURE_REGISTERS(id) (((id) >> 16 & 0xf) == 0xf)

static enum pmu_version pmu_version(void)
{
	u32 id = read_cpuid_id(), features;
	unsigned int version;

	if (!HAS_FEATURE_REGISTERS(id))
		return PMU_ABSENT;
	asm("mrc p15, 0, %0, c0, c1, 2" : "=r"(features));
	version = features >> 24 & 0xf;
	if (version == PMU_PRIVATE)
		return PMU_ABSENT;
	if (version)
		return min_t(unsigned int, version, PMU_V3);
	/* Cortex-A5, A8 and A9 are older than that field. */
	if (PART(id) == 0x4100c050 || PART(id) == 0x4100c080 ||
	    PART(id) == 0x4100c090)
		return PMU_V1;
	return PMU_ABSENT;
}

/* ARM11 MPCore, ARM1136, ARM1156 and ARM1176. */
static bool is_arm11(void)
{
	u32 part = PART(read_cpuid_id());

	return part == 0x4100b020 || part == 0x4100b360 || part == 0x4100b560 ||
	       part == 0x4100b760;
}

/*
 * In the Secure state, as on the i.MX5 and i.MX6, event counters stand still
 * until SDER allows them. Outside it that register is undefined, and only the
 * device tree can tell which state this is.
 */
static bool has_secure_access;

static void find_secure_access(void)
{
	struct device_node *node =
		of_find_node_with_property(NULL, "secure-reg-access");

	has_secure_access = node;
	of_node_put(node);
}

/* Returns what SDER held. */
static u32 change_secure_debug(u32 keep, u32 set)
{
	u32 found;

	if (!has_secure_access)
		return 0;
	asm volatile("mrc p15, 0, %0, c1, c1, 1" : "=r"(found));
	asm volatile("mcr p15, 0, %0, c1, c1, 1" : : "r"((found & keep) | set));
	return found;
}

#endif

static unsigned int index_of(const struct tp_counter *counter)
{
	return counter->config.number ? counter->config.number - 1 :
					CYCLE_INDEX;
}

/* Returns the selection to put back, as user mode may be about to use it. */
static unsigned long select_counter(unsigned int index)
{
	unsigned long found = pmu_get_selection();

	pmu_set_selection(index);
	isb();
	return found;
}

static u64 arm_read(const struct tp_counter_cpu *state)
{
	unsigned int index = index_of(state->counter);
	unsigned long selection;
	u32 value;

	if (index == CYCLE_INDEX)
		return pmu_get_cycles();
	selection = select_counter(index);
	value = pmu_get_selected_count();
	pmu_set_selection(selection);
	return value;
}

static u32 event_type(const struct tp_counter *counter)
{
	const struct tickprof_counter *config = &counter->config;
	u32 type = config->number ? config->code : 0;

	if (config->flags & TICKPROF_COUNTER_NO_USER)
		type |= TYPE_NO_USER;
	if (config->flags & TICKPROF_COUNTER_NO_KERNEL)
		type |= TYPE_NO_KERNEL;
	else if (is_kernel_in_hyp_mode())
		type |= TYPE_HYPERVISOR;
	return type;
}

/* Gives a stopped counter a type and a value, and returns the old ones. */
static void exchange(const struct tp_counter *counter, u32 *type, u64 *value)
{
	unsigned int index = index_of(counter);
	unsigned long selection = pmu_get_selection();
	u32 old_type = 0;
	u64 old_value;

	if (index != CYCLE_INDEX || this_cpu_ptr(&shared_states)->filters) {
		select_counter(index);
		old_type = pmu_get_selected_type();
		pmu_set_selected_type(*type);
	}
	if (index == CYCLE_INDEX) {
		old_value = pmu_get_cycles();
		pmu_set_cycles(*value);
	} else {
		old_value = pmu_get_selected_count();
		pmu_set_selected_count((u32)*value);
	}
	pmu_set_selection(selection);
	*type = old_type;
	*value = old_value;
}

static void take_pmu(struct shared_state *shared)
{
	shared->filters = pmu_version() >= PMU_V2;
	shared->control = pmu_get_control();
	shared->enabled = pmu_get_enabled();
	shared->interrupts = pmu_get_interrupts_enabled();
	shared->secure_debug =
		change_secure_debug(U32_MAX, SDER_ALLOW_COUNTING);
	/* After a reset these hold anything, and no handler would answer. */
	pmu_set_interrupts_disabled(U32_MAX);
	if (!(shared->control & PMCR_ENABLE))
		pmu_set_disabled(U32_MAX);
	pmu_set_control((shared->control | PMCR_ENABLE) & ~PMCR_CYCLE_DIVIDER);
}

static void return_pmu(const struct shared_state *shared)
{
	change_secure_debug(0, shared->secure_debug);
	pmu_set_control(shared->control);
	pmu_set_enabled(shared->enabled);
	pmu_set_interrupts_enabled(shared->interrupts);
}

static int arm_start(struct tp_counter_cpu *state)
{
	struct shared_state *shared = this_cpu_ptr(&shared_states);
	unsigned long bit = BIT(index_of(state->counter));

	if (!shared->users++)
		take_pmu(shared);
	pmu_set_disabled(bit);
	isb();
	state->found_control = event_type(state->counter);
	state->found_value = state->sum.raw;
	exchange(state->counter, &state->found_control, &state->found_value);
	pmu_set_enabled(bit);
	isb();
	return 0;
}

static void arm_stop(struct tp_counter_cpu *state)
{
	struct shared_state *shared = this_cpu_ptr(&shared_states);
	unsigned long bit = BIT(index_of(state->counter));

	pmu_set_disabled(bit);
	isb();
	exchange(state->counter, &state->found_control, &state->found_value);
	pmu_set_overflow_cleared(bit);
	if (!--shared->users)
		return_pmu(shared);
	isb();
}

static int arm_open(struct tp_counter *counter,
		    const struct tickprof_counter_info *pmu)
{
	const struct tickprof_counter *config = &counter->config;
	bool v8 = pmu->pmu == TICKPROF_PMU_ARMV8;
	bool on_cycle_counter = index_of(counter) == CYCLE_INDEX;

	if (config->unit_mask || config->code > (v8 ? 0xffff : 0xff))
		return -ENOENT;
	if (on_cycle_counter && config->code != V7_CYCLES_CODE &&
	    config->code != V8_CYCLES_CODE)
		return -ENOENT;
	find_secure_access();
	counter->width = on_cycle_counter ? BITS_PER_LONG : 32;
	counter->wrap_ns = tp_counter_wrap_ns(counter->width, TP_PMU_MAX_HZ);
	counter->access = on_cycle_counter ? TICKPROF_ACCESS_ARM_CYCLES :
					     TICKPROF_ACCESS_ARM_EVENT;
	counter->access_index = index_of(counter);
	if (!v8)
		counter->access_bits = USER_FULL_ACCESS;
	else if (on_cycle_counter)
		counter->access_bits = USER_READ_CYCLES;
	else
		counter->access_bits = USER_READ_EVENTS | USER_INCREMENT;
	return 0;
}

static const struct tp_backend arm_backend = {
	/* Not every core has both: the Cortex-A9 lacks the second. */
	.nr_steady_codes = 2,
	.steady_codes = { V8_CYCLES_CODE, INSTRUCTIONS_CODE },
	.open = arm_open,
	.start = arm_start,
	.stop = arm_stop,
	.read = arm_read,
};

static const struct tp_backend *arm_probe(struct tickprof_counter_info *info)
{
	enum pmu_version version;

	info->cpu_id = read_cpuid_id();
	if ((IS_ENABLED(CONFIG_CPU_V6) || IS_ENABLED(CONFIG_CPU_V6K)) &&
	    is_arm11()) {
		info->pmu = TICKPROF_PMU_ARMV6;
		info->counters = GENMASK(2, 0);
		info->fixed_counters = BIT(2);
		return &tp_armv6_backend;
	}
	version = pmu_version();
	if (version == PMU_ABSENT)
		return NULL;
	info->pmu = version == PMU_V3 ? TICKPROF_PMU_ARMV8 : TICKPROF_PMU_ARMV7;
	info->counters = U32_MAX >> (31 - PMCR_NR_COUNTERS(pmu_get_control()));
	info->fixed_counters = BIT(0);
	if (version >= PMU_V2)
		info->flags |= TICKPROF_PMU_FILTERS;
	if (version == PMU_V3) {
		info->flags |= TICKPROF_PMU_KNOWS_EVENTS;
		info->common_events = (u32)pmu_get_common_events_low() |
				      (u64)pmu_get_common_events_high() << 32;
	}
	return &arm_backend;
}

const struct tp_counter_arch tp_counter_arch = {
	.probe = arm_probe,
	.get_user_access = pmu_get_user_access,
	.set_user_access = pmu_set_user_access,
};
