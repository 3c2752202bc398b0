// The player of an evaluation's page. reports/clips.py packs the episodes that it reads.

const FOLLOWED_METRES = 9;
const STRIP_METRES = 3;
const INK = "#1d2329";

const byId = (id) => document.getElementById(id);
const settings = JSON.parse(byId("settings").textContent);
const colours = settings.colours;
const [chooser, slider, playButton] = ["episode", "time", "play"].map(byId);
const panels = [...byId("panels").children];

let clip = null;
let step = 0; // Between two whole steps while it plays.
let request = null; // Of the next animation frame, while it plays.

// Reading an episode.

const fromHundredths = (value) => (Array.isArray(value) ? value.map(fromHundredths) : value / 100);

async function unpack(episode) {
  const bytes = Uint8Array.from(atob(byId(`clip-${episode}`).textContent), (c) => c.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const unpacked = await new Response(stream).json();
  const frames = unpacked.drives.flatMap((drive) => drive.frames);
  for (const frame of frames) {
    for (const name of ["pose", "laser", "ranges", "route", "moving"]) {
      frame[name] = fromHundredths(frame[name]);
    }
  }
  unpacked.steps = [...new Set(frames.map((frame) => frame.step))].sort((a, b) => a - b);
  unpacked.picture = new Image();
  unpacked.picture.src = unpacked.backdrop.address;
  await unpacked.picture.decode();
  return unpacked;
}

// Drawing.

function cleared(canvas) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  return canvas.getContext("2d");
}

function towards([x, y, heading], bearing, distance) {
  return [x + distance * Math.cos(heading + bearing), y + distance * Math.sin(heading + bearing)];
}

// Draws in metres, with y upward. Widths of lines are in pixels.
class Pen {
  constructor(canvas, [[left, bottom], [right, top]]) {
    this.context = cleared(canvas);
    const scale = Math.min(canvas.width / (right - left), canvas.height / (top - bottom));
    const x = (canvas.width - scale * (left + right)) / 2;
    const y = (canvas.height + scale * (bottom + top)) / 2;
    this.context.setTransform(scale, 0, 0, -scale, x, y);
    this.context.lineJoin = "round";
    this.pixel = devicePixelRatio / scale;
  }

  picture(image, [left, top, width, height]) {
    // What lies beyond the picture is not known to be free.
    this.shape([[-1e4, -1e4], [1e4, -1e4], [1e4, 1e4], [-1e4, 1e4]], "#e6e8eb");
    this.context.save();
    this.context.scale(1, -1);
    this.context.imageSmoothingQuality = "high";
    this.context.drawImage(image, left, -top, width, height);
    this.context.restore();
  }

  line(points, colour, width) {
    this.#trace(points);
    Object.assign(this.context, { strokeStyle: colour, lineWidth: width * this.pixel, globalAlpha: 1 });
    this.context.stroke();
  }

  shape(points, colour, alpha = 1) {
    this.#trace(points);
    this.#fill(colour, alpha);
  }

  disc([x, y], radius, colour, alpha = 1) {
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
    this.#fill(colour, alpha);
  }

  scaleBar() {
    const context = this.context;
    const metres = 10 ** Math.floor(Math.log10(150 * this.pixel));
    const bottom = context.canvas.height / devicePixelRatio;
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    Object.assign(context, { fillStyle: "white", globalAlpha: 0.8, font: "12px system-ui" });
    context.fillRect(4, bottom - 22, metres / this.pixel + 48, 18);
    Object.assign(context, { fillStyle: INK, globalAlpha: 1 });
    context.fillRect(8, bottom - 14, metres / this.pixel, 2);
    context.fillText(`${metres} m`, 14 + metres / this.pixel, bottom - 9);
  }

  #trace(points) {
    this.context.beginPath();
    for (const [x, y] of points) this.context.lineTo(x, y);
  }

  #fill(colour, alpha) {
    Object.assign(this.context, { fillStyle: colour, globalAlpha: alpha });
    this.context.fill();
  }
}

