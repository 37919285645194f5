#pragma once
#include "model/eval/kernel.h"

namespace graft {
void addArithmeticKernels(KernelTable& table);
} // namespace graft
