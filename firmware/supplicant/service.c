/* What the supplicant does once it has its device, before it serves. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "teasel.h"

/* A program of its own, so that nothing which finds the supplicant by name finds it too. */
#define STANDBY "/usr/libexec/teasel/tee-standby"
#define CLIENT_DEVICE "/dev/tee0"
/* gp-transport looks for a lock that starts here, and is as long as our process id. */
#define LOCK_START 0x10000
#define LOCK_TRIES 50

static void start_standby(int device)
{
	int lifeline[2];
	pid_t child = pipe2(lifeline, O_CLOEXEC) ? -1 : fork();

	if (child < 0) {
		perror("tee-supplicant: cannot start " STANDBY);
		return;
	}
	if (child == 0) {
		/* It must outlast whatever stops the supplicant. */
		setsid();
		signal(SIGTERM, SIG_IGN);
		dup2(device, STDOUT_FILENO);
		dup2(lifeline[0], STDIN_FILENO);
		execl(STANDBY, "tee-standby", NULL);
		perror("tee-supplicant: cannot start " STANDBY);
		_exit(1);
	}
	close(lifeline[0]);
}

/* Any client can see a lock on its own device, even one that cannot see our process. */
static void announce(void)
{
	struct flock lock = { .l_type = F_WRLCK, .l_start = LOCK_START, .l_len = getpid() };
	int fd = open(CLIENT_DEVICE, O_RDWR | O_CLOEXEC);

	/* The last supplicant may not quite have ended. */
	for (int tries = 0; fd >= 0 && tries < LOCK_TRIES; tries++) {
		if (!fcntl(fd, F_OFD_SETLK, &lock))
			return;
		usleep(10000);
	}
	report_errno(CLIENT_DEVICE);
}

void service_start(int device)
{
	/* Whoever reads our log may go away. */
	signal(SIGPIPE, SIG_IGN);
	start_standby(device);
	announce();
	if (store_find() == TEEC_SUCCESS)
		reserve_fill();
}
