#include "model/proto/messages.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/platform/files.h"
#include "model/proto/limits.h"

#include <QIODevice>
#include <QStringConverter>

#include <google/protobuf/io/gzip_stream.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/text_format.h>

#include <set>

#if GOOGLE_PROTOBUF_VERSION >= 4022000
#include <absl/log/globals.h>
#endif

#include <bit>
#include <cmath>

namespace graft {
namespace {
namespace pb = google::protobuf;

#if GOOGLE_PROTOBUF_VERSION < 4022000
using QuietProtobuf = pb::LogSilencer;
#else
/// Abseil's log has one threshold for all threads, so it is raised for good.
struct QuietProtobuf {
    QuietProtobuf() { absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal); }
};
#endif

class FirstError : public pb::io::ErrorCollector {
public:
#if GOOGLE_PROTOBUF_VERSION < 4022000
    void AddError(int line, int column, const std::string& cause) override
#else
    void RecordError(int line, int column, absl::string_view cause) override
#endif
    {
        if (!error)
            error = TextError{line + 1, column + 1, std::string(cause)};
    }
    std::optional<TextError> error;
};

class DeviceOutput : public pb::io::CopyingOutputStream {
public:
    DeviceOutput(QIODevice& device, const Progress& progress, std::size_t expected)
        : m_device(device)
        , m_progress(progress)
        , m_expected(static_cast<double>(expected))
    {
    }

    bool Write(const void* buffer, int size) override
    {
        if (m_progress.stop.stop_requested())
            return false;
        if (m_progress.listener)
            m_progress.listener(std::min(1.0, static_cast<double>(m_device.pos()) / m_expected));
        return m_device.write(static_cast<const char*>(buffer), size) == size;
    }

private:
    QIODevice& m_device;
    const Progress& m_progress;
    double m_expected;
};

/// Only the stream can fail, and its owner checks it.
void encodeMessage(const pb::Message& message, Encoding encoding, pb::io::ZeroCopyOutputStream& stream)
{
    if (encoding == Encoding::Text) {
        pb::TextFormat::Printer printer;
        printer.SetHideUnknownFields(true);
        std::ignore = printer.Print(message, &stream);
    } else {
        pb::io::CodedOutputStream coded(&stream);
        coded.SetSerializationDeterministic(true);
        std::ignore = message.SerializePartialToCodedStream(&coded);
    }
}

std::string encodedMessage(const pb::Message& message, Encoding encoding)
{
    std::string bytes;
    pb::io::StringOutputStream stream(&bytes);
    encodeMessage(message, encoding, stream);
    return bytes;
}

template <typename Real>
bool isSpecialNan(Real number)
{
    using Bytes = std::array<char, sizeof(Real)>;
    return std::isnan(number) &&
           std::bit_cast<Bytes>(number) != std::bit_cast<Bytes>(std::numeric_limits<Real>::quiet_NaN());
}

bool holdsSpecialNan(const pb::Message& message, const pb::FieldDescriptor& field)
{
    const pb::Reflection& reflection = *message.GetReflection();
    const bool isFloat = field.cpp_type() == pb::FieldDescriptor::CPPTYPE_FLOAT;
    if (!isFloat && field.cpp_type() != pb::FieldDescriptor::CPPTYPE_DOUBLE)
        return false;
    if (!field.is_repeated())
        return isFloat ? isSpecialNan(reflection.GetFloat(message, &field))
                       : isSpecialNan(reflection.GetDouble(message, &field));
    for (int at = 0; at < reflection.FieldSize(message, &field); ++at)
        if (isFloat ? isSpecialNan(reflection.GetRepeatedFloat(message, &field, at))
                    : isSpecialNan(reflection.GetRepeatedDouble(message, &field, at)))
            return true;
    return false;
}
} // namespace

std::string TextError::message() const
{
    return line > 0 ? cat("line ", line, ", column ", column, ": ", cause) : cause;
}

