// Zoom and search in a flamegraph. standalone.js puts it to work on a picture that simmer drew,
// and flame.js on one that a page makes from stacks.
"use strict";

/** @typedef {{name: string, colour: string, kind?: string, note?: string}} FlameFrame */

/**
 * `start` and `width` are in units of weight. Only a differential has `colour` and `figures`, or a
 * `weight` other than the width.
 * @typedef {{depth: number, frame: number, start: number, width: number, weight: number,
 *     colour?: string, figures?: string, element?: Element}} FlameBox
 */

/**
 * @typedef {object} FlameGraph
 * @property {FlameFrame[]} frames
 * @property {FlameBox[]} boxes the root first, then each box followed by its descendants
 * @property {number} span the weight that the full width stands for
 * @property {number} total the weight that shares are taken of
 * @property {number} least the share of the width below which a box is not drawn
 * @property {boolean} partial whether the narrowest boxes are missing
 * @property {number} scale from a weight to an amount of `unit`
 * @property {string} unit
 * @property {string} nameType
 * @property {boolean} inverted
 * @property {number} spire how many rows are drawn beyond the last that has a label
 * @property {number} top pixels above the highest row
 * @property {number} rowHeight
 * @property {number} fontSize
 * @property {number} fontWidth
 */

// eslint-disable-next-line no-unused-vars
class FlameView {
    /**
     * @param {SVGSVGElement} svg
     * @param {Element} layer the group that holds the boxes
     * @param {FlameGraph} graph
     */
    constructor(svg, layer, graph) {
        this.svg = svg;
        this.layer = layer;
        this.graph = graph;
        this.width = 0;
        this.rows = 0;
        this.focus = 0;
        /** @type {boolean[] | null} by frame, while there is a search */
        this.matches = null;

        this.details = FlameView.add(svg, "text", {id: "details", x: 10});
        this.matched = FlameView.add(svg, "text",
            {id: "matched", y: graph.top - 15, "text-anchor": "end", fill: "#a21caf"});
        this.unzoom = FlameView.add(svg, "text",
            {id: "unzoom", y: 23, "text-anchor": "end", fill: "#0969da", cursor: "pointer"},
            "Reset zoom");
        this.field = FlameView.add(svg, "foreignObject", {y: 6, width: 170, height: 26});
        this.input = /** @type {HTMLInputElement} */ (
            document.createElementNS("http://www.w3.org/1999/xhtml", "input"));
        FlameView.set(this.input, {id: "search", type: "search", placeholder: "Search",
            "aria-label": "Search the graph by name or regular expression"});
        this.input.style.cssText = "box-sizing: border-box; width: 166px; height: 22px;" +
            "margin: 2px; padding: 0 6px; font: 12px system-ui, sans-serif; color: #1f2328;" +
            "background: #fff; border: 1px solid #c9ced4; border-radius: 4px";
        this.field.append(this.input);
        this.listen();
    }

    /**
     * @param {Element} element
     * @param {Object<string, string | number>} attributes
     */
    static set(element, attributes) {
        for (const name in attributes)
            element.setAttribute(name, String(attributes[name]));
    }

    /**
     * @param {Element} parent
     * @param {string} tag
     * @param {Object<string, string | number>} attributes
     */
    static add(parent, tag, attributes, text = "") {
        const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
        FlameView.set(element, attributes);
        element.textContent = text;
        return parent.appendChild(element);
    }

    /**
     * As much of `text` as fits in so many letters.
     * @param {string} text
     * @param {number} room
     */
    static fit(text, room) {
        let cut = 0, at = 0;
        for (const letter of text) {
            if (room > 0)
                cut = at;
            room -= letter >= "\u2e80" ? 2 : 1;
            if (room < 0)
                return text.slice(0, cut) + "\u2026";
            at += letter.length;
        }
        return text;
    }

