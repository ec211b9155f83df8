// The readers of OBJ, OFF, PLY and STL, and Assimp. Each fills the soup, or sets its error and returns false.
#pragma once

#include "server/import/common/scanner.h"

bool read_obj(Scanner *scanner);
bool read_off(Scanner *scanner);
bool read_ply(Scanner *scanner);
bool read_text_stl(Scanner *scanner);
bool read_binary_stl(const uint8_t *bytes, size_t size, Soup *soup);

// Whether the size is exactly what a binary STL file's header says.
bool fits_binary_stl(const uint8_t *bytes, size_t size);

// Whether this is the first word of an OFF file.
bool is_off_keyword(Word first);

// Assimp opens other files and crashes on damaged ones: call it only in a child process, on the operator's files.
bool assimp_reads(const char *extension); // with its dot
bool read_with_assimp(const char *path, Soup *soup);
