#pragma once
#include "model/proto/graph.pb.h"

namespace graft {
namespace tf = tensorflow;
} // namespace graft
