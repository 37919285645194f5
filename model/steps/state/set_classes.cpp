#include "model/steps/state/set_classes.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/edit/patch_builder.h"
#include "model/eval/array.h"
#include "model/graph/ends.h"
#include "model/graph/names.h"
#include "model/shapes/dims.h"
#include "model/shapes/shapes.h"
#include "model/state/serving.h"
#include "model/state/signature_view.h"
#include "model/state/weights.h"
#include "model/steps/state/classifier_head.h"
#include "model/steps/state/set_value.h"
#include "model/values/elements.h"

namespace graft {
namespace {
/// Its place among the model's outputs.
std::size_t chosenOutput(const Model& model, const StepInput& input)
{
    const std::vector<End> outputs = endsOf(model).outputs;
    const std::optional<std::string> name = input.optional("OUTPUT");
    for (std::size_t at = 0; at < outputs.size(); ++at)
        if (const auto& [tensor, key, declared] = outputs[at];
            !name || *name == key || *name == tensorName(model.top, tensor) || *name == opName(model.top, tensor.op))
            return at;
    throw Refusal(name ? cat(*name, " is no output of the model") : "the model has no output");
}

/// `0, 3, 5-7` as 0, 3, 5, 6, 7.
Dims parseClasses(std::string text, std::int64_t classes)
{
    std::ranges::replace_if(text, [](char letter) { return letter == ' ' || letter == '[' || letter == ']'; }, ',');
    Dims kept;
    for (const std::string& item : split(text, ',')) {
        if (item.empty())
            continue;
        const std::size_t dash = item.find('-');
        const auto first = parseNumber<std::int64_t>(item.substr(0, dash));
        const auto last = dash == std::string::npos ? first : parseNumber<std::int64_t>(item.substr(dash + 1));
        if (!first || !last || *last < *first)
            throw UsageError(cat(item, " is no class and no range of them, such as 3 or 5-9"));
        if (*last >= classes)
            throw Refusal(cat("there is no class ", *last, ": they are numbered from 0 to ", classes - 1));
        for (std::int64_t each = *first; each <= *last; ++each)
            kept.push_back(each);
    }
    if (kept.empty() || std::ssize(std::set(kept.begin(), kept.end())) < std::ssize(kept))
        throw UsageError(kept.empty() ? "no class is named to keep" : "a class is named twice");
    return kept;
}

Array withClasses(const Array& weight, bool areFirst, const Dims& kept)
{
    Dims dims = weight.dims();
    const std::int64_t classes = std::exchange(areFirst ? dims.front() : dims.back(), std::ssize(kept));
    const std::int64_t rest = weight.size() / classes;
    Array result(weight.dtype(), dims);
    for (std::int64_t at = 0; at < std::ssize(kept); ++at) {
        if (areFirst)
            result.copy(at * rest, weight, kept[at] * rest, rest);
        for (std::int64_t row = 0; !areFirst && row < rest; ++row)
            result.copy(row * std::ssize(kept) + at, weight, row * classes + kept[at]);
    }
    return result;
}

class ClassSetter {
public:
    ClassSetter(PatchBuilder& patch, const StepInput& input)
        : m_patch(patch)
        , m_input(input)
        , m_view(signatureViewOf(patch.original()))
    {
        const Ends ends = endsOf(m_view->model);
        m_head = classifierHeadOf(m_view->model.top, ends.outputs.at(chosenOutput(patch.original(), input)).tensor,
                                  opsBehind(m_view->model.top, ends));
    }

    void run()
    {
        const std::int64_t classes = m_input.has("--keep") ? keepClasses() : takeWeights();
        for (const OpId id : m_head.shapes) {
            const Array old = valueAt(id);
            Array shape(old.dtype(), old.dims());
            shape.copy(0, old, 0, old.size());
            shape.set(shape.size() - 1, classes);
            replaceValue(m_patch, m_view->sourceOf(id), shape.toProto());
        }
        m_patch.sumUp(cat("the number of classes was ", withCommas(m_head.classes), ", and is ", withCommas(classes)));
    }

private:
    std::int64_t keepClasses()
    {
        const Dims kept = parseClasses(m_input.one("--keep"), m_head.classes);
        replaceValue(m_patch, m_view->sourceOf(m_head.kernel),
                     withClasses(valueAt(m_head.kernel), m_head.hasClassesFirst, kept).toProto());
        for (const OpId id : m_head.weights)
            replaceValue(m_patch, m_view->sourceOf(id), withClasses(valueAt(id), false, kept).toProto());
        return std::ssize(kept);
    }