    listen() {
        /** @param {Event} event */
        const boxAt = event => {
            const element = /** @type {Element} */ (event.target).closest("[data-box]");
            return Number(element && element.getAttribute("data-box"));
        };
        this.layer.setAttribute("cursor", "pointer");
        this.layer.addEventListener("click", event => this.zoom(boxAt(event)));
        this.layer.addEventListener("mouseover", event => {
            const tooltip = this.tooltip(this.graph.boxes[boxAt(event)]).replace("\n", " \u00b7 ");
            this.details.textContent = `${this.graph.nameType} ${tooltip}`.trim();
        });
        this.layer.addEventListener("mouseout", () => this.details.textContent = "");
        this.unzoom.addEventListener("click", () => this.zoom(0));
        this.input.addEventListener("input", () => this.search(this.input.value));
    }

    /** @param {number} weight */
    amount(weight) {
        const value = weight * this.graph.scale;
        const digits = value >= 100 ? {maximumFractionDigits: 0} : {maximumSignificantDigits: 3};
        return `${value.toLocaleString("en-US", digits)} ${this.graph.unit}`;
    }

    /** @param {FlameBox} box */
    tooltip(box) {
        const {name, note} = this.graph.frames[box.frame];
        const figures = box.figures ||
            `${this.amount(box.weight)}, ${(100 * box.weight / this.graph.total).toFixed(2)}%`;
        return `${name} (${figures})${note ? "\n" + note : ""}`;
    }

    /** @param {number} width in pixels */
    resize(width) {
        if (width === this.width)
            return;
        this.width = width;
        FlameView.set(this.field, {x: width - 178});
        FlameView.set(this.unzoom, {x: width - 186});
        FlameView.set(this.matched, {x: width - 10});
        this.draw();
    }

    /** @param {number} index of the box that is to fill the width */
    zoom(index) {
        this.focus = index;
        this.draw();
        const detail = index ? this.graph.boxes[index].frame : -1;
        this.svg.dispatchEvent(new CustomEvent("flamezoom", {detail, bubbles: true}));
    }

