// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickctl/record/child.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/control/socket.h"
#include "lib/device/memory.h"
#include "utils/common/message.h"

#define GRACE_NS (3 * TP_NS_PER_S)

static const int caught_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT,
				      SIGCHLD };

/* Signal handling is the process's own, so these cannot be per child. */
static volatile sig_atomic_t pending_signal;
static volatile sig_atomic_t pending_is_ours_alone;
static sigset_t original_mask;
static bool catching;

static void note_signal(int number, siginfo_t *info, void *context)
{
	(void)context;
	if (number == SIGCHLD)
		return;
	pending_signal = number;
	/* A terminal sends its keys to the command as well. */
	pending_is_ours_alone = info->si_code != SI_KERNEL || number == SIGHUP;
}

void child_catch_signals(void)
{
	struct sigaction action = { .sa_sigaction = note_signal,
				    .sa_flags = SA_SIGINFO };
	struct sigaction old;

	if (catching)
		return;
	catching = true;
	sigemptyset(&action.sa_mask);
	for (size_t i = 0; i < ARRAY_SIZE(caught_signals); i++)
		sigaddset(&action.sa_mask, caught_signals[i]);
	sigprocmask(SIG_BLOCK, &action.sa_mask, &original_mask);
	for (size_t i = 0; i < ARRAY_SIZE(caught_signals); i++) {
		sigaction(caught_signals[i], &action, &old);
		/* nohup means it. */
		if (caught_signals[i] == SIGHUP && old.sa_handler == SIG_IGN)
			sigaction(SIGHUP, &old, NULL);
	}
}

static void restore_signals(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(caught_signals); i++)
		if (signal(caught_signals[i], SIG_DFL) == SIG_IGN)
			signal(caught_signals[i], SIG_IGN);
	sigprocmask(SIG_SETMASK, &original_mask, NULL);
}

/* The gate opens with a byte. It closes at the exec, or returns its errno. */
static _Noreturn void run_behind_gate(int gate_fd, char *const *argv,
				      bool stdout_to_stderr)
{
	int failure;
	char go;

	if (stdout_to_stderr)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (tp_read_all(gate_fd, &go, 1) != 1)
		_exit(EXIT_OWN_FAILURE);
	restore_signals();
	execvp(argv[0], argv);
	failure = errno;
	send(gate_fd, &failure, sizeof(failure), MSG_NOSIGNAL);
	_exit(EXIT_NOT_FOUND);
}

int child_spawn(struct child *child, char *const *argv, bool stdout_to_stderr)
{
	struct tp_error error;
	int gate[2];

	*child = (struct child){ .name = argv[0] };
	if (tp_control_pair(gate, &error)) {
		print_error("%s", error.text);
		return EXIT_OWN_FAILURE;
	}
	child_catch_signals();
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	child->pid = fork();
	if (!child->pid) {
		close(gate[0]);
		run_behind_gate(gate[1], argv, stdout_to_stderr);
	}
	if (child->pid < 0) {
		print_error("cannot start %s: %s", argv[0], strerror(errno));
		child->pid = 0;
		close(gate[0]);
	}
	tp_memory_volunteer();
	close(gate[1]);
	child->gate_fd = gate[0];
	return child->pid ? 0 : EXIT_OWN_FAILURE;
}

int child_release(struct child *child)
{
	int failure = 0;

	send(child->gate_fd, "", 1, MSG_NOSIGNAL);
	if (tp_read_all(child->gate_fd, &failure, sizeof(failure)) !=
	    sizeof(failure)) {
		close(child->gate_fd);
		return 0;
	}
	child_abandon(child);
	print_error("cannot run %s: %s", child->name,
		    failure == ENOENT ? "command not found" :
					strerror(failure));
	return failure == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
}

void child_abandon(struct child *child)
{
	if (!child->pid)
		return;
	close(child->gate_fd);
	waitpid(child->pid, NULL, 0);
	child->ended = true;
}

/*
 * Reaps orphans, or they would pile up. The command stays a zombie until
 * child_reap(), so that the daemon can still read its name and its CPU time.
 */
static void notice_exits(struct child *child)
{
	while (!child->ended) {
		siginfo_t info = { 0 };

		if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) ||
		    !info.si_pid)
			return;
		if (info.si_pid != child->pid) {
			waitpid(info.si_pid, NULL, 0);
			continue;
		}
		child->ended = true;
		child->status =
			info.si_status + (info.si_code == CLD_EXITED ? 0 : 128);
	}
}

void child_reap(const struct child *child)
{
	if (child->pid && child->ended)
		waitpid(child->pid, NULL, WNOHANG);
}

static void pass_signal_on(struct child *child)
{
	if (!pending_signal)
		return;
	if (!child->pid)
		child->ended = true;
	else if (pending_is_ours_alone)
		kill(child->pid, pending_signal);
	pending_signal = 0;
}

void child_wait_for(struct child *child, struct pollfd *fds, nfds_t nr_fds,
		    uint64_t deadline_ns)
{
	sigset_t none;

	sigemptyset(&none);
	for (notice_exits(child); !child->ended; notice_exits(child)) {
		uint64_t now_ns = tp_clock_ns(CLOCK_MONOTONIC);
		uint64_t left_ns = TP_MIN(deadline_ns - now_ns,
					  (uint64_t)INT32_MAX * TP_NS_PER_S);
		struct timespec left = {
			.tv_sec = (time_t)(left_ns / TP_NS_PER_S),
			.tv_nsec = (long)(left_ns % TP_NS_PER_S),
		};

		if (now_ns >= deadline_ns ||
		    ppoll(fds, nr_fds, &left, &none) > 0)
			return;
		pass_signal_on(child);
	}
}

int watch_process(uint32_t pid)
{
#ifdef SYS_pidfd_open
	return (int)syscall(SYS_pidfd_open, pid, 0);
#else
	errno = ENOSYS;
	return -1;
#endif
}

int child_wait(struct child *child)
{
	child_wait_for(child, NULL, 0, NO_DEADLINE);
	return child->status;
}

void child_terminate(struct child *child)
{
	if (!child->pid || child->ended)
		return;
	kill(child->pid, SIGTERM);
	child_wait_for(child, NULL, 0, tp_clock_ns(CLOCK_MONOTONIC) + GRACE_NS);
	if (!child->ended)
		kill(child->pid, SIGKILL);
	child_wait(child);
}
