// Reads 3MF files.
#pragma once

#include "server/import/common/soup.h"

// Fills the soup, or sets its error and returns false.
bool read_3mf(const void *bytes, size_t size, Soup *soup);