    /**
     * Text that occurs in some name is taken literally, so that "[kernel]" and "operator()" work.
     * Other text is a regular expression. Case counts only if the text has a capital.
     * @param {string} text
     */
    search(text) {
        const flags = text === text.toLowerCase() ? "i" : "";
        /** @param {string} pattern */
        const match = pattern => {
            const expression = new RegExp(pattern, flags);
            return this.graph.frames.map(frame => expression.test(frame.name));
        };
        this.input.value = text;
        this.matches = text ? match(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")) : null;
        try {
            if (this.matches && !this.matches.includes(true))
                this.matches = match(text);
        } catch (error) {
            // An expression that is still being typed matches nothing.
        }
        this.draw();
    }

    /** @param {number} index */
    isMatch(index) {
        return index > 0 && this.matches !== null && this.matches[this.graph.boxes[index].frame];
    }

    /** The weight of the stacks that hold a match, each counted once. */
    describeMatches() {
        let weight = 0, matchedDepth = Infinity;
        this.graph.boxes.forEach((box, index) => {
            if (box.depth > matchedDepth)
                return;
            matchedDepth = this.isMatch(index) ? box.depth : Infinity;
            weight += this.isMatch(index) ? box.weight : 0;
        });
        const share = (100 * weight / this.graph.total).toFixed(2);
        return `Matched: ${this.graph.partial ? "at least " : ""}${share}% (${this.amount(weight)})`;
    }

    /**
     * How many letters fit in a box.
     * @param {number} width in pixels
     */
    room(width) {
        return Math.floor((width - 6) / (this.graph.fontSize * this.graph.fontWidth));
    }

    /** The boxes in view, by index. */
    place() {
        const {boxes, span, least} = this.graph, focus = boxes[this.focus];
        const full = this.width - 20, pixels = full / (this.focus ? focus.width : span);
        /** @type {Map<number, {x: number, width: number}>} */
        const places = new Map();
        for (let i = this.focus, depth = focus.depth - 1; depth >= 0; i--) {
            if (boxes[i].depth === depth) {
                places.set(i, {x: 10, width: full});
                depth--;
            }
        }
        let i = this.focus;
        do {
            const width = boxes[i].width * pixels;
            if (width >= least * full * (1 - 1e-9))
                places.set(i, {x: 10 + (boxes[i].start - focus.start) * pixels, width});
        } while (++i < boxes.length && boxes[i].depth > focus.depth);
        return places;
    }

    /**
     * Rows are only ever added, and the root stays where it is on the screen.
     * @param {number} rows
     */
    grow(rows) {
        const {top, rowHeight, inverted} = this.graph;
        const added = this.rows && Math.max(0, rows - this.rows);
        this.rows = Math.max(this.rows, rows);
        const height = top + this.rows * rowHeight + 28;
        FlameView.set(this.svg, {viewBox: `0 0 ${this.width} ${height}`, height});
        FlameView.set(this.details, {y: height - 10});
        if (added && !inverted)
            window.scrollBy(0, added * rowHeight);
    }

    draw() {
        const {boxes, spire} = this.graph, places = this.place();
        let deepest = 0, labelled = 0;
        places.forEach(({width}, index) => {
            deepest = Math.max(deepest, boxes[index].depth);
            labelled = Math.max(labelled, this.room(width) < 3 ? 0 : boxes[index].depth);
        });
        this.grow(Math.min(deepest, labelled + spire) + 1);
        FlameView.set(this.unzoom, {display: this.focus ? "inline" : "none"});
        this.matched.textContent = this.matches ? this.describeMatches() : "";
        boxes.forEach((box, index) => {
            const place = places.get(index);
            if (place && box.depth < this.rows)
                this.drawBox(index, place.x, place.width);
            else if (box.element)
                box.element.setAttribute("display", "none");
        });
    }

    /** @param {number} index */
    addBox(index) {
        const box = this.graph.boxes[index];
        const element = FlameView.add(this.layer, "g", {"data-box": index});
        FlameView.add(element, "title", {}, this.tooltip(box));
        FlameView.add(element, "rect", {height: Math.max(1, this.graph.rowHeight - 1), rx: 2,
            ...box.weight ? {"stroke-width": 0.5} : {stroke: "#2456a6", "stroke-dasharray": "3 2"}});
        return element;
    }

    /**
     * @param {number} index
     * @param {number} x
     * @param {number} width
     */
    drawBox(index, x, width) {
        const {boxes, frames, top, inverted, rowHeight, fontSize} = this.graph;
        const box = boxes[index], frame = frames[box.frame];
        const element = box.element = box.element || this.addBox(index);
        const y = top + (inverted ? box.depth : this.rows - 1 - box.depth) * rowHeight;
        const faded = this.matches ? !this.isMatch(index) : box.depth < boxes[this.focus].depth;
        element.removeAttribute("display");
        FlameView.set(element.children[1], {x, y, width, "fill-opacity": faded ? 0.4 : 1,
            fill: this.isMatch(index) ? "#ee6ee8" : box.colour || frame.colour});

        const room = this.room(width);
        if (box.weight)
            FlameView.set(element.children[1], {stroke: room < 3 ? "none" : "#fff"});
        if (room < 3 && !element.children[2])
            return;
        const label = element.children[2] || FlameView.add(element, "text", {});
        FlameView.set(label, {x: x + 3, y: y + (rowHeight - 1) / 2 + fontSize * 0.35});
        label.textContent = room < 3 ? "" : FlameView.fit(frame.name, room);
    }
}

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

// Arithmetic on the stacks of timeline.json. Nothing here touches the page.
"use strict";

/** Stacks as a tree whose node 0 is the root, and in which a parent comes before its children. */
// eslint-disable-next-line no-unused-vars
class StackTree {
    constructor() {
        this.parents = [0];
        this.frameOf = [0];
        this.self = [0];
    }

    /**
     * The stacks of timeline.json, with the weights of some of its slices.
     * @param {number[]} stacks
     * @param {number[][]} slices
     */
    static fromSlices(stacks, slices) {
        const tree = new StackTree();
        for (let i = 0; i < stacks.length; i += 2)
            tree.add(stacks[i] + 1, stacks[i + 1]);
        for (const slice of slices) {
            for (let i = 0; i < slice.length; i += 2)
                tree.self[slice[i] + 1] += slice[i + 1];
        }
        return tree;
    }

    /**
     * @param {number} parent
     * @param {number} frame
     * @returns {number} the new node
     */
    add(parent, frame) {
        this.parents.push(parent);
        this.frameOf.push(frame);
        return this.self.push(0) - 1;
    }

    total() {
        return this.self.reduce((sum, weight) => sum + weight);
    }

