"""The plugin object: the Processing provider, the menu and the toolbar button. It loads the rest only on demand."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from qgis.core import QgsApplication, QgsProcessingProvider, QgsSettings
from qgis.PyQt.QtWidgets import QAction, QFileDialog

from ..core.settings import DEFAULT_TRAIL_MODEL
from ..qgis_support.dependencies import leave_private_folder, missing_packages, use_private_folder
from ..qgis_support.look import icon, model_filter, tr

if TYPE_CHECKING:
    from qgis.gui import QgisInterface

    from .background import Background
    from .dependency_prompt import DependencyPrompt
    from .map_tool import TraceTool

_MENU = "&Trail Finder"
_MODEL_SETTING = "trail_finder/tool_model"


class TrailFinderPlugin:
    def __init__(self, iface: "QgisInterface", make_provider: Callable[[], QgsProcessingProvider]) -> None:
        """`iface` is None in qgis_process, which never calls initGui."""
        self._iface, self._make_provider = iface, make_provider
        self._provider: QgsProcessingProvider | None = None
        self.actions: dict[str, QAction] = {}
        self.tool: TraceTool | None = None
        self._prompt: DependencyPrompt | None = None
        self._background: Background | None = None

    def initProcessing(self) -> None:
        if self._provider is None:
            use_private_folder()
            self._provider = self._make_provider()
            QgsApplication.processingRegistry().addProvider(self._provider)

    def initGui(self) -> None:
        self.initProcessing()
        entries = {
            "trace": ("tool", tr("Trace a Trail"), self._trace),
            "model": ("tracks", tr("Trace with My Own Model…"), self._choose_model),
            "demo": ("trails", tr("Open the Demo Scene"), self._open_demo),
            "install": ("setup", tr("Install Dependencies…"), lambda: self._dependencies().ask()),
        }
        for name, (picture, title, respond) in entries.items():
            self.actions[name] = action = QAction(icon(picture), title, self._iface.mainWindow())
            action.setObjectName(f"trail_finder_{name}")
            action.setCheckable(name in ("trace", "model"))
            action.triggered.connect(respond)
            self._iface.addPluginToMenu(_MENU, action)
        self.actions["model"].setChecked(bool(QgsSettings().value(_MODEL_SETTING)))
        self._iface.addToolBarIcon(self.actions["trace"])
        self._is_ready()

    def unload(self) -> None:
        for part in self.tool, self._prompt, self._background:
            if part:
                part.close()
        if self.tool:
            self.tool.deleteLater()
        for action in self.actions.values():
            self._iface.removePluginMenu(_MENU, action)
            self._iface.removeToolBarIcon(action)
            action.deleteLater()
        if self._provider is not None:
            QgsApplication.processingRegistry().removeProvider(self._provider)
        leave_private_folder()
        self._provider = self.tool = self._prompt = self._background = None
        self.actions = {}

    def _is_ready(self) -> bool:
        if missing := missing_packages():
            self._dependencies().offer()
        return not missing

    def _dependencies(self) -> "DependencyPrompt":
        from .dependency_prompt import DependencyPrompt

        self._prompt = self._prompt or DependencyPrompt(self._iface)
        return self._prompt

    def _trace(self) -> None:
        from .map_tool import TraceTool

        self.actions["trace"].setChecked(ready := self._is_ready())
        if ready and self.tool is None:
            self.tool = TraceTool(self._iface, lambda: QgsSettings().value(_MODEL_SETTING) or str(DEFAULT_TRAIL_MODEL))
            self.tool.setAction(self.actions["trace"])
        if ready:
            self._iface.mapCanvas().setMapTool(self.tool)

    def _choose_model(self) -> None:
        action, path = self.actions["model"], ""
        if action.isChecked():
            path, _ = QFileDialog.getOpenFileName(self._iface.mainWindow(), tr("Trail model"), "", model_filter())
        QgsSettings().setValue(_MODEL_SETTING, path)
        action.setChecked(bool(path))
        if self.tool and self.tool.isActive():
            self.tool.look()

    def _open_demo(self) -> None:
        from .background import Background
        from .demo import open_demo

        if self._is_ready():
            self._background = self._background or Background()
            open_demo(self._iface, self._background, self._trace)
