// Runs the host's commands on the emulated board, one at a time, over standard input and output.
//
// Request:  u32 Unix time to set (0 leaves the clock), u32 length, a command for `sh -c`.
// Replies:  u8 tag, u32 length, payload. Numbers are little-endian.
// Tags:     'R' ready, 'O' output, 'E' error output, 'X' exit status (one byte).
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

// The pipes outlive each command, so that a server left running is not killed by SIGPIPE.
static struct stream {
	char tag;
	int pipe[2];
} streams[2] = { { .tag = 'O' }, { .tag = 'E' } };

static void transfer(ssize_t (*call)(int, void *, size_t), int fd, void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = call(fd, (char *)data + done, size - done);

		if (count <= 0)
			err(1, "transfer on descriptor %d", fd);
		done += count;
	}
}

static ssize_t put(int fd, void *data, size_t size)
{
	return write(fd, data, size);
}

static void reply(char tag, void *payload, uint32_t size)
{
	char header[5] = { tag };

	memcpy(header + 1, &size, sizeof(size));
	transfer(put, STDOUT_FILENO, header, sizeof(header));
	transfer(put, STDOUT_FILENO, payload, size);
}

// Sends what the pipe holds now, without waiting for more.
static void forward(const struct stream *stream)
{
	char buffer[4096];
	int pending = 0;

	if (ioctl(stream->pipe[0], FIONREAD, &pending))
		err(1, "FIONREAD");
	while (pending > 0) {
		int size = pending < (int)sizeof(buffer) ? pending : (int)sizeof(buffer);

		transfer(read, stream->pipe[0], buffer, size);
		reply(stream->tag, buffer, size);
		pending -= size;
	}
}

static pid_t start(const char *command)
{
	pid_t child = fork();

	if (child < 0)
		err(1, "fork");
	if (child)
		return child;
	setsid();
	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	dup2(streams[0].pipe[1], STDOUT_FILENO);
	dup2(streams[1].pipe[1], STDERR_FILENO);
	execl("/bin/sh", "sh", "-c", "--", command, NULL);
	err(127, "/bin/sh");
}

static uint8_t run(const char *command)
{
	pid_t child = start(command);
	struct pollfd events[] = {
		{ .fd = syscall(SYS_pidfd_open, child, 0), .events = POLLIN },
		{ .fd = streams[0].pipe[0], .events = POLLIN },
		{ .fd = streams[1].pipe[0], .events = POLLIN },
	};
	int status;

	if (events[0].fd < 0)
		err(1, "pidfd_open");
	while (!events[0].revents) {
		if (poll(events, 3, -1) < 0)
			err(1, "poll");
		forward(&streams[0]);
		forward(&streams[1]);
	}
	close(events[0].fd);
	if (waitpid(child, &status, 0) < 0)
		err(1, "waitpid");
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int main(void)
{
	struct termios line;

	if (tcgetattr(STDIN_FILENO, &line))
		err(1, "tcgetattr");
	cfmakeraw(&line);
	cfsetspeed(&line, B115200);
	if (tcsetattr(STDIN_FILENO, TCSAFLUSH, &line))
		err(1, "tcsetattr");
	// Any user may then open /dev/stdout.
	for (int i = 0; i < 2; i++)
		if (pipe2(streams[i].pipe, O_CLOEXEC) || fchmod(streams[i].pipe[1], 0666))
			err(1, "pipe");
	reply('R', NULL, 0);

	for (;;) {
		struct { uint32_t time, size; } request;

		transfer(read, STDIN_FILENO, &request, sizeof(request));
		char *command = calloc(request.size + 1, 1);

		if (!command)
			err(1, "calloc");
		transfer(read, STDIN_FILENO, command, request.size);
		if (request.time)
			clock_settime(CLOCK_REALTIME, &(struct timespec){ .tv_sec = request.time });
		uint8_t status = run(command);

		free(command);
		reply('X', &status, sizeof(status));
	}
}
