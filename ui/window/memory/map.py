"""The map of people, places and things. It shows one concept's neighbourhood, so it stays readable at any size."""

import math
from collections.abc import Callable
from functools import partial
from heapq import nsmallest
from itertools import chain, islice

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QFont, QPainter, QPainterPath, QPen, QResizeEvent, QShowEvent, QWheelEvent
from PySide6.QtWidgets import (
    QGraphicsPathItem,
    QGraphicsScene,
    QGraphicsSceneMouseEvent,
    QGraphicsSimpleTextItem,
    QGraphicsView,
    QStackedWidget,
    QWidget,
)

from assistant.types import USER, Graph, Link, shortened
from ui.window.memory.lazy_rows import LazyRowList
from ui.window.memory.reloading import Reloader
from ui.window.memory.rows import Row
from ui.window.session import Session
from ui.window.theme import theme
from ui.window.translation import tr
from ui.window.widgets import Part, button, column, day_name, empty_state, field, frame, label, row

NEAR, FAR = 12, 2  # How many concepts are drawn around the centre, and beyond each of those.
_RADII = (QPointF(215, 150), QPointF(430, 255))
_ROOM_FOR_TWO_RINGS = 420
_SETTLE_MS = 40
_ZOOM = (0.3, 3.0)


class _Node(QGraphicsPathItem):
    def __init__(self, name: str, fill: str, ink: str, action: Callable[[], None]) -> None:
        super().__init__()
        self.name, self._action = name, action
        text = _text(shortened(name, 18), 14, ink)
        text.setParentItem(self)
        shape = QPainterPath()
        shape.addRoundedRect(text.boundingRect().translated(text.pos()).adjusted(-11, -6, 11, 6), 14, 14)
        self.setPath(shape)
        self.setBrush(QColor(fill))
        self.setPen(QColor(theme().colours.border))
        self.setZValue(2)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def share_of(self, line: QLineF) -> float:
        """The fraction of `line`, which starts at this node's centre, that the node covers."""
        box = self.boundingRect()
        return 0.5 / max(abs(line.dx()) / box.width(), abs(line.dy()) / box.height())

    def mousePressEvent(self, event: QGraphicsSceneMouseEvent) -> None:
        self._action()


class _Canvas(QGraphicsView):
    resized = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setScene(QGraphicsScene(self))
        self.setAccessibleName(tr("Map of links. The same facts are listed below."))
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setDragMode(QGraphicsView.DragMode.ScrollHandDrag)
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.AnchorUnderMouse)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSceneRect(QRectF(-2000, -2000, 4000, 4000))

    def fit(self) -> None:
        bounds = self.scene().itemsBoundingRect().adjusted(-12, -12, 12, 12)
        self.resetTransform()
        self.zoom(max(0.7, min(1.1, self.width() / bounds.width(), self.height() / bounds.height())))
        self.centerOn(bounds.center())

    def zoom(self, factor: float) -> None:
        if _ZOOM[0] <= self.transform().m11() * factor <= _ZOOM[1]:
            self.scale(factor, factor)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.0015 ** event.angleDelta().y())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.resized.emit()


