#pragma once
#include "model/eval/kernel.h"

namespace graft {
void addReshapingKernels(KernelTable& table);
} // namespace graft
