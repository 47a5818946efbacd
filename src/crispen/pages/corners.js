// Four handles over a photo, moved by pointer or arrow keys, with a loupe on the one in hand.

class CornerEditor {
  static NAMES = ["Top left", "Top right", "Bottom right", "Bottom left"];

  constructor(root) {
    this.root = root;
    [this.image, this.outline, this.loupe] = ["img", "polygon", "canvas"].map(tag => root.querySelector(tag));
    this.handles = CornerEditor.NAMES.map((name, index) => this.#handle(name, index));
    root.append(...this.handles);
    this.image.onload = () => { // a corner can be in hand before the photo has come
      const index = this.handles.indexOf(document.activeElement);
      if (index >= 0) this.#magnify(index);
    };
    new ResizeObserver(() => this.#draw()).observe(root);
  }

  open(src, size, corners) {
    const inset = [[.1, .1], [.9, .1], [.9, .9], [.1, .9]].map(point => point.map((share, axis) => share * size[axis]));
    [this.image.src, this.size, this.corners] = [src, size, structuredClone(corners ?? inset)];
    this.#draw();
  }

  // Another corner becomes the top left, which turns the result.
  turn() {
    this.corners.unshift(this.corners.pop());
    this.#draw();
  }

  #handle(name, index) {
    const handle = element("button", { className: "handle", textContent: index + 1, ariaLabel: `${name} corner` });
    const move = by => {
      this.corners[index] = this.corners[index].map((at, axis) =>
        clamp(at + by[axis], -this.margin[axis], this.size[axis] + this.margin[axis]));
      this.#draw();
      this.#magnify(index);
    };
    let last;
    handle.onpointerdown = event => {
      handle.setPointerCapture(event.pointerId);
      last = event;
      handle.focus();
    };
    handle.onpointermove = event => {
      if (!handle.hasPointerCapture(event.pointerId)) return;
      move([(event.clientX - last.clientX) / this.scale, (event.clientY - last.clientY) / this.scale]);
      last = event;
    };
    handle.onkeydown = event => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      move(ARROWS[event.key].map(step => step * (event.shiftKey ? 10 : 1)));
    };
    handle.onfocus = () => this.#magnify(index);
    handle.onblur = () => this.loupe.hidden = true;
    return handle;
  }

  #draw() {
    if (!this.size || !this.root.clientWidth) return;
    const room = [this.root.clientWidth, this.root.clientHeight];
    this.scale = Math.min(...room.map((length, axis) => (length - 56) / this.size[axis]));
    this.margin = room.map((length, axis) => (length / this.scale - this.size[axis]) / 2);
    const placed = point => point.map((at, axis) => (at + this.margin[axis]) * this.scale);
    const put = (target, [left, top]) => Object.assign(target.style, { left: `${left}px`, top: `${top}px` });
    put(this.image, placed([0, 0]));
    this.image.style.width = `${this.size[0] * this.scale}px`;
    this.corners.forEach((corner, index) => put(this.handles[index], placed(corner)));
    this.outline.setAttribute("points", this.corners.map(placed).join(" "));
  }

  #magnify(index) {
    const [x, y] = this.corners[index], pen = this.loupe.getContext("2d"), middle = this.loupe.width / 2;
    const zoom = Math.max(2, 4 * this.scale);
    this.loupe.hidden = !this.image.naturalWidth;
    if (this.loupe.hidden) return;
    pen.clearRect(0, 0, 2 * middle, 2 * middle);
    pen.drawImage(this.image, middle - x * zoom, middle - y * zoom, this.size[0] * zoom, this.size[1] * zoom);
    pen.strokeStyle = "#ff7a00";
    pen.beginPath();
    for (const [toX, toY] of [this.corners[(index + 1) % 4], this.corners[(index + 3) % 4]]) {
      pen.moveTo(middle, middle);
      pen.lineTo(middle + (toX - x) * zoom, middle + (toY - y) * zoom);
    }
    pen.stroke();
  }
}
