#include "model/steps/branches/for_inference.h"

#include "model/base/name_filter.h"
#include "model/base/text.h"
#include "model/edit/patch_builder.h"
#include "model/graph/calls.h"
#include "model/graph/ends.h"
#include "model/graph/names.h"
#include "model/pattern/find.h"
#include "model/pattern/forms.h"
#include "model/state/name_lookup.h"
#include "model/state/resource_flow.h"
#include "model/state/serving.h"
#include "model/steps/branches/pin.h"
#include "model/steps/expressions/rewrite.h"
#include "model/steps/operands.h"
#include "model/steps/wiring/bypass.h"
#include "model/walk/walk.h"

// A flag is tried both ways, and chooses training if one way leaves more ops that behave as in training. Dropout is
// found by its form. Other noise is told from a model's own sampling only by the name of its Keras layer.

namespace graft {
namespace {
/// Visits the ops that the outputs need, in functions too.
void visitNeededOps(const Model& model, const std::function<void(const std::string& function, OpId)>& visit)
{
    const OpSet needed = opsBehind(model.top, endsOf(model));
    for (const OpId id : needed.ids())
        visit({}, id);
    for (const std::string& function : functionsRunBy(model, needed))
        for (const OpId id : model.graph(function).nodes())
            visit(function, id);
}

bool drawsNumbers(const Op& op)
{
    return op.info.isBuiltin && (op.type.find("Random") != std::string::npos || op.type.ends_with("TruncatedNormal")) &&
           !makesResource(op) && op.type != "StatelessRandomGetKeyCounter";
}

/// How many ops behave as in training: they draw numbers, write to variables, or normalise by the batch at hand.
int signsOfTraining(const Model& model)
{
    int signs = 0;
    visitNeededOps(model, [&](const std::string& function, OpId id) {
        const Op& op = model.graph(function).op(id);
        const bool takesMoments =
            op.has(Trait::FusedBatchNorm) ? op.attr("is_training").b() : op.type == "SquaredDifference";
        signs += drawsNumbers(op) || op.has(Trait::WritesVariable) || takesMoments ? 1 : 0;
    });
    return signs;
}

std::vector<OpId> scalarInputs(const Model& model, bool (*fits)(DType))
{
    std::vector<OpId> inputs = model.top.nodes();
    std::erase_if(inputs, [&](OpId id) {
        const Op& op = model.top.op(id);
        return !op.has(Trait::Feedable) || !fits(op.attr("dtype").type()) ||
               !shapeFromProto(op.attr("shape").shape()).value_or(Dims()).empty();
    });
    return inputs;
}

/// The value of the flag that leaves fewer signs of training. Nothing if it chooses something else.
std::optional<bool> valueForInference(const Model& model, const std::string& flag, const Progress& progress)
{
    std::array<int, 2> signs{};
    for (const bool value : {false, true}) {
        PatchBuilder trial(model, {}, progress);
        try {
            runInside(trial, pinStep(), {"--fold", "--", flag, value ? "true" : "false"});
            std::ignore = trial.finish(true);
            signs[value ? 1 : 0] = signsOfTraining(trial.model());
        } catch (const Refusal&) {
            return std::nullopt;
        }
    }
    if (signs[0] != signs[1])
        return signs[1] < signs[0];
    return NameFilter({"(^|/)(is_?train(ing)?|training|(keras_)?learning_phase|phase_train)$"}).matches(flag)
               ? std::optional(false)
               : std::nullopt;
}

void pinTrainingFlags(PatchBuilder& patch, const StepInput& /*input*/)
{
    const Model& model = patch.original();
    std::map<std::string, const char*> values;
    for (const OpId id : scalarInputs(model, [](DType type) { return type == tf::DT_BOOL; }))
        if (const std::optional<bool> value = valueForInference(model, opName(model.top, id), patch.progress()))
            values[opName(model.top, id)] = *value ? "true" : "false";
    for (const auto& [flag, value] : values) {
        if (patch.graph().find(flag) == noOp)
            continue;
        runInside(patch, pinStep(), {"--fold", "--", flag, value});
        patch.sumUp(cat("took ", flag, " for a training flag, and pinned it to ", value));
    }
}

void removeDropout(PatchBuilder& patch, const StepInput& /*input*/)
{
    const Model& model = patch.original();
    std::int64_t count = 0;
    for (const MatchesInGraph& found : findMatches(model, readPattern("dropout(x)"), {}, patch.progress()))
        count += std::ssize(found.matches);
    if (count == 0)
        return;
    runInside(patch, rewriteStep(), {"dropout(x)", "x"});
    patch.report().summary = {cat("removed ", counted(count, "dropout"))};

    // A rate that gradients still read has to stay.
    const OpSet wasNeeded = opsBehind(model.top, {.outputs = endsOf(model).outputs});
    const OpSet isNeeded = opsBehind(patch.graph(), {.outputs = endsOf(model).outputs});
    for (const OpId id : scalarInputs(model, [](DType type) { return elementKind(type) == ElementKind::Real; })) {
        if (!wasNeeded.contains(id) || isNeeded.contains(id) || !patch.graph().contains(id) ||
            !patch.graph().uses(id).empty())
            continue;
        patch.remove(id);
        patch.sumUp(cat("took ", model.top.op(id).name, " for a dropout's rate, and removed it"));
    }
}

/// The scope of the Keras layer that only disturbs its input, if the op lies in one.
std::string noisyLayerOf(const std::string& name)
{
    static const NameFilter isNoisy(
        {"^(random_(flip|rotation|zoom|translation|contrast|brightness|hue|saturation|shear|sharpness|grayscale|invert|"
         "posterization|erasing|perspective|color_[a-z]+|gaussian_blur)|gaussian_noise|(gaussian_|alpha_|spatial_)?"
         "dropout([123]d)?)(_[0-9]+)*$"});
    std::string scope;
    for (const std::string& part : split(std::string(scopePrefix(name)), '/')) {
        scope += part + '/';
        if (isNoisy.matches(part))
            return scope;
    }
    return {};
}

void removeNoisyLayers(PatchBuilder& patch, const StepInput& /*input*/)
{
    const Model& model = patch.original();
    std::set<std::pair<std::string, std::string>> layers;
    Words left;
    visitNeededOps(model, [&](const std::string& function, OpId id) {
        const Op& op = model.graph(function).op(id);
        if (!drawsNumbers(op))
            return;
        if (const std::string scope = noisyLayerOf(op.name); !scope.empty())
            layers.emplace(function, scope);
        else
            left.push_back(op.name);
    });
    for (const auto& [function, scope] : layers) {
        patch.enter(function);
        runInside(patch, bypassStep(), {"--block", scope});
        patch.sumUp(cat("took ", scope, " for noise or augmentation, and removed it"));
    }
    patch.enter({});
    if (!left.empty())
        patch.warn(
            cat("the outputs still depend on random numbers, from ", listSome(left, 3)),
            Remedy{"if that is only for training, remove its layer with", {"bypass --block"}, Remedy::Kind::Step});
}
} // namespace

StepKind forInferenceStep()
{
    return {{"for-inference",
             "Pins training flags, and removes dropout, noise and Keras's augmentation layers.",
             "for-inference",
             {}},
            pinTrainingFlags,
            WorksIn::TopLevel,
            {removeDropout, removeNoisyLayers}};
}
} // namespace graft
