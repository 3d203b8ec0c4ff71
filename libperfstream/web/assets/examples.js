// What the query page offers to start from. All of it runs on SQLite and on PostgreSQL.

import {sqlLabel, sqlText} from './format.js';

export const COLUMNS = new Map([
  ['test', 'the test’s id'],
  ['metric', 'such as time or fps'],
  ['unit', 'the same for a whole series'],
  ['better', 'lower, higher or neither'],
  ['value', 'the median; null if broken'],
  ['n', 'number of samples'],
  ['status', 'success, fail, skip…'],
  ['verdict', 'pass, warn or fail'],
  ['finding', 'regressed, improved…'],
  ['change', '% of the baseline'],
  ['time', 'when measured, in UTC'],
  ['commit_id', 'what was measured'],
  ['commit_time', 'when committed'],
  ['commit_depth', 'its place in the ancestry'],
  ['branch', 'the commit’s branch'],
  ['pr', 'pull request, or null'],
  ['host', 'the machine'],
  ['device', 'the kind of machine'],
  ['suite', 'the test’s suite'],
  ['run', 'the run’s id'],
  ['labels', 'all of them: labels->>\'llvm\''],
]);

/**
 * Worked examples about a series that the store really has.
 * @param {{test: string, metric: string, labels?: import('./api.js').Labels}} subject
 * @param {boolean} commits Whether results have them.
 */
export function examples({test, metric, labels = {}}, commits) {
  const series = `test = ${sqlText(test)} AND metric = ${sqlText(metric)}`;
  const machine = Object.entries(labels).map(([key, value]) => `${sqlLabel(key)} = ${sqlText(value)} AND `).join('');
  const place = commits ? 'commit_id' : 'time';
  const order = commits ? 'min(commit_depth), min(commit_time), min(time)' : 'time';
  return [{
    title: 'When did this get slow on this host?',
    sql: `SELECT ${place}, median(value) AS value, unit
FROM results
WHERE ${series}
  AND ${machine}pr IS NULL
GROUP BY ${place}, unit
ORDER BY ${order}`,
  }, {
    title: 'LLVM 19 against 20, test by test',
    sql: `-- Below 0, LLVM 20 has the lower value. Only like is compared with like.
WITH pairs AS (
  SELECT test,
         median(CASE WHEN labels->>'llvm' = '20' THEN value END) /
         nullif(median(CASE WHEN labels->>'llvm' = '19' THEN value END), 0) AS ratio
  FROM results
  WHERE metric = ${sqlText(metric)} AND pr IS NULL
  GROUP BY test, host, commit_id)
SELECT test, round(100 * (geomean(ratio) - 1), 1) AS percent
FROM pairs
WHERE ratio > 0
GROUP BY test
ORDER BY percent`,
  }, {
    title: 'One test on every host, day by day',
    sql: `SELECT substr(CAST(time AS text), 1, 10) AS day, host, median(value) AS value, unit
FROM results
WHERE ${series} AND pr IS NULL
GROUP BY day, host, unit
ORDER BY day, host`,
  }, {
    title: 'Which tests take the most?',
    sql: `SELECT test, host, median(value) AS value, unit
FROM results
WHERE metric = ${sqlText(metric)} AND pr IS NULL AND value IS NOT NULL
GROUP BY test, host, unit
ORDER BY median(value) DESC
LIMIT 30`,
  }, {
    title: 'Do the quick tests vary more?',
    sql: `SELECT median(value) AS typical,
       100 * (max(value) - min(value)) / nullif(median(value), 0) AS percent_range,
       host, test
FROM results
WHERE metric = ${sqlText(metric)} AND pr IS NULL
GROUP BY test, host`,
  }, {
    title: 'What failed lately?',
    sql: `SELECT time, test, host, status, verdict, commit_id, pr
FROM results
WHERE status = 'fail' OR verdict = 'fail'
ORDER BY time DESC
LIMIT 100`,
  }];
}
