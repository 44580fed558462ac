// Makes the SVG file that holds this script interactive, from the tables that boxes.c wrote.
/* global FlameView */
/// <reference path="view.js" />
"use strict";

(() => {
    const svg = /** @type {SVGSVGElement} */ (document.querySelector("svg"));
    const layer = /** @type {SVGElement} */ (svg.querySelector("#frames"));
    const settings = /** @type {Object<string, string>} */ (layer.dataset);

    /** The cells of each row below the heading. @param {string} id */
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
        top: +settings.top,
        rowHeight: +settings.rowHeight,
        fontSize: Number(layer.getAttribute("font-size")),
        fontWidth: +settings.fontWidth,
    });

    // A page that embeds the picture has sized it by its proportions, which must then stay.
    if (settings.fluid === "1" && window.parent === window) {
        svg.setAttribute("width", "100%");
        const fill = () => view.resize(Math.max(480, svg.getBoundingClientRect().width));
        window.addEventListener("resize", fill);
        fill();
    } else {
        view.resize(svg.viewBox.baseVal.width);
    }

    window.addEventListener("keydown", event => {
        const typing = event.target === view.input;
        if (event.key === "Escape") {
            view.search("");
            view.zoom(0);
        } else if (event.key === "/" ? !typing : event.key === "f" && (event.ctrlKey || event.metaKey)) {
            event.preventDefault();
            view.input.focus();
        }
    });
    const wanted = new URLSearchParams(window.location.search).get("s");
    if (wanted)
        view.search(wanted);
})();