    /**
     * The tree turned over, so that callers lie under what they call. It starts from the innermost
     * call of `frame` in each stack or, for -1, from each stack's innermost frame.
     * @param {number} frame
     */
    callers(frame) {
        const starts = [0], weights = this.self.map(() => 0);
        for (let node = 1; node < this.self.length; node++) {
            const starting = frame < 0 || this.frameOf[node] === frame;
            starts[node] = starting ? node : starts[this.parents[node]];
            weights[starts[node]] += this.self[node];
        }
        const turned = new StackTree();
        /** @type {Map<number, number>[]} */
        const children = [];
        for (let start = 1; start < weights.length; start++) {
            let end = 0;
            for (let node = start; node && weights[start]; node = this.parents[node]) {
                const known = children[end] || (children[end] = new Map());
                end = known.get(this.frameOf[node]) || turned.add(end, this.frameOf[node]);
                known.set(this.frameOf[node], end);
            }
            turned.self[end] += weights[start];
        }
        return turned;
    }

    /**
     * Each function's own weight, and that of the stacks that hold it, once however it recurses.
     * As in result.json, the threads are left out, and inlined code counts as the function that it
     * is compiled into.
     * @param {(frame: number) => boolean} isInlined
     */
    functions(isInlined) {
        /** @type {Map<number, {frame: number, self: number, total: number, counted: number}>} */
        const byFrame = new Map();
        this.self.forEach((weight, leaf) => {
            let own = weight;
            for (let node = leaf; weight && this.parents[node]; node = this.parents[node]) {
                const frame = this.frameOf[node], outermost = !this.parents[this.parents[node]];
                if (isInlined(frame) && !outermost)
                    continue;
                const sums = byFrame.get(frame) || {frame, self: 0, total: 0, counted: 0};
                byFrame.set(frame, sums);
                sums.self += own;
                sums.total += sums.counted === leaf ? 0 : weight;
                sums.counted = leaf;
                own = 0;
            }
        });
        return [...byFrame.values()];
    }
}

// Draws the flamegraph and lists the functions of whichever span of a launch the reader chooses.
/* global drawFlame, makeSortable, StackTree */
/// <reference path="../../../flame/flame.js" />
/// <reference path="report.js" />
/// <reference path="stacks.js" />
"use strict";

/**
 * @typedef {{edges: number[], frames: string[], stacks: number[], slices: number[][]}} Timeline
 * @typedef {object} Facts
 * @property {string} [unit]
 * @property {number} [settled_ops]
 * @property {number[][]} [settled_spans]
 * @property {{event: string, clock: boolean} | null} [profile]
 * @property {{title: string, suffix: string}[]} kinds
 * @property {string} styles for each frame, a digit for its kind and then its colour: "0#f09050"
 * @typedef {object} Choice
 * @property {string} title
 * @property {number[][]} spans
 * @property {string} [tab] the id of its button
 * @property {number} [ops] if amounts are to be given per op
 */

const STYLE_LENGTH = 8, FUNCTIONS_LISTED = 100, LEAST_DRAG_PIXELS = 3, INLINED_SUFFIX = "_[i]";

/** @param {string} id */
const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const inputById = id => /** @type {HTMLInputElement} */ (byId(id));

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} content
 */
function element(tag, attributes, ...content) {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes))
        made.setAttribute(name, value);
    made.append(...content);
    return made;
}

class Explorer {
    /**
     * @param {Timeline} timeline
     * @param {Facts} facts
     */
    constructor(timeline, facts) {
        this.timeline = timeline;
        this.facts = facts;
        this.frames = timeline.frames.map((name, index) => {
            const style = facts.styles.slice(STYLE_LENGTH * index, STYLE_LENGTH * (index + 1));
            const {title, suffix} = facts.kinds[Number(style[0])];
            return {name: name.slice(0, name.length - suffix.length), kind: title, colour: style.slice(1)};
        });
        this.end = timeline.edges[timeline.edges.length - 1];
        /** @type {Choice} */
        this.choice = {title: "", spans: []};
        this.tree = new StackTree();
        this.turned = false;
        /** The frame whose callers are, or would be, shown; -1 for those of every frame. */
        this.callee = -1;
    }

