#pragma once
#include "model/base/progress.h"
#include "model/proto/encoding.h"
#include "model/proto/schema.h"

#include <optional>

namespace graft {
/// Where and why text could not be parsed. Lines and columns count from 1.
struct TextError {
    int line = 0;
    int column = 0;
    std::string cause;

    [[nodiscard]] std::string message() const;
};

/// Whether the bytes are text, judged by their beginning.
[[nodiscard]] bool looksLikeText(std::string_view bytes);

/// Whether protobuf's text has a `#` outside its strings.
[[nodiscard]] bool hasComments(std::string_view text);

/// These two throw an Error for input past one of the limits in limits.h.
[[nodiscard]] bool parseBinary(std::string_view bytes, google::protobuf::Message& message);
/// `text` is UTF-8 with no byte order mark. Refuses what TensorFlow could not read back in binary form.
[[nodiscard]] std::optional<TextError> parseText(std::string_view text, google::protobuf::Message& message);

/// Unknown fields are left out, since text cannot hold them.
[[nodiscard]] std::string printText(const google::protobuf::Message& message);
/// Equal messages give equal bytes.
[[nodiscard]] std::string printBinary(const google::protobuf::Message& message);

/// Writes atomically and deterministically. Throws FileError, also for a message over 2 GiB.
void writeMessage(const std::string& path, const google::protobuf::Message& message, Encoding encoding, bool gzipped,
                  const Progress& progress = {});

/// A phrase for each kind of thing in the message, at any depth, that text cannot hold.
[[nodiscard]] std::vector<std::string> lostInText(const google::protobuf::Message& message);
} // namespace graft
