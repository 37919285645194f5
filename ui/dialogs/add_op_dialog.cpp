#include "ui/dialogs/add_op_dialog.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/names.h"
#include "ui/widgets/name_edit.h"
#include "ui/widgets/rows_view.h"

#include <QFormLayout>
#include <QScrollArea>

namespace graft {
namespace {
bool followsFromInputs(const tf::OpDef& type, const std::string& attr)
{
    return std::ranges::any_of(type.input_arg(), [&](const tf::OpDef::ArgDef& input) {
        return input.type_attr() == attr || input.number_attr() == attr || input.type_list_attr() == attr;
    });
}
} // namespace

AddOpDialog::AddOpDialog(Workspace& workspace, QWidget* parent, std::string tensor, Words consumers)
    : PreviewDialog(workspace, parent, tensor.empty() ? "Add Op" : "Insert Op")
    , m_tensor(std::move(tensor))
    , m_consumers(std::move(consumers))
    , m_filter(new QLineEdit)
    , m_list(new RowsView("Op types", {0}))
    , m_form(new QFormLayout)
{
    resize(720, 460);
    m_filter->setAccessibleName("Op type");
    m_filter->setPlaceholderText("Search op types");
    auto* fields = new QScrollArea;
    fields->setWidgetResizable(true);
    fields->setFrameShape(QFrame::NoFrame);
    fields->setFocusPolicy(Qt::NoFocus);
    fields->setWidget(new QWidget);
    fields->widget()->setLayout(m_form);
    m_form->setContentsMargins(6, 0, 0, 0);
    auto* grid = new QGridLayout;
    grid->addWidget(m_filter, 0, 0);
    grid->addWidget(m_list, 1, 0);
    grid->addWidget(fields, 0, 1, 2, 1);
    grid->setColumnStretch(0, 2);
    grid->setColumnStretch(1, 3);
    body().addLayout(grid);
    connect(m_filter, &QLineEdit::textChanged, this, &AddOpDialog::filterTypes);
    connect(m_list, &RowsView::chosen, this, &AddOpDialog::chooseType);
    filterTypes();
    m_filter->setFocus();
}

void AddOpDialog::filterTypes()
{
    const QString wanted = m_filter->text().trimmed();
    m_types.clear();
    for (const tf::OpDef& type : builtinOps().list().op())
        if (toQt(type.name()).contains(wanted, Qt::CaseInsensitive) &&
            (m_tensor.empty() || (type.input_arg_size() > 0 && type.output_arg_size() > 0)))
            m_types.push_back(&type);
    std::ranges::stable_partition(
        m_types, [&](const tf::OpDef* type) { return toQt(type->name()).startsWith(wanted, Qt::CaseInsensitive); });
    m_list->setRows(std::ssize(m_types), [this](int row) { return RowCells{{toQt(m_types[row]->name())}}; });
    if (!wanted.isEmpty() && !m_types.empty()) {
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
    connect(field, &QLineEdit::textChanged, this, &AddOpDialog::previewSoon);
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
    previewSoon();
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
    for (const Use& use : m_tensor.empty() ? std::vector<Use>() : graph.uses(resolveTensor(graph, m_tensor))) {
        const std::string consumer = opName(graph, use.op);
        if (!m_consumers.empty() && std::ranges::count(m_consumers, consumer) == 0)
            continue;
        if (const std::string output = focus.outputShownBy(use.op); !output.empty()) {
            steps.push_back({"move-output", output, name});
            continue;
        }
        hasReaders = true;
        if (!m_consumers.empty())
            reroute.insert(reroute.end(), {"--only", consumer});
    }
    if (hasReaders)
        steps.insert(steps.begin() + 1, reroute);
    return steps;
}
} // namespace graft
