#pragma once
#include "model/eval/kernel.h"

namespace graft {
void addProductKernels(KernelTable& table);
} // namespace graft
