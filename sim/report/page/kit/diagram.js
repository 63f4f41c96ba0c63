"use strict";
// The machine as boxes and links, from the compute units to the main memory.

const shape = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const loadColour = (load) =>
  !isGiven(load) ? "#9aa5b1" : load < 0.5 ? "#0072b2" : load < 0.8 ? "#e69f00" : "#c4320a";

/** The bytes between `part` and the level behind it, and their share of that level's peak. */
function linkBehind(part, next, parts, time) {
  if (!isGiven(part.load)) return {};
  if (part.role === "link") return {bytes: part.traffic_bytes, load: part.load};
  if (part.role === "unit") {
    const bytes = part.buffer_bytes;
    return {bytes, load: next.peak_gb_s ? bytes / time / 1e9 / next.peak_gb_s : null};
  }
  const own = part.role === "cache" ? part.fill_bytes + part.written_out_bytes :
      part.role === "scratchpad" ? part.load_bytes + part.store_bytes : part.traffic_bytes;
  const isShared = parts.filter((other) => other.next === next.name).length > 1;
  const bytes = isShared ? own : next.traffic_bytes;
  return {bytes, load: next.traffic_bytes && next.load * bytes / next.traffic_bytes};
}

/** Gives each part a step along the chain and a lane across it. */
function placeParts(parts, chips) {
  const byName = new Map(parts.map((part) => [part.name, part]));
  for (const part of parts) part.behind = byName.get(part.next);
  const toEnd = (part) => part.behind ? 1 + toEnd(part.behind) : 0;
  const chain = parts.filter((part) => part.role !== "link" || part.behind);
  const last = Math.max(1, ...chain.map(toEnd));
  let lanes = 0;
  const place = (part) => {
    const fronts = chain.filter((other) => other.behind === part);
    fronts.forEach(place);
    part.step = Math.max(...chain.map(toEnd)) - toEnd(part);
    part.lane = fronts.length ? sum(fronts.map((front) => front.lane)) / fronts.length : lanes++;
  };
  chain.filter((part) => !part.behind).forEach(place);
  for (const link of parts.filter((part) => !chain.includes(part))) {
    const beside = parts.filter((part) => part.step >= last - 1);
    const lane = 1 + Math.max(...beside.map((part) => part.lane));
    const name = chips > 2 ? `${chips - 1} other chips` : "other chip";
    const peers = {name, step: last, lane, role: "peers"};
    parts.push(peers);
    Object.assign(link, {step: last - 1, lane, behind: peers});
  }
}

function partBox(part, [x, y], [width, height]) {
  const text = (row, kind, words) =>
    shape("text", {x: x + width / 2, y: y + row, class: kind}, words);
  const frame = shape("rect", {x, y, width, height, rx: 6, class: `part ${part.role}`});
  if (part.role === "peers") return [frame, text(height / 2 + 4, "small", part.name)];
  const hits = isGiven(part.hit_rate) ? `, ${Math.round(100 * part.hit_rate)}% hit` : "";
  const hasLoad = isGiven(part.load) && (part.role === "unit" || part.peak_gb_s > 0);
  const state = hasLoad ?
      `${units.share(part.load)} ${part.role === "unit" ? "busy" : "load"}${hits}` :
      part.peak_gb_s && `peak ${valueText("peak_gb_s", part.peak_gb_s)}`;
  const bar = (share, fill) => shape("rect",
      {x: x + 8, y: y + height - 11, width: (width - 16) * Math.min(1, share), height: 4, fill});
  const tip = tipLines(part, ["traffic_bytes", "peak_gb_s", "hit_rate", "energy_j", "area_mm2"]);
  return shape("g", {}, shape("title", {}, [part.name, ...tip].join("\n")), frame,
      text(19, "name", shortened(part.name, 14)),
      text(34, "small", part.instances > 1 ? `${part.instances} × ${part.type}` : part.type),
      text(50, "small", state),
      hasLoad && [bar(1, "#d9dee4"), bar(part.load, loadColour(part.load))]);
}

function drawDiagram(parts, time, isUpright) {
  const size = [132, 68];
  const [stepPitch, lanePitch] = isUpright ? [120, 160] : [216, 82];
  const corner = ({step, lane}) => isUpright ?
      [12 + lane * lanePitch, 2 + step * stepPitch] : [2 + step * stepPitch, 2 + lane * lanePitch];
  const links = parts.filter((part) => part.behind).map((part) => {
    const {bytes, load} = linkBehind(part, part.behind, parts, time);
    const [[x, y], [nextX, nextY]] = [corner(part), corner(part.behind)];
    const side = Math.sign(part.lane - part.behind.lane);
    const middle = isUpright ? x + size[0] / 2 : y + size[1] / 2;
    // A link that changes lanes leaves straight, so that its label has room.
    const path = isUpright ?
        `M${middle},${y + size[1]}V${nextY - 10}L${nextX + size[0] / 2 + 24 * side},${nextY}` :
        `M${x + size[0]},${middle}H${nextX - 12}L${nextX},${nextY + size[1] / 2 + 16 * side}`;
    const labels =
        [isGiven(bytes) && units.byteRate(bytes / time), isGiven(load) && units.share(load)];
    const places = isUpright ? [[middle + 9, y + size[1] + 18], [middle + 9, y + size[1] + 33]] :
        [[x + size[0] + 38, middle - 9], [x + size[0] + 38, middle + 18]];
    const tip = [`${part.name} to ${part.behind.name}`,
      ...tipLines({traffic_bytes: bytes, link_load: load}, ["traffic_bytes", "link_load"])];
    return shape("g", {class: "wire"}, shape("title", {}, tip.join("\n")),
        shape("path", {d: path, fill: "none", stroke: loadColour(load),
          "stroke-width": 2 + 7 * Math.min(1, load ?? 0)}),
        places.map(([left, top], i) => shape("text",
            {x: left, y: top, class: isUpright ? "small beside" : "small"}, labels[i])));
  });
  const [width, height] = [0, 1].map((axis) =>
    Math.max(...parts.map((part) => corner(part)[axis])) + size[axis] + (isUpright ? 12 : 2));
  // Smaller than this it could not be read, so it scrolls instead.
  const style = `max-width: ${width}px; min-width: ${0.8 * width}px`;
  return shape("svg", {viewBox: `0 0 ${width} ${height}`, style,
    class: isUpright ? "upright" : "level", role: "img", "aria-label": "The machine"},
  links, parts.map((part) => partBox(part, corner(part), size)));
}

/** Both ways round; the style sheet shows the one that fits the screen. */
function machineCard(title, run, machine) {
  const parts = componentsOf(run, machine);
  const chips = run.total.chips ?? 1;
  placeParts(parts, chips);
  const note = chips > 1 ? `One of ${chips} chips; rates are those of all chips together.` : "";
  return card(title, {defines: ["link_load", "load", "hit_rate"], note},
      element("div", {class: "diagram"},
          [false, true].map((isUpright) => drawDiagram(parts, run.total.time_s, isUpright))));
}
