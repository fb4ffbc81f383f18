"""Click the start, and the trail follows the cursor."""

from collections.abc import Callable, Iterable
from html import escape
from typing import TYPE_CHECKING

from qgis.core import Qgis, QgsGeometry, QgsPointLocator, QgsPointXY, QgsProject, QgsRasterLayer
from qgis.gui import QgisInterface, QgsMapMouseEvent, QgsMapTool, QgsRubberBand, QgsSnapIndicator
from qgis.PyQt.QtCore import Qt, QTimer
from qgis.PyQt.QtGui import QColor, QCursor, QKeyEvent

from ..core.errors import TrailFinderError
from ..qgis_support.look import tr
from ..qgis_support.project_imagery import obvious_imagery
from ..qgis_support.rasters import crs_text
from ..qgis_support.styles import GUESS_COLOUR, TRAIL_COLOUR
from .editing import add_line
from .live_session import LiveSession

if TYPE_CHECKING:
    from ..core.workflows.live import Point, Stretch

_SETTLING_MS = 200


class TraceTool(QgsMapTool):
    def __init__(self, iface: QgisInterface, model: Callable[[], str]) -> None:
        super().__init__(canvas := iface.mapCanvas())
        self._iface, self._model = iface, model
        self.session: LiveSession | None = None
        self._sources: object = None
        self._cursor: Point | None = None
        self._finishing = False
        self._snapping = QgsSnapIndicator(canvas)
        self.seen_band = self._band(Qgis.GeometryType.Line, TRAIL_COLOUR)
        self.guessed_band = self._band(Qgis.GeometryType.Line, GUESS_COLOUR)
        self.guessed_band.setLineStyle(Qt.PenStyle.DashLine)
        self._clicks = self._band(Qgis.GeometryType.Point, "#ffe14d")
        self._clicks.setIconSize(9)
        self._settled = self._timer(_SETTLING_MS, self.look)
        # Moves that come faster than they can be drawn are drawn once.
        self._redraw = self._timer(0, self._draw)
        self._changes = (
            canvas.extentsChanged,
            canvas.layersChanged,
            canvas.destinationCrsChanged,
            iface.currentLayerChanged,
        )
        self._chosen = ""
        QgsProject.instance().cleared.connect(self._forget)

    def flags(self) -> "QgsMapTool.Flags":
        return super().flags() | QgsMapTool.Flag.AllowZoomRect

    def activate(self) -> None:
        super().activate()
        for signal in self._changes:
            signal.connect(self._look_soon)
        self.look()

    def deactivate(self) -> None:
        """The line so far stays, so that the user can pan with another tool and come back."""
        for signal in self._changes:
            signal.disconnect(self._look_soon)
        self._settled.stop()
        self._snapping.setMatch(QgsPointLocator.Match())
        self._cursor = None
        self._draw()
        self._iface.statusBarIface().clearMessage()
        super().deactivate()

    def close(self) -> None:
        self.canvas().unsetMapTool(self)
        QgsProject.instance().cleared.disconnect(self._forget)
        self._forget()
        self._redraw.stop()
        for band in self.seen_band, self.guessed_band, self._clicks:
            self.canvas().scene().removeItem(band)

    def canvasMoveEvent(self, event: QgsMapMouseEvent) -> None:
        self._cursor = self._snapped(event)
        self._redraw.start()

    def canvasReleaseEvent(self, event: QgsMapMouseEvent) -> None:
        if self.session is None or not self.session.points:
            self.look()
        if self.session is None or self._finishing:
            return
        if event.button() == Qt.MouseButton.LeftButton:
            self.session.add(self._snapped(event))
        elif event.button() == Qt.MouseButton.RightButton:
            self._finishing = True
            self._update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        undoing = event.key() in (Qt.Key.Key_Backspace, Qt.Key.Key_Delete)
        if self.session and self.session.points and (undoing or event.key() == Qt.Key.Key_Escape):
            self._finishing = False
            self.session.keep(len(self.session.points) - 1 if undoing else 0)
            event.ignore()  # or QGIS would go on to delete the selected features

    def _snapped(self, event: QgsMapMouseEvent) -> "Point":
        point = event.snapPoint()
        self._snapping.setMatch(event.mapPointMatch())
        return point.x(), point.y()

    def look(self) -> None:
        """Start afresh if the imagery or the map's CRS has changed, and prepare the ground in view."""
        # The raster that was last active still counts while a line layer is.
        if isinstance(active := self._iface.activeLayer(), QgsRasterLayer):
            self._chosen = active.id()
        layers = obvious_imagery(QgsProject.instance(), QgsProject.instance().mapLayer(self._chosen))
        crs = crs_text(self.canvas().mapSettings().destinationCrs())
        sources = [(layer.id(), layer.source(), layer.crs()) for layer in layers], self._model(), crs
        # Hiding the imagery for a moment must not lose the line.
        drawing = self.session and self.session.points and self.session.crs == crs
        if not drawing and (sources != self._sources or self.session is None):
            if self.session and self.session.points:
                self._warn(tr("the map's CRS has changed, so the unfinished line is dropped"))
            self._forget()
            self._sources = sources
            if not layers or crs is None:
                self._warn(tr("show a layer of orthoimagery, in a project that has a CRS"))
                return
            try:
                self.session = LiveSession(layers, self._model(), crs)
            except TrailFinderError as error:
                self._warn(str(error))
                return
            self.session.changed.connect(self._update)
            self.session.failed.connect(self._warn)
        if self.session:
            box = self.canvas().mapSettings().visibleExtent()
            self.session.look_at((box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()))

    def _look_soon(self) -> None:
        self._settled.start()

    def _forget(self) -> None:
        if self.session:
            self.session.close()
        self.session, self._finishing = None, False
        self._redraw.start()

    def _update(self) -> None:
        if (session := self.session) is None:
            return
        if self._finishing and session.is_complete:
            self._finishing = False
            crs = self.canvas().mapSettings().destinationCrs()
            # If the attribute form is cancelled, the line stays to be finished again.
            if len(session.points) < 2 or add_line(self._iface, session.stretches(), session.points, crs):
                session.keep(0)
        self.setCursor(QCursor(Qt.CursorShape.BusyCursor if session.is_busy else Qt.CursorShape.CrossCursor))
        if self.isActive():
            hint = tr("Click to fix a point, Backspace to undo, right-click to finish.")
            ready = hint if session.points else tr("Click the start of a trail on {}.").format(session.imagery)
            self._iface.statusBarIface().showMessage(tr("Reading the imagery…") if session.is_busy else ready)
        self._redraw.start()

    def _draw(self) -> None:
        points = self.session.points if self.session else []
        stretches: list[Stretch] = self.session.stretches() if self.session else []
        untraced = []
        if self.session and points and self._cursor and not self._finishing:
            stretches += (ahead := self.session.preview(self._cursor) or [])
            untraced = [] if ahead else [[points[-1], self._cursor]]
        _show(self.seen_band, (it.xy for it in stretches if it.seen))
        _show(self.guessed_band, [*(it.xy for it in stretches if not it.seen), *untraced])
        self._clicks.reset(Qgis.GeometryType.Point)
        for point in points:
            self._clicks.addPoint(QgsPointXY(*point))

    def _warn(self, message: str) -> None:
        self._finishing = False
        self._iface.messageBar().pushMessage(tr("Cannot trace"), escape(message), Qgis.MessageLevel.Warning, 6)

    def _band(self, kind: Qgis.GeometryType, colour: str) -> QgsRubberBand:
        band = QgsRubberBand(self.canvas(), kind)
        band.setColor(QColor(colour))
        band.setWidth(3)
        return band

    def _timer(self, milliseconds: int, action: Callable[[], None]) -> QTimer:
        timer = QTimer(self)
        timer.setSingleShot(True)
        timer.setInterval(milliseconds)
        timer.timeout.connect(action)
        return timer


def _show(band: QgsRubberBand, lines: Iterable[list["Point"]]) -> None:
    band.reset(Qgis.GeometryType.Line)
    if parts := [[QgsPointXY(*point) for point in line] for line in lines]:
        band.addGeometry(QgsGeometry.fromMultiPolylineXY(parts))
