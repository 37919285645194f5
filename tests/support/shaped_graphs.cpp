#include "tests/support/shaped_graphs.h"

#include "model/base/text.h"
#include "tests/support/graphs.h"

#include <QRegularExpression>

namespace graft::test {
Model shapedModel(const std::string& statements, std::string_view extra)
{
    static const QRegularExpression shortForm(R"(=<[-\d,]*>|(?<=\(|, )(<[-\d,]*>|\[[?\d,]*\]|-?\d+(?=[,)])))");
    QString text = toQt(statements);
    QString inputs;
    int count = 0;
    for (auto match = shortForm.match(text); match.hasMatch(); match = shortForm.match(text)) {
        const QString form = match.captured();
        const QStringList numbers = form.section('<', 1).section('>', 0, 0).split(',');
        QString name = QString("in%1").arg(++count);
        if (form.startsWith('='))
            name = "={list { i: " + numbers.join(" i: ") + " }}";
        else if (form.startsWith('['))
            inputs += QString("%1 = Placeholder[shape=%2];").arg(name, form);
        else if (!form.startsWith('<'))
            inputs +=
                QString("%1 = Const[dtype=int32, value={tensor { dtype: DT_INT32 int_val: %2 }}];").arg(name, form);
        else
            inputs += QString("%1 = Const[dtype=int32, value={tensor { dtype: DT_INT32 "
                              "tensor_shape { dim { size: %2 } } int_val: %3 }}];")
                          .arg(name, QString::number(numbers.size()), numbers.join(" int_val: "));
        text.replace(match.capturedStart(), match.capturedLength(), name);
    }
    return modelFrom((inputs + text).toStdString(), extra);
}

std::string functionText(std::string_view name, std::string_view nodes, std::string_view result)
{
    return cat("function { signature { name: '", name,
               "' input_arg { name: 'a' type: DT_FLOAT } output_arg { name: 'b' type: DT_FLOAT } } ", nodes,
               " ret { key: 'b' value: '", result, "' } }");
}
} // namespace graft::test
