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
