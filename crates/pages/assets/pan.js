// Pans and zooms a graph by its view box, with a pointer, two fingers, a wheel or the keyboard.

const STEP = 1.25;
/** In pixels. A shorter drag is a click. */
const LEAST_DRAG = 4;
const KEY_STEP = 60;
/** Screen pixels to one of the drawing's. */
const [LEAST_SCALE, MOST_SCALE] = [0.05, 4];
/** Below this, labels cannot be read, and a graph starts closer than whole. */
const READABLE_SCALE = 0.6;

/** @param {SVGSVGElement} graph */
function attach(graph) {
  const view = graph.viewBox.baseVal;
  const scale = () => graph.getScreenCTM()?.a ?? 1;

  /** @type {(x: number, y: number) => void} */
  const pan = (x, y) => {
    const now = scale();
    view.x -= x / now;
    view.y -= y / now;
  };

  /** @type {(factor: number, x?: number, y?: number) => void} */
  const zoom = (factor, x, y) => {
    const frame = graph.getBoundingClientRect();
    const onScreen = new DOMPoint(x ?? frame.x + frame.width / 2, y ?? frame.y + frame.height / 2);
    const fixed = onScreen.matrixTransform(graph.getScreenCTM()?.inverse());
    const by = Math.min(Math.max(factor, LEAST_SCALE / scale()), MOST_SCALE / scale());
    view.x = fixed.x - (fixed.x - view.x) / by;
    view.y = fixed.y - (fixed.y - view.y) / by;
    view.width /= by;
    view.height /= by;
  };

  /** @param {Element} node */
  const centre = (node) => {
    const [frame, own] = [graph, node].map((it) => it.getBoundingClientRect());
    pan(frame.x + frame.width / 2 - own.x - own.width / 2, frame.y + frame.height / 2 - own.y - own.height / 2);
  };

  /** @type {Record<string, () => void>} */
  const actions = {
    in: () => zoom(STEP),
    out: () => zoom(1 / STEP),
    fit: () => graph.setAttribute("viewBox", graph.dataset.whole ?? ""),
    ArrowLeft: () => pan(KEY_STEP, 0),
    ArrowRight: () => pan(-KEY_STEP, 0),
    ArrowUp: () => pan(0, KEY_STEP),
    ArrowDown: () => pan(0, -KEY_STEP),
  };
  Object.assign(actions, { "+": actions.in, "=": actions.in, "-": actions.out, 0: actions.fit });
  graph.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(actions, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  });
  const buttons = /** @type {HTMLElement} */ (graph.nextElementSibling);
  buttons.hidden = false;
  for (const button of buttons.querySelectorAll("button")) {
    button.addEventListener("click", actions[button.dataset.zoom ?? ""]);
  }
  graph.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(STEP ** Math.max(-1, Math.min(1, -event.deltaY / 100)), event.clientX, event.clientY);
  });

  /** @type {Map<number, PointerEvent>} */
  const pointers = new Map();
  graph.addEventListener("dragstart", (event) => event.preventDefault());
  graph.addEventListener("pointerdown", (event) => pointers.set(event.pointerId, event));
  for (const name of /** @type {const} */ (["pointerup", "pointercancel", "pointerleave"])) {
    graph.addEventListener(name, (event) => pointers.delete(event.pointerId));
  }
  graph.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    /** @type {(a: PointerEvent, b: PointerEvent) => number} */
    const distance = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    if (!last || (!graph.hasPointerCapture(event.pointerId) && distance(last, event) < LEAST_DRAG)) return;
    // With the capture, the click that ends a drag no longer lands on a link.
    graph.setPointerCapture(event.pointerId);
    const other = [...pointers.values()].find((it) => it !== last);
    if (other) zoom(distance(event, other) / Math.max(1, distance(last, other)), other.clientX, other.clientY);
    else pan(event.clientX - last.clientX, event.clientY - last.clientY);
    pointers.set(event.pointerId, event);
  });

  for (const name of ["pointerover", "focusin", "pointerleave"]) {
    graph.addEventListener(name, (event) => {
      const node = /** @type {Element} */ (event.target).closest("[data-node]");
      for (const arrow of graph.querySelectorAll("[data-ends]")) {
        const ends = arrow.getAttribute("data-ends")?.split(" ") ?? [];
        arrow.classList.toggle("near", ends.includes(node?.getAttribute("data-node") ?? ""));
      }
      if (name === "focusin" && node?.querySelector(":focus-visible")) centre(node);
    });
  }

  const whole = (graph.dataset.whole ?? "").split(" ").map(Number);
  if (scale() < READABLE_SCALE && view.width === whole[2]) {
    zoom(READABLE_SCALE / scale());
    centre(graph.querySelector(".latest") ?? graph.querySelector(".centre") ?? graph);
  }
}

function attachAll() {
  document.querySelectorAll(/** @type {"svg"} */ ("svg.graph")).forEach(attach);
}

attachAll();
addEventListener("shown", attachAll);
