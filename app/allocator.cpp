// Linked into the programs, where it makes mimalloc the allocator. Opening a model is mostly page faults, and with
// large pages there are forty times fewer.
#include <mimalloc.h>

#include <new>

namespace {
[[maybe_unused]] const bool usesLargePages = (mi_option_enable(mi_option_large_os_pages), true);
}

// Debian's mimalloc is built as C, so its own operator new aborts where it should throw.
void* operator new(std::size_t size)
{
    if (void* memory = mi_malloc(size))
        return memory;
    throw std::bad_alloc();
}

void operator delete(void* memory) noexcept
{
    mi_free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept
{
    mi_free(memory);
}
