"""Icons, file filters, and the translation of what the user reads."""

from qgis.PyQt.QtCore import QCoreApplication
from qgis.PyQt.QtGui import QIcon

from ..core.settings import MODEL_EXTENSION, RESOURCES


def tr(text: str) -> str:
    return QCoreApplication.translate("TrailFinder", text)


def model_filter() -> str:
    return tr("Trail Finder models (*.{})").format(MODEL_EXTENSION)


def icon(name: str = "trails") -> QIcon:
    return QIcon(str(RESOURCES / "icons" / f"{name}.svg"))
