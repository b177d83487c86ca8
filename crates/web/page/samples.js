// Each job's built-in input, as the files that a user would drop.

function canvas(width, height) {
  return new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
}

export async function drawing() {
  return [new File([await (await fetch("sample.svg")).blob()], "sample.svg")];
}

// Three screenshots of a list that scrolls under a title bar and a floating button.
export async function screenshots() {
  const [width, height, bar] = [390, 640, 56];
  const places = ["Harbour", "Old mill", "Lighthouse", "Pine ridge", "Salt marsh", "Quarry", "Ferry", "Orchard", "Weir", "Chapel", "Dunes"];
  const shoot = async (scroll, index) => {
    const screen = canvas(width, height);
    const fill = (colour, ...rectangle) => (Object.assign(screen, { fillStyle: colour }), screen.fillRect(...rectangle));
    const write = (colour, font, ...text) => (Object.assign(screen, { fillStyle: colour, font: `${font} sans-serif` }), screen.fillText(...text));
    fill("white", 0, 0, width, height);
    for (let row = 0; row < 20; row++) {
      const top = bar + 12 + 72 * row - scroll;
      fill(`hsl(${row * 47} 60% 60%)`, 16, top, 52, 52);
      write("#111", "bold 17px", `${row + 1}. ${places[row % 11]} to ${places[(row * 4 + 3) % 11]}`, 84, top + 21);
      write("#555", "14px", `${((row * 37) % 19) + 3}.${(row * 7) % 10} km, ${((row * 131) % 700) + 40} m of climb`, 84, top + 44);
    }
    fill("#1d4e89", 0, 0, width, bar);
    write("white", "bold 20px", "Walks", 16, 36);
    fill("#e85d3f", width - 68, height - 68, 48, 48);
    write("white", "30px", "+", width - 56, height - 34);
    return new File([await screen.canvas.convertToBlob()], `screenshot${index + 1}.png`);
  };
  return Promise.all([0, 410, 800].map(shoot));
}

// What an RGGB sensor measures of a star, colour patches and small text.
export async function mosaic() {
  const [width, height, spokes] = [640, 400, 48];
  const scene = canvas(width, height);
  scene.fillStyle = "#e4ded2";
  scene.fillRect(0, 0, width, height);
  scene.fillStyle = "#222";
  scene.beginPath();
  for (let spoke = 0; spoke < spokes; spoke++) {
    scene.moveTo(200, 200);
    scene.arc(200, 200, 180, (2 * spoke * Math.PI) / spokes, ((2 * spoke + 1) * Math.PI) / spokes);
  }
  scene.fill();
  for (let line = 0; line < 6; line++) {
    scene.font = `${24 - 3 * line}px serif`;
    scene.fillText("Fine lines and edges", 410, 230 + 28 * line);
  }
  for (let patch = 0; patch < 12; patch++) {
    scene.fillStyle = `hsl(${30 * patch} 50% 52%)`;
    scene.fillRect(410 + 54 * (patch % 4), 24 + 54 * Math.floor(patch / 4), 48, 48);
  }
  const { data } = scene.getImageData(0, 0, width, height);
  const samples = Uint8Array.from({ length: width * height }, (_, i) => data[4 * i + (i % 2) + (Math.floor(i / width) % 2)]);
  return [new File([`P5 ${width} ${height} 255\n`, samples], "sensor.pgm")];
}

// A ball that flies past a spinning fan, in front of a still wall.
export async function frame() {
  const [width, height] = [400, 240];
  const surface = (x, y) => {
    const [across, down] = [x - 270, y - 120];
    if (Math.hypot(x - 120, y - 130) < 48) {
      return { depth: 2, motion: [-30, 10], colour: Math.floor(x / 14) % 2 ? [0.9, 0.12, 0.06] : [0.9, 0.85, 0.8] };
    }
    if (Math.hypot(across, down) < 100 && Math.sin(5 * Math.atan2(down, across)) > 0.5) {
      return { depth: 5, motion: [0.3 * down, -0.3 * across], colour: [0.95, 0.6, 0.08] };
    }
    return { depth: 12, motion: [0, 0], colour: (Math.floor(x / 20) + Math.floor(y / 20)) % 2 ? [0.03, 0.08, 0.2] : [0.08, 0.18, 0.35] };
  };
  const rows = Array.from({ length: height }, (_, y) => Array.from({ length: width }, (_, x) => surface(x, y)));
  const floats = (rows, pass) => new Float32Array(rows.flat().flatMap((pixel) => pixel[pass]));
  // A PFM starts with its bottom row.
  const pfm = (kind, pass) => new File([`${kind}\n${width} ${height}\n-1\n`, floats(rows.toReversed(), pass)], `${pass}.pfm`);
  return [new File(["PIEH", new Int32Array([width, height]), floats(rows, "motion")], "motion.flo"), pfm("Pf", "depth"), pfm("PF", "colour")];
}
