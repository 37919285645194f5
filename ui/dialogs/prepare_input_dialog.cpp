#include "ui/dialogs/prepare_input_dialog.h"

#include "model/base/text.h"
#include "model/graph/names.h"
#include "ui/dialogs/end_choice.h"
#include "ui/dialogs/preview_dialog.h"

#include <QCheckBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QVBoxLayout>

namespace graft {
namespace {
struct Scaling {
    const char* label;
    const char* mean;
    const char* deviation;
    bool isBgr = false;
};

constexpr std::array scalings{
    Scaling{"As they are", "0", "1"},
    Scaling{"From 0…255 to 0…1", "0", "255"},
    Scaling{"From 0…255 to −1…1", "127.5", "127.5"},
    Scaling{"ImageNet, as in PyTorch", "[123.675, 116.28, 103.53]", "[58.395, 57.12, 57.375]"},
    Scaling{"ImageNet, as in Caffe and Keras's ResNet", "[103.939, 116.779, 123.68]", "1", true},
};

class PrepareInputDialog : public PreviewDialog {
public:
    PrepareInputDialog(Workspace& workspace, QWidget* parent)
        : PreviewDialog(workspace, parent, "Prepare Input", "models.md#prepare-an-input")
        , m_input(new EndChoice(workspace, true))
    {
        auto* form = new QFormLayout;
        fields().addLayout(form);
        auto* scaling = new QComboBox;
        for (const Scaling& each : scalings)
            scaling->addItem(each.label);
        m_given->addItems(
            {"Numbers, as before", "Bytes (uint8)", "One JPEG or PNG file", "A batch of JPEG or PNG files"});
        const auto addRow = [&](const QString& label, QWidget* field) {
            field->setAccessibleName(QString(label).remove('&'));
            form->addRow(label, field);
        };
        addRow("&Input", m_input);
        addRow("Callers &give", m_given);
        form->addRow("", m_resizes);
        form->addRow("", m_hasChannelsFirst);
        addRow("&Values", scaling);
        form->addRow("", m_isBgr);
        addRow("Subtract the &mean", m_mean);
        addRow("Divide by the &deviation", m_deviation);
        connect(scaling, &QComboBox::currentIndexChanged, this, [this](int index) {
            m_mean->setText(scalings[index].mean);
            m_deviation->setText(scalings[index].deviation);
            m_isBgr->setChecked(scalings[index].isBgr);
        });
        connect(m_given, &QComboBox::currentIndexChanged, this, [this](int index) {
            m_resizes->setChecked(m_resizes->isChecked() || index >= Encoded);
            m_resizes->setEnabled(index != EncodedBatch);
            m_hasChannelsFirst->setEnabled(index < Encoded);
        });
        for (const QComboBox* list : std::initializer_list<const QComboBox*>{m_input, m_given})
            connect(list, &QComboBox::currentIndexChanged, this, &PrepareInputDialog::trySoon);
        for (const QCheckBox* box : {m_resizes, m_hasChannelsFirst, m_isBgr})
            connect(box, &QCheckBox::toggled, this, &PrepareInputDialog::trySoon);
        for (const QLineEdit* field : {m_mean, m_deviation})
            connect(field, &QLineEdit::textChanged, this, &PrepareInputDialog::trySoon);
        m_given->setFocus();
    }

private:
    enum Given : std::uint8_t { Numbers, Bytes, Encoded, EncodedBatch };

    std::string functionOfSteps() const override { return {}; }

    std::vector<Words> steps() const override
    {
        if (m_given->currentIndex() != EncodedBatch) {
            const std::optional<Words> step = insertion(m_given->currentIndex());
            if (!step)
                throw Refusal("choose what is to be done to the input");
            return {*step};
        }
        // Decoding comes before all else, so it is put in last.
        std::vector<Words> steps{{"decode-images", m_input->chosen().name}};
        if (const std::optional<Words> step = insertion(Numbers))
            steps.insert(steps.begin(), *step);
        return steps;
    }

