/* Preloaded into a process that a test starts. It fails or counts the calls that reach SHIM_FOLDER, or kills
 * the process's group at one of them, as the numbers in the file SHIM_CONTROL say. See shim.py. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NONE, FULL, WRITES, SYNCS };
enum { WRITE, STEP };
static struct { int64_t fault, percent, failed, group, calls[2], fatal[2]; } *control;
static const char *folder;
static unsigned seed = 1;

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

__attribute__((constructor)) static void start(void) {
    int file = open(getenv("SHIM_CONTROL"), O_RDWR);
    control = mmap(NULL, sizeof *control, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    folder = getenv("SHIM_FOLDER");
}

static int inside(const char *path) { return folder && !strncmp(path, folder, strlen(folder)); }

static int watched(int file) {
    char link[40], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) > 0 && inside(path);
}

/* Called before and after each call, so a kill can fall on either side. */
static void count(int kind) {
    if (folder && control->group == getpgrp() && __sync_add_and_fetch(&control->calls[kind], 1) == control->fatal[kind])
        kill(-control->group, SIGKILL);
}

static int fails(int fault, int error) {
    if (control->fault != fault || rand_r(&seed) % 100 >= control->percent) return 0;
    __sync_add_and_fetch(&control->failed, 1);
    errno = error;
    return 1;
}

/* A full disk still overwrites. A failing one tears the write. */
static int write_fails(int file, const void *data, size_t size, off64_t at) {
    struct stat64 found;
    fstat64(file, &found);
    if (at + (off64_t)size > found.st_size && fails(FULL, ENOSPC)) return 1;
    if (!fails(WRITES, EIO)) return 0;
    REAL(pwrite64)(file, data, size / 2, at);
    errno = EIO;
    return 1;
}

#define WRAP(type, name, parameters, arguments, concerned, kind, failure) \
    type name parameters {                                                \
        if (!(concerned)) return REAL(name) arguments;                    \
        if (failure) return -1;                                           \
        count(kind);                                                      \
        type result = REAL(name) arguments;                               \
        count(kind);                                                      \
        return result;                                                    \
    }

WRAP(ssize_t, write, (int f, const void *data, size_t size), (f, data, size), watched(f), WRITE,
     write_fails(f, data, size, lseek64(f, 0, SEEK_CUR)))
WRAP(ssize_t, pwrite64, (int f, const void *data, size_t size, off64_t at), (f, data, size, at), watched(f), WRITE,
     write_fails(f, data, size, at))
WRAP(int, fsync, (int f), (f), watched(f), STEP, fails(SYNCS, EIO))
WRAP(int, fdatasync, (int f), (f), watched(f), STEP, fails(SYNCS, EIO))
WRAP(int, unlink, (const char *path), (path), inside(path), STEP, 0)
WRAP(int, rename, (const char *from, const char *to), (from, to), inside(to), STEP, 0)
/* To PostgreSQL, and between the server's processes. */
WRAP(ssize_t, send, (int f, const void *data, size_t size, int flags), (f, data, size, flags), 1, STEP, 0)
