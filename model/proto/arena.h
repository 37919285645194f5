#pragma once
#include <google/protobuf/arena.h>

#include <memory>

namespace graft {
/// An empty message on an arena of its own, which lives as long as any pointer that aliases the result.
/// A message on an arena never deletes its parts, so it can lend and borrow them without copying.
template <typename Message>
[[nodiscard]] std::shared_ptr<Message> makeOnArena()
{
    google::protobuf::ArenaOptions options;
    options.max_block_size = std::size_t{1} << 20;
    const auto arena = std::make_shared<google::protobuf::Arena>(options);
    return {arena, Message::default_instance().New(arena.get())};
}
} // namespace graft
