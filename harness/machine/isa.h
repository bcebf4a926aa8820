/* The instruction-set features that both the CPU and the operating system support. */
#ifndef ERT_MACHINE_ISA_H
#define ERT_MACHINE_ISA_H

/* Interned words, such as "sse2 avx avx2 fma". Also asks Linux for leave to use AMX. */
const char *isa_features(void);

/* The SVE vector length of this process, or 0 without SVE. */
int isa_sve_bits(void);

#endif
