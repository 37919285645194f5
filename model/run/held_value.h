#pragma once
#include "model/run/python.h"
#include "model/state/weights.h"

#include <QJsonValue>

namespace graft {
constexpr std::int64_t mostFedElements = 1 << 28;

/// A tensor that the child can read: one that a run left in it, or a file of the task's.
class HeldValue {
public:
    HeldValue() = default;
    /// Result number `index` of that run. It lasts until the next run in the same slot, or the end of the child.
    HeldValue(const char* slot, int run, int index);
    /// Writes it to a file, and so lasts as long as the task.
    HeldValue(PythonTask& task, const tf::TensorProto& tensor);

    /// As a request names it.
    [[nodiscard]] const QJsonValue& json() const { return m_json; }

private:
    QJsonValue m_json;
};

using NamedValues = std::vector<std::pair<std::string, HeldValue>>;

/// Brings the whole tensor over.
[[nodiscard]] ValuePtr fetchValue(PythonTask& task, const HeldValue& value);
/// Replaces the file atomically. Throws FileError.
void writeNpz(PythonTask& task, const NamedValues& values, const std::string& path);
/// By name. Throws FileError.
[[nodiscard]] std::map<std::string, ValuePtr> readNpz(PythonTask& task, const std::string& path);

/// The largest absolute difference over the first tensor's largest magnitude. Empty where no tolerance could cover it:
/// for other shapes, integers or strings, for NaN or Inf in other places, and if only one of the two was computed.
using Difference = std::optional<double>;
[[nodiscard]] std::vector<Difference> differencesOf(PythonTask& task,
                                                    const std::vector<std::pair<HeldValue, HeldValue>>& pairs);

/// Replaces the file at `path` atomically by one that the child wrote. Throws FileError.
void deliverFile(const std::string& written, const std::string& path);
} // namespace graft
