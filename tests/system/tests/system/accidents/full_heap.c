/*
 * Fills OP-TEE's heap and frees it bit by bit, so that opening the store runs out of memory at each
 * of its steps. It then goes on in larger steps until the command in its argument succeeds.
 * It prints how often each of the two failed.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/tee.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#define MOST_BLOCKS 8000
#define ITEM_NOT_FOUND 0xffff0008

static int device, blocks[MOST_BLOCKS], count;

/* Each registration takes some dozens of bytes. */
static void fill(void)
{
	static char page[4096] __attribute__((aligned(4096)));

	for (; count < MOST_BLOCKS; count++) {
		struct tee_ioctl_shm_register_data data = { .addr = (uintptr_t)page, .length = 1 };

		blocks[count] = ioctl(device, TEE_IOC_SHM_REGISTER, &data);
		if (blocks[count] < 0)
			return;
	}
	errx(1, "the heap never filled");
}

static void release(int wanted)
{
	if (count < wanted)
		errx(1, "it fails with the heap free");
	while (wanted--)
		close(blocks[--count]);
}

/* OP-TEE looks in the store for any TA that it is asked for. */
static int finds_no_ta(void)
{
	struct tee_ioctl_open_session_arg session = { .uuid = { 0x7e, 0x57 } };
	struct tee_ioctl_buf_data data = { .buf_ptr = (uintptr_t)&session, .buf_len = sizeof(session) };

	return !ioctl(device, TEE_IOC_OPEN_SESSION, &data) && session.ret == ITEM_NOT_FOUND;
}

int main(int argc, char **argv)
{
	const struct rlimit descriptors = { 2 * MOST_BLOCKS, 2 * MOST_BLOCKS };
	int failed_loads = 0, failed_commands = 0;

	device = open("/dev/tee0", O_RDWR | O_CLOEXEC);
	if (argc != 2 || device < 0 || setrlimit(RLIMIT_NOFILE, &descriptors))
		err(1, "usage: full_heap COMMAND");
	for (fill(); !finds_no_ta(); failed_loads++)
		release(2);
	for (; system(argv[1]); failed_commands++)
		release(48);
	printf("%d %d\n", failed_loads, failed_commands);
}
