/* node --allow-natives-syntax lopsided.js: half of the CPU goes to stuck(), which V8 may not
 * optimise, and half to quick(). */
'use strict';

function stuck(count) {
  let sum = 0;
  for (let i = 0; i < count; i++) sum = (sum * 31 + i) % 1000003;
  return sum;
}

function quick(count) {
  let sum = 0;
  for (let i = 0; i < count; i++) sum = (sum * 31 + i) % 1000003;
  return sum;
}

function burn(work, microseconds) {
  const until = process.cpuUsage().user + microseconds;
  while (process.cpuUsage().user < until) work(100000);
}

new Function('f', '%NeverOptimizeFunction(f)')(stuck);
new Function('f', '%NeverOptimizeFunction(f)')(burn);
for (let round = 0; round < 15; round++) {
  burn(stuck, 50000);
  burn(quick, 50000);
}
