#pragma once
#include "model/run/runners.h"
#include "model/state/weights.h"

#include <QJsonValue>

namespace graft {
constexpr std::int64_t mostFedElements = 1 << 28;

/// A tensor that the child can read: one that a run left in it, or a file of the task's.
class HeldValue {
public:
    HeldValue() = default;
    /// Result number `index` of that run. It lasts until the next run in the same slot, or the end of the child.
    HeldValue(const std::string& slot, int run, int index);
    /// Writes it to a file, which lasts as long as the task and any copy of this do.
    HeldValue(RunTask& task, tf::TensorProto tensor);
    /// A batch whose examples are those rows of those values.
    explicit HeldValue(const std::vector<std::pair<HeldValue, int>>& rows);

    /// As a request names it.
    [[nodiscard]] const QJsonValue& json() const { return m_json; }

    /// Null unless it was made from a tensor.
    [[nodiscard]] const ValuePtr& local() const { return m_local; }

private:
    QJsonValue m_json;
    ValuePtr m_local;
};

using NamedValues = std::vector<std::pair<std::string, HeldValue>>;

/// Brings the whole tensor over.
[[nodiscard]] ValuePtr fetchValue(RunTask& task, const HeldValue& value);
/// Replaces the file atomically. Throws FileError.
void writeNpz(RunTask& task, const NamedValues& values, const std::string& path);
/// By name. Throws FileError.
[[nodiscard]] std::map<std::string, ValuePtr> readNpz(RunTask& task, const std::string& path);

/// The largest absolute difference over the first tensor's largest magnitude; values from 1e6 on go by their own size
/// where there are smaller ones. Empty where no tolerance could cover it: for other shapes, integers or strings, for
/// NaN or Inf in other places, and if only one of the two was computed.
using Difference = std::optional<double>;

struct Gap {
    Difference difference;
    /// For scores: the share of the examples in which the same class is highest.
    std::optional<double> agreement = {};
};

[[nodiscard]] std::vector<Gap> gapsBetween(RunTask& task, const std::vector<std::pair<HeldValue, HeldValue>>& pairs);

/// Replaces the file at `path` atomically by one that the child wrote. Throws FileError.
void deliverFile(const std::string& written, const std::string& path);
} // namespace graft
