#include "tests/support/networks.h"

#include "model/base/text.h"

namespace graft::test {
void Network::apply(const std::string& name, const std::string& type)
{
    statements += cat("; ", name, " = ", type, '(', last, ')');
    last = name;
}

void Network::convolve(const std::string& prefix, int channels, const std::string& activation)
{
    statements += cat("; ", prefix,
                      "kernel = Const[value={tensor { dtype: DT_FLOAT tensor_shape { dim { size: 3 } dim { size: 3 } ",
                      "dim { size: 8 } dim { size: ", channels, " } } }}]; ", prefix, "conv = Conv2D(", last, ", ",
                      prefix, "kernel)");
    last = prefix + "conv";
    apply(prefix + "activation", activation);
}

void Network::residual(const std::string& first, const std::string& second, const std::string& sum, int channels,
                       const std::string& activation)
{
    const std::string skipped = last;
    convolve(first, channels);
    convolve(second, channels, activation);
    statements += cat("; ", sum, " = AddV2(", skipped, ", ", last, ')');
    last = sum;
}

std::string Network::finish() const
{
    return cat(statements, "; y = Identity(", last, ')');
}
} // namespace graft::test
