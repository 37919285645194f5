#include "model/state/structures.h"

namespace graft {
namespace {
Structure listOfNames(const std::vector<std::string>& names)
{
    std::vector<Structure> items(names.size());
    for (std::size_t at = 0; at < names.size(); ++at)
        items[at].set_string_value(names[at]);
    return listOf(items);
}

Structure pythonNone()
{
    Structure none;
    none.mutable_none_value();
    return none;
}

std::vector<Structure*> partsOfStructure(Structure& structure)
{
    std::vector<Structure*> parts;
    if (structure.has_list_value() || structure.has_tuple_value()) {
        for (Structure& item : structure.has_list_value() ? *structure.mutable_list_value()->mutable_values()
                                                          : *structure.mutable_tuple_value()->mutable_values())
            parts.push_back(&item);
    } else if (structure.has_named_tuple_value()) {
        for (tf::PairValue& pair : *structure.mutable_named_tuple_value()->mutable_values())
            parts.push_back(pair.mutable_value());
    } else if (structure.has_dict_value()) {
        std::map<std::string, Structure*> sorted;
        for (auto& [key, item] : *structure.mutable_dict_value()->mutable_fields())
            sorted[key] = &item;
        for (const auto& [key, item] : sorted)
            parts.push_back(item);
    }
    return parts;
}
} // namespace

Structure structureOf(const TensorSpec& spec)
{
    Structure structure;
    structure.mutable_tensor_spec_value()->set_name(spec.name);
    retypeTensors(structure, {spec});
    return structure;
}

Structure tupleOf(const std::vector<Structure>& items)
{
    Structure tuple;
    tuple.mutable_tuple_value()->mutable_values()->Add(items.begin(), items.end());
    return tuple;
}

Structure listOf(const std::vector<Structure>& items)
{
    Structure list;
    list.mutable_list_value()->mutable_values()->Add(items.begin(), items.end());
    return list;
}

Structure dictOf(const std::map<std::string, Structure>& items)
{
    Structure dict;
    auto& fields = *dict.mutable_dict_value()->mutable_fields();
    for (const auto& [key, item] : items)
        fields[key] = item;
    return dict;
}

Structure callArguments(const std::vector<TensorSpec>& positional, const std::map<std::string, Structure>& named)
{
    std::vector<Structure> items(positional.size());
    std::ranges::transform(positional, items.begin(), structureOf);
    return tupleOf({tupleOf(items), dictOf(named)});
}

tf::FunctionSpec functionSpecOf(const std::vector<std::string>& positional, const std::vector<std::string>& named)
{
    tf::FunctionSpec spec;
    tf::NamedTupleValue& fields = *spec.mutable_fullargspec()->mutable_named_tuple_value();
    fields.set_name("FullArgSpec");
    for (const auto& [key, value] : {std::pair("args", listOfNames(positional)),
                                     {"varargs", pythonNone()},
                                     {"varkw", pythonNone()},
                                     {"defaults", pythonNone()},
                                     {"kwonlyargs", listOfNames(named)},
                                     {"kwonlydefaults", pythonNone()},
                                     {"annotations", dictOf({})}}) {
        tf::PairValue& field = *fields.add_values();
        field.set_key(key);
        *field.mutable_value() = value;
    }
    *spec.mutable_input_signature() = pythonNone();
    return spec;
}

std::string parameterName(std::string_view key)
{
    const auto isLetter = [](unsigned char byte) {
        return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || byte >= 0x80;
    };
    std::string name(key);
    std::ranges::replace_if(
        name, [&](char letter) { return !isLetter(letter) && (letter < '0' || letter > '9'); }, '_');
    return !name.empty() && isLetter(name[0]) ? name : "arg_" + name;
}

std::optional<std::vector<tf::TensorSpecProto*>> tensorsIn(Structure& structure)
{
    std::vector<tf::TensorSpecProto*> tensors;
    for (std::vector pending{&structure}; !pending.empty();) {
        Structure& next = *pending.back();
        pending.pop_back();
        if (next.has_type_spec_value() || next.has_bounded_tensor_spec_value())
            return std::nullopt;
        if (next.has_tensor_spec_value())
            tensors.push_back(next.mutable_tensor_spec_value());
        const std::vector<Structure*> parts = partsOfStructure(next);
        pending.insert(pending.end(), parts.rbegin(), parts.rend());
    }
    return tensors;
}

bool retypeTensors(Structure& structure, const std::vector<TensorSpec>& specs)
{
    const auto tensors = tensorsIn(structure);
    if (!tensors || tensors->size() != specs.size())
        return false;
    for (std::size_t at = 0; at < specs.size(); ++at) {
        (*tensors)[at]->set_dtype(specs[at].dtype);
        *(*tensors)[at]->mutable_shape() = shapeToProto(specs[at].shape);
    }
    return true;
}
} // namespace graft
