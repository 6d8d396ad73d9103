/* Preloaded, this puts a margin on both sides of each allocation. If one has been written to when its block is
   freed, or at `_exit` for a block made since the last fork, the process aborts. */
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MARGIN = 64, MARK = 0xA5, PAGE = 4096 };
typedef struct Header {
    struct Header *previous, *next;
    void *base;
    size_t size;
    unsigned char margin[MARGIN];
} Header;

void *__libc_memalign(size_t, size_t);
void __libc_free(void *);

static Header live = {&live, &live};
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void lock(void) { pthread_mutex_lock(&mutex); }
static void unlock(void) { pthread_mutex_unlock(&mutex); }

static void unlink_block(Header *header) {
    header->previous->next = header->next;
    header->next->previous = header->previous;
}

static void start_afresh(void) {
    unlink_block(&live);
    live.previous = live.next = &live;
    unlock();
}

__attribute__((constructor)) static void follow_forks(void) { pthread_atfork(lock, unlock, start_afresh); }

static void check(Header *header) {
    unsigned char *margin = header->margin, *after = (unsigned char *)(header + 1) + header->size;
    if (*margin != MARK || memcmp(margin, margin + 1, MARGIN - 1) || memcmp(margin, after, MARGIN)) abort();
}

void *memalign(size_t alignment, size_t size) {
    size_t front = (sizeof(Header) + alignment - 1) / alignment * alignment;
    char *base = size > PTRDIFF_MAX ? NULL : __libc_memalign(alignment, front + size + MARGIN);
    if (!base) return NULL;
    Header *header = (Header *)(base + front) - 1;
    memset(header->margin, MARK, MARGIN);
    memset(base + front + size, MARK, MARGIN);
    header->base = base;
    header->size = size;
    lock();
    header->previous = &live;
    header->next = live.next;
    live.next->previous = header;
    live.next = header;
    unlock();
    return base + front;
}

void free(void *block) {
    if (!block) return;
    Header *header = (Header *)block - 1;
    check(header);
    lock();
    unlink_block(header);
    unlock();
    /* The C library overwrites the start of a freed block, which here is our header. Without this, a release
       that reads freed memory would seem sound. */
    memset(block, MARK, header->size);
    __libc_free(header->base);
}

void _exit(int status) {
    if (!pthread_mutex_trylock(&mutex)) { /* a signal handler may have interrupted its holder */
        for (Header *header = live.next; header != &live; header = header->next) check(header);
        unlock();
    }
    for (;;) syscall(SYS_exit_group, status);
}

size_t malloc_usable_size(void *block) { return block ? ((Header *)block - 1)->size : 0; }
void *malloc(size_t size) { return memalign(16, size); }
void *valloc(size_t size) { return memalign(PAGE, size); }
void *aligned_alloc(size_t alignment, size_t size) { return memalign(alignment, size); }

int posix_memalign(void **block, size_t alignment, size_t size) {
    return (*block = memalign(alignment, size)) ? 0 : ENOMEM;
}

void *calloc(size_t count, size_t each) {
    size_t size;
    void *block = __builtin_mul_overflow(count, each, &size) ? NULL : malloc(size);
    return block ? memset(block, 0, size) : NULL;
}

void *realloc(void *old, size_t size) {
    void *block = malloc(size);
    if (block && old) {
        size_t kept = malloc_usable_size(old);
        memcpy(block, old, kept < size ? kept : size);
        free(old);
    }
    return block;
}
