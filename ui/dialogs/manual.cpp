#include "ui/dialogs/manual.h"

#include "ui/dialogs/dialog.h"
#include "ui/dialogs/manual_pages.h"
#include "ui/painting/theme.h"
#include "ui/widgets/look.h"
#include "ui/widgets/rows_view.h"

#include <QAbstractTextDocumentLayout>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QResource>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>

namespace graft {
namespace {
/// Shows only what is built in. A link to anywhere else does nothing.
class PageView : public QTextBrowser {
public:
    PageView()
    {
        setAccessibleName("Page");
        setOpenLinks(false);
        document()->setDocumentMargin(spacing::large);
    }

    void showPage(const QString& file, const QString& anchor)
    {
        setMarkdown(QResource(":/docs/" + file).uncompressedData());
        QTextBlock heading;
        for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
            if (block.blockFormat().headingLevel() > 0 && anchorOf(block.text()) == anchor)
                heading = block;
            giveRoom(block);
        }
        for (QTextFrame* frame : document()->rootFrame()->childFrames())
            if (auto* table = qobject_cast<QTextTable*>(frame))
                ruleLightly(*table);
        // Asking for the last block's place finishes the layout, and so the range of the scroll bar.
        std::ignore = document()->documentLayout()->blockBoundingRect(document()->lastBlock());
        document()->setTextWidth(viewport()->width());
        const double top = heading.isValid() ? document()->documentLayout()->blockBoundingRect(heading).top() : 0;
        verticalScrollBar()->setMaximum(std::max(verticalScrollBar()->maximum(), qRound(top)));
        verticalScrollBar()->setValue(qRound(top) - spacing::large);
    }

    QVariant loadResource(int /*type*/, const QUrl& name) override
    {
        QImage image(":/docs/" + name.path());
        const double room = (viewport()->width() - 3 * spacing::large) * devicePixelRatioF();
        if (image.width() * devicePixelRatioF() > room) {
            image = image.scaledToWidth(qRound(room), Qt::SmoothTransformation);
            image.setDevicePixelRatio(devicePixelRatioF());
        }
        return image;
    }

private:
    void giveRoom(const QTextBlock& block) const
    {
        QTextBlockFormat format = block.blockFormat();
        QTextCursor cursor(block);
        const bool isCode = format.hasProperty(QTextFormat::BlockCodeLanguage);
        if (isCode) {
            format.setBackground(palette().alternateBase());
            format.setNonBreakableLines(false);
        } else if (!cursor.currentTable()) {
            format.setTopMargin(format.headingLevel() > 0 ? spacing::large : spacing::small);
            format.setBottomMargin(block.textList() ? 0 : spacing::medium);
        }
        cursor.setBlockFormat(format);
    }

    void ruleLightly(QTextTable& table) const
    {
        QTextTableFormat format = table.format();
        format.setBorder(1);
        format.setBorderCollapse(true);
        format.setBorderStyle(QTextFrameFormat::BorderStyle_Solid);
        format.setBorderBrush(mix(palette().base().color(), palette().text().color(), 0.16));
        format.setWidth(QTextLength(QTextLength::PercentageLength, 100));
        format.setTopMargin(spacing::small);
        format.setCellPadding(spacing::small + 1);
        format.setBottomMargin(spacing::medium);
        table.setFormat(format);
    }
};

class ManualWindow : public Dialog {
public:
    explicit ManualWindow(QWidget* parent) : Dialog(parent, "Manual", {})
    {
        constexpr int listWidth = 250;
        setObjectName("manual");
        resize(1040, 720);
        m_search->setAccessibleName("Search the manual");
        m_search->setPlaceholderText("Search the manual");
        m_search->setFixedWidth(listWidth);
        m_list->setFixedWidth(listWidth);
        m_list->setTextElideMode(Qt::ElideRight);
        auto* grid = new QGridLayout;
        grid->addWidget(m_search, 0, 0);
        grid->addWidget(m_count, 1, 0);
        grid->addWidget(m_list, 2, 0);
        grid->addWidget(m_page, 0, 1, 3, 1);
        grid->setColumnStretch(1, 1);
        body().addLayout(grid);
        connect(m_search, &QLineEdit::textChanged, this, &ManualWindow::list);
        connect(m_list, &RowsView::chosen, this, [this](int row) { turnTo(m_listed[row].link()); });
        connect(m_page, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) { turnTo(link.toString()); });
        list();
        m_search->setFocus();
    }

    void turnTo(const QString& link)
    {
        const QString file = link.startsWith('#') ? m_file : link.section('#', 0, 0);
        const auto first = std::ranges::find(manualSections(), file, &ManualSection::file);
        if (first == manualSections().end())
            return;
        m_file = file;
        setWindowTitle(first->pageTitle + " – Manual");
        m_page->showPage(file, link.section('#', 1));
        if (m_search->text().isEmpty())
            m_list->selectRow(std::ranges::find(m_listed, file, &ManualSection::file) - m_listed.begin());
    }

private:
    /// The pages, or the sections that hold the words.
    void list()
    {
        const bool isSearch = !m_search->text().trimmed().isEmpty();
        m_listed = searchManual(m_search->text());
        if (!isSearch)
            m_listed.erase(std::ranges::unique(m_listed, {}, &ManualSection::file).begin(), m_listed.end());
        m_list->setRows(std::ssize(m_listed), [this](int row) { return RowCells{{m_listed[row].heading}}; });
        m_count->setVisible(m_listed.empty());
        if (isSearch && !m_listed.empty()) {
            m_list->selectRow(0);
            turnTo(m_listed[0].link());
        }
    }

    QLineEdit* m_search = new QLineEdit;
    QLabel* m_count = hintLabel("No section has all these words.");
    RowsView* m_list = new RowsView("Contents", {0});
    PageView* m_page = new PageView;
    std::vector<ManualSection> m_listed;
    QString m_file;
};
} // namespace

void showManual(QWidget* parent, const QString& link)
{
    auto* manual = static_cast<ManualWindow*>(parent->findChild<Dialog*>("manual", Qt::FindDirectChildrenOnly));
    if (!manual || !manual->isVisible())
        manual = new ManualWindow(parent);
    manual->show();
    manual->raise();
    manual->activateWindow();
    manual->turnTo(link);
}
} // namespace graft
