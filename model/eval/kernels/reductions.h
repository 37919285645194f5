#pragma once
#include "model/eval/kernel.h"

namespace graft {
void addReductionKernels(KernelTable& table);
} // namespace graft
