/* global __ENV */
import exec from 'k6/execution';
import http from 'k6/http';

export default function () {
  const headers = { 'x-buyer-id': `u${exec.scenario.iterationInTest}` };
  if (http.post(`${__ENV.URL}/orders`, null, { headers }).json('outcome') !== 'won') exec.test.abort();
}
