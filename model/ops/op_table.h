#pragma once
#include "model/values/dtype.h"

#include <memory>
#include <unordered_map>

namespace graft {
using OpDefPtr = std::shared_ptr<const tf::OpDef>;

/// Op definitions by type name.
class OpTable {
public:
    explicit OpTable(std::shared_ptr<const tf::OpList> list);
    /// Null for a type that the table lacks.
    [[nodiscard]] OpDefPtr find(std::string_view type) const;

    [[nodiscard]] const tf::OpList& list() const { return *m_list; }

private:
    std::shared_ptr<const tf::OpList> m_list;
    std::unordered_map<std::string_view, const tf::OpDef*> m_byName;
};

/// The ops that TensorFlow registers, sorted by name.
[[nodiscard]] const OpTable& builtinOps();

/// Whether it stands for any number of tensors.
[[nodiscard]] bool isList(const tf::OpDef::ArgDef& argument);
[[nodiscard]] const tf::OpDef::AttrDef* findAttrDef(const tf::OpDef& definition, std::string_view key);
} // namespace graft
