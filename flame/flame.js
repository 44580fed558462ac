// Draws a flamegraph from stacks that a page has chosen. Load view.js first.
/* global FlameView */
/// <reference path="view.js" />
"use strict";

/**
 * Stacks as a tree whose node 0 is the root, and in which a parent comes before its children.
 * @typedef {object} FlameStacks
 * @property {FlameFrame[]} frames
 * @property {ArrayLike<number>} parents by node
 * @property {ArrayLike<number>} frameOf by node: an index into `frames`
 * @property {ArrayLike<number>} self by node: its own weight
 * @property {string} [title]
 * @property {string} [subtitle]
 * @property {number} [scale] from a weight to an amount of `unit`
 * @property {string} [unit]
 * @property {boolean} [inverted] whether the root is at the top
 */

/** @type {WeakMap<Element, {view: FlameView, refit: () => void}>} */
const flamesDrawn = new WeakMap();

/**
 * Boxes for the nodes that have weight, siblings by name.
 * @param {FlameStacks} stacks
 */
function layOutFlame({frames, parents, frameOf, self}) {
    const totals = Float64Array.from(self);
    /** @type {number[][]} */
    const children = Array.from(self, () => []);
    for (let node = totals.length - 1; node > 0; node--) {
        totals[parents[node]] += totals[node];
        if (totals[node] > 0)
            children[parents[node]].push(node);
    }
    /** @param {number} node */
    const nameOf = node => frames[frameOf[node]].name;
    /** @type {FlameBox[]} */
    const boxes = [];
    const nextStart = [0], pending = [{node: 0, depth: 0}];
    for (let step = pending.pop(); step; step = pending.pop()) {
        const {node, depth} = step, start = nextStart[depth], width = totals[node] || 0;
        boxes.push({depth, frame: node ? frameOf[node] : frames.length, start, width, weight: width});
        nextStart[depth] = start + width;
        nextStart[depth + 1] = start;
        for (const child of (children[node] || []).sort((a, b) => nameOf(a) < nameOf(b) ? 1 : -1))
            pending.push({node: child, depth: depth + 1});
    }
    return boxes;
}

/**
 * @param {SVGSVGElement} svg
 * @param {FlameGraph} graph
 */
function drawFlameLegend(svg, {boxes, frames, top}) {
    const legend = FlameView.add(svg, "g", {id: "legend"}), listed = new Set();
    let x = 10;
    for (const box of boxes) {
        const {kind, colour} = frames[box.frame];
        if (!kind || listed.has(kind))
            continue;
        listed.add(kind);
        FlameView.add(legend, "rect", {x, y: top - 24, width: 10, height: 10, rx: 2, fill: colour});
        FlameView.add(legend, "text", {x: x + 14, y: top - 15}, kind);
        x += 28 + 7.2 * kind.length;
    }
}

/**
 * Replaces what `svg` holds, but keeps its search. The page sets its width, and this its height.
 * A zoom sends it a "flamezoom" event, whose detail is an index into `frames`, or -1 for the root.
 * @param {SVGSVGElement} svg
 * @param {FlameStacks} stacks
 */
// eslint-disable-next-line no-unused-vars
function drawFlame(svg, stacks) {
    const boxes = layOutFlame(stacks), total = boxes[0].width || 1;
    /** @type {FlameGraph} */
    const graph = {
        frames: [...stacks.frames, {name: "all", colour: "#d8dade"}],
        boxes, span: total, total, least: 1 / 5000, partial: false,
        scale: stacks.scale || 1, unit: stacks.unit || "samples", nameType: "",
        inverted: Boolean(stacks.inverted), spire: 6, top: stacks.subtitle ? 80 : 60,
        rowHeight: 16, fontSize: 11, fontWidth: 0.61,
    };
    svg.textContent = "";
    FlameView.set(svg, {"font-family": "system-ui, sans-serif", "font-size": 12, fill: "#57606a"});
    FlameView.add(svg, "rect", {width: "100%", height: "100%", fill: "#fdfcfa"});
    FlameView.add(svg, "text", {x: 10, y: 24, "font-size": 16, "font-weight": 600, fill: "#1f2328"},
        stacks.title);
    FlameView.add(svg, "text", {x: 10, y: 44}, stacks.subtitle);
    drawFlameLegend(svg, graph);
    const layer = FlameView.add(svg, "g", {"font-size": graph.fontSize, fill: "#111",
        "font-family": "ui-monospace, Menlo, Consolas, DejaVu Sans Mono, monospace"});

    const view = new FlameView(svg, layer, graph), earlier = flamesDrawn.get(svg);
    const refit = () => view.resize(Math.max(480, svg.getBoundingClientRect().width || 1200));
    flamesDrawn.set(svg, {view, refit});
    window.addEventListener("resize", refit);
    refit();
    if (earlier) {
        window.removeEventListener("resize", earlier.refit);
        if (earlier.view.input.value)
            view.search(earlier.view.input.value);
    }
}
