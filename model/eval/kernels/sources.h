#pragma once
#include "model/eval/kernel.h"

namespace graft {
void addSourceKernels(KernelTable& table);
} // namespace graft
