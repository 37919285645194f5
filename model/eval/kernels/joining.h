#pragma once
#include "model/eval/kernel.h"

namespace graft {
void addJoiningKernels(KernelTable& table);
} // namespace graft
