/* Hides AVX-512, VNNI and AMX from a benchmark, so that every library takes the code that it has for AVX2 alone.
 * oneDNN and PyTorch have settings for that, but XLA's matrix products and ONNX Runtime do not.
 *
 *     cc -shared -fPIC -O2 benchmarks/avx2_only.c -o avx2_only.so
 *     LD_PRELOAD=$PWD/avx2_only.so python benchmarks/predict.py
 *
 * It needs Linux with `cpuid_fault` in /proc/cpuinfo. The kernel then passes this process's CPUID instructions
 * to the handler below.
 */
#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static long allow_cpuid(int allowed) { return syscall(SYS_arch_prctl, ARCH_SET_CPUID, allowed); }

static void answer_cpuid(int number, siginfo_t *info, void *context) {
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  if (info->si_code != SI_KERNEL || memcmp((void *)registers[REG_RIP], "\x0f\xa2", 2)) {
    signal(number, SIG_DFL); /* a real crash */
    return;
  }
  unsigned leaf = registers[REG_RAX], subleaf = registers[REG_RCX], a, b, c, d;
  allow_cpuid(1);
  __cpuid_count(leaf, subleaf, a, b, c, d);
  allow_cpuid(0);
  if (leaf == 7 && subleaf == 0) {
    b &= ~(bit_AVX512F | bit_AVX512DQ | bit_AVX512IFMA | bit_AVX512CD | bit_AVX512BW | bit_AVX512VL);
    c &= ~(bit_AVX512VBMI | bit_AVX512VBMI2 | bit_AVX512VNNI | bit_AVX512BITALG | bit_AVX512VPOPCNTDQ | bit_GFNI);
    d &= ~(bit_AVX512VP2INTERSECT | bit_AVX512FP16 | bit_AMX_BF16 | bit_AMX_TILE | bit_AMX_INT8);
  }
  if (leaf == 7 && subleaf == 1) a = d = 0; /* AVX-VNNI, bfloat16, and all that is newer */
  registers[REG_RAX] = a;
  registers[REG_RBX] = b;
  registers[REG_RCX] = c;
  registers[REG_RDX] = d;
  registers[REG_RIP] += 2;
}

/* The C library's own `sigaction`, which the one below stands in for. */
extern int __sigaction(int, const struct sigaction *, struct sigaction *);

/* Python's faulthandler would replace our handler. */
int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  return __sigaction(number, number == SIGSEGV ? NULL : action, old);
}

__attribute__((constructor)) static void start(void) {
  struct sigaction action = {.sa_sigaction = answer_cpuid, .sa_flags = SA_SIGINFO};
  if (__sigaction(SIGSEGV, &action, NULL) || allow_cpuid(0)) {
    perror("avx2_only");
    exit(1);
  }
}
