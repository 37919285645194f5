#pragma once
#include "model/eval/kernel.h"

namespace graft {
void addSlicingKernels(KernelTable& table);
} // namespace graft
