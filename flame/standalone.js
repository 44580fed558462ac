// Makes the SVG file that holds this script interactive, from the tables that boxes.c wrote.
/* global FlameView */
/// <reference path="view.js" />
"use strict";

(() => {
    const svg = /** @type {SVGSVGElement} */ (document.querySelector("svg"));
    const layer = /** @type {SVGElement} */ (svg.querySelector("#frames"));
    const settings = /** @type {Object<string, string>} */ (layer.dataset);

    /**
     * The cells of each row below the heading.
     * @param {string} id
     */
    function readTable(id) {
        const text = String(svg.getElementById(id).textContent);
        return text.split("\n").slice(1).map(row => row.split("\t"));
    }

    /** @type {FlameBox[]} */
    const boxes = readTable("box-table").map(
        ([depth, frame, start, width, weight = width, colour, figures]) =>
            ({depth: +depth, frame: +frame, start: +start, width: +width, weight: +weight, colour,
                figures}));
    for (const element of Array.from(layer.children))
        boxes[Number(element.getAttribute("data-box"))].element = element;

    const view = new FlameView(svg, layer, {
        frames: readTable("frame-table").map(([name, colour, note]) => ({name, colour, note})),
        boxes,
        span: +settings.span,
        total: +settings.total,
        least: +settings.least,
        partial: settings.partial === "1",
        scale: +settings.scale,
        unit: settings.unit,
        nameType: settings.nameType,
        inverted: settings.inverted === "1",
        spire: Infinity,
        top: +settings.top,
        rowHeight: +settings.rowHeight,
        fontSize: Number(layer.getAttribute("font-size")),
        fontWidth: +settings.fontWidth,
    });

    /** Opens a tall graph at its root, and keeps the heading and the status line in sight. */
    function followScrolling() {
        const fill = String(svg.getElementById("background").getAttribute("fill"));
        const header = FlameView.add(svg, "g", {}), footer = FlameView.add(svg, "g", {});
        FlameView.add(header, "rect", {width: "100%", height: view.graph.top - 6, fill});
        header.append(...Array.from(svg.querySelectorAll("#title, #subtitle, #legend")),
            view.matched, view.unzoom, view.field);
        const strip = FlameView.add(footer, "rect", {width: "100%", height: 26, fill});
        footer.append(view.details);
        const follow = () => {
            const {height} = svg.viewBox.baseVal;
            const below = Math.max(0, height - window.scrollY - window.innerHeight);
            FlameView.set(strip, {y: height - 26});
            FlameView.set(header, {transform: `translate(0 ${window.scrollY})`});
            FlameView.set(footer, {transform: `translate(0 ${-below})`});
        };
        window.addEventListener("scroll", follow);
        window.addEventListener("resize", follow);
        svg.addEventListener("flamezoom", follow);
        if (!view.graph.inverted)
            window.scrollTo(0, svg.viewBox.baseVal.height);
        follow();
    }

    // A page that embeds the picture has sized it by its proportions, which must then stay.
    const alone = window.parent === window;
    if (alone && settings.fluid === "1") {
        svg.setAttribute("width", "100%");
        const fill = () => view.resize(Math.max(480, svg.getBoundingClientRect().width));
        window.addEventListener("resize", fill);
        fill();
    } else {
        view.resize(svg.viewBox.baseVal.width);
    }
    if (alone)
        followScrolling();

    window.addEventListener("keydown", event => {
        const wantsSearch = event.key === "/" ? event.target !== view.input :
            event.key === "f" && (event.ctrlKey || event.metaKey);
        if (event.key === "Escape") {
            view.search("");
            view.zoom(0);
        } else if (wantsSearch) {
            event.preventDefault();
            view.input.focus();
        }
    });
    const wanted = new URLSearchParams(window.location.search).get("s");
    if (wanted)
        view.search(wanted);
})();
