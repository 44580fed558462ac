/* node allocating.js [CPU_SECONDS]: keeps the collector busy. */
'use strict';

function grow(depth) {
  return depth ? {left: grow(depth - 1), right: grow(depth - 1)} : null;
}

const seconds = Number(process.argv[2] || 2);
const kept = [];
for (let i = 0; process.cpuUsage().user < seconds * 1e6; i++) kept[i % 200] = grow(12);