function drawNavigator(pen, drive, frame) {
  pen.line(frame.route, colours.route, 2);
  for (const disc of frame.moving) pen.disc(disc, disc[2], colours.moving);
  frame.ranges.forEach((range, beam) => {
    if (range) pen.disc(towards(frame.laser, drive.bearings[beam], range), 1.6 * pen.pixel, colours.scan);
  });
  const reach = Math.max(...settings.outline.map((corner) => Math.hypot(...corner)));
  if (frame.slowed) pen.disc(frame.pose, reach + 7 * pen.pixel, colours.gate, 0.25 + frame.slowed / 200);
}

function drawSenses(pen, drive, frame, controller) {
  const wedge = (edges, index, range) =>
    [index, index + 1].map((edge) => towards(frame.laser, edges[edge], range));
  const rim = frame.ranges.flatMap((range, sector) => wedge(drive.bearings, sector, range));
  pen.shape([frame.laser, ...rim], colours.route, 0.15);
  if (frame.strip !== null) {
    pen.shape([frame.laser, ...wedge(controller.strips, frame.strip, STRIP_METRES)], colours.target, 0.5);
  }
}

function drawScene(canvas, drive, index, controller) {
  const frame = drive.frames[index];
  const around = (metres) => [frame.pose[0] + metres, frame.pose[1] + metres];
  const followed = [around(-FOLLOWED_METRES / 2), around(FOLLOWED_METRES / 2)];
  const pen = new Pen(canvas, byId("follow").checked ? followed : clip.view);
  const path = drive.frames.map((one) => one.pose);
  pen.picture(clip.picture, clip.backdrop.place);
  pen.disc(clip.goal, settings.goalRadii[1], colours.target, 0.2);
  pen.disc(clip.goal, Math.max(settings.goalRadii[0], 4 * pen.pixel), colours.target);
  pen.line(path.slice(0, index + 1), colours.timeout, 2);
  pen.disc(path[0], 3 * pen.pixel, INK);
  (settings.navigates ? drawNavigator : drawSenses)(pen, drive, frame, controller);
  const corners = settings.outline.map(([x, y]) => towards(frame.pose, Math.atan2(y, x), Math.hypot(x, y)));
  const front = Math.max(...settings.outline.map(([x]) => x));
  pen.shape(corners, colours.robot);
  pen.line([frame.pose, towards(frame.pose, 0, front)], "white", 1.5);
  pen.scaleBar();
}

function drawTimeline(canvas, drive) {
  const context = cleared(canvas);
  const [width, height, mark] = [canvas.width, canvas.height, 3 * devicePixelRatio];
  const at = (when) => ((width - mark) * when) / clip.steps.at(-1);
  const bar = (colour, left, across, share = 1) => {
    context.fillStyle = colour;
    context.fillRect(left, height * (1 - share), across, height * share);
  };
  const end = at(drive.frames.at(-1).step);
  bar("#eef0f2", 0, end);
  drive.frames.slice(1).forEach((frame, before) => {
    const left = Math.floor(at(drive.frames[before].step));
    const across = Math.ceil(at(frame.step)) - left;
    if (frame.slowed) bar(colours.gate, left, across, Math.max(0.1, frame.slowed / 100));
    else if (frame.reason) bar("#c8ccd2", left, across);
  });
  bar(colours[drive.outcome], end, mark);
  bar(INK, at(step), mark / 2);
}

const seconds = (steps) => (steps * settings.period).toFixed(1);

function describe(drive, frame, controller) {
  if (frame === drive.frames.at(-1)) {
    const ending = { goal: "Reached the goal", collision: "Collided", timeout: "Ran out of time" };
    return `${ending[drive.outcome]} after ${seconds(frame.step)} s.`;
  }
  if (!settings.navigates) {
    const powers = controller.actions[frame.action].join(" and ");
    const sight = frame.strip === null ? "The goal is out of sight." : `The goal is in strip ${frame.strip}.`;
    return `${sight} Action ${frame.action} is next, with wheel powers of ${powers}.`;
  }
  if (frame.reason) return `Held: ${frame.reason}.`;
  return frame.slowed ? `The gate took away ${frame.slowed}% of the wanted velocity.` : "Driving.";
}