bool hasComments(std::string_view text)
{
    char quote = 0;
    for (std::size_t at = text.find('#') == std::string_view::npos ? text.size() : 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (quote == 0 && letter == '#')
            return true;
        if (letter == '\\')
            ++at;
        else if (letter == '"' || letter == '\'')
            quote = quote == 0 ? letter : quote == letter ? '\0' : quote;
    }
    return false;
}

bool looksLikeText(std::string_view bytes)
{
    const std::string_view head = bytes.substr(0, 4096);
    return QStringConverter::encodingForData(QByteArrayView(head)) ||
           std::ranges::all_of(head, [](unsigned char byte) { return byte >= ' ' || (byte >= '\t' && byte <= '\r'); });
}

bool parseBinary(std::string_view bytes, pb::Message& message)
{
    requireAffordableBinary(bytes, *message.GetDescriptor());
    const QuietProtobuf quiet; // Trying the wrong type is how files are told apart, and no news.
    return message.ParsePartialFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

std::optional<TextError> parseText(std::string_view text, pb::Message& message)
{
    requireAffordableText(text, *message.GetDescriptor());
    FirstError errors;
    pb::TextFormat::Parser parser;
    parser.RecordErrorsTo(&errors);
    parser.AllowPartialMessage(true);
    parser.SetRecursionLimit(maxNesting);
    pb::io::ArrayInputStream stream(text.data(), static_cast<int>(text.size()));
    if (!parser.Parse(&stream, &message))
        return errors.error.value_or(TextError{0, 0, "it is not protobuf text"});
    const QuietProtobuf quiet;
    // The text parser lets through names that are not UTF-8, and keeps both entries of a repeated map key.
    if (!parseBinary(printBinary(message), message))
        return TextError{0, 0, "a name in it is not UTF-8, or its attrs nest too deeply"};
    return std::nullopt;
}

std::string printText(const pb::Message& message)
{
    return encodedMessage(message, Encoding::Text);
}

std::string printBinary(const pb::Message& message)
{
    return encodedMessage(message, Encoding::Binary);
}

void writeMessage(const std::string& path, const pb::Message& message, Encoding encoding, bool gzipped,
                  const Progress& progress)
{
    const std::size_t size = message.ByteSizeLong();
    if (size > maxFileBytes)
        throw WriteError(path, cat("it would take ", counted(static_cast<std::int64_t>(size), "byte"),
                                   ", and protobuf holds at most 2 GiB"));
    writeFile(path, [&](QIODevice& device) {
        DeviceOutput output(device, progress, size + 1);
        pb::io::CopyingOutputStreamAdaptor stream(&output, 1 << 20);
        if (gzipped) {
            pb::io::GzipOutputStream packed(&stream);
            encodeMessage(message, encoding, packed);
            std::ignore = packed.Close();
        } else {
            encodeMessage(message, encoding, stream);
        }
        std::ignore = stream.Flush();
        progress.throwIfCancelled();
    });
}

std::vector<std::string> lostInText(const pb::Message& message)
{
    std::set<std::string> lost;
    std::vector<const pb::Message*> pending{&message};
    std::vector<const pb::FieldDescriptor*> fields;
    while (!pending.empty()) {
        const pb::Message& next = *pending.back();
        pending.pop_back();
        const pb::Reflection& reflection = *next.GetReflection();
        if (!reflection.GetUnknownFields(next).empty())
            lost.insert("unknown fields, which text cannot hold");
        fields.clear();
        reflection.ListFields(next, &fields);
        for (const pb::FieldDescriptor* field : fields) {
            if (holdsSpecialNan(next, *field))
                lost.insert("the sign and payload of NaNs, which text cannot hold");
            if (!field->message_type())
                continue;
            if (!field->is_repeated())
                pending.push_back(&reflection.GetMessage(next, field));
            for (int at = 0; field->is_repeated() && at < reflection.FieldSize(next, field); ++at)
                pending.push_back(&reflection.GetRepeatedMessage(next, field, at));
        }
    }
    return {lost.begin(), lost.end()};
}
} // namespace graft
