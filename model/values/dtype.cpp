#include "model/values/dtype.h"

#include "model/base/error.h"
#include "model/base/text.h"

namespace graft {
std::string dtypeName(DType type)
{
    if (type == tf::DT_INVALID)
        return "unknown";
    if (!tf::DataType_IsValid(type))
        return cat("dtype_", static_cast<int>(type));
    if (isRef(type))
        return dtypeName(baseType(type)) + "_ref";
    switch (type) {
    case tf::DT_HALF: return "float16";
    case tf::DT_FLOAT: return "float32";
    case tf::DT_DOUBLE: return "float64";
    default: return toQt(tf::DataType_Name(type)).mid(3).toLower().toStdString();
    }
}

DType parseDType(std::string_view name)
{
    std::vector<std::string> known;
    for (int number = 1; number <= tf::DataType_MAX; ++number) {
        if (!tf::DataType_IsValid(number))
            continue;
        const auto type = static_cast<DType>(number);
        if (name == known.emplace_back(dtypeName(type)) || name == tf::DataType_Name(type))
            return type;
    }
    throw UsageError(cat(name, " is not a dtype", suggest(name, {known.begin(), known.end()})));
}

int elementSize(DType type)
{
    switch (baseType(type)) {
    case tf::DT_INVALID:
    case tf::DT_STRING:
    case tf::DT_RESOURCE:
    case tf::DT_VARIANT: return 0;
    case tf::DT_HALF:
    case tf::DT_BFLOAT16:
    case tf::DT_INT16:
    case tf::DT_UINT16:
    case tf::DT_QINT16:
    case tf::DT_QUINT16: return 2;
    case tf::DT_FLOAT:
    case tf::DT_INT32:
    case tf::DT_UINT32:
    case tf::DT_QINT32: return 4;
    case tf::DT_DOUBLE:
    case tf::DT_INT64:
    case tf::DT_UINT64:
    case tf::DT_COMPLEX64: return 8;
    case tf::DT_COMPLEX128: return 16;
    default: return tf::DataType_IsValid(type) ? 1 : 0;
    }
}
} // namespace graft
