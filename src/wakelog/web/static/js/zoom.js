// Dragging across the histogram picks the time that those bars cover.

export function onZoom(zoomTo) {
  let first, last;
  const bars = () => [...document.querySelectorAll("#histogram .bar")];

  function barAt({ clientX }) {
    const { left, width } = document.querySelector("#histogram svg").getBoundingClientRect();
    const count = bars().length;
    return Math.max(0, Math.min(count - 1, Math.floor(((clientX - left) / width) * count)));
  }

  function mark() {
    const picked = (index) => first !== undefined && (index - first) * (index - last) <= 0;
    bars().forEach((bar, index) => bar.classList.toggle("picked", picked(index)));
    // A live update must not redraw the bars under the pointer.
    document.getElementById("histogram")?.toggleAttribute("data-keep", first !== undefined);
  }

  function drop() {
    first = undefined;
    mark();
  }

  addEventListener("pointerdown", (event) => {
    if (event.button || !event.target.closest("#histogram svg")) return;
    event.preventDefault();
    first = last = barAt(event);
    mark();
  });
  addEventListener("pointermove", (event) => {
    if (first === undefined) return;
    last = barAt(event);
    mark();
  });
  addEventListener("pointerup", () => {
    if (first === undefined) return;
    const edges = document.getElementById("histogram").dataset.edges.split(" ");
    const range = `since:${edges[Math.min(first, last)]} until:${edges[Math.max(first, last) + 1]}`;
    drop();
    zoomTo(range);
  });
  addEventListener("pointercancel", drop);
}