class MapView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._graph, self.centre = session, Graph(), USER
        self._reloader, self._drawn_roomy = Reloader(self, session.slow), False
        # The outer ring comes or goes only once the size has settled.
        self._resized = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._resized.timeout.connect(lambda: self._draw() if self._is_roomy() != self._drawn_roomy else None)
        self.search, self.canvas = field(tr("Find a person, place or thing")), _Canvas()
        self.search.setClearButtonEnabled(True)
        self._caption = label(role="small")
        self.facts = LazyRowList(
            tr("Facts about the concept in the middle"),
            session.quick,
            lambda ids: {fact.id: fact for fact in session.app.get_facts(ids)},
            lambda fact: Row(fact.text, day_name(fact.said_at), "arrow-up-right"),
        )
        self.facts.setFixedHeight(2 * (theme().size * 2 + 26) + 4)
        below = row(self._caption, *_legend(), gap=6)
        below.setStretch(0, 1)
        self._body = QStackedWidget()
        self._body.addWidget(
            empty_state(
                "share-network",
                tr("Nothing on the map yet"),
                tr("Tell Tuckaway about your people, where you live and what you like, and they will be linked here."),
            )
        )
        self._body.addWidget(frame(column(self.canvas, below, self.facts, gap=4)))
        zoom_in, zoom_out = (
            button(name, partial(self.canvas.zoom, factor), "icon", icon)
            for name, factor, icon in ((tr("Zoom in"), 1.25, "plus"), (tr("Zoom out"), 0.8, "minus"))
        )
        self.setLayout(
            column(row(self.search, zoom_out, zoom_in, button(tr("Back to you"), lambda: self.go_to(USER))), self._body)
        )
        self.canvas.resized.connect(self._refit)
        self.search.textChanged.connect(self._find)
        for signal in (self.facts.clicked, self.facts.activated):
            signal.connect(lambda index: session.open_fact.emit(self.facts.items[index.row()]))
        session.watch(self, ("facts", "settings"), self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        self._reloader.run(self._session.app.map_concepts, self._show)

    def go_to(self, name: str) -> None:
        graph = self._graph
        self.centre = next((each for each in chain((name, USER), graph.kinds) if each in graph.kinds), USER)
        self._draw()
        ids = {fact_id for link in graph.links.get(self.centre, []) for fact_id in link.fact_ids}
        self.facts.show_items(sorted(ids, reverse=True))

    def _refit(self) -> None:
        if self._graph.kinds:
            self.canvas.fit()
            self._resized.start()

    def _is_roomy(self) -> bool:
        return self.canvas.height() >= _ROOM_FOR_TWO_RINGS or len(self._graph.neighbours(self.centre)) <= NEAR // 3

    def _draw(self) -> None:
        graph = self._graph
        self._drawn_roomy = roomy = self._is_roomy()
        self.canvas.scene().clear()
        if not graph.kinds:
            return
        neighbours = graph.neighbours(self.centre)
        # People and places first, so that a new liking does not push the user's home off the map.
        near = nsmallest(NEAR, neighbours, key=lambda each: graph.kinds[each[0]] == "thing")
        drawn = {self.centre, *(other for other, _ in near)}
        centre = self._add_node(self.centre, QPointF())
        for position, (other, link) in enumerate(near):
            angle, step = 2 * math.pi * position / len(near), min(0.5, 2 * math.pi / len(near) / FAR)
            node = self._add_neighbour(centre, other, link, angle, 0)
            undrawn = ((beyond, onward) for beyond, onward in graph.neighbours(other) if beyond not in drawn)
            far = list(islice(undrawn, FAR)) if other != USER and roomy else []
            for offset, (beyond, onward) in enumerate(far):
                drawn.add(beyond)
                self._add_neighbour(node, beyond, onward, angle + step * (offset - (len(far) - 1) / 2), 1)
        self.canvas.fit()
        more = (
            tr(
                " Showing {near} of {count:,} links; search for the others.",
                near=NEAR,
                count=len(neighbours),
            )
            if len(neighbours) > NEAR
            else ""
        )
        about = tr("Facts about you.") if self.centre == USER else tr("Facts about {centre}.", centre=self.centre)
        self._caption.setText(about + more)

    def _show(self, graph: Graph) -> None:
        self._body.setCurrentIndex(bool(graph.kinds))
        self._graph = graph
        self.go_to(self.centre)

    def _find(self, text: str) -> None:
        if found := self._graph.find(text) if text.strip() else USER:
            self.go_to(found)
        else:
            self._caption.setText(tr("Nothing on the map has that name."))

    def _add_neighbour(self, origin: _Node, name: str, link: Link, angle: float, ring: int) -> _Node:
        point = QPointF(_RADII[ring].x() * math.cos(angle), _RADII[ring].y() * math.sin(angle))
        if ring == 0:  # At the top and the bottom, wide names would run into those beside them.
            point *= 1 + 0.12 * math.sin(angle) ** 16
        scene, colours, line = self.canvas.scene(), theme().colours, QLineF(origin.pos(), point)
        node = self._add_node(name, point)
        scene.addLine(line, QPen(QColor(colours.border), 1 + min(3, link.weight)))
        inwards = "← " if point.x() >= origin.x() else "→ "
        arrow = "" if link.target == name else inwards
        caption = _text(arrow + link.relation, 12, colours.muted)
        # In the part of the line that neither end covers, and clear of the crowd around the centre.
        start, stop = origin.share_of(line), 1 - node.share_of(line)
        caption.setPos(caption.pos() + line.pointAt(start + (stop - start) * (0.5 if ring else 0.6)))
        caption.setZValue(1)
        scene.addRect(caption.sceneBoundingRect(), QPen(Qt.PenStyle.NoPen), QColor(colours.background)).setZValue(0.5)
        scene.addItem(caption)
        return node

    def _add_node(self, name: str, point: QPointF) -> _Node:
        colours = theme().colours
        fill = {"person": colours.soft, "place": colours.warning}.get(self._graph.kinds[name], colours.surface)
        fill, ink = (colours.accent, colours.on_accent) if name == self.centre else (fill, colours.text)
        # Deferred, because `go_to` destroys the node whose click is being handled.
        node = _Node(name, fill, ink, lambda: QTimer.singleShot(0, self, partial(self.go_to, name)))
        node.setPos(point)
        self.canvas.scene().addItem(node)
        return node


def _legend() -> list[Part]:
    parts: list[Part] = []
    for kind, name in (("person", tr("People and pets")), ("place", tr("Places")), ("thing", tr("Things"))):
        swatch = label(role=kind)
        swatch.setObjectName("swatch")
        swatch.setFixedSize(18, 12)
        parts += [6, swatch, label(name, "small", wrap=False)]
    return parts


def _text(text: str, size: int, colour: str) -> QGraphicsSimpleTextItem:
    item, font = QGraphicsSimpleTextItem(text), QFont()
    font.setPixelSize(size)
    item.setFont(font)
    item.setBrush(QColor(colour))
    item.setPos(-item.boundingRect().center())
    return item
