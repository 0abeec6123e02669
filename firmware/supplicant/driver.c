/* Answers to the driver's requests that carry no data. */
#include <errno.h>
#include <sys/ioctl.h>

#include "teasel.h"

/* More parameters than any request has. */
#define NO_REQUESTS_COUNT (MOST_PARAMS + 1)

int request_answer(const struct request *request, uint32_t result, size_t count)
{
	struct {
		uint32_t result, count;
		struct tee_ioctl_param params[1 + NO_REQUESTS_COUNT];
	} answer = { .result = result, .count = 1 + count };
	struct tee_ioctl_buf_data data = { .buf_ptr = (uintptr_t)&answer, .buf_len = sizeof(answer) };

	answer.params[0].attr = TEE_IOCTL_PARAM_ATTR_TYPE_VALUE_INOUT | TEE_IOCTL_PARAM_ATTR_META;
	answer.params[0].a = request->id;
	return ioctl(request->device, TEE_IOC_SUPPL_SEND, &data) ? errno : 0;
}

/* The driver looks for the request before it finds that the answer does not fit. */
bool request_is_wanted(struct request *request)
{
	if (!request->withdrawn) {
		int error = request_answer(request, TEEC_ERROR_COMMUNICATION, NO_REQUESTS_COUNT);

		request->withdrawn = error == EBADF || error == ENOENT;
	}
	return !request->withdrawn;
}