    /**
     * The spans that have a button, the one to start with first.
     * @returns {Choice[]}
     */
    namedChoices() {
        const settled = this.facts.settled_spans || [];
        const whole = {title: "The whole launch", spans: [[0, this.end]], tab: "show-whole"};
        if (!settled.length)
            return [whole];
        return [{title: "Settled", spans: settled, tab: "show-settled", ops: this.facts.settled_ops},
            {title: "Warm-up", spans: [[0, settled[0][0]]], tab: "show-warmup"}, whole,
        ].filter(({spans}) => spans[0][1] > spans[0][0]);
    }

    /**
     * Chooses the slices that the span touches, which are at least one.
     * @param {number} from
     * @param {number} to
     */
    chooseSpan(from, to) {
        const {edges} = this.timeline;
        const first = edges.slice(0, -1).filter(edge => edge <= Math.min(from, to)).pop() || 0;
        const last = edges.find(edge => edge > first && edge >= Math.max(from, to)) || this.end;
        this.choose({title: `From ${first.toFixed(2)} s to ${last.toFixed(2)} s`, spans: [[first, last]]});
    }

    /** @param {Choice} choice */
    choose(choice) {
        const {edges, stacks, slices} = this.timeline;
        this.choice = choice;
        this.tree = StackTree.fromSlices(stacks, slices.filter((_, index) => {
            const middle = (edges[index] + edges[index + 1]) / 2;
            return choice.spans.some(([from, to]) => middle >= from && middle < to);
        }));
        const from = choice.spans[0][0], to = choice.spans[choice.spans.length - 1][1];
        inputById("from").value = from.toFixed(2);
        inputById("to").value = to.toFixed(2);
        for (const tab of document.querySelectorAll(".tabs button"))
            tab.setAttribute("aria-pressed", String(tab.id === choice.tab));
        markSpan(from, to, !choice.tab);
        this.showCallers(this.turned, this.turned ? this.callee : -1);
        this.listFunctions();
    }

    /** How weights become amounts. Those of a clock are microseconds. */
    measure() {
        const {event, clock} = this.facts.profile || {event: "", clock: true}, {ops} = this.choice;
        const unit = (clock ? "ms" : event) + (ops ? `/${this.facts.unit}` : "");
        return {scale: (clock ? 0.001 : 1) / (ops || 1), unit};
    }

    /** @param {number} weight */
    amount(weight) {
        return (weight * this.measure().scale).toLocaleString("en", {maximumSignificantDigits: 4});
    }

    /**
     * Redraws the graph.
     * @param {boolean} turned
     * @param {number} callee
     */
    showCallers(turned, callee) {
        this.turned = turned;
        this.offerCallers(callee);
        const tree = turned ? this.tree.callers(callee) : this.tree, total = tree.total();
        const of = callee < 0 ? "each function" : this.frames[callee].name;
        const amount = `${this.amount(total)} ${this.measure().unit}`;
        drawFlame(/** @type {SVGSVGElement} */ (document.querySelector("svg#flame")), {
            ...tree, ...this.measure(), frames: this.frames, inverted: turned, title: this.choice.title,
            subtitle: (total ? amount : "No samples") + (turned ? `, by the callers of ${of}` : ""),
        });
    }

    /** @param {number} callee */
    offerCallers(callee) {
        this.callee = callee;
        const button = byId("show-callers");
        button.textContent = callee < 0 ? "Callers" : `Callers of ${this.frames[callee].name}`;
        button.setAttribute("aria-pressed", String(this.turned));
    }

    /**
     * @param {number} weight
     * @param {number} total
     */
    weightCells(weight, total) {
        const attributes = {class: "num", "data-sort": String(weight)};
        return [element("td", attributes, `${(100 * weight / total).toFixed(1)}%`,
            element("meter", {value: String(weight / total)})),
        element("td", attributes, this.amount(weight))];
    }

    /**
     * @param {{frame: number, self: number, total: number}} sums
     * @param {number} total
     */
    functionRow(sums, total) {
        const {name, kind} = this.frames[sums.frame], button = element("button", {}, "callers");
        button.addEventListener("click", () => {
            this.showCallers(true, sums.frame);
            byId("show-callers").scrollIntoView();
        });
        return element("tr", {}, element("td", {class: "name"}, name), element("td", {class: "muted"}, kind),
            ...this.weightCells(sums.self, total), ...this.weightCells(sums.total, total),
            element("td", {}, button));
    }

