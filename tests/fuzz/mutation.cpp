#include "tests/fuzz/mutation.h"

#include "model/base/text.h"

#include <cmath>

namespace graft::fuzz {
namespace {
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;

struct Contents {
    /// The fields that are set, and now and then one that is not.
    std::vector<std::pair<Message*, const FieldDescriptor*>> fields;
    Inputs strings{""};
};

Contents contentsOf(Message& root, Random& random)
{
    Contents contents;
    for (std::vector<Message*> pending{&root}; !pending.empty();) {
        Message* const message = pending.back();
        pending.pop_back();
        const Reflection& reflection = *message->GetReflection();
        const auto& schema = *message->GetDescriptor();
        if (schema.field_count() > 0 && (message == &root || random() % 3 == 0))
            contents.fields.emplace_back(message, schema.field(random() % schema.field_count()));
        std::vector<const FieldDescriptor*> fields;
        reflection.ListFields(*message, &fields);
        for (const FieldDescriptor* field : fields) {
            contents.fields.emplace_back(message, field);
            const bool isList = field->is_repeated();
            for (int at = 0; at < (isList ? reflection.FieldSize(*message, field) : 1); ++at) {
                if (field->message_type())
                    pending.push_back(isList ? reflection.MutableRepeatedMessage(message, field, at)
                                             : reflection.MutableMessage(message, field));
                else if (field->type() == FieldDescriptor::TYPE_STRING)
                    contents.strings.push_back(isList ? reflection.GetRepeatedString(*message, field, at)
                                                      : reflection.GetString(*message, field));
            }
        }
    }
    return contents;
}

std::int64_t edgyNumber(Random& random)
{
    constexpr auto edges =
        std::to_array<std::int64_t>({64, 255, 1 << 16, 1 << 20, INT32_MAX, INT32_MIN, std::int64_t{1} << 32,
                                     INT64_MAX / 2 + 1, INT64_MAX, INT64_MIN});
    return random() % 3 == 0 ? pick(edges, random) : static_cast<std::int64_t>(random() % 12) - 4;
}

std::string edgyString(const FieldDescriptor& field, const Inputs& strings, Random& random)
{
    constexpr std::array attrWords{"SAME", "VALID", "EXPLICIT", "NCHW", "NHWC", "NCHW_VECT_C", "NCDHW", "loc:@x"};
    const std::string& known = pick(strings, random);
    switch (random() % 8) {
    case 0: return '^' + known;
    case 1: return cat(known, ':', edgyNumber(random));
    case 2: return known.substr(0, known.rfind(':'));
    default: return field.type() == FieldDescriptor::TYPE_BYTES && random() % 2 ? pick(attrWords, random) : known;
    }
}

/// Of a repeated field, it adds an item.
void putValue(Message& message, const FieldDescriptor& field, const Inputs& strings, Random& random)
{
    const Reflection& reflection = *message.GetReflection();
    const auto put = [&](auto set, auto add, const auto& value) {
        (reflection.*(field.is_repeated() ? add : set))(&message, &field, value);
    };
    const std::int64_t number = edgyNumber(random);
    const double real = pick(std::to_array<double>({NAN, INFINITY, 3e38, -3e38, 1e-44, 0, 0.5, 1, -7}), random);
    switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32: return put(&Reflection::SetInt32, &Reflection::AddInt32, number);
    case FieldDescriptor::CPPTYPE_INT64: return put(&Reflection::SetInt64, &Reflection::AddInt64, number);
    case FieldDescriptor::CPPTYPE_UINT32: return put(&Reflection::SetUInt32, &Reflection::AddUInt32, number);
    case FieldDescriptor::CPPTYPE_UINT64: return put(&Reflection::SetUInt64, &Reflection::AddUInt64, number);
    case FieldDescriptor::CPPTYPE_FLOAT: return put(&Reflection::SetFloat, &Reflection::AddFloat, real);
    case FieldDescriptor::CPPTYPE_DOUBLE:
        return put(&Reflection::SetDouble, &Reflection::AddDouble, real * real * real);
    case FieldDescriptor::CPPTYPE_BOOL: return put(&Reflection::SetBool, &Reflection::AddBool, number > 0);
    case FieldDescriptor::CPPTYPE_ENUM:
        return put(&Reflection::SetEnumValue, &Reflection::AddEnumValue, random() % 2 ? number : random() % 32);
    case FieldDescriptor::CPPTYPE_STRING:
        return field.is_repeated() ? reflection.AddString(&message, &field, edgyString(field, strings, random))
                                   : reflection.SetString(&message, &field, edgyString(field, strings, random));
    case FieldDescriptor::CPPTYPE_MESSAGE:
        if (!field.is_repeated())
            reflection.MutableMessage(&message, &field);
        else if (const int size = reflection.FieldSize(message, &field); size > 0)
            reflection.AddMessage(&message, &field)
                ->CopyFrom(reflection.GetRepeatedMessage(message, &field, random() % size));
        else
            reflection.AddMessage(&message, &field);
    }
}
} // namespace

void mutateMessage(Message& root, Random& random)
{
    const Contents contents = contentsOf(root, random);
    const auto [message, field] = pick(contents.fields, random);
    const Reflection& reflection = *message->GetReflection();
    const bool removes = random() % 6 == 0;
    if (!removes)
        putValue(*message, *field, contents.strings, random);
    if (!field->is_repeated()) {
        if (removes)
            reflection.ClearField(message, field);
    } else if (const int size = reflection.FieldSize(*message, field); size > 0) {
        reflection.SwapElements(message, field, random() % size, size - 1);
        if (removes || random() % 2)
            reflection.RemoveLast(message, field);
    }
}
} // namespace graft::fuzz
