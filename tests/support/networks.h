#pragma once
#include <string>

namespace graft::test {
/// Writes the statements of a convolutional network, one layer after the other, from the Placeholder `x`.
struct Network {
    std::string statements = "x = Placeholder";
    std::string last = "x";

    void apply(const std::string& name, const std::string& type);
    /// The names of its ops start with `prefix`.
    void convolve(const std::string& prefix, int channels, const std::string& activation = "Relu");
    /// Two convolutions, added to what they read.
    void residual(const std::string& first, const std::string& second, const std::string& sum, int channels,
                  const std::string& activation = "Relu");
    /// Ends with the op `y`.
    [[nodiscard]] std::string finish() const;
};
} // namespace graft::test
