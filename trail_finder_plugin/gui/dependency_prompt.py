"""Offers to install the missing packages, and does so in the background."""

from qgis.core import Qgis, QgsApplication, QgsTask
from qgis.gui import QgisInterface, QgsMessageBarItem
from qgis.PyQt import sip
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QMessageBox, QProgressBar, QPushButton, QWidget

from ..core.errors import CancelledError, TrailFinderError
from ..core.progress import Progress
from ..qgis_support.dependencies import missing_packages, private_folder
from ..qgis_support.look import tr

_TITLE = "Trail Finder"


class DependencyPrompt:
    def __init__(self, iface: QgisInterface) -> None:
        self._iface = iface
        self._notice: QgsMessageBarItem | None = None
        self._task: QgsTask | None = None

    def offer(self) -> None:
        button = QPushButton(tr("Install…"))
        button.clicked.connect(self.ask)
        self._show(tr("Some Python packages are missing: {}.").format(", ".join(missing_packages())), button)

    def ask(self) -> None:
        if self._task:
            return
        if not (missing := missing_packages()):
            self._iface.messageBar().pushSuccess(_TITLE, tr("All the packages that it needs are installed."))
            return
        question = tr(
            "Download {} and what they need from PyPI? That is up to about 100 MB.\n\n"
            "They go into a folder of their own, and nothing that QGIS ships is changed:\n{}"
        ).format(", ".join(missing), private_folder())
        if QMessageBox.question(self._iface.mainWindow(), _TITLE, question) == QMessageBox.StandardButton.Yes:
            bar = QProgressBar()
            bar.setRange(0, 0)
            self._show(tr("Installing. You can go on working."), bar)
            self._task = QgsTask.fromFunction(
                tr("Installing Trail Finder's packages"), _install, on_finished=self._done
            )
            QgsApplication.taskManager().addTask(self._task)

    def close(self) -> None:
        self._hide()
        if task := self._task:
            self._task = None
            task.cancel()

    def _done(self, error: Exception | None, _: object = None) -> None:
        if self._task is None:
            return
        self._task = None
        self._hide()
        if error is None:
            self._iface.messageBar().pushSuccess(_TITLE, tr("The packages are installed. It is ready to use."))
        elif isinstance(error, TrailFinderError) and not isinstance(error, CancelledError):
            box = QMessageBox(QMessageBox.Icon.Warning, _TITLE, str(error), parent=self._iface.mainWindow())
            box.setTextFormat(Qt.TextFormat.PlainText)
            box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            box.show()
        else:
            self.offer()

    def _show(self, text: str, widget: QWidget) -> None:
        self._hide()
        self._notice = self._iface.messageBar().createMessage(_TITLE, text)
        self._notice.layout().addWidget(widget)
        self._iface.messageBar().pushWidget(self._notice, Qgis.MessageLevel.Info, 0)

    def _hide(self) -> None:
        if self._notice is not None and not sip.isdeleted(self._notice):
            self._iface.messageBar().popWidget(self._notice)
        self._notice = None


def _install(task: QgsTask) -> list[str]:
    from ..qgis_support.installer import install_missing

    return install_missing(Progress(lambda done: task.setProgress(100 * done), is_cancelled=task.isCanceled))
