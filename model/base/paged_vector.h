#pragma once
#include <algorithm>
#include <array>
#include <memory>
#include <vector>

namespace graft {
/// A vector in pages that a copy shares with its original, so that copying and then changing a few items is cheap.
/// A copy makes its own version of a page when it first writes there. The original cannot know that it shares, so it
/// must not be changed once it has been copied: keep it const from then on.
template <typename Item>
class PagedVector {
public:
    class Iterator {
    public:
        using value_type = Item;
        using difference_type = std::ptrdiff_t;

        Iterator() = default;

        Iterator(const PagedVector* items, std::size_t index) : m_items(items), m_index(index) {}

        const Item& operator*() const { return (*m_items)[m_index]; }

        Iterator& operator++() { return *this = {m_items, m_index + 1}; }

        Iterator operator++(int) { return {m_items, m_index++}; }

        bool operator==(const Iterator&) const = default;

    private:
        const PagedVector* m_items = nullptr;
        std::size_t m_index = 0;
    };

    PagedVector() = default;

    explicit PagedVector(std::size_t size) { growTo(size); }

    PagedVector(const PagedVector& other) : m_pages(other.m_pages), m_isOwn(m_pages.size()), m_size(other.m_size) {}

    PagedVector(PagedVector&&) = default;
    PagedVector& operator=(const PagedVector&) = delete;
    PagedVector& operator=(PagedVector&&) = default;
    ~PagedVector() = default;

    [[nodiscard]] std::size_t size() const { return m_size; }

    [[nodiscard]] bool empty() const { return m_size == 0; }

    [[nodiscard]] Iterator begin() const { return {this, 0}; }

    [[nodiscard]] Iterator end() const { return {this, m_size}; }

    /// Does not look into the pages that both share.
    bool operator==(const PagedVector& other) const
    {
        const auto isSame = [](const auto& a, const auto& b) { return a == b || *a == *b; };
        return m_size == other.m_size && std::ranges::equal(m_pages, other.m_pages, isSame);
    }

    const Item& operator[](std::size_t index) const { return (*m_pages[index / pageSize])[index % pageSize]; }

    Item& edit(std::size_t index)
    {
        const std::size_t page = index / pageSize;
        if (!m_isOwn[page]) {
            m_pages[page] = std::make_shared<Page>(*m_pages[page]);
            m_isOwn[page] = true;
        }
        return (*m_pages[page])[index % pageSize];
    }

    /// New items have their default value. A smaller size changes nothing.
    void growTo(std::size_t size)
    {
        m_size = std::max(m_size, size);
        while (m_pages.size() * pageSize < m_size) {
            m_pages.push_back(std::make_shared<Page>());
            m_isOwn.push_back(true);
        }
    }

    void append(Item item)
    {
        growTo(m_size + 1);
        edit(m_size - 1) = std::move(item);
    }

private:
    static constexpr std::size_t pageSize = 64;
    using Page = std::array<Item, pageSize>;

    std::vector<std::shared_ptr<Page>> m_pages;
    std::vector<bool> m_isOwn;
    std::size_t m_size = 0;
};
} // namespace graft
