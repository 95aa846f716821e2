// Preloaded into the gateway, it moves the wall clock ahead by as many seconds as the file CLOCK_FILE has bytes.
// The monotonic clock stays as it is, which is what a computer that has slept looks like.

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *time) {
  struct stat file;
  long failed = syscall(SYS_clock_gettime, clock, time);
  if (!failed && clock == CLOCK_REALTIME && stat(getenv("CLOCK_FILE"), &file) == 0) time->tv_sec += file.st_size;
  return (int)failed;
}
