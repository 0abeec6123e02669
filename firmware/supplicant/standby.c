/*
 * tee-standby: ends the calls that tee-supplicant leaves unanswered when it dies.
 *
 * The driver does that only once the supplicant's buffers are all given back, and a call keeps its
 * buffer until it is answered. So the call would wait for ever, and no supplicant could follow.
 *
 * Standard input is a pipe from the supplicant, and standard output its device.
 */
#include <errno.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/time.h>
#include <unistd.h>

#include "teasel.h"

#define DEVICE STDOUT_FILENO
/* The driver gives a request or a buffer the lowest number that is free. */
#define MOST_NUMBERS (2 * MOST_BUFFERS)
#define TICK_MICROSECONDS 20000
#define PAGE 4096

/* Takes a buffer, and returns its descriptor. */
static int take_buffer(bool can_register, int *id)
{
	static char page[PAGE] __aligned(PAGE);
	struct tee_ioctl_shm_register_data registered = { .addr = (uintptr_t)page, .length = PAGE };
	struct tee_ioctl_shm_alloc_data allocated = { .size = PAGE };
	int fd = can_register ? ioctl(DEVICE, TEE_IOC_SHM_REGISTER, &registered) :
				ioctl(DEVICE, TEE_IOC_SHM_ALLOC, &allocated);

	*id = can_register ? registered.id : allocated.id;
	return fd;
}

/* A buffer that is still held shows as a gap in the numbers of new ones. */
static bool a_buffer_is_held(bool can_register)
{
	int fds[MOST_NUMBERS], taken = 0, id = 0;

	while (taken < MOST_NUMBERS && id == taken) {
		fds[taken] = take_buffer(can_register, &id);
		if (fds[taken] < 0)
			break;
		taken++;
	}
	bool has_gap = id > taken;

	while (taken)
		close(fds[--taken]);
	return has_gap;
}

/* Waits for a request until the next tick. */
static bool receive(struct request *request, size_t *count)
{
	struct {
		uint32_t function, count;
		struct tee_ioctl_param params[MOST_PARAMS];
	} message = { .count = MOST_PARAMS, .params[0].attr = TEE_IOCTL_PARAM_ATTR_META };
	struct tee_ioctl_buf_data data = { .buf_ptr = (uintptr_t)&message, .buf_len = sizeof(message) };

	if (ioctl(DEVICE, TEE_IOC_SUPPL_RECV, &data)) {
		if (errno != EINTR)
			_exit(1);
		return false;
	}
	*request = (struct request){ .device = DEVICE, .id = message.params[0].a };
	*count = message.count - 1;
	return true;
}

/*
 * A request that exists, but is not in the queue, was with the supplicant. The order matters:
 * answering one that is still queued would corrupt the driver's list.
 */
static void refuse_requests(void)
{
	bool orphaned[MOST_NUMBERS];
	struct request request;
	size_t count;

	for (size_t id = 0; id < MOST_NUMBERS; id++)
		orphaned[id] = request_is_wanted(&(struct request){ .device = DEVICE, .id = id });
	while (receive(&request, &count)) {
		if (request.id < MOST_NUMBERS)
			orphaned[request.id] = false;
		request_answer(&request, TEEC_ERROR_COMMUNICATION, count);
	}
	for (request.device = DEVICE, request.id = 0; request.id < MOST_NUMBERS; request.id++)
		for (count = 0; orphaned[request.id] && count < MOST_PARAMS; count++)
			if (request_answer(&request, TEEC_ERROR_COMMUNICATION, count) != EINVAL)
				break;
}

static void tick(int signal)
{
	(void)signal;
}

int main(void)
{
	const struct itimerval ticks = { .it_interval.tv_usec = TICK_MICROSECONDS,
					 .it_value.tv_usec = TICK_MICROSECONDS };
	struct tee_ioctl_version_data version;
	char byte;

	if (ioctl(DEVICE, TEE_IOC_VERSION, &version))
		return 1;
	while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR)
		;
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = tick }, NULL);
	setitimer(ITIMER_REAL, &ticks, NULL);
	while (a_buffer_is_held(version.gen_caps & TEE_GEN_CAP_REG_MEM))
		refuse_requests();
	return 0;
}
