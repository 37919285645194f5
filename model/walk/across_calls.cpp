#include "model/walk/across_calls.h"

#include "model/base/name_filter.h"
#include "model/graph/calls.h"
#include "model/walk/walk.h"

#include <algorithm>

namespace graft {
namespace {
/// One direction of a walk across calls.
class CallWalk {
public:
    CallWalk(const Model& model, const std::string& start, const WalkQuery& query, Direction direction)
        : m_model(model)
        , m_query(query)
        , m_within(query.within)
        , m_stops(query.stops.begin(), query.stops.end())
        , m_forward(direction == Direction::Forward)

        , m_start(&placeOf(start))
    {
    }

    OpsByFunction run(const Progress& progress)
    {
        std::vector<OpId> seeds;
        for (const OpOrTensor& seed : m_forward ? m_query.from : m_query.to) {
            if (m_forward && seed.port)
                for (const Use& use : m_start->graph->uses(seed.tensor()))
                    m_pending.push_back({m_start, seeds.emplace_back(use.op), use.slot, true});
            else
                m_pending.push_back({m_start, seeds.emplace_back(seed.op), seed.port.value_or(everyPort), true});
        }
        std::erase_if(m_pending, [this](const Arrival& seed) { return !isWithin(m_start->graph->op(seed.op)); });
        while (!m_pending.empty()) {
            progress.throwIfCancelled();
            const Arrival arrival = m_pending.back();
            m_pending.pop_back();
            visit(arrival);
        }
        if (m_query.exclusive)
            for (const OpId seed : seeds)
                m_start->reached.erase(seed);
        OpsByFunction result;
        for (auto& [name, place] : m_places)
            result[name] = std::move(place.reached);
        return result;
    }

private:
    static constexpr int everyPort = -2;

    struct Place {
        std::string function;
        const Graph* graph = nullptr;
        /// Where the walk comes into the body, and where it comes out: arguments and results, or the reverse.
        std::vector<OpId> entries;
        std::vector<OpId> exits;
        OpSet reached;
        /// The ops that the walk has gone on from, without and with leave to climb into callers.
        std::array<OpSet, 2> passed;
    };

    struct Arrival {
        Place* place;
        OpId op;
        /// The op's input slot when going forward, its output port when going backward.
        int through;
        bool mayClimb;
    };

    Place& placeOf(const std::string& name)
    {
        Place& place = m_places[name];
        if (place.graph)
            return place;
        place.function = name;
        place.graph = &m_model.graph(name);
        if (!name.empty()) {
            place.entries = place.graph->ops(OpKind::Argument);
            place.exits = resultsOf(*m_model.library.find(name));
            if (!m_forward)
                std::swap(place.entries, place.exits);
        }
        return place;
    }

    bool isWithin(const Op& op) const { return m_query.within.empty() || m_within.matches(op.name); }

    bool admits(const Op& op) const { return std::ranges::count(m_query.skippedTypes, op.type) == 0 && isWithin(op); }

    void arrive(Place& place, OpId op, int through, bool mayClimb)
    {
        if (op != noOp && admits(place.graph->op(op)))
            m_pending.push_back({&place, op, through, mayClimb});
    }

    /// Follows the op's edges: all, or those of one output port (forward) or input slot (backward).
    void leave(Place& place, OpId id, int only, bool mayClimb)
    {
        const auto cross = [&](Tensor edge, int own, OpId next, int through) {
            const bool isOpen = edge.isControl() ? m_query.control : &place != m_start || !m_stops.contains(edge);
            if (isOpen && (only == everyPort || only == own || edge.isControl()))
                arrive(place, next, edge.isControl() ? everyPort : through, mayClimb);
        };
        if (m_forward)
            for (const Use& use : place.graph->uses(id))
                cross({id, use.port}, use.port, use.op, use.slot);
        else
            for (int slot = 0; const Tensor input : place.graph->op(id).inputs)
                cross(input, slot++, input.op, input.port);
    }

    void descend(const Op& call, int through)
    {
        for (const Callee& callee : calleesOf(m_model, call)) {
            Place& body = placeOf(callee.function);
            const bool isMatched = m_forward ? callee.firstInput.has_value() : callee.givesOutputs;
            const int index = through - (m_forward ? callee.firstInput.value_or(0) : 0);
            if (through == everyPort || !isMatched)
                for (const OpId entry : body.entries)
                    arrive(body, entry, everyPort, false);
            else if (index >= 0 && index < std::ssize(body.entries))
                arrive(body, body.entries[index], everyPort, false);
        }
    }

    void comeOut(Place& body, int index, bool mayClimb)
    {
        for (const Caller& caller : callersOf(m_model, body.function)) {
            Place& outer = placeOf(caller.function);
            const Op& call = outer.graph->op(caller.op);
            const bool isMatched = m_forward ? caller.callee.givesOutputs : caller.callee.firstInput.has_value();
            const int own = isMatched ? index + (m_forward ? 0 : *caller.callee.firstInput) : everyPort;
            // What one turn of a loop gives, the next one takes.
            if (isWhile(call) && isMatched)
                descend(call, index);
            if (!mayClimb || !admits(call))
                continue;
            outer.reached.insert(caller.op);
            leave(outer, caller.op, isWhile(call) ? everyPort : own, true);
        }
    }

    void visit(const Arrival& arrival)
    {
        Place& place = *arrival.place;
        const Op& op = place.graph->op(arrival.op);
        place.reached.insert(arrival.op);
        descend(op, arrival.through);
        if (!place.passed[arrival.mayClimb ? 1 : 0].insert(arrival.op))
            return;
        leave(place, arrival.op, everyPort, arrival.mayClimb);
        if (op.kind == OpKind::Node)
            return;
        if (const auto exit = std::ranges::find(place.exits, arrival.op); exit != place.exits.end())
            comeOut(place, static_cast<int>(exit - place.exits.begin()), arrival.mayClimb);
    }

    const Model& m_model;
    const WalkQuery& m_query;
    NameFilter m_within;
    std::set<Tensor> m_stops;
    bool m_forward;
    std::map<std::string, Place> m_places;
    Place* m_start;
    std::vector<Arrival> m_pending;
};
} // namespace

OpsByFunction walkAcrossCalls(const Model& model, const std::string& function, const WalkQuery& query,
                              const Progress& progress)
{
    OpsByFunction result = CallWalk(model, function, query, Direction::Forward).run(progress);
    OpsByFunction backward = CallWalk(model, function, query, Direction::Backward).run(progress);
    if (query.unite || query.from.empty() || query.to.empty())
        for (const auto& [name, ops] : backward)
            result[name] = unionOf(result[name], ops);
    else
        for (auto& [name, ops] : result)
            ops = intersection(ops, backward[name]);
    std::erase_if(result, [](const auto& entry) { return entry.second.empty(); });
    return result;
}
} // namespace graft
