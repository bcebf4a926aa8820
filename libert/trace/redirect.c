#include "libert/trace/redirect.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

struct symbol_rewriting {
    int memory;
    const struct link_map *library, *owner;
    const struct replaced_function *functions;
    size_t count;
};

/* `memory` is /proc/self/mem, which writes to read-only pages without changing their protection. */
static bool write_word(int memory, const void *place, uintptr_t value)
{
    return pwrite(memory, &value, sizeof value, (off_t)(uintptr_t)place) == sizeof value;
}

/* For dlsym, and for whatever the dynamic linker binds from now on. */
static void redirect_symbol(int memory, void *address, void *replacement)
{
    Dl_info info;
    const ElfW(Sym) *symbol = NULL;
    if (address && dladdr1(address, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol)
        write_word(memory, &symbol->st_value,
                   symbol->st_value + (uintptr_t)replacement - (uintptr_t)address);
}

/* glibc makes the addresses of a dynamic section absolute, unless that is read-only. */
static const void *dynamic_address(uintptr_t base, uintptr_t value)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (const void *)(value < base ? value + base : value);
}

static uintptr_t dynamic_value(const struct link_map *library, int64_t tag)
{
    for (const ElfW(Dyn) *entry = library->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

static const void *dynamic_table(const struct link_map *library, int64_t tag)
{
    uintptr_t value = dynamic_value(library, tag);
    return value ? dynamic_address(library->l_addr, value) : NULL;
}

/* Through the GNU hash table: four words, a Bloom filter, the buckets, and chains whose last entry
 * is odd. */
__attribute__((no_sanitize("address"))) static void *find_own(const struct link_map *library,
                                                              const char *name)
{
    const uint32_t *table = dynamic_table(library, DT_GNU_HASH);
    const ElfW(Sym) *symbols = dynamic_table(library, DT_SYMTAB);
    const char *names = dynamic_table(library, DT_STRTAB);
    if (!table || !symbols || !names || !table[0])
        return NULL;
    uint32_t hash = 5381;
    for (const char *at = name; *at; at++)
        hash = 33 * hash + (unsigned char)*at;
    const uint32_t *buckets = table + 4 + table[2] * (sizeof(ElfW(Addr)) / sizeof *table);
    const uint32_t *chains = buckets + table[0];
    for (uint32_t i = buckets[hash % table[0]]; i >= table[1]; i++) {
        if (strcmp(names + symbols[i].st_name, name) == 0)
            return (void *)dynamic_address(0, library->l_addr + symbols[i].st_value);
        if (chains[i - table[1]] & 1U)
            break;
    }
    return NULL;
}

__attribute__((no_sanitize("address"))) static bool imports_through(const struct link_map *module,
                                                                    int64_t table_tag,
                                                                    int64_t size_tag,
                                                                    const char *name)
{
    const ElfW(Rela) *relocations = dynamic_table(module, table_tag);
    const ElfW(Sym) *symbols = dynamic_table(module, DT_SYMTAB);
    const char *names = dynamic_table(module, DT_STRTAB);
    size_t count = dynamic_value(module, size_tag) / sizeof *relocations;
    for (size_t i = 0; relocations && symbols && names && i < count; i++)
        if (strcmp(names + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name, name) == 0)
            return true;
    return false;
}

bool executable_imports(const char *symbol)
{
    const struct link_map *executable = NULL;
    return dlinfo(dlopen(NULL, RTLD_LAZY), RTLD_DI_LINKMAP, (void *)&executable) == 0 &&
           (imports_through(executable, DT_JMPREL, DT_PLTRELSZ, symbol) ||
            imports_through(executable, DT_RELA, DT_RELASZ, symbol));
}

/* The two machines' numbers do not overlap. */
static bool binds_address(uint64_t type)
{
    return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_X86_64_64 ||
           type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT || type == R_AARCH64_ABS64;
}

/* It reads other modules' tables, some of which AddressSanitizer takes for padding. */
__attribute__((no_sanitize("address"))) static void
redirect_bound(const struct symbol_rewriting *rewriting, const struct dl_phdr_info *module,
               uintptr_t table, size_t bytes)
{
    const ElfW(Rela) *relocations = dynamic_address(module->dlpi_addr, table);
    for (size_t i = 0; table && i < bytes / sizeof *relocations; i++) {
        if (!binds_address(ELF64_R_TYPE(relocations[i].r_info)))
            continue;
        const void *place =
            dynamic_address(module->dlpi_addr, module->dlpi_addr + relocations[i].r_offset);
        void *bound;
        memcpy((void *)&bound, place, sizeof bound);
        for (size_t k = 0; bound && k < rewriting->count; k++)
            if (bound == rewriting->functions[k].original || bound == rewriting->functions[k].own)
                write_word(rewriting->memory, place,
                           (uintptr_t)rewriting->functions[k].replacement);
    }
}

static int redirect_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    const struct symbol_rewriting *rewriting = context;
    uintptr_t values[DT_NUM] = {0};
    if (module->dlpi_addr == rewriting->library->l_addr ||
        module->dlpi_addr == rewriting->owner->l_addr)
        return 0;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        if (module->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const ElfW(Dyn) *entry =
            dynamic_address(module->dlpi_addr, module->dlpi_addr + module->dlpi_phdr[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag > 0 && entry->d_tag < DT_NUM)
                values[entry->d_tag] = entry->d_un.d_val;
    }
    redirect_bound(rewriting, module, values[DT_JMPREL], values[DT_PLTRELSZ]);
    redirect_bound(rewriting, module, values[DT_RELA], values[DT_RELASZ]);
    return 0;
}

static const struct link_map *find_owner(const struct link_map *library, const char *file_start)
{
    const struct link_map *module = library;
    while (module->l_prev)
        module = module->l_prev;
    for (; file_start && module; module = module->l_next)
        if (strncmp(basename(module->l_name), file_start, strlen(file_start)) == 0)
            return module;
    return library;
}

void redirect_functions(void *library, const char *file_start, struct replaced_function *functions,
                        size_t count)
{
    struct symbol_rewriting rewriting = {.functions = functions, .count = count};
    if (dlinfo(library, RTLD_DI_LINKMAP, (void *)&rewriting.library) != 0)
        return;
    rewriting.memory = open("/proc/self/mem", O_WRONLY | O_CLOEXEC);
    if (rewriting.memory < 0)
        return;
    for (size_t i = 0; i < count; i++)
        functions[i].original = dlsym(library, functions[i].symbol);
    rewriting.owner = find_owner(rewriting.library, file_start);
    for (struct replaced_function *function = functions; function < functions + count; function++) {
        function->own = find_own(rewriting.owner, function->symbol);
        function->own = function->own ? function->own : function->original;
    }
    for (struct replaced_function *function = functions; function < functions + count; function++) {
        redirect_symbol(rewriting.memory, function->own, function->replacement);
        if (function->original != function->own)
            redirect_symbol(rewriting.memory, function->original, function->replacement);
    }
    dl_iterate_phdr(redirect_module, &rewriting);
    close(rewriting.memory);
}
