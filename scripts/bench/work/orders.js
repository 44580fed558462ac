// Ordinary work for Node, for as many seconds as the first argument says.
'use strict';

/** @typedef {{id: number, customer: string, prices: number[]}} Order */

/** @param {number} count @returns {Order[]} */
function makeOrders(count) {
  return Array.from({length: count}, (_, id) => ({
    id,
    customer: `customer-${(id * 7919) % 211}`,
    prices: Array.from({length: 1 + (id % 9)}, (__, line) => ((id + line) * 37) % 1000),
  }));
}

/** @param {Order[]} orders @returns {[string, number][]} */
function rankCustomers(orders) {
  /** @type {Map<string, number>} */
  const totals = new Map();
  for (const order of orders) {
    const total = order.prices.reduce((sum, price) => sum + price, 0);
    totals.set(order.customer, (totals.get(order.customer) || 0) + total);
  }
  return [...totals].sort((a, b) => b[1] - a[1]);
}

/** @param {[string, number][]} ranking @returns {string} */
function renderReport(ranking) {
  return ranking.map(([name, total]) => `${name.replace(/-(\d+)/, ' #$1')}: ${total.toFixed(2)}`).join('\n');
}

/** @param {number} count @returns {number} */
function serveRequest(count) {
  return renderReport(rankCustomers(JSON.parse(JSON.stringify(makeOrders(count))))).length;
}

const end = Date.now() + 1000 * Number(/** @type {any} */ (globalThis).process.argv[2]);
while (Date.now() < end) {
  serveRequest(2000);
  console.log('op');
}
