// Connects to a test's own server: dial PATH unix, or dial PORT plain|multipath|fast.
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

static int dial(const char *where, const char *way) {
  struct sockaddr_un path = {.sun_family = AF_UNIX};
  struct sockaddr_in port = {AF_INET, htons(atoi(where)), {htonl(INADDR_LOOPBACK)}};
  int is_unix = !strcmp(way, "unix");
  int line = socket(is_unix ? AF_UNIX : AF_INET, SOCK_STREAM, strcmp(way, "multipath") ? 0 : IPPROTO_MPTCP);
  strncpy(path.sun_path, where, sizeof path.sun_path - 1);
  if (line < 0) return line;
  if (is_unix) return connect(line, (void *)&path, sizeof path);
  if (!strcmp(way, "fast")) return sendto(line, "x", 1, MSG_FASTOPEN, (void *)&port, sizeof port);
  return connect(line, (void *)&port, sizeof port);
}

int main(int count, char **arguments) {
  if (count == 3 && dial(arguments[1], arguments[2]) >= 0) return 0;
  perror(0);
  return 1;
}
