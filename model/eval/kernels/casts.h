#pragma once
#include "model/eval/kernel.h"

namespace graft {
void addCastKernels(KernelTable& table);
} // namespace graft
