// WebAssembly's memory has no pages to give advice about.
#pragma once

#define madvise(address, length, advice) 0