    std::int64_t takeWeights()
    {
        if (m_head.weights.size() > 1)
            throw Refusal("the last layer has more weights for each class than a kernel and a bias",
                          {"change each with", {"set-value"}, Remedy::Kind::Step});
        if (m_head.weights.empty() == m_input.has("--bias"))
            throw Refusal(m_head.weights.empty() ? "the last layer has no bias" : "the last layer has a bias too",
                          {m_head.weights.empty() ? "leave out" : "give the new one with", {"--bias"}});
        const std::int64_t classes = take("--kernel", m_head.kernel, m_head.hasClassesFirst, unknownDim);
        return m_head.weights.empty() ? classes : take("--bias", m_head.weights[0], false, classes);
    }

    /// Returns the number of classes, which must be `classes` if that is known.
    std::int64_t take(const std::string& flag, OpId id, bool areFirst, std::int64_t classes)
    {
        const Array old = valueAt(id);
        tf::TensorProto value = m_input.value(m_input.one(flag), old.dtype());
        Dims wanted = old.dims();
        (areFirst ? wanted.front() : wanted.back()) = classes;
        const Dims given = shapeFromProto(value.tensor_shape()).value_or(Dims());
        if (!compatible(wanted, given) || elementCount(given) == 0)
            throw Refusal(
                cat("the ", flag.substr(2), " needs the shape ", shapeText(wanted), ", and has ", shapeText(given)));
        replaceValue(m_patch, m_view->sourceOf(id), std::move(value));
        return areFirst ? given.front() : given.back();
    }

    Array valueAt(OpId id) const
    {
        const auto [function, op] = m_view->sourceOf(id);
        std::optional<Array> value =
            Array::of(valueOf(m_patch.original(), function, op, m_patch.progress()), maxTensorElements);
        if (!value)
            throw Refusal(cat("the value of ", m_view->model.top.op(id).name, " cannot be read"));
        return *value;
    }

    PatchBuilder& m_patch;
    const StepInput& m_input;
    ViewPtr m_view;
    ClassifierHead m_head;
};

void setClasses(PatchBuilder& patch, const StepInput& input)
{
    if (input.has("--keep") ? input.has("--kernel") || input.has("--bias") : !input.has("--kernel"))
        throw UsageError("the new classes come from the old ones or from new weights",
                         {"give either", {"--keep", "--kernel"}});
    ClassSetter(patch, input).run();
}

/// A Reshape may also have the old number in a shape that it puts together as the model runs.
void requireNoOldNumber(PatchBuilder& patch, const StepInput& input)
{
    const ViewPtr view = signatureViewOf(patch.original());
    const Graph& graph = view->model.top;
    const Ends ends = endsOf(view->model);
    const ClassifierHead head =
        classifierHeadOf(graph, ends.outputs.at(chosenOutput(patch.original(), input)).tensor, opsBehind(graph, ends));
    const Shapes shapes = shapesOf(view->model, {}, patch.progress());
    for (const OpId id : head.reshapes.ids())
        if (const Shape& shape = shapes.of({id, 0}); !shape || shape->empty() || shape->back() != head.classes)
            throw Refusal(
                cat(graph.op(id).name, " gives the scores a shape that does not follow the number of classes"),
                {"if that shape follows from constants, fold it with", {"simplify"}, Remedy::Kind::Step});
}
} // namespace

StepKind setClassesStep()
{
    return {{"set-classes",
             "Gives a classifier's last layer other classes: some of those that it has, or new weights.",
             "set-classes --keep 0,3,5-9",
             {{"OUTPUT", Arity::Optional, "The output with the scores. Default: the first."},
              {"--keep", Arity::Optional, "The classes to keep, in their new order.", "LIST"},
              {"--kernel", Arity::Optional, "The new kernel, such as @kernel.npy.", "VALUE"},
              {"--bias", Arity::Optional, "The new bias.", "VALUE"}}},
            setClasses,
            WorksIn::WholeModel,
            {requireNoOldNumber}};
}
} // namespace graft