    /// Nothing if the input would stay as it is.
    std::optional<Words> insertion(int given) const
    {
        const auto& [name, dtype, taken, opType] = m_input->chosen();
        const bool turns = m_hasChannelsFirst->isChecked() && m_hasChannelsFirst->isEnabled();
        const bool resizes = m_resizes->isChecked() && m_resizes->isEnabled();
        if ((given == Encoded || turns || resizes || m_isBgr->isChecked()) &&
            (!taken || taken->size() != 4 || taken->back() < 1 || taken->back() > 4))
            throw Refusal("this input is not known to be a batch of pictures with the channels last");
        if (resizes && ((*taken)[1] < 1 || (*taken)[2] < 1))
            throw Refusal("this input takes any size already");

        Shape shape = taken;
        DType type = given == Numbers ? dtype : tf::DT_UINT8;
        std::string formula = "x";
        if (given == Encoded)
            formula = cat("ExpandDims(DecodeImage(x, channels=", taken->back(), ", expand_animations=false), 0)");
        if (turns)
            formula = "Transpose(x, [0,2,3,1])";
        if (resizes) {
            formula =
                cat("ResizeBilinear(", formula, ", [", (*taken)[1], ',', (*taken)[2], "], half_pixel_centers=true)");
            (*shape)[1] = (*shape)[2] = unknownDim;
            type = tf::DT_FLOAT;
        }
        formula = scaled(m_isBgr->isChecked() ? cat("ReverseV2(", formula, ", [3])") : formula, type);
        if (type != dtype)
            formula = cat("Cast(", formula, ", DstT=", dtypeName(dtype), ')');
        if (formula == "x")
            return std::nullopt;
        if (turns)
            std::rotate(shape->begin() + 1, shape->end() - 1, shape->end());
        Words step{"insert", name, formula, "--scope", freeScope(workspace().focus.flat()->top, "prepare")};
        if (given != Numbers)
            step.insert(step.end(), {"--dtype", dtypeName(given == Bytes ? tf::DT_UINT8 : tf::DT_STRING)});
        if (given == Encoded || shape != taken)
            step.insert(step.end(), {"--shape", shapeText(given == Encoded ? Shape(Dims()) : shape)});
        return step;
    }

    /// `type` is that of the formula, before and after.
    std::string scaled(std::string formula, DType& type) const
    {
        const std::string mean = m_mean->text().trimmed().toStdString();
        const std::string deviation = m_deviation->text().trimmed().toStdString();
        const bool shifts = !mean.empty() && mean != "0";
        const bool divides = !deviation.empty() && deviation != "1";
        if ((shifts || divides) && elementKind(type) != ElementKind::Real) {
            formula = cat("Cast(", formula, ", DstT=float32)");
            type = tf::DT_FLOAT;
        }
        if (shifts)
            formula = cat(divides ? "(" : "", formula, " - ", operand(mean), divides ? ")" : "");
        return divides ? cat(formula, " / ", operand(deviation)) : formula;
    }

    /// Several numbers are a list, and any other formula keeps together.
    static std::string operand(const std::string& text)
    {
        if (text.starts_with('[') || parseNumber<double>(text))
            return text;
        return text.find(',') == std::string::npos ? cat('(', text, ')') : cat('[', text, ']');
    }

    EndChoice* m_input;
    QComboBox* m_given = new QComboBox;
    QCheckBox* m_resizes = new QCheckBox("Of any &size, to be resized");
    QCheckBox* m_hasChannelsFirst = new QCheckBox("With their &channels first");
    QCheckBox* m_isBgr = new QCheckBox("Turn RGB into &BGR first");
    QLineEdit* m_mean = new QLineEdit("0");
    QLineEdit* m_deviation = new QLineEdit("1");
};
} // namespace

void askInputPreparation(Workspace& workspace, QWidget* parent)
{
    (new PrepareInputDialog(workspace, parent))->show();
}
} // namespace graft
