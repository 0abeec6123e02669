/*
 * call_ta UUID LOGIN COMMAND [TIMES]: sends standard input to a TA, and prints its output.
 * A failure is printed as the driver's errno or the TEE's code, and gives status 1.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/tee.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define ROOM 4096

static int device;

static void request(unsigned long number, void *argument, size_t size, const uint32_t *result)
{
	struct tee_ioctl_buf_data data = { .buf_ptr = (uintptr_t)argument, .buf_len = size };

	if (ioctl(device, number, &data))
		err(1, "the driver refuses");
	if (*result)
		errx(1, "code %#x", *result);
}

int main(int argc, char **argv)
{
	struct tee_ioctl_shm_alloc_data block = { .size = 2 * ROOM };
	struct tee_ioctl_open_session_arg session = { 0 };

	device = open("/dev/tee0", O_RDWR);
	if (argc < 4 || device < 0)
		err(2, "usage: call_ta UUID LOGIN COMMAND [TIMES]");
	for (int at = 0, used; at < TEE_IOCTL_UUID_LEN; at++, argv[1] += used)
		if (sscanf(argv[1] += *argv[1] == '-', "%2hhx%n", &session.uuid[at], &used) != 1)
			errx(2, "bad UUID");
	session.clnt_login = strtoul(argv[2], NULL, 0);
	request(TEE_IOC_OPEN_SESSION, &session, sizeof(session), &session.ret);

	int fd = ioctl(device, TEE_IOC_SHM_ALLOC, &block);
	char *memory = mmap(NULL, block.size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (memory == MAP_FAILED)
		err(2, "shared memory");
	size_t length = fread(memory, 1, ROOM, stdin);

	for (int times = argc > 4 ? atoi(argv[4]) : 1; times--;) {
		union {
			struct tee_ioctl_invoke_arg call;
			char room[sizeof(struct tee_ioctl_invoke_arg) + 2 * sizeof(struct tee_ioctl_param)];
		} buffer = { .call = { .func = atoi(argv[3]), .session = session.session, .num_params = 2 } };
		struct tee_ioctl_param *params = buffer.call.params;

		params[0] = (struct tee_ioctl_param){ TEE_IOCTL_PARAM_ATTR_TYPE_MEMREF_INPUT, 0, length, block.id };
		params[1] = (struct tee_ioctl_param){ TEE_IOCTL_PARAM_ATTR_TYPE_MEMREF_OUTPUT, ROOM, ROOM, block.id };
		request(TEE_IOC_INVOKE, &buffer, sizeof(buffer), &buffer.call.ret);
		fwrite(memory + ROOM, 1, params[1].b, stdout);
	}
}
