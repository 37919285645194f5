#include "model/formats/message_file.h"

#include "model/base/text.h"
#include "model/formats/load.h"
#include "model/platform/file_status.h"
#include "model/platform/files.h"
#include "model/proto/messages.h"

namespace graft {
namespace {
/// An earlier save may have taken them already.
bool stillHasComments(const std::string& file)
{
    if (!statusOf(file).isFile())
        return false;
    std::string bytes = readFile(file);
    bytes = gunzip(bytes).value_or(bytes);
    return looksLikeText(bytes) && hasComments(decodeText(std::move(bytes)));
}
} // namespace

void planMessageFile(Saving& saving, const std::function<MessagePtr()>& makeMessage)
{
    if (saving.format.encoding == Encoding::Text)
        std::ranges::copy(lostInText(*makeMessage()), std::back_inserter(saving.leftBehind));
    if (!saving.model.origin.hasComments)
        return;
    if (!saving.isOwnPath)
        saving.notes.push_back({"The comments of the text file do not go along"});
    else if (stillHasComments(graphFileAt(saving.path)))
        saving.objections.push_back({"the file has comments, which saving over it would lose",
                                     Remedy{"save under another name, or give them up with", {"--force"}}, "comments"});
}

bool hasOwnUnknownFields(const google::protobuf::Message& message)
{
    return !message.GetReflection()->GetUnknownFields(message).empty();
}
} // namespace graft
