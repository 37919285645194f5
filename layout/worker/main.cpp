// The layout helper. Graphviz is not thread-safe, cannot be cancelled and may call exit, so it runs here.
// Each line read is `gap nodes edges`, a width for each node, and `upper lower weight` for each edge.
// Each line written is the centre of every node across the flow, or is empty if Graphviz failed.
#include <graphviz/cgraph.h>
#include <graphviz/gvc.h>

#include <array>
#include <cmath>
#include <iostream>
#include <string>
#include <vector>

extern "C" gvplugin_library_t gvplugin_dot_layout_LTX_library; // NOLINT(readability-identifier-naming)

namespace {
constexpr double pointsPerInch = 72;

/// Older releases take their strings as `char*`.
void setAttribute(void* object, std::string name, std::string value)
{
    std::string none;
    agsafeset(object, name.data(), value.data(), none.data());
}

void setDefault(Agraph_t* graph, int kind, std::string name, std::string value)
{
    agattr(graph, kind, name.data(), value.data());
}

bool answerRequest(GVC_t* context, std::istream& in, std::ostream& out)
{
    int gap = 0;
    std::size_t nodeCount = 0;
    std::size_t edgeCount = 0;
    if (!(in >> gap >> nodeCount >> edgeCount))
        return false;
    Agraph_t* graph = agopen(std::string("piece").data(), Agdirected, nullptr);
    setDefault(graph, AGRAPH, "splines", "none");
    setDefault(graph, AGRAPH, "nodesep", std::to_string(gap / pointsPerInch));
    setDefault(graph, AGNODE, "label", "");
    setDefault(graph, AGNODE, "shape", "box");
    setDefault(graph, AGNODE, "fixedsize", "true");
    std::vector<Agnode_t*> nodes;
    for (int width = 0; nodes.size() < nodeCount && in >> width;) {
        nodes.push_back(agnode(graph, std::to_string(nodes.size()).data(), 1));
        setAttribute(nodes.back(), "width", std::to_string(width / pointsPerInch));
    }
    for (std::size_t edge = 0, upper = 0, lower = 0, weight = 0; edge < edgeCount && in >> upper >> lower >> weight;
         ++edge)
        setAttribute(agedge(graph, nodes.at(upper), nodes.at(lower), nullptr, 1), "weight", std::to_string(weight));

    if (gvLayout(context, graph, "dot") == 0) {
        for (Agnode_t* node : nodes)
            out << std::lround(ND_coord(node).x) << ' ';
        gvFreeLayout(context, graph);
    }
    agclose(graph);
    return static_cast<bool>(out << '\n' << std::flush);
}
} // namespace

int main()
try {
    // Left to find its plug-ins, Graphviz would also load one for text, which takes most of the start.
    const std::array<lt_symlist_t, 2> plugins{{{"gvplugin_dot_layout_LTX_library", &gvplugin_dot_layout_LTX_library}}};
    GVC_t* context = gvContextPlugins(plugins.data(), 0);
    while (answerRequest(context, std::cin, std::cout)) {
    }
    return gvFreeContext(context);
} catch (const std::exception& error) {
    std::cerr << "graft-layout: " << error.what() << '\n';
    return 2;
}
