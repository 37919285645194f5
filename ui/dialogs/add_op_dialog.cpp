#include "ui/dialogs/add_op_dialog.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/state/name_lookup.h"
#include "ui/widgets/look.h"
#include "ui/widgets/name_edit.h"
#include "ui/widgets/rows_view.h"

#include <QFormLayout>

namespace graft {
namespace {
bool followsFromInputs(const tf::OpDef& type, const std::string& attr)
{
    return std::ranges::any_of(type.input_arg(), [&](const tf::OpDef::ArgDef& input) {
        return input.type_attr() == attr || input.number_attr() == attr || input.type_list_attr() == attr;
    });
}

bool takesFirst(const tf::OpDef& type, DType dtype)
{
    if (type.input_arg_size() == 0 || type.output_arg_size() == 0)
        return false;
    const tf::OpDef::ArgDef& input = type.input_arg(0);
    if (dtype == tf::DT_INVALID || input.is_ref())
        return dtype == tf::DT_INVALID || dtype != baseType(dtype);
    const tf::OpDef::AttrDef* attr = findAttrDef(type, input.type_attr());
    if (!attr)
        return accepts(input.type(), dtype);
    const auto& allowed = attr->allowed_values().list().type();
    return allowed.empty() || std::ranges::count(allowed, baseType(dtype)) > 0;
}

/// The types that people add most come first, in this order.
std::ptrdiff_t rarityOf(const tf::OpDef* type)
{
    static const Words commonest = split(
        "Identity Cast Softmax Sigmoid Relu Tanh AddV2 Sub Mul RealDiv MatMul Reshape Transpose ExpandDims Squeeze "
        "ConcatV2 Mean Sum ArgMax TopKV2 GatherV2 ClipByValue ResizeBilinear",
        ' ');
    return std::ranges::find(commonest, type->name()) - commonest.begin();
}
} // namespace

AddOpDialog::AddOpDialog(Workspace& workspace, QWidget* parent, std::string tensor, std::optional<Words> consumers)
    : PreviewDialog(workspace, parent, consumers ? "Insert Op" : "Add Op", "editing.md#add-an-op")
    , m_tensor(std::move(tensor))
    , m_consumers(std::move(consumers))
    , m_filter(new QLineEdit)
    , m_list(new RowsView("Op types", {0}))
    , m_form(new QFormLayout)
{
    resize(720, 460);
    m_filter->setAccessibleName("Op type");
    m_filter->setPlaceholderText(m_tensor.empty() ? "Search op types" : "Search op types that take the tensor");
    auto* form = new QWidget;
    form->setLayout(m_form);
    m_form->setContentsMargins(spacing::medium, 0, 0, 0);
    auto* grid = new QGridLayout;
    grid->addWidget(m_filter, 0, 0);
    grid->addWidget(m_list, 1, 0);
    grid->addWidget(scrollable(form), 0, 1, 2, 1);
    grid->setColumnStretch(0, 2);
    grid->setColumnStretch(1, 3);
    fields().addLayout(grid);
    connect(m_filter, &QLineEdit::textChanged, this, &AddOpDialog::filterTypes);
    connect(m_list, &RowsView::chosen, this, &AddOpDialog::chooseType);
    filterTypes();
    m_filter->setFocus();
}

void AddOpDialog::filterTypes()
{
    const QString wanted = m_filter->text().trimmed();
    const Graph& graph = workspace().focus.graph();
    const DType dtype = hasName(graph, m_tensor) ? graph.dtype(resolveTensor(graph, m_tensor)) : tf::DT_INVALID;
    m_types.clear();
    for (const tf::OpDef& type : builtinOps().list().op())
        if (toQt(type.name()).contains(wanted, Qt::CaseInsensitive) && (m_tensor.empty() || takesFirst(type, dtype)))
            m_types.push_back(&type);
    std::ranges::stable_sort(m_types, {}, rarityOf);
    std::ranges::stable_partition(
        m_types, [&](const tf::OpDef* type) { return toQt(type->name()).compare(wanted, Qt::CaseInsensitive) == 0; });
    std::ranges::stable_partition(
        m_types, [&](const tf::OpDef* type) { return toQt(type->name()).startsWith(wanted, Qt::CaseInsensitive); });
    m_list->setRows(std::ssize(m_types), [this](int row) { return RowCells{{toQt(m_types[row]->name())}}; });
    if (!m_types.empty()) {
        m_list->selectRow(0);
        chooseType(0);
    }
}

QLineEdit* AddOpDialog::addField(const std::string& label, QLineEdit* field, const std::string& hint)
{
    QWidget* before =
        m_form->rowCount() == 0 ? m_list : m_form->itemAt(m_form->rowCount() - 1, QFormLayout::FieldRole)->widget();
    field->setAccessibleName(toQt(label));
    field->setPlaceholderText(toQt(hint));
    m_form->addRow(toQt(label), field);
    setTabOrder(before, field);
    connect(field, &QLineEdit::textChanged, this, &AddOpDialog::trySoon);
    return field;
}

void AddOpDialog::chooseType(int row)
{
    if (m_type == m_types[row])
        return;
    m_type = m_types[row];
    while (m_form->rowCount() > 0)
        m_form->removeRow(0);
    m_inputs.clear();
    m_attrs.clear();
    const std::string scope(scopePrefix(m_tensor));
    m_name = addField("Name", new QLineEdit(toQt(unusedName(workspace().focus.graph(), scope + m_type->name()))), "");
    for (const tf::OpDef::ArgDef& input : m_type->input_arg()) {
        auto* field = new NameEdit(workspace().focus, {});
        m_inputs.push_back(addField(input.name(), field, isList(input) ? "tensors, separated by spaces" : "a tensor"));
        field->allowPicking(true);
    }
    if (!m_inputs.empty())
        m_inputs[0]->setText(toQt(m_tensor));
    for (const tf::OpDef::AttrDef& attr : m_type->attr())
        if (!followsFromInputs(*m_type, attr.name()))
            m_attrs.emplace_back(
                attr.name(),
                addField(attr.name(), new QLineEdit,
                         attr.has_default_value() ? "default: " + attrText(attr.default_value()) : attr.type()));
    trySoon();
}

std::vector<Words> AddOpDialog::steps() const
{
    if (!m_type)
        throw UsageError("Choose an op type");
    const std::string name = m_name->text().trimmed().toStdString();
    for (int at = 0; at < std::ssize(m_inputs); ++at)
        if (m_inputs[at]->text().trimmed().isEmpty() && !isList(m_type->input_arg(at)))
            throw UsageError("Fill in " + m_type->input_arg(at).name());
    Words add{"add", name, m_type->name()};
    for (const QLineEdit* field : m_inputs)
        for (const std::string& input : splitWords(field->text().toStdString()))
            add.insert(add.end(), {"--input", input});
    for (const auto& [key, field] : m_attrs)
        if (!field->text().isEmpty())
            add.insert(add.end(), {"--attr", cat(key, '=', field->text().toStdString())});
    std::vector<Words> steps{add};
    const Focus& focus = workspace().focus;
    const Graph& graph = focus.graph();
    Words reroute{"reroute", cat(m_tensor, '=', name)};
    bool hasReaders = false;
    for (const Use& use : !m_consumers ? std::vector<Use>() : graph.uses(resolveTensor(graph, m_tensor))) {
        const std::string consumer = opName(graph, use.op);
        if (!m_consumers->empty() && std::ranges::count(*m_consumers, consumer) == 0)
            continue;
        if (const std::string output = focus.outputShownBy(use.op); !output.empty()) {
            steps.push_back({"move-output", output, name});
            continue;
        }
        hasReaders = true;
        if (!m_consumers->empty())
            reroute.insert(reroute.end(), {"--only", consumer});
    }
    if (hasReaders)
        steps.insert(steps.begin() + 1, reroute);
    return steps;
}
} // namespace graft
