// Shows a result's pictures, with pan and zoom. The viewport's own scrolling pans by key, wheel and finger.

const element = (id) => document.getElementById(id);
const [viewport, image] = [element("viewport"), element("picture")];

const ZOOM_STEP = Math.SQRT2;
const MAX_ZOOM = 32;
// A wheel must turn this many pixels to double the zoom.
const WHEEL_PER_DOUBLING = 300;

let pictures = [];
let shown;
// Screen pixels for each pixel of the picture, so 1 is 100% on any display.
let zoom = 1;

function fitted() {
  // A long page is fitted by its width, and scrolls.
  const byHeight = shown.height > 3 * shown.width ? Infinity : viewport.clientHeight / shown.height;
  return Math.min(viewport.clientWidth / shown.width, byHeight) * devicePixelRatio;
}

// Keeps the picture's point under (x, y), in client coordinates, where it is.
function zoomTo(wanted, x, y) {
  const [before, frame] = [image.getBoundingClientRect(), viewport.getBoundingClientRect()];
  x ??= frame.left + viewport.clientWidth / 2;
  y ??= frame.top + viewport.clientHeight / 2;
  zoom = Math.min(MAX_ZOOM, Math.max(wanted, Math.min(1, fitted() / 4)));
  image.style.width = `${(shown.width * zoom) / devicePixelRatio}px`;
  image.style.height = `${(shown.height * zoom) / devicePixelRatio}px`;
  image.style.imageRendering = zoom >= 2 ? "pixelated" : "auto";
  element("zoom").textContent = `${Math.round(100 * zoom)}%`;
  const after = image.getBoundingClientRect();
  viewport.scrollBy(
    after.left + ((x - before.left) / before.width) * after.width - x,
    after.top + ((y - before.top) / before.height) * after.height - y,
  );
}

// A picture of the same size keeps the view, so that methods, or before and after, can be compared.
function select(picture) {
  const isSameSize = shown?.width === picture.width && shown?.height === picture.height;
  shown = picture;
  element("unshown").hidden = true;
  viewport.hidden = false;
  Object.assign(image, { src: picture.url, alt: picture.label });
  Object.assign(element("save"), { href: picture.url, download: picture.fileName });
  if (isSameSize) return;
  zoomTo(fitted());
  viewport.scrollTo(0, 0);
}

// `stem` starts the name of each saved file.
export function show(results, stem) {
  for (const { url } of pictures) URL.revokeObjectURL(url);
  pictures = results.map((picture) => ({
    ...picture,
    url: URL.createObjectURL(picture.blob),
    fileName: `${stem}-${picture.label.toLowerCase().replace(/\W+/g, "-")}.png`,
  }));
  element("result").hidden = pictures.length === 0;
  if (pictures.length === 0) return void (shown = undefined);
  const first = pictures.find(({ label }) => label === shown?.label) ?? pictures[0];
  const choice = (picture) => {
    const radio = Object.assign(document.createElement("input"), { type: "radio", name: "view", checked: picture === first });
    radio.onchange = () => select(picture);
    const label = document.createElement("label");
    label.append(radio, ` ${picture.label}`);
    return label;
  };
  element("views").replaceChildren(...pictures.map(choice));
  element("views").hidden = pictures.length < 2;
  select(first);
}

image.onerror = () => {
  element("unshown").hidden = false;
  viewport.hidden = true;
};

const actions = {
  fit: () => zoomTo(fitted()),
  actual: () => zoomTo(1),
  in: () => zoomTo(zoom * ZOOM_STEP),
  out: () => zoomTo(zoom / ZOOM_STEP),
};
for (const [id, action] of Object.entries(actions)) element(id).onclick = action;

viewport.onkeydown = (event) => {
  if (!event.ctrlKey && !event.metaKey) actions[{ 0: "fit", 1: "actual", "+": "in", "=": "in", "-": "out" }[event.key]]?.();
};

// A touchpad's pinch arrives as a wheel with Ctrl.
viewport.addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  zoomTo(zoom * 2 ** (-event.deltaY / WHEEL_PER_DOUBLING), event.clientX, event.clientY);
}, { passive: false });

image.onpointerdown = (event) => event.pointerType === "mouse" && image.setPointerCapture(event.pointerId);
image.onpointermove = (event) => {
  if (event.pointerType === "mouse" && event.buttons === 1) viewport.scrollBy(-event.movementX, -event.movementY);
};

let lastSpread;
viewport.addEventListener("touchstart", () => (lastSpread = undefined), { passive: true });
viewport.addEventListener("touchmove", (event) => {
  if (event.touches.length !== 2) return;
  if (event.cancelable) event.preventDefault();
  const [a, b] = event.touches;
  const spread = Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
  if (lastSpread) zoomTo((zoom * spread) / lastSpread, (a.clientX + b.clientX) / 2, (a.clientY + b.clientY) / 2);
  lastSpread = spread;
}, { passive: false });