function draw() {
  if (!clip) return;
  slider.value = Math.floor(step);
  byId("clock").textContent = `${seconds(Math.floor(step))} of ${seconds(clip.steps.at(-1))} s`;
  clip.drives.forEach((drive, number) => {
    const index = drive.frames.findLastIndex((frame) => frame.step <= step);
    const [panel, controller] = [panels[number], settings.controllers[number]];
    drawScene(panel.querySelector(".scene"), drive, index, controller);
    drawTimeline(panel.querySelector(".timeline"), drive);
    panel.querySelector(".status").textContent = describe(drive, drive.frames[index], controller);
  });
}

// The controls.

function pause() {
  cancelAnimationFrame(request);
  request = null;
  playButton.textContent = "Play";
}

function seek(to) {
  pause();
  step = to;
  draw();
}

function playOrPause() {
  if (request !== null || !clip) return pause();
  if (step >= clip.steps.at(-1)) step = 0;
  let before = null;
  const advance = (now) => {
    step += (((now - (before ?? now)) / 1000) * byId("pace").value) / settings.period;
    before = now;
    if (step >= clip.steps.at(-1)) return seek(clip.steps.at(-1));
    draw();
    request = requestAnimationFrame(advance);
  };
  request = requestAnimationFrame(advance);
  playButton.textContent = "Pause";
}

const within = (index, list) => Math.max(0, Math.min(list.length - 1, index));

function moveByFrames(count) {
  seek(clip.steps[within(clip.steps.findLastIndex((one) => one <= step) + count, clip.steps)]);
}

async function load() {
  const episode = chooser.value;
  const unpacked = await unpack(episode);
  if (episode !== chooser.value) return; // Another was chosen meanwhile.
  clip = unpacked;
  slider.max = clip.steps.at(-1);
  byId("panels").dataset.episode = episode;
  seek(0);
}

function moveByEpisodes(count) {
  chooser.selectedIndex = within(chooser.selectedIndex + count, chooser.options);
  load();
}

function onKey(event) {
  const [first, last] = [chooser, byId("panels")].map((part) => part.getBoundingClientRect());
  const isInSight = first.top < innerHeight && last.bottom > 0;
  // Elsewhere on the page, and in a control that has its own use for them, keys do as usual.
  const isTaken = event.key === " " && event.target.matches("button, select, #follow");
  if (!clip || !isInSight || isTaken || event.ctrlKey || event.altKey || event.metaKey) return;
  const frames = event.shiftKey ? 10 : 1;
  const action = {
    " ": playOrPause,
    arrowleft: () => moveByFrames(-frames),
    arrowright: () => moveByFrames(frames),
    home: () => seek(0),
    end: () => seek(clip.steps.at(-1)),
    p: () => moveByEpisodes(-1),
    n: () => moveByEpisodes(1),
  }[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
}

chooser.addEventListener("change", load);
slider.addEventListener("input", () => seek(Number(slider.value)));
playButton.addEventListener("click", playOrPause);
byId("previous").addEventListener("click", () => moveByEpisodes(-1));
byId("next").addEventListener("click", () => moveByEpisodes(1));
byId("follow").addEventListener("change", draw);
addEventListener("resize", draw);
addEventListener("keydown", onKey);
for (const mark of document.querySelectorAll("[id^=failure-]")) {
  const episode = mark.id.split("-").at(-1);
  if (!byId(`clip-${episode}`)) continue;
  mark.classList.add("playable");
  mark.addEventListener("click", () => {
    chooser.value = episode;
    byId("player").scrollIntoView();
    load();
  });
}
load();
