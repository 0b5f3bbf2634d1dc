import { expect, test } from 'vitest';
import { readExposition } from './exposition.ts';

const read = (text, extra) => readExposition(text, extra).map(({ name, kind, value }) => [name, kind, value]);

test("reads Micrometer's old and new spellings, without our own scrapes", () => {
  const text = [
    '# TYPE http_server_requests_seconds summary',
    'http_server_requests_seconds_count{method="POST",status="200",uri="/orders/{id}",} 5888.0',
    'http_server_requests_seconds_count{method="GET",status="200",uri="/actuator/prometheus"} 12',
    'http_server_requests_seconds_max{uri="/orders/{id}"} 0.2',
    'process_cpu_time_ns_total 3.0E9',
    'tomcat_threads_config_max_threads{name="http-nio-8080",} 200.0 1700000000000',
    'tomcat_threads_busy_threads{name="http-nio-8080"} -1.0',
    'constructor 1',
  ].join('\r\n');
  expect(read(text)).toEqual([
    ['app.requests', 'counter', 5888],
    ['app.cpuSeconds', 'counter', 3],
    ['app.threads.max', 'peak', 200],
  ]);
});

test("the reference service's histograms become means, by label", () => {
  const text = `stampede_redis_duration_seconds_bucket{le="0.001",kind="read"} 3
stampede_redis_duration_seconds_sum{kind="read"} 0.5
stampede_redis_duration_seconds_count{kind="read"} 4
stampede_purchases_total{outcome="won"} 9
stampede_order_backlog 2`;
  expect(read(text)).toEqual([
    ['service.redisDurationMs.read', 'mean', 500],
    ['service.purchases.won', 'counter', 9],
    ['service.orderBacklog', 'peak', 2],
  ]);
});

test("a user's metric is read only by name, and its labels never reach a signal's name", () => {
  const text = 'shop_logins_total{token="s3cret"} 4\nshop_other 1';
  expect(read(text, ['shop_logins'])).toEqual([['shop_logins_total', 'counter', 4]]);
});
