#pragma once
#include <QThreadPool>

namespace graft {
/// Destroys the value on another thread. Freeing something with a part for each op would stall the window.
template <typename Value>
void disposeOf(Value value)
{
    QThreadPool::globalInstance()->start(
        [held = std::make_shared<std::optional<Value>>(std::move(value))] { held->reset(); });
}
} // namespace graft
