// Pictures of one scene that zoom and pan together: side by side, or two under a slider.

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const clamp = (value, least, most) => Math.min(most, Math.max(least, value));
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

class Viewer {
  #pointers = new Map();
  #size = [1, 1];
  #centre = [0, 0];
  #zoom = null; // device pixels to a picture's pixel; null fits the pane
  #panes = [];
  #split = 50;

  constructor(root) {
    const button = (textContent, ariaLabel, onclick) => element("button", { textContent, ariaLabel, onclick });
    this.area = element("div", { className: "panes", tabIndex: 0, role: "group" });
    this.area.ariaLabel = "Pictures. Arrow keys move, plus and minus zoom, F fits, T shows true pixels.";
    this.readout = element("output", { className: "faint" });
    this.tools = element("div", { className: "row" },
      button("−", "Zoom out", () => this.zoomBy(1 / Math.SQRT2)),
      button("+", "Zoom in", () => this.zoomBy(Math.SQRT2)),
      button("Fit", "Fit", () => this.zoomTo(null)),
      button("100%", "True pixels", () => this.zoomTo(1)),
      this.readout);
    root.classList.add("viewer");
    root.append(this.area, this.tools);
    this.#listen();
    new ResizeObserver(() => this.#draw()).observe(this.area);
  }

  // Each picture is {src, label}, and is drawn at `size`, whatever its own. Resolves when all have loaded.
  show(pictures, size, { sliding = false, zoom } = {}) {
    if (String(size) !== String(this.#size) || zoom !== undefined) {
      [this.#size, this.#centre, this.#zoom] = [size, size.map(length => length / 2), zoom ?? null];
    }
    this.#panes = pictures.map(({ src, label }) => element("div", { className: "pane" },
      element("img", { src, alt: label, width: size[0], height: size[1] }),
      element("span", { className: "label", textContent: label })));
    this.area.classList.toggle("sliding", sliding);
    this.area.replaceChildren(...this.#panes, ...(sliding ? [this.#divider()] : []));
    this.#draw();
    return Promise.all(this.#panes.map(pane => new Promise((onload, onerror) =>
      Object.assign(pane.firstChild, { onload, onerror }))));
  }

  zoomTo(zoom) {
    this.#zoom = zoom;
    this.#draw();
  }

  // `about` is the point that stays put, from the pane's middle.
  zoomBy(factor, about = [0, 0]) {
    const before = this.#scale();
    this.#zoom = clamp(before * devicePixelRatio * factor, Math.min(1, this.#fit()), Math.max(16, this.#fit()));
    this.#centre = this.#centre.map((at, axis) => at + about[axis] * (1 / before - 1 / this.#scale()));
    this.#draw();
  }

  #room = () => [this.#panes[0]?.clientWidth || 1, this.#panes[0]?.clientHeight || 1];
  #fit = () => Math.min(...this.#room().map((room, axis) => room / this.#size[axis])) * devicePixelRatio;
  #scale = () => (this.#zoom ?? this.#fit()) / devicePixelRatio;

  #pan(by) {
    this.#centre = this.#centre.map((at, axis) => at - by[axis] / this.#scale());
    this.#draw();
  }

  #arrange() {
    const count = this.area.classList.contains("sliding") ? 1 : this.#panes.length;
    const side = columns => Math.min(this.area.clientWidth / columns, this.area.clientHeight / Math.ceil(count / columns));
    let best = 1;
    for (let columns = 2; columns <= count; columns++) if (side(columns) > side(best)) best = columns;
    this.area.style.gridTemplateColumns = `repeat(${best}, 1fr)`;
  }

  #draw() {
    this.#arrange();
    const scale = this.#scale(), room = this.#room();
    this.#centre = this.#centre.map((at, axis) => {
      const half = Math.min(room[axis] / scale, this.#size[axis]) / 2;
      return clamp(at, half, this.#size[axis] - half);
    });
    // Whole device pixels, or the browser would blur a picture shown at 100%.
    const [x, y] = room.map((length, axis) =>
      Math.round((length / 2 - this.#centre[axis] * scale) * devicePixelRatio) / devicePixelRatio);
    for (const pane of this.#panes) {
      pane.firstChild.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
      pane.firstChild.style.imageRendering = scale * devicePixelRatio >= 2 ? "pixelated" : "auto";
    }
    this.readout.value = `${Math.round(scale * devicePixelRatio * 100)}%`;
  }

  #divider() {
    const divider = element("div", { className: "divider", tabIndex: 0, role: "slider", ariaLabel: "Before and after" });
    const move = split => {
      divider.ariaValueNow = Math.round(this.#split = clamp(split, 0, 100));
      this.area.style.setProperty("--split", `${this.#split}%`);
    };
    divider.onpointerdown = event => { divider.setPointerCapture(event.pointerId); event.stopPropagation(); };
    divider.onpointermove = event => {
      const { left, width } = this.area.getBoundingClientRect();
      if (divider.hasPointerCapture(event.pointerId)) move(100 * (event.clientX - left) / width);
    };
    divider.onkeydown = event => {
      if (!ARROWS[event.key]) return;
      move(this.#split + 5 * ARROWS[event.key][0]);
      event.preventDefault();
      event.stopPropagation();
    };
    move(this.#split);
    return divider;
  }

  #listen() {
    const fromMiddle = (event, x = event.clientX, y = event.clientY) => {
      const box = (event.target.closest(".pane") ?? this.area).getBoundingClientRect();
      return [x - box.left - box.width / 2, y - box.top - box.height / 2];
    };
    this.area.onpointerdown = event => {
      event.target.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, [event.clientX, event.clientY]);
    };
    this.area.onpointerup = this.area.onpointercancel = event => this.#pointers.delete(event.pointerId);
    this.area.onpointermove = event => {
      const last = this.#pointers.get(event.pointerId), now = [event.clientX, event.clientY];
      if (!last) return;
      const other = [...this.#pointers.values()].find(point => point !== last);
      const reach = ([x, y]) => Math.hypot(x - other[0], y - other[1]) + 1;
      this.#pointers.set(event.pointerId, now);
      if (other) this.zoomBy(reach(now) / reach(last), fromMiddle(event, ...other));
      else this.#pan([now[0] - last[0], now[1] - last[1]]);
    };
    this.area.addEventListener("wheel", event => {
      event.preventDefault();
      this.zoomBy(Math.exp(-clamp(event.deltaY, -100, 100) / 300), fromMiddle(event));
    }, { passive: false });
    this.area.ondblclick = () => this.zoomTo(this.#zoom === 1 ? null : 1);
    this.area.onkeydown = event => {
      const factor = { "+": Math.SQRT2, "=": Math.SQRT2, "-": 1 / Math.SQRT2 }[event.key];
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (ARROWS[event.key]) this.#pan(ARROWS[event.key].map(step => -60 * step));
      else if (factor) this.zoomBy(factor);
      else if (/^[ft]$/i.test(event.key)) this.zoomTo(event.key.toLowerCase() === "t" ? 1 : null);
      else return;
      event.preventDefault();
    };
  }
}