    /** Lists the heaviest functions by either measure, so that sorting by each is right. */
    listFunctions() {
        const table = document.querySelector("table#functions");
        if (!(table instanceof HTMLTableElement))
            return;
        const all = this.tree.functions(frame => this.timeline.frames[frame].endsWith(INLINED_SUFFIX));
        const total = this.tree.total(), {unit} = this.measure();
        const widest = new Set(all.sort((a, b) => b.total - a.total).slice(0, FUNCTIONS_LISTED));
        const rows = all.sort((a, b) => b.self - a.self)
            .filter((sums, rank) => rank < FUNCTIONS_LISTED || widest.has(sums))
            .map(sums => this.functionRow(sums, total));
        const headings = ["Self", `Self, ${unit}`, "Total", `Total, ${unit}`];
        table.textContent = "";
        table.append(
            element("thead", {}, element("tr", {}, element("th", {}, "Function"), element("th", {}, "Code"),
                ...headings.map(text => element("th", {class: "num"}, text)), element("td", {}))),
            element("tbody", {}, ...rows));
        makeSortable(table);
    }
}

/**
 * Marks a span on the timeline.
 * @param {number} from
 * @param {number} to
 * @param {boolean} shown
 */
function markSpan(from, to, shown) {
    const mark = document.getElementById("selection");
    if (!mark)
        return;
    const end = Number(byId("timeline").dataset.end);
    mark.hidden = !shown;
    mark.style.left = `${100 * Math.min(from, to) / end}%`;
    mark.style.width = `${100 * Math.abs(to - from) / end}%`;
}

/**
 * A drag chooses a span, and a click goes back to `usual`.
 * @param {HTMLElement} track
 * @param {Explorer} explorer
 * @param {Choice} usual
 */
function followDrags(track, explorer, usual) {
    /** @param {PointerEvent} event */
    const timeOf = event => {
        const {left, width} = track.getBoundingClientRect();
        return Math.max(0, Math.min(1, (event.clientX - left) / width)) * Number(byId("timeline").dataset.end);
    };
    /** @type {PointerEvent | null} */
    let press = null;
    track.addEventListener("pointerdown", event => {
        press = event.button === 0 ? event : null;
        track.setPointerCapture(event.pointerId);
    });
    track.addEventListener("pointermove", event => {
        if (press)
            markSpan(timeOf(press), timeOf(event), true);
    });
    track.addEventListener("pointerup", event => {
        if (press && Math.abs(event.clientX - press.clientX) >= LEAST_DRAG_PIXELS)
            explorer.chooseSpan(timeOf(press), timeOf(event));
        else if (press)
            explorer.choose(usual);
        press = null;
    });
    track.addEventListener("pointercancel", () => {
        press = null;
        explorer.choose(explorer.choice);
    });
}

function explore() {
    const explorer = new Explorer(JSON.parse(byId("stacks").textContent || ""),
        JSON.parse(byId("facts").textContent || ""));
    const choices = explorer.namedChoices(), track = document.getElementById("track");
    for (const tab of document.querySelectorAll(".tabs button")) {
        const choice = choices.find(({tab: id}) => id === tab.id);
        if (choice)
            tab.addEventListener("click", () => explorer.choose(choice));
        else
            tab.remove();
    }
    for (const id of ["from", "to"]) {
        byId(id).addEventListener("change",
            () => explorer.chooseSpan(Number(inputById("from").value), Number(inputById("to").value)));
    }
    byId("show-callers").addEventListener("click",
        () => explorer.showCallers(!explorer.turned, explorer.turned ? -1 : explorer.callee));
    byId("flame").addEventListener("flamezoom", event => {
        if (!explorer.turned)
            explorer.offerCallers(/** @type {CustomEvent<number>} */ (event).detail);
    });
    if (track)
        followDrags(track, explorer, choices[0]);
    document.documentElement.classList.add("exploring");
    explorer.choose(choices[0]);
}

explore();
