// WebAssembly cannot unwind. The core unwinds only when memory or a work budget runs out, and here that is a trap.
#pragma once

typedef int jmp_buf[1];

#define setjmp(buffer) ((void)(buffer), 0)
#define longjmp(buffer, value) __builtin_trap()
