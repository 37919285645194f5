#include "model/state/python_signatures.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/summary.h"
#include "model/proto/messages.h"
#include "model/state/methods.h"
#include "model/state/same_computation.h"

namespace graft {
namespace {
class SignatureDeriver {
public:
    SignatureDeriver(const Model& model, Outliner& outliner, ObjectGraph& objects,
                     const std::set<std::string>& brokenTraces)
        : m_model(model)
        , m_opened(model.origin.opened->model())
        , m_outliner(outliner)
        , m_objects(objects)
        , m_brokenTraces(brokenTraces)
    {
    }

    void run()
    {
        if (m_objects.child(rootObject, "signatures") < 0)
            m_objects.setChild(rootObject, "signatures", m_objects.addContainer("signature_map"));
        const int map = m_objects.child(rootObject, "signatures");
        for (const std::string& key : signatureKeys(m_opened))
            if (!m_model.meta->signature_def().contains(key))
                m_objects.removeChild(map, key);

        std::map<std::string, Derived> derived;
        for (const std::string& key : signatureKeys(m_model)) {
            if (isAsOpened(key))
                continue;
            derived[key] = derive(key);
            m_objects.setChild(map, key, derived[key].object);
        }

        for (const MethodLink& link : derived.empty() ? std::vector<MethodLink>() : findMethodLinks(m_model)) {
            if (!derived.contains(link.signature))
                continue;
            relinkMethod(m_model, m_outliner, m_objects, link, derived[link.signature].function,
                         derived[link.signature].ends);
        }
    }

private:
    struct Derived {
        int object = noObject;
        std::string function;
        /// In the function's order.
        Ends ends;
    };

    /// Python sees an edit of a function that the signature calls by itself. Only one of the signature's own function
    /// would miss the method.
    bool isAsOpened(const std::string& key) const
    {
        const std::string function = signatureFunction(m_opened.meta->object_graph_def(), key);
        if (function.empty() || !m_opened.meta->signature_def().contains(key) || m_brokenTraces.contains(function) ||
            m_model.library.find(function) != m_opened.library.find(function))
            return false;
        return std::ranges::none_of(m_objects.proto().concrete_functions().at(function).bound_inputs(),
                                    [this](int id) { return m_objects.isDropped(id); }) &&
               sameComputation({m_opened, signatureEnds(m_opened.top, m_opened.meta->signature_def().at(key))},
                               {m_model, signatureEnds(m_model.top, m_model.meta->signature_def().at(key))},
                               Depth::TopLevel);
    }

    Derived derive(const std::string& key)
    try {
        const tf::SignatureDef& signature = m_model.meta->signature_def().at(key);
        Derived& derived = m_bySignature[printBinary(signature)];
        if (derived.object != noObject)
            return derived;
        derived.ends = signatureEnds(m_model.top, signature);
        // Python passes the inputs in this order, and would not notice another.
        std::ranges::stable_sort(derived.ends.inputs, {}, [](const End& end) { return parameterName(end.key); });
        derived.function = m_outliner.outline("signature_" + key, derived.ends);

        tf::SavedObject object;
        tf::SavedConcreteFunction& described = m_objects.proto().mutable_concrete_functions()->at(derived.function);
        object.mutable_bare_concrete_function()->set_concrete_function_name(derived.function);
        describeInputs(signature, derived.ends.inputs, *object.mutable_bare_concrete_function(), described);
        *described.mutable_output_signature() = describeOutputs(key, derived.ends.outputs);
        derived.object = m_objects.add(std::move(object));
        return derived;
    } catch (const Refusal& refusal) {
        throw Refusal(cat("tf.saved_model.load could not run the signature ", key, ": ", refusal.what()));
    }

    void describeInputs(const tf::SignatureDef& signature, const std::vector<End>& inputs,
                        tf::SavedBareConcreteFunction& bare, tf::SavedConcreteFunction& described) const
    {
        std::map<std::string, Structure> named;
        std::map<std::string, Structure> defaults;
        std::vector<std::string> names;
        for (const TensorSpec& spec : specsOf(m_model.top, inputs)) {
            const std::string& name = names.emplace_back(parameterName(spec.name));
            if (!named.emplace(name, structureOf(spec)).second)
                throw Refusal(cat("two of its inputs would both be named ", name, " in Python"));
            bare.add_argument_keywords(spec.name);
            if (signature.defaults().contains(spec.name))
                *defaults[name].mutable_tensor_value() = signature.defaults().at(spec.name);
        }
        bare.set_allowed_positional_arguments(inputs.size() == 1 ? 1 : 0);
        *bare.mutable_function_spec() = functionSpecOf({}, names);
        for (tf::PairValue& field :
             *bare.mutable_function_spec()->mutable_fullargspec()->mutable_named_tuple_value()->mutable_values())
            if (field.key() == "kwonlydefaults" && !defaults.empty())
                *field.mutable_value() = dictOf(defaults);
        *described.mutable_canonicalized_input_signature() = callArguments({}, named);
    }

    /// Only the file can tell what Python makes of the parts of a sparse or a ragged output.
    Structure describeOutputs(const std::string& key, const std::vector<End>& outputs) const
    {
        const tf::SavedObjectGraph& old = m_opened.meta->object_graph_def();
        const std::string function = signatureFunction(old, key);
        const Structure before =
            function.empty() ? Structure() : old.concrete_functions().at(function).output_signature();
        std::map<std::string, Structure> byKey;
        for (const TensorSpec& spec : specsOf(m_model.top, outputs)) {
            if (!m_model.meta->signature_def().at(key).outputs().at(spec.name).name().empty())
                byKey[spec.name] = structureOf(spec);
            else if (before.dict_value().fields().contains(spec.name))
                byKey[spec.name] = before.dict_value().fields().at(spec.name);
            else
                throw Refusal(
                    cat("its output ", spec.name, " is a composite tensor that the object graph does not describe"));
        }
        return dictOf(byKey);
    }

    const Model& m_model;
    const Model& m_opened;
    Outliner& m_outliner;
    ObjectGraph& m_objects;
    const std::set<std::string>& m_brokenTraces;
    /// Twins share one function.
    std::map<std::string, Derived> m_bySignature;
};
} // namespace

void deriveSignatures(const Model& model, Outliner& outliner, ObjectGraph& objects,
                      const std::set<std::string>& brokenTraces)
{
    SignatureDeriver(model, outliner, objects, brokenTraces).run();
}
} // namespace graft
