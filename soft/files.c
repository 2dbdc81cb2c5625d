/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Names, locks and removes the files in /dev/shm. */

#include "files.h"

#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHM "/dev/shm"
#define PREFIX "efa-soft."

/* Creation is retried if another process removed the new directory before it was locked. */
#define CREATE_TRIES 100

struct soft_qp_name {
	char text[INET6_ADDRSTRLEN + 16];
};

/* Returns GID_QPN. libfabric's name for an endpoint's shm file starts the same way. */
static struct soft_qp_name name_of(const struct soft_address *address)
{
	union ibv_gid gid = soft_gid_of(address);
	char text[INET6_ADDRSTRLEN];
	struct soft_qp_name name;

	inet_ntop(AF_INET6, &gid, text, sizeof(text));
	snprintf(name.text, sizeof(name.text), "%s_%04x", text, address->qpn);
	return name;
}

static struct soft_path public_path(const char *name)
{
	struct soft_path path;

	snprintf(path.text, sizeof(path.text), SHM "/" PREFIX "%.100s", name);
	return path;
}

struct soft_path soft_path_in(uint64_t id, const char *name)
{
	struct soft_path path;

	snprintf(path.text, sizeof(path.text), SHM "/" PREFIX "%u.%016" PRIx64 "/%.128s", geteuid(),
		 id, name);
	return path;
}

struct soft_path soft_qp_file_path(const struct soft_address *address)
{
	return public_path(name_of(address).text);
}

int soft_qp_file_publish(uint64_t id, const char *temp_name, const struct soft_address *address)
{
	struct soft_qp_name name = name_of(address);
	struct soft_path own = soft_path_in(id, name.text);
	int error = 0;

	/* Create the private link first, so that cleanup can find every public link through it. */
	if (link(soft_path_in(id, temp_name).text, own.text))
		return errno;
	if (link(own.text, public_path(name.text).text)) {
		error = errno;
		unlink(own.text);
	}
	return error;
}

/* Returns whether the public name is still a link to the RX ring in the directory of `id`. */
static bool owns_public_link(uint64_t id, const char *name)
{
	struct stat own, public;

	return !lstat(soft_path_in(id, name).text, &own) &&
	       !lstat(public_path(name).text, &public) && own.st_ino == public.st_ino;
}

void soft_qp_file_remove(uint64_t id, const struct soft_address *address)
{
	struct soft_qp_name name = name_of(address);

	if (owns_public_link(id, name.text))
		unlink(public_path(name.text).text);
	unlink(soft_path_in(id, name.text).text);
}

/* An endpoint that was never closed also leaves a 16 MiB file of libfabric's shm provider. */
static void remove_shm_files(const char *name)
{
	DIR *shm = opendir(SHM);
	size_t len = strlen(name);

	if (!shm)
		return;
	for (const struct dirent *entry; (entry = readdir(shm));)
		if (!strncmp(entry->d_name, name, len) && entry->d_name[len] == '_')
			unlinkat(dirfd(shm), entry->d_name, 0);
	closedir(shm);
}

static int remove_entry(const char *path, const struct stat *st, int type, struct FTW *where)
{
	(void)st, (void)type, (void)where;
	remove(path);
	return 0;
}

void soft_directory_remove(uint64_t id)
{
	DIR *directory = opendir(soft_path_in(id, "").text);

	if (!directory)
		return;
	for (const struct dirent *entry; (entry = readdir(directory));) {
		const char *name = entry->d_name;

		if (*name == '.' || !strcmp(name, SOFT_PROCESS_FILE))
			continue;
		if (owns_public_link(id, name)) {
			remove_shm_files(name);
			unlink(public_path(name).text);
		}
		nftw(soft_path_in(id, name).text, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
	}
	closedir(directory);
	unlink(soft_path_in(id, SOFT_PROCESS_FILE).text);
	rmdir(soft_path_in(id, "").text);
}

/*
 * Uses an fcntl() lock, because a forked child does not inherit it, and because F_GETLK gives a
 * peer the owner's pid in the peer's own namespace. Closing any descriptor of the file releases the
 * lock.
 */
static int lock_directory(uint64_t id)
{
	int fd = open(soft_path_in(id, SOFT_PROCESS_FILE).text,
		      O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	struct flock lock = { .l_type = F_WRLCK };
	struct stat st;

	if (fd < 0 || (!fcntl(fd, F_SETLK, &lock) && !fstat(fd, &st) && st.st_nlink))
		return fd;
	close(fd);
	errno = EAGAIN;
	return -1;
}

int soft_directory_create(uint64_t *id)
{
	int fd = -1;

	for (int tries = 0; fd < 0 && tries < CREATE_TRIES; tries++) {
		*id = soft_random_id();
		if (mkdir(soft_path_in(*id, "").text, 0700))
			break;
		fd = lock_directory(*id);
		if (fd < 0 && errno != EAGAIN && errno != ENOENT)
			break;
	}
	return fd;
}

void soft_directories_reclaim(uint64_t own_id)
{
	DIR *shm = opendir(SHM);
	char prefix[32];
	int len = snprintf(prefix, sizeof(prefix), PREFIX "%u.", geteuid());

	if (!shm)
		return;
	for (const struct dirent *entry; (entry = readdir(shm));) {
		struct stat st;
		uint64_t id;
		int fd;

		if (strncmp(entry->d_name, prefix, len) != 0)
			continue;
		id = strtoull(entry->d_name + len, NULL, 16);
		if (id == own_id || fstatat(dirfd(shm), entry->d_name, &st, AT_SYMLINK_NOFOLLOW) ||
		    !S_ISDIR(st.st_mode) || st.st_uid != geteuid())
			continue;
		fd = lock_directory(id);
		if (fd >= 0) {
			soft_directory_remove(id);
			close(fd);
		}
	}
	closedir(shm);
}

void *soft_file_map(const char *path, size_t size, pid_t *locker)
{
	int fd = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
	struct flock lock = { .l_type = F_WRLCK };
	void *memory = MAP_FAILED;
	struct stat st;
	int error = ENOENT;

	if (fd < 0)
		return NULL;
	/* A file of another size belongs to another release of the software device. */
	if (!fstat(fd, &st) && st.st_uid == geteuid() && (size_t)st.st_size == size) {
		memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
		error = errno;
	}
	if (locker)
		*locker = !fcntl(fd, F_GETLK, &lock) && lock.l_type != F_UNLCK ? lock.l_pid : 0;
	close(fd);
	return memory == MAP_FAILED ? soft_fail(error) : memory;
}
