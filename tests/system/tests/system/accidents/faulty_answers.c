/* Preloaded into tee-supplicant, it gives OP-TEE the wrong answers that files in /tmp ask for. */
#include <linux/mmc/ioctl.h>
#include <linux/tee.h>
#include <stdarg.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REQUEST_TA 0
#define REQUEST_RPMB 1
#define REQUEST_FILE 2
#define ITEM_NOT_FOUND 0xffff0008
#define COMMUNICATION 0xffff000e

static __thread unsigned int request;
static __thread bool has_written;
static bool is_opening = true;
static int left_to_spoil;

static bool asked(const char *fault)
{
	return !access(fault, F_OK);
}

static void answer(struct tee_iocl_supp_send_arg *reply)
{
	if (request == REQUEST_TA && (!unlink("/tmp/ta-not-found-1") || !unlink("/tmp/ta-not-found-2")))
		reply->ret = ITEM_NOT_FOUND;
	if (request == REQUEST_FILE)
		is_opening = true;
	if (request != REQUEST_RPMB)
		return;
	/* The first request is the one that looks for the store's record. */
	if (is_opening && asked("/tmp/rpmb-not-found"))
		left_to_spoil = 1;
	if (is_opening && !unlink("/tmp/rpmb-not-found-twice"))
		left_to_spoil = 2;
	if (left_to_spoil) {
		left_to_spoil--;
		reply->ret = ITEM_NOT_FOUND;
	}
	if (has_written && asked("/tmp/rpmb-unconfirmed"))
		reply->ret = COMMUNICATION;
	is_opening = has_written = false;
}

int ioctl(int fd, unsigned long code, ...)
{
	va_list arguments;

	va_start(arguments, code);
	void *argument = va_arg(arguments, void *);
	va_end(arguments);
	const struct tee_ioctl_buf_data *message = argument;

	if (code == TEE_IOC_SUPPL_SEND)
		answer((void *)(unsigned long)message->buf_ptr);
	/* A read takes two commands, and a write three. */
	if (code == MMC_IOC_MULTI_CMD && ((struct mmc_ioc_multi_cmd *)argument)->num_of_cmds == 3) {
		has_written = true;
		if (asked("/tmp/rpmb-unwritten"))
			return -1;
	}
	int result = syscall(SYS_ioctl, fd, code, argument);

	if (code == TEE_IOC_SUPPL_RECV && !result)
		request = ((struct tee_iocl_supp_recv_arg *)(unsigned long)message->buf_ptr)->func;
	return result;
}
